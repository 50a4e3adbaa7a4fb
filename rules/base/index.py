"""How a rule sees other rows. An index is a function from a row to keys, and a rule looks keys up.

The keys lie in the audit's cache. The audit notes each look-up, and checks a row again when its answer changes.
"""

import math
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum, auto
from functools import cached_property
from typing import Any, NamedTuple

from rules.base.context import Context, number_of
from store.model.rows import Row


class Step(IntEnum):
    """The audit takes all rows through one step before the next, so a step may read the indexes of earlier ones."""

    LIST = auto()
    ROWS = auto()
    ACROSS = auto()
    KEYS = auto()
    STORE = auto()
    EVIDENCE = auto()
    RECENCY = auto()
    JUDGEMENT = auto()
    NAMES = auto()
    WORDINGS = auto()
    SURVEY = auto()
    PAIRS = auto()
    GROUPS = auto()
    TURNS = auto()
    CONFLICTS = auto()
    LATER = auto()
    LINKS = auto()

    @property
    def is_store_wide(self) -> bool:
        """It runs once, and not for each row."""
        return self in (Step.STORE, Step.RECENCY, Step.NAMES, Step.SURVEY)


class Key(NamedTuple):
    """What an index yields. `key` is made of text and numbers, and `data` is anything that can be pickled."""

    key: Hashable
    data: Any = None
    # Orders the rows under one key; by default, their ids do. With `end`, it is a span for `overlapping`.
    at: float | None = None
    end: float | None = None


class Entry(NamedTuple):
    row: int
    at: float
    end: float
    data: Any


@dataclass(frozen=True, eq=False)
class Index:
    # In a store-wide step it is given None for a row.
    keys_of: Callable[[Any, Context], Iterable[Key]]
    step: Step = Step.ROWS
    # The indexes that it reads itself.
    needs: Sequence["Index"] = ()
    # It has `totals`. Its keys carry no data.
    counted: bool = False
    # As for a rule.
    prepare: Callable[[Sequence[Row], Context], None] | None = None

    @cached_property
    def name(self) -> int:
        return number_of(f"{self.keys_of.__module__}.{self.keys_of.__name__}") >> 32

    def number(self, key: Hashable) -> int:
        if type(key) is int:
            # Most of these are hashes already, and each comes only once or twice.
            return (key + (self.name << 32)) % 2**64 - 2**63
        return number_of((self.name, key))

    def of(self, row: Row, context: Context) -> list[Entry]:
        """The entries of the row that is being checked, which saves working them out again."""
        checking = context.checking
        if (known := checking.answers.get(self)) is None or row.id not in known:
            ids = checking.ids if row.id in checking.ids else [row.id]
            known = checking.answers[self] = {row_id: [] for row_id in ids}
            for entry in _entries(context.audit_cache.entries_of(self.step, self.name, ids), context):
                known[entry.row].append(entry)
        return known[row.id]  # type: ignore[no-any-return]

    def find(
        self,
        key: Hashable,
        context: Context,
        low: float = -math.inf,
        high: float = math.inf,
        *,
        first: int = 0,
        last: int = 0,
    ) -> list[Entry]:
        """Those from `low` to `high`, in order. Ask for only the `first` or `last` few: it also spares rechecks."""
        number, limit = self.number(key), first or last or -1
        known = context.checking.answers if context.checking.ids else {}
        found: list[Entry] | None = known.get(question := (number, low, high, first, last))
        if found is None:
            lines = context.audit_cache.find(number, low, high, limit, last=bool(last))
            found = known[question] = _entries(lines[::-1] if last else lines, context) if lines else []
        if len(found) == limit:
            low, high = (found[0].at, high) if last else (low, found[-1].at)
        context.note_read(number, low, high)
        return found

    def overlapping(self, key: Hashable, context: Context, start: float, end: float, first: int = -1) -> list[Entry]:
        """In order. Spans that only touch do not overlap."""
        context.note_read(number := self.number(key), start, end)
        return _entries(context.audit_cache.overlapping(number, start, end, first), context)

    def count(self, key: Hashable, context: Context, high: float = math.inf) -> int:
        context.note_read(number := self.number(key), -math.inf, high)
        return context.audit_cache.count(number, high)

    def totals(self, context: Context) -> dict[Any, int]:
        """Rows by key. A row that asks is checked again only when a key comes or goes."""
        context.note_read(self.name)
        cache = context.audit_cache
        return context.answer(self.name, lambda: {cache.loads(key): count for key, count in cache.totals(self.name)})

    def everything(self, context: Context) -> Iterator[Entry]:
        """By row, for a store-wide step, of an index that has one entry for a row."""
        row = 0
        while found := context.audit_cache.entries_after(self.step, self.name, row, 1000):
            yield from _entries(found, context)
            row = found[-1][0]


def _entries(found: Iterable[Any], context: Context) -> list[Entry]:
    loads = context.audit_cache.loads
    return [Entry(row, at, end, data and loads(data)) for row, at, end, data in found]


def index(
    step: Step = Step.ROWS,
    *,
    needs: Sequence[Index] = (),
    counted: bool = False,
    prepare: Callable[[Sequence[Row], Context], None] | None = None,
) -> Callable[[Callable[[Any, Context], Iterable[Key]]], Index]:
    return lambda keys_of: Index(keys_of, step, needs, counted, prepare)
