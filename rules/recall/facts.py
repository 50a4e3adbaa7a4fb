"""Whether a text states a required fact."""

import re
from collections.abc import Iterable, Sequence

from rules.search.terms import is_unspaced, words_of
from store.model.prose import THOUSANDS_COMMA

_DECIMAL_POINT = re.compile(r"(?<=\d)\.(?=\d)")
_NO_CENTS = re.compile(r"(?<=\d)\.00(?!\d)")
_ORDINAL = re.compile(r"(?<=\d)(?:st|nd|rd|th)\b")
_DIGIT_BESIDE_LETTER = re.compile(r"(?<=\d)(?=[^\W\d_])|(?<=[^\W\d_])(?=\d)")
_SIGNS = {"$": " dollarsign ", "€": " eurosign ", "£": " poundsign ", "%": " percent "}


def comparable(text: str) -> str:
    """Whole words between spaces, without case, accents or punctuation: 20 mg is in 20mg, and not in 120 mg."""
    text = _ORDINAL.sub("", _NO_CENTS.sub("", THOUSANDS_COMMA.sub("", text)))
    text = _DECIMAL_POINT.sub("point", text)
    # Letters are parted from digits, but a decimal stays whole.
    text = re.sub(r"(?<=\d) point (?=\d)", "point", _DIGIT_BESIDE_LETTER.sub(" ", text))
    for sign, name in _SIGNS.items():
        text = text.replace(sign, name)
    words = [word for word in words_of(text) if len(word) == 1 or not is_unspaced(word)]
    return f" {' '.join(words)} " if words else ""


def missing_facts(facts: Sequence[str], texts: Iterable[str]) -> list[str]:
    """A fact must stand within one text."""
    held = "\n".join(map(comparable, texts))
    return [fact for fact in facts if not (wanted := comparable(fact)) or wanted not in held]
