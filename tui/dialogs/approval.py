"""The last step before a write: show it, do it on approval, and stay open with the reason if it fails."""

from collections.abc import Callable, Iterable
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.content import Content

from store.base.errors import CancelledError, UdmError
from store.base.progress import Progress
from tui.dialogs.dialog import Dialog, OnDone
from tui.jobs import Job
from tui.widgets.keys import bind, writes
from tui.widgets.pane import Block, Pane
from tui.widgets.text import MUTED


class Approval(Dialog):
    BINDINGS: ClassVar[list[BindingType]] = [bind("accept", "approve")]

    def __init__(self, title: str, *, on_done: OnDone = None, classes: str = "") -> None:
        super().__init__(title, classes=classes, on_done=on_done)
        self.pane = Pane()
        self._writing: Job | None = None

    def body(self) -> ComposeResult:
        yield self.pane

    def write(self, progress: Progress) -> str | Content:
        """Runs on another thread, and returns the message for the status bar."""
        raise NotImplementedError

    def failed(self, error: UdmError) -> None:
        self.tell("Cancelled. Nothing was written." if isinstance(error, CancelledError) else str(error))

    @property
    def is_writing(self) -> bool:
        return self._writing is not None and not self._writing.ended.is_set()

    @writes
    async def action_accept(self) -> None:
        if not self.is_writing:
            await self.start_writing().briefly()

    def start_writing(self) -> Job:
        self._writing = self.app.jobs.start(self.write, self._written, failed=self.failed, yields=False)
        self.set_timer(0.2, self._show_progress)
        return self._writing

    def _show_progress(self) -> None:
        if self._writing and self.is_writing:
            self.tell(str(self._writing) if self._writing.label else "Writing…", MUTED)
            self.set_timer(0.2, self._show_progress)

    def _written(self, message: str | Content) -> None:
        self.app.say(message)
        self.finish()

    def action_back(self) -> None:
        if self._writing and self.is_writing:
            self._writing.cancel()
        else:
            self.close()


class Confirmation(Approval):
    """An approval of something that is not a list of changes, such as a push."""

    def __init__(
        self,
        title: str,
        blocks: Iterable[Block],
        work: Callable[[Progress], str | Content],
        on_done: OnDone = None,
    ) -> None:
        super().__init__(title, on_done=on_done)
        self._blocks = list(blocks)
        self._work = work

    def on_mount(self) -> None:
        self.pane.show(self._blocks)

    def write(self, progress: Progress) -> str | Content:
        return self._work(progress)
