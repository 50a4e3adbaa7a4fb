"""The audit's database in the cache folder: findings, the keys through which rows see each other, and the queue.

Several processes share it. Each write is one short transaction, and readers never wait. It is plain SQL because
an audit writes some thirty records for every row.
"""

import json
import math
import pickle
import sqlite3
import threading
from bisect import bisect_left
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any, NamedTuple

from store.base.errors import UdmError
from store.db.cache import Cache

# Stands for the whole store where a row's id is expected.
STORE = 0
# The order of the queue.
CHANGED, NEIGHBOUR, BACKLOG = range(3)
# A row without a finding sorts after every rule.
NO_FINDING = 1_000_000
# Rows are listed by their worst finding's place. Daily notes come after long-term memory, unless that is critical.
PLACES_PER_SEVERITY = 1000
_MOST_AUDITS_KEPT = 4
# A range is filed under the least of these that bounds its length, so a search for overlap knows how far back to start.
_SIZES = (0, *(8**power for power in range(1, 9)), math.inf)

_SCHEMA = f"""
CREATE TABLE facts (name TEXT PRIMARY KEY, value) WITHOUT ROWID;
CREATE TABLE sizes (size REAL PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE rows (id INTEGER PRIMARY KEY, mark INTEGER, worst INTEGER NOT NULL DEFAULT {NO_FINDING},
    is_note INTEGER NOT NULL DEFAULT 0, later INTEGER AS (is_note AND worst >= {PLACES_PER_SEVERITY}));
CREATE INDEX rows_in_order ON rows (later, worst);
CREATE TABLE listed (id INTEGER PRIMARY KEY, "table", key, title, time, entry, outside, reviewed, labels, tags, text,
    is_note);
CREATE TABLE queue (step, rank, row, PRIMARY KEY (step, rank, row)) WITHOUT ROWID;
CREATE TABLE entries (step, row, name, n, key, size REAL, at REAL, end REAL, data, PRIMARY KEY (step, row, name, n))
    WITHOUT ROWID;
CREATE TABLE totals (name, key, data, count, PRIMARY KEY (name, key)) WITHOUT ROWID;
CREATE TABLE reads (step, row, key, size REAL, low REAL, high REAL, PRIMARY KEY (step, row, key, low, high))
    WITHOUT ROWID;
CREATE INDEX reads_by_key ON reads (key, size, low);
CREATE TABLE findings (step, checked, n, row, is_own, rule, place, band, due, data);
CREATE INDEX findings_by_check ON findings (step, checked, n);
CREATE INDEX findings_by_row ON findings (row, band, place);
CREATE INDEX findings_by_rule ON findings (band, rule, row);
CREATE TABLE counts (rule, band, count, PRIMARY KEY (rule, band)) WITHOUT ROWID
"""


class DamagedCacheError(UdmError):
    """The cache could not be read, and has been thrown away. Asking again starts afresh."""

    def __init__(self) -> None:
        super().__init__("The cache was damaged, and is being made again.")


class CacheWriteError(UdmError):
    """Such as a full disk."""


class Results(NamedTuple):
    """What one step of the audit made of some rows. Each list holds its table's columns after `step`."""

    step: int
    ids: Sequence[int]
    entries: list[tuple[Any, ...]]
    reads: list[tuple[Any, ...]]
    findings: list[tuple[Any, ...]]
    marks: list[tuple[int, int]]
    listed: list[tuple[Any, ...]] | None


def size_of(low: float, high: float) -> float:
    return 0 if low == high else _SIZES[bisect_left(_SIZES, high - low)]


def among(ids: Iterable[int]) -> str:
    return f"({','.join(map(str, map(int, ids)))})"


class AuditCache:
    """Each thread has a connection of its own. `name` stands for all that the findings rest on besides the store."""

    def __init__(self, cache: Cache, name: str) -> None:
        self._cache, self.name = cache, f"audit-{name}"
        self._local = threading.local()
        self._connections: list[sqlite3.Connection] = []

    def file(self, suffix: str) -> Path:
        return self._cache.file(f"{self.name}.{suffix}")

    def close(self) -> None:
        self._local = threading.local()
        while self._connections:
            self._connections.pop().close()

    def discard(self) -> DamagedCacheError:
        for path in self.file("db").parent.glob(f"{self.name}.*"):
            path.unlink(missing_ok=True)
        return DamagedCacheError()

    def reopen_if_gone(self) -> None:
        """A purge, in any process, deletes the file."""
        local = self._local
        if getattr(local, "sqlite", None) and not local.sqlite.in_transaction:
            with suppress(OSError):
                if local.path.stat().st_ino == local.inode:
                    return
            self._connections.remove(local.sqlite)
            local.sqlite.close()
            local.sqlite = None

    def _open(self) -> sqlite3.Connection:
        path, local = self.file("db"), self._local
        sqlite = sqlite3.connect(path, timeout=600, isolation_level=None, check_same_thread=False)
        self._connections.append(sqlite)
        local.sqlite, local.path, local.inode = sqlite, path, path.stat().st_ino
        sqlite.executescript("PRAGMA synchronous = OFF; PRAGMA cache_size = -16000; PRAGMA wal_autocheckpoint = 8000")
        sqlite.execute("PRAGMA journal_size_limit = 50000000")
        while not sqlite.execute("PRAGMA user_version").fetchone()[0]:
            # Of two processes that switch the journal at once, SQLite refuses one without waiting.
            with _unless_busy():
                sqlite.execute("PRAGMA journal_mode = WAL")
                self._create(sqlite)
                _drop_old_audits(path.parent)
        return sqlite

    def _create(self, sqlite: sqlite3.Connection) -> None:
        with self.writing():
            if not sqlite.execute("PRAGMA user_version").fetchone()[0]:
                for statement in _SCHEMA.split(";"):
                    sqlite.execute(statement)
                sqlite.executemany("INSERT INTO sizes VALUES (?)", zip(_SIZES))
                sqlite.execute("PRAGMA user_version = 1")

    def sql(self, statement: str, values: Iterable[Any] = (), *, many: bool = False) -> list[Any]:
        try:
            sqlite = getattr(self._local, "sqlite", None) or self._open()
            return (sqlite.executemany(statement, values) if many else sqlite.execute(statement, (*values,))).fetchall()
        except sqlite3.ProgrammingError:
            raise
        except sqlite3.DatabaseError as error:
            if getattr(error, "sqlite_errorcode", 0) & 0xFF in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_BUSY):
                raise CacheWriteError(f"The cache in {self.file('db').parent} cannot be written: {error}.") from error
            raise self.discard() from error

    def loads(self, data: bytes) -> Any:
        try:
            return pickle.loads(data)
        except Exception as error:
            # The cache is the user's own. Damaged bytes fail in any way at all.
            raise self.discard() from error

    @contextmanager
    def _transaction(self, begin: str, end: str) -> Iterator[None]:
        self.reopen_if_gone()
        self.sql(begin)
        sqlite = self._local.sqlite
        try:
            yield
            self.sql(end)
        finally:
            sqlite.rollback()

    def reading(self) -> Any:
        """Also saves each query the locking of the file. Within another transaction it is that one."""
        sqlite = getattr(self._local, "sqlite", None)
        return nullcontext() if sqlite and sqlite.in_transaction else self._transaction("BEGIN", "ROLLBACK")

    def writing(self) -> Any:
        return self._transaction("BEGIN IMMEDIATE", "COMMIT")

    def trying(self) -> Any:
        """Writes that only this thread sees, and that are taken back."""
        return self._transaction("BEGIN IMMEDIATE", "ROLLBACK")

    def fact(self, name: str, default: Any = None) -> Any:
        found = self.sql("SELECT value FROM facts WHERE name = ?", [name])
        return self.loads(found[0][0]) if found else default

    def note(self, **facts: Any) -> None:
        self.sql("REPLACE INTO facts VALUES (?, ?)", [(name, pickle.dumps(facts[name])) for name in facts], many=True)

    # The rows, and the queue.

    def add_rows(self, ids: Iterable[int]) -> None:
        self.sql("INSERT OR IGNORE INTO rows (id) SELECT value FROM json_each(?)", [json.dumps(list(ids))])

    def drop_rows(self, ids: Iterable[int]) -> None:
        self.sql(f"DELETE FROM rows WHERE id IN {among(ids)}")

    def highest_id(self) -> int:
        """About the number of rows, without counting them."""
        return int(self.sql("SELECT coalesce(max(id), 0) FROM rows")[0][0])

    def marks(self, after: int, last: float) -> dict[int, int | None]:
        return dict(self.sql("SELECT id, mark FROM rows WHERE id > ? AND id <= ?", (after, last)))

    def enqueue(self, places: Iterable[tuple[int, int]], rank: int) -> None:
        """`places` holds steps with rows."""
        self.sql(f"INSERT OR IGNORE INTO queue VALUES (?, {rank:d}, ?)", places, many=True)

    def enqueue_all(self, step: int) -> None:
        self.sql(f"INSERT OR IGNORE INTO queue SELECT ?, {BACKLOG}, id FROM rows ORDER BY id", [step])

    def dequeue(self, step: int, ids: Iterable[int]) -> None:
        self.sql(f"DELETE FROM queue WHERE step = ? AND rank IN (0, 1, 2) AND row IN {among(ids)}", [step])

    def queued(self, step: int, ids: Iterable[int]) -> set[int]:
        query = f"SELECT row FROM queue WHERE step = ? AND rank IN (0, 1, 2) AND row IN {among(ids)}"
        return {row for (row,) in self.sql(query, [step])}

    def front(self, step: int, limit: int) -> list[tuple[int, int]]:
        """The ranks and ids of the next rows."""
        return self.sql("SELECT rank, row FROM queue WHERE step = ? ORDER BY rank, row LIMIT ?", (step, limit))

    def ranks(self, step: int) -> list[int]:
        """Those in which rows wait."""
        query = "SELECT 1 FROM queue WHERE step = ? AND rank = ? LIMIT 1"
        return [rank for rank in (CHANGED, NEIGHBOUR, BACKLOG) if self.sql(query, (step, rank))]

    def waiting(self, step: int) -> int:
        return int(self.sql("SELECT count(*) FROM queue WHERE step = ?", [step])[0][0])

    # Keys, and who has read them.

    def index_entries(self) -> None:
        """Sorting them all at once is far quicker than keeping them sorted through a first audit."""
        self.sql("CREATE INDEX IF NOT EXISTS entries_by_key ON entries (key, size, at, row, end)")

    def find(self, key: int, low: float, high: float, limit: int, *, last: bool) -> list[Any]:
        order = "at DESC, row DESC" if last else "at, row"
        query = "SELECT row, at, end, data FROM entries WHERE key = ? AND size = 0 AND at BETWEEN ? AND ? ORDER BY "
        return self.sql(f"{query}{order} LIMIT ?", (key, low, high, limit))

    def overlapping(self, key: int, start: float, end: float, limit: int) -> list[Any]:
        query = """SELECT row, at, end, data FROM sizes s CROSS JOIN entries e ON key = ?1 AND e.size = s.size
            AND at >= ?2 - s.size AND at < ?3 AND end > ?2 ORDER BY at, end, row LIMIT ?4"""
        return self.sql(query, (key, start, end, limit))

    def count(self, key: int, high: float) -> int:
        return int(self.sql("SELECT count(*) FROM entries WHERE key = ? AND size = 0 AND at <= ?", (key, high))[0][0])

    def entries_of(self, step: int, name: int, ids: Iterable[int]) -> list[Any]:
        query = f"SELECT row, at, end, data FROM entries WHERE step = ? AND row IN {among(ids)} AND name = ?"
        return self.sql(query, (step, name))

    def entries_after(self, step: int, name: int, row: int, limit: int) -> list[Any]:
        query = "SELECT row, at, end, data FROM entries WHERE step = ? AND row > ? AND name = ? ORDER BY row LIMIT ?"
        return self.sql(query, (step, row, name, limit))

    def totals(self, name: int) -> list[tuple[bytes, int]]:
        return self.sql("SELECT data, count FROM totals WHERE name = ?", [name])

    def readers(self, ranges: Iterable[tuple[int, float, float]]) -> set[tuple[int, int]]:
        """The steps and rows whose last check read any part of these ranges of keys."""
        query = """SELECT step, row FROM sizes s CROSS JOIN reads r ON key = ?1 AND r.size = s.size
            AND low BETWEEN ?2 - s.size AND ?3 AND high >= ?2"""
        return {place for each in ranges for place in self.sql(query, each)}

    def put_entries(self, results: Results, counted: Collection[int]) -> tuple[set[int], set[tuple[int, int]]]:
        """Returns the rows whose entries have changed, and the readers of those entries."""
        step, where = results.step, f"WHERE step = {results.step:d} AND row IN {among(results.ids)}"
        old = set(self.sql(f"SELECT row, name, n, key, size, at, end, data FROM entries {where}"))
        gone, new = old.difference(results.entries) if old else (), [e for e in results.entries if e not in old]
        delete = f"DELETE FROM entries WHERE step = {step:d} AND row = ? AND name = ? AND n = ?"
        self.sql(delete, (each[:3] for each in gone), many=True)
        self.sql(f"INSERT INTO entries VALUES ({step:d}, ?, ?, ?, ?, ?, ?, ?, ?)", new, many=True)
        totals = Counter((each[1], each[3], each[7]) for each in new if each[1] in counted)
        totals.subtract((each[1], each[3], each[7]) for each in gone if each[1] in counted)
        ranges = {(name, 0, 0) for name in self._add_to_totals(totals)}
        changed = {each[0] for each in (*gone, *new)}
        if not self.sql("SELECT 1 FROM reads WHERE step > ? LIMIT 1", [step]):
            return changed, set()
        differing = {(*each[:2], *each[3:]) for each in gone} ^ {(*each[:2], *each[3:]) for each in new}
        return changed, self.readers(ranges | {(key, at, end) for _, _, key, _, at, end, _ in differing})

    def _add_to_totals(self, steps: Counter[tuple[int, int, bytes]]) -> set[int]:
        """Returns the indexes that have gained or lost a key."""
        add = "INSERT INTO totals VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET count = count + ?4 RETURNING count"
        names = set()
        for (name, key, data), step in steps.items():
            if step and (count := self.sql(add, (name, key, data, step))[0][0]) in (0, step):
                names.add(name)
                if not count:
                    self.sql("DELETE FROM totals WHERE name = ? AND key = ?", (name, key))
        return names

    def put_reads(self, results: Results) -> None:
        step = results.step
        self.sql(f"DELETE FROM reads WHERE step = ? AND row IN {among(results.ids)}", [step])
        self.sql(f"INSERT OR IGNORE INTO reads VALUES ({step:d}, ?, ?, ?, ?, ?)", results.reads, many=True)

    # What the screens and reports read.

    def put_findings(self, results: Results) -> None:
        step, where = results.step, f"WHERE step = {results.step:d} AND checked IN {among(results.ids)}"
        old = self.sql(f"DELETE FROM findings {where} RETURNING row, is_own, rule, band")
        self.sql(f"INSERT INTO findings VALUES ({step:d}, ?, ?, ?, ?, ?, ?, ?, ?, ?)", results.findings, many=True)
        new = [(row, is_own, rule, band) for _, _, row, is_own, rule, _, band, _, _ in results.findings]
        counts = Counter((rule, band) for _, is_own, rule, band in new if is_own)
        counts.subtract((rule, band) for _, is_own, rule, band in old if is_own)
        add = "INSERT INTO counts VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET count = count + ?3"
        self.sql(add, [(*place, count) for place, count in counts.items() if count], many=True)
        # With a bare `id`, SQLite would convert `row` to compare them, and so could not use its index.
        worst = f"coalesce((SELECT min(place) FROM findings WHERE row = +id AND band = 0), {NO_FINDING})"
        self.sql(f"UPDATE rows SET worst = {worst} WHERE id IN {among({each[0] for each in (*old, *new)})}")
        self.sql("UPDATE rows SET mark = ?2 WHERE id = ?1", results.marks, many=True)
        if results.listed is not None:
            self.sql(f"DELETE FROM listed WHERE id IN {among(results.ids)}")
            self.sql("INSERT INTO listed VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", results.listed, many=True)
            is_note = "(SELECT is_note FROM listed WHERE listed.id = rows.id)"
            self.sql(f"UPDATE rows SET is_note = NOT is_note WHERE id IN {among(results.ids)} AND is_note != {is_note}")

    def counts(self) -> Counter[tuple[str, int]]:
        """By rule and band."""
        return Counter({(rule, band): count for rule, band, count in self.sql("SELECT * FROM counts")})

    def worst(self, ids: Iterable[int]) -> dict[int, int]:
        return dict(self.sql(f"SELECT id, worst FROM rows WHERE id IN {among(ids)} AND +worst < {NO_FINDING}"))

    def findings_on(self, row: int, band: int) -> list[bytes]:
        query = """SELECT own.data FROM findings f CROSS JOIN findings own USING (step, checked, n)
            WHERE f.row = ? AND f.band = ? AND own.is_own ORDER BY f.place, own.row, n"""
        return [data for (data,) in self.sql(query, (row, band))]

    def has_finding(self, row: int, rule: str) -> bool:
        return bool(self.sql("SELECT 1 FROM findings WHERE row = ? AND +rule = ? AND is_own", (row, rule)))

    def findings_of(self, rule: str, band: int, limit: int = -1) -> list[bytes]:
        query = "SELECT data FROM findings WHERE band = ? AND rule = ? AND is_own ORDER BY due, row, n LIMIT ?"
        return [data for (data,) in self.sql(query, (band, rule, limit))]

    def findings_from(self, step: int, ids: Iterable[int], band: int) -> list[bytes]:
        query = f"SELECT data FROM findings WHERE step = ? AND checked IN {among(ids)} AND +band = ? AND is_own"
        return [data for (data,) in self.sql(f"{query} ORDER BY checked, n", (step, band))]

    def checks_with(self, band: int) -> list[tuple[int, int]]:
        return self.sql("SELECT DISTINCT step, checked FROM findings WHERE band = ?", [band])


@contextmanager
def _unless_busy() -> Iterator[None]:
    try:
        yield
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY:
            raise


def _drop_old_audits(folder: Path) -> None:
    """Other settings, another --now and another version each have an audit of their own."""
    with suppress(OSError):
        newest_first = sorted(folder.glob("audit-*.db"), key=lambda path: -path.stat().st_mtime)
        # One that is open somewhere has its journal beside it.
        for old in (path for path in newest_first[_MOST_AUDITS_KEPT:] if not path.with_suffix(".db-wal").exists()):
            for path in folder.glob(f"{old.stem}.*"):
                path.unlink()
