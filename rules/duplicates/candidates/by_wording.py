"""Candidates by wording: rows that fall in one bucket, and then share enough of their words.

A row's buckets are MinHash bands of all its words, its title's words singly, in pairs and together, its quotes and its
starting hour. A row is compared with only a few members of each bucket, so the work grows in step with the rows.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import islice, pairwise, product
from typing import NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from rules.duplicates.reading.rows import quotes
from rules.duplicates.reading.vocabulary import ENDINGS, NEGATION_FILLERS, NEGATORS, REFUSALS
from rules.duplicates.reading.words import DOUBLED, stems
from rules.text.number_words import CARDINALS
from store.base.progress import Progress
from store.base.times import parse_time
from store.model.rows import Row

Keys = NDArray[np.uint64]
_BANDS, _PER_BAND = 6, 3
_TITLE_WORDS = 8
_BITS = 1024
_LONG_ROW = 6
# A bucket larger than this says little about its members, so each is compared only with those next to it.
_SMALL_BUCKET = 10
_COMPARED_IN_A_LARGE_BUCKET = 2
# How many of a bucket's latest members are read. It is more than are compared, since some may have been deleted.
LATEST_IN_A_BUCKET = 4 * _SMALL_BUCKET
_KEYS_PER_STEP = 50_000
_MIXERS = np.random.default_rng(0).integers(2**62, 2**63, (_BANDS * _PER_BAND + 1, 1), dtype=np.uint64) | np.uint64(1)
_LARGE = 1_000_003
_NUMBER, _NEGATION = 1, 2
_NEGATING = frozenset(stems(" ".join([*NEGATORS, *REFUSALS, *ENDINGS, "doesn don isn won gave"])))
_NOT_THE_TOPIC = _NEGATING.union(stems(" ".join([*NEGATION_FILLERS, *CARDINALS, "up"])))


@lru_cache(maxsize=50_000)
def _hashed(word: str) -> int:
    # Only the start of a word counts, without doubled letters, so that most misspellings hash alike.
    start = DOUBLED.sub(r"\1", word)[:5] if word.isalpha() else word
    return crc32(start.encode(errors="replace"))


class Sketch(NamedTuple):
    """A row's words as bits, which tell in a fraction of a microsecond roughly how many two rows share."""

    words: int
    size: int
    title: int
    title_size: int
    # A sign of a possible conflict in the title: _NEGATION, _NUMBER or 0. Such words are left out of its bits.
    cue: int
    # Hashes of the quotes and the starting hour.
    exact: tuple[int, ...]

    def resembles(self, other: "Sketch") -> bool:
        for hashed in self.exact:
            if hashed in other.exact:
                return True
        shared, fewest = (self.words & other.words).bit_count(), min(self.size, other.size)
        if (self.cue or other.cue) and shared >= 0.2 * fewest and self._may_conflict(other, shared / (fewest or 1)):
            return True
        if shared <= 0.3 * fewest:
            return False
        in_titles = (self.title & other.title).bit_count() / max(self.title_size, other.title_size, 1)
        if fewest < _LONG_ROW:
            return shared >= 0.5 * fewest or in_titles >= 0.65
        # Long rows share a phrase by chance, so they must share more.
        return shared >= 0.9 * fewest or 2 * shared >= (0.62 - 0.25 * in_titles) * (self.size + other.size)

    def _may_conflict(self, other: "Sketch", shared: float) -> bool:
        if self.cue == other.cue == _NUMBER:
            # Two amounts conflict only if little else tells the rows apart.
            return self.title == other.title and shared >= 0.7
        denial, claim = (self, other) if self.cue == _NEGATION else (other, self)
        is_denied = denial.cue == _NEGATION != claim.cue and denial.title & claim.title == denial.title
        return is_denied and 2 * denial.title_size >= claim.title_size > 0


def sketch_of(row: Row, owner: int) -> tuple[Sketch, Keys, list[str]]:
    """The row's sketch, its buckets and its stems."""
    title = stems(row.title)
    distinct = sorted({*title, *stems(row.summary)})
    topic = [each for each in title if each not in _NOT_THE_TOPIC and not each[0].isdigit()]
    cue = 0 if len(topic) == len(title) else _NUMBER if _NEGATING.isdisjoint(title) else _NEGATION
    words, title_words = list(map(_hashed, distinct)), list(map(_hashed, topic or title))
    exact = tuple(crc32(each.encode(errors="replace")) for each in _quotes_and_hour(row))
    all_bits, title_bits = (sum({1 << each % _BITS for each in group}) for group in (words, title_words))
    first = title_words[:_TITLE_WORDS]
    own = {*first, *(x * _LARGE + y for x, y in pairwise(first)), sum(set(title_words)), *exact}
    least = (np.array([each + 1 for each in words] or [1], dtype=np.uint64) * _MIXERS[1:]).min(axis=1)
    bands = least.reshape(_BANDS, _PER_BAND).sum(axis=1).tolist()
    # Each owner has buckets of their own, so that one person's rows never crowd out another's.
    buckets = np.array([*bands, *own], dtype=np.uint64) + np.uint64(owner % 2**64)
    return Sketch(all_bits, all_bits.bit_count(), title_bits, title_bits.bit_count(), cue, exact), buckets, distinct


def members_to_compare(latest_first: Iterable[int]) -> list[int]:
    """The members of a bucket with which a new wording is compared."""
    members = list(islice(latest_first, _SMALL_BUCKET))
    return members if len(members) < _SMALL_BUCKET else members[:_COMPARED_IN_A_LARGE_BUCKET]


class Buckets:
    """The surveyed wordings' numbers, sorted by bucket."""

    def __init__(self, keys: Keys, members: NDArray[np.int32]) -> None:
        order = keys.argsort(kind="stable")
        self._keys, self._members = keys[order], members[order]

    def pairs(self, sketches: Sequence[Sketch], progress: Progress) -> Iterator[tuple[int, int]]:
        """A pair may come more than once."""
        _, sizes = np.unique(self._keys, return_counts=True)
        all_small = np.repeat(sizes <= _SMALL_BUCKET, sizes)
        for start, gap in product(range(0, len(self._keys), _KEYS_PER_STEP), range(1, _SMALL_BUCKET)):
            progress.step("Finding similar wording", start, len(self._keys))
            keys, members, is_small = (
                each[start : start + _KEYS_PER_STEP + gap] for each in (self._keys, self._members, all_small)
            )
            compared = (keys[gap:] == keys[:-gap]) & (is_small[gap:] | (gap <= _COMPARED_IN_A_LARGE_BUCKET))
            for one, other in zip(members[:-gap][compared].tolist(), members[gap:][compared].tolist(), strict=True):
                if one != other and sketches[one].resembles(sketches[other]):
                    yield one, other

    def latest(self, bucket: int) -> NDArray[np.int32]:
        low, high = (int(self._keys.searchsorted(np.uint64(bucket), side)) for side in ("left", "right"))
        return self._members[max(low, high - LATEST_IN_A_BUCKET) : high]


def _quotes_and_hour(row: Row) -> list[str]:
    columns = row.table.time_columns
    start = parse_time(row.values.get(columns[0])) if columns else None
    return quotes(row) + ([str(start.timestamp() // 3600)] if start else [])
