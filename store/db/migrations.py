"""Creating a store, and bringing an older file up to the current format after a backup."""

import glob
import sqlite3
import uuid
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from sqlalchemy import Connection, Engine, StaticPool
from sqlalchemy import Table as SqlTable
from sqlmodel import SQLModel, create_engine

from store.base.private_files import private_file
from store.db import schema
from store.db.connection import FORMAT_VERSION, explained, sidecar

_STAND_INS = "stand_ins"


def engine_on(sqlite: sqlite3.Connection) -> Engine:
    """SQLModel over our own connection. We begin and end transactions ourselves."""
    engine = create_engine("sqlite://", creator=lambda: sqlite, poolclass=StaticPool, pool_reset_on_return=None)
    # The first connect probes the dialect and rolls back, which must not happen inside a transaction.
    engine.connect().close()
    return engine


def _add_our_tables(connection: Connection) -> None:
    SQLModel.metadata.create_all(connection)
    connection.exec_driver_sql("INSERT INTO main.udm_meta VALUES ('store_id', ?)", (uuid.uuid4().hex,))


# MIGRATIONS[n] takes a file from format n to n + 1. Format 0 is the three tables alone.
MIGRATIONS: list[Callable[[Connection], None]] = [_add_our_tables]


def migrate(connection: Connection, version: int) -> None:
    """Runs inside the caller's transaction, so a crash leaves the old format whole."""
    for step in MIGRATIONS[version:]:
        step(connection)
    connection.exec_driver_sql("REPLACE INTO main.udm_meta VALUES ('format_version', ?)", (str(FORMAT_VERSION),))


def create_file(path: Path) -> None:
    with private_file(path) as scratch, explained(path), closing(sqlite3.connect(scratch)) as sqlite:
        sqlite.execute("PRAGMA synchronous = OFF")
        sqlite.execute("PRAGMA journal_mode = MEMORY")
        with engine_on(sqlite).begin() as connection:
            migrate(connection, 0)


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


def our_tables() -> list[SqlTable]:
    return [table for table in SQLModel.metadata.sorted_tables if table not in schema.upstream.UPSTREAM_TABLES]
