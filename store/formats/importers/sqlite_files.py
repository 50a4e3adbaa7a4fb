"""A SQLite file that holds one or more of the three tables. It is opened read-only and never changed.

Transformed: lists held as JSON or Postgres text. Not invented: nothing.
Labels: the table's; another udm-tui store's rows keep their provenance and scope.
"""

import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from store.base.limits import check_depth
from store.db.connection import Connection, explained, table_names
from store.db.row_tables import RowTable
from store.db.store import Store
from store.formats.importers.batch import Batch, NotOursError
from store.formats.importers.source import Source
from store.formats.importers.table_rows import Record, Surroundings, add_table
from store.merge.intake import IncomingRow
from store.model.tables import LIST_COLUMNS, Table


def is_sqlite(source: Source) -> bool:
    return source.head.startswith(b"SQLite format 3\0")


def read_sqlite(batch: Batch, source: Source, around: Surroundings) -> None:
    with _on_disk(source) as path, explained(Path(source.name)), closing(Connection(path, readonly=True)) as file:
        file.sqlite.execute("BEGIN")
        names = table_names(file.sqlite)
        tables = [table for table in Table if table.full_name in names]
        if not tables:
            raise NotOursError(f"{source.name} has none of the tables {', '.join(each.full_name for each in Table)}.")
        if "udm_meta" not in names:
            for table in tables:
                _read_table(batch, source, table, RowTable(file.sqlite, table))
        elif around.found:
            raise NotOursError(f"{source.name} is a udm-tui store. To import it, name it.")
        else:
            _read_store(batch, source, path)


@contextmanager
def _on_disk(source: Source) -> Iterator[Path]:
    if source.path is not None:
        yield source.path
        return
    with tempfile.TemporaryDirectory(prefix="udm-tui-") as folder:
        path = Path(folder) / "unpacked.db"
        path.write_bytes(source.read_bytes())
        yield path


def _read_table(batch: Batch, source: Source, table: Table, reader: RowTable) -> None:
    records = []
    for _, *cells in batch.progress.track(reader.read(), f"Reading {source.file_name}"):
        values = reader.values(tuple(cells))
        for column in LIST_COLUMNS:
            check_depth(values.get(column), source.at(None, column))
        source.check_fields(values, None)
        # As when the file is opened as a store: every value stays as it is.
        records.append(Record(values, None, settled=table.columns))
    add_table(batch, source, "SQLite", table, records, typed=True)


def _read_store(batch: Batch, source: Source, path: Path) -> None:
    with Store(path, readonly=True, progress=batch.progress) as other:
        rows = other.memory.all_rows()
    for table in Table:
        incoming = [
            IncomingRow(
                table, row.values, row.origin, {name: row.labels[name] for name in row.human_fields}, row.assigned_scope
            )
            for row in batch.progress.track(rows, f"Reading {source.file_name}")
            if row.table is table
        ]
        batch.add_rows(source, "udm-tui store", incoming, table)
