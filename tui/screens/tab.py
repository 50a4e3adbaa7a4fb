"""What every tab has: the bars around it and the keys that work everywhere. Most tabs are a list above a pane."""

from collections.abc import Awaitable, Callable, Sequence
from typing import Any, ClassVar, Generic, TypeVar

from textual import on
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Container
from textual.content import Content

from rules.base.finding import Severity
from rules.engine.findings import RuleState, Summary
from rules.review.listing import Query
from rules.workspace import Workspace
from store.base.errors import UdmError
from tui.dialogs.help import show_help, show_palette
from tui.widgets.bars import TABS, KeyBar, StatusBar, Tabs
from tui.widgets.keys import bind, hidden, hint, key_of
from tui.widgets.lists import ListBox, Picker, typed_keys
from tui.widgets.pane import Block, Pane, said_once
from tui.widgets.shell import Page
from tui.widgets.text import MUTED, WARNING, count_so_far, mark, muted, shown_line
from tui.widgets.themes import DARK, LIGHT

T = TypeVar("T")

# What the counts and flags take of the status bar.
_TOTALS_WIDTH = 50


class Tab(Page):
    BINDINGS: ClassVar[list[BindingType]] = [
        *hidden(*TABS, "next_pane", "previous_pane", "zoom", "import", "again", "export", "secrets", "theme", "pause"),
        *hidden("write_back", "health", "addresses", "palette"),
        *hidden("undo"),
        bind("quit"),
        bind("help"),
    ]
    ALLOW_IN_MAXIMIZED_VIEW = "Bar"
    FLOWS: ClassVar[tuple[str, ...]] = ("tui.screens.everywhere",)

    def __init__(self) -> None:
        super().__init__()
        self._tabs, self._status = Tabs(), StatusBar()

    @property
    def workspace(self) -> Workspace:
        return self.app.workspace

    def compose(self) -> ComposeResult:
        yield self._tabs
        with Container(id="body"):
            yield from self.body()
        yield self._status
        yield KeyBar()

    def body(self) -> ComposeResult:
        raise NotImplementedError

    def on_screen_resume(self) -> None:
        self.update_bars()

    def on_resize(self) -> None:
        self.update_bars()

    def show_error(self, message: str) -> None:
        """What fits into the status bar goes there, where it covers nothing."""
        if len(message) <= self.app.size.width - _TOTALS_WIDTH:
            self.app.say(shown_line(message, f"bold {WARNING}"))
        else:
            super().show_error(message)

    def update_bars(self) -> None:
        counts = {
            tab: "…" if count is None else f"{count:,}" if count else "" for tab, count in self.app.counts.items()
        }
        self._tabs.update(self.app.current_mode, counts)
        self._status.update(self.app.message or self._progress() or self._store_line(), self._counts())

    def _progress(self) -> Content:
        app, summary = self.app, self.app.summary
        if task := app.transfer or next((task for task in app.tasks if task.is_slow), None):
            text = str(task)
        elif summary.is_complete or app.worker.is_paused:
            return Content()
        else:
            text = (summary.label or "Checking") + (f" {summary.done / summary.total:.0%}" if summary.total else "…")
        return shown_line(f"{text}  ", MUTED) + hint("pause")

    def _store_line(self) -> Content:
        line = shown_line(self.workspace.store.path.name, "bold")
        if self.workspace.lens.restricted:
            return line + shown_line(f"  scope {self.workspace.lens.scope}: items outside it are withheld", WARNING)
        return line

    def _counts(self) -> Content:
        app = self.app
        flags = (("DEMO: invented data", app.is_demo), ("READ-ONLY", app.is_readonly), ("SECRETS", app.lens.unmask))
        parts = [Content.styled(f" {text} ", f"bold reverse {WARNING}") for text, is_set in flags if is_set]
        for severity in (Severity.CRITICAL, Severity.HIGH):
            text = findings_count(
                app.summary, [each for each in app.summary.rules.values() if each.rule.severity is severity]
            )
            parts.append(mark(severity, f"{text} {severity}" if self.size.width >= 100 or not app.message else text))
        return Content("  ").join(parts)

    def action_next_pane(self) -> None:
        self.minimize()
        self.focus_next()

    def action_previous_pane(self) -> None:
        self.minimize()
        self.focus_previous()

    def action_zoom(self) -> None:
        if self.maximized:
            self.minimize()
        elif self.focused:
            self.maximize(self.focused, container=False)

    def action_secrets(self) -> None:
        self.app.switch_masking()
        self.app.say("Secrets are shown." if self.app.lens.unmask else "Secrets are masked.")

    def action_theme(self) -> None:
        self.app.theme = LIGHT.name if self.app.current_theme.dark else DARK.name

    def action_pause(self) -> None:
        app = self.app
        if app.transfer:
            app.transfer.cancel()
            return
        for task in (task for task in app.tasks if task.is_slow):
            task.cancel()
        if app.worker.is_paused:
            app.worker.resume()
            app.say("")
        elif not app.summary.is_complete:
            app.worker.pause()
            app.say(f"The audit is stopped. {key_of('pause')} starts it again.")

    async def action_help(self) -> None:
        await show_help(self)

    async def action_palette(self) -> None:
        await show_palette(self)


class FindBox(ListBox):
    """It is shown while the person types in it. `find` is told the text that they keep, which may be none."""

    BINDINGS: ClassVar[list[BindingType]] = [bind("accept", "keep"), bind("clear")]

    def __init__(self, steered: Picker[Any], placeholder: str, find: Callable[[str], Awaitable[None]]) -> None:
        super().__init__(steered, placeholder=placeholder)
        self._find, self.display = find, False

    def open(self, text: str) -> None:
        self.value, self.display = text, True
        self.screen.set_focus(self)

    def on_blur(self) -> None:
        self.display = self.screen.focused is self

    async def action_accept(self) -> None:
        await typed_keys(self)
        await self._find(self.value.strip())

    async def action_clear(self) -> None:
        await self._find("")


def findings_count(summary: Summary, rules: Sequence[RuleState], query: Query = Query()) -> str:  # noqa: B008
    count = sum(each.dismissed if query.dismissed else each.doubtful if query.doubtful else each.open for each in rules)
    return count_so_far(count, is_final=bool(summary.rules) and all(each.is_final for each in rules))


class ListTab(Tab, Generic[T]):
    """A list, and a pane that follows its cursor."""

    AUTO_FOCUS = "#list"
    NOTHING_SELECTED = "Nothing is selected."
    # For a pane in which every value has a label.
    SAYS_LABEL_ONCE = False

    def __init__(self, title: str) -> None:
        super().__init__()
        self.heading = title
        # The label that the list's lines have unless they say otherwise.
        self.list_label = ""
        self.list: Picker[T] = Picker(self.draw, title, id="list")
        self.detail = Pane(id="detail")
        self._is_loaded = False
        self._described: T | None = None

    async def read(self) -> Sequence[T]:
        raise NotImplementedError

    def draw(self, item: T, width: int) -> Content:
        raise NotImplementedError

    async def describe(self, item: T) -> tuple[str, list[Block]]:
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

    async def selected(self) -> T:
        """The item under the cursor, once the list and the pane have caught up with the keys."""
        await self.app.settled()
        await self.app.loaded(self)
        if self.list.current is not self._described:
            self.follow_cursor()
            await self.app.loaded(self)
        if (item := self.list.current) is None:
            raise UdmError(self.NOTHING_SELECTED)
        return item

    def reload(self) -> None:
        if not self._is_loaded:
            self.list.show((), empty=muted("Working it out…"))
        self.app.load(self, "list", self._load_list)

    async def _load_list(self) -> None:
        self.show_items(await self.read())

    def show_items(self, items: Sequence[T]) -> None:
        self._is_loaded = True
        was = None if self.list.current is None else self.identity(self.list.current)
        cursor = next((at for at, item in enumerate(items) if self.identity(item) == was), None)
        self.list.show(items, cursor, empty=self.nothing())
        self.follow_cursor()

    @on(Picker.Moved)
    def follow_cursor(self) -> None:
        notes = (f"{self.list.cursor + 1:,} of {len(self.list.items):,}", self.list_label) if self.list.items else ()
        self.list.set_title(self.heading, muted(" · ".join(filter(None, notes))))
        self.app.load(self, "detail", self._load_detail)

    async def _load_detail(self) -> None:
        item = self.list.current
        title, blocks = ("", []) if item is None else await self.describe(item)
        self._described = item
        blocks, common = said_once(blocks) if self.SAYS_LABEL_ONCE else (blocks, Content())
        self.detail.set_title(title, common)
        self.detail.show(blocks)
        self.refresh_bindings()
