"""Asking for a line or a few. It stays open, with what was typed, until the work that it feeds has succeeded."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.suggester import Suggester
from textual.widgets import Input, Static

from store.base.errors import UdmError
from store.base.visible import one_line
from tui.dialogs.dialog import Dialog, OnDone
from tui.widgets.keys import bind
from tui.widgets.list_box import typed_keys
from tui.widgets.text import muted

# To be called once the work has succeeded.
Finished = Callable[[], None]


@dataclass(frozen=True)
class Question:
    text: str
    answer: str = ""
    is_secret: bool = False
    suggester: Suggester | None = None


class Prompt(Dialog):
    BINDINGS: ClassVar[list[BindingType]] = [bind("accept", "go on")]

    def __init__(
        self,
        title: str,
        questions: Sequence[Question],
        then: Callable[[list[str], Finished], Awaitable[object]],
        on_done: OnDone = None,
    ) -> None:
        super().__init__(title, classes="small", on_done=on_done)
        self._questions = questions
        self._then = then
        self._boxes = [
            Input(one_line(each.answer), password=each.is_secret, suggester=each.suggester, compact=True)
            for each in questions
        ]

    def body(self) -> ComposeResult:
        for question, box in zip(self._questions, self._boxes, strict=True):
            yield Static(muted(question.text), classes="question")
            yield box

    def on_mount(self) -> None:
        self.set_focus(self._boxes[0])

    async def action_accept(self) -> None:
        await typed_keys(*self._boxes)
        self.tell("")
        try:
            await self._then([box.value.strip() for box in self._boxes], self.finish)
        except UdmError as error:
            self.tell(str(error))
