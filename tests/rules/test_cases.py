"""Every rule against its named cases. Every ready fix has to clear its finding."""

from functools import partial

import pytest

from rules.base.settings import Settings
from rules.checks.shared.fixes import together
from rules.engine.registry import configured_rules
from store.ledger.changes import Move
from tests.rules.casebook import CASES, KINDS, NEED_MODELS
from tests.support import decide


@pytest.mark.parametrize("rule", configured_rules(Settings()).values(), ids=lambda rule: rule.id)
def test_every_rule_has_each_kind_of_case_and_is_documented(rule):
    # X12 is about files, so its cases are in test_other_tools.py.
    assert {case.kind for case in CASES if case.rule == rule.id} == set(KINDS) or rule.id == "X12"
    assert all((rule.explanation, rule.bad, rule.good, rule.fix))
    assert len(rule.title) <= 22


@pytest.mark.parametrize("case", CASES, ids=str)
def test_case(case, make_workspace, tmp_path):
    models = "small" if case.rule in NEED_MODELS else "none"
    workspace, expected = case.open(partial(make_workspace, models=models), tmp_path)
    workspace.audit.run(only=[case.rule])
    if workspace.context.models.tier != workspace.settings.models:
        pytest.skip(f"--models {workspace.settings.models} cannot be had")
    findings = workspace.audit.findings.of_rule(case.rule)
    state = workspace.findings.summary().rules[case.rule]
    assert "could not judge" not in (state.reason or "")
    if case.kind != "fail":
        assert [finding.message for finding in findings] == []
        return
    assert state.status == "failed"
    _prove_fixes(workspace, case.rule, [each for each in findings if each.is_fixable], expected)


def _prove_fixes(workspace, rule, fixable, expected):
    assert fixable or not expected
    changes = together(fixable)
    steps = workspace.plan(changes, skip_problems=True).steps
    if problems := [step for step in steps if step.problem]:
        # A move may lack a time, which the form then asks for.
        assert not expected
        assert all(isinstance(step.change, Move) and "_ts" in step.problem for step in problems)
        return
    if changes:
        decide(workspace, *changes)
    workspace.audit.run(only=[rule])
    left = workspace.audit.findings.of_rule(rule)
    assert not {_place(each) for each in fixable} & {_place(each) for each in left}
    for row_id, wanted in expected.items():
        row = workspace.store.memory.rows.get(row_id)
        if isinstance(wanted, dict):
            assert {column: row.values[column] for column in wanted} == wanted
        else:
            assert (row.table if row else "deleted") == wanted


def _place(finding):
    return finding.row and finding.row.id, finding.flag.field, finding.flag.subject
