"""Postgres's text spelling of a one-dimensional array: {bees,"two words",NULL}."""

import re
from collections.abc import Sequence

_ELEMENT = re.compile(r'\s*+(?:"(?P<quoted>(?:[^"\\]|\\.)*+)"\s*+|(?P<bare>[^",{}\\]++))(?P<end>,|\Z)', re.DOTALL)
_NEEDS_QUOTES = re.compile(r'[\s",{}\\]|^$|^null$', re.IGNORECASE)


def parse_array(text: str) -> list[str | None] | None:
    """The elements, or None when `text` is not such an array."""
    text = text.strip()
    if not (text.startswith("{") and text.endswith("}")):
        return None
    body = text[1:-1]
    elements: list[str | None] = []
    position, more = 0, bool(body.strip())
    while more:
        match = _ELEMENT.match(body, position)
        if match is None:
            return None
        if match["quoted"] is not None:
            elements.append(re.sub(r"\\(.)", r"\1", match["quoted"], flags=re.DOTALL))
        else:
            word = match["bare"].strip()
            elements.append(None if word.upper() == "NULL" else word)
        position, more = match.end(), bool(match["end"])
    return elements


def format_array(elements: Sequence[str | None]) -> str:
    def spell(element: str | None) -> str:
        if element is None:
            return "NULL"
        return '"' + re.sub(r'(["\\])', r"\\\1", element) + '"' if _NEEDS_QUOTES.search(element) else element

    return "{" + ",".join(map(spell, elements)) + "}"
