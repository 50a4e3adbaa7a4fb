"""How long work reports its progress and learns that it should stop."""

from collections.abc import Collection, Iterator
from typing import TypeVar

from store.base.errors import CancelledError

T = TypeVar("T")


class Progress:
    """Shows nothing. The app and the command line override `show`."""

    def __init__(self) -> None:
        self.cancelled = False

    def cancel(self) -> None:
        self.cancelled = True

    def step(self, label: str, done: int = 0, total: int | None = None) -> None:
        """Call every few milliseconds: it is cheap, and it is where work is cancelled or gives way to keys."""
        if self.cancelled:
            raise CancelledError
        self.show(label, done, total)

    def track(self, items: Collection[T], label: str) -> Iterator[T]:
        total = len(items)
        for done, item in enumerate(items):
            if done % 16 == 0:
                self.step(label, done, total)
            yield item

    def show(self, label: str, done: int, total: int | None) -> None:
        """Tell the user where the work stands."""


# The default, for a caller that neither shows progress nor cancels.
QUIET = Progress()
