import shutil

import pytest

from store.base.errors import UdmError
from store.conversations import imported
from store.db import migrations
from store.db.connection import FORMAT_VERSION
from store.db.store import Store
from store.ledger.changes import Edit
from store.ledger.log.verify import verify
from store.ledger.proposals import proposals
from store.ledger.tombstones import Tombstones
from store.ledger.undo import undo
from store.merge.clashes import clashes
from store.model.tables import Table
from store.search.checks import read_checks
from tests.store.files import apply, folder_bytes, id_of, our_file, sql, their_file
from tests.store.sample_store import PURGED_ROW, STORES
from tests.support import NOOR


def schema(path):
    """Names, types, keys and indexes, whatever the spelling of the statements that made them."""
    tables = """SELECT m.name, c.name, c.type, c."notnull", c.pk FROM sqlite_master m, pragma_table_info(m.name) c"""
    indexes = "SELECT m.tbl_name, c.name FROM sqlite_master m, pragma_index_info(m.name) c WHERE m.type = 'index'"
    return sorted(sql(path, tables)), sorted(sql(path, indexes))


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_a_store_of_each_released_version_opens_whole(tmp_path, version):
    path = shutil.copyfile(STORES / f"format-{version}.db", tmp_path / "memory.db")
    with Store(path) as store:
        checked = verify(store)
        assert store.format_version == version and checked.ok and not checked.outside
        assert {row.key for row in store.memory.all_rows()} == {
            "keeps_bees",
            "plays_viola",
            "weekly_swim",
            "pottery_class",
        }
        assert store.memory.find("profile/plays_viola").provenance("title").by == "Noor"
        assert [decision.reason for decision in store.memory.decisions.values()] == ["Clear enough"]
        assert [proposal.change.op for proposal in proposals(store)] == ["delete", "add"]
        assert [clash.theirs.title for clash in clashes(store)] == ["Gave up the viola"]
        assert [check.facts for check in read_checks(store)] == [("bees",)]
        assert imported.count_turns(store) == 3 and imported.assigned_scopes(store)["chat"].tenant == "home"
        assert Tombstones.of(store).admit(PURGED_ROW[1]) is None

        undo(store, NOOR, 2)
        assert store.memory.find("profile/has_hives").title == "Has beehives" and verify(store).ok
    assert schema(path) == schema(our_file(tmp_path / "new.db")), (
        "The schema changed: see Format versions in docs/safety.md"
    )


def test_an_older_file_is_read_as_it_is_and_backed_up_at_the_first_write(tmp_path):
    path = their_file(tmp_path / "theirs.db")
    before, dump = folder_bytes(tmp_path), [sql(path, f"SELECT * FROM {table.full_name}") for table in Table]
    with Store(path) as store:
        rows = dict(store.memory.rows)
        assert store.format_version == 0 and folder_bytes(tmp_path) == before
        apply(store, Edit(id_of(store, "plays_viola"), {"title": "Plays the viola"}))
        assert store.format_version == FORMAT_VERSION and store.memory.rows.keys() == rows.keys()
    [backup] = migrations.backups_of(path)
    assert [sql(backup, f"SELECT * FROM {table.full_name}") for table in Table] == dump


def test_the_next_version_will_back_up_and_migrate_this_one(tmp_path, monkeypatch):
    def fail(connection):
        connection.exec_driver_sql("ALTER TABLE udm_rows ADD later TEXT")
        raise UdmError("halfway")

    path = shutil.copyfile(STORES / f"format-{FORMAT_VERSION}.db", tmp_path / "memory.db")
    before = path.read_bytes()
    for module in ("store.db.store", "store.db.connection", "store.db.migrations"):
        monkeypatch.setattr(f"{module}.FORMAT_VERSION", FORMAT_VERSION + 1)
    monkeypatch.setattr(migrations, "MIGRATIONS", [*migrations.MIGRATIONS, fail])
    with Store(path, readonly=True) as store:
        assert len(proposals(store)) == 2
    with Store(path) as store:
        change = Edit(id_of(store, "keeps_bees"), {"title": "Keeps honey bees"})
        with pytest.raises(UdmError, match="halfway"):
            apply(store, change)
        assert path.read_bytes() == before
        migrations.MIGRATIONS[-1] = lambda connection: connection.exec_driver_sql("ALTER TABLE udm_rows ADD later TEXT")
        apply(store, change)
        assert store.format_version == FORMAT_VERSION + 1 and verify(store).ok
    assert [backup.name for backup in migrations.backups_of(path)] == [f"memory.db.format-{FORMAT_VERSION}.backup"]


@pytest.mark.parametrize("command", [("open",), ("status",), ("undo", "--by", "Noor"), ("log", "--readonly")])
def test_a_newer_store_is_refused_untouched(udm, tmp_path, command):
    path = our_file(tmp_path / "memory.db")
    sql(path, "UPDATE udm_meta SET value = ? WHERE name = 'format_version'", FORMAT_VERSION + 1)
    before = folder_bytes(tmp_path)
    run = udm(*command, path)
    assert run.code == 2 and "Upgrade udm-tui" in run.err and folder_bytes(tmp_path) == before
