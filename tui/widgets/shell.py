"""What the app offers its screens and dialogs: the open store, messages, and a way to wait without blocking.

A key starts a *flow*: an async function that runs as a Textual worker, and so can await a dialog's answer (`ask`) or
slow work (`in_thread`, `in_worker`). Keys typed ahead wait until the flow needs the person again, so that they reach
the dialog that it opens.
"""

import asyncio
import threading
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Mapping
from contextlib import ExitStack, asynccontextmanager, contextmanager, suppress
from dataclasses import replace
from functools import cached_property, partial
from importlib import import_module
from inspect import iscoroutinefunction
from pathlib import Path
from types import ModuleType
from typing import Any, ClassVar, Literal, TypeVar, cast

from textual import events
from textual.actions import ActionParseResult
from textual.app import App
from textual.await_complete import AwaitComplete
from textual.content import Content
from textual.dom import DOMNode
from textual.screen import Screen
from textual.timer import Timer
from textual.worker import Worker, WorkerCancelled, WorkType, get_current_worker

from rules.base.settings import Settings
from rules.engine.findings import Summary
from rules.engine.process import StoppedError
from rules.review.listing import Query
from rules.worker import Worker as AuditWorker
from rules.workspace import Workspace
from store.base.errors import UdmError, os_message
from store.base.progress import Progress
from store.base.visible import visible
from store.ledger.log.entries import Actor
from store.ledger.log.intakes import intakes, last_id_before
from store.model.lens import Lens
from tui.common.opening import default_name
from tui.widgets.bars import TABS
from tui.widgets.keys import ACTIONS, key_of
from tui.widgets.place import Place
from tui.widgets.text import masked, shown_line

T = TypeVar("T")

# From this many columns on, there is room for more panes.
WIDE = 120
MESSAGE_SECONDS = 8
# The longest that a flow holds back the keys typed after it.
TYPE_AHEAD_SECONDS, _WRITE_SECONDS = 0.5, 3
_REPORT_AFTER_SECONDS, _REPORT_EVERY_SECONDS = 0.5, 0.2
_GIVE_WAY_SECONDS = 0.03
_IMPORTING = threading.RLock()


def loaded_module(name: str) -> ModuleType:
    """One thread at a time: two that enter a large library at different points can each find it half loaded."""
    with _IMPORTING:
        return import_module(name)


class Task(Progress):
    """The progress of work on another thread. Once it has taken a while, `report` is called on the app's thread."""

    def __init__(self, app: "Shell", label: str = "", report: Callable[[], None] | None = None) -> None:
        super().__init__()
        self._app = app
        self._report = report or app.update_bars
        self._report_at = time.monotonic() + _REPORT_AFTER_SECONDS
        self.label = label
        self.share: float | None = None
        self.is_slow = False

    def show(self, label: str, done: int, total: int | None) -> None:
        self.label, self.share, now = label or self.label, done / total if total else None, time.monotonic()
        if now > self._report_at:
            self.is_slow, self._report_at = bool(self.label), now + _REPORT_EVERY_SECONDS
            self._app.call_later(self._report)
        # Threads share the interpreter, so a key is drawn soonest if this one sleeps meanwhile.
        if self.is_slow and (wait := self._app.last_input + _GIVE_WAY_SECONDS - now) > 0:
            time.sleep(wait)

    def __str__(self) -> str:
        return f"{self.label}…" if self.share is None else f"{self.label} {self.share:.0%}"


class Page(Screen[None], inherit_bindings=False):
    """The screen beneath any dialogs: a tab, or the welcome."""

    # Modules whose `action_<name>(page)` functions stand in for methods. They are loaded after the first
    # screen is drawn, since they need most of the program.
    FLOWS: ClassVar[tuple[str, ...]] = ()
    ALLOW_SELECT = False
    app: "Shell"

    def reload(self) -> None:
        """Read again what the page shows."""

    def audit_changed(self) -> None:
        """Findings or counts have come in."""

    def counts_changed(self) -> None:
        """The counts on the tabs have changed."""

    def entered(self) -> None:
        """Its tab's key was pressed."""

    def update_bars(self) -> None:
        """Progress, a count or the message has changed."""

    async def decided(self, row_ids: set[int]) -> None:
        """A write of the person's has changed these rows, and their findings are fresh."""
        self.reload()

    def show_error(self, message: str) -> None:
        self.app.warn(message, "error")


class Shell(App[None]):
    CSS_PATH = Path(__file__).with_name("app.tcss")
    # Unset while the welcome is shown.
    workspace: Workspace
    worker: AuditWorker
    summary: Summary

    def __init__(self, settings: Settings, options: Mapping[str, Any], cleanup: ExitStack) -> None:
        super().__init__()
        self.settings = settings
        # The command line's options, which also apply to a store that is opened from within the app.
        self.options = options
        self.cleanup = cleanup
        self.lens: Lens = settings.lens
        self.remapped: Mapping[str, str] = settings.keys
        self.is_readonly = settings.readonly
        self.is_demo = False
        self.is_writing = False
        self.place = Place()
        # By tab. None is a count that is still being worked out.
        self.counts: dict[str, int | None] = dict.fromkeys(("duplicates", "inbox", "sync"))
        self.message = Content()
        self.last_input = 0.0
        self.tasks: list[Task] = []
        # An import, pull or push that goes on while the person moves about.
        self.transfer: Task | None = None
        # The flow that waits for each open dialog.
        self.askers: dict[Screen[Any], Worker[None]] = {}
        # Questions to the worker wait for this, since they load modules that would hold up the first screen.
        self.first_drawn = asyncio.Event()
        self._message_timer: Timer | None = None
        self._key_holder: Worker[None] | None = None
        self._keys_held_until = 0.0
        self._keys_free, self._dialog_closed, self._written = asyncio.Event(), asyncio.Event(), asyncio.Event()

    @property
    def page(self) -> Page:
        return cast(Page, self.screen_stack[0])

    @cached_property
    def actor(self) -> Actor:
        return Actor((self.settings.by or "").strip() or default_name(), "app")

    async def adopt(self, workspace: Workspace) -> None:
        """Show an open store, and start its audit."""
        raise NotImplementedError

    async def written(self) -> None:
        """After a write of ours: wait until its findings are fresh, and tell the page."""
        raise NotImplementedError

    @asynccontextmanager
    async def writing(self) -> AsyncIterator[None]:
        """Around an approval's write. The page keeps still until it can be told of the outcome."""
        self.is_writing = True
        self._written.clear()
        try:
            yield
            await self.written()
        finally:
            self.is_writing = False
            self._written.set()

    async def go_to(self, tab: str) -> None:
        self.place.tab = tab
        await self.switch_mode(tab)
        self.page.entered()
        self.page.reload()

    def has_new_week(self) -> bool:
        """Whether an import or pull has added to what was there, and this is the first time that it is asked."""
        store, cache = self.workspace.store, self.workspace.context.cache
        for latest in intakes(store)[-1:]:
            if cache.get("app", "week") != latest.hash.encode():
                cache.put("app", "week", latest.hash.encode())
                return last_id_before(store, latest.entry) > 0
        return False

    async def show_week(self) -> None:
        """After an import or pull. The first one has nothing to be compared with, so then the page stays."""
        await self.go_to("overview" if await self.in_thread(lambda _: self.has_new_week()) else self.place.tab)

    async def show_row(self, row_id: int) -> None:
        self.place.query, self.place.wanted = Query(sort=self.place.query.sort), row_id
        await self.go_to("review")
        await self.loaded(self.page, "rows")

    def switch_masking(self) -> None:
        self.lens = self.workspace.lens = replace(self.lens, unmask=not self.lens.unmask)
        self.page.reload()

    # Messages

    def update_bars(self) -> None:
        if self.screen_stack and isinstance(page := self.screen_stack[0], Page):
            page.update_bars()

    def say(self, message: str | Content) -> None:
        """A short message in the status bar, for a few seconds."""
        self.message = shown_line(message) if isinstance(message, str) else message
        if self._message_timer:
            self._message_timer.stop()
        self._message_timer = self.set_timer(MESSAGE_SECONDS, partial(self.say, "")) if message else None
        self.update_bars()

    def warn(self, message: str, severity: Literal["warning", "error"] = "warning") -> None:
        self.notify(visible(masked(message)), severity=severity, timeout=10, markup=False)

    @contextmanager
    def errors_shown(self) -> Iterator[None]:
        """A failure that the person can act on is shown by the dialog or page in front."""
        try:
            yield
        except UdmError as error:
            if self.screen_stack:
                getattr(self.screen, "show_error", self.warn)(str(error))

    # Waiting

    async def in_thread(self, work: Callable[[Progress], T], task: Task | None = None) -> T:
        """Cancelling the worker that awaits this stops the work at its next step."""
        self.tasks.append(task := task or Task(self))
        try:
            return await asyncio.to_thread(work, task)
        except OSError as error:
            raise UdmError(os_message(error)) from error
        finally:
            task.cancel()
            self.tasks.remove(task)
            if task.is_slow:
                self.update_bars()

    async def in_worker(self, function: Callable[..., T] | str, *args: Any, **named: Any) -> T:
        """`function(workspace, *args, progress=…)`, run by the audit's process, which has the rules and the models."""
        await self.first_drawn.wait()
        # A purge or an import replaces the process, and a question that this cuts short is asked again.
        with suppress(StoppedError):
            return await self.in_thread(self.question(function, *args, **named))
        return await self.in_thread(self.question(function, *args, **named))

    def question(self, function: Callable[..., T] | str, *args: Any, **named: Any) -> Callable[[Progress], T]:
        flows = self.page.FLOWS

        def ask(progress: Progress) -> T:
            # Reading the answer needs the same modules.
            for name in flows:
                loaded_module(name)
            return self.worker.ask(function, *args, progress=progress, **named)

        return ask

    async def in_background(self, label: str, work: Callable[[Progress], T]) -> T:
        """An import, pull or push. The person may read meanwhile, and it returns once they are in no dialog."""
        self.transfer = Task(self, label)
        self.transfer.is_slow = True
        self.say("")
        try:
            return await self.in_thread(work, self.transfer)
        finally:
            self.transfer = None
            self.update_bars()
            while len(self.screen_stack) > 1 and not get_current_worker().is_cancelled:
                self._dialog_closed.clear()
                await self._dialog_closed.wait()

    def load(self, node: DOMNode, what: str, read: Callable[[], Awaitable[object]]) -> None:
        """Fill part of a screen. It supersedes the last load of `what`, and ends with the screen."""
        work: WorkType[None] = partial(self._run, read)
        node.run_worker(work, name=what, group=what, description=what, exclusive=True)

    async def loaded(self, node: DOMNode, what: str | None = None) -> None:
        """Wait for a screen's loads, so that a key typed ahead acts on what is about to be shown."""
        while loads := [
            each for each in self.workers if each.node is node and each.is_running and what in (None, each.group)
        ]:
            with suppress(WorkerCancelled):
                await loads[0].wait()
            if get_current_worker().is_cancelled:
                raise asyncio.CancelledError

    async def settled(self) -> None:
        """Wait until the page has been told of a write, so that the next key is not about a row that is done."""
        while self.is_writing:
            await self._written.wait()

    async def ask(self, dialog: Screen[T]) -> T:
        answer = self.push_screen(dialog, wait_for_dismiss=True)
        self.askers[dialog] = get_current_worker()
        self._free_keys()
        return await asyncio.shield(answer)

    def pop_screen(self) -> AwaitComplete:
        if asker := self.askers.pop(self.screen, None):
            self._hold_keys(asker)
        self._dialog_closed.set()
        return super().pop_screen()

    # Keys

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Key | events.Paste | events.MouseDown) and not event.is_forwarded:
            self.last_input = time.monotonic()
            while self._key_holder and (left := self._held_until(event) - time.monotonic()) > 0:
                self._keys_free.clear()
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._keys_free.wait(), left)
            while self.screen_stack and not self.screen.is_mounted:
                await asyncio.sleep(0.001)
            if isinstance(event, events.Key) and event.key == "escape" and len(self._notifications):
                self.clear_notifications()
        await super().on_event(event)

    def _held_until(self, event: events.Event) -> float:
        """Keys meant for the next row wait out a slow write, but the key that cancels it does not."""
        waits_for_write = self.is_writing and getattr(event, "key", None) not in ("escape", "ctrl+c")
        return self._keys_held_until + _WRITE_SECONDS * waits_for_write

    async def run_action(
        self,
        action: "str | ActionParseResult",
        default_namespace: DOMNode | None = None,
        namespaces: Mapping[str, DOMNode] | None = None,
    ) -> bool:
        if not (isinstance(action, str) and action in ACTIONS and (node := default_namespace)):
            return await super().run_action(action, default_namespace, namespaces)
        if not node.check_action(action, ()):
            return False
        if ACTIONS[action].writes and (refusal := self._refusal(node)):
            self.say(refusal)
        elif iscoroutinefunction(handler := self._handler(node, action)):
            self.start_flow(handler, f"{id(node)} writes" if ACTIONS[action].writes else action)
        else:
            with self.errors_shown():
                handler()
        return True

    def _refusal(self, node: DOMNode) -> str:
        if self.is_readonly:
            return "Read-only: nothing can be changed."
        if self.transfer or any(each.name == f"{id(node)} writes" and each.is_running for each in self.workers):
            return f"Wait for the work under way, or cancel it with {key_of('pause')}."
        return ""

    def _handler(self, node: DOMNode, action: str) -> Callable[[], Any]:
        if action in TABS:
            return partial(self.go_to, action)
        name = f"action_{action}"
        if method := getattr(node, name, None) or getattr(self, name, None):
            return cast(Callable[[], Any], method)
        modules = map(loaded_module, cast(Page, node).FLOWS)
        return partial(next(getattr(module, name) for module in modules if hasattr(module, name)), node)

    def start_flow(self, flow: Callable[[], Awaitable[object]], name: str = "flow") -> None:
        self._hold_keys(self.run_worker(partial(self._run, flow), name, "flows", name))

    async def _run(self, flow: Callable[[], Awaitable[object]]) -> None:
        try:
            with self.errors_shown():
                await flow()
        finally:
            self._free_keys()

    def _hold_keys(self, flow: Worker[None]) -> None:
        self._key_holder, self._keys_held_until = flow, time.monotonic() + TYPE_AHEAD_SECONDS

    def _free_keys(self) -> None:
        if self._key_holder is get_current_worker():
            self._key_holder = None
            self._keys_free.set()
