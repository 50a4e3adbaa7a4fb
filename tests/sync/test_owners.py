"""One person's purge or private text does not reach another's rows or exports."""

import json
import subprocess

import pytest

from store.ledger.changes import Add, Delete, Edit
from store.ledger.tombstones import Tombstones
from store.merge.merging import IncomingRow
from store.model.provenance import Origin
from store.model.scope import Scope
from store.purge.plan import plan_purge
from tests.store.files import purge_row, purge_secret, sql
from tests.support import NOOR, cite, decide, profile
from tests.sync.helpers import id_of, preview, pull, push, take, waiting

PEANUTS = "Is allergic to peanuts"
SAID = "I came out in a rash after the satay"


def allergy(user, key="peanuts"):
    return profile(key, PEANUTS, evidence=[cite(SAID)], user_id=user)


def memory(user):
    return IncomingRow(*profile("peanuts", PEANUTS), Origin(format="mem0", original_id=f"m-{user}", owner=user))


def owners(workspace):
    return [(row.scope.user, row.title) for row in workspace.rows()]


@pytest.fixture
def shared(database):
    """Upstream holds several users' rows, whose keys may repeat."""
    database.execute("ALTER TABLE {profile} ADD user_id text, DROP CONSTRAINT {profile}_pkey")
    return database


@pytest.mark.parametrize("row", [allergy, memory])
@pytest.mark.parametrize("first", [["ana"], ["ana", "ben"]])
def test_a_purge_keeps_out_only_its_owners_words(make_workspace, row, first):
    workspace = make_workspace()
    purge_row(workspace.store, take(workspace, *map(row, first)).added[0].id, NOOR)
    for users in (["ben"], ["ana", "ben"], ["ana"]):
        take(workspace, *map(row, users))
        assert owners(workspace) == [("ben", PEANUTS)]


def test_a_copy_that_names_no_owner_stays_out(make_workspace):
    workspace = make_workspace()
    purge_row(workspace.store, take(workspace, allergy("ana")).added[0].id, NOOR)
    assert take(workspace, allergy(None)).added == []


def test_a_tombstone_without_an_owner_holds_for_everyone(make_workspace):
    workspace = make_workspace()
    purge_row(workspace.store, take(workspace, allergy("ana")).added[0].id, NOOR)
    sql(workspace.store.path, "UPDATE udm_tombstones SET digest = substr(digest, 1, 32)")
    assert take(workspace, allergy("ana"), allergy("ben")).added == []


def test_a_purge_leaves_another_owners_deleted_row_in_the_log(make_workspace):
    workspace = make_workspace()
    ana, ben = take(workspace, allergy("ana"), allergy("ben")).added
    decide(workspace, Delete(ben.id))
    assert plan_purge(workspace.store, ana.id).items == {}
    purge_row(workspace.store, ana.id, NOOR)
    assert waiting(workspace) == [("purge", ""), ("delete", "peanuts")]


def test_another_owner_entering_the_words_lifts_no_tombstone(make_workspace):
    workspace = make_workspace()
    purge_row(workspace.store, take(workspace, allergy("ana")).added[0].id, NOOR)
    decide(workspace, Add(*profile("nuts", PEANUTS, evidence=[cite(SAID)]), scope=Scope(user="ben")))
    assert take(workspace, allergy("ana", "another_key")).added == []


def test_a_secret_is_nobodys_to_keep(make_workspace):
    workspace = make_workspace()
    [row] = take(workspace, profile("shop", "The shop password is Zebra7fish41x", user_id="ana")).added
    purge_secret(workspace.store, row.id, NOOR)
    assert "Zebra" not in Tombstones.of(workspace.store).of_owner(Scope(user="ben")).scrub("try Zebra7fish41x")


@pytest.mark.parametrize("gone_upstream", [False, True])
def test_a_push_deletes_only_the_owners_row(shared, synced, gone_upstream):
    workspace = synced(allergy("ana"))
    purge_row(workspace.store, id_of(workspace, "profile/peanuts"), NOOR)
    if gone_upstream:
        shared.execute("DELETE FROM {profile}")
    shared.insert(allergy("ben"), allergy(None, "nobodys"))
    push(workspace, shared)
    assert shared.execute("SELECT user_id, title FROM {profile} ORDER BY 1") == [("ben", PEANUTS), (None, PEANUTS)]
    pull(workspace, shared)
    assert (owners(workspace), waiting(workspace)) == ([("ben", PEANUTS)], [])


def test_an_edit_does_not_land_on_another_owners_row_with_the_same_key(shared, synced):
    workspace = synced(allergy("ana"))
    decide(workspace, Edit(id_of(workspace, "profile/peanuts"), {"title": "Was allergic as a child"}))
    shared.execute("DELETE FROM {profile}")
    shared.insert(allergy("ben"))
    assert len(push(workspace, shared).clashes) == 1
    assert shared.rows("profile")["peanuts"]["title"] == PEANUTS


def test_a_patch_deletes_only_the_owners_twin(udm, shared, synced, tmp_path):
    workspace = synced(allergy("ben"), allergy("ana"))
    decide(workspace, Delete(workspace.rows()[1].id))
    udm("export", workspace.store.path, "--to", tmp_path / "out", "--format", "sql")
    subprocess.run([shared.bin / "psql", shared.dsn, "-Xqf", tmp_path / "out" / "patch.sql"], check=True)
    assert shared.execute("SELECT user_id FROM {profile}") == [("ben",)]


def test_a_row_that_repeats_a_purged_sentence_is_named_and_left(synced, database):
    workspace = synced(profile("peanuts", PEANUTS, evidence=[cite(SAID)]))
    purge_row(workspace.store, id_of(workspace, "profile/peanuts"), NOOR)
    database.insert(menu := profile("menu", "Plans the party menu", f"Her nephew {PEANUTS.lower()}."))
    assert "profile/menu" in " ".join(push(workspace, database).notes)
    assert database.rows("profile") == {"menu": menu[1]}
    pull(workspace, database)
    decide(workspace, Edit(id_of(workspace, "profile/menu"), {"tags": ["food"]}))
    push(workspace, database)
    assert (database.rows("profile"), waiting(workspace)) == ({"menu": menu[1] | {"tags": ["food"]}}, [])


def test_a_secret_attached_to_an_option_leaves_upstream_too(synced, database):
    workspace = synced(
        profile("shop", "The password is Zebra7fish41x"), profile("till", "Runs tool -xZebra7fish41x -v")
    )
    purge_secret(workspace.store, id_of(workspace, "profile/shop"), NOOR)
    assert pull(workspace, database).entry is None
    push(workspace, database)
    assert database.rows("profile")["till"]["title"] == "Runs tool -x‹purged› -v"


def test_the_previews_name_each_row_that_they_touch(synced, database):
    keys = [f"till_{number}" for number in range(8)]
    workspace = synced(
        profile("shop", "The password is Zebra7fish41x"), *(profile(key, "Till: Zebra7fish41x") for key in keys)
    )
    plan = plan_purge(workspace.store, shop := id_of(workspace, "profile/shop"))
    assert all(f"profile/{key}" in " ".join(plan.lines(workspace.lens)) for key in keys)
    purge_row(workspace.store, shop, NOOR)
    database.insert(profile("late_copy", "Also Zebra7fish41x"), profile("again", "The password is Zebra7fish41x"))
    plan = preview(workspace, database)
    shown = "\n".join(plan.lines())
    assert all(f"profile/{key}" in shown for key in (*keys, "late_copy", "again", f"@{shop}")) and "Zebra" not in shown
    assert {"late_copy", "again"} < {change["key"] for change in plan.to_json()["changes"]}


@pytest.mark.parametrize("format", ["sql", "changes", "json", "csv"])
@pytest.mark.parametrize("then", ["kept", "deleted"])
def test_a_scoped_export_leaves_out_what_was_edited_out_while_private(udm, make_workspace, tmp_path, format, then):
    def stated(visibility):
        table, values = profile("leave", "Is off on Fridays for chemotherapy", visibility=visibility)
        return IncomingRow(table, values, Origin(record=values))

    workspace = make_workspace()
    row, shown = take(workspace, stated("private"), profile("desk", "Sits by the door", visibility="team")).added
    decide(workspace, Edit(row.id, {"title": "Is off on Fridays"}), Edit(shown.id, {"title": "Sits by the window"}))
    take(workspace, stated("team"))
    if then == "deleted":
        decide(workspace, Delete(row.id))

    def exported(*scope):
        folder = tmp_path / f"out{len(scope)}"
        done = udm("export", workspace.store.path, "--to", folder, "--format", format, *scope)
        return json.dumps([done.out, done.err, *(path.read_text() for path in folder.iterdir())])

    scoped = exported("--scope", "team")
    assert "chemotherapy" not in scoped and "by the window" in scoped
    if format in ("sql", "changes"):
        assert "Left out profile/" in scoped and "chemotherapy" in exported()
