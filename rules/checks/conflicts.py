"""A row against what came after it, and against the rows that cannot be true beside it.

Between two rows, it is X7 where the newer one tells of a change, and otherwise X8.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any

from rules.base.context import Context
from rules.base.finding import Flag, Severity
from rules.base.row_kinds import RECORDS, is_a_record
from rules.base.rule import Stage, row_rule
from rules.checks.contradictions import no_contradiction, words
from rules.checks.noise import machine_noise
from rules.checks.placeholders import placeholder
from rules.checks.shared.fixes import edit
from rules.checks.shared.reading import is_recurring, times_of
from rules.checks.support import true_to_what_was_said
from rules.conflicts.judge import SURE
from rules.conflicts.later import Later, Overturn, happenings, overturns, said_after, ticked_later, turns_after
from rules.conflicts.rivals import Conflict, conflicts_under, rivals, sentences_of
from rules.conflicts.sentence import names_a_day_or_time
from rules.duplicates.candidates.survey import people_of, wordings
from rules.duplicates.differences import Differences
from rules.duplicates.reading.place import is_a_claim, is_about_a_person
from rules.evidence.grounds import judge_row
from rules.evidence.matching import split_marker
from rules.evidence.user_turns import UserTurns
from rules.evidence.when_said import known_since
from rules.support.judgement import Said
from rules.support.times import judge_times
from rules.text.dates import dates
from rules.text.words import read
from store.base.wording import excerpt
from store.conversations.logs import row_pointers
from store.ledger.changes import Change, Delete
from store.model.rows import Row
from store.model.tables import PROSE_COLUMNS, TIME_COLUMNS, Table

_READS = (*PROSE_COLUMNS, *TIME_COLUMNS)
_NEEDS = (rivals, happenings, turns_after, words)
_GRAVER = (placeholder, machine_noise, true_to_what_was_said)
_MOST_RELATED = 3
# What is said this long after an appointment is about another one.
_AFTERWARDS = timedelta(days=2)
# The value that a change leaves behind.
_OLD_VALUE = re.compile(
    r"\bfrom (?!now\b).{1,40}?(?= to\b)|\b(?:instead of|rather than|not) [^,.;]{1,30}|\b\w+day['’]s\b", re.I
)
_RETIRE_OR_UPDATE = "Retire the row, or update it to what is true now."


def _conflicts(row: Row, context: Context) -> list[Conflict]:
    return [each for own in wordings.of(row, context) for each in conflicts_under(own.data, context)]


def _is_overturn(conflict: Conflict, context: Context) -> bool:
    old, new = (sentences_of(row, context)[0] for row in conflict.rows)
    return bool(conflict.older) and new.is_news and not old.is_news


def _is_reported(rows: Sequence[Row], context: Context) -> bool:
    """One fault gives one finding. A row that misreports the user is at odds with others for that reason."""
    ids = {row.id for row in rows}
    across = (row for row in rows if no_contradiction.finds(row, context))
    flags = (flag for row in across if no_contradiction.check_row for flag in no_contradiction.check_row(row, context))
    return any(ids.intersection(flag.related) for flag in flags) or any(
        rule.finds(row, context) for row in rows for rule in _GRAVER
    )


def _dated(text: str, time: datetime | None, context: Context) -> str:
    day = time and time.astimezone(context.zone)
    return f"{excerpt(text, 110)} ({f'{day.day} {day:%b %Y}' if day else 'undated'})"


def _conflict_flags(row: Row, context: Context, *, overturned: bool) -> Iterator[Flag]:
    found = [each for each in _conflicts(row, context) if each.rows[0].id == row.id]
    found = [each for each in found if not _is_reported(each.rows, context)]
    if not found or _is_overturn(found[0], context) != overturned:
        return
    conflict, verdict = found[0], found[0].verdict
    first, second = (_dated(side.row.title, side.said_at, context) for side in conflict.sides)
    other = conflict.rows[1]
    if overturned:
        message = f"{first} is overturned by the newer {other.name}: {second}."
    else:
        why = "" if verdict.score else f": {verdict.reasons[0]}"
        can = "may not" if conflict.is_doubtful else "cannot"
        message = f"{first} and {other.name}, {second}, {can} both be true{why}."
    differing = Differences.of(conflict.rows, context.settings.lens)
    yield Flag(
        message,
        row.table.title_column,
        certainty="doubtful" if conflict.is_doubtful else "likely",
        related=tuple(each.rows[1].id for each in found[:_MOST_RELATED] if each.is_doubtful == conflict.is_doubtful),
        fix=f"Retire the older row, {row.name}, or keep both under Duplicates." if conflict.older else None,
        changes=conflict.older.retire if conflict.older else (),
        model=verdict.model,
        score=verdict.score if verdict.model else None,
        marks=tuple(word for each in conflict.rows for word in differing.words(context.settings.lens.text(each.title))),
    )


@row_rule(
    "X8",
    "Rows conflict",
    Severity.HIGH,
    Stage.DUPLICATES,
    source="extension",
    about_truth=True,
    reads=_READS,
    needs=_NEEDS,
    mutual=True,
    not_for=RECORDS,
    without_models="conflicts in other words were not looked for",
    fix="Find out which is true now and retire the other, or keep both under Duplicates.",
)
def rows_conflict(row: Row, context: Context) -> Iterator[Flag]:
    """No two rows rule each other out, by a number, a name, a denial or their meaning. The finding stands on the older
    row, where their dates are known, and its ready fix retires that row.

    Bad: "Is divorced" beside "Has a husband".
    Good: "Plays the viola" beside "Plays the violin".
    """
    return _conflict_flags(row, context, overturned=False)


@row_rule(
    "X7",
    "Overturned later",
    Severity.MEDIUM,
    Stage.DUPLICATES,
    source="extension",
    about_truth=True,
    reads=(*_READS, "evidence"),
    tables=(Table.PROFILE, Table.SCHEDULE),
    needs=_NEEDS,
    without_models="only changes told in the row's own words were looked for",
    fix=_RETIRE_OR_UPDATE,
)
def overturned_later(row: Row, context: Context) -> Iterator[Flag]:
    """Nothing that the user said later, and no newer row, says that the row's matter has ended or changed. A ticked
    checkbox overturns an open one. The ready fix updates the row where the turn gives the new day, time or amount,
    and otherwise retires it.

    Bad: "Owns a scooter", and a month later "sold the scooter".
    Good: the same row, and a month later "sold the old sofa".
    """
    if ticked := ticked_later(row, context):
        first, second = (_dated(each.title, known_since(each, context), context) for each in (row, ticked))
        message = f"{first} is open here, and ticked in {ticked.name}: {second}."
        yield Flag(message, "title", related=(ticked.id,), changes=_retire(row), fix="Retire the open one.")
    elif not (is_a_record(row) or row.context.ticked):
        flags = list(_conflict_flags(row, context, overturned=True))
        if not any(not each.is_doubtful and each.rows[0].id == row.id for each in _conflicts(row, context)):
            flags += _later_flags(row, context)
        yield from sorted(flags, key=lambda flag: flag.certainty == "doubtful")[:1]


def _retire(row: Row) -> tuple[Change, ...]:
    return (Delete(row.id, reason="retired: it was overturned later"),)


def _later_flags(row: Row, context: Context) -> Iterator[Flag]:
    if (row.context.path and not is_a_claim(row)) or not (later := said_after(row, context)):
        return
    since, end = known_since(row, context), next(filter(None, reversed(times_of(row, context))), None)
    if end and not is_recurring(row):
        later = [each for each in later if not (each.time and each.time - _AFTERWARDS > end)]
    # The graver rules have asked the models already, so they are the cheaper test.
    if not later or _is_reported([row], context):
        return
    if not (found := sorted(overturns(row, later, context), key=lambda each: -each.chance)):
        return
    if since is None and (source := context.kept(UserTurns).source_of(row)) and source.may_support:
        since = source.spoken.time
        found = [each for each in found if not (each.by.spoken and each.by.spoken.order <= source.spoken.order)]
    for each in found:
        if not _has_its_own_row(each.by, row, context) and (flag := _flag(row, since, each, later, context)):
            yield flag


def _has_its_own_row(later: Later, row: Row, context: Context) -> bool:
    """A row made of it is already held against this one, or a person has kept both."""
    if later.row:
        return _is_reported((row, later.row), context)
    wording = people_of(context).wording(row)
    sure = [entry.data for entry in rivals.find(wording, context) if entry.data.verdict.is_borne_out]
    cited = {(p.conversation, p.line) for each in sure for other in each.rows(context) for p in row_pointers(other)}
    return bool(later.spoken and (later.spoken.conversation, later.spoken.line) in cited)


def _flag(row: Row, since: datetime | None, found: Overturn, later: list[Later], context: Context) -> Flag | None:
    by, cue = found.by, found.compared.cue
    is_ended = bool(by.sentence.denials and not by.sentence.is_lasting) or bool(cue and cue.ending > cue.moving)
    said = Said(by.sentence.text if is_ended else _OLD_VALUE.sub("", by.sentence.text), time=by.time)
    is_sure = found.chance >= context.settings.threshold(SURE) and not _is_restored(found, later, context)
    # Notes tell of the same projects every day, and the judge was fitted to statements about a person.
    if by.row and by.row.is_note:
        is_sure = is_sure and is_about_a_person(row, people_of(context).names)
    if times_of(row, context)[0] and names_a_day_or_time(read(said.words)):
        differs = judge_times(row, [said], context.zone)
        if not (differs or is_ended):
            # The row already has the new time.
            return None
        # It may be another appointment that was cancelled.
        is_sure = is_sure and not (differs and is_ended and dates(read(said.words)))
    values = {} if is_ended else _updated(row, said, context)
    if values and by.spoken:
        values["evidence"] = [*map(_superseded, row.evidence), by.spoken.entry(context)]
    is_moved = row.table is Table.SCHEDULE and not is_ended
    text = by.spoken.text if by.spoken else by.row.title if by.row else ""
    lead = f" after {excerpt(by.spoken.lead)}" if by.spoken and by.spoken.text != by.sentence.text else ""
    where = by.row.name if by.row else f"what the user said{lead}"
    place = f", {by.spoken.conversation[:20]} line {by.spoken.line}" if by.spoken else ""
    return Flag(
        f"{_dated(row.title, since, context)} {'is' if is_sure else 'may be'} overturned by {where}: "
        f"{_dated(text, by.time, context)[:-1]}{place}).",
        "starts_at" if is_moved else "title",
        certainty="likely" if is_sure else "doubtful",
        related=(by.row.id,) if by.row else (),
        fix="Update the row to what the user said later, or retire it." if values or is_moved else None,
        changes=edit(row, **values) if values else () if is_moved else _retire(row),
        model=found.model,
        score=found.chance if found.model else None,
    )


def _is_restored(found: Overturn, later: list[Later], context: Context) -> bool:
    """The user went back on the change."""
    after = [each.sentence.text for each in later if each.time and found.by.time and each.time > found.by.time]
    pairs = [(text, found.compared.claim) for text in after]
    return bool(pairs) and context.models.can_entail and context.models.entail(pairs)[:, 1].max() > 0.8


def _updated(row: Row, said: Said, context: Context) -> dict[str, Any]:
    """The values that the words determine. A day and a time are corrected one after the other."""
    values: dict[str, Any] = {}
    for _ in range(3):
        if not (corrected := judge_row(replace(row, values={**row.values, **values}), context, {0: said}).corrected):
            break
        values.update(corrected)
    return values


def _superseded(entry: Any) -> Any:
    content = entry.get("content") if isinstance(entry, dict) else None
    return (
        entry | {"content": f"[superseded] {content}"}
        if isinstance(content, str) and not split_marker(content)[0]
        else entry
    )
