"""Telling one activity at one time from what is generally true."""

from rules.checks.shared.kinds import EVENT, TRAIT
from rules.checks.shared.reading import (
    pattern_of,
    prose_of,
    quotes_of,
    summary_of,
    title_of,
)
from rules.text.clocks import clocks, names_a_time, ranges
from rules.text.dates import MONTHS, NAMED_DAY, dates
from rules.text.lists import word_list
from rules.text.phrases import Phrases
from rules.text.recurrence import recurrence
from rules.text.verbs import STATE_VERBS, opening, past_verb
from rules.text.words import Stems, stem
from store.model.rows import Row

_PART_OF_A_DAY = Phrases(word_list("tables.part_of_a_day"))
_EVERYDAY = Stems(word_list("tables.everyday"))
_A_LONG_WHILE = Phrases(word_list("tables.a_long_while"))
_STATES = Phrases(word_list("tables.states"))
_HABITUAL = Phrases(word_list("tables.habitual"))
_MILESTONE = Stems(word_list("tables.milestone"))
_JUST_PAST = Phrases(word_list("tables.just_past"))
_LASTED = Phrases(word_list("tables.lasted"))


def general_statement(row: Row) -> str | None:
    """For a history row: the words that make it true at any time."""
    description = title_of(row)
    start = opening(description)
    habitual = (
        _HABITUAL.find(description)
        or TRAIT.find(description)
        or ((pattern := recurrence(description)) and pattern.phrase)
    )
    if not (start.present or habitual or start.verb in ("does", "can")):
        return _said_as_a_state(row)
    first = next(iter(description.clauses()), description)
    if start.verb == "is" and any(word.endswith("ing") for word in first.words[1:3]):
        return None
    words = " ".join(first.text.split()[:4])
    is_state = start.present in STATE_VERBS or (start.verb in ("does", "can") and "not" in first.vocabulary)
    if is_state and not (past_verb(first) and (start.subject or start.verb in ("is", "has"))):
        return words
    if past_verb(first):
        return None
    quotes = quotes_of(row)
    is_timed = any(ranges(quote) or _JUST_PAST.search(quote) for quote in quotes)
    if start.present:
        return words if (habitual or (quotes and not any(map(past_verb, quotes)))) and not is_timed else None
    is_general = (
        TRAIT.search(first) or _HABITUAL.search(first) or (quotes and pattern_of(row) and not past_verb(quotes[0]))
    )
    return habitual or None if is_general and not (is_timed or past_verb(description)) else None


def _said_as_a_state(row: Row) -> str | None:
    """Neither the row nor the user tells of anything done or of any time, and the user says how things are."""
    texts = (title_of(row), *quotes_of(row))
    if len(texts) == 1 or not all(map(_STATES.search, texts[1:])):
        return None
    is_an_event = any(past_verb(text) or clocks(text) or dates(text) or NAMED_DAY.search(text) for text in texts)
    is_under_way = any(word.endswith("ing") or word in ("now", "just", "done") for word in texts[1].words[:4])
    return None if is_an_event or is_under_way or texts[0].stems & EVENT() else texts[1].text


def _is_a_dated_time_box(row: Row) -> bool:
    return not summary_of(row).vocabulary.isdisjoint(MONTHS) and any(map(ranges, quotes_of(row)))


def _is_everyday(row: Row) -> bool:
    return stem(title_of(row).words[0]) in _EVERYDAY() and not _A_LONG_WHILE.search(prose_of(row))


def single_activity(row: Row) -> str | None:
    """For a profile row: the words that pin it to one past day and hour."""
    title, prose = title_of(row), prose_of(row)
    is_headline = any(each.day for each in dates(title)) or _JUST_PAST.search(title)
    if opening(title).present or not (
        is_headline or past_verb(title) or _JUST_PAST.search(prose) or _is_a_dated_time_box(row)
    ):
        return None
    day = _JUST_PAST.find(prose) or next((str(each) for each in dates(prose) if each.day), None)
    if not day and not (past_verb(title) and summary_of(row).words):
        return None
    is_past = any(map(past_verb, (prose, *quotes_of(row)))) or (
        ranges(prose) and _JUST_PAST.find(*quotes_of(row)) == "today"
    )
    if recurrence(prose) or not is_past or TRAIT.search(title):
        return None
    quotes = quotes_of(row)
    if not day:
        day = _JUST_PAST.find(*quotes) or NAMED_DAY.find(prose)
        is_boxed = ranges(prose) or _LASTED.search(prose) or _is_everyday(row)
        return day if day and is_boxed and not prose.stems & _MILESTONE() else None
    if ranges(prose) and names_a_time(prose):
        return day
    is_timed = names_a_time(prose) or _LASTED.search(prose) or any(map(ranges, quotes))
    is_recent = is_headline or (_JUST_PAST.search(prose) and _PART_OF_A_DAY.search(prose))
    is_diary = is_timed or (is_recent and summary_of(row).words and past_verb(title))
    return (
        day
        if is_diary
        and title.stems.isdisjoint(_MILESTONE())
        and (past_verb(title) or is_headline or (is_timed and _JUST_PAST.search(prose)))
        else None
    )
