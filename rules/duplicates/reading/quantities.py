"""Numbers, clock times and codes in a text, however they are spelled.

`rules.text.clocks` and `dates` find times and dates alone. Here one pass must claim every number exactly once, and
keep it as written for a reason to quote.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from rules.duplicates.reading.vocabulary import MULTIPLIERS, UNITS
from rules.duplicates.reading.words import fold, stem
from rules.text.dates import MONTH_NAMES, MONTHS
from rules.text.numbers import CARDINALS

CLOCK, YEAR, CODE, DAY, PLAIN = "clock", "calendar year", "code", "day of the month", "number"
RELATIVE = "relative date"
_HALF_DAY = 12 * 60
_SPELLED = "|".join(sorted(CARDINALS, key=len, reverse=True))
_HOUR = rf"(?:{_SPELLED}|\d\d?)"
_QUANTITY = re.compile(
    rf"""(?<![a-z0-9])(?:
      (?P<iso>\d{{4}})-(?P<month>0[1-9]|1[0-2])-(?P<day>\d\d)(?!\d)
    | (?P<hour>\d\d?)(?:[:.](?P<minute>\d\d))?\s?(?P<half>[ap])\.?m\b
    | (?P<hour24>\d\d?)[:h](?P<minute24>\d\d)(?!\d)
    | (?P<part>half|quarter|twenty|ten|five)\s(?P<way>past\s|to\s|(?<=half\s))(?P<of>{_HOUR})\b(?![-:])
    | (?P<digits>(?:(?<!\S)-)?\d{{1,15}}(?:[.,]\d{{1,15}}){{0,4}})(?P<suffix>[a-zμ]*)(?![a-z0-9])
    | (?P<code>[a-z]*\d[a-z0-9]*|(?:a|b|ab|o)[+-](?!\w))
    | (?P<spelled>(?:{_SPELLED})(?:[ -](?:{_SPELLED}|hundred|thousand|million))*|once(?=\sa\b)|twice)\b
    | (?P<relative>(?:last|next)\s(?:week|weekend|month|year))\b
    | (?P<noon>noon|midday|midnight)\b
    )""",
    re.VERBOSE,
)
_NEXT_WORD = re.compile(r"[ -]?([^\W\d]+|[%€£$])")
_LAST_WORD = re.compile(r"([^\W\d]+|[€£$#])\W?$")
_THOUSANDS = re.compile(r",(?=\d{3}(?!\d))")


class Quantity(NamedTuple):
    # A unit, the thing counted, or one of the constants above.
    kind: str
    value: float | str
    shown: str
    # The word before it.
    after: str = ""

    def agrees(self, other: "Quantity") -> bool:
        if CLOCK not in (self.kind, other.kind):
            return self.value == other.value and (self.kind == other.kind or not (self.is_measure and other.is_measure))
        if isinstance(self.value, str) or isinstance(other.value, str):
            return False
        # "At eight" may be 08:00 or 20:00, and a spoken time is held below zero to say the same.
        one, two = (float(x.value) if x.kind == CLOCK else float(x.value) * 60 - 4 * _HALF_DAY for x in (self, other))
        return one == two if min(one, two) >= 0 else (one - two) % _HALF_DAY == 0

    @property
    def is_measure(self) -> bool:
        return self.kind in UNITS


def quantities(text: str) -> list[Quantity]:
    text = text.lower()
    return [quantity for match in _QUANTITY.finditer(text) for quantity in _read(match, text)]


def _read(match: re.Match[str], text: str) -> Iterator[Quantity]:
    shown = match[0]
    if match["iso"]:
        yield Quantity(YEAR, int(match["iso"]), shown)
        yield Quantity("month", MONTH_NAMES[int(match["month"]) - 1], shown)
        yield Quantity(DAY, int(match["day"]), shown)
    elif match["relative"]:
        yield Quantity(RELATIVE, shown, shown)
    elif match["code"]:
        yield Quantity(CODE, shown, shown)
    elif match["digits"] or match["spelled"]:
        yield from _number(match, text)
    else:
        yield Quantity(CLOCK, _minutes(match), shown)


def _minutes(match: re.Match[str]) -> int:
    if match["hour"]:
        return int(match["hour"]) % 12 * 60 + int(match["minute"] or 0) + _HALF_DAY * (match["half"] == "p")
    if match["hour24"]:
        minutes = int(match["hour24"]) * 60 + int(match["minute24"])
        return minutes - 4 * _HALF_DAY * (len(match["hour24"]) == 1)
    if match["noon"]:
        return 0 if match["noon"] == "midnight" else _HALF_DAY
    part = {"half": 30, "quarter": 15}.get(match["part"]) or CARDINALS[match["part"]]
    hour = CARDINALS[match["of"]] if match["of"] in CARDINALS else int(match["of"])
    return hour % 12 * 60 + (-part if match["way"] == "to " else part) - 4 * _HALF_DAY


def _number(match: re.Match[str], text: str) -> Iterator[Quantity]:
    shown, suffix = match[0], match["suffix"] or ""
    following = _NEXT_WORD.match(text, match.end())
    preceding = _LAST_WORD.search(text[max(0, match.start() - 20) : match.start()])
    word, before = suffix or (fold(following[1]) if following else ""), preceding[1] if preceding else ""
    if shown == "one" and not (word in UNITS or (stem(word) and stem(before) != "")) and before != "has":
        return
    value = _value(match)
    if isinstance(value, str):
        kind = CODE
    elif before in ("€", "£", "$"):
        kind, shown, value = UNITS[before], before + shown, value * MULTIPLIERS.get(word, 1)
    elif shown in ("once", "twice") or (following and text.startswith(" ago", following.end())):
        kind = "time" if shown in ("once", "twice") else RELATIVE
    elif word in UNITS:
        kind, shown = UNITS[word], shown if suffix else text[match.start() : following.end() if following else None]
    elif suffix in ("st", "nd", "rd", "th") or (value <= 31 and {word, before} & MONTHS.keys()):
        kind = DAY
    elif 1900 <= value <= 2100 and shown.isdigit():
        kind = YEAR
    elif suffix and suffix not in MULTIPLIERS:
        kind, value = CODE, shown
    else:
        kind, value = stem(word) or PLAIN, value * MULTIPLIERS.get(word if match["digits"] else "", 1)
    yield Quantity(kind, value, shown, before)


def _value(match: re.Match[str]) -> float | str:
    if match["digits"]:
        try:
            return float(_THOUSANDS.sub("", match["digits"]).replace(",", "."))
        except ValueError:
            return match["digits"]
    total = 0.0
    for word in re.split("[ -]", match["spelled"]):
        if word in MULTIPLIERS:
            total = min(total * MULTIPLIERS[word], 1e15)
        else:
            total += CARDINALS.get(word, 1 + (word == "twice"))
    return total
