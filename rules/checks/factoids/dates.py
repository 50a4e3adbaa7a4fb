"""Reading a whole date out of text, only where it can mean one day."""

import re
from datetime import date

from rules.text.dates import MONTHS

MONTH = f"(?:{'|'.join(sorted(MONTHS, key=len, reverse=True))})"
_DAY = r"(?P<day>\d{1,2})(?:st|nd|rd|th)?"
_FORMS = [
    re.compile(rf"(?i)(?<![\w/.-]){form}(?!\d)")
    for form in (
        r"(?P<year>\d{4})[-/.](?P<month>\d{1,2})[-/.](?P<day>\d{1,2})",
        rf"{_DAY}[ -](?:of )?(?P<month>{MONTH})\.?,?[ -](?P<year>\d{{4}})",
        rf"(?P<month>{MONTH})\.? {_DAY},? (?P<year>\d{{4}})",
        r"(?P<first>\d{1,2})[-/.](?P<second>\d{1,2})[-/.](?P<year>\d{4})",
    )
]
_COMPACT = re.compile(r"^(?P<year>(?:19|20)\d\d)(?P<month>\d\d)(?P<day>\d\d)$")


def spelled_date(text: str, *, whole: bool = False) -> str | None:
    """The one date in `text` as YYYY-MM-DD. 03/04/2026 could be two days, so it is none.

    With `whole`, the text is a date field, which may also be written 20260403.
    """
    forms = [*_FORMS, _COMPACT] if whole else _FORMS
    days = {_day(match.groupdict()) for form in forms for match in form.finditer(text[:2000])}
    return days.pop() if len(days) == 1 else None


def _day(parts: dict[str, str]) -> str | None:
    if "first" in parts:
        month, day = sorted((int(parts["first"]), int(parts["second"])))
        if day <= 12 and day != month:
            return None
    else:
        named = parts["month"].casefold()[:3]
        month, day = MONTHS.get(named) or int(named), int(parts["day"])
    try:
        return date(int(parts["year"]), month, day).isoformat()
    except ValueError:
        return None
