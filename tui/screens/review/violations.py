"""The selected row's violations. One is open, with the words that were really said; the others take a line each."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from textual import on
from textual.content import Content
from textual.message import Message

from rules.base.finding import Finding
from rules.engine.findings import RuleState
from store.model.rows import Row
from tui.widgets.evidence import BREVITIES, WITHOUT_NEIGHBOURS, said_blocks, verdict_blocks
from tui.widgets.faults import fault
from tui.widgets.keys import hint, key_of
from tui.widgets.pane import BLANK, Block, Pane, paragraph, said_once
from tui.widgets.text import HEADING, KEY, MUTED, derived, label, label_under_rule, minute, muted, shown, shown_line

if TYPE_CHECKING:
    from rules.replay.viewing import EvidenceView

# Editing a secret away would leave it in the log, so this rule's fix is a purge.
SECRETS_RULE = "X1"
# Their message holds both statements with their dates, and their fix retires or updates the older one.
OUTDATING_RULES = ("X7", "X8")
_QUOTING = re.compile(r"((?:[^“”]|“[^“”]*”)*?): “([^“”]{20,}?)…?”")


class Violations(Pane):
    class Selected(Message):
        """The user selected another finding."""

    def __init__(self) -> None:
        super().__init__("Violations", id="violations")
        self.findings: Sequence[Finding] = ()
        self._rules: Mapping[str, RuleState] = {}
        self._row: Row | None = None
        self._selected = 0
        self._nothing: Sequence[Block] = ()
        self._evidence: Sequence[EvidenceView] = ()
        self._notes: Sequence[Row] = ()
        self._can_write = True

    @property
    def finding(self) -> Finding | None:
        return self.findings[self._selected] if self.findings else None

    def take(
        self,
        row: Row | None,
        findings: Sequence[Finding],
        rules: Mapping[str, RuleState],
        nothing: Sequence[Block],
        *,
        can_write: bool,
    ) -> None:
        """A finding that the person selected stays so while it is there."""
        before, findings = self.finding if self._selected else None, [each for each in findings if each.rule in rules]
        self._row, self.findings, self._rules, self._nothing, self._can_write = row, findings, rules, nothing, can_write
        self._selected = next((at for at, each in enumerate(findings) if before and _same(each, before)), 0)
        self._draw()

    def forget(self) -> None:
        """Call before showing another row."""
        self.findings = self._evidence = self._notes = ()
        self.scroll_to(y=0, animate=False, immediate=True, force=True)

    def take_evidence(self, views: Sequence["EvidenceView"], notes: Sequence[Row] = ()) -> None:
        self._evidence, self._notes = views, notes
        self._draw()

    def select(self, index: int) -> None:
        if self.findings:
            self._selected = index % len(self.findings)
            self._draw()
            self.reveal(self._selected)
            self.post_message(self.Selected())

    def select_next(self) -> None:
        self.select(self._selected + 1)

    def move(self, lines: int) -> None:
        if abs(lines) == 1 and 0 <= (to := self._selected + lines) < len(self.findings) and self.is_in_view(to):
            self.select(to)
        else:
            super().move(lines)

    @on(Pane.Picked)
    def _picked(self, event: Pane.Picked) -> None:
        self.select(event.item)

    def on_resize(self) -> None:
        self._draw()

    def _draw(self) -> None:
        """Of the layouts, the first that shows the open finding and the cited words without scrolling."""
        for needed, rest in self._layouts():
            blocks, common = said_once([*needed, *rest])
            if sum(len(self.lines_of(block)) for block in blocks[self._selected : len(needed)]) <= self.height:
                break
        self.show(blocks, keep_place=True)
        several = muted(f" {self._selected + 1} of {len(self.findings)} ") + hint("next_finding", "next")
        self.set_title(Content("Violations") + (several if len(self.findings) > 1 else ""), self.fitted(common))

    def _layouts(self) -> Iterator[tuple[list[Block], list[Block]]]:
        """Roomiest first. Each is what must be in view, and what may lie below."""
        finding, at = self.finding, self._selected
        lines = [self._headline(each, number) for number, each in enumerate(self.findings)]
        is_own = finding and finding.row and self._row and finding.row.id == self._row.id
        entry = finding.flag.entry if finding and is_own else None
        views = sorted(self._evidence, key=lambda view: (view.entry != entry, not any(t.marks for t in view.turns)))
        head, below = lines[: at + 1] or list(self._nothing), lines[at + 1 :]
        message, advice = (self._message(finding), self._advice(finding)) if finding else ([], [])
        if not views:
            yield [*head, *message, *advice], [BLANK, *below, *self._note_blocks()]
            return
        others = [block for view in views[1:] for block in (BLANK, *self._said(view, 0), *verdict_blocks(view))]
        verdict = verdict_blocks(views[0])
        yield [*head, *message, *advice, *below, BLANK, *self._said(views[0], 0)], [*verdict, *others]
        is_about_words = finding is None or finding.flag.about_truth or entry is not None
        for brevity in BREVITIES[1 if is_about_words else WITHOUT_NEIGHBOURS :]:
            said = self._said(views[0], brevity)
            yield [*head, *message, *advice, BLANK, *said], [*below, *verdict, *others]
            yield [*head, *message, *advice, *said], [*below, *verdict, *others]
        if is_about_words and not (finding and (finding.related or finding.rule in OUTDATING_RULES)):
            yield [*head, *message, *said], [*advice, *below, *verdict, *others]
            yield [*head, *said], [*message, *advice, *below, *verdict, *others]

    def _note_blocks(self) -> list[Block]:
        title = Block((Content.styled("In the daily notes", HEADING),), note=derived("shared words"))
        notes = [Block((shown(each.title, limit=300),), muted(f"{each.context.date or ''} ")) for each in self._notes]
        return [title, *notes] if notes else []

    def _said(self, view: "EvidenceView", brevity: int) -> list[Block]:
        assert self._row
        title, *turns = said_blocks(view, len(self._row.evidence), brevity)
        # Without the log, there is only the quote that the row itself holds.
        return [title if view.turns else replace(title, note=label(self._row.provenance("evidence"))), *turns]

    def _headline(self, finding: Finding, at: int) -> Block:
        rule, is_open = self._rules[finding.rule].rule, at == self._selected
        notes = [
            rule.id,
            "asked" if finding.is_parked else "dismissed" if finding.dismissal else finding.flag.certainty,
        ]
        notes += ["our extension"] if rule.source == "extension" and self.width > 52 else []
        title = fault(finding, rule.title).stylize("bold" if is_open else "") + muted(f"  {', '.join(notes)}")
        lead = Content.styled("›" if is_open else " ", KEY) if len(self.findings) > 1 else Content()
        return Block((title,), lead, label_under_rule(finding.provenance), at)

    def _message(self, finding: Finding) -> list[Block]:
        is_anothers = finding.row and self._row and finding.row.id != self._row.id
        where = shown_line(f"On {finding.row.name}: ", "bold") if finding.row and is_anothers else Content()
        others = [each for each in (finding.row, *finding.related) if each and self._row and each.id != self._row.id]
        titles = [
            Block((shown_line(each.title, "bold"),), Content.styled(f"{key_of('other_row')} ", KEY))
            for each in others[:1]
            if finding.rule not in OUTDATING_RULES
        ]
        return [Block((where + shown(self._without_the_quote(finding.message)),), item=self._selected), *titles]

    def _without_the_quote(self, message: str) -> str:
        """A message need not quote the turn that stands below it."""
        turns = [turn.text for view in self._evidence[:1] for turn in view.turns if turn.is_cited or turn.spans]
        quote = _QUOTING.match(message)
        return quote[1] + message[quote.end() :] if quote and any(quote[2] in text for text in turns) else message

    def _advice(self, finding: Finding) -> list[Block]:
        if dismissal := finding.dismissal:
            said = f"{'Parked as a question' if finding.is_parked else 'Dismissed'} by {dismissal.by}, "
            said += ": ".join(filter(None, (minute(dismissal.timestamp), dismissal.reason)))
            return [paragraph(shown(said, f"italic {MUTED}"))]
        if self._can_write and (finding.is_fixable or finding.rule == SECRETS_RULE):
            return [Block((shown(finding.fix),), Content.styled(f"{key_of('fix')} ", KEY), item=self._selected)]
        return [Block((muted(finding.fix),), item=self._selected)]


def _same(one: Finding, other: Finding) -> bool:
    return (one.fingerprint, bool(one.dismissal)) == (other.fingerprint, bool(other.dismissal))
