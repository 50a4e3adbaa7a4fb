"""A workspace's index of rows or of turns, kept in step with the store and shared between threads."""

import threading
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import metadata
from typing import Literal, TypeVar

from rules.search.corpus import Corpus, Floats
from rules.search.sources import Indexed, RowSource, TurnSource
from rules.workspace import Workspace
from store.base.jsontext import digest
from store.base.progress import Progress
from store.search.index_file import BrokenIndexError, DamagedIndexError, IndexFile

T = TypeVar("T")
Within = Literal["rows", "turns"]
# Raise it whenever a document, or what is masked in it, would come out differently.
_VERSION = 1
_DOCUMENTS_PER_WRITE = 250
_VECTORS_PER_WRITE = 64
_making = threading.Lock()


def index_of(workspace: Workspace, within: Within) -> "SearchIndex":
    """Each lens has an index of its own, so that nothing hidden can sway a result, a count or a correction."""
    with _making:
        # They hang on the workspace and not on its context, which a restart replaces.
        indexes: dict[str, SearchIndex] = vars(workspace).setdefault("_search_indexes", {})
        old = indexes.get(within)
        if old is None or old.source.lens != workspace.lens:
            indexes[within] = SearchIndex(workspace, within)
        return indexes[within]


class SearchIndex:
    def __init__(self, workspace: Workspace, within: Within) -> None:
        self._workspace = workspace
        self.source = (RowSource if within == "rows" else TurnSource)(workspace, workspace.lens)
        self._name = f"search-{within}-{digest(repr(self.source.lens))[:12]}.db"
        self._corpus: Corpus | None = None
        self._stamps: dict[str, str] = {}
        # Sources still to be read, last first. None of them has documents in the corpus.
        self._waiting: list[str] = []
        self._is_compared = self._in_memory = False
        # `_lock` guards the corpus and is held briefly. The other two say who does the long work.
        self._lock = threading.RLock()
        self._reading, self._embedding = threading.Lock(), threading.Lock()
        # A token for each thread that will see the reading through.
        self._finishers: set[object] = set()

    @property
    def unread(self) -> int:
        return len(self._waiting)

    def using(self, work: Callable[[Corpus], T], progress: Progress, *, wait: bool = True, embed: int = 0) -> T:
        """Catch up, and call `work` while nothing changes the corpus.

        Without `wait`, it makes do with the part that another thread has read so far. What lacks a vector gets
        one first, if that is at most `embed` documents.
        """

        def attempt() -> T:
            try:
                self._finishers.update([attempt] if wait else [])
                self._catch_up(progress, wait=wait)
            finally:
                self._finishers.discard(attempt)
            self._embed(progress, embed, wait=wait)
            with self._lock:
                return work(self._current())

        for failures in range(4):
            try:
                return attempt()
            except BrokenIndexError as error:
                # A purge or another process came between, or the file is damaged or cannot grow.
                with self._lock:
                    self._corpus = None
                    if isinstance(error, DamagedIndexError):
                        IndexFile.discard(self._workspace.context.cache, self._name)
                    self._in_memory |= failures >= 2
        return attempt()

    def vectors(self, texts: list[str], progress: Progress) -> Floats | None:
        """None unless a model is loaded already."""
        models = self._workspace.context.models
        return None if models.tier == "none" else models.embed(texts, progress, any_language=True)

    def _current(self) -> Corpus:
        if self._corpus is None or self._corpus.file.is_outdated:
            raise BrokenIndexError("The search index keeps changing under this process.")
        return self._corpus

    def _open(self, progress: Progress) -> None:
        if self._corpus is not None and not self._corpus.file.is_outdated:
            return
        workspace = self._workspace
        self._corpus, self._is_compared = None, False
        context = workspace.context
        identity = digest([_VERSION, metadata.version("udm-tui"), str(context.zone), str(context.logs.folder)])
        file = IndexFile(context.cache, self._name, identity, in_memory=self._in_memory)
        corpus = Corpus(file, progress)
        weakref.finalize(corpus, file.close)
        self._stamps, self._waiting = file.stamps(), []
        self.source.resume(file.seen)
        self._corpus = corpus

    def _catch_up(self, progress: Progress, *, wait: bool) -> None:
        def may_leave() -> bool:
            return not wait and self._is_compared and self.unread > self.source.quickly_read

        with _turn(self._reading, progress, may_leave) as mine:
            if not mine:
                return
            with self._lock:
                self._open(progress)
            self._drop_stale(progress)
            total = self.unread
            while self._waiting and not (self._finishers and may_leave()):
                sources: dict[str, Indexed] = {}
                size = 0
                for source in reversed(self._waiting[-_DOCUMENTS_PER_WRITE:]):
                    progress.step("Indexing for search", total - self.unread + len(sources), total)
                    sources[source] = self.source.read(source, progress)
                    if (size := size + len(sources[source].documents)) >= _DOCUMENTS_PER_WRITE:
                        break
                with self._lock:
                    self._write(sources)
                    del self._waiting[-len(sources) :]
            with self._lock:
                file = self._current().file
                # Any write makes other processes open the index again, so a mark that only moved on is not noted.
                if self.source.seen and not self._waiting and (file.seen is None or self.source.has_compared_all):
                    file.note_seen(self.source.seen)

    def _drop_stale(self, progress: Progress) -> None:
        try:
            stale = self.source.stale(self._stamps, progress)
            held = [source for source in stale if source in self._stamps]
            for start in range(0, len(held), _DOCUMENTS_PER_WRITE):
                self._is_compared = False
                progress.step("Indexing for search")
                with self._lock:
                    self._write(dict.fromkeys(held[start : start + _DOCUMENTS_PER_WRITE], Indexed()))
        except BaseException:
            self.source.resume(None)
            raise
        if stale:
            self._waiting = list(dict.fromkeys([*self._waiting, *reversed(stale)]))
        self._is_compared = True

    def _write(self, sources: dict[str, Indexed]) -> None:
        stamps = {source: each.stamp for source, each in sources.items()}
        documents = [document for each in sources.values() for document in each.documents]
        self._current().replace(stamps, documents, set().union(*(each.words for each in sources.values())))
        for source, stamp in stamps.items():
            if stamp:
                self._stamps[source] = stamp
            else:
                self._stamps.pop(source, None)

    def _embed(self, progress: Progress, most: int, *, wait: bool) -> None:
        models = self._workspace.context.models
        if models.tier == "none":
            return
        with self._lock:
            corpus = self._current()
            corpus.use_model(models.signature.partition("entailment")[0], progress)
            total = len(corpus.unembedded())
        if not 0 < total <= most:
            return
        with _turn(self._embedding, progress, lambda: not wait) as mine:
            while mine:
                with self._lock:
                    corpus = self._current()
                    left = corpus.unembedded()
                    asked = corpus.documents(left[:_VECTORS_PER_WRITE].tolist())
                if not asked:
                    return
                within = _Part(progress, max(0, total - len(left)), total)
                vectors = models.embed([each.passage for each in asked.values()], within, any_language=True)
                with self._lock:
                    # An edit may have put another document in a slot meanwhile.
                    now = self._current().documents(asked)
                    same = [now.get(slot) == document for slot, document in asked.items()]
                    kept = [slot for slot, is_same in zip(asked, same, strict=True) if is_same]
                    self._current().put_vectors(kept, vectors[same])


class _Part(Progress):
    """Reports a batch's progress as that of the whole."""

    def __init__(self, whole: Progress, done: int, total: int) -> None:
        super().__init__()
        self._whole, self._done, self._total = whole, done, total

    def show(self, label: str, done: int, total: int | None) -> None:
        self._whole.step("Embedding for search", min(self._done + done, self._total), self._total)


@contextmanager
def _turn(lock: threading.Lock, progress: Progress, may_skip: Callable[[], bool]) -> Iterator[bool]:
    """Whether this thread got the lock. The wait for it can be cancelled."""
    while not lock.acquire(timeout=0.01):
        if may_skip():
            yield False
            return
        progress.step("Waiting for the search index")
    try:
        yield True
    finally:
        lock.release()
