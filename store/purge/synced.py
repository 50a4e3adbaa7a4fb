"""What the sync tables hold of a row, and erasing it there."""

import re
from collections.abc import Callable, Collection
from typing import Any

from store.base.progress import Progress
from store.db.transaction import Transaction
from store.merge.bases import Bases
from store.merge.merging import Version, identity_of

# Some tools' ids are made from the memory's text, and those must go with it.
_OPAQUE_ID = re.compile(r"[a-z]{0,4}[-_]?[0-9a-f-]*[0-9][0-9a-f-]*", re.IGNORECASE)


def synced_versions(bases: Bases, row_id: int) -> list[Version]:
    """Every version of the row that the sync tables hold."""
    waiting = bases.open_clashes().get(row_id)
    return list(filter(None, (bases.base(row_id).version, bases.imported(row_id), waiting and waiting.theirs)))


def forget(transaction: Transaction, removed: Collection[int], scrub: Callable[[Any], Any]) -> None:
    """Erase the rows in `removed` whole, and pass all other values through `scrub`.

    Call it before the log's values are erased: the base of an adopted row is read from there.
    """
    bases = Bases.within(transaction)
    for row_id in bases.logged():
        bases.write_down(row_id)
    for row_id in removed:
        base, row = bases.base(row_id), bases.memory.rows.get(row_id) or bases.last_logged(row_id)
        original_id = row.origin.original_id if row and base.is_foreign else None
        if base.version or not base.purged:
            bases.erase(row_id, base, original_id if _OPAQUE_ID.fullmatch(original_id or "") else None)
        bases.drop_clash(row_id)
        bases.drop_imported(row_id)
    _scrub(bases, scrub)


def _scrub(bases: Bases, scrub: Callable[[Any], Any]) -> None:
    def cleaned(version: Version | None) -> Version | None:
        """None when there was nothing to erase."""
        if version is None or (values := scrub(dict(version.values))) == version.values:
            return None
        return Version(version.table, values)

    for mark in bases.fingerprints(Progress()):
        base = bases.base(mark.row_id)
        if version := cleaned(base.version):
            identity = base.identity if base.is_foreign else identity_of(version)
            bases.put(mark.row_id, base._replace(version=version, identity=identity, purged=True))
    for row_id, identity, _ in bases.imported_fingerprints():
        if version := cleaned(bases.imported(row_id)):
            bases.put_imported(row_id, identity, version)
    for row_id, waiting in bases.open_clashes().items():
        if version := cleaned(waiting.theirs):
            bases.put_clash(row_id, waiting._replace(theirs=version))
            if (base := bases.base(row_id)).version:
                bases.put(row_id, base._replace(purged=True))
