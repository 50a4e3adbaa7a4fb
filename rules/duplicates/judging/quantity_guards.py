"""Guards on numbers, dates and the members of closed classes."""

from rules.duplicates.judging.pair import Pair
from rules.duplicates.judging.verdict import Objection, against
from rules.duplicates.reading import vocabulary as known
from rules.duplicates.reading.quantities import CLOCK, CODE, DAY, PLAIN, RELATIVE, YEAR, Quantity
from rules.duplicates.reading.rows import Reading
from rules.duplicates.reading.words import stem
from rules.text.amounts import UNITS
from rules.text.lists import word_list, word_set

_DATE_KINDS = (DAY, YEAR, "month", "weekday")
_YEAR_FOLLOWS = word_set(word_list("comparing.before_a_year"))
_VALUE_FOLLOWS = word_set(word_list("comparing.before_a_value"))


def different_numbering(pair: Pair) -> Objection | None:
    """ "Paper 1" is not "Paper 2", even if both are on 1 December."""
    one, two = ({each.after: each for each in row.title_quantities if each.kind == PLAIN} for row in (pair.a, pair.b))
    for word in sorted(one.keys() & two.keys() - _VALUE_FOLLOWS):
        if stem(word) and not one[word].agrees(two[word]) and known.SINGLE_VALUED.isdisjoint(pair.a.folded):
            return against(f"{word} {one[word].shown}", f"{word} {two[word].shown}")
    return None


def different_quantities(pair: Pair) -> Objection | None:
    one_only, other_only = pair.unmatched_quantities
    clashes = [(x, y) for x in one_only for y in other_only if _are_rivals(x, y, pair)]
    if not clashes:
        return None
    x, y = clashes[0]
    alike = all(pair.covered(_plain(own), other.stems) >= 0.8 for own, other in pair.both_ways[:1])
    alone = len({(each.kind in _DATE_KINDS) or each.kind for each, _ in clashes}) == 1
    is_conflict = alike and alone and pair.can_conflict and not _tells_apart(pair) and _is_a_value(x, y, pair)
    return against(x.shown, y.shown, is_conflict=is_conflict)


def _are_rivals(x: Quantity, y: Quantity, pair: Pair) -> bool:
    if x.kind == y.kind or (x.value == y.value and x.is_measure):
        return not (x.kind == "time of day" and pair.same_start)
    if YEAR in (x.kind, y.kind):
        # The 2000 of "wants to save 2000" only looks like a year. A real one follows a word such as "since".
        year, other = (x, y) if x.kind == YEAR else (y, x)
        is_in_its_place = stem(x.after) == stem(y.after) if stem(x.after) else x.after == y.after
        return year.after not in _YEAR_FOLLOWS and (other.kind == PLAIN or (is_in_its_place and other.kind != DAY))
    in_titles = x in pair.a.title_quantities and y in pair.b.title_quantities
    numeric = x.kind not in known.CLASSES and y.kind not in known.CLASSES
    return numeric and ((in_titles and pair.title_overlap >= 0.6) or (x.after == y.after and bool(stem(x.after))))


def _plain(row: Reading) -> frozenset[str]:
    classes = {each.shown for each in row.quantities if each.kind in known.CLASSES}
    return row.stems - {word.stem for word in row.words if word.written in classes or word.folded in UNITS}


def _tells_apart(pair: Pair) -> bool:
    """Each row has words of its own, such as "for normal loads" and "for full loads"."""
    return all(any(not pair.has(other.stems, each) for each in _plain(own)) for own, other in pair.both_ways)


def _is_a_value(x: Quantity, y: Quantity, pair: Pair) -> bool:
    """An amount is a value. The number of an invoice or a module, or the year of an event, tells things apart."""
    if not known.SINGLE_VALUED.isdisjoint(pair.a.folded) or x.kind == "side":
        return x.kind != "side" or "handed" in pair.a.folded
    if x.kind == "frequency":
        return True
    if x.kind in known.CLASSES or x.kind in (YEAR, DAY, RELATIVE, CODE):
        return x.kind == CODE and "is" in pair.a.folded and pair.a.title.lower().rstrip(".").endswith(x.shown)
    return x.is_measure or x.kind == CLOCK or x.after in _VALUE_FOLLOWS or (x.kind != PLAIN and _counts(x, pair))


def _counts(x: Quantity, pair: Pair) -> bool:
    """ "Has 2 children", and not "Invoice 1041 paid"."""
    return x.after.endswith("s") and any(word.stem == x.kind for word in pair.a.words)
