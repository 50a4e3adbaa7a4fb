"""No damage makes a rule raise, and following changes gives what a fresh audit gives."""

import random
from contextlib import closing
from pathlib import Path
from tempfile import mkdtemp
from unittest.mock import patch

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from rules.checks.shared.fixes import together
from rules.engine.checker import Checker
from rules.workspace import Workspace
from store.db.cache import Cache
from store.ledger.approval import labelled
from store.ledger.changes import Add, Delete, Edit
from store.model.rows import Row, RowChange
from store.model.tables import Table
from tests.rules.casebook import CASES, labelled_set, rows_of
from tests.support import NOOR, NOW, decide, profile

# Between two surveys, the duplicate search keeps the earlier word counts. tests/duplicates follows it.
WITHOUT_DUPLICATES = {"disabled": ["2.2", "9.2"]}
WORDS = """every Tuesday 31 February 29 Feb 2028 0001 9999 at 25:61 12:00 to midnight half past not no longer quit
    passport expires flight to see also: a_b-c if unless 's I Dr the 1st 99th 0 times a week ² ٣ 1,,2 . , ; ( ) -
    [superseded] ß İ
    swam is has yesterday June hate 2027-13-45 1/13 養 \ud800 \x00 dentist is Her""".split()  # noqa: SIM905
TIMES = [
    "2027-05-03T10:00:00+01:00",
    "2027-01-05T00:00",
    "0002-01-01T00:00+14:00",
    "9998-12-31T23:59-12:00",
    "2027-02-30",
    "",
]
texts = st.lists(st.sampled_from(WORDS), max_size=12).map(" ".join) | st.text(max_size=12)
anything = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | texts,
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["source", "content", "extracted_at", "x"]), inner)
    ),
    max_leaves=4,
)
quoted = st.lists(st.fixed_dictionaries({"source": texts, "content": texts}), max_size=3)


def column(name):
    likely = st.sampled_from(TIMES) if name.endswith(("_at", "_ts")) else quoted if name == "evidence" else texts
    return st.one_of(likely, likely, anything)


damaged_rows = st.one_of(
    st.tuples(st.just(table), st.fixed_dictionaries({name: column(name) for name in table.columns})) for table in Table
)


def failures(workspace, rows):
    changes = [RowChange(None, Row(n, table, values)) for n, (table, values) in enumerate(rows, 1)]
    broke = []
    # As a preview, since the store would mend or refuse some of this damage.
    with patch.object(Checker, "_failure", lambda _, rule, row, error: broke.append((rule.id, row, error)) or []):
        workspace.audit.run()
        workspace.audit.effect(changes)
    return broke


def state(workspace):
    return [
        (each.rule, each.row and each.row.id, each.message, each.flag.related, each.changes)
        for result in workspace.audit.results()
        for each in result.findings
    ]


def fresh_state(workspace, folder):
    fresh = Workspace(workspace.store, workspace.settings)
    fresh.context.cache = Cache(Path(mkdtemp(dir=folder), "cache", "stores", "fresh"))
    with closing(fresh.context):
        return state(fresh)


def test_no_damage_makes_a_rule_raise(make_workspace):
    workspace = make_workspace()

    @settings(max_examples=60, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck))
    @given(st.lists(damaged_rows, min_size=4, max_size=8))
    def check(rows):
        assert failures(workspace, rows) == []

    check()


def test_no_jumble_of_real_rows_makes_a_rule_raise(make_workspace):
    chance, pool = random.Random(1), [row for case in CASES for written in case.rows for row in rows_of(written)]
    rows = []
    for _ in range(1200):
        table, values = chance.choice(pool)
        words = f"{values.get('title') or values.get('description')} {chance.choice(pool)[1].get('summary')}".split()
        text = " ".join(chance.sample(words + chance.sample(WORDS, 4), chance.randint(1, 5)))
        damage = {name: chance.choice(TIMES) for name in table.time_columns or () if chance.random() < 0.4}
        damage[chance.choice([table.title_column, "summary", "key"])] = text
        if chance.random() < 0.5:
            damage["evidence"] = [
                {"content": text},
                *({"content": " ".join(chance.sample(WORDS, 6))} for _ in range(2)),
            ]
        rows.append((table, values | damage))
    assert failures(make_workspace(), rows) == []


@pytest.mark.parametrize("seed", range(4))
def test_following_changes_equals_a_fresh_audit_and_previews_leave_no_trace(seed, make_workspace, tmp_path):
    chance = random.Random(seed)
    crossing = {"1.1", "1.6", "2.1", "7.4", "8.1", "8.2", "8.3", "8.4", "9.1", "10.3", "X4", "X5"}
    pool = [row for case in CASES if case.rule in crossing for written in case.rows for row in rows_of(written)]
    pool += chance.sample(labelled_set("rules/first")[0], 20)
    workspace = make_workspace(*chance.sample(pool, 70), rules=WITHOUT_DUPLICATES)
    workspace.audit.run()
    for _ in range(15):
        changes = [_some_change(chance, workspace, pool) for _ in range(chance.randint(1, 6))]
        findings = [each for result in workspace.audit.results() for each in result.findings]
        changes += together(chance.sample(findings, 3))
        plan = workspace.plan(changes, skip_problems=True)
        before = state(workspace)
        effect = workspace.audit.effect(labelled(plan, NOOR.by, NOW))
        assert state(workspace) == before
        if chance.random() < 0.7 and not plan.is_empty:
            decide(workspace, *(step.change for step in plan.steps if not step.problem))
            assert len(state(workspace)) - len(before) == len(effect.caused) - len(effect.cleared)
        assert state(workspace) == fresh_state(workspace, tmp_path)


def _some_change(chance, workspace, pool):
    row, (table, values) = chance.choice(workspace.rows()), chance.choice(pool)
    shared = [name for name in row.table.columns if name in values]
    edit = Edit(row.id, {name: values[name] for name in chance.sample(shared, 2)})
    return chance.choice([Delete(row.id), Add(table, values), edit])


def test_a_reference_follows_the_row_that_it_names(make_workspace):
    workspace = make_workspace(profile("bees", "Keeps bees", "See also: weekly_hive_check."), profile("hive", "Hive"))
    workspace.audit.run(only=["8.1"])
    target, seen = workspace.find("profile/hive").id, []
    for change in (
        Edit(target, {"key": "weekly_hive_checks"}),
        Edit(target, {"key": "weekly_hive_check"}),
        Delete(target),
    ):
        decide(workspace, change)
        workspace.audit.run(only=["8.1"])
        seen.append([finding.is_fixable for finding in workspace.audit.findings.of_rule("8.1")])
    assert seen == [[True], [], [False]]
