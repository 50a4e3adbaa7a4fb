"""The soak itself runs outside CI. These show that it still runs, and that it notices a fault."""

import sqlite3
from pathlib import Path

from store.formats.back import writing
from tests.soak import damage, run, writes


def test_it_notices_a_store_without_a_journal(monkeypatch):
    def connect(*args, real=sqlite3.connect, **options):
        (sqlite := real(*args, **options)).execute("PRAGMA journal_mode = OFF")
        return sqlite

    assert not run((writes.__name__, "undo", 4, "0"))[2]
    monkeypatch.setattr(sqlite3, "connect", connect)
    assert run((writes.__name__, "undo", 12, "0"))[1]["wrong"]


def test_it_notices_a_write_back_without_a_backup(monkeypatch):
    monkeypatch.setattr(writing, "back_up", lambda *_: Path())
    assert "has no backup" in "".join(run((writes.__name__, "write-back to MCP", 6, "0"))[2])


def test_it_notices_a_reader_that_breaks(monkeypatch):
    job = damage.__name__, "import of mem0.json", 20, "0"
    assert run(job)[1].keys() == {"read", "refused"}
    monkeypatch.setattr(damage, "read_paths", lambda *_: {}["missing"])
    assert "KeyError" in "".join(run(job)[2])
