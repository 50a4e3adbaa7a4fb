"""What the usual upstream schema refuses. A push asks the server itself; a SQL patch has only this."""

from collections.abc import Collection, Iterator
from typing import Any

from store.base.jsontext import is_encodable
from store.base.times import parse_time
from store.model.rows import Row
from store.model.tables import LIST_COLUMNS, TIME_COLUMNS, Table


def blueprint_problems(row: Row, columns: Collection[str] | None = None) -> list[str]:
    """Why Postgres would refuse the row, or these columns of it."""
    written = [column for column in row.table.columns if columns is None or column in columns]
    problems = [f"{column} {problem}" for column in written if (problem := _problem(row, column))]
    if row.table is Table.HISTORY and not {"start_ts", "end_ts"}.isdisjoint(written):
        start, end = (parse_time(row.values.get(column)) for column in ("start_ts", "end_ts"))
        if start and end and end <= start:
            problems.append("end_ts is not after start_ts")
    return problems


def _problem(row: Row, column: str) -> str | None:
    value = row.values.get(column)
    if value is None:
        return "is null" if column in ("key", *row.table.required, *LIST_COLUMNS) else None
    if column in TIME_COLUMNS and parse_time(value) is None and value not in ("infinity", "-infinity"):
        return "is not a time"
    return unwritable(column, value)


def unwritable(column: str, value: Any) -> str | None:
    """Why no Postgres column of the usual type can hold the value as it is."""
    if column in LIST_COLUMNS and not isinstance(value, list | None):
        return "is not a list"
    if column == "tags" and not all(isinstance(tag, str | None) for tag in value or ()):
        return "holds something that is not text"
    for text in _texts(value):
        if "\0" in text:
            return "holds a NUL character"
        if not is_encodable(text):
            return "is not valid Unicode"
    return None


def _texts(value: Any) -> Iterator[str]:
    waiting = [value]
    while waiting:
        item = waiting.pop()
        if isinstance(item, str):
            yield item
        elif isinstance(item, dict):
            waiting += [*item, *item.values()]
        elif isinstance(item, list):
            waiting += item
