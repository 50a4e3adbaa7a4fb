import pytest

from store.db.store import Store
from store.ledger.changes import Edit
from store.ledger.proposals import Draft, propose
from store.model.provenance import Origin
from tests.store.files import ROWS, apply, folder_bytes, id_of, our_file, sql, their_file, write_export
from tests.support import profile


def test_status_counts_what_is_there_and_writes_nothing(udm, tmp_path):
    path = tmp_path / "memory.db"
    udm("import", path, write_export(tmp_path / "export", ROWS, ["I keep bees"]))
    with Store(path) as store:
        apply(store, Edit(id_of(store, "keeps_bees"), {"title": "Keeps honey bees"}))
        propose(store, [Draft(Edit(id_of(store, "has_hives"), {"title": "Has hives"}), Origin())])
    before = folder_bytes(tmp_path)
    run = udm("status", path, "--format", "json")
    expected = {"ok": True, "integrity": "ok", "format_version": 2, "pending": 1, "unpushed": 1, "clashes": 0}
    assert run.code == 0 and run.json.items() >= expected.items()
    assert run.json["rows"] == {"profile": 3, "schedule": 1, "history": 1}
    assert (run.json["log"]["entries"], run.json["logs"]["conversations"]) == (2, 1)
    assert set(run.json["models"]) == {"embedding", "entailment"}
    assert "3 profile, 1 schedule, 1 history" in udm("status", path).out
    assert folder_bytes(tmp_path) == before


def test_someone_elses_file_is_healthy(udm, tmp_path):
    run = udm("status", their_file(tmp_path / "theirs.db"))
    assert run.code == 0 and "version 0" in run.out


@pytest.mark.parametrize(
    "statement",
    [
        "UPDATE udm_audit_log SET action = 'edit'",
        "UPDATE udm_rows SET origin = '[]'",
        "DELETE FROM udm_meta",
        "DROP TABLE udm_labels",
        "DROP TABLE udm_proposals",
        "DROP TABLE udm_tombstones",
        "INSERT INTO udm_proposals VALUES (1, 'pending', NULL, '', 'x', '{}', '{}')",
        "UPDATE udm_rows SET origin = json_object('label', 'raw', 'source', 1.5)",
        "INSERT INTO udm_decisions (subject, decision) "
        """VALUES ('', '{"kind": "ask", "rows": [1], "digests": [], "by": {}}')""",
    ],
)
def test_a_damaged_table_is_reported(udm, tmp_path, statement):
    sql(path := our_file(tmp_path / "memory.db"), statement)
    run = udm("status", path, "--format", "json")
    assert run.code == 1 and run.json["problems"]


@pytest.mark.parametrize("text", [b"CREATE TABLE udm_meta", b"summary TEXT"])
def test_a_schema_that_is_no_longer_text_is_reported(udm, tmp_path, text):
    whole = (path := our_file(tmp_path / "memory.db")).read_bytes()
    path.write_bytes(whole.replace(text, b"\x91" + text[1:]))
    run = udm("log", path, "--verify")
    assert run.code == 2 and "damaged" in run.err


def test_any_damaged_page_is_reported(udm, tmp_path):
    rows = [profile(f"row_{number}", "A title " * 20) for number in range(60)]
    whole = (path := our_file(tmp_path / "memory.db", rows)).read_bytes()
    for start in range(4096, len(whole), 3 * 4096):
        for damaged in (whole[:start], whole[:start] + b"\xa5" * 4096 + whole[start + 4096 :]):
            path.write_bytes(damaged)
            run = udm("status", path)
            assert run.code == 1 and "damaged" in run.out, (start, run)


def test_what_is_no_store_cannot_be_examined(udm, tmp_path):
    (tmp_path / "notes.txt").write_text("not a database, though long enough to have a header " * 3)
    assert udm("status", tmp_path / "notes.txt").code == udm("status", tmp_path / "missing.db").code == 2
