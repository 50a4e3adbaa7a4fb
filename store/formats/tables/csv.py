"""CSV from psql, the Supabase dashboard, snapshot jobs, spreadsheets and our own export.

Source: one table a file. Transformed: column names, the spelling of lists and times.
Not invented: a missing column or empty cell stays missing. Labels: the table's, or those in provenance.json.
"""

import codecs
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

from store.base import limits
from store.base.errors import UdmError
from store.base.jsontext import dump, is_encodable
from store.base.progress import Progress
from store.formats.batch import Batch, Format, Output
from store.formats.source import JSON_SUFFIXES, NotOursError, Source
from store.formats.tables.csv_cells import Cells, Header, find_header
from store.formats.tables.provenance import is_our_export, with_provenance
from store.formats.tables.rows import Record, add_table, allow_for_supabase, choose_table, renames, standard_columns
from store.formats.tables.times import is_iso
from store.model.rows import Row, values_digest
from store.model.tables import LIST_COLUMNS, TIME_COLUMNS, Table

_SUFFIXES = (".csv", ".tsv", ".tab")


def _header(source: Source) -> Header | None:
    return find_header(source, lambda names: len(standard_columns(names)))


def _recognises(source: Source) -> bool:
    if not source.may_be_csv:
        return False
    is_stated = source.suffix in _SUFFIXES or (source.options.table and source.suffix not in JSON_SUFFIXES)
    return bool(is_stated or _header(source))


def _read(batch: Batch, source: Source) -> None:
    if (header := _header(source)) is None:
        raise NotOursError(
            f"{source.name}: none of its first lines is a header with columns such as key and title. "
            "With psql, export by \\copy … csv header."
        )
    table = choose_table(source, [name for name in header.names if name])
    source.holds_table = True
    # Our export begins so. A spreadsheet that saves it again drops the quotes and keeps the apostrophes.
    in_our_order = header.start == 0 and tuple(header.line.cells[: len(table.columns)]) == table.columns
    pristine = in_our_order and header.line.all_quoted and source.head.startswith(codecs.BOM_UTF8)
    exported = pristine or is_our_export(source)
    records = Cells(batch, source, header, _column_names(header, table, exported), pristine=pristine).records()
    if exported:
        records = [_unguarded(record) for record in source.track(records)]
    else:
        allow_for_supabase(batch, source, records)
    add_table(batch, source, "CSV", table, records, typed=False)


FORMAT = Format("CSV", _recognises, _read)


def _column_names(header: Header, table: Table, exported: bool) -> list[str | None]:
    """None for a column without a name."""
    guarded = (unguard(cell or "") if exported else None for cell in header.line.cells)
    names = [plain or None if exact is None else exact for plain, exact in zip(header.names, guarded, strict=True)]
    standard = renames([name for name in names if name], table)
    return [name and standard.get(name, name) for name in names]


def _unguarded(record: Record) -> Record:
    values, settled = record.values, []
    for name, cell in values.items():
        if not cell:
            continue
        if (text := unguard(cell, name)) is not None:
            values[name] = text
            settled.append(name)
        elif name in LIST_COLUMNS:
            # What is no JSON is left for `read_list`, which also refuses what is beyond the limits.
            with suppress(UdmError):
                values[name] = limits.parse_json(cell, name)
                settled.append(name)
    return Record(values, record.line, settled)


def csv_tables(tables: Mapping[Table, Sequence[Row]], progress: Progress, records: bool) -> Output:
    """As text that a spreadsheet leaves alone, and that an import reads back unchanged."""
    columns = {table: _columns(table, rows) for table, rows in tables.items()}
    texts = {table: _lines(table, rows, columns[table], progress) for table, rows in tables.items()}
    return with_provenance(
        tables, texts, ".csv", progress, records, lambda row: _notes_on_cells(row, columns[row.table])
    )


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


def _notes_on_cells(row: Row, columns: list[str]) -> dict[str, Any] | None:
    as_json = {name: dump(value) for name, value in row.values.items() if _needs_a_note(name, value)}
    absent = [name for name in columns if name not in row.values]
    if not (as_json or absent):
        return None
    return {"digest": values_digest({**row.values, **as_json}), "as_json": list(as_json), "absent": absent}


# It keeps an exported cell text in a spreadsheet, and an import takes it off again.
GUARD = "'"
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}+"
_FORMULA = re.compile(r"['\t\r\n]|[\s\x00-\x1f]*+[-=+@＝＋－＠]")
_CONVERTED = re.compile(
    rf"\s*+(?:true|false|\#[a-z/0!?]++|(?=\D*+\d)(?:[-+\d\s.,:/%()$€£¥]|{_MONTH}|[ap]m|e(?=[-+\d]))++)\s*+",
    re.IGNORECASE,
)


def needs_guard(text: str, column: str | None = None) -> bool:
    """True when a spreadsheet would run or convert the text, or our own import would read it as something else."""
    if column in LIST_COLUMNS or (column in TIME_COLUMNS and not (is_iso(text) and text[10:11] == "T")):
        return True
    if column in (None, *TIME_COLUMNS) and (text != text.strip() or not text):
        return True
    return bool(_FORMULA.match(text) or _CONVERTED.fullmatch(text))


def guard(text: str, column: str | None = None) -> str:
    """`column` is None for a name in the header."""
    return GUARD + text if needs_guard(text, column) else text


def unguard(cell: str, column: str | None = None) -> str | None:
    """The text under a guard, or None when the cell has none."""
    return cell[1:] if cell.startswith(GUARD) and needs_guard(cell[1:], column) else None
