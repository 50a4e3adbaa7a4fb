"""Reading and writing the three tables, whoever made them and whatever columns they have."""

import json
import sqlite3
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

from store.base.jsontext import dump, is_encodable
from store.base.pgarray import format_array
from store.db.cells import Cell, cell_from_json, cell_to_json, decode, encode
from store.db.connection import DamagedError
from store.model.rows import Values
from store.model.tables import LIST_COLUMNS, Table

Locator = int | str


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


@lru_cache(maxsize=32)
def _insertion(table: str, columns: tuple[str, ...]) -> str:
    names, marks = ", ".join(map(quoted, columns)), ", ".join("?" * len(columns))
    return f"INSERT INTO {table} ({names}) VALUES ({marks})" if columns else f"INSERT INTO {table} DEFAULT VALUES"


class Written(NamedTuple):
    locator: Locator
    # JSON for what the cells cannot say: absent columns, cells that hold JSON, values with no column.
    layout: str | None
    values: Values


class RowTable:
    def __init__(self, sqlite: sqlite3.Connection, table: Table) -> None:
        self._sqlite = sqlite
        self.table = table
        self.name = f"main.{table.full_name}"
        described = sqlite.execute(f"PRAGMA main.table_info({table.full_name})").fetchall()
        self.columns = [name.lower() if name.lower() in table.columns else name for _, name, *_ in described]
        if not all(map(is_encodable, self.columns)):
            raise DamagedError(f"The table {table.full_name} is damaged: a column's name is not text.")
        self._lists = [column for column in self.columns if column in LIST_COLUMNS]
        self._primary = [column for column, about in zip(self.columns, described, strict=True) if about[5]]
        self._selected = ", ".join(f"t.{quoted(column)}" for column in self.columns)
        # Defaults and column types in someone else's table can alter what we write.
        self._ours = [(name, kind, default) for _, name, kind, _, default, _ in described] == [
            (name, "TEXT", None) for name in table.columns
        ]
        try:
            sqlite.execute(f"SELECT _rowid_ FROM {self.name} LIMIT 0")
            self.has_rowids = True
        except sqlite3.OperationalError:
            self.has_rowids = False
        self._locator = "_rowid_" if self.has_rowids else f"json_array({', '.join(map(quoted, self._primary))})"

    @property
    def is_virtual(self) -> bool:
        query = "SELECT 1 FROM main.sqlite_master WHERE lower(name) = ? AND type = 'table' AND rootpage = 0"
        return bool(self._sqlite.execute(query, (self.table.full_name,)).fetchall())

    @property
    def is_unique_beyond_key(self) -> bool:
        """Whether two rows with different keys can clash."""
        query = (
            'SELECT 1 FROM pragma_index_list(?) i WHERE "unique" AND NOT EXISTS '
            "(SELECT 1 FROM pragma_index_xinfo(i.name) WHERE key AND lower(name) = 'key' AND coll = 'BINARY')"
        )
        return bool(self._sqlite.execute(query, (self.table.full_name,)).fetchall())

    @cached_property
    def _postgres_tags(self) -> bool:
        query = f"SELECT tags FROM (SELECT tags FROM {self.name} LIMIT 2000) WHERE tags IS NOT NULL LIMIT 20"
        sample = self._sqlite.execute(query).fetchall()
        spelled = sum(str(cell).startswith("{") and isinstance(decode("tags", cell), list) for (cell,) in sample)
        return spelled * 2 > len(sample)

    def lies_at(self, locator: str) -> str:
        """The SQL condition that this table's row, called t, lies where the expression `locator` says."""
        if self.has_rowids:
            return f"t._rowid_ = CAST({locator} AS INTEGER)"
        parts = enumerate(map(quoted, self._primary))
        return " AND ".join(f"t.{column} = json_extract({locator}, '$[{at}]')" for at, column in parts)

    def select_keys(self, rowids: str | None) -> str:
        """A query for the key and locator of each row, or of those that the query `rowids` names."""
        chosen = f"WHERE _rowid_ IN (SELECT CAST(locator AS INTEGER) FROM ({rowids}))" if rowids else ""
        key = "key" if "key" in self.columns else "NULL"
        return f"SELECT {key}, {self._locator} FROM {self.name} {chosen} ORDER BY 2"

    def read(self) -> list[tuple[Any, ...]]:
        """Each row as its locator followed by its cells."""
        query = f"SELECT {self._locator}, {self._selected} FROM {self.name} t ORDER BY 1"
        return self._sqlite.execute(query).fetchall()

    def read_many(self, locators: list[str]) -> dict[str, tuple[Cell, ...]]:
        query = f"SELECT j.value, {self._selected} FROM json_each(?) j CROSS JOIN {self.name} t"
        lines = self._sqlite.execute(f"{query} ON {self.lies_at('j.value')}", (json.dumps(locators),))
        return {line[0]: line[1:] for line in lines}

    def read_one(self, locator: Locator) -> tuple[Cell, ...]:
        return self.read_many([str(locator)])[str(locator)]

    def values(self, cells: tuple[Cell, ...], layout: str | None = None) -> dict[str, Any]:
        values: dict[str, Any] = dict(zip(self.columns, cells, strict=True))
        for column in self.columns if bytes in map(type, cells) else self._lists:
            values[column] = decode(column, values[column])
        if layout is None:
            return values
        notes = json.loads(layout)
        for column, cell in zip(self.columns, cells, strict=True):
            if column in notes.get("json", ()):
                values[column] = decode(column, cell, holds_json=True)
            elif cell is None and column in notes.get("absent", ()):
                del values[column]
        return values | {name: value for name, value in notes.get("extra", {}).items() if values.get(name) is None}

    def spelling(self, locator: Locator, values: Values) -> dict[str, Any]:
        """The cells that we would write differently, so that an undo can put them back to the byte."""
        ours, _ = self._cells(values, {})
        theirs = zip(self.columns, self.read_one(locator), strict=True)
        return {column: cell_to_json(cell) for column, cell in theirs if cell != ours.get(column)}

    def insert(self, values: Values, spelling: Values) -> Written:
        cells, layout = self._cells(values, spelling)
        statement, parameters = _insertion(self.name, tuple(cells)), list(cells.values())
        if self._ours and self.has_rowids:
            # RETURNING would slow an import down.
            inserted = self._sqlite.execute(statement, parameters)
            if inserted.rowcount and inserted.lastrowid is not None:
                return Written(inserted.lastrowid, layout, values)
        return self._write(statement, parameters, layout, values)

    def update(self, locator: Locator, old: Values, new: Values, spelling: Values) -> Written:
        """Writes only the cells whose value changes."""
        cells, layout = self._cells(new, spelling)
        changed = [column for column in self.columns if dump(old.get(column)) != dump(new.get(column))]
        if not changed:
            return Written(locator, layout, new)
        assignments = ", ".join(f"{quoted(column)} = ?" for column in changed)
        statement = f"UPDATE {self.name} AS t SET {assignments} WHERE {self.lies_at(f'?{len(changed) + 1}')}"
        return self._write(statement, [*(cells.get(column) for column in changed), locator], layout, new)

    def delete(self, locator: Locator) -> None:
        self._sqlite.execute(f"DELETE FROM {self.name} AS t WHERE {self.lies_at('?1')}", (locator,))

    def without_own_ids(self, values: Values) -> Values:
        """Values from another table, less any id that this table issues itself."""
        return {name: value for name, value in values.items() if name == "key" or name not in self._primary}

    def _write(self, statement: str, parameters: list[Any], layout: str | None, values: Values) -> Written:
        [(locator,)] = self._sqlite.execute(f"{statement} RETURNING {self._locator}", parameters).fetchall()
        return Written(locator, layout, values if self._ours else self.values(self.read_one(locator), layout))

    def _cells(self, values: Values, spelling: Values) -> tuple[dict[str, Cell], str | None]:
        cells: dict[str, Cell] = {}
        as_json = []
        for column in self.columns:
            if column in spelling:
                cells[column] = cell_from_json(spelling[column])
            elif column in values:
                cells[column], holds_json = self._encode(column, values[column])
                if holds_json:
                    as_json.append(column)
        if not as_json and len(cells) == len(values) == len(self.columns) and not spelling:
            return cells, None
        notes = {
            "absent": [column for column in self.columns if column not in values],
            "json": as_json,
            "extra": {name: value for name, value in values.items() if name not in cells},
        }
        return cells, dump({name: note for name, note in notes.items() if note}) if any(notes.values()) else None

    def _encode(self, column: str, value: Any) -> tuple[Cell, bool]:
        if column not in self.table.columns and type(value) in (int, float) and abs(value) < 2**63:
            return value, False
        is_word_list = isinstance(value, list) and all(item is None or isinstance(item, str) for item in value)
        if column == "tags" and self._postgres_tags and is_word_list:
            return format_array(value), False
        return encode(column, value)
