"""Sending the approved changes to Postgres: a preview, and then one transaction."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, tzinfo
from typing import Any

from store.base.errors import UdmError
from store.base.progress import QUIET, Progress
from store.base.times import timestamp
from store.base.wording import counted, listed
from store.db.store import Store
from store.ledger.log.entries import Actor
from store.ledger.tombstones import Tombstones
from store.merge.bases import Bases, TheirSide, sync_state
from store.merge.clashes import Clash, clash_of
from store.merge.merging import Version, version_of
from store.merge.unpushed import Unpushed, all_unpushed
from store.model.lens import ALL_SCOPES, Lens
from store.model.tables import Table
from store.postgres.address import META_NAME, Address, change_of_address
from store.postgres.plan import PushPlan, upstream_name
from store.postgres.steps import (
    RowPush,
    UpstreamRow,
    checked_for_purges,
    decided,
    held_back,
    make_steps,
    slot_of,
    with_purges,
)
from store.postgres.upstream import Upstream, connect, write

_HIDDEN = (
    "row-level security may hide the row from this role; push as one that sees all rows, or pull --force if it is gone"
)


def plan_push(
    store: Store, address: Address, progress: Progress = QUIET, *, lens: Lens = ALL_SCOPES, zone: tzinfo = UTC
) -> PushPlan:
    """The preview. It tries the writes and rolls them back, so it knows what upstream would refuse.

    Only changes in the scope of `lens` are pushed. `zone` is for times without an offset in rows without a zone.
    """
    store.refresh(progress)
    rests_on = sync_state(store.memory)
    progress.step("Connecting to Postgres")
    with connect(address, snapshot=True) as upstream:
        rows, notes = upstream.read_all(progress), [*change_of_address(store, address), *upstream.notes]
    with Bases.of(store) as bases:
        changes = all_unpushed(bases, progress)
        wanted = [change for change in changes if change.is_seen(lens) and not change.is_foreign]
        left_out = [change for change in changes if change.is_foreign or not change.is_seen(lens)]
        notes += _left_out_notes(left_out)
        plan = PushPlan(address, lens, zone, [], [], left_out, notes, rests_on, filtered=upstream.filtered)
        checked = checked_for_purges(Tombstones.of(store), bases, rows, progress)
        steps, repeating = make_steps(bases, wanted, checked, upstream.filtered, zone, progress)
    if names := [upstream_name(found, lens) for found in repeating]:
        notes.append(
            f"Left as it is upstream, though it repeats purged text: {listed(names, len(names))}. "
            "To erase one, pull and purge it."
        )
    taken = {step.takes for step in steps}
    occupied = {slot for row in progress.track(rows, "Comparing rows") if (slot := slot_of(row.version)) in taken}
    plan = _settled(store, replace(plan, occupied=occupied), [_refused_if_hidden(step, plan) for step in steps])
    if not plan.writes:
        return plan
    with connect(address) as upstream:
        return _attempt(store, upstream, plan, progress)


def push(
    store: Store, plan: PushPlan, actor: Actor, progress: Progress = QUIET, *, skip_refused: bool = False
) -> PushPlan:
    """Write what was previewed, in one transaction, and return what came of it. Clashes are kept for `resolve`.

    While upstream refuses a row nothing is written, unless `skip_refused` lets the rest go without it.
    """
    store.require_writable()
    store.refresh(progress)
    if sync_state(store.memory) != plan.rests_on:
        raise UdmError("The store changed after the preview of this push. Nothing was written; push again.")
    if plan.writes and (skip_refused or not plan.refused):
        with connect(plan.address) as upstream:
            plan = _attempt(store, upstream, plan, progress)
            if plan.writes and (skip_refused or not plan.refused):
                progress.step("Committing")
                upstream.commit()
                plan = replace(plan, pushed=True)
    try:
        return _record(store, plan, actor)
    except UdmError as error:
        if not plan.pushed:
            raise
        cause = str(error).replace(" Nothing was changed.", "").replace("Nothing was changed; ", "")
        raise UdmError(f"Upstream has the changes, but the store could not note it; push again. {cause}") from error


def _left_out_notes(left_out: Sequence[Unpushed]) -> list[str]:
    foreign = sum(change.is_foreign for change in left_out)
    notes = []
    if outside := len(left_out) - foreign:
        notes.append(f"Not pushed: {counted(outside, 'change')} outside the scope. Push without a scope to send all.")
    if foreign:
        what = f"{counted(foreign, 'change')} to another tool's memories"
        notes.append(f"Not pushed: {what}. To take them back there, run: udm-tui write-back STORE")
    return notes


def _refused_if_hidden(step: RowPush, plan: PushPlan) -> RowPush:
    """That a row cannot be seen under row-level security proves nothing."""
    base = step.change and step.change.base
    is_hidden = step.found is None and base and base.table in plan.filtered
    return replace(step, status="refused", reason=_HIDDEN) if is_hidden else step


def _settled(store: Store, plan: PushPlan, steps: Sequence[RowPush]) -> PushPlan:
    """The plan with these steps, what they hold back, and their clashes."""
    with Bases.of(store) as bases:
        steps = with_purges(held_back(bases, steps, plan.left_out), plan.zone)
        clashes = [clash for step in steps if (clash := _clash(bases, step)) and clash.is_seen(plan.lens)]
    return replace(plan, steps=steps, clashes=clashes)


def _clash(bases: Bases, step: RowPush) -> Clash | None:
    if step.status != "clash" or step.change is None:
        return None
    return clash_of(bases, step.change.row.id, step.base, TheirSide(step.target, "push", timestamp()))


def _attempt(store: Store, upstream: Upstream, plan: PushPlan, progress: Progress) -> PushPlan:
    """Lock the rows, compare them once more and write, without committing. What is refused is left out."""
    plan = _settled(store, plan, _compared_again(store, upstream, plan, progress))
    while refused := write(upstream, writes := plan.writes, progress):
        reasons = {id(writes[at]): reason for at, reason in refused.items()}
        steps = [
            replace(step, status="refused", reason=reasons[id(step)]) if id(step) in reasons else step
            for step in plan.steps
        ]
        plan = _settled(store, plan, steps)
    return plan


def _compared_again(store: Store, upstream: Upstream, plan: PushPlan, progress: Progress) -> list[RowPush]:
    """The assistant keeps writing between the snapshot and now."""
    keys: dict[Table, list[Any]] = defaultdict(list)
    for step in plan.writes:
        keys[step.subject.table].append(step.subject.key)
    rows = [row for table in Table if table in keys for row in upstream.lock(table, keys[table], progress)]
    with Bases.of(store) as bases:
        locked = checked_for_purges(Tombstones.of(store), bases, rows, progress)
    by_key: dict[tuple[Table, Any], list[UpstreamRow]] = defaultdict(list)
    for found in locked:
        by_key[slot_of(found.stored)].append(found)

    steps = []
    for step in progress.track(plan.steps, "Comparing rows"):
        if step.status == "write":
            version = step.subject
            holders = by_key[slot_of(version)]
            if step.found and not holders and version.table in plan.filtered:
                # A policy may let the role read a row and not lock it.
                step = replace(step, status="refused", reason=_HIDDEN)
            elif step.found:
                step = decided(replace(step, found=_same_row(step.found, holders)), plan.zone)
            elif len(holders) == 1 and slot_of(version) not in plan.occupied:
                step = decided(replace(step, found=holders[0]), plan.zone)
        steps.append(step)
    return steps


def _same_row(earlier: UpstreamRow, holders: list[UpstreamRow]) -> UpstreamRow | None:
    """Takes it out of `holders`, the rows that have its key now."""
    twin = next((at for at, each in enumerate(holders) if each.stored == earlier.stored), None)
    if twin is None and earlier.shares_key:
        raise UdmError("Rows that share a key changed upstream during the push. Nothing was written; push again.")
    return holders.pop(twin or 0) if holders else None


def _record(store: Store, plan: PushPlan, actor: Actor) -> PushPlan:
    """The base becomes our version, so the next pull brings in whatever else upstream has changed."""
    done = ("there", "write") if plan.pushed else ("there",)
    steps = [step for step in plan.steps if step.status in (*done, "clash")]
    if not steps:
        return plan
    with store.writing() as transaction:
        bases, tombstones = Bases.within(transaction), Tombstones.within(transaction)
        waiting, new_clashes = bases.open_clashes(), 0

        for step in steps:
            if step.change is None or bases.base(row_id := step.change.row.id) != step.base:
                continue
            version = step.target if step.status == "clash" else version_of(step.change.ours)
            # A purge may have come between the commit and now.
            version = version and Version(
                version.table, tombstones.of_owner(step.change.row.scope).scrub(version.values)
            )
            if step.status != "clash":
                bases.advance(row_id, step.base, version, purged=False)
                if row_id in waiting:
                    bases.drop_clash(row_id)
            elif row_id not in waiting or waiting[row_id].theirs != version:
                bases.put_clash(row_id, TheirSide(version, "push", transaction.timestamp))
                new_clashes += 1
        transaction.set_meta(META_NAME, str(plan.address))
        there, clashing = (len(plan.with_status(status)) for status in ("there", "clash"))
        if not (plan.pushed or there or new_clashes):
            return plan
        facts = {"pushed": len(plan.writes) if plan.pushed else 0, "already_upstream": there, "clashes": clashing}
        detail = {name: count for name, count in facts.items() if count}
        return replace(plan, entry=transaction.record("push", actor, detail=detail))
