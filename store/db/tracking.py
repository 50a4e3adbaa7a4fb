"""Knowing which rows have changed, whoever wrote them, without reading the others.

Triggers note in udm_touched the rowids that other programs write. A reader works out what became of those rows
(identity.py). Our next write records that in udm_rows, and each of our writes adds its row ids to udm_changes.
Where the triggers cannot be trusted, as after a VACUUM or in an older format, the reader scans the three tables.

Plain SQL: this runs at every opening, and importing SQLModel takes as long as starting Textual.
"""

import json
import secrets
import sqlite3
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from typing import Any, TypeVar, cast

from store.base.jsontext import digest
from store.base.progress import Progress
from store.db.identity import TEMPORARY_TABLES, provisional_id, recognise
from store.db.row_tables import RowTable
from store.model.tables import Table

T = TypeVar("T")

# udm_blocks counts the rows among each so many ids, so that a count or a far page reads no rows.
BLOCK = 2048
_MOST_IDS = 50_000
_WRITES_KEPT = 200
_EVENTS = {"INSERT": ("new",), "UPDATE": ("old", "new"), "DELETE": ("old",)}


class Tracker:
    """Use it inside a transaction, after `look`."""

    def __init__(self, sqlite: sqlite3.Connection) -> None:
        self.sqlite = sqlite
        self.tables: dict[Table, RowTable] = {}
        # Whether `found` holds every row. Otherwise it holds the exceptions to udm_rows.
        self.scanned = True
        self.mark = ""
        self.mentions_indexed = False
        # Answers that hold until the next write.
        self.answers: dict[object, Any] = {}
        sqlite.executescript(TEMPORARY_TABLES)
        sqlite.create_function("provisional_id", 3, provisional_id, deterministic=True)

    def look(self, file_state: object, progress: Progress, *, trust_triggers: bool) -> None:
        """Work out where each row lies now. `file_state` is anything that differs after each write to the file."""
        self.tables = {table: RowTable(self.sqlite, table) for table in Table}
        self.scanned = not (trust_triggers and self._triggers_saw_everything())
        self._recognise(progress)
        if not self.scanned and any(map(self._lost_a_row, self.tables.values())):
            self.scanned = True
            self._recognise(progress)
        self.mark = f"{int(digest(file_state)[:15], 16)}:0" if self.scanned else self._latest_mark()

    def _recognise(self, progress: Progress) -> None:
        self._forget()
        touched = () if self.scanned else self._column("SELECT DISTINCT table_name FROM udm_touched")
        for table, rows in self.tables.items():
            if self.scanned or table in touched:
                recognise(self.sqlite, rows, self._issued(), progress, scan=self.scanned)

    def remembered(self, question: object, answer: Callable[[], T]) -> T:
        if question not in self.answers:
            self.answers[question] = answer()
        return cast(T, self.answers[question])

    def _forget(self) -> None:
        self.answers, self.mentions_indexed = {}, False
        self.sqlite.execute("DELETE FROM found")
        self.sqlite.execute("DELETE FROM found_mentions")

    def _triggers_saw_everything(self) -> bool:
        if self._column("SELECT value FROM udm_meta WHERE name = 'schema'") != [self._schema()]:
            return False
        touches, located = self.sqlite.execute("SELECT count(*), count(locator) FROM udm_touched").fetchone()
        return bool(touches == located <= _MOST_IDS)

    def _schema(self) -> str:
        """Differs after a VACUUM, a dump and restore, or any change to a table or trigger."""
        objects = self.sqlite.execute("SELECT name, rootpage, sql FROM main.sqlite_master").fetchall()
        return digest([self._column("PRAGMA main.schema_version"), objects])

    def _lost_a_row(self, rows: RowTable) -> bool:
        """A REPLACE that clashes on something other than the key deletes a row that no trigger can name."""
        if not (self._column("SELECT 1 FROM udm_touched LIMIT 1") and rows.is_unique_beyond_key):
            return False
        return [sum(self.blocks(rows.table).values())] != self._column(f"SELECT count(*) FROM {rows.name}")

    def _issued(self) -> int:
        query = "SELECT CAST(value AS INTEGER) FROM udm_meta WHERE name = 'highest_id'"
        return max(each or 0 for each in self._column(f"{query} UNION ALL SELECT max(id) FROM udm_rows"))

    @property
    def highest_id(self) -> int:
        return max(self._issued(), self._column("SELECT max(id) FROM found")[0] or 0)

    def places(self, condition: str) -> str:
        """A query for the id, table_name, key and locator of the rows that meet `condition`, in the order of ids."""
        columns = "SELECT id, table_name, key, locator"
        recorded = f"{columns} FROM udm_rows WHERE {condition} AND id NOT IN (SELECT id FROM found) UNION ALL"
        return f"{'' if self.scanned else recorded} {columns} FROM found WHERE {condition} ORDER BY id"

    def blocks(self, table: Table | None) -> dict[int, int]:
        """How many rows each block of ids holds, in order."""
        parts = [f"SELECT table_name, id / {BLOCK} AS block, 1 AS size FROM found WHERE locator != ''"]
        if not self.scanned:
            parts += [
                "SELECT table_name, block, size FROM udm_blocks",
                f"SELECT r.table_name, id / {BLOCK}, -1 FROM found CROSS JOIN udm_rows r USING (id) "
                "WHERE r.locator != ''",
            ]
        query = f"SELECT block, sum(size) FROM ({' UNION ALL '.join(parts)}) WHERE table_name LIKE ? GROUP BY 1"
        return dict(self.sqlite.execute(f"{query} ORDER BY 1", (table or "%",)))

    def changed_since(self, mark: str) -> set[int] | None:
        if mark == self.mark:
            return set()
        if self.scanned:
            return None
        token, _, nonce = mark.partition(":")
        query = "SELECT row_ids FROM udm_changes WHERE id >= (SELECT id FROM udm_changes WHERE token = ?) ORDER BY id"
        writes = self._column(query, token)
        if not writes or None in writes[1:]:
            return None
        seen = self._column("SELECT id FROM udm_touched WHERE nonce = ?", nonce)
        ids = self._touched_since(seen[0] if seen else 0)
        for write in writes[1:]:
            ids.update(json.loads(write))
            if len(ids) > _MOST_IDS:
                return None
        return ids

    def _latest_mark(self) -> str:
        """Random numbers, so that a mark from a copy of the file that went its own way is not taken for one of ours."""
        latest = (("token", "udm_changes"), ("nonce", "udm_touched"))
        values = (self._column(f"SELECT {column} FROM {table} ORDER BY id DESC LIMIT 1") for column, table in latest)
        return ":".join(str(value[0]) if value else "0" for value in values)

    def _touched_since(self, seen: int) -> set[int]:
        """Every id that the touched rows have or may have had, less those that no touch after `seen` can affect."""
        query = """
            WITH quiet AS (
                SELECT id, f.table_name, f.locator FROM found f LEFT JOIN udm_rows r USING (id)
                WHERE f.locator != ''
                AND f.table_name || f.locator NOT IN (SELECT table_name || locator FROM udm_touched WHERE id > ?1)
                AND coalesce(r.locator = f.locator, NOT EXISTS (SELECT 1 FROM udm_rows WHERE key = f.key)))
            SELECT id FROM found WHERE id NOT IN (SELECT id FROM quiet)
            UNION SELECT provisional_id(?2, table_name, locator) FROM udm_touched
            WHERE table_name || locator NOT IN (SELECT table_name || locator FROM quiet)"""
        return set(self._column(query, seen, self._issued()))

    def record_found(self) -> set[int]:
        """In a write: make what `look` found permanent. Returns the ids that udm_changes has yet to learn."""
        run = self.sqlite.execute
        if not (self.scanned or self._column("SELECT 1 FROM udm_touched LIMIT 1")):
            return set()
        changed = set() if self.scanned else self._touched_since(0)
        run("REPLACE INTO udm_meta VALUES ('highest_id', ?)", (str(self.highest_id),))
        run(
            "INSERT INTO udm_rows (id, table_name, key, locator) SELECT * FROM found WHERE true ON CONFLICT (id) "
            "DO UPDATE SET key = excluded.key, locator = excluded.locator "
            "WHERE key != excluded.key OR locator != excluded.locator"
        )
        run("DELETE FROM udm_mentions" + ("" if self.scanned else " WHERE row_id IN (SELECT id FROM found)"))
        run("INSERT INTO udm_mentions (key_hash, row_id) SELECT * FROM found_mentions")
        if self.scanned:
            run("DELETE FROM udm_blocks")
            run("DELETE FROM udm_changes")
            # Whoever is up to date with the scan can go on from here.
            run("INSERT INTO udm_changes (token) VALUES (?)", (self.mark.partition(":")[0],))
            self._make_triggers()
        self.recount(self._column(f"SELECT DISTINCT id / {BLOCK} FROM found"))
        run("DELETE FROM udm_touched")
        self._forget()
        self.scanned = False
        return changed

    def recount(self, blocks: Iterable[int]) -> None:
        self.answers = {}
        for block in blocks:
            self.sqlite.execute("DELETE FROM udm_blocks WHERE block = ?", (block,))
            self.sqlite.execute(
                "INSERT INTO udm_blocks (block, table_name, size) SELECT ?1, table_name, count(*) FROM udm_rows "
                f"WHERE id >= ?1 * {BLOCK} AND id < (?1 + 1) * {BLOCK} AND +locator != '' GROUP BY +table_name",
                (block,),
            )

    def drop_own_touches(self, written: Mapping[Table, Collection[str]]) -> bool:
        """Returns whether any are left, which another program's trigger then made during our write."""
        for table, locators in written.items():
            statement = "DELETE FROM udm_touched WHERE table_name = ? AND locator IN (SELECT value FROM json_each(?))"
            self.sqlite.execute(statement, (table.value, json.dumps(list(locators))))
        if left := self._column("SELECT locator IS NOT NULL FROM udm_touched"):
            self.sqlite.execute("DELETE FROM udm_touched WHERE locator IS NULL")
        return any(left)

    def record_write(self, row_ids: Collection[int] | None) -> None:
        ids = None if row_ids is None or len(row_ids) > _MOST_IDS else json.dumps(sorted(row_ids))
        added = self.sqlite.execute("INSERT INTO udm_changes VALUES (NULL, ?, ?)", (secrets.randbits(60), ids))
        self.sqlite.execute("DELETE FROM udm_changes WHERE id <= ?", ((added.lastrowid or 0) - _WRITES_KEPT,))

    def committed(self) -> None:
        self.answers, self.mark = {}, self._latest_mark()

    def _make_triggers(self) -> None:
        """They use nothing that an old SQLite lacks, and cannot clash, since the outer OR clause would apply."""
        watched = {rows.table.full_name: rows for rows in self.tables.values() if not rows.is_virtual}
        for name in (*watched, "udm_rows", "udm_labels", "udm_decisions"):
            for event, sides in _EVENTS.items():
                trigger = f"udm_{event.lower()}_{name}"
                notes = "".join(
                    f"INSERT INTO udm_touched (table_name, locator, namesake, nonce) VALUES ({note}, random()); "
                    for note in _notes(watched.get(name), sides)
                )
                self.sqlite.execute(f"DROP TRIGGER IF EXISTS main.{trigger}")
                if (name, event) != ("udm_rows", "INSERT"):
                    self.sqlite.execute(f"CREATE TRIGGER main.{trigger} AFTER {event} ON {name} BEGIN {notes}END")
        schema = self._schema() if len(watched) == len(Table) else ""
        self.sqlite.execute("REPLACE INTO udm_meta VALUES ('schema', ?)", (schema,))

    def _column(self, query: str, *parameters: object) -> list[Any]:
        return [value for (value,) in self.sqlite.execute(query, parameters)]


def _notes(rows: RowTable | None, sides: tuple[str, ...]) -> Iterator[str]:
    """What a trigger notes. A null locator calls for a scan: a table without rowids has no locator free of text."""
    if rows is None or not rows.has_rowids:
        yield "'', NULL, NULL"
        return
    for side in sides:
        key = "coalesce(CAST(new.key AS TEXT), '')" if "key" in rows.columns else "''"
        namesake = f"(SELECT id FROM udm_rows WHERE key = {key} AND +table_name = '{rows.table}')"
        yield f"'{rows.table}', {side}._rowid_, {namesake if side == 'new' else 'NULL'}"
