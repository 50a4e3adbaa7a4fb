"""Finding the turn behind a row that cites none. Rule 6.1 offers it for the three tables, and X13 for the rest."""

from collections.abc import Iterator
from dataclasses import replace

from rules.base.context import Context
from rules.base.finding import Flag, Severity
from rules.base.row_kinds import RECORDS
from rules.base.rule import Stage, row_rule
from rules.checks.noise import machine_noise
from rules.checks.placeholders import placeholder
from rules.checks.shared.fixes import edit
from rules.duplicates.reading.place import is_a_claim
from rules.evidence.user_turns import UserTurns
from rules.support.judgement import Kind
from store.base.wording import excerpt
from store.conversations.logs import row_pointers
from store.model.rows import Row


def _no_logs(context: Context) -> str | None:
    return None if context.kept(_has_logs) else "there are no conversation logs; name a folder with --sessions"


def _has_logs(context: Context) -> bool:
    return bool(context.logs.ids())


def with_source(flag: Flag, row: Row, context: Context) -> Flag:
    """The flag, with what the logs say of the row, and the fix that cites the turn if one supports it."""
    if _no_logs(context):
        return flag
    source = context.kept(UserTurns).source_of(row)
    if source and source.may_support and not source.supports:
        nearest = excerpt(source.spoken.text.rstrip("."), 110)
        return replace(flag, message=f"{flag.message} No turn in the logs clearly supports it. Nearest: {nearest}.")
    if source is None or not source.supports:
        is_denied = bool(source and source.judgement.is_plain_fault and source.judgement.kind is not Kind.UNSUPPORTED)
        why = f" {source.judgement.reason}" if source and is_denied else ""
        return replace(flag, message=f"{flag.message} No turn in the logs supports it.{why}", about_truth=is_denied)
    spoken, judgement = source
    day = spoken.time and spoken.time.astimezone(context.zone)
    when = f" on {day.day} {day:%b %Y}" if day else ""
    return replace(
        flag,
        message=f"{flag.message} The user said{when}: {excerpt(spoken.text.rstrip('.'), 110)}.",
        fix=f"Cite that turn, line {spoken.line} of {excerpt(spoken.conversation, 40)}.",
        changes=edit(row, evidence=[*row.evidence, spoken.entry(context)]),
        model=judgement.model,
        score=judgement.confidence,
    )


def _wants_a_source(row: Row) -> bool:
    """Of a structured file, only what a person might have said."""
    is_uncited = row.origin.is_foreign and row.title.strip() and not any(row_pointers(row))
    return bool(is_uncited) and (not row.context.path or is_a_claim(row))


@row_rule(
    "X13",
    "Source in the logs",
    Severity.LOW,
    Stage.EVIDENCE,
    source="extension",
    reads=("evidence", "title", "summary"),
    unavailable=_no_logs,
    not_for=RECORDS,
    yields_to=(machine_noise, placeholder),
    without_models="only turns in the row's own words were looked for",
    fix="Delete the row if the user never said it. Its conversation may also be missing from the logs.",
)
def source_in_the_logs(row: Row, context: Context) -> Iterator[Flag]:
    """Another tool's memory seldom points at a conversation. Where there are logs, this finds the turn that supports
    it, and its ready fix cites that turn. It is also a finding if the nearest turn says otherwise. A memory of which
    the logs say nothing is only listed as doubtful, since logs get pruned.

    Bad: "Keeps bees" from mem0, when the user says "I keep two hives" in the logs.
    Good: the same row, citing that line.
    """
    if _wants_a_source(row):
        flag = with_source(Flag("It cites no conversation.", "evidence", certainty="likely"), row, context)
        # A Markdown list has no place for a source, so there the offer of one is no fault.
        is_offered = flag.changes and not (row.context.path and row.origin.format in ("markdown", "letta"))
        yield flag if is_offered or flag.about_truth else replace(flag, certainty="doubtful")
