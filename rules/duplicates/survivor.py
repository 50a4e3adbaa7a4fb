"""Which row of a group should survive its merge."""

from collections.abc import Collection

from rules.duplicates.reading.quantities import CLOCK, DAY, YEAR, quantities
from rules.duplicates.reading.vocabulary import CLASSES
from rules.text.words import WORD
from store.ledger.reshaping import reach
from store.model.rows import Row
from store.model.tables import PROSE_COLUMNS, TIME_COLUMNS, Table


def best_first(rows: Collection[Row]) -> tuple[Row, ...]:
    """The most private row, then one whose words or times a person approved, the right table, and the most said."""
    timed = len({row.table for row in rows}) > 1 and any(map(_names_a_time, rows))

    def rank(row: Row) -> tuple[int, ...]:
        misplaced = (row.table is Table.PROFILE) == timed
        return (
            reach(row.scope),
            not row.key.strip(),
            not any(map(row.is_human_labeled, (*PROSE_COLUMNS, *TIME_COLUMNS))),
            misplaced,
            -len(row.prose),
            -len(row.evidence),
            row.id,
        )

    return tuple(sorted(rows, key=rank))


def _names_a_time(row: Row) -> bool:
    text = row.prose[:500].lower()
    names_a_day = not CLASSES["weekday"].keys().isdisjoint(WORD.findall(text))
    return names_a_day or any(each.kind in (CLOCK, DAY, YEAR) for each in quantities(text))
