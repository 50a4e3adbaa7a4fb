"""CSV as records. Python's reader cannot say whether a cell was quoted, and that is how psql marks NULL."""

import re
from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple

from store.base import limits
from store.base.errors import UdmError
from store.base.limits import LimitError
from store.base.wording import counted
from store.formats.batch import Batch
from store.formats.json_streaming import LineCounter
from store.formats.source import Source
from store.formats.tables.rows import Record
from store.model.tables import LIST_COLUMNS, TIME_COLUMNS

# As many as a spreadsheet has.
_MOST_CELLS = 16_384
_SEPARATORS = ",;\t|"
_MOST_LINES_ABOVE = 50
_LINE = re.compile(r"([^\r\n]*+)(?:\r\n?|\n|\Z)")
_PSQL_FOOTER = re.compile(r"\(\d+ rows?\)")
_BARE_NEWLINE = re.compile(r"(?<!\r)\n")
_TYPED_COLUMNS = (*LIST_COLUMNS, *TIME_COLUMNS)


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


class Header(NamedTuple):
    line: CsvLine
    splitter: CsvSplitter
    start: int

    @property
    def names(self) -> list[str]:
        return [(cell or "").strip() for cell in self.line.cells]


def find_header(source: Source, known: Callable[[list[str]], int]) -> Header | None:
    """The first line with two or more `known` columns, under whichever separator shows the most of them."""
    splitters = {separator: CsvSplitter(source, separator) for separator in _SEPARATORS}
    for number, match in enumerate(islice(_LINE.finditer(source.text), _MOST_LINES_ABOVE), 1):
        opening, start = match[1], match.start()
        scored = [
            (score, separator, line)
            for separator, splitter in splitters.items()
            if separator in opening
            and (line := splitter.line_at(start, number))
            and (score := known([cell for cell in line.cells if cell])) > 1
        ]
        if scored:
            _, separator, line = max(scored, key=lambda each: each[0])
            padded = opening.count(f"{separator} ") == opening.count(separator)
            return Header(line, CsvSplitter(source, separator, padded=padded), start)
    return None


class Cells:
    """The lines under the header, as records."""

    def __init__(
        self, batch: Batch, source: Source, header: Header, names: list[str | None], *, pristine: bool = False
    ) -> None:
        self._batch, self._source, self._header = batch, source, header
        self._names = names
        self._pristine = pristine
        self._all_quoted = header.line.all_quoted
        seen: set[str] = set()
        for name in filter(None, names):
            if name in seen:
                raise UdmError(f"{source.at(header.line.number)}: two columns are named {name[:60]}.")
            seen.add(name)

    def records(self) -> list[Record]:
        source, header = self._source, self._header
        if source.text[: header.start].strip() and not source.text.startswith("sep="):
            self._batch.note(f"{source.name}: skipped {counted(header.line.number - 1, 'line')} above the header.")
        records = list(self._read())
        if not self._pristine:
            self._mend(records)
        return records

    def _read(self) -> Iterator[Record]:
        source, header, names = self._source, self._header, self._names
        unnamed = [position for position, name in enumerate(names) if name is None]
        width = max(position for position, name in enumerate(names) if name is not None) + 1
        done = header.start + header.line.length
        for line in header.splitter.lines(done):
            done += line.length
            source.progress.step(f"Reading {source.file_name}", done, len(source.text))
            if self._is_no_row(line):
                continue
            if len(line.cells) < width or any(cell and cell.strip() for cell in line.cells[len(names) :]):
                raise UdmError(
                    f"{source.at(line.number)} has {counted(len(line.cells), 'cell')}, and the header on line "
                    f"{header.line.number} has {len(names)}. A cell that holds the separator or a line break "
                    "needs quotation marks."
                )
            self._all_quoted &= line.all_quoted
            values = {name: cell for name, cell in zip(names, line.cells, strict=False) if name is not None}
            for position in unnamed:
                if (cell := line.cells[position] if position < len(line.cells) else None) and cell.strip():
                    values[f"column {position + 1}"] = cell
            if line.length > limits.MAX_FIELD_CHARACTERS:
                source.check_fields(values, line.number)
            yield Record(values, line.number)

    def _is_no_row(self, line: CsvLine) -> bool:
        if self._pristine:
            return len(line.cells) == 1 and line.is_empty
        if len(line.cells) == 1 and _PSQL_FOOTER.fullmatch(line.cells[0] or ""):
            return True
        return line.is_empty or line.cells == self._header.line.cells

    def _mend(self, records: list[Record]) -> None:
        """Undo what saving did to the cells: quotes around nothing, and the file's line ends inside a cell."""
        text = self._source.text
        ending = "\r" if "\n" not in text else None if _BARE_NEWLINE.search(text) else "\r\n"
        rewritten = 0
        for record in self._source.track(records):
            for name, cell in record.values.items():
                if cell is None:
                    continue
                if (self._all_quoted and not cell) or (name in _TYPED_COLUMNS and not cell.strip()):
                    record.values[name] = None
                elif ending and ending in cell:
                    record.values[name] = cell.replace(ending, "\n")
                    rewritten += 1
        if rewritten:
            self._batch.note(f"{self._source.name}: line breaks inside {counted(rewritten, 'cell')} read as newlines.")
