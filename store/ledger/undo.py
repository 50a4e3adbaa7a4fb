"""Reversing a log entry, as a new entry."""

from dataclasses import dataclass, replace
from typing import Any

from store.base.errors import UdmError
from store.db.store import Store
from store.ledger.log import reading
from store.ledger.log.entries import TRANSFER_ACTIONS, Actor, Entry, ProposalChange
from store.ledger.proposals import status_of
from store.model.decisions import DecisionChange
from store.model.rows import Row, RowChange

_FINAL = {
    "purge": "it is a purge, which is final",
    "conversation-scope": "set the conversation's scope again instead",
    "resolve": "a settled clash cannot be reopened; edit the row instead",
    "pin": "remove the recall check instead",
    "unpin": "pin the recall check again instead",
} | dict.fromkeys(TRANSFER_ACTIONS, "only a person's decisions can be undone")

# Without an entry's number, undo looks past these for the latest decision about rows.
_PASSED_OVER = (*TRANSFER_ACTIONS, "undo", "pin", "unpin")


@dataclass(frozen=True)
class Reversal:
    entry: Entry
    rows: list[RowChange]
    decisions: list[DecisionChange]
    proposals: list[ProposalChange]


def plan_undo(store: Store, entry_id: int | None = None) -> Reversal:
    """What undoing would do; by default to the latest decision that still stands. Raises with the reason."""
    entry = _target(store, entry_id)
    changes = reading.changes_of(store, entry.id)
    refusal = f"Entry {entry.id} cannot be undone"
    if changes.purged:
        raise UdmError(f"{refusal}: its values were purged.")
    if not reading.is_untouched(store, entry.id):
        raise UdmError(f"{refusal}: its stored values were changed. To check the log, run: udm-tui log STORE --verify")
    rows = [_reverse(store, entry, change) for change in changes.rows]
    _check_keys(store, entry, rows)
    for change in changes.decisions:
        if store.memory.decisions.get(change.decision.subject) != change.after:
            raise UdmError(f"{refusal}: a later decision replaced it. Undo that one first.")
    for proposal in changes.proposals:
        if status_of(store, proposal.proposal) != proposal.after:
            raise UdmError(f"{refusal}: proposal {proposal.proposal} has been decided again or purged since.")
    return Reversal(
        entry,
        rows,
        [DecisionChange(change.after, change.before) for change in changes.decisions],
        [ProposalChange(change.proposal, change.after, change.before) for change in changes.proposals],
    )


def undo(store: Store, actor: Actor, entry_id: int | None = None) -> Entry:
    store.require_writable()
    # Planned once beforehand, so that a refusal leaves someone else's file without our tables.
    store.refresh()
    target = plan_undo(store, entry_id).entry
    with store.writing() as transaction:
        plan = plan_undo(store, target.id)
        return transaction.record(
            "undo", actor, rows=plan.rows, decisions=plan.decisions, proposals=plan.proposals, undoes=target.id
        )


def _target(store: Store, entry_id: int | None) -> Entry:
    log = reading.entries(store)
    undone = reading.undone(log)
    if entry_id is None:
        decisions = [each for each in log if each.id not in undone and each.action not in _PASSED_OVER]
        if not decisions:
            raise UdmError("There is no decision to undo.")
        entry = decisions[-1]
    elif (found := next((each for each in log if each.id == entry_id), None)) is None:
        raise UdmError(f"The log has no entry {entry_id}.")
    else:
        entry = found
    if entry.action in _FINAL:
        raise UdmError(f"Entry {entry.id} cannot be undone: {_FINAL[entry.action]}. Earlier entries can, by number.")
    if entry.id in undone:
        raise UdmError(f"Entry {entry.id} was already undone by entry {undone[entry.id]}.")
    return entry


def _reverse(store: Store, entry: Entry, change: RowChange) -> RowChange:
    before, after = change.before, change.after
    current = store.memory.rows.get(change.row.id)
    if current == after:
        return RowChange(current, before, spelling=change.spelling or {})
    if not (before and after and current) or not (before.table is after.table is current.table):
        raise _blocked(store, entry, change.row, "has changed since")

    # Later changes to other fields do not stand in the way.
    fields = [name for name in {**before.values, **after.values} if _state(before, name) != _state(after, name)]
    for name in fields:
        if _state(current, name) != _state(after, name):
            raise _blocked(store, entry, current, f"has had its {name} changed since")
    whole = {}
    for part, word in (("assigned_scope", "scope"), ("origin", "origin")):
        if getattr(before, part) != getattr(after, part):
            if getattr(current, part) != getattr(after, part):
                raise _blocked(store, entry, current, f"has had its {word} changed since")
            whole[part] = getattr(before, part)
    values, labels = _restored(current.values, before.values, fields), _restored(current.labels, before.labels, fields)
    spelling = {name: cell for name, cell in (change.spelling or {}).items() if name in fields}
    return RowChange(current, replace(current, values=values, labels=labels, **whole), spelling=spelling)


def _state(row: Row, name: str) -> tuple[Any, Any]:
    return row.values.get(name), row.labels.get(name)


def _restored(current: Any, old: Any, fields: list[str]) -> dict[str, Any]:
    kept = {name: value for name, value in current.items() if name not in fields or name in old}
    return kept | {name: old[name] for name in fields if name in old}


def _check_keys(store: Store, entry: Entry, rows: list[RowChange]) -> None:
    """A key that comes back must not have been taken meanwhile. One that was shared then may be shared again."""
    reverted = {change.row.id for change in rows}
    for change in rows:
        now, back = change.before, change.after
        if back is None or not back.key.strip() or (now and (now.table, now.key) == (back.table, back.key)):
            continue
        for holder in store.memory.with_key(back.key, back.table):
            if holder.id not in reverted and not _had_key_at(store, holder, entry):
                raise _blocked(store, entry, holder, "is now the key of another row")


def _had_key_at(store: Store, row: Row, entry: Entry) -> bool:
    later = [change for at, change in reading.row_changes(store, row.id) if at > entry.id]
    if later:
        then = later[0].before
        return then is not None and (then.table, then.key) == (row.table, row.key)
    placement = store.memory.placements[row.id]
    return placement.digest is not None and (placement.entry_id or 0) < entry.id


def _blocked(store: Store, entry: Entry, row: Row, what: str) -> UdmError:
    undone = reading.undone(reading.entries(store))
    later = [each for each in reading.entries(store, row.id) if each.id > entry.id and each.id not in undone]
    later = [each for each in later if each.undoes is None or each.undoes < entry.id]
    if not later:
        cause = "by an import or a write from outside"
    elif later[-1].action in _FINAL:
        cause = f"by the {later[-1].action} in entry {later[-1].id}"
    else:
        cause = f"by entry {later[-1].id}; undo that first"
    return UdmError(f"Entry {entry.id} cannot be undone: {row.name} {what}, {cause}.")
