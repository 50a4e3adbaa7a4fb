"""Prints the CPU time of pull and push on invented rows in a real Postgres: python -m tests.sync.measure [ROWS]."""

import sys
import tempfile
import time
from pathlib import Path

from rules.base.settings import Settings
from rules.workspace import Workspace
from store.db.store import Store
from store.ledger.changes import Edit
from store.merge.unpushed import unpushed_count
from store.postgres import pushing
from tests import postgres
from tests.support import NOOR, decide
from tests.sync.helpers import preview, pull

FILL = """
INSERT INTO {profile}
SELECT 'fact_' || n, 'Fact number ' || n, repeat(md5(n::text), 3), '{hobbies,garden}',
       jsonb_build_array(jsonb_build_object('source', 'file:/sessions/chat.jsonl#L' || n, 'content', repeat('ab ', 40)))
FROM generate_series(1, %s::int) n
"""


def timed(label, work, *arguments):
    start = time.process_time()
    result = work(*arguments)
    print(f"{label}: {time.process_time() - start:.4f} s")
    return result


def main(size):
    database = postgres.server(postgres.find_binaries())
    database.execute(postgres.SCHEMA)
    database.execute(FILL, size)
    with tempfile.TemporaryDirectory() as folder:
        store = Store.create(Path(folder) / "memory.db")
        with Workspace(store, Settings(models="none")) as workspace:
            timed("first pull", pull, workspace, database)
            timed("pull with nothing new", pull, workspace, database)
            rows = workspace.rows()
            decide(workspace, *(Edit(row.id, {"title": "Edited"}) for row in rows[::100]))
            timed("first count of unpushed changes", unpushed_count, store)
            decide(workspace, Edit(rows[1].id, {"title": "Edited"}))
            timed("count after one more edit", unpushed_count, store)
            plan = timed("preview of the push", preview, workspace, database)
            timed(f"push of {len(plan.writes)} rows", pushing.push, store, plan, NOOR)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 100_000)
