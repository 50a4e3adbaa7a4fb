"""The values that a row starts with when it is new, moved to another table, or merged with others."""

import re
from collections.abc import Sequence
from typing import Any

from store.ledger.threeway import union
from store.model.prose import SENTENCE_END
from store.model.rows import Row, Values
from store.model.tables import LIST_COLUMNS, PROSE_COLUMNS, TIME_COLUMNS, Table

_STANDARD_COLUMNS = {column for table in Table for column in table.columns}


def blank_values(table: Table) -> dict[str, Any]:
    return {column: [] if column in LIST_COLUMNS else None for column in table.columns}


def moved_values(row: Row, to: Table) -> dict[str, Any]:
    """Columns that `to` lacks are left behind; unknown ones travel with the row."""
    if to is row.table:
        return dict(row.values)
    kept = {name: value for name, value in row.values.items() if name in to.columns or name not in _STANDARD_COLUMNS}
    values = blank_values(to) | kept
    if to.title_column != row.table.title_column:
        values[to.title_column] = row.prose or None
    if row.table.time_columns and to.time_columns:
        values.update(zip(to.time_columns, map(row.values.get, row.table.time_columns), strict=True))
    return values


def merged_values(keep: Row, absorbed: Sequence[Row]) -> dict[str, Any]:
    """The survivor's values, with gaps filled from the others, and all tags and evidence united."""
    values = dict(keep.values)
    others = [moved_values(row, keep.table) for row in absorbed]
    for column in keep.table.columns:
        offered = [other.get(column) for other in others]
        if column in LIST_COLUMNS:
            own = _as_list(values.get(column))
            if len(united := union(own, *map(_as_list, offered))) > len(union(own)):
                values[column] = united
        elif _is_blank(values.get(column)):
            values.update([(column, value) for value in offered if not _is_blank(value)][:1])
    return values


def _as_list(value: Any) -> list[Any]:
    if isinstance(value, list):
        return value
    return [] if _is_blank(value) else [value]


def _is_blank(value: Any) -> bool:
    return value is None or (isinstance(value, str) and not value.strip())


def lost_text(rows: Sequence[Row], result: Values) -> list[tuple[Row, str, str]]:
    """Each sentence, time or tag of `rows` that `result` does not keep, with its row and column."""
    kept_prose = _fold(" ".join(str(result.get(column) or "") for column in PROSE_COLUMNS))
    kept_times = [result.get(column) for column in TIME_COLUMNS]
    lost: dict[str, tuple[Row, str, str]] = {}
    for row in rows:
        pieces = [
            (column, sentence.strip())
            for column in PROSE_COLUMNS
            for sentence in SENTENCE_END.split(row.text(column))
            if _fold(sentence) not in kept_prose
        ]
        pieces += [(column, row.text(column)) for column in TIME_COLUMNS if row.values.get(column) not in kept_times]
        pieces += [("tags", tag) for tag in row.tags if tag not in _as_list(result.get("tags"))]
        for column, text in pieces:
            if text:
                lost.setdefault(_fold(text), (row, column, text))
    return list(lost.values())


def _fold(text: str) -> str:
    words = re.findall(r"\w+", text.casefold())
    return f" {' '.join(words)} " if words else ""
