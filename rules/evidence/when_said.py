"""When the user said what a row rests on."""

from datetime import datetime
from typing import Any

from rules.base.context import Context
from store.base.times import parse_time
from store.conversations.verified import remembered
from store.model.rows import Row
from store.model.tables import Table


def entry_said_at(entry: Any, context: Context) -> datetime | None:
    """The time of the cited turn, also after its log was pruned. `extracted_at` is no such time."""
    if not isinstance(entry, dict):
        return None
    if turn := context.logs.cited(entry.get("source")):
        return turn.time
    earlier = remembered(context.store, entry)
    return earlier.said_at if earlier else None


def said_at(row: Row, context: Context) -> datetime | None:
    """The latest time among a row's evidence."""
    return max(filter(None, (entry_said_at(entry, context) for entry in row.evidence)), default=None)


def known_since(row: Row, context: Context) -> datetime | None:
    """When a history row happened, or when a row was said. Failing that, when its own tool says that it was written."""
    own = row.values.get("start_ts") if row.table is Table.HISTORY else None
    if known := parse_time(own, context.zone) or said_at(row, context):
        return known
    stated = [row.context.date, row.origin.timestamp if row.origin.is_foreign else None]
    stated += [entry.get("extracted_at") for entry in reversed(row.evidence) if isinstance(entry, dict)]
    return next(filter(None, (parse_time(each, context.zone) for each in stated)), None)
