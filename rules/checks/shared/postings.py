"""Finding rows by word in a time that does not grow with the store."""

from bisect import bisect_left, insort
from collections import defaultdict
from collections.abc import Collection, Iterable

# Only this many of the latest rows with a word are looked at.
_WINDOW = 100


class Postings:
    """Some rows have words, and others watch them: their findings depend on the rows that have those words."""

    def __init__(self) -> None:
        self._having: defaultdict[str, list[int]] = defaultdict(list)
        self._watching: defaultdict[str, set[int]] = defaultdict(set)

    def add(self, row_id: int, has: Iterable[str], watches: Iterable[str]) -> None:
        for word in has:
            ids = self._having[word]
            if ids and ids[-1] > row_id:
                insort(ids, row_id)
            else:
                ids.append(row_id)
        for word in watches:
            self._watching[word].add(row_id)

    def remove(self, row_id: int, has: Iterable[str], watches: Iterable[str]) -> None:
        for word in has:
            del self._having[word][bisect_left(self._having[word], row_id)]
        for word in watches:
            self._watching[word].discard(row_id)

    def latest(self, word: str) -> list[int]:
        return self._having[word][-_WINDOW:] if word in self._having else []

    def watchers(self, row_id: int, has: Collection[str]) -> set[int]:
        seen = (word for word in has if word in self._watching and row_id >= self.latest(word)[0])
        return {watcher for word in seen for watcher in self._watching[word]}
