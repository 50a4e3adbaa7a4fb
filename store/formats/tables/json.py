"""JSON and JSON Lines.

Source: rows of one table, or an object with a list per table. Transformed: column names, lists held as strings,
times that are not ISO 8601. Not invented: absent stays absent. Labels: the table's, or those in provenance.json.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from store.base import limits
from store.base.errors import UdmError
from store.base.jsontext import as_text, dump
from store.base.progress import Progress
from store.base.wording import excerpt, listed
from store.formats.batch import Batch, Format, Output
from store.formats.json_streaming import JsonValue, json_array
from store.formats.source import JSON_SUFFIXES, NotOursError, Source
from store.formats.tables.provenance import is_our_export, with_provenance
from store.formats.tables.rows import (
    Record,
    add_table,
    allow_for_supabase,
    choose_table,
    renames,
    standard_columns,
    table_in_name,
    tables_with,
)
from store.model.rows import Row
from store.model.tables import Table

# Where clients and SQL editors put the rows.
_WRAPPERS = ("data", "rows", "result", "results", "records", "items", "json_agg", "jsonb_agg", "coalesce")


def _read(batch: Batch, source: Source) -> None:
    listed_rows = source.values
    if len(listed_rows) == 1 and not is_our_export(source):
        only = listed_rows[0]
        if by_table := _tables_in(only.value):
            for table, name in by_table.items():
                _add(batch, source, table, source.listed_in(only, name) if only.value[name] else [])
            return
        listed_rows = _unwrapped(source, only)
    names = dict.fromkeys(name for each in listed_rows if isinstance(each.value, dict) for name in each.value)
    table = choose_table(source, names)
    if not table_in_name(source.file_name) and not source.options.table:
        _refuse_mixture(source, table, listed_rows)
    _add(batch, source, table, listed_rows)


FORMAT = Format("JSON", lambda source: source.is_json or source.suffix in JSON_SUFFIXES, _read)


def _tables_in(value: Any) -> dict[Table, str]:
    """For an object with a list of rows per table: the name of each list."""
    if not isinstance(value, dict) or "key" in value:
        return {}
    names = {table: name for name in value if (table := Table.named(name.removeprefix("public.")))}
    lists = [value[name] or [] for name in names.values()]
    if not all(isinstance(rows, list) for rows in lists):
        return {}
    has_keys = any(isinstance(row, dict) and "key" in row for rows in lists for row in rows)
    return names if has_keys or any(table.full_name in value for table in Table) else {}


def _unwrapped(source: Source, only: JsonValue) -> list[JsonValue]:
    if only.value is None:
        # What json_agg gives for an empty table.
        return []
    if isinstance(only.value, dict) and not standard_columns(only.value):
        for name in _WRAPPERS:
            if isinstance(only.value.get(name), list):
                return source.listed_in(only, name)
    return [only]


def _refuse_mixture(source: Source, table: Table, listed_rows: list[JsonValue]) -> None:
    shapes = {tuple(each.value): each.line for each in reversed(listed_rows) if isinstance(each.value, dict)}
    for names, line in shapes.items():
        present = standard_columns(names)
        if (others := tables_with(present)) and table.title_column not in present and table not in others:
            raise NotOursError(
                f"{source.at(line)}: this row has the columns of {listed(others)}, and others those of {table}. "
                "Give each table a file of its own."
            )


def _add(batch: Batch, source: Source, table: Table, listed_rows: list[JsonValue]) -> None:
    source.holds_table, exported = True, is_our_export(source)
    by_shape: dict[tuple[str, ...], dict[str, str]] = {}
    records = []
    for values, line, start, end in source.track(listed_rows):
        if not isinstance(values, dict):
            shown = excerpt(as_text(values) or dump(values))
            raise UdmError(f"{source.at(line)}: {shown} is not a row. Each row is a JSON object.")
        if end - start > limits.MAX_FIELD_CHARACTERS:
            source.check_fields(values, line)
        if (shape := tuple(values)) not in by_shape:
            by_shape[shape] = {} if exported else renames(shape, table)
        if standard := by_shape[shape]:
            values = {standard.get(name, name): value for name, value in values.items()}
        records.append(Record(values, line))
    if not exported:
        allow_for_supabase(batch, source, records)
    add_table(batch, source, "JSON", table, records, typed=True)


def json_tables(tables: Mapping[Table, Sequence[Row]], progress: Progress, records: bool) -> Output:
    """Each row with the columns that it came with, and none of ours."""
    texts = {table: _text(table, rows, progress) for table, rows in tables.items()}
    return with_provenance(tables, texts, ".json", progress, records)


def _text(table: Table, rows: Sequence[Row], progress: Progress) -> Iterator[str]:
    yield from json_array(dict(row.values) for row in progress.track(rows, f"Writing {table} rows"))
    yield "\n"
