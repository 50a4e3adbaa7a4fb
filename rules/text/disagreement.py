"""Whether two sentences about one subject give it different days, times or amounts."""

import re
from collections.abc import Iterator

from rules.text.amounts import Amount, amounts
from rules.text.clocks import clocks
from rules.text.dates import WEEKDAY_NAMES, dates, weekdays
from rules.text.lists import word_list, word_set
from rules.text.negation import denied_parts
from rules.text.people import RELATIONS, RELATIVES, owner
from rules.text.phrases import Phrases
from rules.text.recurrence import recurrence
from rules.text.verbs import opening
from rules.text.words import FUNCTION_WORDS, Passage, read, stem

Sides = tuple[str, str]

_PAST_STATE = Phrases(word_list("disagreement.past_state"))
_ENDS = Phrases(word_list("disagreement.ends"))
_ADDING = word_set("also too well another second")
_AGE = re.compile(r"\bi (?:am|(?:have |just ){0,2}turned) (\d\d)\b(?= years old| now| last| this|[.,!]|$)")
_LIMIT = re.compile(r"\b(?:after|before|on|during|at (?!all)|with|more than)\b")


def can_be_compared(one: Passage, other: Passage) -> bool:
    """False for two people, and for how things were against how they are, unless that tells of a death."""
    then, now = (bool(_PAST_STATE.search(each)) and "died" not in each.vocabulary for each in (one, other))
    return then == now and not _about_different_people(one, other)


def differing_values(one: Passage, other: Passage, row: Passage) -> Sides | None:
    """The value on each side. A row that holds both treats them as two facts."""
    ages = [_AGE.search(each.figures) for each in (one, other)]
    if ages[0] and ages[1]:
        # A birthday may have come between.
        return (ages[0][1], ages[1][1]) if abs(int(ages[0][1]) - int(ages[1][1])) > 1 else None
    if _words(one).isdisjoint(_words(other)):
        return None
    sides = next(_times(one, other), None) or next(_amounts(one, other), None)
    first, second = (read(side).stems for side in sides or ("", ""))
    return None if all(each and each <= row.stems for each in (first - second, second - first)) else sides


def misleads_entailment(one: Passage, other: Passage) -> bool:
    """The model sees a conflict in any two figures or days, and in "I grow beans" with "I grow peas".

    It also takes "no coffee after lunch" for "no coffee".
    """
    are_values = any(all(map(values, (one, other))) for values in (amounts, weekdays, dates, clocks))
    denials = [part for each in (one, other) for part in denied_parts(each) if not part.startswith("never")]
    is_a_list = one.words[:2] == other.words[:2] and all(map(_is_verb_and_object, (one, other)))
    return are_values or is_a_list or any(map(_LIMIT.search, denials))


def _is_verb_and_object(passage: Passage) -> bool:
    return passage.words[:1] == ["i"] and FUNCTION_WORDS.isdisjoint(passage.words[1:3])


def _words(passage: Passage) -> set[str]:
    return {each for each in passage.stems if not each[0].isdigit()}


def _person(passage: Passage) -> str | None:
    relation = next((word for word in passage.words[:3] if word in RELATIONS), None)
    subject = opening(passage).subject if passage.text[:1].isupper() else ""
    return relation or owner(read(" ".join(passage.text.split()[:2]))) or subject or None


def _about_different_people(one: Passage, other: Passage) -> bool:
    first, second = _person(one), _person(other)
    if first and second:
        is_named_in_both = first in other.vocabulary or second in one.vocabulary
        # A name and its short form, such as Margaret and Maggie, are one person.
        is_short_form = first[:2] == second[:2] and first not in RELATIONS
        return not (RELATIVES.get(first, first) == RELATIVES.get(second, second) or is_named_in_both or is_short_form)
    person, rest = (first, other) if first else (second, one)
    return person in RELATIONS and person not in rest.vocabulary and rest.words[:1] == ["i"]


def _times(one: Passage, other: Passage) -> Iterator[Sides]:
    # A departure and a return have different times by nature.
    are_two_ends = _ENDS.find(one) != _ENDS.find(other)
    first, second = dates(one), dates(other)
    if first and second and all(mine.differs_from(theirs) for mine in first[:20] for theirs in second[:20]):
        if not are_two_ends:
            yield str(first[0]), str(second[0])
        return
    if not are_two_ends and _ADDING.isdisjoint(one.vocabulary | other.vocabulary):
        mine, theirs = weekdays(one), weekdays(other)
        if mine and theirs and mine.isdisjoint(theirs):
            yield WEEKDAY_NAMES[min(mine)], WEEKDAY_NAMES[min(theirs)]
        early, late = (next((clock for clock in clocks(each) if clock.is_sure), None) for each in (one, other))
        if early and late and set(early.readings).isdisjoint(late.readings):
            yield one.written(early.start, early.end), other.written(late.start, late.end)
    often, seldom = recurrence(one), recurrence(other)
    if often and seldom and often.period and seldom.period and not 0.7 < often.period / seldom.period < 1.43:
        yield often.phrase, seldom.phrase


def _kind(amount: Amount) -> str:
    return amount.unit or ("" if amount.counted in FUNCTION_WORDS else stem(amount.counted))


def _amounts(one: Passage, other: Passage) -> Iterator[Sides]:
    first, second = ([each for each in amounts(side)[:20] if not isinstance(each.value, str)] for side in (one, other))
    shared = _words(one) & _words(other)
    alike = len(shared) / max(1, min(len(_words(one)), len(_words(other))))
    if all(any(clock.is_sure for clock in clocks(each)) for each in (one, other)):
        first, second = (list(filter(_kind, side)) for side in (first, second))
    for mine in first if alike >= 0.2 else ():
        for theirs in second:
            kinds = _kind(mine), _kind(theirs)
            # A bare number may be in the other's unit, if the sentences share more than a name.
            is_alone = len(first) == len(second) == 1 and alike >= 0.4 and (len(shared) > 1 or not any(kinds))
            are_rivals = kinds[0] == kinds[1] if all(kinds) else mine.before == theirs.before or is_alone
            is_unmatched = all(x.value != theirs.value for x in first) and all(y.value != mine.value for y in second)
            if are_rivals and is_unmatched:
                yield one.written(mine.start, mine.end), other.written(theirs.start, theirs.end)
