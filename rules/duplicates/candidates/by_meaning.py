"""Candidates by meaning: each row's nearest neighbours among the embeddings.

A large store is cut into cells around k-means centres. Each row lives in the cells of its nearest few centres and is
compared only with their other members, so a search costs the same whatever the store's size.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from rules.duplicates.judging.closeness import FEW_ROWS, UsualCloseness
from store.base.progress import Progress

Vectors = NDArray[np.float32]
Vector = Vectors
_ONE_CELL_UP_TO = 4000
_ROWS_PER_CENTRE = 400
_CELLS_PER_ROW = 3
NEIGHBOURS = 6
_LEAST_CLOSENESS = 0.3
_ROWS_PER_STEP = 128
_LABEL = "Finding similar meanings"


def stands_out(closeness: float, one: UsualCloseness, other: UsualCloseness, rows: int) -> bool:
    """Closer than the two rows' usual neighbours are, or each other's nearest."""
    bar = min((one.usual + other.usual) / 2 + 0.04, max(one.nearest, other.nearest) - 0.01)
    return closeness >= max(_LEAST_CLOSENESS, bar if rows > FEW_ROWS / 2 else 0)


class Neighbours:
    """The surveyed wordings' nearest neighbours. A text that the model cannot read has a zero vector, and none."""

    def __init__(self, vectors: Vectors, owners: NDArray[np.int64], progress: Progress) -> None:
        self._vectors, self._owners = vectors, owners
        self._centres = _centres(vectors, progress)
        cells = np.concatenate(
            [self._nearest_cells(part) for part in _parts(vectors, progress)] or [np.zeros((0, 1), int)]
        )
        order = cells.ravel().argsort(kind="stable")
        edges = cells.ravel()[order].searchsorted(np.arange(1, len(self._centres)))
        self._cells = np.split(order // cells.shape[1], edges)
        self._usual = np.zeros((len(vectors), 2))

    def usual_closeness(self, number: int) -> UsualCloseness:
        return UsualCloseness(*self._usual[number].tolist())

    def pairs(self, progress: Progress) -> Iterator[tuple[int, int]]:
        """The neighbours that stand out. Reading them also works out each wording's `usual_closeness`."""
        count = len(self._vectors)
        # For each row, the nearest in each of its cells, itself among them.
        others = np.full((count, _CELLS_PER_ROW, NEIGHBOURS + 1), -1, dtype=np.int32)
        values, filled = np.zeros(others.shape, dtype=np.float32), np.zeros(count, dtype=np.intp)
        for number, cell in enumerate(self._cells):
            vectors, owners = self._vectors[cell], self._owners[cell]
            for start in range(0, len(cell), _ROWS_PER_STEP):
                progress.step(_LABEL, number, len(self._cells))
                part = slice(start, start + _ROWS_PER_STEP)
                closeness = (vectors[part] @ vectors.T) * (owners[part, None] == owners)
                nearest = np.argpartition(-closeness, min(NEIGHBOURS, len(cell) - 1), axis=1)[:, : NEIGHBOURS + 1]
                place = cell[part], filled[cell[part]], slice(nearest.shape[1])
                others[place], values[place] = cell[nearest], np.take_along_axis(closeness, nearest, axis=1)
            filled[cell] += 1

        def nearest_to(row: int) -> list[tuple[int, float]]:
            found = dict(zip(others[row].ravel().tolist(), values[row].ravel().tolist(), strict=True))
            return sorted((each for each in found.items() if each[0] not in (row, -1)), key=lambda each: -each[1])[
                :NEIGHBOURS
            ]

        for row in progress.track(range(count), _LABEL):
            self._usual[row] = UsualCloseness.of([closeness for _, closeness in nearest_to(row)], count)
        for row in progress.track(range(count), _LABEL):
            own = self.usual_closeness(row)
            yield from (
                (row, other)
                for other, each in nearest_to(row)
                if stands_out(each, own, self.usual_closeness(other), count)
            )

    def cells_of(self, vector: Vector) -> list[int]:
        return self._nearest_cells(vector[None])[0].tolist()  # type: ignore[no-any-return]

    def near(self, vector: Vector, owner: int) -> dict[int, float]:
        """Wordings' numbers with their closeness. More than the nearest few, since some may have been deleted."""
        # Sorting is several times quicker than `np.unique`.
        rows = np.sort(np.concatenate([self._cells[cell] for cell in self.cells_of(vector)]))
        rows = rows[(np.diff(rows, prepend=-1) > 0) & (self._owners[rows] == owner)]
        closeness = self._vectors[rows] @ vector
        nearest = np.argsort(-closeness)[: 8 * NEIGHBOURS]
        return dict(zip(rows[nearest].tolist(), closeness[nearest].tolist(), strict=True))

    def _nearest_cells(self, vectors: Vectors) -> NDArray[np.intp]:
        return np.argsort(-(vectors @ self._centres.T), axis=1)[:, :_CELLS_PER_ROW].copy()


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
