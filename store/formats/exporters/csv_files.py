"""The three tables as CSV that a spreadsheet leaves as text, and that an import reads back unchanged."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from store.base.jsontext import dump, is_encodable
from store.base.progress import Progress
from store.base.wording import counted
from store.formats.exporters.output import Output, OutputFile
from store.formats.exporters.provenance_file import provenance_file
from store.formats.importers.spreadsheet_text import guard
from store.model.rows import Row, values_digest
from store.model.tables import LIST_COLUMNS, Table


def csv_tables(tables: Mapping[Table, Sequence[Row]], progress: Progress) -> Output:
    columns = {table: _columns(table, rows) for table, rows in tables.items()}
    files = [
        OutputFile(f"{table.full_name}.csv", _lines(table, rows, columns[table], progress), counted(len(rows), "row"))
        for table, rows in tables.items()
    ]
    provenance = provenance_file(tables, files, progress, lambda row: _unsaid(row, columns[row.table]))
    return Output([*files, provenance], {table.value: len(rows) for table, rows in tables.items()})


def _columns(table: Table, rows: Sequence[Row]) -> list[str]:
    return list(dict.fromkeys([*table.columns, *(name for row in rows for name in row.values)]))


def _lines(table: Table, rows: Sequence[Row], columns: list[str], progress: Progress) -> Iterator[str]:
    # Without the mark, Excel reads UTF-8 as Windows-1252.
    yield "\ufeff" + ",".join(_quoted(guard(name)) for name in columns) + "\r\n"
    for row in progress.track(rows, f"Writing {table} rows"):
        yield ",".join(_cell(column, row.values.get(column)) for column in columns) + "\r\n"


def _quoted(text: str) -> str:
    """Always, so that a spreadsheet that splits on semicolons cannot make a formula of the rest of a cell."""
    return '"' + text.replace('"', '""') + '"'


def _cell(column: str, value: Any) -> str:
    if value is None:
        return ""
    if _needs_a_note(column, value):
        return _quoted(guard(dump(value), column))
    return _quoted(guard(value, column) if isinstance(value, str) else dump(value))


def _needs_a_note(column: str, value: Any) -> bool:
    """True for a value that is written as JSON where an import expects plain text."""
    if isinstance(value, str):
        return not is_encodable(value)
    return value is not None and not (column in LIST_COLUMNS and isinstance(value, list))


def _unsaid(row: Row, columns: list[str]) -> dict[str, Any] | None:
    as_json = {name: dump(value) for name, value in row.values.items() if _needs_a_note(name, value)}
    absent = [name for name in columns if name not in row.values]
    if not (as_json or absent):
        return None
    return {"digest": values_digest({**row.values, **as_json}), "as_json": list(as_json), "absent": absent}
