"""When the user said what a row rests on."""

from datetime import datetime
from typing import Any

from rules.base.context import Context
from store.conversations.verified import remembered
from store.model.rows import Row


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
