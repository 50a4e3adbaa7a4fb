"""Whether two statements about one subject can both be true."""

import re
from collections.abc import Iterator
from itertools import takewhile

from rules.text.clocks import clocks
from rules.text.dates import WEEKDAY_NAMES, dates, weekdays, without_dates
from rules.text.denials import ruled_out_by_kind
from rules.text.lists import word_list
from rules.text.negation import affirmed, denied_parts
from rules.text.people import RELATIONS, names, owner
from rules.text.phrases import Phrases
from rules.text.recurrence import recurrence
from rules.text.verbs import opening
from rules.text.words import FUNCTION_WORDS, Passage, Stems, read, stem

Sides = tuple[str, str]

# Within a line, what stands on either side of a bar rules out the other.
_ALTERNATIVES = """
    love like enjoy adore favourite favorite best | hate dislike loathe detest despise worst
    left | right
    morning mornings | evening evenings night nights
    early earliest lark | late latest owl
    passed | failed
    won | lost
    oldest eldest older | youngest younger
    indoors indoor | outdoors outdoor
    petrol gasoline | diesel | electric
    manual | automatic
    online remote remotely zoom | onsite office person
    black | white | red | blue | green | yellow | silver grey gray | brown | orange | purple | pink
    iphone | android
    aisle | window
    positive | negative
    introvert | extrovert
    fixed | variable
    drove drive driving | walked walk | cycled cycle | bus | train | flew fly
    alone myself | together
    light | heavy deep
    fast quick | slow
    easy | hard difficult
    cheap | expensive
    tall | short
    tidy neat | messy
    beginner novice | fluent expert advanced
    upstairs | downstairs
    permanent | temporary
"""
# These conflict even where the two statements have no other word in common.
_STATES = """
    married wife husband | single unmarried | divorced
    rent renting rented tenant | outright mortgage homeowner
    died dead deceased | alive lives retired
"""
_GROUPS, _STATE_GROUPS = (
    [[Stems(side) for side in line.split("|")] for line in lines.strip().splitlines()]
    for lines in (_ALTERNATIVES, _STATES)
)
# Things of which a person has one, so that two different names are a conflict.
_SINGULAR = [
    Phrases("born/raised/hometown/childhood, grew/grow/brought up, originally from, home town"),
    Phrases("live/lives/living/based/settled in/at/on/near, home is"),
    Phrases("work/works/working/employed/job at/for/by/with, employer"),
    Phrases("studied/graduated/degree/trained"),
    Phrases("called/named/name"),
    Phrases("favourite/favorite"),
]
_DID_NOT_HAPPEN = Phrases(word_list("disagreement.did_not_happen"))
_LIGHT = Stems(word_list("disagreement.light"))
_AMOUNT = re.compile(
    r"(?:([^\W\d]+) )?([$€£]?)(?<![\w:.])(\d[\d,]*(?:\.\d+)?)(?![:\d]|th\b)(?: ?(?:a |an |per )?([^\W\d]+|%))?"
)
_AGE = re.compile(r"\bi (?:am|(?:have |just )*turned) (\d\d)\b(?= years old| now| last| this|[.,!]|$)")
_LINKS = frozenset({"is", "are", "am", "s", "as"})
_FORMAL = {"dad": "father", "mum": "mother", "mom": "mother", "mam": "mother", "gran": "grandmother"}
_PAST_STATE = Phrases(word_list("disagreement.past_state"))


def disagreement(one: Passage, other: Passage, subject: Passage) -> Sides | None:
    """The words on each side that conflict. `subject` is what both are evidence for."""
    # What once was may have changed since, unless it is a death.
    then, now = (bool(_PAST_STATE.search(each)) and "died" not in each.vocabulary for each in (one, other))
    if then != now or _about_different_people(one, other):
        return None
    if denial := _denied(one, other, subject):
        return denial
    if denial := _denied(other, one, subject):
        return denial[1], denial[0]
    shared = {each for each in one.stems & other.stems if not each[0].isdigit()} - _LIGHT()
    state = next(_alternatives(one, other, _STATE_GROUPS), None)
    if state and not _has_both(subject, state):
        return state
    ages = [_AGE.search(each.figures) for each in (one, other)]
    if ages[0] and ages[1]:
        # A birthday may have come between.
        return (ages[0][1], ages[1][1]) if abs(int(ages[0][1]) - int(ages[1][1])) > 1 else None
    if not shared:
        return next(_names(one, other, shared), None)
    for compare in (_times, _amounts, _alternatives):
        if sides := next(compare(one, other), None):
            return None if _has_both(subject, sides) else sides
    sides = next(_names(one, other, shared), None)
    return None if sides and _has_both(subject, sides) else sides


def differing_endings(one: Passage, other: Passage) -> Sides | None:
    """For "my degree is in law" and "my degree is in music", the short endings that have no word in common."""
    same = len(list(takewhile(lambda pair: pair[0] == pair[1], zip(one.words, other.words, strict=False))))
    frame = one.words[:same]
    if same < 3 or _LINKS.isdisjoint(frame) or frame[0] == "i" or frame[-1] not in FUNCTION_WORDS:
        return None
    first, second = (read(" ".join(each.words[same:])) for each in (one, other))
    is_added = not {"also", "too", "well"}.isdisjoint(one.vocabulary | other.vocabulary)
    are_short = all(len(each.stems) == 1 for each in (first, second))
    return (first.text, second.text) if are_short and not (is_added or first.stems & second.stems) else None


def is_settled_by_words(one: Passage, other: Passage) -> bool:
    """An entailment model sees a conflict in any two people or days, and in any denial of a shared word."""
    is_alike = all(map(_quantities, (one, other))) or all(map(weekdays, (one, other)))
    is_denied = (denied_parts(one) or denied_parts(other)) and one.stems & other.stems
    return bool(is_alike or is_denied or _about_different_people(one, other))


def denies_the_event(one: Passage, other: Passage) -> Sides | None:
    """For two accounts of one past event: one says that it did not take place."""
    first, second = _DID_NOT_HAPPEN.find(one), _DID_NOT_HAPPEN.find(other)
    return (first or one.text, second or other.text) if bool(first) != bool(second) else None


def _has_both(subject: Passage, sides: Sides) -> bool:
    """A row that holds both values treats them as two facts."""
    first, second = (read(side).stems for side in sides)
    own = (first - second, second - first)
    return all(each and each <= subject.stems for each in own)


def _person(passage: Passage) -> str | None:
    relation = next((word for word in passage.words[:3] if word in RELATIONS), None)
    subject = opening(passage).subject if passage.text[:1].isupper() else ""
    return relation or owner(read(" ".join(passage.text.split()[:2]))) or subject or None


def _about_different_people(one: Passage, other: Passage) -> bool:
    first, second = _person(one), _person(other)
    if first and second and _FORMAL.get(first, first) == _FORMAL.get(second, second):
        return False
    if first and second:
        # A name and its short form, such as Margaret and Maggie, are one person.
        return (
            first not in other.vocabulary
            and second not in one.vocabulary
            and (first[:2] != second[:2] or first in RELATIONS)
        )
    person, rest = (first, other) if first else (second, one)
    return person in RELATIONS and person not in rest.vocabulary and rest.words[:1] == ["i"]


def _denied(denial: Passage, claim: Passage, subject: Passage) -> Sides | None:
    stated = affirmed(claim).stems
    if (things := ruled_out_by_kind(denial) & stated - denial.stems) and not ruled_out_by_kind(claim):
        return denial.text, " ".join(claim.words_for(things))
    for part in denied_parts(denial):
        denied = [word for word in read(part).words[1:] if word not in FUNCTION_WORDS and stem(word) not in _LIGHT()]
        stems = {stem(word) for word in denied[:3]} - affirmed(denial).stems
        # "Allergies" and "allergic" have different stems.
        shared = {each for each in stems if each in stated or (len(each) > 6 and each[:-1] in stated)}
        # "No coffee after lunch" leaves room for coffee; "no coffee at all" does not.
        is_limited = re.search(r"\b(?:after|before|on|during|at (?!all)|with|more than)\b", part) and stems - stated
        if (
            shared
            and not is_limited
            and (
                2 * len(shared) > len(stems)
                or (shared & subject.stems and stem(denied[0]) in shared and len(denied) != 2)
            )
        ):
            return part.strip(), " ".join(claim.words_for(shared)) or claim.text
    return None


def _times(one: Passage, other: Passage) -> Iterator[Sides]:
    first, second = dates(one), dates(other)
    if first and second and all(mine.differs_from(theirs) for mine in first for theirs in second):
        if not _are_two_ends(one, other):
            yield str(first[0]), str(second[0])
        return
    mine, theirs = weekdays(one), weekdays(other)
    is_added = not {"also", "too", "well", "another", "second"}.isdisjoint(one.vocabulary | other.vocabulary)
    if mine and theirs and mine.isdisjoint(theirs) and not is_added and not _are_two_ends(one, other):
        yield WEEKDAY_NAMES[min(mine)], WEEKDAY_NAMES[min(theirs)]
    early, late = ([clock.readings for clock in clocks(each) if clock.is_sure] for each in (one, other))
    if early and late and set(early[0]).isdisjoint(late[0]) and not (is_added or _are_two_ends(one, other)):
        yield _clock(early[0][0]), _clock(late[0][0])
    often, seldom = recurrence(one), recurrence(other)
    if often and seldom and often.period and seldom.period and not 0.7 < often.period / seldom.period < 1.43:
        yield often.phrase, seldom.phrase


def _clock(minutes: int) -> str:
    return f"{minutes // 60}:{minutes % 60:02}"


_ENDS = Phrases(word_list("disagreement.ends"))


def _are_two_ends(one: Passage, other: Passage) -> bool:
    """As with a departure and a return, which have different times by nature."""
    return _ENDS.find(one) != _ENDS.find(other)


def _quantities(passage: Passage) -> list[tuple[float, str, set[str], str]]:
    """Each number with its unit, the words beside it, and how it was written."""
    found = []
    for match in _AMOUNT.finditer(without_dates(passage)):
        before, currency, digits, after = (part or "" for part in match.groups())
        if len(digits) < 16 and not (digits == "1" and "one" in passage.vocabulary and after in FUNCTION_WORDS):
            unit = currency or ("" if after in FUNCTION_WORDS else stem(after))
            value = float(digits.replace(",", "")) * (1000 if after == "k" else 1)
            found.append((value, unit, {before}, f"{currency}{digits.rstrip(',')}"))
    return found


def _same_kind(unit: str, other: str, words: list[set[str]]) -> bool:
    """A bare number may be in the other's unit, if the statements share more than a name."""
    return not (unit or other) or (not (unit and other) and len(words[0] & words[1]) > 1)


def _amounts(one: Passage, other: Passage) -> Iterator[Sides]:
    first, second = _quantities(one), _quantities(other)
    words = [{each for each in passage.stems if not each[0].isdigit()} for passage in (one, other)]
    alike = len(words[0] & words[1]) / max(1, min(map(len, words)))
    if any(clock.is_sure for clock in clocks(one)) and any(clock.is_sure for clock in clocks(other)):
        first, second = ([each for each in side if each[1] not in ("", "am", "pm")] for side in (first, second))
    for value, unit, before, written in first:
        rivals = [
            each for each in second if (unit and each[1] == unit) or (each[2] == before and not (unit and each[1]))
        ]
        if not rivals and len(first) == len(second) == 1 and alike >= 0.4 and _same_kind(unit, second[0][1], words):
            rivals = second
        values = {each[0] for each in first}
        if rivals and alike >= 0.2 and all(each[0] != value for each in second) and rivals[0][0] not in values:
            yield written, rivals[0][3]


def _alternatives(one: Passage, other: Passage, groups: list[list[Stems]] = _GROUPS) -> Iterator[Sides]:
    first, second = affirmed(one), affirmed(other)
    for group in groups:
        mine, theirs = ([side for side in group if side() & each.stems] for each in (first, second))
        if mine and theirs and not set(mine) & set(theirs):
            yield first.words_for(mine[0]())[0], second.words_for(theirs[0]())[0]


def _names(one: Passage, other: Passage, shared: set[str]) -> Iterator[Sides]:
    mine = [name for name in names(one) if stem(read(name).folded) not in other.stems]
    theirs = [name for name in names(other) if stem(read(name).folded) not in one.stems]
    if not (mine and theirs):
        return
    rest = [each.stems - read(" ".join(own)).stems for each, own in ((one, mine), (other, theirs))]
    is_same_frame = (
        2 * len(shared) >= min(map(len, rest)) and shared and "also" not in one.vocabulary | other.vocabulary
    )
    if is_same_frame or any(relation.search(one) and relation.search(other) for relation in _SINGULAR):
        yield mine[0].title(), theirs[0].title()
