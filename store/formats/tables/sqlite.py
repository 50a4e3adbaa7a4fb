"""A SQLite file that holds one or more of the three tables. It is opened read-only and never changed.

Transformed: lists held as JSON or Postgres text. Not invented: nothing.
Labels: the table's; another udm-tui store's rows keep their provenance and scope.
"""

from store.base.limits import check_depth
from store.db.row_tables import RowTable
from store.db.store import Store
from store.formats.batch import Batch, Format
from store.formats.source import NotOursError, Source
from store.formats.tables.rows import Record, add_table
from store.merge.merging import IncomingRow
from store.model.tables import LIST_COLUMNS, Table


def _read(batch: Batch, source: Source) -> None:
    tables = [table for table in Table if source.has_table(table.full_name)]
    if not tables:
        raise NotOursError(f"{source.name} has none of the tables {', '.join(each.full_name for each in Table)}.")
    if not source.has_table("udm_meta"):
        for table in tables:
            _read_table(batch, source, table)
    elif source.found:
        raise NotOursError(f"{source.name} is a udm-tui store. To import it, name it.")
    else:
        _read_store(batch, source)


def _read_table(batch: Batch, source: Source, table: Table) -> None:
    source.holds_table, reader, records = True, RowTable(source.database, table), []
    for _, *cells in source.track(reader.read()):
        values = reader.values(tuple(cells))
        for column in LIST_COLUMNS:
            check_depth(values.get(column), source.at(None, column))
        source.check_fields(values, None)
        # As when the file is opened as a store: every value stays as it is.
        records.append(Record(values, None, settled=table.columns))
    add_table(batch, source, "SQLite", table, records, typed=True)


def _read_store(batch: Batch, source: Source) -> None:
    tables: dict[Table, list[IncomingRow]] = {table: [] for table in Table}
    with Store(source.database_path, readonly=True) as other:
        for row in source.track(other.memory.rows.values()):
            labels = {name: row.labels[name] for name in row.human_fields}
            tables[row.table].append(IncomingRow(row.table, row.values, row.origin, labels, row.assigned_scope))
    for table, rows in tables.items():
        batch.add_rows(source, "udm-tui store", rows, table)


FORMAT = Format("SQLite", lambda source: source.is_sqlite, _read)
