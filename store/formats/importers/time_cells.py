"""Reading all the times of one file, whose dates share an order of day and month."""

from typing import Any, NamedTuple

from store.base.errors import UdmError
from store.base.jsontext import as_text
from store.base.wording import counted, excerpt
from store.formats.importers import dates
from store.formats.importers.batch import Batch
from store.formats.importers.source import Source

_ORDER_IN_WORDS = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}
# Legal in Postgres, so no sign of a misread file.
_ENDLESS = ("infinity", "-infinity")


class _Cell(NamedTuple):
    values: dict[str, Any]
    column: str
    line: int | None
    readings: dates.Readings


class TimeCells:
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
        value, options = values[column], self._batch.options
        if dates.is_iso(value):
            values[column] = value if typed else dates.from_postgres(value)
        elif options.time_numbers and (number := dates.as_number(value)) is not None:
            self._set(values, column, line, dates.from_number(number, options.time_numbers))
        elif isinstance(value, str) and options.date_order != "keep" and (readings := dates.readings(value)):
            self._choose(_Cell(values, column, line, readings))
        elif value != "" and value not in _ENDLESS:
            self._unread.append((line, column, value))

    def _choose(self, cell: _Cell) -> None:
        by_order, stated = cell.readings.by_order, self._batch.options.date_order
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
            numbers = any(dates.as_number(each[2]) is not None for each in self._unread)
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
