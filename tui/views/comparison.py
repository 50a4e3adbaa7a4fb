"""Rows side by side, with the words that differ underlined."""

from collections.abc import Sequence

from textual.content import Content

from rules.duplicates.differences import Differences
from store.model.rows import Row
from store.model.tables import PROSE_COLUMNS, TIME_COLUMNS
from tui.views.rows import evidence_texts
from tui.views.values import field_lead, value_text
from tui.widgets.pane import BLANK, Block, paragraph
from tui.widgets.text import HIGHLIGHT, label, lens, muted, shown_line

_COMPARED = (*PROSE_COLUMNS, "tags", *TIME_COLUMNS, "timezone")
_MOST_ROWS = 12
_NAME_WIDTH = 9


def side_by_side(rows: Sequence[Row], said: Sequence[Content] = ()) -> list[Block]:
    """Two at a time, so that each has room; further rows follow below."""
    listed = rows[:_MOST_ROWS]
    blocks: list[Block] = []
    for start in range(0, len(listed), 2):
        pair: list[Row | None] = [*listed[start : start + 2], None][:2]
        blocks += [BLANK] if start else []
        blocks.append(_line("", [shown_line(row.name, "bold") if row else Content() for row in pair]))
        blocks += [_line("said", said)] if said else []
        for column in ("title", "summary", "starts", "ends", "timezone", "tags", "evidence"):
            if any(_value(row, column) not in (None, "", []) for row in pair if row):
                blocks.append(_line(column, [_cell(row, column, listed) if row else Content() for row in pair]))
    if len(rows) > len(listed):
        blocks += [BLANK, paragraph(muted(f"… and {len(rows) - len(listed):,} more rows"))]
    return blocks


def _line(name: str, cells: Sequence[Content]) -> Block:
    return Block(tuple(cells), field_lead(name, _NAME_WIDTH))


def _column(row: Row, name: str) -> str:
    """History rows call the same things by other names."""
    start, end = row.table.time_columns or ("", "")
    return {"title": row.table.title_column, "starts": start, "ends": end}.get(name, name)


def _value(row: Row, name: str) -> object:
    return row.values.get(_column(row, name))


def _cell(row: Row, name: str, rows: Sequence[Row]) -> Content:
    column = _column(row, name)
    if column not in row.values:
        return Content()
    if column == "evidence" and row.evidence:
        text = Content("\n").join(evidence_texts(row))
    else:
        text = value_text(lens().cell(row.values, column))
    if row.values[column] is None:
        return text
    if column in _COMPARED:
        for span in Differences([value_text(_value(each, name)).plain for each in rows]).spans(text.plain):
            text = text.stylize(HIGHLIGHT, *span)
    return text + "  " + label(row.provenance(column))
