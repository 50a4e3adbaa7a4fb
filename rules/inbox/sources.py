"""The message that a proposal rests on, and the evidence entry that cites it."""

from dataclasses import dataclass

from rules.evidence.paraphrase import nearest_passage
from rules.evidence.verdicts import holds, quote_of
from rules.workspace import Workspace
from store.conversations.pointers import source_of
from store.conversations.turns import Turn
from store.formats.extraction.items import CITATION, Item
from store.ledger.changes import Change
from store.secrets import MASK, mask

_LONGEST_QUOTE = 600


@dataclass(frozen=True, slots=True)
class Source:
    turn: Turn | None = None
    evidence: dict[str, str] | None = None
    # Why the user cannot be said to have said it.
    doubt: str | None = None


def item_source(workspace: Workspace, item: Item, folder: str) -> Source:
    """`folder` is the one that a pointer into a log names."""
    if isinstance(citation := item.values.get(CITATION), dict):
        return _extracted_here(workspace, item, Item(citation))
    logs = workspace.context.logs
    turn = _seen(workspace, item.pointer)
    conversation = logs.conversation(turn.conversation) if turn else None
    if turn is None or conversation is None:
        return Source()
    # Lines shift when a log is compacted, so a line that only an older copy has is not cited by its number.
    source = source_of(turn, conversation.format, folder) if turn in conversation.at(turn.line) else item.pointer
    if not turn.user_words:
        return Source(turn, _entry(source, ""), "The cited message holds nothing that the user said.")
    return Source(turn, _entry(source, nearest_passage(item.text[:_LONGEST_QUOTE], mask(turn.user_words))))


def change_source(workspace: Workspace, change: Change) -> Turn | None:
    """The first message that a change's own evidence cites."""
    entries = getattr(change, "set", {}).get("evidence")
    sources = (entry.get("source") for entry in entries if isinstance(entry, dict)) if isinstance(entries, list) else ()
    return next(filter(None, (_seen(workspace, source) for source in sources)), None)


def _extracted_here(workspace: Workspace, item: Item, citation: Item) -> Source:
    """`extract` verified the quote in a log that may lie anywhere, so its verdict stands without the log."""
    source, words = citation.word("source") or item.pointer, citation.word("quote")
    turn = _seen(workspace, source)
    if citation.values.get("verified") is not True:
        doubt = "Its quote is not among the user's words." if words else "It cites no quote."
        return Source(turn, _entry(source, ""), doubt)
    quote = quote_of({"content": words})
    if turn and quote and not holds(quote, mask(turn.user_words)):
        return Source(turn, _entry(source, words), "Its quote is no longer on the cited line.")
    return Source(turn, _entry(source, words))


def _seen(workspace: Workspace, source: object) -> Turn | None:
    turn = workspace.context.logs.cited(source) if source else None
    return turn if turn and workspace.lens.sees(turn.scope) else None


def _entry(source: str | None, quote: str) -> dict[str, str] | None:
    """A mask is never saved, so the quote is the longest stretch without a secret."""
    if source is None:
        return None
    quote = max(quote.split(MASK), key=len).strip()
    if len(quote) > _LONGEST_QUOTE:
        quote = quote[:_LONGEST_QUOTE].rsplit(" ", 1)[0]
    return {"source": source, "content": quote} if quote else {"source": source}
