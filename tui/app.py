"""The app: it opens the tabs, starts and follows the audit, and watches for other programs' writes."""

import asyncio
import time
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from functools import partial
from pkgutil import resolve_name
from typing import Any, ClassVar, cast

from textual.binding import Binding, BindingType
from textual.screen import Screen

from rules.base.settings import Settings
from rules.engine.findings import Summary
from rules.worker import Worker as AuditWorker
from rules.workspace import Workspace
from store.base.errors import CancelledError, UdmError
from store.base.progress import Progress
from store.base.wording import counted
from tui.widgets.bars import TABS
from tui.widgets.keys import check_remapping
from tui.widgets.place import Place
from tui.widgets.shell import WIDE, Shell, loaded_module
from tui.widgets.themes import DARK, FALLBACKS, LIGHT

_WATCH_SECONDS = 1.0
_FIRST_FRAME_SECONDS = 0.15
# New findings are drawn no more often than this, and less often still while keys come.
_REDRAW_SECONDS, _REDRAW_WHILE_TYPING_SECONDS = 0.25, 1.5
# Threads mostly wait for the audit's process, and one that waits must not keep the next from starting.
_THREADS = 32


def _screen(name: str) -> Screen[Any]:
    """A screen's module is loaded when it is first opened."""
    module = loaded_module(f"tui.screens.{name}{'.screen' * (name in ('review', 'overview'))}")
    return cast(Screen[Any], getattr(module, f"{name.title()}Screen")())


class UdmApp(Shell):
    TITLE = "udm-tui"
    # Ours is made from the live bindings; see `tui.dialogs.help`.
    ENABLE_COMMAND_PALETTE = False
    MODES: ClassVar = {name: partial(_screen, name) for name in (*TABS, "welcome")}
    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+c,ctrl+q", "interrupt", show=False, priority=True)]

    def __init__(
        self, settings: Settings, options: Mapping[str, Any], cleanup: ExitStack, workspace: Workspace | None = None
    ) -> None:
        check_remapping(settings.keys)
        super().__init__(settings, options, cleanup)
        self.HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (WIDE, "-wide")]
        self._first_workspace = workspace
        self._changed_rows: set[int] = set()
        self._is_store_changed = False
        self._is_redraw_wanted = self._is_redraw_coming = False
        self._redraw_after = 0.0
        self._last_trouble = ""
        for theme in (DARK, LIGHT):
            self.register_theme(theme)
        theme_name = {"dark": DARK.name, "light": LIGHT.name}.get(settings.theme or "dark", settings.theme)
        if theme_name not in self.available_themes:
            raise UdmError(f"udm-tui.toml: theme must be dark, light or one of Textual's, not {theme_name!r}.")
        self.theme = theme_name
        self.stylesheet.set_variables(self.get_css_variables())
        self._unchanged_theme: str | None = theme_name

    def refresh_css(self, animate: bool = True) -> None:
        """Textual would parse the styles three more times at the start. Only another theme needs that."""
        if self.theme != self._unchanged_theme:
            self._unchanged_theme = None
            super().refresh_css(animate)

    def get_theme_variable_defaults(self) -> dict[str, str]:
        return FALLBACKS

    async def on_mount(self) -> None:
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(_THREADS))
        if self.remapped:
            self.set_keymap(self.remapped)
        await (self.adopt(self._first_workspace) if self._first_workspace else self.switch_mode("welcome"))

    async def adopt(self, workspace: Workspace) -> None:
        self.workspace, self.settings, self.lens = workspace, workspace.settings, workspace.lens
        self.is_readonly, self.summary = workspace.store.readonly, workspace.findings.summary()
        self.cleanup.enter_context(workspace)
        # Both are called on another thread, from which `call_later` is safe.
        changed: Callable[[], Any] = partial(self.call_later, self._schedule_redraw)
        notify: Callable[[str], Any] = partial(self.call_later, self.warn)
        self.worker = AuditWorker(workspace, changed=changed, notify=notify)
        self.cleanup.callback(self.worker.close)
        workspace.store.listeners.append(self._note_change)
        self.place = Place.load(workspace.context.cache)
        self.place.wanted = self.place.item
        with suppress(UdmError):
            self.place.tab = "overview" if self.has_new_week() else self.place.tab
        # Counting proposals loads SQLModel, which only an empty store can afford before its first screen.
        if not workspace.store.memory.rows and resolve_name("store.ledger.proposals:pending_count")(workspace.store):
            self.place.tab = "inbox"
        await self.go_to(self.place.tab)
        self.load(self, "start", self._note_first_screen)
        self.set_interval(_WATCH_SECONDS, self._schedule_redraw)
        self.load(self, "counts", self._count)

    async def _note_first_screen(self) -> None:
        await self.loaded(self.page, "rows")
        await asyncio.sleep(_FIRST_FRAME_SECONDS)
        self.first_drawn.set()

    def _note_change(self, row_ids: set[int] | None) -> None:
        """Called by whichever thread wrote to the store or noticed a write."""
        self._changed_rows |= row_ids or set()
        self._is_store_changed = True
        if row_ids != set() and not (self.is_writing or self.transfer):
            self.call_later(self.say, "Another program wrote to the store; refreshed.")

    def _take_changes(self) -> set[int]:
        row_ids, self._changed_rows, self._is_store_changed = self._changed_rows, set(), False
        self.load(self, "counts", self._count)
        return row_ids

    async def written(self) -> None:
        def catch_up(progress: Progress) -> Summary:
            self.workspace.store.refresh()
            self.worker.catch_up(progress)
            return self.workspace.findings.summary()

        # The write stands even if the wait for its findings is cancelled.
        with suppress(CancelledError):
            self.summary = await self.in_thread(catch_up)
        await self.page.decided(self._take_changes())
        self.update_bars()

    def _schedule_redraw(self) -> None:
        self._is_redraw_wanted = True
        if not self._is_redraw_coming:
            self._is_redraw_coming, now = True, time.monotonic()
            is_typing = now - self.last_input < _REDRAW_SECONDS and not self.summary.is_complete
            wait = max(self._redraw_after - now, _REDRAW_WHILE_TYPING_SECONDS if is_typing else 0.001)
            # Textual's own timer skips a tick that is already late, and no redraw would ever follow.
            asyncio.get_running_loop().call_later(wait, self.call_later, self.load, self, "changes", self._redraw)

    async def _redraw(self) -> None:
        self._is_redraw_wanted, started = False, time.monotonic()
        try:
            await self._show_changes()
            self._last_trouble = ""
        except UdmError as error:
            if self._last_trouble != str(error):
                self.warn(str(error))
            self._last_trouble = str(error)
        # Listing a large store takes a while, and must leave most of the time to the audit.
        self._redraw_after = time.monotonic() + max(_REDRAW_SECONDS, 2 * (time.monotonic() - started))
        self._is_redraw_coming = False
        if self._is_redraw_wanted:
            self._schedule_redraw()

    async def _show_changes(self) -> None:
        """Take in new findings, and what other programs have written."""
        workspace, before = self.workspace, self.summary
        _, summary = await self.in_thread(
            lambda _: (self.transfer or workspace.store.refresh(), workspace.findings.summary())
        )
        if self.is_writing or self.summary is not before:
            return
        self.summary = summary
        if self._is_store_changed:
            self._take_changes()
            self.page.reload()
        elif summary != before:
            self.page.audit_changed()
        if summary.is_complete and not before.is_complete:
            self.load(self, "counts", self._count)
        self.update_bars()
        await self.loaded(self.page, "rows")

    async def _count(self) -> None:
        is_from_outside = not (self.is_writing or self.transfer)
        with suppress(UdmError):
            waiting, self.counts = self.counts["inbox"], await self.in_worker("rules.review.tally:tab_counts")
            self.page.counts_changed()
            if is_from_outside and waiting is not None and (new := (self.counts["inbox"] or 0) - waiting) > 0:
                self.say(f"{counted(new, 'new proposal')} in the Inbox.")
            self.update_bars()

    async def action_interrupt(self) -> None:
        """Quit from anywhere, but ask first where a form holds typed text."""
        if not any(getattr(screen, "warn_of_loss", lambda _: False)("ctrl+c") for screen in self.screen_stack):
            await self.action_quit()

    async def action_quit(self) -> None:
        if self.current_mode in TABS:
            self.place.save(self.workspace.context.cache)
        self.exit()

    def _fatal_error(self) -> None:
        """Textual's own report prints local variables, which here hold a person's private text."""
        from rich.traceback import Traceback

        self._exit_renderables.append(Traceback(show_locals=False))
        self._close_messages_no_wait()


def run_app(
    settings: Settings,
    options: Mapping[str, Any],
    cleanup: ExitStack,
    workspace: Workspace | None,
    warnings: list[str],
    *,
    is_demo: bool,
) -> int:
    app = UdmApp(settings, options, cleanup, workspace)
    app.is_demo = is_demo
    for warning in warnings[:3]:
        app.call_later(app.warn, warning)
    app.run()
    return app.return_code or 0
