"""The verdict on any two rows, without an index."""

from rules.base.context import Context
from rules.duplicates.copies import NOBODY, owner_of, wording_of
from rules.duplicates.judging.closeness import NO_NEIGHBOURS
from rules.duplicates.judging.file_items import judge_in_place
from rules.duplicates.judging.judge import Judge
from rules.duplicates.judging.pair import Pair
from rules.duplicates.judging.verdict import IDENTICAL, Verdict
from rules.duplicates.reading.names import given_names, shared_subject
from rules.duplicates.reading.rows import Reading
from store.base.progress import Progress
from store.model.rows import Row


def compare(one: Row, other: Row, context: Context) -> Verdict:
    """It uses whichever models are loaded, and ignores "not the same" decisions."""
    if len({owner_of(one), owner_of(other)} - {NOBODY}) > 1:
        return Verdict("different", 0, ("they have different owners",))
    if (wording := wording_of(one)) and wording == wording_of(other):
        return IDENTICAL
    names = given_names(context.settings) | shared_subject(one, other)
    first, second = (Reading(row, context.zone_of(row), names) for row in (one, other))
    pair = Pair(first, second, lambda _: 1.0)
    return judge_in_place(
        one, other, pair, names, lambda: Judge(context).verdict(pair, (NO_NEIGHBOURS, NO_NEIGHBOURS), Progress())
    )
