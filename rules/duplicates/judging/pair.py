"""Two rows side by side: what they share and what is left over."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property

from rules.duplicates.reading.quantities import Quantity
from rules.duplicates.reading.rows import Reading, Word
from rules.duplicates.reading.words import is_misspelling
from store.model.tables import Table

_MOST_TO_RESPELL = 40
_MOST_QUANTITIES = 200


class Pair:
    """`a` is the shorter row. `weight` says how much a stem counts: the rarer in the store, the more."""

    def __init__(self, one: Reading, other: Reading, weight: Callable[[str], float]) -> None:
        # A fixed order makes every verdict the same whichever row came first.
        self.a, self.b = sorted((one, other), key=lambda each: (len(each.stems), each.prose))
        self.weight = weight
        self._spellings = _respellings(self.a, self.b) | _compounds(self.a, self.b) | _compounds(self.b, self.a)

    @property
    def both_ways(self) -> tuple[tuple[Reading, Reading], ...]:
        return (self.a, self.b), (self.b, self.a)

    @property
    def can_conflict(self) -> bool:
        """Two things that happened can both be true, unless they are one occasion."""
        return self.same_start or Table.HISTORY not in (self.a.table, self.b.table)

    def has(self, stems: frozenset[str], stem: str) -> bool:
        """Allows for misspellings and split compounds."""
        return stem in stems or self._spellings.get(stem) in stems

    def covered(self, these: Iterable[str], by: frozenset[str]) -> float:
        """The share of `these` that stands in `by`, where rare words count for more."""
        total = found = 0.0
        for stem in these:
            weight = self.weight(stem)
            total += weight
            found += weight * self.has(by, stem)
        return found / total if total else 0.0

    def left_over(self, words: Iterable[Word], said: frozenset[str], other: frozenset[str]) -> list[Word]:
        """Those of `words` that are in `said` and not in `other`, once each."""
        return list(
            {word.stem: word for word in words if word.stem in said and not self.has(other, word.stem)}.values()
        )

    @cached_property
    def title_overlap(self) -> float:
        return min(self.covered(x.title_stems, y.title_stems) for x, y in self.both_ways)

    @cached_property
    def title_left_overs(self) -> list[list[Word]]:
        """On each side, the title's words that the other title lacks."""
        return [self.left_over(x.title_words, x.title_stems, y.title_stems) for x, y in self.both_ways]

    @cached_property
    def swap(self) -> tuple[list[Word], list[Word]] | None:
        """Where the titles are one sentence with one place filled differently, what fills it on each side."""
        one, two = self.a.title_words, self.b.title_words
        start = self._common_start(one, two)
        end = self._common_start(one[start:][::-1], two[start:][::-1])
        x, y = (
            self.left_over(words[start : len(words) - end], own.title_stems, other.stems)
            for words, (own, other) in zip((one, two), self.both_ways, strict=True)
        )
        longest = max(len(one), len(two)) - start - end
        return (x, y) if x and y and longest <= 3 and start + end >= longest else self._verb_swap()

    def _verb_swap(self) -> tuple[list[Word], list[Word]] | None:
        """ "Is restoring a boat" and "Owns a boat" are one sentence too, once the grammar of the verb is set aside."""
        one, two = (self.left_over(own.title_words, own.title_stems, other.stems) for own, other in self.both_ways)
        if not (len(one) == len(two) == 1 and self.a.title_stems & self.b.title_stems):
            return None
        verbs = [next(word for word in row.title_words if word.stem) for row in (self.a, self.b)]
        progressive = [_is_progressive(row.title_words) for row in (self.a, self.b)]
        return (one, two) if one + two == verbs and progressive[0] != progressive[1] else None

    def _common_start(self, one: Sequence[Word], two: Sequence[Word]) -> int:
        for count, (x, y) in enumerate(zip(one, two, strict=False)):
            if x.stem != y.stem and self._spellings.get(x.stem) != y.stem:
                return count
        return min(len(one), len(two))

    @cached_property
    def unmatched_quantities(self) -> list[list[Quantity]]:
        return [
            [each for each in x.quantities[:_MOST_QUANTITIES] if not any(map(each.agrees, y.quantities))]
            for x, y in self.both_ways
        ]

    @cached_property
    def unmatched_names(self) -> list[list[str]]:
        return [[name for stem, name in x.names.items() if not self.has(y.stems, stem)] for x, y in self.both_ways]

    @cached_property
    def same_start(self) -> bool:
        one, two = self.a.span, self.b.span
        return bool(one and two and abs((one[0] - two[0]).total_seconds()) <= 30 * 60 and self.overlaps)

    @cached_property
    def overlaps(self) -> bool:
        one, two = self.a.span, self.b.span
        return bool(one and two and one[0] < two[1] and two[0] < one[1])


def _is_progressive(words: Sequence[Word]) -> bool:
    return len(words) > 1 and words[0].folded == "is" and words[1].folded.endswith("ing")


def _respellings(one: Reading, other: Reading) -> dict[str, str]:
    """Each misspelled stem and its match, both ways round."""
    only = (one.stems - other.stems, other.stems - one.stems)
    xs, ys = (
        [w for w in row.words if w.stem in own][:_MOST_TO_RESPELL] for row, own in zip((one, other), only, strict=True)
    )
    found = [
        (x.stem, y.stem) for x in xs for y in ys if x.folded[0] == y.folded[0] and is_misspelling(x.folded, y.folded)
    ]
    return dict(found) | {y: x for x, y in found}


def _compounds(split: Reading, joined: Reading) -> dict[str, str]:
    """ "clean room" and "cleanroom" stand for each other."""
    whole = {word.folded: word.stem for word in joined.title_words}
    spellings: dict[str, str] = {}
    for first, second in zip(split.title_words, split.title_words[1:], strict=False):
        if stem := whole.get(first.folded + second.folded):
            spellings |= {first.stem: stem, second.stem: stem, stem: first.stem or second.stem}
    return spellings
