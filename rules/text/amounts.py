"""The numbers of a text that are no date or time of day, each with its unit."""

import re
from typing import NamedTuple

from rules.text.clocks import clocks
from rules.text.dates import blanked, without_dates
from rules.text.lists import word_groups, word_list
from rules.text.words import FUNCTION_WORDS, Passage, once
from store.model.prose import THOUSANDS_COMMA

UNITS = word_groups(word_list("numbers.units"))

_MULTIPLIERS = {"hundred": 100, "thousand": 1000, "k": 1000, "grand": 1000, "million": 10**6, "billion": 10**9}
_WORDS = {"once": 1, "twice": 2, "thrice": 3, "half": 0.5}
_AMOUNT = re.compile(
    rf"""(?P<sign>[€£$][ ]?)?(?<![a-z0-9])(?:
      (?P<digits>(?:(?<!\S)-)?\d{{1,15}}(?:[.,]\d{{1,15}}){{0,4}})(?P<and_a_half>[ ]and[ ]a[ ]half)?
        (?:[ ]?(?P<times>{"|".join(_MULTIPLIERS)})\b)?(?P<suffix>[a-zμ]*+)(?![a-z0-9])
    | (?P<code>[a-z]*+\d[a-z0-9]*|(?:a|b|ab|o)[+-](?!\w))
    | (?P<word>once(?=[ ](?:an?|per|every)\b)|twice|thrice|half(?=[ ]an?\b))\b
    )""",
    re.VERBOSE,
)
_NEXT_WORD = re.compile(r"(?:(?<=half) an?)?[ -]?([^\W\d]{1,40}|[%€£$])")
_LAST_WORD = re.compile(r"([^\W\d]{1,20}|#)\W?$")


class Amount(NamedTuple):
    # Text for a code, such as "b12", "14c" or "1.2.3".
    value: float | str
    # One spelling for each of UNITS, such as "mg", "€" or "time". Empty for anything else.
    unit: str
    # The word or the letters after it, as in "3 cats" or "3rd", and the word before it.
    counted: str
    before: str
    # With its unit.
    start: int
    end: int


@once
def amounts(passage: Passage) -> tuple[Amount, ...]:
    """A bare number, as in "at 8", is among these even where `clocks` takes it for a time."""
    text = blanked(without_dates(passage), [(each.start, each.end) for each in clocks(passage) if each.is_marked])
    found = (_amount(match, text) for match in _AMOUNT.finditer(text))
    return tuple(each for each in found if not _is_a_pronoun(each, passage))


def _amount(match: re.Match[str], text: str) -> Amount:
    start, end = match.span()
    preceding = _LAST_WORD.search(text[max(0, start - 20) : start])
    before = preceding[1] if preceding else ""
    following = None if match["suffix"] else _NEXT_WORD.match(text, end)
    counted = following[1] if following else match["suffix"] or ""
    unit = UNITS.get((match["sign"] or "").strip() or counted, "")
    if match["word"] not in (None, "half"):
        return Amount(_WORDS[match["word"]], "time", counted, before, start, end)
    if match["code"] or (match["suffix"] not in (None, "", "st", "nd", "rd", "th") and not unit):
        return Amount(match[0], "", "", before, start, end)
    if following and unit and not match["sign"]:
        end = following.end()
    return Amount(_WORDS["half"] if match["word"] else _value(match), unit, counted, before, start, end)


def _value(match: re.Match[str]) -> float | str:
    try:
        value = float(THOUSANDS_COMMA.sub("", match["digits"]).replace(",", "."))
    except ValueError:
        return match["digits"]
    return round((value + 0.5 * bool(match["and_a_half"])) * _MULTIPLIERS.get(match["times"], 1), 9)


def _is_a_pronoun(amount: Amount, passage: Passage) -> bool:
    """As in "the blue one" and "one of them"."""
    if amount.value != 1 or amount.unit or passage.written(amount.start, amount.end).lower() != "one":
        return False
    counts = amount.counted and amount.counted not in FUNCTION_WORDS and amount.before not in FUNCTION_WORDS
    return not (counts or amount.before in ("has", "have"))
