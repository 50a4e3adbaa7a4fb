import random
import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from rules.search.searching import prepare_search, search
from rules.search.sources import RowSource
from rules.workspace import Workspace
from store.base.errors import CancelledError
from store.base.progress import Progress
from store.db.store import Store
from store.ledger.changes import Add, Delete, Edit
from store.model.tables import Table
from tests.evidence.logs import user, write_log
from tests.search.support import ROWS, keys, row_id
from tests.store.files import purge_row
from tests.support import NOOR, cite, decide, profile

MANY = [profile(f"row_{n}", f"Apple number {n}") for n in range(900)]


@pytest.fixture
def read(monkeypatch):
    """The ids of the rows that get indexed."""
    ids, real = [], RowSource.read
    monkeypatch.setattr(RowSource, "read", lambda self, *args: ids.append(int(args[0])) or real(self, *args))
    return ids


class At(Progress):
    def __init__(self, label, done, act):
        super().__init__()
        self.label, self.done, self.act = label, done, act

    def show(self, label, done, total):
        if label == self.label and done >= self.done:
            self.label = None
            self.act(self)


def reopened(workspace):
    return Workspace(Store(workspace.store.path), workspace.settings)


def cached_files(workspace):
    return list(workspace.context.cache.file("cache.db").parent.iterdir())


def test_only_what_changed_is_read_again(make_workspace, read):
    workspace = make_workspace(*ROWS)
    prepare_search(workspace)
    read.clear()
    car, bees = row_id(workspace, "car"), row_id(workspace, "bees")
    decide(workspace, Edit(car, {"title": "Rides a tandem"}))
    workspace.restart()
    assert (keys(workspace, "tandem"), keys(workspace, "toyota"), read) == (["car"], [], [car])
    with closing(sqlite3.connect(workspace.store.path)) as sqlite, sqlite:
        sqlite.execute(f"UPDATE {Table.PROFILE.full_name} SET title = 'Rides a scooter' WHERE key = 'car'")
        sqlite.execute(f"DELETE FROM {Table.PROFILE.full_name} WHERE key = 'bees'")
    with reopened(workspace) as again:
        assert (keys(again, "scooter"), search(again, "honey").total) == (["car"], 0)
    assert read == [car, bees, car]


def test_an_index_kept_in_step_equals_a_new_one(make_workspace):
    workspace, chance = make_workspace(*ROWS, models="small"), random.Random(1)
    words = ["apple", "bee", "cello", "dune", "elm", "fig"]
    prepare_search(workspace)
    for n in range(30):
        title, row = " ".join(chance.choices(words, k=3)), chance.choice(workspace.rows())
        add, edit = (
            Add(Table.PROFILE, {"key": f"new_{n}", "title": title}),
            Edit(row.id, {row.table.title_column: title}),
        )
        decide(workspace, chance.choice([add, edit, Delete(row.id)]))
        search(workspace, chance.choice(words))
    kept = [search(workspace, word).to_json() for word in words]
    workspace.context.cache.erase()
    prepare_search(workspace)
    assert kept == [search(workspace, word).to_json() for word in words]


def test_cancelled_work_is_kept(make_workspace, read):
    workspace = make_workspace(*MANY)
    with pytest.raises(CancelledError):
        prepare_search(workspace, At("Indexing for search", 600, Progress.cancel))
    read.clear()
    with reopened(workspace) as again:
        assert (search(again, "apple").total, len(read)) == (900, 400)


@pytest.mark.parametrize(
    ("label", "done", "total"), [("Indexing for search", 300, 250), ("Embedding for search", 70, 900)]
)
def test_a_search_does_not_wait_for_long_work(make_workspace, label, done, total):
    workspace, found = make_workspace(*MANY, models="small"), []

    def meanwhile(progress):
        with ThreadPoolExecutor() as pool:
            found.append(pool.submit(search, workspace, "apple").result(30))
        progress.cancel()

    with pytest.raises(CancelledError):
        prepare_search(workspace, At(label, done, meanwhile))
    assert found[0].total == total and found[0].is_partial and "yet" in found[0].notes[0]


def test_a_purge_leaves_nothing_in_the_index_though_the_log_keeps_it(make_workspace, tmp_path):
    said = "I was treated at the Quillfeather clinic"
    log = write_log(tmp_path / "logs/chat.jsonl", user(said), user("I like trains"))
    workspace = make_workspace(
        *ROWS, profile("clinic", "Was at Quillfeather", evidence=[cite(said)]), sessions=log.parent
    )
    with reopened(workspace) as other:
        for each in (workspace, other):
            assert [search(each, "quillfeather", within=kind).total for kind in ("rows", "turns")] == [1, 1]
        purge_row(workspace.store, row_id(workspace, "clinic"), NOOR)
        for each in (other, workspace):
            assert [search(each, "quillfeather", within=kind).total for kind in ("rows", "turns")] == [0, 0]
    assert search(workspace, "trains", within="turns").total == 1
    assert all(b"quillfeath" not in path.read_bytes().lower() for path in cached_files(workspace))


def test_a_log_that_grows_or_turns_up_is_read(make_workspace, tmp_path):
    (tmp_path / "logs").mkdir()
    workspace = make_workspace(profile("k", "Paddles", evidence=[cite("a kayak")]), sessions=tmp_path / "logs")
    prepare_search(workspace)
    for count in (1, 2):
        write_log(tmp_path / "logs/chat.jsonl", *[user("a kayak")] * count)
        with reopened(workspace) as again:
            assert (search(again, "kayak", within="turns").total, keys(again, "date:2027-02")) == (count, ["k"])


@pytest.mark.parametrize("start", [0, 8192])
def test_a_damaged_index_is_made_again(make_workspace, start):
    workspace = make_workspace(*ROWS)
    prepare_search(workspace, within=["rows"])
    (path,) = [each for each in cached_files(workspace) if each.name.startswith("search-rows")]
    assert path.stat().st_mode & 0o077 == 0
    data = path.read_bytes()
    path.write_bytes(data[:start] + b"junk" * ((len(data) - start) // 4))
    with reopened(workspace) as again:
        assert keys(again, "bees") == ["bees"]


def test_two_programs_can_build_one_index(make_workspace):
    workspace = make_workspace(*MANY)
    with reopened(workspace) as other, ThreadPoolExecutor() as pool:
        assert list(pool.map(lambda each: search(each, "apple").total, [workspace, other])) == [900, 900]


def test_searches_edits_and_erasures_at_once(make_workspace):
    workspace, stop = make_workspace(*ROWS), threading.Event()

    def searching():
        found = set()
        while not stop.wait(0.001):
            found.add(tuple(keys(workspace, "honey")))
        return found

    with ThreadPoolExecutor() as pool:
        searchers = [pool.submit(searching) for _ in range(3)]
        try:
            for n in range(20):
                decide(workspace, Edit(row_id(workspace, "car"), {"title": f"Drives car{n}x"}))
                if n % 5 == 0:
                    workspace.context.cache.erase()
                assert keys(workspace, f"car{n}x") == ["car"]
        finally:
            stop.set()
        assert set().union(*(each.result() for each in searchers)) == {("bees",)}
