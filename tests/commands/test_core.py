"""The command-line contract of the main loop: audit, show, propose, approve, reject, undo and log."""

import json
import re

import pytest

from tests.app.rows import AFRAID, BEES, FLAT, REVERSED_CLASS, SCARED, SECRET, SHOP, fact
from tests.support import NOW
from tui.cli.main import COMMANDS

QUICK = ("--models", "none", "--now", NOW)
JSON = ("--format", "json")
BY = ("--by", "Noor")


@pytest.fixture
def store(make_workspace):
    return make_workspace(BEES, FLAT, REVERSED_CLASS, SCARED, AFRAID).store.path


@pytest.fixture
def propose(udm, store, tmp_path):
    def run(*changes):
        (tmp_path / "changes.json").write_text(json.dumps(changes))
        return udm("propose", store, tmp_path / "changes.json", *QUICK)

    return run


def rule_of(audit, rule_id):
    return next(rule for rule in audit["rules"] if rule["id"] == rule_id)


def test_the_audit_lists_every_rule_and_leaves_the_bytes(udm, store):
    before = store.read_bytes()
    run = udm("--readonly", store, *JSON, *QUICK)
    audit = run.json
    assert (run.code, audit["schema"], audit["models"]) == (1, 1, "none")
    assert audit["rows"] == {"profile": 4, "schedule": 1, "history": 0}
    assert [sum(rule["extension"] == kind for rule in audit["rules"]) for kind in (False, True)] == [44, 13]
    (finding,) = rule_of(audit, "5.4")["findings"]
    assert finding | {"table": "schedule", "key": "pottery_class", "certainty": "certain", "related": []} == finding
    assert finding["provenance"] == {"label": "derived", "from": "rule 5.4"}
    assert (rule_of(audit, "6.4")["status"], bool(rule_of(audit, "6.4")["reason"])) == ("not_checked", True)
    assert (store.read_bytes(), list(store.parent.iterdir())) == (before, [store])
    older = udm(store, "--readonly", "--benchmark", "1.0", *JSON, *QUICK).json
    assert sum(not rule["extension"] for rule in older["rules"]) == 35


@pytest.mark.parametrize(("level", "code"), [("critical", 0), ("high", 1), ("low", 1), ("never", 0)])
def test_fail_on_sets_the_exit_code(udm, make_workspace, level, code):
    run = udm(
        "--readonly",
        make_workspace(fact("owns_kayak", "Owns a red kayak", evidence=[])).store.path,
        "--fail-on",
        level,
        *QUICK,
    )
    assert run.code == code
    assert "profile/owns_kayak" in run.out


def test_options_stand_before_or_after_the_command(udm, store):
    assert (
        udm(*JSON, *QUICK, "show", store, "profile/keeps_bees").json
        == udm("show", store, "profile/@1", *JSON, *QUICK).json
    )


def test_a_commands_own_option_may_stand_before_it(udm, store):
    assert udm("--row", "profile/keeps_bees", "--by", "show", "log", store, *JSON).json["entries"] == []


def test_the_loop_from_proposal_to_undo(udm, store, propose):
    ids = propose(
        {"op": "edit", "row": "profile/keeps_bees", "set": {"title": "Keeps two hives"}, "reason": "shorter"},
        {"op": "merge", "keep": "profile/scared_of_deep_water", "absorb": ["profile/afraid_of_deep_water"], "set": {}},
        {"op": "dismiss", "row": "schedule/pottery_class", "rule": "5.4", "reason": "as printed"},
        {"op": "delete", "row": "profile/rents_flat"},
    ).json["ids"]
    assert (
        udm("show", store, "profile/keeps_bees", *JSON, *QUICK).json["fields"]["title"]["value"] == "Keeps two beehives"
    )
    assert udm("reject", store, ids[3], *BY).code == 0
    assert udm("approve", store, "--all", *BY, *JSON, *QUICK).json == {"entry": 3, "approved": ids[:3], "left": []}

    fields = udm("show", store, "profile/keeps_bees", *JSON, *QUICK).json["fields"]
    assert (fields["title"]["provenance"]["label"], fields["title"]["provenance"]["by"]) == ("human_labeled", "Noor")
    assert fields["summary"]["provenance"]["label"] == "ml_inferred"
    audit = udm("--readonly", store, *JSON, *QUICK)
    assert (audit.code, rule_of(audit.json, "5.4")["status"], len(rule_of(audit.json, "5.4")["dismissed"])) == (
        0,
        "passed",
        1,
    )
    entry = udm("log", store, *JSON).json["entries"][-1]
    assert (entry["action"], entry["by"], entry["channel"]) == ("bulk", "Noor", "script")
    edit = entry["changes"][0]
    assert (edit["row"], edit["before"]["title"], edit["after"]["title"]) == (
        "profile/keeps_bees",
        "Keeps two beehives",
        "Keeps two hives",
    )
    assert "- title: Keeps two beehives" in udm("log", store, "--row", "profile/keeps_bees").out

    assert udm("undo", store, *BY, *JSON).json == {"entry": 4, "undoes": 3}
    assert udm("--readonly", store, *JSON, *QUICK).json["rows"]["profile"] == 4
    assert udm("log", store, "--verify").code == 0


def test_approving_all_leaves_a_stale_proposal_and_says_so(udm, store, propose):
    first, second = propose(
        *({"op": "edit", "row": "profile/keeps_bees", "set": {"title": each}} for each in ("Has bees", "Has hives"))
    ).json["ids"]
    udm("approve", store, first, *BY, *QUICK)
    run = udm("approve", store, "--all", *BY, *QUICK)
    assert (run.code, f"Left proposal {second} (stale" in run.err) == (0, True)
    assert udm("approve", store, second, *BY, *QUICK).code == 2


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"op": "paint"}, '"op" is one of'),
        ({"op": "edit", "row": "profile/nobody", "set": {"title": "x"}}, "There is no row profile/nobody"),
        ({"op": "edit", "row": "profile/keeps_bees"}, '"set" is missing'),
        ({"op": "edit", "row": "profile/keeps_bees", "set": {"titel": "x"}}, "titel: is not a column"),
        ({"op": "edit", "row": "profile/keeps_bees", "set": {"title": "a ‹masked› b"}}, "never saved"),
        ({"op": "add", "table": "profile", "set": {"key": "keeps_bees", "title": "x"}}, "already has a row"),
        ({"op": "move", "row": "profile/keeps_bees", "to": "attic"}, "There is no table"),
        ({"op": "dismiss", "row": "profile/keeps_bees", "rule": "11.9", "reason": "x"}, "There is no rule 11.9"),
        ({"op": "dismiss", "row": "profile/keeps_bees", "rule": "3.1"}, "reason: must not be empty"),
    ],
)
def test_a_bad_change_is_named_and_none_is_kept(store, propose, change, cause):
    before = store.read_bytes()
    run = propose({"op": "confirm", "row": "profile/keeps_bees"}, change)
    assert (run.code, run.out, run.err.count("\n")) == (2, "", 1)
    assert "change 2" in run.err
    assert cause in run.err
    assert store.read_bytes() == before


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["--readonly", "missing.db"], "missing.db"),
        (["--readonly", "notes.txt"], "notes.txt"),
        (["show", "STORE", "profile/nobody"], "There is no row"),
        (["show", "STORE", "keeps_bees"], "TABLE/KEY"),
        (["propose", "STORE", "notes.txt"], "not valid JSON"),
        (["propose", "STORE", "missing.json"], "missing.json"),
        (["approve", "STORE", "7", "--by", "Noor"], "There is no proposal 7"),
        (["approve", "STORE", "--by", "Noor"], "--all"),
        (["approve", "STORE", "--all"], "--by"),
        (["undo", "STORE", "--by", "Noor"], "no decision to undo"),
        (["undo", "STORE", "--by", "Noor", "--readonly"], "--readonly"),
        (["import", "new.db", "notes.txt", "--readonly"], "--readonly"),
        (["--readonly", "STORE", "--now", "soon"], "--now must be a time"),
        (["--readonly", "STORE", "--timezone", "Mars/Base"], "--timezone must be a zone"),
        (["--readonly", "STORE", "--baseline", "notes.txt"], "notes.txt"),
        (["--readonly", "STORE", "--colour"], "--colour"),
        (["improt"], "Did you mean import?"),
        (["rules", "12.1"], "There is no rule"),
        ([], "--demo"),
    ],
)
def test_bad_input_gets_one_message_and_changes_nothing(udm, store, monkeypatch, args, cause):
    monkeypatch.chdir(store.parent)
    (store.parent / "notes.txt").write_text("neither a database nor JSON")
    before = {path: path.read_bytes() for path in store.parent.iterdir()}
    run = udm(*(store if arg == "STORE" else arg for arg in args))
    assert (run.code, run.out, run.err.count("\n")) == (2, "", 1)
    assert cause in run.err
    assert {path: path.read_bytes() for path in store.parent.iterdir()} == before


def test_a_shared_key_is_refused_naming_the_ids(udm, make_workspace):
    path = make_workspace(fact("twin", "Has a twin"), fact("twin", "Owns a kayak")).store.path
    assert "profile/@1, profile/@2" in udm("show", path, "profile/twin").err
    assert udm("show", path, "profile/@2", *JSON, *QUICK).json["fields"]["title"]["value"] == "Owns a kayak"


def test_output_is_masked_and_never_acts_on_the_terminal(udm, make_workspace):
    path = make_workspace(fact("odd", "a\x1b[2J\x9bb\nforged line", SHOP[1]["summary"])).store.path
    text, data = udm("show", path, "profile/odd", *QUICK), udm("show", path, "profile/odd", *JSON, *QUICK)
    assert not re.search(f"[\x1b\x9b]|{SECRET}|^forged", text.out + data.out, re.MULTILINE)
    assert data.json["fields"]["title"]["value"] == "a\x1b[2J\x9bb\nforged line"
    assert SECRET in udm("show", path, "profile/odd", "--unmask", *QUICK).out


def test_rules_are_listed_and_explained(udm):
    assert len(udm("rules", *JSON).json["rules"]) == 44 + 13 + 11
    explained = udm("rules", "x2").out
    assert all(part in explained for part in ("our extension", "Bad:", "Good:", "Fix:"))


def test_help_version_and_completion(udm, monkeypatch):
    assert re.fullmatch(r"udm-tui \d+\.\d+\.\d+\n", udm("--version").out)
    listing = udm("--help").out
    for name in COMMANDS:
        assert f"  {name} " in listing
        assert "--readonly" in udm(name, "--help").out
    assert "_UDM_TUI_COMPLETE" in udm("completion", "zsh").out


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("ap", "approve"),
        ("--read", "--readonly"),
        ("log a.db --ver", "--verify"),
        ("--models s", "small"),
        ("mem", "file,"),
    ],
)
def test_the_shell_is_offered_commands_options_and_files(udm, monkeypatch, capsys, typed, offered):
    monkeypatch.setenv("_UDM_TUI_COMPLETE", "bash_complete")
    monkeypatch.setenv("COMP_WORDS", f"udm-tui {typed}")
    monkeypatch.setenv("COMP_CWORD", str(len(typed.split())))
    with pytest.raises(SystemExit):
        udm()
    assert offered in capsys.readouterr().out


def test_the_demo_is_audited_when_piped(udm):
    run = udm("--demo", "--models", "none")
    assert (run.code, "invented" in run.err, "wrong speaker" in run.out.lower()) == (1, True, True)
