"""Driving the real app through Textual's Pilot."""

import asyncio
import time
from contextlib import ExitStack, asynccontextmanager

from textual import events
from textual.keys import key_to_character

from tests.support import NOW, ZONE
from tui.cli.invocation import Invocation
from tui.launch import make_app

OPTIONS = {"models": "none", "now": NOW, "timezone": ZONE, "by": "Noor"}
PATIENCE_SECONDS = 120


class User:
    """Presses keys and reads the screen."""

    def __init__(self, app, pilot):
        self.app, self.pilot = app, pilot

    async def settle(self):
        """Wait until the audit and everything that a key set going has ended and been drawn."""
        deadline, quiet = time.monotonic() + PATIENCE_SECONDS, 0
        while quiet < 2 and self.app.is_running and not self.app._exit:
            assert time.monotonic() < deadline, f"still busy:\n{self.screen}"
            await self._keys_handled()
            await self.pilot.pause(0.02)
            quiet = quiet + 1 if self._is_idle() else 0
            if quiet == 1 and self.app.is_open:
                self.app.jobs.last_input = 0
                self.app.tab.tick()

    async def _keys_handled(self):
        handled = asyncio.Event()
        if self.app.call_later(handled.set):
            await asyncio.wait_for(handled.wait(), PATIENCE_SECONDS)

    def _is_idle(self):
        app = self.app
        if app.jobs.running or any(picker.is_settling for picker in app.screen.query("Picker")):
            return False
        if not app.is_open:
            return type(app.screen).__name__ != "OpeningScreen"
        return app.workspace.audit.is_complete or app.background.is_paused

    async def press(self, *keys):
        for key in keys:
            await self.pilot.press(key)
            await self.settle()

    async def type(self, text):
        for character in text:
            await self.app._press_keys([character])
        await self.settle()

    async def type_at_once(self, *keys):
        """As a terminal delivers a burst: without waiting for the app between keys."""
        for key in keys:
            self.app.post_message(
                events.Key(key, "/" if key == "slash" else key_to_character(key) if key != "enter" else None)
            )
        await self.settle()

    async def paste(self, text):
        self.app.post_message(events.Paste(text))
        await self.settle()

    async def retype(self, text):
        await self.press("ctrl+u")
        await self.type(text)

    async def go_to(self, key):
        await self.app.tab.show_row(self.app.workspace.store.memory.with_key(key)[0].id)
        await self.settle()

    async def click(self, text):
        """Click where this text stands on the screen."""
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
        rows = self.app.workspace.store.memory.rows
        return [rows[item].key if item in rows else item for item in self.app.tab.rows.items]


@asynccontextmanager
async def running(path=None, *, size=(140, 40), demo=False, **options):
    with ExitStack() as cleanup:
        app = make_app(Invocation(path, OPTIONS | options, None), cleanup, is_demo=demo)
        async with app.run_test(size=size, notifications=True) as pilot:
            user = User(app, pilot)
            await user.settle()
            yield user
            await user.settle()
            await app.action_quit()
        if app.is_open:
            app.workspace.close()
