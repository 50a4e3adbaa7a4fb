"""The audit log as activity events, in the envelope of the Universal Activity Model."""

import uuid
from collections.abc import Iterator
from typing import Any

from store.base.jsontext import dump
from store.base.progress import QUIET, Progress
from store.base.wording import counted, listed
from store.conversations.turns import hash_text
from store.db.store import Store
from store.ledger.log import reading
from store.ledger.log.entries import TRANSFER_ACTIONS, Entry
from store.ledger.log.scoped import changes_in_scope
from store.model.lens import Lens
from store.model.rows import RowChange
from store.model.scope import Scope

_COUNTS = ("added", "changed", "removed", "clashes", "proposals", "conversations", "turns", "secrets")
_CHANNELS = {"app": "oc", "terminal": "shell", "script": "task"}


def events(store: Store, lens: Lens, progress: Progress = QUIET) -> Iterator[dict[str, Any]]:
    """One for each entry, oldest first, with its secrets masked.

    Under a scope an event has only the changes to rows in that scope, and an entry with none is left out.
    """
    base_id = uuid.uuid5(uuid.NAMESPACE_OID, store.memory.meta.get("store_id", ""))
    for entry in progress.track(reading.entries(store), "Exporting the log"):
        logged, _ = changes_in_scope(store, lens, entry.id)
        changes, decisions = logged.rows, [change.decision for change in logged.decisions]
        if lens.restricted and not (changes or decisions):
            continue
        counts = {name: count for name in _COUNTS if (count := entry.detail.get(name)) and not lens.restricted}
        metadata = {
            "entry": entry.id,
            "action": entry.action,
            "by": entry.by,
            "undoes": entry.undoes,
            "hash": entry.hash,
            "counts": counts,
            "changes": [_change(change, lens) for change in changes],
            "decisions": [
                {"kind": each.kind, "rows": each.rows, "rule": each.rule, "reason": each.reason} for each in decisions
            ],
        }
        text = lens.text(_text(entry, changes, counts))
        scope = _shared_scope([change.row.scope for change in changes], lens)
        yield {
            "activity_event": {
                "id": str(uuid.uuid5(base_id, entry.hash)),
                "timestamp": entry.timestamp.replace("+00:00", "Z"),
                "phase": "governance",
                "base_id": str(base_id),
                "section": "audit_log",
                "status": "active",
                # Not a message, so that it can never pass for something that the assistant's user said.
                "doc_type": "summary",
                "actor": "system" if entry.action in TRANSFER_ACTIONS else "user",
                "channel": _CHANNELS.get(entry.channel, "task"),
                "text": text,
                "text_sha256": hash_text(text),
                "endpoint_id": None,
                "tool_name": "udm-tui",
                "tags_arr_csv": entry.action,
                "links_repo_commits_csv": None,
                "links_repo_prs_csv": None,
                "links_repo_paths_csv": None,
                "metadata_json": dump(lens.value(metadata)),
                "visibility": scope.visibility or "private",
                "tenant_id": scope.tenant,
                "user_id": scope.user,
                "evidence": [],
                "correlation_group": str(base_id),
                "governance": {"pii_redacted": not lens.unmask},
            }
        }


def _change(change: RowChange, lens: Lens) -> dict[str, Any]:
    sides = {"before": change.before, "after": change.after}
    values = {
        side: row and {name: lens.cell(row.values, name) for name in change.fields} for side, row in sides.items()
    }
    return {"row": change.row.name, "id": change.row.id, **values, "reason": change.reason}


def _text(entry: Entry, changes: list[RowChange], counts: dict[str, int]) -> str:
    action = entry.action if entry.undoes is None else f"undo of entry {entry.undoes}"
    rows = (f"{counted(counts[how], 'row')} {how}" for how in ("added", "changed", "removed") if how in counts)
    about = (
        listed(rows) if entry.action in TRANSFER_ACTIONS or not changes else listed(each.row.name for each in changes)
    )
    return f"{entry.by}: {action}" + (f", {about}" if about else "")


def _shared_scope(scopes: list[Scope], lens: Lens) -> Scope:
    """Rows of several scopes make a private event."""
    return scopes[0] if len(set(scopes)) == 1 else lens.scope
