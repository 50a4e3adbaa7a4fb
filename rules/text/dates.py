"""Dates, as people write them: whole, partial or relative."""

import re
from dataclasses import dataclass
from datetime import date
from functools import lru_cache

from rules.text.numbers import NUMBER_WORDS, ORDINALS, in_figures
from rules.text.phrases import Phrases
from rules.text.words import Passage

MONTH_NAMES = tuple(
    "January February March April May June July August September October November December".split()  # noqa: SIM905
)
WEEKDAY_NAMES = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
MONTHS = {form: number for number, name in enumerate(MONTH_NAMES, 1) for form in (name.lower(), name[:3].lower())}
MONTHS["sept"] = 9
WEEKDAYS = {name.lower(): number for number, name in enumerate(WEEKDAY_NAMES)}
SHORT_WEEKDAYS = {name[:3]: number for name, number in WEEKDAYS.items()} | {"tues": 1, "weds": 2, "thur": 3, "thurs": 3}
DAY_WORDS = frozenset([*WEEKDAYS, *SHORT_WEEKDAYS, *(f"{day}s" for day in WEEKDAYS)])
WEEKDAY = "/".join(WEEKDAYS)
MONTH = "/".join(MONTHS)

_MONTH = "|".join(sorted(MONTHS, key=len, reverse=True))
_DAY = r"(?:3[01]|[12]\d|0?[1-9])"
_TH = r"(?:st|nd|rd|th)"
_YEAR = r"(?:19|20)\d\d"
_NO_CLOCK = r"(?![:.]\d|\s?[ap]m\b|h\d)"
_DATE = re.compile(
    rf"""\b(?=[\djfmasond])(?<![$€£:])(?:(?P<y1>{_YEAR})[-/](?P<m1>1[0-2]|0?[1-9])(?:[-/](?P<d1>{_DAY}))?(?!\d)
    |(?:(?P<from2>{_DAY}){_TH}?[ ]?(?:-|to|and|until)[ ]?(?:the[ ])?)?
        (?P<d2>{_DAY}){_TH}?[ ](?:of[ ])?(?P<m2>{_MONTH})\b(?:,?[ ](?P<y2>{_YEAR})\b)?
    |(?P<m3>{_MONTH})\.?[ ](?:the[ ])?(?P<d3>{_DAY}){_TH}?\b{_NO_CLOCK}
        (?:-(?P<to3>{_DAY}){_TH}?\b{_NO_CLOCK})?(?:,?[ ](?P<y3>{_YEAR})\b)?
    |(?P<a4>{_DAY})(?:/|\.(?=\d+\.\d))(?P<b4>{_DAY})(?:[/.](?P<y4>{_YEAR}|\d\d))?\b(?!/)
    |(?P<m5>{_MONTH})\b(?:,?[ ](?:of[ ])?(?P<y5>{_YEAR})\b)?
    |(?<=the[ ])(?P<d6>{_DAY}){_TH}\b(?![ ](?:floor|time|grade|year|birthday|anniversary|week|one|1\b|[a-z]+day\b))
    |(?P<y7>{_YEAR})\b(?![ ]?(?:euro|dollar|pound|km|mile|a[ ]month|hrs)))""",
    re.VERBOSE,
)
_MAY_BE_DATED = re.compile(r"\d(?:\d\d\d|/\d|\.\d+\.\d|st\b|nd\b|rd\b|th\b)")
_DATE_WORDS = frozenset([*MONTHS, *ORDINALS])
# Alone, these are a month only after a word such as "in".
_ALSO_WORDS = {"may", "march", "mar", "jan", "sep", "dec"}
_BEFORE_A_MONTH = re.compile(
    r"\b(?:in|of|for|by|until|till|from|since|next|last|this|early|mid|late|around"
    r"|say|says|said|or|during|before|after|probably|maybe)[ -]$"
)

NAMED_DAY = Phrases(f"""
    {WEEKDAY}, mon/tue/tues/wed/weds/thu/thur/thurs/fri, on/this/next sat/sun, today/tonight/tomorrow/tmrw/yesterday
    this morning/afternoon/evening, last night, in # days/weeks, in a week/fortnight, # days/weeks from, day after
    christmas/xmas day/eve, boxing/thanksgiving/halloween/easter/diwali/eid/passover, new year s? day/eve, good friday
    valentine/valentines, labor/labour/memorial/independence day, first/last day of, my/her/his birthday
""")


@dataclass(frozen=True, slots=True)
class Date:
    """Any part may be missing."""

    year: int | None
    month: int | None
    day: int | None
    # Where it stands in the text, once that is folded and its numbers are in figures.
    start: int = 0
    end: int = 0

    def on_or_after(self, earliest: date) -> date | None:
        """Its first day, taking a missing year to be the first that is not before `earliest`."""
        try:
            if self.year:
                return date(self.year, self.month or 1, self.day or 1)
            if not self.month:
                return None
            is_past = (self.month, self.day or 31) < (earliest.month, earliest.day)
            return date(earliest.year + is_past, self.month, self.day or 1)
        except ValueError:
            return None

    def differs_from(self, other: "Date") -> bool:
        pairs = ((self.year, other.year), (self.month, other.month), (self.day, other.day))
        return any(mine and theirs and mine != theirs for mine, theirs in pairs)

    def __str__(self) -> str:
        return " ".join(str(part) for part in (self.day, self.month and MONTH_NAMES[self.month - 1], self.year) if part)


@lru_cache(maxsize=256)
def dates(passage: Passage) -> tuple[Date, ...]:
    if _DATE_WORDS.isdisjoint(passage.vocabulary) and not _MAY_BE_DATED.search(passage.folded):
        return ()
    text = figures(passage)
    return tuple(found for match in _DATE.finditer(text) for found in _read(match, text, passage))


def figures(passage: Passage) -> str:
    """The text to which a date's `start` and `end` refer."""
    return passage.folded if NUMBER_WORDS.isdisjoint(passage.vocabulary) else in_figures(passage.folded)


def _read(match: re.Match[str], text: str, passage: Passage) -> list[Date]:
    parts = {name.rstrip("1234567"): value for name, value in match.groupdict().items() if value}
    year = int(parts["y"]) + (2000 if len(parts["y"]) == 2 else 0) if "y" in parts else None
    if "a" in parts:
        # 3/4 is read with the day first unless it cannot be.
        first, second = int(parts["a"]), int(parts["b"])
        day, number = (first, second) if second <= 12 else (second, first)
        return [Date(year, number, day, *match.span())] if number <= 12 and match[0] not in ("24/7", "1/2") else []
    name = parts.get("m")
    if name in _ALSO_WORDS and len(parts) == 1:
        named = name in ("may", "march") and f" {name.title()}" in passage.text
        if not (named or _BEFORE_A_MONTH.search(text[max(0, match.start() - 10) : match.start()])):
            return []
    month = None if name is None else MONTHS.get(name) or int(name)
    days = [int(parts[part]) for part in ("from", "d", "to") if part in parts]
    return [Date(year, month, day, *match.span()) for day in days] or [Date(year, month, None, *match.span())]


def without_dates(passage: Passage) -> str:
    """Each date replaced by §, so that its numbers are not taken for anything else."""
    text = figures(passage)
    for start, end in sorted(
        {(each.start, each.end) for each in dates(passage) if each.day or each.month}, reverse=True
    ):
        text = f"{text[:start]}§{text[end:]}"
    return text


def weekdays(passage: Passage) -> frozenset[int]:
    """The days named, Monday being 0. "sat" and "sun" count only beside another day."""
    words = passage.vocabulary
    if words.isdisjoint(DAY_WORDS):
        return frozenset()
    days = {number for name, number in WEEKDAYS.items() if name in words or f"{name}s" in words}
    short = words & SHORT_WEEKDAYS.keys()
    if days or len(short) > 1 or short - {"sat", "sun", "wed"}:
        days |= {SHORT_WEEKDAYS[word] for word in short}
    return frozenset(days)
