"""A row's history, and undo, which has its preview like any other change."""

from typing import TYPE_CHECKING

from textual.content import Content

from rules.review.consequences import consequences
from rules.review.history import undoable
from store.base.progress import Progress
from store.base.wording import counted
from store.ledger.log import reading
from store.ledger.undo import undo
from store.model.rows import Row
from tui.dialogs.approval import Confirmation
from tui.dialogs.viewer import Viewer
from tui.views.diff import decision_line
from tui.views.entries import entry_blocks, entry_heading
from tui.views.plans import changes_blocks, effect_blocks, warning_blocks
from tui.widgets.pane import BLANK, Block, paragraph
from tui.widgets.text import GOOD, minute, muted

if TYPE_CHECKING:
    from tui.app import UdmApp


async def preview_undo(app: "UdmApp", entry_id: int | None = None) -> None:
    workspace = app.workspace

    def work_out(progress: Progress) -> tuple[int, list[Block]]:
        progress.step("Working out the undo")
        reversal = undoable(workspace, entry_id)
        known = consequences(workspace, reversal.rows, reversal.decisions, progress)
        rows = workspace.store.memory.rows
        blocks = [*warning_blocks(known), paragraph(entry_heading(reversal.entry)), BLANK]
        blocks += changes_blocks(reversal.rows, workspace)
        blocks += [paragraph(decision_line(each, rows)) for each in reversal.decisions]
        if reversal.proposals:
            what = f"{counted(len(reversal.proposals), 'proposal')} will be {reversal.proposals[0].after} again."
            blocks.append(paragraph(muted(what)))
        return reversal.entry.id, [*blocks, BLANK, *effect_blocks(known, workspace)]

    def ask(result: tuple[int, list[Block]]) -> None:
        target, blocks = result

        def write(_: Progress) -> Content:
            entry = undo(workspace.store, app.actor, target)
            return Content.styled(f"✓ Entry {target} is undone, as entry {entry.id}.", GOOD)

        app.push_screen(Confirmation(f"Undo entry {target}", blocks, write))

    await app.jobs.start(work_out, ask, name="undo", yields=False).briefly()


async def show_history(app: "UdmApp", row: Row) -> None:
    workspace = app.workspace

    def read(_: Progress) -> list[Block]:
        blocks = []
        for entry in reversed(reading.entries(workspace.store, row.id)):
            blocks += [*entry_blocks(workspace, entry, row.id), BLANK]
        origin = row.origin
        came = [origin.source and f"from {origin.source}", origin.timestamp and f"on {minute(origin.timestamp)} UTC"]
        start = f"Came in {' '.join(filter(None, came))}." if any(came) else ""
        return [*blocks, paragraph(muted(f"{start}{'' if blocks else ' Nothing has changed it here since.'}".strip()))]

    def show(blocks: list[Block]) -> None:
        app.push_screen(Viewer(f"History of {row.name}, newest first", blocks))

    await app.jobs.start(read, show, name="history", yields=False).briefly()
