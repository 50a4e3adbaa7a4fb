"""Recurring schedule rows against what history says really happened."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

from rules.base.context import Context
from rules.base.finding import Flag, Severity
from rules.base.index import Entry, Key, index
from rules.base.rule import Stage, row_rule
from rules.base.thresholds import threshold
from rules.checks.shared.history_words import history_words
from rules.checks.shared.reading import DAY, named, pattern_of, seconds_between, times_of, title_of
from rules.text.dates import WEEKDAY_NAMES, WEEKDAYS
from rules.text.english import is_english
from rules.text.lists import word_list
from rules.text.people import names, owner
from rules.text.phrases import Phrases
from rules.text.recurrence import Pattern
from rules.text.topics import topic_names
from rules.text.vagueness import activity_specifics
from rules.text.words import Stems, read, stem
from store.base.wording import counted, excerpt, listed
from store.model.rows import Row
from store.model.tables import Table

MISSED = threshold("routine_misses", 6, "8.3: how many times running a routine must be absent from history")
_WEEK = 7 * DAY
_FEWEST_WEEKS = 4
# Only this many of the latest history rows with a word are looked at.
_LATEST = 100
_NOT_AN_ACTIVITY = Phrases(word_list("habits.not_an_activity"))
_ANY_ROUTINE = Stems(
    "class lesson practice club group twice alternate fortnightly nightly lunchtime weekday online minute "
    + " ".join(f"{day}s" for day in WEEKDAYS)
)


@dataclass(frozen=True, slots=True)
class Routine:
    pattern: Pattern
    subject: frozenset[str]
    # The words of the subject that name an activity by themselves.
    telling: frozenset[str]


def _routine(row: Row) -> Routine | None:
    pattern = pattern_of(row) if row.table is Table.SCHEDULE else None
    if not (pattern and pattern.period and pattern.period <= 31) or _NOT_AN_ACTIVITY.search(title := title_of(row)):
        return None
    words = (activity_specifics(title) | activity_specifics(read(row.key))) - _ANY_ROUTINE()
    # A person turns up in history for many reasons.
    people = read(" ".join([owner(title) or "", *names(title)])).stems
    subject = frozenset(words - people or words)
    telling = frozenset(stem(word) for word in title.words_for(subject) if topic_names(read(word)))
    return Routine(pattern, subject, telling) if subject and is_english(title) else None


@index(counted=True)
def history_weeks(row: Row, context: Context) -> Iterator[Key]:
    if row.table is Table.HISTORY and (start := times_of(row, context)[0]):
        yield Key(_week(start))


def _records(routine: Routine, context: Context) -> dict[int, datetime]:
    """The starts of its history rows, by id. One plain word in common may be chance, so it counts only on its days."""
    weights: Counter[Entry] = Counter()
    for word in routine.subject:
        weight = 2 if len(routine.subject) == 1 or word in routine.telling else 1
        weights.update(history_words.find(word, context, last=_LATEST) * weight)
    days = routine.pattern.weekdays
    starts = ((each, datetime.fromtimestamp(each.at, context.zone)) for each in sorted(weights))
    return {each.row: start for each, start in starts if weights[each] > 1 or not days or start.weekday() in days}


def _weeks_with_history(start: datetime | None, end: datetime, context: Context) -> int:
    """Silence in a week of which history has nothing at all shows nothing. A year is looked at."""
    last, weeks = _week(end), history_weeks.totals(context)
    first = max(_week(start) + 1, last - 52) if start else last - 52
    return sum(week in weeks for week in range(first, last + 1))


def _week(moment: datetime) -> int:
    return int(moment.timestamp() // _WEEK)


@row_rule(
    "8.3",
    "Routine in history",
    Severity.LOW,
    Stage.JUDGEMENT,
    reads=("title", "summary", "starts_at", "ends_at"),
    tables=(Table.SCHEDULE,),
    needs=(history_words, history_weeks),
    uses_models=False,
    fix="Ask whether it still happens. Then correct the pattern, call it an aim, or delete the row.",
)
def history_aligns(row: Row, context: Context) -> Iterator[Flag]:
    """A recurring activity shows up in history, on about the days that its pattern names. A few misses are fine.

    Bad: "Yoga every morning" since October, and no yoga in five months of history.
    Good: "Choir on Tuesdays", with a rehearsal in history on most of them.
    """
    if (routine := _routine(row)) is None:
        return
    now, pattern = context.now, routine.pattern
    start, end = times_of(row, context)
    if start and (start > now or (end and end < now and seconds_between(start, end) > _WEEK)):
        return
    starts = _records(routine, context)
    ids, times = list(starts), [each for each in starts.values() if start is None or each >= start]
    latest = max(times, default=None)
    weeks = _weeks_with_history(latest or start, now, context)
    is_long = weeks >= _FEWEST_WEEKS * (1 if start and not latest else 2)
    if is_long and weeks * 7 / (pattern.period or 7) >= context.settings.threshold(MISSED):
        last = context.rows[max(ids, key=starts.__getitem__)] if latest else None
        since = f"since {named(last, context)}" if last else "at all"
        message = (
            f"It recurs ({excerpt(pattern.phrase)}), and {counted(weeks, 'week')} of history have none of it {since}."
        )
        yield Flag(message, "summary", certainty="likely", related=(last.id,) if last else ())
    elif pattern.weekdays and len(times) >= 3:
        days = [moment.astimezone(context.zone_of(row)).weekday() for moment in times]
        if pattern.weekdays.isdisjoint(days) and len(set(days)) < len(days):
            planned, actual = (
                listed(WEEKDAY_NAMES[day] for day in sorted(each)) for each in (pattern.weekdays, set(days))
            )
            example = named(context.rows[ids[-1]], context)
            message = f"It is set for {planned}, and history has it only on {actual}, as in {example}."
            yield Flag(message, "summary", certainty="likely", related=tuple(ids[-3:]))
