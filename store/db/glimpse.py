"""The first rows of a large store, read at once, to be shown while the whole of it loads."""

import sqlite3
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple

from store.model.tables import Table

_WAL_VERSION = 2


class Glimpsed(NamedTuple):
    table: Table
    key: str
    title: str


def glimpse(path: Path, count: int) -> list[Glimpsed]:
    """Nothing where the file is in any way unusual: opening it properly then says why."""
    rows: list[Glimpsed] = []
    with suppress(OSError, sqlite3.Error):
        with path.open("rb") as file:
            # Even a reader leaves files beside a database in WAL mode.
            if file.read(19)[18:] in (b"", bytes([_WAL_VERSION])):
                return []
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", timeout=0, uri=True)) as sqlite:
            sqlite.text_factory = lambda raw: raw.decode(errors="replace")
            for table in Table:
                cells = ", ".join(f"coalesce(CAST({name} AS TEXT), '')" for name in ("key", table.title_column))
                query = f"SELECT {cells} FROM {table.full_name} LIMIT ?"
                rows += [Glimpsed(table, *line) for line in sqlite.execute(query, (count - len(rows),))]
        return rows
    return []
