"""What the list and the pane share: they draw only the visible lines, and move by the same keys."""

from typing import ClassVar

from textual.binding import BindingType
from textual.content import Content
from textual.scroll_view import ScrollView
from textual.strip import Strip
from textual.style import Style

from tui.widgets.keys import hidden
from tui.widgets.text import shown_line


class Lines(ScrollView, can_focus=True, inherit_bindings=False):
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
