"""Opening: read-only, permissions, and what is no store."""

import os
import pwd
import sqlite3
import stat
import tempfile
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from store.base.errors import ReadOnlyError, UdmError
from store.base.limits import MAX_JSON_DEPTH, parse_json
from store.base.pgarray import format_array, parse_array
from store.base.private_files import private_file
from store.db.cache import Cache, cache_root
from store.db.cells import decode, encode
from store.db.store import Store
from store.ledger.changes import Edit
from store.model.references import mentions
from tests.store.files import PROFILE, ROWS, apply, folder_bytes, id_of, our_file, sql, their_file, write_export
from tests.store.forking import in_child
from tests.support import profile

SEEDED = settings(derandomize=True, database=None, deadline=None, max_examples=150)
MAKERS = {"ours": our_file, "theirs": their_file, "wal": lambda path: their_file(path, wal=True)}


@pytest.mark.parametrize("kind", MAKERS)
def test_readonly_changes_no_byte_and_leaves_no_file(udm, tmp_path, kind):
    path, export = MAKERS[kind](tmp_path / "memory.db"), write_export(tmp_path / "export", [profile("new", "New")])
    before = folder_bytes(tmp_path)
    options = ("--readonly", "--models", "none", "--by", "Noor")
    for command, *rest in (("open",), ("show", "profile/keeps_bees"), ("log", "--verify"), ("status",), ("inbox",)):
        assert udm(command, path, *rest, *options).code in (0, 1)
    for command, *rest in (
        ("import", export),
        ("undo",),
        ("approve", "--all"),
        ("purge", "profile/has_hives", "--yes"),
    ):
        run = udm(command, path, *rest, *options)
        assert run.code == 2 and "--readonly" in run.err
    assert folder_bytes(tmp_path) == before


def test_readonly_sees_rows_that_lie_only_in_the_wal(tmp_path):
    path = their_file(tmp_path / "theirs.db", wal=True)

    def write_and_die():
        (sqlite := sqlite3.connect(path, isolation_level=None)).execute(f"INSERT INTO {PROFILE} (key) VALUES ('late')")
        os._exit(sqlite.in_transaction)

    in_child(write_and_die)
    before = folder_bytes(tmp_path)
    with Store(path, readonly=True) as store:
        assert store.memory.with_key("late") and folder_bytes(tmp_path) == before
    assert Path("theirs.db-wal") in before and folder_bytes(tmp_path) == before


@pytest.mark.parametrize("kind", MAKERS)
def test_a_store_in_a_readonly_folder_opens_for_an_unprivileged_user(kind):
    def read():
        if os.geteuid() == 0:
            os.setuid(pwd.getpwnam("nobody").pw_uid)
        with Store(path) as store:
            with pytest.raises(ReadOnlyError, match="read-only"):
                apply(store, Edit(id_of(store, "plays_viola"), {"title": "No"}))
            return len(store.memory.rows)

    # Pytest's own folders are closed to other users.
    with tempfile.TemporaryDirectory() as name:
        path = MAKERS[kind](Path(name) / "memory.db")
        Store(path).close()
        before = folder_bytes(path.parent)
        path.chmod(0o444)
        path.parent.chmod(0o555)
        assert in_child(read) == (0, len(ROWS))
        assert folder_bytes(path.parent) == before


def test_stores_backups_exports_and_caches_are_for_their_owner_alone(udm, tmp_path):
    export, theirs = write_export(tmp_path / "export", ROWS), their_file(tmp_path / "theirs.db")
    (made := tmp_path / "made").mkdir()
    umask = os.umask(0)
    try:
        assert udm("import", made / "memory.db", export).code == 0
        udm(made / "memory.db", "--models", "none")
        for format in ("json", "csv", "sql", "changes", "extraction"):
            assert udm("export", made / "memory.db", "--to", made / format, "--format", format).code == 0
        with Store(theirs) as store:
            apply(store, Edit(id_of(store, "plays_viola"), {"title": "Ours"}))
    finally:
        os.umask(umask)
    paths = [*made.rglob("*"), tmp_path / "theirs.db.format-0.backup", *cache_root().rglob("*")]
    assert len(paths) > 12 and not [path for path in paths if stat.S_IMODE(path.stat().st_mode) & 0o077]


def test_a_file_appears_whole_or_not_at_all(tmp_path):
    (path := tmp_path / "export.json").write_text("old")
    with pytest.raises(KeyboardInterrupt), private_file(path) as scratch:
        scratch.write_text("half")
        raise KeyboardInterrupt
    assert folder_bytes(tmp_path) == {Path("export.json"): b"old"}


def test_a_damaged_cache_costs_only_its_content(tmp_path):
    with closing(Cache.of_store(tmp_path / "memory.db")) as cache:
        cache.file("cache.db").write_bytes(b"damaged " * 100)
        assert cache.get("kind", "key") is None
        cache.put("kind", "key", b"value")
        assert cache.get("kind", "key") == b"value"


def test_what_is_no_store_is_refused_with_the_reason(tmp_path):
    (tmp_path / "rows.json").write_text('[{"key": "a"}]' * 20)
    sql(tmp_path / "other.db", "CREATE TABLE other (a)")
    before = folder_bytes(tmp_path)
    reasons = {"rows.json": "not a SQLite", "other.db": "not a user model", "none.db": "not exist", "": "not a file"}
    for name, reason in reasons.items():
        with pytest.raises(UdmError, match=reason):
            Store(tmp_path / name)
    assert folder_bytes(tmp_path) == before


def test_cells_that_no_parser_likes_are_shown_and_can_be_edited(udm, tmp_path):
    deep = "[" * 900 + "]" * 900
    rows = [
        profile(f"odd_{at}", "Odd", evidence=cell) for at, cell in enumerate((deep, "[NaN]", '["\\ud83d"]', "9" * 5000))
    ]
    with Store(path := their_file(tmp_path / "theirs.db", rows)) as store:
        apply(store, *(Edit(row, {"title": "Mended"}) for row in list(store.memory.rows)))
    for _, values in rows:
        assert udm("show", path, f"profile/{values['key']}", "--models", "none", "--format", "json").code == 0
    assert udm("log", path, "--verify").code == 0


def test_json_past_the_limit_is_refused():
    assert parse_json("[" * MAX_JSON_DEPTH + "]" * MAX_JSON_DEPTH, "here")
    for depth in (MAX_JSON_DEPTH + 1, 100_000):
        with pytest.raises(UdmError, match="nested deeper"):
            parse_json("[" * depth + "]" * depth, "here")


DAMAGED = st.lists(st.sampled_from([*'[]{}",:\\ _-', "NULL", "see also: ", "a_b", "1e999"]) | st.text(max_size=3)).map(
    "".join
)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | DAMAGED | st.just("\ud83d"),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(DAMAGED, inner, max_size=3),
    max_leaves=5,
)


@SEEDED
@given(st.sampled_from(["title", "tags", "evidence"]), VALUES)
def test_any_value_comes_back_from_its_cell(column, value):
    cell, holds_json = encode(column, value)
    assert decode(column, cell, holds_json=holds_json) == value


@SEEDED
@given(DAMAGED, st.lists(st.none() | DAMAGED, max_size=3))
def test_the_small_parsers_take_damaged_text(text, elements):
    assert parse_array(format_array(elements)) == elements
    assert isinstance(parse_array(f"{{{text}}}"), list | None)
    assert all(text[mention.start : mention.end] == mention.key for mention in mentions(text))
    try:
        parse_json(text, "here")
    except UdmError as error:
        assert str(error).startswith("here")
