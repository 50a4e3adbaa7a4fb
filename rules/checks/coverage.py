"""How complete the model is: which sides of life it covers, and how much of it is cited."""

from collections.abc import Iterator
from functools import lru_cache

from rules.base.context import Context
from rules.base.finding import Flag, Severity
from rules.base.index import Key, Step, index
from rules.base.row_kinds import RowKind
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


def dimensions_of(row: Row) -> list[str]:
    """The life dimensions that a row covers, by its tags and its title, or else by its summary."""
    found = topic_names(title_of(row)).union(*map(_topics_of_tag, row.tags))
    return _dimensions(found) or _dimensions(topic_names(prose_of(row)))


def _dimensions(topics: set[str]) -> list[str]:
    return [name for name, own in DIMENSIONS.items() if not own.isdisjoint(topics)]


@lru_cache(maxsize=4096)
def _topics_of_tag(tag: str) -> set[str]:
    return {topic} if (topic := topic_of_tag(tag)) else topic_names(read(tag))


@index(counted=True)
def covered(row: Row, context: Context) -> Iterator[Key]:
    """The row's dimensions; whether it is another tool's or in a language that hides them; whether it is cited."""
    dimensions = tuple(dimensions_of(row))
    # Rows from a tool whose format has no evidence count only if they have some.
    is_cited = has_evidence(row) or (None if row.origin.is_foreign else False)
    yield Key((dimensions, row.origin.is_foreign or not (dimensions or is_english(prose_of(row))), is_cited))


@index(Step.LINKS, counted=True)
def row_counts(row: Row, context: Context) -> Iterator[Key]:
    """The totals that the Week tab shows."""
    if context.settings.lens.sees(row.scope):
        filled = [name for name, value in row.values.items() if value is not None]
        labels = [row.provenance(name).label.value if row.labels else row.origin.label.value for name in filled]
        yield Key(("row", has_evidence(row), bool(row.labels and row.human_fields)))
        yield from (Key(("dimension", name, 1)) for name in dimensions_of(row))
        yield from (Key(("fields", label, labels.count(label))) for label in dict.fromkeys(labels))


@store_rule(
    "10.1",
    "Life dimensions",
    Severity.LOW,
    needs=(covered,),
    not_for=[RowKind.OTHER_PURPOSE],
    fix="Ask the user about it. Nothing in the store needs to change.",
)
def life_dimensions(context: Context) -> Iterator[Flag]:
    """For information: some row touches each of health, work, relationships, finance, personal development and living
    situation. A store that is largely another tool's, or in another language, is not judged.

    Bad: two hundred rows, and none about money.
    Good: at least one row for each of the six.
    """
    totals = covered.totals(context)
    if 4 * sum(count for (_, is_unread, _), count in totals.items() if is_unread) < sum(totals.values()):
        for name in DIMENSIONS:
            if not any(name in dimensions for dimensions, _, _ in totals):
                yield Flag(f"No row is about {name}.", subject=name, certainty="likely")


@store_rule(
    "10.2",
    "Evidence coverage",
    Severity.LOW,
    needs=(covered,),
    not_for=[RowKind.OTHER_TOOL],
    fix="Have the assistant cite its sources. Rule 6.1 lists the rows.",
)
def evidence_ratio(context: Context) -> Iterator[Flag]:
    """For information: at least half of the rows have evidence. Fewer suggests that it is routinely left out.

    Bad: 30 of 100 rows have evidence.
    Good: 95 of 100.
    """
    totals = covered.totals(context).items()
    cited = sum(count for (_, _, is_cited), count in totals if is_cited)
    total = sum(count for (_, _, is_cited), count in totals if is_cited is not None)
    if cited < total * context.settings.threshold(LEAST_CITED):
        yield Flag(f"Evidence is cited on {cited:,} of {counted(total, 'row')} ({cited * 100 // total}%).")
