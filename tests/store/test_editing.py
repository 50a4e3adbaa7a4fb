import pytest

from store.base.errors import InvalidValueError, UdmError
from store.base.limits import MAX_FIELD_CHARACTERS
from store.db.store import Store
from store.ledger.changes import Add, Confirm, Delete, Edit, Merge, Move
from store.ledger.planning import make_plan
from store.ledger.proposals import Draft, proposals, propose
from store.model.provenance import Origin
from store.model.tables import Table
from store.secrets import MASK
from tests.store.files import PROFILE, ROWS, apply, our_file, sql
from tests.support import cite, profile

BEES, HIVES, VIOLA, SWIM, POTTERY, NOTES = range(1, 7)
NOTES_ROW = profile(
    "notes", "Notes", "See weekly_swim, not weekly_swim_2 or weekly_swim.txt", evidence=[cite("weekly_swim"), 7]
)


@pytest.fixture
def store(tmp_path):
    with Store(our_file(tmp_path / "memory.db", [*ROWS, NOTES_ROW])) as store:
        yield store


@pytest.mark.parametrize(
    ("change", "key"), [(Edit(SWIM, {"key": "monday_swim"}), "monday_swim"), (Merge(VIOLA, (SWIM,)), "plays_viola")]
)
def test_references_follow_a_rename_or_merge_and_quotes_do_not(store, change, key):
    apply(store, change)
    rows = store.memory.rows
    assert rows[BEES].summary == f"Two hives. See also: {key}"
    assert rows[NOTES].summary == f"See {key}, not weekly_swim_2 or weekly_swim.txt"
    assert rows[NOTES].quotes == ["weekly_swim"]


def test_references_follow_two_renames_in_one_approval(store):
    apply(store, Edit(SWIM, {"key": "first_name"}), Merge(VIOLA, (SWIM,)))
    assert store.memory.rows[BEES].summary.endswith("plays_viola")


def test_only_the_changed_field_is_labelled(store):
    apply(store, Edit(BEES, {"title": "Keeps honey bees", "tags": ["home"]}), Confirm(VIOLA))
    assert store.memory.rows[BEES].human_fields == ["title"]
    assert store.memory.rows[VIOLA].human_fields == ["key", "title", "tags", "evidence"]


def test_a_merge_unites_tags_and_evidence_and_a_move_keeps_the_id(store):
    apply(store, Merge(BEES, (HIVES,)), Move(SWIM, Table.HISTORY))
    rows = store.memory.rows
    assert (rows[BEES].tags, len(rows[BEES].evidence), HIVES in rows) == (["home", "hobbies"], 2, False)
    assert (rows[SWIM].title, rows[SWIM].values["start_ts"]) == ("Swims on Mondays", "2027-01-04T07:00:00Z")


def test_changes_to_one_list_combine_and_changes_to_one_text_clash(store):
    apply(store, Edit(BEES, {"tags": ["home", "food"]}), Edit(BEES, {"tags": ["nature"]}))
    assert store.memory.rows[BEES].tags == ["food", "nature"]
    with pytest.raises(UdmError, match="also sets title"):
        make_plan(store.memory, [Edit(BEES, {"title": "One"}), Edit(BEES, {"title": "Two"})])
    with pytest.raises(UdmError, match="removed by an earlier change"):
        make_plan(store.memory, [Delete(BEES), Confirm(BEES)])


@pytest.mark.parametrize(
    ("change", "field", "problem"),
    [
        (Edit(BEES, {"title": " "}), "title", "empty"),
        (Edit(BEES, {"title": None}), "title", "empty"),
        (Edit(BEES, {"title": 3}), "title", "text"),
        (Edit(BEES, {"title": "\ud83d"}), "title", "Unicode"),
        (Edit(BEES, {"summary": f"PIN is {MASK}"}), "summary", "never saved"),
        (Edit(BEES, {"evidence": [cite(MASK)]}), "evidence", "never saved"),
        (Edit(BEES, {"summary": "x" * (MAX_FIELD_CHARACTERS + 1)}), "summary", "limit"),
        (Edit(BEES, {"key": "has_hives"}), "key", "already has"),
        (Edit(BEES, {"key": "a\nb"}), "key", "control character"),
        (Edit(BEES, {"tags": "home"}), "tags", "list"),
        (Edit(BEES, {"evidence": [{"content": "x"}]}), "evidence", "source is missing"),
        (Edit(BEES, {"colour": "red"}), "colour", "not a column"),
        (Edit(SWIM, {"timezone": "Lisbon"}), "timezone", "zone name"),
        (Edit(SWIM, {"starts_at": "Monday"}), "starts_at", "must be a time"),
        (Edit(POTTERY, {"start_ts": "2027-03-01T00:00:00Z"}), "end_ts", "after start_ts"),
        (Move(VIOLA, Table.HISTORY), "start_ts", "empty"),
        (Add(Table.PROFILE, {"title": "No key"}), "key", "empty"),
    ],
)
def test_what_a_person_enters_is_validated(store, change, field, problem):
    with pytest.raises(InvalidValueError) as refusal:
        make_plan(store.memory, [change])
    assert problem in refusal.value.problems[field]


def test_stored_damage_does_not_stop_an_edit(store):
    apply(store, Edit(NOTES, {"evidence": [cite("mended"), 7, {"legacy_source": "crm:12"}]}))
    assert store.memory.rows[NOTES].quotes == ["mended"]


def test_a_proposal_goes_stale_by_an_outside_write_and_is_not_added_twice(store):
    draft = Draft(Edit(VIOLA, {"title": "Plays the viola"}), Origin(), "fingerprint")
    assert (propose(store, [draft, draft]), propose(store, [draft])) == ([1], [])
    [proposal] = proposals(store)
    apply(store, Edit(VIOLA, {"summary": "Since school"}))
    assert proposal.staleness(store.memory) is None
    sql(store.path, f"UPDATE {PROFILE} SET summary = 'Gave up' WHERE key = 'plays_viola'")
    store.refresh()
    assert "summary" in proposal.staleness(store.memory)
