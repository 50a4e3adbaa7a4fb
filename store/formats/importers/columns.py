"""Recognising the three tables by a file's name and by its columns, however those are spelled."""

import re
import unicodedata
from collections.abc import Collection, Iterable

from store.model.tables import Table


def _fold(name: str) -> str:
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name[:300])).casefold()


_STANDARD = {_fold(column): column for table in Table for column in table.columns}
_TELLTALE = {
    Table.HISTORY: {"start_ts", "end_ts"},
    Table.SCHEDULE: {"starts_at", "ends_at"},
}


def standard_column(name: str) -> str | None:
    """The column that `Starts At`, `STARTS_AT` or `startsAt` means."""
    return _STANDARD.get(_fold(name))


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
