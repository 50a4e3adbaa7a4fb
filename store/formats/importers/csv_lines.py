"""Splitting CSV into cells. Python's reader cannot say whether a cell was quoted, and that is how psql marks NULL."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from store.base.errors import UdmError
from store.base.limits import LimitError
from store.formats.importers.source import LineCounter, Source

# As many as a spreadsheet has.
_MOST_CELLS = 16_384


class CsvLine(NamedTuple):
    number: int
    # None for an empty cell without quotes.
    cells: list[str | None]
    all_quoted: bool
    length: int

    @property
    def is_empty(self) -> bool:
        return not any(cell and cell.strip() for cell in self.cells)


class CsvSplitter:
    def __init__(self, source: Source, separator: str, *, padded: bool = False) -> None:
        """`padded` means that a space follows each separator."""
        self._source = source
        mark, pad = re.escape(separator), " ?+" if padded else ""
        self._cell = re.compile(rf'(?: *+"((?:[^"]++|"")*+)" *+|(?!")([^{mark}\r\n]*+))(?:({mark}){pad}|\r\n?|\n|\Z)')

    def line_at(self, start: int, number: int) -> CsvLine | None:
        """None when its quotation marks do not pair up."""
        text, position = self._source.text, start
        cells: list[str | None] = []
        all_quoted = True
        while match := self._cell.match(text, position):
            quoted, bare, more = match.groups()
            cells.append((bare or None) if quoted is None else quoted.replace('""', '"'))
            all_quoted &= quoted is not None
            position = match.end()
            if not more:
                return CsvLine(number, cells, all_quoted, position - start)
            if len(cells) == _MOST_CELLS:
                raise LimitError(f"{self._source.at(number)}: more than the limit of {_MOST_CELLS:,} columns.")
        return None

    def lines(self, start: int) -> Iterator[CsvLine]:
        text = self._source.text
        counter = LineCounter(text)
        while start < len(text):
            number = counter.at(start)
            if (line := self.line_at(start, number)) is None:
                raise UdmError(
                    f"{self._source.at(number)}: a quoted cell is not closed, or text follows its closing quotation "
                    'mark. Inside a quoted cell, " is written "".'
                )
            start += line.length
            yield line
