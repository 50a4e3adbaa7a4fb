"""Remembered `verified` verdicts, which outlast the log that they rest on."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy.dialects.sqlite import insert
from sqlmodel import col, delete, select

from store.base.jsontext import digest
from store.base.times import parse_time
from store.conversations.imported import storable
from store.conversations.pointers import parse_pointer
from store.conversations.turns import Turn
from store.db.schema import VerifiedRecord
from store.db.store import Store
from store.db.transaction import Transaction
from store.model.prose import SUPERSEDED

_ANY_REMEMBERED = "has_verified"
_DIGEST = col(VerifiedRecord.entry_digest)


@dataclass(frozen=True, slots=True)
class Remembered:
    verified_at: str
    turn_hash: str
    message_id: str | None
    said_at: datetime | None


def entry_digest(entry: Any) -> str | None:
    """Covers what is cited and what is quoted, so that a change to either has to be verified anew."""
    pointer = parse_pointer(entry.get("source")) if isinstance(entry, dict) else None
    if pointer is None or not isinstance(quote := entry.get("content"), str):
        return None
    return digest([pointer.conversation, pointer.line, pointer.message, quote.removeprefix(SUPERSEDED).strip()])


def remembered(store: Store, entry: Any) -> Remembered | None:
    if _ANY_REMEMBERED not in store.memory.meta or (key := entry_digest(entry)) is None:
        return None
    with store.reading() as session:
        found = session.get(VerifiedRecord, key)
    return (
        Remembered(found.verified_at, found.turn_hash, found.message_id, parse_time(found.said_at)) if found else None
    )


def not_yet_remembered(store: Store, digests: Iterable[str]) -> set[str]:
    """Call it with a few hundred entries at a time."""
    wanted = set(digests)
    with store.reading() as session:
        return wanted - {*session.exec(select(_DIGEST).where(_DIGEST.in_(wanted)))}


def remember(transaction: Transaction, turns: Mapping[str, Turn]) -> None:
    """`turns` is by entry digest."""
    rows = [
        {
            "entry_digest": key,
            "verified_at": transaction.timestamp,
            "turn_hash": turn.text_hash,
            "message_id": turn.id and storable(turn.id),
            "said_at": turn.time and turn.time.isoformat(),
        }
        for key, turn in sorted(turns.items())
    ]
    if rows:
        transaction.session.connection().execute(insert(VerifiedRecord).on_conflict_do_nothing(), rows)
    transaction.set_meta(_ANY_REMEMBERED, "1")


def forget(transaction: Transaction, entries: Iterable[Any]) -> None:
    """For a purge: an unsalted digest would let a short secret be guessed."""
    for key in filter(None, map(entry_digest, entries)):
        transaction.session.exec(delete(VerifiedRecord).filter_by(entry_digest=key))
