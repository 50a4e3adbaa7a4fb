"""What the review filters and sorts by, for each row in scope."""

import math
from collections.abc import Iterator
from typing import Any

from rules.base.context import Context
from rules.base.index import Key, Step, index
from store.base.times import parse_time
from store.db.audit_pages import as_item, storable
from store.model.provenance import Label
from store.model.rows import Row
from store.model.tables import Table

_TABLES = {table: order for order, table in enumerate(Table)}


def labels_of(row: Row) -> set[Label]:
    """The labels of the fields that hold something."""
    if not row.labels:
        return {row.origin.label}
    return {row.provenance(name).label for name, value in row.values.items() if value is not None or name in row.labels}


def columns_of(row: Row, context: Context) -> tuple[Any, ...]:
    memory, times = context.store.memory, row.table.time_columns
    start = parse_time(row.values.get(times[0]), context.zone_of(row)) if times else None
    placement = memory.placements.get(row.id)
    texts = [value for value in row.values.values() if isinstance(value, str)]
    return (
        row.id,
        _TABLES[row.table],
        storable(row.key[:200].casefold()),
        storable(row.title[:200].casefold()),
        start.timestamp() if start else math.inf,
        (placement and placement.entry_id) or 0,
        memory.changed_outside(row, placement),
        bool(row.id in context.decisions.by_row or row.human_fields),
        "".join(map(as_item, labels_of(row))),
        "".join(map(as_item, row.tags)),
        storable("\n".join([*texts, *row.tags, *row.quotes]).casefold()),
        row.is_note,
    )


@index(Step.LIST, counted=True)
def tag_counts(row: Row, context: Context) -> Iterator[Key]:
    if context.settings.lens.sees(row.scope):
        yield from map(Key, dict.fromkeys(row.tags))
