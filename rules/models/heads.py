"""Small linear models on the embeddings, whose weights a script in `tests/tools` fits."""

from __future__ import annotations

import json
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rules.models.models import Models

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


class Heads:
    """A logistic head for each name, all on the same features."""

    def __init__(self, path: Path) -> None:
        self._path = path

    @cached_property
    def fitted(self) -> dict[str, Any]:
        return dict(json.loads(self._path.read_bytes()))

    @cached_property
    def _weights(self) -> NDArray[np.float64]:
        import numpy as np

        return np.array(list(self.fitted["weights"].values()))

    @staticmethod
    def suit(models: Models) -> bool:
        """The loaded model is the one that the weights were fitted on."""
        return models.tier != "none" and models.is_fitted

    def chances(self, features: NDArray[np.float64]) -> dict[str, float]:
        import numpy as np

        return dict(zip(self.fitted["weights"], (1 / (1 + np.exp(-self._weights @ features))).tolist(), strict=True))

    def save(self, script: str, weights: Mapping[str, NDArray[np.float64]], **more: Any) -> None:
        rounded = {name: each.round(2).tolist() for name, each in weights.items()}
        fitted = {"written_by": script, **more, "weights": rounded}
        self._path.write_text(json.dumps(fitted, separators=(",", ":")) + "\n")
