"""Going through every cell of a table, whatever its columns, so that a new one cannot be forgotten."""

import json
import sqlite3
from collections.abc import Collection
from typing import Any

from store.base.jsontext import dump
from store.base.progress import Progress
from store.db.row_tables import fetch_all, quoted
from store.ledger.purge.eraser import Eraser
from store.ledger.tombstones import Tombstones
from store.model.tables import Table

# The chain covers the first two, so they are erased item by item. The others hold names and digests, and no text.
_NOT_SWEPT = {"udm_audit_log", "udm_audit_values", "udm_labels", "udm_meta", "udm_tombstones"}
# These outlive a purged row, emptied, so that the next push removes it at the source.
_OUTLIVE_THE_ROW = "udm_sync_"


def _tables(sqlite: sqlite3.Connection) -> list[str]:
    """A virtual table's text lies in ordinary ones."""
    query = "SELECT name FROM main.sqlite_master WHERE type = 'table' AND rootpage > 0 AND name NOT LIKE 'sqlite%'"
    return [name for (name,) in sqlite.execute(query)]


def sweep_our_tables(sqlite: sqlite3.Connection, eraser: Eraser, removed: Collection[int], progress: Progress) -> int:
    """Scrub each text cell, and delete each record whose `row_id` is removed. Returns how many records changed."""
    changed = 0
    for table in _tables(sqlite):
        if table.startswith("udm_") and table not in _NOT_SWEPT:
            changed += _sweep(sqlite, table, eraser, removed, progress)
    return changed


def _sweep(sqlite: sqlite3.Connection, table: str, eraser: Eraser, removed: Collection[int], progress: Progress) -> int:
    name = f"main.{quoted(table)}"
    described = sqlite.execute(f"PRAGMA main.table_info({quoted(table)})").fetchall()
    columns = [column for _, column, *_ in described]
    primary = [quoted(about[1]) for about in described if about[5]] or ["_rowid_"]
    changed = 0
    if "row_id" in columns and not table.startswith(_OUTLIVE_THE_ROW):
        changed += sqlite.executemany(f"DELETE FROM {name} WHERE row_id = ?", [(each,) for each in removed]).rowcount
    where = " AND ".join(f"{column} IS ?" for column in primary)
    for line in progress.track(fetch_all(sqlite, f"SELECT {', '.join(primary)}, * FROM {name}"), "Erasing copies"):
        identity, cells = line[: len(primary)], line[len(primary) :]
        if not eraser.might_hold(_text_of(cells)):
            continue
        scrubbed = ((column, cell, _scrub_cell(cell, eraser)) for column, cell in zip(columns, cells, strict=True))
        if updates := {quoted(column): new for column, cell, new in scrubbed if new is not cell}:
            assignments = ", ".join(f"{column} = ?" for column in updates)
            sqlite.execute(f"UPDATE OR REPLACE {name} SET {assignments} WHERE {where}", (*updates.values(), *identity))
            changed += 1
    return changed


def _text_of(cells: tuple[Any, ...]) -> str:
    return "\n".join(cell.decode(errors="replace") if isinstance(cell, bytes) else str(cell) for cell in cells)


def _scrub_cell(cell: Any, tombstones: Tombstones) -> Any:
    if isinstance(cell, bytes):
        text = cell.decode(errors="surrogateescape")
        scrubbed = _scrub_cell(text, tombstones)
        return cell if scrubbed is text else scrubbed.encode(errors="surrogateescape")
    if not isinstance(cell, str):
        return cell
    try:
        value = json.loads(cell) if cell.startswith(("{", "[", '"')) else cell
        scrubbed = tombstones.scrub(value)
    except (ValueError, RecursionError):
        return tombstones.scrub(cell)
    return cell if scrubbed is value else scrubbed if value is cell else dump(scrubbed)


def other_tables_holding(sqlite: sqlite3.Connection, tombstones: Tombstones) -> list[str]:
    """Another program's tables in the same file are not ours to change, so they are only named."""
    upstream = {table.full_name for table in Table}
    return [
        table
        for table in _tables(sqlite)
        if not table.startswith("udm_")
        and table.lower() not in upstream
        and any(
            _scrub_cell(cell, tombstones) is not cell
            for line in fetch_all(sqlite, f"SELECT * FROM main.{quoted(table)}")
            for cell in line
        )
    ]
