"""Settling clashes. The choice decides the clashing fields, and everything else combines."""

from collections.abc import Sequence
from dataclasses import replace

from store.base.errors import UdmError
from store.db.memory import find_row
from store.db.store import Store
from store.ledger.log.entries import Actor, Entry
from store.merge.bases import Bases, note_change
from store.merge.clashes import Clash, clash_of
from store.merge.merging import Side, merge, version_of
from store.merge.unpushed import KEPT_OURS
from store.model.rows import RowChange
from store.model.tables import Table

_REASONS = {"ours": KEPT_OURS, "theirs": "took theirs in a clash"}


def find_clash(address: str, waiting: Sequence[Clash]) -> Clash:
    """The clash that TABLE/KEY or TABLE/@ID names, by the key that the row has on any side."""
    table_name, slash, wanted = address.partition("/")
    table = Table.parse(table_name) if slash else None
    sides = (row for clash in waiting for row in clash.sides.values() if row and row.table is table)
    named = {row.id: row for row in sides if wanted in (row.key, f"@{row.id}")}
    if slash and not named:
        raise UdmError(f"No clash waits for {address}. To list those that do, run: udm-tui resolve STORE")
    row_id = find_row(address, named.values()).id
    return next(clash for clash in waiting if clash.row.id == row_id)


def outcome(clash: Clash, side: Side) -> RowChange | None:
    """What choosing `side` does to our row; None when the row is gone and stays so."""
    sides = map(version_of, (clash.base, clash.ours, clash.theirs))
    version = merge(*sides, prefer=side, keyed=not clash.row.origin.is_foreign).version
    if version is None:
        return RowChange(clash.ours, None, _REASONS[side]) if clash.ours else None
    after = replace(clash.row, table=version.table, values=version.values)
    if side == "theirs":
        # A person gave these values up, so they are not overwritten ones.
        given_up = [column for column in after.overwritten_fields if column in clash.fields or not clash.fields]
        after = replace(after, labels={name: label for name, label in after.labels.items() if name not in given_up})
    return RowChange(clash.ours, after, _REASONS[side])


def resolve(store: Store, chosen: Sequence[Clash], side: Side, actor: Actor) -> Entry:
    """Settle the clashes as one log entry. Choosing ours leaves a change for the next push."""
    if not chosen:
        raise UdmError("No clash waits for a decision.")
    with store.writing() as transaction:
        bases = Bases(transaction.sqlite, transaction.memory)
        waiting, changes = bases.waiting(), []
        for clash in chosen:
            row_id = clash.row.id
            base = bases.base(row_id)
            if row_id not in waiting or clash_of(bases, row_id, base, waiting[row_id]) != clash:
                raise UdmError(f"The clash of {clash.row.name} has changed since it was shown. Nothing was written.")
            bases.advance(row_id, base, waiting.pop(row_id).theirs)
            bases.drop_waiting(row_id)
            if change := outcome(clash, side):
                changes.append(change)
        note_change(transaction, bases)
        detail = {"side": side, "rows": [clash.row.id for clash in chosen]}
        return transaction.record("resolve", actor, rows=changes, detail=detail)
