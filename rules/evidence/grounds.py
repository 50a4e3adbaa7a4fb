"""Judging a stored row against the turns that it cites."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from rules.base.context import Context
from rules.evidence.matching import split_marker
from rules.evidence.verdicts import Checked, Verdict, check_row, quote_of
from rules.support.judge import judge
from rules.support.judgement import Judgement, Said, Support
from rules.support.meaning import is_apart
from rules.support.speakers import Speakers
from rules.support.times import judge_times
from rules.support.values import OWN_MATTER
from rules.text.english import is_english
from rules.text.words import read
from store.conversations.pointers import Pointer
from store.conversations.turns import Turn
from store.ledger.tombstones import Tombstones
from store.model.rows import Row
from store.secrets import mask

NO_GROUNDS = Judgement(Support.NOT_CHECKED, "There are no words of the user's to hold it against.")
_APART = Judgement(Support.NOT_CHECKED, "It is not in the words of its quote, and meaning needs the models.")
_MOST_ENTRIES = 12
# Tool calls may lie between a question and its answer.
_LINES_BACK = 6


def said_in(turn: Turn, context: Context) -> Said:
    """A user's turn as the judge takes it: with the assistant's turn before it, its time and its sender."""
    before, goes_on, speakers = "", False, context.kept(Speakers)
    for line in range(turn.line - 1, max(0, turn.line - _LINES_BACK), -1):
        earlier = next(context.logs.cited_turns(Pointer("convo", turn.conversation, line, None, "")), None)
        if earlier and earlier.words and earlier.actor in ("user", "assistant"):
            before = earlier.words if earlier.scope == turn.scope else ""
            goes_on = earlier.actor == "user" and not speakers.other_sender(earlier)
            break
    # A finding may quote either.
    words, before = map(context.answer("purged", lambda: Tombstones.of(context.store)).scrub, (turn.user_words, before))
    return Said(words, before, turn.time, speakers.other_sender(turn), goes_on)


def grounds(row: Row, context: Context, verdicts: Sequence[Checked]) -> dict[int, Said]:
    """What the row rests on, by evidence entry: the whole turn, or without one the quote.

    It is empty where rule 6.4 already has the fault: the log shows that the user did not say a quote.
    """
    found = {}
    for position, checked in list(enumerate(verdicts))[-_MOST_ENTRIES:]:
        entry = row.evidence[position]
        quote = quote_of(entry)
        if quote and split_marker(entry["content"])[0]:
            continue
        if checked.verdict.is_finding and checked.verdict is not Verdict.MOVED and (checked.cited or checked.found):
            return {}
        turn = checked.found or checked.cited
        # A finding quotes the turn, so it must be one that the row's readers may see.
        if turn and turn.user_words and turn.scope.audience == row.scope.audience:
            said = said_in(turn, context)
            found[position] = replace(said, words=_around(said.words, quote.text if quote else ""))
        elif quote and not quote.is_a_note and not (row.origin.is_foreign and row.title in quote.text):
            found[position] = Said(quote.text, time=checked.remembered.said_at if checked.remembered else None)
    return found


def _around(words: str, quote: str) -> str:
    """Only so much of a text is read, so of a very long turn take the part with the quote."""
    if len(words) <= 3000:
        return words
    # Half a secret is not recognised.
    words = mask(words)
    start = max(0, words.casefold().find(quote[:40].casefold()) - 1500)
    return words[start : start + 3000]


def _has_nothing_to_compare(row: Row) -> bool:
    """Its quotes have a matter of their own, and words alone cannot tell whether it is the row's."""
    quotes = [read(each) for each in row.quotes]
    have_a_matter = bool(quotes) and all(len(each.stems) >= OWN_MATTER for each in quotes)
    return have_a_matter and is_apart(prose := read(row.prose), *quotes) and is_english(prose)


def judge_row(row: Row, context: Context, said: Mapping[int, Said] | None = None) -> Judgement:
    """The gravest of the judgements on its times, title and summary. `corrected` holds new values by column."""
    if not context.models.can_judge_support and _has_nothing_to_compare(row):
        return _APART
    if said is None:
        return context.answer(
            ("support", row.id, row.digest),
            lambda: judge_row(row, context, grounds(row, context, check_row(row, context))),
        )
    turns = list(said.values())
    if not turns:
        return NO_GROUNDS
    columns = {name: row.text(name) for name in (row.table.title_column, "summary")}
    answer = judge("\n".join(columns.values()), turns, context, context.kept(Speakers).user)
    field = next((name for name, text in columns.items() if answer.sentence and answer.sentence in text), None)
    corrected = {}
    if answer.corrected:
        title, *rest = answer.corrected[0][1].split("\n", row.title.count("\n") + 1)
        mended = zip(columns, (title, *rest), strict=False) if "\n" not in row.title else ()
        corrected = {name: text for name, text in mended if text != columns[name]}
    answer = replace(answer, field=field or row.table.title_column, corrected=tuple(corrected.items()))
    own = [each for each in turns if not each.other_sender] or turns
    if answer.is_unrelated or (times := judge_times(row, own, context.zone)) is None:
        return answer
    if times.is_fault and answer.corrected:
        # A wrong day or time often stands in the text as well, and is one fault.
        return replace(times, written=answer.written, corrected=times.corrected and times.corrected + answer.corrected)
    # What the turn shows in its own words comes before a time, and a time before a model's opinion.
    return answer if answer.is_fault and (answer.spoken or not times.is_fault) else times
