"""Every version of a row that the store remembers, also once the row is gone."""

from dataclasses import dataclass, field
from typing import cast

from store.base.errors import UdmError
from store.db.memory import find_row
from store.db.store import Store
from store.db.transaction import Transaction
from store.ledger.log import reading
from store.merge.forgetting import remembered
from store.model.lens import Lens
from store.model.rows import Row
from store.model.tables import Table


def versions_of(store: Store, row_id: int) -> list[Row]:
    """The latest last."""
    with store.reading():
        # It only reads, through the `sqlite` and `memory` that a store has too.
        versions = [Row(row_id, *version) for version in remembered(cast(Transaction, store), row_id)]
        for _, changes in reading.row_history(store, row_id):
            versions += [row for change in changes.rows for row in (change.before, change.after) if row]
        if row := store.memory.rows.get(row_id):
            versions.append(row)
        elif not versions and (name := store.memory.vanished.get(row_id)):
            table, _, key = name.partition("/")
            versions.append(Row(row_id, Table(table), {"key": key}))
        return versions


def deleted_rows(store: Store) -> list[Row]:
    """Rows that are gone and of which some text is left, each as it last stood."""
    query = "SELECT row_id FROM udm_audit_values WHERE row_id IS NOT NULL UNION SELECT row_id FROM udm_sync_base"
    with store.reading():
        known = {row_id for (row_id,) in store.sqlite.execute(query)} | store.memory.vanished.keys()
        removed = {row.id: row for _, row in reading.removed_rows(store, by_people=False)}
        others = sorted(known - store.memory.rows.keys() - removed.keys())
        return [*removed.values(), *(row for row_id in others for row in versions_of(store, row_id)[-1:])]


def find_to_purge(store: Store, address: str, lens: Lens) -> Row:
    """The row that TABLE/KEY or TABLE/@ID names: a standing one if there is one, else a deleted one."""
    table, slash, key = address.partition("/")
    if slash and not key.strip():
        # An unset variable in a script must not erase whichever row has a blank key.
        raise UdmError(f"{address!r} names no key. To purge a row whose key is blank, write {table}/@ID.")
    standing = [row for row in store.memory.all_rows() if key in (row.key, f"@{row.id}") and lens.sees(row.scope)]
    if any(row.table is Table.named(table) for row in standing):
        return find_row(address, standing)
    return find_row(address, [row for row in deleted_rows(store) if lens.sees(row.scope)])


@dataclass
class Lineage:
    # The row, and every row that was merged into it.
    ids: set[int] = field(default_factory=set)
    versions: list[Row] = field(default_factory=list)
    # The rows that it was merged into, as they stood before they took on its text.
    heirs: dict[int, Row] = field(default_factory=dict)


def lineage_of(store: Store, row_id: int) -> Lineage:
    log = reading.entries(store)
    undone = reading.undone(log)
    merges = [(entry, group) for entry in log if entry.id not in undone for group in entry.detail.get("merged", ())]
    lineage = Lineage({row_id})
    for _, (keep, *absorbed) in reversed(merges):
        if keep in lineage.ids:
            lineage.ids.update(each for each in absorbed if each not in store.memory.rows)
    for entry, (keep, *absorbed) in merges:
        if keep not in lineage.ids and any(each == row_id or each in lineage.heirs for each in absorbed):
            changes = reading.changes_of(store, entry.id, row_id=keep).rows
            if changes and changes[0].before:
                lineage.heirs.setdefault(keep, changes[0].before)
    own = versions_of(store, row_id)
    if not own:
        raise UdmError(f"Nothing is left of row @{row_id}.")
    lineage.versions = [row for each in sorted(lineage.ids - {row_id}) for row in versions_of(store, each)] + own
    return lineage
