"""The rules together, on two people's labelled memories."""

import pytest

from rules.checks.shared.fixes import together
from store.ledger.changes import Move
from tests.rules.casebook import labelled_set
from tests.support import decide, profile

MECHANICAL = {
    "1.1",
    "1.2",
    "1.3",
    "1.4",
    "1.5",
    "1.6",
    "2.4",
    "5.2",
    "5.4",
    "5.5",
    "6.1",
    "6.2",
    "6.4",
    "6.5",
    "8.1",
    "9.1",
}
SETS = ["rules/first", "rules/second"]


def share(outcomes):
    outcomes = list(outcomes)
    return sum(outcomes) / len(outcomes)


def open_findings(workspace):
    workspace.audit.run()
    return [finding for result in workspace.audit.results() for finding in result.findings]


@pytest.mark.parametrize("models", ["none", "small"])
@pytest.mark.parametrize("name", SETS)
def test_accuracy_floor(name, models, make_workspace):
    rows, labels, settings = labelled_set(name)
    workspace = make_workspace(*rows, models=models, rules={"disabled": ["2.2", "9.2"]}, **settings)
    flagged = {(each.rule, each.row.values["key"]) for each in open_findings(workspace) if each.row}
    wanted = [each for each in labels["violations"] if not each["why"].startswith("Consequence:")]
    found = {True: [], False: []}
    for each in wanted:
        keys = (each["key"], each.get("other_key", each["key"]))
        found[each["rule"] in MECHANICAL].append(any((each["rule"], key) in flagged for key in keys))
    clean = {each["key"] for each in labels["clean"]} - {each.get("other_key") for each in labels["violations"]}
    alarms = {key for rule, key in flagged if rule in {each["rule"] for each in wanted}}
    assert share(found[True]) == 1
    # Without models, tone is not judged, and quotes are compared only by their figures.
    assert share(found[False]) >= {"none": 0.85, "small": 0.9}[models]
    assert share(key in alarms for key in clean) <= 0.04
    assert share((each["rule"], each["key"]) in flagged for each in labels["near_misses"]) <= 0.08
    assert {key for rule, key in flagged if rule == "3.4" and ("X2", key) in flagged} == set()


@pytest.mark.parametrize("name", SETS)
def test_all_ready_fixes_plan_as_one_approval(name, make_workspace):
    rows, _, settings = labelled_set(name)
    workspace = make_workspace(*rows, rules={"disabled": ["2.2", "9.2"]}, **settings)
    before = open_findings(workspace)
    steps = workspace.plan(together(before), skip_problems=True).steps
    assert len(steps) > 50
    assert [step.problem for step in steps if step.problem and not isinstance(step.change, Move)] == []
    decide(workspace, *(step.change for step in steps if not step.problem))
    assert len(open_findings(workspace)) < len(before) * 0.8


@pytest.mark.parametrize("name", SETS)
def test_fixes_that_fill_a_field_cause_no_finding_about_it(name, make_workspace):
    rows, _, settings = labelled_set(name)
    workspace = make_workspace(*rows, rules={"disabled": ["2.2", "9.2"]}, **settings)
    fixable = [each for each in open_findings(workspace) if each.rule in ("1.2", "3.5", "5.3", "5.5") and each.changes]
    workspace.audit.get_ready()
    caused = [
        each for finding in fixable for each in workspace.audit.effect(workspace.plan(finding.changes).rows).caused
    ]
    assert len(fixable) > 8
    assert [each.message for each in caused if each.flag.field in ("title", "summary")] == []


def test_hundreds_of_rows_with_several_faults_each_are_mended_at_once(make_workspace):
    rows = [profile("", f"Waters plant {n % 200} every day", tags=["Garden", None], evidence=None) for n in range(400)]
    workspace = make_workspace(*rows, rules={"disabled": ["2.2", "9.2"]})
    decide(workspace, *together(open_findings(workspace)))
    mended = workspace.rows()
    assert {tuple(row.values["tags"]) for row in mended} == {("garden", "habits")}
    # Of two rows with one title, only the first can have its key.
    assert len({row.key for row in mended if row.key}) == sum(bool(row.key) for row in mended) == 200
