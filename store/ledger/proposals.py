"""The inbox: changes that wait for a person's decision."""

import json
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from sqlmodel import String, col, column, func, select

from store.base.errors import UdmError, if_damaged
from store.base.jsontext import digest, dump
from store.db.memory import Memory
from store.db.schema import ProposalRecord
from store.db.store import Store
from store.db.transaction import Transaction
from store.ledger.changes import Change, Edit, change_from_json, change_to_json, rows_of
from store.ledger.log.entries import Actor, Entry, ProposalChange
from store.model.provenance import Origin
from store.model.scope import Scope

Status = Literal["pending", "approved", "rejected"]
_DAMAGED = "Proposal %s in the table udm_proposals is damaged ({})."


@dataclass(frozen=True, slots=True)
class Draft:
    """A proposal to be. One whose `fingerprint` the store has seen, however it was decided, is not added again."""

    change: Change
    origin: Origin
    fingerprint: str | None = None


@dataclass(frozen=True, slots=True)
class Proposal:
    id: int
    change: Change
    # `origin.record` is the imported record, where there is one.
    origin: Origin
    created_at: str
    # A digest of each field of each row that it names, as they stood when it was made.
    expects: dict[int, dict[str, str]]

    def staleness(self, memory: Memory) -> str | None:
        """Why it no longer fits the store, or None. A person's own edits to other fields do not count."""
        for row_id, expected in self.expects.items():
            row = memory.rows.get(row_id)
            if row is None:
                return f"its row @{row_id} no longer exists"
            changed = [
                name
                for name in {**row.values, **expected}
                if digest(row.values.get(name)) != expected.get(name, digest(None))
                and not (isinstance(self.change, Edit) and name not in self.change.set and row.is_human_labeled(name))
            ]
            if changed:
                return f"{row.name} changed after it was proposed ({', '.join(changed)})"
        return None


def add_proposals(transaction: Transaction, drafts: Iterable[Draft]) -> list[int]:
    """Returns the ids of those that were new."""
    session, rows = transaction.session, transaction.memory.rows
    drafts = list(drafts)
    known = col(ProposalRecord.fingerprint).in_(_each_of([draft.fingerprint for draft in drafts]))
    seen = set(session.exec(select(ProposalRecord.fingerprint).where(known)))
    records = []
    for draft in drafts:
        if draft.fingerprint is not None and draft.fingerprint in seen:
            continue
        seen.add(draft.fingerprint)
        expects = {
            row_id: {name: digest(value) for name, value in rows[row_id].values.items()} if row_id in rows else {}
            for row_id in rows_of(draft.change)
        }
        records.append(
            ProposalRecord(
                status="pending",
                fingerprint=draft.fingerprint,
                created_at=transaction.timestamp,
                change=dump(change_to_json(draft.change)),
                expects=dump(expects),
                origin=dump(draft.origin.to_json()),
            )
        )
    session.add_all(records)
    session.flush()
    return [record.id for record in records if record.id is not None]


def propose(store: Store, drafts: Iterable[Draft]) -> list[int]:
    with store.writing() as transaction:
        return add_proposals(transaction, drafts)


def proposals(store: Store, status: Status = "pending", *, only: Collection[int] | None = None) -> list[Proposal]:
    """Oldest first. With `only`, no other proposal is read."""
    query = select(ProposalRecord).where(ProposalRecord.status == status).order_by(col(ProposalRecord.id))
    if only is not None:
        query = query.where(col(ProposalRecord.id).in_(_each_of(only)))
    with store.reading() as session:
        return [_parsed(record) for record in session.exec(query)]


def _each_of(values: Iterable[Any]) -> Any:
    """One parameter holds them all, since SQLite limits how many a statement has."""
    return select(column("value", String)).select_from(func.json_each(dump(list(values))))


def _parsed(record: ProposalRecord) -> Proposal:
    with if_damaged(_DAMAGED % record.id):
        change, origin = change_from_json(json.loads(record.change)), Origin.from_json(json.loads(record.origin))
        expects = {int(row_id): fields for row_id, fields in json.loads(record.expects).items()}
        return Proposal(record.id or 0, change, origin, record.created_at, expects)


def rejected_records(store: Store, format: str) -> list[tuple[int, Any]]:
    """The id and the original record of each rejected proposal that came in this format."""
    query = select(ProposalRecord.id, ProposalRecord.origin).where(
        ProposalRecord.status == "rejected", col(ProposalRecord.origin).contains(dump(format))
    )
    records = []
    with store.reading() as session:
        for number, text in session.exec(query.order_by(col(ProposalRecord.id))):
            with if_damaged(_DAMAGED % number):
                origin = Origin.from_json(json.loads(text))
            records += [(number or 0, origin.record)] if origin.format == format else []
    return records


def proposal_ids(store: Store, status: Status) -> list[int]:
    with store.reading() as session:
        return [each or 0 for each in session.exec(select(ProposalRecord.id).where(ProposalRecord.status == status))]


def pending_from(store: Store, source: str) -> list[tuple[str, Scope]]:
    """The key and the scope of each pending addition from this source."""
    query = select(func.json_extract(ProposalRecord.change, "$.set.key", "$.scope")).where(
        ProposalRecord.status == "pending", col(ProposalRecord.origin).contains(dump(source))
    )
    with store.reading() as session:
        return [(key, Scope(**scope or {})) for key, scope in map(json.loads, session.exec(query))]


def pending_count(store: Store) -> int:
    with store.reading() as session:
        return session.exec(select(func.count()).where(ProposalRecord.status == "pending")).one()


def status_of(store: Store, proposal_id: int) -> str | None:
    with store.reading() as session:
        record = session.get(ProposalRecord, proposal_id)
        return record.status if record else None


def decide(transaction: Transaction, ids: Sequence[int], status: Status) -> list[ProposalChange]:
    """The changes that close pending proposals, for `Transaction.record`."""
    for proposal_id in ids:
        record = transaction.session.get(ProposalRecord, proposal_id)
        if record is None:
            raise UdmError(f"There is no proposal {proposal_id}.")
        if record.status != "pending":
            raise UdmError(f"Proposal {proposal_id} was already {record.status}.")
    return [ProposalChange(proposal_id, "pending", status) for proposal_id in dict.fromkeys(ids)]


def reject(store: Store, ids: Sequence[int], actor: Actor) -> Entry:
    with store.writing() as transaction:
        changes = decide(transaction, ids, "rejected")
        return transaction.record("reject", actor, proposals=changes, detail={"proposals": len(changes)})
