"""A row's texts and times, ready to be judged."""

from collections.abc import Callable
from datetime import datetime, time
from functools import wraps
from typing import TypeVar

from rules.base.context import Context
from rules.text.lists import word_list
from rules.text.phrases import Phrases
from rules.text.recurrence import ONE_OFF, REPEATS_SOMEHOW, Pattern, recurrence
from rules.text.words import Passage, read
from store.base.times import parse_time
from store.base.wording import excerpt
from store.model.rows import Row

HOUR = 3600
DAY = 24 * HOUR
# A row with more evidence than this is judged on its latest entries.
MOST_QUOTES = 12
_ROWS_IN_HAND = 256
_LONGEST_KEY_SHOWN = 80
Answer = TypeVar("Answer")

SUPERSEDED = Phrases(word_list("evidence.superseded"))


def _per_row(work: Callable[[Row], Answer]) -> Callable[[Row], Answer]:
    """Remembers the answers for the rows in hand, since every rule asks. Rows never change, but cannot be hashed."""
    answers: dict[int, tuple[Row, Answer]] = {}

    @wraps(work)
    def remembered(row: Row) -> Answer:
        known = answers.get(row.id)
        if known is None or known[0] is not row:
            if len(answers) > _ROWS_IN_HAND:
                answers.clear()
            known = answers[row.id] = row, work(row)
        return known[1]

    return remembered


@_per_row
def title_of(row: Row) -> Passage:
    return read(row.title)


@_per_row
def summary_of(row: Row) -> Passage:
    return read(row.summary)


@_per_row
def prose_of(row: Row) -> Passage:
    return read(row.prose)


@_per_row
def quotes_of(row: Row) -> tuple[Passage, ...]:
    """The quotes that still stand."""
    return tuple(quote for quote in map(read, row.quotes[-MOST_QUOTES:]) if not SUPERSEDED.search(quote))


def times_of(row: Row, context: Context) -> tuple[datetime | None, datetime | None]:
    """The start and the end, on the clock of the row's own zone."""
    if (columns := row.table.time_columns) is None:
        return None, None
    zone = context.zone_of(row)
    start, end = parse_time(row.values.get(columns[0]), zone), parse_time(row.values.get(columns[1]), zone)
    return start and start.astimezone(zone), end and end.astimezone(zone)


def seconds_between(start: datetime, end: datetime) -> float:
    """Real time. Subtracting two times of one zone would ignore a change of the clocks."""
    return end.timestamp() - start.timestamp()


def is_midnight(moment: datetime) -> bool:
    return moment.time() == time.min


@_per_row
def pattern_of(row: Row) -> Pattern | None:
    """How the row repeats, by its own words or else by its evidence."""
    prose = prose_of(row)
    pattern = recurrence(prose) or next(filter(None, map(recurrence, quotes_of(row))), None)
    return None if pattern and ONE_OFF.search(prose) else pattern


def is_recurring(row: Row) -> bool:
    return bool(pattern_of(row) or REPEATS_SOMEHOW.search(prose_of(row)) or "recurring" in row.tags)


def shown(moment: datetime) -> str:
    day = f"{moment.day} {moment:%b} {moment.year}"
    return day if is_midnight(moment) else f"{day} {moment:%H:%M}"


def named(row: Row, context: Context) -> str:
    """Another row, so that a reader can find it and need not: its address, the start of its text, and its times."""
    address = row.name if len(row.key) <= _LONGEST_KEY_SHOWN else f"{row.table}/@{row.id}"
    start, end = times_of(row, context)
    when = f", {shown(start)}" if start else ""
    if start and end and end != start:
        when += f" to {end:%H:%M}" if end.date() == start.date() else f" to {shown(end)}"
    return f"{address} ({excerpt(row.title, 40)}{when})"


def duration(seconds: float) -> str:
    for unit, size, limit in (("second", 1, 60), ("minute", 60, 120), ("hour", HOUR, 72)):
        if seconds < size * limit:
            return _amount(seconds / size, unit)
    return _amount(seconds / DAY, "day")


def _amount(count: float, unit: str) -> str:
    return f"{round(count):,} {unit}{'' if round(count) == 1 else 's'}"
