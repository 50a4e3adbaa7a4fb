"""Times edits and searches inside the running app, once its audit has ended. Prints JSON, in milliseconds."""

import asyncio
import json
import sys
import time
from pathlib import Path
from statistics import median

from rules.search.searching import prepare_search, search
from tests.app import driving
from tests.tools.bench_search import QUERIES
from tests.tools.make_rows import NOW
from tui.launch import tune_interpreter

_EDITS = 9


async def approve_an_edit(user):
    """From the key that approves until the dialog is gone and the panes hold the row's new findings."""
    await user.press("down", "e")
    await user.paste(" and takes 20 mg on Mondays")
    await user.press("enter")
    audit, dialog = user.app.workspace.audit, user.app.screen
    revision, started = audit.findings.revision, time.perf_counter()
    await user.app.run_action("accept", dialog)
    while len(user.app.screen_stack) > 1:
        await asyncio.sleep(0.001)
    elapsed = time.perf_counter() - started
    assert audit.is_complete
    assert audit.findings.revision > revision
    await user.settle()
    return 1000 * elapsed


def searches(workspace):
    prepare_search(workspace, within=["rows"])
    for query in QUERIES:
        started = time.perf_counter()
        search(workspace, query, limit=50)
        yield 1000 * (time.perf_counter() - started)


async def main(path):
    tune_interpreter()
    driving.PATIENCE_SECONDS = 1800
    async with driving.running(path, now=NOW.isoformat()) as user:
        await user.press("s", "down", "enter")
        edits = [await approve_an_edit(user) for _ in range(_EDITS)]
        found = list(searches(user.app.workspace))
    return {"edit": median(edits), "search": [median(found), max(found)]}


if __name__ == "__main__":
    print(json.dumps(asyncio.run(main(Path(sys.argv[1])))))
