"""Recall checks as the store keeps them. The audit log has their ids, and none of their text."""

import json
from collections.abc import Collection, Iterable
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from sqlmodel import col, select

from store.base.errors import if_damaged
from store.base.jsontext import dump
from store.conversations.imported import storable
from store.db.schema import RecallCheckRecord
from store.db.store import Store
from store.ledger.log.entries import Actor
from store.ledger.tombstones import Tombstones
from store.model.scope import Scope

DEFAULT_TOP = 10


@dataclass(frozen=True, slots=True)
class Check:
    """The first `top` results for `question` must hold each of `facts`."""

    question: str
    facts: tuple[str, ...]
    layer: int = 1
    within: Literal["rows", "turns"] = "rows"
    top: int = DEFAULT_TOP
    # The file that it came from, or None if it was pinned.
    source: str | None = None
    scope: Scope = field(default_factory=Scope)
    # These three are set once it is stored.
    id: int | None = None
    by: str | None = None
    created_at: str | None = None


def read_checks(store: Store) -> list[Check]:
    with store.reading() as session:
        records = session.exec(select(RecallCheckRecord).order_by(col(RecallCheckRecord.id))).all()
    return [_check(record) for record in records]


def save_checks(store: Store, checks: Iterable[Check], actor: Actor) -> list[Check]:
    """Each replaces a check of the same question, kind of search and scope. Purged text is left out."""
    with store.writing() as transaction:
        session, purged = transaction.session, Tombstones.within(transaction)
        known = {(each.question, each.within, each.scope): each for each in session.exec(select(RecallCheckRecord))}
        saved = {}
        for check in checks:
            question = storable(purged.scrub(check.question))
            scope = None if check.scope == Scope() else dump(asdict(check.scope))
            fields: dict[str, Any] = {
                "facts": dump([purged.scrub(fact) for fact in check.facts]),
                "layer": check.layer,
                "top": check.top,
                "source": check.source and storable(check.source),
                "by": storable(actor.by),
                "created_at": transaction.timestamp,
            }
            key = (question, check.within, scope)
            record = known.setdefault(
                key, RecallCheckRecord(question=question, within=check.within, scope=scope, **fields)
            )
            session.add(record.sqlmodel_update(fields))
            saved[key] = record
        session.flush()
        if saved:
            transaction.record("pin", actor, detail={"checks": [record.id for record in saved.values()]})
        return [_check(record) for record in saved.values()]


def delete_checks(store: Store, ids: Collection[int], actor: Actor) -> None:
    with store.writing() as transaction:
        for check_id in set(ids):
            if record := transaction.session.get(RecallCheckRecord, check_id):
                transaction.session.delete(record)
        transaction.record("unpin", actor, detail={"checks": sorted(set(ids))})


def _check(record: RecallCheckRecord) -> Check:
    with if_damaged(f"Recall check {record.id} in the table udm_recall_checks is damaged ({{}})."):
        facts = tuple(map(str, json.loads(record.facts)))
        scope = Scope(**json.loads(record.scope)) if record.scope else Scope()
        layer, top = min(3, max(1, int(record.layer))), max(1, int(record.top))
    within: Literal["rows", "turns"] = "turns" if record.within == "turns" else "rows"
    stored = (record.id, record.by, record.created_at)
    return Check(str(record.question), facts, layer, within, top, record.source, scope, *stored)
