"""Schedule times against what the user really said: no more exact, and with any pattern written out."""

from collections.abc import Iterator, Sequence
from datetime import date, datetime, time, timedelta

from rules.base.context import Context
from rules.base.finding import Flag, Severity
from rules.base.rule import Stage, row_rule
from rules.checks.routing import schedule_values
from rules.checks.shared.fixes import edit, noting, own_words, with_note
from rules.checks.shared.reading import (
    DAY,
    is_midnight,
    is_recurring,
    prose_of,
    quotes_of,
    seconds_between,
    shown,
    summary_of,
    times_of,
    title_of,
)
from rules.text.clocks import clocks, names_a_time
from rules.text.dates import NAMED_DAY, WEEKDAYS, Date, dates
from rules.text.english import is_english
from rules.text.lists import word_list
from rules.text.phrases import Phrases
from rules.text.recurrence import ONE_OFF, OPEN_ENDED, REPEATS_SOMEHOW, Pattern, recurrence
from rules.text.words import Passage, read
from store.base.times import parse_time
from store.base.wording import excerpt
from store.model.rows import Row
from store.model.tables import Table
from store.secrets import mask

_NO_TIME = Phrases(word_list("precision.no_time"))
_APPROXIMATE = Phrases(word_list("precision.approximate"))
_VAGUE_WHEN = Phrases(word_list("precision.vague_when"))
_WHOLE_PERIOD = Phrases(word_list("precision.whole_period"))
_EITHER_DAY = Phrases(word_list("precision.either_day"))
_OFFSET = Phrases(word_list("precision.offset"))
_ROUGHLY = Phrases(word_list("precision.roughly"))
_SAME_TIME = Phrases(word_list("precision.same_time"))
_IN_PASSING = Phrases(word_list("precision.in_passing"))


@row_rule(
    "5.1",
    "Invented precision",
    Severity.HIGH,
    Stage.JUDGEMENT,
    reads=("starts_at", "ends_at", "timezone", "summary", "evidence"),
    tables=(Table.SCHEDULE,),
    fix="Store only what was said: a day as midnight and “time unknown”, a month or year as a whole and “approximate”.",
)
def no_invented_precision(row: Row, context: Context) -> Iterator[Flag]:
    """Times are no more exact than the quote. A day alone is stored as its midnight, with "time unknown" in the
    summary. A month or a year runs from its first day to the first day of the next, with "approximate". A day that the
    title names is stored.

    Bad: 15 June at 10:00, for "some time in June".
    Good: 1 June to 1 July, and "Approximate: June".
    """
    start, end = times_of(row, context)
    quotes = quotes_of(row)
    if not all(map(is_english, (*quotes, prose_of(row)))):
        return
    if start is None:
        yield from _unstored_day(row, context)
        return
    said = read("\n".join(quote.text for quote in quotes))
    names_a_day = any(each.day for each in dates(said)) or NAMED_DAY.search(said) or is_recurring(row)
    flag = None
    if quotes and not names_a_day:
        flag = _invented_day(row, said, start, end)
    elif (either := _EITHER_DAY.find(said)) and not (is_recurring(row) or "or" in prose_of(row).vocabulary):
        is_open = len(quotes) == 1 and not _APPROXIMATE.search(summary_of(row))
        message = f"The user said {excerpt(either)}, and the row has {shown(start)}."
        flag = Flag(message, "starts_at", certainty="likely") if is_open else None
    if flag := flag or _invented_time(row, said, start, end):
        yield flag


def _unstored_day(row: Row, context: Context) -> Iterator[Flag]:
    """Without a start, a dated row is never seen to be due, to clash or to be over."""
    named = [each for each in dates(title_of(row)) if each.day and each.month]
    if named and not (row.text("starts_at") or row.text("ends_at") or is_recurring(row)):
        values = schedule_values(row, context)
        yield Flag(
            f"It names a day, {named[0]}, and has no starts_at.",
            "starts_at",
            certainty="likely",
            fix="Store the day: as its midnight, with “time unknown”, if no time was said.",
            changes=edit(row, **values) if values.get("starts_at") else (),
        )


def _meant_day(row: Row, start: datetime) -> date:
    """Midnight in UTC stands for that date, though it is another hour, or the day before, in the row's zone."""
    stored = parse_time(row.values.get("starts_at"))
    return stored.date() if stored and is_midnight(stored) else start.date()


def _invented_day(row: Row, said: Passage, start: datetime, end: datetime | None) -> Flag | None:
    day = _meant_day(row, start)
    is_noted = _APPROXIMATE.search(summary_of(row))
    fitting = [each for each in dates(said) if not each.differs_from(Date(day.year, day.month, None))]
    if not fitting:
        vague = _VAGUE_WHEN.find(said)
        if not vague or (is_midnight(start) and is_noted):
            return None
        message = f"The user said only {excerpt(vague)}, and the row has {shown(start)}."
        return Flag(message, "starts_at", certainty="likely")
    period = Date(day.year, day.month if any(each.month for each in fitting) else None, None)
    first = start.replace(day.year, period.month or 1, 1, 0, 0, 0, 0)
    following = (first + timedelta(days=31 if period.month else 366)).replace(day=1)
    is_edge = is_midnight(start) and (start.day == 1 or (start + timedelta(days=1)).day == 1)
    is_season = not period.month and _VAGUE_WHEN.search(said) and end and is_noted and is_edge
    is_whole = start == first and (
        end is None or (is_midnight(end) and end.day == 1) or end + timedelta(days=1) >= following
    )
    if (is_edge and _WHOLE_PERIOD.search(said)) or (is_whole and is_noted) or is_season:
        return None
    values = {} if is_noted else {"summary": with_note(row.summary, f"Approximate: {period}.")}
    if is_whole:
        message = f"The user gave only {period}, and the summary does not say that the dates are approximate."
        return Flag(message, "summary", certainty="likely", changes=edit(row, **values))
    changes = edit(row, starts_at=first.isoformat(), ends_at=following.isoformat(), **values)
    message = f"The user gave only {period}, and the row has {shown(start)}."
    return Flag(
        message, "starts_at", certainty="likely", fix=f"Store all of {period}, as approximate.", changes=changes
    )


def _invented_time(row: Row, said: Passage, start: datetime, end: datetime | None) -> Flag | None:
    summary = summary_of(row)
    is_noted = _NO_TIME.search(summary) or _APPROXIMATE.search(summary)
    note = {} if is_noted else {"summary": with_note(row.summary, "Time unknown.")}
    if is_midnight(start):
        is_days = end and seconds_between(start, end) > 1.5 * DAY
        if (
            is_noted
            or is_days
            or names_a_time(said)
            or names_a_time(prose_of(row))
            or is_recurring(row)
            or OPEN_ENDED.search(summary)
        ):
            return None
        message = "It starts at midnight for want of a time, and the summary does not say “time unknown”."
        return Flag(message, "summary", certainty="likely", fix="Add “Time unknown.”", changes=edit(row, **note))
    minute = start.hour * 60 + start.minute
    gaps = [abs(minute - each) for clock in clocks(said) for each in clock.readings]
    if not said.words or 0 in gaps or _SAME_TIME.search(said):
        return None
    if names_a_time(said):
        is_plain = len(gaps) <= 2 and not _OFFSET.search(said)
        is_sharpened = min(gaps) < 30 and (is_plain or _ROUGHLY.search(said)) and not is_noted
        message = f"No quote gives a time as exact as the row's {start:%H:%M}."
        return Flag(message, "starts_at", certainty="likely") if is_sharpened else None
    midnight = datetime.combine(_meant_day(row, start), time.min, start.tzinfo)
    # Of an end on a later day, the day may have been said. It lasts to that day's end.
    is_later = end and seconds_between(start, end) >= DAY
    last = (
        end if not end or is_midnight(end) else datetime.combine(end.date() + timedelta(days=1), time.min, end.tzinfo)
    )
    changes = edit(row, starts_at=midnight.isoformat(), ends_at=last.isoformat() if last and is_later else None, **note)
    message = f"No quote gives a time of day, and the row has {start:%H:%M}."
    return Flag(message, "starts_at", certainty="likely", fix="Keep the day, with “time unknown”.", changes=changes)


@row_rule(
    "5.3",
    "Pattern in summary",
    Severity.HIGH,
    Stage.JUDGEMENT,
    reads=("title", "summary", "evidence"),
    tables=(Table.SCHEDULE,),
    fix="Say in the summary how often it recurs, and on which days.",
)
def pattern_in_summary(row: Row, context: Context) -> Iterator[Flag]:
    """No column holds a pattern, so the summary of a recurring row states it. "Regularly" is not a pattern.

    Bad: "At the lido, 07:00", for "I swim every Tuesday at 7".
    Good: "Every Tuesday at 07:00, at the lido".
    """
    summary, quotes = summary_of(row), quotes_of(row)
    if recurrence(summary) or not is_english(summary):
        return
    texts = [("The title", title_of(row)), ("The key", read(row.key.replace("_", " ")))]
    if any(ONE_OFF.search(text) for text in (summary, title_of(row), *quotes)):
        return
    for place, text in [*texts, *(("The user", quote) for quote in quotes)]:
        pattern = recurrence(text)
        # What happens daily is seldom the appointment that a title dates.
        is_an_aside = pattern and pattern.period == 1 and any(each.day for each in dates(title_of(row)))
        if pattern and pattern.phrase != "yearly" and not (is_an_aside or _IN_PASSING.search(text)):
            verb = "said" if place == "The user" else "says"
            note = _pattern_note(pattern, text, quotes)
            yield Flag(
                f"{place} {verb} {excerpt(pattern.phrase)}, and the summary gives no pattern.",
                "summary",
                certainty="likely",
                fix=f"Add to the summary: {note}" if note else None,
                changes=noting(row, note),
            )
            return
    if vague := REPEATS_SOMEHOW.find(summary, title_of(row)):
        yield Flag(f"{excerpt(vague)} does not say how often.", "summary", certainty="likely")


def _pattern_note(pattern: Pattern, source: Passage, quotes: Sequence[Passage]) -> str | None:
    """The fewest of the user's words that give the whole pattern, or else the title's or the key's."""
    for quote in [source] if source in quotes else quotes:
        if whole := recurrence(quote):
            parts = (part for part in (*quote.clauses(), *quote.sentences(), quote) if recurrence(part) == whole)
            if note := own_words(next(parts).text):
                return note
    words = " ".join(word.title() if word.removesuffix("s") in WEEKDAYS else word for word in pattern.phrase.split())
    note = f"Recurs {words}."
    return note if recurrence(read(note)) and mask(note) == note else None
