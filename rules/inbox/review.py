"""The inbox as a person sees it: each pending proposal, checked against the rules and the store as it is now."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any

from rules.checks.factoids.registry import FactoidChecker
from rules.inbox import fields
from rules.inbox.extracted import ItemReviewer
from rules.inbox.holding import hold_clashes, hold_repeats, hold_undone
from rules.inbox.keys import Keys
from rules.inbox.neighbours import add_causes, add_resembling
from rules.inbox.others import review_change
from rules.inbox.reviewed import Reviewed
from rules.workspace import Workspace
from store.base.errors import InvalidValueError, UdmError
from store.base.progress import Progress
from store.formats.extraction.items import Item
from store.ledger.changes import Add, Edit, Merge, Move, rows_of
from store.ledger.proposals import Proposal, proposals
from store.model.provenance import EXTRACTION_FORMAT
from store.model.scope import Scope
from store.secrets import restore_masked

__all__ = ["Reviewed", "not_checked", "pending", "review", "revise"]


def pending(workspace: Workspace, only: Collection[int] | None = None) -> list[Proposal]:
    """The pending proposals in scope, or `only` those, oldest first."""
    return [proposal for proposal in proposals(workspace.store, only=only) if _in_scope(workspace, proposal)]


def not_checked(workspace: Workspace) -> dict[str, str]:
    """The factoid rules that cannot run under these settings, with the reason for each."""
    return FactoidChecker(workspace.settings).not_checked


def review(
    workspace: Workspace, progress: Progress | None = None, *, only: Collection[int] | None = None, causes: bool = False
) -> list[Reviewed]:
    """Every pending proposal in scope, or `only` those. The clean ones can be planned together.

    `causes` also works out the audit findings that each plain change would cause, which needs the audit's indexes.
    """
    progress = progress or Progress()
    waiting = pending(workspace, only)
    checker = FactoidChecker(workspace.settings)
    items = ItemReviewer(workspace, checker, Keys(workspace.store.memory, filter(None, map(_fixed_key, waiting))))
    reviewed = [
        items.review(proposal, item) if (item := _item(proposal)) else review_change(workspace, checker, proposal)
        for proposal in progress.track(waiting, "Reviewing proposals")
    ]
    add_resembling(workspace, reviewed, progress)
    if causes:
        add_causes(workspace, reviewed, progress)
    hold_undone(workspace, reviewed)
    hold_repeats(workspace, reviewed)
    hold_clashes(workspace, reviewed, progress)
    return reviewed


def revise(workspace: Workspace, reviewed: Reviewed, edits: Mapping[str, Any]) -> Reviewed:
    """The proposal with new values for some of its `editable` fields, reviewed afresh. Nothing is written.

    To approve the edited version, plan its `changes` and approve them with the proposal's id.
    """
    editable = reviewed.editable
    edits = {name: _unmasked(name, value, editable.get(name)) for name, value in edits.items()}
    checker, proposal, change = FactoidChecker(workspace.settings), reviewed.proposal, reviewed.changes[0]
    if reviewed.item is not None:
        if unknown := edits.keys() - editable.keys():
            raise InvalidValueError(dict.fromkeys(sorted(unknown), "is not a field of this proposal"))
        item = reviewed.item.with_values(**edits)
        if item.field:
            # Whoever edits an update has old against new before them, so it no longer rests on an old assumption.
            item = item.with_values(currentValue=fields.resolve(workspace, item).old)
        revised = ItemReviewer(workspace, checker, Keys(workspace.store.memory)).review(proposal, item)
    elif isinstance(change, Add | Edit | Merge | Move):
        revised = review_change(workspace, checker, replace(proposal, change=replace(change, set=change.set | edits)))
    else:
        raise UdmError(f"Proposal {proposal.id} is a {change.op}, which has nothing to edit.")
    workspace.plan(revised.changes)
    add_resembling(workspace, [revised], Progress())
    return revised


def _unmasked(name: str, value: Any, original: Any) -> Any:
    try:
        return restore_masked(value, original) if isinstance(value, str) and isinstance(original, str) else value
    except UdmError as error:
        raise InvalidValueError({name: str(error)}) from error


def _item(proposal: Proposal) -> Item | None:
    return Item.of(proposal.origin.record) if proposal.origin.format == EXTRACTION_FORMAT else None


def _fixed_key(proposal: Proposal) -> str | None:
    """A key that is not ours to choose."""
    if item := _item(proposal):
        return item.field
    key = getattr(proposal.change, "set", {}).get("key")
    return key if isinstance(key, str) else None


def _in_scope(workspace: Workspace, proposal: Proposal) -> bool:
    if not workspace.lens.restricted:
        return True
    change = proposal.change
    if isinstance(change, Add):
        return workspace.lens.sees(
            change.scope or Scope.from_record(change.set, (change.origin or proposal.origin).owner)
        )
    rows = [workspace.store.memory.rows.get(row_id) for row_id in rows_of(change)]
    return bool(rows) and all(row is not None and workspace.sees(row) for row in rows)
