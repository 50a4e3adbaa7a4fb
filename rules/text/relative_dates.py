"""Days that are named from the day of speaking: "tomorrow", "next Friday", "three weeks ago"."""

import re
from contextlib import suppress
from datetime import date, timedelta
from typing import NamedTuple

from dateutil.relativedelta import relativedelta

from rules.text.dates import SHORT_WEEKDAYS, WEEKDAYS
from rules.text.words import Passage

_DAYS_AHEAD = {"day before yesterday": -2, "yesterday": -1, "last night": -1, "today": 0, "tonight": 0}
_DAYS_AHEAD |= {f"this {part}": 0 for part in ("morning", "afternoon", "evening")}
_DAYS_AHEAD |= {"tomorrow": 1, "tmrw": 1, "day after tomorrow": 2}
_STEPS = {"last": -1, "this": 0, "next": 1}
_COUNT = r"(?:an?|\d{1,3}) (?:day|week|fortnight|month|year)s?"
_DAYS = WEEKDAYS | {name: day for name, day in SHORT_WEEKDAYS.items() if name not in ("sat", "sun", "wed")}
_RELATIVE = re.compile(
    rf"\b(?:(?P<weeks>a|\d) weeks? (?:on |from )?(?=today|tomorrow|{'|'.join(WEEKDAYS)}))?"
    rf"(?:(?P<named>{'|'.join(_DAYS_AHEAD)})"
    rf"|(?:(?P<step>last|this|next) (?:coming )?)?(?P<weekday>{'|'.join(_DAYS)})"
    r"(?: (?P<week>last|this|next) week)?"
    r"|(?P<whole>(?:last|this|next) (?:weekend|week|month|year))"
    rf"|in (?P<ahead>{_COUNT})|(?P<from_now>{_COUNT}) from (?:now|today)|(?P<ago>{_COUNT}) ago)\b"
)


class Period(NamedTuple):
    """The days that may be meant, from the first to the last."""

    first: date
    last: date
    start: int
    end: int


def relative_dates(passage: Passage, today: date) -> list[Period]:
    """Words with two readings, such as "next Friday" or a bare "Friday", give a period for each."""
    found = []
    for match in _RELATIVE.finditer(passage.figures):
        with suppress(OverflowError, ValueError):  # Beyond the calendar.
            later = timedelta(weeks=int((match["weeks"] or "0").replace("a", "1")))
            found += [Period(first + later, last + later, *match.span()) for first, last in _readings(match, today)]
    return found


def _readings(match: re.Match[str], today: date) -> list[tuple[date, date]]:
    if match["named"]:
        return [(today + timedelta(_DAYS_AHEAD[match["named"]]),) * 2]
    if match["weekday"]:
        ahead = _DAYS[match["weekday"]] - today.weekday()
        if match["week"]:
            return [(today + timedelta(ahead + 7 * _STEPS[match["week"]]),) * 2]
        coming, past = (ahead - 1) % 7 + 1, ahead % 7 - 7
        days = {"next": {coming, ahead + 7}, "last": {past, ahead - 7}, "this": {ahead, ahead % 7}}
        return [(today + timedelta(each),) * 2 for each in sorted(days.get(match["step"], {past, ahead, coming}))]
    if match["whole"]:
        step, unit = match["whole"].split()
        steps = {0, 1} if match["whole"] == "next weekend" and today.weekday() < 5 else {_STEPS[step]}
        return [_whole(unit, each, today) for each in sorted(steps)]
    number, unit = (match["ahead"] or match["from_now"] or match["ago"]).removesuffix("s").split()
    count = (int(number) if number.isdecimal() else 1) * (-1 if match["ago"] else 1)
    if unit in ("month", "year"):
        return [_whole(unit, count, today)]
    # "In two weeks" is seldom meant to the day.
    length, slack = {"day": (1, 0), "week": (7, 3), "fortnight": (14, 3)}[unit]
    return [(today + timedelta(count * length - slack), today + timedelta(count * length + slack))]


def _whole(unit: str, step: int, today: date) -> tuple[date, date]:
    if unit == "year":
        return date(today.year + step, 1, 1), date(today.year + step, 12, 31)
    if unit == "month":
        return today + relativedelta(months=step, day=1), today + relativedelta(months=step, day=31)
    monday = today + timedelta(7 * step - today.weekday())
    return monday + timedelta(5 if unit == "weekend" else 0), monday + timedelta(6)
