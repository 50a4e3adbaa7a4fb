"""What a format is, and what it hands over: a batch that has been read and checked, or files to write."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

from store.base.progress import Progress
from store.conversations.turns import Conversation
from store.formats.edits import Writer
from store.formats.source import ImportOptions, Source
from store.ledger.proposals import Draft
from store.merge.merging import IncomingRow
from store.model.documents import Budget, Document
from store.model.tables import Table


@dataclass(frozen=True)
class Format:
    """A kind of source. Its module ends in one of these, and `known.py` lists it."""

    # For messages.
    caption: str
    recognises: Callable[[Source], bool]
    # It adds to the batch only once the whole file has been read, so a refused file leaves nothing there.
    read: Callable[["Batch", Source], None]
    # The `origin.format` of its memories.
    name: str | None = None
    # How a memory is known again: by the source's id, by its text within its file, or by its text anywhere.
    known_by: Literal["id", "file", "text"] = "id"
    # The files that the program keeps below a folder, each under the name that its rows' provenance gives.
    finds: Callable[[Path], Iterable[tuple[str, Path]]] = lambda _: ()
    # Called once all files are read, for what only several of them together can say.
    finish: Callable[["Batch"], None] = lambda _: None
    # The way back. None where we can only read.
    writer: Writer | None = None
    # Where the program usually keeps memories on this machine: the path to import, and the memory files there.
    places: Callable[[], Iterable[tuple[Path, list[Path]]]] = tuple


class FileRead(NamedTuple):
    name: str
    format: str
    amount: int
    # "row", "memory", "conversation" or "extracted item".
    unit: str
    table: Table | None = None


@dataclass
class Batch:
    """All that the files hold, before anything is written."""

    progress: Progress
    # What was asked for.
    paths: Sequence[Path] = ()
    options: ImportOptions = field(default_factory=ImportOptions)
    rows: list[IncomingRow] = field(default_factory=list)
    # Straight from another tool, with keys that we made.
    memories: list[IncomingRow] = field(default_factory=list)
    # The format and id of each memory that its tool says it has deleted.
    deleted: set[tuple[str, str]] = field(default_factory=set)
    # The file and text of each item that is no memory: a label, a template's line, an entry of an index.
    passed_over: set[tuple[str, str]] = field(default_factory=set)
    conversations: list[Conversation] = field(default_factory=list)
    drafts: list[Draft] = field(default_factory=list)
    # By the name that their rows' provenance gives.
    documents: dict[str, Document] = field(default_factory=dict)
    sessions: Path | None = None
    files: list[FileRead] = field(default_factory=list)
    ignored: list[str] = field(default_factory=list)
    # A note says what was done; a warning, that the result may not be what was meant.
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def note(self, text: str) -> None:
        self.notes.append(text)

    def warn(self, text: str) -> None:
        self.warnings.append(text)

    def add_rows(self, source: Source, format: str, rows: list[IncomingRow], table: Table) -> None:
        self.rows += rows
        self.files.append(FileRead(source.name, format, len(rows), "row", table))

    def add_memories(self, source: Source, format: str, rows: list[IncomingRow], budget: Budget | None = None) -> None:
        for row in rows:
            line = row.origin.record.get("line") if isinstance(row.origin.record, dict) else None
            source.check_fields(row.values, line if type(line) is int else None)
        self.memories += rows
        self.files.append(FileRead(source.name, format, len(rows), "memory"))
        path = str(source.path.resolve()) if source.path else None
        self.documents[source.short_name] = Document(format, path, source.options.encoding, budget)

    def add_conversations(self, source: Source, conversations: list[Conversation]) -> None:
        self.conversations += conversations
        self.files.append(FileRead(source.name, "conversations", len(conversations), "conversation"))

    def logs_lie_in(self, folder: Path) -> None:
        """Logs are read where they lie. The first folder that is given or found is the store's."""
        if self.sessions is None and folder.is_dir():
            self.sessions = folder.resolve()


class OutputFile(NamedTuple):
    # Within the export's folder.
    name: str
    # Produced while the file is written, so that a large export is never held whole.
    chunks: Iterable[str]
    # Such as "116 rows".
    holds: str


@dataclass
class Output:
    files: list[OutputFile] = field(default_factory=list)
    counts: dict[str, int] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    # Approved changes that the files do not carry, each with the reason.
    left_out: list[str] = field(default_factory=list)
