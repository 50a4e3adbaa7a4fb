"""The app's worker process: it keeps the audit fresh, and answers whatever needs rules, indexes or models."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import wait
from contextlib import contextmanager
from typing import Any, TypeVar, cast

from rules.engine.process import Process
from rules.workspace import Workspace
from store.base.errors import CancelledError
from store.base.progress import Progress

T = TypeVar("T")
_MOST_QUESTIONS_AT_ONCE = 32


class Worker:
    """`changed` and `notify` are called on a background thread. A worker that has died is started again when used."""

    def __init__(
        self,
        workspace: Workspace,
        *,
        changed: Callable[[], None] = lambda: None,
        notify: Callable[[str], None] = lambda _: None,
        in_process: bool = False,
        paused: bool = False,
        for_screens: bool = True,
    ) -> None:
        self._workspace, self._changed, self._notify, self._in_process = workspace, changed, notify, in_process
        self.is_paused, self._is_closed, self._for_screens = paused, False, for_screens
        self._process = self._start()

    def _start(self) -> Process:
        workspace = self._workspace
        args = workspace.store.path.absolute(), workspace.settings, workspace.context.cache.folder, self.is_paused
        return Process(
            "rules.worker.service:Service",
            *args,
            self._for_screens,
            threads=_MOST_QUESTIONS_AT_ONCE,
            told=self._told,
            in_process=self._in_process,
        )

    def _told(self, notice: str | None = None) -> None:
        if not self._is_closed:
            self._notify(notice) if notice else self._changed()

    def _live(self) -> Process:
        if not (self._process.is_alive or self._is_closed):
            self._process.close()
            self._process = self._start()
        return self._process

    def ask(self, function: Callable[..., T] | str, *args: Any, progress: Progress | None = None, **named: Any) -> T:
        """Wait for `function(workspace, *args, progress=…, **named)`, which the worker runs ahead of the audit.

        `function` stands at the top of a module, and can be given as "module:name".
        """
        progress = progress or Progress()
        answer = self._live().submit("ask", self._workspace.lens, function, args, named, progress=progress)
        while not wait([answer], 0.02).done:
            if progress.cancelled and answer.cancel():
                raise CancelledError
        if self._is_closed:
            raise CancelledError
        return cast(T, self._workspace.context.loads(answer.result()))

    def catch_up(self, progress: Progress | None = None) -> None:
        """Wait until what has been written so far is checked again, but not for the rest of a first audit."""
        self.ask("rules.worker.service:catch_up", progress=progress)

    def first(self, row_ids: Iterable[int]) -> None:
        """Judge these rows before any other."""
        self._live().submit("first", list(row_ids))

    def pause(self) -> None:
        """Stop the first audit. Changes are still followed."""
        self.is_paused = True
        self._live().submit("pause", True)

    def resume(self) -> None:
        self.is_paused = False
        self._live().submit("pause", False)

    def restart(self) -> None:
        """After new logs: nothing that the old process had read is used again."""
        with self.stopped():
            pass

    @contextmanager
    def stopped(self) -> Iterator[None]:
        """No process runs within this, so none can write what it has read into a cache that a purge is erasing."""
        self.close()
        try:
            yield
        finally:
            self._process, self._is_closed = self._start(), False

    def close(self) -> None:
        self._is_closed = True
        self._process.close()
