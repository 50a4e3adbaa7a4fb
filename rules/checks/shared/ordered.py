"""Groups of row ids that stay in order, whatever the order in which they came."""

from bisect import insort
from collections.abc import Hashable, Sequence
from typing import Generic, TypeVar

Name = TypeVar("Name", bound=Hashable)


class OrderedGroups(Generic[Name]):
    def __init__(self) -> None:
        self._groups: dict[Name, list[int]] = {}

    def add(self, name: Name, row_id: int) -> None:
        insort(self._groups.setdefault(name, []), row_id)

    def remove(self, name: Name, row_id: int) -> None:
        self._groups[name].remove(row_id)
        if not self._groups[name]:
            del self._groups[name]

    def __getitem__(self, name: Name) -> Sequence[int]:
        return self._groups.get(name, ())

    def __contains__(self, name: Name) -> bool:
        return name in self._groups

    def names(self) -> list[Name]:
        return list(self._groups)
