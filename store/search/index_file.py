"""A search index in the store's cache folder: FTS5 for the words, and plain tables for the rest."""

import sqlite3
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple

from store.base.errors import UdmError
from store.db.cache import Cache

_SCHEMA = """
    CREATE TABLE IF NOT EXISTS meta (name TEXT PRIMARY KEY, value TEXT);
    CREATE TABLE IF NOT EXISTS sources (source TEXT PRIMARY KEY, stamp TEXT) WITHOUT ROWID;
    CREATE TABLE IF NOT EXISTS outlines (
        slot INTEGER PRIMARY KEY, source TEXT, position INT, length INT, day INT, facets TEXT, embeddable INT);
    CREATE INDEX IF NOT EXISTS outlines_by_source ON outlines (source);
    CREATE VIRTUAL TABLE IF NOT EXISTS texts USING fts5 (
        head, rest, passage UNINDEXED, turn UNINDEXED, tokenize = 'ascii', columnsize = 0);
    CREATE VIRTUAL TABLE IF NOT EXISTS occurrences USING fts5vocab (texts, instance);
    CREATE TABLE IF NOT EXISTS words (word TEXT PRIMARY KEY) WITHOUT ROWID;
    CREATE TABLE IF NOT EXISTS vectors (slot INTEGER PRIMARY KEY, vector BLOB);
"""
_PER_QUERY = 500


class BrokenIndexError(UdmError):
    """The index cannot be used as it is. It can always be made again."""


class DamagedIndexError(BrokenIndexError):
    """Opening it again will not help."""


class Document(NamedTuple):
    """A row or a turn as the index holds it: in scope, and masked unless the index is an unmasked one."""

    # What is replaced as one: a row's id, or a conversation's.
    source: str
    # The row's id or the turn's line.
    position: int
    # The date as an ordinal, or 0.
    day: int
    facets: str
    # Terms with spaces between them: those of the text itself, and those of its key, tags, quotes and date.
    head: str
    rest: str
    # What is embedded, if anything.
    passage: str
    turn: str | None = None

    @property
    def terms(self) -> list[str]:
        return f"{self.head} {self.rest}".split()

    def outline(self, slot: int) -> "Outline":
        length = len(self.terms)
        return Outline(slot, self.position, length, self.day, self.facets, bool(self.passage))


class Outline(NamedTuple):
    """The part of a document that is held in memory."""

    slot: int
    position: int
    length: int
    day: int
    facets: str
    embeddable: bool


class IndexFile:
    """For one thread at a time. With `in_memory` it works on a copy, for when the file is contested or cannot grow."""

    def __init__(self, cache: Cache, name: str, identity: str, *, in_memory: bool = False) -> None:
        with _guarded():
            self._path = cache.file(name)
            self._inode = self._path.stat().st_ino
            self._file = self._sqlite = sqlite3.connect(self._path, timeout=2, check_same_thread=False)
            if in_memory:
                self._sqlite = sqlite3.connect(":memory:", check_same_thread=False)
                with suppress(sqlite3.Error), self._file:
                    # A backup would wait for ever on a locked file; a read gives up.
                    self._file.execute("BEGIN")
                    self._file.execute("SELECT count(*) FROM sqlite_master").fetchall()
                    self._file.backup(self._sqlite)
            self._sqlite.execute("PRAGMA synchronous = OFF")
            self._sqlite.execute("PRAGMA cache_size = -16000")
            self._sqlite.executescript(_SCHEMA)
            if self._meta("identity") != identity:
                with self._sqlite:
                    for table in ("meta", "sources", "outlines", "texts", "words", "vectors"):
                        self._sqlite.execute(f"DELETE FROM {table}")
                    self._sqlite.execute("INSERT INTO meta VALUES ('identity', ?)", (identity,))
            self._version = self._data_version()
            # The state of the store that it holds in full. Any write takes it back.
            self.seen = self._meta("seen")

    @staticmethod
    def discard(cache: Cache, name: str) -> None:
        with suppress(OSError):
            for suffix in ("", "-journal"):
                cache.file(name + suffix).unlink()

    def close(self) -> None:
        self._sqlite.close()
        self._file.close()

    @property
    def is_outdated(self) -> bool:
        """True once the cache was erased, or another process wrote here."""
        try:
            return self._path.stat().st_ino != self._inode or self._data_version() != self._version
        except (OSError, sqlite3.Error):
            return True

    def stamps(self) -> dict[str, str]:
        return dict(self._ask("SELECT source, stamp FROM sources"))

    def outlines(self) -> Iterator[list[Outline]]:
        return ([Outline(slot, *rest) for slot, _, *rest in page] for page in self._pages("outlines"))

    def vectors(self) -> Iterator[list[tuple[int, bytes]]]:
        return self._pages("vectors")

    def words(self) -> list[str]:
        """Every word as it was written, folded, in order. Some may have left the documents since."""
        return str(self._ask("SELECT group_concat(word, ' ') FROM words")[0][0] or "").split()

    def occurrences(self, term: str) -> str:
        """The slot of each occurrence, with commas between: one string is far quicker to fetch than many rows."""
        return str(self._ask("SELECT group_concat(doc) FROM occurrences WHERE term = ?", term)[0][0] or "")

    def slots_of(self, sources: Collection[str]) -> list[int]:
        return [slot for (slot,) in self._among("SELECT slot FROM outlines WHERE source", sources)]

    def documents(self, slots: Collection[int]) -> dict[int, Document]:
        columns = "slot, source, position, day, facets, head, rest, passage, turn"
        query = f"SELECT {columns} FROM outlines CROSS JOIN texts ON texts.rowid = slot WHERE slot"
        return {slot: Document(*rest) for slot, *rest in self._among(query, slots)}

    def write(
        self,
        stamps: Mapping[str, str | None],
        removed: Collection[int],
        added: Mapping[int, Document],
        words: Iterable[str],
    ) -> None:
        """All or nothing. A source whose stamp is None is forgotten."""
        with self._writing() as sqlite:
            for table in ("outlines", "texts", "vectors"):
                sqlite.executemany(f"DELETE FROM {table} WHERE rowid = ?", [(slot,) for slot in removed])
            sqlite.executemany("DELETE FROM sources WHERE source = ?", [(source,) for source in stamps])
            sqlite.executemany("INSERT INTO sources VALUES (?, ?)", [each for each in stamps.items() if each[1]])
            outlines = [(slot, each.source, *each.outline(slot)[1:]) for slot, each in added.items()]
            sqlite.executemany("INSERT INTO outlines VALUES (?, ?, ?, ?, ?, ?, ?)", outlines)
            texts = [(slot, each.head, each.rest, each.passage, each.turn) for slot, each in added.items()]
            sqlite.executemany("INSERT INTO texts (rowid, head, rest, passage, turn) VALUES (?, ?, ?, ?, ?)", texts)
            sqlite.executemany("INSERT OR IGNORE INTO words VALUES (?)", [(word,) for word in words])
            sqlite.execute("DELETE FROM meta WHERE name = 'seen'")
        self.seen = None

    def note_seen(self, seen: str) -> None:
        with self._writing() as sqlite:
            sqlite.execute("REPLACE INTO meta VALUES ('seen', ?)", (seen,))
        self.seen = seen

    def use_model(self, model: str) -> None:
        """Another model's vectors are dropped."""
        if self._meta("model") != model:
            with self._writing() as sqlite:
                sqlite.execute("DELETE FROM vectors")
                sqlite.execute("REPLACE INTO meta VALUES ('model', ?)", (model,))

    def put_vectors(self, vectors: Iterable[tuple[int, bytes]]) -> None:
        with self._writing() as sqlite:
            sqlite.executemany("REPLACE INTO vectors VALUES (?, ?)", vectors)

    @contextmanager
    def _writing(self) -> Iterator[sqlite3.Connection]:
        with _guarded(), self._sqlite:
            self._sqlite.execute("BEGIN IMMEDIATE")
            if self.is_outdated:
                raise BrokenIndexError("The search index was changed by another process.")
            yield self._sqlite

    def _pages(self, table: str) -> Iterator[list[Any]]:
        last = -1
        while page := self._ask(f"SELECT * FROM {table} WHERE slot > ? ORDER BY slot LIMIT 2000", last):
            yield page
            last = page[-1][0]

    def _among(self, query: str, values: Collection[Any]) -> Iterator[Any]:
        listed = list(values)
        for start in range(0, len(listed), _PER_QUERY):
            part = listed[start : start + _PER_QUERY]
            yield from self._ask(f"{query} IN ({', '.join('?' * len(part))})", *part)

    def _meta(self, name: str) -> str | None:
        return next((value for (value,) in self._ask("SELECT value FROM meta WHERE name = ?", name)), None)

    def _data_version(self) -> int:
        return int(self._sqlite.execute("PRAGMA data_version").fetchone()[0])

    def _ask(self, query: str, *values: Any) -> list[Any]:
        with _guarded():
            return self._sqlite.execute(query, values).fetchall()


@contextmanager
def _guarded() -> Iterator[None]:
    try:
        yield
    except (sqlite3.Error, OSError) as error:
        is_passing = getattr(error, "sqlite_errorname", "").startswith(("SQLITE_BUSY", "SQLITE_READONLY_DBMOVED"))
        raise (BrokenIndexError if is_passing else DamagedIndexError)(
            f"The search index cannot be used ({error})."
        ) from error
