"""Number words, rewritten as figures."""

import re
from functools import lru_cache

from text_to_num import alpha2digit

from rules.text.lists import word_list, word_set

_DIGITS, _TEENS, _TENS, _FIRSTS, _LATER = (
    word_list(f"numbers.{name}").split()
    for name in ("units_place", "teens", "tens", "first_to_ninth", "later_ordinals")
)
CARDINALS = frozenset([*_DIGITS, *_TEENS, *_TENS])
ORDINALS = frozenset([*_FIRSTS, *_LATER])
NUMBER_WORDS = CARDINALS | ORDINALS | word_set("hundred thousand million")
# For a pattern: one number, in figures or in a word.
NUMBER = rf"(?:\d{{1,4}}(?:st|nd|rd|th)?|{'|'.join(sorted(CARDINALS | ORDINALS, reverse=True))})"

# One number at a time, so that "seven thirty" stays two, and "two-year-old" has one.
_SMALL = rf"(?:(?:{'|'.join(_TENS)})[ -](?:{'|'.join(_DIGITS + _FIRSTS)})|{'|'.join(sorted(CARDINALS | ORDINALS))})\b"
_SCALE = r"[ -](?:hundred|thousand|million)\b"
SPELLED = re.compile(
    rf"\b(?:{_SMALL}|a(?={_SCALE}))"
    rf"(?:(?:{_SCALE}){{1,2}}(?: {_SMALL}| and {_SMALL}(?![ -]hundred))?){{0,3}}"
    rf"(?: point(?: (?:zero|{'|'.join(_DIGITS)})\b){{1,3}})?"
)


def in_figures(folded: str) -> str:
    """ "twenty-first of may at seven" becomes "21st of may at 7"."""
    return SPELLED.sub(lambda match: figure(match[0]), folded)


@lru_cache(maxsize=1024)
def figure(spelled: str) -> str:
    """One match of SPELLED, in figures."""
    return str(alpha2digit(re.sub("^a ", "one ", spelled.replace("-", " ")), "en", 0))
