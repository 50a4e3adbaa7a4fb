"""Strings that are no word in any language that uses Latin letters."""

import re

_KEYBOARD = "qwertyuiop asdfghjkl zxcvbnm abcdefghij"
_RUNS = {row[start : start + 4] for row in _KEYBOARD.split() for start in range(len(row) - 3)} - {"erty"}
_UNSPEAKABLE = re.compile(r"^[^aeiouy]{4,}$|[^aeiouy\d]{7}|([a-z])\1\1|q[^uaiy]|[jvx][bfgjkqwxz]|[a-z]\d+[a-z]+\d")


def is_gibberish(word: str) -> bool:
    """For one folded word. Abbreviations of up to three letters pass."""
    if len(word) < 4 or not word.isascii() or word.isdigit():
        return False
    return bool(_UNSPEAKABLE.search(word)) or word[:4] in _RUNS
