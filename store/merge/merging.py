"""Comparing and combining the three versions of one row: base, ours and theirs."""

import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import Any, Literal, NamedTuple

from store.base.jsontext import as_text, digest
from store.ledger.reshaping import ClashError, combine, moved_values
from store.model.provenance import HumanLabel, Origin
from store.model.rows import Row, Values
from store.model.scope import Scope
from store.model.tables import TIME_COLUMNS, Table

Side = Literal["ours", "theirs"]
# Stands among the clashing fields when one side deleted the row, or moved it to another table.
WHOLE_ROW = "*"
_OUR_COLUMNS = frozenset(column for table in Table for column in table.columns)


class Version(NamedTuple):
    """The base row, or either side that is compared with it. A side that does not hold the row is None."""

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

    def with_key(self, key: Any) -> "Version":
        return Version(self.table, {**self.values, "key": key})

    def moved(self, to: Table) -> "Version":
        return self if to is self.table else Version(to, moved_values(self.as_row(0), to))


@dataclass(frozen=True)
class IncomingRow:
    """A row as a file or Postgres has it."""

    table: Table
    values: Values
    origin: Origin
    labels: Mapping[str, HumanLabel] = field(default_factory=dict)
    scope: Scope | None = None
    # Postgres's ctid, which tells apart rows that share a key until one is written to.
    place: str | None = None

    @property
    def version(self) -> Version:
        return Version(self.table, self.values)

    @property
    def as_row(self) -> Row:
        return self.version.as_row(0)

    @property
    def owner(self) -> Scope:
        return self.scope or Scope.from_record(self.values, self.origin.owner)

    @cached_property
    def identity(self) -> str:
        return identity_of(self.version, self.origin)

    def is_human_labeled(self, column: str) -> bool:
        return column in self.labels and self.labels[column].digest == digest(self.values.get(column))


class Merged(NamedTuple):
    version: Version | None
    clashing: tuple[str, ...] = ()


def identity_of(version: Version, origin: Origin | None = None) -> str:
    """A digest of what the source calls the row: its table and key, or another tool's id."""
    key = as_text(version.key)
    if origin is not None and origin.is_foreign:
        return digest([origin.format, origin.owner, key if origin.original_id is None else origin.original_id])
    return digest(f"{version.table}/{key}")


def owner_of(version: Version) -> str | None:
    """A digest of the tenant and user that the row's columns name, if they name one."""
    scope = Scope.from_record(version.values)
    return digest([scope.tenant, scope.user]) if scope.tenant or scope.user else None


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


def has_news(earlier: Version, now: Version) -> bool:
    return not same_version(with_news(earlier, earlier, now), earlier)
