"""What has been read from the files and checked, before anything is written."""

from dataclasses import dataclass, field
from pathlib import Path

from store.base.errors import UdmError
from store.base.progress import Progress
from store.conversations.turns import Conversation
from store.formats.importers.documents import Document
from store.formats.importers.options import ImportOptions
from store.formats.importers.source import Source
from store.ledger.proposals import Draft
from store.merge.intake import IncomingRow
from store.model.tables import Table


class NotOursError(UdmError):
    """The file holds nothing that we import. Inside a folder that is only a note."""


@dataclass(frozen=True, slots=True)
class FileRead:
    name: str
    format: str
    count: int
    # "row", "memory", "conversation" or "extracted item".
    unit: str
    table: Table | None = None


@dataclass
class Batch:
    options: ImportOptions
    progress: Progress
    rows: list[IncomingRow] = field(default_factory=list)
    # Straight from another tool, with keys that we made.
    memories: list[IncomingRow] = field(default_factory=list)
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

    def add_memories(self, source: Source, format: str, memories: list[IncomingRow]) -> None:
        self.memories += memories
        self.files.append(FileRead(source.name, format, len(memories), "memory"))

    def add_document(self, source: Source, format: str) -> None:
        if source.path is not None:
            self.documents[source.short_name] = Document(format, str(source.path.resolve()), source.stated_encoding)
