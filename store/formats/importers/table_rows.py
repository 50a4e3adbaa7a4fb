"""Rows of the three tables, from whichever format: which table they are, and their lists and times."""

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from store.base.errors import UdmError
from store.base.limits import LimitError, parse_json
from store.base.pgarray import parse_array
from store.base.times import timestamp
from store.base.wording import counted, excerpt, listed
from store.formats.importers import columns
from store.formats.importers.batch import Batch, NotOursError
from store.formats.importers.provenance_file import Entry, EntryMatcher, ProvenanceFile
from store.formats.importers.source import Source
from store.formats.importers.time_cells import TimeCells
from store.merge.intake import IncomingRow
from store.model.provenance import Origin
from store.model.rows import default_label
from store.model.tables import LIST_COLUMNS, Table

_CAPS = {1_000: "Supabase's REST interface", 500_000: "the Supabase dashboard"}
_GRID_COLUMN = "idx"


class Record(NamedTuple):
    values: dict[str, Any]
    line: int | None
    # The columns whose value is final, however it looks.
    settled: Collection[str] = ()


class Surroundings(NamedTuple):
    """What the files around one say about it."""

    provenance: ProvenanceFile | None = None
    # It was found in a folder or archive, and not named.
    found: bool = False
    # Other files there carry the tables' names.
    among_tables: bool = False


def choose_table(batch: Batch, source: Source, names: Collection[str], around: Surroundings) -> Table:
    """By the file's name, else by --table, else by its columns."""
    present = columns.standard_columns(names)
    fitting = columns.tables_with(present)
    if named := columns.table_in_name(source.file_name):
        is_exported = around.provenance is not None and around.provenance.lists(source)
        return named if is_exported or not names else _confirmed(source, named, present, names)
    short = columns.table_in_short_name(source.file_name)
    if around.found and (around.among_tables or "key" not in present or not (short or fitting)):
        raise NotOursError(f"{source.name} holds none of the three tables.")
    if stated := short or batch.options.table:
        return _confirmed(source, stated, present, names) if names else stated
    if len(fitting) == 1 and (not around.found or "evidence" in present):
        return fitting[0]
    raise NotOursError(
        f"{source.name}: cannot tell which table this is from its name or its columns ({listed(names, 8) or 'none'}). "
        "If it is one of the three, add --table profile, schedule or history."
    )


def _confirmed(source: Source, table: Table, present: set[str], names: Collection[str]) -> Table:
    others = [other for other in columns.tables_with(present) if other is not table]
    if others and table.title_column not in present:
        raise UdmError(f"{source.name} is given as the {table} table, but it has the columns of {others[0]}.")
    if present.isdisjoint(table.columns):
        raise UdmError(
            f"{source.name} has none of the {table} table's columns ({', '.join(table.columns)}), "
            f"only {listed(names, 8)}."
        )
    return table


def add_table(
    batch: Batch,
    source: Source,
    format: str,
    table: Table,
    records: Sequence[Record],
    *,
    typed: bool,
    provenance: ProvenanceFile | None = None,
) -> None:
    """`typed` is false where every cell is text, as in CSV."""
    source.is_recognised = True
    entries, matcher = _entries(batch, table, records, provenance)
    exact = [entry is not None for entry in entries]
    unknown = [record for record, known in zip(records, exact, strict=True) if not known]
    _tidy(batch, source, table, unknown, typed=typed)
    if matcher and unknown:
        by_key = iter(matcher.changed([record.values for record in unknown]))
        entries = [entry or next(by_key) for entry in entries]

    origin = Origin(default_label(table), source.short_name, timestamp())
    rows, lost_labels = [], 0
    for position, record in enumerate(batch.progress.track(records, f"Reading {source.file_name}")):
        entry = entries[position]
        row = IncomingRow(table, entry.restore(record.values) if entry and exact[position] else record.values, origin)
        if entry:
            row = entry.applied_to(row)
            lost_labels += len(entry.labels) - len(row.labels)
        rows.append(row)
    if lost_labels:
        batch.warn(
            f"{source.name}: {counted(lost_labels, 'value')} changed since the export and lost the HUMAN-LABELED mark."
        )
    batch.add_rows(source, format, rows, table)


def _entries(
    batch: Batch, table: Table, records: Sequence[Record], provenance: ProvenanceFile | None
) -> tuple[list[Entry | None], EntryMatcher | None]:
    if provenance is None:
        return [None] * len(records), None
    label = f"Reading {provenance.source.file_name}"
    positions = batch.progress.track(range(provenance.count(table)), label)
    matcher = EntryMatcher([provenance.entry(table, position) for position in positions])
    return [matcher.unchanged(record.values) for record in batch.progress.track(records, label)], matcher


def allow_for_supabase(batch: Batch, source: Source, records: Sequence[Record]) -> None:
    """Its exports stop at round numbers, and its grid may add a column that the table does not have."""
    if cap := _CAPS.get(len(records)):
        batch.warn(
            f"{source.name} holds exactly {len(records):,} rows, which is where {cap} stops, so it may be capped. "
            "No row that it lacks is taken as deleted."
        )
    if records and all(str(record.values.get(_GRID_COLUMN)).isdecimal() for record in records):
        for record in records:
            del record.values[_GRID_COLUMN]
        batch.note(f"{source.name}: left out the dashboard's row counter, {_GRID_COLUMN}.")


def _tidy(batch: Batch, source: Source, table: Table, records: Sequence[Record], *, typed: bool) -> None:
    times, lists = TimeCells(batch, source), [column for column in LIST_COLUMNS if column in table.columns]
    not_lists: list[tuple[int | None, str, str]] = []
    present: set[str] = set()
    for values, line, settled in batch.progress.track(records, f"Reading {source.file_name}"):
        present.update(values)
        for column in lists:
            if isinstance(text := values.get(column), str) and column not in settled:
                values[column] = read_list(text, column, source.at(line, column), typed=typed)
                if isinstance(values[column], str):
                    not_lists.append((line, column, text))
        for column in table.time_columns or ():
            if values.get(column) is not None and column not in settled:
                times.read(values, column, line, typed=typed)
    times.finish()
    if not_lists:
        line, column, text = not_lists[0]
        more = f", like {len(not_lists) - 1:,} more" if len(not_lists) > 1 else ""
        batch.warn(f"{source.at(line, column)}: {excerpt(text)} is not a list and is kept as it came{more}.")
    if records and (missing := [column for column in table.columns if column not in present]):
        batch.warn(f"{source.name} has no column {listed(missing, 8)} for the {table} table.")
    if extra := sorted(present.difference(table.columns)):
        batch.note(f"{source.name}: kept {counted(len(extra), 'extra column')}: {listed(name[:60] for name in extra)}.")


def read_list(text: str, column: str, where: str, *, typed: bool) -> Any:
    """Tags or evidence from JSON's spelling or Postgres's. Anything else stays the text that it is."""
    if text.startswith("[object Object]"):
        raise UdmError(
            f"{where}: the export is damaged: it wrote [object Object] in place of the value. "
            "Export again from the table editor as CSV or JSON."
        )
    if column == "tags" and (elements := parse_array(text)) is not None:
        return elements
    try:
        value = parse_json(text, where)
    except LimitError:
        raise
    except UdmError:
        return text
    # Where every cell is text, evidence is jsonb, which may hold any JSON value.
    return value if isinstance(value, list) or (not typed and column == "evidence") else text
