"""What runs in the app's worker process. `rules.worker` is the app's side of it."""

import pkgutil
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from rules.base.settings import Settings
from rules.engine.helpers import WAIT_SECONDS
from rules.engine.listed import tag_counts
from rules.engine.queue import FOLLOWING
from rules.replay.remembering import remember_verified
from rules.review.listing import Pages, Query
from rules.workspace import Workspace
from store.base.errors import CancelledError, UdmError
from store.base.progress import Progress
from store.db.audit_cache import AuditCache, DamagedCacheError
from store.db.cache import Cache
from store.db.store import Store
from store.model.lens import Lens

_SECONDS_BETWEEN_LOOKS, _SECONDS_BETWEEN_NOTES = 0.1, 0.5
# A long question, such as a first search, must not stop the audit.
_LONGEST_GIVING_WAY = 0.3
_LARGEST_WEEK, _BATCH = 2000, 32


class _Loading(Progress):
    """Notes in the cache how far the models' download is, for the status line."""

    def __init__(self, cache: AuditCache, lifetime: Progress) -> None:
        super().__init__()
        self._cache, self._lifetime, self._next = cache, lifetime, time.monotonic() + _SECONDS_BETWEEN_NOTES

    def show(self, label: str, done: int, total: int | None) -> None:
        self._lifetime.step(label)
        if time.monotonic() > self._next:
            self._next = time.monotonic() + _SECONDS_BETWEEN_NOTES
            self.note((label, done, total or 0))

    def note(self, state: tuple[str, int, int] | None) -> None:
        with suppress(DamagedCacheError, UdmError):
            if state != self._cache.fact("loading"):
                with self._cache.writing():
                    self._cache.note(loading=state, revision=time.time_ns())


class Service(Progress):
    """It is its own audit's progress: between two batches it sees to whatever is more pressing."""

    def __init__(
        self, tell: Callable[..., None], path: Path, settings: Settings, cache: Path, is_paused: bool, for_screens: bool
    ) -> None:
        super().__init__()
        self._tell, self.cancelled, self._for_screens = tell, is_paused, for_screens
        self._workspace = Workspace(Store(path, readonly=settings.readonly, wait=WAIT_SECONDS), settings, tell)
        self._workspace.context.cache = Cache(cache)
        self._workspace.context.models.threads = 1
        self._first: list[int] = []
        self._week_judged_at = False, False
        self._questions: set[Progress] = set()
        self._woken, self._answered = threading.Event(), threading.Event()
        self._revision, self._told_at = None, 0.0
        self._lifetime = Progress()
        self._threads = [threading.Thread(target=each, daemon=True) for each in (self._audit, self._errands)]
        self._audited = threading.Event()
        for thread in self._threads:
            thread.start()

    def call(self, request: bytes, progress: Progress) -> Any:
        kind, *args = self._workspace.context.loads(request)
        try:
            if kind == "ask":
                return self._answer(progress, *args)
            if kind == "pause":
                self.cancelled = args[0]
            else:
                self._first = args[0] or self._first
            return None
        finally:
            self._woken.set()

    def _answer(
        self, progress: Progress, lens: Lens, function: Any, args: tuple[Any, ...], named: dict[str, Any]
    ) -> Any:
        called = pkgutil.resolve_name(function) if isinstance(function, str) else function
        self._workspace.lens = lens
        self._questions.add(progress)
        try:
            self._workspace.store.refresh()
            return called(self._workspace, *args, progress=progress, **named)
        finally:
            self._questions.discard(progress)
            self._answered.set()

    def close(self) -> None:
        self._lifetime.cancel()
        self.cancel()
        self._woken.set()
        self._audited.set()
        for thread in self._threads:
            thread.join()
        self._workspace.close()

    def show(self, label: str, done: int, total: int | None) -> None:
        if time.monotonic() > self._told_at + _SECONDS_BETWEEN_LOOKS:
            self._tell_of_changes()
        self._answered.clear()
        if self._questions:
            self._answered.wait(_LONGEST_GIVING_WAY)
        if label != FOLLOWING:
            self._check_first()
            self._check_the_week()

    def _check_first(self) -> None:
        rows, self._first = self._first, []
        if rows:
            self._workspace.audit.check_first(rows, self._lifetime)
            self._tell_of_changes()

    def _check_the_week(self) -> None:
        """What came in last, once the rows are listed and again once the models can judge it. The cursor goes first."""
        workspace = self._workspace
        stage = workspace.audit.has(tag_counts), workspace.context.models.is_loaded
        if stage != self._week_judged_at and stage[0]:
            self._week_judged_at = stage
            week = Pages(workspace, Query(visit="new or changed")).page(0, _LARGEST_WEEK + 1)
            rows = [each for each in week if isinstance(each, int)]
            # A first import is no week's news, and the audit is quicker in its own order.
            for start in (
                range(0, len(rows), _BATCH) if len(rows) < min(_LARGEST_WEEK, workspace.store.memory.count()) else ()
            ):
                self._check_first()
                workspace.audit.check_first(rows[start : start + _BATCH], self._lifetime)
                self._tell_of_changes()

    def _tell_of_changes(self) -> None:
        revision = self._workspace.context.audit_cache.fact("revision")
        if self._workspace.store.refresh() or revision != self._revision:
            self._revision, self._told_at = revision, time.monotonic()
            self._tell()

    def _audit(self) -> None:
        trouble = None
        while not self._lifetime.cancelled:
            self._woken.clear()
            try:
                with suppress(CancelledError, DamagedCacheError):
                    self._check_first()
                    if self.cancelled:
                        self._workspace.audit.catch_up(self._lifetime)
                    else:
                        self._workspace.audit.run_in_the_background(self, for_screens=self._for_screens)
                        self._audited.set()
                    self._tell_of_changes()
                trouble = None
            except Exception as error:
                if trouble != (
                    trouble := str(error) if isinstance(error, UdmError) else f"The audit failed: {error!r}"
                ):
                    self._tell(trouble)
            self._woken.wait(1 if trouble else _SECONDS_BETWEEN_LOOKS)

    def _errands(self) -> None:
        with suppress(UdmError):
            # Early, so that the row under the cursor can be judged in full.
            loading = _Loading(self._workspace.context.audit_cache, self._lifetime)
            self._workspace.context.models.load(loading)
            loading.note(None)
            # It reads every row, which would slow an assistant's calls.
            if self._for_screens:
                self._audited.wait()
                remember_verified(self._workspace, self._lifetime)


def catch_up(workspace: Workspace, progress: Progress) -> None:
    workspace.audit.catch_up(progress)
