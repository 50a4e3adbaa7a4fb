"""Running work in a real process of its own. A fork costs milliseconds where a new interpreter costs a second."""

import os
import pickle
import signal
import sqlite3
import sys
import traceback


def in_child(work):
    """The child's exit code, negative for a signal, and what `work` returned."""
    reading, writing = os.pipe()
    if (pid := os.fork()) == 0:
        code = 1
        try:
            os.write(writing, pickle.dumps(work()))
            code = 0
        except BaseException:
            traceback.print_exc()
        finally:
            os._exit(code)
    os.close(writing)
    with os.fdopen(reading, "rb") as pipe:
        returned = pipe.read()
    return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]), pickle.loads(returned) if returned else None


class Steps:
    """Kills this process at a step: a SQL statement, a stretch of SQLite's work on one, or an operation on a file."""

    def __init__(self, kill_at=None):
        self.count, self._kill_at = -sys.maxsize, kill_at

        def connect(*args, real=sqlite3.connect, **options):
            sqlite = real(*args, **options)
            sqlite.set_trace_callback(self._step)
            # With so small a cache, and leave to spill it, pages reach the file long before the commit.
            sqlite.set_authorizer(lambda _, name, *__: sqlite3.SQLITE_IGNORE if name == "cache_spill" else 0)
            sqlite.execute("PRAGMA cache_size = 2")
            sqlite.set_progress_handler(self._step, 200)
            return sqlite

        sqlite3.connect = connect

    def start(self):
        self.count = 0
        sys.addaudithook(lambda event, _: event.startswith(("os.re", "tempfile.", "shutil.")) and self._step())

    def _step(self, *_):
        self.count += 1
        if self.count == self._kill_at:
            os.kill(os.getpid(), signal.SIGKILL)
