"""Asking the local models, where they are loaded. Every answer is None where they are not."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

from rules.base.context import Context
from rules.base.finding import Flag
from store.model.rows import Row

# The cosine above which two single words mean much the same.
_SYNONYMS = 0.55
_MOODS = {
    "This is awful and I feel terrible.": "This is lovely and I feel wonderful.",
    "Everything is going wrong and I am losing it all.": "Everything is going well and I am gaining a lot.",
    "I am sad, lonely and hopeless.": "I am happy, loved and hopeful.",
    "It failed badly, it is a disaster.": "It succeeded nicely, it is a triumph.",
    "I am scared and I cannot cope.": "I am confident and I am coping well.",
    "I am angry, they treat me badly.": "I am pleased, they treat me kindly.",
}


@dataclass(frozen=True, slots=True)
class Opinion:
    model: str
    score: float

    def supporting(self, flag: Flag) -> Flag:
        """The flag, marked as resting on this model."""
        return replace(flag, model=self.model, score=round(self.score, 2), certainty="likely")


def likeness(context: Context, one: str, other: str) -> Opinion | None:
    """The cosine between two texts' embeddings."""
    if context.models.tier == "none":
        return None
    first, second = context.models.embed([one, other])
    return Opinion(context.models.embedding_name, float(first @ second))


def has_synonym(context: Context, word: str, among: Sequence[str]) -> bool:
    if context.models.tier == "none" or not among:
        return False
    vectors = context.models.embed([word, *among])
    return float((vectors[1:] @ vectors[0]).max()) >= _SYNONYMS


def brightening(context: Context, said: str, written: str) -> Opinion | None:
    """How much more cheerful `written` is, along the direction from the gloomy sentences to the glad ones."""
    if context.models.tier == "none":
        return None
    vectors = context.models.embed([said, written, *_MOODS, *_MOODS.values()])
    direction = (vectors[2 + len(_MOODS) :] - vectors[2 : 2 + len(_MOODS)]).mean(axis=0)
    direction /= float(direction @ direction) ** 0.5
    return Opinion(context.models.embedding_name, float((vectors[1] - vectors[0]) @ direction))


def contradiction(context: Context, premise: str, claim: str) -> Opinion | None:
    """The chance that each text rules out the other. One direction alone is too easily convinced."""
    if context.models.tier != "full":
        return None
    chances = context.models.entail([(premise, claim), (claim, premise)])
    return Opinion(context.models.entailment_name, float(chances[:, 0].min()))


def prepare_texts(rows: Sequence[Row], context: Context, texts_of: Callable[[Row], Iterable[str]]) -> None:
    """Embeds in bulk, and outside the audit's lock, what a check will ask about."""
    if context.models.tier != "none" and (texts := [text for row in rows for text in texts_of(row)]):
        context.models.embed(texts)
