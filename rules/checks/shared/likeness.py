"""Asking the local models, where they are loaded. Every answer is None where they are not."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from rules.base.context import Context
from rules.base.finding import Flag

# The cosine above which two single words mean much the same.
_SYNONYMS = 0.55


@dataclass(frozen=True, slots=True)
class ModelScore:
    model: str
    score: float

    def supporting(self, flag: Flag) -> Flag:
        """The flag, marked as resting on this model."""
        return replace(flag, model=self.model, score=round(self.score, 2), certainty="likely")


def likeness(context: Context, one: str, other: str) -> ModelScore | None:
    """The cosine between two texts' embeddings."""
    if context.models.tier == "none":
        return None
    first, second = context.models.embed([one, other])
    return ModelScore(context.models.embedding_name, float(first @ second))


def has_synonym(context: Context, word: str, among: Sequence[str]) -> bool:
    if context.models.tier == "none" or not among:
        return False
    vectors = context.models.embed([word, *among])
    return float((vectors[1:] @ vectors[0]).max()) >= _SYNONYMS


def contradiction(context: Context, premise: str, claim: str) -> ModelScore | None:
    """The mean chance that each text rules out the other. One direction alone is too easily convinced."""
    if not context.models.can_entail:
        return None
    chances = context.models.entail([(premise, claim), (claim, premise)])
    return ModelScore(context.models.entailment_name, float(chances[:, 0].mean()))
