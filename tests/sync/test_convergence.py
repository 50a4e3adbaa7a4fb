"""Random decisions here and writes upstream, with syncs in between, end with both sides the same."""

import random
from contextlib import suppress

import pytest

from store.base.errors import UdmError
from store.ledger.changes import Add, Delete, Edit, Merge, Move
from store.ledger.undo import undo
from store.merge.clashes import clashes
from store.model.tables import Table
from tests.support import NOOR, decide, profile
from tests.sync.helpers import pull, push, settle, waiting

TABLES = [Table.PROFILE, Table.SCHEDULE]


def curate(workspace, chance, word):
    rows = workspace.rows()
    changes = [Add(chance.choice(TABLES), {"key": f"ours_{word}", "title": word})]
    if rows:
        row, other = chance.choice(rows), chance.choice(rows)
        changes += [
            Edit(row.id, {chance.choice(["title", "summary"]): word}),
            Edit(row.id, {"tags": [*row.tags[1:], word]}),
            Edit(row.id, {"key": f"ours_{word}"}),
            Move(row.id, chance.choice(TABLES)),
            Merge(row.id, (other.id,)),
            Delete(row.id),
        ]
    with suppress(UdmError):
        if chance.random() < 0.2:
            undo(workspace.store, NOOR)
        else:
            decide(workspace, chance.choice(changes))


def assist(database, chance, word):
    table = chance.choice(TABLES)
    key = chance.choice(sorted(database.rows(table)) or ["none"])
    assignment = chance.choice(["title = %s", "summary = %s", "tags = tags[2:] || %s::text", "key = %s"])
    statements = [
        *[(f"UPDATE {{{table}}} SET {assignment} WHERE key = %s", word, key)] * 4,
        (f"INSERT INTO {{{table}}} VALUES (%s, %s)", word, word),
        (f"DELETE FROM {{{table}}} WHERE key = %s", key),
    ]
    database.execute(*chance.choice(statements))


@pytest.mark.parametrize("seed", range(6))
def test_both_sides_converge(synced, database, seed):
    chance = random.Random(seed)
    workspace = synced(*(profile(key, f"Fact {key}", tags=["one", "two"]) for key in "abcde"))
    for number in range(40):
        action = chance.choice([*[curate] * 5, *[assist] * 3, pull, push, settle])
        if action in (curate, assist):
            action(workspace if action is curate else database, chance, f"w{number}")
        elif action is not settle:
            action(workspace, database)
        elif clashes(workspace.store):
            settle(workspace, chance.choice(["ours", "theirs"]))
        waiting(workspace)

    if pull(workspace, database).clashes:
        settle(workspace, chance.choice(["ours", "theirs"]))
    assert not list(push(workspace, database).problem_lines())
    here = {table: {row.key: row.values for row in workspace.rows() if row.table is table} for table in Table}
    assert database.everything() == here
    assert (waiting(workspace), pull(workspace, database).entry) == ([], None)
