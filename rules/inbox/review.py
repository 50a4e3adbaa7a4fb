"""The inbox: each pending proposal, with all that bears on the decision."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

from rules.base.finding import Flag
from rules.base.rule import Rule
from rules.inbox.extracted import ItemReviewer, cited_turn, field_update, finding_of, inbox_rules
from rules.inbox.holding import add_resembling, hold_back
from rules.inbox.reviewed import Reviewed, values_after
from rules.workspace import Workspace
from store.base.errors import InvalidValueError, UdmError
from store.base.jsontext import as_text
from store.base.progress import Progress
from store.base.wording import excerpt, listed
from store.db.memory import Memory
from store.ledger.changes import (
    Add,
    Ask,
    Change,
    Dismiss,
    Distinct,
    Edit,
    Merge,
    Move,
    SetScope,
    Split,
    WaveAway,
    rows_of,
    values_set,
)
from store.ledger.proposals import Proposal, proposals
from store.model.extracted import Item
from store.model.lens import Lens
from store.model.provenance import EXTRACTION_FORMAT
from store.model.rows import Row
from store.model.scope import Scope
from store.secrets import name_of, restore_masked, secrets_in

# So many proposals are compared with the store and each other in about a second.
FEW = 25


def pending(workspace: Workspace, only: Collection[int] | None = None) -> list[Proposal]:
    """The pending proposals in scope, or `only` those, oldest first."""
    return [proposal for proposal in proposals(workspace.store, only=only) if _in_scope(workspace, proposal)]


def review(
    workspace: Workspace, progress: Progress | None = None, only: Collection[int] | None = None
) -> list[Reviewed]:
    """Every pending proposal in scope, or `only` those. The clean ones can be approved together."""
    progress = progress or Progress()
    reviewed = review_alone(workspace, pending(workspace, only), progress)
    hold_back(workspace, reviewed, progress)
    return reviewed


def review_for_a_list(workspace: Workspace, known: Collection[int], progress: Progress) -> list[Reviewed | int]:
    """A few proposals are reviewed in full. Of many, the `known` come as their ids, and the rest are not compared."""
    waiting = pending(workspace)
    if len(waiting) <= FEW:
        return list(review(workspace, progress))
    new = review_alone(workspace, [each for each in waiting if each.id not in known], progress)
    by_id = {each.id: each for each in new}
    return [by_id.get(each.id, each.id) for each in waiting]


def review_alone(workspace: Workspace, waiting: Sequence[Proposal], progress: Progress) -> list[Reviewed]:
    """Enough to approve these by their ids. It needs no audit, and so cannot tell which are clean."""
    items, rules = ItemReviewer(workspace, filter(None, map(_fixed_key, waiting))), inbox_rules(workspace)
    return [
        items.review(proposal, item) if (item := _item(proposal)) else _review_change(workspace, rules, proposal)
        for proposal in progress.track(waiting, "Reviewing proposals")
    ]


def revise(workspace: Workspace, reviewed: Reviewed, edits: Mapping[str, Any]) -> Reviewed:
    """The proposal with new values for some of its `editable` fields, reviewed afresh. Nothing is written.

    To approve the edited version, plan its `changes` and approve them with the proposal's id.
    """
    editable = reviewed.editable
    edits = {name: _unmasked(name, value, editable.get(name)) for name, value in edits.items()}
    proposal, change = reviewed.proposal, reviewed.changes[0]
    if reviewed.item is not None:
        if unknown := edits.keys() - editable.keys():
            raise InvalidValueError(dict.fromkeys(sorted(unknown), "is not a field of this proposal"))
        item = reviewed.item.with_values(**edits)
        if item.field:
            # Whoever edits an update has old against new before them, so it no longer rests on an old assumption.
            item = item.with_values(currentValue=field_update(workspace, item).old)
        revised = ItemReviewer(workspace).review(proposal, item)
    elif isinstance(change, Add | Edit | Merge | Move):
        edited = replace(proposal, change=replace(change, set=change.set | edits))
        revised = _review_change(workspace, inbox_rules(workspace), edited)
    else:
        raise UdmError(f"Proposal {proposal.id} is a {change.op}, which has nothing to edit.")
    workspace.plan(revised.changes)
    add_resembling(workspace, revised)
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


def _review_change(workspace: Workspace, rules: Mapping[str, Rule], proposal: Proposal) -> Reviewed:
    """A plain change: a script's, or a language model's rewrite."""
    memory, change = workspace.store.memory, proposal.change
    rows = [memory.rows[row_id] for row_id in rows_of(change) if row_id in memory.rows]
    reviewed = Reviewed(
        proposal, [change], _headline(change, memory, rows), rows=rows, stale=proposal.staleness(memory)
    )
    if reviewed.stale is None:
        try:
            workspace.plan([change])
        except UdmError as error:
            reviewed.stale = f"it cannot be applied ({str(error).rstrip('.')})"
    entries = getattr(change, "set", {}).get("evidence")
    sources = [entry.get("source") for entry in entries if isinstance(entry, dict)] if isinstance(entries, list) else []
    reviewed.source = next(filter(None, (cited_turn(workspace, source) for source in sources)), None)
    if rule := rules.get("F8"):
        stored = {secret for row in rows for _, secret in secrets_in(row.values)}
        for part, name, value in ((each, *item) for each in values_set(change) for item in each.items()):
            found = secrets_in(value, name_of(name, values_after(change, rows) | part))
            if kinds := dict.fromkeys(kind for kind, secret in found if secret not in stored):
                message = f"It would put a secret in {name} ({listed(kinds)})."
                reviewed.findings.append(finding_of(rule, Flag(message, name)))
    return reviewed


def _headline(change: Change, memory: Memory, rows: Sequence[Row]) -> str:
    names = [memory.address(memory.rows[row]) if row in memory.rows else f"@{row}" for row in rows_of(change)]
    match change:
        case Add():
            title = as_text(change.set.get(change.table.title_column))
            return f"Add {change.table}/{as_text(change.set.get('key'))}: {title}"
        case Edit():
            after = values_after(change, rows)
            values = (f"{name} → {excerpt(as_text(Lens().cell(after, name)))}" for name in change.set)
            return f"Edit {names[0]}: {', '.join(values)}"
        case Move():
            return f"Move {names[0]} to {change.to}"
        case Split():
            titles = (Lens().cell(part, "title" if "title" in part else "description") for part in change.into)
            return f"Split {names[0]} into {listed(excerpt(as_text(each)) for each in titles)}"
        case Merge():
            return f"Merge {listed(names[1:])} into {names[0]}"
        case Ask():
            return f"Ask the user about rule {change.rule} for {listed(names)}" + f": {change.reason}" * bool(
                change.reason
            )
        case WaveAway():
            return f"Wave away the statement {change.statement}"
        case Dismiss():
            return f"Dismiss rule {change.rule} for {names[0] if names else 'the store'}"
        case Distinct():
            return f"Keep {listed(names)} apart"
        case SetScope():
            return f"Set the scope of {names[0]} to {change.scope}"
        case _:
            return f"{change.op.capitalize()} {names[0]}"
