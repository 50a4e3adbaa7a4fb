"""Importing files into a store: everything is read and checked first, then written in one transaction."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, Self

from store.base.jsontext import dump, is_encodable
from store.base.progress import QUIET, Progress
from store.base.wording import counted, listed
from store.conversations.imported import ConversationReport, add_conversations
from store.db.store import Store
from store.formats.batch import Batch, FileRead
from store.formats.extraction import without_purged
from store.formats.importing_again import match_memories
from store.formats.reading import read_paths
from store.formats.source import ImportOptions
from store.formats.vanishing import vanished
from store.ledger.log.entries import Actor, Entry
from store.ledger.log.measurements import keep_measurements
from store.ledger.proposals import add_proposals
from store.ledger.tombstones import Tombstones
from store.merge.intake import take_in
from store.merge.repeating import LastSource, last_source
from store.merge.report import IntakeReport
from store.model.documents import DOCUMENTS, documents_in, with_documents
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
        counts = [file.amount for file in self.files if file.unit == unit]
        return sum(counts) if counts else None

    def lines(self) -> Iterator[str]:
        for file in self.files[:_MOST_FILES_LISTED]:
            unit = f"{file.table} {file.unit}" if file.table else file.unit
            amount = counted(file.amount, unit, "memories" if unit == "memory" else None)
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
                {"path": file.name, "format": file.format, "table": file.table, "count": file.amount}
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


def import_paths(
    store: Store,
    paths: Sequence[Path],
    actor: Actor,
    options: ImportOptions | None = None,
    progress: Progress = QUIET,
) -> ImportSummary:
    """All or nothing. To check files before a store exists, call `read_paths` and then `write_batch`."""
    store.require_writable()
    return write_batch(store, read_paths(paths, options, progress, store_path=store.path), actor)


def write_batch(store: Store, batch: Batch, actor: Actor) -> ImportSummary:
    progress, warnings = batch.progress, list(batch.warnings)
    conversations, proposals = ConversationReport(), 0
    with store.writing() as transaction:
        purged = Tombstones.within(transaction)
        if batch.conversations:
            conversations = add_conversations(
                transaction, batch.conversations, progress, lambda text, scope: purged.of_owner(scope).scrub(text)
            )
        if batch.drafts:
            proposals = len(add_proposals(transaction, without_purged(batch.drafts, purged)))
        counts = {
            "conversations": conversations.conversations,
            "turns": conversations.turns,
            "closed": conversations.closed,
            "proposals": proposals,
        }
        detail = {name: count for name, count in counts.items() if count}
        matched = match_memories(transaction, batch)
        entry, relinked = None, {"relinked": sum(each.after is not None for each in matched.changes)}
        if matched.changes:
            entry = transaction.record("import", actor, rows=matched.changes, detail=relinked, progress=progress)
        report = take_in(
            transaction,
            [*batch.rows, *matched.memories],
            actor,
            vanished=lambda found, absent: vanished(transaction, batch, found, absent - matched.kept),
            progress=progress,
            detail=detail,
        )
        # An import that brings nothing leaves the file as it is.
        if batch.paths and (entry or report.entry or not last_source(store)):
            keep_measurements(store, transaction)
            options = asdict(batch.options) | {"sessions": batch.options.sessions and str(batch.sessions)}
            LastSource(paths=[str(path.absolute()) for path in batch.paths], options=options).save(transaction)
        if report.entry is None and detail:
            entry = transaction.record("import", actor, detail=detail)
        if batch.documents:
            documents = with_documents(documents_in(transaction.memory.meta), batch.documents)
            transaction.set_meta(DOCUMENTS, dump(documents))
        if batch.sessions and is_encodable(str(batch.sessions)):
            transaction.set_meta("sessions", str(batch.sessions))
        elif batch.sessions:
            warnings.append(f"The name {batch.sessions} is not UTF-8, so it is not recorded. Use --sessions.")
    notes, warnings = batch.notes + matched.notes, warnings + conversations.notes
    entry = report.entry or entry
    return ImportSummary(
        batch.files, report, conversations, proposals, batch.sessions, batch.ignored, notes, warnings, entry
    )
