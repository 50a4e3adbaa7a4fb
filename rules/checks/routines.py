"""Recurring schedule rows against what history says really happened."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime

from rules.base.context import Context, Index
from rules.base.finding import Flag, Severity
from rules.base.rule import Stage, row_rule
from rules.base.thresholds import threshold
from rules.checks.shared.ordered import OrderedGroups
from rules.checks.shared.postings import Postings
from rules.checks.shared.reading import DAY, named, pattern_of, seconds_between, times_of, title_of
from rules.text.dates import WEEKDAY_NAMES, WEEKDAYS
from rules.text.english import is_english
from rules.text.lists import word_list
from rules.text.people import names, owner
from rules.text.phrases import Phrases
from rules.text.recurrence import Pattern
from rules.text.topics import topic_names
from rules.text.vagueness import activity_specifics
from rules.text.words import Stems, read, split_words, stem
from store.base.wording import counted, excerpt, listed
from store.model.rows import Row
from store.model.tables import Table

MISSED = threshold("routine_misses", 6, "8.3: how many times running a routine must be absent from history")
_WEEK = 7 * DAY
_FEWEST_WEEKS = 4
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


class Routines(Index):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.routines: dict[int, Routine] = {}
        self.postings = Postings()
        self.starts: dict[int, datetime] = {}
        self.weeks: OrderedGroups[int] = OrderedGroups()

    def add(self, row: Row) -> None:
        if routine := _routine(row):
            self.routines[row.id] = routine
            self.postings.add(row.id, (), routine.subject)
        elif row.table is Table.HISTORY and (start := times_of(row, self.context)[0]):
            self.starts[row.id] = start
            self.weeks.add(_week(start), row.id)
            self.postings.add(row.id, _words(row), ())

    def remove(self, row: Row) -> None:
        if routine := self.routines.pop(row.id, None):
            self.postings.remove(row.id, (), routine.subject)
        elif start := self.starts.pop(row.id, None):
            self.weeks.remove(_week(start), row.id)
            self.postings.remove(row.id, _words(row), ())

    def affected(self, row: Row) -> Iterable[int]:
        if row.id not in self.starts:
            return ()
        if self.weeks[_week(self.starts[row.id])][0] == row.id:
            return list(self.routines)
        return self.postings.watchers(row.id, _words(row))

    def records(self, routine: Routine) -> list[int]:
        """One plain word in common may be chance, so it counts only on a day of the pattern."""
        weights: Counter[int] = Counter()
        for word in routine.subject:
            weight = 2 if len(routine.subject) == 1 or word in routine.telling else 1
            weights.update(self.postings.latest(word) * weight)
        days = routine.pattern.weekdays
        return sorted(
            each for each, weight in weights.items() if weight > 1 or not days or self.starts[each].weekday() in days
        )

    def weeks_with_history(self, start: datetime | None, end: datetime) -> int:
        """Silence in a week of which history has nothing at all shows nothing. A year is looked at."""
        last = _week(end)
        first = max(_week(start) + 1, last - 52) if start else last - 52
        return sum(week in self.weeks for week in range(first, last + 1))


def _week(moment: datetime) -> int:
    return int(moment.timestamp() // _WEEK)


def _words(row: Row) -> frozenset[str]:
    return title_of(row).stems.union(map(stem, split_words(row.key[:200].lower())))


@row_rule(
    "8.3",
    "Routine in history",
    Severity.LOW,
    Stage.JUDGEMENT,
    reads=("title", "summary", "starts_at", "ends_at"),
    tables=(Table.SCHEDULE,),
    needs=(Routines,),
    fix="Ask whether it still happens. Then correct the pattern, call it an aim, or delete the row.",
)
def history_aligns(row: Row, context: Context) -> Iterator[Flag]:
    """A recurring activity shows up in history, on about the days that its pattern names. A few misses are fine.

    Bad: "Yoga every morning" since October, and no yoga in five months of history.
    Good: "Choir on Tuesdays", with a rehearsal in history on most of them.
    """
    index = context.index(Routines)
    if (routine := index.routines.get(row.id)) is None:
        return
    now, pattern = context.now, routine.pattern
    start, end = times_of(row, context)
    if start and (start > now or (end and end < now and seconds_between(start, end) > _WEEK)):
        return
    ids = index.records(routine)
    times = [index.starts[each] for each in ids if start is None or index.starts[each] >= start]
    latest = max(times, default=None)
    weeks = index.weeks_with_history(latest or start, now)
    is_long = weeks >= _FEWEST_WEEKS * (1 if start and not latest else 2)
    if is_long and weeks * 7 / (pattern.period or 7) >= context.settings.threshold(MISSED):
        last = context.rows[max(ids, key=index.starts.__getitem__)] if latest else None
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
