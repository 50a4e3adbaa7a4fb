"""One-time events whose day has gone by."""

import math
from collections import Counter
from collections.abc import Iterator

from rules.base.context import Context
from rules.base.finding import Flag, Severity
from rules.base.index import Entry, Key, Step, index
from rules.base.rule import Stage, row_rule, store_rule
from rules.base.thresholds import threshold
from rules.checks.shared.history_words import history_words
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
from store.base.wording import counted, excerpt, listed
from store.ledger.changes import Change, Merge, Move
from store.model.rows import Row
from store.model.tables import Table

GRACE = threshold("stale_days", 7, "9.1 and 8.4: how long a past event may stay, under benchmark 1.1")
_MOST_NAMED = 5
_NEAR = 12 * HOUR
Span = tuple[float, float]


def _one_time_span(row: Row, context: Context) -> Span | None:
    start, end = times_of(row, context)
    if (last := end or start) is None or is_recurring(row) or (end is None and OPEN_ENDED.search(prose_of(row))):
        return None
    # A date without a time lasts until that day is over.
    over = last.timestamp() + (DAY if end is None and is_midnight(last) else 0)
    begins = (start or last).timestamp()
    return min(begins, over), max(begins, over)


@index()
def events(row: Row, context: Context) -> Iterator[Key]:
    """One-time schedule rows, with the words that say what each is about."""
    if row.table is Table.SCHEDULE and (span := _one_time_span(row, context)):
        yield Key("event", sorted(specifics(title_of(row))), *span)


def _records(event: Entry, context: Context) -> list[int]:
    """The history rows of its day that are about the same thing."""

    def look_up() -> list[int]:
        near = math.nextafter(event.at - _NEAR, math.inf), math.nextafter(event.end + _NEAR, -math.inf)
        shared = Counter(each.row for word in event.data for each in history_words.find(word, context, *near))
        return sorted(row_id for row_id, count in shared.items() if 2 * count >= min(len(event.data), 4))

    return context.answer(("records", event.row), look_up)


@index(Step.ACROSS, needs=(events, history_words))
def unrecorded(row: Row, context: Context) -> Iterator[Key]:
    yield from (Key("over", at=event.end) for event in events.of(row, context) if not _records(event, context))


def _grace(context: Context) -> float:
    return context.settings.threshold(GRACE) * DAY if context.settings.benchmark == "1.1" else 0


@row_rule(
    "9.1",
    "Stale schedule row",
    Severity.MEDIUM,
    Stage.MECHANICAL,
    reads=("starts_at", "ends_at", "title", "summary"),
    tables=(Table.SCHEDULE,),
    needs=(events, history_words),
    fix="Move it to history if it happened, or delete it if it did not.",
)
def stale(row: Row, context: Context) -> Iterator[Flag]:
    """A one-time event leaves the schedule once it is over. Benchmark 1.1 waits seven days and spares every recurring
    row; 1.0 does not wait, and also flags a series whose last date has gone by.

    Bad: last winter's boiler service, still in the schedule.
    Good: the same as a history row.
    """
    event = next(iter(events.of(row, context)), None)
    span = (event.at, event.end) if event else None
    if span is None and context.settings.benchmark == "1.0":
        span = _whole_series(row, context)
    if span is None or not context.clock.has_passed(span[1] + _grace(context)):
        return
    start, end = times_of(row, context)
    last = end or start
    assert last
    change: Change
    if records := _records(event, context) if event else []:
        fix = f"History already has {named(context.rows[records[0]], context)}. Merge it into that row."
        change = Merge(records[0], (row.id,), reason="It is over, and history has it")
    elif span[1] - span[0] > 14 * DAY:
        fix, change = "Move it to the profile, as background.", Move(row.id, Table.PROFILE, reason="It is over")
    else:
        fix, change = None, Move(row.id, Table.HISTORY, reason="It is over")
    yield Flag(
        f"It was over on {shown(last)}, {duration(context.clock.seconds_since(last))} ago.",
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
    return (start.timestamp(), end.timestamp()) if start and end and is_series else None


@store_rule(
    "8.4",
    "Events not in history",
    Severity.LOW,
    source="1.1",
    needs=(unrecorded,),
    across_tables=True,
    fix="Move those that happened to history, as rule 9.1 offers, and delete the others.",
)
def unrecorded_events(context: Context) -> Iterator[Flag]:
    """For information: one-time events that are over, with no history row on their day about the same thing.

    Bad: March's eye test is in the schedule, and history has nothing on it.
    Good: history has "Eye test; new reading glasses" on that day.
    """
    cutoff = math.nextafter(context.now.timestamp() - _grace(context), -math.inf)
    if count := unrecorded.count("over", context, cutoff):
        latest = [each.row for each in reversed(unrecorded.find("over", context, high=cutoff, last=_MOST_NAMED))]
        names = [excerpt(context.rows[row_id].title, 40) for row_id in latest]
        names += [f"{count - len(latest):,} more"] if count > len(latest) else []
        message = f"History has no row for {counted(count, 'past event')}: {listed(names, _MOST_NAMED + 1)}."
        yield Flag(message, certainty="likely", related=tuple(latest))
