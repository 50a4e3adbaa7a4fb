"""A row against its own evidence: dropped conditions, and entries that contradict each other."""

from collections.abc import Iterator
from itertools import combinations

from rules.base.context import Context
from rules.base.finding import Flag, Severity
from rules.base.row_kinds import RowKind
from rules.base.rule import Stage, row_rule
from rules.base.thresholds import threshold
from rules.checks.shared.fixes import noting, own_words
from rules.checks.shared.likeness import ModelScore, contradiction
from rules.checks.shared.reading import SUPERSEDED, prose_of, quotes_of, summary_of
from rules.text.disagreement import can_be_compared, differing_values, misleads_entailment
from rules.text.english import is_english
from rules.text.lists import word_list
from rules.text.phrases import Phrases
from rules.text.words import Passage, read
from store.base.wording import excerpt
from store.model.rows import Row
from store.model.tables import Table

CONTRADICTS = threshold("contradiction_chance", 0.8, "6.6: how sure of a contradiction entailment must be, both ways")

_CONDITION = Phrases(word_list("evidence.condition"))
_NO_CONDITION = Phrases(word_list("evidence.no_condition"))
_KEEPS_A_CONDITION = Phrases(word_list("evidence.keeps_a_condition"))
_ACKNOWLEDGES_A_CHANGE = Phrases(word_list("evidence.acknowledges_a_change"))


@row_rule(
    "3.5",
    "Conditions stated",
    Severity.MEDIUM,
    Stage.JUDGEMENT,
    source="1.1",
    reads=("title", "summary", "starts_at", "ends_at", "evidence"),
    tables=(Table.SCHEDULE,),
    fix="Say in the summary what it is, and on what it depends.",
)
def conditions_stated(row: Row, context: Context) -> Iterator[Flag]:
    """A dated schedule row has a summary, and a row that depends on something says so there.

    Bad: "Picnic at noon", for "picnic at noon unless it rains".
    Good: "Picnic at noon; off if it rains".
    """
    summary = summary_of(row)
    if not summary.text.strip() and (row.text("starts_at").strip() or row.text("ends_at").strip()):
        note = next((own_words(quote.text) for quote in reversed(quotes_of(row))), None)
        fix = "Use the user's own words as the summary." if note else None
        yield Flag("It has a date and no summary.", "summary", fix=fix, changes=noting(row, note))
        return
    sentences = (each for text in quotes_of(row) if _CONDITION.search(text) for each in text.sentences())
    for sentence, clause in ((each, clause) for each in sentences for clause in each.clauses()):
        if (cue := _CONDITION.search(clause)) and not _NO_CONDITION.search(clause):
            condition = read(clause.folded[cue.start() :] if clause.folded[cue.end() :].strip() else clause.folded)
            terms = read(clause.folded[cue.end() :]).stems
            is_kept = _KEEPS_A_CONDITION.search(summary) or ("only" in summary.vocabulary and terms & summary.stems)
            if not is_kept and is_english(summary):
                note = own_words(sentence.text) if _KEEPS_A_CONDITION.search(sentence) else None
                message = f"The summary leaves out the condition {excerpt(condition.text)}."
                fix = f"Add to the summary: {note}" if note else None
                yield Flag(message, "summary", certainty="likely", fix=fix, changes=noting(row, note))
            return


def _unmarked_pairs(row: Row) -> list[tuple[Passage, Passage]]:
    if len(row.evidence) < 2 or SUPERSEDED.search(prose_of(row)) or _ACKNOWLEDGES_A_CHANGE.search(prose_of(row)):
        return []
    pairs = combinations({quote.text: quote for quote in quotes_of(row) if is_english(quote)}.values(), 2)
    return [pair for pair in pairs if can_be_compared(*pair)]


def _entailed_conflict(row: Row, one: Passage, other: Passage, context: Context) -> ModelScore | None:
    # A history row's quotes tell of one event, so two times cannot be two facts.
    is_misled = row.table is not Table.HISTORY and misleads_entailment(one, other)
    opinion = None if is_misled else contradiction(context, one.text, other.text)
    return opinion if opinion and opinion.score >= context.settings.threshold(CONTRADICTS) else None


@row_rule(
    "6.6",
    "Evidence agrees",
    Severity.MEDIUM,
    Stage.JUDGEMENT,
    source="1.1",
    reads=("evidence", "summary"),
    about_truth=True,
    without_models="only days, times and amounts were compared, as meaning needs the models",
    not_for=[RowKind.UNCITED],
    fix="Find out which holds, and start the other quote with [superseded], or remove it.",
)
def evidence_agrees(row: Row, context: Context) -> Iterator[Flag]:
    """A row's quotes do not contradict each other, unless the old one is marked, or the summary tells of the change.
    Without models, only their days, times and amounts are compared.

    Bad: "my rent is 700" and "my rent is 850".
    Good: "[superseded] my rent is 700" and "my rent is 850".
    """
    for one, other in _unmarked_pairs(row):
        pair = f"{excerpt(one.text, 50)} and {excerpt(other.text, 50)}"
        if sides := differing_values(one, other, prose_of(row)):
            message = f"{excerpt(sides[0], 30)} against {excerpt(sides[1], 30)}, in {pair}."
            yield Flag(message, "evidence", certainty="likely")
        elif opinion := _entailed_conflict(row, one, other, context):
            yield opinion.supporting(Flag(f"{pair} contradict each other.", "evidence"))
        else:
            continue
        return
