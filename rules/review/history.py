"""The audit log in words and as JSON, and undo under a scope."""

from collections.abc import Mapping
from typing import Any

from rules.workspace import Workspace
from store.base.errors import UdmError
from store.base.wording import counted, listed
from store.ledger.log.entries import Entry, EntryChanges
from store.ledger.log.scoped import changes_in_scope
from store.ledger.undo import Reversal, plan_undo
from store.model.decisions import DecisionChange
from store.model.rows import Row

_COUNTED = ("added", "changed", "removed", "pushed", "written")


def totals(entry: Entry) -> str:
    """What an entry did, from its counts alone."""
    detail = entry.detail
    parts = [f"{detail[name]:,} {name}" for name in _COUNTED if isinstance(detail.get(name), int) and detail[name]]
    parts += [counted(detail[name], name[:-1]) for name in ("proposals", "turns") if isinstance(detail.get(name), int)]
    if isinstance(checks := detail.get("checks"), list):
        parts.append(f"recall check {listed(map(str, checks))}")
    if isinstance(clashes := detail.get("clashes"), int) and clashes:
        parts.append(counted(clashes, "clash", "clashes"))
    if isinstance(vanished := detail.get("vanished"), list):
        parts.append(f"{len(vanished):,} vanished")
    if entry.undoes is not None:
        parts.insert(0, f"entry {entry.undoes}")
    ops = detail.get("ops")
    return ", ".join(parts or ([f"{count:,} {op}" for op, count in ops.items()] if isinstance(ops, dict) else []))


def entry_to_json(entry: Entry, changes: EntryChanges, withheld: int, undone_by: int | None) -> dict[str, Any]:
    def side(row: Row | None) -> dict[str, Any] | None:
        return dict(row.values) if row else None

    return {
        "id": entry.id,
        "timestamp": entry.timestamp,
        "by": entry.by,
        "channel": entry.channel,
        "action": entry.action,
        "undoes": entry.undoes,
        "undone_by": undone_by,
        "detail": entry.detail,
        "hash": entry.hash,
        "changes": [
            {
                "row": change.row.name,
                "id": change.row.id,
                **({"was": change.before.name} if change.before and change.before.name != change.row.name else {}),
                "before": side(change.before),
                "after": side(change.after),
                "reason": change.reason,
            }
            for change in changes.rows
        ],
        "decisions": [
            {"kind": each.decision.kind, "rows": each.decision.rows, "rule": each.decision.rule}
            | {"reason": each.decision.reason, "taken_back": each.after is None}
            for each in changes.decisions
        ],
        "proposals": [{"id": each.proposal, "status": each.after} for each in changes.proposals],
        "purged": changes.purged,
        "withheld": withheld,
    }


def undoable(workspace: Workspace, entry_id: int | None) -> Reversal:
    """What undoing would do. Under a scope, an entry that reaches outside it is refused unseen."""
    try:
        reversal = plan_undo(workspace.store, entry_id)
    except UdmError as error:
        if workspace.lens.restricted and "/" in str(error):
            raise UdmError("That entry cannot be undone. Run without a scope to see why.") from error
        raise
    if changes_in_scope(workspace.store, workspace.lens, reversal.entry.id)[1]:
        raise UdmError(f"Entry {reversal.entry.id} changed rows outside the scope. Run without a scope to undo it.")
    return reversal


def decision_words(change: DecisionChange, rows: Mapping[int, Row]) -> str:
    decision = change.decision
    names = listed(rows[each].name if each in rows else f"@{each}" for each in decision.rows)
    what = {
        "dismiss": f"dismiss {decision.rule} on {names or 'the store'}",
        "ask": f"ask the user about {decision.rule} on {names}",
        "distinct": f"not the same: {names}",
        "wave_away": "wave away a statement",
    }[decision.kind]
    return ("" if change.after else "take back: ") + what + (f" ({decision.reason})" if decision.reason else "")
