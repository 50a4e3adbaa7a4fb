"""Remembered `verified` verdicts, which outlast the log that they rest on."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from store.base.jsontext import digest
from store.base.times import parse_time
from store.conversations.imported import storable
from store.conversations.pointers import parse_pointer
from store.conversations.turns import Turn
from store.db.store import Store
from store.db.transaction import Transaction
from store.model.prose import SUPERSEDED

_ANY_REMEMBERED = "has_verified"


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
    with store.exclusive() as sqlite:
        query = "SELECT verified_at, turn_hash, message_id, said_at FROM udm_verified WHERE entry_digest = ?"
        found = sqlite.execute(query, (key,)).fetchone()
    return Remembered(found[0], found[1], found[2], parse_time(found[3])) if found else None


def not_yet_remembered(store: Store, digests: Iterable[str]) -> set[str]:
    """Give it a few hundred at a time."""
    wanted = set(digests)
    with store.exclusive() as sqlite:
        query = f"SELECT entry_digest FROM udm_verified WHERE entry_digest IN ({', '.join('?' * len(wanted))})"
        return wanted - {key for (key,) in sqlite.execute(query, list(wanted))}


def remember(transaction: Transaction, turns: Mapping[str, Turn]) -> None:
    """`turns` is by entry digest."""
    rows = (
        (key, transaction.timestamp, turn.text_hash, turn.id and storable(turn.id), turn.time and turn.time.isoformat())
        for key, turn in sorted(turns.items())
    )
    columns = "entry_digest, verified_at, turn_hash, message_id, said_at"
    transaction.sqlite.executemany(f"INSERT OR IGNORE INTO udm_verified ({columns}) VALUES (?, ?, ?, ?, ?)", rows)
    transaction.set_meta(_ANY_REMEMBERED, "1")


def forget(transaction: Transaction, entries: Iterable[Any]) -> None:
    """For a purge: an unsalted digest would let a short secret be guessed."""
    keys = [(key,) for key in map(entry_digest, entries) if key]
    transaction.sqlite.executemany("DELETE FROM udm_verified WHERE entry_digest = ?", keys)
