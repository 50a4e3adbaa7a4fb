"""Work on other threads. It reports progress, can be cancelled, and stands aside while the user types."""

import asyncio
import contextvars
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

from store.base.errors import CancelledError, UdmError, os_message
from store.base.progress import Progress

T = TypeVar("T")

# Threads share one interpreter lock, so a key is drawn soonest if the others sleep meanwhile.
_YIELD_SECONDS = 0.03
_BRIEF_SECONDS = 0.5


class Job(Progress):
    def __init__(self, jobs: "Jobs", *, yields: bool) -> None:
        super().__init__()
        self._jobs = jobs
        self._yields = yields
        self.is_working = True
        self.label = ""
        self.share: float | None = None
        self.ended = asyncio.Event()
        self._started = time.monotonic()

    @property
    def is_worth_showing(self) -> bool:
        return bool(self.label) and not self.cancelled and time.monotonic() - self._started > _BRIEF_SECONDS

    def show(self, label: str, done: int, total: int | None) -> None:
        self.label, self.share = label, done / total if total else None
        if self._yields and (wait := self._jobs.last_input + _YIELD_SECONDS - time.monotonic()) > 0:
            time.sleep(wait)

    def __str__(self) -> str:
        return f"{self.label}…" if self.share is None else f"{self.label} {self.share:.0%}"

    async def briefly(self) -> None:
        """Hold later keys back for a moment, so that those typed ahead meet the result of quick work."""
        with suppress(TimeoutError):
            await asyncio.wait_for(self.ended.wait(), _BRIEF_SECONDS)


class Jobs:
    def __init__(self, deliver: Callable[[Callable[[], None]], None], complain: Callable[[UdmError], None]) -> None:
        # `deliver` runs a function on the app's thread.
        self._deliver = deliver
        self._complain = complain
        self._named: dict[object, Job] = {}
        self.running: list[Job] = []
        self.last_input = 0.0

    def start(
        self,
        work: Callable[[Progress], T],
        done: Callable[[T], Any] = lambda _: None,
        *,
        failed: Callable[[UdmError], Any] | None = None,
        name: object = None,
        yields: bool = True,
    ) -> Job:
        """`done` or `failed` is called on the app's thread. A job supersedes the last one of its `name`."""
        job = Job(self, yields=yields)
        if name is not None:
            self.cancel(name)
            self._named[name] = job
        self.running.append(job)

        def finish(result: T | None, error: Exception | None) -> None:
            self.running.remove(job)
            superseded = name is not None and self._named.get(name) is not job
            if name is not None and not superseded:
                del self._named[name]
            try:
                if error is None and not superseded:
                    done(result)  # type: ignore[arg-type]
                elif error and not superseded:
                    self._fail(error, failed)
            finally:
                job.ended.set()

        def run() -> None:
            try:
                outcome: tuple[T | None, Exception | None] = work(job), None
            except Exception as error:
                outcome = None, error
            job.is_working = False
            self._deliver(lambda: finish(*outcome))

        threading.Thread(target=contextvars.copy_context().run, args=(run,), daemon=True).start()
        return job

    def _fail(self, error: Exception, failed: Callable[[UdmError], Any] | None) -> None:
        if isinstance(error, OSError):
            error = UdmError(os_message(error))
        if not isinstance(error, UdmError):
            raise error
        if failed:
            failed(error)
        elif not isinstance(error, CancelledError):
            self._complain(error)

    def named(self, name: object) -> Job | None:
        return self._named.get(name)

    def cancel(self, name: object) -> None:
        """Stop it and drop its result."""
        if job := self._named.pop(name, None):
            job.cancel()

    def cancel_all(self) -> None:
        self._named.clear()
        for job in self.running:
            job.cancel()
