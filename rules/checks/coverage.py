"""How complete the model is: which sides of life it covers, and how much of it is cited."""

from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from rules.base.context import Context, Index
from rules.base.finding import Flag, Severity
from rules.base.rule import store_rule
from rules.base.thresholds import threshold
from rules.checks.citations import has_evidence
from rules.checks.shared.reading import prose_of, title_of
from rules.text.english import is_english
from rules.text.topics import topic_names, topic_of_tag
from rules.text.words import read
from store.base.wording import counted
from store.model.rows import Row

LEAST_CITED = threshold("least_evidence_share", 0.5, "10.2: the least share of rows that have evidence")

DIMENSIONS = {
    "health": {"health", "fitness", "sleep"},
    "work": {"work"},
    "relationships": {"family", "kids", "social"},
    "finance": {"finance"},
    "personal development": {"learning"},
    "living situation": {"home"},
}


class EvidenceCoverage(NamedTuple):
    cited: int
    # Rows from a tool whose format has no evidence count only if they have some.
    total: int


def dimensions_of(row: Row) -> list[str]:
    """The life dimensions that a row covers, by its tags and its title, or else by its summary."""
    found = topic_names(title_of(row)).union(*map(_topics_of_tag, row.tags))
    return _dimensions(found) or _dimensions(topic_names(prose_of(row)))


def _dimensions(topics: set[str]) -> list[str]:
    return [name for name, own in DIMENSIONS.items() if not own.isdisjoint(topics)]


@lru_cache(maxsize=4096)
def _topics_of_tag(tag: str) -> set[str]:
    return {topic} if (topic := topic_of_tag(tag)) else topic_names(read(tag))


class Coverage(Index):
    """Counts for rules 10.1 and 10.2, and for the overview."""

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._dimensions: Counter[str] = Counter()
        self._cited: Counter[bool] = Counter()
        # Rows that cover nothing, and are in a language in which we could not tell.
        self.unread = 0
        self.rows = 0

    def add(self, row: Row) -> None:
        self._count(row, 1)

    def remove(self, row: Row) -> None:
        self._count(row, -1)

    def _count(self, row: Row, step: int) -> None:
        self.rows += step
        dimensions = dimensions_of(row)
        for dimension in dimensions:
            self._dimensions[dimension] += step
        if not dimensions and not is_english(prose_of(row)):
            self.unread += step
        if (is_cited := has_evidence(row)) or not row.origin.is_foreign:
            self._cited[is_cited] += step

    def by_dimension(self) -> dict[str, int]:
        """Rows per life dimension, with every dimension listed."""
        return {name: self._dimensions[name] for name in DIMENSIONS}

    def evidence(self) -> EvidenceCoverage:
        return EvidenceCoverage(self._cited[True], self._cited.total())


@store_rule(
    "10.1",
    "Life dimensions",
    Severity.LOW,
    needs=(Coverage,),
    fix="Ask the user about it. Nothing in the store needs to change.",
)
def life_dimensions(context: Context) -> Iterator[Flag]:
    """For information: some row touches each of health, work, relationships, finance, personal development and living
    situation. A store that is largely in another language is not judged.

    Bad: two hundred rows, and none about money.
    Good: at least one row for each of the six.
    """
    coverage = context.index(Coverage)
    if 4 * coverage.unread < coverage.rows:
        for name, count in coverage.by_dimension().items():
            if not count:
                yield Flag(f"No row is about {name}.", subject=name, certainty="likely")


@store_rule(
    "10.2",
    "Evidence coverage",
    Severity.LOW,
    needs=(Coverage,),
    native_only=True,
    fix="Have the assistant cite its sources. Rule 6.1 lists the rows.",
)
def evidence_ratio(context: Context) -> Iterator[Flag]:
    """For information: at least half of the rows have evidence. Fewer suggests that it is routinely left out.

    Bad: 30 of 100 rows have evidence.
    Good: 95 of 100.
    """
    cited, total = context.index(Coverage).evidence()
    if cited < total * context.settings.threshold(LEAST_CITED):
        yield Flag(f"Evidence is cited on {cited:,} of {counted(total, 'row')} ({cited * 100 // total}%).")
