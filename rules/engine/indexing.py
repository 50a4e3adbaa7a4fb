"""Building the rules' indexes while rows may change, and keeping them in step afterwards."""

import threading
from collections import Counter
from collections.abc import Iterable, Sequence

from rules.base.context import Context, Index
from rules.base.rule import Rule
from rules.engine.pacing import paced
from rules.engine.state import State
from store.base.progress import Progress
from store.model.rows import Row, RowChange
from store.model.tables import Table


class RowCounts(Index):
    """By table, and by whether they came from another tool."""

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.counts: Counter[tuple[Table, bool]] = Counter()

    def add(self, row: Row) -> None:
        self.counts[row.table, row.origin.is_foreign] += 1

    def remove(self, row: Row) -> None:
        self.counts[row.table, row.origin.is_foreign] -= 1


class Indexing:
    def __init__(self, context: Context, state: State) -> None:
        self._context = context
        self._state = state
        self._building = threading.RLock()
        # The changes that the indexes being built have not seen.
        self._missed: list[Sequence[RowChange]] | None = None

    def is_ready(self, rule: Rule) -> bool:
        return all(kind in self._context.indexes for kind in rule.needs)

    def build(self, kinds: Iterable[type[Index]], progress: Progress | None) -> None:
        """Those that take rows one at a time share a pass, so that each text is read once."""
        progress = paced(progress, len(self._context.rows))
        with self._building:
            wanted = [kind for kind in dict.fromkeys(kinds) if kind not in self._context.indexes]
            plain = [kind for kind in wanted if kind.build is Index.build]
            for group in filter(None, [plain, *([kind] for kind in wanted if kind not in plain)]):
                self._build(group, progress)

    def _build(self, kinds: list[type[Index]], progress: Progress) -> None:
        progress.step("Indexing rows")
        with self._state.in_turn():
            by_id, self._missed = self._context.rows.copy(), []
        try:
            rows = [by_id[row_id] for row_id in progress.track(sorted(by_id), "Indexing rows")]
            indexes = [kind(self._context) for kind in kinds]
            if len(indexes) == 1:
                indexes[0].build(rows, progress)
            else:
                for row in progress.track(rows, "Indexing rows"):
                    for index in indexes:
                        index.add(row)
            with self._state.in_turn():
                for kind, index in zip(kinds, indexes, strict=True):
                    for changes in self._missed:
                        _take_out(index, changes)
                        _put_in(index, changes)
                    self._context.indexes[kind] = index
        finally:
            self._missed = None

    def note(self, changes: Sequence[RowChange]) -> None:
        """Keep real changes for the indexes that are being built."""
        if (missed := self._missed) is not None:
            missed.append(changes)

    def take_out(self, changes: Sequence[RowChange]) -> dict[type[Index], set[int]]:
        """Remove the rows as they were. It returns, by index, the rows that may be affected."""
        return {kind: _take_out(index, changes) for kind, index in self._context.indexes.items()}

    def put_in(self, changes: Sequence[RowChange]) -> dict[type[Index], set[int]]:
        return {kind: _put_in(index, changes) for kind, index in self._context.indexes.items()}


def _take_out(index: Index, changes: Sequence[RowChange]) -> set[int]:
    old = [change.before for change in changes if change.before]
    affected = {other for row in old for other in index.affected(row)}
    for row in old:
        index.remove(row)
    return affected


def _put_in(index: Index, changes: Sequence[RowChange]) -> set[int]:
    new = [change.after for change in changes if change.after]
    for row in new:
        index.add(row)
    return {other for row in new for other in index.affected(row)}
