"""The local models of one workspace, and the tier that could really be had."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rules.models.choice import ModelChoice, Tier
from rules.models.files import ModelUnavailableError, in_background, is_on_this_machine, model_files
from store.base.errors import CancelledError
from store.base.progress import Progress
from store.db.cache import Cache, files_stamp

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from rules.models.remembered import Remembered

EMBEDDER_FILES = (
    ("tokenizer.json",),
    ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx"),
)
# For an embedding model that is not published as ONNX.
_UNCONVERTED_FILES = (("tokenizer.json",), ("model.safetensors",), ("config.json",))
ENTAILER_FILES = (("config.json",), ("tokenizer.json",), ("model.safetensors",))
# What turns the small entailment model into that of rules X6 to X8. `tests/tools/tune_support.py` writes it.
SUPPORT_CHANGES = Path(__file__).with_name("support.npz")
# The models read only the start of a text, so the rest need not be tokenised.
_MOST_CHARACTERS = 2000


class Models:
    """Safe to use from several threads and processes. `tier` is "none" until `load` has returned."""

    def __init__(self, settings: ModelChoice, cache: Cache, notify: Callable[[str], None]) -> None:
        self.tier: Tier = "none"
        self.embedding_name = settings.embedding_model
        # False where `embed` is not the model on whose vectors our weights were fitted. They must then not be used.
        self.is_fitted = True
        # The model behind `embed(…, any_language=True)`, if the settings name one that reads many languages.
        self.multilingual_name: str | None = None
        self.entailment_name = _entailment_name(settings)
        self.support_name = f"{settings.small_entailment_model}, tuned"
        # Changes whenever the models' answers could; for caches of what was concluded from them.
        self.signature = ""
        self.is_loaded = settings.models == "none"
        # One core stays free for keys. The answers are the same for any number.
        self.threads = min(4, max(1, (os.cpu_count() or 1) - 1))
        self._settings, self._cache, self._notify = settings, cache, notify
        self._embeddings: Remembered[str] | None = None
        self._multilingual: Remembered[str] | None = None
        self._entailments: Remembered[tuple[str, str]] | None = None
        self._supports: Remembered[tuple[str, str]] | None = None
        self._has_tried_entailment = self.is_loaded
        self._embedder_lock, self._entailer_lock = threading.Lock(), threading.Lock()

    @property
    def can_entail(self) -> bool:
        """True only once `load` has finished, so that no rule starts with half of the models."""
        return self._entailments is not None and self._has_tried_entailment

    @property
    def can_judge_support(self) -> bool:
        return self._supports is not None

    def load(self, progress: Progress | None = None, *, entailment: bool = True) -> None:
        """Settle `tier`, downloading if need be. Later calls cost nothing.

        Work that needs only embeddings passes `entailment=False`, and so never waits for the larger download.
        """
        progress = progress or Progress()
        if not self.is_loaded:
            with _held(self._embedder_lock, progress):
                if not self.is_loaded:
                    self._settle_embeddings(progress)
        if (entailment or self._settings.models == "full") and not self._has_tried_entailment:
            with _held(self._entailer_lock, progress):
                if not self._has_tried_entailment and self.tier != "none":
                    self._settle_entailment(progress)
                    self._settle_support(progress)
                self._has_tried_entailment = True

    def load_if_downloaded(self, progress: Progress | None = None) -> None:
        """For a screen, which should show what it can and not wait for a download."""
        if not self._has_tried_entailment and all(each["found"] for each in models_found(self._settings).values()):
            self.load(progress)

    def embed(
        self, texts: Sequence[str], progress: Progress | None = None, *, any_language: bool = False
    ) -> NDArray[np.float32]:
        """A unit vector per text. Not for the tier "none". Compare only vectors asked for in the same way."""
        model = self._multilingual if any_language and self._multilingual else self._embeddings
        assert model, "no embedding model is loaded"
        # Spacing means nothing to the model, so it must not make a second text.
        return model.answers([" ".join(_readable(text).split()) for text in texts], "Embedding", progress or Progress())

    def entail(self, pairs: Sequence[tuple[str, str]], progress: Progress | None = None) -> NDArray[np.float32]:
        """Per (premise, hypothesis), the chances of contradiction, entailment and neither. Only if `can_entail`."""
        assert self._entailments, "no entailment model is loaded"
        questions = [(_readable(premise), _readable(hypothesis)) for premise, hypothesis in pairs]
        return self._entailments.answers(questions, "Checking entailment", progress or Progress())

    def support(self, said: str, memory: str) -> NDArray[np.float32]:
        """The chances that it is supported, and of each kind of fault. Only if `can_judge_support`."""
        return self._ask_tuned(said, memory, slice(-2))

    def rules_out(self, later: str, memory: str) -> float:
        """The chance that the memory cannot be true beside the later words. Only if `can_judge_support`."""
        return float(self._ask_tuned(later, memory, slice(-2, None))[0])

    def _ask_tuned(self, words: str, memory: str, classes: slice) -> NDArray[np.float32]:
        """One model answers both questions, each with classes of its own."""
        assert self._supports, "no support model is loaded"
        chances = self._supports.answers([(_readable(words), _readable(memory))], "Judging", Progress())[0, classes]
        return chances / chances.sum()  # type: ignore[no-any-return]

    def _settle_embeddings(self, progress: Progress) -> None:
        if problem := _problem_with(self._load_embedder, progress):
            self._notify(
                f"Working without models, on fuzzy matching and guards: {self.embedding_name} cannot be used, as "
                f"{problem}. Set embedding_model to a folder that holds it, or pass --models none."
            )
        self.tier, self.is_loaded = "none" if problem else "small", True

    def _settle_entailment(self, progress: Progress) -> None:
        if self._settings.models == "full":
            if not (problem := _problem_with(self._load_entailer, progress)):
                self.tier = "full"
                return
            self._notify(f"Working with --models small: {self.entailment_name} cannot be used, as {problem}.")
        self.entailment_name = self._settings.small_entailment_model
        if problem := _problem_with(self._load_entailer, progress):
            self._notify(
                f"Working without entailment: {self.entailment_name} cannot be used, as {problem}. "
                "Set small_entailment_model to a folder that holds it."
            )

    def _settle_support(self, progress: Progress) -> None:
        if self._entailments and (problem := _problem_with(self._load_support, progress)):
            name = self._settings.small_entailment_model
            self._notify(
                f"Rule X6 will not check meaning, and X7 and X8 will see less: {name} cannot be used, as {problem}."
            )

    def _load_embedder(self, progress: Progress) -> None:
        """The rules were fitted to the default model, so it stays for English beside a multilingual one."""
        if self._open_embedder(self.embedding_name, progress):
            self.multilingual_name, self._multilingual = self.embedding_name, self._embeddings
            _problem_with(partial(self._open_embedder, ModelChoice().embedding_model), progress)

    def _open_embedder(self, name: str, progress: Progress) -> bool:
        """Returns whether it reads many languages."""
        from rules.models.remembered import Remembered
        from rules.models.runtime import Embedder

        files = _embedder_files(name, progress)
        model = in_background(lambda: Embedder(files, self.threads), lambda: progress.step("Loading models"))
        self._embeddings = Remembered(self._cache, self._kind("embedding", files), model.size, model.embed, batch=1)
        self.embedding_name, self.is_fitted = name, model.is_fitted
        return model.is_multilingual

    def _load_entailer(self, progress: Progress) -> None:
        self._entailments = self._open_entailer(self.entailment_name, progress)

    def _load_support(self, progress: Progress) -> None:
        self._supports = self._open_entailer(self._settings.small_entailment_model, progress, SUPPORT_CHANGES)

    def _open_entailer(self, name: str, progress: Progress, *changes: Path) -> Remembered[tuple[str, str]]:
        from rules.models.remembered import Remembered
        from rules.models.runtime import Entailer

        files = [*model_files(name, ENTAILER_FILES, progress), *changes]
        model = in_background(lambda: Entailer(files, self.threads), lambda: progress.step("Loading models"))
        return Remembered(self._cache, self._kind("entailment", files), model.size, model.entail, batch=16)

    def _kind(self, task: str, files: Sequence[Path]) -> str:
        """A model that is replaced under its old name must not inherit the old one's answers."""
        kind = f"{task} {files_stamp(files)}"
        self.signature += kind
        return kind


def models_found(settings: ModelChoice) -> dict[str, dict[str, Any]]:
    """Which models lie on this machine, told without loading or downloading any."""
    wanted = {
        "embedding": (settings.embedding_model, (EMBEDDER_FILES, _UNCONVERTED_FILES)),
        "entailment": (_entailment_name(settings), (ENTAILER_FILES,)),
    }
    return {
        task: {"name": name, "found": any(is_on_this_machine(name, files) for files in forms)}
        for task, (name, forms) in wanted.items()
    }


def _embedder_files(name: str, progress: Progress) -> list[Path]:
    if is_on_this_machine(name, EMBEDDER_FILES) or not is_on_this_machine(name, _UNCONVERTED_FILES):
        with suppress(ModelUnavailableError):
            return model_files(name, EMBEDDER_FILES, progress)
    return model_files(name, _UNCONVERTED_FILES, progress)


def _entailment_name(settings: ModelChoice) -> str:
    return settings.entailment_model if settings.models == "full" else settings.small_entailment_model


@contextmanager
def _held(lock: threading.Lock, progress: Progress) -> Iterator[None]:
    """Waiting for the lock can be cancelled."""
    while not lock.acquire(timeout=0.05):
        progress.step("Loading models")
    try:
        yield
    finally:
        lock.release()


def _problem_with(load: Callable[[Progress], object], progress: Progress) -> str | None:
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
