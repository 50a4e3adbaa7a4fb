"""Choosing the turns that together answer a question, where a search would list the nearest ones.

The turns nearest to a question mostly repeat it. What answers it is a number, a date or a code, somewhere in a
conversation on its subject, or in another conversation about the same affair.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from rules.search.corpus import Corpus
from rules.search.query import Query, wanted_words
from rules.search.ranking import Ranked, score
from rules.text.dates import MONTH_NAMES
from store.search.index_file import Document

Numbers = NDArray[np.float64]
_MONTH = "|".join(f"{name[:3]}(?:{name[3:]})?" for name in MONTH_NAMES)
_VALUE = re.compile(
    rf"\b(?P<date>(?:{_MONTH})\.? \d{{1,2}}(?!\d)|\d{{1,2}}(?:st|nd|rd|th)? (?:{_MONTH})\b)"
    r"|(?P<amount>[$€£¥]\d[\d,]*(?:\.\d+)?|\b\d[\d.]{0,12}%)"
    r"|\b(?P<code>(?:[A-Z]{1,12}-){0,3}[A-Z]{0,12}\d(?:[\w-]|[,.:]\d)*)"
)
_SHORTEST_CODE = 6


@dataclass(frozen=True)
class Weights:
    # How many of a conversation's best turns say how well it matches.
    best_turns: int = 5
    # How much a conversation gains by sharing rare words with the best one.
    kinship: float = 0.8
    # How steeply a turn's worth falls with its conversation's match, and with its own.
    conversation: float = 4.0
    turn: float = 1.0
    # Without embeddings, the match of a turn that has none of the question's words. It may still be the answer.
    least_match: float = 0.25
    # What a turn is worth without a new value, and a plain number against a date, amount or code.
    plain_turn: float = 0.05
    plain_number: float = 0.1
    # Below 1, each further value in one turn counts for less.
    saturation: float = 0.7


def gather(corpus: Corpus, question: Query, limit: int, weights: Weights = Weights()) -> list[Ranked]:
    """It reads every turn, so it is for the conversations of one case and not for a whole store."""
    alive = corpus.slots["alive"]
    scores = score(corpus, wanted_words(question.text, corpus), question.vector, alive, len(alive))
    documents = corpus.documents(np.flatnonzero(alive).tolist())
    slots = sorted(documents, key=lambda slot: (documents[slot].source, documents[slot].position))
    turns = [documents[slot] for slot in slots]
    least = weights.least_match if question.vector is None else 0
    chosen = choose(turns, least + (1 - least) * scores.fused[slots].astype(float), limit, weights) if turns else []
    return [Ranked(round(share, 4), turns[place], bool(scores.by_meaning[slots[place]])) for place, share in chosen]


def choose(turns: Sequence[Document], match: Numbers, limit: int, weights: Weights) -> list[tuple[int, float]]:
    """Places in `turns`, each with its share of the first one's worth. Each adds most to those before it."""
    _, conversation = np.unique([turn.source for turn in turns], return_inverse=True)
    subject = _conversation_match(turns, conversation, match, weights)[conversation]
    worth = subject**weights.conversation * _with_neighbours(match, conversation) ** weights.turn + 1e-12
    values = [_values(turn.passage, weights) for turn in turns]
    holders = defaultdict(list)
    for place, held in enumerate(values):
        for value in held:
            holders[value].append(place)
    new = np.array([sum(held.values()) for held in values], float)
    chosen = []
    for _ in range(min(limit, len(turns))):
        gains = worth * (weights.plain_turn + new.clip(0) ** weights.saturation)
        best = int(gains.argmax())
        chosen.append((best, float(gains[best])))
        worth[best] = -1
        for value, weight in values[best].items():
            new[holders.pop(value, [])] -= weight
    return [(place, gain / chosen[0][1]) for place, gain in chosen]


def _conversation_match(
    turns: Sequence[Document], conversation: NDArray[np.intp], match: Numbers, weights: Weights
) -> Numbers:
    count = int(conversation.max()) + 1
    own = np.array([np.sort(match[conversation == each])[-weights.best_turns :].mean() for each in range(count)])
    own /= own.max() or 1
    vocabularies: list[Counter[str]] = [Counter() for _ in range(count)]
    for turn, each in zip(turns, conversation, strict=True):
        vocabularies[each].update(turn.head.split())
    kinship = _likeness(vocabularies, int(own.argmax()))
    joined: Numbers = own + weights.kinship * kinship * (1 - own)
    return joined


def _likeness(vocabularies: list[Counter[str]], best: int) -> Numbers:
    """Each conversation's tf-idf cosine to the best one, scaled from the median (0) to the nearest (1)."""
    spread = Counter(term for each in vocabularies for term in each)
    vectors = [
        {term: math.log1p(times) * math.log(len(vocabularies) / spread[term]) for term, times in each.items()}
        for each in vocabularies
    ]
    products = [sum(weight * vectors[best].get(term, 0) for term, weight in each.items()) for each in vectors]
    cosines = np.array(products) / [math.hypot(*each.values()) or 1 for each in vectors]
    others = np.delete(cosines, best)
    if len(others) < 2 or others.max() <= np.median(others):
        return np.zeros(len(cosines))
    return np.asarray(((cosines - np.median(others)) / (others.max() - np.median(others))).clip(0, 1))


def _with_neighbours(match: Numbers, conversation: NDArray[np.intp]) -> Numbers:
    """An answer often has none of the words of the turn that asked for it."""
    same = conversation[1:] == conversation[:-1]
    before, after = np.append(0, match[:-1] * same), np.append(match[1:] * same, 0)
    return np.asarray((2 * match + before + after) / 4)


def _values(text: str, weights: Weights) -> dict[str, float]:
    found = {}
    for match in _VALUE.finditer(text):
        value = match[0].rstrip(",-").lower()
        is_plain = match["code"] and len(value) < _SHORTEST_CODE
        found[value] = weights.plain_number if is_plain else 1.0
    return found
