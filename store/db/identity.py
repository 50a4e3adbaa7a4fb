"""Giving each row of the three tables the id that it had before.

Keys may be blank or repeated, rowids shift in a VACUUM, and other programs write to the file. So a row is
recognised by its key where that is enough, and otherwise by its content or its place. The answer goes into the
temporary table `found`, so that it takes neither memory nor a write to the store. Plain SQL: it may be a million rows.
"""

import sqlite3
import zlib
from collections import defaultdict
from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

from store.base.jsontext import as_text
from store.base.progress import Progress
from store.db.cells import text_of
from store.db.row_tables import RowTable
from store.model.rows import Values, values_digest
from store.model.tables import Table

# A blank locator, here and in udm_rows, is that of a row which another program has deleted.
TEMPORARY_TABLES = """
CREATE TEMP TABLE found (id INTEGER PRIMARY KEY, table_name TEXT, key TEXT, locator TEXT);
CREATE INDEX temp.found_key ON found (key);
CREATE INDEX temp.found_table ON found (table_name);
CREATE TEMP TABLE found_mentions (key_hash INTEGER, row_id INTEGER, PRIMARY KEY (key_hash, row_id)) WITHOUT ROWID;
CREATE TEMP TABLE lines (key TEXT, locator TEXT);
CREATE TEMP TABLE records (id INTEGER PRIMARY KEY, key TEXT);
"""
_TOUCHED = "SELECT locator FROM udm_touched WHERE table_name = :table"
_UNMATCHED = "locator NOT IN (SELECT locator FROM found WHERE table_name = :table)"


class _Record(NamedTuple):
    """A line of udm_rows."""

    id: int
    key: str
    locator: str
    digest: str | None
    layout: str | None


def key_mark(key: object) -> str:
    """A key as udm_rows holds it."""
    text = text_of(key) if isinstance(key, bytes) else as_text(key)
    return text if text.isascii() else text.encode(errors="backslashreplace").decode()


def provisional_id(issued: int, table_name: str, locator: str) -> int:
    """A row that we have not recorded goes by its rowid, so its id is the same each time the file is read."""
    is_rowid = locator.isdecimal() and 0 < int(locator) < 2**40
    place = int(locator) - 1 if is_rowid else zlib.crc32(locator.encode())
    return issued + place * len(_OFFSETS) + _OFFSETS[table_name]


_OFFSETS = {table.value: offset for offset, table in enumerate(Table, 1)}


def recognise(sqlite: sqlite3.Connection, rows: RowTable, issued: int, progress: Progress, *, scan: bool) -> None:
    """Add to `found` the table's rows and records: all of them in a `scan`, else those that udm_touched concerns."""
    names = {"table": rows.table.value, "issued": issued}
    lines = _gather(sqlite, rows, progress, scan=scan)
    elsewhere = "SELECT 1 FROM udm_rows r WHERE r.key = l.key AND +r.table_name = :table AND r.id NOT IN known"
    sqlite.execute(
        "WITH known AS (SELECT id FROM records) INSERT INTO found SELECT k.id, :table, key, l.locator "
        "FROM (SELECT key, locator FROM lines GROUP BY key HAVING count(*) = 1) l "
        "JOIN (SELECT key, id FROM records GROUP BY key HAVING count(*) = 1) k USING (key) "
        f"WHERE {'1' if scan else f'NOT EXISTS ({elsewhere})'} ORDER BY k.id",
        names,
    )
    progress.step("Matching rows")
    sqlite.execute("DELETE FROM records WHERE id IN (SELECT id FROM found)")
    sqlite.executemany("INSERT INTO found VALUES (?, ?, ?, ?)", list(_match_the_rest(sqlite, rows, progress)))
    sqlite.execute("INSERT OR IGNORE INTO found SELECT id, :table, key, '' FROM records", names)
    matched = "SELECT count(*) FROM found WHERE table_name = :table AND locator != ''"
    # Two locators that are no rowids can lead to one id. The later row then takes the table's next one.
    for shift in count(0, len(Table)):
        if sqlite.execute(matched, names).fetchone()[0] >= lines:
            break
        sqlite.execute(
            "INSERT OR IGNORE INTO found SELECT provisional_id(:issued, :table, locator) + :shift, :table, key, "
            f"locator FROM lines WHERE {_UNMATCHED}",
            names | {"shift": shift},
        )
    sqlite.execute("DELETE FROM lines")
    sqlite.execute("DELETE FROM records")


def _gather(sqlite: sqlite3.Connection, rows: RowTable, progress: Progress, *, scan: bool) -> int:
    """Fill `lines` and `records` with what is to be matched. Returns the number of lines."""
    names = {"table": rows.table.value}
    keys = sqlite.execute(rows.select_keys(None if scan else _TOUCHED), names)
    lines = 0
    while batch := keys.fetchmany(2000):
        progress.step(f"Reading {rows.table} rows")
        sqlite.executemany("INSERT INTO lines VALUES (?, ?)", [(key_mark(key), locator) for key, locator in batch])
        lines += len(batch)
    fill = "INSERT OR IGNORE INTO records SELECT id, key FROM udm_rows r WHERE +table_name = :table"
    if scan:
        sqlite.execute(fill, names)
        return lines
    sqlite.execute(f"{fill} AND locator IN ({_TOUCHED})", names)
    # INSERT OR REPLACE deletes the row that had the key without running a trigger.
    sqlite.execute(
        f"{fill} AND key IN (SELECT key FROM lines UNION SELECT key FROM udm_rows WHERE id IN "
        "(SELECT namesake FROM udm_touched WHERE table_name = :table)) "
        f"AND (locator = '' OR NOT EXISTS (SELECT 1 FROM {rows.name} t WHERE {rows.lies_at('r.locator')}))",
        names,
    )
    return lines


def _match_the_rest(
    sqlite: sqlite3.Connection, rows: RowTable, progress: Progress
) -> Iterator[tuple[int, str, str, str]]:
    """Lines of `found` for the records that their key alone does not place."""
    query = "SELECT id, r.key, locator, digest, layout FROM records CROSS JOIN udm_rows r USING (id)"
    if not (records := list(map(_Record._make, sqlite.execute(query)))):
        return
    query = (
        f"SELECT locator, key FROM lines WHERE {_UNMATCHED} AND (key IN (SELECT key FROM records) "
        "OR locator IN (SELECT locator FROM records CROSS JOIN udm_rows USING (id)))"
    )
    keys: dict[str, str] = dict(sqlite.execute(query, {"table": rows.table.value}))
    groups: dict[str, tuple[list[str], list[_Record]]] = defaultdict(lambda: ([], []))
    for locator, key in keys.items():
        groups[key][0].append(locator)
    for record in records:
        groups[record.key][1].append(record)
    known: dict[str, _Record] = {}
    for locators, sharing in progress.track(groups.values(), "Matching rows"):
        known |= _tell_apart(rows, locators, sharing) if locators and sharing else {}
    taken = {record.id for record in known.values()}
    for record in records:
        if record.id not in taken and record.locator in keys and record.locator not in known:
            values = rows.values(rows.read_one(record.locator), record.layout)
            if _differs_only_in_key(values, record):
                known[record.locator], keys[record.locator] = record, key_mark(values.get("key"))
    yield from ((record.id, rows.table.value, keys[locator], locator) for locator, record in known.items())


def _tell_apart(rows: RowTable, locators: list[str], records: list[_Record]) -> dict[str, _Record]:
    """Among rows that share a key: by content and place, then by content, then by place."""
    layouts = {record.layout for record in records}
    digests = {
        locator: {values_digest(rows.values(rows.read_one(locator), layout)) for layout in layouts}
        for locator in locators
    }
    # A VACUUM shifts rows and keeps their order, which is all that tells equal ones apart.
    last_first = sorted(records, key=lambda record: (len(record.locator), record.locator), reverse=True)
    known: dict[str, _Record] = {}
    for by_content, by_place in ((True, True), (True, False), (False, True)):
        taken = {record.id for record in known.values()}
        waiting: dict[tuple[str | None, str | None], list[_Record]] = defaultdict(list)
        for record in last_first:
            if record.id not in taken:
                waiting[record.digest if by_content else None, record.locator if by_place else None].append(record)
        for locator, contents in digests.items():
            for content in contents:
                matches = waiting.get((content if by_content else None, locator if by_place else None))
                if matches and locator not in known:
                    known[locator] = matches.pop()
    return known


def _differs_only_in_key(values: Values, record: _Record) -> bool:
    keys = (record.key, record.key or None, values.get("key"))
    return any(record.digest == values_digest({**values, "key": key}) for key in keys)
