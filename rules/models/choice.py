"""The settings that choose the models."""

from typing import Literal

from pydantic import BaseModel

Tier = Literal["none", "small", "full"]


class ModelChoice(BaseModel):
    models: Tier = "small"
    embedding_model: str = "Xenova/all-MiniLM-L6-v2"
    small_entailment_model: str = "cross-encoder/nli-deberta-v3-xsmall"
    entailment_model: str = "cross-encoder/nli-deberta-v3-small"
