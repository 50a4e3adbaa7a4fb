"""Real processes are killed at seeded points, and writes meet a full disk."""

import random
import resource
import shutil
import signal
from functools import partial

import pytest

from store.base.errors import UdmError
from store.db.connection import sidecar
from store.db.store import Store
from store.formats.importing import import_paths
from store.ledger.approval import approve
from store.ledger.changes import Edit, Merge
from store.ledger.log import reading
from store.ledger.log.verify import verify
from store.ledger.planning import make_plan
from store.ledger.proposals import Draft, pending_count, proposals, propose
from store.ledger.tombstones import is_unfinished
from store.ledger.undo import undo
from store.model.provenance import Origin
from store.purge.erase import erase_remnants
from tests.store.files import ROWS, apply, files_holding, id_of, our_file, purge_row, sql, their_file, write_export
from tests.store.forking import Steps, in_child
from tests.support import NOOR, profile

KILLS_EACH = 34
MANY = [*ROWS, *(profile(f"fact_{number}", f"Fact number {number} " * 9) for number in range(40))]


def approve_all(store):
    waiting = proposals(store)
    approve(store, make_plan(store.memory, [each.change for each in waiting]), NOOR, [each.id for each in waiting])


OPERATIONS = {
    "import": lambda store: import_paths(store, [store.path.parent.parent / "export"], NOOR),
    "approve": approve_all,
    "merge": lambda store: apply(store, Merge(id_of(store, "has_hives"), (id_of(store, "weekly_swim"),))),
    "undo": lambda store: undo(store, NOOR),
    "purge": lambda store: purge_row(store, id_of(store, "plays_viola"), NOOR),
    "migration": lambda store: apply(store, Edit(id_of(store, "keeps_bees"), {"title": "Keeps honey bees"})),
}


class Scene:
    """An adopted file with a history and an inbox, put back before each try."""

    def __init__(self, folder, operation):
        self.operation, self.original, self.path = operation, folder / "original", folder / "tried" / "memory.db"
        self.original.mkdir()
        write_export(folder / "export", [profile(f"new_{number}", f"News {number} " * 30) for number in range(40)])
        path = their_file(self.original / "memory.db", MANY)
        if operation != "migration":
            with Store(path) as store:
                ids = [id_of(store, f"fact_{number}") for number in range(40)]
                apply(store, *(Edit(row, {"tags": ["checked"]}) for row in (*ids, id_of(store, "plays_viola"))))
                propose(store, [Draft(Edit(row, {"summary": "Approved " * 40}), Origin()) for row in ids])
        self.reset()
        self.before = self.state()
        self.run()
        self.after, self.size = self.state(), self.path.stat().st_size
        assert self.before != self.after

    def reset(self):
        shutil.rmtree(self.path.parent, ignore_errors=True)
        shutil.copytree(self.original, self.path.parent)

    def run(self):
        with Store(self.path) as store:
            OPERATIONS[self.operation](store)

    def state(self, *, readonly=False):
        with Store(self.path, readonly=readonly) as store:
            checked = verify(store)
            assert checked.ok and not checked.outside, checked.lines()
            rows = {row.id: (row.table, row.values, sorted(row.human_fields)) for row in store.memory.all_rows()}
            return rows, [entry.action for entry in reading.entries(store)], pending_count(store)


def count_steps(scene, kill_at=None):
    steps = Steps(kill_at)
    with Store(scene.path) as store:
        steps.start()
        OPERATIONS[scene.operation](store)
    return steps.count


def run_with_file_limit(scene, size, *, fatal):
    """The kernel stops the first write that reaches past `size`, also in the middle of a commit."""
    signal.signal(signal.SIGXFSZ, signal.SIG_DFL if fatal else signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))
    try:
        scene.run()
    except UdmError as error:
        return str(error)
    return None


@pytest.mark.parametrize("operation", OPERATIONS)
def test_a_killed_write_is_wholly_there_or_wholly_absent(tmp_path, operation):
    scene, seeded = Scene(tmp_path, operation), random.Random(operation)
    scene.reset()
    _, steps = in_child(lambda: count_steps(scene))
    kills = journals = 0
    for attempt in range(3 * KILLS_EACH):
        scene.reset()
        if attempt % 2:
            code, _ = in_child(partial(run_with_file_limit, scene, seeded.randrange(scene.size), fatal=True))
        else:
            code, _ = in_child(partial(count_steps, scene, seeded.randint(1, steps)))
        assert code in (0, -signal.SIGKILL, -signal.SIGXFSZ)
        journals += sidecar(scene.path, "-journal").exists()

        state = scene.state(readonly=True)
        assert state in (scene.before, scene.after) and scene.state() == state
        assert sql(scene.path, "PRAGMA integrity_check") == [("ok",)]
        if operation == "purge" and state == scene.after:
            with Store(scene.path) as store:
                if is_unfinished(store):
                    erase_remnants(store)
            assert not files_holding(scene.path.parent, "viola")
        kills += code != 0
        if kills == KILLS_EACH:
            break
    assert kills == KILLS_EACH and journals, "the kills must fall in the middle of writes"


@pytest.mark.parametrize("operation", OPERATIONS)
def test_a_disk_that_refuses_a_write_gives_a_message_and_loses_nothing(tmp_path, operation):
    scene = Scene(tmp_path, operation)
    for size in (0, 5000, 20_000):
        scene.reset()
        code, message = in_child(lambda size=size: run_with_file_limit(scene, size, fatal=False))
        assert code == 0 and "full" in message and "Nothing was changed" in message
        assert scene.state() == scene.before
        assert not list(scene.path.parent.glob(".*"))
    scene.run()
    assert scene.state() == scene.after


def test_after_a_full_disk_the_same_approval_goes_through(tmp_path):
    with Store(our_file(tmp_path / "memory.db")) as store:
        plan = make_plan(store.memory, [Edit(1, {"summary": "Long " * 20_000})])
        before = dict(store.memory.rows)
        store.sqlite.execute("PRAGMA max_page_count = 1")
        with pytest.raises(UdmError, match="is full"):
            approve(store, plan, NOOR)
        assert store.memory.rows == before
        store.sqlite.execute("PRAGMA max_page_count = 100000")
        assert approve(store, plan, NOOR).id == 2 and verify(store).ok
