"""Candidates by wording: rows that fall in one bucket, and then share enough of their words.

A row's buckets are MinHash bands of all its words, its title's words singly, in pairs and together, its quotes and its
starting hour. Each row meets only a few members of each bucket, so the work grows with the rows and not their square.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import reduce
from itertools import chain, pairwise
from operator import or_
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from rules.duplicates.reading.rows import quotes
from rules.duplicates.reading.vocabulary import ENDINGS, NEGATION_FILLERS, NEGATORS, REFUSALS
from rules.duplicates.reading.words import DOUBLED, stems
from rules.text.numbers import CARDINALS
from store.base.progress import Progress
from store.base.times import parse_time
from store.model.rows import Row

Keys = NDArray[np.uint64]
_BANDS, _PER_BAND = 6, 3
_TITLE_WORDS = 8
_BITS = 1024
_LONG_ROW = 6
# A bucket larger than this says little about its members, who then meet only their nearest in it.
_SMALL_BUCKET = 10
_MET_IN_A_LARGE_BUCKET = 2
_ROWS_PER_PIECE = 250
_PARTS = 64
_MIXERS = np.random.default_rng(0).integers(2**62, 2**63, (_BANDS * _PER_BAND + 1, 1), dtype=np.uint64) | np.uint64(1)
_LARGE = 1_000_003
_NUMBER, _NEGATION = 1, 2
_NEGATING = frozenset(stems(" ".join([*NEGATORS, *REFUSALS, *ENDINGS, "doesn don isn won gave"])))
_NOT_THE_POINT = _NEGATING.union(stems(" ".join([*NEGATION_FILLERS, *CARDINALS, "up"])))


class _Hashes(dict[str, int]):
    def __missing__(self, word: str) -> int:
        # Only the start of a word counts, without doubled letters, so that most misspellings hash alike.
        start = DOUBLED.sub(r"\1", word)[:5] if word.isalpha() else word
        self[word] = value = crc32(start.encode(errors="replace"))
        return value


class _Bits(dict[int, int]):
    def __missing__(self, place: int) -> int:
        self[place] = value = 1 << place
        return value


class Sketch:
    """A row's words as bits, which tell in a fraction of a microsecond roughly how many two rows share."""

    __slots__ = ("anchors", "size", "title", "title_size", "turn", "words")

    def __init__(self, words: int, title: int, turn: int, anchors: tuple[int, ...]) -> None:
        self.words, self.size = words, words.bit_count()
        self.title, self.title_size = title, title.bit_count()
        # Whether the title has a negation or a number, on which a conflict may turn. Neither is among its bits.
        self.turn = turn
        # Hashes of the quotes and the starting hour.
        self.anchors = anchors

    def resembles(self, other: "Sketch") -> bool:
        for anchor in self.anchors:
            if anchor in other.anchors:
                return True
        shared, fewest = (self.words & other.words).bit_count(), min(self.size, other.size)
        if (self.turn or other.turn) and shared >= 0.2 * fewest and self._may_conflict(other, shared / (fewest or 1)):
            return True
        if shared <= 0.3 * fewest:
            return False
        in_titles = (self.title & other.title).bit_count() / max(self.title_size, other.title_size, 1)
        if fewest < _LONG_ROW:
            return shared >= 0.5 * fewest or in_titles >= 0.65
        # Long rows share a phrase by chance, so they must share more.
        return shared >= 0.9 * fewest or 2 * shared >= (0.62 - 0.25 * in_titles) * (self.size + other.size)

    def _may_conflict(self, other: "Sketch", shared: float) -> bool:
        if self.turn == other.turn == _NUMBER:
            # Two amounts conflict only if little else tells the rows apart.
            return self.title == other.title and shared >= 0.7
        denial, claim = (self, other) if self.turn == _NEGATION else (other, self)
        is_denied = denial.turn == _NEGATION != claim.turn and denial.title & claim.title == denial.title
        return is_denied and 2 * denial.title_size >= claim.title_size > 0


class Buckets:
    """Rows are numbered in the order in which they are put in, and are never taken out."""

    def __init__(self) -> None:
        self.sketches: list[Sketch] = []
        self.counts: Counter[str] = Counter()
        self._hashes, self._bits = _Hashes(), _Bits()
        # Sorted keys with their rows, in parts small enough to sort between two keystrokes.
        self._parts: list[tuple[Keys, NDArray[np.int32]]] = []
        self._later: defaultdict[int, list[int]] = defaultdict(list)

    def fill(self, rows: Sequence[Row], owners: Sequence[int], progress: Progress) -> None:
        pieces: list[list[tuple[Keys, NDArray[np.int32]]]] = [[] for _ in range(_PARTS)]
        for start in range(0, len(rows), _ROWS_PER_PIECE):
            progress.step("Indexing wording", start, len(rows))
            end = start + _ROWS_PER_PIECE
            sketches, keys, members = self._read(rows[start:end], owners[start:end], self.counts)
            self.sketches += sketches
            order = np.argsort(keys % np.uint64(_PARTS), kind="stable")
            keys, members = keys[order], members[order] + np.int32(start)
            edges = np.searchsorted(keys % np.uint64(_PARTS), np.arange(_PARTS + 1, dtype=np.uint64)).tolist()
            for part, (low, high) in zip(pieces, pairwise(edges), strict=True):
                part.append((keys[low:high], members[low:high]))
        for part in filter(None, pieces):
            progress.step("Indexing wording", len(rows), len(rows))
            keys, members = map(np.concatenate, zip(*part, strict=True))
            order = np.lexsort((members, keys))
            self._parts.append((keys[order], members[order]))

    def pairs(self, progress: Progress) -> Iterator[tuple[int, int]]:
        """Of the rows given to `fill`. A pair may come more than once."""
        sketches = self.sketches
        for number, (keys, members) in enumerate(self._parts):
            _, sizes = np.unique(keys, return_counts=True)
            is_small = np.repeat(sizes <= _SMALL_BUCKET, sizes)
            for gap in range(1, _SMALL_BUCKET):
                progress.step("Finding similar wording", number, _PARTS)
                meet = (keys[gap:] == keys[:-gap]) & (is_small[gap:] | (gap <= _MET_IN_A_LARGE_BUCKET))
                for one, other in zip(members[:-gap][meet].tolist(), members[gap:][meet].tolist(), strict=True):
                    if one != other and sketches[one].resembles(sketches[other]):
                        yield one, other

    def near(self, row: Row, owner: int, is_present: Callable[[int], bool], *, keep: bool) -> set[int]:
        """The rows that `row` would meet. With `keep` it joins them, under the next number."""
        (sketch,), keys, _ = self._read([row], [owner], Counter())
        met: set[int] = set()
        for key in keys.tolist():
            members = [each for each in self._newest(key) if is_present(each)]
            met.update(members if len(members) < _SMALL_BUCKET else members[-_MET_IN_A_LARGE_BUCKET:])
            if keep:
                self._later[key].append(len(self.sketches))
        if keep:
            self.sketches.append(sketch)
        return {each for each in met if sketch.resembles(self.sketches[each])}

    def _newest(self, key: int) -> list[int]:
        most = 4 * _SMALL_BUCKET
        found: list[int] = []
        if self._parts:
            keys, members = self._parts[key % _PARTS]
            low, high = keys.searchsorted(np.uint64(key)), keys.searchsorted(np.uint64(key), "right")
            found = members[max(low, high - most) : high].tolist()
        return found + self._later.get(key, [])[-most:]

    def _read(
        self, rows: Sequence[Row], owners: Sequence[int], counts: Counter[str]
    ) -> tuple[list[Sketch], Keys, NDArray[np.int32]]:
        hashed, bit = self._hashes.__getitem__, self._bits.__getitem__
        sketches, all_words, own_keys = [], [], []
        for row in rows:
            title = stems(row.title)
            distinct = {*title, *stems(row.summary)}
            counts.update(distinct)
            point = [each for each in title if each not in _NOT_THE_POINT and not each[0].isdigit()]
            turn = 0 if len(point) == len(title) else _NUMBER if _NEGATING.isdisjoint(title) else _NEGATION
            words, title_words = list(map(hashed, distinct)), list(map(hashed, point or title))
            anchors = tuple(crc32(each.encode(errors="replace")) for each in _anchors(row))
            masks = (reduce(or_, [bit(each % _BITS) for each in group], 0) for group in (words, title_words))
            sketches.append(Sketch(next(masks), next(masks), turn, anchors))
            first = title_words[:_TITLE_WORDS]
            own_keys.append({*first, *(x * _LARGE + y for x, y in pairwise(first)), sum(set(title_words)), *anchors})
            all_words.append(words or [0])
        sizes = list(map(len, all_words))
        flat = np.fromiter(chain.from_iterable(all_words), dtype=np.uint64)
        least = np.minimum.reduceat((flat + np.uint64(1)) * _MIXERS[1:], np.cumsum([0, *sizes[:-1]]), axis=1)
        bands = least.reshape(_BANDS, _PER_BAND, len(rows)).sum(axis=1, dtype=np.uint64)
        numbers = np.arange(len(rows), dtype=np.int32)
        members = np.concatenate([np.tile(numbers, _BANDS), np.repeat(numbers, list(map(len, own_keys)))])
        keys = np.concatenate([bands.ravel(), np.fromiter(chain.from_iterable(own_keys), dtype=np.uint64)])
        # Each owner has buckets of their own, so that one person's rows never crowd out another's.
        keys = keys + np.array(owners, dtype=np.uint64)[members] * _MIXERS[0]
        return sketches, keys, members


def _anchors(row: Row) -> list[str]:
    columns = row.table.time_columns
    start = parse_time(row.values.get(columns[0])) if columns else None
    return quotes(row) + ([str(start.timestamp() // 3600)] if start else [])
