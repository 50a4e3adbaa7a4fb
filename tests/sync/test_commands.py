import json
import socket

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rules.base.settings import Settings
from rules.workspace import Workspace
from store.base.errors import UdmError
from store.db.store import Store
from store.ledger.changes import Edit
from store.postgres.address import Address, last_address
from tests import postgres as servers
from tests.postgres import PASSWORD, USER
from tests.support import decide, profile
from tests.sync.helpers import id_of


@pytest.fixture
def store(udm, tmp_path, database):
    """Pulled, with an unpushed new title for `bees`."""
    path = tmp_path / "memory.db"
    database.insert(profile("bees", "Keeps bees"), profile("van", "Owns a van"))
    run = udm("pull", path, "--from", database.dsn)
    assert (run.code, run.out.splitlines()[-1]) == (0, "2 added, 0 changed, 0 removed, 0 unchanged.")
    with Workspace(Store(path), Settings(models="none")) as workspace:
        decide(workspace, Edit(id_of(workspace, "profile/bees"), {"title": "Keeps two hives"}))
    return path


def test_a_dry_run_previews_and_writes_nowhere(udm, store, database):
    before = store.read_bytes(), database.everything()
    run = udm("push", store, "--to", database.dsn, "--dry-run", "--readonly")
    assert run.code == 0
    assert "title: “Keeps bees” → “Keeps two hives”" in run.out
    assert udm("push", store, "--to", database.dsn, "--readonly").code == 2
    assert (store.read_bytes(), database.everything()) == before


def test_a_script_pushes_with_the_address_from_the_environment(udm, store, database, monkeypatch):
    assert "UDM_DSN" in udm("push", store).err
    monkeypatch.setenv("UDM_DSN", database.dsn)
    run = udm("push", store, "--by", "Noor", "--format", "json")
    assert (run.code, run.json["pushed"], run.json["changed"]) == (0, True, 1)
    assert database.rows("profile")["bees"]["title"] == "Keeps two hives"
    assert udm("push", store).out.startswith("Nothing to push")
    assert PASSWORD not in run.out + run.err
    assert not any(PASSWORD.encode() in file.read_bytes() for file in store.parent.iterdir())
    with Store(store) as opened:
        assert last_address(opened) == database.dsn.replace(f":{PASSWORD}", "")


def test_a_clash_exits_1_until_it_is_resolved(udm, store, database):
    database.execute("UPDATE {profile} SET title = 'Sold the bees' WHERE key = 'bees'")
    assert udm("push", store, "--to", database.dsn).code == udm("pull", store, "--from", database.dsn).code == 1
    listing = udm("resolve", store)
    assert listing.code == 1
    assert "base   Keeps bees\n    ours   Keeps two hives\n    theirs Sold the bees" in listing.out
    assert udm("resolve", store, "--format", "json").json["clashes"][0]["theirs"]["title"] == "Sold the bees"
    for wrong, message in (
        (["profile/bees", "--ours"], "--by"),
        (["profile/van", "--ours"], "No clash waits"),
        (["bees", "--ours"], "TABLE/KEY"),
        (["--ours"], "--all"),
        (["profile/bees", "--ours", "--theirs"], "Choose one"),
    ):
        run = udm("resolve", store, *wrong)
        assert (run.code, message in run.err) == (2, True)
    assert udm("resolve", store, "profile/bees", "--ours", "--by", "Noor").code == 0
    assert udm("resolve", store).out == "No clashes.\n"
    assert udm("push", store, "--to", database.dsn).code == 0
    assert database.rows("profile")["bees"]["title"] == "Keeps two hives"


def test_secrets_are_masked_in_the_preview_and_pushed_as_they_are(udm, store, database):
    text = "export SHOP_API_KEY=fake-7Qm2x9Lp4Vt8Rz1K"
    with Workspace(Store(store), Settings(models="none")) as workspace:
        decide(workspace, Edit(id_of(workspace, "profile/van"), {"summary": text}))
    shown = [udm("push", store, "--to", database.dsn, *more).out for more in (["--dry-run"], ["--format", "json"])]
    assert "7Qm2x9" not in json.dumps(shown)
    assert database.rows("profile")["van"]["summary"] == text


@pytest.mark.parametrize(
    "dsn",
    [
        "postgresql://{user}:wrong-Zq81@127.0.0.1:{port}/{name}",
        "postgresql://{user}:wrong-Zq81@127.0.0.1:{closed}/{name}",
        "postgresql://{user}@127.0.0.1:{port}/{name}?password=wrong-Zq81",
        "host=127.0.0.1 port={port} user={user} password='wrong Zq81'",
    ],
)
def test_a_failed_connection_shows_no_password_and_leaves_no_store(udm, tmp_path, database, dsn):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        parts = {"user": USER, "port": database.port, "name": database.name, "closed": unheard.getsockname()[1]}
        run = udm("pull", tmp_path / "new.db", "--from", dsn.format(**parts))
    assert (run.code, run.err.count("\n"), "Cannot connect" in run.err) == (2, 1, True)
    assert "Zq81" not in run.err
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "dsn",
    [
        "postgresql://noor:wr@Zq81@db.invalid/memory",
        "postgresql://noor:wr/Zq81@db.invalid/memory",
        "postgresql://noor:12/Zq81@db.invalid/memory",
        "postgresql://noor:Zq81%zz@db.invalid/memory",
        "postgresql+psycopg://noor:Zq81@db.invalid/memory",
        "host=db.invalid password=wr Zq81",
        "Zq81",
    ],
)
def test_an_address_that_would_spill_its_password_is_refused(dsn):
    with pytest.raises(UdmError, match="cannot be read") as raised:
        Address.parse(dsn)
    assert "Zq81" not in str(raised.value)


@pytest.mark.parametrize(
    "dsn",
    ["postgresql://a.b@[::1]:6543/m?sslmode=require", "host=/run/pg dbname='a b'", "host=a,b port=1,2 user=n@x"],
)
def test_the_remembered_address_can_be_used_again(dsn):
    address = Address.parse(dsn, "Zq81")
    assert Address.parse(str(address), "Zq81") == address
    assert "Zq81" not in f"{address} {address!r}"


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.text("@/:?%=& '\\[]#,a1\0\ud800", max_size=5))
def test_no_damaged_password_is_ever_shown(damage):
    try:
        shown = str(Address.parse(f"postgresql://noor:Kp44{damage}Zq81@db.invalid:5432/memory"))
    except UdmError as error:
        shown = str(error)
    assert "Zq81" not in shown and "Kp44" not in shown


def test_an_address_given_as_the_store_is_not_shown(udm, database):
    run = udm("pull", database.dsn, "--from", database.dsn)
    assert (run.code, "--from" in run.err, PASSWORD in run.err) == (2, True, False)


def test_missing_servers_skip_unless_they_are_required(monkeypatch):
    monkeypatch.setenv("UDM_TEST_REQUIRE", "postgres")
    with pytest.raises(pytest.fail.Exception, match="UDM_TEST_REQUIRE"):
        servers.unavailable("postgres", "Postgres is not installed")
    with pytest.raises(pytest.skip.Exception, match="not installed"):
        servers.unavailable("pgbouncer", "PgBouncer is not installed")


def test_the_advice_for_an_unreadable_address_is_not_taken_for_a_secret(udm, tmp_path):
    assert "postgresql://<user>:<password>@<host>" in udm("pull", tmp_path / "new.db", "--from", "garbage").err
