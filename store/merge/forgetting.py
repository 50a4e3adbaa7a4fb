"""Erasing purged text from the sync tables, while remembering that the source still holds it."""

import re
from collections.abc import Callable, Collection
from typing import Any

from store.base.jsontext import as_text
from store.base.progress import Progress
from store.db.transaction import Transaction
from store.ledger.tombstones import Tombstones
from store.merge.bases import Bases, identity_of, note_change
from store.merge.merging import Version, edited
from store.model.rows import Values
from store.model.tables import Table

# Some tools' ids are made from the memory's text, and those must go with it.
_OPAQUE_ID = re.compile(r"[a-z]{0,4}[-_]?[0-9a-f-]*[0-9][0-9a-f-]*", re.IGNORECASE)


def admit(tombstones: Tombstones, bases: Bases, theirs: Version) -> Values | None:
    """`Tombstones.admit`, except that a twin of a purged row is let in while we still hold it just so."""
    values = tombstones.admit(theirs.table, theirs.values)
    if values is None:
        scrubbed = Version(theirs.table, tombstones.scrub(theirs.values))
        for row in bases.memory.with_key(as_text(scrubbed.key), theirs.table):
            if (base := bases.base(row.id).version) and not edited(base, scrubbed):
                return scrubbed.values
    return values


def remembered(transaction: Transaction, row_id: int) -> list[tuple[Table, Values]]:
    """Every version of the row that the sync tables hold."""
    bases = Bases(transaction.sqlite, transaction.memory)
    waiting = bases.waiting().get(row_id)
    versions = (bases.base(row_id).version, bases.imported(row_id), waiting and waiting.theirs)
    return [(version.table, version.values) for version in versions if version]


def forget(transaction: Transaction, removed: Collection[int] = (), scrub: Callable[[Any], Any] | None = None) -> None:
    """Erase the rows in `removed` whole, and pass all other values through `scrub`.

    Call it before the log's values are erased: the base of an adopted row is read from there.
    """
    bases = Bases(transaction.sqlite, transaction.memory)
    for row_id in bases.logged():
        bases.fix(row_id)
    for row_id in removed:
        base, row = bases.base(row_id), bases.memory.rows.get(row_id) or bases.last_logged(row_id)
        original_id = row.origin.original_id if row and base.is_foreign else None
        if base.version or not base.purged:
            bases.erase(row_id, base, original_id if _OPAQUE_ID.fullmatch(original_id or "") else None)
        bases.drop_waiting(row_id)
        bases.drop_imported(row_id)
    if scrub:
        _scrub(bases, scrub)
    note_change(transaction, bases)


def _scrub(bases: Bases, scrub: Callable[[Any], Any]) -> None:
    def cleaned(version: Version | None) -> Version | None:
        """None when there was nothing to erase."""
        if version is None or (values := scrub(dict(version.values))) == version.values:
            return None
        return Version(version.table, values)

    for mark in bases.marks(Progress()):
        base = bases.base(mark.row_id)
        if version := cleaned(base.version):
            identity = base.identity if base.is_foreign else identity_of(version)
            bases.put(mark.row_id, base._replace(version=version, identity=identity, purged=True))
    for row_id, identity, _ in bases.imported_marks():
        if version := cleaned(bases.imported(row_id)):
            bases.put_imported(row_id, identity, version)
    for row_id, waiting in bases.waiting().items():
        if version := cleaned(waiting.theirs):
            bases.put_waiting(row_id, waiting._replace(theirs=version))
            if (base := bases.base(row_id)).version:
                bases.put(row_id, base._replace(purged=True))
