"""Whether a row says again what an earlier one said, in any words.

It is wider than the duplicate judge, which must not merge "rents an allotment" with "has an allotment plot".
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from itertools import chain, islice

import numpy as np

from rules.base.context import Context
from rules.duplicates.compare import compare
from rules.duplicates.judging.verdict import Verdict
from rules.support.claims import claims
from rules.text.english import is_english
from rules.text.words import read
from store.model.rows import Row

# These bound the work for one row, however many earlier ones there are.
_MOST_PER_STEM = 50
_MOST_EMBEDDED = 2000
_MOST_COMPARED = 3
# Two rows are worth comparing when this much of the shorter one's words is in the other, or from this cosine.
_LEAST_SHARE = 1 / 3
_NEAR = 0.45
# A vague sentence follows from almost any on its topic, so one that only follows must be close in meaning too.
_IMPLIES, _FOLLOWS, _CLOSE, _VERY_CLOSE = 0.8, 0.9, 0.55, 0.7
# Below this both ways, the model overrules the duplicate judge.
_UNRELATED = 0.3


def says_again(earlier: Row, row: Row, context: Context, verdict: Verdict | None = None) -> Verdict | None:
    """A verdict if `row` states the fact of `earlier`, perhaps with more. `verdict` is the duplicate judge's."""
    verdict = verdict or compare(earlier, row, context)
    same = verdict if verdict.kind == "duplicate" else None
    if verdict.kind == "conflict" or verdict.score == 1 or not _model_can_tell(earlier, row, context):
        return same
    implies, follows = implied(earlier, row, context), implied(row, earlier, context)
    if max(implies, follows) < (_UNRELATED if same else _IMPLIES):
        return None
    one, other = context.models.embed([_spoken(_point(each), context) for each in (earlier, row)])
    cosine, stems = float(one @ other), read(_point(earlier)).stems
    if follows < _UNRELATED:
        # Whoever deletes "Has a pet" as too vague has said nothing against "Has a greyhound".
        is_again = cosine >= _VERY_CLOSE or 2 * len(stems & read(row.prose).stems) > len(stems)
    else:
        is_again = bool(same) or implies >= _IMPLIES or (follows >= _FOLLOWS and cosine >= _CLOSE)
    score = round(min(max(implies, follows), 0.99), 3)
    found = same or Verdict("duplicate", score, ("one implies the other",), context.models.entailment_name)
    return found if is_again else None


def adds_to(earlier: Row, row: Row, context: Context) -> bool:
    """`row` says something that does not follow from `earlier`."""
    if _model_can_tell(earlier, row, context):
        return implied(row, earlier, context) < _UNRELATED and not read(row.prose).stems <= read(earlier.prose).stems
    return len(read(row.prose).stems - read(earlier.prose).stems) > 1


def implied(row: Row, by: Row, context: Context) -> float:
    return float(context.models.entail([(_spoken(by.prose, context), _spoken(_point(row), context))])[0, 1])


def _model_can_tell(one: Row, other: Row, context: Context) -> bool:
    """It sees neither times nor headings, which may be all that tells two rows apart."""
    are_dated = all(any(map(row.values.get, row.table.time_columns or ())) for row in (one, other))
    paths = {one.context.path, other.context.path} - {()}
    are_english = all(row.prose and is_english(read(row.prose)) for row in (one, other))
    return context.models.can_entail and are_english and not are_dated and len(paths) < 2


def _point(row: Row) -> str:
    """A title of a word or two is only a label."""
    return row.title if len(row.title.split()) > 2 else row.prose


def _spoken(text: str, context: Context) -> str:
    """In the first person, which the entailment model reads best."""
    said = claims(text, context.settings.nickname, read(""), lambda _: False)
    return " ".join(claim.passage.text for claim in said) or text


class EarlierRows:
    """Rows under any numbers, such as those that were deleted, for finding the ones that a new row says again."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self.rows: dict[int, Row] = {}
        self._by_stem: dict[str, list[int]] = defaultdict(list)
        self._sizes: dict[int, int] = {}
        self._embedded: tuple[list[int], np.ndarray] | None = None

    def add(self, number: int, row: Row) -> None:
        stems = read(row.prose).stems
        self.rows[number], self._sizes[number] = row, len(stems)
        for stem in stems:
            self._by_stem[stem].append(number)

    def said_again(self, row: Row, counts: Callable[[int], bool]) -> Iterator[tuple[int, Verdict]]:
        """Among those whose number `counts`."""
        if not self.rows:
            return
        by_words, by_meaning = self._by_words(row), self._by_meaning(row)
        closest = sorted({*by_words, *by_meaning}, key=lambda n: (-by_words.get(n, 0) - by_meaning.get(n, 0), -n))
        candidates = (each for each in closest if could_be_one(row, self.rows[each]) and counts(each))
        for number in islice(candidates, _MOST_COMPARED):
            if verdict := says_again(self.rows[number], row, self._context):
                yield number, verdict

    def _by_words(self, row: Row) -> dict[int, float]:
        stems = read(row.prose).stems
        shared = Counter(chain.from_iterable(self._by_stem.get(stem, [])[-_MOST_PER_STEM:] for stem in stems))
        shares = {number: count / min(len(stems), self._sizes[number]) for number, count in shared.items()}
        return {number: share for number, share in shares.items() if share >= _LEAST_SHARE}

    def _by_meaning(self, row: Row) -> dict[int, float]:
        models = self._context.models
        if models.tier == "none":
            return {}
        numbers, vectors = self._embedded or ([], None)
        if vectors is None or numbers[:1] != [next(reversed(self.rows))]:
            numbers = list(islice(reversed(self.rows), _MOST_EMBEDDED))
            vectors = models.embed([_point(self.rows[each]) for each in numbers])
            self._embedded = numbers, vectors
        cosines = vectors @ models.embed([_point(row)])[0]
        return {numbers[place]: float(cosines[place]) for place in np.flatnonzero(cosines >= _NEAR)}


def could_be_one(row: Row, other: Row) -> bool:
    """They are not two people's."""
    pairs = ((row.scope.tenant, other.scope.tenant), (row.scope.user, other.scope.user))
    return all(one == two or None in (one, two) for one, two in pairs)
