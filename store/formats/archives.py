"""Unpacking zip and gzip files in memory, within one allowance."""

import gzip
import io
import zipfile
import zlib
from dataclasses import replace
from pathlib import PurePosixPath
from typing import IO

from store.base import limits
from store.base.errors import UdmError
from store.base.limits import LimitError
from store.base.progress import Progress
from store.formats.source import Source

_MOST_MEMBERS = 10_000
_CHUNK_BYTES = 2**20
_DAMAGE = (zipfile.BadZipFile, zlib.error, OSError, EOFError, ValueError, RuntimeError, OverflowError)


def is_gzip(source: Source) -> bool:
    return source.head.startswith(b"\x1f\x8b")


def is_zip(source: Source) -> bool:
    return source.head.startswith((b"PK\x03\x04", b"PK\x05\x06"))


class Unpacker:
    """All the archives of one import share one allowance, so nesting them gains nothing."""

    def __init__(self, progress: Progress) -> None:
        self._progress = progress
        self._bytes_left = limits.MAX_UNPACKED_BYTES
        self._members_left = _MOST_MEMBERS

    def gunzip(self, source: Source) -> Source:
        packed = source.read_bytes()
        # The last four bytes state the size, which spares unpacking what is plainly too much.
        stated = int.from_bytes(packed[-4:], "little")
        self._require_room(source, stated if stated <= len(packed) * 1032 else 0)
        try:
            with gzip.open(io.BytesIO(packed)) as stream:
                data = self._read(source, stream)
        except _DAMAGE as error:
            raise _damaged(source, error) from error
        short_name = source.short_name[:-3] if source.suffix == ".gz" else source.short_name
        return replace(source, short_name=short_name, path=None, data=data)

    def unzip(self, source: Source) -> list[Source]:
        try:
            with zipfile.ZipFile(io.BytesIO(source.read_bytes())) as archive:
                members = sorted(filter(_is_wanted, archive.infolist()), key=lambda member: member.filename)
                if any(member.filename == "[Content_Types].xml" for member in members):
                    raise UdmError(f"{source.name} is a workbook or document. Save each sheet as CSV and import those.")
                self._members_left -= len(members)
                if self._members_left < 0:
                    raise LimitError(f"{source.name} holds more than the limit of {_MOST_MEMBERS:,} files.")
                self._require_room(source, sum(member.file_size for member in members))
                return [self._member(source, archive, member) for member in members]
        except _DAMAGE as error:
            raise _damaged(source, error) from error

    def _member(self, source: Source, archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> Source:
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            # Python unpacks the other methods without a bound on what one read gives.
            raise UdmError(f"{source.name} uses an unusual compression method. Unpack it and import the folder.")
        with archive.open(member) as stream:
            data = self._read(source, stream)
        return Source(f"{source.name}/{member.filename}", member.filename, source.options, source.progress, data=data)

    def _read(self, source: Source, stream: IO[bytes] | gzip.GzipFile) -> bytes:
        unpacked = io.BytesIO()
        while chunk := stream.read(_CHUNK_BYTES):
            self._progress.step(f"Unpacking {source.file_name}")
            self._require_room(source, len(chunk))
            self._bytes_left -= unpacked.write(chunk)
        return unpacked.getvalue()

    def _require_room(self, source: Source, size: int) -> None:
        if size > self._bytes_left:
            raise LimitError(f"{source.name} unpacks to more than the limit of {limits.MAX_UNPACKED_BYTES:,} bytes.")


def _is_wanted(member: zipfile.ZipInfo) -> bool:
    name = PurePosixPath(member.filename)
    return not (member.filename.endswith("/") or name.name.startswith(".") or "__MACOSX" in name.parts)


def _damaged(source: Source, error: Exception) -> UdmError:
    return UdmError(f"{source.name} cannot be unpacked: {error}.")
