"""What `rules.text` reads as dates, times and amounts, in one form, so that any two can be compared and quoted."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from rules.duplicates.reading.words import MOST_CHARACTERS, stem
from rules.text.amounts import UNITS, Amount, amounts
from rules.text.clocks import clocks
from rules.text.dates import MONTH_NAMES, dates
from rules.text.number_words import ORDINALS
from rules.text.words import LONGEST_READ, Passage, read, split_words

CLOCK, YEAR, CODE, DAY, PLAIN = "clock", "calendar year", "code", "day of the month", "number"
RELATIVE = "relative date"

_HALF_DAY = 12 * 60
_AGO = re.compile(r"(?: \w+)? ago\b")
_RELATIVE = re.compile(r"\b(?:last|next) (?:week|weekend|month|year)\b")


class Quantity(NamedTuple):
    # A unit, the thing counted, or one of the constants above.
    kind: str
    value: float | str
    shown: str
    # The word before it.
    after: str = ""
    # For a time that may be before or after noon.
    is_ambiguous: bool = False

    def agrees(self, other: "Quantity") -> bool:
        if CLOCK not in (self.kind, other.kind):
            return self.value == other.value and (self.kind == other.kind or not (self.is_measure and other.is_measure))
        if isinstance(self.value, str) or isinstance(other.value, str):
            return False
        # "At eight" may be 08:00 or 20:00.
        gap = self.value * (1 if self.kind == CLOCK else 60) - other.value * (1 if other.kind == CLOCK else 60)
        is_exact = self.kind == other.kind and not (self.is_ambiguous or other.is_ambiguous)
        return gap == 0 if is_exact else gap % _HALF_DAY == 0

    @property
    def is_measure(self) -> bool:
        return self.kind in UNITS


def quantities(text: str) -> list[Quantity]:
    """In the order of the text."""
    passage = read(text) if len(text) <= LONGEST_READ else Passage(text, MOST_CHARACTERS)
    return [quantity for _, quantity in sorted(_with_positions(passage), key=lambda each: each[0])]


def _with_positions(passage: Passage) -> Iterator[tuple[int, Quantity]]:
    for day in dates(passage):
        # A month in words is among the closed classes, and a bare year among the amounts.
        shown = passage.written(day.start, day.end)
        if day.day:
            yield day.start, Quantity(DAY, day.day, shown)
        if day.month and not any(map(str.isalpha, shown)):
            yield day.start, Quantity("month", MONTH_NAMES[day.month - 1], shown)
        if day.year and day.month:
            yield day.start, Quantity(YEAR, day.year, shown)
    for clock in clocks(passage):
        if clock.is_marked:
            shown = passage.written(clock.start, clock.end).rstrip(".")
            yield clock.start, Quantity(CLOCK, clock.readings[0], shown, is_ambiguous=len(clock.readings) > 1)
    for match in _RELATIVE.finditer(passage.figures):
        yield match.start(), Quantity(RELATIVE, match[0], match[0])
    for amount in amounts(passage):
        shown = passage.written(amount.start, amount.end).lower()
        if not shown.startswith("half") and not ORDINALS.intersection(split_words(shown)):
            yield amount.start, Quantity(_kind(amount, passage), amount.value, shown, amount.before)


def _kind(amount: Amount, passage: Passage) -> str:
    if isinstance(amount.value, str):
        return CODE
    if _AGO.match(passage.figures, amount.end):
        return RELATIVE
    if amount.unit:
        return amount.unit
    if amount.counted in ("st", "nd", "rd", "th"):
        return DAY
    if 1900 <= amount.value <= 2100 and passage.figures[amount.start : amount.end].isdecimal():
        return YEAR
    return stem(amount.counted) or PLAIN
