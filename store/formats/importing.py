"""Importing files into a store: everything is read and checked first, then written in one transaction."""

from collections.abc import Sequence
from pathlib import Path

from store.base.jsontext import is_encodable
from store.base.progress import Progress
from store.base.wording import counted
from store.conversations.importing import ConversationReport, add_conversations
from store.db.store import Store
from store.formats.extraction.reading import without_purged
from store.formats.importers.batch import Batch
from store.formats.importers.documents import remember_documents
from store.formats.importers.echoes import recognise
from store.formats.importers.options import DateOrder, ImportOptions, TimeNumbers
from store.formats.importers.summary import ImportSummary
from store.formats.reading import read_paths
from store.ledger.log.entries import Actor
from store.ledger.proposals import add_proposals
from store.ledger.tombstones import Tombstones
from store.merge.intake import take_in

__all__ = ["DateOrder", "ImportOptions", "ImportSummary", "TimeNumbers", "import_paths", "read_paths", "write_batch"]


def import_paths(
    store: Store,
    paths: Sequence[Path],
    actor: Actor,
    options: ImportOptions | None = None,
    progress: Progress | None = None,
) -> ImportSummary:
    """All or nothing. To check files before a store exists, call `read_paths` and then `write_batch`."""
    store.require_writable()
    return write_batch(store, read_paths(paths, options, progress, store_path=store.path), actor)


def write_batch(store: Store, batch: Batch, actor: Actor) -> ImportSummary:
    progress, notes, warnings = batch.progress, list(batch.notes), list(batch.warnings)
    conversations, proposals = ConversationReport(), 0
    with store.writing() as transaction:
        if batch.conversations:
            conversations = add_conversations(transaction, batch.conversations, progress)
        if batch.drafts:
            proposals = len(add_proposals(transaction, without_purged(batch.drafts, Tombstones.within(transaction))))
        counts = {
            "conversations": conversations.conversations,
            "turns": conversations.turns,
            "closed": conversations.closed,
            "proposals": proposals,
        }
        detail = {name: count for name, count in counts.items() if count}
        memories, adopted = recognise(transaction, batch.memories, progress)
        entry = transaction.record("import", actor, rows=adopted, progress=progress) if adopted else None
        report = take_in(transaction, [*batch.rows, *memories], actor, progress=progress, detail=detail)
        if report.entry is None and detail:
            entry = transaction.record("import", actor, detail=detail)
        remember_documents(transaction, batch.documents)
        if batch.sessions and is_encodable(str(batch.sessions)):
            transaction.set_meta("sessions", str(batch.sessions))
        elif batch.sessions:
            warnings.append(f"The name {batch.sessions} is not UTF-8, so it is not recorded. Use --sessions.")
    if adopted:
        notes.append(f"Linked {counted(len(adopted), 'row')} added here to the same text at the source.")
    warnings += conversations.notes
    return ImportSummary(
        batch.files,
        report,
        conversations,
        proposals,
        batch.sessions,
        batch.ignored,
        notes,
        warnings,
        report.entry or entry,
    )
