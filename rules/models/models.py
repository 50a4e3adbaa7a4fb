"""The local models of one workspace, and the tier that could really be had."""

from __future__ import annotations

import threading
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from rules.base.settings import Settings, Tier
from rules.models.files import ModelUnavailableError, in_background, model_files
from store.base.errors import CancelledError
from store.base.progress import Progress
from store.db.cache import Cache, files_stamp

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from rules.models.remembered import Remembered

# The models read only the start of a text, so the rest need not be tokenised.
_MOST_CHARACTERS = 2000


class Models:
    """Safe to use from several threads. `tier` is "none" until `load` has returned."""

    def __init__(self, settings: Settings, cache: Cache, notify: Callable[[str], None]) -> None:
        self.tier: Tier = "none"
        self.embedding_name = settings.embedding_model
        self.entailment_name = settings.entailment_model
        # Changes whenever the models' answers could; for caches of what was concluded from them.
        self.signature = ""
        self.is_loaded = settings.models == "none"
        self._wanted, self._cache, self._notify = settings.models, cache, notify
        self._embeddings: Remembered[str] | None = None
        self._entailments: Remembered[tuple[str, str]] | None = None
        self._loading = threading.Lock()

    def load(self, progress: Progress | None = None) -> None:
        """Settle `tier`, downloading if need be. Later calls cost nothing."""
        if self.is_loaded:
            return
        progress = progress or Progress()
        while not self._loading.acquire(timeout=0.05):
            progress.step("Loading models")
        try:
            if not self.is_loaded:
                self.tier = self._settle(progress)
                self.is_loaded = True
        finally:
            self._loading.release()

    def embed(self, texts: Sequence[str], progress: Progress | None = None) -> NDArray[np.float32]:
        """A unit vector per text. Not for the tier "none"."""
        assert self._embeddings, "no embedding model is loaded"
        return self._embeddings.answers([_readable(text) for text in texts], "Embedding", progress or Progress())

    def entail(self, pairs: Sequence[tuple[str, str]], progress: Progress | None = None) -> NDArray[np.float32]:
        """Per (premise, hypothesis), the chances of contradiction, entailment and neither. Only for the tier "full"."""
        assert self._entailments, "no entailment model is loaded"
        questions = [(_readable(premise), _readable(hypothesis)) for premise, hypothesis in pairs]
        return self._entailments.answers(questions, "Checking entailment", progress or Progress())

    def _settle(self, progress: Progress) -> Tier:
        self.signature = ""
        if problem := _problem_with(self._load_embedder, progress):
            self._notify(
                f"Working without models, on fuzzy matching and guards: {self.embedding_name} cannot be used, as "
                f"{problem}. Set embedding_model to a folder that holds it, or pass --models none."
            )
            return "none"
        if self._wanted == "small":
            return "small"
        if problem := _problem_with(self._load_entailer, progress):
            self._notify(f"Working with --models small: {self.entailment_name} cannot be used, as {problem}.")
            return "small"
        return "full"

    def _load_embedder(self, progress: Progress) -> None:
        import numpy as np

        from rules.models import embedder
        from rules.models.remembered import Remembered

        files = model_files(self.embedding_name, embedder.FILES, progress)
        progress.step("Loading models")
        model = embedder.Embedder(*files)

        def work(texts: Sequence[str]) -> NDArray[np.float32]:
            return np.stack([model.embed(text) for text in texts])

        self._embeddings = Remembered(self._cache, self._kind("embedding", files), model.size, work, batch=1)

    def _load_entailer(self, progress: Progress) -> None:
        from rules.models import entailer
        from rules.models.remembered import Remembered

        if not entailer.has_extra():
            raise ModelUnavailableError(f"--models full needs the extra `full`. To add it: {entailer.install_hint()}")
        files = model_files(self.entailment_name, entailer.FILES, progress)
        model = in_background(lambda: entailer.Entailer(files[0].parent), lambda: progress.step("Loading models"))
        self._entailments = Remembered(self._cache, self._kind("entailment", files), 3, model.entail, batch=8)

    def _kind(self, task: str, files: Sequence[Path]) -> str:
        """A model that is replaced under its old name must not inherit the old one's answers."""
        kind = f"{task} {files_stamp(files)}"
        self.signature += kind
        return kind


def _problem_with(load: Callable[[Progress], None], progress: Progress) -> str | None:
    try:
        load(progress)
    except CancelledError:
        raise
    except ModelUnavailableError as error:
        return str(error)
    except Exception as error:
        # A damaged file or a broken download fails in whatever way its library likes.
        return f"it could not be loaded ({' '.join(str(error).split())[:160] or type(error).__name__})"
    return None


def _readable(text: str) -> str:
    """Tokenisers refuse half a surrogate pair, which stored text may hold."""
    return text[:_MOST_CHARACTERS].encode(errors="replace").decode()
