"""The verdict on one evidence entry. This sees everything; `rules.replay.viewing` makes it fit to show."""

from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any
from weakref import WeakKeyDictionary

from rules.base.context import Context
from rules.evidence.matching import Haystack, Quote
from rules.evidence.paraphrase import Closeness, Paraphrase, compare
from store.conversations.pointers import Pointer, parse_pointer
from store.conversations.turns import Conversation, Turn
from store.conversations.verified import Remembered, remembered
from store.model.provenance import Label, Provenance
from store.model.rows import Row
from store.secrets import MASK, mask


class Verdict(StrEnum):
    VERIFIED = "verified"
    MOVED = "moved"
    WRONG_SPEAKER = "wrong_speaker"
    INJECTED = "injected"
    NOT_FOUND = "not_found"
    PARAPHRASE = "paraphrase"
    NOT_CHECKED = "not_checked"

    @property
    def is_finding(self) -> bool:
        return self not in (Verdict.VERIFIED, Verdict.PARAPHRASE, Verdict.NOT_CHECKED)

    @property
    def caption(self) -> str:
        return self.replace("_", " ")


@dataclass(frozen=True, slots=True)
class Checked:
    verdict: Verdict
    # One sentence. It quotes no turn, since the conversation may be out of scope.
    reason: str
    pointer: Pointer | None = None
    # The turn on the cited line, and the turn in which the quote or its paraphrase stands.
    cited: Turn | None = None
    found: Turn | None = None
    comparison: Paraphrase | None = None
    # Set where the log no longer holds the turn, and the verdict is an earlier one.
    remembered: Remembered | None = None

    @property
    def provenance(self) -> Provenance:
        if self.comparison and self.comparison.model:
            return Provenance(Label.ML_INFERRED, model=self.comparison.model, confidence=self.comparison.score)
        return Provenance(Label.DERIVED, derived_from="rule 6.4")


_SPEAKERS = {"assistant": "the assistant", "tool": "a tool", "system": "the system"}
_NO_WORDS = " .…,;:!?-\"'“”"
_haystacks: WeakKeyDictionary[Conversation, Haystack] = WeakKeyDictionary()
# Verdicts on a quote that thousands of turns hold need not look at them all.
_MOST_CANDIDATES = 200


def quote_of(entry: Any) -> Quote | None:
    content = entry.get("content") if isinstance(entry, dict) else None
    return quote if isinstance(content, str) and (quote := Quote(content)).text.strip(_NO_WORDS) else None


def check_row(row: Row, context: Context) -> list[Checked]:
    """A verdict per evidence entry, in order."""
    return context.answer(("verdicts", row.id, id(row)), lambda: (row, _check_row(row, context)))[1]


def _check_row(row: Row, context: Context) -> list[Checked]:
    checked = [check_entry(entry, context) for entry in row.evidence]
    if row.origin.is_foreign:
        unlinked = Checked(Verdict.NOT_CHECKED, "Another tool wrote this memory, and it cites no conversation log.")
        return [each if each.pointer else unlinked for each in checked]
    return checked


def check_entry(entry: Any, context: Context) -> Checked:
    source = entry.get("source") if isinstance(entry, dict) else None
    if (pointer := parse_pointer(source)) is None:
        return _without_pointer(source, context)
    quote = quote_of(entry)
    cited = None
    for turn in context.logs.cited_turns(pointer):
        if quote and holds(quote, turn.user_words):
            return Checked(Verdict.VERIFIED, f"The user said it on line {turn.line}.", pointer, turn, turn)
        cited = cited or turn
    copies = list(context.logs.copies(pointer.conversation))
    checked = _search(quote, pointer, cited, copies, context) if copies else _without_log(pointer, context)
    if checked.verdict is not Verdict.MOVED and (earlier := remembered(context.store, entry)):
        if not _still_logged(earlier, cited, copies):
            reason = f"The user said it, as verified on {earlier.verified_at[:10]}; the log no longer holds that turn."
            return Checked(Verdict.VERIFIED, reason, pointer, remembered=earlier)
        return replace(checked, reason=f"{checked.reason} The turn has changed since {earlier.verified_at[:10]}.")
    return checked


def verified_turn(entry: Any, context: Context) -> Turn | None:
    """The cited turn, if the user says the quote in it. It never reads more than that line."""
    pointer = parse_pointer(entry.get("source")) if isinstance(entry, dict) else None
    if pointer is None or (quote := quote_of(entry)) is None:
        return None
    return next((turn for turn in context.logs.cited_turns(pointer) if holds(quote, turn.user_words)), None)


def holds(quote: Quote, text: str) -> bool:
    """Imported turns have their secrets masked, and the quote does not."""
    return bool(quote.spans_in(text) or (MASK in text and Quote(mask(quote.text)).spans_in(text)))


def _without_pointer(source: object, context: Context) -> Checked:
    accepted = context.settings.evidence_sources
    is_file = isinstance(source, str) and source.startswith("file:") and not source.startswith(accepted)
    if is_file and context.logs.folder:
        return Checked(Verdict.NOT_FOUND, "The source is a file, but no conversation log; it was not opened.")
    return Checked(Verdict.NOT_CHECKED, "The source does not point into a conversation log.")


def _without_log(pointer: Pointer, context: Context) -> Checked:
    if pointer.scheme == "convo":
        return Checked(Verdict.NOT_CHECKED, "That conversation has not been imported.", pointer)
    if context.logs.folder is None:
        return Checked(Verdict.NOT_CHECKED, "No log folder was given.", pointer)
    return Checked(Verdict.NOT_FOUND, "The log folder has no such log; it may have been pruned.", pointer)


def _still_logged(earlier: Remembered, cited: Turn | None, copies: list[Conversation]) -> bool:
    """A turn that is still there and no longer bears the quote out was altered, not pruned."""
    if earlier.message_id is None:
        return cited is not None and cited.time is not None and cited.time == earlier.said_at
    same = (turn for copy in copies if not copy.imported_at for turn in copy.turns if turn.id == earlier.message_id)
    return any(turn.time == earlier.said_at and turn.text_hash != earlier.turn_hash for turn in same)


def _search(
    quote: Quote | None, pointer: Pointer, cited: Turn | None, copies: list[Conversation], context: Context
) -> Checked:
    def verdict(kind: Verdict, reason: str, found: Turn | None = None, compared: Paraphrase | None = None) -> Checked:
        return Checked(kind, reason, pointer, cited, found, compared)

    if quote is None:
        if cited is None and (pointer.line is not None or pointer.message):
            return verdict(Verdict.NOT_FOUND, _why_not_found(pointer, None, copies, quoted=False))
        if cited and cited.actor != "user":
            return verdict(Verdict.WRONG_SPEAKER, f"Line {cited.line} is by {_SPEAKERS[cited.actor]}, not the user.")
        return verdict(Verdict.NOT_CHECKED, "The entry has no quote to look for.")

    holding = [turn for copy in copies for turn in _turns_holding(quote, copy, pointer.line or 0)]
    if said := next((turn for turn in holding if holds(quote, turn.user_words)), None):
        if pointer.scheme == "convo" and pointer.line is None and not pointer.message:
            return verdict(Verdict.VERIFIED, f"The user said it on line {said.line}.", said)
        instead = "and the source names no line" if pointer.line is None else f"not on line {pointer.line}"
        instead = "not in the cited message" if pointer.message else instead
        return verdict(Verdict.MOVED, f"The user said it on line {said.line}, {instead}.", said)
    if cited and holds(quote, cited.text):
        return verdict(*_misattributed(quote, cited), cited)

    compared = compare(quote.text, cited.words, context) if cited and cited.user_words else None
    # The agent's own write of the row shows up as a tool call, and so says nothing against a paraphrase.
    spoken = [turn for turn in holding if holds(quote, turn.words)] or [
        turn for turn in holding if turn.actor == "user" and not holds(quote, turn.words)
    ]
    if compared and cited and compared.support >= (Closeness.CLOSE if spoken else Closeness.LOOSE):
        return verdict(Verdict.PARAPHRASE, f"The user said it in other words on line {cited.line}.", cited, compared)
    if holding:
        first = (spoken or holding)[0]
        return verdict(*_misattributed(quote, first), first)
    if compared and cited and compared.difference:
        reason = f"What the user said on line {cited.line} differs from the quote in {compared.difference}."
        return verdict(Verdict.NOT_FOUND, reason, None, compared)
    return verdict(Verdict.NOT_FOUND, _why_not_found(pointer, cited, copies, quoted=True), None, compared)


def _turns_holding(quote: Quote, copy: Conversation, line: int) -> list[Turn]:
    """Nearest to `line` first."""
    if (haystack := _haystacks.get(copy)) is None:
        # Wrapping may interrupt the user's words, so they are searched apart from the whole text.
        texts = [turn.text if turn.words in turn.text else f"{turn.words} {turn.text}" for turn in copy.turns]
        haystack = _haystacks[copy] = Haystack(texts)
    positions = set(haystack.candidates(quote))
    if copy.imported_at and (masked := mask(quote.text)) != quote.text:
        positions.update(haystack.candidates(Quote(masked)))
    turns = sorted((copy.turns[each] for each in positions), key=lambda turn: (abs(turn.line - line), turn.line))
    by_user = [turn for turn in turns if turn.user_words][:_MOST_CANDIDATES]
    by_others = [turn for turn in turns if not turn.user_words][:_MOST_CANDIDATES]
    return [turn for turn in by_user + by_others if holds(quote, turn.words) or holds(quote, turn.text)]


def _misattributed(quote: Quote, turn: Turn) -> tuple[Verdict, str]:
    if turn.actor in ("user", "system"):
        kinds = "recalled memory, a quoted reply or other wrapping"
        return Verdict.INJECTED, f"It stands only in injected context on line {turn.line} ({kinds})."
    if turn.actor == "assistant" and not holds(quote, turn.words):
        return Verdict.WRONG_SPEAKER, f"It stands only in the assistant's tool call or reasoning on line {turn.line}."
    return Verdict.WRONG_SPEAKER, f"Only {_SPEAKERS[turn.actor]} said it, on line {turn.line}."


def _why_not_found(pointer: Pointer, cited: Turn | None, copies: list[Conversation], *, quoted: bool) -> str:
    if cited:
        reason = f"The quote is not on line {cited.line}, nor anywhere else in that conversation"
    elif pointer.line is None and not pointer.message:
        reason = "The quote is not in that conversation"
    else:
        place = "no such message" if pointer.message else f"no turn on line {pointer.line}"
        reason = f"The log has {place}{', and the quote is nowhere else in it' * quoted}"
    problems = "; ".join(problem for copy in copies for problem in copy.problems)
    return f"{reason} ({problems})." if problems else f"{reason}."
