"""OpenClaw's SQLite layout. The database is live, so it is only ever opened to read."""

import io
import sqlite3
import threading
import weakref
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any
from zlib import crc32

from store.base.errors import UdmError
from store.conversations.entries import UnreadableLogError
from store.conversations.log_files import UNREADABLE_LINE, Lines, LogCopy, log_lines, numbered_lines
from store.db.connection import Connection, file_signature, sidecar

_EVENTS = "transcript_events"
# Reset and deleted sessions; and, in a backup, those in cold storage.
_ARCHIVES = ("session_transcript_archives", "session_transcript_cold_archives")
_EVENTS_PER_QUERY = 200


class LogDatabase:
    """Safe to share between threads."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.stamp = file_signature(path)
        self._lock = threading.Lock()
        wal, shm, journal = (sidecar(path, suffix) for suffix in ("-wal", "-shm", "-journal"))
        if any(each.is_symlink() for each in (wal, shm, journal)):
            raise UnreadableLogError("its journal is a symbolic link")
        try:
            if wal.exists() and shm.exists():
                # The writer's own index of its WAL serves a reader too, so gigabytes need not be copied.
                address = f"{path.resolve().as_uri()}?mode=ro&readonly_shm=1"
                self._sqlite = sqlite3.connect(address, uri=True, isolation_level=None, check_same_thread=False)
                weakref.finalize(self, self._sqlite.close)
            else:
                connection = Connection(path, readonly=True)
                self._sqlite = connection.sqlite
                weakref.finalize(self, connection.close)
        except (sqlite3.Error, UdmError) as error:
            raise UnreadableLogError("it cannot be opened as a SQLite database") from error
        self._sqlite.text_factory = bytes
        tables = {
            name.decode(errors="replace") for (name,) in self.ask("SELECT name FROM sqlite_master WHERE type='table'")
        }
        self._columns = {
            table: self._columns_of(table) if table in tables else set() for table in (_EVENTS, *_ARCHIVES)
        }
        self._packed = "event_zstd" if b"event_zstd" in self._columns[_EVENTS] else "NULL"

    def ask(self, query: str, *values: object) -> Sequence[Any]:
        try:
            with self._lock:
                return self._sqlite.execute(query, values).fetchall()
        except sqlite3.Error as error:
            raise UnreadableLogError(f"its database cannot be read ({error})") from error

    def _columns_of(self, table: str) -> set[bytes]:
        return {name for (name,) in self.ask("SELECT name FROM pragma_table_info(?)", table)}

    @property
    def holds_transcripts(self) -> bool:
        return {b"session_id", b"seq", b"event_json"} <= self._columns[_EVENTS]

    def copies(self) -> list[LogCopy]:
        found: list[LogCopy] = []
        if self.holds_transcripts:
            sessions = self.ask(f"SELECT DISTINCT session_id FROM {_EVENTS} WHERE typeof(session_id) = 'text'")
            found += [_Session(self, name.decode(errors="replace")) for (name,) in sessions]
        for table in (each for each in _ARCHIVES if {b"session_id", b"archive_blob"} <= self._columns[each]):
            sessions = self.ask(
                f"SELECT session_id, count(*) FROM {table} "
                "WHERE typeof(session_id) = 'text' AND archive_blob IS NOT NULL GROUP BY 1"
            )
            found += [
                _Archive(self, name.decode(errors="replace"), table, position)
                for name, count in sessions
                for position in range(count)
            ]
        return found

    def events(self, session: str, first: int, count: int) -> list[tuple[int, bytes]]:
        """(line, JSON) from line `first` on. `seq` counts from 0 and lines from 1."""
        query = (
            f"SELECT seq + 1, event_json, {self._packed} FROM {_EVENTS} "
            "WHERE session_id = ? AND seq >= ? AND typeof(seq) = 'integer' ORDER BY seq LIMIT ?"
        )
        return [(line, _event(plain, packed)) for line, plain, packed in self.ask(query, session, first - 1, count)]


def _event(plain: object, packed: object) -> bytes:
    if isinstance(plain, bytes):
        return plain
    try:
        lines = [raw for _, raw in numbered_lines(io.BytesIO(packed))] if isinstance(packed, bytes) else []
    except UnreadableLogError:
        return UNREADABLE_LINE
    return b"".join(lines) or UNREADABLE_LINE


class _InADatabase(LogCopy):
    """Its stamp is the whole database's, so only its content can say whether it has changed."""

    def version(self) -> object:
        return self._checksum

    @cached_property
    def _checksum(self) -> object:
        checksum = 0
        try:
            for number, raw in self.lines():
                checksum = crc32(b"%d %b" % (number, raw), checksum)
        except UnreadableLogError:
            return self.stamp
        return checksum


@dataclass(eq=False)
class _Session(_InADatabase):
    database: LogDatabase
    conversation: str

    def __post_init__(self) -> None:
        self.path, self.stamp = self.database.path, self.database.stamp
        self.name, self.closed, self.rank = self.path.name, False, (0, 1)

    def lines(self) -> Lines:
        first = 1
        while events := self.database.events(self.conversation, first, _EVENTS_PER_QUERY):
            yield from events
            if len(events) < _EVENTS_PER_QUERY:
                return
            first = events[-1][0] + 1

    def line(self, number: int) -> bytes | None:
        try:
            return dict(self.database.events(self.conversation, number, 1)).get(number, b"")
        except UnreadableLogError:
            return None


@dataclass(eq=False)
class _Archive(_InADatabase):
    database: LogDatabase
    conversation: str
    table: str
    position: int

    def __post_init__(self) -> None:
        self.path, self.stamp = self.database.path, (*self.database.stamp, self.position)
        self.name, self.closed, self.rank = f"{self.path.name} (archive)", True, (1, -self.position)

    def lines(self) -> Lines:
        query = (
            f"SELECT archive_blob FROM {self.table} WHERE session_id = ? AND archive_blob IS NOT NULL LIMIT 1 OFFSET ?"
        )
        for (blob,) in self.database.ask(query, self.conversation, self.position):
            yield from log_lines(io.BytesIO(blob if isinstance(blob, bytes) else b""))
