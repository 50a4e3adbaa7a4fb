"""Another tool's memory as a profile row labelled ML-INFERRED, and its messages as a conversation."""

import os
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from store.base.jsontext import as_text, digest
from store.base.limits import MAX_FIELD_CHARACTERS
from store.conversations.turns import Conversation, Speaker, Turn
from store.conversations.wrapping import own_words
from store.merge.merging import IncomingRow
from store.model.provenance import NO_CONTEXT, Origin
from store.model.rows import Row
from store.model.tables import Table
from store.secrets import MASK, mask

_KEY_WORDS = 6
_KEY_LENGTH = 48
_KEY_SAMPLE = 4000
_SPEAKERS: dict[str, Speaker] = {"user": "user", "human": "user", "assistant": "assistant", "tool": "tool"}


def key_from(text: str) -> str:
    """A secret stays out of the key, where masking would no longer recognise it."""
    plain = unicodedata.normalize("NFKD", mask(text[:_KEY_SAMPLE]).replace(MASK, " ")[: _KEY_LENGTH * 8]).casefold()
    plain = unicodedata.normalize("NFC", re.sub(r"(?<=[a-z])[\u0300-\u036f'’]+", "", plain))
    words = "".join(each if unicodedata.category(each)[0] in "LNM" else " " for each in plain).split()
    return "_".join(words[:_KEY_WORDS])[:_KEY_LENGTH].rstrip("_") or "memory"


def memory_row(text: Any, origin: Origin, *, key_text: str | None = None, **stated: Any) -> IncomingRow:
    """`stated` holds the summary, tags or evidence, where the source has them."""
    values = {"key": key_from(key_text or as_text(text)), "title": text, "summary": None, "tags": [], "evidence": []}
    return IncomingRow(Table.PROFILE, values | stated, replace(origin, context=origin.context or NO_CONTEXT))


def memory_text(row: Row) -> str:
    """What a row says, as the one text that another tool keeps."""
    return row.prose if row.summary.strip() else row.title


def words_of(text: object) -> str:
    """Markdown keeps an item's words, and not its line breaks or the marks of a quotation."""
    return " ".join(word for word in str(text).split() if word != ">")


def wording_of(text: object) -> str:
    """For knowing our own text again, which may have been escaped on its way into Markdown."""
    return words_of(str(text).replace("\\", ""))


def home_of(variable: str, usual: str) -> Path:
    """A program's folder on this machine."""
    return Path(os.path.expanduser(os.environ.get(variable) or usual))  # noqa: PTH111 - Path's raises for ~nobody


class TextIds:
    """Ids for a source that has none: where the text stands and its digest, numbered when it is repeated there."""

    def __init__(self) -> None:
        self._seen: Counter[str] = Counter()

    def next(self, place: str, text: str) -> str:
        name = f"{place}#{digest(text)[:12]}"
        self._seen[name] += 1
        return name if self._seen[name] == 1 else f"{name}-{self._seen[name]}"


class Message(NamedTuple):
    role: str
    text: str
    time: datetime | None = None
    id: str | None = None


def text_in(content: Any) -> str:
    """A message's content is a string, or a list of strings and blocks."""
    blocks = content if isinstance(content, list) else [content]
    texts = (block.get("text") if isinstance(block, dict) else block for block in blocks)
    return "\n".join(text for text in texts if isinstance(text, str))


def conversation(name: str, format: str, source: str, messages: Sequence[Message]) -> Conversation:
    """A message without text gives no turn, and still counts as a line."""
    turns = []
    for line, (role, text, time, id) in enumerate(messages, 1):
        actor, text = _SPEAKERS.get(role, "system"), text[:MAX_FIELD_CHARACTERS]
        words = own_words(text)[0] if actor == "user" else text.strip() if actor == "assistant" else ""
        if text.strip():
            turns.append(Turn(name, line, actor, text, words, time, "chat", id))
    return Conversation(name, tuple(turns), False, source, format)


def by_conversation(format: str, source: str, messages: Iterable[tuple[Any, Message]]) -> list[Conversation]:
    grouped: dict[str, list[Message]] = {}
    for name, message in messages:
        grouped.setdefault(str(name), []).append(message)
    return [conversation(name, format, source, each) for name, each in grouped.items()]
