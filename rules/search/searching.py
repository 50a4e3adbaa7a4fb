"""Searching a workspace. The functions are for a worker thread, and any number may run at once."""

import sys
from collections.abc import Collection, Sequence
from dataclasses import replace

from rules.base.finding import Finding
from rules.search.corpus import Corpus
from rules.search.filters import Filters, counts_of
from rules.search.index import Within, index_of
from rules.search.query import Query
from rules.search.ranking import rank
from rules.search.results import Results, hits_of
from rules.workspace import Workspace
from store.base.progress import Progress

# So many documents are embedded within a search, which keeps up with edits.
_EMBEDDED_IN_PASSING = 16
# So many are embedded before a command or a check goes on: some seconds' work.
WORTH_WAITING_FOR = 3000


def search(
    workspace: Workspace,
    query: str,
    *,
    within: Within = "rows",
    filters: Filters = Filters(),  # noqa: B008 (it is frozen)
    limit: int = 20,
    judge: bool = False,
    progress: Progress | None = None,
) -> Results:
    """The best hits for whatever was typed, with counts over all that match.

    It never waits for a model or for `prepare_search`, but answers from what is there and says so in
    `Results.notes`. If nothing else is indexing the words, it does that first. A hit's disputes are those that
    the audit has found so far; with `judge`, after `prepare_judging`, the hits are checked now.
    """
    progress, index, models = progress or Progress(), index_of(workspace, within), workspace.context.models
    asked, lens = Query.of(query, filters, index, progress), index.source.lens

    def work(corpus: Corpus) -> Results:
        found, model = rank(corpus, asked, max(0, limit)), models.multilingual_name or models.embedding_name
        wants_vectors = models.tier != "none" or not models.is_loaded
        return Results(
            query,
            within,
            hits_of(found, workspace.store.memory.rows, lens, model),
            len(found.matching),
            counts_of(corpus, found.matching),
            {each.word: each.corrected for each in found.wanted if each.corrected},
            None if asked.vector is None else model,
            index.unread,
            len(corpus.unembedded()) if wants_vectors else 0,
            str(lens.scope) if lens.restricted else None,
        )

    results = index.using(work, progress, wait=False, embed=_EMBEDDED_IN_PASSING)
    found = disputes(workspace, [hit.row.id for hit in results.hits if hit.row], progress if judge else None)
    return replace(results, hits=[replace(hit, disputes=found[hit.row.id]) if hit.row else hit for hit in results.hits])


def disputes(workspace: Workspace, ids: Collection[int], judging: Progress | None) -> dict[int, tuple[Finding, ...]]:
    """Each row's open findings about its truth. With `judging`, rows that the audit has not reached are checked."""
    if judging and ids:
        workspace.audit.check_first(ids, judging)
    found = workspace.findings.of_rows(ids)
    return {row_id: tuple(each for each in found.get(row_id, ()) if each.disputes_row) for row_id in ids}


def prepare_judging(workspace: Workspace, progress: Progress) -> None:
    """Rules that compare rows must have seen them all, which is worth the wait only in a small store."""
    workspace.context.models.load(progress)
    if workspace.store.memory.count() <= WORTH_WAITING_FOR:
        workspace.audit.get_ready(progress)


def prepare_search(
    workspace: Workspace,
    progress: Progress | None = None,
    *,
    within: Sequence[Within] = ("rows", "turns"),
    embed: int = sys.maxsize,
) -> None:
    """Build the indexes or catch them up: words first, then vectors, unless more than `embed` are lacking.

    What was done before a cancellation is kept, also for the next run of the program.
    """
    progress = progress or Progress()
    for kind in within:
        index_of(workspace, kind).using(Corpus.words, progress)
    workspace.context.models.load(progress, entailment=False)
    for kind in within:
        index_of(workspace, kind).using(Corpus.words, progress, embed=embed)
