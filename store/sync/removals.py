"""What the log says about rows that people removed and values that they set."""

import json
from bisect import bisect_right
from itertools import takewhile
from typing import Any, NamedTuple

from sqlmodel import Session, col, select

from store.jsontext import digest
from store.log import reading
from store.log.chain import as_entry
from store.log.entries import TRANSFER_ACTIONS, Entry
from store.rows import Row
from store.schema.core import EntryRecord
from store.store import Store
from store.sync.bases import Bases


class Removal(NamedTuple):
    entry: Entry
    row: Row


class Removals:
    """Follows the log, reading only the entries that it has not seen."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._last_entry = 0
        self._first: Entry | None = None
        # For each import or pull that added rows: its entry, and the id of its first row.
        self._arrivals: list[tuple[int, int]] = []

    def catch_up(self) -> tuple[bool, list[Removal]]:
        """Whether the removals returned earlier are void, which a purge makes them, and those that are new."""
        if int(self._store.memory.meta.get("last_entry", 0)) == self._last_entry:
            return False, []
        with self._store.reading() as session:
            entries = _entries_after(session, self._last_entry)
            void = bool(self._last_entry) and any(entry.action == "purge" for entry in entries)
            if void:
                entries, self._arrivals = _entries_after(session, 0), []
            self._last_entry = int(self._store.memory.meta.get("last_entry", 0))
            self._arrivals += [(each.id, each.detail["first_row"]) for each in entries if "first_row" in each.detail]
            decisions = [each for each in entries if each.detail.get("removed") and each.action not in TRANSFER_ACTIONS]
            self._first = self._first or next(iter(decisions), None)
            return void, [
                Removal(entry, change.row)
                for entry in decisions
                for change in reading.changes_of(self._store, entry.id).rows
                if change.after is None
            ]

    def may_have_come_back(self, row: Row) -> bool:
        """A quick test that most rows fail: it came after the first removal."""
        return self._first is not None and self._arrived_after(row, self._first)

    def came_after(self, row: Row, removal: Removal) -> bool:
        """True when `row` came from outside after the removal: not one that stayed, was restored or was typed in."""
        return row.id > removal.row.id and self._arrived_after(row, removal.entry) and not self._was_typed_in(row)

    def _arrived_after(self, row: Row, entry: Entry) -> bool:
        memory = self._store.memory
        if (placement := memory.placements.get(row.id)) is None:
            return False
        if placement.digest is None:
            return row.id in memory.unrecorded or row.id > entry.detail.get("highest_id", 0)
        at = bisect_right(self._arrivals, entry.id, key=lambda arrival: arrival[0])
        if (placement.entry_id or 0) <= entry.id or at == len(self._arrivals):
            return False
        return row.id >= self._arrivals[at][1]

    def _was_typed_in(self, row: Row) -> bool:
        entries = reading.entries(self._store, row.id)
        if not entries or entries[0].action in TRANSFER_ACTIONS:
            return False
        return any(each.before is None for each in reading.changes_of(self._store, entries[0].id, row_id=row.id).rows)


def _entries_after(session: Session, entry_id: int) -> list[Entry]:
    query = select(EntryRecord).where(col(EntryRecord.id) > entry_id).order_by(col(EntryRecord.id))
    return [as_entry(record) for record in session.exec(query)]


def human_change(store: Store, row: Row, column: str) -> tuple[Any, Any] | None:
    """The value that a person replaced and the one that they set, for the label on this field. None if not logged."""
    label = row.labels[column]
    with store.reading():
        for change in Bases(store.sqlite, store.memory).history(row.id):
            before, after = change.before, change.after
            is_new = after and after.labels.get(column) == label != (before and before.labels.get(column))
            if after and is_new and digest(after.values.get(column)) == label.digest:
                return before and before.values.get(column), after.values.get(column)
    return None


def absorbed_by(bases: Bases, survivor: int) -> set[int]:
    """The rows that merges folded into this one. An entry lists them straight after their survivor."""
    absorbed = set()
    for entry_id, position, detail in bases.sqlite.execute(
        "SELECT v.entry_id, v.position, e.detail FROM udm_audit_values v JOIN udm_audit_log e ON e.id = v.entry_id "
        "WHERE v.row_id = ? AND +v.kind = 'row'",
        (survivor,),
    ).fetchall():
        if "merge" not in json.loads(detail).get("ops", ()):
            continue
        query = "SELECT kind, row_id FROM udm_audit_values WHERE entry_id = ? AND position > ? ORDER BY position"
        following = bases.sqlite.execute(query, (entry_id, position))
        absorbed |= {row_id for _, row_id in takewhile(lambda item: item[0] == "removal", following)}
    return absorbed
