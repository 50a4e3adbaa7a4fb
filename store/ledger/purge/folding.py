"""Text as tombstones compare it: its letters and digits, whatever the case, spacing and punctuation."""

import re
import unicodedata
from collections.abc import Callable
from typing import Any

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
