"""Sync: the clashes that wait, and the changes that have not been pushed."""

import os
from collections.abc import Callable, Sequence
from functools import partial
from typing import ClassVar, TypeVar

from textual.binding import BindingType
from textual.content import Content

from rules.review.answers import waiting_to_sync
from rules.review.consequences import consequences
from store.base.errors import UdmError
from store.base.progress import Progress
from store.base.wording import counted
from store.merge.clashes import Clash, outcome, resolve
from store.merge.merging import Side
from store.merge.unpushed import Unpushed
from store.model.rows import Row, RowChange
from store.postgres.address import VARIABLE, Address, last_address
from store.postgres.plan import PushPlan
from store.postgres.pulling import NothingInCommonError, pull
from store.postgres.pushing import plan_push, push
from tui.dialogs.asking import Question, prompt
from tui.dialogs.dialog import Viewer, show_lines
from tui.dialogs.preview import Confirmation
from tui.screens.tab import ListTab
from tui.widgets.diff import change_blocks
from tui.widgets.keys import bind, hint
from tui.widgets.pane import BLANK, Block, paragraph, text_blocks
from tui.widgets.plans import changes_blocks, effect_blocks, warning_blocks
from tui.widgets.rows import field_lead, value_text
from tui.widgets.text import BAD, GOOD, MUTED, WARNING, fit, label, lens, muted, shown, shown_line

T = TypeVar("T")
Waiting = Clash | Unpushed


class SyncScreen(ListTab[Waiting]):
    BINDINGS: ClassVar[list[BindingType]] = [*map(bind, ("ours", "theirs", "pull", "push"))]

    def __init__(self) -> None:
        super().__init__("Sync")

    async def read(self) -> Sequence[Waiting]:
        clashing, changes = await self.app.in_worker(waiting_to_sync)
        self.heading = f"Sync: {counted(len(changes), 'unpushed change')}, {counted(len(clashing), 'clash', 'clashes')}"
        self.heading += f" · {address}" if (address := last_address(self.workspace.store)) else ""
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

    async def describe(self, item: Waiting) -> tuple[str, list[Block]]:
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

    async def action_ours(self) -> None:
        await self._settle("ours")

    async def action_theirs(self) -> None:
        await self._settle("theirs")

    async def _settle(self, side: Side) -> None:
        workspace, clash = self.workspace, await self.selected()
        if not isinstance(clash, Clash):
            raise UdmError("This is no clash.")
        changes = [change] if (change := outcome(clash, side)) and change.before != change.after else []
        known = await self.app.in_worker(consequences, changes, ())
        note = "The next push sends our side." if side == "ours" else "Our side stays in the log."
        blocks = [*warning_blocks(known), *changes_blocks(changes, workspace), paragraph(muted(note))]

        def write(_: Progress) -> Content:
            entry = resolve(workspace.store, [clash], side, self.app.actor)
            return Content.styled(f"✓ Settled, as entry {entry.id}.", GOOD)

        title = f"{'Keep ours' if side == 'ours' else 'Take theirs'}: {clash.row.name}"
        await self.app.ask(Confirmation(title, [*blocks, BLANK, *effect_blocks(known, workspace)], write))

    async def _with_address(self, title: str, label: str, work: Callable[[Address, Progress], T]) -> T | None:
        async def run(address: str, password: str) -> T:
            return await self.app.in_background(label, partial(work, Address.parse(address or None, password or None)))

        is_set = bool(os.environ.get(VARIABLE))
        where = f"Leave it empty to use {VARIABLE}" if is_set else "Such as postgresql://user@host:5432/postgres"
        questions = [
            Question(
                f"Address, without the password. {where}", "" if is_set else last_address(self.workspace.store) or ""
            ),
            Question("Password, if one is needed. It is never stored.", is_secret=True),
        ]
        return await prompt(self.app, title, questions, run)

    async def action_pull(self) -> None:
        app = self.app

        def work(address: Address, progress: Progress) -> list[str]:
            try:
                report = pull(app.workspace.store, address, app.actor, progress).through(app.lens)
            except NothingInCommonError as error:
                raise UdmError(f"{error} That is done on the command line: udm-tui pull STORE --force") from error
            return [*report.notes, *report.lines()]

        if lines := await self._with_address("Pull from Postgres", "Pulling", work):
            app.page.reload()
            await show_lines(app, "Pull: done", lines)

    async def action_push(self) -> None:
        app, workspace = self.app, self.workspace

        def work(address: Address, progress: Progress) -> PushPlan:
            return plan_push(workspace.store, address, progress, lens=workspace.lens, zone=workspace.context.zone)

        if (plan := await self._with_address("Push to Postgres", "Comparing with Postgres", work)) is None:
            return
        rest = (
            ["Approving pushes the rest, without the rows that upstream refuses."]
            if plan.refused and plan.writes
            else []
        )
        blocks = text_blocks([plan.summary, *plan.notes, *plan.problem_lines(), *rest, "", *plan.write_lines()])
        title = f"Push to {plan.address}"
        if await app.ask(_PushPreview(title, blocks) if plan.steps else Viewer(title, blocks)):
            done = await app.in_background(
                "Pushing", partial(push, workspace.store, plan, app.actor, skip_refused=True)
            )
            app.say(shown_line(done.summary, WARNING if done.has_problems else GOOD))
            await app.written()


class _PushPreview(Viewer):
    """Its answer is whether to push."""

    BINDINGS: ClassVar[list[BindingType]] = [bind("accept", "approve"), bind("back")]

    def action_accept(self) -> None:
        self.close(True)


def _cell(row: Row | None, column: str) -> Content:
    if row is None:
        return Content.styled("no such row", f"italic {MUTED}")
    return value_text(lens().cell(row.values, column)) + "  " + label(row.provenance(column))
