"""One file to read, from the disk or from inside an archive, within the limits on input."""

import codecs
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import Any

from store.base import limits
from store.base.errors import UdmError
from store.base.jsontext import as_text
from store.base.limits import LimitError
from store.formats.importers.decoding import GUESSED, decode


class Source:
    """`name` is for messages. `short_name` goes into provenance: the path from the folder that was imported."""

    def __init__(
        self, name: str, short_name: str, *, path: Path | None = None, data: bytes = b"", encoding: str | None = None
    ) -> None:
        self.name = name
        self.short_name = short_name
        self.path = path
        self.stated_encoding = encoding
        self.guessed_encoding = False
        # Set once its format is known. From then on, damage in it stops the import even if it was only found.
        self.is_recognised = False
        self._data = data

    @classmethod
    def on_disk(cls, path: Path, short_name: str | None = None, encoding: str | None = None) -> "Source":
        return cls(str(path), short_name or path.name, path=path, encoding=encoding)

    @property
    def file_name(self) -> str:
        return PurePosixPath(self.short_name).name

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.short_name).suffix.lower()

    @cached_property
    def head(self) -> bytes:
        """Enough of the beginning to tell what kind of file it is."""
        return self.read_bytes(4096)

    @property
    def has_utf8_mark(self) -> bool:
        return self.head.startswith(codecs.BOM_UTF8)

    def read_bytes(self, size: int | None = None) -> bytes:
        if self.path is None:
            return self._data[:size]
        try:
            if size is None and self.path.stat().st_size > limits.MAX_UNPACKED_BYTES:
                raise LimitError(f"{self.name} is larger than the limit of {limits.MAX_UNPACKED_BYTES:,} bytes.")
            with self.path.open("rb") as file:
                return file.read(size)
        except OSError as error:
            raise UdmError(f"Cannot read {self.name}: {error.strerror}.") from error

    @cached_property
    def text(self) -> str:
        text, encoding = decode(self.read_bytes(), self.name, self.stated_encoding)
        self.guessed_encoding = encoding == GUESSED and self.stated_encoding is None
        # An array is read an element at a time, so it may well stand on one line.
        if not text.startswith("["):
            self._check_lines(text)
        return text

    def release(self) -> None:
        """Let go of the text, so that a large import holds one file at a time."""
        vars(self).pop("text", None)

    def _check_lines(self, text: str) -> None:
        start, longest = 0, limits.MAX_LINE_BYTES
        while len(text) - start > longest:
            end = max(text.rfind(ending, start, start + longest + 1) for ending in "\n\r")
            if end < 0:
                line = text.count("\n", 0, start) + 1
                raise LimitError(f"{self.at(line)}: the line is longer than the limit of {longest:,} characters.")
            start = end + 1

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


class LineCounter:
    """The line of each of a rising series of positions, in one pass over the text."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._ending = "\n" if "\n" in text else "\r"
        self._position, self._line = 0, 1

    def at(self, position: int) -> int:
        if position < self._position:
            self._position, self._line = 0, 1
        self._line += self._text.count(self._ending, self._position, position)
        self._position = position
        return self._line
