"""CPU time of search and of a preview's recall checks: python -m tests.tools.bench_search STORE [none|small]

It works on a copy, with an empty cache. Under `small`, the first 500 rows are embedded and their vectors repeated
over the rest, which costs a search the same and saves the minutes that embedding them all would take.
"""

import os
import shutil
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from rules.base.settings import Settings
from rules.recall.breaking import broken_checks
from rules.recall.checks import pin_check, suggested_fact
from rules.search.index import index_of
from rules.search.searching import prepare_search, search
from rules.workspace import Workspace
from store.base.progress import Progress
from store.db.store import Store
from store.ledger.changes import Delete, Edit
from tests.support import NOOR, decide

QUERIES = [
    *("s", "sw", "swim", "the", "alergy to penicilin", "tag:health doctor", "work habits health family March 2026"),
    "When does she take Tomé to his swimming lesson on Saturday morning?",
    "what medication does her mother take every day and at what dose",
    "which car does she drive?",
]


def timed(work, *arguments, **options):
    start = time.process_time()
    work(*arguments, **options)
    return 1000 * (time.process_time() - start)


def repeat_vectors(workspace):
    def fill(corpus):
        slots = corpus.unembedded().tolist()
        passages = [each.passage for each in corpus.documents(slots[:500]).values()]
        vectors = workspace.context.models.embed(passages)
        for start in range(0, len(slots), 500):
            corpus.put_vectors(part := slots[start : start + 500], vectors[: len(part)])

    index_of(workspace, "rows").using(fill, Progress())


def measure(path, settings):
    with Workspace(Store(path), settings) as workspace:
        print(f"first index of words: {timed(prepare_search, workspace, within=['rows'], embed=0):,.0f} ms")
        if workspace.context.models.tier != "none":
            repeat_vectors(workspace)
    with Workspace(Store(path), settings) as workspace:
        print(f"reopening: {timed(prepare_search, workspace, within=['rows']):,.0f} ms")
        times = [timed(search, workspace, query) for query in QUERIES]
        print(f"one search: median {median(times):.0f} ms, slowest {max(times):.0f} ms")
        row = workspace.rows()[0]
        decide(workspace, Edit(row.id, {row.table.title_column: "Plays the theremin"}))
        print(f"first search after an edit: {timed(search, workspace, 'theremin'):.0f} ms")
        changes = workspace.plan([Delete(row.id)]).rows
        print(f"preview without checks: {timed(broken_checks, workspace, changes):.0f} ms")
        for query in QUERIES:
            pin_check(workspace, query, [suggested_fact(search(workspace, query).hits[0])], NOOR)
        print(f"preview with {len(QUERIES)} checks: {timed(broken_checks, workspace, changes):.0f} ms")
        sizes = [each.stat().st_size for each in workspace.context.cache.file("cache.db").parent.glob("search-*")]
        print(f"index: {sum(sizes) >> 20} MiB")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ.setdefault("HF_HOME", str(Path.home() / ".cache/huggingface"))
        os.environ["XDG_CACHE_HOME"] = folder
        measure(Path(shutil.copy(sys.argv[1], folder)), Settings(models=(*sys.argv[2:], "small")[0]))
