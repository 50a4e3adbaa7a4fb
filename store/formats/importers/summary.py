"""What an import did, for people and for scripts."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from store.base.wording import counted, listed
from store.conversations.importing import ConversationReport
from store.formats.importers.batch import FileRead
from store.ledger.log.entries import Entry
from store.merge.report import IntakeReport
from store.model.lens import Lens

_MOST_FILES_LISTED = 12


@dataclass(frozen=True)
class ImportSummary:
    files: list[FileRead]
    rows: IntakeReport
    conversations: ConversationReport
    # How many proposals went into the inbox.
    proposals: int
    # The folder of conversation logs, if this import named or found one.
    sessions: Path | None
    ignored: list[str]
    notes: list[str]
    # Not part of `lines`: show them where they stand out.
    warnings: list[str]
    # None when nothing changed.
    entry: Entry | None

    @property
    def has_clashes(self) -> bool:
        return self.rows.has_clashes

    def through(self, lens: Lens) -> Self:
        """Without the names of rows outside the lens's scope."""
        return replace(self, rows=self.rows.through(lens))

    def _total(self, unit: str) -> int | None:
        counts = [file.count for file in self.files if file.unit == unit]
        return sum(counts) if counts else None

    def lines(self) -> Iterator[str]:
        for file in self.files[:_MOST_FILES_LISTED]:
            unit = f"{file.table} {file.unit}" if file.table else file.unit
            amount = counted(file.count, unit, "memories" if unit == "memory" else None)
            yield f"Read {file.name}: {amount}" + ("" if file.unit == "conversation" else f" ({file.format})")
        if len(self.files) > _MOST_FILES_LISTED:
            yield f"Read {counted(len(self.files) - _MOST_FILES_LISTED, 'more file')}."
        if self.ignored:
            yield f"Ignored: {listed(self.ignored, 10)}"
        yield from self.notes
        if self.sessions:
            yield f"Conversation logs: {self.sessions}"
        if self._total("conversation") is not None:
            report = self.conversations
            new = f"{counted(report.conversations, 'new conversation')} and {counted(report.turns, 'turn')}"
            yield f"{new} copied in, {report.already_there:,} already there."
        if (items := self._total("extracted item")) is not None:
            yield f"{counted(self.proposals, 'proposal')} put in the inbox, {items - self.proposals:,} seen before."
        if self._total("row") is not None or self._total("memory") is not None:
            yield from self.rows.lines()

    def to_json(self) -> dict[str, Any]:
        return self.rows.to_json() | {
            "files": [
                {"path": file.name, "format": file.format, "table": file.table, "count": file.count}
                for file in self.files
            ],
            "conversations": self.conversations.conversations,
            "turns": self.conversations.turns,
            "proposals": self.proposals,
            "sessions": self.sessions and str(self.sessions),
            "ignored": self.ignored,
            "notes": self.notes,
            "warnings": self.warnings,
            "entry": self.entry and self.entry.id,
        }
