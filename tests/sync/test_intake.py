import sqlite3
from contextlib import closing

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from rules.base.settings import Settings
from rules.workspace import Workspace
from store.base.errors import UdmError
from store.db.store import Store
from store.ledger.changes import Add, Confirm, Delete, Edit, Merge, Move
from store.ledger.undo import undo
from store.merge.clashes import clashes, resolve
from store.merge.merging import IncomingRow
from store.merge.unpushed import unpushed, unpushed_count
from store.model.lens import Lens
from store.model.provenance import Origin
from store.model.scope import Scope
from store.model.tables import Table
from tests.support import NOOR, cite, decide, history, profile, schedule
from tests.sync.helpers import FILE, id_of, settle, take, titles, waiting

BEES, VAN = profile("bees", "Keeps bees", tags=["hobbies"]), profile("van", "Owns a van")


@pytest.fixture
def workspace(make_workspace):
    workspace = make_workspace()
    take(workspace, BEES, VAN)
    return workspace


def memory(original_id, key, text, owner="noor"):
    return IncomingRow(*profile(key, text), Origin(format="mem0", original_id=original_id, owner=owner))


def outside(workspace, statement):
    with closing(sqlite3.connect(workspace.store.path)) as sqlite, sqlite:
        sqlite.execute(statement.replace("profile", Table.PROFILE.full_name))
    workspace.store.refresh()


def test_importing_again_leaves_the_file_as_it_is(workspace):
    before = workspace.store.path.read_bytes()
    report = take(workspace, VAN, BEES)
    assert (report.entry, report.unchanged) == (None, 2)
    assert workspace.store.path.read_bytes() == before


def test_absence_is_deletion_only_in_a_complete_copy(workspace):
    assert not take(workspace, BEES).removed
    report = take(workspace, BEES, profile("tea", "Likes tea"), complete=True)
    assert list(report.lines()) == [
        "Added: profile/tea",
        "Removed: profile/van",
        "1 added, 0 changed, 1 removed, 1 unchanged.",
    ]


@pytest.mark.parametrize("complete", [False, True])
def test_fields_and_sets_combine(workspace, complete):
    bees = id_of(workspace, "profile/bees")
    decide(workspace, Edit(bees, {"title": "Keeps two hives", "tags": ["garden"]}))
    theirs = profile("bees", "Keeps bees", "Since May", tags=["hobbies", "honey"], evidence=[cite("my bees")])
    take(workspace, theirs, VAN, complete=complete)
    row = workspace.find("profile/bees")
    assert row.values == theirs[1] | {"title": "Keeps two hives", "tags": ["garden", "honey"]}
    assert row.human_fields == ["title"]
    assert unpushed(workspace.store)[0].fields == ["title", "tags"]


@pytest.mark.parametrize("complete", [False, True])
def test_renames_moves_merges_and_deletions_survive_an_unchanged_source(make_workspace, complete):
    rows = [profile(key, f"Fact {key}") for key in "abcde"]
    workspace = make_workspace()
    a, b, c, d, e = (row.id for row in take(workspace, *rows).added)
    decide(workspace, Edit(a, {"key": "z"}), Move(b, Table.SCHEDULE), Merge(c, (d,)), Delete(e))
    report = take(workspace, *rows, complete=complete)
    assert (report.entry, report.still_deleted) == (None, 2)
    assert waiting(workspace) == [("rename", "z"), ("move", "b"), ("edit", "c"), ("delete", "d"), ("delete", "e")]


def test_other_spellings_and_missing_columns_are_no_change(make_workspace):
    workspace = make_workspace()
    take(workspace, history("h", "Swam", "2026-06-01T09:30:00+01:00", "2026-06-01T10:00:00Z"), BEES)
    respelled = history("h", "Swam", "2026-06-01 08:30:00+00", "2026-06-01 10:00:00.000+00")
    assert take(workspace, respelled, (Table.PROFILE, {"key": "bees", "summary": ""})).entry is None
    assert take(workspace, respelled, BEES, complete=True).entry is None


def test_blank_and_repeated_keys_are_followed_through_edits(make_workspace):
    rows = [profile(None, "One"), profile("", "Two"), profile("k", "Three"), profile("k", "Four"), profile("", "Two")]
    workspace = make_workspace()
    one, _, three, *_ = (row.id for row in take(workspace, *rows).added)
    decide(workspace, Edit(one, {"key": "one"}), Delete(three))
    rows[3] = profile("k", "Four", "More")
    report = take(workspace, *reversed(rows), profile("", "Five"))
    assert report.counts == {"added": 1, "changed": 1, "removed": 0}
    assert [row.prose for row in workspace.rows()] == ["One", "Two", "Four. More", "Two", "Five"]


def test_another_tools_memory_is_followed_by_its_id(make_workspace):
    workspace = make_workspace()
    take(workspace, memory("m1", "keeps_bees", "Keeps bees"), memory("m2", "van", "Van"))
    decide(workspace, Edit(id_of(workspace, "profile/keeps_bees"), {"key": "bees"}))
    decide(workspace, Delete(id_of(workspace, "profile/van")))
    later = [
        memory("m1", "sells_honey", "Sells honey"),
        memory("m2", "van", "Van"),
        memory("m1", "bees", "Bees", "ines"),
    ]
    assert not take(workspace, *later).clashes
    assert titles(workspace) == {"bees": "Sells honey", "bees_2": "Bees"}
    assert take(workspace, *later).entry is None
    assert not take(workspace, complete=True).removed


RETITLED = profile("bees", "Sold the bees", tags=["hobbies"])
RENAMED = profile("hives", "Keeps bees", tags=["hobbies"])
CLASHES = {
    "edit/edit": (lambda row: Edit(row, {"title": "Ours"}), [RETITLED], {"bees": "Ours"}, {"bees": "Sold the bees"}),
    "delete/edit": (Delete, [RETITLED], {}, {"bees": "Sold the bees"}),
    "edit/delete": (lambda row: Edit(row, {"title": "Ours"}), [], {"bees": "Ours"}, {}),
    "rename/edit": (lambda row: Edit(row, {"key": "b"}), [RETITLED], {"b": "Sold the bees"}, {"bees": "Sold the bees"}),
    "edit/rename": (lambda row: Edit(row, {"title": "Ours"}), [RENAMED], {"bees": "Ours"}, {"hives": "Ours"}),
    "rename/rename": (lambda row: Edit(row, {"key": "b"}), [RENAMED], {"b": "Keeps bees"}, {"hives": "Keeps bees"}),
    "rename/delete": (lambda row: Edit(row, {"key": "b"}), [], {"b": "Keeps bees"}, {}),
    "move/edit": (lambda row: Move(row, Table.SCHEDULE), [RETITLED], *[{"bees": "Sold the bees"}] * 2),
}


@pytest.mark.parametrize("side", ["ours", "theirs"])
@pytest.mark.parametrize("case", CLASHES)
def test_a_clash_overwrites_nothing_and_waits(make_workspace, case, side):
    change, theirs, *outcomes = CLASHES[case]
    workspace = make_workspace()
    decide(workspace, change(take(workspace, BEES).added[0].id))
    before = workspace.rows()
    [clash] = take(workspace, *theirs, complete=True).clashes
    assert workspace.rows() == before
    assert (clash.base.values, clash.theirs and clash.theirs.values) == (BEES[1], theirs[0][1] if theirs else None)
    again = take(workspace, *theirs, complete=True)
    assert (again.entry, again.clashes) == (None, [clash])

    settle(workspace, side)
    assert titles(workspace) == outcomes[side == "theirs"]
    assert not clashes(workspace.store)
    assert not any(row.overwritten_fields for row in workspace.rows())
    assert bool(waiting(workspace)) == (side == "ours" or case == "edit/rename")
    assert take(workspace, *theirs, complete=True).entry is None


@pytest.mark.parametrize("side", ["ours", "theirs"])
def test_a_clash_from_a_file_is_settled_once(workspace, side):
    decide(workspace, Edit(id_of(workspace, "profile/bees"), {"title": "Ours"}))
    assert take(workspace, RETITLED).entry
    again = take(workspace, RETITLED)
    assert (again.entry, len(again.clashes)) == (None, 1)
    settle(workspace, side)
    again = take(workspace, RETITLED)
    assert (again.entry, again.clashes) == (None, [])
    assert titles(workspace)["bees"] == {"ours": "Ours", "theirs": "Sold the bees"}[side]


def test_a_clash_ends_when_either_side_gives_way(workspace):
    bees = id_of(workspace, "profile/bees")
    decide(workspace, Edit(bees, {"title": "Ours"}))
    shown = take(workspace, RETITLED).clashes
    assert not take(workspace, BEES).clashes
    with pytest.raises(UdmError, match="changed since it was shown"):
        resolve(workspace.store, shown, "theirs", NOOR)
    take(workspace, RETITLED)
    decide(workspace, Edit(bees, {"title": "Sold the bees"}))
    assert not clashes(workspace.store)


def test_both_sides_adding_one_key_is_one_row(workspace):
    decide(workspace, Add(Table.PROFILE, {"key": "tea", "title": "Likes tea", "tags": ["food"]}))
    [clash] = take(workspace, profile("tea", "Hates tea")).clashes
    assert (clash.base, clash.fields) == (None, ("title",))
    take(workspace, profile("tea", "Likes tea", tags=["drink"]))
    assert workspace.find("profile/tea").tags == ["food", "drink"]


def test_an_upstream_rename_keeps_the_row_and_its_labels(workspace):
    bees = id_of(workspace, "profile/bees")
    decide(workspace, Confirm(bees))
    take(workspace, RENAMED, VAN, complete=True)
    assert id_of(workspace, "profile/hives") == bees
    assert workspace.find("profile/hives").is_human_labeled("title")


def test_importing_our_own_export_leaves_its_changes_unpushed(workspace):
    decide(workspace, Edit(id_of(workspace, "profile/bees"), {"title": "Ours", "key": "b"}))
    decide(workspace, Add(Table.PROFILE, {"key": "tea", "title": "Likes tea"}))
    exported = [IncomingRow(row.table, row.values, FILE, row.labels) for row in workspace.rows()]
    for rows in (exported, exported, [BEES, VAN], exported):
        assert take(workspace, *rows).entry is None
        assert waiting(workspace) == [("rename", "b"), ("add", "tea")]


def test_only_approved_changes_are_unpushed(workspace):
    decide(workspace, Edit(id_of(workspace, "profile/bees"), {"summary": "Two hives"}))
    outside(workspace, "UPDATE profile SET title = 'From outside'")
    outside(workspace, "INSERT INTO profile (key, title) VALUES ('new', 'From outside')")
    [change] = unpushed(workspace.store)
    assert (change.fields, change.ours.title) == (["summary"], "Keeps bees")
    assert not take(workspace, BEES, VAN, complete=True).removed
    undo(workspace.store, NOOR)
    assert waiting(workspace) == []


def test_an_adopted_file_has_its_first_values_as_the_base(tmp_path):
    path = tmp_path / "theirs.db"
    with closing(sqlite3.connect(path)) as sqlite, sqlite:
        for table in Table:
            sqlite.execute(f"CREATE TABLE {table.full_name} ({', '.join(table.columns)})")
        values = "('bees', 'Keeps bees', NULL, '{hobbies}', '[]'), ('van', 'Owns a van', NULL, '{}', '[]')"
        sqlite.execute(f"INSERT INTO {Table.PROFILE.full_name} VALUES {values}")
    with Workspace(Store(path), Settings(models="none")) as workspace:
        assert waiting(workspace) == []
        decide(workspace, Edit(id_of(workspace, "profile/bees"), {"summary": "One"}))
        decide(workspace, Edit(id_of(workspace, "profile/bees"), {"summary": "Two"}))
        decide(workspace, Delete(id_of(workspace, "profile/van")))
        assert [change.base.values for change in unpushed(workspace.store)] == [BEES[1], VAN[1]]
        take(workspace, RETITLED, VAN, complete=True)
        assert [row.prose for row in workspace.rows()] == ["Sold the bees. Two"]


def test_a_report_names_no_row_outside_the_scope(make_workspace):
    report = take(make_workspace(), profile("ours", "A", visibility="team"), schedule("hidden", "B"))
    seen = report.through(Lens(Scope("team")))
    assert seen.withheld == 1
    assert "hidden" not in str([*seen.lines(), seen.to_json()])


_VALUE = st.sampled_from(
    [None, "", " ", "a", "b", 7, ["a"], [], {"a": 1}, "\ud800", "2026-01-01", "9999-12-31T23:59-05"]
)
_ROW = st.sampled_from(Table).flatmap(
    lambda table: st.tuples(st.just(table), st.dictionaries(st.sampled_from([*table.columns, "extra"]), _VALUE))
)


@settings(derandomize=True, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck))
@given(st.lists(_ROW, max_size=8), st.lists(_ROW, max_size=8), st.booleans())
def test_any_damaged_rows_come_in_as_they_are_and_only_once(make_workspace, first, second, complete):
    workspace = make_workspace()
    take(workspace, *first)
    assert [(row.table, row.values) for row in workspace.rows()] == first
    assert take(workspace, *reversed(first)).entry is None
    assert not take(workspace, *second, complete=complete).clashes
    assert take(workspace, *second, complete=complete).entry is None
    assert waiting(workspace) == []


def swap_keys(workspace):
    bees, van = id_of(workspace, "profile/bees"), id_of(workspace, "profile/van")
    for row_id, key in ((bees, "spare"), (van, "bees"), (bees, "van")):
        decide(workspace, Edit(row_id, {"key": key}))


@pytest.mark.parametrize("complete", [False, True])
def test_keys_swapped_on_both_sides_do_not_clash(workspace, complete):
    swap_keys(workspace)
    swapped = [profile("van", "Keeps bees", tags=["hobbies"]), profile("bees", "Owns a van")]
    for _ in range(2):
        report = take(workspace, *swapped, complete=complete)
        assert (report.clashes, report.added, report.removed, waiting(workspace)) == ([], [], [], [])
    assert titles(workspace) == {"van": "Keeps bees", "bees": "Owns a van"}


@pytest.mark.parametrize("complete", [False, True])
def test_a_key_that_passed_only_here_still_means_its_old_row(make_workspace, complete):
    workspace, twins = make_workspace(), [profile("bees", "Keeps bees"), profile("hives", "Keeps bees")]
    take(workspace, *twins)
    decide(workspace, Delete(id_of(workspace, "profile/bees")))
    decide(workspace, Edit(id_of(workspace, "profile/hives"), {"key": "bees"}))
    before = waiting(workspace)
    report = take(workspace, *twins, complete=complete)
    assert (report.clashes, report.added, waiting(workspace)) == ([], [], before)


def test_extra_columns_as_text_and_typed_are_the_same(make_workspace):
    workspace = make_workspace()
    typed = {"seen": "2027-01-01T10:00:00+00:00", "score": 1.1, "pinned": True, "about": {"a": 1}}
    as_text = {"seen": "2027-01-01 10:00:00+00", "score": "1.10", "pinned": "t", "about": '{"a": 1}'}
    take(workspace, profile("bees", "Keeps bees", **as_text))
    assert take(workspace, profile("bees", "Keeps bees", **typed), complete=True).changed == []
    report = take(workspace, profile("bees", "Keeps bees", **typed | {"pinned": False}), complete=True)
    assert [change.fields for change in report.changed] == [["pinned"]]


def test_the_counts_cost_the_same_however_many_rows_came_in(make_workspace):
    def instructions(size):
        workspace = make_workspace()
        for title in ("One", "Two"):
            take(workspace, *(profile(f"k{number}", title) for number in range(size)), complete=True)
        decide(workspace, Edit(1, {"title": "Ours"}))
        ticks = []
        workspace.store.sqlite.set_progress_handler(lambda: ticks.append(None), 10)
        assert (unpushed_count(workspace.store), clashes(workspace.store)) == (1, [])
        return len(ticks)

    assert instructions(1000) < 1.5 * instructions(10)
