"""The one model of turns, which serves evidence checks, the inbox, search and replay."""

import hashlib
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any, Literal

from store.model.provenance import Label, Provenance
from store.model.scope import Scope

Speaker = Literal["user", "assistant", "tool", "system"]
LOG_FORMAT = "openclaw"
EVENT_FORMAT = "activity"
CASE_FORMAT = "case"
UNLABELLED = Scope()


def hash_text(text: str) -> str:
    return "sha256:" + hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()


@dataclass(frozen=True, slots=True)
class Turn:
    conversation: str
    # The line of the log; for events and cases, the position in the conversation. Both count from 1.
    line: int
    actor: Speaker
    # All that the line holds, with wrapping, reasoning and tool calls.
    text: str
    # What the user or the assistant said themselves. Empty for a turn that is all machine noise.
    words: str
    time: datetime | None = None
    channel: str | None = None
    # The source's own id for the message or event.
    id: str | None = None
    tool: str | None = None
    scope: Scope = UNLABELLED
    # What an activity event attaches, as (kind, value): "address", "commit", "ticket" or "path".
    links: tuple[tuple[str, str], ...] = ()

    @property
    def text_hash(self) -> str:
        return hash_text(self.text)

    @property
    def is_noise(self) -> bool:
        return not self.words

    @property
    def user_words(self) -> str:
        """The only text that counts as evidence."""
        return self.words if self.actor == "user" else ""

    def to_json(self) -> dict[str, Any]:
        return {
            "conversation": self.conversation,
            "line": self.line,
            "id": self.id,
            "actor": self.actor,
            "channel": self.channel,
            "timestamp": self.time and self.time.isoformat(),
            "tool": self.tool,
            "text": self.text,
            "words": self.words,
            "text_sha256": self.text_hash,
        }


@dataclass(frozen=True, eq=False)
class Conversation:
    """One copy of a conversation. A log and its backup are two, whose line numbers may differ."""

    id: str
    turns: tuple[Turn, ...]
    closed: bool = False
    # The name of the file that it was read or imported from.
    source: str = ""
    format: str = LOG_FORMAT
    # When it was copied into the store, with its secrets masked. None for a log read where it lies.
    imported_at: str | None = None
    # What could not be read, in words.
    problems: tuple[str, ...] = ()

    @cached_property
    def _by_line(self) -> dict[int, list[Turn]]:
        lines: dict[int, list[Turn]] = {}
        for turn in self.turns:
            lines.setdefault(turn.line, []).append(turn)
        return lines

    def at(self, line: int) -> list[Turn]:
        """Several only where a log was imported both before and after its lines shifted."""
        return self._by_line.get(line, [])

    @property
    def started(self) -> datetime | None:
        return next((turn.time for turn in self.turns if turn.time), None)

    @property
    def ended(self) -> datetime | None:
        return next((turn.time for turn in reversed(self.turns) if turn.time), None)

    @property
    def status(self) -> str:
        return "closed" if self.closed else "open"

    @property
    def provenance(self) -> Provenance:
        return Provenance(Label.RAW, self.source or None, self.imported_at)
