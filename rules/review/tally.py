"""Totals: for the tabs, and for the overview."""

from collections import Counter
from dataclasses import dataclass

from rules.workspace import Workspace
from store.base.progress import Progress
from store.model.provenance import Label


def tab_counts(workspace: Workspace, progress: Progress) -> dict[str, int | None]:
    """None is a count that must wait for the audit."""
    from rules.duplicates.index import Duplicates
    from rules.duplicates.suggestions import suggestions
    from rules.inbox.review import pending
    from store.ledger.proposals import pending_count
    from store.merge.clashes import clashes
    from store.merge.unpushed import unpushed_count

    store, lens = workspace.store, workspace.lens
    found = suggestions(workspace, progress) if Duplicates in workspace.context.indexes else None
    return {
        "duplicates": len(found.groups) + len(found.conflicts) if found else None,
        "inbox": len(pending(workspace)) if lens.restricted else pending_count(store),
        "sync": unpushed_count(store, lens) or len(clashes(store, lens)),
    }


@dataclass(frozen=True, slots=True)
class RowTotals:
    """Of the rows in scope."""

    rows: int
    with_evidence: int
    by_dimension: dict[str, int]
    # Fields that hold something, by their label.
    fields: Counter[Label]
    human_labeled_rows: int


def row_totals(workspace: Workspace, progress: Progress) -> RowTotals:
    from rules.checks.citations import has_evidence
    from rules.checks.coverage import DIMENSIONS, dimensions_of

    rows = workspace.rows()
    dimensions, fields = Counter(dict.fromkeys(DIMENSIONS, 0)), Counter[Label]()
    for row in progress.track(rows, "Counting rows"):
        dimensions.update(dimensions_of(row))
        filled = [name for name, value in row.values.items() if value is not None]
        fields.update(row.provenance(name).label if row.labels else row.origin.label for name in filled)
    reviewed = sum(bool(row.labels and row.human_fields) for row in rows)
    return RowTotals(len(rows), sum(map(has_evidence, rows)), dict(dimensions), fields, reviewed)
