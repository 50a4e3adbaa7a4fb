"""Recognising our own decisions when they come back from another tool, so that they make no second row.

Once `export --format changes` has been applied there, an addition returns with a new id, a title and summary
return as one text, and in a source without ids an edited text returns as if it were new.
"""

from collections import defaultdict, deque
from collections.abc import Sequence
from dataclasses import replace

from store.base.progress import Progress
from store.db.transaction import Transaction
from store.formats.importers import markdown, mcp
from store.merge.bases import Bases, base_of, note_change
from store.merge.intake import IncomingRow
from store.merge.merging import Version
from store.merge.unpushed import all_unpushed
from store.model.provenance import Origin
from store.model.rows import Row, RowChange

WITHOUT_IDS = (mcp.FORMAT, markdown.FORMAT)


def memory_text(row: Row) -> str:
    """What a row says, as the one text that another tool keeps."""
    return row.prose if row.summary.strip() else row.title


def words_of(text: object) -> str:
    """Markdown keeps an item's words and not its line breaks."""
    return " ".join(str(text).split())


def _identity(origin: Origin) -> tuple[str | None, ...]:
    return origin.format, origin.owner, origin.original_id


def _saying(origin: Origin, text: object) -> tuple[str | None, ...]:
    place = origin.source if origin.format == markdown.FORMAT else origin.owner
    return origin.format, place, None if origin.format in WITHOUT_IDS else origin.original_id, words_of(text)


def recognise(
    transaction: Transaction, memories: Sequence[IncomingRow], progress: Progress
) -> tuple[list[IncomingRow], list[RowChange]]:
    """The memories to take in, under the ids that we know, and our additions with the origin that they now have."""
    if not memories or not transaction.memory.meta.get("last_entry"):
        return list(memories), []
    bases = Bases(transaction.sqlite, transaction.memory)
    changes = all_unpushed(bases, progress)
    known = [row for row in transaction.memory.all_rows() if row.origin.is_foreign]
    known += [change.base for change in changes if change.base and change.is_foreign]
    known_ids = {_identity(row.origin) for row in known}
    arriving = {_identity(each.origin) for each in memories}
    said = {
        _saying(row.origin, memory_text(row)): row
        for row in progress.track(known, "Matching memories")
        if row.origin.format not in WITHOUT_IDS or _identity(row.origin) not in arriving
    }
    additions: dict[str, deque[Row]] = defaultdict(deque)
    for change in changes:
        if change.kind == "add" and not change.row.origin.is_foreign and change.row.origin.record is None:
            additions[words_of(memory_text(change.row))].append(change.row)

    taken, adopted = [], []
    for memory in progress.track(memories, "Matching memories"):
        text, is_new = memory.values["title"], _identity(memory.origin) not in known_ids
        row = said.pop(_saying(memory.origin, text), None)
        if row and (is_new or row.summary):
            taken.append(_as_known(memory, row))
        elif is_new and (waiting := additions.get(words_of(text))):
            row = waiting.popleft()
            bases.put(row.id, base_of(Version(row.table, row.values), memory.origin, from_file=True))
            adopted.append(RowChange(row, replace(row, origin=memory.origin)))
        else:
            taken.append(memory)
    note_change(transaction, bases)
    return taken, adopted


def _as_known(memory: IncomingRow, row: Row) -> IncomingRow:
    values = {**memory.values, "title": row.title, "summary": row.values.get("summary")}
    return replace(memory, values=values, origin=replace(memory.origin, original_id=row.origin.original_id))
