"""What kind of statement a row makes: a commitment, a past incident, or a fact that bears on no time."""

from datetime import date, timedelta

from rules.base.context import Context
from rules.checks.shared.reading import (
    is_midnight,
    is_recurring,
    prose_of,
    quotes_of,
    summary_of,
    times_of,
    title_of,
)
from rules.text.clocks import names_a_time
from rules.text.dates import DAY_WORDS, MONTHS, dates, weekdays
from rules.text.lists import word_list
from rules.text.negation import affirmed
from rules.text.phrases import Phrases
from rules.text.recurrence import OPEN_ENDED, recurrence
from rules.text.verbs import STATE_VERBS, opening, past_verb
from rules.text.words import Passage, Stems
from store.model.rows import Row

_DAYPART = Phrases(word_list("tables.daypart"))
_PLANNING = Stems(word_list("tables.planning"))
_CALENDAR_WORDS = DAY_WORDS | MONTHS.keys() | {"weekday", "weekdays", "daily", "every"}
EVENT = Stems(word_list("tables.event"))
_OBLIGED = Phrases(word_list("tables.obliged"))
_FIXED_SLOT = Stems(word_list("tables.fixed_slot"))
_AHEAD = Phrases(word_list("tables.ahead"))
_BARRED_TIME = Phrases(word_list("tables.barred_time"))
_DATED = Phrases(word_list("tables.dated"))
_ON_A_DAY = Phrases(word_list("tables.on_a_day"))
_ORIGIN = Phrases(word_list("tables.origin"))
_CLOSED = Phrases(word_list("tables.closed"))
_SEASONS = Stems("spring summer autumn winter")
_WILL = Phrases(word_list("tables.will"))
_ONLY_A_DATE = Phrases(word_list("tables.only_a_date"))
_ABOUT_TIME = Stems(word_list("tables.about_time"))
_CONSTRAINS = Phrases(word_list("tables.constrains"))
_STILL_BINDS = Phrases(word_list("tables.still_binds"))
_FORBIDS = Phrases(word_list("tables.forbids"))
TRAIT = Phrases(word_list("tables.trait"))
_LONG_AGO = Phrases(word_list("tables.long_ago"))


def commitment(row: Row, context: Context) -> tuple[str, date | None] | None:
    """For a profile row: the words that tie up future time, and the day if there is just one."""
    prose = prose_of(row)
    if (barred := _BARRED_TIME.find(title_of(row))) and (names_a_time(title_of(row)) or weekdays(title_of(row))):
        return barred, None
    if prose.vocabulary.isdisjoint(_CALENDAR_WORDS) and not (
        _AHEAD.search(prose) or "/" in prose.text or "-0" in prose.text or "-1" in prose.text
    ):
        return None
    obliged = _OBLIGED.find(prose)
    is_event = bool(obliged or not prose.stems.isdisjoint(EVENT()) or _WILL.search(prose))
    if (
        (pattern := recurrence(prose))
        and pattern.weekdays
        and (names_a_time(prose) or (obliged and _DAYPART.search(prose)))
    ):
        is_slot = not title_of(row).stems.isdisjoint(_FIXED_SLOT()) and (pattern.period or 7) > 1.5
        if (obliged or is_slot) and not past_verb(title_of(row)):
            return pattern.phrase, None
    is_due = is_event or (_DATED.search(title_of(row)) and opening(title_of(row)).present in (None, "is"))
    if dates(prose) and (is_due or names_a_time(prose)) and (found := _future_date(row, context, bool(obliged))):
        return found
    if (day := _ON_A_DAY.find(title_of(row))) and not (pattern or dates(prose) or opening(title_of(row)).present):
        is_over = any(map(past_verb, (prose, *quotes_of(row))))
        return (day, None) if names_a_time(prose) and row.quotes and not (is_over or is_recurring(row)) else None
    if is_event and (ahead := _AHEAD.find(prose)) and not pattern and not _is_a_trait(title_of(row)):
        is_firm = obliged or names_a_time(prose) or (weekdays(prose) and not past_verb(prose))
        return (ahead, None) if is_firm and (obliged or not past_verb(title_of(row))) else None
    return None


def _future_date(row: Row, context: Context, is_obliged: bool) -> tuple[str, date | None] | None:
    # A row that asks for the date is checked again every day, so only these few do.
    title, prose, today = title_of(row), prose_of(row), context.clock.today()
    years = {each.year for each in dates(prose) if each.year and each.month}
    if (years and max(years) < today.year) or (_ONLY_A_DATE.search(title) and not names_a_time(prose)):
        return None
    for sentence in prose.sentences():
        for stated in dates(sentence):
            day = stated.on_or_after(today)
            if (
                day is None
                or day < today
                or not stated.month
                or (_ONLY_A_DATE.search(sentence) and not names_a_time(sentence))
            ):
                continue
            is_past = past_verb(sentence) or past_verb(title) or (day - today).days > 300
            if (is_past and not stated.year and not _OBLIGED.search(sentence)) or recurrence(sentence):
                continue
            is_headline = stated.day and (dates(title) or not _is_a_trait(title))
            is_fixed = is_obliged or (names_a_time(prose) and any(each.day for each in dates(prose)))
            if is_headline or (is_fixed and not title.stems.isdisjoint(EVENT())):
                days = {(each.month, each.day) for each in dates(prose) if each.day}
                return str(stated), day if stated.day and len(days) == 1 else None
    return None


def _is_a_trait(statement: Passage) -> bool:
    verb = opening(statement).present
    return bool(TRAIT.search(statement)) or (verb in STATE_VERBS and verb not in ("has", "is", "need", "plan", "get"))


def is_timeless(row: Row, context: Context) -> bool:
    """For a schedule row: nothing in its words or its evidence bears on when anything happens."""
    title, prose = title_of(row), prose_of(row)
    is_dated = row.text("starts_at").strip() or row.text("ends_at").strip()
    is_stated = _is_a_trait(title) or opening(title).present in STATE_VERBS
    if is_dated and not is_stated and opening(title).present and row.quotes:
        # The day on which it was said may have been stored as its start.
        start, end = times_of(row, context)
        is_stated = bool(start and not end and is_midnight(start) and title.stems.isdisjoint(EVENT() | _ABOUT_TIME()))
    if not title.words or (is_dated and not is_stated):
        return False
    texts = [prose, *quotes_of(row)]
    if any(names_a_time(text) or recurrence(text) or weekdays(text) or _AHEAD.search(text) for text in texts):
        return False
    if any(each.month for text in texts for each in dates(text)) and (is_dated or not is_stated):
        return False
    if is_stated and not is_dated:
        liked = _SEASONS() if opening(title).present in ("love", "like", "enjoy", "hate", "dislike") else frozenset()
        # A trait's summary may speak of time in passing. It takes more than that to make it a constraint.
        return (
            title.stems & _ABOUT_TIME() <= liked and prose.stems.isdisjoint(_PLANNING()) and not _OBLIGED.search(title)
        )
    return prose.stems.isdisjoint(_ABOUT_TIME()) and not (_CONSTRAINS.search(prose) or title.stems & EVENT())


def past_incident(row: Row, context: Context) -> str | None:
    """For a schedule row: the words that place it in the past, if nothing in it reaches into the future."""
    clock = context.clock
    start, end = times_of(row, context)
    last = end or start
    if last and not clock.has_passed(last):
        return None
    title, prose = title_of(row), prose_of(row)
    if _ORIGIN.search(title) and is_timeless(row, context):
        return None
    stated = [each for text in (prose, *quotes_of(row)) for each in dates(text)]
    if not last and any(
        each.year and (each.year, each.month or 12) >= clock.today().timetuple()[:2] for each in stated
    ):
        return None
    binds = _STILL_BINDS.search(affirmed(prose)) or _FORBIDS.search(prose) or OPEN_ENDED.search(prose)
    if (binds and not end) or (is_recurring(row) and not (end and past_verb(title))) or _is_a_trait(title):
        return None
    told = next(filter(None, map(past_verb, (text.clauses()[0] for text in quotes_of(row) if text.clauses()))), None)
    summarised = past_verb(summary_of(row)) or _CLOSED.find(affirmed(summary_of(row)))
    long_ago = _LONG_AGO.find(prose, *quotes_of(row)) or next(
        (str(each) for each in stated if each.year and each.year < clock.today().year - 1), None
    )
    if verb := past_verb(title):
        return verb if told or summarised or long_ago or opening(title).verb == verb or last else None
    if last and names_a_time(prose) and not clock.has_passed(last, timedelta(days=366)):
        return None
    is_stative = opening(title).present or (not last and not title.stems.isdisjoint(_ABOUT_TIME()))
    return (
        (long_ago or told) if (told or summarised) and (long_ago or (told and summarised)) and not is_stative else None
    )
