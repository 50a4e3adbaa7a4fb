"""Creating a store, and bringing an older file up to the current format after a backup."""

import glob
import sqlite3
import uuid
from collections.abc import Callable, Iterable
from contextlib import closing
from pathlib import Path

from sqlalchemy import Connection, Engine, StaticPool
from sqlalchemy import Table as SqlTable
from sqlmodel import SQLModel, create_engine

from store.base.private_files import private_file
from store.base.progress import Progress
from store.db.connection import FORMAT_VERSION, explained, sidecar
from store.db.schema import UPSTREAM_TABLES
from store.db.tracking import Tracker
from store.model.rows import Row

_STAND_INS = "stand_ins"
_NEW_IN_FORMAT_2 = ("udm_touched", "udm_changes", "udm_blocks", "udm_mentions")


def engine_on(sqlite: sqlite3.Connection) -> Engine:
    """SQLModel over our own connection. We begin and end transactions ourselves."""
    return create_engine("sqlite://", creator=lambda: _Borrowed(sqlite), poolclass=StaticPool)


class _Borrowed:
    """A connection whose transaction SQLAlchemy cannot end, as it would when it first connects or closes a session."""

    def __init__(self, sqlite: sqlite3.Connection) -> None:
        self.cursor, self.create_function, self.isolation_level = sqlite.cursor, sqlite.create_function, None

    def rollback(self) -> None:
        pass

    commit = close = rollback


def _add_our_tables(connection: Connection) -> None:
    SQLModel.metadata.create_all(connection)
    connection.exec_driver_sql("INSERT INTO main.udm_meta VALUES ('store_id', ?)", (uuid.uuid4().hex,))


def _add_tracking(connection: Connection) -> None:
    """The first write fills the new tables and makes the triggers."""
    SQLModel.metadata.create_all(connection)
    for index in sorted(SQLModel.metadata.tables["udm_rows"].indexes, key=lambda index: str(index.name)):
        index.create(connection, checkfirst=True)


# MIGRATIONS[n] takes a file from format n to n + 1. Format 0 is the three tables alone.
MIGRATIONS: list[Callable[[Connection], None]] = [_add_our_tables, _add_tracking]


def migrate(connection: Connection, version: int) -> None:
    """Runs inside the caller's transaction, so a crash leaves the old format whole."""
    for step in MIGRATIONS[version:]:
        step(connection)
    connection.exec_driver_sql("REPLACE INTO main.udm_meta VALUES ('format_version', ?)", (str(FORMAT_VERSION),))


def adopt_rows(sqlite: sqlite3.Connection, rows: Iterable[Row]) -> None:
    """Take the present values of another program's rows as the known state."""
    for row in rows:
        sqlite.execute("UPDATE udm_rows SET digest = ? WHERE id = ?", (row.digest, row.id))
    sqlite.execute("DELETE FROM udm_touched")


def create_file(path: Path) -> None:
    with private_file(path) as scratch, explained(path), closing(sqlite3.connect(scratch)) as sqlite:
        sqlite.execute("PRAGMA synchronous = OFF")
        sqlite.execute("PRAGMA journal_mode = MEMORY")
        with engine_on(sqlite).begin() as connection:
            migrate(connection, 0)
        tracker = Tracker(sqlite)
        tracker.look(uuid.uuid4().hex, Progress(), trust_triggers=False)
        tracker.record_found()
        sqlite.commit()


def attach_stand_ins(engine: Engine) -> None:
    """Let a file that lacks some of our tables be read as if it had them, empty. The file is not touched."""
    ours = our_tables()
    with engine.begin() as connection:
        connection.exec_driver_sql(f"ATTACH ':memory:' AS {_STAND_INS}")
        SQLModel.metadata.create_all(connection.execution_options(schema_translate_map={None: _STAND_INS}), ours)


def back_up(path: Path, version: int) -> Path:
    """Call it under the write lock, before writing: no other program can then get in ahead of the migration."""
    backup = sidecar(path, f".format-{version}.backup")
    with (
        private_file(backup) as scratch,
        closing(sqlite3.connect(path)) as source,
        closing(sqlite3.connect(scratch)) as copy,
    ):
        copy.execute("PRAGMA journal_mode = OFF")
        source.backup(copy)
    return backup


def backups_of(path: Path) -> list[Path]:
    """Our backups of a store, with any that a crash left half written."""
    real = path.resolve()
    name = f"{glob.escape(real.name)}.format-*.backup"
    return sorted([*real.parent.glob(name), *real.parent.glob(f".{name}.*")])


def our_tables(version: int = FORMAT_VERSION) -> list[SqlTable]:
    """Those that an open store of this format has, or has stand-ins for."""
    ours = [table for table in SQLModel.metadata.sorted_tables if table not in UPSTREAM_TABLES]
    return [table for table in ours if version != 1 or table.name not in _NEW_IN_FORMAT_2]
