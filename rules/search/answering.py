"""One query on one corpus: its hits and its counts."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import date

import numpy as np

from rules.search.corpus import Corpus, Flags, Floats, Slots
from rules.search.filters import Facets, Filters, decoded, typed_filters
from rules.search.index import SearchIndex
from rules.search.query import LONGEST_QUERY, Wanted, wanted_words
from rules.search.ranking import Ranked, best_first, reranked, score_all
from rules.search.results import Hit
from rules.search.sources import row_text, turn_of
from rules.search.terms import matching_spans, words_of
from store.base.progress import Progress
from store.conversations.imported import storable
from store.model.lens import Lens
from store.model.provenance import Label, Provenance
from store.model.rows import Row

_LONGEST_MARKED = 5000
# The start of a word has no meaning to compare.
_SHORTEST_EMBEDDED = 3


@dataclass(frozen=True)
class Question:
    text: str
    filters: Filters
    vector: Floats | None

    @classmethod
    def of(cls, query: str, filters: Filters, index: SearchIndex, progress: Progress) -> "Question":
        text, typed = typed_filters(storable(query[:LONGEST_QUERY]))
        has_meaning = len("".join(words_of(text))) >= _SHORTEST_EMBEDDED
        vectors = index.vectors([text.strip()], progress) if has_meaning else None
        return cls(text, filters.joined(typed), None if vectors is None else vectors[0])


@dataclass(frozen=True)
class Answer:
    ranked: list[Ranked]
    matching: Slots
    wanted: list[Wanted]

    def hits(self, rows: Mapping[int, Row], lens: Lens, model: str) -> list[Hit]:
        terms = {term for word in self.wanted for term in word.terms}
        hits = (make_hit(each, terms, rows, lens, model) for each in self.ranked)
        return [hit for hit in hits if hit]


def answer(corpus: Corpus, question: Question, limit: int) -> Answer:
    """With nothing typed, all that the filters admit matches, newest first."""
    admitted = _admitted(corpus, question.filters)
    if not question.text.strip():
        matching = np.flatnonzero(admitted)
        slots = best_first(corpus, matching, corpus.slots["day"].astype(np.float32), limit).tolist() if limit else []
        documents = corpus.documents(slots)
        return Answer([Ranked(0.0, documents[slot], False) for slot in slots], matching, [])
    wanted = wanted_words(question.text, corpus)
    scores = score_all(corpus, wanted, question.vector)
    matching = np.flatnonzero(scores.matches & admitted)
    return Answer(reranked(corpus, wanted, scores, matching, limit), matching, wanted)


def counts_of(corpus: Corpus, matching: Slots) -> dict[str, dict[str, int]]:
    """Commonest first, and months newest first. What has no value under a name is not counted there."""
    counters: list[Counter[str]] = [Counter() for _ in Facets._fields]
    by_code = np.bincount(corpus.slots["facets"][matching], minlength=len(corpus.facets)).tolist()
    for facets, count in zip(corpus.facets, by_code, strict=True):
        for counter, values in zip(counters, decoded(facets), strict=True) if count else ():
            for value in values:
                counter[value] += count
    counts = {
        name: dict(sorted(counter.items(), key=lambda each: (-each[1], each[0])))
        for name, counter in zip(Facets._fields, counters, strict=True)
    }
    days = corpus.slots["day"][matching]
    months = (np.datetime64("0001-01-01") + (days[days > 0] - 1).astype("timedelta64[D]")).astype("datetime64[M]")
    named, sizes = np.unique(months, return_counts=True)
    return counts | {"date": dict(zip(np.datetime_as_string(named).tolist()[::-1], sizes.tolist()[::-1], strict=True))}


def _admitted(corpus: Corpus, filters: Filters) -> Flags:
    admitted: Flags = corpus.slots["alive"].copy()
    if corpus.facets and any((filters.tables, filters.tags, filters.provenance, filters.actors)):
        admitted &= np.array([filters.admits(decoded(each)) for each in corpus.facets])[corpus.slots["facets"]]
    if filters.since or filters.until:
        days = corpus.slots["day"]
        admitted &= (days >= (filters.since or date.min).toordinal()) & (
            days <= (filters.until or date.max).toordinal()
        )
    return admitted


def make_hit(ranked: Ranked, terms: Collection[str], rows: Mapping[int, Row], lens: Lens, model: str) -> Hit | None:
    """None for a row that has gone, or left the scope, while the index was being built."""
    document, row, turn = ranked.document, None, None
    quotes: tuple[str, ...] = ()
    if document.turn:
        turn, provenance = turn_of(document)
        text = turn.text
    elif (row := rows.get(document.position)) and lens.sees(row.scope):
        text, quotes = row_text(row, lens), tuple(map(lens.text, row.quotes))
        provenance = row.provenance(row.table.title_column)
    else:
        return None
    spans = matching_spans(text[:_LONGEST_MARKED], terms)
    words = [text[start:end] for start, end in spans]
    lacking, shown = set(terms).difference(document.head.split()), None
    for quote in quotes[:20] if lacking else ():
        if found := matching_spans(quote[:_LONGEST_MARKED], lacking):
            words, shown = [*words, *(quote[start:end] for start, end in found)], quote
            break
    ranked_by = (
        Provenance(Label.ML_INFERRED, model=model, confidence=ranked.score)
        if ranked.by_meaning
        else Provenance(Label.DERIVED, derived_from="matching words")
    )
    day = date.fromordinal(document.day) if document.day else None
    matched = tuple(dict.fromkeys(words))
    return Hit(row, turn, text, ranked.score, provenance, ranked_by, day, matched, tuple(spans), quotes, shown)
