"""An open store: its connection, its rows in memory, and its transactions."""

import sqlite3
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from types import TracebackType
from typing import Self

from sqlalchemy.exc import DBAPIError
from sqlmodel import Session

from store.base import times
from store.base.errors import ReadOnlyError, UdmError
from store.base.private_files import sweep_scratch
from store.base.progress import Progress
from store.db import migrations
from store.db.connection import (
    FORMAT_VERSION,
    Connection,
    DamagedError,
    explain,
    explained,
    format_version,
    is_writable,
)
from store.db.loading import build_memory, collector_paused, read_contents
from store.db.memory import Memory
from store.db.transaction import Transaction


def is_taken(path: Path) -> bool:
    """False where a store may be created: there is no file, or an empty one."""
    return path.exists() and path.stat().st_size > 0


class Store:
    """Safe to share between threads: one transaction runs at a time."""

    def __init__(self, path: Path, *, readonly: bool = False, progress: Progress | None = None) -> None:
        self.path = path
        self.readonly = readonly or (path.is_file() and not is_writable(path))
        self._asked_readonly = readonly
        # Each is called, outside any transaction, with the ids of the rows that a write or a refresh changed.
        self.listeners: list[Callable[[set[int]], None]] = []
        self.memory = Memory()
        self._lock = threading.RLock()
        self._session: Session | None = None
        self._unannounced: set[int] | None = None
        self._loaded_version: int | None = None
        self._connect()
        try:
            self._load(progress or Progress())
        except BaseException:
            self.close()
            raise
        self._unannounced = None

    @classmethod
    def create(cls, path: Path) -> Self:
        if is_taken(path):
            raise UdmError(f"{path} already exists.")
        migrations.create_file(path)
        return cls(path)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        self.close()

    def close(self) -> None:
        with self._lock:
            self._connection.close()

    @property
    def sqlite(self) -> sqlite3.Connection:
        """For bulk SQL within this package. Use it only inside `reading` or `exclusive`."""
        return self._connection.sqlite

    def require_writable(self) -> None:
        if self._asked_readonly:
            raise ReadOnlyError("This would write to the store, and it is open with --readonly. Nothing was changed.")
        if self.readonly:
            raise ReadOnlyError(f"{self.path} or its folder is read-only. Nothing was changed.")

    @contextmanager
    def exclusive(self) -> Iterator[sqlite3.Connection]:
        """The connection, kept from our other threads, with SQLite's errors turned into messages."""
        with self._lock, explained(self.path):
            try:
                yield self.sqlite
            except DBAPIError as error:
                raise explain(self.path, error.orig or error) from error

    @contextmanager
    def reading(self) -> Iterator[Session]:
        """A consistent view. Keep it short, since it holds up writers. Inside `writing` it is that transaction."""
        with self.exclusive():
            if self._session is not None:
                yield self._session
            else:
                with self._transaction("BEGIN") as session:
                    yield session

    @contextmanager
    def current(self, progress: Progress | None = None) -> Iterator[Session]:
        """Like `reading`, with `memory` sure to agree with what the file shows."""
        try:
            with self.exclusive():
                self._reconnect_if_needed()
                with self.reading() as session:
                    # A transaction sees the file as of its first read.
                    self.sqlite.execute("SELECT count(*) FROM main.sqlite_master").fetchall()
                    if self._data_version() != self._loaded_version:
                        self._load(progress or Progress())
                    yield session
        finally:
            self._announce()

    @contextmanager
    def writing(self) -> Iterator[Transaction]:
        """All or nothing. It starts from the file as it is now, whatever other programs have written."""
        self.require_writable()
        try:
            with self.exclusive():
                self._reconnect_if_needed()
                if self.format_version < FORMAT_VERSION:
                    self._migrate()
                with self._transaction("BEGIN IMMEDIATE") as session:
                    if self._data_version() != self._loaded_version:
                        self._load(Progress())
                    transaction = Transaction(self.sqlite, session, self.memory, times.timestamp())
                    yield transaction
                self._note(transaction.update_memory())
        finally:
            self._announce()

    def refresh(self, progress: Progress | None = None) -> bool:
        """Take in what other programs have written. Returns whether there was anything."""
        with self.exclusive():
            self._reconnect_if_needed()
            if self._data_version() == self._loaded_version:
                return False
            self._load(progress or Progress())
        self._announce()
        return True

    def compact(self) -> bool:
        """Rewrite the file, so that no deleted text stays in it. False if another program's reading kept some."""
        sweep_scratch(beside=self.path)
        with self.exclusive() as sqlite:
            # Rowids may shift, so the next transaction reads the rows again.
            self._loaded_version = None
            sqlite.execute("VACUUM main")
            return not sqlite.execute("PRAGMA main.wal_checkpoint(TRUNCATE)").fetchone()[0]

    def _connect(self) -> None:
        connection = Connection(self.path, readonly=self.readonly)
        try:
            with explained(self.path):
                self.format_version = format_version(connection.sqlite, self.path)
        except UdmError:
            connection.close()
            raise
        self._connection = connection
        self._engine = migrations.engine_on(connection.sqlite)
        self._loaded_version = None
        if self.format_version < FORMAT_VERSION:
            migrations.attach_stand_ins(self._engine)

    def _reconnect(self) -> None:
        old = self._connection
        self._connect()
        old.close()

    def _reconnect_if_needed(self) -> None:
        if self._connection.outdated or format_version(self.sqlite, self.path) != self.format_version:
            self._reconnect()

    def _migrate(self) -> None:
        version = self.format_version
        with self._transaction("BEGIN IMMEDIATE") as session:
            if format_version(self.sqlite, self.path) == version:
                migrations.back_up(self.path, version)
                self._load(Progress())
                migrations.migrate(session.connection(), version)
                Transaction(self.sqlite, session, self.memory, times.timestamp()).record_ids(adopt=version == 0)
        self._reconnect()

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[Session]:
        self.sqlite.execute(begin)
        try:
            with Session(self._engine, expire_on_commit=False) as self._session:
                yield self._session
                self._session.flush()
                self.sqlite.commit()
        finally:
            self._session = None
            self.sqlite.rollback()

    def _data_version(self) -> int:
        return int(self.sqlite.execute("PRAGMA main.data_version").fetchone()[0])

    def _load(self, progress: Progress) -> None:
        with collector_paused():
            with self.reading():
                contents = read_contents(self.sqlite)
                version = self._data_version()
            try:
                new = build_memory(contents, self.path.name, progress)
            except (ValueError, KeyError, TypeError, AttributeError) as error:
                raise DamagedError(f"{self.path} is damaged: a udm_ table cannot be read ({error}).") from error
            del contents
        old, self.memory, self._loaded_version = self.memory, new, version
        changed = old.rows.keys() ^ new.rows.keys()
        changed.update(row_id for row_id, row in old.rows.items() if new.rows.get(row_id) != row)
        decisions = {*old.decisions.values()} ^ {*new.decisions.values()}
        self._note(changed | {row for decision in decisions for row in decision.rows})

    def _note(self, changed: set[int]) -> None:
        self._unannounced = changed | (self._unannounced or set())

    def _announce(self) -> None:
        with self._lock:
            changed, self._unannounced = self._unannounced, None
        if changed is not None:
            for listener in list(self.listeners):
                listener(changed)
