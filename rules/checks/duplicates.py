"""Rules 2.2 and 9.2. A group is reported once, on its suggested survivor.

A finding is high and has a ready merge, which a bulk fix applies unread. So a doubtful group is no finding.
"""

from collections.abc import Iterator

from rules.base.context import Context
from rules.base.finding import Flag, Severity
from rules.base.row_kinds import RECORDS
from rules.base.rule import Stage, row_rule
from rules.duplicates.grouping import groups_led_by
from rules.duplicates.links import pairs
from store.base.wording import listed
from store.model.rows import Row
from store.model.tables import PROSE_COLUMNS, TIME_COLUMNS

_READS = (*PROSE_COLUMNS, *TIME_COLUMNS)
_FIX = "Merge the rows, or mark them as not the same."


def _flags(row: Row, context: Context, *, across_tables: bool) -> Iterator[Flag]:
    whole = groups_led_by(row, context)
    for group in (part for each in whole for part in (each.sure_parts if each.is_doubtful else [each])):
        if group.spans_tables == across_tables:
            others = listed((each.name for each in group.rows[1:]), 3)
            why = "; ".join([*group.reasons, *filter(None, [group.note])])
            yield Flag(
                f"Says the same as {others}: {why}.",
                certainty="certain" if group.is_identical else "likely",
                row=group.survivor.id,
                related=group.ids[1:],
                changes=(group.merge,),
                model=group.model,
                score=group.score if group.model else None,
            )


@row_rule(
    "2.2",
    "One row per fact",
    Severity.HIGH,
    Stage.DUPLICATES,
    reads=_READS,
    fix=_FIX,
    needs=[pairs],
    mutual=True,
    not_for=RECORDS,
)
def one_row_per_fact(row: Row, context: Context) -> Iterator[Flag]:
    """No two rows of one table state the same fact or event. Rows that differ in a number, a person, a date or a
    negation are never offered as a merge.

    Bad: "Scared of deep water" beside "Afraid of deep water".
    Good: "Sister lives in Braga" beside "Brother lives in Braga".
    """
    return _flags(row, context, across_tables=False)


@row_rule(
    "9.2",
    "Repeat across tables",
    Severity.HIGH,
    Stage.DUPLICATES,
    reads=_READS,
    across_tables=True,
    fix=_FIX,
    needs=[pairs],
    mutual=True,
)
def no_repeat_across_tables(row: Row, context: Context) -> Iterator[Flag]:
    """A fact stands in one table only. A habit and its slot in the schedule are two facts.

    Bad: "Sees the optician on 4 June at 10:00" in the profile, and the same appointment in the schedule.
    Good: "Swims to unwind" in the profile, and "Swimming, Tuesdays at 19:00" in the schedule.
    """
    return _flags(row, context, across_tables=True)
