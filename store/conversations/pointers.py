"""Evidence sources that point into a conversation. A pointer yields a name to look up, never a path to open."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal
from urllib.parse import quote, unquote

from store.conversations.turns import LOG_FORMAT, Turn

_LOG_NAME = re.compile(r"(?P<stem>.+?)\.jsonl(?P<suffix>(?:[.-][\w.:-]*)?)")
_LINE = re.compile(r"L([0-9]{1,12})(?:-L?[0-9]{1,12})?")
_LONGEST_SOURCE = 4096


@dataclass(frozen=True, slots=True)
class Pointer:
    """`file:…/<id>.jsonl#L<line>`, `convo:<id>#L<line>` or `convo:<id>#<message id>`; the fragment may be absent."""

    scheme: Literal["file", "convo"]
    conversation: str
    line: int | None
    message: str | None
    # The source without its fragment.
    base: str

    def to(self, line: int) -> str:
        """The same source, citing another line."""
        return f"{self.base}#L{line}"


def log_name(name: str) -> tuple[str, str] | None:
    """A log file's name as (conversation id, what archiving appended), or None if it is no log's name."""
    match = _LOG_NAME.fullmatch(name)
    if match is None or match["suffix"].endswith((".lock", ".tmp", ".partial")):
        return None
    stem = match["stem"].partition(".checkpoint.")[0]
    # Migration puts the session's key in front of the old name.
    return stem.rpartition(".")[2] if ".imported-" in match["suffix"] else stem, match["suffix"]


def parse_pointer(source: object) -> Pointer | None:
    if not isinstance(source, str) or len(source) > _LONGEST_SOURCE:
        return None
    base, _, fragment = source.strip().partition("#")
    if (cited := _cited(base)) is None:
        return None
    numbered = _LINE.fullmatch(fragment)
    message = unquote(fragment) if fragment and not numbered and cited[0] == "convo" else None
    return Pointer(*cited, int(numbered[1]) if numbered else None, message, base)


@lru_cache(maxsize=4096)
def _cited(base: str) -> tuple[Literal["file", "convo"], str] | None:
    scheme, _, rest = base.partition(":")
    if scheme.lower() == "convo" and rest.strip("/"):
        return "convo", unquote(rest.removeprefix("//"))
    if scheme.lower() == "file" and (named := log_name(unquote(rest).replace("\\", "/").rpartition("/")[2])):
        return "file", named[0]
    return None


def source_of(turn: Turn, format: str = LOG_FORMAT, folder: str = "/sessions") -> str:
    """A source that cites `turn`. Only a log's name counts, so `folder` is for the reader."""
    name = quote(turn.conversation, safe="")
    return f"file:{folder}/{name}.jsonl#L{turn.line}" if format == LOG_FORMAT else f"convo:{name}#L{turn.line}"
