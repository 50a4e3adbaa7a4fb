"""The app: it holds the open workspace, switches tabs, and runs what goes on in the background."""

import asyncio
import contextvars
import importlib
import time
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from textual import events
from textual.actions import ActionParseResult
from textual.app import App
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.dom import DOMNode
from textual.screen import Screen

from store.base.errors import UdmError
from store.base.progress import Progress
from store.base.visible import visible
from store.model.lens import Lens
from tui.jobs import Jobs
from tui.widgets.bars import TABS, is_refused
from tui.widgets.text import WARNING, masked, shown_line
from tui.widgets.themes import DARK, FALLBACKS, LIGHT

if TYPE_CHECKING:
    from rules.base.settings import Settings
    from rules.workspace import Workspace
    from store.ledger.log.entries import Actor
    from tui.background import Background
    from tui.screens.tab import Tab

_MESSAGE_SECONDS = 8
_STANDING_WIDTH = 50


def _tab(name: str) -> Screen[Any]:
    screen: Screen[Any] = getattr(importlib.import_module(f"tui.screens.{name}"), f"{name.title()}Screen")()
    return screen


class UdmApp(App[None]):
    CSS_PATH = "styles/app.tcss"
    TITLE = "udm-tui"
    # Ours is made from the live bindings; see `tui.dialogs.help`.
    ENABLE_COMMAND_PALETTE = False
    MODES: ClassVar = {name: partial(_tab, name) for name in TABS}
    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+c,ctrl+q", "interrupt", show=False, priority=True)]

    # An open workspace, or what makes the screen that will open one.
    start: "Workspace | Callable[[], Screen[Any]]"
    # Both are set by `adopt`; only the welcome and opening screens run without them.
    workspace: "Workspace"
    background: "Background"

    def __init__(self, settings: "Settings", options: Mapping[str, Any], cleanup: ExitStack) -> None:
        super().__init__()
        self.HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (120, "-wide")]
        self.settings = settings
        # The command line's options, which also apply to a store that is opened from within the app.
        self.options = options
        self.cleanup = cleanup
        self.lens: Lens = settings.lens
        self.remapped: Mapping[str, str] = settings.keys
        self.is_demo = False
        self.is_open = False
        self.jobs = Jobs(self.deliver, self.complain)
        self.failure: UdmError | None = None
        self._message = (Content(), 0.0)
        for theme in (DARK, LIGHT):
            self.register_theme(theme)
        theme_name = {"dark": DARK.name, "light": LIGHT.name}.get(settings.theme or "dark", settings.theme)
        if theme_name not in self.available_themes:
            raise UdmError(f"udm-tui.toml: theme must be dark, light or one of Textual's, not {theme_name!r}.")
        self.theme = theme_name

    def get_theme_variable_defaults(self) -> dict[str, str]:
        return FALLBACKS

    async def on_mount(self) -> None:
        self._own_loop, self._own_context = asyncio.get_running_loop(), contextvars.copy_context()
        if self.remapped:
            self.set_keymap(self.remapped)
        if callable(self.start):
            await self.push_screen(self.start())
        else:
            await self.adopt(self.start)

    def open_store(self, path: Path, progress: Progress, *, create: bool = False) -> "Workspace":
        from rules.base.settings_file import load_settings
        from rules.workspace import Workspace
        from store.db.store import Store, is_taken

        settings = load_settings(path, self.options, lambda _: None)
        if create and not is_taken(path):
            return Workspace(Store.create(path), settings)
        return Workspace(Store(path, readonly=settings.readonly, progress=progress), settings)

    async def adopt(self, workspace: "Workspace", row_id: int | None = None) -> None:
        from tui.background import Background

        self.workspace, self.settings, self.lens = workspace, workspace.settings, workspace.lens
        self.background = Background(self)
        if row_id is not None:
            self.background.place.go_to_row(row_id)
        await self.switch_mode(self.background.place.tab)
        self.is_open = True
        self.tab.reload()
        self.background.start()

    @property
    def is_readonly(self) -> bool:
        return self.workspace.store.readonly if self.is_open else self.settings.readonly

    @property
    def store_path(self) -> Path:
        return self.workspace.store.path

    @cached_property
    def actor(self) -> "Actor":
        from store.ledger.log.entries import Actor
        from tui.cli.invocation import default_name

        return Actor((self.settings.by or "").strip() or default_name(), "app")

    @property
    def tab(self) -> "Tab":
        """The screen under any dialogs."""
        from tui.screens.tab import Tab

        tab = self.screen_stack[0]
        assert isinstance(tab, Tab)
        return tab

    def deliver(self, call: Callable[[], None]) -> None:
        """Run `call` on the app's thread. It bypasses the message queue, which a waiting action holds up."""

        def guarded() -> None:
            try:
                if self.is_running and not self._exit:
                    call()
            except Exception as error:
                self._handle_exception(error)

        if not self._own_loop.is_closed():
            self._own_loop.call_soon_threadsafe(guarded, context=self._own_context)

    def say(self, message: str | Content) -> None:
        """A short message in the status bar."""
        content = shown_line(message) if isinstance(message, str) else message
        self._message = (content, time.monotonic() + _MESSAGE_SECONDS)
        if self.is_open:
            self.tab.update_bars()

    @property
    def message(self) -> Content:
        content, until = self._message
        return content if time.monotonic() < until else Content()

    def warn(self, message: str) -> None:
        self.notify(visible(masked(message)), severity="warning", timeout=10, markup=False)

    def complain(self, error: UdmError) -> None:
        """What fits into the status bar goes there, where it covers nothing."""
        if self.is_open and len(self.screen_stack) == 1 and len(str(error)) <= self.size.width - _STANDING_WIDTH:
            self.say(shown_line(str(error), f"bold {WARNING}"))
            return
        self.notify(visible(masked(str(error))), severity="error", timeout=10, markup=False)

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Key | events.MouseDown | events.MouseScrollDown | events.MouseScrollUp):
            self.jobs.last_input = time.monotonic()
            # A dialog that a job has just opened must be ready for the keys typed ahead of it.
            while self.screen_stack and not self.screen.is_mounted:
                await asyncio.sleep(0.001)
            if len(self._notifications) and isinstance(event, events.Key) and event.key == "escape":
                self.clear_notifications()
        await super().on_event(event)

    async def run_action(
        self,
        action: "str | ActionParseResult",
        default_namespace: DOMNode | None = None,
        namespaces: Mapping[str, DOMNode] | None = None,
    ) -> bool:
        if isinstance(action, str) and default_namespace and is_refused(default_namespace, action):
            self.say("Read-only: nothing can be changed.")
            return True
        try:
            return await super().run_action(action, default_namespace, namespaces)
        except UdmError as error:
            self.complain(error)
            return True

    async def action_interrupt(self) -> None:
        """Quit from anywhere, but ask first where a form holds typed text."""
        if not any(getattr(screen, "warn_of_loss", lambda _: False)("ctrl+c") for screen in self.screen_stack):
            await self.action_quit()

    async def action_quit(self) -> None:
        if self.is_open:
            self.background.remember_place()
        self.jobs.cancel_all()
        self.exit()

    def _fatal_error(self) -> None:
        """Textual's own report prints local variables, which here hold a person's private text."""
        from rich.traceback import Traceback

        self._exit_renderables.append(Traceback(show_locals=False))
        self._close_messages_no_wait()
