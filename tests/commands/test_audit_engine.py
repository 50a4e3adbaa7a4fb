"""The audit checks no row twice without need, and never reports a stale or a broken result as sound."""

import sqlite3
from contextlib import closing
from dataclasses import replace
from datetime import datetime, timedelta
from itertools import cycle

import pytest

from rules.base.context import Context
from rules.base.finding import Flag
from rules.engine.checker import Checker
from rules.engine.registry import all_rules
from rules.review.listing import SORTS, Pages, Query
from rules.workspace import Workspace
from store.base.errors import CancelledError
from store.base.progress import Progress
from store.ledger.changes import Delete, Dismiss, Edit
from tests.app.rows import AFRAID, BEES, FLAT, REVERSED_CLASS, SCARED
from tests.evidence.logs import log_lines, user, write_database, write_log
from tests.support import decide, profile, schedule


@pytest.fixture
def workspace(make_workspace):
    return make_workspace(BEES, FLAT, REVERSED_CLASS, SCARED, AFRAID)


@pytest.fixture
def checked(monkeypatch):
    """The keys of the rows that were given to a rule."""
    keys, flags = set(), Checker._flags

    def noting(self, rule, row):
        keys.update([row.key] if row else [])
        return flags(self, rule, row)

    monkeypatch.setattr(Checker, "_flags", noting)
    return keys


def reopened(workspace, **settings):
    return Workspace(workspace.store, workspace.settings.model_copy(update=settings))


def outcome(workspace):
    results = workspace.audit.results()
    return [(each.rule.id, each.status, [finding.to_json() for finding in each.findings]) for each in results]


def fresh_outcome(workspace):
    workspace.context.cache.erase()
    return outcome(reopened(workspace))


def write_from_outside(workspace, *statements):
    with closing(sqlite3.connect(workspace.store.path, isolation_level=None)) as other:
        for statement in statements:
            other.execute(statement)


def with_check(monkeypatch, rule_id, check):
    monkeypatch.setitem(all_rules(), rule_id, replace(all_rules()[rule_id], check_row=check))


def test_reopening_an_unchanged_store_checks_nothing_again(workspace, checked):
    first = outcome(workspace)
    assert checked
    checked.clear()
    assert (outcome(reopened(workspace)), checked) == (first, set())


def test_a_change_rechecks_only_the_rows_that_it_affects(workspace, checked):
    workspace.audit.run()
    checked.clear()
    decide(workspace, Delete(1))
    workspace.audit.run()
    assert checked == {"rents_flat"}
    assert [finding.rule for finding in workspace.findings.of_row(2)] == ["8.1"]


@pytest.mark.parametrize("afterwards", [[], ["VACUUM"]], ids=["the store knows which", "every row is compared"])
def test_another_programs_write_rechecks_only_its_row(workspace, checked, afterwards):
    workspace.audit.run()
    checked.clear()
    write_from_outside(
        workspace, "UPDATE user_model_profile_as_items SET title = '' WHERE key = 'rents_flat'", *afterwards
    )
    assert not workspace.findings.summary().is_complete
    followed = outcome(workspace)
    assert checked == {"rents_flat"}
    assert followed == fresh_outcome(workspace)


def quoting(key, title, log, words):
    return profile(key, title, evidence=[{"source": f"file:/sessions/{log}.jsonl#L2", "content": words}])


@pytest.mark.parametrize("in_a_database", [False, True])
@pytest.mark.parametrize(
    ("log", "said", "evidence_checked", "found"),
    [
        ("new", ["Hello.", "I sold the scooter."], set(), {"X7"}),
        ("rides", ["I own a scooter.", "I sold the scooter."], {"owns_scooter"}, {"X7"}),
        ("hives", ["I keep ants."], {"keeps_bees"}, {"6.3"}),
    ],
    ids=["a log came", "a log grew", "a log was altered"],
)
def test_a_changed_log_rechecks_only_the_evidence_in_it(
    make_workspace, tmp_path, checked, in_a_database, log, said, evidence_checked, found
):
    def write(logs):
        if in_a_database:
            (database := tmp_path / "logs" / "openclaw-agent.sqlite").unlink(missing_ok=True)
            write_database(database, {name: log_lines(*map(user, said)) for name, said in (before | logs).items()})
        for name, said in () if in_a_database else logs.items():
            write_log(tmp_path / "logs" / f"{name}.jsonl", *map(user, said))

    def failed(results):
        return {rule for rule, status, _ in results if status == "failed"}

    write(before := {"rides": ["I own a scooter."], "hives": ["I keep bees."]})
    scooter = quoting("owns_scooter", "Owns a scooter", "rides", "I own a scooter.")
    bees = quoting("keeps_bees", "Keeps bees", "hives", "I keep bees.")
    workspace = make_workspace(scooter, bees, sessions=tmp_path / "logs")
    first = outcome(workspace)
    write({log: said})
    checked.clear()
    (again := reopened(workspace)).audit.run(only=["6.3"])
    assert checked == evidence_checked
    followed = outcome(again)
    assert failed(followed) - failed(first) == found
    assert followed == fresh_outcome(workspace)


class Meddling(Progress):
    def __init__(self, at, action):
        super().__init__()
        self.left, self.action = at, action

    def show(self, label, done, total):
        self.left -= 1
        if self.left == 0:
            self.action(self)


@pytest.mark.parametrize(("step", "meddling"), [*zip(range(1, 12), cycle(["change", "cancel", "erase"]))])
def test_whatever_happens_in_the_middle_of_a_run_is_not_missed(workspace, step, meddling):
    def meddle(progress):
        decide(workspace, Delete(1), Edit(5, {"title": "Plays viola", "summary": None}))
        if meddling == "cancel":
            progress.cancel()
        elif meddling == "erase":
            reopened(workspace).context.cache.erase()

    try:
        workspace.audit.run(progress := Meddling(step, meddle))
    except CancelledError:
        assert not workspace.findings.summary().is_complete
    assert progress.left <= 0
    assert outcome(workspace) == outcome(reopened(workspace)) == fresh_outcome(workspace)


def test_a_cancelled_audit_resumes_where_it_stopped(make_workspace, checked):
    workspace = make_workspace(*(profile(f"pot_{n}", f"Made pot {n}") for n in range(600)))
    with pytest.raises(CancelledError):
        workspace.audit.run(Meddling(1, Progress.cancel), only=["1.2"])
    before = set(checked)
    checked.clear()
    reopened(workspace).audit.run(only=["1.2"])
    assert (bool(before), bool(checked), before & checked, len(before | checked)) == (True, True, set(), 600)


def test_a_row_can_be_checked_ahead_of_the_queue(make_workspace):
    workspace = make_workspace(*(profile(f"pot_{n}", f"Made pot {n}") for n in range(50)), REVERSED_CLASS)
    workspace.audit.check_first([51], Progress())
    assert "5.4" in [finding.rule for finding in workspace.findings.of_row(51)]
    assert (workspace.findings.of_row(50), workspace.findings.summary().rules["5.4"].status) == ([], "pending")


def test_a_rule_that_breaks_down_is_not_checked_rather_than_passed(workspace, monkeypatch):
    with monkeypatch.context() as broken:
        with_check(broken, "5.4", lambda row, context: 1 / 0)
        workspace.audit.run()
    state = workspace.findings.summary().rules["5.4"]
    assert (state.status, "schedule/pottery_class" in state.reason) == ("not_checked", True)
    reopened(workspace).audit.run()
    assert workspace.findings.summary().rules["5.4"].status == "failed"


def test_a_doubtful_flag_can_be_browsed_and_is_no_finding(workspace, monkeypatch):
    with_check(monkeypatch, "5.4", lambda row, context: [Flag("Perhaps.", certainty="doubtful")])
    (result,) = (each for each in workspace.audit.results() if each.rule.id == "5.4")
    assert (result.status, result.findings, [each.message for each in result.doubtful]) == ("passed", [], ["Perhaps."])
    assert Pages(workspace, Query(doubtful=True)).page(0, 9) == [3]


@pytest.mark.parametrize("start", [0, 4096, 30_000])
def test_a_damaged_cache_costs_only_time(workspace, start):
    first = outcome(workspace)
    workspace.context.close()
    for path in workspace.context.cache.folder.iterdir():
        whole = path.read_bytes()
        path.write_bytes(whole[:start] + b"\xa5" * len(whole[start:]))
    again = reopened(workspace)
    assert (again.findings.of_row(3), outcome(again)) == ([], first)


def test_other_settings_do_not_disturb_each_other(workspace, checked):
    others = [reopened(workspace, benchmark="1.0"), reopened(workspace, scope="team"), workspace]
    first = [outcome(each) for each in others]
    checked.clear()
    assert ([outcome(each) for each in others], checked) == (first, set())
    assert first[0] != first[1] != first[2]


@pytest.mark.parametrize("sort", SORTS)
@pytest.mark.parametrize("asked", [{}, {"rule": "1.3"}, {"text": "WATER"}, {"dismissed": True}], ids=str)
def test_pages_counts_and_positions_agree(make_workspace, sort, asked):
    workspace = make_workspace(BEES, SCARED, profile("z", "Zinc", tags="a"), REVERSED_CLASS, AFRAID)
    decide(workspace, Dismiss(4, "5.4", "It ends the next day"))
    workspace.audit.run_in_the_background(Progress(), for_screens=True)
    asked = {"rule": workspace.findings.of_row(3)[0].rule} if "rule" in asked else asked
    pages = Pages(workspace, Query(sort=sort, **asked))
    items = pages.page(0, 99)
    assert len(items) == pages.count() > 0
    assert [item for start in range(0, 9, 2) for item in pages.page(start, 2)] == items
    assert [pages.position(item) for item in [*items, 99]] == [*range(len(items)), None]


def test_with_an_empty_cache_the_rows_are_listed_as_they_came(workspace):
    pages = Pages(workspace, Query())
    assert (pages.count(), pages.page(3, 9), pages.position(2), workspace.findings.summary().rules) == (
        5,
        [4, 5],
        1,
        {},
    )


FALL = schedule("fell_off_ladder", "Fell off a ladder", starts_at="2027-06-01T15:00:00+00:00")
BEFORE_THE_FALL = datetime.fromisoformat("2027-06-01T09:00:00+00:00")


@pytest.mark.parametrize(
    ("hours", "is_checked", "found"),
    [(5, False, 0), (7, True, 1), (-1, True, 0)],
    ids=["nothing has passed", "the row's time has passed", "the clock went back"],
)
def test_findings_last_until_the_time_could_change_them(make_workspace, checked, monkeypatch, hours, is_checked, found):
    workspace = make_workspace(FALL, now=None)
    for later in (0, hours):
        monkeypatch.setattr(Context, "_now", lambda _, later=later: BEFORE_THE_FALL + timedelta(hours=later))
        checked.clear()
        reopened(workspace).audit.run(only=["4.2"])
    assert (bool(checked), len(workspace.findings.of_rule("4.2"))) == (is_checked, found)
