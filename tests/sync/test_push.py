import pytest

from store.base.errors import UdmError
from store.ledger.changes import Add, Delete, Edit, Merge, Move, Split
from store.ledger.undo import undo
from store.merge.clashes import clashes
from store.merge.merging import IncomingRow
from store.model.provenance import Origin
from store.model.tables import Table
from store.postgres import pushing
from tests.support import NOOR, cite, decide, history, profile, schedule
from tests.sync.helpers import id_of, preview, pull, push, settle, take, titles, waiting

BEES, VAN = profile("bees", "Keeps bees", tags=["hobbies"]), profile("van", "Owns a van")
SWIM = history("swim", "Swam", "2026-06-01T08:00:00+00:00", "2026-06-01T09:00:00+00:00")


def edit(workspace, address, **values):
    return decide(workspace, Edit(id_of(workspace, address), values))


def held_here(workspace):
    return {table: {row.key: row.values for row in workspace.rows() if row.table is table} for table in Table}


def test_every_kind_of_change_arrives(synced, database):
    workspace = synced(*(profile(key, f"Fact {key}", evidence=[cite(key)]) for key in "abcdef"), SWIM)
    a, b, c, d, e, f = (id_of(workspace, f"profile/{key}") for key in "abcdef")
    odd = '\'); DROP TABLE x; -- 100% $1 %s {\\} "é" 蜂\n'
    decide(
        workspace,
        Edit(a, {"title": odd, "tags": [odd, "NULL"], "evidence": [cite(odd)]}),
        Edit(b, {"key": "b %s"}),
        Move(c, Table.SCHEDULE, {"starts_at": "2027-01-01T10:00:00+00:00"}),
        Merge(d, (e,)),
        Delete(f),
        Add(Table.PROFILE, {"key": "g", "title": "New"}),
    )
    before = database.everything()
    assert preview(workspace, database).counts == {"added": 1, "changed": 4, "removed": 2, "purged": 0}
    assert database.everything() == before
    assert push(workspace, database).pushed
    assert database.everything() == held_here(workspace)
    assert waiting(workspace) == []
    assert push(workspace, database).entry is pull(workspace, database).entry is None


def test_imported_values_are_the_base_of_a_first_push(make_workspace, database):
    database.insert(profile("bees", "Keeps bees", "Theirs", tags=["hobbies", "honey"]), VAN, SWIM)
    workspace = make_workspace()
    take(workspace, BEES, history("swim", "Swam", "2026-06-01 09:00:00+01", "2026-06-01 10:00:00+01"))
    edit(workspace, "profile/bees", title="Ours", tags=["garden"])
    edit(workspace, "history/swim", end_ts="2026-06-01T11:00:00+01:00")
    assert not push(workspace, database).has_problems
    combined = profile("bees", "Ours", "Theirs", tags=["garden", "honey"])[1]
    assert database.rows("profile") == {"bees": combined, "van": VAN[1]}
    assert waiting(workspace) == []
    pull(workspace, database)
    assert workspace.find("profile/bees").values == combined
    assert workspace.find("history/swim").is_human_labeled("end_ts")


def test_an_old_file_does_not_undo_what_was_pushed(make_workspace, database):
    rows = (BEES, VAN, SWIM)
    database.insert(*rows)
    workspace = make_workspace()
    take(workspace, *rows)
    edit(workspace, "profile/bees", title="Ours", key="hives")
    decide(workspace, Delete(id_of(workspace, "profile/van")))
    push(workspace, database)
    database.execute("UPDATE {history} SET description = 'Swam far'")
    pull(workspace, database)
    assert take(workspace, *rows).entry is None
    assert (titles(workspace), waiting(workspace)) == ({"hives": "Ours", "swim": "Swam far"}, [])


@pytest.mark.parametrize(
    "change",
    [
        lambda row: Edit(row, {"title": "Ours"}),
        lambda row: Edit(row, {"key": "b"}),
        lambda row: Move(row, Table.SCHEDULE),
        lambda row: Add(Table.PROFILE, {"key": "b", "title": "New"}),
        Delete,
    ],
)
def test_an_undo_after_a_push_is_pushed_in_turn(synced, database, change):
    workspace = synced(BEES)
    before = database.everything()
    decide(workspace, change(id_of(workspace, "profile/bees")))
    push(workspace, database)
    assert database.everything() != before
    undo(workspace.store, NOOR)
    assert len(waiting(workspace)) == 1
    assert pull(workspace, database).entry is None
    push(workspace, database)
    assert (database.everything(), waiting(workspace)) == (before, [])


@pytest.mark.parametrize(
    "theirs", ["UPDATE {profile} SET title = 'Theirs'", "UPDATE {profile} SET key = 'b'", "DELETE FROM {profile}"]
)
def test_a_clash_stays_behind_and_the_rest_goes(synced, database, theirs):
    workspace = synced(BEES, SWIM)
    edit(workspace, "profile/bees", title="Ours")
    edit(workspace, "history/swim", description="Swam far")
    database.execute(theirs)
    before = database.rows("profile")
    result = push(workspace, database)
    assert (result.pushed, len(result.clashes), len(clashes(workspace.store))) == (True, 1, 1)
    assert (database.rows("profile"), database.rows("history")["swim"]["description"]) == (before, "Swam far")
    assert push(workspace, database).entry is None
    settle(workspace, "ours")
    assert not push(workspace, database).has_problems
    assert database.everything() == held_here(workspace)


def test_field_case_9_a_row_that_changes_after_the_preview_is_not_overwritten(synced, database):
    database.execute("INSERT INTO {profile} SELECT 'k' || n, 'fact', NULL, '{Food}' FROM generate_series(1, 400) n")
    workspace = synced()
    decide(workspace, *(Edit(row.id, {"tags": ["food"], "title": "Fact"}) for row in workspace.rows()))
    plan = preview(workspace, database)
    database.execute("UPDATE {profile} SET title = 'Theirs' WHERE key = 'k7'")
    database.execute("UPDATE {profile} SET tags = '{Food,new}' WHERE key = 'k8'")
    result = pushing.push(workspace.store, plan, NOOR)
    assert (len(plan.writes), len(result.writes), [clash.row.key for clash in result.clashes]) == (400, 399, ["k7"])
    rows = database.rows("profile")
    assert (rows["k7"]["title"], rows["k7"]["tags"], rows["k8"]["tags"]) == ("Theirs", ["Food"], ["food", "new"])


def test_a_key_that_upstream_takes_after_the_preview_is_a_clash(synced, database):
    workspace = synced()
    decide(workspace, Add(Table.PROFILE, {"key": "van", "title": "Ours"}))
    plan = preview(workspace, database)
    database.insert(VAN)
    assert len(pushing.push(workspace.store, plan, NOOR).clashes) == 1
    assert database.rows("profile") == {"van": VAN[1]}


def test_a_preview_does_not_outlive_a_change_to_the_store(synced, database):
    workspace = synced(BEES)
    edit(workspace, "profile/bees", title="Ours")
    plan = preview(workspace, database)
    undo(workspace.store, NOOR)
    with pytest.raises(UdmError, match="changed after the preview"):
        pushing.push(workspace.store, plan, NOOR)
    assert database.rows("profile") == {"bees": BEES[1]}


REFUSE = "CREATE FUNCTION f() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN %s; END'; "
TRIGGER = "CREATE TRIGGER t BEFORE UPDATE ON {profile} FOR EACH ROW WHEN (NEW.key = 'van') EXECUTE FUNCTION f()"


@pytest.mark.parametrize(
    ("setup", "values", "reason"),
    [
        (
            "ALTER TABLE {profile} ADD CONSTRAINT short CHECK (length(title) < 12)",
            {"title": "Owns a long van"},
            "short",
        ),
        ("ALTER TABLE {profile} ADD UNIQUE (title) DEFERRABLE INITIALLY DEFERRED", {"title": "Ours"}, "unique"),
        ("INSERT INTO {profile} VALUES ('car', 'Theirs')", {"key": "car"}, "unique"),
        (REFUSE % "RAISE ''no vans''" + TRIGGER, {"title": "A van"}, "no vans"),
        (REFUSE % "RETURN NULL" + TRIGGER, {"title": "A van"}, "ignores"),
        ("SELECT", {"title": "A\0van"}, "NUL"),
    ],
)
def test_a_refused_row_is_named_beforehand(synced, database, setup, values, reason):
    workspace = synced(BEES, VAN)
    database.execute(setup)
    edit(workspace, "profile/bees", title="Ours")
    edit(workspace, "profile/van", **values)
    before = database.everything()
    [line] = preview(workspace, database).problem_lines()
    assert line.startswith("Refused: profile/van") and reason in line
    assert not push(workspace, database).pushed
    assert database.everything() == before
    assert push(workspace, database, skip_refused=True).pushed
    assert (database.rows("profile")["bees"]["title"], database.rows("profile")["van"]) == ("Ours", VAN[1])
    assert len(waiting(workspace)) == 1


def test_a_merged_row_is_not_deleted_while_its_survivor_clashes(synced, database):
    workspace = synced(BEES, profile("hives", "Has hives", evidence=[cite("my hives")]))
    decide(workspace, Merge(id_of(workspace, "profile/bees"), (id_of(workspace, "profile/hives"),), {"title": "Ours"}))
    database.execute("UPDATE {profile} SET title = 'Theirs' WHERE key = 'bees'")
    assert "Held back: profile/hives: it was merged into profile/bees" in "".join(push(workspace, database).lines())
    assert set(database.rows("profile")) == {"bees", "hives"}
    settle(workspace, "theirs")
    push(workspace, database)
    merged = {"title": "Theirs", "summary": "Has hives.", "evidence": [cite("my hives")]}
    assert database.rows("profile") == {"bees": BEES[1] | merged}


def test_a_split_row_keeps_its_text_upstream_while_a_part_cannot_go(synced, database):
    workspace = synced(profile("bees", "Keeps bees and owns a van", tags=["hobbies"]))
    decide(workspace, Split(id_of(workspace, "profile/bees"), ({"title": "Keeps bees"}, VAN[1])))
    database.execute("INSERT INTO {profile} (key, title) VALUES ('van', 'Rents a van')")
    assert "Held back: profile/bees: it was split into" in "".join(push(workspace, database).lines())
    assert database.rows("profile")["bees"]["title"] == "Keeps bees and owns a van"
    settle(workspace, "ours")
    push(workspace, database)
    assert database.rows("profile") == {"bees": BEES[1], "van": VAN[1]}


def test_keys_can_be_swapped_passed_on_and_reused(synced, database):
    workspace = synced(*(profile(key, f"Was {key}") for key in "abcde"))
    for old, new in ("ax", "ba", "xb", "dy", "cd"):
        edit(workspace, f"profile/{old}", key=new)
    decide(workspace, Delete(id_of(workspace, "profile/e")))
    decide(workspace, *(Add(Table.PROFILE, {"key": key, "title": "New"}) for key in "ce"))
    assert not push(workspace, database).has_problems
    assert database.everything() == held_here(workspace)
    assert pull(workspace, database).entry is None


def test_extra_columns_and_other_tables_are_untouched(synced, database):
    database.execute(
        "ALTER TABLE {profile} ADD id int GENERATED ALWAYS AS IDENTITY, ADD seen int DEFAULT 1, "
        "ADD raw bytea DEFAULT 'ab', ADD words tsvector GENERATED ALWAYS AS (to_tsvector('simple', title)) STORED; "
        "CREATE TABLE other AS SELECT 1 AS kept"
    )
    workspace = synced(BEES, VAN)
    edit(workspace, "profile/bees", key="hives", title="Ours", seen=9)
    decide(workspace, Delete(id_of(workspace, "profile/van")))
    database.execute("UPDATE {profile} SET seen = 2")
    assert not push(workspace, database).has_problems
    assert database.execute("SELECT key, id, seen, raw FROM {profile}") == [("hives", 1, 2, b"ab")]
    assert database.execute("SELECT * FROM other") == [(1,)]
    assert len(database.execute("SELECT 1 FROM pg_tables WHERE schemaname = 'public'")) == 4
    undo(workspace.store, NOOR)
    assert push(workspace, database).counts["added"] == 1


def test_rows_that_share_a_key_upstream_are_told_apart(synced, database):
    database.execute("ALTER TABLE {profile} DROP CONSTRAINT {profile}_pkey, ALTER key DROP NOT NULL")
    workspace = synced(profile("k", "One"), profile("k", "Two"), profile("k", "Two"), profile(None, "Three"))
    one, two, _, three = (row.id for row in workspace.rows())
    decide(workspace, Edit(one, {"summary": "Ours"}), Delete(two), Edit(three, {"key": "three"}))
    assert not push(workspace, database).has_problems
    expected = [("k", "One", "Ours"), ("three", "Three", None), ("k", "Two", None)]
    assert database.execute("SELECT key, title, summary FROM {profile} ORDER BY title") == expected
    assert pull(workspace, database).entry is None


def test_a_time_without_an_offset_is_in_the_rows_zone(synced, database):
    workspace = synced(schedule("call", "Call", timezone="Asia/Tokyo"))
    for hour in (9, 10):
        edit(workspace, "schedule/call", starts_at=f"2027-06-01T{hour:02}:00")
        assert not push(workspace, database).has_problems
    assert database.rows("schedule")["call"]["starts_at"] == "2027-06-01T01:00:00+00:00"
    assert waiting(workspace) == []


def test_what_a_push_leaves_out_is_said(synced, database):
    database.execute("ALTER TABLE {profile} ADD visibility text")
    workspace = synced(profile("a", "A", visibility="team"), profile("b", "B"), scope="team")
    take(workspace, IncomingRow(*profile("c", "C"), Origin(format="mem0", original_id="m1")))
    decide(workspace, *(Edit(row_id, {"title": "Ours"}) for row_id in workspace.store.memory.rows))
    result = push(workspace, database)
    assert database.execute("SELECT key, title FROM {profile} ORDER BY key") == [("a", "Ours"), ("b", "B")]
    assert ["outside the scope" in result.notes[0], "another tool" in result.notes[1]] == [True, True]
