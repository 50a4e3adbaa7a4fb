import pytest

from store.ledger.changes import Add, Delete, Edit
from store.merge.clashes import clashes
from store.merge.merging import IncomingRow
from store.merge.unpushed import unpushed
from store.model.provenance import Origin
from store.model.tables import Table
from tests.store.files import purge_row, purge_secret
from tests.support import NOOR, cite, decide, profile
from tests.sync.helpers import id_of, preview, pull, push, take, titles, waiting

SECRET = "fake-7Qm2x9Lp4Vt8Rz1K"
SHOP = profile("shop", "Runs a honey shop", evidence=[cite(f"export SHOP_API_KEY={SECRET}")])
ILLNESS = profile("lupus", "Was diagnosed with lupus in March", evidence=[cite("the doctor says that it is lupus")])
TEA = profile("tea", "Likes tea")


def holds(workspace, text):
    return text.encode() in workspace.store.path.read_bytes()


def rename(workspace, database):
    decide(workspace, Edit(id_of(workspace, "profile/lupus"), {"key": "illness"}))


def delete(workspace, database):
    decide(workspace, Delete(id_of(workspace, "profile/lupus")))


def clash(workspace, database):
    decide(workspace, Edit(id_of(workspace, "profile/lupus"), {"title": "Has lupus, says the doctor"}))
    database.execute("UPDATE {profile} SET title = 'Suffers from lupus' WHERE key = 'lupus'")
    assert pull(workspace, database).clashes


def reword_upstream(workspace, database):
    database.execute("UPDATE {profile} SET title = 'Has lupus', evidence = '[]' WHERE key = 'lupus'")


@pytest.mark.parametrize("before", [lambda *_: None, rename, delete, clash, reword_upstream])
def test_a_purged_row_is_removed_upstream_and_never_comes_back(synced, database, before):
    workspace = synced(ILLNESS, TEA)
    row_id = id_of(workspace, "profile/lupus")
    before(workspace, database)
    purge_row(workspace.store, row_id, NOOR)
    assert pull(workspace, database).purged == 1
    assert (waiting(workspace), clashes(workspace.store)) == ([("purge", "")], [])
    plan = push(workspace, database)
    assert "lupus" not in str([*plan.lines(), plan.to_json()])
    assert (set(database.rows("profile")), waiting(workspace)) == ({"tea"}, [])

    database.insert(ILLNESS)
    assert pull(workspace, database).entry is take(workspace, ILLNESS).entry is None
    assert push(workspace, database).counts["purged"] == 1
    assert set(database.rows("profile")) == set(titles(workspace)) == {"tea"}
    assert not holds(workspace, "lupus")


def test_a_purged_secret_leaves_every_upstream_row(synced, database):
    database.execute("ALTER TABLE {profile} ADD note text")
    workspace = synced(SHOP, TEA)
    purge_secret(workspace.store, id_of(workspace, "profile/shop"), NOOR)
    assert pull(workspace, database).entry is None
    assert waiting(workspace) == [("purge", "shop")]
    database.insert(profile("copy", f"The key is {SECRET}", note=SECRET))
    plan = push(workspace, database)
    assert SECRET not in str([database.everything(), *plan.lines(), plan.to_json()])
    assert database.rows("profile")["shop"] == workspace.find("profile/shop").values
    assert (waiting(workspace), holds(workspace, SECRET)) == ([], False)
    assert preview(workspace, database).steps == []


def test_a_secret_leaves_upstream_even_while_its_row_clashes(synced, database):
    workspace = synced(SHOP)
    decide(workspace, Edit(id_of(workspace, "profile/shop"), {"title": "Ours"}))
    purge_secret(workspace.store, id_of(workspace, "profile/shop"), NOOR)
    database.execute("UPDATE {profile} SET title = 'Theirs'")
    assert len(push(workspace, database).clashes) == 1
    assert database.rows("profile")["shop"]["title"] == "Theirs"
    assert SECRET not in str(database.everything())
    assert not holds(workspace, SECRET)


def test_a_row_that_upstream_deleted_is_not_put_back_by_the_purge_of_its_secret(synced, database):
    workspace = synced(SHOP)
    purge_secret(workspace.store, id_of(workspace, "profile/shop"), NOOR)
    database.execute("DELETE FROM {profile}")
    push(workspace, database)
    assert waiting(workspace) == []
    assert len(pull(workspace, database).removed) == 1


def test_an_unpushed_addition_stays_unpushed_when_its_secret_is_purged(make_workspace):
    workspace = make_workspace()
    decide(workspace, Add(Table.PROFILE, SHOP[1]))
    purge_secret(workspace.store, id_of(workspace, "profile/shop"), NOOR)
    assert waiting(workspace) == [("add", "shop")]


def test_a_purged_key_can_be_imported_with_new_text(make_workspace):
    workspace = make_workspace()
    purge_row(workspace.store, take(workspace, ILLNESS).added[0].id, NOOR)
    for added in (1, 0):
        assert len(take(workspace, profile("lupus", "Reads about constellations")).added) == added


def test_a_purged_memory_keeps_only_its_id_in_the_other_tool(make_workspace):
    workspace, origin = make_workspace(), Origin(format="mem0", original_id="m-17")
    purge_row(workspace.store, take(workspace, IncomingRow(*ILLNESS, origin)).added[0].id, NOOR)
    assert take(workspace, IncomingRow(*profile("has_lupus", "Has lupus"), origin)).entry is None
    [change] = unpushed(workspace.store)
    assert (change.kind, change.base.origin.original_id, holds(workspace, "lupus")) == ("purge", "m-17", False)
