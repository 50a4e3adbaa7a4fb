"""A proposal against the stored rows: those that it repeats or contradicts, and the findings that it would cause."""

from collections.abc import Sequence
from dataclasses import replace

from rules.duplicates.group import DOUBTFUL_BELOW
from rules.duplicates.suggestions import Match, resembling
from rules.inbox.reviewed import Resemblance, Reviewed
from rules.workspace import Workspace
from store.base.progress import Progress
from store.ledger.changes import Add
from store.model.provenance import Label, Origin, Provenance
from store.model.rows import Row

_MOST_SHOWN = 5


def add_resembling(workspace: Workspace, reviewed: Sequence[Reviewed], progress: Progress) -> None:
    """Only for new rows. A profile field has one row, which its update shows."""
    if not workspace.store.memory.rows:
        return
    for done, each in enumerate(reviewed):
        if isinstance(change := each.changes[0], Add) and not each.update:
            progress.step("Comparing with stored rows", done, len(reviewed))
            origin = change.origin or Origin()
            # The three tables name no owner, so their rows may well be this owner's.
            owners = dict.fromkeys((origin.owner, None))
            rows = (Row(0, change.table, change.set, replace(origin, owner=owner)) for owner in owners)
            matches = list(
                {match.row.id: match for row in rows for match in resembling(workspace, row, progress)}.values()
            )
            # Conflicts score nothing, and must not be crowded out by copies.
            matches.sort(key=lambda match: match.verdict.kind != "conflict")
            each.resembling = [_resemblance(match) for match in matches[:_MOST_SHOWN]]


def add_causes(workspace: Workspace, reviewed: Sequence[Reviewed], progress: Progress) -> None:
    """Extracted items answer to the factoid rules instead."""
    changes = [each for each in reviewed if each.item is None and not each.stale]
    if changes:
        workspace.audit.get_ready(progress)
    for done, each in enumerate(changes):
        progress.step("Checking proposed changes", done, len(changes))
        plan = workspace.plan(each.changes, skip_problems=True)
        each.causes = [
            finding
            for finding in workspace.audit.effect(plan.rows, plan.decisions).caused
            if (
                all(map(workspace.sees, (finding.row, *finding.related)))
                if finding.row
                else not workspace.lens.restricted
            )
        ]


def _resemblance(match: Match) -> Resemblance:
    verdict = match.verdict
    if verdict.model:
        provenance = Provenance(Label.ML_INFERRED, model=verdict.model, confidence=verdict.score)
    else:
        provenance = Provenance(Label.DERIVED, derived_from="fuzzy matching and guards")
    if verdict.kind == "conflict":
        return Resemblance("contradicts", match.row, verdict.reasons, provenance)
    return Resemblance("repeats", match.row, verdict.reasons, provenance, verdict.score < DOUBTFUL_BELOW)
