"""Rows are read from SQLite as they are wanted, and whoever keeps a copy is told what has changed."""

import random
import shutil
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing

import pytest

from store.db.store import Store
from store.ledger.changes import Add, Delete, Dismiss, Edit
from store.ledger.log.verify import verify
from store.model.tables import Table
from tests.store.files import PROFILE, apply, id_of, our_file, sql, their_file
from tests.store.sample_store import STORES
from tests.support import fill, history, profile

FILES = {
    "ours": our_file,
    "format 1": lambda path: shutil.copyfile(STORES / "format-1.db", path),
    "theirs": their_file,
    "wal": lambda path: their_file(path, wal=True),
    "unique keys": lambda path: their_file(path, key="TEXT UNIQUE"),
    "unique twice": lambda path: their_file(path, key="TEXT UNIQUE", extra=", uuid TEXT UNIQUE"),
    "without rowid": lambda path: their_file(path, key="TEXT PRIMARY KEY", ending="WITHOUT ROWID"),
}


def many_rows(count):
    times = ("2027-02-01T18:00:00Z", "2027-02-01T19:00:00Z")
    return [profile(f"row_{n}", f"Row {n}") if n % 3 else history(f"row_{n}", "Event", *times) for n in range(count)]


def steps_of(store, work):
    """How many instructions SQLite runs: a measure of cost that does not depend on the machine."""
    steps = []
    store.sqlite.set_progress_handler(lambda: steps.append(1), 100)
    work()
    return len(steps) * 100


def test_no_small_operation_costs_more_in_a_large_store(tmp_path):
    def costs(size):
        path = our_file(tmp_path / f"{size}.db", many_rows(size))
        with Store(path) as store:
            mark, row = store.mark(), id_of(store, "row_1")
            sql(path, f"UPDATE {PROFILE} SET summary = 'See also: row_1' WHERE key = 'row_2'")
            return [
                steps_of(store, work)
                for work in (
                    lambda: store.changed_since(mark),
                    lambda: store.memory.count(),
                    lambda: store.memory.page(size - 1000, 50),
                    lambda: store.memory.address(store.memory.find("profile/row_4")),
                    lambda: apply(store, Edit(row, {"key": "renamed"})),
                )
            ]

    small, large = costs(2048), costs(4 * 2048)
    assert all(more <= 1.2 * less + 500 for less, more in zip(small, large, strict=True)), (small, large)


def test_opening_and_reading_need_no_sqlmodel(tmp_path):
    code = "import sys, pathlib; from store.db.store import Store; store = Store(pathlib.Path(sys.argv[1]));"
    code += "assert store.memory.page(0, 3) and store.mark() and 'sqlalchemy' not in sys.modules"
    subprocess.run([sys.executable, "-c", code, our_file(tmp_path / "memory.db")], check=True)


def test_pages_counts_and_positions_agree_with_the_rows(tmp_path):
    path = our_file(tmp_path / "memory.db", many_rows(4500))
    with Store(path) as store:
        apply(store, Delete(2048), Delete(7))
        sql(path, f"DELETE FROM {PROFILE} WHERE rowid % 5 = 0")
        sql(path, f"INSERT INTO {PROFILE} (key) VALUES ('late'), ('later')")
        for _ in ("before our next write", "after it"):
            everything, memory = list(store.memory.stream()), store.memory
            for table in (None, *Table):
                rows = [row for row in everything if table in (None, row.table)]
                assert memory.count(table) == len(rows)
                for offset in range(0, len(rows) + 400, 397):
                    assert memory.page(offset, 40, table) == rows[offset : offset + 40]
                assert [memory.position(row.id, table) for row in rows[::301]] == list(range(0, len(rows), 301))
            apply(store, Add(Table.PROFILE, {"key": f"added_{len(rows)}_{memory.count()}", "title": "Added"}))


def write_outside(path, chance):
    key, other = (chance.choice(["keeps_bees", "plays_viola", "a", "b", "c"]) for _ in range(2))
    title = f"Title {chance.random()}"
    columns = [name for _, name, *_ in sql(path, f"PRAGMA table_info({PROFILE})")]
    statements = [
        (f"INSERT OR REPLACE INTO {PROFILE} (key, title) VALUES (?, ?)", key, title),
        (f"INSERT OR REPLACE INTO {PROFILE} (key, {columns[-1]}) VALUES (?, '[]')", key),
        (f"UPDATE OR REPLACE {PROFILE} SET key = ? WHERE key = ?", key, other),
        (f"UPDATE {PROFILE} SET title = ? WHERE key = ?", title, key),
        (f"DELETE FROM {PROFILE} WHERE key = ?", key),
    ]
    sql(path, *chance.choice([*statements * 4, ("VACUUM",)]))


@pytest.mark.parametrize("kind", FILES)
def test_a_copy_that_follows_the_feed_stays_equal_to_the_file(tmp_path, kind):
    path, chance = FILES[kind](tmp_path / "memory.db"), random.Random(kind)
    with Store(path) as store, Store(path, readonly=True) as worker:
        followers, followed = [({}, ""), ({}, "")], 0
        for step in range(80):
            if step % 9 == 8:
                apply(store, Add(Table.PROFILE, {"key": f"ours_{step}", "title": "Ours"}))
            else:
                write_outside(path, chance)
            for at, (copy, mark) in enumerate(followers[: 1 + (step % 4 == 0)]):
                changed, mark = (worker, store)[step % 2].changed_since(mark)
                followed += changed is not None
                kept = {} if changed is None else {each: row for each, row in copy.items() if each not in changed}
                copy = kept | worker.memory.get_many(worker.memory.ids() if changed is None else changed)
                followers[at] = copy, mark
                assert copy == store.memory.rows.copy() and len(copy) == store.memory.count()
                in_file = sql(path, f"SELECT key, coalesce(title, '') FROM {PROFILE}")
                assert sorted(in_file) == sorted((row.key, row.title) for row in store.memory.stream(Table.PROFILE))
        assert followed > (5 if kind in ("unique twice", "without rowid") else 40)


def test_the_feed_names_the_row_of_a_write_or_a_decision_and_no_other(tmp_path):
    with Store(path := our_file(tmp_path / "memory.db")) as store, Store(path, readonly=True) as worker:
        bees, viola, mark = id_of(store, "keeps_bees"), id_of(store, "plays_viola"), worker.mark()
        for write, expected in (
            (lambda: None, set()),
            (lambda: apply(store, Dismiss(row=bees, rule="3.1", reason="Clear enough")), {bees}),
            (lambda: sql(path, f"UPDATE {PROFILE} SET title = 'Theirs' WHERE key = 'keeps_bees'"), {bees}),
            (lambda: sql(path, f"UPDATE {PROFILE} SET title = 'Theirs' WHERE key = 'plays_viola'"), {viola}),
        ):
            write()
            changed, mark = worker.changed_since(mark)
            assert worker.memory.get_many(changed).keys() == expected
        assert worker.changed_since(Store(our_file(tmp_path / "other.db")).mark())[0] is None


def dump_and_restore(path):
    with closing(sqlite3.connect(path)) as old, closing(sqlite3.connect(path.with_suffix(".new"))) as new:
        new.executescript("\n".join(old.iterdump()))
    path.with_suffix(".new").replace(path)


def drop_triggers(path):
    for (name,) in sql(path, "SELECT name FROM sqlite_master WHERE type = 'trigger'"):
        sql(path, f"DROP TRIGGER {name}")


def make_table_anew(path):
    sql(path, f"ALTER TABLE {PROFILE} RENAME TO old")
    sql(path, f"CREATE TABLE {PROFILE} AS SELECT * FROM old ORDER BY key DESC")


@pytest.mark.parametrize("upset", [dump_and_restore, drop_triggers, make_table_anew, lambda path: sql(path, "VACUUM")])
def test_ids_and_labels_outlast_whatever_defeats_the_triggers(tmp_path, upset):
    rows = [profile("first", "First"), profile("twin", "One"), profile("twin", "Two"), profile("last", "Last")]
    with Store(path := our_file(tmp_path / "memory.db", rows)) as store:
        apply(store, Delete(1), Edit(3, {"summary": "Ours"}))
        before, mark = store.memory.rows.copy(), store.mark()
        upset(path)
        sql(path, f"INSERT INTO {PROFILE} (key) VALUES ('unseen')")
        assert store.changed_since(mark)[0] is None
        assert store.memory.get_many(before) == before and store.memory.count() == 4
        apply(store, Edit(4, {"summary": "Watched again"}))
        mark = store.mark()
        sql(path, f"UPDATE {PROFILE} SET summary = 'Theirs' WHERE title = 'One'")
        assert store.memory.get_many(store.changed_since(mark)[0]).keys() == {2}


def test_a_row_keeps_its_id_through_insert_or_replace(tmp_path):
    with Store(path := FILES["unique keys"](tmp_path / "theirs.db")) as store:
        apply(store, Edit(row := id_of(store, "keeps_bees"), {"title": "Ours"}))
        sql(path, f"INSERT OR REPLACE INTO {PROFILE} (key, title) VALUES ('keeps_bees', 'Theirs')")
        assert store.memory.rows[row].overwritten_fields == ["title"] and store.memory.count(Table.PROFILE) == 3


def test_what_another_programs_trigger_does_during_our_write_is_in_the_feed(tmp_path):
    path = their_file(tmp_path / "theirs.db")
    echo = f"INSERT INTO {PROFILE} (key) VALUES ('echo')"
    sql(path, f"CREATE TRIGGER echo AFTER UPDATE ON {PROFILE} BEGIN {echo}; END")
    with Store(path) as store:
        mark = store.mark()
        apply(store, Edit(id_of(store, "plays_viola"), {"title": "Ours"}))
        assert {row.key for row in store.memory.get_many(store.changed_since(mark)[0]).values()} == {
            "plays_viola",
            "echo",
        }


def test_verify_finds_a_row_whose_note_was_erased(tmp_path):
    path = our_file(tmp_path / "memory.db")
    sql(path, f"INSERT INTO {PROFILE} (key) VALUES ('hidden')")
    sql(path, "DELETE FROM udm_touched")
    with Store(path) as store:
        assert [(each.name, each.how) for each in verify(store).outside] == [("profile/hidden", "added")]


def test_rows_can_be_read_while_another_thread_writes(tmp_path):
    with Store(our_file(tmp_path / "memory.db")) as store:
        mark, seen = store.mark(), []
        reader = threading.Thread(target=lambda: seen.extend([store.memory.rows[1].key, store.changed_since(mark)]))
        with store.writing():
            reader.start()
            reader.join(10)
            assert seen == ["keeps_bees", (set(), mark)]


READING_WHILE_FOLLOWING = f"""
import sqlite3, sys, threading
from pathlib import Path
from store.db.store import Store

store = Store(Path(sys.argv[1]))
mark = store.mark()
with sqlite3.connect(store.path) as other:
    other.execute("UPDATE {PROFILE} SET summary = 'Changed'")

def read():
    while True:
        store.memory.rows[1]

threading.Thread(target=read, daemon=True).start()
print(all(2 in store.changed_since(mark)[0] for _ in range(100)))
"""


def test_following_another_programs_write_beside_a_reading_thread_never_hangs(tmp_path):
    """In a process of its own, since such a hang stops every thread."""
    command = [sys.executable, "-c", READING_WHILE_FOLLOWING, our_file(tmp_path / "memory.db", many_rows(300))]
    assert subprocess.run(command, capture_output=True, text=True, timeout=120, check=True).stdout == "True\n"


def test_a_reader_halfway_through_the_rows_holds_no_lock(tmp_path):
    path = our_file(tmp_path / "memory.db", many_rows(600))
    with Store(path, readonly=True) as worker, Store(path, wait=0) as store:
        next(rows := worker.memory.stream())
        fill(store, [profile("late", "Late")])
        assert [row.key for row in rows][-1] == "late"
