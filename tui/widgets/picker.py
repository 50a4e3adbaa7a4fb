"""A list with a cursor, of any length: an item is drawn only when it comes into view."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, TypeVar

from textual import events
from textual.content import Content
from textual.geometry import Size
from textual.message import Message
from textual.strip import Strip
from textual.timer import Timer

from tui.widgets.lines import Lines
from tui.widgets.text import fit

T = TypeVar("T")

# The cursor is drawn first, and the panes that follow it a moment later.
_SETTLE_SECONDS = 0.015
_MOST_STRIPS_KEPT = 2000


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
        self._settling: Timer | None = None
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

    def show(self, items: Sequence[T], cursor: int | None = None, *, empty: Content | None = None) -> None:
        """The cursor keeps its position unless one is given. `empty` stands in for no items."""
        self.items = items
        self._empty_text = empty or Content()
        self.redraw()
        self.place(self.cursor if cursor is None else cursor)

    def redraw(self) -> None:
        """Painting is the dear part, so only lines that would look different are painted again."""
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
            if self._settling is None:
                self._settling = self.set_timer(_SETTLE_SECONDS, self._announce)

    @property
    def is_settling(self) -> bool:
        return self._settling is not None

    def _announce(self) -> None:
        self._settling = None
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
