"""Habits, which are profile rows with the tag habits."""

from collections.abc import Iterator, Sequence

from rules.base.context import Context
from rules.base.finding import Flag, Severity
from rules.base.rule import Stage, row_rule
from rules.checks.shared.fixes import edit
from rules.checks.shared.reading import prose_of, quotes_of, summary_of, title_of
from rules.text.english import is_english
from rules.text.negation import affirmed
from rules.text.people import RELATIONS, owner
from rules.text.phrases import Phrases
from rules.text.recurrence import recurrence
from rules.text.topics import tag_spelling
from rules.text.verbs import ACTION_VERBS, STATE_VERBS, opening, past_verb
from rules.text.words import Passage, Stems, stem
from store.base.wording import excerpt
from store.model.rows import Row
from store.model.tables import Table

_CALLED_A_HABIT = Phrases("""
    habit/habitual/habitually/ritual, morning/evening/bedtime/night/daily/weekly/gym/skincare/workout/exercise routine
""")
_ON_CUE = Phrases("""
    always/usually/whenever/routinely/regularly/religiously/compulsively/automatically/invariably/constantly/typically
    every/each/any time, first/last thing, without fail/thinking/noticing/realising/realizing, on waking/autopilot
    before/after bed/sleep/sleeping/breakfast/lunch/dinner/supper/work/meals/waking/leaving, at bedtime, in bed
    when/while stressed/nervous/anxious/bored/thinking/concentrating/tired/reading/working/driving/cooking/watching
    before/after every/each/any, with every/each, as soon as, the moment/minute/second, on the way to/home
    never misses/skips
    starts/ends/begins the/her/his/their/each day, # * a/per day/night, like clockwork
    on the/her/his/their/my drive/way/walk/commute home/to/in, the night before, can not * without, each/every * twice
    second nature, a/an * a day/night, before setting/heading off/out
""")
_NOT_A_HABIT = Stems("""
    pay earn owe cost rent send work commute teach manage supervise charge receive save contribute spend employ
    suffer need care look share serve coach lead
""")
_MONEY = Stems("salary pay wage income rent bill fee budget cost payment allowance")
# A title with these tells of an ability or a possession, whatever its summary says about how often.
_HOW_OR_WHAT = Phrases(
    "badly/poorly/slowly/well/fluently/fast, drives/rides/uses/plays/keeps a/an #, drives/rides a/an"
)
_ACTIONS = Stems(" ".join(ACTION_VERBS))
_TREATMENT = Phrases("mg/mcg/prescribed/prescription/insulin/inhaler/medication/dose/diagnosed")
_ENDED = Phrases("""
    used to, no longer, any more, anymore, former/formerly/quit/stopped, gave/given up, wants/hopes/plans/trying/like to
""")
_HAD_DAILY = Stems("""
    coffee tea espresso breakfast nap shower bath glass cup beer wine cigarette smoothie porridge snack
""")


@row_rule(
    "7.3",
    "Habits tag",
    Severity.MEDIUM,
    Stage.JUDGEMENT,
    reads=("tags", "title", "summary"),
    tables=(Table.PROFILE,),
    native_only=True,
    fix="Add the tag habits.",
)
def habits_tag(row: Row, context: Context) -> Iterator[Flag]:
    """A profile row about something that the user does by routine has the tag habits. Conditions, other people's
    routines and habits that have ended do not need it.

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
    yield Flag(message, "tags", certainty="certain" if near else "likely", changes=changes)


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
    if _is_someone_elses(title, quotes) or _TREATMENT.search(prose) or not is_english(prose):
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
    if _ENDED.search(prose) or _TREATMENT.search(prose) or prose.vocabulary & RELATIONS or not is_english(prose):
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
