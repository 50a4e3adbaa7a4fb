"""The store's rows and decisions, read from the file as they are asked for. Rows come in the order of their ids.

Plain SQL: the first screen needs these, and importing SQLModel takes as long as starting Textual.
"""

import json
import threading
import zlib
from bisect import bisect_left, bisect_right
from collections.abc import Callable, ItemsView, Iterable, Iterator, Mapping, Sequence, ValuesView
from contextlib import AbstractContextManager, contextmanager
from functools import lru_cache
from itertools import accumulate, islice
from pathlib import Path
from typing import Any, NamedTuple, cast

from store.db.connection import DamagedError
from store.db.identity import key_mark
from store.db.tracking import BLOCK, Tracker
from store.model.addresses import find_row, ids_in
from store.model.decisions import Decision
from store.model.provenance import HumanLabel, Origin
from store.model.references import row_mentions
from store.model.rows import Row, default_label
from store.model.scope import Scope
from store.model.tables import Table

_PAGE = 500
_TABLES = {table.value: table for table in Table}
_LABELS = (
    'SELECT json_group_array(json_array(_rowid_, field, digest, "by", timestamp)) FROM udm_labels WHERE row_id = p.id'
)


class Placement(NamedTuple):
    """Where a row lies in the file, and how we last left it. A row from another program has no digest."""

    locator: str
    digest: str | None
    entry_id: int | None


class Memory:
    """Each call is one short read of the file as it is then. For several that must agree, use `Store.snapshot`."""

    def __init__(self, read: Callable[[], AbstractContextManager[Tracker]], path: Path) -> None:
        self._path = path
        self._read = read
        self._held = threading.local()
        self._in_file = {table: Origin(default_label(table), source=path.name) for table in Table}
        self.rows = _Rows(self)
        self.placements = _Placements(self)

    @property
    def meta(self) -> dict[str, str]:
        """Empty for a file that we have never written to."""
        if (held := getattr(self._held, "meta", None)) is not None:
            return cast(dict[str, str], held)
        with self._read() as file:
            return file.remembered("meta", lambda: dict(file.sqlite.execute("SELECT name, value FROM udm_meta")))

    @contextmanager
    def holding_meta(self) -> Iterator[None]:
        """Meanwhile this thread reads `meta` once, and holds no lock. Checks ask for it several times a row."""
        self._held.meta = self.meta
        try:
            yield
        finally:
            self._held.meta = None

    @property
    def decisions(self) -> Mapping[str, Decision]:
        """By subject."""
        with self._read() as file:
            return file.remembered("decisions", lambda: self._read_decisions(file))

    def _read_decisions(self, file: Tracker) -> Mapping[str, Decision]:
        lines = file.sqlite.execute("SELECT subject, decision FROM udm_decisions")
        with self._readable():
            return {subject: _decision(text) for subject, text in lines}

    @property
    def highest_id(self) -> int:
        with self._read() as file:
            return file.highest_id

    @property
    def vanished(self) -> dict[int, str]:
        """The names of rows that another program deleted, by id."""
        lines = self._places("SELECT id, table_name, key FROM ({})", "locator = ''")
        return {row_id: f"{table}/{key}" for row_id, table, key in lines}

    def last_entry(self, actions: Sequence[str]) -> int:
        """The id of the latest log entry of one of these actions, or 0."""
        query = f"SELECT max(id) FROM udm_audit_log WHERE action IN ({', '.join('?' * len(actions))})"
        with self._read() as file:
            return int(file.sqlite.execute(query, actions).fetchone()[0] or 0)

    def count(self, table: Table | None = None) -> int:
        return self._blocks(table)[1][-1]

    def zones(self) -> dict[object, int]:
        """What the schedule's timezone column holds, with the number of rows, in the order in which they came."""
        with self._read() as file:
            table = file.tables.get(Table.SCHEDULE)
            if table is None or "timezone" not in table.columns:
                return {}
            first = "min(_rowid_)" if table.has_rowids else "1"
            return dict(file.sqlite.execute(f"SELECT timezone, count(*) FROM {table.name} GROUP BY 1 ORDER BY {first}"))

    def ids(self, offset: int = 0, limit: int = -1, table: Table | None = None) -> list[int]:
        with self._read():
            blocks, before = self._blocks(table)
            if (at := bisect_right(before, offset) - 1) not in range(len(blocks)):
                return []
            window = {"first": blocks[at] * BLOCK, "limit": limit, "skip": offset - before[at]}
            # As one line, since fetching each of a million would wait its turn among the threads.
            query = "SELECT json_group_array(id) FROM ({} LIMIT :limit OFFSET :skip)"
            [(ids,)] = self._places(query, f"id >= :first AND {_in(table)}", **window)
        return sorted(json.loads(ids))

    def page(self, offset: int, limit: int, table: Table | None = None) -> list[Row]:
        with self._read():
            return list(self.get_many(self.ids(offset, limit, table)).values())

    def position(self, row_id: int, table: Table | None = None) -> int:
        """How many rows come before this one."""
        with self._read():
            blocks, before = self._blocks(table)
            near = f"id >= :id - :id % {BLOCK} AND id < :id AND {_in(table)}"
            [(count,)] = self._places("SELECT count(*) FROM ({})", near, id=row_id)
        return before[bisect_left(blocks, row_id // BLOCK)] + int(count)

    def get_many(self, row_ids: Iterable[int]) -> dict[int, Row]:
        """Ids that name no row are left out."""
        remaining, found = iter(sorted(row_ids)), {}
        while page := list(islice(remaining, _PAGE)):
            chosen = f"id IN (SELECT value FROM json_each(:ids)) AND {_in(None)}"
            found.update({row.id: row for row, _ in self._select(chosen, ids=json.dumps(page))})
        return found

    def stream(self, table: Table | None = None, after: int = 0) -> Iterator[Row]:
        """Every row with an id above `after`, a page at a time, with no lock held in between."""
        return (row for row, _ in self.stream_placed(table, after))

    def stream_placed(self, table: Table | None = None, after: int = 0) -> Iterator[tuple[Row, Placement]]:
        while page := self._select(f"id > :after AND {_in(table)}", limit=_PAGE, after=after):
            yield from page
            after = page[-1][0].id

    def all_rows(self) -> list[Row]:
        """The whole store at once. Prefer `stream`."""
        return list(self.stream())

    def with_key(self, key: str, table: Table | None = None) -> list[Row]:
        rows = self._select(f"key = :key AND +{_in(table)}", key=key_mark(key))
        return [row for row, _ in rows if row.key == key]

    def mentioning(self, key: str) -> set[int]:
        """The ids of rows whose text mentions `key`."""
        with self._read() as file:
            self.index_mentions()
            query = "SELECT row_id FROM {} WHERE key_hash = ?"
            tables = ["found_mentions"] + ["udm_mentions"] * (not file.scanned)
            ids = {each for name in tables for (each,) in file.sqlite.execute(query.format(name), (_key_hash(key),))}
            rows = self.get_many(ids).values()
        return {row.id for row in rows if any(mention.key == key for _, mention in row_mentions(row))}

    def index_mentions(self) -> None:
        """Fill found_mentions, which stands in for udm_mentions for the rows that we have not recorded as they are."""
        with self._read() as file:
            if not file.mentions_indexed:
                ids = file.sqlite.execute("SELECT id FROM found")
                while page := ids.fetchmany(_PAGE):
                    rows = self.get_many(row_id for (row_id,) in page).values()
                    lines = [line for row in rows for line in mention_lines(row)]
                    file.sqlite.executemany("INSERT OR IGNORE INTO found_mentions VALUES (?, ?)", lines)
                file.mentions_indexed = True

    def find(self, address: str, among: Callable[[Row], bool] | None = None) -> Row:
        """The one row that TABLE/KEY or TABLE/@ID names, of those that `among` lets through."""
        key = address.partition("/")[2]
        named = {row.id: row for row in self.with_key(key)} | self.get_many(ids_in(address))
        return find_row(address, filter(among, named.values()))

    def address(self, row: Row) -> str:
        """TABLE/KEY where that names this row alone, else TABLE/@ID."""
        others = f"key = :key AND id != :id AND +{_in(row.table)}"
        shared = ids_in(row.name) or self._places("{} LIMIT 1", others, key=key_mark(row.key), id=row.id)
        return f"{row.table}/@{row.id}" if shared else row.name

    def changed_outside(self, row: Row, placement: Placement | None = None) -> bool:
        """True when another program added or altered the row after we last wrote it."""
        placement = placement or self.placements.get(row.id)
        return bool(self.meta) and placement is not None and placement.digest != row.digest

    def _blocks(self, table: Table | None) -> tuple[list[int], list[int]]:
        """The blocks of ids, and how many rows come before each and in all."""

        def read() -> tuple[list[int], list[int]]:
            sizes = file.blocks(table)
            return list(sizes), [0, *accumulate(sizes.values())]

        with self._read() as file:
            return file.remembered(table, read)

    def _places(self, query: str, condition: str, **parameters: object) -> list[Any]:
        """Run `query`, whose braces stand for the places of the rows that meet `condition`."""
        with self._read() as file:
            return file.sqlite.execute(query.format(file.places(condition)), parameters).fetchall()

    def _select(self, condition: str, limit: int = -1, **parameters: object) -> list[tuple[Row, Placement]]:
        query = (
            f"SELECT p.id, p.table_name, p.locator, digest, entry_id, layout, origin, scope, ({_LABELS}) "
            "FROM ({} LIMIT :limit) p LEFT JOIN udm_rows USING (id) ORDER BY p.id"
        )
        with self._read() as file:
            lines, readers = self._places(query, condition, limit=limit, **parameters), file.tables
            cells = {
                name: readers[_TABLES[name]].read_many([line[2] for line in lines if line[1] == name])
                for name in {line[1] for line in lines} & _TABLES.keys()
            }
        found = []
        with self._readable():
            for row_id, name, locator, digest, entry_id, layout, origin, scope, labels in lines:
                table = _TABLES[name]
                if locator in cells[name]:
                    values = readers[table].values(cells[name][locator], layout)
                    origin = _origin(origin) if origin else self._in_file[table]
                    labels = _labels(labels) if labels != "[]" else {}
                    row = Row(row_id, table, values, origin, labels, Scope(**json.loads(scope)) if scope else None)
                    found.append((row, Placement(locator, digest, entry_id)))
        return found

    @contextmanager
    def _readable(self) -> Iterator[None]:
        try:
            yield
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise DamagedError(f"{self._path} is damaged: a udm_ table cannot be read ({error}).") from error


class _Rows(Mapping[int, Row]):
    """By id. Going through `values` or `items` reads a page at a time."""

    def __init__(self, memory: Memory) -> None:
        self._memory = memory

    def __getitem__(self, row_id: int) -> Row:
        if _fits(row_id) and (found := self._memory._select(f"id = :id AND {_in(None)}", id=row_id)):
            return found[0][0]
        raise KeyError(row_id)

    def __contains__(self, row_id: object) -> bool:
        return _fits(row_id) and bool(self._memory._places("{}", f"id = :id AND {_in(None)}", id=row_id))

    def __iter__(self) -> Iterator[int]:
        return iter(self._memory.ids())

    def __len__(self) -> int:
        return self._memory.count()

    def values(self) -> ValuesView[Row]:
        return _RowValues(self)

    def items(self) -> ItemsView[int, Row]:
        return _RowItems(self)

    def copy(self) -> dict[int, Row]:
        return dict(self.items())


class _RowValues(ValuesView[Row]):
    _mapping: _Rows

    def __iter__(self) -> Iterator[Row]:
        return self._mapping._memory.stream()


class _RowItems(ItemsView[int, Row]):
    _mapping: _Rows

    def __iter__(self) -> Iterator[tuple[int, Row]]:
        return ((row.id, row) for row in self._mapping._memory.stream())


class _Placements:
    def __init__(self, memory: Memory) -> None:
        self._memory = memory

    def __getitem__(self, row_id: int) -> Placement:
        if placement := self.get(row_id):
            return placement
        raise KeyError(row_id)

    def get(self, row_id: int) -> Placement | None:
        query = "SELECT p.locator, digest, entry_id FROM ({} LIMIT 1) p LEFT JOIN udm_rows USING (id)"
        return next(map(Placement._make, self._memory._places(query, f"id = :id AND {_in(None)}", id=row_id)), None)


def _in(table: Table | None) -> str:
    """The condition for the rows that exist, of one table or of all."""
    return f"table_name = '{table}' AND +locator != ''" if table else "+locator != ''"


def _fits(row_id: object) -> bool:
    return isinstance(row_id, int) and abs(row_id) < 2**63


def _key_hash(key: str) -> int:
    return zlib.crc32(key_mark(key).encode())


def mention_lines(row: Row) -> set[tuple[int, int]]:
    """The row's lines in udm_mentions."""
    return {(_key_hash(mention.key), row.id) for _, mention in row_mentions(row)}


def _labels(text: str) -> dict[str, HumanLabel]:
    return {column: HumanLabel(*label) for _, column, *label in sorted(json.loads(text))}


@lru_cache(maxsize=64)
def _origin(text: str) -> Origin:
    return Origin.from_json(json.loads(text))


@lru_cache(maxsize=50_000)
def _decision(text: str) -> Decision:
    return Decision.from_json(json.loads(text))
