"""Stores and other programs' files for the tests of the store. All of it is invented."""

import json
import sqlite3
from contextlib import closing

from store.db.store import Store
from store.ledger.approval import approve
from store.ledger.planning import make_plan
from store.model.tables import Table
from store.purge.erase import purge
from store.purge.plan import plan_purge, secrets_of
from tests.support import NOOR, cite, fill, history, profile, schedule

PROFILE = Table.PROFILE.full_name
ROWS = [
    profile(
        "keeps_bees", "Keeps bees", "Two hives. See also: weekly_swim", tags=["home"], evidence=[cite("I keep bees")]
    ),
    profile("has_hives", "Has beehives", tags=["hobbies"], evidence=[cite("my hives are thriving", 4)]),
    profile("plays_viola", "Plays viola"),
    schedule("weekly_swim", "Swims on Mondays", starts_at="2027-01-04T07:00:00Z", ends_at="2027-01-04T08:00:00Z"),
    history("pottery_class", "Pottery class", "2027-02-01T18:00:00Z", "2027-02-01T19:30:00Z"),
]


def our_file(path, rows=ROWS):
    with Store.create(path) as store:
        fill(store, rows)
    return path


def their_file(path, rows=ROWS, *, wal=False, key="TEXT", ending="", extra=""):
    """The three tables as another program might make them, with none of ours."""
    with closing(sqlite3.connect(path)) as sqlite:
        sqlite.execute(f"PRAGMA journal_mode = {'WAL' if wal else 'DELETE'}")
        kinds = {"key": key, "title": "VARCHAR(200)", "summary": "", "tags": "JSON", "evidence": "JSONB"}
        for table in Table:
            columns = ", ".join(f"{name} {kinds.get(name, 'TIMESTAMP')}" for name in table.columns)
            sqlite.execute(f"CREATE TABLE {table.full_name} ({columns}{extra}) {ending}")
        for table, values in rows:
            cells = [
                json.dumps(each, separators=(",", ":")) if isinstance(each, list) else each for each in values.values()
            ]
            sqlite.execute(
                f"INSERT INTO {table.full_name} ({', '.join(values)}) VALUES ({', '.join('?' * len(cells))})", cells
            )
        sqlite.commit()
    return path


def sql(path, statement, *parameters):
    """As another program."""
    with closing(sqlite3.connect(path, isolation_level=None)) as sqlite:
        return sqlite.execute(statement, parameters).fetchall()


def apply(store, *changes):
    return approve(store, make_plan(store.memory, changes), NOOR)


def id_of(store, key):
    [row] = store.memory.with_key(key)
    return row.id


def folder_bytes(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def files_holding(folder, text):
    return [str(path) for path, content in folder_bytes(folder).items() if text.lower().encode() in content.lower()]


def write_export(folder, rows, said=()):
    """The three tables as JSON, and what the user `said` as sessions/chat.jsonl, from its line 2."""
    (folder / "sessions").mkdir(parents=True, exist_ok=True)
    for table in Table:
        (folder / f"{table.full_name}.json").write_text(json.dumps([values for each, values in rows if each is table]))
    lines = [{"type": "session", "id": "chat", "timestamp": "2027-01-01T09:00:00Z"}]
    for number, text in enumerate(said):
        message = {"role": "user", "content": [{"type": "text", "text": text}]}
        lines.append({"type": "message", "id": f"m{number}", "timestamp": "2027-01-01T09:00:00Z", "message": message})
    (folder / "sessions" / "chat.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
    return folder


def purge_row(store, row_id, actor):
    return purge(store, plan_purge(store, row_id), actor)


def purge_secret(store, row_id, actor, secret=None):
    """Of one secret of the row, or by default of all of them."""
    secrets = [text for _, text in secrets_of(store, row_id)] if secret is None else [secret]
    return purge(store, plan_purge(store, row_id, secrets=secrets), actor)
