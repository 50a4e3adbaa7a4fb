"""The frame of every dialog, and the two plainest: something to read, and work in progress."""

from collections.abc import Callable, Iterable
from typing import ClassVar, TypeVar

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Vertical
from textual.content import Content
from textual.screen import ModalScreen
from textual.widgets import Static

from store.base.progress import Progress
from tui.widgets.bars import KeyBar
from tui.widgets.keys import bind, hidden
from tui.widgets.pane import Block, Pane, text_blocks
from tui.widgets.shell import Shell, Task
from tui.widgets.text import BAD, bar, shown, shown_line

T = TypeVar("T")

_FRAME_LINES, _NOTICE_LINES = 3, 3


class Dialog(ModalScreen[T | None], inherit_bindings=False):
    BINDINGS: ClassVar[list[BindingType]] = [bind("back"), *hidden("next_pane", "previous_pane")]
    ALLOW_SELECT = False
    app: Shell

    def __init__(self, title: str, *, classes: str = "") -> None:
        super().__init__(classes=classes)
        self._heading = title
        self._notice = Static(classes="notice")
        self._notice.display = False

    def compose(self) -> ComposeResult:
        with Vertical(id="box") as box:
            box.border_title = shown_line(self._heading, "bold")
            yield from self.body()
            with Vertical(id="foot"):
                yield self._notice
                yield KeyBar()

    def body(self) -> ComposeResult:
        raise NotImplementedError

    def tell(self, message: str | Content, style: str = BAD) -> None:
        """A line above the keys; an empty one takes it away."""
        self._notice.update(shown(message, style) if isinstance(message, str) else message)
        self._notice.display = bool(message)
        self.on_resize()

    def show_error(self, message: str) -> None:
        self.tell(message)

    def on_resize(self) -> None:
        """A dialog is as high as its content, and what scrolls gives way where the screen is lower."""
        if not self.has_class("tall"):
            height = self.app.size.height * 9 // 10 if self.has_class("-wide") else self.app.size.height
            for scrolling in self.query("Pane, #fields"):
                scrolling.styles.max_height = height - _FRAME_LINES - (_NOTICE_LINES if self._notice.display else 0)

    def close(self, answer: T | None = None) -> None:
        if self.is_active:
            self.dismiss(answer)

    def action_back(self) -> None:
        self.close()

    def action_next_pane(self) -> None:
        self.focus_next()

    def action_previous_pane(self) -> None:
        self.focus_previous()


class Viewer(Dialog[bool]):
    BINDINGS: ClassVar[list[BindingType]] = [bind("back", "close"), *hidden("accept", "quit")]

    def __init__(self, title: str, blocks: Iterable[Block]) -> None:
        super().__init__(title)
        self._blocks = list(blocks)

    def body(self) -> ComposeResult:
        yield Pane()

    def on_mount(self) -> None:
        self.query_one(Pane).show(self._blocks)

    def action_accept(self) -> None:
        self.close()

    def action_quit(self) -> None:
        self.close()


async def show_lines(app: Shell, title: str, lines: Iterable[str]) -> None:
    """Lines that the command line would print."""
    await app.ask(Viewer(title, text_blocks(lines)))


class Working(Dialog[None]):
    BINDINGS: ClassVar[list[BindingType]] = [bind("back", "cancel"), *hidden("quit")]

    def __init__(self, title: str) -> None:
        super().__init__(title, classes="small")
        self._line = Static(Content("Starting…\n"), classes="question")
        self.progress = Task(self.app, title, self._show_progress)

    def body(self) -> ComposeResult:
        yield self._line

    def _show_progress(self) -> None:
        self._line.update(shown_line(str(self.progress)) + "\n" + bar(self.progress.share or 0, self._line.size.width))

    def action_back(self) -> None:
        self.progress.cancel()


async def work_on(app: Shell, title: str, work: Callable[[Progress], T]) -> T:
    """Work that the person waits for, with its progress and a key that cancels it."""
    await app.push_screen(dialog := Working(title))
    try:
        return await app.in_thread(work, dialog.progress)
    finally:
        dialog.close()
