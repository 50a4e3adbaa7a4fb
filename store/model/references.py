"""Keys that one row's text mentions, as in "See also: weekly_swim"."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from store.model.rows import Row
from store.model.tables import PROSE_COLUMNS

_WORD = r"[^\W_]+(?:[_-]+[^\W_]+)*"
_TABLE = r"(?:(?:profile|schedule|history)/)?"
_CUE = re.compile(
    r"\b(?:see(?: also)?|cf\.?|refs?|references?|refers? to|related(?: to)?|linked to|links?|details in|"
    r"superseded by|replaced by|supersedes|replaces|duplicate of)\b"
    r"(?: (?:the )?(?:(?:profile|schedule|scheduling|history) )?(?:row|key|item|entry|constraint)s?\b)?"
    r"(?P<colon>\s*:)?\s*",
    re.IGNORECASE,
)
_LISTED = re.compile(rf"[`'\"]?{_TABLE}(?P<key>{_WORD})(?![\w@/]|\.\w)[`'\"]?(?P<more>\s*(?:,|;|\band\b|&)\s*)?")
_SNAKE = re.compile(r"(?<![\w@.-])[^\W_]++(?:[_-]++[^\W_]++)++(?![\w@]|\.\w)")
_ENDS_CLAUSE = re.compile(r"\s*(?:[.,;)\]\n]|$)")


@dataclass(frozen=True, slots=True)
class Mention:
    key: str
    start: int
    end: int
    # A cue such as "see also" makes it a reference for sure; a bare snake_case word may be a file name.
    cued: bool


def mentions(text: str) -> list[Mention]:
    if not ("_" in text or ":" in text or text.count("-") > 1 or "ee also" in text.lower()):
        return []
    found = {mention.start: mention for mention in _cued(text)}
    if "_" in text:
        for match in _SNAKE.finditer(text):
            if "_" in match[0]:
                found.setdefault(match.start(), Mention(match[0], *match.span(), cued=False))
    return [found[start] for start in sorted(found)]


def _cued(text: str) -> Iterator[Mention]:
    for cue in _CUE.finditer(text):
        explicit = bool(cue["colon"]) or cue[0].lower().startswith("see also")
        position = cue.end()
        while listed := _LISTED.match(text, position):
            key = listed["key"]
            # "see well-known places" is prose; a plain or once-hyphenated word is a key only as a list item.
            stands_alone = key.islower() and bool(listed["more"] or _ENDS_CLAUSE.match(text, listed.end()))
            if not ("_" in key or (key.count("-") > 1 and stands_alone) or (explicit and stands_alone)):
                break
            yield Mention(key, *listed.span("key"), cued=True)
            if not listed["more"]:
                break
            position = listed.end()


def row_mentions(row: Row) -> Iterator[tuple[str, Mention]]:
    """Each mention with the column that it stands in."""
    for column in PROSE_COLUMNS:
        if isinstance(text := row.values.get(column), str):
            for mention in mentions(text):
                yield column, mention


def repointed(text: str, new_keys: Mapping[str, str]) -> str:
    for mention in reversed(mentions(text)):
        if mention.key in new_keys:
            text = text[: mention.start] + new_keys[mention.key] + text[mention.end :]
    return text
