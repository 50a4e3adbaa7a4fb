"""Two commitments at one time."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import islice, takewhile

from rules.base.context import Context, Index
from rules.base.finding import Flag, Severity
from rules.base.rule import Stage, row_rule
from rules.checks.shared.intervals import Intervals, Span
from rules.checks.shared.ordered import OrderedGroups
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


class Slots(Index):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.slots: dict[int, Slot] = {}
        self.once = Intervals()
        self._weekly: OrderedGroups[int] = OrderedGroups()
        self._by_hour: defaultdict[int, set[int]] = defaultdict(set)

    def add(self, row: Row) -> None:
        if row.table is Table.SCHEDULE and (slot := _slot(row, self.context)):
            self.slots[row.id] = slot
            if not slot.weekdays:
                self.once.add(Span(slot.start.timestamp(), slot.start.timestamp() + slot.length, row.id))
            for hour in slot.hours():
                self._by_hour[hour].add(row.id)
                if slot.weekdays:
                    self._weekly.add(hour, row.id)

    def remove(self, row: Row) -> None:
        if slot := self.slots.pop(row.id, None):
            self.once.discard(row.id)
            for hour in slot.hours():
                self._by_hour[hour].discard(row.id)
                if slot.weekdays:
                    self._weekly.remove(hour, row.id)

    def affected(self, row: Row) -> Iterable[int]:
        slot = self.slots.get(row.id)
        if slot and slot.weekdays:
            hours = (hour for hour in slot.hours() if row.id in self._tried(hour))
            return {other for hour in hours for other in self._by_hour[hour]}
        return self.once.neighbours(row.id)

    def _tried(self, hour: int) -> Sequence[int]:
        return self._weekly[hour][:_MOST_TRIED]

    def clashing(self, row_id: int, now: float) -> Iterator[tuple[int, float]]:
        """The other rows, each with the next time at which they clash. Each pair comes up for one of its rows."""
        slot = self.slots[row_id]
        if span := self.once.spans.get(row_id):
            if span.end <= now:
                return
            earlier = takewhile(lambda other: other < span, self.once.overlapping(span.start, span.end))
            yield from ((other.row, span.start) for other in islice(earlier, _MOST_TRIED))
        weekly = {other for hour in slot.hours() for other in self._tried(hour) if span or other < row_id}
        for other in sorted(weekly)[:_MOST_TRIED]:
            rival = self.slots[other]
            after = span.start if span else max(now, slot.start.timestamp(), rival.start.timestamp())
            own = [(span.start, span.end)] if span else slot.occasions(after, after + 7 * DAY)
            if clash := next((max(start, each[0]) for start, end in own for each in rival.occasions(start, end)), None):
                yield other, clash


def _are_rivals(row: Row, other: Row) -> bool:
    """Not if they are one event told twice, or different people's."""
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
    needs=(Slots,),
    mutual=True,
    fix="Correct the time that is wrong, or warn the user that they are booked twice.",
)
def clash(row: Row, context: Context) -> Iterator[Flag]:
    """Two coming commitments do not take up the same time. Weekly and daily rows count on each of their days. Whole
    days, trips and deadlines clash with nothing.

    Bad: the dentist on Tuesday at 18:30, and choir every Tuesday from 18:00 to 20:00.
    Good: the dentist at 17:00, until 17:45.
    """
    index = context.index(Slots)
    if row.id not in index.slots:
        return
    rivals = (
        each for each in index.clashing(row.id, context.now.timestamp()) if _are_rivals(row, context.rows[each[0]])
    )
    if found := list(islice(rivals, _MOST_NAMED)):
        zone = context.zone_of(row)
        names = listed(
            f"{named(context.rows[other], context)}"
            + (
                ""
                if {other, row.id} <= index.once.spans.keys()
                else f" on {shown(datetime.fromtimestamp(moment, zone))}"
            )
            for other, moment in found
        )
        is_sure = all(each in index.once.spans for each in (row.id, found[0][0])) and not owner(title_of(row))
        yield Flag(
            f"It clashes with {names}.",
            "starts_at",
            certainty="certain" if is_sure else "likely",
            related=tuple(other for other, _ in found),
        )
