"""The assistants' memories on this machine, and the store that each is opened in."""

import re
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from store.base.errors import CancelledError, UdmError
from store.base.progress import Progress
from store.base.wording import counted
from store.db.connection import explained
from store.db.places import own_store
from store.formats.batch import Batch, Format
from store.formats.known import FORMATS
from store.formats.source import Source


@dataclass(frozen=True)
class FoundSource:
    assistant: str
    # What to import.
    path: Path
    memories: int
    # Of the memory files, without the conversations.
    files: int
    size: int
    modified: datetime

    @property
    def amount(self) -> str:
        size = f"{self.size / 1e6:,.1f} MB" if self.size >= 1e6 else f"{max(self.size / 1e3, 1):.0f} kB"
        return f"{counted(self.memories, 'memory', 'memories')}, {size}"

    def to_json(self) -> dict[str, Any]:
        store = own_store(self.path)
        sizes = {"memories": self.memories, "files": self.files, "bytes": self.size}
        known = {
            "modified": self.modified.isoformat(timespec="seconds"),
            "store": str(store) if store.exists() else None,
        }
        return {"assistant": self.assistant, "path": str(self.path)} | sizes | known


def place_of(path: Path) -> str:
    return f"~/{path.relative_to(Path.home())}" if path.is_relative_to(Path.home()) else str(path)


def find_sources(progress: Progress) -> list[FoundSource]:
    """The latest changed first. It only reads, and passes over a place that it cannot read."""
    found: dict[Path, FoundSource] = {}
    for format in FORMATS:
        with suppress(OSError):
            for each in _found(format, progress):
                found.setdefault(each.path.resolve(), each)
    return sorted(found.values(), key=lambda each: each.modified, reverse=True)


def _found(format: Format, progress: Progress) -> Iterator[FoundSource]:
    for path, files in format.places():
        batch, statuses = Batch(progress), []
        for file in progress.track(dict.fromkeys(files), "Looking for memories"):
            try:
                if file.is_file():
                    statuses.append(file.stat())
                    _read(batch, file)
            except CancelledError:
                raise
            except (UdmError, OSError):
                continue
        if statuses:
            modified = datetime.fromtimestamp(max(each.st_mtime for each in statuses), UTC)
            size, name = sum(each.st_size for each in statuses), re.sub(" or other .*", "", format.caption)
            yield FoundSource(name, path, len(batch.memories), len(statuses), size, modified)


def _read(batch: Batch, file: Path) -> None:
    with closing(Source.on_disk(file, f"memory/{file.name}", found=True)) as source, explained(file):
        if format := next((each for each in FORMATS if each.name and each.recognises(source)), None):
            format.read(batch, source)
