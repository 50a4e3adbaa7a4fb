"""The program itself, on a real terminal."""

import sys

from tests.app.rows import fact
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
