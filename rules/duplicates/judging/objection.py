"""What a guard returns."""

from typing import NamedTuple

from rules.duplicates.judging.pair import Pair
from store.model.tables import Table


class Objection(NamedTuple):
    reason: str
    # The rows are about one thing, and cannot both be true.
    is_conflict: bool = False


def against(one: str, other: str, *, is_conflict: bool = False) -> Objection:
    return Objection(f"{one[:40]} against {other[:40]}", is_conflict)


def is_standing(pair: Pair) -> bool:
    """Two things that happened can both be true, unless they are one occasion."""
    return pair.same_start or Table.HISTORY not in (pair.a.table, pair.b.table)
