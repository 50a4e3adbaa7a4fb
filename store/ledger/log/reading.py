"""Reading the log: its entries, their changes, and the history of one row."""

import json
import re
from collections.abc import Iterable

from sqlmodel import String, case, col, func, or_, select

from store.base.errors import if_damaged
from store.db.schema import EntryRecord, ItemRecord
from store.db.store import Store
from store.ledger.log.chain import GENESIS, PURGED, as_entry, as_row_change, last_record, payload_digest
from store.ledger.log.entries import DAMAGED_LOG, TRANSFER_ACTIONS, Entry, EntryChanges, ProposalChange
from store.model.decisions import Decision, DecisionChange
from store.model.rows import Row, RowChange


def entries(store: Store, row_id: int | None = None, *, after: int | None = None) -> list[Entry]:
    """Oldest first; with `row_id`, only those that touched the row."""
    query = select(EntryRecord).order_by(col(EntryRecord.id))
    if after is not None:
        query = query.where(col(EntryRecord.id) > after)
    if row_id is not None:
        touching = select(ItemRecord.entry_id).where(ItemRecord.row_id == row_id)
        # A decision on several rows is filed under its first row alone.
        named = select(ItemRecord.entry_id).where(
            ItemRecord.kind == "decision",
            func.instr(
                func.replace(func.replace(func.json_extract(ItemRecord.payload, "$.after.rows"), "[", ","), "]", ","),
                f",{row_id},",
            ),
        )
        query = query.where(or_(col(EntryRecord.id).in_(touching), col(EntryRecord.id).in_(named)))
    with store.reading() as session, if_damaged(DAMAGED_LOG):
        return [as_entry(record) for record in session.exec(query)]


def head(store: Store) -> str:
    with store.reading() as session:
        last = last_record(session)
        return last.hash if last else GENESIS


def changes_of(
    store: Store, entry_id: int, *, row_id: int | None = None, limit: int | None = None, words: Iterable[str] = ()
) -> EntryChanges:
    """`words` leaves out rows that cannot hold them all. Only their ASCII letters and digits are compared."""
    query = select(ItemRecord).where(ItemRecord.entry_id == entry_id).order_by(col(ItemRecord.position)).limit(limit)
    if row_id is not None:
        query = query.where(or_(ItemRecord.row_id == row_id, ItemRecord.kind == "decision"))
    for word in words:
        pattern = re.sub("[^a-zA-Z0-9]+", "%", f" {word[:100]} ")
        query = query.where(or_(ItemRecord.kind == "decision", col(ItemRecord.payload).like(pattern)))
    with store.reading() as session:
        changes = _decode(session.exec(query))
    changes.decisions[:] = [each for each in changes.decisions if row_id is None or row_id in each.decision.rows]
    return changes


def is_untouched(store: Store, entry_id: int) -> bool:
    """Whether the entry's stored values still match their digests."""
    with store.reading() as session:
        items = session.exec(select(ItemRecord).where(ItemRecord.entry_id == entry_id))
        return all(payload_digest(item.salt, item.payload) == item.digest for item in items)


def row_changes(store: Store, row_id: int) -> list[tuple[int, RowChange]]:
    """Each logged change to the row, with its entry's id, oldest first."""
    query = select(ItemRecord).where(ItemRecord.row_id == row_id).order_by(col(ItemRecord.entry_id))
    with store.reading() as session:
        return [(item.entry_id, change) for item in session.exec(query) for change in _decode([item]).rows]


def first_made(store: Store, decision: Decision) -> int | None:
    """The id of the entry that made this decision."""
    query = select(ItemRecord).where(
        ItemRecord.row_id == next(iter(decision.rows), None), ItemRecord.kind == "decision"
    )
    with store.reading() as session:
        items = session.exec(query.order_by(col(ItemRecord.entry_id))).all()
    return next((item.entry_id for item in items for each in _decode([item]).decisions if each.after == decision), None)


def once_keyed(store: Store, key: str) -> list[int]:
    """The ids of the rows that had this key before some logged change."""
    had = func.json_extract(ItemRecord.payload, "$.before.values.key").cast(String) == key
    query = select(ItemRecord.row_id).where(case((func.json_valid(ItemRecord.payload), had))).distinct()
    with store.reading() as session:
        return sorted(filter(None, session.exec(query)))


def undone(log: Iterable[Entry]) -> dict[int, int]:
    """For each entry that stands undone, the entry that undid it. Undoing an undo reinstates the first."""
    undoers: dict[int, int] = {}
    for entry in sorted(log, key=lambda entry: -entry.id):
        if entry.undoes is not None and entry.id not in undoers:
            undoers.setdefault(entry.undoes, entry.id)
    return undoers


def undone_approvals(store: Store) -> dict[int, int]:
    """For each proposal that was last put back in the inbox by undoing its approval, the entry that did so."""
    undoers = select(EntryRecord.id).where(col(EntryRecord.undoes).is_not(None))
    query = select(ItemRecord).where(col(ItemRecord.entry_id).in_(undoers), ItemRecord.kind == "proposal")
    with store.reading() as session:
        items = session.exec(query.order_by(col(ItemRecord.entry_id)))
        last = {each.proposal: (item.entry_id, each) for item in items for each in _decode([item]).proposals}
    return {number: entry_id for number, (entry_id, change) in last.items() if change.before == "approved"}


def removed_rows(store: Store, *, by_people: bool = True) -> list[tuple[Entry, Row]]:
    """Rows that are gone, as they last stood, with the entry that removed each."""
    query = (
        select(EntryRecord, ItemRecord)
        .where(EntryRecord.id == ItemRecord.entry_id, ItemRecord.kind == "removal")
        .order_by(col(EntryRecord.id))
    )
    if by_people:
        query = query.where(col(EntryRecord.action).not_in(TRANSFER_ACTIONS))
    with store.reading() as session, if_damaged(DAMAGED_LOG):
        removed = {
            change.row.id: (as_entry(record), change.row)
            for record, item in session.exec(query)
            for change in _decode([item]).rows
        }
    return [found for row_id, found in removed.items() if row_id not in store.memory.rows]


def _decode(items: Iterable[ItemRecord]) -> EntryChanges:
    changes = EntryChanges()
    with if_damaged(DAMAGED_LOG):
        for item in items:
            content = json.loads(item.payload)
            if item.payload == PURGED:
                changes.purged.append(item.row_id or 0)
            elif item.kind == "proposal":
                changes.proposals.append(ProposalChange(**content))
            elif item.kind == "decision":
                old, new = (content[side] and Decision.from_json(content[side]) for side in ("before", "after"))
                changes.decisions.append(DecisionChange(old, new))
            else:
                changes.rows.append(as_row_change(content))
    return changes
