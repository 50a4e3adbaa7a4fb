"""Keeping the garbage collector's work small during a long run."""

import gc

from store.base.progress import Progress

_MANY_ROWS = 5000
_STEPS_PER_FREEZE = 128


class _Freezing(Progress):
    """Indexes and findings stay. Each full collection would walk them all again, holding up every thread."""

    def __init__(self, inner: Progress) -> None:
        super().__init__()
        self._inner, self._steps = inner, 0

    def step(self, label: str, done: int = 0, total: int | None = None) -> None:
        self._steps += 1
        if self._steps % _STEPS_PER_FREEZE == 0:
            gc.collect(1)
            gc.freeze()
        self._inner.step(label, done, total)


def paced(progress: Progress | None, rows: int) -> Progress:
    progress = progress or Progress()
    return _Freezing(progress) if rows >= _MANY_ROWS and not isinstance(progress, _Freezing) else progress
