"""Copying the three tables from Postgres."""

from store.base.errors import UdmError
from store.base.progress import QUIET, Progress
from store.base.wording import counted
from store.db.store import Store
from store.ledger.log.entries import Actor
from store.ledger.log.measurements import keep_measurements
from store.merge.bases import GENERATION
from store.merge.intake import take_in
from store.merge.repeating import LastSource
from store.merge.report import IntakeReport
from store.model.tables import Table
from store.postgres.address import META_NAME, Address, change_of_address
from store.postgres.upstream import connect

# Losing every row of a store with fewer than this is more likely meant than a wrong address.
_MANY_ROWS = 10


class NothingInCommonError(UdmError):
    """The pull would empty the store or one of its tables. If that is meant, pull again with `force`."""


def pull(
    store: Store, address: Address, actor: Actor, progress: Progress = QUIET, *, force: bool = False
) -> IntakeReport:
    """Merge one consistent snapshot of upstream into the store, whole or not at all. Scope plays no part."""
    store.require_writable()
    store.refresh(progress)
    generation = store.memory.meta.get(GENERATION)
    progress.step("Connecting to Postgres")
    with connect(address, snapshot=True) as upstream:
        rows = upstream.read_all(progress)
    with store.writing() as transaction:
        if transaction.memory.meta.get(GENERATION) != generation:
            # The snapshot may predate that sync, and would then read as upstream going back on it.
            raise UdmError("The store was synced by something else during this pull. Nothing was changed; pull again.")
        filtered = [] if force else upstream.filtered
        report = take_in(transaction, rows, actor, action="pull", complete=True, filtered=filtered, progress=progress)
        report.notes = [*change_of_address(store, address), *upstream.notes]
        if not force and (doubt := _sign_of_wrong_address(report, {row.table for row in rows}, address)):
            raise NothingInCommonError(
                f"{doubt} Nothing was changed. If the address and the role are right, pull with --force."
            )
        transaction.set_meta(META_NAME, str(address))
        if report.entry:
            keep_measurements(store, transaction)
        LastSource(address=address.without_password).save(transaction)
    return report


def _sign_of_wrong_address(report: IntakeReport, shown: set[Table], address: Address) -> str | None:
    """Why the absent rows look more like a wrong address or role than like deletions."""
    if tables := sorted(report.hidden.keys() - shown):
        return f"Row-level security lets this role see no {tables[0]} row in {address}."
    if len(report.removed) >= _MANY_ROWS and not (report.unchanged or report.changed):
        removed = counted(len(report.removed), "row")
        return f"None of the store's rows is in {address}, so this pull would remove {removed}."
    return None
