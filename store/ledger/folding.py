"""Text as tombstones compare it. Stored tombstones depend on these exact results."""

import re
import unicodedata
from collections.abc import Callable, Iterator
from typing import Any

from store.base.jsontext import as_text
from store.base.times import parse_time
from store.model.rows import Values
from store.model.tables import PROSE_COLUMNS, TIME_COLUMNS
from store.secrets import ERASED, MASK

# Hangul is not among them, so that one Korean word is never distinctive enough to be erased everywhere.
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
# In scripts without spaces each character is a word. The n of an escaped line break belongs to no word.
WORD = re.compile(rf"\\[nrt]|([{_UNSPACED}]|(?:[^\W_{_UNSPACED}]|[\u0300-\u036f])++)")


def folded_words(text: str) -> list[str]:
    """One for each match of WORD; an escape gives an empty one."""
    if text.isascii() and "\\" not in text:
        return WORD.findall(text.lower())
    return [unicodedata.normalize("NFC", word).casefold() for word in WORD.findall(text)]


def fold(text: str) -> str:
    return "".join(folded_words(text))


def strings_in(value: Any, *, everything: bool = False) -> list[str]:
    """The strings in a JSON value; with `everything`, its long keys and its integers too."""
    found, waiting = [], [value]
    while waiting:
        item = waiting.pop()
        if isinstance(item, str):
            found.append(item)
        elif isinstance(item, dict):
            waiting += item.values()
            if everything:
                found += filter(_may_be_text, item)
        elif isinstance(item, list | tuple):
            waiting += item
        elif everything and type(item) is int:
            found.append(str(item))
    return found


def _may_be_text(key: Any) -> bool:
    return isinstance(key, str) and len(key) >= 16


def map_leaves(value: Any, change: Callable[[Any], Any]) -> Any:
    """A JSON value with `change` applied to each leaf and long key. It is `value` itself if nothing changed."""
    if isinstance(value, dict):
        items = {change(key) if _may_be_text(key) else key: map_leaves(item, change) for key, item in value.items()}
        return value if all(key in items and items[key] is item for key, item in value.items()) else items
    if isinstance(value, list | tuple):
        changed = [map_leaves(item, change) for item in value]
        return value if all(new is old for new, old in zip(changed, value, strict=True)) else changed
    return change(value)


_NOT_TEXT = {"key", "tags", "timezone", *TIME_COLUMNS, "source", "legacy_source", "extracted_at"}
_NAMES_OF_PEOPLE = {"user", "user_id", "tenant", "tenant_id", "owner", "by"}
_BREAK = re.compile(rf"(?<=[.!?])\s+|(?<=[。！？])|\n+|…|\.\.\.|{ERASED}|{MASK}|^\[superseded\]")


def texts_of(values: Values) -> Iterator[str]:
    for column, value in values.items():
        if column in PROSE_COLUMNS:
            yield from strings_in(value)
        elif column == "evidence":
            for entry in value if isinstance(value, list) else [value]:
                quote = entry.get("content") if isinstance(entry, dict) else None
                yield from {*strings_in(quote), *prose_in(entry)}
        elif column not in _NOT_TEXT and column not in _NAMES_OF_PEOPLE:
            yield from prose_in(value)


def prose_in(value: Any) -> Iterator[str]:
    """In a value of unknown shape, the strings that read as words and not as an id, a path or a time."""
    if isinstance(value, dict):
        value = [item for name, item in value.items() if name not in _NOT_TEXT and name not in _NAMES_OF_PEOPLE]
    if isinstance(value, list):
        for item in value:
            yield from prose_in(item)
    elif isinstance(value, str) and (" " in value.strip() or not value.isascii()) and parse_time(value) is None:
        yield value


def passages(text: str) -> set[str]:
    """The text and each of its sentences, since a copy is often partial."""
    pieces = {piece.strip() for piece in _BREAK.split(text)}
    if ERASED not in text:
        pieces.add(text.strip())
    return {piece for piece in pieces if fold(piece)}


def is_distinctive(text: str) -> bool:
    """Long enough that the same words elsewhere are a copy, and no coincidence."""
    words = [word for word in folded_words(text) if word]
    letters = sum(map(len, words))
    return (len(words) > 1 and letters >= 14) or (len(words) > 2 and len("".join(words).encode()) >= 8) or letters >= 20


def is_unmistakable(secret: str) -> bool:
    """False for a PIN or a plain word, which elsewhere may be a year or just a word."""
    folded = fold(secret)
    if folded.isdigit():
        return len(folded) >= 9
    return len(folded) >= (14 if folded.isalpha() else 7)


def row_marks(values: Values) -> set[str]:
    """What a purged row is known by: its key with any one of its texts, or all that it says under any key."""
    key = as_text(values.get("key"))
    texts = {folded for text in texts_of(values) if (folded := fold(text))}
    marks = {f"{key}\n{text}" for text in texts or [""]}
    says = " ".join(as_text(values.get(column)) for column in PROSE_COLUMNS)
    if is_distinctive(says):
        # One pottery class is not another, so the times count.
        times = [parse_time(values.get(column)) for column in TIME_COLUMNS]
        marks.add(f"{[time.timestamp() for time in times if time]}{fold(says)}")
    return marks
