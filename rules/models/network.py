"""Builds an ONNX graph with 8-bit weights from a model's safetensors, so that it runs without torch.

Each token is quantised by its own scale and nothing is padded, so an answer never depends on the rest of its batch.
"""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from safetensors import safe_open

from rules.models.files import ModelUnavailableError

Array = NDArray[Any]


def convert(files: Sequence[Path], target: Path, most_tokens: int, *, classifies: bool) -> None:
    """The graph gives a cross-encoder's logits if it `classifies`, and else a vector for each token.

    The files are the config, the weights and, for a tuned model, our changes to the weights.
    """
    config_file, weights_file, *tuning = files
    changes = {name: each.astype(np.float32) for path in tuning for name, each in np.load(path).items()}
    config = json.loads(config_file.read_bytes())
    if config.get("model_type") not in ("bert", "roberta", "xlm-roberta") and not (
        config.get("model_type") == "deberta-v2" and config.get("share_att_key") and not config.get("conv_kernel_size")
    ):
        raise ModelUnavailableError("it is no BERT, RoBERTa or DeBERTa-v3 model")
    with safe_open(weights_file, "numpy") as tensors:
        if changes and not (
            "classifier.weight" in tensors.keys()  # noqa: SIM118
            and np.array_equal(tensors.get_tensor("classifier.weight")[0], changes["made_for"])
        ):
            raise ModelUnavailableError("it is not the model that was tuned for it")
        model = _Network(config, tensors, changes, most_tokens).build(classifies)
    # Weights in a file of their own are mapped into memory, and so shared between processes.
    onnx.save(model, target, save_as_external_data=True, location="weights")


def _quantised(matrix: Array) -> tuple[Array, Array]:
    scales = np.maximum(np.maximum(matrix.max(axis=1), -matrix.min(axis=1)), 1e-8).astype(np.float32) / 127
    parts = (np.rint(matrix[at : at + 4096] / scales[at : at + 4096, None]) for at in range(0, len(matrix), 4096))
    return np.concatenate([part.astype(np.int8) for part in parts]), scales


class _Network:
    def __init__(self, config: dict[str, Any], tensors: Any, changes: dict[str, Array], most_tokens: int) -> None:
        self.config, self.tensors, self.changes, self.most = config, tensors, changes, most_tokens
        self.is_deberta = config["model_type"] == "deberta-v2"
        self.heads = config["num_attention_heads"]
        self.names = {name.split(".", 1)[1] if "bert" in name else name: name for name in tensors.keys()}  # noqa: SIM118
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[onnx.TensorProto] = []
        self.length = self.op("Shape", "input_ids", start=1)

    def weight(self, name: str) -> Array:
        """A change replaces a weight, or is added to it as the product of two thin matrices."""
        weight = np.asarray(self.changes.get(name, self.tensors.get_tensor(self.names[name])), dtype=np.float32)
        up, down = self.changes.get(f"{name}.up"), self.changes.get(f"{name}.down")
        return weight if up is None or down is None else weight + up @ down

    def op(self, kind: str, *inputs: Any, **attributes: Any) -> str:
        """Adds a node. An input is another node's name, or a constant."""
        names = []
        for each in inputs:
            if not isinstance(each, str):
                value = np.float32(each) if isinstance(each, float) else each
                self.constants.append(onnx.numpy_helper.from_array(np.asarray(value), f"c{len(self.constants)}"))
            names.append(each if isinstance(each, str) else self.constants[-1].name)
        self.nodes.append(onnx.helper.make_node(kind, names, [f"n{len(self.nodes)}"], **attributes))
        return f"n{len(self.nodes) - 1}"

    def build(self, classifies: bool) -> onnx.ModelProto:
        state, layers = self.embeddings(), self.config["num_hidden_layers"]
        for number in range(layers):
            state = self.layer(state, f"encoder.layer.{number}", is_last=classifies and number == layers - 1)
        output = self.logits(state) if classifies else state
        describe = onnx.helper.make_tensor_value_info
        inputs = ["input_ids", *["token_type_ids"] * (self.config["model_type"] == "bert")]
        graph = onnx.helper.make_graph(
            self.nodes,
            "network",
            [describe(name, onnx.TensorProto.INT64, ["pairs", "tokens"]) for name in inputs],
            [describe(output, onnx.TensorProto.FLOAT, None)],
            self.constants,
        )
        opsets = [onnx.helper.make_opsetid("", 20), onnx.helper.make_opsetid("com.microsoft", 1)]
        return onnx.helper.make_model(graph, opset_imports=opsets, ir_version=9)

    def logits(self, state: str) -> str:
        is_roberta = "roberta" in self.config["model_type"]
        pooler, last = ("classifier.dense", "classifier.out_proj") if is_roberta else ("pooler.dense", "classifier")
        pooled = self.exact(self.op("Squeeze", state, [1]), pooler)
        return self.exact(self.op("Gelu" if self.is_deberta else "Tanh", pooled), last)

    def embeddings(self) -> str:
        table, scales = _quantised(self.tensors.get_tensor(self.names["embeddings.word_embeddings.weight"]))
        words = self.op("Cast", self.op("Gather", table, "input_ids"), to=onnx.TensorProto.FLOAT)
        state = self.op("Mul", words, self.op("Gather", scales[:, None], "input_ids"))
        if not self.is_deberta:
            is_bert, types = self.config["model_type"] == "bert", self.weight("embeddings.token_type_embeddings.weight")
            places = self.weight("embeddings.position_embeddings.weight")[0 if is_bert else 2 :]
            state = self.op("Add", state, self.op("Slice", places, [0], self.length))
            state = self.op("Add", state, self.op("Gather", types, "token_type_ids") if is_bert else types[0])
        return self.normalised(state, "embeddings.LayerNorm")

    def layer(self, state: str, name: str, is_last: bool) -> str:
        own = f"{name}.attention.self."
        parts = [own + part + "_proj" * self.is_deberta for part in ("query", "key", "value")]
        query, key, value = (
            self.op(
                "Transpose", self.op("Reshape", self.linear(state, part), [0, 0, self.heads, -1]), perm=[0, 2, 1, 3]
            )
            for part in parts
        )
        scores = self.op("MatMul", query, self.op("Transpose", key, perm=[0, 1, 3, 2]))
        if self.is_deberta:
            scores = self.op("Add", scores, self.by_distance(query, parts[1], -1))
            scores = self.op("Add", scores, self.op("Transpose", self.by_distance(key, parts[0], 1), perm=[0, 1, 3, 2]))
        width = self.config["hidden_size"] / self.heads * (3 if self.is_deberta else 1)
        mixed = self.op("MatMul", self.op("Softmax", self.op("Mul", scores, width**-0.5)), value)
        mixed = self.op("Reshape", self.op("Transpose", mixed, perm=[0, 2, 1, 3]), [0, 0, -1])
        if is_last:
            # The classifier reads the first token alone.
            mixed, state = (self.op("Slice", each, [0], [1], [1]) for each in (mixed, state))
        state = self.op("Add", self.linear(mixed, f"{name}.attention.output.dense"), state)
        state = self.normalised(state, f"{name}.attention.output.LayerNorm")
        inner = self.op("Gelu", self.linear(state, f"{name}.intermediate.dense"))
        state = self.op("Add", self.linear(inner, f"{name}.output.dense"), state)
        return self.normalised(state, f"{name}.output.LayerNorm")

    def by_distance(self, tokens: str, projection: str, sign: int) -> str:
        """DeBERTa's score of each token against its distance from each other token."""
        span, distance = self.config["position_buckets"], sign * np.arange(1 - self.most, self.most + 1)
        near, far = span // 2, self.config["max_position_embeddings"] - 1
        bucket = np.ceil(np.log(np.maximum(abs(distance), near) / near) / np.log(far / near) * (near - 1)) + near
        places = np.where(abs(distance) <= near, distance, bucket * np.sign(distance)).astype(int) + span
        table = self.weight("encoder.rel_embeddings.weight")[places]
        table = (table - table.mean(axis=1, keepdims=True)) / np.sqrt(table.var(axis=1, keepdims=True) + 1e-7)
        table = table * self.weight("encoder.LayerNorm.weight") + self.weight("encoder.LayerNorm.bias")
        table = table @ self.weight(f"{projection}.weight").T + self.weight(f"{projection}.bias")
        table = table.reshape(len(table), self.heads, -1).transpose(1, 2, 0)
        n = self.length
        needed = self.op("Slice", table, self.op("Sub", [self.most], n), self.op("Add", [self.most], n), [2])
        # Row i holds the distances from 1 - n to n. Reading it in rows one shorter shifts row i by i places.
        flat = self.op("Reshape", self.op("MatMul", tokens, needed), [0, 0, -1])
        flat = self.op("Slice", flat, self.op("Sub", n, [1]), [-1], [2])
        return self.op("Slice", self.op("Reshape", flat, self.op("Concat", [0, 0], n, [-1], axis=0)), [0], n, [3])

    def linear(self, state: str, name: str) -> str:
        weights, scales = _quantised(self.weight(f"{name}.weight"))
        largest, zero = self.op("ReduceMax", self.op("Abs", state), [-1]), np.uint8(128)
        small = self.op("QuantizeLinear", self.op("Div", state, largest), 1 / 127, zero)
        product = self.op("MatMulIntegerToFloat", small, weights.T, 1 / 127, scales, zero, domain="com.microsoft")
        return self.op("Add", self.op("Mul", product, largest), self.weight(f"{name}.bias"))

    def exact(self, state: str, name: str) -> str:
        return self.op("Add", self.op("MatMul", state, self.weight(f"{name}.weight").T), self.weight(f"{name}.bias"))

    def normalised(self, state: str, name: str) -> str:
        scale, shift = self.weight(f"{name}.weight"), self.weight(f"{name}.bias")
        return self.op("LayerNormalization", state, scale, shift, epsilon=self.config["layer_norm_eps"])
