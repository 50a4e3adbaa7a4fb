"""Machine output that was stored as if the user had said it."""

import re
from collections.abc import Iterator

from rules.base.context import Context
from rules.base.finding import Certainty, Flag, Severity
from rules.base.rule import Stage, row_rule
from rules.checks.shared.reading import prose_of, title_of
from rules.text.lists import word_table
from rules.text.phrases import Phrases
from rules.text.words import Passage, read
from store.base.wording import excerpt
from store.ledger.changes import Delete
from store.model.rows import Row
from store.model.tables import PROSE_COLUMNS

_MACHINE_MARKS = frozenset("_{[<⟦=")
_MARKS = {
    "transport metadata": re.compile(
        r"⟦openclaw:\w{1,40}⟧|\"(?:message|chat|sender|channel|update|thread|session)_?id\"\s*:"
        r"|\[message_id: ?\S{1,200}\]"
        r"|</?(?:relevant[-_]memories|system[-_]reminder|tool_(?:call|result|use)|function_calls)>|<\|im_start\|>"
        r"|<<<\w{0,40}UNTRUSTED|\[\[reply_to\w*|\[(?:Telegram|WhatsApp|Discord|Slack|Signal) [^\]]{0,80}\bid:"
        r"|\[media attached"
        r"|\b(?:message|chat|sender)_id ?[=:] ?-?\d",
        re.IGNORECASE,
    ),
    "heartbeat or cron output": re.compile(
        r"\bHEARTBEAT_OK\b|\bNO_REPLY\b|\bANNOUNCE_SKIP\b|\[cron:|\[(?:INFO|DEBUG|WARN|WARNING|ERROR)\]|\bexit_code\b"
    ),
    "a configuration dump": re.compile(
        r"(?:\"[\w.-]{1,40}\" ?: ?(?:\"[^\"]{0,200}\"|[\w.-]{1,40}|[\[{])[,\s]{0,20}){3}"
        r"|(?:\b[A-Za-z][\w.]{1,40} ?= ?[^\s,;]{1,200}[,;\s]{1,20}){2}[A-Za-z][\w.]{1,40} ?="
        r"|(?:\b[a-z]{1,20}_[a-z_]{1,30}: \S{1,80}[,;\s]{1,20}){2}[a-z_]{1,40}: "
    ),
}
_WORDINGS = {kind: Phrases(phrases) for kind, phrases in word_table("noise.wordings").items()}


def noise_in(passage: Passage) -> tuple[str, str, Certainty] | None:
    """The kind of noise, the text that shows it, and how sure that is."""
    if any(mark in passage.text for mark in _MACHINE_MARKS):
        for kind, pattern in _MARKS.items():
            if match := pattern.search(passage.text):
                return kind, passage.text[match.start() :], "certain"
    for kind, phrases in _WORDINGS.items():
        if words := phrases.find(passage):
            return kind, words, "certain" if kind == "transport metadata" else "likely"
    return None


@row_rule(
    "X2",
    "Machine noise",
    Severity.HIGH,
    Stage.JUDGEMENT,
    source="extension",
    reads=(*PROSE_COLUMNS, "evidence"),
    fix="Delete the row, or cut the noise out if there is a real fact beside it.",
)
def machine_noise(row: Row, context: Context) -> Iterator[Flag]:
    """A row is about the user's life. Transport metadata, heartbeat and cron output, configuration dumps, the
    assistant's own instructions and the state of a passing task are not.

    Bad: "HEARTBEAT_OK".
    Good: "Resting heartbeat is about 58".
    """
    if not (found := noise_in(prose_of(row))):
        return
    kind, words, certainty = found
    in_title = noise_in(title_of(row)) is not None
    # A title that a real quote bears out is a fact, whatever has got into the summary.
    quotes = (quote for quote in map(read, row.quotes[:20]) if not noise_in(quote))
    has_a_fact = any(len(quote.stems & title_of(row).stems) > in_title for quote in quotes)
    yield Flag(
        f"It holds {kind}: {excerpt(words)}",
        row.table.title_column if in_title or not row.summary else "summary",
        certainty=certainty,
        changes=() if has_a_fact else (Delete(row.id, "Machine noise"),),
    )
