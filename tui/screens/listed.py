"""A tab made of a list and a pane that follows its cursor."""

from collections.abc import Sequence
from typing import Generic, TypeVar

from textual import on
from textual.app import ComposeResult
from textual.content import Content

from store.base.errors import UdmError
from store.base.progress import Progress
from tui.jobs import Job
from tui.screens.tab import Tab
from tui.widgets.pane import Block, Pane
from tui.widgets.picker import Picker
from tui.widgets.text import muted

T = TypeVar("T")


class Listed(Tab, Generic[T]):
    """`read` and `describe` run on other threads; the rest on the app's."""

    AUTO_FOCUS = "#list"
    NOTHING_SELECTED = "Nothing is selected."

    def __init__(self, title: str) -> None:
        super().__init__()
        self.heading = title
        self.list: Picker[T] = Picker(self.draw, title, id="list")
        self.detail = Pane(id="detail")
        self._is_loaded = False

    def read(self, progress: Progress) -> Sequence[T]:
        raise NotImplementedError

    def draw(self, item: T, width: int) -> Content:
        raise NotImplementedError

    def describe(self, item: T, progress: Progress) -> tuple[str, list[Block]]:
        """The pane's title and content."""
        raise NotImplementedError

    def identity(self, item: T) -> object:
        """What keeps the cursor on an item across a reload. Where it is gone, the next one takes its place."""
        return item

    def nothing(self) -> Content:
        raise NotImplementedError

    def body(self) -> ComposeResult:
        yield self.list
        yield self.detail

    @property
    def selected(self) -> T:
        if (item := self.list.current) is None:
            raise UdmError(self.NOTHING_SELECTED)
        return item

    def reload(self) -> None:
        if not self._is_loaded:
            self.list.show((), empty=muted("Working it out…"))
        self.app.jobs.start(self.read, self.take, name=(self, "list"))

    async def caught_up(self) -> None:
        """Wait for a reload under way, so that a key typed ahead acts on the next item and not on the last."""
        for what in ("list", "detail"):
            if job := self.app.jobs.named((self, what)):
                await job.briefly()

    def take(self, items: Sequence[T]) -> None:
        self._is_loaded = True
        was = None if self.list.current is None else self.identity(self.list.current)
        cursor = next((at for at, item in enumerate(items) if self.identity(item) == was), None)
        self.list.show(items, cursor, empty=self.nothing())
        self.follow_cursor()

    @on(Picker.Moved)
    def follow_cursor(self) -> Job | None:
        item, items = self.list.current, self.list.items
        self.list.set_title(self.heading, muted(f"{self.list.cursor + 1:,} of {len(items):,}" if items else ""))
        if item is None:
            self.app.jobs.cancel((self, "detail"))
            self._show_detail(("", []))
            return None
        return self.load("detail", lambda progress: self.describe(item, progress), self._show_detail)

    def _show_detail(self, described: tuple[str, list[Block]]) -> None:
        self.detail.set_title(described[0])
        self.detail.show(described[1])
        self.refresh_bindings()
