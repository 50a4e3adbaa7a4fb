"""What a change would cost or gain, for its preview."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from rules.base.finding import Finding, Severity
from rules.checks.shared.fixes import together
from rules.engine.result import Effect
from rules.recall.breaking import broken_checks
from rules.replay.links import orphans
from rules.workspace import Workspace
from store.base.progress import Progress
from store.ledger.changes import Change, Delete, Edit, Merge, rows_of
from store.model.decisions import DecisionChange
from store.model.rows import RowChange


@dataclass(frozen=True, slots=True)
class Consequences:
    effect: Effect
    # Each in words: what would be left dangling, and the recall checks that pass now and would not.
    orphans: list[str]
    broken_checks: list[str]


@dataclass(frozen=True, slots=True)
class ReadyFix:
    change: Change
    finding: Finding
    # Why it should not be approved unread, in a few words.
    doubt: str | None = None


def ready_fixes(workspace: Workspace, findings: Sequence[Finding], progress: Progress) -> list[ReadyFix]:
    """The fixes of these findings, in an order that plans."""
    reasons = {repr(change): finding for finding in reversed(findings) for change in finding.changes}
    fixes = [ReadyFix(change, reasons[repr(change)]) for change in together(findings)]
    fixes = [replace(fix, doubt=_hides(workspace, fix) or _discards_on_a_guess(fix)) for fix in fixes]
    progress.step("Trying the fixes")
    plan = workspace.plan([fix.change for fix in fixes if not fix.doubt], skip_problems=True)
    left: dict[int, set[str]] = defaultdict(set)
    for finding in workspace.audit.effect(plan.rows).caused:
        for row in filter(None, (finding.row, *finding.related)):
            left[row.id].add(finding.rule)
    return [
        fix if fix.doubt else replace(fix, doubt=_trade(workspace, fix, left))
        for fix in progress.track(fixes, "Trying the fixes")
    ]


def _hides(workspace: Workspace, fix: ReadyFix) -> str | None:
    """Tidying a row that may be untrue would make it look sound, and would put a person's label on it."""
    if fix.finding.disputes_row or isinstance(fix.change, Delete):
        return None
    found = (each for row in rows_of(fix.change) for each in workspace.findings.of_row(row))
    return next((f"may be untrue: {each.rule} is open" for each in found if each.disputes_row), None)


def _discards_on_a_guess(fix: ReadyFix) -> str | None:
    """It would remove a row, or put back a value that the user may have changed, on a finding that is only likely."""
    reverts = isinstance(fix.change, Edit) and fix.finding.rule == "X3"
    discards = reverts or isinstance(fix.change, Merge | Delete)
    return "only likely" if discards and fix.finding.flag.certainty != "certain" else None


def _trade(workspace: Workspace, fix: ReadyFix, left: Mapping[int, set[str]]) -> str | None:
    """`left` has, by row, the rules newly broken after all the fixes, so a fault that another fix mends is none."""
    if not (rules := {rule for row in rows_of(fix.change) for rule in left.get(row, ())}):
        return None
    effect = workspace.audit.effect(workspace.plan([fix.change], skip_problems=True).rows)
    # A finding that only passes from an absorbed row to the survivor is not new.
    new = Counter(each.rule for each in effect.caused) - Counter(each.rule for each in effect.cleared)
    bar = max(fix.finding.severity.rank, Severity.HIGH.rank)
    grave = (each.rule for each in effect.caused if each.rule in rules & new.keys() and each.severity.rank <= bar)
    return f"causes {rule}" if (rule := next(grave, None)) else None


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
