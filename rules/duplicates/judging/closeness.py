"""How close a row's neighbours come. Within a dense topic, closeness means less."""

from collections.abc import Sequence
from typing import NamedTuple, Self

# The cap keeps many wordings of one fact from hiding each other.
_FLOOR, _CAP = 0.3, 0.65
# Among few rows every pair stands out, so there the floor rises towards what is usual in a full store.
FEW_ROWS = 80
_FLOOR_ALONE = 0.45


class UsualCloseness(NamedTuple):
    # Only for finding candidates. Every row has a nearest neighbour, so being it must add nothing to a score.
    first: float
    # The mean of the neighbours after the nearest two, which may be the row's own duplicates.
    usual: float

    @classmethod
    def of(cls, nearest_first: Sequence[float], rows: int) -> Self:
        floor = _FLOOR + (_FLOOR_ALONE - _FLOOR) * max(0, 1 - rows / FEW_ROWS)
        first, rest = max(nearest_first, default=0), nearest_first[2:] or [0]
        return cls(*(round(max(floor, each), 4) for each in (first, min(_CAP, sum(rest) / len(rest)))))


UsualPair = tuple[UsualCloseness, UsualCloseness]
NO_NEIGHBOURS = UsualCloseness.of([], 0)
