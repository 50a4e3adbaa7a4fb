"""Two commitments at one time."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import partial
from itertools import islice, takewhile

from rules.base.context import Context
from rules.base.finding import Flag, Severity
from rules.base.index import Entry, Key, index
from rules.base.rule import Stage, row_rule
from rules.checks.shared.reading import (
    DAY,
    HOUR,
    is_midnight,
    named,
    pattern_of,
    prose_of,
    seconds_between,
    shown,
    times_of,
    title_of,
)
from rules.text.clocks import plain_range
from rules.text.lists import word_list
from rules.text.people import owner
from rules.text.phrases import Phrases
from rules.text.vagueness import specifics
from store.base.wording import listed
from store.model.rows import Row
from store.model.tables import Table

_MOST_NAMED = 3
_MOST_TRIED = 20
# Anything longer is a trip or a stay, within which other things are meant to happen.
_LONGEST = 14 * HOUR
# Without an end, only its start is known to be taken.
_MOMENT = 60
_TAKES_NO_TIME = Phrases(word_list("clashes.takes_no_time"))


@dataclass(frozen=True, slots=True)
class Slot:
    start: datetime
    length: float
    # Empty for a one-time row.
    weekdays: frozenset[int]
    until: float

    def occasions(self, after: float, before: float) -> Iterator[tuple[float, float]]:
        """The start and end of each time that it takes place within the period."""
        if (first := self.start.timestamp()) >= before:
            return
        if self.weekdays:
            day = datetime.fromtimestamp(after - self.length - HOUR, self.start.tzinfo).date()
            days = (day + timedelta(days=step) for step in range(int((before - after + self.length + HOUR) // DAY) + 2))
            starts = [
                datetime.combine(each, self.start.timetz()).timestamp()
                for each in days
                if each.weekday() in self.weekdays
            ]
        else:
            starts = [first]
        for start in starts:
            if first <= start <= self.until and start < before and start + self.length > after:
                yield start, start + self.length

    def hours(self) -> set[int]:
        """The hours of the week, in UTC, that it may touch. A weekly row's shift when the clocks change."""
        start, slack = self.start.timestamp(), 2 * HOUR if self.weekdays else 0
        starts = [start + (day - self.start.weekday()) * DAY for day in self.weekdays] or [start]
        spans = (range(int((each - slack) // HOUR), int((each + self.length + slack) // HOUR) + 1) for each in starts)
        return {hour % (7 * 24) for span in spans for hour in span}


def _slot(row: Row, context: Context) -> Slot | None:
    start, end = times_of(row, context)
    if start is None or is_midnight(start) or not 1970 < start.year < 9000 or _TAKES_NO_TIME.search(title_of(row)):
        return None
    length = seconds_between(start, end) if end else _MOMENT
    pattern = pattern_of(row)
    weekdays = (
        (pattern.weekdays or {start.weekday()}) if pattern and (pattern.is_every_week or pattern.period == 7) else ()
    )
    until = float("inf")
    if weekdays and length > _LONGEST:
        # The times are those of the whole series.
        stated = plain_range(prose_of(row))
        until, length = start.timestamp() + length, (stated[1] - stated[0]) * 60 if stated else _MOMENT
    return Slot(start, max(length, _MOMENT), frozenset(weekdays), until) if length <= _LONGEST else None


@index()
def slots(row: Row, context: Context) -> Iterator[Key]:
    """A one-time row by its span, and a weekly one by its hours. The first key holds the slot."""
    if row.table is Table.SCHEDULE and (slot := _slot(row, context)):
        if slot.weekdays:
            yield Key("weekly", slot)
            yield from map(Key, sorted(slot.hours()))
        else:
            yield Key("once", slot, slot.start.timestamp(), slot.start.timestamp() + slot.length)


def _clashing(own: Entry, context: Context) -> Iterator[tuple[Row, float | None]]:
    """The other rows, with the next time of the clash where one recurs. Each pair comes up for one of its rows."""
    slot: Slot = own.data
    if not slot.weekdays:
        if context.clock.has_passed(math.nextafter(own.end, 0)):
            return
        spans = slots.overlapping("once", context, own.at, own.end, _MOST_TRIED)
        yield from ((context.rows[each.row], None) for each in takewhile(lambda each: each.row != own.row, spans))
    weekly = {each.row for hour in slot.hours() for each in slots.find(hour, context, first=_MOST_TRIED)}
    tried = sorted(each for each in weekly if each < own.row or not slot.weekdays)[:_MOST_TRIED]
    for other in context.rows.many(tried).values():
        if rival := context.answer(("slot", other.id), partial(_slot, other, context)):
            times: Iterable[tuple[float, float]] = [(own.at, own.end)]
            if slot.weekdays:
                after = max(context.now.timestamp(), slot.start.timestamp(), rival.start.timestamp())
                times = slot.occasions(after, after + 7 * DAY)
            if clash := next((max(span[0], each[0]) for span in times for each in rival.occasions(*span)), None):
                yield other, clash


def _are_rivals(row: Row, other: Row) -> bool:
    """Two rows do not compete for a time if they are one event told twice, or different people's."""
    one, two = title_of(row), title_of(other)
    first, second = specifics(one), specifics(two)
    is_same = first and second and 3 * len(first & second) >= 2 * min(len(first), len(second))
    return not is_same and (owner(one) == owner(two) or all(map(_needs_the_user, (row, other))))


_ESCORT = Phrases(word_list("clashes.escort"))
_SHARED_OCCASION = Phrases(word_list("clashes.shared_occasion"))


def _needs_the_user(row: Row) -> bool:
    return not owner(title_of(row)) or bool(_ESCORT.search(prose_of(row)) or _SHARED_OCCASION.search(title_of(row)))


@row_rule(
    "X5",
    "Schedule clash",
    Severity.MEDIUM,
    Stage.JUDGEMENT,
    source="extension",
    reads=("starts_at", "ends_at", "timezone", "title", "summary"),
    tables=(Table.SCHEDULE,),
    needs=(slots,),
    uses_models=False,
    mutual=True,
    fix="Correct the time that is wrong, or warn the user that they are booked twice.",
)
def clash(row: Row, context: Context) -> Iterator[Flag]:
    """Two coming commitments do not take up the same time. Weekly and daily rows count on each of their days. Whole
    days, trips and deadlines clash with nothing.

    Bad: the dentist on Tuesday at 18:30, and choir every Tuesday from 18:00 to 20:00.
    Good: the dentist at 17:00, until 17:45.
    """
    if not (own := slots.of(row, context)):
        return
    if found := list(islice((each for each in _clashing(own[0], context) if _are_rivals(row, each[0])), _MOST_NAMED)):
        zone = context.zone_of(row)
        names = listed(
            named(other, context) + (f" on {shown(datetime.fromtimestamp(moment, zone))}" if moment else "")
            for other, moment in found
        )
        is_sure = found[0][1] is None and not owner(title_of(row))
        yield Flag(
            f"It clashes with {names}.",
            "starts_at",
            certainty="certain" if is_sure else "likely",
            related=tuple(other.id for other, _ in found),
        )
