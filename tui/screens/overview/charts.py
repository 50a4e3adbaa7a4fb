"""A count across imports, as bars. Textual's Sparkline cannot leave a point out, so they are drawn here."""

from collections.abc import Sequence

from textual.content import Content

from rules.week.trend import Point
from tui.widgets.pane import Pane, paragraph
from tui.widgets.text import BAD, GOOD, MUTED, muted

_EIGHTHS = " ▁▂▃▄▅▆▇█"
_WIDEST_BAR = 7


class Chart(Pane):
    def __init__(self, title: str, count: str, colour: str) -> None:
        """`count` names the part of a measurement that it shows."""
        super().__init__(title)
        self.can_focus = False
        self._title, self._count, self._colour = title, count, colour
        self._points: Sequence[Point] = ()

    def plot(self, points: Sequence[Point]) -> None:
        self._points = points
        values: list[int | None] = [each.measured and getattr(each.measured, self._count) for each in points]
        if not values:
            return
        self.set_title(self._headline(points, values), muted("by import · DERIVED" if self.width > 22 else "DERIVED"))
        if len(points) > 1 and points[-1].measured == points[-2].measured:
            # Nothing was decided since the latest import, so its bar is the present.
            points, values = points[:-1], values[:-1]
        has_dates, room = self.height > 4, self.width - 2
        figures = ["–" if each is None else _short(each) for each in values]
        if points[-1].intake is None and not has_dates:
            figures[-1] = "now"
        step = max(min((room + 1) // len(values), _WIDEST_BAR + 1), max(map(len, figures)) + 1, 6 * has_dates)
        shown = slice(-max((room + 1) // step, 1), None)
        top, height = max([*filter(None, values[shown]), 1]), max(self.height - 1 - has_dates, 1)
        levels = reversed(range(height))
        lines = [[self._cell(each, top / height, level, step - 1) for each in values[shown]] for level in levels]
        lines.append([Content(each.center(step - 1)) for each in figures[shown]])
        if has_dates:
            days = (each.intake.timestamp[5:10] if each.intake else "now" for each in points[shown])
            lines.append([muted(each.center(step - 1)) for each in days])
        self.show(paragraph(Content(" ").join(line).rstrip()) for line in lines)

    def _headline(self, points: Sequence[Point], values: list[int | None]) -> Content:
        """The count now, and how far it has moved since the import before the latest."""
        if (now := values[-1]) is None:
            return Content(f"{self._title} …")
        whole = points[-1].measured if self._count == "trusted" else None
        title = f"{self._title} {now:,}" + (f"/{whole.rows:,}" if whole else "")
        if len(values) < 3 or (before := values[-3]) is None or before == now:
            return Content(title)
        is_better = (now > before) == (self._count == "trusted")
        moved = f" {'↑' if now > before else '↓'}{abs(now - before):,}"
        return Content.assemble(title, (moved, GOOD if is_better else BAD))

    def _cell(self, value: int | None, per_line: float, level: int, width: int) -> Content:
        if value is None:
            return Content.styled(("·" if level == 0 else "").center(width), MUTED)
        eighths = max(round(8 * value / per_line), value > 0) - 8 * level
        return Content.styled(_EIGHTHS[min(max(eighths, 0), 8)] * width, self._colour)

    def on_resize(self) -> None:
        self.plot(self._points)


def _short(count: int) -> str:
    return str(count) if count < 10_000 else f"{count // 1000}k"
