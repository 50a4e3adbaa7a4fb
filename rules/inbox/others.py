"""Reviewing a proposal that is a plain change: a script's, or a language model's rewrite."""

from collections.abc import Sequence

from rules.checks.factoids.registry import FactoidChecker
from rules.inbox.reviewed import ProposalFinding, Reviewed, values_after
from rules.inbox.sources import change_source
from rules.workspace import Workspace
from store.base.errors import UdmError
from store.base.jsontext import as_text
from store.base.wording import excerpt, listed
from store.db.memory import Memory
from store.ledger.changes import Add, Change, Dismiss, Distinct, Edit, Merge, Move, SetScope, rows_of
from store.ledger.proposals import Proposal
from store.model.lens import Lens
from store.model.rows import Row
from store.secrets import name_of, secrets_in


def review_change(workspace: Workspace, checker: FactoidChecker, proposal: Proposal) -> Reviewed:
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
    reviewed.source = change_source(workspace, change)
    if rule := checker.rules.get("F8"):
        stored = {secret for row in rows for _, secret in secrets_in(row.values)}
        for name, value in getattr(change, "set", {}).items():
            found = secrets_in(value, name_of(name, values_after(change, rows)))
            if kinds := dict.fromkeys(kind for kind, secret in found if secret not in stored):
                message = f"It would put a secret in {name} ({listed(kinds)})."
                reviewed.findings.append(ProposalFinding(rule.id, rule.severity, message, "certain", rule.fix, name))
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
        case Merge():
            return f"Merge {listed(names[1:])} into {names[0]}"
        case Dismiss():
            return f"Dismiss rule {change.rule} for {names[0] if names else 'the store'}"
        case Distinct():
            return f"Keep {listed(names)} apart"
        case SetScope():
            return f"Set the scope of {names[0]} to {change.scope}"
        case _:
            return f"{change.op.capitalize()} {names[0]}"
