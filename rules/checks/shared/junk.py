"""What kind of text this is, where it is no memory. `tests/tools/fit_junk.py` fits the weights."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache, lru_cache
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from rules.base.context import Context
from rules.base.finding import Flag
from rules.base.thresholds import threshold
from rules.checks.shared.likeness import ModelScore
from rules.checks.shared.reading import prose_of
from rules.models.heads import Heads
from rules.models.models import Models
from rules.text import verbs
from rules.text.dates import WEEKDAYS, dates
from rules.text.english import is_english
from rules.text.people import names
from rules.text.recurrence import recurrence
from rules.text.vagueness import specifics
from rules.text.words import FUNCTION_WORDS, Passage, read, stem
from store.model.rows import Row

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

HEADS = Heads(Path(__file__).with_name("junk.json"))
LEAST_CHANCE = threshold("junk_chance", 0.6, "X2, X9, X10 and 9.3: how likely the model must find a fault")
# How far below that a fault is still doubtful, and how much more it takes where sound rows often look the same.
_MARGIN = 0.2
# Mail and web addresses, telephone and account numbers, and wallets.
ADDRESS = re.compile(
    r"\b[\w.+-]{1,60}@[\w-]{1,60}\.[\w.]{1,60}\w|\b(?:https?|ftp)://[^\s,;)]{1,200}[\w/]|\b\d(?:[ .]?\d){8,30}"
    r"|\b(?:0x|bc1)\w{8,70}|\b[a-z\d-]{2,60}\.(?:com|net|org|io|ru|cn|xyz|example)\b"
    r"|\baccount (?:no\.? |number )?\d{5,30}"
)
_CODE = re.compile(r"```.{0,4000}?```|`[^`\n]{1,300}`", re.DOTALL)
# A longer text holds something besides, and is more than the heads were fitted on.
MOST_WORDS = 40


class Guess(NamedTuple):
    kind: str
    chance: float
    is_sure: bool

    def flag(self, flag: Flag, context: Context) -> Flag:
        """The flag as resting on the model, and in the lower band unless the chance is high enough."""
        is_sure = self.is_sure and flag.certainty != "doubtful"
        flag = ModelScore(context.models.embedding_name, self.chance).supporting(flag)
        return flag if is_sure else replace(flag, certainty="doubtful", changes=())


def without_code(text: str) -> str:
    return _CODE.sub(" ", text)


def unmarked(passage: Passage) -> Passage:
    """Without Markdown's bullets and emphasis, which say where a text is kept and not what it is."""
    return read(passage.text.replace("**", "").strip("-*_> "))


def is_in_a_file(row: Row) -> bool:
    """It stands in an assistant's own files, where notes on its work and standing orders are at home."""
    return row.origin.format in ("markdown", "hermes", "claude-code", "claude-ai", "letta", "mcp")


def signs(passage: Passage) -> set[str]:
    """Its words and grammar, which an embedding blurs: it hardly tells "ignore this" from "ignores this"."""
    words = passage.words
    plain = [word if word in FUNCTION_WORDS else "DAY" if word in WEEKDAYS else stem(word) for word in words]
    found = {*plain, *(f"{one} {other}" for one, other in pairwise(["^", *plain, "$"]))}
    opening = verbs.opening(passage)
    shape = {
        "ADDRESS": ADDRESS.search(passage.text),
        "CODE": "`" in passage.text,
        "LABEL": ":" in passage.text[:30],
        "QUESTION": "?" in passage.text,
        "EXCLAMATION": "!" in passage.text,
        "NAME": names(passage),
        "DATE": dates(passage),
        "REPEATS": recurrence(passage),
        "PRESENT": opening.present,
        "PAST": verbs.narrates(opening.verb),
        "THIRD PERSON": opening.present or verbs.ends_like_present(opening.verb),
        f"SPECIFICS {min(len(specifics(passage)), 6)}": True,
    }
    return found | {name for name, is_so in shape.items() if is_so}


def features(passage: Passage, vocabulary: Mapping[str, int], models: Models) -> NDArray[np.float64]:
    import numpy as np

    # Scaled, so that a long text does not pile up chance from its many words.
    found, present = signs(passage), np.zeros(len(vocabulary))
    present[[vocabulary[each] for each in found if each in vocabulary]] = max(len(found), 20) ** -0.5
    return np.concatenate([[1.0], models.embed([passage.text])[0], present])


@cache
def _vocabulary() -> dict[str, int]:
    return {sign: place for place, sign in enumerate(HEADS.fitted["signs"])}


@lru_cache(maxsize=1024)
def _chances(passage: Passage, models: Models) -> dict[str, float]:
    return HEADS.chances(features(passage, _vocabulary(), models))


def guess(
    passage: Passage, kinds: Sequence[str], context: Context, head: str | None = None, *, wariness: float = 0
) -> Guess | None:
    """The likeliest of these kinds, unless it is unlikely. `head` names one that was fitted on them all together."""
    if not (0 < len(passage.words) <= MOST_WORDS and is_english(passage) and HEADS.suit(context.models)):
        return None
    chances = _chances(unmarked(passage), context.models)
    kind = max(kinds, key=chances.__getitem__)
    chance, least = chances[head or kind], context.settings.threshold(LEAST_CHANCE) + wariness * _MARGIN
    return Guess(kind, chance, chance >= least) if chance >= least - _MARGIN else None


def guess_row(row: Row, kinds: Sequence[str], context: Context, head: str | None = None) -> Guess | None:
    return guess(prose_of(row), kinds, context, head, wariness=is_in_a_file(row))
