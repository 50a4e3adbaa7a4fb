"""What a change would cost or gain, for its preview."""

from collections.abc import Sequence
from dataclasses import dataclass

from rules.engine.result import Effect
from rules.evidence.links import orphans
from rules.recall.breaking import broken_checks
from rules.workspace import Workspace
from store.base.progress import Progress
from store.model.decisions import DecisionChange
from store.model.rows import RowChange


@dataclass(frozen=True, slots=True)
class Consequences:
    effect: Effect
    # Each in words: what would be left dangling, and the recall checks that pass now and would not.
    orphans: list[str]
    broken_checks: list[str]


def consequences(
    workspace: Workspace, rows: Sequence[RowChange], decisions: Sequence[DecisionChange], progress: Progress
) -> Consequences:
    progress.step("Working out the preview")
    leaves = any(change.before and (not change.after or {"key", "evidence"} & {*change.fields}) for change in rows)
    return Consequences(
        workspace.audit.effect(rows, decisions),
        [orphan.message for orphan in orphans(workspace, rows, progress)] if leaves else [],
        broken_checks(workspace, rows, progress),
    )
