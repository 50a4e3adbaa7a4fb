"""Reads the named cases in `cases/`, and the labelled sets.

A file maps each rule to its `pass`, `fail` and `near miss` cases, and each of those to a row or a list of rows.
A row is `{profile: TITLE}`, `{schedule: TITLE}` or `{history: DESCRIPTION}`, with any columns and with:

    quote     one quote or several, cited from line 2 of the log
    log       the [role, text] turns of that log
    weeks     repeats a history row weekly, going back
    format    the tool that it came from
    removed   a person deletes it before the next rows arrive
    settings  for the whole case
    fixed     after the ready fix: values that the row has, the table that it is in, or "deleted"
"""

import json
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

import yaml

from rules.text.keys import make_key
from store.ledger.changes import Delete
from store.model.provenance import OWN_FORMAT, Origin
from store.model.rows import Row, RowChange
from store.model.tables import Table
from tests.support import FITTING, NOOR, cite, decide, history, profile, schedule

KINDS = ("pass", "fail", "near miss")
_NOT_COLUMNS = {*Table, "quote", "log", "weeks", "format", "removed", "settings", "fixed"}
# Their cases run with the probes, which load the models once.
NEED_MODELS = ("3.3", "6.6", "X11")
_TUESDAY = datetime.fromisoformat("2027-04-20T09:00+01:00")


@dataclass
class Case:
    rule: str
    kind: str
    name: str
    rows: list

    def __str__(self):
        return f"{self.rule} {self.kind}: {self.name}"

    def open(self, make_workspace, folder):
        """The workspace, and by row id what its fix should leave."""
        settings = {name: value for row in self.rows for name, value in row.get("settings", {}).items()}
        for turns in (row["log"] for row in self.rows if "log" in row):
            settings["sessions"] = _write_log(folder / "sessions", turns)
        if self.rule == "3.3":
            # It yields to X6, which finds some of the same faults.
            settings["rules"] = {"disabled": ["X6"]}
        workspace, expected = make_workspace(**settings), {}
        for written in self.rows:
            origin = Origin(source="test rows", format=written.get("format", OWN_FORMAT))
            with workspace.store.writing() as transaction:
                rows = [Row(transaction.new_id(), table, values, origin) for table, values in rows_of(written)]
                transaction.record("import", NOOR, rows=[RowChange(None, row) for row in rows])
            if written.get("removed"):
                decide(workspace, Delete(rows[0].id))
            if "fixed" in written:
                expected[rows[0].id] = written["fixed"]
        return workspace, expected


def rows_of(written):
    table = next(table for table in Table if table in written)
    text, quotes = written[table], written.get("quote", [])
    columns = {"evidence": [cite(quote) for quote in ([quotes] if isinstance(quotes, str) else quotes)]}
    columns |= {name: value for name, value in written.items() if name not in _NOT_COLUMNS}
    for week in range(written.get("weeks", 1)):
        key, start = make_key(str(text)) + "_again" * week, _TUESDAY - timedelta(weeks=week)
        if table is Table.HISTORY:
            values = history(key, text, start.isoformat(), (start + timedelta(hours=1)).isoformat())[1]
        else:
            values = (profile if table is Table.PROFILE else schedule)(key, text)[1]
        yield table, values | columns


def _write_log(folder, turns):
    lines = [{"type": "session", "version": 3, "id": "chat", "timestamp": _TUESDAY.isoformat()}]
    for role, text in turns:
        lines.append({"type": "message", "timestamp": _TUESDAY.isoformat(), "message": {"role": role, "content": text}})
    folder.mkdir()
    (folder / "chat.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
    return folder


CASES = [
    Case(rule, kind, name, rows if isinstance(rows, list) else [rows])
    for path in sorted((Path(__file__).parent / "cases").glob("*.yaml"))
    for rule, kinds in yaml.safe_load(path.read_text(encoding="utf-8")).items()
    for kind, named in kinds.items()
    for name, rows in named.items()
]


def labelled_set(name):
    """Its rows, its labels, and the settings under which it was labelled."""
    folder = FITTING / name
    labels = json.loads((folder / "labels.json").read_bytes())
    rows = [(table, row) for table in Table for row in json.loads((folder / f"{table.full_name}.json").read_bytes())]
    return rows, labels, {"now": labels["now"], "timezone": labels["timezone"], "sessions": folder / "sessions"}
