"""Writing rows with their ids, labels and decisions. Plain SQL, since an import writes 100,000 at a time."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict, replace

from store.base.jsontext import digest, dump
from store.db.identity import key_mark
from store.db.memory import mention_lines
from store.db.row_tables import RowTable, Written
from store.model.decisions import DecisionChange
from store.model.provenance import Origin
from store.model.rows import Row, RowChange, Values
from store.model.tables import Table


def _as_stored(row: Row, values: Values) -> Row:
    """A column's type may turn "007" into 7. That is no write from outside, so the label follows."""
    labels = {name: replace(row.labels[name], digest=digest(values.get(name))) for name in row.human_fields}
    return replace(row, values=values, labels={**row.labels, **labels})


class RowWriter:
    def __init__(self, sqlite: sqlite3.Connection) -> None:
        self._sqlite = sqlite
        self._tables = {table: RowTable(sqlite, table) for table in Table}
        self._last_origin: tuple[Origin | None, str] = (None, "")
        # The locators that we wrote, which the triggers note like anyone's.
        self.touched: defaultdict[Table, list[str]] = defaultdict(list)

    def write(self, change: RowChange, entry_id: int) -> RowChange:
        """Returns the change as it really happened, with the spelling that the old cells had."""
        before, after, spelling = change.before, change.after, change.spelling or {}
        old_spelling = None
        written: Written | None = None
        if before is not None:
            table = self._tables[before.table]
            [(locator,)] = self._sqlite.execute("SELECT locator FROM udm_rows WHERE id = ?", (before.id,))
            self.touched[before.table].append(locator)
            old_spelling = table.spelling(locator, before.values) or None
            self._sqlite.execute("DELETE FROM udm_labels WHERE row_id = ?", (before.id,))
            self._sqlite.execute("DELETE FROM udm_mentions WHERE row_id = ?", (before.id,))
            if after is not None and after.table is before.table:
                written = table.update(locator, before.values, after.values, spelling)
            else:
                table.delete(locator)
        if after is None:
            self._sqlite.execute("DELETE FROM udm_rows WHERE id = ?", (change.row.id,))
            return replace(change, spelling=old_spelling)
        if written is None:
            written = self._insert(after, change)
        if written.values is not after.values:
            after = _as_stored(after, written.values)
        self._record(after, written, entry_id)
        return RowChange(before, after, change.reason, old_spelling)

    def _insert(self, row: Row, change: RowChange) -> Written:
        """Someone else's table may issue ids. A moved row gets a new one, and an undo the old one if it is free."""
        table, spelling = self._tables[row.table], change.spelling or {}
        if change.before is None or change.spelling is not None:
            with suppress(sqlite3.IntegrityError):
                return table.insert(row.values, spelling)
        return table.insert(table.without_own_ids(row.values), table.without_own_ids(spelling))

    def _record(self, row: Row, written: Written, entry_id: int) -> None:
        if row.origin is not self._last_origin[0]:
            self._last_origin = (row.origin, dump(row.origin.to_json()))
        scope = row.assigned_scope and dump(asdict(row.assigned_scope))
        identity = (row.id, row.table.value, key_mark(row.key), str(written.locator), row.digest, entry_id)
        self._sqlite.execute(
            "REPLACE INTO udm_rows (id, table_name, key, locator, digest, entry_id, layout, origin, scope) "
            "VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (*identity, written.layout, self._last_origin[1], scope),
        )
        for column, label in row.labels.items():
            self._sqlite.execute(
                'REPLACE INTO udm_labels (row_id, field, digest, "by", timestamp) VALUES (?, ?, ?, ?, ?)',
                (row.id, column, label.digest, label.by, label.timestamp),
            )
        if lines := mention_lines(row):
            self._sqlite.executemany("REPLACE INTO udm_mentions (key_hash, row_id) VALUES (?, ?)", lines)
        self.touched[row.table].append(str(written.locator))

    def write_decisions(self, changes: Iterable[DecisionChange]) -> None:
        for change in changes:
            self._sqlite.execute("DELETE FROM udm_decisions WHERE subject = ?", (change.decision.subject,))
            if change.after:
                self._sqlite.execute(
                    "INSERT INTO udm_decisions VALUES (?, ?)", (change.after.subject, dump(change.after.to_json()))
                )
