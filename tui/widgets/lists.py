"""A list with a cursor, of any length, and a text box that steers it. Only the lines in view are drawn."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, TypeVar

from textual import events
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.geometry import Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip
from textual.style import Style
from textual.widget import Widget
from textual.widgets import Input

from store.base.visible import one_line
from tui.widgets.keys import hidden, key_of, keys_of
from tui.widgets.text import fit, shown_line

T = TypeVar("T")

# The cursor is drawn first, and the panes that follow it a moment later.
_SETTLE_SECONDS = 0.015
_MOST_STRIPS_KEPT = 2000


class Lines(ScrollView, can_focus=True, inherit_bindings=False):
    """What a list and a pane share: a titled frame, and the keys that move within it."""

    BINDINGS: ClassVar[list[BindingType]] = hidden("down", "up", "page_down", "page_up", "top", "bottom")
    ALLOW_SELECT = False

    def __init__(self, title: str = "", *, id: str | None = None) -> None:
        super().__init__(id=id)
        self._strips: dict[tuple[int, bool], Strip] = {}
        self._titles = (Content(), Content())
        self.set_title(title)

    def set_title(self, title: str | Content, subtitle: str | Content = "") -> None:
        top, bottom = (shown_line(each) if isinstance(each, str) else each for each in (title, subtitle))
        if not (top.is_same(self._titles[0]) and bottom.is_same(self._titles[1])):
            self._titles = self.border_title, self.border_subtitle = top, bottom

    @property
    def width(self) -> int:
        return self.scrollable_content_region.width

    @property
    def height(self) -> int:
        return max(self.scrollable_content_region.height, 1)

    def redraw(self) -> None:
        self._strips.clear()
        self.refresh()

    def notify_style_update(self) -> None:
        super().notify_style_update()
        self._strips.clear()

    def strip(self, content: Content, style: Style) -> Strip:
        return Strip(content.render_segments(style)).adjust_cell_length(self.width, style.rich_style)

    def move(self, lines: int) -> None:
        raise NotImplementedError

    def action_down(self) -> None:
        self.move(1)

    def action_up(self) -> None:
        self.move(-1)

    def action_page_down(self) -> None:
        self.move(self.height)

    def action_page_up(self) -> None:
        self.move(-self.height)

    def action_top(self) -> None:
        self.move(-self.virtual_size.height)

    def action_bottom(self) -> None:
        self.move(self.virtual_size.height)


class Picker(Lines, Generic[T]):
    COMPONENT_CLASSES: ClassVar[set[str]] = {"picker--cursor"}

    @dataclass
    class Moved(Message):
        """The user moved the cursor."""

        picker: "Picker[Any]"

        @property
        def control(self) -> "Picker[Any]":
            return self.picker

    @dataclass
    class Clicked(Message):
        """The user clicked the item that was already under the cursor."""

        picker: "Picker[Any]"

        @property
        def control(self) -> "Picker[Any]":
            return self.picker

    def __init__(self, draw: Callable[[T, int], Content], title: str = "", *, id: str | None = None) -> None:
        super().__init__(title, id=id)
        self._draw = draw
        self.is_settling = False
        self._empty: list[Content] = []
        self._empty_text = Content()
        self._lines: dict[int, Content] = {}
        self.items: Sequence[T] = ()
        self.cursor = 0
        # Whether the user has moved the cursor, as opposed to leaving it where a list starts.
        self.was_moved = False

    @property
    def current(self) -> T | None:
        return self.items[self.cursor] if self.items else None

    def show(
        self, items: Sequence[T], cursor: int | None = None, *, empty: Content | None = None, top: int | None = None
    ) -> None:
        """The cursor keeps its position unless one is given. `empty` stands in for no items."""
        self.items = items
        self._empty_text = empty or Content()
        if top is not None and top != self.scroll_offset.y:
            self.virtual_size = Size(0, len(items))
            self.scroll_to(y=top, animate=False, immediate=True, force=True)
        self.redraw()
        self.place(self.cursor if cursor is None else cursor)

    def redraw(self) -> None:
        """Only lines that look different are sent to the terminal again, which is the slow step."""
        self._empty = [] if self.items else self._empty_text.wrap(max(self.width - 2, 10))
        self.virtual_size = Size(0, len(self.items) or len(self._empty))
        top = self.scroll_offset.y
        old, self._lines = self._lines, {}
        self._strips.clear()
        if not (self.items and old):
            self.refresh()
        for index in range(top, top + self.height) if self.items and old else ():
            before, now = old.get(index), self._line(index) if index < len(self.items) else None
            if not (before is now or (before is not None and now is not None and before.is_same(now))):
                self.refresh_line(index)

    def _line(self, index: int) -> Content:
        line = self._lines.get(index)
        if line is None or line.cell_length != self.width - 2:
            line = self._lines[index] = fit(self._draw(self.items[index], self.width - 2), self.width - 2)
        return line

    def place(self, cursor: int) -> None:
        """Put the cursor somewhere without announcing it."""
        old, self.cursor = self.cursor, max(min(cursor, len(self.items) - 1), 0)
        top = self.scroll_offset.y
        wanted = min(max(top, self.cursor - self.height + 1), self.cursor, max(len(self.items) - self.height, 0))
        if wanted != top and self.size.height:
            self.scroll_to(y=wanted, animate=False, immediate=True, force=True)
        if old != self.cursor:
            self.refresh_line(old)
            self.refresh_line(self.cursor)

    def move(self, lines: int) -> None:
        old = self.cursor
        self.place(old + lines)
        if self.cursor != old:
            self.was_moved = True
            if not self.is_settling:
                self.is_settling = True
                # Textual's own timer skips a tick that is already late.
                asyncio.get_running_loop().call_later(_SETTLE_SECONDS, self.call_later, self._announce)

    def _announce(self) -> None:
        self.is_settling = False
        self.post_message(self.Moved(self))

    def on_resize(self) -> None:
        self.redraw()
        self.call_after_refresh(self.place_again)

    def place_again(self) -> None:
        self.place(self.cursor)

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if offset is None or (index := offset.y + self.scroll_offset.y) >= len(self.items):
            return
        if index == self.cursor:
            self.post_message(self.Clicked(self))
        self.move(index - self.cursor)

    def render_line(self, y: int) -> Strip:
        index = y + self.scroll_offset.y
        if index >= len(self.items):
            return self.strip(" " + self._empty[y] if y < len(self._empty) else Content(), self.visual_style)
        key = (index, index == self.cursor)
        if (strip := self._strips.get(key)) is None or strip.cell_length != self.width:
            if len(self._strips) > _MOST_STRIPS_KEPT:
                self._strips.clear()
                self._lines = {at: line for at, line in self._lines.items() if abs(at - index) <= self.height}
            strip = self._strips[key] = self._item_strip(index)
        return strip

    def _item_strip(self, index: int) -> Strip:
        line = self._line(index)
        if index == self.cursor:
            return self.strip("›" + line, self.get_visual_style("picker--cursor"))
        return self.strip(" " + line, self.visual_style)


class ListBox(Input):
    """Up and down move the list's cursor while the box keeps the focus."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding(key, f"move({step})", show=False, priority=True)
        for key, step in {"down": 1, "up": -1, "pagedown": 10, "pageup": -10}.items()
    ]

    def __init__(self, steered: Picker[Any], value: str = "", *, placeholder: str) -> None:
        super().__init__(one_line(value), placeholder=placeholder, compact=True)
        self._steered = steered

    def action_move(self, lines: int) -> None:
        self._steered.move(lines)


class MenuBox(ListBox):
    """While it is empty, the letters that move in a list move here too. `/` lets one of them begin a word."""

    _is_typing = False

    def on_key(self, event: events.Key) -> None:
        steps = {key: step for name, step in (("down", 1), ("up", -1)) for key in keys_of(name)}
        if not (self.value or self._is_typing) and event.character in (*steps, key_of("find")):
            event.prevent_default()
            self._is_typing = event.character not in steps
            self.action_move(steps.get(event.character or "", 0))


async def typed_keys(*boxes: Widget) -> None:
    """Wait until text boxes have taken in the keys typed before this one, which a priority binding overtakes."""
    for box in boxes:
        while box.message_queue_size:
            await asyncio.sleep(0)
    await asyncio.sleep(0)
