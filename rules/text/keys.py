"""Making a key out of words."""

import re

from rules.text.words import FUNCTION_WORDS, read

# Without these a key would say the opposite of its row.
_KEPT = {"no", "not", "never", "without"}
_POSSESSIVE = re.compile(r"['’]s\b")
LONGEST_MADE = 60


def key_words(text: str) -> list[str]:
    """The words of `text` that are worth a place in a key."""
    words = read(_POSSESSIVE.sub("", text[:400])).words
    return [word for word in words if word in _KEPT or word not in FUNCTION_WORDS] or words


def make_key(text: str, most_words: int = 5) -> str:
    """ "Inês's fear of flying" becomes "ines_fear_flying". Empty if the text has no words."""
    return joined(key_words(text)[:most_words])


def joined(words: list[str]) -> str:
    key = "_".join(words)
    return key if len(key) <= LONGEST_MADE else key[: LONGEST_MADE + 1].rpartition("_")[0] or key[:LONGEST_MADE]
