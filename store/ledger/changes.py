"""What a person can decide. A typed edit, a rule's fix, a merge and a script's proposal are all one of these."""

from dataclasses import asdict, dataclass, field
from functools import cache
from typing import Any, ClassVar, get_args

from pydantic import TypeAdapter

from store.model.provenance import Origin
from store.model.scope import Scope
from store.model.tables import Table


@dataclass(frozen=True, slots=True)
class Edit:
    """Setting `key` renames the row, and references to it follow."""

    op: ClassVar[str] = "edit"
    row: int
    set: dict[str, Any]
    reason: str | None = None
    # Where the new values come from, if that replaces the row's origin.
    origin: Origin | None = None


@dataclass(frozen=True, slots=True)
class Add:
    op: ClassVar[str] = "add"
    table: Table
    set: dict[str, Any]
    reason: str | None = None
    origin: Origin | None = None
    scope: Scope | None = None


@dataclass(frozen=True, slots=True)
class Delete:
    op: ClassVar[str] = "delete"
    row: int
    reason: str | None = None


@dataclass(frozen=True, slots=True)
class Move:
    op: ClassVar[str] = "move"
    row: int
    to: Table
    set: dict[str, Any] = field(default_factory=dict)
    reason: str | None = None


@dataclass(frozen=True, slots=True)
class Merge:
    op: ClassVar[str] = "merge"
    keep: int
    absorb: tuple[int, ...]
    set: dict[str, Any] = field(default_factory=dict)
    reason: str | None = None


@dataclass(frozen=True, slots=True)
class Split:
    """The row becomes the first part, and the others are new. Each inherits all but the text that it does not set."""

    op: ClassVar[str] = "split"
    row: int
    into: tuple[dict[str, Any], ...]
    reason: str | None = None


@dataclass(frozen=True, slots=True)
class Confirm:
    op: ClassVar[str] = "confirm"
    row: int
    reason: str | None = None
    # By default, every field that has a value.
    fields: tuple[str, ...] | None = None


@dataclass(frozen=True, slots=True)
class Dismiss:
    """No `row` means a store-wide finding. `reads` is the digest of what the rule read; the rules supply it."""

    op: ClassVar[str] = "dismiss"
    row: int | None
    rule: str
    reason: str
    reads: str = ""


@dataclass(frozen=True, slots=True)
class Ask(Dismiss):
    """Parks a finding as a question for the user. `reason` is the question, and may be empty."""

    op: ClassVar[str] = "ask"
    # The time of the user's latest turn, in Unix seconds; the rules supply it.
    heard: float = 0


@dataclass(frozen=True, slots=True)
class WaveAway:
    """Something that the user said needs no row. `statement` is the digest of its words, and `reason` quotes them."""

    op: ClassVar[str] = "wave_away"
    row: ClassVar[None] = None
    statement: str
    reason: str | None = None


@dataclass(frozen=True, slots=True)
class Distinct:
    op: ClassVar[str] = "distinct"
    rows: tuple[int, ...]
    reason: str | None = None


@dataclass(frozen=True, slots=True)
class SetScope:
    op: ClassVar[str] = "scope"
    row: int
    scope: Scope
    reason: str | None = None


Change = Edit | Add | Delete | Move | Merge | Split | Confirm | Dismiss | Ask | WaveAway | Distinct | SetScope

_BY_OP = {kind.op: kind for kind in get_args(Change)}


def rows_of(change: Change) -> tuple[int, ...]:
    """The ids of the existing rows that a change names."""
    match change:
        case Add():
            return ()
        case Merge():
            return (change.keep, *change.absorb)
        case Distinct():
            return change.rows
        case _:
            return () if change.row is None else (change.row,)


def values_set(change: Change) -> tuple[dict[str, Any], ...]:
    """What it sets in each row that it writes, in the order of its plan."""
    return change.into if isinstance(change, Split) else (getattr(change, "set", {}),)


def change_to_json(change: Change) -> dict[str, Any]:
    """The stored form, which names rows by id."""
    return {"op": change.op, **asdict(change)}


def change_from_json(data: dict[str, Any]) -> Change:
    return _reader(data["op"]).validate_python(data)


@cache
def _reader(op: str) -> TypeAdapter[Change]:
    return TypeAdapter(_BY_OP[op])
