"""Reading provenance.json, which an export writes beside its rows. A label counts only for its own value."""

import json
from collections import Counter, defaultdict, deque
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from store.base.errors import UdmError
from store.base.jsontext import as_text, digest
from store.base.limits import MAX_FIELD_CHARACTERS, parse_json
from store.formats.importers.source import Source
from store.merge.intake import IncomingRow
from store.model.provenance import OWN_FORMAT, HumanLabel, Label, Origin
from store.model.rows import values_digest
from store.model.scope import Scope, Visibility
from store.model.tables import Table

FILE_NAME = "provenance.json"
MARKER = "udm_tui_provenance"
VERSION = 1

# These go into SQLite as they are, so they must be whole Unicode; a length limit makes Pydantic check that.
_Name = Annotated[str, Field(max_length=MAX_FIELD_CHARACTERS)]


class _Part(BaseModel):
    model_config = ConfigDict(strict=True, frozen=True)


class _Origin(_Part):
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


class Entry(_Part):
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


class ProvenanceFile:
    def __init__(self, source: Source, content: _File) -> None:
        self.source = source
        self._content = content

    @classmethod
    def read(cls, source: Source) -> "ProvenanceFile | None":
        """None for some other program's file of that name."""
        if MARKER.encode() not in source.read_bytes().replace(b"\0", b""):
            return None
        data = parse_json(source.text, source.name)
        source.release()
        if not isinstance(data, dict) or data.get(MARKER) != VERSION:
            raise UdmError(f"{source.name} is not version {VERSION} of this file. Upgrade udm-tui, or move it away.")
        try:
            return cls(source, _File.model_validate(data))
        except ValidationError as error:
            raise _damaged(source, "", error) from error

    def lists(self, source: Source) -> bool:
        return source.file_name in self._content.files

    def entry(self, table: Table, position: int) -> Entry:
        try:
            return Entry.model_validate(self._content.tables[table.full_name][position])
        except ValidationError as error:
            raise _damaged(self.source, f"row {position + 1} of {table.full_name}, ", error) from error

    def count(self, table: Table) -> int:
        return len(self._content.tables.get(table.full_name, ()))


def _damaged(source: Source, place: str, error: ValidationError) -> UdmError:
    first = error.errors()[0]
    field = ".".join(map(str, first["loc"])) or "entry"
    return UdmError(f"{source.name} is damaged: {place}{field}: {first['msg']}. Move it away to import without it.")


class EntryMatcher:
    """Gives each row its entry: by content where the row is as it was exported, else by its key."""

    def __init__(self, entries: Sequence[Entry]) -> None:
        self._by_digest: dict[str, deque[Entry]] = defaultdict(deque)
        for entry in entries:
            self._by_digest[entry.cells.digest if entry.cells else entry.digest].append(entry)

    def unchanged(self, values: Mapping[str, Any]) -> Entry | None:
        waiting = self._by_digest.get(values_digest(values))
        return waiting.popleft() if waiting else None

    def changed(self, rows: Sequence[Mapping[str, Any]]) -> list[Entry | None]:
        """For the rows that `unchanged` did not know, once it has seen them all."""
        left = [entry for waiting in self._by_digest.values() for entry in waiting]
        keys = [as_text(values.get("key")) for values in rows]
        theirs, ours = Counter(keys), Counter(entry.key for entry in left)
        by_key = {entry.key: entry for entry in left if theirs[entry.key] == ours[entry.key] == 1 and entry.key.strip()}
        return [by_key.get(key) for key in keys]
