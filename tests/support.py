"""Rows and decisions for tests. All of it is invented."""

from pathlib import Path

from store.ledger.approval import approve
from store.ledger.log.entries import Actor
from store.model.provenance import Origin
from store.model.rows import Row, RowChange, default_label
from store.model.tables import Table

DATA = Path(__file__).parent / "data"
FITTING, HELD_OUT = DATA / "fitting", DATA / "held-out"
NOW = "2027-05-01T12:00:00+01:00"
ZONE = "Europe/Lisbon"
# The variables that say where assistants keep their memories.
PLACES = ("OPENCLAW_STATE_DIR", "CLAUDE_CONFIG_DIR", "HERMES_HOME", "MEM0_DIR", "MEMORY_FILE_PATH")
NOOR = Actor("Noor", "script")


def cite(content, line=2, session="chat"):
    return {"source": f"file:/home/noor/.openclaw/agents/main/sessions/{session}.jsonl#L{line}", "content": content}


def profile(key, title, summary=None, **values):
    return Table.PROFILE, {"key": key, "title": title, "summary": summary, "tags": [], "evidence": []} | values


def schedule(key, title, summary=None, **values):
    times = {"starts_at": None, "ends_at": None, "timezone": ZONE}
    return Table.SCHEDULE, profile(key, title, summary)[1] | times | values


def history(key, description, start_ts, end_ts, **values):
    columns = {"key": key, "start_ts": start_ts, "end_ts": end_ts, "description": description, "evidence": []}
    return Table.HISTORY, columns | values


def fill(store, rows):
    """Adds (table, values) pairs as an import would."""
    if not rows:
        return
    with store.writing() as transaction:
        origins = {table: Origin(default_label(table), source="test rows") for table in Table}
        added = [RowChange(None, Row(transaction.new_id(), table, values, origins[table])) for table, values in rows]
        transaction.record("import", NOOR, rows=added)


def decide(workspace, *changes):
    """Approves the changes as one log entry."""
    return approve(workspace.store, workspace.plan(changes), NOOR)
