"""The preview through which every change passes: its diff, what it clears and causes, and what it would cost."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.content import Content

from rules.base.finding import Finding
from rules.review.consequences import Consequences, consequences
from store.base.errors import UdmError
from store.base.progress import Progress
from store.base.wording import counted
from store.ledger.approval import StaleError, approve
from store.ledger.changes import Change, rows_of
from store.ledger.log.entries import Entry
from store.ledger.planning import Plan, Step
from store.model.rows import RowChange
from tui.dialogs.approval import Approval
from tui.dialogs.dialog import OnDone
from tui.jobs import Job
from tui.views.plans import effect_blocks, finding_block, outside_blocks, step_blocks, step_line, warning_blocks
from tui.widgets.keys import bind, hint, writes
from tui.widgets.pane import BLANK, Block, paragraph
from tui.widgets.picker import Picker
from tui.widgets.text import BAD, GOOD, MUTED, WARNING, fit, mark, shown_line, spread

if TYPE_CHECKING:
    from tui.app import UdmApp


@dataclass
class Item:
    """What one tick box stands for."""

    changes: Sequence[Change]
    # The proposal that approving it closes.
    proposal: int | None = None
    # The finding that it is meant to clear.
    finding: Finding | None = None
    is_ticked: bool = True
    # Why it starts unticked.
    doubt: str | None = None
    in_conflict: bool = False
    steps: Sequence[Step] = ()

    @property
    def problem(self) -> str | None:
        return next((step.problem for step in self.steps if step.problem), None)


class Preview(Approval):
    BINDINGS: ClassVar[list[BindingType]] = [bind("tick"), bind("tick_all")]

    def __init__(self, title: str, items: Sequence[Item], on_done: OnDone = None) -> None:
        super().__init__(title, on_done=on_done, classes="tall" if len(items) > 1 else "")
        self.items = items
        self._list: Picker[Item] = Picker(self._draw_item, id="items")
        self._plan: Plan | None = None
        self._consequences: Consequences | None = None
        self._outside: list[RowChange] = []
        self._approve_when_known = False

    def body(self) -> ComposeResult:
        if len(self.items) > 1:
            yield self._list
        yield self.pane

    def on_mount(self) -> None:
        self._list.items = self.items
        if len(self.items) > 1:
            self._list.show(self.items)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return len(self.items) > 1 or not action.startswith("tick")

    async def work_out(self) -> None:
        await self._replan().briefly()
        if job := self.app.jobs.named(self):
            await job.briefly()

    def _replan(self) -> Job:
        self._plan = self._consequences = None
        ticked = [item for item in self.items if item.is_ticked]
        return self.app.jobs.start(lambda _: self._plan_for(ticked), self._planned, name=self, yields=False)

    def _plan_for(self, ticked: list[Item]) -> tuple[Plan, list[tuple[Item, Sequence[Step]]]]:
        """An item that cannot be made whole is left out whole, and shows why."""
        workspace = self.app.workspace
        outcome: list[tuple[Item, Sequence[Step]]] = []
        while True:
            plan = workspace.plan([change for item in ticked for change in item.changes], skip_problems=True)
            steps = iter(plan.steps)
            planned = [(item, [next(steps) for _ in item.changes]) for item in ticked]
            torn = [each for each in planned if len({step.problem is None for step in each[1]}) > 1]
            if not torn:
                break
            outcome += torn
            ticked = [item for item in ticked if all(item is not each for each, _ in torn)]
        for item in (item for item in self.items if not item.is_ticked and (item.in_conflict or not item.steps)):
            outcome.append((item, workspace.plan(item.changes, skip_problems=True).steps))
        return plan, outcome + planned

    def _planned(self, result: tuple[Plan, list[tuple[Item, Sequence[Step]]]]) -> None:
        plan = self._plan = result[0]
        for item, steps in result[1]:
            item.steps = steps
        self._show()
        workspace = self.app.workspace
        self.app.jobs.start(lambda job: consequences(workspace, plan.rows, plan.decisions, job), self._known, name=self)

    def _known(self, known: Consequences) -> None:
        self._consequences = known
        self._show()
        if self._approve_when_known:
            self._approve_when_known = False
            self.tell("Read the warning above, then approve again." if known.broken_checks else "", WARNING)
            if not known.broken_checks:
                self._approve()

    @on(Picker.Moved)
    def _show(self) -> None:
        item, workspace = self.items[self._list.cursor], self.app.workspace
        mine = {row for change in item.changes for row in rows_of(change)}
        outside = [each for each in self._outside if len(self.items) == 1 or each.row.id in mine]
        blocks = outside_blocks(outside, workspace) + warning_blocks(self._consequences)
        if item.finding:
            blocks += self._about(item.finding, item)
        for step in item.steps:
            blocks += [*step_blocks(step, workspace), BLANK]
        self.pane.show(blocks + effect_blocks(self._consequences, workspace, together=len(self.items) > 1))
        if len(self.items) > 1:
            chosen = sum(item.is_ticked and not item.problem for item in self.items)
            remarks = Counter(_remark(item) for item in self.items if item.problem or not item.is_ticked)
            left_out = "".join(f"; {count:,} {remark}" for remark, count in remarks.items() if remark)
            self._list.set_title("", f"{chosen:,} of {len(self.items):,} ticked{left_out}")
            self._list.redraw()

    def _about(self, finding: Finding, item: Item) -> list[Block]:
        """Among many, why this fix is offered; for one, whether it has missed its aim."""
        if len(self.items) > 1:
            return [finding_block(finding, indent=0)]
        known = self._consequences
        if known is None or item.problem or finding.rule in known.effect.pending:
            return []
        place = (finding.rule, finding.row and finding.row.id)
        if any((each.rule, each.row and each.row.id) == place for each in known.effect.cleared):
            return []
        return [paragraph(Content.styled(f"! This does not clear {finding.rule}.", f"bold {WARNING}")), BLANK]

    def _draw_item(self, item: Item, width: int) -> Content:
        box = "[!] " if item.problem and item.is_ticked else "[x] " if item.is_ticked else "[ ] "
        line = Content.styled(box, BAD if item.problem else GOOD if item.is_ticked else MUTED)
        line += fit(mark(item.finding.severity, item.finding.rule), 7) if item.finding else Content()
        line += step_line(item.steps[0], self.app.workspace) if item.steps else Content()
        return spread(line, shown_line(_remark(item), BAD if item.in_conflict or item.problem else WARNING), width)

    @on(Picker.Clicked)
    def action_tick(self) -> None:
        if not self.is_writing:
            item = self.items[self._list.cursor]
            item.is_ticked = not item.is_ticked
            self._list.redraw()
            self._replan()

    def action_tick_all(self) -> None:
        if not self.is_writing:
            wanted = not all(item.is_ticked for item in self.items)
            for item in self.items:
                item.is_ticked = wanted
            self._replan()

    @writes
    async def action_accept(self) -> None:
        if self._consequences is None:
            self._approve_when_known = True
            self.tell("Working out what this would do; it is approved then, unless a recall check breaks.", MUTED)
        elif not self.is_writing and (job := self._approve()):
            await job.briefly()

    def _approve(self) -> Job | None:
        if self._plan is None or self._plan.is_empty:
            self.tell("There is nothing to approve.")
            return None
        return self.start_writing()

    def write(self, progress: Progress) -> Content:
        assert self._plan is not None
        made = [item for item in self.items if item.is_ticked and not item.problem]
        proposals = [item.proposal for item in made if item.proposal is not None]
        return approved(approve(self.app.workspace.store, self._plan, self.app.actor, proposals), len(made))

    def failed(self, error: UdmError) -> None:
        super().failed(error)
        if isinstance(error, StaleError):
            self._outside += error.changes
            changed = {change.row.id for change in error.changes}
            for at, item in reversed(list(enumerate(self.items))):
                if any(change.row.id in changed for step in item.steps for change in step.rows):
                    item.in_conflict, item.is_ticked = True, len(self.items) == 1
                    self._list.place(at)
            self._replan()

    def on_unmount(self) -> None:
        self.app.jobs.cancel(self)


def _remark(item: Item) -> str:
    if item.in_conflict or item.problem:
        return "in conflict" if item.in_conflict else "not possible"
    return "" if item.is_ticked else item.doubt or ""


def approved(entry: Entry, count: int = 1) -> Content:
    what = "Approved" if count == 1 else f"Approved {counted(count, 'item')}"
    return Content.styled(f"✓ {what} as entry {entry.id}.  ", GOOD) + hint("undo")


async def preview(app: "UdmApp", title: str, items: Sequence[Item | Change], on_done: OnDone = None) -> None:
    listed = [each if isinstance(each, Item) else Item([each]) for each in items]
    if len(listed) == 1:
        listed[0].is_ticked = True
    dialog = Preview(title, listed, on_done)
    await app.push_screen(dialog)
    await dialog.work_out()
