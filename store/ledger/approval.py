"""Applying an approved plan. This is the only way to HUMAN-LABELED."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from store.base.errors import UdmError
from store.base.jsontext import digest
from store.db.store import Store
from store.ledger.changes import Merge, Split
from store.ledger.log.entries import Actor, Entry
from store.ledger.planning import Plan, make_plan
from store.ledger.proposals import decide
from store.ledger.tombstones import Tombstones
from store.model.provenance import HumanLabel
from store.model.rows import RowChange


class StaleError(UdmError):
    """Rows changed between the preview and the approval. `changes` holds each as previewed and as it is now."""

    def __init__(self, changes: list[RowChange]) -> None:
        names = ", ".join(change.row.name for change in changes[:3]) or "The store"
        more = f" and {len(changes) - 3} more" if len(changes) > 3 else ""
        super().__init__(f"{names}{more} changed after the preview. Nothing was written.")
        self.changes = changes


def approve(store: Store, plan: Plan, actor: Actor, proposals: Sequence[int] = ()) -> Entry:
    """Write the plan, its labels and its log entry in one transaction, and close `proposals` with it."""
    with store.writing() as transaction:
        rows = transaction.memory.rows
        previewed = [change.before for change in plan.rows if change.before]
        if stale := [RowChange(row, rows.get(row.id)) for row in previewed if rows.get(row.id) != row]:
            raise StaleError(stale)
        fresh = make_plan(transaction.memory, [step.change for step in plan.steps if not step.problem])
        unseen = {change.before.id for change in fresh.rows if change.before} - {row.id for row in previewed}
        if unseen or [each.after for each in fresh.decisions] != [each.after for each in plan.decisions]:
            raise StaleError([RowChange(None, rows[row_id]) for row_id in sorted(unseen)])

        if tombstones := Tombstones.within(transaction):
            for each in (each for each in fresh.rows if each.after):
                tombstones.of_owner(each.row.scope, surely=True).lift(
                    transaction, {name: each.row.values.get(name) for name in ("key", *each.fields)}
                )

        signature = {"by": actor.by, "timestamp": transaction.timestamp}
        ops = Counter(change.op for change in fresh.changes)
        return transaction.record(
            next(iter(ops)) if ops.total() == 1 else "bulk",
            actor,
            rows=labelled(fresh, **signature),
            decisions=[
                replace(each, after=replace(each.decision, by=actor.by, timestamp=transaction.timestamp))
                for each in fresh.decisions
            ],
            proposals=decide(transaction, proposals, "approved"),
            detail={"ops": dict(ops)} | _lineage(fresh),
        )


def _lineage(plan: Plan) -> dict[str, Any]:
    """Which rows went into which, and came out of which, so that a purge and a push can follow them."""
    merged = [[change.keep, *change.absorb] for change in plan.changes if isinstance(change, Merge)]
    split = [
        [each.row.id for each in step.rows[: len(step.change.into)]]
        for step in plan.steps
        if isinstance(step.change, Split)
    ]
    return {name: groups for name, groups in (("merged", merged), ("split", split)) if groups}


def labelled(plan: Plan, by: str, timestamp: str) -> list[RowChange]:
    """The plan's rows as an approval writes them."""
    fields: dict[int, set[str]] = defaultdict(set)
    for step in plan.steps:
        for row_id, names in step.labelled.items():
            fields[row_id].update(names)
    changes = []
    for change in plan.rows:
        if row := change.after:
            labels = {name: label for name, label in row.labels.items() if name in row.values} | {
                name: HumanLabel(digest(value), by, timestamp)
                for name, value in row.values.items()
                if name in fields[row.id]
            }
            change = replace(change, after=replace(row, labels=labels))
        changes.append(change)
    return changes
