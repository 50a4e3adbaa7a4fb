"""Opening a conversation."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from rules.evidence.replay import Replay, replay, replay_entry
from store.base.errors import UdmError
from store.base.progress import Progress
from store.model.rows import Row
from tui.dialogs.choice import Option, choose
from tui.dialogs.timeline import Timeline
from tui.views.values import entry_text
from tui.widgets.text import shown_line

if TYPE_CHECKING:
    from tui.app import UdmApp


async def open_evidence(app: "UdmApp", row: Row, entry: int | None) -> None:
    async def open_entry(position: int) -> None:
        await _open(app, lambda progress: replay_entry(app.workspace, row, position, progress=progress))

    if not row.evidence:
        raise UdmError("This row cites no conversation.")
    if len(row.evidence) == 1:
        await open_entry(0)
    else:
        options = [Option(at, shown_line(entry_text(each))) for at, each in enumerate(row.evidence)]
        await choose(app, "Open which entry's conversation?", options, open_entry, entry)


async def open_turn(app: "UdmApp", conversation: str, line: int | None) -> None:
    await _open(app, lambda progress: replay(app.workspace, conversation, progress=progress), line)


async def _open(app: "UdmApp", read: Callable[[Progress], Replay], line: int | None = None) -> None:
    def show(found: Replay) -> None:
        app.push_screen(Timeline(found, line or found.focus))

    await app.jobs.start(read, show, name="replay", yields=False).briefly()
