"""Processes that check batches of rows on the other cores."""

import os
import pickle
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from pathlib import Path
from typing import Any, NamedTuple

from rules.base.context import Context
from rules.base.index import Step
from rules.base.settings import Settings
from rules.engine.checker import Checker
from rules.engine.process import Process
from store.base.progress import Progress
from store.db.audit_cache import Results
from store.db.cache import Cache
from store.db.store import Store

# With a second batch waiting, a helper never idles while the first is being saved.
_BATCHES_EACH = 2
# An import locks the store for as long as it takes.
WAIT_SECONDS = 600


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Batch(NamedTuple):
    step: Step
    ids: Sequence[int]
    # Its results are void if this has changed since.
    generation: object


class Helper:
    """The child's side."""

    def __init__(self, tell: Callable[..., None], path: Path, settings: Settings, cache: Path) -> None:
        self._context = Context(Store(path, readonly=True, wait=WAIT_SECONDS), settings, lambda _: None)
        self._context.cache = Cache(cache)
        self._context.models.threads = 1
        self._checker = Checker(self._context)

    def call(self, request: bytes, progress: Progress) -> Results:
        name, step, ids, models = pickle.loads(request)
        self._context.audit_cache.reopen_if_gone()
        self._checker.load_models(step, progress)
        if (name, models) != (self._context.audit_cache.name, self._checker.models_stamp(step)):
            raise RuntimeError("this process has other code or models than its parent")
        return self._checker.check(step, ids, progress)

    def close(self) -> None:
        self._context.close()


class Helpers:
    """The parent's side. A helper that fails is dropped, and its rows stay in the queue."""

    def __init__(self, checker: Checker) -> None:
        self._checker = checker
        self._started = 0
        self._given: dict[Process, dict[Future[bytes], Batch]] = {}

    def __len__(self) -> int:
        return len(self._given)

    def start(self, count: int) -> None:
        context = self._checker.context
        while self._started < count:
            self._started += 1
            args = context.store.path.absolute(), context.settings, context.cache.folder
            self._given[Process(f"{__name__}:Helper", *args, threads=1, told=lambda *_: None)] = {}

    def close(self) -> None:
        self._started = 0
        while self._given:
            self._given.popitem()[0].close()

    def busy_with(self, step: Step) -> set[int]:
        return {
            row for given in self._given.values() for each in given.values() if each.step is step for row in each.ids
        }

    def offer(self, take: Callable[[], Batch | None]) -> None:
        name = self._checker.context.audit_cache.name
        for helper, given in self._given.items():
            is_free = not any(each.step is Step.SURVEY for each in given.values())
            while is_free and len(given) < _BATCHES_EACH and (batch := take()):
                given[helper.submit(name, batch.step, batch.ids, self._checker.models_stamp(batch.step))] = batch

    def finished(self) -> Iterator[tuple[Batch, Any]]:
        for helper, given in list(self._given.items()):
            for future in [each for each in given if each.done()]:
                if future.exception():
                    del self._given[helper]
                    helper.close()
                    break
                yield given.pop(future), pickle.loads(future.result())

    def wait(self) -> None:
        wait([future for given in list(self._given.values()) for future in list(given)], 0.05, FIRST_COMPLETED)
