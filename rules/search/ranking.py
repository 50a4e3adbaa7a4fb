"""Scoring documents by their words and their meaning, and then the best ones more closely."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from rules.search.corpus import Corpus, Flags, Floats, Slots
from rules.search.filters import admitted_by
from rules.search.query import Query, Wanted, wanted_words
from store.search.index_file import Document

# BM25's usual constants.
_SATURATION = 1.2
_LENGTH_WEIGHT = 0.75
# The shares of a score: meaning against words, and the closer look against both.
_MEANING = 0.6
_IN_HEAD = 0.1
_TOGETHER = 0.1
# Below this cosine, a document that shares no word with the query is no hit.
_RELATED = 0.3
_NOISE_WEIGHT = 0.5
_POOL = 60
# In a large index, only so many of the best by words, and of the nearest by meaning, are scored in full.
_CANDIDATES = 1500
_NEAR = 3
_MOST_TERMS_READ = 2000


class Ranked(NamedTuple):
    score: float
    document: Document
    by_meaning: bool


class Ranking(NamedTuple):
    ranked: list[Ranked]
    matching: Slots
    wanted: list[Wanted]


@dataclass(frozen=True)
class Scores:
    """By slot."""

    fused: Floats
    matches: Flags
    by_meaning: Flags
    # How rare each word of the query is.
    rarity: list[float]


def rank(corpus: Corpus, query: Query, limit: int) -> Ranking:
    """With nothing typed, all that the filters admit matches, newest first."""
    admitted = admitted_by(query.filters, corpus)
    if not query.text.strip():
        matching = np.flatnonzero(admitted)
        slots = _best_first(corpus, matching, corpus.slots["day"].astype(np.float32), limit).tolist() if limit else []
        documents = corpus.documents(slots)
        return Ranking([Ranked(0.0, documents[slot], False) for slot in slots], matching, [])
    wanted = wanted_words(query.text, corpus)
    scores = score(corpus, wanted, query.vector, admitted, max(limit, _CANDIDATES))
    matching = np.flatnonzero(scores.matches & admitted)
    return Ranking(_reranked(corpus, wanted, scores, matching, limit), matching, wanted)


def score(corpus: Corpus, wanted: Sequence[Wanted], vector: Floats | None, admitted: Flags, candidates: int) -> Scores:
    """A document that is no candidate scores nothing, but still matches by its words."""
    words, rarity = _bm25(corpus, wanted)
    matches = words > 0
    slots = np.flatnonzero(corpus.slots["alive"])
    if len(slots) > 2 * candidates:
        slots = _best_first(corpus, np.flatnonzero(matches & admitted), words, candidates)
        slots = slots if vector is None else np.union1d(slots, corpus.nearest(vector, admitted, candidates))
    fused = words[slots] / (words.max(initial=0) or 1)
    by_meaning = corpus.slots["embedded"] & (vector is not None)
    if vector is not None and (embedded := by_meaning[slots]).any():
        cosines = corpus.cosines(slots[embedded], vector)
        matches[slots[embedded]] |= cosines >= _RELATED
        # A document that has no vector yet is taken to be as near as its words suggest.
        typical, best = cosines.mean(), cosines.max()
        meaning = typical + (best - typical) * fused
        meaning[embedded] = cosines
        fused = (1 - _MEANING) * fused + _MEANING * meaning.clip(0, 1) / max(best, 2 * _RELATED)
    by_slot = np.zeros_like(words)
    by_slot[slots] = np.where(corpus.slots["embeddable"][slots], fused, fused * _NOISE_WEIGHT)
    return Scores(by_slot, matches & corpus.slots["alive"], by_meaning, rarity)


def _best_first(corpus: Corpus, among: Slots, keys: Floats, count: int) -> Slots:
    """Equals stay in the order of the store, whatever slots they happen to have."""
    if len(among) > count:
        among = among[keys[among] >= np.partition(keys[among], -count)[-count]]
    return among[np.lexsort((corpus.slots["position"][among], -keys[among]))[:count]]


def _reranked(corpus: Corpus, wanted: Sequence[Wanted], scores: Scores, among: Slots, limit: int) -> list[Ranked]:
    """Only the first `_POOL` can gain, so a longer list starts as the shorter one does."""
    slots = _best_first(corpus, among, scores.fused, max(limit, _POOL)).tolist()
    documents = corpus.documents(slots)
    ranked = []
    for place, slot in enumerate(slots):
        gain = _closer_look(documents[slot], wanted, scores.rarity) if place < _POOL else 0.0
        total = (float(scores.fused[slot]) + gain) / (1 + _IN_HEAD + _TOGETHER)
        ranked.append(Ranked(round(total, 4), documents[slot], bool(scores.by_meaning[slot])))
    ranked.sort(key=lambda each: (-each.score, each.document.position, each.document.source))
    return ranked[:limit]


def _bm25(corpus: Corpus, wanted: Sequence[Wanted]) -> tuple[Floats, list[float]]:
    count, lengths = int(np.count_nonzero(corpus.slots["alive"])), corpus.slots["length"]
    per_length = _LENGTH_WEIGHT * count / max(1, int(lengths.sum()))
    total, rarity = np.zeros(len(lengths), np.float32), []
    for word in wanted:
        best = np.zeros_like(total)
        for term, weight in word.terms.items():
            slots, times = corpus.postings(term)
            damping = _SATURATION * (1 - _LENGTH_WEIGHT + per_length * lengths[slots].astype(np.float32))
            best[slots] = np.maximum(best[slots], weight * times / (times + damping))
        # One rarity for all that may stand for the word, or an odd completion would outrank the word itself.
        holding = int(np.count_nonzero(best > 0))
        rarity.append(math.log(1 + (count - holding + 0.5) / (holding + 0.5)) if holding else 0.0)
        total += np.float32(rarity[-1]) * best
    return total, rarity


def _closer_look(document: Document, wanted: Sequence[Wanted], rarity: list[float]) -> float:
    """How much of the query is in the text itself and not only its quotes, and how much stands together."""
    if not (whole := sum(rarity)):
        return 0.0
    head = set(document.head.split())
    in_head = sum(
        weight * max((share for term, share in word.terms.items() if term in head), default=0)
        for word, weight in zip(wanted, rarity, strict=True)
    )
    word_of = {term: number for number, word in enumerate(wanted) for term in word.terms}
    found = [(place, word_of[term]) for place, term in enumerate(document.terms[:_MOST_TERMS_READ]) if term in word_of]
    pairs = [(one, other) for (here, one), (there, other) in pairwise(found) if there - here <= _NEAR and one != other]
    together = sum(rarity[number] for number in {number for pair in pairs for number in pair})
    return (_IN_HEAD * in_head + _TOGETHER * together) / whole
