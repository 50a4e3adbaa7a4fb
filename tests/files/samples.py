"""Invented files, and short ways to import and export them."""

import csv
import io
import json

from hypothesis import HealthCheck, Phase, settings

from store.formats.exporting import export
from store.formats.importing import import_paths
from store.formats.reading import read_paths
from store.formats.source import ImportOptions
from store.model.tables import Table
from tests.support import NOOR, cite, history, profile, schedule

# Each example writes files, so shrinking a failure would take minutes.
SEEDED = settings(
    derandomize=True, database=None, deadline=None, phases=[Phase.generate], suppress_health_check=list(HealthCheck)
)
PROFILE, SCHEDULE, HISTORY = (table.full_name for table in Table)

ROWS = [
    profile("hives", "Keeps two beehives", 'Calls them "the girls";\nsee C:\\bees', tags=["bees", "two words"]),
    profile("cafe", "Café, então, às 9 – €2", evidence=[cite('said "olá"\tand\\left')], tags=['a"b', "NULL", "x,y"]),
    schedule("class", "Pottery", starts_at="2026-03-25T08:30:00+00:00", ends_at="2026-04-03T16:00:00+00:00"),
    schedule("swim", "Swims on Fridays", "It's cold", tags=["sport"]),
    history("run", "Ran 5 km", "2026-01-12T18:00:00.12+00:00", "2026-01-12T18:40:00+00:00"),
]


def rows_of(table, rows=ROWS):
    return [values for each, values in rows if each is table]


def as_csv(rows, **dialect):
    stream = io.StringIO()
    writer = csv.writer(stream, **{"lineterminator": "\n"} | dialect)
    writer.writerow(rows[0])
    writer.writerows([json.dumps(cell) if isinstance(cell, list) else cell for cell in row.values()] for row in rows)
    return stream.getvalue()


def write(folder, name, content):
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    content = content if isinstance(content, str | bytes) else json.dumps(content, indent=1)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def read(*paths, **options):
    return read_paths(paths, ImportOptions(**options))


def values_in(batch):
    return [dict(row.values) for row in (*batch.rows, *batch.memories)]


def titles_in(batch):
    return [values["title"] for values in values_in(batch)]


def bring(workspace, *paths, **options):
    return import_paths(workspace.store, paths, NOOR, ImportOptions(**options))


def send(workspace, folder, format):
    return export(workspace.store, folder, format, workspace.lens, zone=workspace.context.zone)


def titled(workspace, title):
    return next(row for row in workspace.rows() if row.title == title)


def memory(id, text, user="noor", **fields):
    return {"id": id, "memory": text, "created_at": "2026-08-01T09:00:00+00:00", "user_id": user, **fields}


GRAPH = "\n".join(
    json.dumps(line, separators=(",", ":"))
    for line in (
        {"type": "entity", "name": "Noor", "entityType": "person", "observations": ["Keeps bees", "Owns a van"]},
        {"type": "entity", "name": "Ines", "entityType": "person", "observations": ["Keeps bees"]},
        {"type": "entity", "name": "Braga", "entityType": "city", "observations": []},
        {"type": "relation", "from": "Noor", "to": "Ines", "relationType": "sister_of"},
    )
)

NOTES = """\
# Memory

## Hobbies
- Keeps two beehives.
  - Moved them uphill
    in March.
- Owns a van.

Prefers short answers.

```
- not a memory
```

## Promoted From Short-Term Memory (2026-09-02)

<!-- openclaw-memory-promotion:KEY -->
- Sells honey in autumn. [score=0.810 signals=4 source=memory/2026-08-30.md:4-4] <!-- importance: 6 -->
"""
