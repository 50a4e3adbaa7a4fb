"""The program itself, on a real terminal."""

import subprocess
import sys
import time

import pytest

from tests.app.rows import REVERSED_CLASS, fact
from tests.project.on_terminal import run

PROGRAM = [sys.executable, "-m", "tui", "--models", "none"]


def test_the_demo_opens_takes_a_fix_and_leaves_nothing_behind(tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    code, output = run([*PROGRAM, "--demo", "--by", "Noor"], [("Swap the start", "f\r"), ("Approved as entry 2", "q")])
    assert (code, b"DEMO: invented data" in output, list(tmp_path.iterdir())) == (0, True, [])


def test_an_escape_sequence_in_a_row_never_reaches_the_terminal(make_workspace):
    path = make_workspace(fact("odd", "before\x1b]0;taken\aafter")).store.path
    code, output = run([*PROGRAM, "--readonly", str(path)], [("taken", "r"), ("as stored", "qq")])
    assert (code, b"\x1b]0;taken" in output) == (0, False)


def test_a_file_that_is_no_store_gets_one_message_however_large(tmp_path):
    for size in (100, 5_000_000):
        (path := tmp_path / "notes.db").write_bytes(b"x" * size)
        code, output = run([*PROGRAM, str(path)], [])
        assert (code, output.count(b"udm-tui: "), b"Traceback" in output) == (2, 1, False)


def test_the_first_screen_waits_for_no_heavy_library():
    """Each of these would add up to an empty app's whole start."""
    code = "import sys, tui.cli.main, tui.cli.opening, tui.app, tui.screens.review.screen; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert {"numpy", "sqlalchemy", "httpx", "psycopg", "rapidfuzz", "rules.engine.audit"} & {*loaded} == set()


def living():
    """Each process's parent, by id."""
    listed = subprocess.run(["ps", "-A", "-o", "pid=,ppid=,stat="], capture_output=True, text=True, check=True).stdout
    return {int(pid): int(parent) for pid, parent, state in map(str.split, listed.splitlines()) if state[0] != "Z"}


@pytest.mark.parametrize("is_killed", [False, True])
def test_no_process_is_left_after_a_quit_or_a_kill(make_workspace, is_killed):
    path, family = make_workspace(REVERSED_CLASS).store.path, set()

    def note_family(program):
        family.add(program.pid)
        while children := {pid for pid, parent in living().items() if parent in family} - family:
            family.update(children)

    def end(program):
        note_family(program)
        return program.kill() if is_killed else "q"

    run([*PROGRAM, str(path)], [("Swap the start", end)])
    assert len(family) > 1
    deadline = time.monotonic() + 60
    while left := family & living().keys():
        assert time.monotonic() < deadline, left
        time.sleep(0.05)
