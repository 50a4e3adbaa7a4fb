"""Candidates by meaning: each row's nearest neighbours among the embeddings.

A large store is cut into cells around k-means centres. Each row lives in the cells of its nearest few centres and is
compared only with their other members, so a search costs the same whatever the store's size.
"""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from rules.duplicates.judging.crowd import ALONE, FEW_ROWS, Crowd
from store.base.progress import Progress

Vectors = NDArray[np.float32]
_ONE_CELL_UP_TO = 4000
_ROWS_PER_CENTRE = 400
_CELLS_PER_ROW = 3
_NEIGHBOURS = 6
_LEAST_CLOSENESS = 0.3
_ROWS_PER_STEP = 128
_LABEL = "Finding similar meanings"


class Neighbours:
    """Rows are numbered as in `Buckets`. A row whose vector is zero, as a foreign one's is, has no neighbours."""

    def __init__(self, vectors: Vectors, owners: Sequence[int], progress: Progress) -> None:
        self._count = len(vectors)
        self._vectors = vectors
        self._owners = np.array(owners, dtype=np.int64)
        # Rows that come later stand apart, so that the large matrix is never copied.
        self._later: Vectors = np.zeros((16, vectors.shape[1]), dtype=np.float32)
        self._later_owners = np.zeros(16, dtype=np.int64)
        self._centres = _centres(vectors, progress)
        homes = np.concatenate([self._homes(part) for part in _parts(vectors, progress)] or [np.zeros((0, 1), int)])
        self._cells = [
            np.flatnonzero((homes == cell).any(axis=1)) for cell in progress.track(range(len(self._centres)), _LABEL)
        ]
        self.crowds = [ALONE] * len(vectors)

    def pairs(self, progress: Progress) -> Iterator[tuple[int, int]]:
        """Of the rows given at the start. It also settles their `crowds`."""
        best: list[dict[int, float]] = [{} for _ in range(self._count)]
        for number, cell in enumerate(self._cells):
            vectors, owners = self._vectors[cell], self._owners[cell]
            for start in range(0, len(cell), _ROWS_PER_STEP):
                progress.step(_LABEL, number, len(self._cells))
                part = slice(start, start + _ROWS_PER_STEP)
                closeness = (vectors[part] @ vectors.T) * (owners[part, None] == owners)
                nearest = np.argpartition(-closeness, min(_NEIGHBOURS, len(cell) - 1), axis=1)[:, : _NEIGHBOURS + 1]
                values = np.take_along_axis(closeness, nearest, axis=1).tolist()
                for row, others, each in zip(cell[part].tolist(), cell[nearest].tolist(), values, strict=True):
                    best[row] = _nearest(best[row] | dict(zip(others, each, strict=True)), but=row)
        self.crowds = [Crowd.of(list(each.values()), self._count) for each in progress.track(best, _LABEL)]
        for row, found in enumerate(progress.track(best, _LABEL)):
            yield from ((row, other) for other in self._standing_out(found, self.crowds[row]))

    def near(
        self, vector: Vectors, owner: int, is_present: Callable[[int], bool], *, keep: bool
    ) -> tuple[list[int], Crowd]:
        """A new row's neighbours and crowd. With `keep` it joins them, under the next number."""
        homes = self._homes(vector[None])[0].tolist()
        rows = np.unique(np.concatenate([self._cells[cell] for cell in homes]))
        early, late = rows[rows < self._count], rows[rows >= self._count]
        closeness = np.concatenate([self._vectors[early] @ vector, self._later[late - self._count] @ vector])
        closeness *= np.concatenate([self._owners[early], self._later_owners[late - self._count]]) == owner
        nearest = np.argsort(-closeness)[: 8 * _NEIGHBOURS]
        found = dict(zip(rows[nearest].tolist(), closeness[nearest].tolist(), strict=True))
        found = _nearest({row: value for row, value in found.items() if is_present(row)})
        crowd = Crowd.of(list(found.values()), len(self.crowds))
        if keep:
            place = len(self.crowds) - self._count
            if place == len(self._later):
                self._later = np.resize(self._later, (2 * place, len(vector)))
                self._later_owners = np.resize(self._later_owners, 2 * place)
            self._later[place], self._later_owners[place] = vector, owner
            for cell in homes:
                self._cells[cell] = np.append(self._cells[cell], len(self.crowds))
            self.crowds.append(crowd)
        return self._standing_out(found, crowd), crowd

    def _standing_out(self, found: dict[int, float], crowd: Crowd) -> list[int]:
        """Those that are closer than the two rows' usual neighbours are, or are each other's nearest."""
        wanted = []
        for row, closeness in found.items():
            other = self.crowds[row]
            bar = min((crowd.usual + other.usual) / 2 + 0.04, max(crowd.first, other.first) - 0.01)
            if closeness >= max(_LEAST_CLOSENESS, bar if len(self.crowds) > FEW_ROWS / 2 else 0):
                wanted.append(row)
        return wanted

    def _homes(self, vectors: Vectors) -> NDArray[np.intp]:
        return np.argsort(-(vectors @ self._centres.T), axis=1)[:, :_CELLS_PER_ROW]


def _parts(vectors: Vectors, progress: Progress) -> Iterator[Vectors]:
    for start in range(0, len(vectors), 1024):
        progress.step(_LABEL)
        yield vectors[start : start + 1024]


def _centres(vectors: Vectors, progress: Progress) -> Vectors:
    if len(vectors) <= _ONE_CELL_UP_TO:
        return np.zeros((1, vectors.shape[1]), dtype=np.float32)
    sample = vectors[::8]
    centres = vectors[::_ROWS_PER_CENTRE].copy()
    for _ in range(4):
        sums = np.zeros_like(centres)
        for part in _parts(sample, progress):
            np.add.at(sums, (part @ centres.T).argmax(axis=1), part)
        centres = sums / np.maximum(np.linalg.norm(sums, axis=1, keepdims=True), 1e-9)
    return centres


def _nearest(found: dict[int, float], but: int = -1) -> dict[int, float]:
    found.pop(but, None)
    return dict(sorted(found.items(), key=lambda item: -item[1])[:_NEIGHBOURS])
