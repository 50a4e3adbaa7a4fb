"""Inbox: what awaits a decision. The pane is the preview, so one key decides."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, ClassVar

from textual.binding import BindingType
from textual.content import Content

from rules.base.finding import Severity
from rules.inbox.review import FEW, review, review_for_a_list, revise
from rules.inbox.reviewed import Reviewed
from rules.review.answers import unchecked_inbox_rules
from rules.review.consequences import Consequences, consequences
from rules.workspace import plan as plan_changes
from store.base.errors import UdmError
from store.base.progress import Progress
from store.base.wording import listed
from store.ledger.approval import approve
from store.ledger.changes import Add, Change, Edit, Merge, Move, rows_of
from store.ledger.planning import Plan
from store.ledger.proposals import reject
from store.ledger.tombstones import Tombstones
from store.model.extracted import Item
from tui.dialogs.conversation import open_turn
from tui.dialogs.dialog import Viewer, work_on
from tui.dialogs.form import Form, FormSpec, form_for
from tui.dialogs.preview import PreviewItem, approved, preview
from tui.screens.tab import ListTab
from tui.widgets.diff import field_diff
from tui.widgets.evidence import spoken, turn_lead
from tui.widgets.keys import bind, hidden, hint, key_of
from tui.widgets.pane import BLANK, Block, paragraph
from tui.widgets.plans import effect_blocks, step_blocks, warning_blocks
from tui.widgets.rows import json_blocks, value_text
from tui.widgets.text import BAD, GOOD, WARNING, fit, label, label_under_rule, mark, muted, shown, shown_line, spread

_AROUND = 400
_MOST_RESEMBLING = 5
_AHEAD = 8


class InboxScreen(ListTab[Reviewed]):
    BINDINGS: ClassVar[list[BindingType]] = [
        *map(bind, ("approve", "reject", "fix", "edit", "approve_clean")),
        *hidden("skip", "replay", "raw"),
    ]
    NOTHING_SELECTED = "The inbox is empty."

    def __init__(self) -> None:
        super().__init__("Inbox")
        # The plan that the pane shows for each proposal, so that exactly that is approved.
        self._previewed: dict[int, tuple[Plan, Consequences]] = {}
        self._read_under: object = None

    async def read(self) -> Sequence[Reviewed]:
        # After a purge, or with other masking, nothing that was read earlier may be shown again.
        state = self.app.lens, await self.app.in_thread(lambda _: len(Tombstones.of(self.workspace.store).stones))
        known = {each.id: each for each in self.list.items} if state == self._read_under else {}
        found = await self.app.in_worker(review_for_a_list, set(known))
        reviewed, self._read_under = [known[each] if isinstance(each, int) else each for each in found], state
        unchecked = (
            listed(await self.app.in_worker(unchecked_inbox_rules)) if any(each.item for each in reviewed) else ""
        )
        self.heading = (
            f"Inbox: {sum(each.is_clean for each in reviewed)} clean" if 0 < len(reviewed) <= FEW else "Inbox"
        )
        self.heading += f" · not checked: {unchecked} (see --nickname, --categories)" if unchecked else ""
        labels = Counter(each.provenance.label.caption for each in reviewed)
        self.list_label = max(labels, key=labels.__getitem__, default="")
        return reviewed

    def identity(self, item: Reviewed) -> object:
        return item.id

    def nothing(self) -> Content:
        how = "Proposals come from an assistant (udm-tui serve), from propose and extract, or from extraction files: "
        return Content.styled("✓ Nothing awaits a decision.\n", GOOD) + muted(how) + hint("import")

    def draw(self, item: Reviewed, width: int) -> Content:
        start = muted(f"{item.id:>4} ") + fit(_verdict(item), 13) + " " + shown_line(item.headline)
        caption = item.provenance.label.caption
        return start if caption == self.list_label else spread(start, muted(caption), width)

    async def describe(self, item: Reviewed) -> tuple[str, list[Block]]:
        workspace = self.workspace
        if len(self.list.items) > FEW:
            await self._compare_from(item)
        plan = await self.app.in_worker(plan_changes, item.changes, skip_problems=True)
        known = await self.app.in_worker(consequences, plan.rows, plan.decisions)
        self._previewed = {item.id: (plan, known)}
        blocks = [*warning_blocks(known), *_proposal_blocks(item, can_write=not self.app.is_readonly), BLANK]
        blocks += [block for step in plan.steps for block in step_blocks(step, workspace)]
        return f"Proposal {item.id}", [*blocks, BLANK, *effect_blocks(known, workspace)]

    async def _compare_from(self, item: Reviewed) -> None:
        """In a large inbox, only the proposal under the cursor is reviewed afresh, and the next few once."""
        ahead = self.list.items[self.list.cursor :][:_AHEAD]
        wanted = {each.id: each for each in (item, *ahead) if each is item or not each.is_compared}
        for fresh in await self.app.in_worker(review, only=list(wanted)):
            vars(wanted[fresh.id]).update(vars(fresh))
        self.list.redraw()

    async def _decide(self, write: Callable[[Progress], Content]) -> None:
        async with self.app.writing():
            self.app.say(await self.app.in_thread(write))

    async def action_approve(self) -> None:
        item = await self.selected()
        if item.stale:
            raise UdmError(f"It is stale: {item.stale}. {key_of('edit')} edits it, and {key_of('reject')} rejects it.")
        plan, known = self._previewed.get(item.id, (None, None))
        if plan is None or known is None or known.broken_checks or any(step.problem for step in plan.steps):
            await preview(self.app, f"Proposal {item.id}", [PreviewItem(item.changes, item.id)])
        elif grave := [each.rule for each in item.findings if each.severity is Severity.CRITICAL]:
            await preview(
                self.app, f"Approve proposal {item.id} despite {listed(grave)}?", [PreviewItem(item.changes, item.id)]
            )
        else:
            await self._decide(lambda _: approved(approve(self.workspace.store, plan, self.app.actor, [item.id])))

    async def action_reject(self) -> None:
        item = await self.selected()

        def write(_: Progress) -> Content:
            entry = reject(self.workspace.store, [item.id], self.app.actor)
            return Content(f"Rejected, as entry {entry.id}.  ") + hint("undo")

        await self._decide(write)

    def action_skip(self) -> None:
        self.list.move(1 if self.list.cursor + 1 < len(self.list.items) else -self.list.cursor)

    async def action_approve_clean(self) -> None:
        await self.app.loaded(self)
        reviewed = self.list.items
        if len(reviewed) > FEW:
            reviewed = await work_on(self.app, "Checking every proposal", self.app.question(review))
        if not (clean := [PreviewItem(each.changes, each.id) for each in reviewed if each.is_clean]):
            raise UdmError("No proposal is clean." if self.list.items else self.NOTHING_SELECTED)
        await preview(self.app, "Approve the clean proposals", clean)

    async def action_fix(self) -> None:
        item = await self.selected()
        if ready := next((finding for finding in item.findings if finding.changes), None):
            await preview(
                self.app, f"Fix {ready.rule} and approve proposal {item.id}", [PreviewItem(ready.changes, item.id)]
            )
        else:
            await self.action_edit()

    async def action_edit(self) -> None:
        item = await self.selected()
        title, change, first = f"Edit and approve proposal {item.id}", item.changes[0], next(iter(item.findings), None)

        def revised(typed: dict[str, Any]) -> list[Change]:
            return revise(self.workspace, item, typed).changes

        if item.item is not None:
            spec = FormSpec(title, item.editable, revised)
        elif isinstance(change, Add | Edit | Merge | Move) and len(item.rows) == len(set(rows_of(change))):
            spec = form_for(self.app, change, title)
        else:
            raise UdmError(f"There is nothing to edit in this {item.op}.")
        advice = (
            mark(first.severity, first.rule) + " " + shown(first.message) + "\n" + muted(first.fix) if first else None
        )
        advice = advice or shown(item.stale or "", WARNING)
        focus = (first and first.flag.field) or spec.focus
        await self.app.ask(Form(replace(spec, proposal=item.id, advice=advice, focus=focus)))

    async def action_replay(self) -> None:
        if (turn := (await self.selected()).source) is None:
            raise UdmError("No log holds this proposal's source message.")
        await open_turn(self.app, turn)

    async def action_raw(self) -> None:
        item = await self.selected()
        record = item.to_json().get("original", item.to_json()["changes"])
        await self.app.ask(Viewer(f"Proposal {item.id}, as it came: RAW", json_blocks(record)))


def _verdict(item: Reviewed) -> Content:
    if item.stale:
        return Content.styled("! stale", BAD)
    if item.findings:
        return mark(item.findings[0].severity, " ".join(dict.fromkeys(finding.rule for finding in item.findings)))
    if not item.is_compared:
        return muted("…")
    if like := next((each for each in item.resembling if not each.is_doubtful), None):
        return Content.styled(*(("≈ repeats", WARNING) if like.kind == "repeats" else ("≠ contradicts", BAD)))
    if item.causes and not item.held:
        return mark(item.causes[0].severity, f"breaks {item.causes[0].rule}")
    if item.resembling and item.is_clean:
        return Content.styled("≈ may repeat", WARNING)
    return Content.styled(*(("! held", WARNING) if item.held else ("✓ clean", GOOD)))


def _proposal_blocks(item: Reviewed, *, can_write: bool) -> list[Block]:
    blocks = [Block((shown(item.headline, "bold"),), note=label(item.provenance))]
    if item.item is not None:
        blocks += _about(item.item)
    if update := item.update:
        blocks += field_diff(update.field, min(len(update.field), 20), update.old, update.new)
    for why, reason in (("Stale", item.stale), *(("Held back", each) for each in item.holds)):
        if reason:
            blocks.append(Block((shown(f"{why}: {reason}", WARNING),), Content.styled("! ", f"bold {WARNING}")))
    blocks += [
        paragraph(shown(f"! Would break {each.rule}: {each.message}", WARNING))
        for each in item.causes[:_MOST_RESEMBLING]
    ]
    fixable = next((finding for finding in item.findings if finding.changes), None)
    for finding in item.findings:
        message = shown(finding.message) + muted(f" {finding.flag.certainty}")
        blocks.append(
            Block((message,), mark(finding.severity, finding.rule) + " ", label_under_rule(finding.provenance))
        )
        blocks.append(
            paragraph(
                hint("fix", "fix:") + " " if can_write and finding is fixable else "", muted(finding.fix), indent=5
            )
        )
    for each in item.resembling[:_MOST_RESEMBLING]:
        text = shown_line(each.row.name, "bold") + " " + shown(each.row.title) + muted(f" ({'; '.join(each.reasons)})")
        blocks.append(Block((text,), Content.styled(f"{each.kind} ", WARNING), label(each.provenance)))
    if turn := item.source:
        said = shown(turn.words or turn.text).plain
        blocks.append(Block((spoken(said, (), around=_AROUND),), turn_lead(turn), muted("RAW")))
    return blocks


def _about(item: Item) -> list[Block]:
    names = ("category", "domain", "date", "ownerId")
    known = [
        muted(f"{name.removesuffix('Id')} ") + value_text(item.values[name]) for name in names if name in item.values
    ]
    return [paragraph(Content("  ").join(known))] if known else []
