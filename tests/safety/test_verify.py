import json

import pytest

from store.base.errors import UdmError
from store.base.jsontext import digest
from store.conversations.events import read_events
from store.db.schema import EntryRecord
from store.db.store import Store
from store.ledger.changes import Delete, Dismiss, Edit, SetScope
from store.ledger.log import chain, reading
from store.ledger.log.events import events
from store.ledger.log.verify import verify
from store.ledger.undo import undo
from store.model.lens import Lens
from store.model.provenance import HumanLabel
from store.model.rows import Row, RowChange
from store.model.scope import Scope
from tests.store.files import PROFILE, apply, our_file, purge_row, sql, their_file
from tests.support import NOOR, profile

LOG, VALUES = "udm_audit_log", "udm_audit_values"


@pytest.fixture
def store(tmp_path):
    """Five entries."""
    with Store(our_file(tmp_path / "memory.db")) as store:
        apply(store, Edit(1, {"title": "Keeps honey bees"}))
        apply(store, Delete(2), Dismiss(1, "3.1", "It is fine"))
        apply(store, Edit(3, {"title": "Plays the viola"}))
        undo(store, NOOR)
        yield store


def swap(table, column):
    return [f"UPDATE {table} SET {column} = {new} WHERE {column} = {old}" for old, new in ((2, 99), (3, 2), (99, 3))]


@pytest.mark.parametrize(
    ("statements", "entry", "how"),
    [
        *(
            ([f'UPDATE {LOG} SET "{column}" = {value} WHERE id IN (3, 4)'], 3, "altered")
            for column in (
                "timestamp",
                "by",
                "channel",
                "action",
                "undoes",
                "detail",
                "items_digest",
                "previous",
                "hash",
            )
            for value in ("'x'", "x'ff'")
        ),
        ([f"DELETE FROM {LOG} WHERE id = 1"], 1, "removed"),
        ([f"DELETE FROM {LOG} WHERE id = 3"], 3, "removed"),
        ([f"DELETE FROM {LOG} WHERE id = 3", f"UPDATE {LOG} SET id = id - 1 WHERE id > 3"], 3, "removed"),
        ([f"DELETE FROM {LOG} WHERE id = 5", f"DELETE FROM {VALUES} WHERE entry_id = 5"], 5, "removed"),
        ([f"DELETE FROM {LOG}"], 1, "removed"),
        (swap(LOG, "id"), 2, "reordered"),
        ([*swap(LOG, "id"), *swap(VALUES, "entry_id")], 2, "reordered"),
        ([f"UPDATE {LOG} SET id = 9 WHERE id = 2"], 2, "reordered"),
        (swap(VALUES, "entry_id"), 2, "values_changed"),
        ([f"UPDATE {VALUES} SET payload = replace(payload, 'honey', 'wild')"], 2, "values_changed"),
        ([f"UPDATE {VALUES} SET payload = CAST(x'ff' AS TEXT) WHERE entry_id = 2"], 2, "values_changed"),
        ([f"UPDATE {VALUES} SET row_id = 9 WHERE entry_id = 4"], 4, "values_changed"),
        ([f"DELETE FROM {VALUES} WHERE entry_id = 3 AND position = 1"], 3, "values_changed"),
        ([f"UPDATE {VALUES} SET salt = '', payload = '{chain.PURGED}' WHERE entry_id = 4"], 4, "values_changed"),
    ],
)
def test_the_first_bad_entry_is_named(store, udm, statements, entry, how):
    assert verify(store).ok
    for statement in statements:
        sql(store.path, statement)
    checked = verify(store)
    assert (checked.ok, checked.broken.entry, checked.broken.how) == (False, entry, how)
    run = udm("log", store.path, "--verify")
    assert run.code == 1 and f"Entry {entry} " in run.out


def rehash(store, ids):
    with store.writing() as transaction:
        for number in ids:
            record = transaction.session.get(EntryRecord, number)
            record.by, record.previous = "Someone else", transaction.session.get(EntryRecord, number - 1).hash
            record.hash = chain.entry_hash(record)


def test_an_entry_that_was_given_a_new_hash_is_named(store):
    rehash(store, [3])
    assert verify(store).broken.entry == 3


def test_only_a_head_catches_a_log_that_was_rewritten_or_neatly_cut_off(store):
    heads = [entry.hash for entry in reading.entries(store)]
    assert verify(store, heads[2][:12].upper()).head_entry == 3
    rehash(store, [4, 5])
    assert verify(store).ok and verify(store, heads[2]).ok
    assert verify(store, heads[4]).broken.how == "head_not_found"

    head = reading.head(store)
    sql(store.path, f"DELETE FROM {LOG} WHERE id = 5")
    sql(store.path, f"DELETE FROM {VALUES} WHERE entry_id = 5")
    sql(store.path, "UPDATE udm_meta SET value = '4' WHERE name = 'last_entry'")
    assert verify(store).ok and not verify(store, head).ok
    with pytest.raises(UdmError, match="hexadecimal"):
        verify(store, "")


def test_a_purge_covers_only_the_items_that_it_names(store):
    head = reading.head(store)
    purge_row(store, 3, NOOR)
    assert verify(store, head).ok
    sql(store.path, f"UPDATE {VALUES} SET salt = '', payload = ? WHERE entry_id = 2", chain.PURGED)
    assert verify(store).broken.entry == 2


def test_rows_changed_outside_are_listed_and_leave_the_chain_whole(store):
    sql(store.path, f"UPDATE {PROFILE} SET title = 'Keeps wasps' WHERE key = 'keeps_bees'")
    sql(store.path, f"INSERT INTO {PROFILE} (key, title) VALUES ('new_row', 'New')")
    sql(store.path, "DELETE FROM user_data_history")
    store.refresh()
    # Covering the change up in our own record of the row does not hide it from the log.
    sql(store.path, "UPDATE udm_rows SET digest = ? WHERE id = 1", store.memory.rows[1].digest)
    apply(store, Edit(3, {"title": "Plays a viola"}))
    checked = verify(store)
    assert checked.ok
    assert {(each.name, each.how) for each in checked.outside} == {
        ("profile/keeps_bees", "changed"),
        ("profile/new_row", "added"),
        ("history/pottery_class", "deleted"),
    }
    assert "keeps_bees" not in str([checked.lines(Lens(Scope("team"))), checked.to_json(Lens(Scope("team")))])


def test_a_forged_label_or_dismissal_is_found_even_after_a_real_edit(store):
    entry = reading.entries(store)[3]
    sql(
        store.path,
        "INSERT INTO udm_labels VALUES (3, 'title', ?, ?, ?)",
        digest("Plays viola"),
        entry.by,
        entry.timestamp,
    )
    sql(store.path, "UPDATE udm_decisions SET decision = replace(decision, 'fine', 'wrong')")
    store.refresh()
    apply(store, Edit(3, {"summary": "Since school"}))
    checked = verify(store)
    assert not checked.ok and not checked.broken
    assert [each.name for each in checked.forged] == ["profile/plays_viola", "profile/keeps_bees"]


def test_a_label_that_came_with_an_import_is_not_forged(store):
    label = HumanLabel(digest("Bakes"), "Ines", "2026-01-01T00:00:00+00:00")
    with store.writing() as transaction:
        row = Row(transaction.new_id(), *profile("bakes", "Bakes"), labels={"title": label})
        transaction.record("import", NOOR, rows=[RowChange(None, row)])
    assert verify(store).ok


def test_a_file_that_we_never_wrote_to_verifies(tmp_path):
    with Store(their_file(tmp_path / "theirs.db"), readonly=True) as store:
        checked = verify(store)
    assert checked.ok and not checked.outside and checked.entries == 0


def test_events_are_valid_masked_and_in_scope(store, udm):
    apply(store, SetScope(3, Scope("team")))
    apply(store, Edit(3, {"summary": "The studio's door code is 7731"}), Edit(1, {"summary": "Private honey"}))
    printed = udm("log", store.path, "--format", "events").out
    records = [json.loads(line) for line in printed.splitlines()]
    [conversation] = read_events([(record, "log", "") for record in records], "log")
    assert len(conversation.turns) == 7 and not any(turn.words for turn in conversation.turns)
    assert "Private honey" in printed and "is 7731" not in printed

    shared, event = [each["activity_event"] for each in events(store, Lens(Scope("team"), unmask=True))]
    assert event["visibility"] == "team" and "is 7731" in event["metadata_json"]
    assert "keeps_bees" not in json.dumps([shared, event])
