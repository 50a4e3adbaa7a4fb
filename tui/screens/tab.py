"""What every tab has: the bars around it, the keys that work everywhere, and a way to stay fresh."""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Container
from textual.content import Content
from textual.screen import Screen

from rules.base.finding import Severity
from rules.review.listing import Query
from store.base.progress import Progress
from tui.jobs import Job
from tui.widgets.bars import TABS, KeyBar, StatusBar, Tabs
from tui.widgets.keys import bind, hidden, hint, writes
from tui.widgets.text import MUTED, WARNING, count_so_far, mark, shown_line
from tui.widgets.themes import DARK, LIGHT

if TYPE_CHECKING:
    from rules.workspace import Workspace
    from tui.app import UdmApp

T = TypeVar("T")


class Tab(Screen[None], inherit_bindings=False):
    BINDINGS: ClassVar[list[BindingType]] = [
        *hidden(*TABS, "next_pane", "previous_pane", "zoom", "import", "export", "secrets", "theme", "pause"),
        *hidden("health", "addresses", "palette"),
        bind("undo"),
        bind("quit"),
        bind("help"),
    ]
    ALLOW_IN_MAXIMIZED_VIEW = "Bar"
    ALLOW_SELECT = False
    app: "UdmApp"

    def __init__(self) -> None:
        super().__init__()
        self._tabs, self._status = Tabs(), StatusBar()

    @property
    def workspace(self) -> "Workspace":
        return self.app.workspace

    def compose(self) -> ComposeResult:
        yield self._tabs
        with Container(id="body"):
            yield from self.body()
        yield self._status
        yield KeyBar()

    def body(self) -> ComposeResult:
        raise NotImplementedError

    def reload(self) -> None:
        """Read again what the tab shows."""

    def store_changed(self, row_ids: set[int]) -> None:
        self.reload()

    def tick(self) -> None:
        self.update_bars()

    def on_screen_resume(self) -> None:
        self.update_bars()

    def on_resize(self) -> None:
        self.update_bars()

    def load(self, what: str, work: Callable[[Progress], T], show: Callable[[T], Any]) -> Job:
        """Read on another thread, since the store may be busy. Only the latest load of `what` is shown."""
        return self.app.jobs.start(work, show, name=(self, what), yields=False)

    def update_bars(self) -> None:
        counts = self.app.background.counts
        self._tabs.update(self.app.current_mode, {tab: _count_text(count) for tab, count in counts.items()})
        working = next((job for job in self.app.jobs.running if job.is_worth_showing), None)
        message = self.app.message
        if working and not message:
            message = shown_line(f"{working}  ", MUTED) + hint("pause")
        self._status.update(message or self._store_line(), self._standing())

    def _store_line(self) -> Content:
        line = shown_line(self.app.store_path.name, "bold")
        if self.workspace.lens.restricted:
            return line + shown_line(f"  scope {self.workspace.lens.scope}: items outside it are withheld", WARNING)
        return line

    def _standing(self) -> Content:
        audit, app = self.workspace.audit, self.app
        flags = (("DEMO: invented data", app.is_demo), ("READ-ONLY", app.is_readonly), ("SECRETS", app.lens.unmask))
        parts = [Content.styled(f" {text} ", f"bold reverse {WARNING}") for text, is_set in flags if is_set]
        for severity in (Severity.CRITICAL, Severity.HIGH):
            rules = [rule.id for rule in audit.rules.values() if rule.severity is severity]
            count = sum(audit.findings.open_counts[rule_id] for rule_id in rules)
            text = count_so_far(count, is_final=all(map(audit.is_settled, rules)))
            parts.append(
                mark(severity, f"{text} {severity}" if self.size.width >= 100 or not self.app.message else text)
            )
        return Content("  ").join(parts)

    async def go_to(self, name: str) -> "Tab":
        while len(self.app.screen_stack) > 1:
            await self.app.pop_screen()
        await self.app.switch_mode(name)
        self.app.tab.reload()
        return self.app.tab

    async def show_row(self, row_id: int) -> None:
        from tui.screens.review import ReviewScreen

        review = await self.go_to("review")
        assert isinstance(review, ReviewScreen)
        await review.look_at(Query(sort=review.view.sort), row_id)

    async def action_review(self) -> None:
        await self.go_to("review")

    async def action_duplicates(self) -> None:
        await self.go_to("duplicates")

    async def action_inbox(self) -> None:
        await self.go_to("inbox")

    async def action_log(self) -> None:
        await self.go_to("log")

    async def action_overview(self) -> None:
        await self.go_to("overview")

    async def action_search(self) -> None:
        await self.go_to("search")

    async def action_recall(self) -> None:
        await self.go_to("recall")

    async def action_sync(self) -> None:
        await self.go_to("sync")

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

    @writes
    async def action_undo(self) -> None:
        from tui.flows.undoing import preview_undo

        await preview_undo(self.app)

    @writes
    async def action_import(self) -> None:
        from tui.flows.files import ask_import

        await ask_import(self.app)

    async def action_export(self) -> None:
        from tui.flows.files import ask_export

        await ask_export(self.app)

    async def action_health(self) -> None:
        from tui.flows.inspecting import show_health

        await show_health(self.app)

    async def action_addresses(self) -> None:
        from tui.flows.inspecting import show_addresses

        await show_addresses(self.app)

    def action_secrets(self) -> None:
        self.app.lens = self.workspace.lens = replace(self.app.lens, unmask=not self.app.lens.unmask)
        self.app.say("Secrets are shown." if self.app.lens.unmask else "Secrets are masked.")
        self.reload()

    def action_theme(self) -> None:
        self.app.theme = LIGHT.name if self.app.current_theme.dark else DARK.name

    def action_pause(self) -> None:
        working = [job for job in self.app.jobs.running if job.is_worth_showing]
        self.app.background.toggle_pause()
        for job in working:
            job.cancel()

    async def action_help(self) -> None:
        from tui.dialogs.help import show_help

        await show_help(self)

    async def action_palette(self) -> None:
        from tui.dialogs.help import show_palette

        await show_palette(self)

    async def action_quit(self) -> None:
        await self.app.action_quit()


def _count_text(count: int | None) -> str:
    return "…" if count is None else f"{count:,}" if count else ""
