import json
import os
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from sqlalchemy import LargeBinary
from sqlmodel import SQLModel

from rules.inbox.review import review, revise
from store.base.errors import UdmError
from store.db.schema import RecallCheckRecord
from store.db.store import Store
from store.ledger.approval import StaleError
from store.ledger.changes import Add, Confirm, Delete, Dismiss, Distinct, Edit, Merge
from store.ledger.log import reading
from store.ledger.log.verify import verify
from store.ledger.proposals import Draft, proposals, propose
from store.ledger.tombstones import Tombstones
from store.ledger.undo import undo
from store.merge.unpushed import unpushed
from store.model.lens import Lens
from store.model.provenance import Origin
from store.model.tables import Table
from store.purge.erase import purge
from store.purge.plan import find_to_purge, plan_purge
from store.secrets import ERASED
from tests.inbox.support import LISTS, accept, factoid, take
from tests.postgres import database, postgres  # noqa: F401
from tests.store.files import (
    PROFILE,
    ROWS,
    apply,
    files_holding,
    id_of,
    our_file,
    purge_row,
    purge_secret,
    sql,
    their_file,
    write_export,
)
from tests.support import NOOR, cite, history, profile

KEY = "fake-7Qm2x9Lp4Vt8Rz1K"
PASTED = f"export SHOP_API_KEY={KEY}"
SHOP = profile("shop_setup", "Runs a marmalade shop", evidence=[cite(PASTED)])
SAID = "the clinic confirmed my sarcoidosis"
ILLNESS = profile("sarcoidosis_care", "Is treated for sarcoidosis", "Sees Dr Quillfeather.", evidence=[cite(SAID, 3)])
WORDS = ("sarcoidosis", "Quillfeather")
BY = ("--by", "Noor", "--yes")


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "store").mkdir()
    return tmp_path / "store"


@pytest.fixture
def store(folder):
    with Store(our_file(folder / "memory.db", [*ROWS, SHOP, ILLNESS])) as store:
        yield store


def assert_gone(store, *texts):
    for text in texts:
        assert not files_holding(store.path.parent, text), text
        assert not files_holding(Path(os.environ["XDG_CACHE_HOME"]), text), text
    checked = verify(store)
    assert checked.ok and not checked.outside, checked.lines()


@pytest.mark.parametrize("option", [(), ("--secrets-only",)])
def test_a_pasted_key_is_purged_and_no_import_brings_it_back(udm, tmp_path, folder, option):
    """Field case 8."""
    path, export = folder / "memory.db", write_export(tmp_path / "export", [*ROWS, SHOP], [PASTED, "hello"])
    assert udm("import", path, export, export / "sessions" / "chat.jsonl").code == 0
    audit = udm(path, "--format", "json", "--models", "none")
    assert [each["key"] for rule in audit.json["rules"] if rule["id"] == "X1" for each in rule["findings"]] == [
        "shop_setup"
    ]
    assert KEY not in audit.out and files_holding(folder, KEY)

    refused = udm("purge", path, "profile/shop_setup", "--by", "Noor", *option)
    assert refused.code == 2 and "--yes" in refused.err and files_holding(folder, KEY)
    purged = udm("purge", path, "profile/shop_setup", *BY, *option)
    assert purged.code == 0 and "chat.jsonl" in purged.out and KEY not in purged.out
    assert udm("import", path, export, export / "sessions" / "chat.jsonl").code == 0
    assert "cannot be undone" in udm("undo", path, "--by", "Noor").err
    with Store(path) as store:
        assert_gone(store, "7Qm2x9Lp4Vt8Rz1K")
        quotes = [row.quotes for row in store.memory.with_key("shop_setup")]
        assert quotes == ([[f"export SHOP_API_KEY={ERASED}"]] if option else [])
        assert [change.kind for change in unpushed(store)] == ["purge"]


def test_versions_merged_rows_proposals_and_decisions_go_with_the_row(store):
    row = id_of(store, "sarcoidosis_care")
    added = Add(Table.PROFILE, {"key": "lung_trouble", "title": "Has granulomas in both lungs"})
    propose(store, [Draft(added, Origin()), Draft(Edit(row, {"summary": "Takes prednisone"}), Origin())])
    propose(store, [Draft(Edit(id_of(store, "plays_viola"), {"title": "Plays the viola"}), Origin())])
    apply(store, added)
    apply(store, Merge(row, (id_of(store, "lung_trouble"),)))
    apply(
        store,
        Edit(row, {"key": "inflammation", "title": "Has an inflammatory illness"}, "wording of the pulmonologist"),
    )
    apply(store, Dismiss(row, "3.1", "rheumatology says so"), Distinct((1, row), "bees are no immunology"))
    other = apply(store, Edit(1, {"title": "Keeps honey bees"}))

    report = purge_row(store, row, NOOR)

    assert "1 row merged into it" in report.lines(Lens())[0]
    gone = ("granulomas", "lung_trouble", "prednisone", "inflammat", "pulmonologist", "rheumatology", "immunology")
    assert_gone(store, *WORDS, *gone)
    assert [each.change.set for each in proposals(store)] == [{"title": "Plays the viola"}]
    assert not store.memory.decisions and reading.entries(store, row)[-1].action == "purge"
    undo(store, NOOR, other.id)
    assert store.memory.rows[1].title == "Keeps bees"


@pytest.mark.parametrize("deleted_by", ["a person", "another program"])
def test_a_deleted_row_is_purged(udm, tmp_path, folder, deleted_by):
    path = folder / "memory.db"
    udm("import", path, write_export(tmp_path / "export", [*ROWS, ILLNESS]))
    with Store(path) as store:
        if deleted_by == "a person":
            apply(store, Delete(id_of(store, "sarcoidosis_care")))
        else:
            sql(path, f"DELETE FROM {PROFILE} WHERE key = 'sarcoidosis_care'")
    assert udm("purge", path, "profile/sarcoidosis_care", *BY).code == 0
    assert "There is no row" in udm("purge", path, "profile/sarcoidosis_care", *BY).err
    with Store(path) as store:
        assert_gone(store, *WORDS)


def test_an_absorbed_row_takes_its_text_out_of_the_survivor(store):
    apply(store, Merge(id_of(store, "plays_viola"), (id_of(store, "sarcoidosis_care"),)))
    purge_row(store, find_to_purge(store, "profile/sarcoidosis_care", Lens()).id, NOOR)
    assert_gone(store, *WORDS)
    assert store.memory.find("profile/plays_viola").title == "Plays viola"


def test_another_row_keeps_its_own_text_but_not_a_secret(folder):
    twin = profile("clinic_visits", "Visits a clinic", f"The till uses {KEY}", evidence=[cite(SAID, 3)])
    ill = profile("illness", "Is treated for an illness", PASTED, evidence=[cite(SAID, 3)])
    with Store(our_file(folder / "memory.db", [ill, twin])) as store:
        report = purge_row(store, 1, NOOR)
        assert [row.key for row in report.plan.sharing] == ["clinic_visits"]
        kept = store.memory.rows[2]
        assert (kept.summary, kept.quotes) == (f"The till uses {ERASED}", [SAID])
        assert Tombstones.of(store).admit(twin[1]) == kept.values
        assert_gone(store, KEY, "treated for")


@pytest.mark.parametrize("wal", [False, True])
def test_backups_free_pages_and_the_wal_of_someone_elses_file_are_cleared(folder, wal):
    path = their_file(folder / "theirs.db", [*ROWS, ILLNESS], wal=wal)
    with closing(sqlite3.connect(path, isolation_level=None)) as assistant, Store(path) as store:
        assistant.execute("PRAGMA secure_delete = OFF")
        assistant.execute("CREATE TABLE scratch AS SELECT ? AS text", (SAID * 500,))
        assistant.execute("DROP TABLE scratch")
        store.refresh()
        apply(store, Delete(id_of(store, "keeps_bees")))
        apply(store, Confirm(id_of(store, "sarcoidosis_care")))
        before = dict(store.memory.rows)
        report = purge_row(store, row := id_of(store, "sarcoidosis_care"), NOOR)
        assert not report.unfinished and not report.deleted_backups
        assert store.memory.rows == {each: before[each] for each in before if each != row}
        assert_gone(store, *WORDS)
        apply(store, Edit(id_of(store, "plays_viola"), {"title": "Plays the viola"}))
    assert sql(path, f"SELECT title FROM {PROFILE} ORDER BY 1") == [("Has beehives",), ("Plays the viola",)]
    assert len(sql(folder / "theirs.db.format-0.backup", f"SELECT * FROM {PROFILE}")) == 3


def test_another_programs_table_is_named_and_the_backup_that_has_it_is_deleted(folder):
    path = their_file(folder / "theirs.db", [ILLNESS])
    sql(path, f"CREATE TABLE their_notes AS SELECT title FROM {PROFILE}")
    with Store(path) as store:
        report = purge_row(store, id_of(store, "sarcoidosis_care"), NOOR)
        assert Tombstones.of(store).admit(ILLNESS[1]) is None
    assert report.other_tables == ["their_notes"]
    assert files_holding(folder, "sarcoidosis") == ["theirs.db"] and len(report.deleted_backups) == 1


def test_a_reader_that_holds_up_the_wal_leaves_the_purge_to_be_finished(udm, folder, monkeypatch):
    monkeypatch.setattr("store.db.connection.LOCK_WAIT_SECONDS", 0.05)
    path = their_file(folder / "theirs.db", [*ROWS, ILLNESS], wal=True)
    with closing(sqlite3.connect(path, isolation_level=None)) as reader:
        reader.execute("BEGIN")
        reader.execute(f"SELECT * FROM {PROFILE}").fetchall()
        purged = udm("purge", path, "profile/sarcoidosis_care", *BY)
        assert purged.code == 1 and "--finish" in purged.out
        reader.rollback()
        assert udm("status", path).code == 1
        assert udm("purge", path, "--finish").code == udm("status", path).code == 0
        assert not files_holding(folder, "sarcoidosis")


def test_a_table_that_purge_has_never_heard_of_is_swept(store):
    sql(store.path, "CREATE TABLE udm_later (row_id INTEGER, note TEXT, data BLOB)")
    nested = json.dumps({"said": [f"Well,\n{SAID.upper()}"]})
    sql(store.path, "INSERT INTO udm_later VALUES (1, ?, ?), (7, 'lungs', NULL)", nested, SAID.encode())
    purge_row(store, id_of(store, "sarcoidosis_care"), NOOR)
    assert sql(store.path, "SELECT * FROM udm_later") == [(1, f'{{"said": ["Well,\\n{ERASED}"]}}', ERASED.encode())]


def test_no_table_of_ours_can_hide_text_from_the_sweep_by_packing_it():
    columns = [column for table in SQLModel.metadata.tables.values() for column in table.columns]
    assert columns and not [column for column in columns if isinstance(column.type, LargeBinary)]


def test_one_short_secret_goes_and_a_year_like_it_stays(folder):
    door = profile("door", "The door code is 2027", "My PIN is 4821", evidence=[cite("it is 2027, same as ever")])
    trip = history("trip", "Flew home in 2027", "2027-01-01T10:00:00Z", "2027-01-01T12:00:00Z")
    with Store(our_file(folder / "memory.db", [door, trip])) as store:
        apply(store, Confirm(1))
        purge_secret(store, 1, NOOR, "2027")
        row = store.memory.rows[1]
        assert (row.title, row.summary) == (f"The door code is {ERASED}", "My PIN is 4821")
        assert row.quotes == [f"it is {ERASED}, same as ever"] and row.is_human_labeled("title")
        assert store.memory.rows[2].values == trip[1]
        tombstones = Tombstones.of(store)
        assert tombstones.admit(door[1]) == row.values and tombstones.admit(trip[1]) is trip[1]
        assert_gone(store, "is 2027")
        with pytest.raises(UdmError, match="No secret was found"):
            purge_secret(store, 2, NOOR)


def test_tombstones_know_the_text_in_other_forms(folder):
    card = profile("card", "对青霉素严重过敏", "Pays with 4111 1111 1111 1111. Password is Tr0ub4dor&3!")
    with Store(our_file(folder / "memory.db", [ILLNESS, card])) as store:
        assert not Tombstones.of(store)
        purge_row(store, 1, NOOR)
        purge_row(store, 2, NOOR)
        tombstones = Tombstones.of(store)
    _, values = ILLNESS
    assert tombstones.admit(values | {"title": "Reworded", "tags": ["health"]}) is None
    assert tombstones.admit(values | {"key": "another_key"}) is None
    unrelated = profile("sarcoidosis_care", "Volunteers at a charity")
    assert tombstones.admit(unrelated[1]) is unrelated[1]
    assert tombstones.scrub("So: The clinic  confirmed my Sarcoidosis, sadly") == f"So: {ERASED}, sadly"
    assert tombstones.scrub({"a": ["她对青霉素严重过敏。", 4111111111111111]}) == {"a": [f"她{ERASED}。", ERASED]}
    assert tombstones.scrub("try Tr0ub4dor&3! now") == f"try {ERASED} now"


def test_a_person_may_enter_purged_text_again(store):
    purge_row(store, id_of(store, "sarcoidosis_care"), NOOR)
    apply(store, Add(*ILLNESS))
    assert Tombstones.of(store).admit(ILLNESS[1]) is ILLNESS[1]


def test_a_row_that_changed_after_the_preview_is_not_purged(store):
    plan = plan_purge(store, id_of(store, "sarcoidosis_care"))
    sql(store.path, f"UPDATE {PROFILE} SET summary = 'Something new' WHERE key = 'sarcoidosis_care'")
    with pytest.raises(StaleError):
        purge(store, plan, NOOR)
    assert store.memory.with_key("sarcoidosis_care") and not Tombstones.of(store)


def test_an_unpushed_edit_of_an_adopted_row_outlives_its_log_values(folder):
    with Store(their_file(folder / "theirs.db")) as store:
        apply(store, Edit(row := id_of(store, "plays_viola"), {"summary": f"Lessons are paid with token={KEY}"}))
        purge_secret(store, row, NOOR)
        assert [(change.kind, change.fields) for change in unpushed(store)] == [("edit", ["summary"])]


def test_a_recall_check_that_only_the_row_could_answer_goes_with_it(store):
    with store.writing() as transaction:
        for fact in ("Quillfeather", "for", "viola"):
            about = {"layer": 1, "within": "rows", "top": 5, "by": "Noor", "created_at": ""}
            transaction.session.add(RecallCheckRecord(question="Who?", facts=json.dumps([fact]), **about))
    apply(store, Edit(1, {"title": "Keeps bees for honey"}))
    purge_row(store, id_of(store, "sarcoidosis_care"), NOOR)
    assert sql(store.path, "SELECT facts FROM udm_recall_checks") == [('["for"]',), ('["viola"]',)]


def test_no_pull_brings_the_text_back_and_the_next_push_removes_it_upstream(udm, folder, database):  # noqa: F811
    path = folder / "memory.db"
    database.insert(*ROWS, SHOP, ILLNESS)
    assert udm("pull", path, "--from", database.dsn).code == 0
    assert udm("purge", path, "profile/sarcoidosis_care", *BY).code == 0
    assert udm("purge", path, "profile/shop_setup", "--secrets-only", *BY).code == 0
    database.execute(f"UPDATE {PROFILE} SET tags = '{{health}}' WHERE key = 'sarcoidosis_care'")
    database.insert(profile("till", "Has a till", f"It uses {KEY}"))
    for command in (("pull", "--from"), ("push", "--by", "Noor", "--to"), ("pull", "--from")):
        assert udm(command[0], path, *command[1:], database.dsn).code == 0
        with Store(path) as store:
            assert_gone(store, *WORDS, KEY)
    upstream = str(database.everything())
    assert "marmalade" in upstream and "Has a till" in upstream
    assert not [text for text in (*WORDS, KEY) if text in upstream]


def test_a_row_with_a_blank_key_is_purged_only_by_its_id(udm, folder):
    path = our_file(folder / "memory.db", [profile("", "Has no key at all")])
    assert udm("purge", path, "profile/", *BY).code == 2 and files_holding(folder, "no key at all")
    assert udm("purge", path, "profile/@1", *BY).code == 0 and not files_holding(folder, "no key at all")


def test_a_password_that_only_its_title_marks_is_purged(udm, folder, tmp_path):
    path, export = folder / "new.db", write_export(tmp_path / "export", [profile("wifi", "Wi-Fi password", "Ibis7!")])
    udm("import", path, export)
    assert udm("purge", path, "profile/wifi", "--secrets-only", *BY).code == 0
    udm("import", path, export)
    with Store(path) as store:
        assert_gone(store, "Ibis7!")
        assert [(row.title, row.summary) for row in store.memory.all_rows()] == [("Wi-Fi password", ERASED)]


@pytest.mark.parametrize("secrets_only", [False, True])
def test_an_extracted_item_loses_its_first_wording_and_its_citation(make_workspace, secrets_only):
    workspace = make_workspace(**LISTS)
    citation = {"source": "convo:chat#L2", "quote": f"{SAID}, and {PASTED}", "verified": True}
    record = factoid(f"Noor sees Dr Quillfeather with API_KEY={KEY}x.", citation=citation)
    take(workspace, record)
    accept(workspace, revise(workspace, review(workspace)[0], {"text": "Noor visits a lung clinic."}))
    (row,) = workspace.rows()
    assert row.origin.record["asProposed"] == record
    (purge_secret if secrets_only else purge_row)(workspace.store, row.id, NOOR)
    assert_gone(workspace.store, KEY, *(() if secrets_only else (*WORDS, "lung clinic")))
    assert len(workspace.rows()) == secrets_only


@pytest.mark.parametrize("command", ["replay chat --unfold", "pack profile/other", "show profile/other"])
def test_purged_text_is_not_shown_again_from_a_log(udm, folder, tmp_path, command):
    rows = [ILLNESS, profile("other", "Has a cough", evidence=[cite("I have a cough")])]
    path, (name, *rest) = folder / "new.db", command.split()
    udm("import", path, write_export(tmp_path / "export", rows, ["I have a cough", SAID]))
    assert SAID in udm(name, path, *rest, "--models", "none").out
    udm("purge", path, "profile/sarcoidosis_care", *BY)
    shown = udm(name, path, *rest, "--models", "none", "--unmask").out
    assert ERASED in shown and SAID not in shown


def test_a_purged_list_item_leaves_the_context_of_the_items_under_it(udm, folder, tmp_path):
    path, notes = folder / "new.db", tmp_path / "MEMORY.md"
    notes.write_text("# Health\n\n- Is treated for sarcoidosis\n  - Sees the nurse on Mondays\n")
    udm("import", path, notes)
    assert udm("purge", path, "profile/@1", *BY).code == 0
    notes.write_text(notes.read_text() + "  - Takes the bus there\n")
    udm("import", path, notes)
    with Store(path) as store:
        assert_gone(store, "sarcoidosis")
        assert [row.origin.context.parents for row in store.memory.stream()] == [(ERASED,)] * 2
