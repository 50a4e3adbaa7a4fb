"""A row against its own evidence: spin, dropped conditions, and entries that contradict each other."""

from collections.abc import Iterator, Sequence
from itertools import combinations

from rules.base.context import Context
from rules.base.finding import Flag, Severity
from rules.base.rule import Stage, row_rule
from rules.base.thresholds import threshold
from rules.checks.shared.fixes import noting, own_words
from rules.checks.shared.likeness import Opinion, brightening, contradiction, likeness, prepare_texts
from rules.checks.shared.reading import SUPERSEDED, prose_of, quotes_of, summary_of, title_of
from rules.text import tone
from rules.text.disagreement import Sides, denies_the_event, differing_endings, disagreement, is_settled_by_words
from rules.text.english import is_english
from rules.text.lists import word_list
from rules.text.phrases import Phrases
from rules.text.words import Passage, read, word_set
from store.base.wording import excerpt, listed
from store.model.rows import Row
from store.model.tables import Table

BRIGHTER = threshold("summary_brightening", 0.15, "3.3: how much more cheerful than its quote a summary may be")
CONTRADICTS = threshold("contradiction_chance", 0.95, "6.6: how sure the entailment model must be of a contradiction")

# The less like its quote a summary is, the smaller the share of the threshold by which it may be brighter.
_WITHOUT_A_GLOSS = ((0.5, 1.25), (0.25, 0.5))
# Two words of one kind, such as two breeds, lie between these. Closer ones are synonyms.
_OF_ONE_KIND = (0.25, 0.7)

_REFUSING = word_set(word_list("evidence.refusing"))
_CONDITION = Phrases(word_list("evidence.condition"))
_NO_CONDITION = Phrases(word_list("evidence.no_condition"))
_KEEPS_A_CONDITION = Phrases(word_list("evidence.keeps_a_condition"))
_ACKNOWLEDGES_A_CHANGE = Phrases(word_list("evidence.acknowledges_a_change"))


def _quoted(words: list[str]) -> str:
    return listed((excerpt(word, 30) for word in words[:3]), 3)


def _compared(row: Row) -> tuple[Passage, Passage, Passage] | None:
    """The whole row, its summary or description, and all that the user said."""
    written = title_of(row) if row.table is Table.HISTORY else summary_of(row)
    if not written.words or not (quotes := quotes_of(row)):
        return None
    return prose_of(row), written, quotes[0] if len(quotes) == 1 else read("\n".join(each.text for each in quotes))


def _is_reworded(written: Passage, said: Passage) -> bool:
    """A faithful summary mostly reuses the user's words."""
    return 2 * len(written.stems - said.stems) > len(written.stems)


def _texts_to_weigh(row: Row) -> tuple[str, ...]:
    """What was said and what was written, if a summary is in other words and has no dark ones."""
    if row.table is Table.HISTORY or not (texts := _compared(row)):
        return ()
    prose, written, said = texts
    is_suspect = _is_reworded(written, said) and not (tone.distress(prose) or tone.trouble(prose))
    return (said.text, written.text) if is_suspect and is_english(said) else ()


def _prepare(rows: Sequence[Row], context: Context) -> None:
    prepare_texts(rows, context, _texts_to_weigh)


def _brightened(row: Row, written: Passage, said: Passage, context: Context) -> Flag | None:
    """Without a soothing word, it also has to be far from the quote in meaning."""
    texts = _texts_to_weigh(row)
    opinion = brightening(context, *texts) if texts else None
    least = context.settings.threshold(BRIGHTER)
    if opinion is None or opinion.score < least / 2:
        return None
    gloss = tone.spin(written, said) or list(filter(None, [tone.understatement(written, said)]))
    if gloss and opinion.score >= least:
        return opinion.supporting(Flag(f"With {_quoted(gloss)}, it is brighter than {excerpt(said.text)}.", "summary"))
    # A taste for one thing is faithful to a complaint about another.
    like = likeness(context, *texts) if title_of(row).vocabulary.isdisjoint(_REFUSING) else None
    if like and any(like.score < most and opinion.score >= least * times for most, times in _WITHOUT_A_GLOSS):
        return opinion.supporting(Flag(f"It is brighter than {excerpt(said.text)}, and far from it.", "summary"))
    return None


@row_rule(
    "3.3",
    "Faithful summary",
    Severity.HIGH,
    Stage.JUDGEMENT,
    reads=("title", "summary", "description", "evidence"),
    prepare=_prepare,
    fix="Rewrite it to say what the user said, as strongly as they said it and no more.",
)
def no_editorialising(row: Row, context: Context) -> Iterator[Flag]:
    """A summary keeps the user's meaning and tone. It does not soften, cheer up, pass judgement or turn a passing
    thought into a decision. A row with no quote cannot be compared.

    Bad: "Exploring new directions at work", for "I think they're about to sack me".
    Good: "Expects to be sacked".
    """
    if not (texts := _compared(row)):
        return
    prose, written, said = texts
    column = "description" if row.table is Table.HISTORY else "summary"
    if problem := _softened(prose, written, said) or _slanted(prose, said):
        if is_english(said) and is_english(prose):
            yield Flag(problem, column, certainty="likely")
    elif context.models.tier != "none" and (flag := _brightened(row, written, said, context)):
        yield flag


def _softened(prose: Passage, written: Passage, said: Passage) -> str | None:
    strong = tone.distress(said)
    felt = strong or tone.trouble(said)
    if not (felt or tone.has_much_spin(prose)) or not _is_reworded(written, said):
        return None
    kept = tone.distress(prose) or (tone.trouble(prose) and not (strong and tone.understatement(prose, said)))
    if kept and felt:
        return None
    gloss = tone.spin(prose, said)
    if felt and gloss and (strong or len(gloss) > 1 or len(felt) > 1):
        return f"The user said {_quoted(felt)}; the row says {_quoted(gloss)} instead."
    more = strong or (felt if tone.emphasis(said) else [])
    if more and (less := tone.understatement(written, said)):
        return f"The user said {_quoted(more)}; the row plays it down as {excerpt(less)}."
    # "Will not eat olives" is faithful to "I hate olives".
    is_unrelated = 4 * len(written.stems & said.stems) <= len(written.stems) and prose.vocabulary.isdisjoint(_REFUSING)
    if len(strong) > 1 or (is_unrelated and any(map(tone.is_meant, strong))):
        return f"The user said {_quoted(strong)}, and nothing of that feeling is left in the row."
    return f"{_quoted(gloss)} put a gloss on it that the user did not." if len(gloss) > 2 else None


def _slanted(prose: Passage, said: Passage) -> str | None:
    if verdict := tone.judgement(prose, said):
        return f"{excerpt(verdict)} is the writer's opinion, and not something that the user said."
    if sides := tone.hardened(prose, said) or tone.exaggeration(prose, said):
        return f"The user said {excerpt(sides[0])}; the row makes it {excerpt(sides[1])}."
    return None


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
    return list(combinations({quote.text: quote for quote in quotes_of(row)}.values(), 2))


def _prepare_pairs(rows: Sequence[Row], context: Context) -> None:
    if context.models.tier == "full":
        for one, other in (pair for row in rows for pair in _unmarked_pairs(row)):
            _entailed_conflict(one, other, context)


def _entailed_conflict(one: Passage, other: Passage, context: Context) -> Opinion | None:
    if context.models.tier != "full" or not _are_english(one, other) or is_settled_by_words(one, other):
        return None
    opinion = contradiction(context, one.text, other.text)
    return opinion if opinion and opinion.score >= context.settings.threshold(CONTRADICTS) else None


def _rival_values(row: Row, one: Passage, other: Passage, context: Context) -> tuple[Sides, Opinion] | None:
    """One sentence with two endings of one kind, of which the row keeps only one."""
    sides = differing_endings(one, other) if context.models.tier != "none" and _are_english(one, other) else None
    if not sides or sum(bool(read(side).stems & prose_of(row).stems) for side in sides) != 1:
        return None
    like = likeness(context, *sides)
    return (sides, like) if like and _OF_ONE_KIND[0] <= like.score <= _OF_ONE_KIND[1] else None


def _are_english(*passages: Passage) -> bool:
    return all(map(is_english, passages))


@row_rule(
    "6.6",
    "Evidence agrees",
    Severity.MEDIUM,
    Stage.JUDGEMENT,
    source="1.1",
    reads=("evidence", "summary"),
    prepare=_prepare_pairs,
    fix="Find out which holds, and start the other quote with [superseded], or remove it.",
)
def evidence_agrees(row: Row, context: Context) -> Iterator[Flag]:
    """A row's quotes do not contradict each other, unless the old one is marked, or the summary tells of the change.

    Bad: "my rent is 700" and "my rent is 850".
    Good: "[superseded] my rent is 700" and "my rent is 850".
    """
    for one, other in _unmarked_pairs(row):
        pair = f"{excerpt(one.text, 50)} and {excerpt(other.text, 50)}"
        sides = disagreement(one, other, prose_of(row)) if _are_english(one, other) else None
        if not sides and row.table is Table.HISTORY and denies_the_event(one, other):
            yield Flag(f"Of {pair}, one says that it did not happen.", "evidence", certainty="likely")
        elif sides:
            message = f"{excerpt(sides[0], 30)} against {excerpt(sides[1], 30)}, in {pair}."
            yield Flag(message, "evidence", certainty="likely")
        elif rivals := _rival_values(row, one, other, context):
            (first, second), like = rivals
            yield like.supporting(Flag(f"{excerpt(first, 30)} against {excerpt(second, 30)}, in {pair}.", "evidence"))
        elif opinion := _entailed_conflict(one, other, context):
            yield opinion.supporting(Flag(f"{pair} contradict each other.", "evidence"))
        else:
            continue
        return
