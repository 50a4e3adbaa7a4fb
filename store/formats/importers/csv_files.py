"""CSV from psql, the Supabase dashboard, snapshot jobs, spreadsheets and our own export.

Source: one table a file, or mem0 memories. Transformed: column names, the spelling of lists and times.
Not invented: a missing column or empty cell stays missing. Labels: the table's, or those in provenance.json.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from store.base import limits
from store.base.errors import UdmError
from store.base.wording import counted
from store.formats.importers import columns, mem0
from store.formats.importers.batch import Batch, NotOursError
from store.formats.importers.csv_lines import CsvLine, CsvSplitter
from store.formats.importers.source import Source
from store.formats.importers.spreadsheet_text import unguard
from store.formats.importers.table_rows import Record, Surroundings, add_table, allow_for_supabase, choose_table
from store.model.tables import LIST_COLUMNS, TIME_COLUMNS, Table

_SEPARATORS = ",;\t|"
_MOST_LINES_ABOVE = 50
_LINE_START = re.compile(r"\A|\r\n?|\n")
_PSQL_FOOTER = re.compile(r"\(\d+ rows?\)")
_BARE_NEWLINE = re.compile(r"(?<!\r)\n")
_TYPED_COLUMNS = (*LIST_COLUMNS, *TIME_COLUMNS)


class NoHeaderError(NotOursError):
    """The text may be no CSV at all."""


class _Header(NamedTuple):
    line: CsvLine
    splitter: CsvSplitter
    start: int

    @property
    def names(self) -> list[str]:
        return [(cell or "").strip() for cell in self.line.cells]


def read_csv(batch: Batch, source: Source, around: Surroundings) -> None:
    header = _find_header(source)
    if mem0.is_header(header.names):
        source.is_recognised = True
        cells = _Cells(batch, source, header, [name.lower().replace(" ", "_") or None for name in header.names])
        mem0.read_csv_records(batch, source, cells.records())
        return
    table = choose_table(batch, source, [name for name in header.names if name], around)
    provenance = around.provenance if around.provenance and around.provenance.lists(source) else None
    # Our export begins so. A spreadsheet that saves it again drops the quotes and keeps the apostrophes.
    pristine = source.has_utf8_mark and header.line.all_quoted and header.start == 0 and _is_our_order(header, table)
    exported = pristine or provenance is not None
    records = _Cells(batch, source, header, _column_names(header, table, exported), pristine=pristine).records()
    if exported:
        records = [_unguarded(record) for record in batch.progress.track(records, f"Reading {source.file_name}")]
    else:
        allow_for_supabase(batch, source, records)
    add_table(batch, source, "CSV", table, records, typed=False, provenance=provenance)


def _column_names(header: _Header, table: Table, exported: bool) -> list[str | None]:
    """None for a column without a name."""
    guarded = (unguard(cell or "") if exported else None for cell in header.line.cells)
    names = [plain or None if exact is None else exact for plain, exact in zip(header.names, guarded, strict=True)]
    standard = columns.renames([name for name in names if name], table)
    return [name and standard.get(name, name) for name in names]


def _is_our_order(header: _Header, table: Table) -> bool:
    return tuple(header.line.cells[: len(table.columns)]) == table.columns


def _find_header(source: Source) -> _Header:
    """The first line that names columns of ours, under whichever separator shows the most of them."""
    splitters = {separator: CsvSplitter(source, separator) for separator in _SEPARATORS}
    for number, line_end in enumerate(islice(_LINE_START.finditer(source.text), _MOST_LINES_ABOVE), 1):
        start = line_end.end()
        opening = source.text[start : start + 2**16].partition("\n")[0].partition("\r")[0]
        if len(opening) == 2**16:
            break
        scored = [
            (score, separator, line)
            for separator, splitter in splitters.items()
            if separator in opening
            and (line := splitter.line_at(start, number))
            and (score := _score([cell for cell in line.cells if cell])) > 1
        ]
        if scored:
            _, separator, line = max(scored, key=lambda each: each[0])
            padded = opening.count(f"{separator} ") == opening.count(separator)
            return _Header(line, CsvSplitter(source, separator, padded=padded), start)
    raise NoHeaderError(
        f"{source.name}: none of its first lines is a header with columns such as key and title. "
        "With psql, export by \\copy … csv header."
    )


def _score(names: list[str]) -> int:
    return len(columns.standard_columns(names)) + 2 * mem0.is_header(names)


class _Cells:
    """The lines under the header, as records."""

    def __init__(
        self, batch: Batch, source: Source, header: _Header, names: list[str | None], *, pristine: bool = False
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
            self._batch.progress.step(f"Reading {source.file_name}", done, len(source.text))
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
        for record in self._batch.progress.track(records, f"Reading {self._source.file_name}"):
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


def _unguarded(record: Record) -> Record:
    values, settled = record.values, []
    for name, cell in values.items():
        if not cell:
            continue
        if (text := unguard(cell, name)) is not None:
            values[name] = text
            settled.append(name)
        elif name in LIST_COLUMNS:
            # What is no JSON is left for `read_list`, which also refuses what is beyond the limits.
            with suppress(UdmError):
                values[name] = limits.parse_json(cell, name)
                settled.append(name)
    return Record(values, record.line, settled)
