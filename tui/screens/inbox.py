"""Inbox: what awaits a decision. The pane is the preview, so one key decides."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, ClassVar

from textual.binding import BindingType
from textual.content import Content

from rules.base.finding import Severity
from rules.inbox.review import Reviewed, not_checked, review, revise
from rules.review.consequences import Consequences, consequences
from store.base.errors import UdmError
from store.base.progress import Progress
from store.base.wording import listed
from store.ledger.approval import approve
from store.ledger.changes import Add, Change, Edit, Merge, Move, rows_of
from store.ledger.planning import Plan
from store.ledger.proposals import reject
from tui.dialogs.form import Form, FormSpec
from tui.dialogs.preview import Item, approved, preview
from tui.dialogs.viewer import Viewer
from tui.flows.editing import form_for
from tui.screens.listed import Listed
from tui.views.plans import effect_blocks, step_blocks, warning_blocks
from tui.views.proposals import proposal_blocks, standing
from tui.views.raw import json_blocks
from tui.widgets.keys import bind, hint, key_of, writes
from tui.widgets.pane import BLANK, Block
from tui.widgets.text import GOOD, WARNING, fit, mark, muted, shown, shown_line, spread


class InboxScreen(Listed[Reviewed]):
    BINDINGS: ClassVar[list[BindingType]] = [
        *map(bind, ("approve", "reject", "edit", "skip", "approve_clean", "fix", "undo", "replay", "raw"))
    ]
    NOTHING_SELECTED = "The inbox is empty."

    def __init__(self) -> None:
        super().__init__("Inbox")
        # The plan that the pane shows for each proposal, so that exactly that is approved.
        self._previewed: dict[int, tuple[Plan, Consequences]] = {}

    def read(self, progress: Progress) -> Sequence[Reviewed]:
        reviewed = review(self.workspace, progress)
        unchecked = listed(not_checked(self.workspace)) if any(each.item for each in reviewed) else ""
        self.heading = f"Inbox: {sum(each.is_clean for each in reviewed):,} clean" if reviewed else "Inbox"
        self.heading += f" · not checked: {unchecked} (see --nickname, --categories)" if unchecked else ""
        return reviewed

    def identity(self, item: Reviewed) -> object:
        return item.id

    def nothing(self) -> Content:
        how = "Proposals come from udm-tui propose and udm-tui extract, or from extraction files: "
        return Content.styled("✓ Nothing awaits a decision.\n", GOOD) + muted(how) + hint("import")

    def draw(self, item: Reviewed, width: int) -> Content:
        start = muted(f"{item.id:>4} ") + fit(standing(item), 13) + " " + shown_line(item.headline)
        return spread(
            start, muted(item.provenance.label.caption if width >= 90 else item.provenance.label.caption[:2]), width
        )

    def describe(self, item: Reviewed, progress: Progress) -> tuple[str, list[Block]]:
        workspace = self.workspace
        plan = workspace.plan(item.changes, skip_problems=True)
        known = consequences(workspace, plan.rows, plan.decisions, progress)
        self._previewed = {item.id: (plan, known)}
        blocks = [*warning_blocks(known), *proposal_blocks(item, can_write=not self.app.is_readonly), BLANK]
        blocks += [block for step in plan.steps for block in step_blocks(step, workspace)]
        return f"Proposal {item.id}", [*blocks, BLANK, *effect_blocks(known, workspace)]

    async def _current(self) -> Reviewed:
        if self.list.is_settling:
            self.follow_cursor()
        await self.caught_up()
        return self.selected

    async def _decide(self, item: Reviewed, write: Callable[[Progress], Content]) -> None:
        def done(message: Content) -> None:
            self.app.say(message)
            self.take([each for each in self.list.items if each.id != item.id])

        if self.app.jobs.named((self, "deciding")) is None:
            await self.app.jobs.start(write, done, name=(self, "deciding"), yields=False).briefly()

    @writes
    async def action_approve(self) -> None:
        item = await self._current()
        if item.stale:
            raise UdmError(f"It is stale: {item.stale}. {key_of('edit')} edits it, and {key_of('reject')} rejects it.")
        plan, known = self._previewed.get(item.id, (None, None))
        if plan is None or known is None or known.broken_checks or any(step.problem for step in plan.steps):
            await preview(self.app, f"Proposal {item.id}", [Item(item.changes, item.id)])
        elif grave := [each.rule for each in item.findings if each.severity is Severity.CRITICAL]:
            await preview(
                self.app, f"Approve proposal {item.id} despite {listed(grave)}?", [Item(item.changes, item.id)]
            )
        else:
            await self._decide(item, lambda _: approved(approve(self.workspace.store, plan, self.app.actor, [item.id])))

    @writes
    async def action_reject(self) -> None:
        item = await self._current()

        def write(_: Progress) -> Content:
            entry = reject(self.workspace.store, [item.id], self.app.actor)
            return Content(f"Rejected, as entry {entry.id}.  ") + hint("undo")

        await self._decide(item, write)

    def action_skip(self) -> None:
        self.list.move(1 if self.list.cursor + 1 < len(self.list.items) else -self.list.cursor)

    @writes
    async def action_approve_clean(self) -> None:
        await self.caught_up()
        if not (clean := [Item(each.changes, each.id) for each in self.list.items if each.is_clean]):
            raise UdmError("No proposal is clean." if self.list.items else self.NOTHING_SELECTED)
        await preview(self.app, "Approve the clean proposals", clean)

    @writes
    async def action_fix(self) -> None:
        item = await self._current()
        if ready := next((finding for finding in item.findings if finding.changes), None):
            await preview(self.app, f"Fix {ready.rule} and approve proposal {item.id}", [Item(ready.changes, item.id)])
        else:
            await self.action_edit()

    @writes
    async def action_edit(self) -> None:
        item = await self._current()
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
        await self.app.push_screen(Form(replace(spec, proposal=item.id, advice=advice, focus=focus)))

    async def action_replay(self) -> None:
        from tui.flows.replaying import open_turn

        if (turn := (await self._current()).source) is None:
            raise UdmError("No log holds this proposal's source message.")
        await open_turn(self.app, turn.conversation, turn.line)

    async def action_raw(self) -> None:
        item = await self._current()
        record = item.to_json().get("original", item.to_json()["changes"])
        await self.app.push_screen(Viewer(f"Proposal {item.id}, as it came: RAW", json_blocks(record, self.app.lens)))
