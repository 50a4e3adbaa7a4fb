"""How close a row's neighbours come. Within a dense topic, closeness means less."""

from collections.abc import Sequence
from typing import NamedTuple, Self

# The cap keeps many wordings of one fact from hiding each other.
_FLOOR, _CAP = 0.3, 0.65
# Among few rows every pair stands out, so there the floor rises towards what is usual in a full store.
FEW_ROWS = 80
_FLOOR_ALONE = 0.45


class Crowd(NamedTuple):
    first: float
    second: float
    # The mean of the neighbours after those two, which may be the row's own duplicates.
    usual: float

    @classmethod
    def of(cls, nearest_first: Sequence[float], rows: int) -> Self:
        floor = _FLOOR + (_FLOOR_ALONE - _FLOOR) * max(0, 1 - rows / FEW_ROWS)
        first, second, *_ = *nearest_first[:2], 0, 0
        rest = nearest_first[2:] or [0]
        return cls(*(round(max(floor, each), 4) for each in (first, second, min(_CAP, sum(rest) / len(rest)))))

    def rival(self, closeness: float) -> float:
        """The nearest neighbour other than the one at `closeness`."""
        return min(0.8, self.second if closeness > self.first - 0.001 else self.first)


Crowds = tuple[Crowd, Crowd]
ALONE = Crowd.of([], 0)
