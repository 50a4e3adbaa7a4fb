"""Rules that hold each evidence entry against the conversation that it cites."""

from collections.abc import Iterator
from typing import Any

from rules.base.context import Context
from rules.base.finding import Certainty, Flag, Severity
from rules.base.row_kinds import RowKind
from rules.base.rule import Stage, row_rule
from rules.evidence.matching import split_marker
from rules.evidence.paraphrase import SHORT_TURN, Closeness, nearest_passage, shares_a_subject
from rules.evidence.verdicts import Checked, Verdict, check_row, quote_of
from store.base.jsontext import as_text, digest, is_encodable
from store.base.wording import excerpt
from store.ledger.changes import Edit
from store.ledger.tombstones import Tombstones
from store.model.provenance import EXTRACTION_FORMAT
from store.model.rows import Row
from store.secrets import MASK, find_secrets

_LONGEST_TAKEN = 600
_ADVICE = {
    Verdict.WRONG_SPEAKER: "Cite a turn in which the user says it, or delete the row if they never did.",
    Verdict.INJECTED: "Cite the turn in which the user first said it, or delete the row: it only repeats a memory.",
}


def _no_logs(context: Context) -> str | None:
    reason = context.logs.why_unavailable()
    if reason and context.settings.sessions:
        context.notify(f"Evidence is not checked: {reason}.")
    for problem in context.logs.problems()[:5]:
        context.notify(f"Conversation logs: {problem}.")
    return reason


def _mended(row: Row, name: str, values: dict[int, str], reason: str) -> list[Edit]:
    """Every flag of a row carries all of the row's mends, so that taking one does not undo another."""
    entries = [{**entry, name: values[at]} if at in values else entry for at, entry in enumerate(row.evidence)]
    return [Edit(row.id, {"evidence": entries}, reason)]


def _subject(entry: Any) -> str:
    return digest([entry.get("source"), entry.get("content")])


def _name(row: Row, position: int) -> str:
    return f"Evidence {position + 1}" if len(row.evidence) > 1 else "The evidence"


@row_rule(
    "6.3",
    "Evidence is a quote",
    Severity.MEDIUM,
    Stage.EVIDENCE,
    reads=["evidence"],
    fix="Put the user's own words in the entry's content.",
    not_for=[RowKind.OTHER_TOOL],
)
def evidence_is_a_quote(row: Row, context: Context) -> Iterator[Flag]:
    """Each evidence entry holds the user's own words, so that it can be read without the log.

    Benchmark 1.1 also accepts a close paraphrase: nearly all its words are the user's, and no number, date, name
    or negation differs. Without logs, only missing content and notes about the user are found.

    Bad: content "User mentioned a hobby", where the user wrote "I keep two hives".
    Good: content "I keep two hives".
    """
    faults = {
        position: (fault, checked)
        for position, (entry, checked) in enumerate(zip(row.evidence, check_row(row, context), strict=True))
        if isinstance(entry, dict) and (fault := _fault(row, entry, checked, context))
    }
    real = {at: words for at, (_, checked) in faults.items() if (words := _real_words(row, at, checked, context))}
    for position, ((message, certainty), checked) in faults.items():
        compared, ready = checked.comparison, position in real and checked.cited
        yield Flag(
            f"{_name(row, position)} {message}.",
            "evidence",
            _subject(row.evidence[position]),
            certainty,
            fix=f"Quote the user's words from line {ready.line}." if ready else None,
            changes=_mended(row, "content", real, "Rule 6.3: quote the user's own words") if ready else (),
            model=compared.model if compared else None,
            score=compared.score if compared else None,
            entry=position,
        )


def _fault(row: Row, entry: dict[str, Any], checked: Checked, context: Context) -> tuple[str, Certainty] | None:
    if (quote := quote_of(entry)) is None:
        if row.origin.format == EXTRACTION_FORMAT and checked.cited is None:
            # The extraction standard carries no quote, and there is no turn to take one from.
            return None
        return (
            "has no quote" if isinstance(entry.get("content"), str | None) else "has content that is no text"
        ), "certain"
    if checked.verdict in (Verdict.VERIFIED, Verdict.MOVED, Verdict.INJECTED):
        return None
    if quote.is_a_note:
        sure = checked.cited is not None
        return f"is a note about the user, not a quote: {excerpt(quote.text)}", "certain" if sure else "likely"
    compared, cited = checked.comparison, checked.cited
    if compared is None or cited is None:
        return None
    if compared.support is Closeness.CLOSE:
        if context.settings.benchmark != "1.0":
            return None
        return (
            f"paraphrases line {cited.line}, and benchmark 1.0 wants a direct quote: {excerpt(quote.text)}",
            "certain",
        )
    if compared.support > Closeness.NONE or shares_a_subject(row.prose, cited.words):
        return f"is not in the user's words from line {cited.line}: {excerpt(quote.text)}", "certain"
    return None


def _real_words(row: Row, position: int, checked: Checked, context: Context) -> str | None:
    """The user's words from the cited turn, where it is plainly the one meant and they are safe to copy."""
    turn, compared = checked.cited, checked.comparison
    if turn is None or not turn.user_words or turn.scope.audience != row.scope.audience:
        return None
    if compared and compared.difference:
        # The row may rest on the misquotation, so a person must look at both.
        return None
    if compared and compared.support >= Closeness.LOOSE:
        words = compared.passage
    elif shares_a_subject(row.prose, turn.words):
        words = turn.words if len(turn.words) <= SHORT_TURN else nearest_passage(row.prose, turn.words)
    else:
        return None
    if len(words) > _LONGEST_TAKEN or MASK in words or not is_encodable(words) or "\0" in words:
        return None
    if find_secrets(turn.words) or Tombstones.of(context.store).scrub(words) != words:
        return None
    return split_marker(as_text(row.evidence[position].get("content")))[0] + words


@row_rule(
    "6.4",
    "Quote is in the log",
    Severity.HIGH,
    Stage.EVIDENCE,
    reads=["evidence"],
    fix="Cite the line on which the user says it, or confirm the fact with them.",
    about_truth=True,
    not_for=[RowKind.OTHER_TOOL],
    unavailable=_no_logs,
)
def quote_is_in_the_log(row: Row, context: Context) -> Iterator[Flag]:
    """The user said each quote on the cited line of the cited log.

    It is a finding when they said it on another line (moved), when only the assistant or a tool said it
    (wrong_speaker), when it stands only in recalled memory or other wrapping (injected), and when there is no such
    log, line or quote (not_found). A quote that was verified stays so after its log is pruned.

    Bad: the quote "You could swim before work", from a line that the assistant wrote.
    Good: the quote "I swim before work", from the line on which the user wrote it.
    """
    verdicts = check_row(row, context)
    moved = {
        position: checked.pointer.to(checked.found.line)
        for position, checked in enumerate(verdicts)
        if checked.verdict is Verdict.MOVED and checked.pointer and checked.found
    }
    for position, checked in enumerate(verdicts):
        if not checked.verdict.is_finding:
            continue
        quote, compared, ready = (
            quote_of(row.evidence[position]),
            checked.comparison,
            position in moved and checked.found,
        )
        # A turn on the same subject may support the quote in a way that these methods miss.
        unsure = compared and compared.support is Closeness.RELATED
        yield Flag(
            f"{checked.verdict.caption.capitalize()}: {excerpt(quote.text) if quote else _name(row, position)}. "
            + checked.reason,
            "evidence",
            _subject(row.evidence[position]),
            "likely" if unsure else "certain",
            fix=f"Point the source at line {ready.line}." if ready else _ADVICE.get(checked.verdict),
            changes=_mended(row, "source", moved, "Rule 6.4: repoint a moved quote") if ready else (),
            model=compared.model if compared else None,
            score=compared.score if compared else None,
            entry=position,
            kind=checked.verdict.value,
            about_truth=checked.verdict is not Verdict.MOVED,
        )
