import os
import sqlite3
from contextlib import closing

import pytest

from store.base.errors import UdmError
from store.db.store import Store
from store.ledger.approval import StaleError, approve
from store.ledger.changes import Add, Edit
from store.ledger.log.verify import verify
from store.ledger.planning import make_plan
from store.model.provenance import Label
from store.model.tables import Table
from tests.store.files import PROFILE, ROWS, apply, id_of, our_file, sql, their_file
from tests.support import NOOR, profile


@pytest.fixture(params=["ours", "theirs", "wal"])
def store(request, tmp_path):
    path = tmp_path / "memory.db"
    with Store(our_file(path) if request.param == "ours" else their_file(path, wal=request.param == "wal")) as store:
        yield store


@pytest.mark.parametrize("readonly", [False, True])
def test_another_apps_write_is_noticed(store, readonly):
    row, told = id_of(store, "plays_viola"), []
    with Store(store.path, readonly=readonly) as watcher:
        watcher.listeners.append(told.append)
        assert not watcher.refresh()
        apply(store, Edit(row, {"title": "Plays the viola"}))
        assert watcher.refresh() and told == [{row}]
        assert watcher.memory.rows == store.memory.rows


def test_an_approval_of_a_row_that_changed_since_its_preview_is_refused_with_the_new_diff(store):
    plan = make_plan(store.memory, [Edit(id_of(store, "plays_viola"), {"title": "Ours"})])
    sql(store.path, f"UPDATE {PROFILE} SET summary = 'Theirs' WHERE key = 'plays_viola'")
    with pytest.raises(StaleError) as refusal:
        approve(store, plan, NOOR)
    [change] = refusal.value.changes
    assert (change.before.summary, change.after.summary, change.after.title) == ("", "Theirs", "Plays viola")


def test_a_write_to_other_rows_does_not_stand_in_the_way(store):
    plan = make_plan(store.memory, [Add(Table.PROFILE, {"key": "ours", "title": "Ours"})])
    sql(store.path, f"INSERT INTO {PROFILE} (key, title) VALUES ('theirs', 'Theirs')")
    approve(store, plan, NOOR)
    assert [store.memory.find(f"profile/{key}").human_fields for key in ("ours", "theirs")] == [["key", "title"], []]


def test_a_key_that_was_taken_or_a_reference_that_was_added_since_the_preview_refuses_it(store):
    plan = make_plan(store.memory, [Edit(id_of(store, "plays_viola"), {"key": "viola"})])
    sql(store.path, f"INSERT INTO {PROFILE} (key, title) VALUES ('viola', 'See also: plays_viola')")
    with pytest.raises(UdmError, match="already has a row viola"):
        approve(store, plan, NOOR)
    sql(store.path, f"UPDATE {PROFILE} SET key = 'lessons' WHERE key = 'viola'")
    with pytest.raises(StaleError, match="profile/lessons"):
        approve(store, plan, NOOR)


def test_an_outside_change_takes_the_label_from_that_field_alone(store):
    apply(store, Edit(row := id_of(store, "plays_viola"), {"title": "Ours", "summary": "Ours too"}))
    sql(store.path, f"UPDATE {PROFILE} SET title = 'Theirs' WHERE key = 'plays_viola'")
    store.refresh()
    labels = [store.memory.rows[row].provenance(name).label for name in ("title", "summary")]
    assert labels == [Label.ML_INFERRED, Label.HUMAN_LABELED]


def test_ids_outlast_an_outside_rename_and_vacuum(store):
    apply(store, Edit(row := id_of(store, "plays_viola"), {"title": "Ours"}))
    sql(store.path, f"UPDATE {PROFILE} SET key = 'viola' WHERE key = 'plays_viola'")
    store.refresh()
    apply(store, Edit(row, {"summary": "Renamed"}))
    sql(store.path, f"DELETE FROM {PROFILE} WHERE key = 'keeps_bees'")
    sql(store.path, "VACUUM")
    apply(store, Edit(row, {"summary": "Vacuumed"}))
    assert sql(store.path, f"SELECT key, summary FROM {PROFILE}") == [("has_hives", None), ("viola", "Vacuumed")]


def test_a_locked_store_says_so_and_works_again_afterwards(store):
    store.sqlite.execute("PRAGMA busy_timeout = 20")
    change = Edit(id_of(store, "plays_viola"), {"title": "Ours"})
    with closing(sqlite3.connect(store.path, isolation_level=None)) as other:
        other.execute("BEGIN EXCLUSIVE")
        with pytest.raises(UdmError, match="locked by another program"):
            apply(store, change)
    apply(store, change)
    assert verify(store).ok


def test_a_file_that_was_replaced_is_read_anew(store, tmp_path):
    if store.sqlite.execute("PRAGMA journal_mode").fetchone() != ("wal",):
        our_file(tmp_path / "other.db", [profile("other", "Other")]).replace(store.path)
    else:
        sql(store.path, f"INSERT INTO {PROFILE} (key) VALUES ('other')")
    assert store.refresh() and store.memory.with_key("other")


@pytest.mark.parametrize("make", [our_file, their_file])
def test_processes_that_write_at_once_lose_nothing(tmp_path, make):
    path, children = make(tmp_path / "memory.db"), []
    for writer in range(3):
        if (pid := os.fork()) == 0:
            code = 1
            try:
                add_rows(path, writer)
                code = 0
            finally:
                os._exit(code)
        children.append(pid)
    assert [os.waitpid(pid, 0)[1] for pid in children] == [0, 0, 0]
    with Store(path) as store:
        checked = verify(store)
        assert len(store.memory.rows) == len(ROWS) + 24 and checked.ok and not checked.outside
    for backup in tmp_path.glob("*.backup"):
        assert len(sql(backup, "SELECT name FROM sqlite_master")) == 3


def add_rows(path, writer):
    with Store(path) as store:
        store.sqlite.execute("PRAGMA busy_timeout = 60000")
        for number in range(8):
            apply(store, Add(Table.PROFILE, {"key": f"row_{writer}_{number}", "title": "Added"}))
