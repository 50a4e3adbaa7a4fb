"""Reviewing a proposal that is a plain change: a script's, or a language model's rewrite."""

from rules.factoids.registry import FactoidChecker
from rules.finding import Severity
from rules.inbox.reviewed import ProposalFinding, Reviewed
from rules.workspace import Workspace
from store.editing.changes import Add, Change, Dismiss, Distinct, Edit, Merge, Move, SetScope, rows_of
from store.errors import UdmError
from store.jsontext import as_text
from store.lens import Lens
from store.memory import Memory
from store.proposals import Proposal
from store.secrets import mask
from store.wording import excerpt, listed


def review_change(workspace: Workspace, checker: FactoidChecker, proposal: Proposal) -> Reviewed:
    memory, change = workspace.store.memory, proposal.change
    rows = [memory.rows[row_id] for row_id in rows_of(change) if row_id in memory.rows]
    reviewed = Reviewed(proposal, [change], _headline(change, memory), rows=rows, stale=proposal.staleness(memory))
    if reviewed.stale is None:
        try:
            workspace.plan([change])
        except UdmError as error:
            reviewed.stale = f"it cannot be applied ({str(error).rstrip('.')})"
    if "F8" not in checker.not_checked:
        severity = checker.rules["F8"].severity if "F8" in checker.rules else Severity.CRITICAL
        for name, value in getattr(change, "set", {}).items():
            if Lens().value(value) != value and not any(row.values.get(name) == value for row in rows):
                message = f"It would put a secret in {name}: {excerpt(mask(as_text(value)))}"
                reviewed.findings.append(ProposalFinding("F8", severity, message, "certain", "Leave it out.", name))
    return reviewed


def _headline(change: Change, memory: Memory) -> str:
    names = [memory.address(memory.rows[row]) if row in memory.rows else f"@{row}" for row in rows_of(change)]
    match change:
        case Add():
            title = as_text(change.set.get(change.table.title_column))
            return f"Add {change.table}/{as_text(change.set.get('key'))}: {title}"
        case Edit():
            values = (f"{name} → {excerpt(as_text(value))}" for name, value in change.set.items())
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
