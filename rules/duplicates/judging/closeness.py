"""How close a row's neighbours come. Within a dense topic, closeness means less."""

from collections.abc import Sequence
from typing import NamedTuple, Self

# Bounds on a row's usual closeness. The cap keeps many wordings of one fact from hiding each other.
_FLOOR, _CAP = 0.3, 0.65
# Among few rows every pair stands out, so there the floor rises towards what is usual in a full store.
FEW_ROWS = 80
_FLOOR_ALONE = 0.45


class UsualCloseness(NamedTuple):
    # That of the nearest neighbour. It only finds candidates: every row has one, so it must add nothing to a score.
    nearest: float
    # The mean of the neighbours after the nearest two, which may be the row's own duplicates.
    usual: float

    @classmethod
    def of(cls, nearest_first: Sequence[float], rows: int) -> Self:
        floor = _FLOOR + (_FLOOR_ALONE - _FLOOR) * max(0, 1 - rows / FEW_ROWS)
        nearest, rest = max(nearest_first, default=0), nearest_first[2:] or [0]
        return cls(*(round(max(floor, each), 4) for each in (nearest, min(_CAP, sum(rest) / len(rest)))))


# For each row of a pair.
UsualPair = tuple[UsualCloseness, UsualCloseness]
NO_NEIGHBOURS = UsualCloseness.of([], 0)
