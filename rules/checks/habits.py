"""Habits, which are profile rows with the tag habits."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from rules.base.context import Context
from rules.base.finding import Flag, Severity
from rules.base.row_kinds import RowKind
from rules.base.rule import Stage, row_rule
from rules.checks.shared.fixes import edit
from rules.checks.shared.reading import prose_of, quotes_of, summary_of, title_of
from rules.text.amounts import amounts
from rules.text.english import is_english
from rules.text.lists import word_list
from rules.text.negation import affirmed
from rules.text.people import RELATIONS, owner
from rules.text.phrases import Phrases
from rules.text.recurrence import recurrence
from rules.text.topics import tag_spelling, topic_of_tag
from rules.text.verbs import ACTION_VERBS, STATE_VERBS, opening, past_verb
from rules.text.words import Passage, Stems, stem
from store.base.wording import excerpt
from store.model.rows import Row
from store.model.tables import Table

_CALLED_A_HABIT = Phrases(word_list("habits.called_a_habit"))
_ON_CUE = Phrases(word_list("habits.on_cue"))
_NOT_A_HABIT = Stems(word_list("habits.not_a_habit"))
_MONEY = Stems(word_list("habits.money"))
_HOW_OR_WHAT = Phrases(word_list("habits.how_or_what"))
_ACTIONS = Stems(" ".join(ACTION_VERBS))
_TREATMENT = Phrases(word_list("habits.treatment"))
_ENDED = Phrases(word_list("habits.ended"))
_HAD_DAILY = Stems(word_list("habits.had_daily"))


@row_rule(
    "7.3",
    "Habits tag",
    Severity.MEDIUM,
    Stage.JUDGEMENT,
    reads=("tags", "title", "summary"),
    tables=(Table.PROFILE,),
    not_for=[RowKind.OTHER_TOOL],
    fix="Add the tag habits.",
)
def habits_tag(row: Row, context: Context) -> Iterator[Flag]:
    """A profile row about something that the user does by routine has the tag habits. Conditions, other people's
    routines and habits that have ended do not need it. What is done less than weekly, or on set days for work, is
    only doubtful.

    Bad: "Stretches every morning", tagged {fitness}.
    Good: the same, tagged {fitness, habits}.
    """
    tags = row.tags
    if "habits" in tags:
        return
    near = [tag for tag in tags if tag_spelling(tag) == "habit"]
    if near:
        message = f"It is tagged {excerpt(near[0])}, and the tag is “habits”."
    elif words := _habit(row):
        message = f"It describes a habit ({excerpt(words)}) and lacks the tag."
    else:
        return
    changes = edit(row, tags=[*(tag for tag in tags if tag not in near), "habits"])
    flag = Flag(message, "tags", certainty="certain" if near else "likely", changes=changes)
    yield flag if near or not _is_an_arrangement(row) else replace(flag, certainty="doubtful")


def _is_an_arrangement(row: Row) -> bool:
    """What is done less than weekly, or on set days for work, is as much a duty as a habit."""
    prose = prose_of(row)
    if not (pattern := recurrence(title_of(row)) or recurrence(prose)) or _CALLED_A_HABIT.search(prose):
        return False
    is_for_work = "work" in map(topic_of_tag, row.tags)
    return (pattern.period or 7) > 7 or (0 < len(pattern.weekdays) < 4 and is_for_work)


def _is_treatment(prose: Passage) -> bool:
    return bool(_TREATMENT.search(prose)) or any(each.unit in ("mg", "mcg") for each in amounts(prose))


def _routine(passage: Passage) -> str | None:
    if not (recurrence(passage) or _ON_CUE.search(passage)):
        return None
    stated = passage if "never" in (cue := _ON_CUE.find(passage) or "") or "without" in cue else affirmed(passage)
    pattern = recurrence(stated)
    return pattern.phrase if pattern and (pattern.period or 7) <= 31 else _ON_CUE.find(stated)


def _habit(row: Row) -> str | None:
    title = title_of(row)
    start = opening(title)
    is_doing = start.verb.endswith("s") and start.present not in STATE_VERBS - {"has", "tend", "get", "wear"}
    words = _CALLED_A_HABIT.find(title) or _routine(title)
    is_named = len(title.words) <= 5 and not start.present and title.stems & (_ACTIONS() | _HAD_DAILY())
    if not (words or start.present) and (told := _routine_in_summary(row)):
        return told
    if not words and (not (is_doing or is_named) or _HOW_OR_WHAT.search(title)):
        return None
    prose, quotes = prose_of(row), quotes_of(row)
    words = words or _CALLED_A_HABIT.find(prose) or _routine(prose)
    if not words and row.summary and start.present in ACTION_VERBS:
        words = next(filter(None, map(_routine, quotes)), None)
    if not words or _ENDED.search(title) or (start.adverb in ("never", "rarely", "seldom") and "never" not in words):
        return None
    if _is_someone_elses(title, quotes) or _is_treatment(prose) or not is_english(prose):
        return None
    return words if _CALLED_A_HABIT.search(title) or _is_an_action(title, quotes) else None


def _routine_in_summary(row: Row) -> str | None:
    """Under a title that is only a label, the summary tells what is done, or the user does."""
    title, summary = title_of(row), summary_of(row)
    if len(title.words) > 5 or not (words := _routine(summary)):
        return None
    prose, quotes, pattern = prose_of(row), quotes_of(row), recurrence(summary)
    if (pattern and (pattern.period or 7) > 1.5) or prose.stems & (_MONEY() | _NOT_A_HABIT()) or past_verb(prose):
        return None
    if _ENDED.search(prose) or _is_treatment(prose) or prose.vocabulary & RELATIONS or not is_english(prose):
        return None
    start = opening(summary)
    is_told = start.present and not start.subject and start.present not in STATE_VERBS
    is_told = is_told and not any(opening(quote).present for quote in quotes)
    is_said = any(stem(after) in _ACTIONS() for quote in quotes if _routine(quote) for after in _after_i(quote))
    return words if (is_told or (is_said and pattern)) and not _is_someone_elses(title, quotes) else None


def _is_someone_elses(title: Passage, quotes: Sequence[Passage]) -> bool:
    subject = opening(title).subject
    if (not RELATIONS.isdisjoint(title.words[:2]) and not opening(title).present) or subject in RELATIONS:
        return True
    # Users do not name themselves, so a name that the quote has too is somebody else's.
    person = subject if opening(title).present else owner(title) if title.words[1:2] == ["s"] else None
    return bool(person) and any(person in quote.vocabulary for quote in quotes)


def _is_an_action(title: Passage, quotes: Sequence[Passage]) -> bool:
    start = opening(title)
    if stem(start.verb) in _NOT_A_HABIT() or past_verb(title) == start.verb or "not" in title.words[:3]:
        return False
    if start.present in ("has", "get"):
        return not title.stems.isdisjoint(_HAD_DAILY()) or "up" in title.words[:3]
    if start.present:
        return (
            start.present not in STATE_VERBS
            or start.present == "tend"
            or bool(start.adverb and start.present == "wear")
        )
    # An unknown verb, or a title that is a noun: the user's own "I …" tells whether it is something that they do.
    done = {stem(after) for quote in quotes for after in _after_i(quote)} - _NOT_A_HABIT()
    if stem(start.verb) in done - set(map(stem, STATE_VERBS)):
        return True
    if not _routine(title) or title.stems & _MONEY():
        return bool(done & title.stems & _ACTIONS() or title.stems & _HAD_DAILY())
    return bool(title.stems & _HAD_DAILY() or (done | title.stems) & _ACTIONS())


def _after_i(quote: Passage) -> Iterator[str]:
    words = quote.words
    for place, word in enumerate(words[:-1]):
        if word in ("i", "always", "usually"):
            yield words[place + 1]
