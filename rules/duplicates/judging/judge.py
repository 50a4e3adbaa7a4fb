"""Judging a pair: the guards, then each tier's score for as long as the pair stays plausible."""

import json
import math
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path

from rules.base.context import Context
from rules.duplicates.judging import features
from rules.duplicates.judging.closeness import UsualPair
from rules.duplicates.judging.features import Features
from rules.duplicates.judging.guards import objection, swap_objection
from rules.duplicates.judging.pair import Pair
from rules.duplicates.judging.verdict import LEAST_SCORE, Objection, Verdict
from store.base.progress import Progress
from store.base.wording import listed
from store.secrets import mask

WEIGHTS_FILE = Path(__file__).with_name("weights.json")
# Below this score from embeddings, a pair is not worth the entailment model's time.
WORTH_ENTAILMENT = 0.04
# A pair's titles, summaries and words are embedded only if its quick score has this share of the least score.
_QUICK_SHARE = 0.1
# Two words in one place of one sentence are different things unless they are at least this close in meaning.
_SYNONYMS_FROM = {"none": 1.0, "small": 0.72, "full": 0.55}
# Different facts on one topic seldom come this close in meaning.
_REWORDING_FROM = 0.8
_CLOSE_IN_ANY_LANGUAGE = 0.88
Weights = dict[str, dict[str, float]]


@cache
def fitted_weights() -> Weights:
    weights: Weights = json.loads(WEIGHTS_FILE.read_text())["weights"]
    return weights


def chance(weights: dict[str, float], found: Features) -> float:
    """That the rows are duplicates, by logistic regression."""
    odds = weights["bias"] + sum(weights.get(name, 0) * value for name, value in found.items())
    return 1 / (1 + math.exp(-odds))


class Judge:
    def __init__(self, context: Context) -> None:
        self.models = context.models
        self.tier = self.models.tier
        self.least_score = context.settings.threshold(LEAST_SCORE)
        self._least_quick_score = 0 if self.tier == "full" else self.least_score * _QUICK_SHARE

    def verdict(self, pair: Pair, usual_pair: UsualPair, progress: Progress, *, entail: bool = True) -> Verdict:
        if not (pair.a.stems or pair.a.quantities):
            return Verdict("different", 0, ("there are no words to compare",))
        if objected := objection(pair):
            return _refusal(pair, objected)
        if not self.reads_meaning(pair) and (translated := self._in_any_language(pair, progress)):
            return translated
        score, tier = 0.0, "none"
        found: Features = {}
        synonyms_from = _SYNONYMS_FROM["small" if self.tier == "full" and not entail else self.tier]
        for tier, more in self.stages(pair, usual_pair, progress):
            found |= more()
            is_swap = pair.swap and _is_only_difference(pair)
            if (
                tier == "quick"
                and not is_swap
                and (score := chance(fitted_weights()[tier], found)) < self._least_quick_score
            ):
                break
            if tier in ("none", "quick") and self.reads_meaning(pair):
                continue
            if is_swap and _swap_closeness(pair, found) < synonyms_from:
                return _refusal(pair, swap_objection(pair))
            below, score = score, chance(fitted_weights()[tier], found)
            if tier == "full" and found["no_summaries"] and found["long_sentences"]:
                # The model lets any vague sentence follow from another on its topic, so here it may not decide alone.
                score = min(score, math.sqrt(below * score))
            if score < WORTH_ENTAILMENT or not entail:
                break
        if not pair.swap and found["least_covered"] == 1 and not found["one_negative"]:
            # The same words, and no guard objects: that needs no model.
            score, tier = max(score, 0.95), "none"
        if score < self.least_score:
            # A few words may be in another language without a sign of it.
            translated = None if pair.title_overlap else self._in_any_language(pair, progress)
            return translated or Verdict("different", round(score, 3))
        names = {
            "small": self.models.embedding_name,
            "full": f"{self.models.embedding_name}, {self.models.entailment_name}",
        }
        reasons = tuple(_reasons(pair, found))
        return Verdict("duplicate", round(min(score, 0.99), 3), reasons, names.get(tier), _is_borne_out(found))

    def reads_meaning(self, pair: Pair) -> bool:
        is_stand_in = self.models.multilingual_name == self.models.embedding_name
        return self.tier != "none" and not is_stand_in and pair.a.is_english and pair.b.is_english

    def _in_any_language(self, pair: Pair, progress: Progress) -> Verdict | None:
        """By plain closeness under a multilingual model. The guards know few languages, so it is always doubtful."""
        if not (name := self.models.multilingual_name) or pair.a.stems == pair.b.stems:
            return None
        swap = [" ".join(word.written for word in side) for side in pair.swap or ()]
        vectors = self.models.embed([pair.a.prose, pair.b.prose, *swap], progress, any_language=True)
        closeness = float((vectors[::2] * vectors[1::2]).sum(axis=1).min())
        # Shared words make two texts look close, and a translation has none.
        if closeness < (_CLOSE_IN_ANY_LANGUAGE if pair.title_overlap else _REWORDING_FROM):
            return None
        return Verdict(
            "duplicate", round(min(closeness, 0.99), 3), (f"close in meaning ({closeness:.2f})",), name, False
        )

    def stages(
        self, pair: Pair, usual_pair: UsualPair, progress: Progress
    ) -> Iterator[tuple[str, Callable[[], Features]]]:
        """Each set of weights, cheapest first, with the features that it adds. "quick" calls no model anew."""
        yield "none", lambda: features.of_wording(pair)
        if self.reads_meaning(pair):
            yield "quick", lambda: features.of_whole_rows(pair, usual_pair, self.models, progress)
            yield "small", lambda: features.of_meaning(pair, self.models, progress)
            if self.tier == "full":
                questions = features.entailment_questions(pair)
                yield "full", lambda: features.of_entailment(self.models.entail(questions, progress).tolist())


def _is_borne_out(found: Features) -> bool:
    """Does any one piece of evidence show the rows to be the same? Many weak ones can add up to a high score."""
    if found.get("title_least_entailed", 0) > 0:
        return True
    if found["one_negative"] or found["one_intended"]:
        return False
    if found["least_covered"] == 1 or found["same_titles"]:
        return True
    if "meaning" in found:
        return found["meaning"] >= _REWORDING_FROM
    return found["most_covered"] == 1 and not found["one_word"]


def _swap_closeness(pair: Pair, found: Features) -> float:
    # To the model, all characters that it does not know are one and the same.
    is_readable = all(word.folded.isascii() for side in pair.swap or () for word in side)
    return 1 - found.get("swap_distance", 1) if is_readable else 0


def _is_only_difference(pair: Pair) -> bool:
    """A longer stretch in other words is rewording, which the score judges."""
    return all(len(words) == 1 for words in pair.title_left_overs) or not (pair.a.is_english and pair.b.is_english)


def _refusal(pair: Pair, objected: Objection) -> Verdict:
    # A reason quotes pieces of a row, and masking does not recognise a piece of a secret.
    reason = "they differ in a value" if _holds_a_secret(pair) else objected.reason
    return Verdict("conflict" if objected.is_conflict else "different", 0, (reason,))


def _holds_a_secret(pair: Pair) -> bool:
    texts = [f"{row.title}. {row.summary}" for row in (pair.a, pair.b)]
    return any(mask(text) != text for text in texts)


def _reasons(pair: Pair, found: Features) -> Iterator[str]:
    if found["least_covered"] == 1:
        yield "the same words, or synonyms"
    elif found["most_covered"] == 1:
        yield "one says all that the other does"
    elif found["title_least_covered"] == 1:
        yield "the titles say the same"
    elif found["most_covered"] >= 0.4:
        yield f"{found['most_covered']:.0%} of one's words are in the other"
    if "meaning" in found:
        yield f"close in meaning ({found['meaning']:.2f})"
    elif found["most_covered"] < 0.4:
        yield f"similar wording ({found['fuzzy']:.2f})"
    if found.get("title_most_entailed", 0) > 0:
        yield "each implies the other" if found["title_least_entailed"] > 0 else "one implies the other"
    if pair.overlaps:
        yield "at the same time"
    if pair.a.quotes & pair.b.quotes:
        yield "they quote the same words"
    if found["shared_numbers"] and not _holds_a_secret(pair):
        agreed = [each.shown for each in pair.a.quantities if each not in pair.unmatched_quantities[0]]
        yield f"both say {listed(dict.fromkeys(agreed), 3)}"
