"""A row against the words that it cites."""

from collections.abc import Iterator

from rules.base.context import Context
from rules.base.finding import Flag, Severity
from rules.base.row_kinds import RowKind
from rules.base.rule import Stage, row_rule
from rules.checks.clarity import description_specificity
from rules.checks.noise import machine_noise
from rules.checks.placeholders import placeholder
from rules.checks.planted import planted_instruction
from rules.checks.precision import no_invented_precision
from rules.checks.shared.fixes import edit
from rules.checks.tone import no_editorialising
from rules.evidence.grounds import judge_row
from rules.support.judgement import Judgement, Kind
from store.model.rows import Row

_ADVICE = {
    Kind.CONTRADICTED: "Correct it to what the user said.",
    Kind.OTHER_PERSON: "Say whom it is about, or delete it.",
    Kind.NOT_ASSERTED: "Delete it, or say that it was only a question, a wish or a plan.",
    Kind.OTHER_LANGUAGE: "Check it against the user's words, and write it in their language.",
}


@row_rule(
    "X6",
    "True to what was said",
    Severity.HIGH,
    Stage.JUDGEMENT,
    source="extension",
    reads=("title", "summary", "description", "starts_at", "ends_at", "start_ts", "end_ts", "timezone", "evidence"),
    about_truth=True,
    yields_to=(planted_instruction, machine_noise, placeholder),
    reads_logs=True,
    without_models="numbers, dates, times, speakers and plain grammar were compared, but meaning needs the models",
    not_for=[RowKind.UNCITED],
    fix="Cite the turn in which the user says it, or cut the row down to what they said.",
)
def true_to_what_was_said(row: Row, context: Context) -> Iterator[Flag]:
    """A row says what the user said in the turns that it cites, or without logs in its quotes.

    The finding's kind is contradicted (a negation, number, name, date or time), other_person, not_asserted (a
    question, wish, hypothetical, role-play, joke or plan that fell through), unsupported or other_language. Values
    and speakers are compared exactly. Meaning is judged by a model, and so is not checked under --models none.

    Bad: "Drinks alcohol", from "I don't drink alcohol".
    Good: "Does not drink alcohol".
    """
    answer = judge_row(row, context)
    if answer.kind is None or _is_another_rules(answer, row, context):
        return
    changes = edit(row, **dict(answer.corrected)) if answer.corrected else ()
    yield Flag(
        answer.reason,
        answer.field,
        certainty="likely" if answer.is_fault else "doubtful",
        fix=_ADVICE.get(answer.kind),
        changes=changes,
        model=answer.model,
        score=answer.confidence,
        kind=answer.kind.value,
        marks=(*answer.written, *answer.spoken),
    )


def _is_another_rules(answer: Judgement, row: Row, context: Context) -> bool:
    """One fault gives one finding. Spin, vagueness and an over-exact time are unsupported too, and have their rules."""
    if answer.field == "starts_at":
        closer = [] if answer.corrected else [no_invented_precision]
    else:
        closer = [] if answer.is_plain_fault else [description_specificity, no_editorialising]
    return any(rule.finds(row, context) for rule in closer)
