"""Searching the log. Only what the lens shows can match, so that a search gives no secret away."""

from collections.abc import Sequence

from rules.review.history import decision_words
from rules.workspace import Workspace
from store.base.jsontext import as_text
from store.base.progress import Progress
from store.ledger.log import reading
from store.ledger.log.entries import Entry, EntryChanges
from store.ledger.log.scoped import changes_in_scope
from store.model.rows import RowChange

_MOST_READ = 1000


def entries_with(workspace: Workspace, words: Sequence[str], progress: Progress) -> set[int]:
    entries = progress.track(reading.entries(workspace.store), "Searching the log")
    return {each.id for each in entries if not _not_in_heading(each, words) or changes_with(workspace, each, words)}


def changes_with(workspace: Workspace, entry: Entry, words: Sequence[str]) -> EntryChanges | None:
    """The changes that hold all the words which the entry's heading lacks."""
    store, lens, wanted = workspace.store, workspace.lens, _not_in_heading(entry, words)

    def holds(text: str) -> bool:
        return all(word in lens.text(text).casefold() for word in wanted)

    def text_of(change: RowChange) -> str:
        rows = [row for row in (change.before, change.after) if row]
        cells = (as_text(lens.cell(row.values, column)) for row in rows for column in row.values)
        return "\n".join([*(row.name for row in rows), *cells, change.reason or ""])

    if not wanted:
        return None
    changes, _ = changes_in_scope(store, lens, entry.id, limit=_MOST_READ, words=wanted)
    rows = [each for each in changes.rows if holds(text_of(each))]
    decisions = [each for each in changes.decisions if holds(decision_words(each, store.memory.rows))]
    return EntryChanges(rows=rows, decisions=decisions) if rows or decisions else None


def _not_in_heading(entry: Entry, words: Sequence[str]) -> list[str]:
    heading = f"{entry.timestamp[:16]} {entry.by} {entry.action}".casefold()
    return [word for word in map(str.casefold, words) if word not in heading]
