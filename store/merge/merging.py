"""Comparing and combining the three versions of one row: base, ours and theirs."""

import json
from contextlib import suppress
from datetime import datetime
from typing import Any, Literal, NamedTuple

from store.ledger.reshaping import moved_values
from store.ledger.threeway import ClashError, combine
from store.model.rows import Row, Values
from store.model.tables import TIME_COLUMNS, Table

Side = Literal["ours", "theirs"]
# Stands among the clashing fields when one side deleted the row, or moved it to another table.
WHOLE_ROW = "*"
_OUR_COLUMNS = frozenset(column for table in Table for column in table.columns)


class Version(NamedTuple):
    """A row on one side. Where a side does not hold the row, its version is None."""

    table: Table
    values: Values

    @property
    def key(self) -> Any:
        return self.values.get("key")

    def as_row(self, row_id: int, like: Row | None = None) -> Row:
        """With the origin and scope of `like`, and no labels."""
        if like is None:
            return Row(row_id, self.table, self.values)
        return Row(row_id, self.table, self.values, like.origin, assigned_scope=like.assigned_scope)

    def moved(self, to: Table) -> "Version":
        return self if to is self.table else Version(to, moved_values(self.as_row(0), to))


class Merged(NamedTuple):
    version: Version | None
    clashing: tuple[str, ...] = ()


def version_of(row: Row | None) -> Version | None:
    return None if row is None else Version(row.table, row.values)


def same(column: str, one: Any, other: Any) -> bool:
    """Two spellings of one instant are one value, and so are an extra column's typed value and its text in a CSV."""
    if one == other:
        return True
    is_extra = column not in _OUR_COLUMNS
    if isinstance(one, str) and isinstance(other, str):
        with suppress(ValueError, OverflowError):
            if is_extra or column in TIME_COLUMNS:
                return datetime.fromisoformat(one.strip()) == datetime.fromisoformat(other.strip())
        return False
    return is_extra and (_spells(one, other) or _spells(other, one))


def _spells(text: Any, value: Any) -> bool:
    if not isinstance(text, str) or value is None:
        return False
    if isinstance(value, bool):
        return text.lower() in (("t", "true") if value else ("f", "false"))
    with suppress(ValueError, RecursionError):
        parsed = json.loads(text)
        return bool(parsed == value) and not isinstance(parsed, bool)
    return False


def alike(column: str, one: Any, other: Any) -> bool:
    """Also overlooks null against empty, which many exports cannot tell apart."""
    return same(column, one, other) or (is_empty(one) and is_empty(other))


def is_empty(value: Any) -> bool:
    return value is None or value in ("", [])


def differing(one: Values, other: Values) -> list[str]:
    return [column for column in {**one, **other} if not same(column, one.get(column), other.get(column))]


def same_version(one: Version | None, other: Version | None) -> bool:
    if one is None or other is None:
        return one is other
    return one.table is other.table and not differing(one.values, other.values)


def edited(base: Version, now: Version) -> bool:
    """Extra columns do not count: a trigger's `updated_at` is nobody's edit."""
    return base.table is not now.table or not all(
        alike(column, base.values.get(column), now.values.get(column)) for column in base.table.columns
    )


def merge(
    base: Version | None,
    ours: Version | None,
    theirs: Version | None,
    *,
    prefer: Side = "ours",
    keyed: bool = True,
) -> Merged:
    """What both sides' changes add up to; `prefer` decides the fields that clash.

    `keyed` is false for another tool's memory, where the key is ours alone and so a rename means nothing.
    """
    if ours is None or theirs is None:
        left = ours or theirs
        if base is None or left is None:
            return Merged(left)
        return Merged(ours if prefer == "ours" else theirs, (WHOLE_ROW,)) if edited(base, left) else Merged(None)
    if base is None:
        base = Version(ours.table, {})
    if ours.table is not theirs.table:
        return _merge_moved(base, ours, theirs, prefer, keyed)

    base = base.moved(ours.table)
    values, clashing = _merge_fields(base, ours, theirs, prefer)
    if keyed and ours.key != theirs.key and "key" not in clashing and edited(base, ours) and edited(base, theirs):
        values["key"] = ours.key if prefer == "ours" else theirs.key
        clashing.insert(0, "key")
    return Merged(Version(ours.table, values), tuple(clashing))


def _merge_moved(base: Version, ours: Version, theirs: Version, prefer: Side, keyed: bool) -> Merged:
    if not edited(base, theirs):
        return Merged(ours)
    if not edited(base, ours):
        return Merged(theirs)
    values, clashing = _merge_fields(base.moved(ours.table), ours, theirs.moved(ours.table), "ours")
    combined = Version(ours.table, values)
    if not keyed and not clashing:
        return Merged(combined)
    return Merged(combined if prefer == "ours" else theirs, (WHOLE_ROW,))


def _merge_fields(base: Version, ours: Version, theirs: Version, prefer: Side) -> tuple[dict[str, Any], list[str]]:
    values, clashing = dict(ours.values), []
    for column in differing(ours.values, theirs.values):
        old, mine, new = (side.values.get(column) for side in (base, ours, theirs))
        if same(column, old, new):
            continue
        if same(column, old, mine):
            values[column] = new
        elif not (alike(column, old, new) or alike(column, mine, new)):
            try:
                values[column] = combine(column, old, mine, new)
            except ClashError:
                clashing.append(column)
                values[column] = mine if prefer == "ours" else new
    return values, clashing


def with_news(known: Version, earlier: Version, now: Version) -> Version:
    """`known`, with what a file says differently from when it was last imported. A column it lacks is no news."""
    if now.table is not earlier.table:
        return now
    earlier, now = earlier.moved(known.table), now.moved(known.table)
    values = dict(known.values)
    for column, value in now.values.items():
        old, current = earlier.values.get(column), values.get(column)
        if not (alike(column, old, value) or alike(column, current, value)):
            try:
                values[column] = combine(column, old, current, value)
            except ClashError:
                values[column] = value
    return Version(known.table, values)
