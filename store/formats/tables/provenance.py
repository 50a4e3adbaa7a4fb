"""provenance.json: what we know about exported rows that is no column of theirs. A label counts only for its value."""

import json
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict, replace
from typing import Annotated, Any, Literal
from weakref import WeakKeyDictionary

from pydantic import BaseModel, ConfigDict, Field

from store.base.errors import UdmError
from store.base.jsontext import as_text, digest
from store.base.limits import MAX_FIELD_CHARACTERS, parse_json
from store.base.progress import Progress
from store.base.wording import counted
from store.formats.batch import Output, OutputFile
from store.formats.json_streaming import json_object
from store.formats.source import Source
from store.merge.merging import IncomingRow
from store.model.provenance import OWN_FORMAT, HumanLabel, Label, Origin, RowContext
from store.model.rows import Row, values_digest
from store.model.scope import Scope, Visibility
from store.model.tables import Table

FILE_NAME = "provenance.json"
MARKER = "udm_tui_provenance"
VERSION = 1

# These go into SQLite as they are, so they must be whole Unicode; a length limit makes Pydantic check that.
_Name = Annotated[str, Field(max_length=MAX_FIELD_CHARACTERS)]


class _Part(BaseModel):
    model_config = ConfigDict(strict=True, frozen=True)


class _Origin(BaseModel, frozen=True):
    # Never human_labeled: that would label every field of the row, with no digest to check.
    label: Literal["raw", "ml_inferred", "derived"]
    source: str | None = None
    timestamp: str | None = None
    model: str | None = None
    confidence: float | None = None
    format: _Name = OWN_FORMAT
    original_id: str | None = None
    owner: str | None = None
    record: Any = None
    context: RowContext | None = None


class _Label(_Part):
    digest: str
    by: _Name
    timestamp: _Name


class _Scope(_Part):
    visibility: Visibility | None = None
    tenant: str | None = None
    user: str | None = None


class _Cells(_Part):
    """What a row's CSV cells cannot say, and the digest of the row as those cells read."""

    digest: str
    as_json: list[str] = []
    absent: list[str] = []


class ExportedRow(_Part):
    key: str
    digest: str
    origin: _Origin
    labels: dict[_Name, _Label] = Field(default_factory=dict)
    scope: _Scope | None = None
    cells: _Cells | None = None

    def restore(self, values: dict[str, Any]) -> dict[str, Any]:
        """The row that CSV cells stand for. They stay as they are unless the result is the exported row."""
        if self.cells is None:
            return values
        restored = {name: value for name, value in values.items() if value is not None or name not in self.cells.absent}
        try:
            restored |= {name: json.loads(restored[name]) for name in self.cells.as_json}
        except (ValueError, KeyError, TypeError, RecursionError):
            return values
        return restored if values_digest(restored) == self.digest else values

    def applied_to(self, row: IncomingRow) -> IncomingRow:
        labels = {
            column: HumanLabel(label.digest, label.by, label.timestamp)
            for column, label in self.labels.items()
            if label.digest == digest(row.values.get(column))
        }
        origin = Origin(**{**vars(self.origin), "label": Label(self.origin.label)})
        return replace(row, origin=origin, labels=labels, scope=Scope(**vars(self.scope)) if self.scope else None)


class _File(_Part):
    files: list[str]
    tables: dict[str, list[Any]]


_read: WeakKeyDictionary[Source, _File | None] = WeakKeyDictionary()
_ADVICE = "Move it away to import without it."


def _file_beside(source: Source) -> tuple[Source, _File] | None:
    """None also for another program's file of that name, and for one that does not list `source`."""
    if (beside := source.neighbour(FILE_NAME)) is None:
        return None
    if beside not in _read:
        data = parse_json(beside.text, beside.name) if MARKER in beside.text else None
        beside.close()
        if data is not None and (not isinstance(data, dict) or data.get(MARKER) != VERSION):
            raise UdmError(f"{beside.name} is not version {VERSION} of this file. Upgrade udm-tui, or move it away.")
        _read[beside] = beside.checked(_File, data, "is damaged", advice=_ADVICE) if data else None
    file = _read[beside]
    return (beside, file) if file and source.file_name in file.files else None


def is_our_export(source: Source) -> bool:
    return _file_beside(source) is not None


def entries_for(source: Source, table: Table) -> list[ExportedRow]:
    if (found := _file_beside(source)) is None:
        return []
    beside, file = found
    entries = enumerate(source.progress.track(file.tables.get(table.full_name, []), f"Reading {FILE_NAME}"), 1)
    return [
        beside.checked(ExportedRow, each, f"is damaged at row {n} of {table}", advice=_ADVICE) for n, each in entries
    ]


class EntryMatcher:
    """Gives each row its entry: by content where the row is as it was exported, else by its key."""

    def __init__(self, entries: Sequence[ExportedRow]) -> None:
        self._by_digest: dict[str, deque[ExportedRow]] = defaultdict(deque)
        for entry in entries:
            self._by_digest[entry.cells.digest if entry.cells else entry.digest].append(entry)

    def unchanged(self, values: Mapping[str, Any]) -> ExportedRow | None:
        waiting = self._by_digest.get(values_digest(values))
        return waiting.popleft() if waiting else None

    def changed(self, rows: Sequence[Mapping[str, Any]]) -> list[ExportedRow | None]:
        """For the rows that `unchanged` did not know, once it has seen them all."""
        left = [entry for waiting in self._by_digest.values() for entry in waiting]
        keys = [as_text(values.get("key")) for values in rows]
        theirs, ours = Counter(keys), Counter(entry.key for entry in left)
        by_key = {entry.key: entry for entry in left if theirs[entry.key] == ours[entry.key] == 1 and entry.key.strip()}
        return [by_key.get(key) for key in keys]


def with_provenance(
    tables: Mapping[Table, Sequence[Row]],
    texts: Mapping[Table, Iterable[str]],
    suffix: str,
    progress: Progress,
    records: bool,
    cells: Callable[[Row], dict[str, Any] | None] = lambda _: None,
) -> Output:
    """A file for each table's text, and provenance.json. `cells` gives what a row's cells in those files cannot say.

    Without `records`, the source's own words stay out: they may hold text that was edited out, or another row's.
    """
    files = [OutputFile(table.full_name + suffix, texts[table], counted(len(tables[table]), "row")) for table in tables]
    entries = {
        table.full_name: (_entry(row, records, cells(row)) for row in progress.track(rows, f"Writing {FILE_NAME}"))
        for table, rows in tables.items()
    }
    content = {MARKER: VERSION, "files": [file.name for file in files], "tables": entries}
    labelled = sum(len(row.human_fields) for rows in tables.values() for row in rows if row.labels)
    own = OutputFile(FILE_NAME, json_object(content), f"origins, and {counted(labelled, 'HUMAN-LABELED value')}")
    return Output([*files, own], {table.value: len(rows) for table, rows in tables.items()})


def _entry(row: Row, records: bool, cells: dict[str, Any] | None) -> dict[str, Any]:
    optional = {
        "labels": {name: {"label": Label.HUMAN_LABELED, **asdict(row.labels[name])} for name in row.human_fields},
        "scope": row.assigned_scope and asdict(row.assigned_scope),
        "cells": cells,
    }
    known = {name: value for name, value in optional.items() if value}
    origin = row.origin if records else replace(row.origin, record=None, context=None)
    return {"key": row.key, "digest": row.digest, "origin": origin.to_json(), **known}
