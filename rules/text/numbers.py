"""Numbers, in figures or in words."""

import re

_UNITS = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
    seventeen eighteen nineteen"""
_ORDINALS = """zeroth first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth
    fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"

CARDINALS = {word: value for value, word in enumerate(_UNITS.split())}
CARDINALS |= {word: 20 + 10 * place for place, word in enumerate(_TENS.split())}
ORDINALS = {word: value for value, word in enumerate(_ORDINALS.split())} | {"thirtieth": 30}
NUMBER = r"(?:\d{1,4}(?:st|nd|rd|th)?|" + "|".join([*ORDINALS, *reversed(CARDINALS)]) + ")"

_TENS_AND_UNIT = re.compile(
    rf"\b({_TENS.replace(' ', '|')})[ -]({'|'.join([*list(ORDINALS)[1:10], *list(CARDINALS)[1:10]])})\b"
)
_NUMBER_WORD = re.compile(rf"\b(?:{'|'.join([*ORDINALS, *CARDINALS])})\b")
NUMBER_WORDS = frozenset([*ORDINALS, *CARDINALS])


def in_figures(folded: str) -> str:
    """ "twenty-first of May at seven" becomes "21th of may at 7": every ordinal ends in "th"."""
    folded = _TENS_AND_UNIT.sub(lambda match: _figure(match[2], CARDINALS[match[1]]), folded)
    return _NUMBER_WORD.sub(lambda match: _figure(match[0]), folded)


def _figure(word: str, tens: int = 0) -> str:
    return str(tens + CARDINALS[word]) if word in CARDINALS else f"{tens + ORDINALS[word]}th"
