"""Entailment with a cross-encoder. It needs the extra `full`."""

import importlib
import json
from collections.abc import Sequence
from contextlib import suppress
from importlib import metadata, util
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from rules.models.files import ModelUnavailableError

FILES = (("config.json",), ("tokenizer.json",), ("tokenizer_config.json",), ("model.safetensors",))
LABELS = ("contradiction", "entailment", "neutral")
_MOST_TOKENS = 192


def has_extra() -> bool:
    return all(util.find_spec(name) for name in ("torch", "transformers"))


def install_hint() -> str:
    """The command that adds the extra, naming the place from which this copy was installed."""
    with suppress(metadata.PackageNotFoundError, ValueError, KeyError):
        origin = json.loads(metadata.distribution("udm-tui").read_text("direct_url.json") or "")
        prefix = f"{origin['vcs_info']['vcs']}+" if "vcs_info" in origin else ""
        return f"pip install 'udm-tui[full] @ {prefix}{origin['url']}'"
    return "pip install '.[full]' in the project's folder"


class Entailer:
    def __init__(self, folder: Path) -> None:
        self._torch = importlib.import_module("torch")
        transformers = importlib.import_module("transformers")
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        local = {"local_files_only": True, "trust_remote_code": False}
        self._tokenizer = transformers.AutoTokenizer.from_pretrained(folder, **local)
        self._model = transformers.AutoModelForSequenceClassification.from_pretrained(folder, **local).eval()
        columns = {name.lower(): int(column) for column, name in self._model.config.id2label.items()}
        if not columns.keys() >= set(LABELS):
            raise ModelUnavailableError("its labels are not contradiction, entailment and neutral")
        self._order = [columns[label] for label in LABELS]

    def entail(self, pairs: Sequence[tuple[str, str]]) -> NDArray[np.float32]:
        premises, hypotheses = map(list, zip(*pairs, strict=True))
        inputs = self._tokenizer(
            premises, hypotheses, padding=True, truncation=True, max_length=_MOST_TOKENS, return_tensors="pt"
        )
        with self._torch.inference_mode():
            chances = self._model(**inputs).logits.float().softmax(dim=-1)
        return np.asarray(chances.numpy()[:, self._order], dtype=np.float32)
