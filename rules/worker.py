"""The app's worker: it keeps the audit fresh, and answers what needs rules, indexes or models."""

import pkgutil
import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any, TypeVar, cast

from rules.workspace import Workspace
from store.base.errors import CancelledError, UdmError
from store.base.progress import Progress

T = TypeVar("T")


class Worker:
    def __init__(
        self,
        workspace: Workspace,
        *,
        changed: Callable[[], None] = lambda: None,
        notify: Callable[[str], None] = lambda _: None,
        in_process: bool = False,
    ) -> None:
        self._workspace, self._changed = workspace, changed
        workspace.context.notify = notify
        self.is_paused = self._is_closed = False
        self._progress, self._woken = Progress(), threading.Event()
        threading.Thread(target=self._serve, daemon=True).start()

    def ask(self, function: Callable[..., T] | str, *args: Any, progress: Progress | None = None, **named: Any) -> T:
        called = pkgutil.resolve_name(function) if isinstance(function, str) else function
        return cast(T, called(self._workspace, *args, progress=progress or Progress(), **named))

    def first(self, row_ids: Iterable[int]) -> None:
        self.wake()

    def wake(self) -> None:
        self._woken.set()

    def pause(self) -> None:
        self.is_paused = True
        self._progress.cancel()

    def resume(self) -> None:
        self.is_paused, self._progress = False, Progress()

    def restart(self) -> None:
        self._workspace.restart()

    def close(self) -> None:
        self._is_closed = True
        self.pause()

    def _serve(self) -> None:
        seen = None
        while not self._is_closed:
            with suppress(CancelledError, UdmError):
                self._workspace.store.refresh()
                audit = self._workspace.audit
                if not (self.is_paused or audit.is_complete):
                    audit.run(self._progress)
                    audit.get_ready(self._progress)
                if seen != (seen := (audit, audit.findings.revision)) and not self._is_closed:
                    self._changed()
            self._woken.wait(0.05)
            self._woken.clear()
