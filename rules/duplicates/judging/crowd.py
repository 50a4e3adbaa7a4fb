"""How close a row's neighbours come. Within a dense topic, closeness means less."""

from collections.abc import Sequence
from typing import NamedTuple, Self

# The floor keeps a store of a few rows from making every pair stand out, and the cap keeps many wordings of one fact
# from hiding each other.
_FLOOR, _CAP = 0.3, 0.65


class Crowd(NamedTuple):
    first: float
    second: float
    # The mean of the neighbours after those two, which may be the row's own duplicates.
    usual: float

    @classmethod
    def of(cls, nearest_first: Sequence[float]) -> Self:
        first, second, *_ = *nearest_first[:2], 0, 0
        rest = nearest_first[2:] or [0]
        return cls(*(round(max(_FLOOR, each), 4) for each in (first, second, min(_CAP, sum(rest) / len(rest)))))

    def rival(self, closeness: float) -> float:
        """The nearest neighbour other than the one at `closeness`."""
        return min(0.8, self.second if closeness > self.first - 0.001 else self.first)


Crowds = tuple[Crowd, Crowd]
ALONE = Crowd.of([])
