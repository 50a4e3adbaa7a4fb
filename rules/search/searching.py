"""Searching a workspace. Both functions are for a worker thread, and any number may run at once."""

import sys
from collections.abc import Sequence

from rules.search.answering import Question, answer, counts_of
from rules.search.corpus import Corpus
from rules.search.filters import Filters
from rules.search.index import Within, index_of
from rules.search.results import Hit, Results
from rules.workspace import Workspace
from store.base.progress import Progress

__all__ = ["Filters", "Hit", "Results", "Within", "prepare_search", "search"]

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
    progress: Progress | None = None,
) -> Results:
    """The best hits for whatever was typed, with counts over all that match.

    It never waits for a model or for `prepare_search`, but answers from what is there and says so in
    `Results.notes`. If nothing else is indexing the words, it does that first.
    """
    progress, index, models = progress or Progress(), index_of(workspace, within), workspace.context.models
    question, lens = Question.of(query, filters, index, progress), index.source.lens

    def work(corpus: Corpus) -> Results:
        found = answer(corpus, question, max(0, limit))
        wants_vectors = models.tier != "none" or not models.is_loaded
        return Results(
            query,
            within,
            found.hits(workspace.store.memory.rows, lens, models.embedding_name),
            len(found.matching),
            counts_of(corpus, found.matching),
            {each.word: each.corrected for each in found.wanted if each.corrected},
            None if question.vector is None else models.embedding_name,
            index.unread,
            len(corpus.unembedded()) if wants_vectors else 0,
            str(lens.scope) if lens.restricted else None,
        )

    return index.using(work, progress, wait=False, embed=_EMBEDDED_IN_PASSING)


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
