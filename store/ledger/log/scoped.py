"""The log under a scope. Every view of the log reads through here, so that all withhold the same."""

from collections.abc import Iterable
from dataclasses import replace

from store.base.errors import UdmError
from store.db.store import Store
from store.ledger.log import reading
from store.ledger.log.entries import EntryChanges
from store.model.addresses import ids_in
from store.model.decisions import DecisionChange
from store.model.lens import Lens
from store.model.rows import Row, RowChange
from store.model.tables import Table


def changes_in_scope(
    store: Store,
    lens: Lens,
    entry_id: int,
    *,
    row_id: int | None = None,
    limit: int | None = None,
    words: Iterable[str] = (),
) -> tuple[EntryChanges, int]:
    """An entry's changes, and how many were withheld. A row must have been in scope then, and be in it still."""
    changes = reading.changes_of(store, entry_id, row_id=row_id, limit=limit, words=words)
    if not lens.restricted:
        return changes, 0

    def sees(*rows: Row | None) -> bool:
        return all(row is not None and lens.sees(row.scope) for row in rows)

    def shows_row(change: RowChange) -> bool:
        # The change that brought a row into the scope is shown only if it did nothing else.
        before = change.before if change.before and (change.fields or not change.after) else change.row
        return sees(before, change.row, _latest(store, change.row.id))

    def shows_decision(change: DecisionChange) -> bool:
        # An undo repeats the reason, which was written at the time of the entry that first made the decision.
        named, made = change.decision.rows, reading.first_made(store, change.decision) or entry_id
        return bool(named) and all(sees(_latest(store, each), _as_of(store, each, made)) for each in named)

    rows, decisions = list(filter(shows_row, changes.rows)), list(filter(shows_decision, changes.decisions))
    withheld = len(changes.rows) + len(changes.decisions) - len(rows) - len(decisions)
    return replace(changes, rows=rows, decisions=decisions), withheld


def _latest(store: Store, row_id: int) -> Row | None:
    """The row as it is, or as it last was."""
    return store.memory.rows.get(row_id) or next(
        (each.row for _, each in reading.row_changes(store, row_id)[::-1]), None
    )


def _as_of(store: Store, row_id: int, entry_id: int) -> Row | None:
    """The row as that entry found it."""
    later = (change.before or change.after for at, change in reading.row_changes(store, row_id) if at >= entry_id)
    return next(later, None) or _latest(store, row_id)


def find_logged(store: Store, lens: Lens, address: str) -> list[int]:
    """The ids of the rows in scope that TABLE/KEY or TABLE/@ID once named, such as a deleted or a renamed one."""
    name, _, key = address.partition("/")
    table = Table.parse(name)
    by_id = ids_in(address)

    def was_named(row_id: int, entry_id: int) -> bool:
        changes, _ = changes_in_scope(store, lens, entry_id, row_id=row_id)
        states = (row for change in changes.rows for row in (change.before, change.after) if row)
        is_purged = bool(by_id and changes.purged and not lens.restricted)
        return is_purged or any(row.table is table and (by_id or row.key == key) for row in states)

    found = [
        row_id
        for row_id in by_id or reading.once_keyed(store, key)
        if any(was_named(row_id, entry.id) for entry in reading.entries(store, row_id))
    ]
    if not found:
        raise UdmError(f"There is no row {address}, and the log holds none.")
    return found
