"""Rules X7, X8 and X13 on small stores, with the real models. All of the data is invented."""

import json

import pytest

from rules.inbox.suggestions import resembling, suggestions
from store.formats.importing import import_paths
from store.model.rows import Row
from tests.conflicts.stores import write_log
from tests.support import NOOR, decide, history, profile, schedule

RULES = ("X6", "X7", "X8", "X13", "2.2", "6.1", "6.6", "8.2")


def findings(workspace, rules=RULES):
    workspace.audit.run(only=rules)
    return {(rule, each.row.key): each for rule in rules for each in workspace.findings.of_rule(rule)}


@pytest.fixture
def logs(tmp_path):
    return tmp_path / "sessions"


def test_later_turns_overturn_rows_and_the_fixes_clear_them(make_workspace, logs):
    said = (
        "I own a scooter",
        "I own a piano",
        "massage on 13 May, 5 to 6 pm",
        "I have a haircut on 20 May at 10am",
        "my rent is 700",
    )
    scooter, piano, massage, haircut, rent = write_log(logs, "march", "2027-03-03", *said)
    later = ("Remember the scooter? Sold it.", "sold the old sofa", "I moved the massage from 13 May to 18 May at 4pm.")
    write_log(logs, "april", "2027-04-22", *later, "The haircut is cancelled.", "The rent has gone up to 760.")
    workspace = make_workspace(
        profile("scooter", "Owns a scooter", evidence=scooter),
        profile("piano", "Owns a piano", evidence=piano),
        profile("rent", "Rent is 700", evidence=rent),
        schedule(
            "massage",
            "Massage",
            starts_at="2027-05-13T17:00:00+01:00",
            ends_at="2027-05-13T18:00:00+01:00",
            evidence=massage,
        ),
        schedule("haircut", "Haircut", starts_at="2027-05-20T10:00:00+01:00", evidence=haircut),
        models="small",
        sessions=logs,
    )
    found = findings(workspace)
    assert set(found) == {("X7", key) for key in ("scooter", "massage", "haircut", "rent")}
    assert all(day in found["X7", "scooter"].message for day in ("3 Mar 2027", "22 Apr 2027", "Sold it"))

    decide(workspace, *(change for each in found.values() for change in each.changes))
    rows = {row.key: row for row in workspace.store.memory.stream()}
    assert set(rows) == {"piano", "rent", "massage"}
    assert rows["rent"].title == "Rent is 760"
    assert [rows["massage"].text(each)[:16] for each in ("starts_at", "ends_at")] == [
        "2027-05-18T16:00",
        "2027-05-18T17:00",
    ]
    assert findings(workspace) == {}


def test_two_rows_give_one_finding(make_workspace, logs):
    coffee, dose = write_log(logs, "january", "2027-01-12", "I drink coffee every morning", "I take 20 mg at night")
    said = ("I no longer drink coffee", "I take 40 mg at night now", "my mother drinks coffee")
    no_coffee, new_dose, mother = write_log(logs, "april", "2027-04-22", *said)
    workspace = make_workspace(
        profile("coffee", "Drinks coffee every morning", evidence=coffee),
        profile("no_coffee", "No longer drinks coffee", evidence=no_coffee),
        profile("mother", "Her mother drinks coffee", evidence=mother),
        profile("dose", "Takes 20 mg at night", evidence=dose),
        profile("new_dose", "Takes 40 mg at night", evidence=new_dose),
        models="small",
        sessions=logs,
    )
    found = findings(workspace)
    assert {place: [row.key for row in each.related] for place, each in found.items()} == {
        ("X7", "coffee"): ["no_coffee"],
        ("X8", "dose"): ["new_dose"],
    }
    decide(workspace, *(each.keep_both for each in suggestions(workspace).conflicts))
    assert findings(workspace) == {}


def test_reworded_conflicts_are_findings_and_suggestions(make_workspace):
    titles = ("Grew up in California", "Grew up in North Dakota", "Is divorced", "Has a husband", "Likes to garden")
    titles += ("Loves to cook", "Has a cat", "Has a dog", "Is vegetarian")
    workspace = make_workspace(*(profile(title, title) for title in titles), models="small")
    assert set(findings(workspace, ["X7", "X8"])) == {("X8", "Grew up in California"), ("X8", "Is divorced")}
    sure = [each for each in suggestions(workspace).conflicts if not each.is_doubtful]
    assert [each.provenance.label for each in sure] == ["ml_inferred"] * 2
    (match,) = resembling(workspace, Row(0, *profile("new", "Eats steak every Sunday")))
    assert (match.row.key, match.verdict.kind) == ("Is vegetarian", "conflict")


def test_a_parent_in_law_is_no_child(make_workspace):
    rows = profile("lodger", "Mother-in-law lives with her"), profile("childless", "Has no children")
    assert findings(make_workspace(*rows, models="small"), ["X7", "X8"]) == {}


def test_an_idiom_overturns_a_row(make_workspace, logs):
    (cited,) = write_log(logs, "march", "2027-03-03", "I take pottery classes")
    write_log(logs, "april", "2027-04-22", "I've packed in the pottery classes")
    workspace = make_workspace(profile("clay", "Takes pottery classes", evidence=cited), sessions=logs, models="small")
    assert set(findings(workspace)) == {("X7", "clay")}


def test_a_history_row_overturns_a_profile_row(make_workspace):
    sale = history("sale", "Sold the kayak to a neighbour", "2027-04-02T10:00:00Z", "2027-04-02T11:00:00Z")
    workspace = make_workspace(profile("kayak", "Owns a kayak"), sale, models="small")
    assert [row.key for row in findings(workspace, ["X7", "X8"])["X7", "kayak"].related] == ["sale"]


def test_a_conversation_imported_later_is_heard(make_workspace, logs, tmp_path):
    (scooter,) = write_log(logs, "march", "2027-03-03", "I own a scooter")
    workspace = make_workspace(profile("scooter", "Owns a scooter", evidence=scooter), sessions=logs)
    assert findings(workspace) == {}
    write_log(tmp_path / "new", "april", "2027-04-22", "I sold the scooter")
    import_paths(workspace.store, [tmp_path / "new" / "april.jsonl"], NOOR)
    assert set(findings(workspace)) == {("X7", "scooter")}


def test_a_ticked_checkbox_overturns_an_open_one(make_workspace, tmp_path):
    notes = tmp_path / "workspace" / "memory"
    notes.mkdir(parents=True)
    (notes.parent / "MEMORY.md").write_text("- Keeps bees\n")
    (notes / "2027-04-20.md").write_text("- [ ] Order the paint\n- [x] Water the ferns\n")
    (notes / "2027-04-21.md").write_text("- [x] Order the paint\n- [ ] Water the ferns\n")
    workspace = make_workspace()
    import_paths(workspace.store, [notes.parent], NOOR)
    (found,) = findings(workspace, ["X7", "X8"]).values()
    assert (found.rule, found.row.context.ticked, found.row.context.date) == ("X7", False, "2027-04-20")
    assert "paint" in found.row.title


def test_another_tools_memories_get_their_sources(make_workspace, logs, tmp_path):
    said = ("What a day. Prawns make my throat swell, I'm allergic to all shellfish.", "my lodger has eczema")
    write_log(logs, "march", "2027-03-03", *said, "I have a rowing machine", "I got rid of the rowing machine")
    texts = ("Has a shellfish allergy", "Has eczema", "Plays the oboe", "Has a rowing machine")
    memories = [{"id": str(n), "memory": text, "user_id": "noor", "hash": str(n)} for n, text in enumerate(texts)]
    (tmp_path / "mem0.json").write_text(json.dumps({"results": memories}))
    workspace = make_workspace(models="small", sessions=logs)
    import_paths(workspace.store, [tmp_path / "mem0.json"], NOOR)
    found = {(rule, each.row.title): each for (rule, _), each in findings(workspace).items()}
    assert set(found) == {*(("X13", text) for text in texts if "oboe" not in text), ("X7", texts[3])}
    assert "my lodger" in found["X13", "Has eczema"].message
    assert not found["X13", "Has eczema"].is_fixable
    (unheard,) = workspace.findings.of_rule("X13", doubtful=True)
    assert "No turn in the logs supports it" in unheard.message

    decide(workspace, *found["X13", texts[0]].changes)
    row = workspace.store.memory.rows[found["X13", texts[0]].row.id]
    assert row.evidence[-1]["source"].endswith("march.jsonl#L2")
    assert not {rule for rule, key in findings(workspace, [*RULES, "6.4"]) if key == row.key}
