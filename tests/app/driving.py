"""Driving the real app through Textual's Pilot."""

import asyncio
import time
from contextlib import ExitStack, asynccontextmanager
from functools import partial
from unittest.mock import patch

from textual import events
from textual.keys import _character_to_key, key_to_character

from rules.worker import Worker
from tests.support import NOW, ZONE
from tui.app import UdmApp
from tui.common.opening import open_workspace
from tui.common.settings_file import load_settings
from tui.demo.scratch import open_demo

OPTIONS = {"models": "none", "now": NOW, "timezone": ZONE, "by": "Noor"}
PATIENCE_SECONDS = 90


class User:
    """Presses keys and reads the screen."""

    def __init__(self, app, pilot):
        self.app, self.pilot = app, pilot

    async def settle(self):
        """Wait until the audit and everything that a key set going has ended and been drawn."""
        deadline, quiet = time.monotonic() + PATIENCE_SECONDS, 0
        while quiet < 2 and self.app.is_running and not self.app._exit:
            assert time.monotonic() < deadline, f"still busy: {list(self.app.workers)}\n{self.screen}"
            await self._keys_handled()
            await self.pilot.pause(0.002 if quiet else 0.01)
            quiet = quiet + 1 if self._is_idle() else 0

    async def _keys_handled(self):
        handled = asyncio.Event()
        if self.app.call_later(handled.set):
            await asyncio.wait_for(handled.wait(), PATIENCE_SECONDS)

    def _is_idle(self):
        app = self.app
        busy = [each for each in app.workers if each.is_running and each not in app.askers.values()]
        if busy or any(picker.is_settling for picker in app.screen.query("Picker")):
            return False
        # A new size reaches the screen with the next frame.
        if any(each._layout_required or each.message_queue_size for each in app.screen.walk_children(with_self=True)):
            return False
        if app.current_mode == "welcome":
            return True
        return app.summary == app.workspace.findings.summary() and (app.summary.is_complete or app.worker.is_paused)

    async def press(self, *keys):
        for key in keys:
            await self.type_at_once(key)

    async def type(self, text):
        await self.type_at_once(*text)

    async def type_at_once(self, *keys):
        """As a terminal delivers a burst: without waiting for the app between keys."""
        with patch("tui.widgets.shell.TYPE_AHEAD_SECONDS", PATIENCE_SECONDS):
            self.send(*keys)
            await self.settle()

    def send(self, *keys):
        """Unlike the Pilot's own `press`, this does not sleep after each key."""
        for key in keys:
            name = _character_to_key(key) if len(key) == 1 else key
            self.app.post_message(events.Key(name, key if len(key) == 1 else key_to_character(key)))

    async def paste(self, text):
        self.app.post_message(events.Paste(text))
        await self.settle()

    async def retype(self, text):
        await self.press("ctrl+u")
        await self.type(text)

    async def go_to(self, key):
        self.app.start_flow(lambda: self.app.show_row(self.app.workspace.store.memory.with_key(key)[0].id))
        await self.settle()

    async def click(self, text):
        """Click where this text stands on the screen."""
        await self.until(text)
        y, line = next((y, line) for y, line in enumerate(self.lines) if text in line)
        await self.pilot.click(offset=(line.index(text), y))
        await self.settle()

    async def until(self, text):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while text not in self.screen:
            assert time.monotonic() < deadline, f"{text!r} never appeared:\n{self.screen}"
            await asyncio.sleep(0.05)

    @property
    def lines(self):
        return [strip.text for strip in self.app.screen._compositor.render_strips()]

    @property
    def screen(self):
        return "\n".join(self.lines)

    @property
    def toasts(self):
        return " ".join(each.message for each in self.app._notifications)

    def row(self, address):
        return self.app.workspace.find(address)

    @property
    def keys(self):
        return [row.key for row in self.app.workspace.rows()]

    @property
    def listed(self):
        return [line.row.key if line.row else line.item for line in self.app.page.rows.items if line]


@asynccontextmanager
async def running(path=None, *, size=(140, 40), demo=False, paused=False, in_process=True, **options):
    """By default the audit runs on a thread, which spares each test the start of a process."""
    options = OPTIONS | options
    with ExitStack() as cleanup:
        cleanup.enter_context(patch("tui.app._REDRAW_SECONDS", 0.01))
        cleanup.enter_context(patch("tui.app.AuditWorker", partial(Worker, in_process=in_process, paused=paused)))
        workspace = open_demo(options, cleanup) if demo else open_workspace(path, options) if path else None
        app = UdmApp(load_settings(path, options, lambda _: None), options, cleanup, workspace)
        app.is_demo = demo
        async with app.run_test(size=size, notifications=True) as pilot:
            user = User(app, pilot)
            await user.settle()
            yield user
            await user.settle()
            await app.action_quit()
