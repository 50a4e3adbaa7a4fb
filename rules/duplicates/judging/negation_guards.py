"""Guards on negation and opposites."""

from rules.duplicates.judging.pair import Pair
from rules.duplicates.judging.verdict import Objection, against
from rules.duplicates.reading import vocabulary as known
from rules.duplicates.reading.rows import Clause, Reading

_MOST_CLAUSES = 50
_ENDED = {"longer", "anymore", "stopped", "quit"}
_OPPOSED = {(x, y) for sides in known.OPPOSITES for one, two in (sides, sides[::-1]) for x in one for y in two}


def different_polarity(pair: Pair) -> Objection | None:
    for row, other in pair.both_ways:
        for clause in row.clauses[:_MOST_CLAUSES]:
            if clause.denied and (asserted := _asserted(pair, clause, other)):
                is_conflict = pair.can_conflict and _denies_outright(pair, clause, asserted, other)
                # An hour or an amount narrows a denial, but the date on which something ended does not.
                has_ended = not _ENDED.isdisjoint(word.folded for word in row.title_words)
                is_conflict = is_conflict and (has_ended or not pair.unmatched_quantities[row is pair.b])
                return Objection(f"only one says “{clause.negation[:40].lower()}”", is_conflict)
    return None


def refused_in_part(pair: Pair) -> Objection | None:
    """ "Avoids coffee after dinner" neither repeats nor denies "Drinks coffee"."""
    for row, other in pair.both_ways:
        denial = row.clauses[0]
        is_plain = not any(clause.negation for clause in other.clauses) and other.folded.isdisjoint(known.AVERSIONS)
        if (
            is_plain
            and _starts_with_a_verb(other)
            and denial.negation.lower() not in known.LOSSES
            and pair.covered(denial.denied, other.title_stems) >= 0.25
        ):
            return Objection(f"only one says “{denial.negation[:40].lower()}”")
    return None


def _starts_with_a_verb(row: Reading) -> bool:
    return any(word.folded.endswith("s") for word in row.title_words[:1])


def _asserted(pair: Pair, denial: Clause, other: Reading) -> Clause | None:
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


def _denies_outright(pair: Pair, denial: Clause, asserted: Clause, other: Reading) -> bool:
    """ "Avoids coffee after dinner" leaves room for "Drinks coffee", and "Hates rain" for "Rain is forecast"."""
    if pair.covered(denial.stems, asserted.stems | other.title_stems) < 0.75:
        return False
    if not denial.in_title:
        return pair.title_overlap >= 0.75
    return len(denial.stems) > 1 or len(asserted.stems) == 1 or _starts_with_a_verb(other)


def opposites(pair: Pair) -> Objection | None:
    if pair.a.is_negative != pair.b.is_negative:
        return None
    one_only, other_only = (sorted(x.folded - y.folded)[:40] for x, y in pair.both_ways)
    in_titles = {word.folded for word in pair.a.title_words + pair.b.title_words}
    for x in one_only:
        for y in other_only:
            if _are_opposite(x, y) and ({x, y} <= in_titles or len(one_only) + len(other_only) <= 4):
                rest_is_alike = all(len(words) <= 1 for words in pair.title_left_overs) and {x, y} <= in_titles
                rest_is_alike = rest_is_alike and not any(pair.unmatched_quantities) and x not in ("before", "after")
                return against(x, y, is_conflict=rest_is_alike and pair.can_conflict)
    return None


def _are_opposite(x: str, y: str) -> bool:
    short, long = (x, y) if len(x) < len(y) else (y, x)
    if len(short) > 3 and long.endswith(short):
        return long.removesuffix(short) in known.NEGATING_PREFIXES
    return (x, y) in _OPPOSED or (short.startswith("hypo") and long == f"hyper{short[4:]}")
