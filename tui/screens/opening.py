"""The first rows of a large store, while the rest loads. It imports little, so that it is on screen at once."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Container
from textual.content import Content
from textual.screen import Screen

from store.base.errors import UdmError
from store.base.progress import Progress
from store.db.glimpse import Glimpsed
from tui.widgets.bars import KeyBar, StatusBar, Tabs
from tui.widgets.keys import bind
from tui.widgets.picker import Picker
from tui.widgets.text import fit, muted, shown_line

if TYPE_CHECKING:
    from rules.workspace import Workspace
    from tui.app import UdmApp


class OpeningScreen(Screen[None], inherit_bindings=False):
    BINDINGS: ClassVar[list[BindingType]] = [bind("quit")]
    app: "UdmApp"

    def __init__(self, path: Path, rows: Sequence[Glimpsed]) -> None:
        super().__init__()
        self._path = path
        self._tabs, self._status = Tabs(), StatusBar()
        self._list: Picker[Glimpsed] = Picker(_draw, "The first rows, as stored (RAW); not yet checked")
        self._rows = rows

    def compose(self) -> ComposeResult:
        yield self._tabs
        with Container(id="body"):
            yield self._list
        yield self._status
        yield KeyBar()

    def on_mount(self) -> None:
        self._list.show(self._rows, empty=muted("Opening…"))
        self._tabs.update("review", {})
        self._status.update(shown_line(f"Opening {self._path.name}…"), Content())
        # Loading competes with drawing, so it waits until the rows are on screen.
        self.call_after_refresh(self.set_timer, 0.02, self._load)

    def _load(self) -> None:
        job = self.app.jobs.start(self._open, self._opened, failed=self._failed)
        self._ticker = self.set_interval(0.25, lambda: self._status.update(shown_line(str(job)), Content()))

    def _open(self, progress: Progress) -> "Workspace":
        progress.step(f"Opening {self._path.name}")
        workspace = self.app.open_store(self._path, progress)
        # Making the audit imports the rules, which is too slow for the app's own thread.
        _ = workspace.audit
        import tui.screens.review  # noqa: F401

        return workspace

    def _opened(self, workspace: "Workspace") -> None:
        self._ticker.stop()
        chosen = self._list.current if self._list.was_moved else None
        rows = workspace.store.memory.with_key(chosen.key, chosen.table) if chosen else []
        self.app.call_next(self.app.adopt, workspace, rows[0].id if rows else None)

    def _failed(self, error: UdmError) -> None:
        self.app.failure = error
        self.app.exit()

    async def action_quit(self) -> None:
        await self.app.action_quit()


def _draw(row: Glimpsed, width: int) -> Content:
    return fit(shown_line(row.key, "bold"), min(width // 3, 34)) + " " + shown_line(row.title)
