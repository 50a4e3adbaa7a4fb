"""Whether a text says that something repeats, and how often."""

import re
from dataclasses import dataclass

from rules.text.dates import ANY_MONTH, DAY_WORDS, SHORT_WEEKDAYS, WEEKDAYS, dates, weekdays
from rules.text.lists import word_list, word_set
from rules.text.number_words import in_figures
from rules.text.phrases import Phrases
from rules.text.words import Passage, once, read

_PATTERN = Phrases(word_list("recurrence.pattern"))
_EVERY_IN_OTHER_SCRIPTS = re.compile(r"[毎每][日天週周月年朝晩晚]")
_DAY = f"(?:{'|'.join(WEEKDAYS | SHORT_WEEKDAYS)})"
_DAY_LIST = re.compile(rf"\b{_DAY}(?:(?:\s?[/,&+]\s?|,? and | ){_DAY})+\b")
_DAY_RANGE = re.compile(rf"\b({_DAY})s?(?:\s?-\s?| to | through | thru )({_DAY})s?\b")
_DAY_NUMBERS = WEEKDAYS | SHORT_WEEKDAYS
_PERIODS = [
    (re.compile(pattern), days)
    for pattern, days in (
        (rf"year|annual|spring|summer|autumn|fall|winter|\b(?:{ANY_MONTH})\b", 365),
        (r"quarter|term|semester", 91),
        (r"month|payday|mensal|mensu|monat|\bof$", 30),
        (r"fortnight|biweekly|quinzenal", 14),
        (r"weekday|weeknight|workday|(?:working|school|work) day", 1.4),
        (rf"week|wk|mwf|\b{_DAY}s?\b|seman|woch", 7),
        (r"day|daily|night|morning|afternoon|evening|lunchtime", 1),
    )
]

REPEATS_SOMEHOW = Phrases(word_list("recurrence.repeats_somehow"))
ONE_OFF = Phrases(word_list("recurrence.one_off"))
OPEN_ENDED = Phrases(word_list("recurrence.open_ended"))


@dataclass(frozen=True, slots=True)
class Pattern:
    phrase: str
    # The mean number of days from one time to the next, where the words give it.
    period: float | None
    weekdays: frozenset[int]

    @property
    def is_every_week(self) -> bool:
        return self.period is not None and self.period * len(self.weekdays) <= 7.01 and bool(self.weekdays)


@once
def recurrence(passage: Passage) -> Pattern | None:
    """The pattern that a text states. "Regularly" is none, and neither is a price "a month"."""
    phrase = _PATTERN.find(passage) or _listed_days(passage)
    if not phrase:
        other = None if passage.folded.isascii() else _EVERY_IN_OTHER_SCRIPTS.search(passage.folded)
        return Pattern(other[0], None, frozenset()) if other else None
    days, period = _days(passage), _period(phrase)
    if period == 7 and (slower := _SLOWER.find(passage)):
        period = max(_period(slower) or 0, 14)
    if period in (1, 7) and days:
        period = 7 / len(days)
    return Pattern(phrase, period, frozenset(range(7)) if period == 1 else days)


_SLOWER = Phrases(word_list("recurrence.slower"))


def _listed_days(passage: Passage) -> str | None:
    """ "Mon/Wed/Fri" is a pattern, unless a date makes it one particular week."""
    if len(passage.vocabulary & DAY_WORDS) < 2:
        return None
    match = _DAY_LIST.search(passage.folded) or _DAY_RANGE.search(passage.folded)
    if match is None or re.search(r"\b(?:this|next|last) $", passage.folded[: match.start()]):
        return None
    is_dated = any(each.day for each in dates(passage)) and not passage.vocabulary & _BEGINS
    return None if is_dated else match[0]


_BEGINS = word_set(word_list("recurrence.begins"))


def _days(passage: Passage) -> frozenset[int]:
    days = set(weekdays(passage))
    if days and (span := _DAY_RANGE.search(passage.folded)):
        first, last = _DAY_NUMBERS[span[1]], _DAY_NUMBERS[span[2]]
        days |= {(first + step) % 7 for step in range((last - first) % 7)}
    if not days and passage.vocabulary & {"weekday", "weekdays", "weeknights", "workdays", "workday"}:
        days = set(range(5))
    return frozenset(days)


def _period(phrase: str) -> float | None:
    unit = next((days for pattern, days in _PERIODS if pattern.search(phrase)), None)
    if unit is None:
        return None
    words = read(in_figures(phrase)).words
    count = next((int(digits[0]) for word in words if (digits := re.match(r"\d{1,3}", word))), 0)
    if words[0] in ("every", "each") and words[-1] != "of":
        return unit * (count or 1 if {"other", "couple", "few"}.isdisjoint(words) else 2)
    if words[0].startswith("alternat"):
        return unit * 2
    if "of" in words or "in" in words or "on" in words:
        return unit if unit > 7 else None
    return unit / {"twice": 2, "thrice": 3}.get(words[0], count or 1)
