"""Appending to the log. Each entry's hash covers the one before it and a salted digest of each change."""

import hashlib
import json
import secrets
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from typing import Any

from sqlalchemy import insert
from sqlmodel import Session, col, select

from store.base.jsontext import dump
from store.db.schema import EntryRecord, ItemRecord
from store.ledger.log.entries import Actor, Entry, EntryChanges
from store.model.rows import Row, RowChange

GENESIS = "0" * 64
# The payload of an item whose values are gone.
PURGED = '{"purged": true}'


def _sha256(*parts: object) -> str:
    # `default` keeps a cell that was tampered into a BLOB from stopping the check that would name it.
    return hashlib.sha256(json.dumps(parts, default=repr).encode()).hexdigest()


def payload_digest(salt: str, payload: str) -> str:
    return _sha256(salt, payload)


def items_digest(items: Iterable[tuple[int, str, int | None, str]]) -> str:
    """Of each item's position, kind, row id and digest."""
    return _sha256(*items)


def entry_hash(record: Any) -> str:
    """Of anything with the fields of an EntryRecord."""
    header = (record.id, record.timestamp, record.by, record.channel, record.action, record.undoes, record.detail)
    return _sha256(record.previous, *header, record.items_digest)


def new_salt() -> str:
    return secrets.token_hex(16)


def last_record(session: Session) -> EntryRecord | None:
    return session.exec(select(EntryRecord).order_by(col(EntryRecord.id).desc()).limit(1)).first()


def as_entry(record: EntryRecord) -> Entry:
    header = (record.id, record.timestamp, record.by, record.channel, record.action, record.undoes)
    return Entry(*header, json.loads(record.detail), record.hash)


def as_row_change(content: dict[str, Any]) -> RowChange:
    before, after = (content[side] and Row.from_json(content[side]) for side in ("before", "after"))
    return RowChange(before, after, content["reason"], content["spelling"])


def append(
    session: Session,
    entry_id: int,
    moment: str,
    action: str,
    actor: Actor,
    changes: EntryChanges,
    detail: dict[str, Any],
    undoes: int | None,
) -> Entry:
    items: list[dict[str, Any]] = []
    for position, (kind, row_id, content) in enumerate(_contents(changes)):
        salt, payload = new_salt(), dump(content)
        place = {"entry_id": entry_id, "position": position, "kind": kind, "row_id": row_id}
        items.append(place | {"digest": payload_digest(salt, payload), "salt": salt, "payload": payload})
    last = last_record(session)
    record = EntryRecord(
        id=entry_id,
        timestamp=moment,
        by=actor.by,
        channel=actor.channel,
        action=action,
        undoes=undoes,
        detail=dump(detail),
        items_digest=items_digest((item["position"], item["kind"], item["row_id"], item["digest"]) for item in items),
        previous=last.hash if last else GENESIS,
        hash="",
    )
    record.hash = entry_hash(record)
    session.add(record)
    session.flush()
    if items:
        session.connection().execute(insert(ItemRecord), items)
    return as_entry(record)


def _contents(changes: EntryChanges) -> Iterator[tuple[str, int | None, dict[str, Any]]]:
    for row in changes.rows:
        content = {"before": row.before and row.before.to_json(), "after": row.after and row.after.to_json()}
        kind = "row" if row.after else "removal"
        yield kind, row.row.id, content | {"reason": row.reason, "spelling": row.spelling}
    for change in changes.decisions:
        states = {"before": change.before and change.before.to_json(), "after": change.after and change.after.to_json()}
        yield "decision", next(iter(change.decision.rows), None), states
    for proposal in changes.proposals:
        yield "proposal", None, asdict(proposal)
    for row_id in changes.purged:
        yield "purged", row_id, json.loads(PURGED)
