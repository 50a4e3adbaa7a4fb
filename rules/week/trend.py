"""Findings and trusted rows, as the first finished audit after each import or pull counted them."""

from typing import NamedTuple

from rules.base.finding import Severity
from rules.engine.findings import Band, place_of
from rules.workspace import Workspace
from store.db.audit_pages import Selection
from store.ledger.log.intakes import Intake, intakes
from store.ledger.log.measurements import Measurement, measurements, note


class Point(NamedTuple):
    # None is the store as it is now.
    intake: Intake | None
    # None if no audit finished before the next import.
    measured: Measurement | None


def measure(workspace: Workspace, *, has_run: bool = False) -> Measurement | None:
    """A row is trusted if it has no open finding and no parked question.

    None until the app's audit is complete. A command's, which does less, says that it `has_run`.
    """
    store, findings, summary = workspace.store, workspace.findings, workspace.findings.summary()
    if not (summary.is_complete or has_run):
        return None
    with_findings = Selection(sort="worst first", band=Band.OPEN.value, before_place=place_of(Severity.LOW))
    faulty = findings.read(lambda: with_findings.count(workspace.context.audit_cache), 0)
    asked = (each.rows[0] for each in store.memory.decisions.values() if each.kind == "ask")
    parked = [each for row_id in asked for each in findings.of_row(row_id, dismissed=True) if each.is_parked]
    doubted = {row.id for each in parked for row in (each.row, *each.related) if row}
    rows = findings.rows_in_scope().total()
    trusted = rows - faulty - len(doubted - findings.worst(doubted).keys())
    measured = Measurement(rows, sum(each.open for each in summary.rules.values()), trusted)
    for latest in intakes(store)[-1:]:
        note(store, workspace.context.cache, workspace.lens.scope, latest.hash, measured)
    return measured


def trend(workspace: Workspace, *, has_run: bool) -> list[Point]:
    now = measure(workspace, has_run=has_run)
    known = measurements(workspace.store, workspace.context.cache, workspace.lens.scope)
    return [*(Point(each, known.get(each.hash)) for each in intakes(workspace.store)), Point(None, now)]
