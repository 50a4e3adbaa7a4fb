"""Rows in the wrong table."""

from collections.abc import Iterator
from datetime import date, datetime, time, timedelta, tzinfo
from typing import Any

from rules.base.context import Context
from rules.base.finding import Flag, Severity
from rules.base.row_kinds import RowKind
from rules.base.rule import Stage, row_rule
from rules.checks.placeholders import placeholder_sign
from rules.checks.shared import kinds
from rules.checks.shared.activities import general_statement, single_activity
from rules.checks.shared.fixes import with_note
from rules.checks.shared.reading import prose_of
from rules.text.clocks import clocks, plain_range
from rules.text.dates import dates
from rules.text.english import is_english
from rules.text.words import Passage
from store.base.wording import excerpt
from store.ledger.changes import Move
from store.model.rows import Row
from store.model.tables import Table

_READS = ("title", "summary", "starts_at", "ends_at", "evidence")


def _misrouted(row: Row, to: Table, message: str, values: dict[str, Any] | None = None) -> Iterator[Flag]:
    if is_english(prose_of(row)) and not placeholder_sign(row):
        move = Move(row.id, to, values or {}, f"It belongs in {to}")
        yield Flag(message, row.table.title_column, certainty="likely", fix=f"Move it to {to}.", changes=(move,))


def _stated_times(day: date, prose: Passage, zone: tzinfo) -> tuple[str | None, str | None]:
    """The start and end on that day, as far as the row states them beyond doubt."""
    midnight = datetime.combine(day, time.min, zone)
    if both := plain_range(prose):
        start, end = ((midnight + timedelta(minutes=each)).isoformat() for each in both)
        return start, end
    sure = [clock.readings for clock in clocks(prose) if clock.is_sure]
    if len(set(sure)) == 1 and len(sure[0]) == 1:
        return (midnight + timedelta(minutes=sure[0][0])).isoformat(), None
    return None, None


def schedule_values(row: Row, context: Context) -> dict[str, Any]:
    """The zone and times that a row's own words give it in the schedule. A day alone is stored as its midnight."""
    values: dict[str, Any] = {"timezone": str(context.zone_of(row))}
    found = kinds.commitment(row, context)
    if found and (day := found[1]):
        values["starts_at"], values["ends_at"] = _stated_times(day, prose_of(row), context.zone_of(row))
        if not values["starts_at"] and not any(clock.is_sure for clock in clocks(prose_of(row))):
            values["starts_at"] = datetime.combine(day, time.min, context.zone_of(row)).isoformat()
            values["summary"] = with_note(row.summary, "Time unknown.")
    return values


@row_rule(
    "4.1",
    "Profile or schedule",
    Severity.HIGH,
    Stage.JUDGEMENT,
    reads=_READS,
    tables=(Table.PROFILE, Table.SCHEDULE),
    not_for=[RowKind.OTHER_TOOL],
    fix="Move the row to the other table.",
)
def profile_or_schedule(row: Row, context: Context) -> Iterator[Flag]:
    """What takes up or limits future time belongs in the schedule. Facts, tastes and traits belong in the profile.

    Bad: "Eye test on 4 June at 10:00" in the profile, or "Is shy" in the schedule.
    Good: each of them in the other table.
    """
    if row.table is Table.SCHEDULE:
        if kinds.is_timeless(row, context) and not kinds.past_incident(row, context):
            yield from _misrouted(row, Table.PROFILE, "It is a lasting fact or taste, with no bearing on any time.")
    elif found := kinds.commitment(row, context):
        words, values = found[0], schedule_values(row, context)
        yield from _misrouted(row, Table.SCHEDULE, f"It is a commitment for the future: {excerpt(words)}.", values)


@row_rule(
    "4.2",
    "Past incident",
    Severity.HIGH,
    Stage.JUDGEMENT,
    reads=_READS,
    tables=(Table.SCHEDULE,),
    fix="Move it to the profile, as background.",
)
def historical_or_future(row: Row, context: Context) -> Iterator[Flag]:
    """Something that happened and limits nothing in the future is background, and belongs in the profile.

    Bad: "Broke her arm in 2016" in the schedule.
    Good: "No lifting until 20 June, after breaking her arm" in the schedule.
    """
    if words := kinds.past_incident(row, context):
        yield from _misrouted(row, Table.PROFILE, f"It tells of the past ({excerpt(words)}) and limits nothing ahead.")


@row_rule(
    "4.3",
    "Profile or history",
    Severity.HIGH,
    Stage.JUDGEMENT,
    reads=("title", "summary", "description", "evidence"),
    tables=(Table.PROFILE, Table.HISTORY),
    not_for=[RowKind.OTHER_TOOL],
    fix="Move the row to the other table.",
)
def profile_or_history(row: Row, context: Context) -> Iterator[Flag]:
    """One activity at one time belongs in history. What is generally true belongs in the profile.

    Bad: "Prefers trains" as a history row, or "Swam yesterday from 7 to 8" in the profile.
    Good: "Swims most mornings" in the profile, and each swim in history.
    """
    if row.table is Table.HISTORY:
        if words := general_statement(row):
            yield from _misrouted(row, Table.PROFILE, f"It is generally true ({excerpt(words)}), and not one activity.")
    elif words := single_activity(row):
        prose = prose_of(row)
        days = {each.on_or_after(date.min) for each in dates(prose) if each.day and each.year}
        day = days.pop() if len(days) == 1 else None
        start, end = _stated_times(day, prose, context.zone) if day else (None, None)
        values = {column: value for column, value in (("start_ts", start), ("end_ts", end)) if value}
        yield from _misrouted(row, Table.HISTORY, f"It is one activity at one time ({excerpt(words)}).", values)
