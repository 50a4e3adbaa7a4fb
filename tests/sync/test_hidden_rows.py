"""Under row-level security a row that cannot be seen may still be there."""

import json
import subprocess

import pytest

from tests.support import profile

ROWS = [profile("bees", "Keeps two hives of bees"), profile("viola", "Plays viola in a quartet")]
BY = ("--by", "Noor")
POLICIES = {
    "none": "",
    "some rows": "CREATE POLICY p ON {profile} USING (key = 'viola')",
    "reading only": "CREATE POLICY p ON {profile} FOR SELECT USING (true)",
    "behind a view": "ALTER TABLE {profile} RENAME TO inner_rows; "
    "CREATE VIEW {profile} WITH (security_invoker) AS SELECT * FROM inner_rows",
}


@pytest.fixture
def store(udm, tmp_path, database):
    database.insert(*ROWS)
    assert udm("pull", tmp_path / "memory.db", "--from", database.dsn).code == 0
    return tmp_path / "memory.db"


def restricted(database, policy):
    role = f"limited_{database.name}"
    database.execute(
        f"CREATE ROLE {role} LOGIN PASSWORD 'limited'; ALTER TABLE {{profile}} ENABLE ROW LEVEL SECURITY; "
        f"{POLICIES[policy]}; GRANT ALL ON ALL TABLES IN SCHEMA public TO {role}"
    )
    return f"postgresql://{role}:limited@127.0.0.1:{database.port}/{database.name}"


def change(udm, store, op, row="profile/bees"):
    if op == "purge":
        assert udm("purge", store, row, "--yes", *BY).code == 0
        return
    more = {"edit": {"set": {"title": "Keeps three hives"}}, "move": {"to": "schedule"}}.get(op, {})
    (file := store.with_name("change.json")).write_text(json.dumps([{"op": op, "row": row, **more}]))
    [number] = udm("propose", store, file, "--format", "json").json["ids"]
    assert udm("approve", store, number, "--models", "none", *BY).code == 0


@pytest.mark.parametrize("policy", POLICIES)
@pytest.mark.parametrize("op", ["delete", "purge", "edit", "move"])
def test_a_change_to_a_hidden_row_is_refused_and_stays_unpushed(udm, store, database, policy, op):
    change(udm, store, op)
    pushed = udm("push", store, "--to", restricted(database, policy), "--format", "json", *BY)
    assert (pushed.code, pushed.json["already_upstream"], pushed.json["clashes"]) == (1, 0, [])
    assert "row-level security" in pushed.json["refused"][0]["reason"]
    assert len(udm("push", store, "--to", database.dsn, "--format", "json", *BY).json["changes"]) == 1
    assert "two hives" not in str(database.rows("profile"))


def test_a_change_to_a_row_that_the_policy_shows_is_pushed(udm, store, database):
    change(udm, store, "delete", "profile/viola")
    assert udm("push", store, "--to", restricted(database, "some rows"), *BY).code == 0
    assert set(database.rows("profile")) == {"bees"}


@pytest.mark.parametrize("policy", POLICIES)
def test_a_patch_does_not_take_a_hidden_row_for_deleted(udm, store, database, policy):
    change(udm, store, "delete")
    udm("export", store, "--to", store.parent / "out", "--format", "sql")

    def apply(dsn):
        command = [database.bin / "psql", dsn, "-X", "-v", "ON_ERROR_STOP=1", "-f", store.parent / "out" / "patch.sql"]
        return subprocess.run(command, capture_output=True, text=True, check=False)

    refused = apply(restricted(database, policy))
    assert refused.returncode and "row-level security" in refused.stderr
    assert [apply(database.dsn).returncode for _ in range(2)] == [0, 0]
    assert set(database.rows("profile")) == {"viola"}


@pytest.mark.parametrize("op", [None, "delete", "purge", "edit"])
def test_a_pull_does_not_take_a_hidden_row_for_deleted(udm, store, database, op):
    if op:
        change(udm, store, op)
    pulled = udm("pull", store, "--from", restricted(database, "some rows"), "--format", "json")
    assert (pulled.code, pulled.json["removed"], pulled.json["not_visible"]) == (0, 0, 1)
    assert len(udm("push", store, "--to", database.dsn, "--format", "json", *BY).json["changes"]) == bool(op)


def test_a_forced_pull_removes_what_the_role_cannot_see(udm, store, database):
    pulled = udm("pull", store, "--from", restricted(database, "some rows"), "--force", "--format", "json")
    assert [row["key"] for row in pulled.json["rows"]["removed"]] == ["bees"]
