"""Dates, as people write them: whole, partial or relative."""

import re
from dataclasses import dataclass
from datetime import date

from rules.text.lists import alternatives, word_list
from rules.text.number_words import ORDINALS
from rules.text.phrases import Phrases
from rules.text.words import Passage, once, read

MONTH_NAMES = tuple(
    "January February March April May June July August September October November December".split()  # noqa: SIM905
)
WEEKDAY_NAMES = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
MONTHS = {form: number for number, name in enumerate(MONTH_NAMES, 1) for form in (name.lower(), name[:3].lower())}
MONTHS["sept"] = 9
WEEKDAYS = {name.lower(): number for number, name in enumerate(WEEKDAY_NAMES)}
SHORT_WEEKDAYS = {name[:3]: number for name, number in WEEKDAYS.items()} | {"tues": 1, "weds": 2, "thur": 3, "thurs": 3}
DAY_WORDS = frozenset([*WEEKDAYS, *SHORT_WEEKDAYS, *(f"{day}s" for day in WEEKDAYS)])

ANY_MONTH = "|".join(sorted(MONTHS, key=len, reverse=True))
_DAY = r"(?:3[01]|[12]\d|0?[1-9])"
_TH = r"(?:st|nd|rd|th)"
_YEAR = r"(?:19|20)\d\d"
_NO_CLOCK = r"(?![:.]\d|\s?[ap]m\b|h\d)"
_DATE = re.compile(
    rf"""\b(?=[\djfmasond])(?<![$€£:])(?:(?P<y1>{_YEAR})(?:[-/]|\.(?=\d\d?\.\d))(?P<m1>1[0-2]|0?[1-9])
        (?:[-/.](?P<d1>{_DAY}))?(?!\d)
    |(?:(?P<from2>{_DAY}){_TH}?[ ]?(?:-|to|and|until)[ ]?(?:the[ ])?)?
        (?P<d2>{_DAY}){_TH}?[ -](?:of[ ])?(?P<m2>{ANY_MONTH})\b(?:\.?,?[ -](?P<y2>{_YEAR})\b)?
    |(?P<m3>{ANY_MONTH})\.?[ ](?:the[ ])?(?P<d3>{_DAY}){_TH}?\b{_NO_CLOCK}
        (?:-(?P<to3>{_DAY}){_TH}?\b{_NO_CLOCK})?(?:,?[ ](?P<y3>{_YEAR})\b)?
    |(?P<a4>{_DAY})(?:/|\.(?=\d\d?\.\d)|-(?=\d\d?-{_YEAR}))(?P<b4>{_DAY})(?:[-/.](?P<y4>{_YEAR}|\d\d))?\b(?!/)
    |(?P<m5>{ANY_MONTH})\b(?:,?[ ](?:of[ ])?(?P<y5>{_YEAR})\b)?
    |(?<=the[ ])(?P<d6>{_DAY}){_TH}\b(?![ ](?:floor|time|grade|year|birthday|anniversary|week|one|1\b|[a-z]+day\b))
    |(?P<y7>{_YEAR})\b(?![ ]?(?:euro|dollar|pound|km|mile|a[ ]month|hrs)))""",
    re.VERBOSE,
)
_MAY_BE_DATED = re.compile(r"\d(?:\d\d\d|/\d|\.\d+\.\d|st\b|nd\b|rd\b|th\b)")
_DATE_WORDS = frozenset([*MONTHS, *ORDINALS])
# Alone, these are a month only after a word such as "in".
_ALSO_WORDS = {"may", "march", "mar", "jan", "sep", "dec"}
_BEFORE_A_MONTH = re.compile(rf"\b(?:{alternatives('calendar.before_a_month')})[ -]$")

NAMED_DAY = Phrases(word_list("calendar.named_day"))


@dataclass(frozen=True, slots=True)
class Date:
    """Any part may be missing."""

    year: int | None
    month: int | None
    day: int | None
    start: int = 0
    end: int = 0
    # As in 3/4, where the day is taken to come first, but may not.
    is_ambiguous: bool = False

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


@once
def dates(passage: Passage) -> tuple[Date, ...]:
    if _DATE_WORDS.isdisjoint(passage.vocabulary) and not _MAY_BE_DATED.search(passage.folded):
        return ()
    text = passage.figures
    return tuple(found for match in _DATE.finditer(text) for found in _read(match, text, passage))


def _read(match: re.Match[str], text: str, passage: Passage) -> list[Date]:
    parts = {name.rstrip("1234567"): value for name, value in match.groupdict().items() if value}
    year = int(parts["y"]) + (2000 if len(parts["y"]) == 2 else 0) if "y" in parts else None
    if "a" in parts:
        first, second = int(parts["a"]), int(parts["b"])
        day, number = (first, second) if second <= 12 else (second, first)
        is_a_date = number <= 12 and match[0] not in ("24/7", "1/2")
        return [Date(year, number, day, *match.span(), is_ambiguous=number != day <= 12)] if is_a_date else []
    name = parts.get("m")
    if name in _ALSO_WORDS and len(parts) == 1:
        named = name in ("may", "march") and f" {name.title()}" in passage.text
        if not (named or _BEFORE_A_MONTH.search(text[max(0, match.start() - 10) : match.start()])):
            return []
    month = None if name is None else MONTHS.get(name) or int(name)
    days = [int(parts[part]) for part in ("from", "d", "to") if part in parts]
    return [Date(year, month, day, *match.span()) for day in days] or [Date(year, month, None, *match.span())]


def whole_date(text: str) -> str | None:
    """The one day that `text` names in full, as YYYY-MM-DD. 03/04/2026 could be two days, so it is none."""
    text = re.sub(rf"^({_YEAR})(\d\d)(\d\d)$", r"\1-\2-\3", text)
    whole = [each for each in dates(read(text)) if each.year and each.month and each.day]
    days = {None if each.is_ambiguous else each.on_or_after(date.min) for each in whole}
    return day.isoformat() if len(days) == 1 and (day := days.pop()) else None


def without_dates(passage: Passage) -> str:
    """`figures` with its dates blanked, so that their numbers are not taken for anything else."""
    return blanked(passage.figures, [(each.start, each.end) for each in dates(passage) if each.day or each.month])


def blanked(text: str, spans: list[tuple[int, int]]) -> str:
    """With § for each character of the spans, so that the rest keeps its place."""
    characters = list(text) if spans else []
    for start, end in spans:
        characters[start:end] = "§" * (end - start)
    return "".join(characters) or text


@once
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
