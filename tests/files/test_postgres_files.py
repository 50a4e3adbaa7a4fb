"""What real psql and pg_dump write is read back, and the SQL patch is run by real psql."""

import json
import os
import subprocess

import pytest

from store.base.errors import UdmError
from store.ledger.changes import Add, Delete, Edit, Merge, Move
from store.model.tables import Table
from tests.files.samples import HISTORY, PROFILE, ROWS, bring, read, send, values_in, write
from tests.postgres import database, postgres  # noqa: F401
from tests.support import cite, decide, profile

HOSTILE = "'); DROP TABLE x; -- $patch$ $$ :name %s \\. \\N\n\\! id\r\n\x1b🐝\u2028"
MORE = [
    profile("empty", "\\N", "", tags=["", None, "{x}", "a\\b"]),
    profile(HOSTILE, HOSTILE, evidence=[cite(HOSTILE)]),
]


@pytest.fixture
def upstream(database):  # noqa: F811
    database.insert(*ROWS, *MORE)
    return database


def run(upstream, program, *arguments, zone="UTC", check=True):
    command = [upstream.bin / program, *map(str, arguments), "-d", upstream.dsn]
    environment = os.environ | {"PGTZ": zone, "PGCLIENTENCODING": "UTF8"}
    return subprocess.run(command, capture_output=True, check=check, env=environment)


def by_key(rows):
    return {table: {row.values["key"]: row.values for row in rows if row.table is table} for table in Table}


@pytest.mark.parametrize(
    ("suffix", "query"),
    [
        ("csv", "\\copy {} to stdout csv header"),
        ("csv", "\\copy {} to stdout (format csv, header, delimiter ';', force_quote *)"),
        ("json", "SELECT json_agg(t) FROM {} t"),
        ("jsonl", "SELECT row_to_json(t) FROM {} t"),
    ],
)
def test_psql_output(upstream, tmp_path, suffix, query):
    for table in Table:
        output = run(upstream, "psql", "-XAtc", query.format(table.full_name)).stdout
        write(tmp_path, f"{table.full_name}.{suffix}", output)
    batch = read(tmp_path)
    assert (by_key(batch.rows), batch.warnings) == (upstream.everything(), [])


@pytest.mark.parametrize("options", [[], ["--column-inserts"], ["--inserts", "--rows-per-insert=2", "--clean"]])
def test_pg_dump_output(upstream, tmp_path, options):
    upstream.execute(
        "ALTER TABLE {profile} ADD stars integer DEFAULT -3, ADD pinned boolean DEFAULT true, "
        "ADD \"Meta\" jsonb DEFAULT '{\"a\": 1}', ADD seen timestamptz DEFAULT '2026-01-01';"
        "CREATE TABLE other (note text); INSERT INTO other VALUES ('it''s; COPY {profile} FROM stdin;');"
        "CREATE FUNCTION f() RETURNS void LANGUAGE sql AS $$ INSERT INTO {profile} VALUES ('no', 'no'); $$"
    )
    dump = run(upstream, "pg_dump", *options).stdout
    batch = read(write(tmp_path, "backup", dump))
    assert (by_key(batch.rows), batch.warnings) == (upstream.everything(), [])
    with pytest.raises(UdmError, match=r"cut\.sql, line \d+: .*cut short"):
        read(write(tmp_path, "cut.sql", dump[: dump.index(b"two beehives")]))


def test_the_same_rows_in_another_format_and_zone_are_no_change(upstream, make_workspace, tmp_path):
    workspace = make_workspace()
    bring(workspace, write(tmp_path, "a.json", {table: list(upstream.rows(table).values()) for table in Table}))
    dump = run(upstream, "pg_dump", "--data-only", zone="Asia/Kolkata").stdout
    assert b"+05:30" in dump
    assert bring(workspace, write(tmp_path, "dump.sql", dump)).entry is None


def test_the_dashboards_sql(tmp_path):
    start = f'INSERT INTO "public"."{PROFILE}" ("key", "title", "summary", "tags", "evidence") VALUES '
    rows = "('a', 'It''s', null, ARRAY['x','y z'], '[]'), ('b', E'1\\n2', '', ARRAY[]::text[], '[{\"source\":\"s\"}]');"
    assert [list(values.values()) for values in values_in(read(write(tmp_path, "x_rows.sql", start + rows)))] == [
        ["a", "It's", None, ["x", "y z"], []],
        ["b", "1\n2", "", [], [{"source": "s"}]],
    ]
    with pytest.raises(UdmError, match=r"damaged.*CSV or JSON"):
        read(write(tmp_path, "x_rows.sql", start + """('a', 'b', null, ARRAY[], '[{"content":"a \\\\"b\\\\""}]');"""))
    with pytest.raises(UdmError, match="never run"):
        read(write(tmp_path, "x.sql", f"INSERT INTO {HISTORY} (key) VALUES (version());"))


@pytest.fixture
def curated(upstream, make_workspace, tmp_path):
    workspace = make_workspace()
    bring(workspace, write(tmp_path, "dump.sql", run(upstream, "pg_dump").stdout))
    return workspace


def apply_patch(upstream, workspace, folder):
    summary = send(workspace, folder, "sql")
    return summary, run(upstream, "psql", "-X", "-v", "ON_ERROR_STOP=1", "-f", folder / "patch.sql", check=False)


def change_much(workspace, swap_keys=True):
    hives, cafe = (workspace.find(f"profile/{key}").id for key in ("hives", "cafe"))
    decide(
        workspace,
        Edit(hives, {"key": "aside"}),
        Edit(workspace.find("profile/empty").id, {"title": HOSTILE, "tags": [HOSTILE], "evidence": [cite(HOSTILE)]}),
        Edit(workspace.find("schedule/swim").id, {"summary": None, "starts_at": "2026-07-03T07:00:00+00:00"}),
        Delete(workspace.find(f"profile/{HOSTILE}").id),
        Move(workspace.find("schedule/class").id, Table.HISTORY),
        Add(Table.PROFILE, {"key": "viola", "title": "Plays the viola"}),
    )
    if swap_keys:
        decide(workspace, Edit(cafe, {"key": "hives"}))
        decide(workspace, Edit(hives, {"key": "cafe"}))


@pytest.mark.parametrize("conforming", ["on", "off"])
def test_the_patch_makes_upstream_equal_to_the_store(upstream, curated, tmp_path, conforming):
    upstream.execute(f"ALTER DATABASE {upstream.name} SET standard_conforming_strings = {conforming}")
    change_much(curated)
    summary, applied = apply_patch(upstream, curated, tmp_path / "out")
    assert (applied.returncode, applied.stderr) == (0, b"")
    assert summary.counts == {"added": 1, "changed": 5, "removed": 1}
    assert upstream.everything() == by_key(curated.rows())


@pytest.mark.parametrize(
    "meanwhile",
    [
        "UPDATE {schedule} SET summary = 'Theirs' WHERE key = 'swim'",
        "UPDATE {profile} SET tags = '{new}' WHERE title LIKE '%DROP%'",
        "DELETE FROM {profile} WHERE key = 'empty'",
        "INSERT INTO {profile} (key, title) VALUES ('viola', 'Theirs')",
    ],
)
def test_the_patch_changes_nothing_when_an_old_value_is_gone(upstream, curated, tmp_path, meanwhile):
    change_much(curated)
    upstream.execute(meanwhile)
    before = upstream.everything()
    _, applied = apply_patch(upstream, curated, tmp_path / "out")
    assert (applied.returncode, upstream.everything()) == (3, before)


def test_the_patch_keeps_their_other_fields_and_reads_a_bare_time_in_the_rows_zone(upstream, curated, tmp_path):
    decide(curated, Edit(curated.find("schedule/swim").id, {"starts_at": "2026-07-03T08:00"}))
    upstream.execute("UPDATE {schedule} SET title = 'Theirs'")
    apply_patch(upstream, curated, tmp_path / "out")
    swim = upstream.rows(Table.SCHEDULE)["swim"]
    assert (swim["title"], swim["starts_at"]) == ("Theirs", "2026-07-03T07:00:00+00:00")


def test_the_patch_deletes_one_of_two_identical_rows(upstream, make_workspace, tmp_path):
    upstream.execute(f"ALTER TABLE {PROFILE} DROP CONSTRAINT {PROFILE}_pkey")
    upstream.insert(ROWS[0])
    bring(workspace := make_workspace(), write(tmp_path, "dump.sql", run(upstream, "pg_dump").stdout))
    decide(workspace, Delete(workspace.store.memory.with_key("hives")[0].id))
    for _ in range(2):
        assert apply_patch(upstream, workspace, tmp_path / "out")[1].returncode == 0
        assert upstream.execute("SELECT count(*) FROM {profile} WHERE key = 'hives'") == [(1,)]


def test_a_second_patch_applies_after_importing_again(upstream, curated, tmp_path):
    change_much(curated, swap_keys=False)
    apply_patch(upstream, curated, tmp_path / "out")
    assert not bring(curated, write(tmp_path, "dump.sql", run(upstream, "pg_dump").stdout)).has_clashes
    decide(curated, Edit(curated.find("profile/viola").id, {"title": "Plays the cello"}))
    assert apply_patch(upstream, curated, tmp_path / "out")[1].stderr == b""
    assert upstream.everything() == by_key(curated.rows())


def test_a_refused_survivor_holds_back_the_row_that_it_absorbed(make_workspace, udm, tmp_path):
    workspace = make_workspace()
    bring(workspace, write(tmp_path, "profile.json", json.dumps([profile(key, key)[1] for key in "abc"])))
    decide(workspace, Merge(1, (2,), {"title": "nul \0"}), Edit(3, {"title": "Fine"}))
    done = udm("export", workspace.store.path, "--to", tmp_path / "out", "--format", "sql")
    assert done.code == 1
    assert "profile/a: Postgres would refuse it: title holds a NUL" in done.out
    assert "profile/b: it was merged" in done.out
    patch = (tmp_path / "out/patch.sql").read_text()
    assert (patch.count("UPDATE"), patch.count("DELETE")) == (1, 0)
