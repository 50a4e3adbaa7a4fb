"""Differences that rule a merge out, however alike two rows read."""

from collections.abc import Callable
from typing import NamedTuple

from rules.duplicates.judging.pair import Pair
from rules.duplicates.reading import vocabulary as known
from rules.duplicates.reading.quantities import CLOCK, CODE, DAY, PLAIN, YEAR, Quantity
from rules.duplicates.reading.statement import Clause, Statement, Word
from rules.duplicates.reading.words import stem
from store.tables import Table

_DATE_KINDS = (DAY, YEAR, "month", "weekday")
_VALUE_FOLLOWS = {"is", "are", "at", "of", "aged", "age", "size", "about", "around", "costs", "weighs", "to"}
_EITHER_ORDER = {"and", "or", "with", "и", "和", "e", "y", "et", "und"}
_MOST_CLAUSES = 50
_PAST = {("is", "was"), ("are", "were"), ("has", "had")}


class Objection(NamedTuple):
    reason: str
    # The rows are about one thing, and cannot both be true.
    is_conflict: bool = False


def objection(pair: Pair) -> Objection | None:
    """Rows about different people or occasions cannot conflict, so those guards come first."""
    return next(filter(None, (guard(pair) for guard in _GUARDS)), None)


def _against(one: str, other: str, *, is_conflict: bool = False) -> Objection:
    return Objection(f"{one[:40]} against {other[:40]}", is_conflict)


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


def _names_another_date(row: Statement, dated: Statement) -> bool:
    assert dated.span
    months = list(dict.fromkeys(known.CLASSES["month"].values()))
    for kind, true in (
        (YEAR, [end.year for end in dated.span]),
        ("month", [months[end.month - 1] for end in dated.span]),
    ):
        named = {each.value for each in row.title_quantities if each.kind == kind}
        if named and named.isdisjoint([*true, *(each.value for each in dated.quantities)]):
            return True
    return False


def _habit_and_its_slot(pair: Pair) -> Objection | None:
    for slot, habit in pair.both_ways:
        if slot.recurs and slot.names_a_slot and habit.table is not Table.SCHEDULE:
            shared = [each for each in habit.quantities if each.kind in (CLOCK, DAY, "weekday")]
            if habit.table is Table.HISTORY or not shared:
                return Objection("one is a habit or an occasion, and the other its place in the schedule")
    return None


def _different_people(pair: Pair) -> Objection | None:
    a, b = pair.a, pair.b
    prominent = (a.title_relatives and b.title_relatives) or pair.title_overlap >= 0.6
    if prominent and a.relatives and b.relatives and a.relatives.isdisjoint(b.relatives):
        return _against(min(a.relatives), min(b.relatives))
    for row, other in pair.both_ways:
        subject = row.subject or _name_in_front(pair, row, other)
        if subject and not pair.has(other.stems, subject.stem):
            # "Tiago" may be "her brother", but he is not the user and not "Ines".
            by_name = subject.folded not in known.RELATIVES and subject.folded not in known.OTHER_PEOPLE
            may_be = other.relatives or other.folded & known.OTHER_PEOPLE or (not by_name and _leads_with_name(other))
            if not may_be and not (row.names.keys() & other.stems and not by_name and pair.title_overlap < 0.5):
                return Objection(f"only one is about {subject.written[:40]}")
    return None


def _leads_with_name(row: Statement) -> bool:
    words = row.title_words
    return bool(row.subject) or (len(words) > 1 and bool(words[0].stem) and words[1].folded in ("is", "has"))


def _name_in_front(pair: Pair, row: Statement, other: Statement) -> Word | None:
    """The first word of "Tiago is allergic to nuts", where the other title is the rest: "Allergic to nuts"."""
    words = row.title_words
    if len(words) < 3 or not words[0].stem or not other.title_words or words[0].folded.endswith(("ly", "ways", "ten")):
        return None
    same_verb = words[1].folded == other.title_words[0].folded and words[1].folded.endswith("s")
    copula = words[1].folded in ("is", "has") and words[2].stem and words[2].stem == other.title_words[0].stem
    turns = words[0].stem not in row.title_stems or words[0].folded.endswith("s")
    return words[0] if (same_verb or copula) and not turns else None


def _different_names(pair: Pair) -> Objection | None:
    if pair.swap:
        one, two = pair.swap
        if any(word.stem in pair.a.names for word in one) and any(word.stem in pair.b.names for word in two):
            return swap_objection(pair)
    one_only, other_only = pair.unmatched_names
    if one_only and other_only and pair.covered(pair.a.stems - pair.a.names.keys(), pair.b.stems) > 0.8:
        return _against(one_only[0], other_only[0])
    return None


def swap_objection(pair: Pair) -> Objection:
    assert pair.swap
    return _against(*map(_written, pair.swap), is_conflict=_gives_a_second_value(pair, pair.swap[0][0]))


def _gives_a_second_value(pair: Pair, value: Word) -> bool:
    lead = [word.folded for word in pair.a.title_words[: pair.a.title_words.index(value)]]
    is_single = not known.SINGLE_VALUED.isdisjoint(lead[-4:]) or lead[-2:] in (["works", "at"], ["works", "for"])
    return is_single and _is_standing(pair) and not (pair.a.is_negative or pair.b.is_negative)


def _is_standing(pair: Pair) -> bool:
    """Two things that happened can both be true, unless they are one occasion."""
    return pair.same_start or Table.HISTORY not in (pair.a.table, pair.b.table)


def _different_numbering(pair: Pair) -> Objection | None:
    """ "Paper 1" is not "Paper 2", even if both are on 1 December."""
    one, two = ({each.after: each for each in row.title_quantities if each.kind == PLAIN} for row in (pair.a, pair.b))
    for word in sorted(one.keys() & two.keys() - _VALUE_FOLLOWS):
        if stem(word) and not one[word].agrees(two[word]) and known.SINGLE_VALUED.isdisjoint(pair.a.folded):
            return _against(f"{word} {one[word].shown}", f"{word} {two[word].shown}")
    return None


def _different_quantities(pair: Pair) -> Objection | None:
    one_only, other_only = pair.unmatched_quantities
    clashes = [(x, y) for x in one_only for y in other_only if _are_rivals(x, y, pair)]
    if not clashes:
        return None
    x, y = clashes[0]
    alike = all(pair.covered(_plain(own), other.stems) >= 0.8 for own, other in pair.both_ways[:1])
    alone = len({(each.kind in _DATE_KINDS) or each.kind for each, _ in clashes}) == 1
    is_conflict = alike and alone and _is_standing(pair) and not _tells_apart(pair) and _is_a_value(x, y, pair)
    return _against(x.shown, y.shown, is_conflict=is_conflict)


def _are_rivals(x: Quantity, y: Quantity, pair: Pair) -> bool:
    if x.kind == y.kind or (x.value == y.value and x.is_measure):
        return not (x.kind == "time of day" and pair.same_start)
    if YEAR in (x.kind, y.kind):
        return False
    in_titles = x in pair.a.title_quantities and y in pair.b.title_quantities
    numeric = x.kind not in known.CLASSES and y.kind not in known.CLASSES
    return numeric and ((in_titles and pair.title_overlap >= 0.6) or (x.after == y.after and bool(stem(x.after))))


def _plain(row: Statement) -> frozenset[str]:
    classes = {each.shown for each in row.quantities if each.kind in known.CLASSES}
    return row.stems - {word.stem for word in row.words if word.written in classes}


def _tells_apart(pair: Pair) -> bool:
    """Each row has words of its own, such as "for normal loads" and "for full loads"."""
    return all(any(not pair.has(other.stems, each) for each in _plain(own)) for own, other in pair.both_ways)


def _is_a_value(x: Quantity, y: Quantity, pair: Pair) -> bool:
    """An amount is a value. The number of an invoice or a module, or the year of an event, tells things apart."""
    if not known.SINGLE_VALUED.isdisjoint(pair.a.folded) or x.kind == "side":
        return x.kind != "side" or "handed" in pair.a.folded
    if x.kind == "frequency":
        return True
    if x.kind in known.CLASSES or x.kind in (YEAR, DAY, CODE):
        return x.kind == CODE and "is" in pair.a.folded and pair.a.title.lower().rstrip(".").endswith(x.shown)
    return x.is_measure or x.kind == CLOCK or x.after in _VALUE_FOLLOWS or (x.kind != PLAIN and _counts(x, pair))


def _counts(x: Quantity, pair: Pair) -> bool:
    """ "Has 2 children", and not "Invoice 1041 paid"."""
    return x.after.endswith("s") and any(word.stem == x.kind for word in pair.a.words)


def _different_polarity(pair: Pair) -> Objection | None:
    for row, other in pair.both_ways:
        for clause in row.clauses[:_MOST_CLAUSES]:
            if clause.denied and (asserted := _asserted(pair, clause, other)):
                is_conflict = _is_standing(pair) and _denies_outright(pair, clause, asserted, other)
                is_conflict = is_conflict and not pair.unmatched_quantities[row is pair.b]
                return Objection(f"only one says “{clause.negation[:40].lower()}”", is_conflict)
    return None


def _asserted(pair: Pair, denial: Clause, other: Statement) -> Clause | None:
    """A clause of `other` that says what `denial` denies."""
    clauses = other.clauses[:_MOST_CLAUSES]
    if any(pair.covered(denial.denied, clause.denied) >= 0.5 for clause in clauses):
        return None
    for clause in clauses:
        if clause.negation or pair.covered(denial.denied, clause.stems) < 0.5:
            continue
        shares = pair.covered(clause.stems, denial.stems), pair.covered(denial.stems, clause.stems)
        if denial.negation.lower() in known.LOSSES:
            if pair.covered(clause.stems - known.HAVING, denial.stems) == 1:
                return clause
        elif min(shares) >= 0.65:
            return clause
        elif denial.in_title and clause.in_title and max(shares) >= 0.6:
            return None if any(word.folded in known.AVERSIONS for word in other.title_words) else clause
    return None


def _denies_outright(pair: Pair, denial: Clause, asserted: Clause, other: Statement) -> bool:
    """ "Avoids coffee after dinner" leaves room for "Drinks coffee", and "Hates rain" for "Rain is forecast"."""
    if pair.covered(denial.stems, asserted.stems | other.title_stems) < 0.75:
        return False
    if not denial.in_title:
        return pair.title_overlap >= 0.75
    starts_with_a_verb = any(word.folded.endswith("s") for word in other.title_words[:1])
    return len(denial.stems) > 1 or len(asserted.stems) == 1 or starts_with_a_verb


def _opposites(pair: Pair) -> Objection | None:
    if pair.a.is_negative != pair.b.is_negative:
        return None
    one_only, other_only = (sorted(x.folded - y.folded)[:40] for x, y in pair.both_ways)
    in_titles = {word.folded for word in pair.a.title_words + pair.b.title_words}
    for x in one_only:
        for y in other_only:
            if _are_opposite(x, y) and ({x, y} <= in_titles or len(one_only) + len(other_only) <= 4):
                rest_is_alike = all(len(words) <= 1 for words in pair.title_left_overs) and {x, y} <= in_titles
                rest_is_alike = rest_is_alike and not any(pair.unmatched_quantities) and x not in ("before", "after")
                return _against(x, y, is_conflict=rest_is_alike and _is_standing(pair))
    return None


_OPPOSED = {(x, y) for sides in known.OPPOSITES for one, two in (sides, sides[::-1]) for x in one for y in two}


def _are_opposite(x: str, y: str) -> bool:
    short, long = (x, y) if len(x) < len(y) else (y, x)
    if len(short) > 3 and long.endswith(short):
        return long.removesuffix(short) in known.NEGATING_PREFIXES
    return (x, y) in _OPPOSED or (short.startswith("hypo") and long == f"hyper{short[4:]}")


def _exchanged_roles(pair: Pair) -> Objection | None:
    """ "Prefers tea to coffee" has all the words of "Prefers coffee to tea"."""
    one, two = pair.a.title_words, pair.b.title_words
    if len(one) != len(two):
        return None
    places = [place for place, (x, y) in enumerate(zip(one, two, strict=True)) if x.folded != y.folded]
    if len(places) == 1 and {one[places[0]].folded, two[places[0]].folded} == {"to", "from"}:
        return _against("to", "from")
    if len(places) != 2 or [one[place].folded for place in places] != [two[place].folded for place in places[::-1]]:
        return None
    between = {word.folded for word in one[places[0] + 1 : places[1]]}
    if not between or between & _EITHER_ORDER or not all(one[place].stem for place in places):
        return None
    reason = f"{one[places[0]].written[:40]} and {one[places[1]].written[:40]} change places"
    return Objection(reason, is_conflict="prefers" in pair.a.folded)


def _different_tense(pair: Pair) -> Objection | None:
    for row, other in pair.both_ways:
        if row.folded & known.INTENTIONS and not other.folded & known.INTENTIONS and other.table is not Table.SCHEDULE:
            extra = pair.title_left_overs[row is pair.b]
            if extra and all(word.folded in known.INTENTIONS for word in extra):
                return Objection("one is only an intention")
        if row.table is other.table is Table.PROFILE and row.title_stems & other.title_stems:
            for now, then in zip(row.title_words[:2], other.title_words[:2], strict=False):
                regular = now.stem == then.stem and now.folded.endswith("s") and then.folded.endswith("ed")
                if (regular or (now.folded, then.folded) in _PAST) and pair.title_overlap > 0.7:
                    return _against(now.written, then.written)
    return None


_GUARDS: tuple[Callable[[Pair], Objection | None], ...] = (
    _different_occasions,
    _habit_and_its_slot,
    _different_people,
    _different_names,
    _different_numbering,
    _different_quantities,
    _different_polarity,
    _opposites,
    _exchanged_roles,
    _different_tense,
)
