"""Time cells as people and spreadsheets spell them, respelled as ISO 8601. No offset or time of day is made up."""

import re
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from typing import Any, NamedTuple

from dateutil.parser import parserinfo

from store.base.errors import UdmError
from store.base.jsontext import as_text
from store.base.times import parse_time
from store.base.wording import counted, excerpt
from store.formats.batch import Batch
from store.formats.source import Source, TimeNumbers

_WORDS = parserinfo()
_CLOCK = r"""
    (?:(?:T|[\s,]+(?:at\s)?)(?P<hour>\d{1,2})(?=[:.]\d|\s?[ap])
       (?:[:.](?P<minute>\d\d)(?:[:.](?P<second>\d\d)(?:[.,](?P<fraction>\d{1,9}))?)?)?
       \s?(?P<half>[ap]\.?m\.?)?
       \s?(?P<utc>Z|UTC|GMT)?(?:(?P<sign>[+-])(?P<hours>\d\d?)(?::?(?P<minutes>\d\d))?(?:\s\([^()]*\))?)?)?
"""
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,?\s)?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?"
_NUMERIC, _DAY_FIRST, _MONTH_FIRST = (
    re.compile(_WEEKDAY + pattern + _CLOCK, re.IGNORECASE | re.VERBOSE | re.ASCII)
    for pattern in (
        r"(?P<a>\d{4}|\d\d?)(?P<mark>[-/.])\s?(?P<b>\d\d?)(?P=mark)\s?(?P<c>\d{4}|\d\d?)",
        _DAY + r"[\s-](?P<month>[a-z]{3,9})\.?,?[\s-](?P<year>\d{4}|\d\d)",
        r"(?P<month>[a-z]{3,9})\.?\s" + _DAY + r",?\s(?P<year>\d{4})",
    )
)
_POSTGRES = re.compile(r"(\d{4}-\d\d-\d\d) (\d\d:\d\d(?::\d\d(?:\.\d+)?)?)(?:([+-]\d\d)((?::\d\d){0,2})|(Z))?")
_NUMBER = re.compile(r"\d{1,14}(?:[.,]\d{1,20})?", re.ASCII)
_LONGEST = 100
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)  # noqa: DTZ001 - a spreadsheet's days have no zone
# As seconds this is the year 5138, and as milliseconds 1973.
_MILLISECONDS_FROM = 10**11


@dataclass(frozen=True, slots=True)
class Readings:
    """What a time means in each order of day, month and year that gives a real date."""

    by_order: dict[str, str]

    @property
    def certain(self) -> str | None:
        meanings = set(self.by_order.values())
        return meanings.pop() if len(meanings) == 1 else None


def is_iso(value: Any) -> bool:
    """Python would also read 17720101120 as a date, and that is more likely a count of seconds."""
    return isinstance(value, str) and not (value.isdecimal() and len(value) != 8) and parse_time(value) is not None


def from_postgres(text: str) -> str:
    """`2026-06-01 08:30:00+00` as Postgres itself writes it in JSON. Any other ISO spelling stays."""
    match = _POSTGRES.fullmatch(text := text.strip())
    if match is None:
        return text
    day, clock, hours, minutes, zulu = match.groups()
    return f"{day}T{clock}{hours + (minutes or ':00') if hours else zulu or ''}"


def readings(text: str) -> Readings | None:
    """None when the text is no time in any spelling that we know."""
    if len(text) > _LONGEST:
        return None
    text = " ".join(text.split())
    if match := _NUMERIC.fullmatch(text):
        a, b, c = match["a"], match["b"], match["c"]
        orders = {"ymd": (a, b, c), "dmy": (c, b, a), "mdy": (c, a, b)}
        dates = {order: parts for order, parts in orders.items() if len(parts[0]) > 1 and len(parts[1] + parts[2]) < 5}
    elif (match := _DAY_FIRST.fullmatch(text) or _MONTH_FIRST.fullmatch(text)) and _WORDS.month(match["month"]):
        dates = {"words": (match["year"], str(_WORDS.month(match["month"])), match["day"])}
    else:
        return None
    found = {order: spelled for order, parts in dates.items() if (spelled := _spell(*parts, match))}
    return Readings(found) if found else None


def _spell(year: str, month: str, day: str, clock: re.Match[str]) -> str | None:
    # POSIX's rule for two-digit years.
    century = 0 if len(year) == 4 else 1900 if int(year) >= 69 else 2000
    try:
        spelled = date(century + int(year), int(month), int(day)).isoformat() + _spell_clock(clock)
    except ValueError:
        return None
    return spelled if parse_time(spelled) else None


def _spell_clock(clock: re.Match[str]) -> str:
    if clock["hour"] is None:
        return ""
    hour = int(clock["hour"])
    if half := clock["half"]:
        if not 1 <= hour <= 12:
            raise ValueError("no such hour")
        hour = hour % 12 + (12 if half[0] in "pP" else 0)
    spelled = "T" + time(hour, int(clock["minute"] or 0), int(clock["second"] or 0)).isoformat()
    if clock["fraction"]:
        spelled += f".{clock['fraction']}"
    if clock["sign"]:
        return f"{spelled}{clock['sign']}{int(clock['hours']):02}:{clock['minutes'] or '00'}"
    return f"{spelled}+00:00" if clock["utc"] else spelled


def as_number(value: Any) -> float | None:
    if type(value) not in (str, int, float) or not _NUMBER.fullmatch(text := str(value).strip()):
        return None
    return float(text.replace(",", "."))


def from_number(number: float, meaning: TimeNumbers) -> str | None:
    try:
        if meaning == "spreadsheet":
            return (_SPREADSHEET_EPOCH + timedelta(seconds=round(number * 86400))).isoformat()
        return datetime.fromtimestamp(number / 1000 if number >= _MILLISECONDS_FROM else number, UTC).isoformat()
    except (OverflowError, ValueError, OSError):
        return None


_ORDER_IN_WORDS = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}
# Legal in Postgres, so no sign of a misread file.
_ENDLESS = ("infinity", "-infinity")


class _Cell(NamedTuple):
    values: dict[str, Any]
    column: str
    line: int | None
    readings: Readings


class TimeCells:
    """All the times of one file, whose dates share an order of day and month."""

    def __init__(self, batch: Batch, source: Source) -> None:
        self._batch = batch
        self._source = source
        self._respelled = 0
        self._ambiguous: list[_Cell] = []
        # The orders that some date in the file can only be read in.
        self._proven: set[str] = set()
        self._unread: list[tuple[int | None, str, Any]] = []

    def read(self, values: dict[str, Any], column: str, line: int | None, *, typed: bool) -> None:
        """Respell one cell in place. A `typed` file, such as JSON, keeps every ISO spelling as it came."""
        value, options = values[column], self._source.options
        if is_iso(value):
            values[column] = value if typed else from_postgres(value)
        elif options.time_numbers and (number := as_number(value)) is not None:
            self._set(values, column, line, from_number(number, options.time_numbers))
        elif isinstance(value, str) and options.date_order != "keep" and (read := readings(value)):
            self._choose(_Cell(values, column, line, read))
        elif value != "" and value not in _ENDLESS:
            self._unread.append((line, column, value))

    def _choose(self, cell: _Cell) -> None:
        by_order, stated = cell.readings.by_order, self._source.options.date_order
        only = next(iter(by_order)) if len(by_order) == 1 else None
        if only in ("dmy", "mdy"):
            self._proven.add(only)
        if stated in by_order:
            self._set(cell.values, cell.column, cell.line, by_order[stated])
        elif stated and only not in ("ymd", "words"):
            raise UdmError(f"{self._quote(cell)} is no date with --date-order {stated} ({_ORDER_IN_WORDS[stated]}).")
        elif certain := cell.readings.certain:
            self._set(cell.values, cell.column, cell.line, certain)
        else:
            self._ambiguous.append(cell)

    def _set(self, values: dict[str, Any], column: str, line: int | None, spelled: str | None) -> None:
        if spelled is None:
            self._unread.append((line, column, values[column]))
        else:
            values[column] = spelled
            self._respelled += 1

    def _quote(self, cell: _Cell) -> str:
        return f"{self._source.at(cell.line, cell.column)}: {excerpt(cell.values[cell.column])}"

    def finish(self) -> None:
        """Settle the dates that could be read two ways, or refuse them, and say what was done."""
        if self._ambiguous:
            self._settle()
        if self._respelled:
            self._batch.note(f"{self._source.name}: {counted(self._respelled, 'time')} respelled as ISO 8601.")
        if self._unread:
            line, column, value = self._unread[0]
            more = f", like {len(self._unread) - 1:,} more" if len(self._unread) > 1 else ""
            numbers = any(as_number(each[2]) is not None for each in self._unread)
            hint = " To read numbers as times, add --time-numbers spreadsheet or unix." if numbers else ""
            self._batch.warn(
                f"{self._source.at(line, column)}: {excerpt(as_text(value))} was not read as a time "
                f"and is kept as it came{more}.{hint}"
            )

    def _settle(self) -> None:
        order = next(iter(self._proven)) if len(self._proven) == 1 else ""
        for cell in self._ambiguous:
            if order not in cell.readings.by_order:
                choices = " or ".join(f"{name} for {spelled[:10]}" for name, spelled in cell.readings.by_order.items())
                raise UdmError(
                    f"{self._quote(cell)} can be read in more than one way. Add --date-order {choices}, "
                    "or keep to leave such times as text."
                )
        self._batch.warn(
            f"{self._quote(self._ambiguous[0])} was read {_ORDER_IN_WORDS[order]}, since other dates in the file "
            "can be read in no other way. --date-order overrides this."
        )
        for cell in self._ambiguous:
            self._set(cell.values, cell.column, cell.line, cell.readings.by_order[order])
