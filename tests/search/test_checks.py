import json
import random

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from rules.recall.breaking import broken_checks
from rules.recall.checks import pin_check, read_check_file, remove_checks, run_checks, stored_checks, suggested_fact
from rules.recall.facts import missing_facts
from rules.search.searching import search
from store.base.errors import InvalidValueError, UdmError
from store.ledger.changes import Add, Confirm, Delete, Edit, Merge
from store.model.lens import Lens
from store.model.scope import Scope
from store.model.tables import Table
from tests.search.support import KEY, ROWS, row_id
from tests.support import NOOR, decide, profile

FILE = """\
- question: What is the dose of the statin?
  facts: [20 mg]
- question: health
  layer: 2
  facts: [penicillin, insulin]
"""


@pytest.fixture
def workspace(make_workspace):
    return make_workspace(*ROWS)


def broken(workspace, *changes):
    return broken_checks(workspace, workspace.plan(changes).rows)


def passing(workspace):
    return {each.check.question for layer in run_checks(workspace).values() for each in layer if each.passed}


@pytest.mark.parametrize(
    ("fact", "text", "held"),
    [
        ("20 mg", "takes 20MG.", True),
        ("20 mg", "takes 120 mg", False),
        ("5 mg", "takes 2.5 mg", False),
        ("$1,200", "paid $1200.00", True),
        ("$50", "paid $500 for 50", False),
        ("November 21", "on November 21st", True),
        ("Tome", "with Tomé", True),
        ("cat", "cattle", False),
        ("绿茶", "我喝绿茶了", True),
    ],
)
def test_a_fact_is_whole_words(fact, text, held):
    assert missing_facts([fact], [text]) == ([] if held else [fact])


def test_pin_run_replace_and_remove(workspace):
    first = pin_check(workspace, "bees", [suggested_fact(search(workspace, "bees").hits[0])], NOOR)
    assert (first.facts, first.by, passing(workspace)) == (("Keeps two hives of bees",), "Noor", {"bees"})
    again = pin_check(workspace, "bees", ["honey", "wax"], NOOR, layer=3)
    (result,) = run_checks(workspace)[3]
    assert (again.id, result.missing, result.holders("honey")[0].row.key) == (first.id, ["wax"], "bees")
    with pytest.raises(UdmError, match="no recall check 9"):
        remove_checks(workspace, [first.id, 9], NOOR)
    remove_checks(workspace, [first.id], NOOR)
    assert stored_checks(workspace) == []


def test_a_check_holds_no_secret_and_keeps_to_its_scope(make_workspace):
    workspace = make_workspace(profile("wifi", "The wifi password is Tulip77"), unmask=True)
    assert "Tulip77" not in suggested_fact(search(workspace, "wifi").hits[0])
    for fact in ("Tulip77", KEY, "…"):
        with pytest.raises(InvalidValueError, match="facts"):
            pin_check(workspace, "wifi", [fact], NOOR)
    pin_check(workspace, "wifi", ["password"], NOOR)
    workspace.lens = Lens(Scope("team"))
    assert stored_checks(workspace) == []


def test_a_preview_names_what_would_break_and_writes_nothing(workspace):
    statin, bees = row_id(workspace, "statin"), row_id(workspace, "bees")
    assert broken(workspace, Delete(statin)) == []
    pin_check(workspace, "atorvastatin dose", ["20 mg"], NOOR, top=1)
    pin_check(workspace, "bees", ["already failing"], NOOR)
    before = workspace.store.path.read_bytes(), search(workspace, "atorvastatin").to_json()
    warning = ["Recall check “atorvastatin dose” would no longer find “20 mg”."]
    assert broken(workspace, Delete(statin), Delete(bees)) == warning
    assert broken(workspace, Edit(statin, {"title": "Takes 40 mg of atorvastatin"})) == warning
    assert broken(workspace, Merge(bees, (statin,), {"summary": None})) == warning
    assert broken(workspace, Add(Table.PROFILE, {"key": "a", "title": "Forgot her atorvastatin dose"})) == warning
    assert broken(workspace, Edit(statin, {"title": "Atorvastatin, 20mg"}), Confirm(bees)) == []
    assert before == (workspace.store.path.read_bytes(), search(workspace, "atorvastatin").to_json())


@pytest.mark.parametrize("models", ["none", "small"])
def test_a_preview_foretells_what_approval_does(make_workspace, models):
    chance, words = random.Random(2), ["apple", "pear", "cello", "violin", "dune", "beach", "elm", "oak"]
    rows = [profile(f"k{n}", " ".join(chance.sample(words, 3))) for n in range(25)]
    workspace, warnings = make_workspace(*rows, models=models), 0
    for n in range(16):
        for word in words[::2]:
            pin_check(
                workspace, word, [hit.text for hit in search(workspace, word, limit=2).hits] or ["x"], NOOR, top=2
            )
        before, title, row = passing(workspace), " ".join(chance.sample(words, 2)), chance.choice(workspace.rows())
        add = Add(Table.PROFILE, {"key": f"new_{n}", "title": title})
        change = [add, Edit(row.id, {"title": title}), Delete(row.id), Edit(row.id, {"tags": [words[n % 8]]})][n % 4]
        foretold = {warning.split("“")[1].split("”")[0] for warning in broken(workspace, change)}
        decide(workspace, change)
        assert foretold == before - passing(workspace)
        warnings += len(foretold)
    assert warnings > 2


def test_the_command(udm, workspace, tmp_path):
    store, path, none = workspace.store.path, tmp_path / "checks.yaml", ("--models", "none")
    path.write_text(FILE)
    before = store.read_bytes()
    run = udm("recall", store, path, "--readonly", *none)
    assert run.code == 1 and "not in the top 10 rows: “insulin”" in run.out and store.read_bytes() == before
    assert udm("recall", store, path, "--save", "--readonly").code == 2
    assert "no recall checks" in udm("recall", store).out
    udm("recall", store, path, "--save", *none)
    checks = udm("recall", store, path, "--save", "--format", "json", *none).json["checks"]
    assert [(each["id"], each["layer"], each["missing"]) for each in checks] == [(1, 1, []), (2, 2, ["insulin"])]
    assert (udm("recall", store, "--remove", 2).code, udm("recall", store, *none).code) == (0, 0)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[]", "holds no recall checks"),
        ("- [", "not valid YAML"),
        (FILE + "  top: 0", "check 2: top"),
        (FILE + "  fact: a", "check 2: fact: is not one of"),
        ("- question: a", "check 1: facts"),
        ("conversation_histories: []", "--cases"),
    ],
)
def test_a_bad_file_stores_nothing(udm, workspace, tmp_path, text, message):
    (tmp_path / "good.yaml").write_text(FILE)
    (tmp_path / "bad.yaml").write_text(text)
    run = udm("recall", workspace.store.path, tmp_path / "good.yaml", tmp_path / "bad.yaml", "--save")
    assert (run.code, stored_checks(workspace)) == (2, []) and message in run.err


@settings(derandomize=True, max_examples=150, deadline=None, suppress_health_check=list(HealthCheck))
@given(st.booleans(), st.integers(0, 120), st.integers(0, 12), st.binary(max_size=4) | st.sampled_from([b"[]", b"{}"]))
def test_a_damaged_file_gives_checks_or_a_message(tmp_path, as_json, start, length, junk):
    whole = (
        json.dumps([{"question": "a", "facts": ["b", 2], "layer": 2, "in": "turns"}]) if as_json else FILE
    ).encode()
    path = tmp_path / ("checks.json" if as_json else "checks.yaml")
    path.write_bytes(whole[:start] + junk + whole[start + length :])
    try:
        assert all(check.facts and check.layer in (1, 2, 3) for check in read_check_file(path))
    except UdmError as error:
        assert path.name in str(error)
