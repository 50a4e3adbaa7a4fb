"""Totals: for the tab bar, and for the Week tab."""

from collections import Counter
from dataclasses import dataclass

from rules.checks.coverage import DIMENSIONS, row_counts
from rules.conflicts.rivals import conflicts_under, rivals
from rules.duplicates.grouping import groups
from rules.engine.listed import tag_counts
from rules.inbox.review import pending
from rules.week.trend import measure
from rules.workspace import Workspace
from store.base.progress import Progress
from store.ledger.proposals import pending_count
from store.merge.clashes import clashes
from store.merge.unpushed import unpushed_count
from store.model.provenance import Label


def tab_counts(workspace: Workspace, progress: Progress) -> dict[str, int | None]:
    """None is a count that must wait for the audit."""
    store, lens, context = workspace.store, workspace.lens, workspace.context

    def suggested() -> int:
        return groups.count("group", context) + len(conflicts_under("all", context))

    audit, ready = workspace.audit, (groups, rivals)
    # The app asks whenever the audit has finished, which is the moment for the trend's next point.
    measure(workspace)
    return {
        "duplicates": audit.reading(suggested, *ready, progress=progress) if all(map(audit.has, ready)) else None,
        "inbox": len(pending(workspace)) if lens.restricted else pending_count(store),
        "sync": unpushed_count(store, lens) or len(clashes(store, lens)),
    }


def tags_in_use(workspace: Workspace, progress: Progress) -> list[tuple[str, int]]:
    """With the number of rows in scope, commonest first."""
    counts = workspace.audit.reading(lambda: tag_counts.totals(workspace.context), tag_counts, progress=progress)
    return sorted(counts.items(), key=lambda each: (-each[1], each[0]))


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
    totals = workspace.audit.reading(lambda: row_counts.totals(workspace.context), row_counts, progress=progress)
    rows, dimensions, fields = Counter[str](), dict.fromkeys(DIMENSIONS, 0), Counter[Label]()
    for (kind, first, second), count in totals.items():
        if kind == "row":
            rows.update(all=count, cited=count * first, reviewed=count * second)
        elif kind == "dimension":
            dimensions[first] = count
        else:
            fields[Label(first)] += count * second
    return RowTotals(rows["all"], rows["cited"], dimensions, fields, rows["reviewed"])
