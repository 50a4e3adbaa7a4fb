"""Copying the three tables from Postgres."""

from store.base.errors import UdmError
from store.base.progress import Progress
from store.base.times import timestamp
from store.base.wording import counted
from store.db.loading import collector_paused
from store.db.store import Store
from store.ledger.log.entries import Actor
from store.merge.bases import GENERATION
from store.merge.intake import IncomingRow, IntakeReport, take_in
from store.model.provenance import Origin
from store.model.rows import default_label
from store.model.tables import Table
from store.postgres.address import META_NAME, Address, change_of_address

# Losing every row of a store with fewer than this is more likely meant than a wrong address.
_MANY_ROWS = 10


class NothingInCommonError(UdmError):
    """The pull would empty the store or one of its tables. If that is meant, pull again with `force`."""


@collector_paused()
def pull(
    store: Store, address: Address, actor: Actor, progress: Progress | None = None, *, force: bool = False
) -> IntakeReport:
    """Merge one consistent snapshot of upstream into the store, whole or not at all. Scope plays no part."""
    from store.postgres.upstream import connect

    progress = progress or Progress()
    store.require_writable()
    store.refresh(progress)
    generation = store.memory.meta.get(GENERATION)
    progress.step("Connecting to Postgres")
    with connect(address, snapshot=True) as upstream:
        origins = {table: Origin(default_label(table), str(address), timestamp()) for table in Table}
        rows = [IncomingRow(*row.version, origins[row.version.table]) for row in upstream.read_all(progress)]
        notes = [*change_of_address(store, address), *upstream.notes]
        hidden = {*upstream.filtered} - {row.table for row in rows}
    with store.writing() as transaction:
        if transaction.memory.meta.get(GENERATION) != generation:
            # The snapshot may predate that sync, and would then read as upstream going back on it.
            raise UdmError("The store was synced by something else during this pull. Nothing was changed; pull again.")
        report = take_in(transaction, rows, actor, action="pull", complete=True, progress=progress)
        if not force and (doubt := _doubt(report, hidden)):
            raise NothingInCommonError(
                f"{doubt} {address}, so this pull would remove {counted(len(report.removed), 'row')}. "
                "Nothing was changed. If the address and the role are right, pull with --force."
            )
        transaction.set_meta(META_NAME, str(address))
    report.notes = notes
    return report


def _doubt(report: IntakeReport, hidden: set[Table]) -> str | None:
    """Why the removals look more like a wrong address or role than like deletions."""
    if table := next((row.table for row in report.removed if row.table in hidden), None):
        return f"Row-level security lets this role see no {table} row in"
    if len(report.removed) >= _MANY_ROWS and not (report.unchanged or report.changed):
        return "None of the store's rows is in"
    return None
