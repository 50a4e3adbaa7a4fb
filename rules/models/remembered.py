"""A model's answers, kept by content in memory and in the cache folder."""

import random
import threading
from collections.abc import Callable, Iterable, Sequence
from typing import Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from store.base.jsontext import digest
from store.base.progress import Progress
from store.db.cache import Cache

T = TypeVar("T", str, tuple[str, str])
_MOST_IN_MEMORY = 8000
_PER_LOOKUP = 64


class Remembered(Generic[T]):
    def __init__(
        self, cache: Cache, kind: str, size: int, work: Callable[[Sequence[T]], NDArray[np.float32]], batch: int
    ) -> None:
        self._cache, self._kind, self._size, self._batch = cache, kind, size, batch
        self._work: Callable[[Sequence[T]], NDArray[np.float32]] = work
        self._memory: dict[T, bytes] = {}
        self._running = threading.Lock()

    def answers(self, questions: Sequence[T], label: str, progress: Progress) -> NDArray[np.float32]:
        """A row per question. What was worked out before a cancellation is kept."""
        memory = self._memory
        if all(map(memory.__contains__, questions)):
            return self._table(map(memory.__getitem__, questions))
        answers = np.empty((len(questions), self._size), dtype=np.float32)
        starts = range(0, len(questions), _PER_LOOKUP)
        # In any order, so that processes with the same questions share the work through the cache.
        for number, start in enumerate(random.sample(starts, len(starts))):
            part, done = questions[start : start + _PER_LOOKUP], number * _PER_LOOKUP
            known = self._known(part)
            missing = sorted(
                (each for each in dict.fromkeys(part) if each not in known), key=lambda each: len(str(each))
            )
            fresh: dict[T, bytes] = {}
            try:
                progress.step(label, done, len(questions))
                for first in range(0, len(missing), self._batch):
                    progress.step(label, done + len(part) - len(missing) + first, len(questions))
                    batch = missing[first : first + self._batch]
                    with self._running:
                        fresh.update(zip(batch, (row.tobytes() for row in self._work(batch)), strict=True))
            finally:
                if fresh:
                    self._cache.put_many(self._kind, {digest(question): answer for question, answer in fresh.items()})
            known |= fresh
            if len(self._memory) > _MOST_IN_MEMORY:
                self._memory = {}
            self._memory.update(known)
            answers[start : start + len(part)] = self._table(known[each] for each in part)
        return answers

    def _table(self, answers: Iterable[bytes]) -> NDArray[np.float32]:
        return np.frombuffer(bytearray().join(answers), dtype=np.float32).reshape(-1, self._size)

    def _known(self, questions: Sequence[T]) -> dict[T, bytes]:
        memory = self._memory
        known = {each: memory[each] for each in questions if each in memory}
        keys = {digest(each): each for each in questions if each not in known}
        saved = self._cache.get_many(self._kind, keys)
        return known | {keys[key]: answer for key, answer in saved.items() if len(answer) == 4 * self._size}
