"""The places that changes are written back to, and how each is read."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from store.base.errors import CancelledError, UdmError, os_message
from store.base.progress import Progress
from store.formats.assistants import markdown
from store.formats.batch import Batch, Format
from store.formats.edits import Writer
from store.formats.known import BY_NAME, FORMATS
from store.formats.pairing import KnownMemory
from store.formats.source import ImportOptions, Source
from store.merge.bases import Base
from store.merge.merging import IncomingRow, Version
from store.merge.unpushed import Unpushed
from store.model.documents import Document
from store.model.rows import Row

Status = Literal["write", "there", "clash", "left out"]


@dataclass(eq=False)
class Target:
    """A file that rows came from, a folder of them, or a database."""

    format: Format
    writer: Writer
    source: Source
    # Other files that were imported under its name.
    earlier: list[Path]
    known: list[KnownMemory] = field(default_factory=list)
    steps: list["RowWriteBack"] = field(default_factory=list)
    # Once it has been read.
    batch: Batch | None = None
    # The files, such as exports of it, of which it still holds some row.
    exports: set[str | None] = field(default_factory=set)
    split_from: dict[int, int] = field(default_factory=dict)
    # By position: the memories that hold purged text, without it, or None where all of it was purged.
    erasures: dict[int, Row | None] = field(default_factory=dict)

    @property
    def path(self) -> Path:
        assert self.source.path is not None
        return self.source.path

    @cached_property
    def failure(self) -> str | None:
        """Why it cannot be changed."""
        if self.source.path is None:
            return f"{self.source.name} lay in an archive; unpack it and import that"
        try:
            if not self.path.parent.is_dir():
                return f"the folder {self.path.parent} is not there"
            self.writer.check(self.source)
        except (UdmError, OSError) as error:
            return reason_for(error)
        return None


@dataclass(eq=False)
class RowWriteBack:
    """One row's change, and what becomes of it."""

    change: Unpushed
    base: Base
    status: Status = "write"
    reason: str | None = None
    target: Target | None = None
    # The memory that is this row there: its position, itself, and its values as an import would take them.
    position: int | None = None
    found: IncomingRow | None = None
    stated: Version | None = None
    # Their side, and what both sides' changes add up to.
    theirs: Version | None = None
    wanted: Version | None = None

    @property
    def row(self) -> Row:
        return self.change.row

    def leave_out(self, reason: str) -> None:
        self.status, self.reason = "left out", reason


def reason_for(error: UdmError | OSError) -> str:
    if isinstance(error, CancelledError):
        raise error
    return (os_message(error) if isinstance(error, OSError) else str(error)).removesuffix(".")


def targets_of(documents: Mapping[str, Document], progress: Progress) -> dict[str, Target]:
    """Each target, under every source name that its rows may have."""
    names: dict[object, list[str]] = defaultdict(list)
    for name, document in documents.items():
        if (format := BY_NAME.get(document.format)) and format.writer:
            path = document.path and Path(document.path)
            names[document.format, path.parent if path and format.writer.by_folder else path or name].append(name)
    targets: dict[str, Target] = {}
    for each in names.values():
        document, format = documents[each[-1]], BY_NAME[documents[each[-1]].format]
        options = ImportOptions(encoding=document.encoding)
        source = Source(
            document.path or each[-1], each[-1], options, progress, Path(document.path) if document.path else None
        )
        assert format.writer is not None
        targets |= dict.fromkeys(each, Target(format, format.writer, source, [*map(Path, document.earlier)]))
    return targets


def rank(target: Target) -> tuple[Any, ...]:
    """Additions go into the first: a main file rather than an index or a day's notes."""
    name = target.source.short_name
    is_minor = name.endswith(".md") and not name.lower().endswith(("memory.md", "user.md"))
    return not target.writer.by_folder, is_minor, name.count("/"), name


def read_target(target: Target) -> Batch:
    """Reads it as an import would. A file that is gone holds nothing."""
    batch, format, main = Batch(target.source.progress), target.format, target.source
    if target.writer.by_folder:
        known = {each.base.origin.original_id for each in target.known}
        for path in filter(Path.is_file, sorted(target.path.parent.glob(f"[!.]*{main.suffix}"))):
            if (source := main.beside(path.name)).short_name in known or format.recognises(source):
                format.read(batch, source)
        batch.memories = [each for each in batch.memories if each.origin.format == format.name]
    elif target.path.exists():
        if format.name == markdown.NAME:
            # Any text passes for Markdown, and another program's file would not survive being edited as such.
            format = next(each for each in FORMATS if each.recognises(main))
        format.read(batch, main)
        if any(document.format != target.format.name for document in batch.documents.values()):
            raise UdmError("its file is no longer read as plain Markdown; import that again first")
    return batch
