import itertools
import tempfile
from collections import Counter
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule, run_state_machine_as_test

from store.base.errors import UdmError
from store.db.store import Store
from store.ledger.approval import approve
from store.ledger.changes import Add, Confirm, Delete, Dismiss, Distinct, Edit, Merge, Move, SetScope
from store.ledger.log import reading
from store.ledger.log.verify import verify
from store.ledger.planning import make_plan
from store.ledger.proposals import Draft, proposals, propose, reject
from store.ledger.undo import undo
from store.model.provenance import Origin
from store.model.scope import Scope
from store.model.tables import Table
from tests.store.files import PROFILE, ROWS, apply, id_of, our_file, sql, their_file
from tests.support import NOOR, cite, profile

DAMAGED = [
    profile("twice", "Said twice"),
    profile("twice", "Said twice"),
    profile("twice", "Said otherwise", tags='{a,"b c"}'),
    profile("", "Blank key", evidence="[{broken"),
    profile(None, "Null key", 12.5),
    profile(None, None, tags=None),
]
ODD_CELLS = [profile("42", b"\xff\xfe bytes", 7, evidence='[ {"source" : "x", "n": 1.50} ]')]
OWN_COLUMNS = ", id INTEGER PRIMARY KEY AUTOINCREMENT, seen DEFAULT 3"
FILES = {
    "ours": lambda path: our_file(path, [*ROWS, *DAMAGED, profile("extra", "Extra", mood={"a": [1]})]),
    "theirs": lambda path: their_file(path, [*ROWS, *DAMAGED, *ODD_CELLS], key="NUMERIC"),
    "wal": lambda path: their_file(path, ROWS + DAMAGED, wal=True, extra=OWN_COLUMNS),
    "without rowid": lambda path: their_file(path, ROWS + ODD_CELLS, key="TEXT PRIMARY KEY", ending="WITHOUT ROWID"),
}

KEYS = st.sampled_from(["keeps_bees", "weekly_swim", "fresh_key", "twice", "007", "né"])
TEXTS = st.sampled_from(["Short", "See also: keeps_bees", "[1]", "12", "null", "naïve ☃"])
TIMES = {"start_ts": "2027-03-01T10:00:00Z", "end_ts": "2027-03-01T11:00:00Z"}
FIELDS = st.fixed_dictionaries({"key": KEYS}) | st.fixed_dictionaries(
    {},
    optional={
        "title": TEXTS,
        "summary": st.none() | TEXTS,
        "tags": st.lists(TEXTS, max_size=2),
        "evidence": st.lists(TEXTS.map(cite), max_size=2),
    },
)


def changes(rows):
    row = st.sampled_from(sorted(rows))
    return st.one_of(
        st.builds(Edit, row, FIELDS),
        st.builds(Merge, row, st.lists(row, min_size=1, max_size=2).map(tuple)),
        st.builds(Move, row, st.sampled_from([Table.PROFILE, Table.SCHEDULE])),
        st.builds(Move, row, st.just(Table.HISTORY), st.just(TIMES)),
        st.builds(Delete, row),
        st.builds(Add, st.just(Table.PROFILE), st.fixed_dictionaries({"key": KEYS, "title": TEXTS})),
        st.builds(Confirm, row),
        st.builds(SetScope, row, st.just(Scope("team"))),
        st.builds(Dismiss, row, st.just("3.1"), TEXTS),
        st.builds(Distinct, st.tuples(row, row)),
    )


def cells(path):
    """To the byte and the type, in any order."""
    return [Counter(map(repr, sql(path, f"SELECT * FROM {table.full_name}"))) for table in Table]


class Curating(RuleBasedStateMachine):
    def __init__(self, make_file):
        super().__init__()
        self.folder = tempfile.TemporaryDirectory()
        self.path = make_file(Path(self.folder.name) / "memory.db")
        self.open()
        self.first = (dict(self.store.memory.rows), cells(self.path))

    def open(self):
        self.store = Store(self.path)
        self.store.sqlite.execute("PRAGMA synchronous = OFF")

    def standing(self):
        log = reading.entries(self.store)
        return [each.id for each in log if each.action not in ("import", "undo") and each.id not in reading.undone(log)]

    @precondition(lambda self: self.store.memory.rows)
    @rule(data=st.data())
    def decide(self, data):
        wanted = data.draw(st.lists(changes(self.store.memory.rows), min_size=1, max_size=3))
        plan = make_plan(self.store.memory, wanted, skip_problems=True)
        if not plan.is_empty:
            try:
                approve(self.store, plan, NOOR)
            except UdmError as error:
                assert "constraint of its own" in str(error)

    @precondition(lambda self: self.standing())
    @rule(redo=st.booleans())
    def undo_the_latest(self, redo):
        before = dict(self.store.memory.rows)
        entry = undo(self.store, NOOR)
        if redo:
            undo(self.store, NOOR, entry.id)
            assert self.store.memory.rows == before

    @precondition(lambda self: self.standing())
    @rule(data=st.data())
    def undo_an_earlier_one(self, data):
        with suppress(UdmError):
            undo(self.store, NOOR, data.draw(st.sampled_from(self.standing())))

    @rule(vacuum=st.booleans())
    def reopen(self, vacuum):
        rows, decisions = self.store.memory.rows.copy(), self.store.memory.decisions
        self.store.close()
        if vacuum:
            sql(self.path, "VACUUM")
        self.open()
        assert (self.store.memory.rows, self.store.memory.decisions) == (rows, decisions)

    @invariant()
    def nothing_looks_changed_from_outside(self):
        assert not any(
            row.overwritten_fields or self.store.memory.changed_outside(row) for row in self.store.memory.all_rows()
        )

    def teardown(self):
        with self.folder:
            try:
                while self.standing():
                    undo(self.store, NOOR)
                self.reopen(vacuum=False)
                assert (self.store.memory.rows, cells(self.path)) == self.first
                checked = verify(self.store)
                assert checked.ok and not checked.outside and not self.store.memory.decisions
            finally:
                self.store.close()


@pytest.mark.parametrize("kind", FILES)
def test_undoing_everything_restores_rows_and_provenance_exactly(kind, monkeypatch):
    seconds = itertools.count()
    monkeypatch.setattr("store.base.times.timestamp", lambda: f"2027-05-01T12:00:00.{next(seconds):06}+00:00")
    quick = settings(
        derandomize=True,
        database=None,
        deadline=None,
        max_examples=12,
        phases=[Phase.generate],
        stateful_step_count=14,
        suppress_health_check=HealthCheck,
    )
    run_state_machine_as_test(lambda: Curating(FILES[kind]), settings=quick)


@pytest.fixture
def store(tmp_path):
    with Store(our_file(tmp_path / "memory.db")) as store:
        yield store


def test_a_later_change_blocks_an_undo_only_on_the_same_field(store):
    first = apply(store, Edit(1, {"title": "One"}))
    second = apply(store, Edit(1, {"summary": "Two"}))
    third = apply(store, Edit(1, {"title": "Three"}))
    with pytest.raises(UdmError, match=f"by entry {third.id}; undo that first"):
        undo(store, NOOR, first.id)
    undo(store, NOOR, second.id)
    row = store.memory.rows[1]
    assert (row.title, row.summary, row.human_fields) == ("Three", ROWS[0][1]["summary"], ["title"])
    with pytest.raises(UdmError, match="already undone"):
        undo(store, NOOR, second.id)


def test_an_undo_never_overwrites_another_programs_write_or_takes_a_key_twice(store):
    edit, deletion = apply(store, Edit(1, {"title": "Ours"})), apply(store, Delete(id_of(store, "plays_viola")))
    sql(store.path, f"UPDATE {PROFILE} SET title = 'Theirs' WHERE title = 'Ours'")
    sql(store.path, f"INSERT INTO {PROFILE} (key, title) VALUES ('plays_viola', 'Again')")
    for entry in (edit, deletion):
        with pytest.raises(UdmError, match="from outside"):
            undo(store, NOOR, entry.id)
    with pytest.raises(UdmError, match="only a person's decisions"):
        undo(store, NOOR, 1)


def test_undoing_a_rejection_or_an_edit_of_the_origin_brings_it_back(store):
    before = store.memory.rows[1]
    change = Edit(1, {"title": "Keeps wasps"}, origin=Origin(source="a script", record={"a": 1}))
    reject(store, propose(store, [Draft(change, Origin())]), NOOR)
    undo(store, NOOR)
    [waiting] = proposals(store)
    entry = apply(store, waiting.change)
    assert store.memory.rows[1].origin.source == "a script"
    apply(store, Edit(1, {"summary": "Later"}))
    undo(store, NOOR, entry.id)
    assert (store.memory.rows[1].origin, store.memory.rows[1].title) == (before.origin, before.title)


def test_a_row_comes_back_even_if_its_tables_own_id_was_issued_again(tmp_path):
    with Store(their_file(tmp_path / "theirs.db", extra=", id INTEGER PRIMARY KEY")) as store:
        apply(store, Delete(id_of(store, "plays_viola")))
        sql(store.path, f"INSERT INTO {PROFILE} (key) VALUES ('newer')")
        undo(store, NOOR)
        assert sql(store.path, f"SELECT key, id FROM {PROFILE} WHERE id > 2") == [("newer", 3), ("plays_viola", 4)]


def test_a_label_holds_when_a_columns_type_respells_the_value(tmp_path):
    with Store(their_file(tmp_path / "theirs.db", key="NUMERIC")) as store:
        apply(store, Edit(row := id_of(store, "plays_viola"), {"key": "007"}))
        assert (store.memory.rows[row].key, store.memory.rows[row].human_fields) == ("7", ["key"])


def test_values_that_were_changed_in_the_log_are_not_written_back(store):
    apply(store, Edit(1, {"title": "Ours"}))
    sql(store.path, "UPDATE udm_audit_values SET payload = replace(payload, 'Keeps bees', 'Keeps wasps')")
    with pytest.raises(UdmError, match="stored values were changed"):
        undo(store, NOOR)
