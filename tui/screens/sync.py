"""Sync: the clashes that wait, and the changes that have not been pushed."""

import os
from collections.abc import Awaitable, Callable, Sequence
from typing import ClassVar

from textual.binding import BindingType
from textual.content import Content

from rules.review.consequences import consequences
from store.base.errors import UdmError
from store.base.progress import Progress
from store.base.wording import counted
from store.merge.clashes import Clash, clashes, outcome, resolve
from store.merge.merging import Side
from store.merge.unpushed import Unpushed, unpushed
from store.model.rows import Row, RowChange
from store.postgres.address import VARIABLE, Address, last_address
from store.postgres.plan import PushPlan
from tui.dialogs.approval import Confirmation
from tui.dialogs.prompt import Finished, Prompt, Question
from tui.dialogs.viewer import Viewer
from tui.dialogs.working import work_on
from tui.flows.files import run_and_report
from tui.screens.listed import Listed
from tui.views.diff import change_blocks
from tui.views.plans import changes_blocks, effect_blocks, warning_blocks
from tui.views.values import field_lead, value_text
from tui.widgets.keys import bind, hint, writes
from tui.widgets.pane import BLANK, Block, paragraph, text_blocks
from tui.widgets.text import BAD, GOOD, MUTED, WARNING, fit, label, lens, muted, shown, shown_line

Waiting = Clash | Unpushed


class SyncScreen(Listed[Waiting]):
    BINDINGS: ClassVar[list[BindingType]] = [*map(bind, ("ours", "theirs", "pull", "push"))]

    def __init__(self) -> None:
        super().__init__("Sync")

    def read(self, progress: Progress) -> Sequence[Waiting]:
        store, seen = self.workspace.store, self.workspace.lens
        clashing, changes = clashes(store, seen), unpushed(store, seen, progress)
        self.heading = f"Sync: {counted(len(changes), 'unpushed change')}, {counted(len(clashing), 'clash', 'clashes')}"
        self.heading += f" · {address}" if (address := last_address(store)) else ""
        in_clash = {each.row.id for each in clashing}
        return [*clashing, *(each for each in changes if each.row.id not in in_clash)]

    def identity(self, item: Waiting) -> object:
        return item.row.id

    def nothing(self) -> Content:
        return Content.styled("✓ Nothing waits to be pushed.  ", GOOD) + hint("pull", "pulls from Postgres")

    def draw(self, item: Waiting, width: int) -> Content:
        if isinstance(item, Clash):
            return (
                fit(Content.styled("✖ clash", BAD), 9)
                + shown_line(item.row.name, "bold")
                + "  "
                + muted(item.description)
            )
        return fit(muted(item.kind), 9) + shown_line(item.row.name, "bold") + "  " + muted(", ".join(item.fields))

    def describe(self, item: Waiting, progress: Progress) -> tuple[str, list[Block]]:
        if isinstance(item, Unpushed):
            if item.kind == "purge":
                return "Purged", [paragraph(muted("The next push removes the purged text upstream."))]
            return "Since the last sync", change_blocks(RowChange(item.base, item.ours))
        blocks = [paragraph(shown(f"{item.description}. Neither side has been overwritten.", WARNING)), BLANK]
        blocks.append(Block(tuple(Content.styled(side, "bold") for side in item.sides), field_lead("", 11)))
        for column in item.shown_fields or [item.row.table.title_column]:
            blocks.append(Block(tuple(_cell(row, column) for row in item.sides.values()), field_lead(column, 11)))
        return item.row.name, blocks

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action not in ("ours", "theirs") or isinstance(self.list.current, Clash)

    @writes
    async def action_ours(self) -> None:
        await self._settle("ours")

    @writes
    async def action_theirs(self) -> None:
        await self._settle("theirs")

    async def _settle(self, side: Side) -> None:
        await self.caught_up()
        workspace, clash = self.workspace, self.selected
        if not isinstance(clash, Clash):
            raise UdmError("This is no clash.")

        def work_out(progress: Progress) -> list[Block]:
            changes = [change] if (change := outcome(clash, side)) and change.before != change.after else []
            known = consequences(workspace, changes, (), progress)
            note = "The next push sends our side." if side == "ours" else "Our side stays in the log."
            blocks = [*warning_blocks(known), *changes_blocks(changes, workspace), paragraph(muted(note))]
            return [*blocks, BLANK, *effect_blocks(known, workspace)]

        def write(_: Progress) -> Content:
            entry = resolve(workspace.store, [clash], side, self.app.actor)
            return Content.styled(f"✓ Settled, as entry {entry.id}.", GOOD)

        title = f"{'Keep ours' if side == 'ours' else 'Take theirs'}: {clash.row.name}"
        await self.load(
            "settling", work_out, lambda blocks: self.app.push_screen(Confirmation(title, blocks, write))
        ).briefly()

    async def _ask_address(self, title: str, then: Callable[[Address, Finished], Awaitable[None]]) -> None:
        async def go(answers: list[str], finished: Finished) -> None:
            await then(Address.parse(answers[0] or None, answers[1] or None), finished)

        is_set = bool(os.environ.get(VARIABLE))
        where = f"Leave it empty to use {VARIABLE}" if is_set else "such as postgresql://user@host:5432/postgres"
        questions = [
            Question(
                f"Address, without the password. {where[0].upper()}{where[1:]}",
                "" if is_set else last_address(self.workspace.store) or "",
            ),
            Question("Password, if one is needed. It is never stored.", is_secret=True),
        ]
        await self.app.push_screen(Prompt(title, questions, go))

    @writes
    async def action_pull(self) -> None:
        from store.postgres.pulling import NothingInCommonError, pull

        async def go(address: Address, finished: Finished) -> None:
            def work(progress: Progress) -> list[str]:
                try:
                    report = pull(self.workspace.store, address, self.app.actor, progress).through(self.app.lens)
                except NothingInCommonError as error:
                    raise UdmError(f"{error} That is done on the command line: udm-tui pull STORE --force") from error
                return [*report.notes, *report.lines()]

            await run_and_report(self.app, "Pull", work, finished)

        await self._ask_address("Pull from Postgres", go)

    @writes
    async def action_push(self) -> None:
        from store.postgres.pushing import plan_push

        workspace = self.workspace

        async def go(address: Address, finished: Finished) -> None:
            def work(progress: Progress) -> PushPlan:
                return plan_push(workspace.store, address, progress, lens=workspace.lens, zone=workspace.context.zone)

            def show(plan: PushPlan) -> None:
                finished()
                self._preview_push(plan)

            await work_on(self.app, "Comparing with Postgres", work, show)

        await self._ask_address("Push to Postgres", go)

    def _preview_push(self, plan: PushPlan) -> None:
        from store.postgres.pushing import push

        def write(progress: Progress) -> Content:
            done = push(self.workspace.store, plan, self.app.actor, progress, skip_refused=True)
            return shown_line(done.summary, WARNING if done.has_problems else GOOD)

        rest = (
            ["Approving pushes the rest, without the rows that upstream refuses."]
            if plan.refused and plan.writes
            else []
        )
        blocks = text_blocks([plan.summary, *plan.notes, *plan.problem_lines(), *rest, "", *plan.write_lines()])
        title = f"Push to {plan.address}"
        self.app.push_screen(Confirmation(title, blocks, write) if plan.steps else Viewer(title, blocks))


def _cell(row: Row | None, column: str) -> Content:
    if row is None:
        return Content.styled("no such row", f"italic {MUTED}")
    return value_text(lens().cell(row.values, column)) + "  " + label(row.provenance(column))
