"""What the audit counted after each import or pull.

Looking at a store must not write to it, so a count waits in the cache until the next import takes it along.
"""

from contextlib import suppress
from typing import NamedTuple

from pydantic import TypeAdapter, ValidationError

from store.db.cache import Cache
from store.db.store import Store
from store.db.transaction import Transaction
from store.model.scope import Scope

_NAME = "measurements"


class Measurement(NamedTuple):
    rows: int
    findings: int
    trusted: int


# By the hash of the import's log entry.
_KEPT = TypeAdapter(dict[str, Measurement])


def measurements(store: Store, cache: Cache, scope: Scope) -> dict[str, Measurement]:
    """Each scope has its own, and the store keeps only those of the whole."""
    found: dict[str, Measurement] = {}
    for text in (cache.get(_NAME, repr(scope)), store.memory.meta.get(_NAME) if scope == Scope() else None):
        with suppress(ValidationError):
            found |= _KEPT.validate_json(text or "{}")
    return found


def note(store: Store, cache: Cache, scope: Scope, intake: str, measured: Measurement) -> None:
    """Keeps a measurement, unless there is one for that point already."""
    if intake not in (known := measurements(store, cache, scope)):
        cache.put(_NAME, repr(scope), _KEPT.dump_json(known | {intake: measured}))


def keep_measurements(store: Store, transaction: Transaction) -> None:
    if (cache := Cache.of_store(store.path)).folder.exists():
        if known := measurements(store, cache, Scope()):
            transaction.set_meta(_NAME, _KEPT.dump_json(known).decode())
        cache.close()
