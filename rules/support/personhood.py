"""Telling words for people, and names, from other words. No list could hold them all, so the embeddings decide."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from rules.models.models import Models
from rules.text.lists import word_list
from rules.text.people import RELATIONS
from rules.text.words import fold

_CLASSES = ("people", "names", "things")
_NAME_FROM = 0.3


def is_a_person(word: str, models: Models) -> bool:
    return fold(word) in RELATIONS or (models.tier != "none" and _scores(fold(word), models).argmax() == 0)


def is_a_name(word: str, models: Models) -> bool:
    """For a word with a capital, so a slight leaning is enough."""
    return models.tier != "none" and _scores(fold(word), models)[1] > _NAME_FROM


@lru_cache(maxsize=20_000)
def _scores(word: str, models: Models) -> NDArray[np.float64]:
    return np.asarray(models.embed([word])[0] @ _directions(models))


@lru_cache(maxsize=4)
def _directions(models: Models) -> NDArray[np.float64]:
    """Ridge regression on the examples."""
    examples = [word_list(f"support.{name}").split() for name in _CLASSES]
    vectors = models.embed([word for words in examples for word in words])
    wanted = np.repeat(np.eye(len(_CLASSES)), [len(words) for words in examples], axis=0)
    return np.asarray(vectors.T @ np.linalg.solve(vectors @ vectors.T + 0.5 * np.eye(len(vectors)), wanted))
