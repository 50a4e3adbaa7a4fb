"""Running checks on the rows as they would be after a change."""

from collections import ChainMap
from collections.abc import Mapping, Sequence

from rules.recall.checks import texts_of
from rules.recall.facts import missing_facts
from rules.search.answering import Question, answer
from rules.search.corpus import Corpus, Floats, Supposed
from rules.search.filters import Filters
from rules.search.index import SearchIndex, index_of
from rules.search.searching import WORTH_WAITING_FOR, prepare_search
from rules.search.sources import RowSource
from rules.workspace import Workspace
from store.base.progress import Progress
from store.model.rows import Row, RowChange
from store.search.checks import Check
from store.search.index_file import Document

_MOST_EMBEDDED = 500


def losses(
    workspace: Workspace, checks: Sequence[Check], changes: Sequence[RowChange], progress: Progress
) -> list[tuple[Check, list[str]]]:
    """Each check that passes now and would not afterwards, with the facts that it would lose."""
    prepare_search(workspace, progress, within=["rows"], embed=WORTH_WAITING_FOR)
    index = index_of(workspace, "rows")
    source, lens = index.source, index.source.lens
    assert isinstance(source, RowSource)
    after = {change.row.id: change.after for change in changes}
    readings = [source.reading(row) for row in progress.track(after.values(), "Trying recall checks")]
    documents = [document for reading in readings for document in reading.documents]
    words = set().union(*(reading.words for reading in readings))
    vectors = _new_vectors(index, documents, progress)
    questions = [Question.of(check.question, Filters(), index, progress) for check in checks]
    rows = workspace.store.memory.rows
    new_rows = ChainMap({row_id: row for row_id, row in after.items() if row}, rows)  # type: ignore[arg-type]

    def missing(corpus: Corpus, held: Mapping[int, Row], check: Check, question: Question) -> list[str]:
        return missing_facts(check.facts, texts_of(answer(corpus, question, check.top).hits(held, lens, "")))

    def compare(corpus: Corpus) -> list[tuple[Check, list[str]]]:
        supposed, lost = Supposed(corpus, list(map(str, after)), documents, vectors, words), []
        for done, (check, question) in enumerate(zip(checks, questions, strict=True)):
            progress.step("Trying recall checks", done, len(checks))
            if (facts := missing(supposed, new_rows, check, question)) and not missing(corpus, rows, check, question):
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
