"""Sentence embeddings on onnxruntime."""

import json
import os
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

FILES = (("tokenizer.json",), ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx"))
_MOST_TOKENS = 128


class Embedder:
    def __init__(self, tokenizer: Path, weights: Path) -> None:
        import onnxruntime

        self._tokenizer = _read_tokenizer(tokenizer)
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 4
        # One core stays free for keys.
        options.intra_op_num_threads = min(4, max(1, (os.cpu_count() or 1) - 1))
        self._session = onnxruntime.InferenceSession(str(weights), options, providers=["CPUExecutionProvider"])
        self._inputs = [each.name for each in self._session.get_inputs()]
        self.size = len(self.embed("A first text, which proves that the model runs."))

    def embed(self, text: str) -> NDArray[np.float32]:
        """One text at a time: a quantised model scales by the whole batch, so company would change the result."""
        ids = np.array([self._tokenizer.encode(text).ids], dtype=np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        output = self._session.run(None, {name: inputs[name] for name in self._inputs})[0][0]
        vector = output.mean(axis=0) if output.ndim == 2 else output
        return np.asarray(vector / (np.linalg.norm(vector) or 1), dtype=np.float32)


def _read_tokenizer(path: Path) -> Any:
    """Set up through its JSON, which tokenizers 0.x (that transformers needs) and 1.x both read."""
    from tokenizers import Tokenizer

    truncation = {"direction": "Right", "max_length": _MOST_TOKENS, "strategy": "LongestFirst", "stride": 0}
    described = json.loads(path.read_bytes()) | {"padding": None, "truncation": truncation}
    tokenizer: Any = Tokenizer.from_str(json.dumps(described))
    return tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer
