"""Scores `check` on labelled cases: `python -m tests.tools.score_check FILE [--models none]`."""

import argparse
import tempfile
from collections import Counter
from pathlib import Path

import yaml

from rules.assistant.checking import check
from rules.base.settings import Settings
from rules.text.keys import make_key
from rules.workspace import Workspace
from store.base.progress import Progress
from store.db.store import Store
from store.ledger.changes import Add, Delete
from store.ledger.proposals import Draft, propose, reject
from store.model.provenance import Origin
from tests.support import NOOR, NOW, ZONE, decide, fill, profile

_BEFORE = ("kept", "deleted", "rejected")


def score(cases, workspace):
    """Each kind has the verdicts that count as right, and its texts. A quote follows " | "."""
    kept, deleted, rejected = ([profile(make_key(text), text) for text in cases[name]] for name in _BEFORE)
    fill(workspace.store, deleted + kept)
    decide(workspace, *(Delete(row.id) for row in workspace.rows()[: len(deleted)]))
    reject(workspace.store, propose(workspace.store, [Draft(Add(*each), Origin()) for each in rejected]), NOOR)
    for kind, about in cases["kinds"].items():
        verdicts = Counter()
        for case in about["texts"]:
            checked = check(workspace, *case.split(" | "), progress=Progress())
            verdicts[checked.verdict] += 1
            if checked.verdict not in about["right"]:
                print(f"    {checked.verdict}: {case}  {[each.words for each in checked.reasons[:1]]}")
        print(f"{kind}: {sum(verdicts[each] for each in about['right'])} of {verdicts.total()}  {dict(verdicts)}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--models", default="small")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        settings = Settings(models=given.models, now=NOW, timezone=ZONE)
        with Workspace(Store.create(Path(folder, "memory.db")), settings) as workspace:
            score(yaml.safe_load(given.file.read_text()), workspace)


if __name__ == "__main__":
    main()
