"""What the log says about rows that people removed and values that they set."""

from typing import NamedTuple

from store.db.store import Store
from store.ledger.log import reading
from store.ledger.log.entries import TRANSFER_ACTIONS, Entry
from store.model.rows import Row


class Removal(NamedTuple):
    entry: Entry
    row: Row

    def precedes(self, row: Row) -> bool:
        """Ids only grow, so this is false for a row that was there at the time, such as a merge's survivor."""
        return row.id > int(self.entry.detail.get("highest_id", row.id))


class Removals:
    """Follows the log, reading only the entries that it has not seen."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._last_entry = 0

    def catch_up(self) -> tuple[bool, list[Removal]]:
        """Whether the removals returned earlier are void, which a purge makes them, and those that are new."""
        if int(self._store.memory.meta.get("last_entry", 0)) == self._last_entry:
            return False, []
        with self._store.snapshot():
            entries = reading.entries(self._store, after=self._last_entry)
            void = bool(self._last_entry) and any(entry.action == "purge" for entry in entries)
            if void:
                entries = reading.entries(self._store)
            self._last_entry = int(self._store.memory.meta.get("last_entry", 0))
            decisions = [each for each in entries if each.detail.get("removed") and each.action not in TRANSFER_ACTIONS]
            return void, [
                Removal(entry, change.row)
                for entry in decisions
                for change in reading.changes_of(self._store, entry.id).rows
                if change.after is None
            ]


def came_from_outside(store: Store, row: Row) -> bool:
    """False for a row that a person added or approved, also while that is only a preview."""
    # Plain SQL, since it runs once for each row that looks like a removed one.
    query = (
        "SELECT e.action, json_type(v.payload, '$.before') FROM udm_audit_values v "
        "JOIN udm_audit_log e ON e.id = v.entry_id WHERE v.row_id = ? AND +v.kind = 'row' ORDER BY v.entry_id LIMIT 1"
    )
    with store.snapshot() as sqlite:
        action, before = sqlite.execute(query, (row.id,)).fetchone() or (None, None)
    return row.id in store.memory.rows and (before != "null" or action in TRANSFER_ACTIONS)
