"""The documents of an index as arrays by slot, so that a query is scored without walking them."""

from bisect import bisect_left
from collections import Counter, OrderedDict, defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from store.base.progress import Progress
from store.search.index_file import Document, IndexFile, Outline

Floats = NDArray[np.float32]
Slots = NDArray[np.intp]
Flags = NDArray[np.bool_]
_COLUMNS = np.dtype(
    [(name, np.int64) for name in ("source", "position", "length", "day", "facets")]
    + [(name, np.bool_) for name in ("alive", "embeddable", "embedded")],
    align=True,
)
# The parts of a unit vector of a few hundred dimensions lie well within ±0.4, so a byte each is enough.
_SCALE = 320
_ROWS_PER_PRODUCT = 1024
_KEPT_POSTINGS = 4_000_000
_KEPT_SIMILARITIES = 8_000_000


def quantised(vectors: Floats) -> NDArray[np.int8]:
    return np.clip(np.rint(vectors * _SCALE), -127, 127).astype(np.int8)


class Corpus:
    """For one thread at a time. A slot that is freed is used again."""

    def __init__(self, file: IndexFile, progress: Progress) -> None:
        self.file = file
        self.slots: NDArray[Any] = np.zeros(0, _COLUMNS)
        # The codes in `slots` of each source, and of each distinct set of facets.
        self.sources: dict[str, int] = {}
        self.facets: dict[str, int] = {}
        self.model: str | None = None
        self._vectors = np.zeros((0, 0), np.int8)
        # Slots in the order in which they got a vector, so that a kept similarity can catch up.
        self._embedded: list[int] = []
        self._similarities: OrderedDict[bytes, tuple[Floats, int]] = OrderedDict()
        self._postings: dict[str, tuple[Slots, Floats]] = {}
        self._postings_size = 0
        self._words: list[str] | None = None
        self._written_words: set[str] = set()
        for page in file.outlines():
            progress.step("Opening the search index")
            self._place(page)

    def replace(self, stamps: Mapping[str, str | None], documents: Sequence[Document], words: set[str]) -> None:
        """Put `documents` in the place of all that the sources in `stamps` had."""
        old = self.file.documents(self.file.slots_of(stamps))
        taken = self.slots["alive"].copy()
        taken[list(old)] = False
        free = np.flatnonzero(~np.concatenate([taken, np.zeros(len(documents), bool)]))[: len(documents)]
        added = dict(zip(free.tolist(), documents, strict=True))
        new_words = words - self._written_words
        self.file.write(stamps, old, added, new_words)
        self._written_words |= new_words
        if self._words is not None:
            self._words = _with(self._words, new_words)
        self.slots[list(old)] = 0
        self._place([each.outline(slot) for slot, each in added.items()])
        for document in (*old.values(), *documents) if self._postings else ():
            for term in document.terms:
                self._postings.pop(term, None)

    def words(self) -> list[str]:
        if self._words is None:
            self._words = sorted(self.file.words())
        return self._words

    def documents(self, slots: Collection[int]) -> dict[int, Document]:
        return self.file.documents(slots)

    def postings(self, term: str) -> tuple[Slots, Floats]:
        """The slots that hold a term, and how often each does."""
        if term not in self._postings:
            if self._postings_size > _KEPT_POSTINGS:
                self._postings, self._postings_size = {}, 0
            slots, counts = np.unique(np.fromstring(self.file.occurrences(term), np.intp, sep=","), return_counts=True)
            known = slots < len(self.slots)
            self._postings[term] = slots[known], counts[known].astype(np.float32)
            self._postings_size += len(slots) + 20
        return self._postings[term]

    def use_model(self, model: str, progress: Progress) -> None:
        if self.model != model:
            self.file.use_model(model)
            self.slots["embedded"] = False
            self._vectors, self._embedded, self._similarities = np.zeros((0, 0), np.int8), [], OrderedDict()
            for page in self.file.vectors():
                progress.step("Opening the search index")
                joined = np.frombuffer(b"".join(vector for _, vector in page), np.int8)
                self._keep([slot for slot, _ in page], joined.reshape(len(page), -1))
            self.model = model

    def unembedded(self) -> Slots:
        return np.flatnonzero(self.slots["embeddable"] & ~self.slots["embedded"])

    def put_vectors(self, slots: list[int], vectors: Floats) -> None:
        small = quantised(vectors)
        self.file.put_vectors(zip(slots, (vector.tobytes() for vector in small), strict=True))
        self._keep(slots, small)

    def similarity(self, vector: Floats) -> Floats:
        """The cosine to each slot. It means nothing for a slot that is not embedded."""
        key, scaled = vector.tobytes(), vector / np.float32(_SCALE)
        cosines = np.zeros(len(self.slots), np.float32)
        kept, seen = self._similarities.pop(key, (None, 0))
        if kept is None or len(self._embedded) - seen > _ROWS_PER_PRODUCT:
            used = self._vectors[: np.flatnonzero(self.slots["embedded"]).max(initial=-1) + 1]
            for start in range(0, len(used), _ROWS_PER_PRODUCT):
                part = used[start : start + _ROWS_PER_PRODUCT]
                cosines[start : start + len(part)] = _products(part, scaled)
        else:
            cosines[: len(kept)] = kept
            if fresh := self._embedded[seen:]:
                cosines[fresh] = _products(self._vectors[fresh], scaled)
        self._similarities[key] = cosines, len(self._embedded)
        while len(self._similarities) > min(500, _KEPT_SIMILARITIES // max(1, len(cosines))):
            self._similarities.popitem(last=False)
        return cosines

    def _keep(self, slots: list[int], vectors: NDArray[np.int8]) -> None:
        if len(self._vectors) < len(self.slots):
            grown = np.zeros((len(self.slots), vectors.shape[1]), np.int8)
            if self._vectors.size:
                grown[: len(self._vectors)] = self._vectors
            self._vectors = grown
        self._vectors[slots] = vectors
        self.slots["embedded"][slots] = True
        self._embedded += slots

    def _place(self, outlines: Sequence[Outline]) -> None:
        needed = max((each.slot for each in outlines), default=-1) + 1
        if needed > len(self.slots):
            self.slots = np.concatenate([self.slots, np.zeros(needed + needed // 8 - len(self.slots), _COLUMNS)])
        sources, facets = self.sources, self.facets
        lines = [
            (
                sources.setdefault(each.source, len(sources)),
                each.position,
                each.length,
                each.day,
                facets.setdefault(each.facets, len(facets)),
                True,
                each.embeddable,
                False,
            )
            for each in outlines
        ]
        self.slots[[each.slot for each in outlines]] = np.array(lines, _COLUMNS)


class Supposed(Corpus):
    """A corpus as it would be if some rows were other than they are. Nothing is written."""

    def __init__(
        self,
        real: Corpus,
        sources: Collection[str],
        documents: Sequence[Document],
        vectors: Mapping[str, Floats],
        words: set[str],
    ) -> None:
        """A document whose source is not in `vectors` keeps the vector that the source has now."""
        vars(self).update(vars(real))
        self._real, self._words = real, _with(real.words(), words)
        self.slots, self.sources, self.facets = real.slots.copy(), dict(real.sources), dict(real.facets)
        old = real.file.slots_of(sources)
        embedded = {int(real.slots["source"][slot]): slot for slot in old if real.slots["embedded"][slot]}
        self.slots[old] = 0
        self._added = dict(enumerate(documents, len(real.slots)))
        self._place([each.outline(slot) for slot, each in self._added.items()])
        fresh = {slot: vectors[each.source] for slot, each in self._added.items() if each.source in vectors}
        self._fresh, self._fresh_vectors = list(fresh), quantised(np.array(list(fresh.values()), np.float32))
        self._inherited = {
            slot: embedded[code]
            for slot, each in self._added.items()
            if each.passage and (code := self.sources[each.source]) in embedded
        }
        self.slots["embedded"][[*self._fresh, *self._inherited]] = True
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

    def similarity(self, vector: Floats) -> Floats:
        real = self._real.similarity(vector)
        cosines = np.concatenate([real, np.zeros(len(self.slots) - len(real), np.float32)])
        cosines[list(self._inherited)] = real[list(self._inherited.values())]
        if self._fresh:
            cosines[self._fresh] = _products(self._fresh_vectors, vector / np.float32(_SCALE))
        return cosines


def _with(ordered: list[str], words: set[str]) -> list[str]:
    new = [word for word in words if ordered[(place := bisect_left(ordered, word)) : place + 1] != [word]]
    return sorted([*ordered, *new]) if new else ordered


def _products(vectors: NDArray[np.int8], query: Floats) -> Floats:
    # Not a matrix product: BLAS would start threads, which costs more than it saves while the cores are busy.
    return np.asarray(np.einsum("ij,j->i", vectors.astype(np.float32), query), np.float32)
