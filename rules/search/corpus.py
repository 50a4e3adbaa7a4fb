"""The documents of an index as arrays by slot, so that a query is scored without reading them."""

from bisect import bisect_left
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from store.base.progress import Progress
from store.search.index_file import Document, IndexFile, Outline

Floats = NDArray[np.float32]
Slots = NDArray[np.intp]
Flags = NDArray[np.bool_]
_COLUMNS = {"position": np.int64, "length": np.int32, "day": np.int32, "facets": np.int32} | dict.fromkeys(
    ("alive", "embeddable", "embedded"), np.bool_
)
# The parts of a unit vector of a few hundred dimensions lie well within ±0.4, so a byte each is enough.
_SCALE = 320
_KEPT_POSTINGS = 4_000_000


class Corpus:
    """For one thread at a time. A slot that is freed is used again."""

    def __init__(self, file: IndexFile, progress: Progress) -> None:
        self.file = file
        self.slots: dict[str, NDArray[Any]] = {name: np.zeros(0, kind) for name, kind in _COLUMNS.items()}
        # The code in `slots` of each distinct set of facets.
        self.facets: dict[str, int] = {}
        self.model: str | None = None
        self._vectors = np.zeros((0, 0), np.int8)
        # The sign of each part of each vector, 64 to a number, with a column for each slot.
        self._signs = np.zeros((0, 0), np.uint64)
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
            self._words = with_words(self._words, new_words)
        self._clear(list(old))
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
            known = slots < len(self.slots["alive"])
            self._postings[term] = slots[known], counts[known].astype(np.float32)
            self._postings_size += len(slots) + 20
        return self._postings[term]

    def use_model(self, model: str, progress: Progress) -> None:
        if self.model != model:
            self.file.use_model(model)
            self.slots["embedded"][:] = False
            self._vectors = np.zeros((0, 0), np.int8)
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

    def vectors(self, slots: Slots) -> NDArray[np.int8]:
        """Of embedded slots."""
        return self._vectors[slots]

    def cosines(self, slots: Slots, vector: Floats) -> Floats:
        # Not a matrix product: BLAS would start threads, which costs more than it saves while the cores are busy.
        products = np.einsum("ij,j->i", self.vectors(slots).astype(np.float32), vector / np.float32(_SCALE))
        return np.asarray(products, np.float32)

    def nearest(self, vector: Floats, among: Flags, count: int) -> Slots:
        """Roughly: those whose vectors agree with it in the most signs. That is 30 times less to read."""
        slots = np.flatnonzero(among & self.slots["embedded"])
        if len(slots) <= count:
            return slots
        distances = np.zeros(self._signs.shape[1], np.uint16)
        for signs, wanted in zip(self._signs, _signs_of(vector[None]), strict=True):
            distances += np.bitwise_count(signs ^ wanted)
        return slots[np.argpartition(distances[slots], count)[:count]]

    def _keep(self, slots: list[int], vectors: NDArray[np.int8]) -> None:
        if not slots:
            return
        signs = _signs_of(vectors)
        if not self._vectors.size:
            self._vectors, self._signs = vectors[:0], signs[:, :0]
        if lacking := len(self.slots["alive"]) - len(self._vectors):
            self._vectors = np.pad(self._vectors, ((0, lacking), (0, 0)))
            self._signs = np.ascontiguousarray(np.pad(self._signs, ((0, 0), (0, lacking))))
        self._vectors[slots], self._signs[:, slots] = vectors, signs
        self.slots["embedded"][slots] = True

    def _clear(self, slots: list[int]) -> None:
        for column in self.slots.values():
            column[slots] = 0

    def _place(self, outlines: Sequence[Outline]) -> None:
        slots = [each.slot for each in outlines]
        if (needed := max(slots, default=-1) + 1) > (size := len(self.slots["alive"])):
            self.slots = {name: np.pad(each, (0, needed + needed // 8 - size)) for name, each in self.slots.items()}
        for name in ("position", "length", "day", "embeddable"):
            self.slots[name][slots] = [getattr(each, name) for each in outlines]
        self.slots["facets"][slots] = [self.facets.setdefault(each.facets, len(self.facets)) for each in outlines]
        self.slots["alive"][slots] = True


def quantised(vectors: Floats) -> NDArray[np.int8]:
    return np.clip(np.rint(vectors * _SCALE), -127, 127).astype(np.int8)


def with_words(ordered: list[str], words: set[str]) -> list[str]:
    new = [word for word in words if ordered[(place := bisect_left(ordered, word)) : place + 1] != [word]]
    return sorted([*ordered, *new]) if new else ordered


def _signs_of(vectors: NDArray[Any]) -> NDArray[np.uint64]:
    bits = np.pad(vectors > 0, ((0, 0), (0, -vectors.shape[1] % 64)))
    return np.packbits(bits, axis=1).view(np.uint64).T
