"""Differences that rule a merge out, however alike two rows read."""

import re
from collections.abc import Callable

from rules.duplicates.judging.negation_guards import different_polarity, opposites, refused_in_part
from rules.duplicates.judging.pair import Pair
from rules.duplicates.judging.quantity_guards import different_numbering, different_quantities
from rules.duplicates.judging.verdict import Objection, against
from rules.duplicates.reading import vocabulary as known
from rules.duplicates.reading.quantities import CLOCK, DAY, YEAR
from rules.duplicates.reading.rows import Reading, Word
from rules.text.dates import MONTH_NAMES
from rules.text.lists import word_list, word_set
from rules.text.people import RELATIVES, UNSPECIFIED_RELATIVES
from rules.text.words import IRREGULAR_PASTS
from store.model.tables import Table

_EITHER_ORDER = word_set(word_list("comparing.either_order"))
_CONCURRENT = re.compile(r"\b(?:(?:mean)?while|whilst|concurrent|simultaneous|at the same time)", re.IGNORECASE)
_PREFERS = re.compile(
    r"(?i)\bprefers (?:an? |the |to )?(\w+)(?:(?: \w+){0,2}? (?:to|over|rather than|instead of) (?:an? |the )?(\w+))?"
)
_PAST = {("is", "was"), ("are", "were"), ("has", "had")}


def objection(pair: Pair) -> Objection | None:
    """Rows about different people or occasions cannot conflict, so those guards come first."""
    return next(filter(None, (guard(pair) for guard in _GUARDS)), None)


def _written(words: list[Word]) -> str:
    return " ".join(word.written for word in words)


def _different_occasions(pair: Pair) -> Objection | None:
    a, b = pair.a, pair.b
    if a.span and b.span:
        if pair.overlaps or (a.recurs and b.recurs):
            return None
        # The two rows give one appointment two times of day.
        moved = a.table is b.table is Table.SCHEDULE and a.span[0].date() == b.span[0].date() and a.stems == b.stems
        return None if moved and pair.unmatched_quantities[0] else Objection("they are at different times")
    for dated, other in pair.both_ways:
        if dated.span and not dated.recurs and _names_another_date(other, dated):
            return Objection("they are on different dates")
    return None


def _names_another_date(row: Reading, dated: Reading) -> bool:
    assert dated.span
    for kind, true in (
        (YEAR, [end.year for end in dated.span]),
        ("month", [MONTH_NAMES[end.month - 1] for end in dated.span]),
    ):
        named = {each.value for each in row.title_quantities if each.kind == kind}
        if named and named.isdisjoint([*true, *(each.value for each in dated.quantities)]):
            return True
    return False


def _concurrent_activities(pair: Pair) -> Objection | None:
    """Rule 1.6 asks overlapping events to say that they were concurrent, and those that do are two events."""
    if pair.a.table is pair.b.table is Table.HISTORY and pair.covered(pair.a.stems, pair.b.stems) < 0.5:
        marked = [bool(_CONCURRENT.search(row.title)) for row in (pair.a, pair.b)]
        return Objection("one went on during the other") if marked[0] != marked[1] else None
    return None


def _habit_and_its_slot(pair: Pair) -> Objection | None:
    for slot, habit in pair.both_ways:
        if slot.recurs and slot.names_a_day_or_time and habit.table is not Table.SCHEDULE:
            shared = [each for each in habit.quantities if each.kind in (CLOCK, DAY, "weekday")]
            if habit.table is Table.HISTORY or not shared:
                return Objection("one is a habit or an occasion, and the other its place in the schedule")
    return None


def _plan_and_outcome(pair: Pair) -> Objection | None:
    """Rule 8.4 asks for a history row once an appointment is past. Only a mere copy of the plan repeats it."""
    is_copy = all(pair.covered(x.stems, y.stems) >= 0.8 for x, y in pair.both_ways)
    if {pair.a.table, pair.b.table} == {Table.SCHEDULE, Table.HISTORY} and not is_copy:
        return Objection("one is a plan, and the other what happened")
    return None


def _different_people(pair: Pair) -> Objection | None:
    a, b = pair.a, pair.b
    prominent = (a.title_relatives and b.title_relatives) or pair.title_overlap >= 0.6
    if prominent and a.relatives and b.relatives and a.relatives.isdisjoint(b.relatives):
        return against(min(a.relatives), min(b.relatives))
    for row, other in pair.both_ways:
        subject = row.subject or _name_in_front(pair, row, other)
        if subject and not pair.has(other.stems, subject.stem):
            # "Tiago" may be "her brother", but he is not the user and not "Ines".
            by_name = subject.folded not in RELATIVES and subject.folded not in UNSPECIFIED_RELATIVES
            may_be = (
                other.relatives or other.folded & UNSPECIFIED_RELATIVES or (not by_name and _leads_with_name(other))
            )
            if not may_be and not (row.names.keys() & other.stems and not by_name and pair.title_overlap < 0.5):
                return Objection(f"only one is about {subject.written[:40]}")
    return None


def _leads_with_name(row: Reading) -> bool:
    words = row.title_words
    return bool(row.subject) or (len(words) > 1 and bool(words[0].stem) and words[1].folded in ("is", "has"))


def _name_in_front(pair: Pair, row: Reading, other: Reading) -> Word | None:
    """The first word of "Tiago is allergic to nuts", where the other title is the rest: "Allergic to nuts"."""
    words = row.title_words
    if len(words) < 3 or not words[0].stem or not other.title_words or words[0].folded.endswith(("ly", "ways", "ten")):
        return None
    same_verb = words[1].folded == other.title_words[0].folded and words[1].folded.endswith("s")
    copula = words[1].folded in ("is", "has") and words[2].stem and words[2].stem == other.title_words[0].stem
    turns = words[0].stem not in row.title_stems or words[0].folded.endswith("s")
    return words[0] if (same_verb or copula) and not turns else None


def _different_subjects(pair: Pair) -> Objection | None:
    """ "Ines is a nurse in Braga" and "Tiago is a teacher in Braga"."""
    leads = []
    for row, other in pair.both_ways:
        if len(row.title_words) < 3 or row.subject:
            return None
        lead, verb = row.title_words[:2]
        is_a_subject = (
            lead.stem in row.stems and verb.folded in known.COMMON_VERBS and not lead.folded.endswith(("ing", "ly"))
        )
        if not is_a_subject or pair.has(other.stems, lead.stem):
            return None
        leads.append(lead.written)
    return against(*leads)


def _different_names(pair: Pair) -> Objection | None:
    if pair.swap:
        one, two = pair.swap
        if any(word.stem in pair.a.names for word in one) and any(word.stem in pair.b.names for word in two):
            return swap_objection(pair)
    one_only, other_only = pair.unmatched_names
    if one_only and other_only and pair.covered(pair.a.stems - pair.a.names.keys(), pair.b.stems) > 0.8:
        return against(one_only[0], other_only[0])
    return None


def swap_objection(pair: Pair) -> Objection:
    assert pair.swap
    return against(*map(_written, pair.swap), is_conflict=_gives_a_second_value(pair, pair.swap[0][0]))


def _gives_a_second_value(pair: Pair, value: Word) -> bool:
    lead = [word.folded for word in pair.a.title_words[: pair.a.title_words.index(value)]]
    is_single = not known.SINGLE_VALUED.isdisjoint(lead[-4:]) or lead[-2:] in (["works", "at"], ["works", "for"])
    is_single = is_single and lead[:2] not in (["has", "a"], ["owns", "a"])
    return is_single and pair.can_conflict and not (pair.a.is_negative or pair.b.is_negative)


def _exchanged_roles(pair: Pair) -> Objection | None:
    """ "Prefers tea to coffee" has all the words of "Prefers coffee to tea"."""
    one, two = pair.a.title_words, pair.b.title_words
    if len(one) != len(two):
        return None
    places = [place for place, (x, y) in enumerate(zip(one, two, strict=True)) if x.folded != y.folded]
    if len(places) == 1 and {one[places[0]].folded, two[places[0]].folded} == {"to", "from"}:
        return against("to", "from")
    if len(places) != 2 or [one[place].folded for place in places] != [two[place].folded for place in places[::-1]]:
        return None
    between = {word.folded for word in one[places[0] + 1 : places[1]]}
    if not between or between & _EITHER_ORDER or not all(one[place].stem for place in places):
        return None
    reason = f"{one[places[0]].written[:40]} and {one[places[1]].written[:40]} change places"
    return Objection(reason, is_conflict="prefers" in pair.a.folded)


def _opposite_choices(pair: Pair) -> Objection | None:
    """ "Prefers texts to email" turns down what "Prefers email" chooses."""
    for row, other in pair.both_ways:
        choice, theirs = _choice(row), _choice(other)
        if choice and theirs and theirs[0].stem != choice[0].stem and theirs[0].stem in {x.stem for x in choice[1:]}:
            return against(*(_choice(each)[0].written for each in (pair.a, pair.b)), is_conflict=pair.can_conflict)
    return None


def _choice(row: Reading) -> list[Word]:
    """What the title prefers, and then what it prefers that to."""
    if not (match := _PREFERS.search(row.title)):
        return []
    return [word for name in match.groups() for word in row.title_words if word.written == name and word.stem]


def _different_tense(pair: Pair) -> Objection | None:
    for row, other in pair.both_ways:
        if row.folded & known.INTENTIONS and not other.folded & known.INTENTIONS and other.table is not Table.SCHEDULE:
            extra = pair.title_left_overs[row is pair.b]
            if extra and all(word.folded in known.INTENTIONS for word in extra):
                return Objection("one is only an intention")
        if row.table is other.table is Table.PROFILE and row.title_stems & other.title_stems:
            for now, then in zip(row.title_words[:2], other.title_words[:2], strict=False):
                is_past = then.folded.endswith("ed") or then.folded in IRREGULAR_PASTS
                one_verb = now.stem == then.stem and now.folded.endswith("s") and is_past
                if (one_verb or (now.folded, then.folded) in _PAST) and pair.title_overlap > 0.7:
                    return against(now.written, then.written)
    return None


_GUARDS: tuple[Callable[[Pair], Objection | None], ...] = (
    _different_occasions,
    _concurrent_activities,
    _habit_and_its_slot,
    _plan_and_outcome,
    _different_people,
    _different_subjects,
    _different_names,
    different_numbering,
    different_quantities,
    different_polarity,
    refused_in_part,
    opposites,
    _exchanged_roles,
    _opposite_choices,
    _different_tense,
)
