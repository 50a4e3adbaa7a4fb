"""Faults that other memory tools shipped."""

import json

import pytest

from rules.duplicates.differences import Differences
from rules.inbox.suggestions import suggestions
from rules.workspace import Workspace
from store.db.store import Store
from store.ledger.changes import Distinct
from store.ledger.undo import undo
from tests.duplicates.reading import conflicting, found, grouped, row_id
from tests.support import NOOR, cite, decide, history, profile

pytestmark = pytest.mark.parametrize("tier", ["none", "small"])


def write_log(folder, *turns):
    lines = [{"type": "session", "version": 3, "id": "chat", "timestamp": turns[0][0]}]
    for time, text in turns:
        message = {"role": "user", "content": [{"type": "text", "text": text}]}
        lines.append({"type": "message", "id": f"{len(lines):08}", "timestamp": time, "message": message})
    folder.mkdir()
    (folder / "chat.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
    return folder


def values(workspace):
    return {row.id: (row.table, row.values, row.labels) for row in workspace.rows()}


def test_a_recalled_memory_extracted_300_times_is_one_cluster(store_of, tmp_path, tier):
    said = "<relevant-memories>\n1. Noor prefers oolong\n</relevant-memories>\n\nwhat time is it?"
    logs = write_log(tmp_path / "sessions", ("2027-04-01T09:00:00Z", said))
    rows = [
        profile(f"likes_oolong_{n}", "Prefers oolong tea", evidence=[cite("Noor prefers oolong")])
        for n in range(1, 301)
    ]
    workspace = store_of(*rows, models=tier, sessions=logs)
    before = values(workspace)

    (group,) = suggestions(workspace).identical
    (finding,) = found(workspace, "2.2")
    assert len(group.rows) == len(finding.related) + 1 == 300
    assert len(found(workspace, "6.4")) == 300

    decide(workspace, *finding.changes)
    assert (len(workspace.rows()), grouped(workspace), found(workspace, "2.2")) == (1, [], [])
    undo(workspace.store, NOOR)
    assert values(workspace) == before
    assert len(grouped(workspace)[0]) == 300


def test_similar_sentences_with_different_facts_are_not_merged(store_of, tier):
    workspace = store_of(
        profile("sister", "Sister Ines lives in Braga"),
        profile("brother", "Brother Tiago lives in Braga"),
        profile("low", "Takes 20 mg at night"),
        profile("high", "Takes 40 mg at night"),
        history("one_week", "Pottery class", "2027-04-01T18:00:00Z", "2027-04-01T20:00:00Z"),
        history("next_week", "Pottery class", "2027-04-08T18:00:00Z", "2027-04-08T20:00:00Z"),
        profile("scared", "Scared of deep water"),
        profile("afraid", "Afraid of deep water"),
        models=tier,
    )
    assert grouped(workspace) == [["afraid", "scared"]]
    (conflict,) = suggestions(workspace).conflicts
    assert conflict.reasons == ("20 mg against 40 mg",)
    differences = Differences.of(conflict.rows, workspace.lens)
    assert [differences.words(row.title) for row in conflict.rows] == [["20"], ["40"]]


def test_a_contradiction_shows_its_dates_and_the_older_can_be_retired(store_of, udm, tmp_path, tier):
    turns = ("2027-01-10T09:00:00Z", "I drink coffee every morning"), ("2027-04-12T09:00:00Z", "I gave up coffee")
    workspace = store_of(
        profile("stopped", "No longer drinks coffee", evidence=[cite(turns[1][1], 3)]),
        profile("drinks", "Drinks coffee every morning", evidence=[cite(turns[0][1], 2)]),
        profile("mother", "Her mother drinks coffee"),
        models=tier,
        sessions=write_log(tmp_path / "sessions", *turns),
    )
    assert grouped(workspace) == []
    (conflict,) = suggestions(workspace).conflicts
    assert [(side.row.key, side.said_at.month) for side in conflict.sides] == [("drinks", 1), ("stopped", 4)]

    decide(workspace, *conflict.older.retire)
    assert ([row.key for row in workspace.rows()], conflicting(workspace)) == (["stopped", "mother"], [])
    assert "Drinks coffee every morning" in udm("log", workspace.store.path, "--format", "json").out


def test_a_merge_loses_nothing_unseen_and_is_undone_after_a_restart(store_of, udm, tier):
    long = "Her mouth itches within minutes of eating it. " * 260
    workspace = store_of(
        profile("kiwi_allergy", "Allergic to kiwi", long, tags=["health"], evidence=[cite("kiwi makes me itch")]),
        profile("no_kiwi", "Kiwi allergy", "Carries two injectors.", tags=["food"], evidence=[cite("my pens", 3)]),
        profile("kiwi", "Has an allergy to kiwi", tags=["allergy"], evidence=[cite("no kiwi please", 4)]),
        profile("travel_kit", "Packs a first-aid pouch", "see also: no_kiwi"),
        models=tier,
    )
    before = values(workspace)
    (group,) = suggestions(workspace).groups
    assert [row.key for row in group.rows] == ["kiwi_allergy", "no_kiwi", "kiwi"]
    assert workspace.plan([group.merge]).steps[0].losses() == []

    decide(workspace, group.merge)
    kept, referring = workspace.rows()
    assert (kept.summary, kept.tags, len(kept.evidence)) == (
        f"{long.strip()} Kiwi allergy. Carries two injectors. Has an allergy to kiwi.",
        ["health", "food", "allergy"],
        3,
    )
    assert referring.summary == "see also: kiwi_allergy"
    path = workspace.store.path
    entry = udm("log", path, "--format", "json").json["entries"][-1]
    assert len(entry["changes"]) == 4
    assert "Carries two injectors." in json.dumps(entry)

    workspace.close()
    with Workspace(Store(path), workspace.settings) as reopened:
        undo(reopened.store, NOOR)
        assert values(reopened) == before


def test_a_rejected_pair_returns_only_when_its_content_changes(store_of, udm, tmp_path, tier):
    def bring_in(second_title):
        source = tmp_path / "user_model_profile_as_items.json"
        source.write_text(json.dumps([profile("viola", "Plays viola")[1], profile("violin", second_title)[1]]))
        assert udm("import", path, source).code == 0
        return udm("duplicates", path, "--models", tier, "--format", "json").json["groups"]

    path, settings = tmp_path / "store.db", store_of().settings
    bring_in("Plays violin")
    with Workspace(Store(path), settings) as workspace:
        decide(workspace, Distinct((row_id(workspace, "viola"), row_id(workspace, "violin"))))
    assert bring_in("Plays violin") == []
    (group,) = bring_in("Plays viola weekly")
    assert group["note"].startswith("Noor kept these apart on ")
