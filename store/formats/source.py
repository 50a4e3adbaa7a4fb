"""One file to read, from the disk or from inside an archive: as bytes, text, JSON or SQLite, within the limits."""

import codecs
import re
import sqlite3
from collections.abc import Collection, Iterator, Mapping
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import Any, Literal, Self, TypeVar

from pydantic import BaseModel, ValidationError

from store.base import limits
from store.base.errors import UdmError
from store.base.jsontext import as_text
from store.base.limits import LimitError
from store.base.private_files import scratch_folder
from store.base.progress import Progress
from store.base.text_files import decode
from store.db.connection import Connection, table_names
from store.formats.json_streaming import JsonValue, JsonValues
from store.model.tables import Table

DateOrder = Literal["dmy", "mdy", "ymd", "keep"]
TimeNumbers = Literal["spreadsheet", "unix"]
T = TypeVar("T")
Shape = TypeVar("Shape", bound=BaseModel)

JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
_TABLE_SUFFIXES = (*JSON_SUFFIXES, ".csv", ".tsv", ".tab", ".sql")
_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
    codecs.BOM_UTF8: "utf-8",
}
_JSON_OPENING = re.compile(r'\s*+(?:\{\s*+["}]|\[\s*+(?:[{\[]|\](?![ \t]*+\w)))')


class NotOursError(UdmError):
    """The file holds nothing that we import. Inside a folder that is only a note."""


@dataclass(frozen=True, slots=True)
class ImportOptions:
    """What a person can say about files that do not say it themselves."""

    # The table of CSV and JSON files whose name gives none.
    table: Table | None = None
    date_order: DateOrder | None = None
    time_numbers: TimeNumbers | None = None
    encoding: str | None = None
    # Recorded as the store's folder of conversation logs, in place of one beside the files.
    sessions: Path | None = None


@dataclass(eq=False)
class Source:
    # For messages.
    name: str
    # For provenance: the path from the folder that was imported.
    short_name: str
    options: ImportOptions = field(default_factory=ImportOptions)
    progress: Progress = field(default_factory=Progress)
    # None inside an archive, where `data` holds the content.
    path: Path | None = None
    data: bytes = b""
    # It lay in a folder or archive, and was not named.
    found: bool = False
    # The files of its folder, by name.
    neighbours: dict[str, "Source"] = field(default_factory=dict)
    # Once this is known, damage in it stops the import: half a user model would mislead.
    holds_table: bool = False
    # Known once its text has been read.
    encoding: str | None = None
    _open: ExitStack = field(default_factory=ExitStack, init=False)

    @classmethod
    def on_disk(cls, path: Path, short_name: str | None = None, **more: Any) -> Self:
        return cls(str(path), short_name or path.name, path=path, **more)

    @property
    def file_name(self) -> str:
        return PurePosixPath(self.short_name).name

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.short_name).suffix.lower()

    @cached_property
    def folders(self) -> tuple[str, ...]:
        """The names of the folders that it lies in, the nearest last."""
        return (self.path.parent.resolve() if self.path else PurePosixPath(self.short_name).parent).parts

    def neighbour(self, name: str) -> "Source | None":
        if name not in self.neighbours and self.path and (path := self.path.with_name(name)).is_file():
            self.neighbours[name] = Source.on_disk(path)
        return self.neighbours.get(name)

    def beside(self, name: str) -> "Source":
        """A file of the same folder, which need not exist."""
        assert self.path is not None
        short_name = PurePosixPath(self.short_name).with_name(name).as_posix()
        return Source.on_disk(self.path.with_name(name), short_name, options=self.options, progress=self.progress)

    def encoded(self, text: str) -> bytes:
        """In the encoding in which the file was read, with its byte order mark."""
        marks = _BYTE_ORDER_MARKS.items() if self.encoding else ()
        plain = self.encoding if self.encoding not in (None, "ascii") else None
        mark, encoding = next((each for each in marks if self.head.startswith(each[0])), (b"", plain or "utf-8"))
        try:
            return mark + text.encode(encoding)
        except UnicodeEncodeError as error:
            raise UdmError(f"{self.name} is {encoding} text, which has no {text[error.start]!a}.") from error

    @cached_property
    def head(self) -> bytes:
        return self.read_bytes(4096)

    def read_bytes(self, size: int | None = None) -> bytes:
        if self.path is None:
            return self.data[:size]
        try:
            if size is None and self.path.stat().st_size > limits.MAX_UNPACKED_BYTES:
                raise LimitError(f"{self.name} is larger than the limit of {limits.MAX_UNPACKED_BYTES:,} bytes.")
            with self.path.open("rb") as file:
                return file.read(size)
        except OSError as error:
            raise UdmError(f"Cannot read {self.name}: {error.strerror}.") from error

    @cached_property
    def text(self) -> str:
        text, self.encoding = decode(self.read_bytes(), self.name, self.options.encoding)
        # An array is read an element at a time, so it may well stand on one line.
        start, longest = len(text) if text.startswith("[") else 0, limits.MAX_LINE_BYTES
        while len(text) - start > longest:
            end = max(text.rfind(ending, start, start + longest + 1) for ending in "\n\r")
            if end < 0:
                line = text.count("\n", 0, start) + 1
                raise LimitError(f"{self.at(line)}: the line is longer than the limit of {longest:,} characters.")
            start = end + 1
        return text

    @property
    def is_markdown(self) -> bool:
        return self.suffix in (".md", ".markdown")

    @property
    def is_sqlite(self) -> bool:
        return self.head.startswith(b"SQLite format 3\0")

    @property
    def may_be_data(self) -> bool:
        """Of the files in a folder, only those with a fitting suffix are opened."""
        if self.is_sqlite or self.is_markdown or self.head.startswith(b"PGDMP"):
            return False
        return self.suffix in _TABLE_SUFFIXES or not (self.found or b"\0\0\0\0" in self.head)

    @property
    def is_json(self) -> bool:
        return self.may_be_data and bool(_JSON_OPENING.match(self.text))

    @property
    def may_be_csv(self) -> bool:
        return self.may_be_data and not self.is_json

    @cached_property
    def values(self) -> list[JsonValue]:
        """Each JSON value at the top of the file, and in place of an array its elements."""
        return list(JsonValues(self.text, self.name, self.progress))

    @property
    def first(self) -> dict[str, Any]:
        """The first JSON object, by which a format knows its files. Empty for anything else."""
        value = self.values[0].value if self.is_json and self.values else None
        return value if isinstance(value, dict) else {}

    def listed_in(self, holder: JsonValue, name: str) -> list[JsonValue]:
        return JsonValues(self.text, self.name, self.progress).listed_in(holder, name)

    @cached_property
    def database_path(self) -> Path:
        if self.path:
            return self.path
        path = self._open.enter_context(scratch_folder()) / "unpacked.db"
        path.write_bytes(self.data)
        return path

    @cached_property
    def database(self) -> sqlite3.Connection:
        """Read-only, and as the file stood at one moment."""
        sqlite = self._open.enter_context(closing(Connection(self.database_path, readonly=True))).sqlite
        sqlite.execute("BEGIN")
        return sqlite

    def has_table(self, table: str, *columns: str) -> bool:
        if not self.is_sqlite or table not in table_names(self.database):
            return False
        return {*columns} <= {
            name for (name,) in self.database.execute("SELECT name FROM pragma_table_info(?)", [table])
        }

    def close(self) -> None:
        """Let go of the content, so that a large import holds one file at a time."""
        for name in ("text", "values", "database", "database_path"):
            vars(self).pop(name, None)
        self._open.close()

    def track(self, items: Collection[T]) -> Iterator[T]:
        return self.progress.track(items, f"Reading {self.file_name}")

    def at(self, line: int | None, column: str | None = None) -> str:
        """A place in the file, for a message."""
        return self.name + (f", line {line}" if line else "") + (f", column {column[:60]}" if column else "")

    def check_fields(self, values: Mapping[str, Any], line: int | None) -> None:
        for column, value in values.items():
            if max(len(column), len(as_text(value))) > limits.MAX_FIELD_CHARACTERS:
                raise LimitError(
                    f"{self.at(line, column)}: the value is longer than the limit of "
                    f"{limits.MAX_FIELD_CHARACTERS:,} characters."
                )

    def checked(self, shape: type[Shape], value: Any, fault: str, line: int | None = None, advice: str = "") -> Shape:
        """`value` in that shape, or a message that starts with the place and `fault`."""
        try:
            return shape.model_validate(value)
        except ValidationError as error:
            first = error.errors()[0]
            problem = "must be an object" if first["type"] == "model_type" else first["msg"]
            where = ".".join(map(str, first["loc"]))[:200] or "it"
            raise UdmError(f"{self.at(line)} {fault}: {where}: {problem}. {advice}".strip()) from error

    def each(self, shape: type[Shape], what: str) -> Iterator[tuple[Shape, JsonValue]]:
        """Every JSON value at the top of the file, in that shape."""
        for each in self.track(self.values):
            yield self.checked(shape, each.value, f"is not {what}", each.line), each
