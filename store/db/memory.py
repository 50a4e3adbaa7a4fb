"""The store's rows and decisions, held in memory."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from operator import attrgetter
from typing import NamedTuple

from store.base.errors import UdmError
from store.model.decisions import Decision
from store.model.references import MentionIndex
from store.model.rows import Row
from store.model.tables import Table


class Placement(NamedTuple):
    """Where a row lies in the file, and how we last left it."""

    locator: int | str
    digest: str | None
    entry_id: int | None


@dataclass
class Memory:
    """Only `Store` changes this. Other threads read it, so iterate over a copy such as `all_rows()`."""

    rows: dict[int, Row] = field(default_factory=dict)
    placements: dict[int, Placement] = field(default_factory=dict)
    decisions: dict[str, Decision] = field(default_factory=dict)
    meta: dict[str, str] = field(default_factory=dict)
    highest_id: int = 0
    # Rows whose id or place udm_rows does not hold yet; the next write records them.
    unrecorded: set[int] = field(default_factory=set)
    # The names of rows that something else deleted, by id.
    vanished: dict[int, str] = field(default_factory=dict)
    _by_key: defaultdict[str, list[int]] = field(default_factory=lambda: defaultdict(list))
    _mentions: MentionIndex | None = None

    def all_rows(self) -> list[Row]:
        """In the order in which they came."""
        return sorted(self.rows.values(), key=attrgetter("id"))

    def with_key(self, key: str, table: Table | None = None) -> list[Row]:
        rows = (self.rows[row_id] for row_id in self._by_key.get(key, ()))
        return [row for row in rows if table in (None, row.table)]

    def mentioning(self, key: str) -> set[int]:
        """The ids of rows whose text mentions `key`. The first call reads every row."""
        if self._mentions is None:
            mentions, read = MentionIndex(), dict(self.rows)
            for row in read.values():
                mentions.add(row)
            self._mentions = mentions
            # Another thread may have written meanwhile. An id too many is harmless, and one too few is not.
            for row in list(self.rows.values()):
                if row is not read.get(row.id):
                    mentions.add(row)
        return self._mentions.of(key)

    def find(self, address: str) -> Row:
        return find_row(address, self._candidates(address))

    def _candidates(self, address: str) -> list[Row]:
        key = address.partition("/")[2]
        by_id = self.rows.get(int(key[1:])) if _is_id(key) else None
        return [*self.with_key(key), *([by_id] if by_id and by_id.key != key else [])]

    def address(self, row: Row) -> str:
        """TABLE/KEY where that names this row alone, else TABLE/@ID."""
        alone = [other.id for other in self.with_key(row.key, row.table)] in ([], [row.id])
        return row.name if alone and not _is_id(row.key) else f"{row.table}/@{row.id}"

    def changed_outside(self, row: Row) -> bool:
        """True when another program added or altered the row after we last wrote it."""
        placement = self.placements.get(row.id)
        return bool(self.meta) and placement is not None and placement.digest != row.digest

    def put(self, row: Row, placement: Placement) -> None:
        if (old := self.rows.get(row.id)) is not None:
            self._unindex(old)
        self.rows[row.id] = row
        self.placements[row.id] = placement
        self._by_key[row.key].append(row.id)
        if self._mentions:
            self._mentions.add(row)
        self.highest_id = max(self.highest_id, row.id)

    def load(self, found: list[tuple[Row, Placement]]) -> None:
        """`put` for many new rows, before anything reads the memory."""
        for row, placement in found:
            self.rows[row.id] = row
            self.placements[row.id] = placement
            key = row.values.get("key")
            self._by_key[key if type(key) is str else row.key].append(row.id)
        self.highest_id = max(self.highest_id, max(self.rows, default=0))

    def drop(self, row_id: int) -> None:
        self._unindex(self.rows[row_id])
        del self.rows[row_id], self.placements[row_id]

    def _unindex(self, row: Row) -> None:
        self._by_key[row.key].remove(row.id)
        if self._mentions:
            self._mentions.remove(row)


def _is_id(key: str) -> bool:
    return key.startswith("@") and key[1:].isdecimal() and len(key) < 20


def find_row(address: str, rows: Iterable[Row]) -> Row:
    """The one row among `rows` that TABLE/KEY or TABLE/@ID names."""
    table_name, slash, key = address.partition("/")
    if not slash:
        raise UdmError(f"{address!r} does not name a row. Write TABLE/KEY or TABLE/@ID, such as profile/{address}.")
    table = Table.parse(table_name)
    in_table = [row for row in rows if row.table is table]
    matches = [row for row in in_table if f"@{row.id}" == key] or [row for row in in_table if row.key == key]
    if not matches:
        raise UdmError(f"There is no row {address}.")
    if len(matches) > 1:
        choices = ", ".join(f"{table}/@{row.id}" for row in matches)
        raise UdmError(f"{len(matches)} rows share the key {address}. Name one by its id: {choices}.")
    return matches[0]
