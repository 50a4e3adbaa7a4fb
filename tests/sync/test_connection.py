import itertools
from types import SimpleNamespace

import psycopg
import pytest

from store.base.errors import CancelledError, UdmError
from store.base.progress import Progress
from store.ledger.changes import Add, Delete, Edit, Move
from store.model.tables import Table
from store.postgres import upstream
from store.postgres.pulling import NothingInCommonError
from tests.postgres import transaction_pooler
from tests.support import decide, profile, schedule
from tests.sync.cutting import CuttingProxy
from tests.sync.helpers import pull, push, titles, waiting

ROWS = [profile(key, f"Fact {key}") for key in "abcd"]


def curate(workspace):
    a, b, c, d = (row.id for row in workspace.rows())
    new = Add(Table.PROFILE, {"key": "e", "title": "New"})
    decide(workspace, Edit(a, {"tags": ["x"]}), Edit(b, {"key": "z"}), Move(c, Table.SCHEDULE), Delete(d), new)


def through(proxy, database):
    return SimpleNamespace(dsn=database.dsn_at(proxy.port))


def at_message(number, when):
    sent = itertools.count()
    return lambda _: when if next(sent) == number else None


class Watching(Progress):
    def __init__(self, label, action):
        super().__init__()
        self._label, self._action = label, action

    def show(self, label, done, total):
        if label.startswith(self._label):
            self._action(self)


def test_a_push_cut_at_any_message_leaves_both_sides_whole(synced, database):
    workspace = synced(*ROWS)
    curate(workspace)
    before, changes = database.everything(), waiting(workspace)
    for number in itertools.count():
        with CuttingProxy(database.port, at_message(number, "before")) as proxy:
            try:
                result = push(workspace, through(proxy, database))
                break
            except UdmError as error:
                assert proxy.has_cut, error
        assert (database.everything(), waiting(workspace)) == (before, changes)
    assert number > 15
    assert (len(result.writes), waiting(workspace)) == (5, [])


@pytest.mark.parametrize("then", [push, pull])
def test_a_push_cut_just_after_the_commit_is_recognised(synced, database, then):
    workspace = synced(*ROWS)
    curate(workspace)
    proxy = CuttingProxy(database.port, lambda data: "after" if b"COMMIT\0" in data else None)
    with proxy, pytest.raises(UdmError, match="lost while committing"):
        push(workspace, through(proxy, database))
    database.execute("LOCK {profile}; SELECT")
    committed, rows = database.everything(), workspace.rows()
    assert set(committed["profile"]) == {"a", "z", "e"}
    assert not then(workspace, database).clashes
    assert (database.everything(), workspace.rows(), waiting(workspace)) == (committed, rows, [])


def test_a_pull_cut_at_any_message_changes_nothing(make_workspace, database):
    database.insert(*ROWS, schedule("s", "S"))
    workspace = make_workspace()
    for number in itertools.count():
        with CuttingProxy(database.port, at_message(number, "after")) as proxy:
            try:
                pull(workspace, through(proxy, database))
                break
            except UdmError as error:
                assert proxy.has_cut, error
        assert workspace.rows() == []
    assert (number > 10, len(workspace.rows())) == (True, 5)


def test_a_pull_reads_one_snapshot(make_workspace, database):
    database.insert(profile("a", "Moves meanwhile"))
    move = "INSERT INTO {schedule} (key, title) SELECT key, title FROM {profile}; DELETE FROM {profile}"
    workspace = make_workspace()
    pull(workspace, database, progress=Watching("Reading profile rows from", lambda _: database.execute(move)))
    assert set(database.rows("schedule")) == {"a"}
    assert [row.name for row in workspace.rows()] == ["profile/a"]


def test_a_cancelled_pull_changes_nothing(make_workspace, database):
    database.insert(*ROWS)
    workspace = make_workspace()
    with pytest.raises(CancelledError):
        pull(workspace, database, progress=Watching("Comparing", Progress.cancel))
    assert workspace.rows() == []
    assert len(pull(workspace, database).added) == 4


def test_it_works_through_a_transaction_pooler(make_workspace, database):
    database.insert(*(profile(f"k{number}", "Fact") for number in range(20)))
    workspace = make_workspace()
    with transaction_pooler(database) as dsn:
        pooled = SimpleNamespace(dsn=dsn)
        for title in ("One", "Two"):
            pull(workspace, pooled)
            decide(workspace, *(Edit(row.id, {"title": title}) for row in workspace.rows()))
            assert len(push(workspace, pooled).writes) == 20
        with psycopg.connect(dsn) as next_client:
            left = "SELECT (SELECT count(*) FROM pg_prepared_statements), current_setting('lock_timeout')"
            assert next_client.execute(left).fetchone() == (0, "0")
    assert database.execute("SELECT DISTINCT title FROM {profile}") == [("Two",)]


def test_a_locked_row_gives_a_message(synced, database, monkeypatch):
    monkeypatch.setattr(upstream, "LOCK_WAIT", "50ms")
    workspace = synced(*ROWS)
    curate(workspace)
    with database.connection.transaction(), pytest.raises(UdmError, match="holds a lock"):
        database.execute("SELECT FROM {profile} FOR UPDATE")
        push(workspace, database)


def test_a_pull_that_would_empty_the_store_needs_force(synced, database):
    workspace = synced(*(profile(f"k{number}", "Fact") for number in range(12)))
    database.execute("TRUNCATE {profile}")
    with pytest.raises(NothingInCommonError, match="would remove 12"):
        pull(workspace, database)
    assert len(titles(workspace)) == 12
    assert len(pull(workspace, database, force=True).removed) == 12


def test_row_level_security_and_missing_rights_are_named(synced, database):
    workspace = synced(*ROWS)
    role = f"reader_{database.name}"
    database.execute(
        f"CREATE ROLE {role} LOGIN PASSWORD 'reading'; GRANT SELECT ON ALL TABLES IN SCHEMA public TO {role}; "
        "ALTER TABLE {profile} ENABLE ROW LEVEL SECURITY"
    )
    reader = SimpleNamespace(dsn=f"postgresql://{role}:reading@127.0.0.1:{database.port}/{database.name}")
    with pytest.raises(UdmError, match="Row-level security"):
        pull(workspace, reader)
    database.execute("CREATE POLICY everything ON {profile} USING (true)")
    assert "Row-level security" in pull(workspace, reader).notes[-1]
    curate(workspace)
    with pytest.raises(UdmError, match="permission denied"):
        push(workspace, reader)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        ("DROP TABLE {history}", "no table user_data_history"),
        ("ALTER TABLE {profile} DROP summary", "no column summary"),
        ("INSERT INTO {profile} VALUES ('big', repeat('x', 1000001))", "profile/big upstream: title is past the limit"),
        ("INSERT INTO {profile} VALUES ('a', '', '', '{}', (repeat('[', 2000) || repeat(']', 2000))::jsonb)", "nested"),
        ("INSERT INTO {profile} VALUES ('a', '', '', '{}', '[1e5000]')", "number is too long"),
    ],
)
def test_an_unfit_upstream_gives_a_message(make_workspace, database, damage, message):
    database.execute(damage)
    with pytest.raises(UdmError, match=message):
        pull(make_workspace(), database)
