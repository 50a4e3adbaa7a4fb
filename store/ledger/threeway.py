"""Combining two changes to one field, given the value that both started from."""

from typing import Any

from store.base.jsontext import digest
from store.model.tables import LIST_COLUMNS


class ClashError(Exception):
    """Both sides changed the value, and differently."""


def combine(column: str, base: Any, ours: Any, theirs: Any) -> Any:
    """Tags and evidence combine as sets: what either side added is in, and what either removed is out."""
    if theirs in (base, ours):
        return ours
    if ours == base:
        return theirs
    if column in LIST_COLUMNS and isinstance(ours, list) and isinstance(theirs, list):
        started_with = {digest(item) for item in base} if isinstance(base, list) else set()
        removed = started_with - ({digest(item) for item in ours} & {digest(item) for item in theirs})
        return [item for item in union(ours, theirs) if digest(item) not in removed]
    raise ClashError


def union(*lists: list[Any]) -> list[Any]:
    """In order of first appearance."""
    return list({digest(item): item for items in lists for item in items}.values())
