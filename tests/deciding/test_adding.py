"""A row that is added here: its scope and its labels."""

import sqlite3
from contextlib import closing

import pytest

ADD = {"op": "add", "table": "schedule", "set": {"key": "no_calls", "title": "No calls before nine"}}


@pytest.mark.parametrize("scope", [("--user", "ana"), ("--scope", "team"), ("--tenant", "acme", "--scope", "org")])
def test_an_add_belongs_to_the_scope_in_which_it_was_proposed(shell_on, scope):
    shell = shell_on()
    shell.propose(ADD, options=scope)
    assert len(shell.json("inbox", *scope)["proposals"]) == 1
    assert shell.json("inbox", "--user", "rui")["proposals"] == []
    shell("approve", 1)
    assert shell("show", "schedule/no_calls", *scope).code == 0


def test_a_store_wide_dismissal_is_refused_under_a_scope_whose_inbox_could_not_show_it(shell_on):
    refused = shell_on().propose({"op": "dismiss", "rule": "10.1", "reason": "fine"}, options=("--user", "ana"))
    assert (refused.code, "without a scope" in refused.err) == (2, True)


def test_a_field_that_was_left_empty_is_no_machine_s_until_one_fills_it(shell_on):
    shell = shell_on()
    shell.decide(ADD)

    def labels():
        return {
            name: each["provenance"]["label"]
            for name, each in shell.json("show", "schedule/no_calls")["fields"].items()
        }

    assert set(labels().values()) == {"human_labeled"}
    with closing(sqlite3.connect(shell.path)) as outside, outside:
        outside.execute("UPDATE user_model_scheduling_constraints_and_preferences SET summary = 'She sleeps late.'")
    assert labels()["summary"] == "ml_inferred"
    assert shell.findings("X3") == []


def test_a_row_that_is_moved_to_the_schedule_without_its_day_is_a_finding(shell_on):
    shell = shell_on()
    shell.decide({"op": "add", "table": "profile", "set": {"key": "smear", "title": "Smear test on 12 January"}})
    shell.decide({"op": "move", "row": "profile/smear", "to": "schedule"})
    assert [(each["field"], each["fixable"]) for each in shell.findings("5.1")] == [("starts_at", True)]
