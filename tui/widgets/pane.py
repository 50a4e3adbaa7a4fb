"""A pane of wrapped text, in blocks with hanging indents or side-by-side columns."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import zip_longest

from textual import events
from textual.content import Content
from textual.geometry import Size
from textual.message import Message
from textual.strip import Strip

from tui.widgets.lists import Lines
from tui.widgets.text import HEADING, fit, shown

_GAP = 2


@dataclass(frozen=True, slots=True)
class Block:
    """`lead` hangs to the left of the columns, which share the rest of the width."""

    columns: tuple[Content, ...] = ()
    lead: Content = Content()  # noqa: RUF009
    # Ends the last line of a single column, on a line of its own if need be: a provenance label, say.
    note: Content | None = None
    # What a click on it selects.
    item: int | None = None
    # False cuts it short instead.
    wraps: bool = True

    def lines(self, width: int) -> Iterator[Content]:
        indent = self.lead.cell_length
        count = len(self.columns) or 1
        share = max((width - indent - _GAP * (count - 1)) // count, 4)
        wrapped = [column.wrap(share) if self.wraps else [fit(column, share)] for column in self.columns] or [
            [Content()]
        ]
        if self.note:
            last = wrapped[0][-1].rstrip() if wrapped[0] else Content()
            if (room := share - last.cell_length - self.note.cell_length) >= (2 if last else 0):
                wrapped[0][-1:] = [last + " " * room + self.note]
            else:
                wrapped[0] += [" " * (share - line.cell_length) + line for line in self.note.wrap(share)]
        for number, cells in enumerate(zip_longest(*wrapped, fillvalue=Content())):
            line = cells[0] if count == 1 else Content(" " * _GAP).join(fit(cell, share) for cell in cells)
            yield (self.lead if number == 0 else Content(" " * indent)) + line


BLANK = Block()


def paragraph(*parts: Content | str, indent: int = 0) -> Block:
    """A plain `str` here is our own wording; stored text comes as Content from `tui.widgets.text`."""
    return Block((Content.assemble(*parts),), Content(" " * indent))


def text_blocks(lines: Iterable[str]) -> list[Block]:
    """Lines made for the command line, which keep their indents when they wrap."""
    return [paragraph(shown(line.lstrip(" ")), indent=len(line) - len(line.lstrip(" "))) for line in lines]


def heading(text: str, note: Content | None = None) -> Block:
    return Block((Content.styled(text, HEADING),), note=note)


def said_once(blocks: Sequence[Block]) -> tuple[list[Block], Content]:
    """For blocks whose notes are labels: the commonest label, for the frame, and the blocks without it."""
    counts = Counter(block.note.plain for block in blocks if block.note)
    common = max((block.note for block in blocks if block.note), key=lambda note: counts[note.plain], default=Content())
    return [replace(block, note=None) if block.note == common else block for block in blocks], common


class Pane(Lines):
    @dataclass
    class Picked(Message):
        """The user clicked a block that stands for an item."""

        item: int

    def __init__(self, title: str = "", *, id: str | None = None) -> None:
        super().__init__(title, id=id)
        self.blocks: list[Block] = []
        self._lines: list[tuple[Content, int | None]] = []
        self._wrapped_at = 0
        self._revealed: Callable[[], None] | None = None

    def show(self, blocks: Iterable[Block], *, keep_place: bool = False) -> None:
        self.blocks = list(blocks)
        self._revealed = None
        self._wrap()
        if not keep_place:
            self.scroll_to(y=0, animate=False, immediate=True, force=True)

    def reveal(self, item: int, *, centred: bool = False) -> None:
        """Scroll so that an item's lines are in view, now and after a resize."""
        self._revealed = partial(self.reveal, item, centred=centred)
        numbers = [number for number, (_, owner) in enumerate(self._lines) if owner == item]
        if numbers:
            top = min(max(self.scroll_offset.y, numbers[-1] - self.height + 1), numbers[0])
            if centred:
                top = numbers[0] - max(self.height - len(numbers), 0) // 2
            self.scroll_to(y=top, animate=False, immediate=True, force=True)

    def is_in_view(self, item: int) -> bool:
        return any(owner == item for _, owner in self._lines[self.scroll_offset.y :][: self.height])

    def fitted(self, label: Content) -> Content:
        """A label for the frame. If need be, a model's name gives way to its score, and a date to a person's name."""
        room, cut = self.width - 3, label.plain.rfind(",")
        if label.cell_length <= room or cut < 0:
            return label
        if "-" in label.plain[cut:]:
            return label[:cut] + label[-1:]
        return fit(label[:cut], room - label[cut:].cell_length) + label[cut:]

    def lines_of(self, block: Block) -> list[Content]:
        return list(block.lines(self.width - (2 if self.width > 60 else 1)))

    def _wrap(self) -> None:
        self._wrapped_at = self.width
        old = self._lines
        if self.width > 2:
            self._lines = [(line, block.item) for block in self.blocks for line in self.lines_of(block)]
            self.virtual_size = Size(0, len(self._lines))
        is_same = len(old) == len(self._lines) and all(
            a.is_same(b) for (a, _), (b, _) in zip(old, self._lines, strict=True)
        )
        if not is_same:
            self.redraw()

    def on_resize(self) -> None:
        if self.width != self._wrapped_at:
            self._wrap()
            self.redraw()
        if self._revealed is not None:
            self.call_after_refresh(self._revealed)

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        number = offset.y + self.scroll_offset.y if offset else len(self._lines)
        if number < len(self._lines) and (item := self._lines[number][1]) is not None:
            self.post_message(self.Picked(item))

    def move(self, lines: int) -> None:
        self._revealed = None
        self.scroll_to(y=self.scroll_offset.y + lines, animate=False, immediate=True)

    def render_line(self, y: int) -> Strip:
        number = y + self.scroll_offset.y
        if number >= len(self._lines):
            return Strip.blank(self.width, self.visual_style.rich_style)
        if (number, False) not in self._strips:
            self._strips[number, False] = self.strip(" " + self._lines[number][0], self.visual_style)
        return self._strips[number, False]
