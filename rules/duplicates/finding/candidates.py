"""Every wording in a store, numbered, with the means to find and lay out the pairs worth judging."""

from collections.abc import Callable, Sequence
from functools import lru_cache

import numpy as np

from rules.base.context import Context
from rules.duplicates.finding.meaning import Neighbours, Vectors
from rules.duplicates.finding.wording import Buckets
from rules.duplicates.judging.crowd import ALONE, Crowd, Crowds
from rules.duplicates.judging.pair import Pair
from rules.duplicates.reading.names import given_names, recurring_names
from rules.duplicates.reading.rows import Reading, is_english, passage
from store.base.progress import Progress
from store.model.rows import Row


class Candidates:
    """How rare each word is, and the user's name, are taken from the rows given at the start."""

    def __init__(self, context: Context, rows: Sequence[Row], owners: Sequence[int], progress: Progress) -> None:
        self._context = context
        self.rows = list(rows)
        self._names = given_names(context.settings) | recurring_names(rows)
        self._buckets = Buckets()
        self._buckets.fill(rows, owners, progress)
        self._common_from = max(10, 0.04 * len(rows))
        self.neighbours: Neighbours | None = None
        if context.models.tier != "none":
            self.neighbours = Neighbours(self._embed(rows, progress), owners, progress)
        self.statement = lru_cache(maxsize=2048)(lambda number: self.read(self.rows[number]))

    def pairs(self, progress: Progress) -> list[tuple[int, int]]:
        found = set(self._buckets.pairs(progress))
        if self.neighbours:
            found.update((min(each), max(each)) for each in self.neighbours.pairs(progress))
        return sorted(found)

    def near(self, row: Row, owner: int, is_present: Callable[[int], bool], *, keep: bool) -> tuple[list[int], Crowd]:
        """The wordings to judge `row` against, and its crowd. With `keep` it gets the next number."""
        close: list[int] = []
        crowd = ALONE
        if self.neighbours:
            close, crowd = self.neighbours.near(self._embed([row], Progress())[0], owner, is_present, keep=keep)
        found = self._buckets.near(row, owner, is_present, keep=keep).union(close)
        if keep:
            self.rows.append(row)
        return sorted(found), crowd

    def read(self, row: Row) -> Reading:
        return Reading(row, self._context.zone_of(row), self._names)

    def pair(self, one: int, other: int) -> tuple[Pair, Crowds]:
        """Two wordings side by side, and their crowds."""
        pair = Pair(self.statement(one), self.statement(other), self.weight)
        return pair, (self.crowd(one), self.crowd(other))

    def crowd(self, number: int) -> Crowd:
        return self.neighbours.crowds[number] if self.neighbours else ALONE

    def weight(self, stem: str) -> float:
        return 1 / (1 + self._buckets.counts[stem] / self._common_from)

    def _embed(self, rows: Sequence[Row], progress: Progress) -> Vectors:
        texts = [passage(row, self._names) for row in progress.track(rows, "Reading rows")]
        english = np.array([is_english(text) for text in progress.track(texts, "Reading rows")], dtype=bool)
        vectors = self._context.models.embed(
            [text * bool(wanted) for text, wanted in zip(texts, english, strict=True)], progress
        )
        vectors[~english] = 0
        return vectors
