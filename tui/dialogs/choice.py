"""Choosing one of several, by arrows, by typing part of it, or by mouse."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from inspect import isawaitable
from typing import TYPE_CHECKING, Any, ClassVar, Generic, TypeVar

from textual import on
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.content import Content
from textual.widgets import Input

from tui.dialogs.dialog import Dialog
from tui.widgets.keys import bind
from tui.widgets.list_box import ListBox, typed_keys
from tui.widgets.picker import Picker
from tui.widgets.text import muted, spread

if TYPE_CHECKING:
    from tui.app import UdmApp

T = TypeVar("T")


@dataclass(frozen=True)
class Option(Generic[T]):
    value: T
    text: Content
    note: Content = Content()  # noqa: RUF009


class Choice(Dialog, Generic[T]):
    BINDINGS: ClassVar[list[BindingType]] = [bind("accept", "choose")]

    def __init__(self, title: str, options: Sequence[Option[T]], then: Callable[[T], Any], cursor: int = 0) -> None:
        super().__init__(title, classes="small")
        self._options = options
        self._then = then
        self._cursor = cursor
        self._typed = ""
        self._list: Picker[Option[T]] = Picker(lambda option, width: spread(option.text, option.note, width))
        self._list.can_focus = False
        self._box = ListBox(self._list, placeholder="type to narrow")

    def body(self) -> ComposeResult:
        yield self._box
        yield self._list

    def on_mount(self) -> None:
        self._list.show(self._options, self._cursor, empty=muted("There is nothing to choose."))
        self._list.styles.height = min(max(len(self._options), 1), self.app.size.height * 3 // 5)
        self.set_focus(self._box)

    @on(Input.Changed)
    def _narrow(self) -> None:
        if (typed := self._box.value.casefold()) != self._typed:
            self._typed = typed
            words = typed.split()
            matching = [each for each in self._options if all(word in each.text.plain.casefold() for word in words)]
            matching.sort(key=lambda each: not each.text.plain.casefold().startswith(typed))
            self._list.show(matching, 0, empty=muted("Nothing matches."))

    @on(Picker.Clicked)
    def _clicked(self) -> None:
        self.app.call_later(self.app.run_action, "accept", self)

    async def action_accept(self) -> None:
        await typed_keys(self._box)
        self._narrow()
        if option := self._list.current:
            self.close()
            if isawaitable(result := self._then(option.value)):
                await result


def choose(
    app: "UdmApp", title: str, options: Sequence[Option[T]], then: Callable[[T], Any], current: T | None = None
) -> Awaitable[Any]:
    cursor = next((at for at, option in enumerate(options) if current is not None and option.value == current), 0)
    return app.push_screen(Choice(title, options, then, cursor))
