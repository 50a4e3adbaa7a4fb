"""Reading the file into memory, and giving each row the id that it had before.

Keys may be blank or repeated, rowids shift in a VACUUM, and other programs write to the file. So a row is
recognised by its key where that is enough, and otherwise by its content or its place.
"""

import gc
import json
import sqlite3
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

from store.base.jsontext import as_text
from store.base.progress import Progress
from store.db.memory import Memory, Placement
from store.db.row_tables import Locator, RowTable
from store.model.decisions import Decision
from store.model.provenance import HumanLabel, Origin
from store.model.rows import Row, default_label, values_digest
from store.model.scope import Scope
from store.model.tables import Table

_NO_LABELS: dict[str, HumanLabel] = {}
_MANY_OBJECTS = 50_000


class _Record(NamedTuple):
    """A line of udm_rows."""

    id: int
    key: str
    locator: str
    digest: str | None
    entry_id: int | None
    layout: str | None
    origin: str | None
    scope: str | None


@dataclass(frozen=True)
class FileContents:
    """What one short read transaction copies out. Decoding it takes longer and holds no lock."""

    tables: dict[Table, RowTable]
    cells: dict[Table, list[tuple[Any, ...]]]
    records: dict[Table, list[tuple[Any, ...]]]
    labels: list[tuple[Any, ...]]
    decisions: list[tuple[str]]
    meta: dict[str, str]


@contextmanager
def collector_paused() -> Iterator[None]:
    """Rows hold no cycles, yet the garbage collector would spend half of a large load looking for some."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if gc.get_count()[0] > _MANY_OBJECTS:
            gc.freeze()
        if was_on:
            gc.enable()


def read_contents(sqlite: sqlite3.Connection) -> FileContents:
    tables = {table: RowTable(sqlite, table) for table in Table}
    records = f"SELECT {', '.join(_Record._fields)} FROM udm_rows WHERE table_name = ?"
    return FileContents(
        tables,
        {table: reader.read() for table, reader in tables.items()},
        {table: sqlite.execute(records, (table.value,)).fetchall() for table in Table},
        sqlite.execute('SELECT row_id, field, digest, "by", timestamp FROM udm_labels').fetchall(),
        sqlite.execute("SELECT decision FROM udm_decisions").fetchall(),
        dict(sqlite.execute("SELECT name, value FROM udm_meta").fetchall()),
    )


def key_mark(key: object) -> str:
    """A key as udm_rows holds it."""
    text = key.decode(errors="surrogateescape") if isinstance(key, bytes) else as_text(key)
    return text if text.isascii() else text.encode(errors="backslashreplace").decode()


def build_memory(contents: FileContents, file_name: str, progress: Progress) -> Memory:
    issued = int(contents.meta.get("highest_id", 0))
    memory = Memory(meta=contents.meta, highest_id=issued)
    decisions = (Decision.from_json(json.loads(text)) for (text,) in contents.decisions)
    memory.decisions = {decision.subject: decision for decision in decisions}
    labels: dict[int, dict[str, HumanLabel]] = defaultdict(dict)
    for row_id, column, *label in contents.labels:
        labels[row_id][column] = HumanLabel(*label)

    for offset, table in enumerate(Table):
        reader, lines = contents.tables[table], contents.cells[table]
        records = contents.records[table]
        known = _recognise(reader, lines, records, progress)
        in_file = Origin(default_label(table), source=file_name)
        found: list[tuple[Row, Placement]] = []
        for line, record in zip(progress.track(lines, f"Reading {table} rows"), known, strict=True):
            locator = line[0]
            if record is None:
                row = Row(_provisional_id(issued, locator, offset), table, reader.values(line[1:]), in_file)
                found.append((row, Placement(locator, None, None)))
                memory.unrecorded.add(row.id)
                continue
            row_id, key, recorded_locator, digest, entry_id, layout, origin, scope = record
            values = reader.values(line[1:], layout)
            scope = Scope(**json.loads(scope)) if scope else None
            row = Row(
                row_id, table, values, _origin(origin) if origin else in_file, labels.get(row_id, _NO_LABELS), scope
            )
            found.append((row, Placement(locator, digest, entry_id)))
            if recorded_locator != str(locator) or (key != values.get("key") and key != key_mark(values.get("key"))):
                memory.unrecorded.add(row_id)
        memory.load(found)
        memory.vanished |= {record[0]: f"{table}/{record[1]}" for record in records if record[0] not in memory.rows}
    return memory


def _provisional_id(issued: int, locator: Locator, table_offset: int) -> int:
    """A row that we have not recorded goes by its rowid, so its id is the same each time the file is read."""
    place = locator if isinstance(locator, int) and 0 < locator < 2**40 else 1 + zlib.crc32(str(locator).encode())
    return issued + (place - 1) * len(Table) + table_offset + 1


@lru_cache(maxsize=64)
def _origin(text: str) -> Origin:
    return Origin.from_json(json.loads(text))


def _recognise(
    reader: RowTable, lines: list[tuple[Any, ...]], records: list[tuple[Any, ...]], progress: Progress
) -> list[tuple[Any, ...] | None]:
    """For each line, its record if it has one."""
    if not records:
        return [None] * len(lines)
    progress.step("Matching rows")
    at = reader.columns.index("key") + 1 if "key" in reader.columns else None
    cells = [line[at] for line in lines] if at else [None] * len(lines)
    keys = [key if type(key) is str and key.isascii() else key_mark(key) for key in cells]
    progress.step("Matching rows")
    by_key = {record[1]: record for record in records}
    if len(by_key) == len(records) == len(keys) and by_key.keys() == set(keys):
        return [by_key[key] for key in keys]

    counts = (Counter(keys), Counter(record[1] for record in records))
    shared = {key for counted in counts for key, count in counted.items() if count > 1}
    sharing: dict[str, tuple[list[tuple[Any, ...]], list[_Record]]] = {key: ([], []) for key in shared}
    known: dict[Locator, tuple[Any, ...]] = {}
    for line, key in zip(progress.track(lines, "Matching rows"), keys, strict=True):
        if key in shared:
            sharing[key][0].append(line)
        elif key in by_key:
            known[line[0]] = by_key[key]
    for record in records:
        if record[1] in shared:
            sharing[record[1]][1].append(_Record._make(record))
    for group in progress.track(sharing.values(), "Matching rows"):
        known.update(_tell_apart(reader, *group))
    if len(known) < min(len(lines), len(records)):
        taken = {record[0] for record in known.values()}
        left = [_Record._make(record) for record in records if record[0] not in taken]
        known.update(_renamed(reader, [line for line in lines if line[0] not in known], left))
    return [known.get(line[0]) for line in lines]


def _tell_apart(reader: RowTable, lines: list[tuple[Any, ...]], records: list[_Record]) -> dict[Locator, _Record]:
    """Among rows that share a key: by content and place, then by content, then by place."""
    layouts = {record.layout for record in records}
    digests = {line[0]: {values_digest(reader.values(line[1:], layout)) for layout in layouts} for line in lines}
    # A VACUUM shifts rows and keeps their order, which is all that tells equal ones apart.
    last_first = sorted(records, key=lambda record: (len(record.locator), record.locator), reverse=True)
    known: dict[Locator, _Record] = {}
    for by_content, by_place in ((True, True), (True, False), (False, True)):
        taken = {record.id for record in known.values()}
        waiting: dict[tuple[str | None, str | None], list[_Record]] = defaultdict(list)
        for record in last_first:
            if record.id not in taken:
                waiting[record.digest if by_content else None, record.locator if by_place else None].append(record)
        for locator, contents in digests.items():
            for content in contents:
                matches = waiting.get((content if by_content else None, str(locator) if by_place else None))
                if matches and locator not in known:
                    known[locator] = matches.pop()
    return known


def _renamed(
    reader: RowTable, lines: list[tuple[Any, ...]], records: list[_Record]
) -> Iterator[tuple[Locator, _Record]]:
    """Among those left over, rows that lie where they lay and differ in nothing but the key."""
    by_place = {record.locator: record for record in records}
    for line in lines:
        if (record := by_place.get(str(line[0]))) is None:
            continue
        values = reader.values(line[1:], record.layout)
        if any(record.digest == values_digest(values | {"key": key}) for key in (record.key, record.key or None)):
            yield line[0], record
