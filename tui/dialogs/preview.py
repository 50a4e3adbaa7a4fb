"""The preview through which every change passes: its diff, what it clears and causes, and what it would cost."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.content import Content
from textual.widgets import Input, Static

from rules.base.finding import Finding
from rules.review.consequences import Consequences, consequences
from rules.workspace import plan as plan_changes
from store.base import times
from store.base.errors import CancelledError, UdmError
from store.base.progress import Progress
from store.base.wording import counted
from store.ledger.approval import StaleError, approve, labelled
from store.ledger.changes import Change, Dismiss, rows_of
from store.ledger.log.entries import Entry
from store.ledger.planning import Plan, PlanStep
from store.model.rows import RowChange
from tui.dialogs.dialog import Dialog
from tui.widgets.keys import bind, hint
from tui.widgets.lists import Picker, typed_keys
from tui.widgets.pane import BLANK, Block, Pane, paragraph
from tui.widgets.plans import (
    effect_blocks,
    finding_block,
    findings_blocks,
    outside_blocks,
    step_blocks,
    step_line,
    warning_blocks,
)
from tui.widgets.shell import Shell, Task
from tui.widgets.text import BAD, GOOD, MUTED, WARNING, fit, mark, muted, shown_line, spread

USUAL_REASON = "It is right as it stands"


class Approval(Dialog[bool]):
    """The last step before a write. It stays open, with the reason, if the write fails."""

    BINDINGS: ClassVar[list[BindingType]] = [bind("accept", "approve")]

    def __init__(self, title: str, classes: str = "") -> None:
        super().__init__(title, classes=classes)
        self.pane = Pane()
        self.writing: Task | None = None

    async def write(self, work: Callable[[Progress], str | Content]) -> None:
        """`work` returns the message for the status bar."""
        if self.writing:
            return
        self.writing = Task(self.app, "Writing", lambda: self.tell(str(self.writing), MUTED) if self.writing else None)
        try:
            async with self.app.writing():
                self.app.say(await self.app.in_thread(work, self.writing))
                self.close(True)
        except CancelledError:
            self.tell("Cancelled. Nothing was written.")
        finally:
            self.writing = None

    def action_back(self) -> None:
        if self.writing:
            self.writing.cancel()
        else:
            self.close()


class Confirmation(Approval):
    """An approval of something that is not a list of changes, such as an undo."""

    def __init__(self, title: str, blocks: Iterable[Block], work: Callable[[Progress], str | Content]) -> None:
        super().__init__(title)
        self._blocks, self._work = list(blocks), work

    def body(self) -> ComposeResult:
        yield self.pane

    def on_mount(self) -> None:
        self.pane.show(self._blocks)

    async def action_accept(self) -> None:
        await self.write(self._work)


@dataclass
class PreviewItem:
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
    steps: Sequence[PlanStep] = ()

    @property
    def row_ids(self) -> list[int]:
        """Of the rows that it changes or adds."""
        return [change.row.id for step in self.steps for change in step.rows]

    @property
    def problem(self) -> str | None:
        return next((step.problem for step in self.steps if step.problem), None)


class Preview(Approval):
    BINDINGS: ClassVar[list[BindingType]] = [bind("tick"), bind("tick_all")]

    def __init__(self, title: str, items: Sequence[PreviewItem]) -> None:
        super().__init__(title, "tall" if len(items) > 1 else "")
        self.items = items
        self._list: Picker[PreviewItem] = Picker(self._draw_item, id="items")
        self._total = Static(id="total")
        self._plan: Plan | None = None
        self._consequences: Consequences | None = None
        self._outside: list[RowChange] = []
        # By row, a rule that the ticked items would break.
        self._causes: dict[int, str] = {}

    def body(self) -> ComposeResult:
        if len(self.items) > 1:
            yield from (self._total, self._list)
        yield self.pane

    def on_mount(self) -> None:
        self._list.items = self.items
        if len(self.items) > 1:
            self._list.show(self.items)
        self._replan()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return len(self.items) > 1 or not action.startswith("tick")

    def _replan(self) -> None:
        self._plan = self._consequences = None
        self.app.load(self, "plan", self._work_out)

    async def _work_out(self) -> None:
        ticked = [item for item in self.items if item.is_ticked]
        plan, outcome = await self.app.in_thread(partial(self._plan_for, ticked))
        self._plan = plan
        for item, steps in outcome:
            item.steps = steps
        self._show()
        rows = await self.app.in_thread(lambda _: labelled(plan, self.app.actor.by, times.timestamp()))
        self._consequences = await self.app.in_worker(consequences, rows, plan.decisions)
        self._causes = {each.row.id: each.rule for each in self._consequences.effect.caused if each.row}
        self._show()

    def _plan_for(
        self, ticked: list[PreviewItem], progress: Progress
    ) -> tuple[Plan, list[tuple[PreviewItem, Sequence[PlanStep]]]]:
        """An item that cannot be made whole is left out whole, and shows why."""

        def plan_of(changes: Sequence[Change]) -> Plan:
            # Only a dismissal needs the rules.
            if any(isinstance(change, Dismiss) for change in changes):
                return self.app.worker.ask(plan_changes, changes, progress=progress, skip_problems=True)
            return self.app.workspace.plan(changes, skip_problems=True)

        outcome: list[tuple[PreviewItem, Sequence[PlanStep]]] = []
        while True:
            plan = plan_of([change for item in ticked for change in item.changes])
            steps = iter(plan.steps)
            planned = [(item, [next(steps) for _ in item.changes]) for item in ticked]
            torn = [each for each in planned if len({step.problem is None for step in each[1]}) > 1]
            if not torn:
                break
            outcome += torn
            ticked = [item for item in ticked if all(item is not each for each, _ in torn)]
        for item in (item for item in self.items if not item.is_ticked and (item.in_conflict or not item.steps)):
            outcome.append((item, plan_of(item.changes).steps))
        return plan, outcome + planned

    @on(Picker.Moved)
    def _moved(self) -> None:
        with self.app.errors_shown():
            self._show()

    def _show(self) -> None:
        item, workspace = self.items[self._list.cursor], self.app.workspace
        mine = {row for change in item.changes for row in rows_of(change)}
        outside = [each for each in self._outside if len(self.items) == 1 or each.row.id in mine]
        blocks = outside_blocks(outside, workspace) + warning_blocks(self._consequences)
        if item.finding:
            blocks += self._about(item.finding, item)
        for step in item.steps:
            blocks += [*step_blocks(step, workspace), BLANK]
        if len(self.items) == 1:
            self.pane.show(blocks + effect_blocks(self._consequences, workspace))
        else:
            self.pane.show(blocks + self._caused(item))
            chosen = sum(item.is_ticked and not item.problem for item in self.items)
            remarks = Counter(_remark(item) for item in self.items if item.problem or not item.is_ticked)
            left_out = "; ".join(f"{count:,} {remark}" for remark, count in remarks.items() if remark)
            self._total.update(Content(f"{chosen:,} of {len(self.items):,} ticked. ") + self._effect())
            self._list.set_title("", shown_line(left_out and f"Unticked: {left_out}", WARNING))
            self._list.redraw()

    def _effect(self) -> Content:
        if self._consequences is None:
            return muted("Working out what this clears and causes…")
        effect = self._consequences.effect
        causes = Content.styled(f"causes {len(effect.caused):,}" if effect.caused else "", f"bold {BAD}")
        clears = Content.styled(f"Clears {counted(len(effect.cleared), 'violation')}", GOOD)
        return clears + ", " + (causes or "causes none") + (" so far" if effect.pending else "") + muted("  DERIVED")

    def _caused(self, item: PreviewItem) -> list[Block]:
        """What is caused on this item's rows, and on rows that belong to no item."""
        caused = self._consequences.effect.caused if self._consequences else []
        owners = {row: each for each in self.items if caused for row in each.row_ids}
        mine = [each for each in caused if not each.row or owners.get(each.row.id, item) is item]
        return findings_blocks("Causes", mine, BAD)

    def _about(self, finding: Finding, item: PreviewItem) -> list[Block]:
        """Among many, why this fix is offered; for one, whether it has missed its aim."""
        if len(self.items) > 1:
            return [finding_block(finding)]
        known = self._consequences
        if known is None or item.problem or finding.rule in known.effect.pending:
            return []
        place = (finding.rule, finding.row and finding.row.id)
        if any((each.rule, each.row and each.row.id) == place for each in known.effect.cleared):
            return []
        return [paragraph(Content.styled(f"! This does not clear {finding.rule}.", f"bold {WARNING}")), BLANK]

    def _draw_item(self, item: PreviewItem, width: int) -> Content:
        box = "[!] " if item.problem and item.is_ticked else "[x] " if item.is_ticked else "[ ] "
        line = Content.styled(box, BAD if item.problem else GOOD if item.is_ticked else MUTED)
        line += fit(mark(item.finding.severity, item.finding.rule), 7) if item.finding else Content()
        # It may read a row's name, and drawing must go on while the store is locked.
        with suppress(UdmError):
            line += step_line(item.steps[0], self.app.workspace) if item.steps else Content()
        caused = map(self._causes.get, item.row_ids)
        remark = _remark(item) or next((f"causes {rule}" for rule in caused if rule), "")
        return spread(line, shown_line(remark, BAD if item.in_conflict or item.problem else WARNING), width)

    @on(Picker.Clicked)
    def action_tick(self) -> None:
        if not self.writing:
            item = self.items[self._list.cursor]
            item.is_ticked = not item.is_ticked
            self._list.redraw()
            self._replan()

    def action_tick_all(self) -> None:
        if not self.writing:
            wanted = not all(item.is_ticked for item in self.items)
            for item in self.items:
                item.is_ticked = wanted
            self._replan()

    async def action_accept(self) -> None:
        was_known = self._consequences is not None
        if not was_known:
            self.tell("Working out what this would do; it is approved then, unless a recall check breaks.", MUTED)
            await self.app.loaded(self)
        plan, known = self._plan, self._consequences
        if plan is None or known is None or not self.is_active:
            return
        if known.broken_checks and not was_known:
            self.tell("Read the warning above, then approve again.", WARNING)
            return
        if plan.is_empty:
            raise UdmError("There is nothing to approve.")
        made = [item for item in self.items if item.is_ticked and not item.problem]
        proposals = [item.proposal for item in made if item.proposal is not None]
        store, actor = self.app.workspace.store, self.app.actor
        try:
            await self.write(lambda _: approved(approve(store, plan, actor, proposals), len(made)))
        except StaleError as error:
            self._show_conflicts(error.changes)
            raise

    def _show_conflicts(self, outside: Sequence[RowChange]) -> None:
        self._outside += outside
        changed = {change.row.id for change in outside}
        for at, item in reversed(list(enumerate(self.items))):
            if any(change.row.id in changed for step in item.steps for change in step.rows):
                item.in_conflict, item.is_ticked = True, len(self.items) == 1
                self._list.place(at)
        self._replan()


class Offer(Preview):
    """The preview of a ready fix, which the person may take as the start of their own."""

    BINDINGS: ClassVar[list[BindingType]] = [bind("accept", "approve"), bind("edit", "adjust")]
    is_to_be_adjusted = False

    def action_edit(self) -> None:
        if not self.writing:
            self.is_to_be_adjusted = True
            self.close()


class Dismissal(Preview):
    """The reason and the preview in one. The usual reason stands ready, and typing replaces it."""

    BINDINGS: ClassVar[list[BindingType]] = [bind("accept", "dismiss")]

    def __init__(self, title: str, findings: Sequence[Finding]) -> None:
        places = dict.fromkeys((each.row.id if each.row else None, each.rule) for each in findings)
        super().__init__(title, [PreviewItem([Dismiss(row, rule, USUAL_REASON) for row, rule in places])])
        self._findings, self._reason = findings, Input(USUAL_REASON, compact=True)

    def body(self) -> ComposeResult:
        yield self.pane
        yield Static(muted("\nWhy? It stays dismissed until a field that the rule read changes."), classes="question")
        yield self._reason

    def on_mount(self) -> None:
        self.set_focus(self._reason)

    def _show(self) -> None:
        problem = [paragraph(shown_line(text, BAD))] if (text := self.items[0].problem) else []
        self.pane.show([*problem, *findings_blocks("", self._findings, "", most=5)])

    async def action_accept(self) -> None:
        await typed_keys(self._reason)
        item, reason = self.items[0], self._reason.value.strip()
        if not reason:
            raise UdmError("Give a reason: it goes into the log.")
        if reason != item.changes[0].reason:
            item.changes = [replace(change, reason=reason) for change in item.changes]
            self._replan()
        await super().action_accept()


def _remark(item: PreviewItem) -> str:
    if item.in_conflict or item.problem:
        return "in conflict" if item.in_conflict else "not possible"
    return "" if item.is_ticked else item.doubt or ""


def approved(entry: Entry, count: int = 1) -> Content:
    what = "Approved" if count == 1 else f"Approved {counted(count, 'item')}"
    return Content.styled(f"✓ {what} as entry {entry.id}.  ", GOOD) + hint("undo")


async def preview(app: Shell, title: str, items: Sequence[PreviewItem | Change]) -> bool:
    """Whether the person approved, and it is written."""
    listed = [each if isinstance(each, PreviewItem) else PreviewItem([each]) for each in items]
    if len(listed) == 1:
        listed[0].is_ticked = True
    return bool(await app.ask(Preview(title, listed)))
