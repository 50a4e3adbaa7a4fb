"""Rows of the three tables, from whichever format: which table they are, and their lists and times."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Sequence
from typing import Any, NamedTuple

from store.base.errors import UdmError
from store.base.limits import LimitError, parse_json
from store.base.pgarray import parse_array
from store.base.times import timestamp
from store.base.wording import counted, excerpt, listed
from store.formats.batch import Batch
from store.formats.source import NotOursError, Source
from store.formats.tables.provenance import EntryMatcher, entries_for, is_our_export
from store.formats.tables.times import TimeCells
from store.merge.merging import IncomingRow
from store.model.provenance import Origin
from store.model.rows import default_label
from store.model.tables import LIST_COLUMNS, Table


def _letters(name: str) -> str:
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name[:300])).casefold()


_STANDARD = {_letters(column): column for table in Table for column in table.columns}
_TELLTALE = {
    Table.HISTORY: {"start_ts", "end_ts"},
    Table.SCHEDULE: {"starts_at", "ends_at"},
}


def standard_column(name: str) -> str | None:
    """The column that `Starts At`, `STARTS_AT` or `startsAt` means."""
    return _STANDARD.get(_letters(name))


def renames(names: Collection[str], table: Table) -> dict[str, str]:
    """The standard name for each that differs from it. A column that is there under its own name keeps it."""
    found: dict[str, str] = {}
    for name in names:
        standard = standard_column(name)
        if standard in table.columns and standard not in names and standard not in found.values():
            found[name] = standard
    return found


def table_in_name(file_name: str) -> Table | None:
    """The table whose full name the file carries, as in `user_data_history_rows (1).csv`."""
    name = re.sub(r"[\s-]+", "_", file_name.lower())
    return next((table for table in Table if table.full_name in name), None)


def table_in_short_name(file_name: str) -> Table | None:
    return Table.named(file_name.partition(".")[0].lower().removesuffix("_rows"))


def is_exactly_named(file_name: str) -> bool:
    """False for a neighbour such as `user_data_history_archive.csv`, which is another table."""
    stem = re.sub(r"^public\.|(_rows)?( \(\d+\))?(\.\w+)+$", "", file_name[:255].lower())
    return any(stem == table.full_name for table in Table)


def standard_columns(names: Iterable[str]) -> set[str]:
    return {standard for name in names if (standard := standard_column(name))}


def tables_with(columns: set[str]) -> list[Table]:
    """The tables that rows with these standard columns could belong to. More than one means a mixture."""
    if "key" not in columns:
        return []
    if told := [table for table, telltale in _TELLTALE.items() if telltale & columns]:
        return told
    if "title" in columns:
        return [Table.SCHEDULE if "timezone" in columns else Table.PROFILE]
    return []


_CAPS = {1_000: "Supabase's REST interface", 500_000: "the Supabase dashboard"}
_GRID_COLUMN = "idx"


class Record(NamedTuple):
    values: dict[str, Any]
    line: int | None
    # The columns whose value is final, however it looks.
    settled: Collection[str] = ()


def choose_table(source: Source, names: Collection[str]) -> Table:
    """By the file's name, else by --table, else by its columns."""
    present = standard_columns(names)
    fitting = tables_with(present)
    if named := table_in_name(source.file_name):
        return named if is_our_export(source) or not names else _confirmed(source, named, present, names)
    short = table_in_short_name(source.file_name)
    if source.found and (
        any(map(is_exactly_named, source.neighbours)) or "key" not in present or not (short or fitting)
    ):
        raise NotOursError(f"{source.name} holds none of the three tables.")
    if stated := short or source.options.table:
        return _confirmed(source, stated, present, names) if names else stated
    if len(fitting) == 1 and (not source.found or "evidence" in present):
        return fitting[0]
    raise NotOursError(
        f"{source.name}: cannot tell which table this is from its name or its columns ({listed(names, 8) or 'none'}). "
        "If it is one of the three, add --table profile, schedule or history."
    )


def _confirmed(source: Source, table: Table, present: set[str], names: Collection[str]) -> Table:
    others = [other for other in tables_with(present) if other is not table]
    if others and table.title_column not in present:
        raise UdmError(f"{source.name} is given as the {table} table, but it has the columns of {others[0]}.")
    if present.isdisjoint(table.columns):
        raise UdmError(
            f"{source.name} has none of the {table} table's columns ({', '.join(table.columns)}), "
            f"only {listed(names, 8)}."
        )
    return table


def add_table(
    batch: Batch, source: Source, format: str, table: Table, records: Sequence[Record], *, typed: bool
) -> None:
    """`typed` is false where every cell is text, as in CSV."""
    source.holds_table = True
    listed_entries = entries_for(source, table)
    matcher = EntryMatcher(listed_entries)
    entries = [matcher.unchanged(record.values) if listed_entries else None for record in source.track(records)]
    exact = [entry is not None for entry in entries]
    unknown = [record for record, known in zip(records, exact, strict=True) if not known]
    _tidy(batch, source, table, unknown, typed=typed)
    if listed_entries and unknown:
        by_key = iter(matcher.changed([record.values for record in unknown]))
        entries = [entry or next(by_key) for entry in entries]

    origin = Origin(default_label(table), source.short_name, timestamp())
    rows, lost_labels = [], 0
    for position, record in enumerate(source.track(records)):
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
    for values, line, settled in source.track(records):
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
