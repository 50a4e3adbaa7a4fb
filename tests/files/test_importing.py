import json
import sqlite3
import stat
from contextlib import closing

import pytest

from store.base.errors import CancelledError
from store.base.progress import Progress
from store.db.store import Store
from store.formats.importing import import_paths
from store.ledger.changes import Delete, Edit
from store.ledger.log.reading import entries
from store.model.provenance import Label
from store.model.tables import Table
from tests.files.samples import HISTORY, PROFILE, ROWS, as_csv, bring, read, rows_of, values_in, write
from tests.support import FITTING, NOOR, decide, profile


def test_a_folder_is_imported_with_its_logs_recorded_and_not_copied(udm, tmp_path):
    store = tmp_path / "memory.db"
    first = udm("import", store, FITTING / "rules/first", "--format", "json").json
    assert (first["added"], first["turns"], first["ignored"]) == (249, 0, ["labels.json"])
    assert stat.S_IMODE(store.stat().st_mode) == 0o600
    with Store(store) as opened:
        assert opened.memory.meta["sessions"] == str((FITTING / "rules/first" / "sessions").resolve())
        labels = {row.table: row.provenance("key").label for row in opened.memory.all_rows()}
    assert labels == {Table.PROFILE: Label.ML_INFERRED, Table.SCHEDULE: Label.ML_INFERRED, Table.HISTORY: Label.RAW}

    before = store.read_bytes()
    again = udm("import", store, *(FITTING / "rules/first").glob("user_*.json"))
    assert again.out.endswith("0 added, 0 changed, 0 removed, 249 unchanged.\n")
    assert store.read_bytes() == before

    assert udm("export", store, "--to", tmp_path / "out").code == 0
    for path in (FITTING / "rules/first").glob("user_*.json"):
        assert json.loads((tmp_path / "out" / path.name).read_bytes()) == json.loads(path.read_bytes())


def test_the_sessions_option_is_recorded(udm, tmp_path):
    rows, logs = write(tmp_path, "profile.json", rows_of(Table.PROFILE)), tmp_path / "logs"
    assert "does not exist" in udm("import", tmp_path / "m.db", rows, "--sessions", logs).err
    logs.mkdir()
    (tmp_path / "sessions").mkdir()
    udm("import", tmp_path / "m.db", rows, "--sessions", logs)
    with Store(tmp_path / "m.db") as store:
        assert store.memory.meta["sessions"] == str(logs.resolve())


@pytest.mark.parametrize(
    ("path", "count"),
    [(min((FITTING / "rules/first/sessions").iterdir()), "turns"), (FITTING / "factoids/first", "proposals")],
)
def test_an_import_without_rows_is_logged_when_it_adds_something(make_workspace, path, count):
    workspace = make_workspace()
    first, second = bring(workspace, path), bring(workspace, path)
    assert first.entry.detail[count] == first.to_json()[count] > 0
    assert second.entry is None
    assert len(entries(workspace.store)) == 1


def test_a_failed_import_creates_and_changes_nothing(udm, tmp_path):
    good = write(tmp_path, f"{PROFILE}.json", rows_of(Table.PROFILE))
    broken, store = write(tmp_path, f"{HISTORY}.json", '[{"key": '), tmp_path / "m.db"
    for arguments in ([good, broken], [tmp_path], [good, tmp_path / "missing"], [good, "--readonly"], [store]):
        run = udm("import", store, *arguments)
        assert (run.code, run.err.count("\n"), store.exists()) == (2, 1, False)
    udm("import", store, write(tmp_path, "schedule.json", rows_of(Table.SCHEDULE)))
    before = store.read_bytes()
    assert udm("import", store, good, broken).code == 2
    assert store.read_bytes() == before


def test_cancelling_at_any_step_leaves_the_store_as_it_was(make_workspace, tmp_path):
    class StopsAt(Progress):
        def __init__(self, steps):
            super().__init__()
            self.left = steps

        def show(self, label, done, total):
            self.left -= 1
            self.cancelled = self.left <= 0

    store, path = make_workspace().store, write(tmp_path, "profile.json", rows_of(Table.PROFILE))
    for steps in range(1, 100):
        try:
            import_paths(store, [path], NOOR, progress=StopsAt(steps))
            break
        except CancelledError:
            assert not store.memory.rows
            assert not entries(store)
    assert steps > 3
    assert len(store.memory.rows) == 2


def test_importing_again_keeps_edits_and_absent_rows(make_workspace, tmp_path, udm):
    rows = {key: profile(key, key.upper())[1] for key in "abcd"}
    workspace, path = make_workspace(), write(tmp_path, "profile.json", list(rows.values()))
    bring(workspace, path)
    decide(workspace, Edit(workspace.find("profile/a").id, {"title": "Mine"}), Delete(workspace.find("profile/b").id))

    write(tmp_path, "profile.json", [rows["a"] | {"summary": "Theirs"}, rows["b"], rows["c"]])
    assert not bring(workspace, path).has_clashes
    assert [(row.key, row.title, row.summary) for row in workspace.rows()] == [
        ("a", "Mine", "Theirs"),
        ("c", "C", ""),
        ("d", "D", ""),
    ]

    write(tmp_path, "profile.json", [rows["a"] | {"title": "Theirs"}])
    run = udm("import", workspace.store.path, path)
    workspace.store.refresh()
    assert (run.code, workspace.find("profile/a").title) == (1, "Mine")
    assert "Clash: profile/a" in run.out


def test_a_snapshot_folder_leaves_other_tables_and_files_alone(tmp_path):
    lookalike = as_csv([profile("x", "Another table's row")[1]])
    for name, content in {
        f"society/snapshots/{PROFILE}.csv": as_csv(rows_of(Table.PROFILE)),
        f"society/snapshots/{HISTORY}.csv": "",
        f"society/snapshots/{PROFILE}_archive.csv": lookalike,
        "society/snapshots/agent_model_goals.csv": lookalike,
        "README.md": "- a list",
        "tsconfig.json": '{"a": 1, // comment\n}',
        "old/profile.csv": lookalike,
    }.items():
        write(tmp_path, name, content)
    batch = read(tmp_path)
    assert values_in(batch) == rows_of(Table.PROFILE)
    assert len(batch.ignored) == 4
    assert [("tsconfig" in warning, "is empty" in warning) for warning in batch.warnings] == [(1, 0), (0, 1)]


def test_a_table_in_two_files_is_taken_once(tmp_path):
    rows = rows_of(Table.PROFILE)
    write(tmp_path, f"{PROFILE}.csv", as_csv(rows))
    write(tmp_path, f"{PROFILE}.json", [rows[0], rows[1] | {"title": "Changed"}])
    batch = read(tmp_path, tmp_path / f"{PROFILE}.csv")
    assert [values["key"] for values in values_in(batch)] == ["hives", "cafe", "cafe"]
    assert "disagree on 1 key" in batch.warnings[0]


@pytest.mark.parametrize(("count", "warned"), [(999, False), (1000, True)])
def test_a_count_that_looks_capped_is_pointed_out(udm, tmp_path, count, warned):
    path = write(tmp_path, "profile.csv", as_csv([profile(f"k{number}", "T")[1] for number in range(count)]))
    assert ("exactly 1,000 rows" in udm("import", tmp_path / "m.db", path).err) == warned


def test_someone_elses_sqlite_file_with_one_table(tmp_path):
    path = tmp_path / "theirs.bin"
    with closing(sqlite3.connect(path)) as file:
        file.execute(f"CREATE TABLE {PROFILE} (Key, title, tags, stars)")
        file.execute(f"""INSERT INTO {PROFILE} VALUES ('a', 'A', '{{bees,"two words"}}', 3)""")
        file.commit()
    before = path.read_bytes()
    assert values_in(read(path)) == [{"key": "a", "title": "A", "tags": ["bees", "two words"], "stars": 3}]
    assert (path.read_bytes(), list(tmp_path.iterdir())) == (before, [path])


def test_another_store_brings_its_labels(make_workspace):
    theirs, ours = make_workspace(*ROWS), make_workspace()
    decide(theirs, Edit(theirs.find("profile/hives").id, {"title": "Three hives"}))
    bring(ours, theirs.store.path)
    assert [row.values for row in ours.rows()] == [row.values for row in theirs.rows()]
    assert ours.find("profile/hives").human_fields == ["title"]
