"""An open store: its connection, its transactions, and word of what has changed in it."""

import sqlite3
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Self

from store.base import times
from store.base.errors import ReadOnlyError, UdmError
from store.base.private_files import remove_partials, sweep_scratch
from store.base.progress import Progress
from store.db.connection import (
    FORMAT_VERSION,
    LOCK_WAIT_SECONDS,
    Connection,
    explain,
    explained,
    format_version,
    is_writable,
)
from store.db.memory import Memory
from store.db.tracking import Tracker

# SQLModel takes as long to import as Textual takes to start, so what needs it is imported at its first use.
if TYPE_CHECKING:
    from sqlalchemy import Engine
    from sqlmodel import Session

    from store.db.transaction import Transaction


def is_taken(path: Path) -> bool:
    """False where a store may be created: there is no file, or an empty one."""
    return path.exists() and path.stat().st_size > 0


class Store:
    """Safe to share between threads: one transaction runs at a time, and `memory` can be read meanwhile.

    `wait` is how many seconds to wait for another program's lock.
    """

    def __init__(
        self, path: Path, *, readonly: bool = False, progress: Progress | None = None, wait: float = LOCK_WAIT_SECONDS
    ) -> None:
        self.path = path
        self.readonly = readonly or (path.is_file() and not is_writable(path))
        self._asked_readonly = readonly
        self._wait = wait
        # Each is called, outside any transaction, after a write or a refresh, with what `changed_since` found.
        self.listeners: list[Callable[[set[int] | None], None]] = []
        self.memory = Memory(self._read, path)
        # One is held for a whole transaction. The other is held to begin or end one, and for each read of `memory`.
        self._lock = threading.RLock()
        self._turn = threading.RLock()
        self._session: Session | None = None
        self._is_writing = False
        self._mark_before_write = ""
        self._engine: Engine | None = None
        # SQLite's data version and the file's signature when the tracker last looked.
        self._looked_at: int | None = None
        self._file_state: object = None
        self._connect()
        try:
            with self.snapshot(progress):
                self._announced = self._tracker.mark
        except BaseException:
            self.close()
            raise

    @classmethod
    def create(cls, path: Path) -> Self:
        from store.db import migrations

        if is_taken(path):
            raise UdmError(f"{path} already exists.")
        migrations.create_file(path)
        return cls(path)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        with self._lock, self._turn:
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
            yield self.sqlite

    @contextmanager
    def snapshot(self, progress: Progress | None = None) -> Iterator[sqlite3.Connection]:
        """A consistent view, of `memory` too. Keep it short, since it holds up writers."""
        with self.exclusive():
            with self._turn:
                outermost = not self.sqlite.in_transaction
                if outermost:
                    self._reconnect_if_outdated()
                    self._begin("BEGIN", progress)
            try:
                yield self.sqlite
            finally:
                if outermost:
                    with self._turn:
                        self.sqlite.commit()

    @contextmanager
    def reading(self) -> Iterator["Session"]:
        """A `snapshot` for SQLModel. Inside `writing` it is that transaction."""
        with self.snapshot(), self._open_session() as session:
            yield session

    @contextmanager
    def writing(self) -> Iterator["Transaction"]:
        """All or nothing. It starts from the file as it is now, whatever other programs have written."""
        from store.db.transaction import Transaction

        self.require_writable()
        with self.exclusive():
            with self._turn:
                self._reconnect_if_outdated()
                if self.format_version < FORMAT_VERSION:
                    self._migrate()
            with self._write() as tracker, self._open_session() as session:
                before = self.sqlite.total_changes
                changed = self._record_found()
                transaction = Transaction(tracker, session, self.memory, times.timestamp())
                yield transaction
                session.flush()
                with self._turn:
                    is_known = True
                    if tracker.drop_own_touches(transaction.writer.touched):
                        tracker.look(times.timestamp(), Progress(), trust_triggers=True)
                        is_known = not tracker.scanned
                        changed |= self._record_found()
                    if self.sqlite.total_changes != before:
                        tracker.record_write(changed | transaction.changed if is_known else None)
        # The write stands, so another program's lock must not make it look failed. The next refresh catches up.
        with suppress(UdmError):
            self.refresh()

    def mark(self) -> str:
        """Names the state of the file, for `changed_since`. During a write, the state before it."""
        if self._is_writing:
            return self._mark_before_write
        with self.snapshot():
            return self._tracker.mark

    def changed_since(self, mark: str) -> tuple[set[int] | None, str]:
        """The ids of the rows that anyone has changed or decided on since `mark`, or None for any, and a new mark.

        A mark holds in every process. Some of the ids may name no row. It does not wait for a write of our own.
        """
        if self._is_writing:
            return set(), mark
        # The query calls back into Python. Another thread on this connection would then deadlock with it.
        with self.snapshot(), self._turn:
            return self._tracker.changed_since(mark), self._tracker.mark

    def refresh(self, progress: Progress | None = None) -> bool:
        """Tell the listeners what has been written since they last heard. Returns whether there was anything."""
        if self._is_writing:
            return False
        with self.snapshot(progress):
            last = self._announced
            changed, self._announced = self.changed_since(last)
            if self._announced == last:
                return False
        for listener in list(self.listeners):
            listener(changed)
        return True

    def rescan(self, progress: Progress) -> None:
        """Find the rows that a program wrote while it kept our triggers from noting them."""
        with self.exclusive(), self._turn:
            if not self.sqlite.in_transaction:
                self._begin("BEGIN", progress, rescan=True)
                self.sqlite.commit()

    def compact(self) -> bool:
        """Rewrite the file, so that no deleted text stays in it. False if another program's reading kept some."""
        sweep_scratch()
        remove_partials(self.path)
        with self.exclusive() as sqlite, self._turn:
            self._looked_at = None
            sqlite.execute("VACUUM main")
            return not sqlite.execute("PRAGMA main.wal_checkpoint(TRUNCATE)").fetchone()[0]

    @contextmanager
    def _read(self) -> Iterator[Tracker]:
        """One short read. It joins any open transaction, even another thread's, so the app draws during an import."""
        with self._turn:
            try:
                if self.sqlite.in_transaction:
                    yield self._tracker
                    return
                if self._connection.is_frozen:
                    self._reconnect_if_outdated()
                self._begin("BEGIN")
                try:
                    yield self._tracker
                finally:
                    self.sqlite.commit()
            except sqlite3.Error as error:
                raise explain(self.path, error) from error

    @contextmanager
    def _write(self) -> Iterator[Tracker]:
        with self._turn:
            self._begin("BEGIN IMMEDIATE")
            self._is_writing, self._mark_before_write = True, self._tracker.mark
        try:
            yield self._tracker
            with self._turn:
                self._tracker.committed()
                self.sqlite.commit()
        except BaseException:
            with self._turn:
                self._roll_back()
            raise
        finally:
            self._is_writing = False

    def _begin(self, statement: str, progress: Progress | None = None, *, rescan: bool = False) -> None:
        """Start a transaction in which the tracker agrees with the file."""
        self.sqlite.execute(statement)
        try:
            [(version,)] = self.sqlite.execute("PRAGMA main.data_version")
            if version == self._looked_at and not rescan:
                return
            if format_version(self.sqlite, self.path) != self.format_version:
                self._reconnect()
                self._begin(statement, progress, rescan=rescan)
                return
            # Two writes can fall within one tick of the file's clock.
            state = self._connection.file_state()
            repeated = version if state == self._file_state and self._looked_at not in (None, version) else None
            trusted = self.format_version == FORMAT_VERSION and not rescan
            self._tracker.look([state, repeated], progress or Progress(), trust_triggers=trusted)
            self._looked_at, self._file_state = version, state
        except BaseException:
            self._roll_back()
            raise

    def _roll_back(self) -> None:
        """It takes back the tracker's temporary tables too."""
        self._looked_at = None
        self.sqlite.rollback()

    def _record_found(self) -> set[int]:
        with self._turn:
            self.memory.index_mentions()
            return self._tracker.record_found()

    @contextmanager
    def _open_session(self) -> Iterator["Session"]:
        from sqlalchemy.exc import DBAPIError
        from sqlmodel import Session

        if self._session is not None:
            yield self._session
            return
        try:
            with Session(self._sql_engine(), expire_on_commit=False) as self._session:
                yield self._session
        except DBAPIError as error:
            raise explain(self.path, error.orig or error) from error
        finally:
            self._session = None

    def _sql_engine(self) -> "Engine":
        from store.db import migrations

        self._engine = self._engine or migrations.engine_on(self.sqlite)
        return self._engine

    def _connect(self) -> None:
        connection = Connection(self.path, readonly=self.readonly, wait=self._wait)
        try:
            with explained(self.path):
                self.format_version = format_version(connection.sqlite, self.path)
                self._tracker = Tracker(connection.sqlite)
        except UdmError:
            connection.close()
            raise
        self._connection = connection
        self._engine = self._looked_at = self._file_state = None
        if self.format_version == 0:
            from store.db import migrations

            migrations.attach_stand_ins(self._sql_engine())

    def _reconnect(self) -> None:
        old = self._connection
        self._connect()
        old.close()

    def _reconnect_if_outdated(self) -> None:
        if self._connection.outdated:
            self._reconnect()

    def _migrate(self) -> None:
        from store.db import migrations

        with self._write() as tracker, self._open_session() as session:
            if (version := self.format_version) < FORMAT_VERSION:
                migrations.back_up(self.path, version)
                self.memory.index_mentions()
                migrations.migrate(session.connection(), version)
                tracker.record_found()
                if version == 0:
                    migrations.adopt_rows(self.sqlite, self.memory.stream())
        self._reconnect()
