"""Keys for new rows, free both in the store and among the other proposals."""

from collections import Counter
from collections.abc import Hashable, Iterable

from store.db.memory import Memory


class Keys:
    def __init__(self, memory: Memory, reserved: Iterable[str] = ()) -> None:
        self._memory = memory
        self._taken = set(reserved)
        self._given: dict[tuple[Hashable, str], str] = {}
        self._tried: Counter[str] = Counter()

    def free(self, wanted: str, taker: Hashable) -> str:
        """`wanted`, or `wanted_2` and so on. One taker gets the same key again, as a proposal and its fixes do."""
        if (taker, wanted) not in self._given:
            key = wanted
            while key in self._taken or self._memory.with_key(key):
                self._tried[wanted] += 1
                key = f"{wanted}_{self._tried[wanted] + 1}"
            self._taken.add(key)
            self._given[taker, wanted] = key
        return self._given[taker, wanted]
