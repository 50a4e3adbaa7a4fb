"""A split keeps the row's evidence, provenance and scope in every part."""

import json

import pytest

from tests.support import cite, history, profile

SAID = [cite("I keep bees, and penicillin brings me out in a rash")]
BOTH = profile("two_facts", "Keeps bees and is allergic to penicillin", tags=["hobbies"], evidence=SAID)
BEES, ALLERGY = {"key": "bees", "title": "Keeps bees"}, {"key": "allergy", "title": "Has a penicillin allergy"}


def split(*parts, row="profile/two_facts"):
    return {"op": "split", "row": row, "into": list(parts or (BEES, ALLERGY))}


def labels(shell, row):
    return {name: field["provenance"]["label"] for name, field in shell.json("show", row)["fields"].items()}


def test_parts_inherit_what_they_do_not_set_and_one_undo_restores_the_row(shell_on):
    shell = shell_on(BOTH, profile("hives", "Owns two hives", "See also: two_facts"))
    shell.decide({"op": "scope", "row": "profile/two_facts", "visibility": "team", "tenant": "studio"})
    shell.propose(split(BEES, ALLERGY | {"tags": ["health"]}))
    assert "Split profile/two_facts into “Keeps bees”" in shell("inbox").out
    assert shell.json("approve", "--all")["approved"] == [2]
    assert shell.values("profile/bees") == BOTH[1] | BEES
    assert shell.values("profile/allergy", "--scope", "team") == BOTH[1] | ALLERGY | {"tags": ["health"]}
    assert shell.values("profile/hives")["summary"] == "See also: bees"
    typed = {name for name, label in labels(shell, "profile/allergy").items() if label == "human_labeled"}
    assert typed == {"key", "title", "tags"}
    assert labels(shell, "profile/bees")["tags"] == labels(shell, "profile/allergy")["evidence"] == "ml_inferred"
    assert shell.json("log")["entries"][-1]["action"] == "split"
    shell("undo")
    assert shell.values("profile/two_facts") == BOTH[1]
    assert shell("show", "profile/allergy").code == 2
    assert shell("log", "--verify").code == 0


def test_a_persons_label_on_the_tags_goes_with_them(shell_on):
    shell = shell_on(BOTH)
    shell.decide({"op": "edit", "row": "profile/two_facts", "set": {"tags": ["home"]}})
    shell.decide(split())
    assert labels(shell, "profile/allergy")["tags"] == "human_labeled"
    assert shell("log", "--verify").code == 0


def test_parts_of_an_activity_keep_its_times(shell_on):
    errands = history("errands", "Swam and saw the notary", "2027-04-01T07:00:00+01:00", "2027-04-01T09:00:00+01:00")
    shell = shell_on(errands)
    shell.decide(
        split({"description": "Swam"}, {"key": "notary", "description": "Saw the notary"}, row="history/errands")
    )
    assert shell.values("history/notary") == errands[1] | {"key": "notary", "description": "Saw the notary"}


@pytest.mark.parametrize(
    ("parts", "why"),
    [
        ([BEES], "at least two parts"),
        ([BEES, {"title": "Allergic"}], "part 2: key"),
        ([BEES, {"key": "allergy"}], "part 2: title"),
        ([BEES, BEES], "also another part's"),
        ([BEES, ALLERGY | {"key": "taken"}], "already has a row taken"),
        ([BEES, ALLERGY | {"colour": "red"}], "not a column"),
        ([BEES, "Allergic"], "into.1"),
    ],
)
def test_bad_parts_are_refused(shell_on, parts, why):
    refused = shell_on(BOTH, profile("taken", "Owns a van")).propose(split(*parts))
    assert (refused.code, why in refused.err) == (2, True), refused.err


@pytest.mark.parametrize(
    ("extra", "part", "why"),
    [
        ({"summary": "Carries an alert bracelet."}, {}, "it drops “Carries an alert bracelet.”"),
        ({"visibility": "private"}, {"visibility": "org"}, "from the scope private to org"),
        ({}, {"summary": "export SHOP_API_KEY=fake-7Qm2x9Lp4Vt8Rz1K"}, "It would put a secret in summary"),
    ],
)
def test_a_doubtful_split_is_not_approved_unread(shell_on, extra, part, why):
    shell = shell_on((BOTH[0], BOTH[1] | extra))
    shell.propose(split(BEES, ALLERGY | part))
    assert why in shell("inbox").out
    assert "7Qm2x9" not in shell("inbox", "--format", "json").out
    assert shell.json("approve", "--all")["approved"] == []


def test_another_tool_sees_an_update_and_an_addition(udm, tmp_path):
    memories, store, changes = tmp_path / "mem0.json", tmp_path / "memory.db", tmp_path / "split.json"
    memories.write_text(json.dumps({"results": [{"id": "m1", "memory": BOTH[1]["title"], "user_id": "noor"}]}))
    udm("import", store, memories, "--models", "none")
    changes.write_text(json.dumps([split(row="profile/@1")]))
    udm("propose", store, changes)
    udm("approve", store, "1", "--by", "Noor", "--models", "none")
    udm("import", store, memories, "--models", "none")
    udm("export", store, "--to", tmp_path / "out", "--format", "changes")
    written = json.loads((tmp_path / "out/changes.json").read_bytes())
    assert [(each["id"], each["text"]) for each in written["updates"]] == [("m1", "Keeps bees")]
    assert [(each["owner"], each["text"]) for each in written["additions"]] == [("noor", ALLERGY["title"])]
    assert written["deletions"] == []
