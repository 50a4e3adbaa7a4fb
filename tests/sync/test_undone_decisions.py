import sqlite3
from contextlib import closing

import pytest

from store.ledger.changes import Add, Delete, Distinct, Edit, Merge
from store.ledger.undo import undo
from store.model.provenance import Label
from store.model.tables import Table
from tests.support import NOOR, cite, decide, history, profile
from tests.sync.helpers import id_of, pull, push, settle, take

QUOTE = cite("I finally bought a van for the hives")
VAN, TOWN = profile("owns_a_van", "Owns a white van", evidence=[QUOTE]), profile("home_town", "Grew up in Porto")


def findings(workspace):
    workspace.audit.run(only=["X3"])
    assert workspace.findings.summary().rules["X3"].reason is None
    return workspace.audit.findings.of_rule("X3", dismissed=False)


def flagged(workspace):
    return sorted((finding.row.key, finding.flag.field) for finding in findings(workspace))


@pytest.fixture
def workspace(make_workspace):
    """With `owns_a_van` deleted, and the audit following."""
    workspace = make_workspace()
    take(workspace, VAN, TOWN, profile("van_too", "Owns a white van", evidence=[QUOTE]))
    findings(workspace)
    decide(workspace, Delete(id_of(workspace, "profile/owns_a_van")))
    return workspace


def test_field_case_7_the_assistant_undoes_the_human(synced, database):
    workspace = synced(VAN, TOWN)
    town = id_of(workspace, "profile/home_town")
    decide(workspace, Delete(id_of(workspace, "profile/owns_a_van")), Edit(town, {"title": "Grew up in Braga"}))
    push(workspace, database)
    database.insert(profile("has_van", "Has a vehicle", evidence=[QUOTE]))
    database.execute("UPDATE {profile} SET title = 'Grew up in Porto' WHERE key = 'home_town'")
    assert not pull(workspace, database).clashes
    assert flagged(workspace) == [("has_van", None), ("home_town", "title")]
    assert workspace.find("profile/home_town").provenance("title").label is Label.ML_INFERRED

    decide(workspace, *(change for finding in findings(workspace) for change in finding.changes))
    assert flagged(workspace) == []
    push(workspace, database)
    assert database.execute("SELECT key, title FROM {profile}") == [("home_town", "Grew up in Braga")]
    database.insert(VAN)
    pull(workspace, database)
    assert [(each.row.key, each.flag.certainty) for each in findings(workspace)] == [("owns_a_van", "certain")]


def test_field_case_6_a_decision_outlasts_pulls_until_the_content_changes(synced, database):
    workspace = synced(profile("viola", "Plays viola"), profile("violin", "Plays violin"))
    decide(workspace, Distinct(tuple(row.id for row in workspace.rows())))

    def holds():
        pull(workspace, database)
        [decision] = workspace.store.memory.decisions.values()
        return decision.digests == tuple(workspace.store.memory.rows[row].content_digest for row in decision.rows)

    assert holds()
    database.execute("UPDATE {profile} SET tags = '{music}'")
    assert holds()
    database.execute("UPDATE {profile} SET title = 'Plays violin weekly' WHERE key = 'violin'")
    assert not holds()


@pytest.mark.parametrize(
    ("row", "is_back"),
    [
        (profile("a", "Drives", evidence=[cite("i finally bought a van, for the hives!", line=9)]), True),
        (profile("a", "The van she owns is white"), True),
        (profile("Owns-A-Van", "Something else"), True),
        (profile("a", "Owns a white cat"), False),
        (profile("a", "No longer owns a white van"), False),
        (profile("a", "Likes tea"), False),
    ],
)
def test_only_a_later_row_like_the_removed_one_is_flagged(workspace, row, is_back):
    take(workspace, row)
    assert flagged(workspace) == [(row[1]["key"], None)] * is_back


def test_survivors_restored_rows_and_rows_typed_in_are_not_flagged(workspace):
    undo(workspace.store, NOOR)
    decide(workspace, Merge(id_of(workspace, "profile/van_too"), (id_of(workspace, "profile/owns_a_van"),)))
    take(workspace, profile("tea", "Likes tea"), profile("van_too", "Owns a white van", "Changed", evidence=[QUOTE]))
    decide(workspace, Add(Table.PROFILE, VAN[1]))
    assert flagged(workspace) == []


def test_undoing_the_removal_clears_the_finding(workspace):
    take(workspace, profile("has_van", "Has a van", evidence=[QUOTE]))
    assert flagged(workspace) == [("has_van", None)]
    undo(workspace.store, NOOR)
    assert flagged(workspace) == []


def test_the_same_event_on_another_day_and_another_owners_row_are_not_returns(make_workspace):
    workspace = make_workspace()
    first = history("p1", "Pottery class", "2027-03-01T18:00:00+00:00", "2027-03-01T19:00:00+00:00")
    decide(workspace, *(Delete(row.id) for row in take(workspace, first, profile("a", "Swims", user_id="noor")).added))
    later = history("p2", "Pottery class", "2027-03-08T18:00:00+00:00", "2027-03-08T19:00:00+00:00")
    take(workspace, later, profile("b", "Swims", user_id="ines"))
    assert flagged(workspace) == []


def test_writes_straight_into_the_store_are_noticed(workspace):
    decide(workspace, Edit(id_of(workspace, "profile/home_town"), {"title": "Grew up in Braga"}))
    with closing(sqlite3.connect(workspace.store.path)) as sqlite, sqlite:
        sqlite.execute(f"INSERT INTO {Table.PROFILE.full_name} (key, title) VALUES ('owns_a_van', 'Owns a van')")
        sqlite.execute(f"UPDATE {Table.PROFILE.full_name} SET title = 'Porto' WHERE key = 'home_town'")
    workspace.store.refresh()
    assert flagged(workspace) == [("home_town", "title"), ("owns_a_van", None)]


def test_an_added_tag_overwrites_nothing_but_a_removed_one_coming_back_does(make_workspace):
    def source_has(*tags):
        take(workspace, profile("a", "A", tags=list(tags)), complete=True)

    workspace = make_workspace()
    source_has("wrong")
    decide(workspace, Edit(id_of(workspace, "profile/a"), {"tags": ["right"]}))
    source_has("right", "more")
    assert flagged(workspace) == []
    source_has("right", "more", "wrong")
    decide(workspace, *findings(workspace)[0].changes)
    assert (workspace.find("profile/a").tags, flagged(workspace)) == (["right", "more"], [])


def test_taking_theirs_in_a_clash_is_not_flagged(workspace):
    decide(workspace, Edit(id_of(workspace, "profile/home_town"), {"title": "Grew up in Braga"}))
    take(workspace, profile("home_town", "Grew up in Faro"), profile("owns_a_van", "Owns a red van"))
    settle(workspace, "theirs")
    assert (len(workspace.rows()), flagged(workspace)) == (3, [])


def test_the_preview_of_a_second_edit_reports_no_overwriting(make_workspace):
    workspace = make_workspace(TOWN)
    town = id_of(workspace, "profile/home_town")
    decide(workspace, Edit(town, {"title": "Grew up in Braga"}))
    assert findings(workspace) == []
    again = Edit(town, {"title": "Was raised on a farm"})
    assert [each for each in workspace.audit.effect(workspace.plan([again]).rows).caused if each.rule == "X3"] == []
    decide(workspace, again)
    assert workspace.find("profile/home_town").human_fields == ["title"]
