"""The lines of one log, from a plain or compressed file."""

import gzip
import io
import json
import os
import stat
import zlib
from array import array
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path
from typing import Any, BinaryIO, cast

import zstandard

from store.base.limits import MAX_LINE_BYTES, MAX_UNPACKED_BYTES
from store.conversations.entries import UnreadableLogError
from store.conversations.pointers import log_name

Lines = Iterator[tuple[int, bytes]]
_ZSTD, _GZIP = b"\x28\xb5\x2f\xfd", b"\x1f\x8b"
# Stands for a line that cannot be had. It is no JSON, so it counts as damaged.
UNREADABLE_LINE = b"?"
_MOST_LINES = 5_000_000
_SNIFFED_LINES = 50


class LogCopy:
    """One place where a conversation's log lies."""

    conversation: str
    name: str
    path: Path
    # Differs whenever the content may.
    stamp: tuple[object, ...]
    closed: bool
    # Copies are consulted in this order: the live log first, then archives from new to old.
    rank: tuple[int, int]

    def lines(self) -> Lines:
        raise NotImplementedError

    def version(self) -> object:
        """Like `stamp`, and it stays the same when only other conversations change."""
        return self.stamp

    def line(self, number: int) -> bytes | None:
        """One line without reading the rest: empty if there is no such line, None if it cannot be had that way."""
        return None


def file_stamp(status: os.stat_result) -> tuple[object, ...]:
    return status.st_ino, status.st_size, status.st_mtime_ns


@dataclass(eq=False)
class LogFile(LogCopy):
    conversation: str
    name: str
    path: Path
    stamp: tuple[object, ...]
    closed: bool
    rank: tuple[int, int]
    # Where each line starts, and where the last one ends. Empty for a compressed file.
    _starts: "array[int] | None" = field(default=None, repr=False)

    def lines(self) -> Lines:
        with opened(self.path) as file:
            yield from log_lines(file)

    def line(self, number: int) -> bytes | None:
        try:
            starts = self._starts if self._starts is not None else self._find_starts()
            if not starts:
                return None
            descriptor = _open_regular(self.path)
            try:
                if file_stamp(os.fstat(descriptor)) != self.stamp:
                    return None
                size = starts[number] - starts[number - 1] if 0 < number < len(starts) else 0
                return os.pread(descriptor, size, starts[number - 1]) if 0 < size <= MAX_LINE_BYTES else b""
            finally:
                os.close(descriptor)
        except (OSError, UnreadableLogError):
            return None

    def _find_starts(self) -> "array[int]":
        self._starts, starts = array("q"), array("q")
        with opened(self.path) as file:
            if not _is_compressed(file):
                starts.append(0)
                starts.extend(file.tell() for _ in numbered_lines(file))
        self._starts = starts
        return starts


def log_file(path: Path, name: str) -> LogFile:
    """`name` is what the file is called in its folder, where `path` may be a link's target."""
    conversation, suffix = log_name(name) or (name.partition(".")[0] or name, "")
    status = path.stat()
    if name.endswith(".jsonl.zst"):
        # A cold archive is named by its hash, and its first line names the session.
        with suppress(UnreadableLogError), opened(path) as file:
            conversation = _cold_session(next(numbered_lines(file), (0, b""))[1]) or conversation
    backup = ".bak" in suffix or ".checkpoint." in name
    rank = (2 if backup else 1, -status.st_mtime_ns) if suffix or backup else (0, 0)
    return LogFile(conversation, name, path, file_stamp(status), bool(suffix) and not backup, rank)


def is_log(log: LogCopy) -> bool:
    """The header can be lost and lines can be damaged, so any of the first lines may tell."""
    for _, raw in islice(log.lines(), _SNIFFED_LINES if log_name(log.name) else 1):
        entry = _object(raw) if b'"type"' in raw else {}
        is_speech = entry.get("type") in ("message", "user", "assistant") and isinstance(entry.get("message"), dict)
        if is_speech or (entry.get("type") == "session" and "id" in entry):
            return True
    return False


def _object(raw: bytes) -> dict[str, Any]:
    with suppress(ValueError, RecursionError):
        if raw.lstrip(b"\xef\xbb\xbf \t").startswith(b"{"):
            return dict(json.loads(raw))
    return {}


def _cold_session(first_line: bytes) -> str | None:
    header = _object(first_line) if b'"header"' in first_line else {}
    return str(header["sessionId"]) if header.get("kind") == "header" and "sessionId" in header else None


def log_lines(file: BinaryIO) -> Lines:
    """The entries under their line numbers. A cold archive wraps each in an envelope, and adds index records."""
    lines = numbered_lines(file)
    first = list(islice(lines, 1))
    if not (first and _cold_session(first[0][1])):
        yield from chain(first, lines)
        return
    for number, raw in lines:
        envelope = _object(raw)
        row = envelope["row"] if isinstance(envelope.get("row"), dict) else {}
        if type(row.get("seq")) is int and isinstance(row.get("event_json"), str) and 0 <= row["seq"] < _MOST_LINES:
            yield row["seq"] + 1, row["event_json"].encode(errors="backslashreplace")
        elif envelope.get("kind") in (None, "event"):
            yield number - 1, UNREADABLE_LINE


def _open_regular(path: Path) -> int:
    """Refuses a link or a pipe put in the file's place since the folder was listed."""
    descriptor = os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
    if not stat.S_ISREG(os.fstat(descriptor).st_mode):
        os.close(descriptor)
        raise UnreadableLogError("it is not a regular file")
    return descriptor


@contextmanager
def opened(path: Path) -> Iterator[BinaryIO]:
    try:
        with os.fdopen(_open_regular(path), "rb") as file:
            yield file
    except OSError as error:
        raise UnreadableLogError(f"it cannot be read ({error.strerror})") from error


def _is_compressed(file: BinaryIO) -> bytes:
    start = file.read(4)
    file.seek(0)
    return next((magic for magic in (_ZSTD, _GZIP) if start.startswith(magic)), b"")


def numbered_lines(file: BinaryIO) -> Lines:
    """Split on line feeds alone, as the writer did. Compression is told by content, not by name."""
    magic = _is_compressed(file)
    if not magic:
        yield from _split(file, None)
        return
    reader = zstandard.ZstdDecompressor().stream_reader(file, read_across_frames=True) if magic == _ZSTD else None
    unpacked = io.BufferedReader(cast(io.RawIOBase, reader)) if reader else gzip.GzipFile(fileobj=file)
    try:
        yield from _split(cast(BinaryIO, unpacked), MAX_UNPACKED_BYTES)
    except (zstandard.ZstdError, gzip.BadGzipFile, zlib.error, EOFError) as error:
        raise UnreadableLogError("the archive is damaged") from error


def _split(file: BinaryIO, limit: int | None) -> Lines:
    number = total = 0
    while raw := file.readline(MAX_LINE_BYTES + 1):
        number += 1
        total += len(raw)
        if len(raw) > MAX_LINE_BYTES:
            while raw and not raw.endswith(b"\n") and not (limit and total > limit):
                raw = file.readline(2**20)
                total += len(raw)
            raw = UNREADABLE_LINE
        if limit and total > limit:
            raise UnreadableLogError(f"it unpacks to more than the limit of {limit // 2**20:,} MiB")
        if number > _MOST_LINES:
            raise UnreadableLogError(f"it has more than the limit of {_MOST_LINES:,} lines")
        yield number, raw
