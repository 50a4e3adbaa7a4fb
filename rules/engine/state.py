"""What a background run and the thread that takes in changes share."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from rules.base.rule import Rule


class State:
    """Change it only inside `held` or `in_turn`."""

    def __init__(self) -> None:
        # Started rules follow changes, once their indexes are built. Finished ones have seen every row.
        self.started: dict[str, Rule] = {}
        self.finished: set[str] = set()
        # Rules that stood on saved findings, without their indexes, when a row changed. They must run again.
        self.behind: set[str] = set()
        self.changes_seen = 0
        # The ids of the rows that have changed since the audit was made.
        self.touched: set[int] = set()
        self._lock = threading.RLock()
        self._turnstile = threading.RLock()

    @contextmanager
    def held(self) -> Iterator[None]:
        """Goes ahead of a background run."""
        with self._turnstile, self._lock:
            yield

    @contextmanager
    def in_turn(self) -> Iterator[None]:
        """For a background run: it waits for whoever wants `held`."""
        with self._turnstile:
            self._lock.acquire()
        try:
            yield
        finally:
            self._lock.release()
