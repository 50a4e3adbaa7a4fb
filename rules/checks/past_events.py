"""One-time events whose day has gone by."""

from bisect import bisect_left, insort
from collections.abc import Iterable, Iterator

from rules.base.context import Context, Index
from rules.base.finding import Flag, Severity
from rules.base.rule import Stage, row_rule, store_rule
from rules.base.thresholds import threshold
from rules.checks.shared.intervals import Intervals, Span
from rules.checks.shared.reading import (
    DAY,
    HOUR,
    duration,
    is_midnight,
    is_recurring,
    named,
    prose_of,
    seconds_between,
    shown,
    times_of,
    title_of,
)
from rules.text.english import is_english
from rules.text.recurrence import OPEN_ENDED
from rules.text.vagueness import specifics
from rules.text.words import read
from store.base.wording import counted, excerpt, listed
from store.ledger.changes import Change, Merge, Move
from store.model.rows import Row
from store.model.tables import Table

GRACE = threshold("stale_days", 7, "9.1 and 8.4: how long a past event may stay, under benchmark 1.1")
_MOST_NAMED = 5
_NEAR = 12 * HOUR


def _one_time_span(row: Row, context: Context) -> Span | None:
    start, end = times_of(row, context)
    if (last := end or start) is None or is_recurring(row) or (end is None and OPEN_ENDED.search(prose_of(row))):
        return None
    # A date without a time lasts until that day is over.
    over = last.timestamp() + (DAY if end is None and is_midnight(last) else 0)
    begins = (start or last).timestamp()
    return Span(min(begins, over), max(begins, over), row.id)


class OneTimeEvents(Index):
    """Each one-time schedule row, with the history rows of its day that are about the same thing."""

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.events, self._history = Intervals(), Intervals()
        self.records: dict[int, set[int]] = {}
        # The end and the id of each event that has no record, in order.
        self.unrecorded: list[tuple[float, int]] = []
        self._rows: dict[int, Row] = {}

    def add(self, row: Row) -> None:
        if row.table is Table.SCHEDULE and (span := _one_time_span(row, self.context)):
            self._rows[row.id] = row
            self.events.add(span)
            self.records[row.id] = set()
            insort(self.unrecorded, (span.end, row.id))
        elif row.table is Table.HISTORY and (start := times_of(row, self.context)[0]):
            self._rows[row.id] = row
            self._history.add(Span(start.timestamp(), start.timestamp(), row.id))
        for event, record in self._matches(row):
            if not self.records[event]:
                self._unlist(event)
            self.records[event].add(record)

    def remove(self, row: Row) -> None:
        for event, record in self._matches(row):
            self.records[event].remove(record)
            if not self.records[event]:
                insort(self.unrecorded, (self.events.spans[event].end, event))
        if self.records.pop(row.id, None) is not None:
            self._unlist(row.id)
        self.events.discard(row.id)
        self._history.discard(row.id)
        self._rows.pop(row.id, None)

    def affected(self, row: Row) -> Iterable[int]:
        return [event for event, _ in self._matches(row)]

    def _unlist(self, event: int) -> None:
        del self.unrecorded[bisect_left(self.unrecorded, (self.events.spans[event].end, event))]

    def _matches(self, row: Row) -> list[tuple[int, int]]:
        """The pairs of event and record to which this row belongs."""
        if span := self.events.spans.get(row.id):
            pairs = [(row.id, other.row) for other in self._history.overlapping(span.start - _NEAR, span.end + _NEAR)]
        elif span := self._history.spans.get(row.id):
            pairs = [(other.row, row.id) for other in self.events.overlapping(span.start - _NEAR, span.end + _NEAR)]
        else:
            return []
        return [(event, record) for event, record in pairs if _is_about(self._rows[event], self._rows[record])]


def _is_about(event: Row, record: Row) -> bool:
    subject = specifics(title_of(event))
    shared = subject & (title_of(record).stems | read(record.key).stems)
    return bool(shared) and 2 * len(shared) >= min(len(subject), 4)


def _cutoff(context: Context) -> float:
    grace = context.settings.threshold(GRACE) if context.settings.benchmark == "1.1" else 0
    return context.now.timestamp() - grace * DAY


@row_rule(
    "9.1",
    "Stale schedule row",
    Severity.MEDIUM,
    Stage.MECHANICAL,
    reads=("starts_at", "ends_at", "title", "summary"),
    tables=(Table.SCHEDULE,),
    needs=(OneTimeEvents,),
    fix="Move it to history if it happened, or delete it if it did not.",
)
def stale(row: Row, context: Context) -> Iterator[Flag]:
    """A one-time event leaves the schedule once it is over. Benchmark 1.1 waits seven days and spares every recurring
    row; 1.0 does not wait, and also flags a series whose last date has gone by.

    Bad: last winter's boiler service, still in the schedule.
    Good: the same as a history row.
    """
    index = context.index(OneTimeEvents)
    span = index.events.spans.get(row.id)
    if span is None and context.settings.benchmark == "1.0":
        span = _whole_series(row, context)
    if span is None or span.end >= _cutoff(context):
        return
    start, end = times_of(row, context)
    last = end or start
    assert last
    change: Change
    if records := sorted(index.records.get(row.id, ())):
        fix = f"History already has {named(context.rows[records[0]], context)}. Merge it into that row."
        change = Merge(records[0], (row.id,), reason="It is over, and history has it")
    elif span.end - span.start > 14 * DAY:
        fix, change = "Move it to the profile, as background.", Move(row.id, Table.PROFILE, reason="It is over")
    else:
        fix, change = None, Move(row.id, Table.HISTORY, reason="It is over")
    yield Flag(
        f"It was over on {shown(last)}, {duration(seconds_between(last, context.now))} ago.",
        "ends_at" if end else "starts_at",
        certainty="certain" if is_english(prose_of(row)) else "likely",
        related=tuple(records[:1]),
        fix=fix,
        changes=(change,),
    )


def _whole_series(row: Row, context: Context) -> Span | None:
    """Times that are days apart are those of the series, and not of its first occasion."""
    start, end = times_of(row, context)
    is_series = start and end and seconds_between(start, end) >= 7 * DAY
    return Span(start.timestamp(), end.timestamp(), row.id) if start and end and is_series else None


@store_rule(
    "8.4",
    "Events not in history",
    Severity.LOW,
    source="1.1",
    needs=(OneTimeEvents,),
    fix="Move those that happened to history, as rule 9.1 offers, and delete the others.",
)
def unrecorded_events(context: Context) -> Iterator[Flag]:
    """For information: one-time events that are over, with no history row on their day about the same thing.

    Bad: March's eye test is in the schedule, and history has nothing on it.
    Good: history has "Eye test; new reading glasses" on that day.
    """
    unrecorded = context.index(OneTimeEvents).unrecorded
    if count := bisect_left(unrecorded, (_cutoff(context),)):
        latest = [row_id for _, row_id in reversed(unrecorded[max(0, count - _MOST_NAMED) : count])]
        names = [excerpt(context.rows[row_id].title, 40) for row_id in latest]
        names += [f"{count - len(latest):,} more"] if count > len(latest) else []
        message = f"History has no row for {counted(count, 'past event')}: {listed(names, _MOST_NAMED + 1)}."
        yield Flag(message, certainty="likely", related=tuple(latest))
