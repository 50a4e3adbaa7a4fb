"""What lies outside a purge's transaction: caches, our backups, and the file's unused bytes."""

import sqlite3
from contextlib import closing
from pathlib import Path

from store.base.errors import UdmError
from store.db.cache import Cache
from store.db.connection import explained, sidecar, table_names
from store.db.migrations import backups_of
from store.db.row_tables import RowTable
from store.db.store import Store
from store.ledger.purge.sweeping import other_tables_holding
from store.ledger.tombstones import Tombstones
from store.model.tables import Table

# Set by a purge's transaction and cleared once the remnants are gone too, so that a crash in between is noticed.
UNFINISHED = "purge_unfinished"


def is_unfinished(store: Store) -> bool:
    return bool(store.memory.meta.get(UNFINISHED))


def erase_remnants(store: Store, cache: Cache | None = None, tombstones: Tombstones | None = None) -> list[Path]:
    """Safe to repeat. Returns the backups that had to be deleted, since the text could not be erased within them."""
    store.require_writable()
    (cache or Cache.of_store(store.path)).erase()
    tombstones = Tombstones.of(store) if tombstones is None else tombstones
    with explained(store.path):
        deleted = [backup for backup in backups_of(store.path) if not _erase_within(backup, tombstones)]
        for backup in deleted:
            for suffix in ("-journal", "-wal", "-shm", ""):
                backup.with_name(backup.name + suffix).unlink(missing_ok=True)
    if not store.compact():
        raise UdmError(
            f"Another program is reading {store.path}, so {sidecar(store.path, '-wal').name} was not emptied."
        )
    with store.writing() as transaction:
        transaction.record_ids()
        transaction.set_meta(UNFINISHED, "")
    return deleted


def _erase_within(backup: Path, tombstones: Tombstones) -> bool:
    if backup.suffix != ".backup" or backup.is_symlink():
        return False
    try:
        with closing(sqlite3.connect(backup, isolation_level=None)) as sqlite:
            # A backup with a log of its own could not lose values and still verify.
            if "udm_audit_log" in table_names(sqlite):
                return False
            sqlite.execute("PRAGMA secure_delete = ON")
            sqlite.execute("BEGIN IMMEDIATE")
            for table in Table:
                rows = RowTable(sqlite, table)
                for locator, *cells in rows.read():
                    values = rows.values(tuple(cells))
                    if (admitted := tombstones.admit(table, values)) is None:
                        rows.delete(locator)
                    elif admitted is not values:
                        rows.update(locator, values, admitted, {})
            sqlite.commit()
            sqlite.execute("VACUUM")
            return not other_tables_holding(sqlite, tombstones)
    except sqlite3.Error:
        return False
