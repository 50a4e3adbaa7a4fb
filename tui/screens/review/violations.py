"""The selected row's violations, one of them selected, and below them its evidence in the conversation."""

from collections.abc import Mapping, Sequence

from textual import on
from textual.content import Content

from rules.base.finding import Finding
from rules.engine.findings import RuleState
from tui.widgets.keys import hint
from tui.widgets.pane import BLANK, Block, Pane, paragraph
from tui.widgets.text import KEY, MUTED, label, mark, minute, muted, shown, shown_line

# Editing a secret away would leave it in the log, so this rule's fix is a purge.
SECRETS_RULE = "X1"
_CRAMPED = 14


class Violations(Pane):
    def __init__(self) -> None:
        super().__init__("Violations", id="violations")
        self.findings: Sequence[Finding] = ()
        self._rules: Mapping[str, RuleState] = {}
        self.row_id: int | None = None
        self._selected = 0
        self._nothing: Sequence[Block] = ()
        self._evidence: dict[int, list[Block]] = {}
        self._can_write = True

    @property
    def finding(self) -> Finding | None:
        return self.findings[self._selected] if self.findings else None

    def take(
        self, findings: Sequence[Finding], rules: Mapping[str, RuleState], nothing: Sequence[Block], *, can_write: bool
    ) -> None:
        """The selection stays on its finding while that is still there."""
        before, findings = self.finding, [each for each in findings if each.rule in rules]
        self.findings, self._rules, self._nothing, self._can_write = findings, rules, nothing, can_write
        self._selected = next((at for at, each in enumerate(findings) if before and _same(each, before)), 0)
        self._draw()

    def turn_to(self, row_id: int | None) -> None:
        """Call before showing another row."""
        self.row_id, self.findings, self._evidence = row_id, (), {}
        self.scroll_to(y=0, animate=False, immediate=True, force=True)

    def take_evidence(self, by_entry: dict[int, list[Block]]) -> None:
        self._evidence = by_entry
        self._draw()

    def select(self, index: int) -> None:
        if self.findings:
            self._selected = index % len(self.findings)
            self._draw()
            self.reveal(self._selected)

    def select_next(self) -> None:
        self.select(self._selected + 1)

    def move(self, lines: int) -> None:
        if abs(lines) == 1 and 0 <= self._selected + lines < len(self.findings) and self.is_in_view(self._selected):
            self.select(self._selected + lines)
        else:
            super().move(lines)

    @on(Pane.Picked)
    def _picked(self, event: Pane.Picked) -> None:
        self.select(event.item)

    def _draw(self) -> None:
        blocks, evidence = [] if self.findings else list(self._nothing), dict(self._evidence)
        for at, finding in enumerate(self.findings):
            own = self._finding_blocks(finding, is_selected=at == self._selected)
            blocks += [BLANK] if at and self.height > _CRAMPED else []
            blocks += [Block(each.columns, each.lead, each.note, at) for each in own]
            if finding.flag.entry is not None and finding.row and finding.row.id == self.row_id:
                blocks += evidence.pop(finding.flag.entry, [])
        for entry_blocks in evidence.values():
            blocks += [BLANK, *entry_blocks]
        self.show(blocks, keep_place=True)
        several = f"{self._selected + 1} of {len(self.findings)}  " if len(self.findings) > 1 else ""
        self.set_title("Violations", muted(several) + hint("next_finding", "next") if several else "")

    def _finding_blocks(self, finding: Finding, *, is_selected: bool) -> list[Block]:
        rule = self._rules[finding.rule].rule
        notes = [finding.flag.certainty, *(["our extension"] if rule.source == "extension" else [])]
        title = Content.assemble(
            mark(finding.severity, rule.id), (f" {rule.title}", "bold"), muted(f" {', '.join(notes)}")
        )
        blocks = [Block((title,), Content.styled("›" if is_selected else " ", KEY))]
        is_anothers = finding.row is not None and finding.row.id != self.row_id
        where = shown_line(f"On {finding.row.name}: ", "bold") if finding.row and is_anothers else Content()
        blocks.append(Block((where + shown(finding.message),), Content("   "), label(finding.provenance)))
        if dismissal := finding.dismissal:
            said = f"Dismissed by {dismissal.by}, {minute(dismissal.timestamp)}: {dismissal.reason}"
            blocks.append(paragraph(shown(said, f"italic {MUTED}"), indent=3))
        elif is_selected:
            verb = "purge:" if rule.id == SECRETS_RULE else "fix:" if finding.is_fixable else "edit:"
            how = hint("fix", verb) if finding.row or finding.is_fixable else None
            blocks.append(paragraph(how + " " if how and self._can_write else "", shown(finding.fix), indent=3))
            blocks += [paragraph(hint("other_row"), indent=3)] if finding.related and finding.row else []
        return blocks


def _same(one: Finding, other: Finding) -> bool:
    return (one.fingerprint, bool(one.dismissal)) == (other.fingerprint, bool(other.dismissal))
