"""Starting the app, and leaving it at once."""

import gc
import os
import sys
import time
from contextlib import ExitStack
from pathlib import Path
from typing import NoReturn

from tui.app import UdmApp
from tui.cli.invocation import Invocation
from tui.widgets.keys import check_remapping

# A larger store is loaded behind the first screen.
_QUICK_BYTES = 4 * 2**20
_FIRST_ROWS = 500
_SECONDS_TO_STOP = 0.3


def make_app(invocation: Invocation, cleanup: ExitStack, *, is_demo: bool = False) -> UdmApp:
    path, settings = invocation.store_path, invocation.settings
    check_remapping(settings.keys)
    app = UdmApp(settings, invocation.options, cleanup)
    if is_demo:
        from tui.demo.scratch import open_demo

        app.is_demo, app.start = True, open_demo(invocation.options, cleanup)
    elif path is None:
        from tui.screens.welcome import WelcomeScreen

        app.start = WelcomeScreen
    elif _is_large(path):
        from store.db.glimpse import glimpse
        from tui.screens.opening import OpeningScreen

        rows = [] if settings.lens.restricted else glimpse(path, _FIRST_ROWS)
        app.start = lambda: OpeningScreen(path, rows)
    else:
        app.start = app.open_store(path, invocation.progress)
    return app


def _is_large(path: Path) -> bool:
    return path.is_file() and path.stat().st_size > _QUICK_BYTES


def tune_interpreter() -> None:
    # A key's handler waits this long for the interpreter whenever background work has it.
    sys.setswitchinterval(0.0005)
    # With a large store in memory, a full collection takes long enough to be felt as a stall.
    gc.set_threshold(20_000, 20, 10_000)


def launch(invocation: Invocation, *, is_demo: bool) -> NoReturn:
    tune_interpreter()
    with ExitStack() as cleanup:
        app = make_app(invocation, cleanup, is_demo=is_demo)
        invocation.progress.clear()
        app.run()
    if app.failure:
        raise app.failure
    _leave(app)


def _leave(app: UdmApp) -> NoReturn:
    """Neither work under way nor freeing a large store may hold up quitting. A write is atomic either way."""
    deadline = time.monotonic() + _SECONDS_TO_STOP
    while any(job.is_working for job in app.jobs.running) and time.monotonic() < deadline:
        time.sleep(0.005)
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(app.return_code or 0)
