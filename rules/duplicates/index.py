"""The index through which the audit and the Duplicates screen see groups."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from typing import TYPE_CHECKING

from rules.base.context import Context, Index
from rules.duplicates.decisions import KeptApart
from store.base.progress import Progress
from store.model.rows import Row

if TYPE_CHECKING:
    from rules.duplicates.graph import Graph
    from rules.duplicates.group import Group


class _Component:
    """Wordings that links connect: the reach of any change to one of them."""

    __slots__ = ("groups", "ids", "wordings")

    def __init__(self, graph: Graph, number: int) -> None:
        self.wordings = graph.component(number)
        self.ids = [row_id for each in self.wordings for row_id in graph.rows[each]]
        # By the id of each member; worked out when first asked for.
        self.groups: dict[int, Group] | None = None


class Duplicates(Index):
    """A decision reaches it as a removal and an addition of the rows decided on."""

    graph: Graph

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._components: dict[int, _Component] = {}
        self._apart = KeptApart(context.decisions)
        # The wordings that have had a copy or a link, and so may be in a group.
        self.involved: set[int] = set()
        # Moves on with every change, so that a reader who took several turns can tell that it must read again.
        self.revision = 0

    def build(self, rows: Collection[Row], progress: Progress) -> None:
        from rules.duplicates.graph import Graph

        self.context.models.load(progress, entailment=False)
        self.graph = Graph(self.context, rows, progress)
        self.involved = {number for number, copies in enumerate(self.graph.rows) if len(copies) > 1}
        self.involved.update(self.graph.duplicates)
        # Grouping here, outside the audit's lock, leaves its comparisons ready. Decisions may yet change, so the
        # groups themselves are not kept.
        for number in progress.track(self.graph.duplicates, "Grouping duplicates"):
            if len(self._component(number).wordings) > 2:
                self.groups_with(number, progress)
        self._components.clear()

    def add(self, row: Row) -> None:
        self.revision += 1
        self.graph.add(row)
        if (number := self.graph.wording.get(row.id)) is not None:
            linked = self.graph.duplicates.get(number, ())
            if linked or len(self.graph.rows[number]) > 1:
                self.involved.update((number, *linked))
                self._forget(number, *linked)

    def remove(self, row: Row) -> None:
        if (number := self.graph.wording.get(row.id)) is not None:
            self._forget(number)
        self.revision += 1
        self.graph.remove(row)

    def affected(self, row: Row) -> Iterable[int]:
        number = self.graph.wording.get(row.id)
        return self._component(number).ids if number in self.involved else ()

    def group_of(self, row: Row) -> Group | None:
        number = self.graph.wording.get(row.id)
        return self.groups_with(number).get(row.id) if number in self.involved else None

    def groups_with(self, number: int, progress: Progress | None = None) -> dict[int, Group]:
        """By row id, the groups of the component that holds this wording."""
        from rules.duplicates.grouping import groups_of

        component = self._component(number)
        if component.groups is None:
            groups = groups_of(self.graph, component.wordings, self.apart, progress or Progress())
            component.groups = {row.id: group for group in groups for row in group.rows}
        return component.groups

    @property
    def apart(self) -> KeptApart:
        if self._apart.source is not self.context.decisions:
            self._apart = KeptApart(self.context.decisions)
        return self._apart

    def _component(self, number: int) -> _Component:
        if number not in self._components:
            component = _Component(self.graph, number)
            self._components.update(dict.fromkeys(component.wordings, component))
        return self._components[number]

    def _forget(self, *numbers: int) -> None:
        for number in numbers:
            if component := self._components.get(number):
                for each in component.wordings:
                    del self._components[each]
