"""Columns that must be filled, in order, or lists."""

import json
import re
from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import Any

from rules.base.context import Context
from rules.base.finding import Flag, Severity
from rules.base.rule import Stage, row_rule
from rules.checks.shared.entries import mended_entry
from rules.checks.shared.fixes import edit
from rules.checks.shared.key_faults import format_fault
from rules.checks.shared.reading import HOUR, prose_of, quotes_of, seconds_between, shown, summary_of, times_of
from rules.checks.sources import with_source
from rules.text.clocks import ranges
from rules.text.vagueness import PADDING, specifics
from rules.text.words import read
from store.base.jsontext import as_text
from store.base.wording import excerpt
from store.ledger.changes import Change
from store.model.rows import Row
from store.model.tables import Table

_FIRST_SENTENCE = re.compile(r"[^\n]{3,80}?(?=[.!?](?:\s+[A-Z]|\s*$)|\n|$)")
_KINDS = {type(None): "null", dict: "an object", str: "text", bool: "true or false", list: "a list"}


def kind_of(value: Any) -> str:
    return _KINDS.get(type(value), "a number")


@row_rule(
    "1.2",
    "Required fields",
    Severity.CRITICAL,
    Stage.MECHANICAL,
    reads=("title", "description", "start_ts", "end_ts"),
    fix="Fill in the field, or delete the row if nothing is known.",
)
def required_fields(row: Row, context: Context) -> Iterator[Flag]:
    """Profile and schedule rows need a title. History rows need a start, an end and a description.

    Bad: a history row whose end_ts is null.
    Good: a history row from 18:00 to 18:45 that says what happened.
    """
    for column in row.table.required:
        value = row.values.get(column)
        if value is None or (isinstance(value, str) and not value.strip()):
            fix, changes = _titled(row) if column == "title" else (None, ())
            yield Flag(f"{column} is {'null' if value is None else 'empty'}.", column, fix=fix, changes=changes)
        elif column == row.table.title_column and not isinstance(value, str):
            yield Flag(f"{column} is {kind_of(value)}, not text: {excerpt(as_text(value))}.", column)


def _titled(row: Row) -> tuple[str | None, tuple[Change, ...]]:
    """A title that the summary still adds to, or else the summary itself, moved."""
    summary = summary_of(row)
    sentence = _FIRST_SENTENCE.match(row.summary.strip())
    clause = re.split(r"[,;:] | - | – ", row.summary.strip(), maxsplit=1)[0]
    key = "" if format_fault(row.key, row) else " ".join(read(row.key).words).capitalize()
    offers = [(sentence[0] if sentence else "", "summary's first sentence"), (clause, "summary's opening")]
    for text, origin in (*offers, (key, "key's words")):
        title = read(text)
        is_telling = len(text) <= 80 and len(specifics(title)) > 1 and title.stems & summary.stems
        if is_telling and summary.stems - title.stems - PADDING() and (changes := edit(row, title=text)):
            return f"Use the {origin} as the title.", changes
    if not sentence:
        return None, ()
    # A schedule row needs its summary.
    if row.table is Table.PROFILE and read(sentence[0]).words == summary.words:
        return "Make the summary the title.", edit(row, title=sentence[0], summary=None)
    return "Use the summary's first sentence as the title.", edit(row, title=sentence[0])


@row_rule(
    "1.3",
    "History time order",
    Severity.CRITICAL,
    Stage.MECHANICAL,
    reads=("start_ts", "end_ts"),
    tables=(Table.HISTORY,),
    fix="Correct the start or the end.",
)
def history_order(row: Row, context: Context) -> Iterator[Flag]:
    """A history row ends after it starts, and both times can be read.

    Bad: from 16:00 to 15:00.
    Good: from 15:00 to 16:00.
    """
    return _time_order(row, context, "start_ts", "end_ts")


@row_rule(
    "5.4",
    "Schedule time order",
    Severity.CRITICAL,
    Stage.MECHANICAL,
    reads=("starts_at", "ends_at"),
    tables=(Table.SCHEDULE,),
    fix="Correct the start or the end, or clear an end that is not known.",
)
def schedule_order(row: Row, context: Context) -> Iterator[Flag]:
    """Where a schedule row has both times, the end comes after the start. A time that cannot be read fails too.

    Bad: a night shift from 22:00 to 06:00 on the same date.
    Good: from 22:00 to 06:00 on the next date.
    """
    return _time_order(row, context, "starts_at", "ends_at")


def _time_order(row: Row, context: Context, first: str, last: str) -> Iterator[Flag]:
    start, end = times_of(row, context)
    for column, moment in ((first, start), (last, end)):
        if moment is None and row.text(column).strip():
            yield Flag(f"{column} is not a time: {excerpt(row.text(column))}.", column, "unreadable")
    if start and end and (length := seconds_between(start, end)) <= 0:
        fix, changes = _reordered(row, start, end, first, last)
        problem = f"{last} ({shown(end)}) is before" if length else f"{last} is the same as"
        yield Flag(f"{problem} {first} ({shown(start)}).", last, fix=fix if changes else None, changes=changes)


def _reordered(row: Row, start: datetime, end: datetime, first: str, last: str) -> tuple[str, tuple[Change, ...]]:
    back = seconds_between(end, start)
    if not back:
        return "Clear the end, which is not known.", edit(row, **{last: None})
    stated = [pair for passage in (prose_of(row), *quotes_of(row)) for pair in ranges(passage)]
    opening, closing = (moment.hour * 60 + moment.minute for moment in (start, end))
    as_stored = any(opening in one.readings and closing in other.readings for one, other in stated)
    swapped = any(closing in one.readings and opening in other.readings for one, other in stated)
    overnight = start.date() == end.date() and start.hour >= 17 and end.hour < 10
    if back < 24 * HOUR and overnight and (as_stored or not swapped):
        return "Put the end on the next day.", edit(row, **{last: (end + timedelta(days=1)).isoformat()})
    if swapped or (not stated and back < 30 * 24 * HOUR):
        return "Swap the start and the end.", edit(row, **{first: row.values[last], last: row.values[first]})
    return "", ()


@row_rule(
    "1.4",
    "Evidence is a list",
    Severity.CRITICAL,
    Stage.MECHANICAL,
    reads=("evidence",),
    reads_logs=True,
    fix="Make the evidence a JSON array of entries, or [] if there is none.",
)
def evidence_is_a_list(row: Row, context: Context) -> Iterator[Flag]:
    """The evidence column holds a JSON array, even if an empty one. Readers of the table loop over it.

    Bad: null, or one entry with no brackets around it.
    Good: [], or [{"source": …, "content": …}].
    """
    value = row.values.get("evidence")
    if isinstance(value, list):
        return
    inner = _unwrapped(value)
    entries = inner if isinstance(inner, list) else [mended_entry(inner)] if inner else []
    kind = "broken JSON" if isinstance(inner, str) and inner.lstrip().startswith(("[", "{")) else kind_of(value)
    flag = Flag(f"evidence is {kind}, not an array.", "evidence", changes=edit(row, evidence=entries))
    yield flag if entries or row.origin.is_foreign else with_source(flag, row, context)


@row_rule(
    "1.5",
    "Tags are a list",
    Severity.HIGH,
    Stage.MECHANICAL,
    reads=("tags",),
    tables=(Table.PROFILE, Table.SCHEDULE),
    fix="Make the tags a list of words, with no null among them.",
)
def tags_are_a_list(row: Row, context: Context) -> Iterator[Flag]:
    """The tags column holds an array of text, even if an empty one.

    Bad: null, or {garden,NULL}.
    Good: {}, or {garden}.
    """
    value = row.values.get("tags")
    if isinstance(value, list):
        if odd := [tag for tag in value if not isinstance(tag, str)]:
            yield Flag(f"tags holds {kind_of(odd[0])} among its items.", "tags", changes=edit(row, tags=row.tags))
        return
    inner = _unwrapped(value)
    tags = re.findall(r"\w(?:[\w -]*\w)?", inner) if isinstance(inner, str) else inner or []
    yield Flag(f"tags is {kind_of(value)}, not an array.", "tags", changes=edit(row, tags=tags))


def _unwrapped(value: Any) -> Any:
    """The value inside text that holds JSON, as after being encoded twice."""
    if not isinstance(value, str):
        return value
    try:
        return json.loads(value)
    except (ValueError, RecursionError):
        return value.strip()
