"""Which recall checks a change would break, found without writing anything to the store or the index."""

from collections.abc import Sequence

from rules.recall.checks import stored_checks
from rules.workspace import Workspace
from store.base.progress import Progress
from store.base.wording import excerpt, listed
from store.model.rows import RowChange


def broken_checks(
    workspace: Workspace, row_changes: Sequence[RowChange], progress: Progress | None = None
) -> list[str]:
    """A sentence for each check that passes now and would fail after the changes. Secrets in it are masked."""
    # A check on turns cannot be broken by rows.
    checks = [check for check in stored_checks(workspace) if check.within == "rows"] if row_changes else []
    if not checks:
        return []
    from rules.recall.supposing import losses

    return [
        f"Recall check {excerpt(check.question, 80)} would no longer find {listed(map(excerpt, missing), 3)}."
        for check, missing in losses(workspace, checks, row_changes, progress or Progress())
    ]
