"""The frame of every dialog."""

from collections.abc import Callable
from typing import TYPE_CHECKING, ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Vertical
from textual.content import Content
from textual.screen import ModalScreen
from textual.widgets import Static

from tui.widgets.bars import KeyBar
from tui.widgets.keys import bind, hidden
from tui.widgets.text import BAD, shown, shown_line

if TYPE_CHECKING:
    from tui.app import UdmApp

# Called once what a dialog was opened for has been written.
OnDone = Callable[[], object] | None
_FRAME_LINES, _NOTICE_LINES = 3, 3


class Dialog(ModalScreen[None], inherit_bindings=False):
    BINDINGS: ClassVar[list[BindingType]] = [bind("back"), *hidden("next_pane", "previous_pane")]
    ALLOW_SELECT = False
    app: "UdmApp"

    def __init__(self, title: str, *, classes: str = "", on_done: OnDone = None) -> None:
        super().__init__(classes=classes)
        self._heading = title
        self._on_done = on_done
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

    def on_resize(self) -> None:
        """A dialog is as high as its content, and what scrolls gives way where the screen is lower."""
        if not self.has_class("tall"):
            height = self.app.size.height * 9 // 10 if self.has_class("-wide") else self.app.size.height
            for scrolling in self.query("Pane, #fields"):
                scrolling.styles.max_height = height - _FRAME_LINES - (_NOTICE_LINES if self._notice.display else 0)

    def close(self) -> None:
        if self.is_active:
            self.dismiss()

    def finish(self) -> None:
        """Close, and tell whoever opened it, which is often the dialog beneath."""
        self.close()
        if self._on_done:
            self._on_done()

    def action_back(self) -> None:
        self.close()

    def action_next_pane(self) -> None:
        self.focus_next()

    def action_previous_pane(self) -> None:
        self.focus_previous()
