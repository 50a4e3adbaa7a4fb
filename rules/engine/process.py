"""A child process that runs functions for its parent, and ends when the parent does, however that ends."""

import gc
import os
import pickle
import pkgutil
import socket
import subprocess
import sys
import threading
import time
import traceback
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any, Protocol

from store.base.errors import CancelledError, UdmError, os_message
from store.base.limits import OBJECTS_PER_COLLECTION
from store.base.private_files import remove_scratch
from store.base.progress import Progress

_SECONDS_BETWEEN_STEPS = 0.05
_START = "import sys; sys.path.append(sys.argv[1]); from rules.engine.process import main; main(int(sys.argv[2]))"


class StoppedError(UdmError):
    def __init__(self) -> None:
        super().__init__("A worker process has stopped.")


class Service(Protocol):
    """What lives in the child. It is made from a function for telling the parent things, and the given arguments."""

    def call(self, request: bytes, progress: Progress) -> Any: ...
    def close(self) -> None: ...


class _Line:
    def __init__(self, end: socket.socket) -> None:
        self._end, self._sending = end, threading.Lock()
        self._incoming = end.makefile("rb")

    def send(self, *message: Any) -> None:
        with self._sending, suppress(OSError):
            self._end.sendall(pickle.dumps(message))

    def listen(self, heard: Callable[..., None]) -> None:
        """Until either side hangs up."""
        with self._end, self._incoming:
            while True:
                try:
                    message = pickle.load(self._incoming)
                except (EOFError, OSError, pickle.UnpicklingError):
                    return
                heard(*message)

    def hang_up(self) -> None:
        with suppress(OSError):
            self._end.shutdown(socket.SHUT_RDWR)


class Process:
    def __init__(
        self, service: str, *args: Any, threads: int, told: Callable[..., None], in_process: bool = False
    ) -> None:
        """`service` is "module:name". With `in_process`, the child is a thread."""
        ours, theirs = socket.socketpair()
        self._line, self._told, self._numbers = _Line(ours), told, count()
        self._calls: dict[int, tuple[Future[bytes], Progress | None]] = {}
        self.is_alive, self._child = True, None
        if in_process:
            threading.Thread(target=_Child(theirs).serve, daemon=True).start()
        else:
            with theirs:
                self._child = subprocess.Popen(
                    [sys.executable, "-P", "-c", _START, str(Path(__file__).parents[2]), str(theirs.fileno())],
                    pass_fds=[theirs.fileno()],
                    # There is a process for each core already.
                    env=os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"},
                    start_new_session=True,
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.DEVNULL,
                    stderr=subprocess.DEVNULL,
                )
        self._line.send("start", 0, (service, threads, pickle.dumps(args)))
        threading.Thread(target=self._listen, daemon=True).start()

    def submit(self, *request: Any, progress: Progress | None = None) -> Future[bytes]:
        """The answer comes pickled. Cancelling the future stops the work at its next step."""
        future, number, pickled = Future[bytes](), next(self._numbers), pickle.dumps(request)
        self._calls[number] = future, progress
        future.add_done_callback(lambda _: self._line.send("cancel", number, None) if future.cancelled() else None)
        self._line.send("call", number, pickled)
        if not self.is_alive:
            self._heard("failed", number, (StoppedError, StoppedError().args, {}))
        return future

    def close(self) -> None:
        self._line.hang_up()
        if self._child:
            try:
                self._child.wait(0.5)
            except subprocess.TimeoutExpired:
                self._child.kill()
                self._child.wait()

    def _listen(self) -> None:
        try:
            self._line.listen(self._heard)
        finally:
            self.is_alive = False
            for number in list(self._calls):
                self._heard("failed", number, (StoppedError, StoppedError().args, {}))

    def _heard(self, kind: str, number: int, content: Any) -> None:
        if kind == "told":
            self._told(*content)
        elif kind == "step":
            if (call := self._calls.get(number)) and call[1]:
                call[1].show(*content)
        elif (call := self._calls.pop(number, None)) and call[0].set_running_or_notify_cancel():
            if kind == "done":
                call[0].set_result(content)
            else:
                # Our errors take other arguments than they hold, so pickle cannot remake them.
                error = content[0].__new__(content[0])
                error.args, error.__dict__ = content[1:]
                call[0].set_exception(error)


class _Relay(Progress):
    def __init__(self, line: _Line, number: int) -> None:
        super().__init__()
        self._line, self._number, self._next = line, number, 0.0

    def show(self, label: str, done: int, total: int | None) -> None:
        if (now := time.monotonic()) >= self._next:
            self._next = now + _SECONDS_BETWEEN_STEPS
            self._line.send("step", self._number, (label, done, total))


class _Child:
    def __init__(self, end: socket.socket) -> None:
        self._line = _Line(end)
        self._running: dict[int, Progress] = {}

    def listen(self) -> None:
        self._line.listen(self._heard)

    def serve(self) -> None:
        """As a thread, which has to tidy up after itself."""
        self.listen()
        for progress in list(self._running.values()):
            progress.cancel()
        self._threads.shutdown()
        if not self._service.exception():
            self._service.result().close()

    def _heard(self, kind: str, number: int, content: Any) -> None:
        if kind == "start":
            self._threads = ThreadPoolExecutor(content[1])
            self._service = self._threads.submit(self._start, content[0], content[2])
        elif kind == "call":
            self._running[number] = _Relay(self._line, number)
            self._threads.submit(self._call, number, content)
        elif progress := self._running.get(number):
            progress.cancel()

    def _start(self, service: str, args: bytes) -> Service:
        made: Service = pkgutil.resolve_name(service)(
            lambda *told: self._line.send("told", 0, told), *pickle.loads(args)
        )
        return made

    def _call(self, number: int, request: bytes) -> None:
        try:
            if (progress := self._running[number]).cancelled:
                raise CancelledError
            self._line.send("done", number, pickle.dumps(self._service.result().call(request, progress)))
        except UdmError as error:
            self._line.send("failed", number, (type(error), error.args, vars(error)))
        except OSError as error:
            self._line.send("failed", number, (UdmError, (os_message(error),), {}))
        except Exception:
            self._line.send("failed", number, (RuntimeError, (traceback.format_exc(),), {}))
        finally:
            del self._running[number]


def main(descriptor: int) -> None:
    gc.set_threshold(OBJECTS_PER_COLLECTION)
    try:
        _Child(socket.socket(fileno=descriptor)).listen()
    finally:
        remove_scratch()
        # Work in hand is dropped. The store and the cache only ever change by whole transactions.
        os._exit(0)
