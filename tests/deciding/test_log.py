"""What the log shows, to whom, and what it must hold."""

import json

import pytest

from tests.support import profile

BEES = profile("keeps_bees", "Keeps bees to calm her panic attacks")
TO_TEAM = {"op": "scope", "row": "profile/keeps_bees", "visibility": "team"}
DELETE = {"op": "delete", "row": "profile/keeps_bees"}
VIEWS = [
    ("log",),
    ("log", "--format", "json"),
    ("log", "--format", "events"),
    ("log", "--row", "profile/keeps_bees"),
    ("pack", "profile/keeps_bees"),
    ("pack", "profile/keeps_bees", "--format", "json"),
]


def edit(title, **more):
    return {"op": "edit", "row": "profile/keeps_bees", "set": {"title": title}, **more}


@pytest.mark.parametrize("view", VIEWS)
@pytest.mark.parametrize("at_once", [False, True])
def test_nothing_written_while_a_row_was_private_is_shown_to_the_team(shell_on, view, at_once):
    shell = shell_on(BEES)
    shell.decide({"op": "dismiss", "row": "profile/keeps_bees", "rule": "7.1", "reason": "panic is no tag"})
    steps = [edit("Keeps bees", reason="the panic is private"), TO_TEAM]
    for changes in [steps] if at_once else [[step] for step in steps]:
        shell.decide(*changes)
    shell("undo", 2)
    shell.decide(edit("Keeps two hives"))
    shown = shell(*view, "--scope", "team").out
    assert "Keeps two hives" in shown
    assert "panic" not in shown
    assert "panic attacks" in shell(*view).out


@pytest.mark.parametrize("view", VIEWS[:4])
def test_a_row_that_was_made_private_stays_withheld_once_it_is_deleted(shell_on, view):
    shell = shell_on(BEES)
    for change in (TO_TEAM, edit("Keeps two hives"), TO_TEAM | {"visibility": "private"}, DELETE):
        shell.decide(change)
    assert "hives" not in shell(*view, "--scope", "team").out
    assert "hives" in shell(*view).out


@pytest.mark.parametrize("address", ["profile/keeps_bees", "profile/@1"])
@pytest.mark.parametrize(
    "change",
    [
        DELETE,
        {"op": "edit", "row": "profile/keeps_bees", "set": {"key": "has_hives"}},
        {"op": "move", "row": "profile/keeps_bees", "to": "schedule"},
        {"op": "merge", "keep": "profile/apiary", "absorb": ["profile/keeps_bees"]},
    ],
)
def test_a_row_has_a_history_under_a_name_that_it_no_longer_has(shell_on, address, change):
    shell = shell_on(BEES, profile("apiary", "Has an apiary"))
    shell.decide(change)
    assert [entry["action"] for entry in shell.json("log", "--row", address)["entries"]] == [change["op"]]
    assert shell("log", "--row", address, "--scope", "team").code == 2
    assert shell("log", "--row", "history/keeps_bees").code == 2


def test_a_row_without_a_history_does_not_make_the_log_look_empty(shell_on):
    assert shell_on(BEES)("log", "--row", "profile/keeps_bees").out == "The log has no entry about this row.\n"


def test_recall_checks_are_logged_without_their_text(shell_on, tmp_path):
    shell = shell_on(BEES)
    shell.decide(edit("Keeps two hives"))
    (tmp_path / "checks.json").write_text(json.dumps([{"question": "What is her pastime?", "facts": ["hives"]}]))
    shell("recall", tmp_path / "checks.json", "--save")
    shell("recall", "--remove", 1)
    entries = shell.json("log")["entries"][2:]
    assert [(each["action"], each["by"]) for each in entries] == [("pin", "Noor"), ("unpin", "Noor")]
    assert "pastime" not in shell("log", "--format", "json").out
    assert shell("log", "--verify").code == 0
    assert shell.json("undo")["undoes"] == 2
