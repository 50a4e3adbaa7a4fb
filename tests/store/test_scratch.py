"""Temporary files, in real processes that end in every way."""

import os
import signal
import sqlite3
import sys
import tempfile
from contextlib import closing

import pytest

from store.base.private_files import private_file, scratch_folder, sweep_scratch
from store.db.store import Store
from tests.store.files import PROFILE, files_holding, our_file, their_file
from tests.store.forking import in_child
from tui.cli import main


@pytest.fixture
def temp(tmp_path, monkeypatch):
    (folder := tmp_path / "temp").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    monkeypatch.setattr("store.base.private_files._own_folders", {})
    return folder


def run_program(command):
    """The real entry point around `command`, in a process of its own. Returns its exit code."""

    def start():
        main.main = lambda _: command()
        sys.stdout = sys.stderr = None
        try:
            main.run()
        except SystemExit as end:
            return end.code

    return in_child(start)[0]


def end_while_writing(target, number):
    with scratch_folder() as folder, private_file(target) as partial:
        for path in (folder / "row.json", partial):
            path.write_text("Keeps bees")
        os.kill(os.getpid(), number)


def test_the_copy_of_a_wal_store_is_never_on_disk_while_it_is_read(tmp_path, temp):
    path = their_file(tmp_path / "theirs.db", wal=True)
    with closing(sqlite3.connect(path, isolation_level=None)) as assistant:
        assistant.execute(f"INSERT INTO {PROFILE} (key, title) VALUES ('late', 'Only in the log')")
        with Store(path, readonly=True) as store:
            assert store.memory.find("profile/late").title == "Only in the log"
            assert not files_holding(temp, "bees")


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP])
def test_a_signal_leaves_nothing(tmp_path, temp, number):
    assert run_program(lambda: end_while_writing(tmp_path / "export.json", number)) == -number
    assert list(tmp_path.rglob("*")) == [temp]


def test_the_next_run_sweeps_up_after_a_kill(tmp_path, temp):
    assert run_program(lambda: end_while_writing(tmp_path / "export.json", signal.SIGKILL)) == -signal.SIGKILL
    assert files_holding(temp, "bees") and list(tmp_path.glob(".*.partial"))
    assert run_program(lambda: 0) == 0
    assert list(tmp_path.rglob("*")) == [temp]


def test_a_sweep_spares_a_running_process_and_what_is_not_ours(tmp_path, temp):
    (temp / "udm-tui-checkout").mkdir()
    with scratch_folder() as folder, private_file(tmp_path / "export.json") as partial:
        assert in_child(sweep_scratch)[0] == 0
        assert folder.exists() and partial.exists() and (temp / "udm-tui-checkout").exists()


def test_the_next_write_removes_a_partial_file_whose_link_a_restart_took(tmp_path):
    (tmp_path / ".export.json.a1b2c3d4.partial").write_text("Keeps bees")
    with private_file(tmp_path / "export.json"):
        assert not files_holding(tmp_path, "bees")


def test_a_purge_sweeps_up_too(udm, tmp_path, temp):
    path = our_file(tmp_path / "memory.db")
    (temp / "udm-tui-a1b2c3d4").mkdir()
    for left in (temp / "udm-tui-a1b2c3d4" / "copy.db", tmp_path / ".memory.db.a1b2c3d4.partial"):
        left.write_bytes(path.read_bytes())
    in_child(lambda: end_while_writing(tmp_path / "export.json", signal.SIGKILL))
    assert udm("purge", path, "profile/keeps_bees", "--yes", "--by", "Noor").code == 0
    assert not files_holding(tmp_path, "Keeps bees")
