"""Long work that the user asked for: its progress, and a key that cancels it."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, ClassVar, Generic, TypeVar

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.content import Content
from textual.widgets import Static

from store.base.errors import CancelledError, UdmError
from store.base.progress import Progress
from tui.dialogs.dialog import Dialog
from tui.views.charts import bar
from tui.widgets.keys import bind, hidden
from tui.widgets.text import shown_line

if TYPE_CHECKING:
    from tui.app import UdmApp

T = TypeVar("T")


class Working(Dialog, Generic[T]):
    BINDINGS: ClassVar[list[BindingType]] = [bind("back", "cancel"), *hidden("quit")]

    def __init__(self, title: str) -> None:
        super().__init__(title, classes="small")
        self._line = Static(Content("Starting…\n"), classes="question")

    def body(self) -> ComposeResult:
        yield self._line

    async def run(self, work: Callable[[Progress], T], then: Callable[[T], Any]) -> None:
        def done(result: T) -> None:
            self.close()
            then(result)

        self._job = self.app.jobs.start(work, done, failed=self._failed)
        self.set_interval(0.1, self._show_progress)
        await self._job.briefly()

    def _show_progress(self) -> None:
        if self._job.label:
            self._line.update(shown_line(str(self._job)) + "\n" + bar(self._job.share or 0, self._line.size.width))

    def _failed(self, error: UdmError) -> None:
        app = self.app
        self.close()
        if isinstance(app.screen, Dialog):
            app.screen.tell(str(error))
        elif isinstance(error, CancelledError):
            app.say("Cancelled.")
        else:
            app.complain(error)

    def action_back(self) -> None:
        self._job.cancel()

    async def action_quit(self) -> None:
        await self.app.action_quit()


async def work_on(app: "UdmApp", title: str, work: Callable[[Progress], T], then: Callable[[T], Any]) -> None:
    """A failure is told to the dialog that asked for the work, where there is one."""
    dialog: Working[T] = Working(title)
    await app.push_screen(dialog)
    await dialog.run(work, then)
