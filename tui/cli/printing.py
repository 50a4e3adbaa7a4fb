"""Rows and changes as lines of plain text."""

from collections.abc import Iterator

from store.base.jsontext import dump
from store.base.visible import one_line
from store.model.lens import Lens
from store.model.rows import Row, RowChange


def value_line(row: Row, column: str, lens: Lens) -> str:
    """On one line, so that stored text cannot pose as a line of ours."""
    seen = lens.cell(row.values, column)
    return one_line(seen if isinstance(seen, str) and seen.strip() else dump(seen))


def change_lines(change: RowChange, lens: Lens) -> Iterator[str]:
    before, after = change.before, change.after
    if before and after:
        moved = f"{before.name} → " if before.name != after.name else ""
        how = "changed" if change.fields or moved else "labelled" if before.origin == after.origin else "located"
        yield one_line(f"  {how} {moved}{after.name}")
    else:
        yield one_line(f"  {'added' if after else 'deleted'} {change.row.name}")
    for column in change.fields:
        for sign, row in (("-", before), ("+", after)):
            if row and row.values.get(column) is not None:
                yield f"    {sign} {one_line(column)}: {value_line(row, column, lens)}"
    if change.reason:
        yield f"    reason: {one_line(change.reason)}"
