"""The embedding model and the entailment model, on onnxruntime."""

import json
import shutil
import zlib
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
import tokenizers
from filelock import FileLock
from huggingface_hub import cached_assets_path
from numpy.typing import NDArray

from rules.models.files import ModelUnavailableError
from store.db.cache import files_stamp

_LABELS = ("contradiction", "entailment", "neutral")
_MOST_EMBEDDED_TOKENS = 128
_MOST_PAIR_TOKENS = 192
# Raise it when `network` builds another graph.
_GRAPH_VERSION = "1"
# A model is told by what it makes of one sentence in three languages, since its name may be any folder's.
_ONE_SENTENCE = ("My sister keeps bees.", "Meine Schwester hält Bienen.", "我姐姐养蜜蜂。")
_FITTED_VECTOR_STARTS = (0.007, 0.059, 0.06, 0.001, -0.029, -0.01, 0.118, -0.103)
_LEAST_GAIN_FOR_A_TRANSLATION = 0.4


@lru_cache(maxsize=1)
def open_tokenizer(path: Path, most_tokens: int) -> Any:
    """A model and its tuned form share one. Tokenizers 0.x and 1.x are set up in different ways."""
    read: Any = tokenizers.Tokenizer.from_file(str(path))
    if hasattr(tokenizers, "Truncation"):
        read.padding, read.truncation = None, tokenizers.Truncation(max_length=most_tokens)
        return read.compile()
    read.no_padding()
    read.enable_truncation(most_tokens)
    return read


class _Model:
    """It starts when it is first asked, since the cache often has every answer."""

    def __init__(self, tokenizer: Path, graph: Path, most_tokens: int, threads: int) -> None:
        self._tokenizer_file, self._graph, self._most_tokens, self._threads = tokenizer, graph, most_tokens, threads
        # A damaged file must be reported now, and not by a rule.
        tokenizers.Tokenizer.from_file(str(tokenizer))

    @cached_property
    def _tokenizer(self) -> Any:
        return open_tokenizer(self._tokenizer_file, self._most_tokens)

    @cached_property
    def _session(self) -> Any:
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 4
        options.intra_op_num_threads = self._threads
        # The arena never gives back what the largest batch needed.
        options.enable_cpu_mem_arena = False
        # A thread that spins while it waits takes a core from the audit's other processes.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        # Without it, 8-bit products overflow on older x86 processors.
        options.add_session_config_entry("session.x64quantprecision", "1")
        return onnxruntime.InferenceSession(str(self._graph), options, providers=["CPUExecutionProvider"])

    def _run(self, encodings: Sequence[Any]) -> NDArray[np.float32]:
        """For encodings of one length."""
        ids = np.array([each.ids for each in encodings], dtype=np.int64)
        types = np.array([each.type_ids for each in encodings], dtype=np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": types}
        wanted = {each.name: inputs[each.name] for each in self._session.get_inputs()}
        return np.asarray(self._session.run(None, wanted)[0], dtype=np.float32)


class Embedder(_Model):
    def __init__(self, files: Sequence[Path], threads: int) -> None:
        """A tokenizer and either a graph, or safetensors with their config."""
        tokenizer, graph, *config = files
        graph = _converted([*config, graph], classifies=False) if config else graph
        super().__init__(tokenizer, graph, _MOST_EMBEDDED_TOKENS, threads)
        english, *translated, unrelated = self.embed([*_ONE_SENTENCE, "Die Miete ist am Montag fällig."])
        self.size = len(english)
        self.is_fitted = np.allclose(english[: len(_FITTED_VECTOR_STARTS)], _FITTED_VECTOR_STARTS, atol=0.025)
        self.is_multilingual = all(english @ (each - unrelated) > _LEAST_GAIN_FOR_A_TRANSLATION for each in translated)

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """One text at a time: the published graph scales by the whole batch, so company would change the result."""
        outputs = (self._run([self._tokenizer.encode(text)])[0] for text in texts)
        vectors = (output.mean(axis=0) if output.ndim == 2 else output for output in outputs)
        return np.array([vector / (np.linalg.norm(vector) or 1) for vector in vectors], dtype=np.float32)


class Entailer(_Model):
    def __init__(self, files: Sequence[Path], threads: int) -> None:
        """A config, a tokenizer and weights. With a file of changes too, it answers in that file's classes."""
        config, tokenizer, weights, *changes = files
        labels = json.loads(config.read_bytes()).get("id2label", {})
        columns = {name.lower(): int(column) for column, name in labels.items()}
        if not columns.keys() >= set(_LABELS):
            raise ModelUnavailableError("its labels are not contradiction, entailment and neutral")
        self.size = len(np.load(changes[0])["classifier.bias"]) if changes else len(_LABELS)
        self._order = list(range(self.size)) if changes else [columns[label] for label in _LABELS]
        graph = _converted([config, weights, *changes], classifies=True)
        super().__init__(tokenizer, graph, _MOST_PAIR_TOKENS, threads)

    def entail(self, pairs: Sequence[tuple[str, str]]) -> NDArray[np.float32]:
        encodings = self._tokenizer.encode_batch(list(pairs))
        by_length = defaultdict(list)
        for place, encoding in enumerate(encodings):
            by_length[len(encoding.ids)].append(place)
        odds = np.empty((len(pairs), self.size), dtype=np.float32)
        for places in by_length.values():
            odds[places] = np.exp(self._run([encodings[place] for place in places])[:, self._order])
        return np.asarray(odds / odds.sum(axis=1, keepdims=True), dtype=np.float32)


def _converted(files: Sequence[Path], *, classifies: bool) -> Path:
    """The graph, built once beside the hub's cache. It takes its name only when whole, so a kill leaves no half."""
    home = cached_assets_path("udm-tui", "entailment" if classifies else "embedding", _GRAPH_VERSION)
    # Our own file is told by its content, so that installing again does not build the graph again.
    name = files_stamp(files[:2]) + "".join(f"-{zlib.crc32(each.read_bytes()):x}" for each in files[2:])
    folder, unfinished = home / name, home / "unfinished"
    if not folder.is_dir():
        with FileLock(home / "lock"):
            if not folder.is_dir():
                from rules.models.network import convert

                shutil.rmtree(unfinished, ignore_errors=True)
                unfinished.mkdir()
                convert(files, unfinished / "model.onnx", _MOST_PAIR_TOKENS, classifies=classifies)
                unfinished.rename(folder)
    return folder / "model.onnx"
