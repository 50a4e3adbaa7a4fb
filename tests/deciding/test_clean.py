"""Clean: it causes no finding, returns nothing that was deleted, drops no text and crosses no scope."""

import pytest

from tests.deciding.conftest import Shell
from tests.inbox.support import factoid, take, write_log
from tests.support import cite, profile

VAN = profile("owns_a_van", "Owns a blue camper van", tags=["transport"], evidence=[cite("I own a blue camper van")])
CELLO = profile("plays_cello", "Plays the cello", tags=["music"], evidence=[cite("I play the cello")])
VIOLA = profile("owns_a_viola", "Owns an old viola", tags=["music"], evidence=[cite("I own an old viola")])


def add(row, **values):
    return {"op": "add", "table": "profile", "set": row[1] | values}


def why_left(shell, *options):
    """For each proposal, why `approve --all` leaves it, or None. The inbox must agree."""
    clean = {each["id"]: each["clean"] for each in shell.json("inbox", *options)["proposals"]}
    result = shell.json("approve", "--all", *options)
    assert result["approved"] == [number for number in clean if clean[number]]
    return [next((each["reason"] for each in result["left"] if each["id"] == number), None) for number in clean]


def test_a_proposal_that_would_break_a_rule_is_left_and_can_be_approved_by_id(shell_on):
    shell = shell_on(VAN, CELLO)
    shell.propose(add(VIOLA, key="item_9", title="Thing", tags=["misc"], evidence=[]), add(VIOLA))
    assert "1 clean, 1 to look at" in shell("inbox").out
    junk, sound = why_left(shell)
    assert (junk.startswith("would break"), sound) == (True, None)
    assert shell("approve", 1).code == 0


def test_of_two_proposals_that_cause_a_finding_only_together_the_first_is_clean(shell_on):
    shell = shell_on(VAN, CELLO)
    shell.propose(add(VIOLA), add(VIOLA, key="has_a_viola"))
    assert why_left(shell) == [None, "would break 2.2"]


@pytest.mark.parametrize(
    "change",
    [
        add(VAN),
        add(VAN, key="has_camper_van", evidence=[cite("my blue camper van is outside")]),
        {"op": "edit", "row": "profile/plays_cello", "set": {name: VAN[1][name] for name in ("title", "evidence")}},
    ],
)
def test_what_a_person_deleted_does_not_come_back_unread(shell_on, change):
    shell = shell_on(VAN, CELLO, VIOLA)
    shell.decide({"op": "delete", "row": "profile/owns_a_van"})
    shell.propose(change)
    assert "which Noor removed" in why_left(shell)[0]


def test_nor_does_it_as_a_factoid_or_after_a_purge(make_workspace, udm):
    workspace = make_workspace(VAN, CELLO, VIOLA, nickname="Noor")
    shell = Shell(udm, workspace.store.path)
    shell.decide({"op": "delete", "row": "profile/owns_a_van"})
    shell("purge", "profile/owns_a_viola", "--yes")
    take(workspace, factoid("Noor owns a blue camper van."))
    shell.propose(add(VIOLA))
    deleted, purged = why_left(shell, "--nickname", "Noor")
    assert "which Noor removed" in deleted
    assert "purged" in purged


@pytest.mark.parametrize(
    ("scope", "is_clean"),
    [
        ({"visibility": "org", "user": "ana"}, False),
        ({"visibility": "team", "user": "rui"}, False),
        ({"visibility": "team"}, False),
        ({"visibility": "private", "user": "ana"}, True),
    ],
)
def test_only_a_narrowing_of_the_scope_is_clean(shell_on, scope, is_clean):
    shell = shell_on(VAN)
    shell.decide({"op": "scope", "row": "profile/owns_a_van", "visibility": "team", "user": "ana"})
    shell.propose({"op": "scope", "row": "profile/owns_a_van", **scope})
    assert (why_left(shell) == [None]) is is_clean


def test_a_private_conversation_is_not_quoted_to_the_team_unread(shell_on, tmp_path):
    write_log(tmp_path / "sessions", ("user", "I own an old viola"))
    shell = shell_on(VAN, CELLO)
    shell.propose(add(VIOLA), options=("--scope", "team"))
    assert "not open to the scope team" in why_left(shell, "--sessions", tmp_path / "sessions")[0]


def test_clean_factoids_leave_no_finding_on_their_rows(make_workspace, udm):
    workspace = make_workspace()
    take(workspace, factoid("Noor swims every Tuesday."), factoid("Noor keeps bees.", messageId="m3"))
    shell = Shell(udm, workspace.store.path)
    assert why_left(shell) == [None, None]
    assert [each for rule in shell.json("--readonly")["rules"] for each in rule["findings"] if each["key"]] == []
