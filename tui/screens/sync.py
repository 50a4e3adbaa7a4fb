"""Sync: the clashes that wait, and the changes that have not been pushed."""

from collections.abc import Sequence
from functools import partial
from typing import ClassVar

from textual.binding import BindingType
from textual.content import Content

from rules.review.answers import waiting_to_sync
from rules.review.consequences import consequences
from store.base.errors import UdmError
from store.base.progress import Progress
from store.base.wording import counted
from store.formats.back.writing import can_write_back
from store.merge.clashes import Clash, outcome, resolve
from store.merge.merging import Side
from store.merge.unpushed import Unpushed
from store.model.rows import Row, RowChange
from store.postgres.address import Address, last_address
from store.postgres.plan import PushPlan
from store.postgres.pushing import plan_push, push
from tui.dialogs.dialog import Viewer
from tui.dialogs.preview import Confirmation
from tui.dialogs.writing_back import WriteBackPreview
from tui.screens.everywhere import with_address
from tui.screens.tab import ListTab
from tui.widgets.diff import change_blocks
from tui.widgets.keys import bind, hint
from tui.widgets.pane import BLANK, Block, paragraph, text_blocks
from tui.widgets.plans import changes_blocks, effect_blocks, warning_blocks
from tui.widgets.rows import field_lead, value_text
from tui.widgets.text import BAD, GOOD, MUTED, WARNING, fit, label, lens, muted, shown, shown_line

Waiting = Clash | Unpushed


class SyncScreen(ListTab[Waiting]):
    BINDINGS: ClassVar[list[BindingType]] = [*map(bind, ("ours", "theirs", "write_back", "pull", "push"))]

    def __init__(self) -> None:
        super().__init__("Sync")

    async def read(self) -> Sequence[Waiting]:
        clashing, changes = await self.app.in_worker(waiting_to_sync)
        is_assistant = can_write_back(self.workspace.store)
        waiting = f"{len(changes):,} to write back" if is_assistant else counted(len(changes), "unpushed change")
        self.heading = f"Sync: {waiting}, {counted(len(clashing), 'clash', 'clashes')}"
        self.heading += f" · {address}" if (address := last_address(self.workspace.store)) else ""
        in_clash = {each.row.id for each in clashing}
        return [*clashing, *(each for each in changes if each.row.id not in in_clash)]

    def identity(self, item: Waiting) -> object:
        return item.row.id

    def nothing(self) -> Content:
        if can_write_back(self.workspace.store):
            return Content.styled("✓ Nothing waits to be written back.", GOOD)
        return Content.styled("✓ Nothing waits to be pushed.  ", GOOD) + hint("pull", "pulls from Postgres")

    def draw(self, item: Waiting, width: int) -> Content:
        if isinstance(item, Clash):
            return (
                fit(Content.styled("✖ clash", BAD), 9)
                + shown_line(item.row.name, "bold")
                + "  "
                + muted(item.description)
            )
        title = shown_line(item.row.title.strip() or item.row.name)
        return fit(muted(item.kind), 9) + title + "  " + muted(", ".join(item.fields))

    async def describe(self, item: Waiting) -> tuple[str, list[Block]]:
        if isinstance(item, Unpushed):
            if item.kind == "purge":
                return "Purged", [paragraph(muted(f"The next {_sender(item.row)} removes the purged text there."))]
            return "Since the last sync", change_blocks(RowChange(item.base, item.ours))
        blocks = [paragraph(shown(f"{item.description}. Neither side has been overwritten.", WARNING)), BLANK]
        blocks.append(Block(tuple(Content.styled(side, "bold") for side in item.sides), field_lead("", 11)))
        for column in item.shown_fields or [item.row.table.title_column]:
            blocks.append(Block(tuple(_cell(row, column) for row in item.sides.values()), field_lead(column, 11)))
        return item.row.name, blocks

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "write_back":
            return can_write_back(self.workspace.store)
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
        note = f"The next {_sender(clash.row)} sends our side." if side == "ours" else "Our side stays in the log."
        blocks = [*warning_blocks(known), *changes_blocks(changes, workspace), paragraph(muted(note))]

        def write(_: Progress) -> Content:
            entry = resolve(workspace.store, [clash], side, self.app.actor)
            return Content.styled(f"✓ Settled, as entry {entry.id}.", GOOD)

        title = f"{'Keep ours' if side == 'ours' else 'Take theirs'}: {clash.row.name}"
        await self.app.ask(Confirmation(title, [*blocks, BLANK, *effect_blocks(known, workspace)], write))

    async def action_push(self) -> None:
        app, workspace = self.app, self.workspace

        def work(address: Address, progress: Progress) -> PushPlan:
            return plan_push(workspace.store, address, progress, lens=workspace.lens, zone=workspace.context.zone)

        if (plan := await with_address(app, "Push to Postgres", "Comparing with Postgres", work)) is None:
            return
        rest = (
            ["Approving pushes the rest, without the rows that upstream refuses."]
            if plan.refused and plan.writes
            else []
        )
        blocks = text_blocks([plan.summary, *plan.notes, *plan.problem_lines(), *rest, "", *plan.write_lines()])
        title = f"Push to {plan.address}"
        if await app.ask(WriteBackPreview(title, blocks) if plan.steps else Viewer(title, blocks)):
            done = await app.in_background(
                "Pushing", partial(push, workspace.store, plan, app.actor, skip_refused=True)
            )
            app.say(shown_line(done.summary, WARNING if done.has_problems else GOOD))
            await app.written()


def _sender(row: Row) -> str:
    return "write-back" if row.origin.is_foreign else "push"


def _cell(row: Row | None, column: str) -> Content:
    if row is None:
        return Content.styled("no such row", f"italic {MUTED}")
    return value_text(lens().cell(row.values, column)) + "  " + label(row.provenance(column))
