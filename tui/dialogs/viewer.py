"""Something to read."""

from collections.abc import Iterable
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType

from tui.dialogs.dialog import Dialog
from tui.widgets.keys import bind, hidden
from tui.widgets.pane import Block, Pane


class Viewer(Dialog):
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
