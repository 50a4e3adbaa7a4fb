"""The audit checks no row twice without need, and never reports a stale or a broken result as sound."""

from collections import Counter
from dataclasses import replace
from datetime import datetime, timedelta

import pytest

from rules.base.context import Context
from rules.engine.checker import Checker
from rules.workspace import Workspace
from store.base.errors import CancelledError
from store.base.progress import Progress
from store.ledger.changes import Delete, Edit
from tests.app.rows import AFRAID, BEES, FLAT, REVERSED_CLASS, SCARED
from tests.support import decide, schedule


@pytest.fixture
def workspace(make_workspace):
    return make_workspace(BEES, FLAT, REVERSED_CLASS, SCARED, AFRAID)


@pytest.fixture
def checked(monkeypatch):
    """How often each row was given to a rule whose findings may be kept."""
    counts, flags = Counter(), Checker.flags

    def counting(self, rule, row):
        if row and not rule.volatile:
            counts[row.key] += 1
        return flags(self, rule, row)

    monkeypatch.setattr(Checker, "flags", counting)
    return counts


def reopened(workspace):
    return Workspace(workspace.store, workspace.settings)


def outcome(workspace):
    workspace.audit.run()
    return [
        (each.rule.id, each.status, [finding.to_json() for finding in each.findings])
        for each in workspace.audit.results()
    ]


def fresh_outcome(workspace):
    workspace.context.cache.erase()
    return outcome(reopened(workspace))


def test_reopening_an_unchanged_store_checks_nothing_again(workspace, checked):
    first = outcome(workspace)
    assert checked
    checked.clear()
    assert (outcome(reopened(workspace)), checked) == (first, {})


def test_a_change_rechecks_only_the_rows_that_it_affects(workspace, checked):
    workspace.audit.run()
    checked.clear()
    decide(workspace, Delete(1))
    assert set(checked) == {"rents_flat"}
    assert [finding.rule for finding in workspace.audit.findings.of_row(2)] == ["8.1"]


@pytest.mark.parametrize("is_ready", [True, False])
def test_saved_findings_follow_a_change(workspace, is_ready):
    workspace.audit.run()
    again = reopened(workspace)
    again.audit.run()
    if is_ready:
        again.audit.get_ready()
    decide(again, Delete(1), Edit(5, {"title": "Plays viola", "summary": None}))
    assert outcome(again) == outcome(reopened(workspace)) == fresh_outcome(workspace)


class Meddling(Progress):
    def __init__(self, at, action):
        super().__init__()
        self.left, self.action = at, action

    def show(self, label, done, total):
        self.left -= 1
        if self.left == 0:
            self.action(self)


@pytest.mark.parametrize("is_saved", [True, False])
@pytest.mark.parametrize("step", range(1, 130, 7))
def test_a_change_or_a_cancellation_in_the_middle_of_a_run_is_not_missed(workspace, step, is_saved):
    if is_saved:
        outcome(reopened(workspace))

    def meddle(progress):
        decide(workspace, Delete(1), Delete(5))
        if step % 2:
            progress.cancel()

    try:
        workspace.audit.run(Meddling(step, meddle))
    except CancelledError:
        assert not workspace.audit.is_complete
    assert outcome(workspace) == outcome(reopened(workspace)) == fresh_outcome(workspace)


def test_a_rule_that_breaks_down_is_not_checked_rather_than_passed(workspace):
    workspace.audit.rules["1.3"] = replace(workspace.audit.rules["5.4"], id="1.3", check_row=lambda row, context: 1 / 0)
    workspace.audit.run()
    status, reason = workspace.audit.standing("1.3")
    assert (status, "schedule/pottery_class" in reason) == ("not_checked", True)


def test_a_damaged_cache_costs_only_time(workspace):
    first = outcome(workspace)
    workspace.context.cache.put("findings", "5.4", b"not a pickle")
    assert outcome(reopened(workspace)) == first


def test_reopening_after_a_change_checks_only_that_row_against_rules_that_see_no_other(workspace, checked):
    workspace.audit.run(only=["1.2"])
    decide(workspace, Edit(5, {"title": "Plays viola"}))
    checked.clear()
    reopened(workspace).audit.run(only=["1.2"])
    assert list(checked.values()) == [1]


FALL = schedule("fell_off_ladder", "Fell off a ladder", starts_at="2027-06-01T15:00:00+00:00")
BEFORE_THE_FALL = datetime.fromisoformat("2027-06-01T09:00:00+00:00")


@pytest.mark.parametrize(
    ("now", "hours", "is_checked", "found"),
    [(None, 5, False, 0), (None, 7, True, 1), (None, -1, True, 0), (BEFORE_THE_FALL, 0.01, True, 0)],
    ids=["nothing has passed", "the row's time has passed", "the clock went back", "another --now"],
)
def test_findings_last_until_the_time_could_change_them(
    make_workspace, checked, monkeypatch, now, hours, is_checked, found
):
    workspace = make_workspace(FALL, now=now)
    for later in (0, hours):
        monkeypatch.setattr(Context, "_now", lambda _, later=later: BEFORE_THE_FALL + timedelta(hours=later))
        checked.clear()
        audit = reopened(workspace).audit
        audit.run(only=["4.2"])
    assert (bool(checked), len(audit.findings.of_rule("4.2"))) == (is_checked, found)
