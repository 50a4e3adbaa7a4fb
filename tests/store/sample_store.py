"""Writes a small store of the current format with the real commands. All of its data is invented.

Run it once for each new format version: python -m tests.store.sample_store
"""

import contextlib
import json
import os
import tempfile
from pathlib import Path

from store.db.connection import FORMAT_VERSION
from tests.store.files import ROWS, sql, write_export
from tests.support import DATA, cite, profile
from tui.cli.main import main

STORES = DATA / "stores"
SAID = ["I keep bees", "my old flat was damp all winter", "my hives are thriving"]
PURGED_ROW = profile("old_flat", "Lived in a damp flat", evidence=[cite(SAID[1], 3)])
CHANGES = [
    {"op": "edit", "row": "profile/plays_viola", "set": {"title": "Plays the viola"}},
    {"op": "merge", "keep": "profile/keeps_bees", "absorb": ["profile/has_hives"]},
    {"op": "dismiss", "row": "profile/keeps_bees", "rule": "3.1", "reason": "Clear enough"},
    {"op": "delete", "row": "history/pottery_class"},
    {"op": "add", "table": "profile", "set": {"key": "bakes_bread", "title": "Bakes bread"}},
]
CHECKS = [{"question": "What does she keep?", "facts": ["bees"]}]


def write_sample(path):
    def run(command, *arguments):
        assert main([command, str(path), *arguments, "--by", "Noor", "--models", "none"]) in (0, 1), command

    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        os.environ["XDG_CACHE_HOME"] = folder
        write_export(Path("export"), [*ROWS, PURGED_ROW], SAID)
        Path("changes.json").write_text(json.dumps(CHANGES))
        Path("checks.json").write_text(json.dumps(CHECKS))
        run("import", "export", "export/sessions/chat.jsonl")
        run("open", "--format", "text")
        run("propose", "changes.json")
        run("approve", "1", "2", "3")
        run("approve", "4")
        run("undo")
        run("replay", "chat", "--set-scope", "private,home")
        run("recall", "checks.json", "--save")
        run("purge", "profile/old_flat", "--yes")
        write_export(Path("export"), [*ROWS[:2], profile("plays_viola", "Gave up the viola"), *ROWS[3:]], SAID)
        run("import", "export")
    # The folder of logs is gone, and its name means nothing on another machine.
    sql(path, "DELETE FROM udm_meta WHERE name = 'sessions'")
    sql(path, "VACUUM")


if __name__ == "__main__":
    STORES.mkdir(exist_ok=True)
    if (sample := STORES / f"format-{FORMAT_VERSION}.db").exists():
        raise SystemExit(f"{sample} exists. A released format's store is never written again.")
    write_sample(sample)
