"""JSON and JSON Lines: telling what they hold, and reading the three tables from them.

Source: rows of one table, or an object with a list per table. Transformed: column names, lists held as strings,
times that are not ISO 8601. Not invented: absent stays absent. Labels: the table's, or those in provenance.json.
"""

from typing import Any

from store.base import limits
from store.base.errors import UdmError
from store.base.jsontext import as_text, dump
from store.base.wording import excerpt, listed
from store.formats.extraction.reading import read_extraction
from store.formats.importers import columns, mcp, mem0, openmemory
from store.formats.importers.batch import Batch, FileRead, NotOursError
from store.formats.importers.json_values import JsonValues, Placed
from store.formats.importers.source import Source
from store.formats.importers.table_rows import Record, Surroundings, add_table, allow_for_supabase, choose_table
from store.model.tables import Table

# Where clients and SQL editors put the rows.
_WRAPPERS = ("data", "rows", "result", "results", "records", "items", "json_agg", "jsonb_agg", "coalesce")


def read_json(batch: Batch, source: Source, around: Surroundings) -> None:
    values = JsonValues(source, batch.progress)
    placed = list(values)
    if not columns.table_in_name(source.file_name) and _read_as_other(batch, source, placed):
        return
    provenance = around.provenance if around.provenance and around.provenance.lists(source) else None
    if len(placed) == 1 and provenance is None:
        only = placed[0]
        if by_table := _tables_in(only.value):
            for table, name in by_table.items():
                _add(batch, source, table, values.listed_in(only, name) if only.value[name] else [], Surroundings())
            return
        placed = _unwrapped(values, only)
    names = dict.fromkeys(name for each in placed if isinstance(each.value, dict) for name in each.value)
    table = choose_table(batch, source, names, around)
    if not columns.table_in_name(source.file_name) and not batch.options.table:
        _refuse_mixture(source, table, placed)
    _add(batch, source, table, placed, around._replace(provenance=provenance))


def _read_as_other(batch: Batch, source: Source, placed: list[Placed]) -> bool:
    first = placed[0].value if placed else None
    source.is_recognised = mcp.is_graph(first) or openmemory.is_export(first) or mem0.is_export(first)
    if mcp.is_graph(first):
        mcp.read_graph(batch, source, placed)
    elif openmemory.is_export(first):
        openmemory.read_export(batch, source, placed)
    elif mem0.is_export(first):
        mem0.read_export(batch, source, placed)
    elif (drafts := read_extraction([each.value for each in placed], source.short_name)) is not None:
        batch.drafts += drafts
        batch.files.append(FileRead(source.name, "extraction JSON", len(drafts), "extracted item"))
    else:
        return False
    return True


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


def _unwrapped(values: JsonValues, only: Placed) -> list[Placed]:
    if only.value is None:
        # What json_agg gives for an empty table.
        return []
    if isinstance(only.value, dict) and not columns.standard_columns(only.value):
        for name in _WRAPPERS:
            if isinstance(only.value.get(name), list):
                return values.listed_in(only, name)
    return [only]


def _refuse_mixture(source: Source, table: Table, placed: list[Placed]) -> None:
    shapes = {tuple(each.value): each.line for each in reversed(placed) if isinstance(each.value, dict)}
    for names, line in shapes.items():
        present = columns.standard_columns(names)
        if (others := columns.tables_with(present)) and table.title_column not in present and table not in others:
            raise NotOursError(
                f"{source.at(line)}: this row has the columns of {listed(others)}, and others those of {table}. "
                "Give each table a file of its own."
            )


def _add(batch: Batch, source: Source, table: Table, placed: list[Placed], around: Surroundings) -> None:
    renames: dict[tuple[str, ...], dict[str, str]] = {}
    records = []
    for values, line, start, end in batch.progress.track(placed, f"Reading {source.file_name}"):
        if not isinstance(values, dict):
            shown = excerpt(as_text(values) or dump(values))
            raise UdmError(f"{source.at(line)}: {shown} is not a row. Each row is a JSON object.")
        if end - start > limits.MAX_FIELD_CHARACTERS:
            source.check_fields(values, line)
        if (shape := tuple(values)) not in renames:
            renames[shape] = {} if around.provenance else columns.renames(shape, table)
        if standard := renames[shape]:
            values = {standard.get(name, name): value for name, value in values.items()}
        records.append(Record(values, line))
    if around.provenance is None:
        allow_for_supabase(batch, source, records)
    add_table(batch, source, "JSON", table, records, typed=True, provenance=around.provenance)
