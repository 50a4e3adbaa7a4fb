"""The values that a row gets when it is new, moved, merged or split, or when two changes meet in one field."""

import re
from collections.abc import Sequence
from dataclasses import replace
from statistics import mean
from typing import Any, NamedTuple

from store.base.errors import UdmError
from store.base.jsontext import digest
from store.base.times import parse_time
from store.base.wording import listed
from store.model.lens import Lens
from store.model.prose import SENTENCE_END
from store.model.provenance import OWN_FORMAT
from store.model.rows import Row, Values
from store.model.scope import SCOPE_COLUMNS, VISIBILITIES, Scope
from store.model.tables import LIST_COLUMNS, PROSE_COLUMNS, TIME_COLUMNS, Table

_STANDARD_COLUMNS = {column for table in Table for column in table.columns}
# Words, and signs such as € or an emoji. Punctuation and articles change nothing that a sentence says.
_SAID = re.compile(r"""(?!(?:an?|the|is)\b)\b\w+|[^\w\s.,;:!?'"‘’“”()…。！？、–—-]""")


class Loss(NamedTuple):
    """A sentence, time or tag that a merge, a move or a split does not keep."""

    row: Row
    column: str
    text: str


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


def part_of(row: Row, new_id: int, entered: Values) -> Row:
    """A new part of a split row. What it inherits keeps its provenance, but the source's record stays with the row."""
    own = ("key", *PROSE_COLUMNS, *entered)
    shared = (name for name in row.values if name in (*row.table.columns, *SCOPE_COLUMNS) and name not in own)
    inherited = {name: row.values[name] for name in shared}
    origin = replace(row.origin, original_id=None, record=None)
    origin = origin if origin.is_foreign else replace(origin, format=OWN_FORMAT)
    labels = {name: label for name, label in row.labels.items() if name in inherited}
    return Row(
        new_id, row.table, {**blank_values(row.table), **inherited, **entered}, origin, labels, row.assigned_scope
    )


def split_losses(row: Row, parts: Sequence[Row], lens: Lens | None = None) -> list[Loss]:
    """Parts reword their row, so a sentence is lost only if most of its words are in none of them."""
    kept = {word[:5] for part in parts for word in _fold(part.prose).split()}
    sentences = (each for each in losses([row], {}, lens) if each.column in PROSE_COLUMNS)
    return [each for each in sentences if mean(word[:5] in kept for word in _fold(each.text).split()) < 0.5]


def merged_values(keep: Row, absorbed: Sequence[Row], chosen: Values | None = None) -> dict[str, Any]:
    """The survivor's values with gaps filled from the others, tags and evidence united, and `chosen` on top.

    Each sentence that only an absorbed row has joins the summary, unless a summary was chosen.
    """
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
    values |= chosen or {}
    notes = "summary" if "summary" in keep.table.columns else "description"
    if notes not in (chosen or {}) and isinstance(values.get(notes), str | None):
        sentences = [loss.text for loss in losses(absorbed, values) if loss.column in PROSE_COLUMNS]
        if sentences:
            values[notes] = " ".join(
                map(_with_full_stop, filter(None, [(values.get(notes) or "").strip(), *sentences]))
            )
    return values


def _with_full_stop(sentence: str) -> str:
    return f"{sentence}." if sentence[-1].isalnum() else sentence


def merged_scope(rows: Sequence[Row]) -> Scope:
    """The narrowest visibility among the rows, and their owner. A row that names no owner may be anybody's."""
    scopes = [row.scope for row in rows]
    tenants, users = ({getattr(scope, part) for scope in scopes} - {None} for part in ("tenant", "user"))
    if len(tenants) > 1 or len(users) > 1:
        owners = listed(f"{row.name} ({row.scope})" for row in rows if row.scope.tenant or row.scope.user)
        raise UdmError(f"Rows of different owners cannot be merged: {owners}.")
    narrowest = min(scopes, key=reach)
    return Scope(narrowest.visibility, next(iter(tenants), None), next(iter(users), None))


def reach(scope: Scope) -> int:
    """How widely something is shown: 0 for private or unlabelled, 1 for the team, 2 for the organisation."""
    return VISIBILITIES.index(scope.visibility or "private")


def _as_list(value: Any) -> list[Any]:
    if isinstance(value, list):
        return value
    return [] if _is_blank(value) else [value]


def _is_blank(value: Any) -> bool:
    return value is None or (isinstance(value, str) and not value.strip())


def losses(rows: Sequence[Row], result: Values, lens: Lens | None = None) -> list[Loss]:
    """What `rows` hold and `result` does not. A `lens` masks first: in a lone sentence a secret might pass unseen."""
    if lens:
        rows, result = [replace(row, values=lens.value(row.values)) for row in rows], lens.value(result)
    kept_prose = _fold(" ".join(str(result.get(column) or "") for column in PROSE_COLUMNS))
    kept_times = [_moment(result.get(column)) for column in TIME_COLUMNS]
    lost: dict[str, Loss] = {}
    for row in rows:
        pieces = [
            (column, sentence.strip())
            for column in PROSE_COLUMNS
            for sentence in SENTENCE_END.split(row.text(column))
            if _fold(sentence) not in kept_prose
        ]
        pieces += [(name, row.text(name)) for name in TIME_COLUMNS if _moment(row.values.get(name)) not in kept_times]
        pieces += [("tags", tag) for tag in row.tags if tag not in _as_list(result.get("tags"))]
        for column, text in pieces:
            if text:
                lost.setdefault(_fold(text), Loss(row, column, text))
    return list(lost.values())


def _moment(value: Any) -> Any:
    return parse_time(value) or value


def _fold(text: str) -> str:
    words = _SAID.findall(text.casefold())
    return f" {' '.join(words)} " if words else ""


class ClashError(Exception):
    """Both sides changed the value, and differently."""


def combine(column: str, base: Any, ours: Any, theirs: Any) -> Any:
    """Two changes from `base`. In tags and evidence, what either added is in, and what either removed is out."""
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
