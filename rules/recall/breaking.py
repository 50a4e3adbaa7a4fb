"""Which recall checks a change would break, found without writing anything to the store or the index."""

from collections import ChainMap, Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from rules.recall.checks import stored_checks, texts_of
from rules.recall.facts import missing_facts
from rules.search.corpus import Corpus, Flags, Floats, Slots, quantised, with_words
from rules.search.filters import Filters
from rules.search.index import SearchIndex, index_of
from rules.search.query import Query
from rules.search.ranking import rank
from rules.search.results import hits_of
from rules.search.searching import WORTH_WAITING_FOR, prepare_search
from rules.search.sources import Indexed, RowSource
from rules.workspace import Workspace
from store.base.progress import Progress
from store.base.wording import excerpt, listed
from store.model.rows import Row, RowChange
from store.search.checks import Check
from store.search.index_file import Document

_MOST_EMBEDDED = 500
_LABEL = "Trying recall checks"


def broken_checks(workspace: Workspace, changes: Sequence[RowChange], progress: Progress | None = None) -> list[str]:
    """A sentence for each check that passes now and would fail after the changes. Secrets in it are masked."""
    # A check on turns cannot be broken by rows.
    checks = [check for check in stored_checks(workspace) if check.within == "rows"] if changes else []
    return [
        f"Recall check {excerpt(check.question, 80)} would no longer find {listed(map(excerpt, missing), 3)}."
        for check, missing in (_losses(workspace, checks, changes, progress or Progress()) if checks else ())
    ]


def _losses(
    workspace: Workspace, checks: Sequence[Check], changes: Sequence[RowChange], progress: Progress
) -> list[tuple[Check, list[str]]]:
    prepare_search(workspace, progress, within=["rows"], embed=WORTH_WAITING_FOR)
    index = index_of(workspace, "rows")
    source, lens = index.source, index.source.lens
    assert isinstance(source, RowSource)
    after = {change.row.id: change.after for change in changes}
    changed = {str(row_id): source.indexed(row) for row_id, row in progress.track(after.items(), _LABEL)}
    vectors = _new_vectors(index, [each for row in changed.values() for each in row.documents], progress)
    queries = [Query.of(check.question, Filters(), index, progress) for check in checks]
    rows = workspace.store.memory.rows
    new_rows = ChainMap({row_id: row for row_id, row in after.items() if row}, rows)  # type: ignore[arg-type]

    def missing(corpus: Corpus, held: Mapping[int, Row], check: Check, query: Query) -> list[str]:
        return missing_facts(check.facts, texts_of(hits_of(rank(corpus, query, check.top), held, lens, "")))

    def compare(corpus: Corpus) -> list[tuple[Check, list[str]]]:
        preview, lost = _PreviewCorpus(corpus, changed, vectors), []
        for done, (check, query) in enumerate(zip(checks, queries, strict=True)):
            progress.step(_LABEL, done, len(checks))
            if (facts := missing(preview, new_rows, check, query)) and not missing(corpus, rows, check, query):
                lost.append((check, facts))
        return lost

    return index.using(compare, progress)


def _new_vectors(index: SearchIndex, documents: list[Document], progress: Progress) -> dict[str, Floats]:
    """For the documents whose text would change. Past what is worth a preview's wait, the old vectors stand in."""

    def passages(corpus: Corpus) -> dict[str, str]:
        held = corpus.documents(corpus.file.slots_of([each.source for each in documents]))
        return {each.source: each.passage for each in held.values()}

    old = index.using(passages, progress)
    changed = [each for each in documents if each.passage not in ("", old.get(each.source))][:_MOST_EMBEDDED]
    vectors = index.vectors([each.passage for each in changed], progress)
    return {} if vectors is None else {each.source: vector for each, vector in zip(changed, vectors, strict=True)}


class _PreviewCorpus(Corpus):
    """The corpus as it would be after the change. The changed rows get slots after all the real ones."""

    def __init__(self, real: Corpus, changed: Mapping[str, Indexed], vectors: Mapping[str, Floats]) -> None:
        """A document whose source is not in `vectors` keeps the vector that the source has now."""
        vars(self).update(vars(real))
        self._real, self._size = real, len(real.slots["alive"])
        self._words = with_words(real.words(), set().union(*(each.words for each in changed.values())))
        self.slots, self.facets = {name: each.copy() for name, each in real.slots.items()}, dict(real.facets)
        old = real.documents(real.file.slots_of(changed))
        known = {
            each.source: real.vectors(np.array(slot)) for slot, each in old.items() if real.slots["embedded"][slot]
        }
        known |= {source: quantised(vector) for source, vector in vectors.items()}
        self._added = dict(enumerate((each for row in changed.values() for each in row.documents), self._size))
        self._added_vectors = {
            slot: known[d.source] for slot, d in self._added.items() if d.passage and d.source in known
        }
        self._clear(list(old))
        self._place([each.outline(slot) for slot, each in self._added.items()])
        self.slots["embedded"][list(self._added_vectors)] = True
        self._added_postings: defaultdict[str, dict[int, int]] = defaultdict(dict)
        for slot, document in self._added.items():
            for term, count in Counter(document.terms).items():
                self._added_postings[term][slot] = count

    def documents(self, slots: Collection[int]) -> dict[int, Document]:
        return self._real.documents(slots) | {slot: self._added[slot] for slot in slots if slot in self._added}

    def postings(self, term: str) -> tuple[Slots, Floats]:
        slots, counts = self._real.postings(term)
        alive, added = self.slots["alive"][slots], self._added_postings.get(term, {})
        return (
            np.concatenate([slots[alive], np.fromiter(added, np.intp)]),
            np.concatenate([counts[alive], np.fromiter(added.values(), np.float32)]),
        )

    def vectors(self, slots: Slots) -> NDArray[np.int8]:
        """`slots` is in order, so the added ones come last."""
        real, added = np.split(slots, [slots.searchsorted(self._size)])
        kept = [self._real.vectors(real)] if len(real) else []
        return np.vstack([*kept, *(self._added_vectors[slot] for slot in added.tolist())])

    def nearest(self, vector: Floats, among: Flags, count: int) -> Slots:
        added = np.fromiter((slot for slot in self._added_vectors if among[slot]), np.intp)
        return np.concatenate([self._real.nearest(vector, among[: self._size], count), added])
