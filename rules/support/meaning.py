"""Whether a turn means what a claim says: evidence from words, grammar and models, weighed by a fitted head.

The evidence comes in stages, cheapest first. A stage whose head is sure spares the next.
"""

import json
import math
import re
from collections.abc import Iterator
from functools import cache, cached_property
from itertools import pairwise
from pathlib import Path

import numpy as np

from rules.models.models import Models
from rules.support.claims import Claim, leading_name
from rules.support.judgement import Kind, Said
from rules.support.personhood import is_a_name, is_a_person
from rules.support.scopes import Word, question_of, scoped_words, sentences
from rules.text.lists import word_list
from rules.text.negation import denied_parts
from rules.text.people import RELATIONS, RELATIVES, names
from rules.text.verbs import past_verb
from rules.text.words import FUNCTION_WORDS, Stems, read, stem

Features = dict[str, float]
# By stage, then by kind, a weight for each feature. "Supported" has the score 0.
Weights = dict[str, dict[str, Features]]
WEIGHTS_FILE = Path(__file__).with_name("weights.json")
# Outside these chances of a fault, a cheap stage has settled it.
_OPEN = (0.08, 0.92)

_SCOPES = ("all_of_another", "none_asserted", "ended")
_HEDGES = Stems(word_list("support.hedges"))
# Cosines between single words: unrelated up to the first, and interchangeable from the second.
_UNRELATED, _SYNONYM = 0.3, 0.7
_MOST_WORDS = 200
_LONGEST_PREMISE = 500
_TO_THE_USER = {
    "are you": "am I",
    "you are": "I am",
    "you're": "I'm",
    "your": "my",
    "you": "I",
    "me": "you",
    "i": "you",
}
_ADDRESS = re.compile(rf"\b(?:{'|'.join(_TO_THE_USER)})\b", re.IGNORECASE)


@cache
def fitted_weights() -> Weights:
    weights: Weights = json.loads(WEIGHTS_FILE.read_text())["weights"]
    return weights


def chances(weights: dict[str, Features], found: Features) -> dict[Kind, float]:
    """For each kind of fault. What is left of 1 is the chance that the claim is supported."""
    odds = {kind: math.exp(sum(each.get(name, 0) * found[name] for name in found)) for kind, each in weights.items()}
    return {Kind(kind): each / (1 + sum(odds.values())) for kind, each in odds.items()}


class Comparison:
    """One claim against one turn."""

    def __init__(self, claim: Claim, said: Said, models: Models) -> None:
        self.claim, self.said, self.models = claim, said, models
        self.words = scoped_words(said, self._is_person)
        self.claimed = list(dict.fromkeys(each for each in claim.passage.words if each not in FUNCTION_WORDS))
        # For each word of the claim, how near the turn comes to it, from 0 to 1, and the words that come so near.
        self.nearness: dict[str, float] = {}
        self.matches: dict[str, list[Word]] = {}
        self._match_words()

    def weigh(self) -> tuple[str, dict[Kind, float]]:
        """The last stage that was needed, and its chances."""
        found: Features = {}
        for stage, more in self.stages():
            found |= more
            weighed = chances(fitted_weights()[stage], found)
            # The words can show that a turn is about something else, and not what it does to a shared subject.
            chance = sum(weighed.values())
            if chance < _OPEN[0] or (chance > _OPEN[1] and weighed[Kind.UNSUPPORTED] > 0.7):
                break
        return stage, weighed

    def stages(self) -> Iterator[tuple[str, Features]]:
        yield "none" if self.models.tier == "none" else "words", (found := self._of_words())
        if self.models.can_entail:
            vectors = self.models.embed([self.claim.written, self.passage])
            yield "topic", {"cosine": (cosine := 2 * float(vectors[0] @ vectors[1]))}
            yield self.models.tier, self._of_entailment(cosine, any(found[name] for name in _SCOPES))

    @cached_property
    def passage(self) -> str:
        """The sentence of the turn that comes nearest to the claim."""
        parts = sentences(self.said.words) or [self.said.words]
        scores = [0.0] * len(parts)
        for word, matches in self.matches.items():
            for number in {each.sentence for each in matches} - {-1}:
                scores[number] += self.nearness[word]
        return parts[scores.index(max(scores))]

    @property
    def missing(self) -> list[str]:
        return [word for word in self.claimed if self.nearness[word] < 0.75]

    @cached_property
    def swap(self) -> tuple[str, str] | None:
        """A word of the claim that the turn lacks, and the word that the turn has in its place."""
        words, own = self.claim.passage.words, self.claim.passage.stems
        for before, word in pairwise(words):
            if word in self.nearness and self.nearness[word] < 1:
                for each in self.words:
                    if (
                        stem(each.follows) == stem(before)
                        and each.stem not in own
                        and before not in ("i", "a", "the", "my")
                    ):
                        return word, each.text
        return None

    def scope(self, name: str) -> tuple[float, str]:
        """Of what the claim has from the turn, the share that lies only in a scope such as "other", and its cue."""
        matched = {word: each for word, each in self.matches.items() if each and self.nearness[word] >= 0.5}
        inside = {word: getattr(each[0], name) for word, each in matched.items() if all(getattr(m, name) for m in each)}
        if name == "other":
            inside = {word: who for word, who in inside.items() if not self._mentions(who)}
        share = sum(self.nearness[word] for word in inside) / max(1, sum(self.nearness[word] for word in matched))
        return share, next(reversed(inside.values()), "")

    @cached_property
    def denial(self) -> tuple[float, float]:
        """The shares of the claim's words that only the turn denies, and that only the claim does."""
        denied = read(" ".join(denied_parts(self.claim.passage))).vocabulary
        if not denied:
            return self.scope("denied")[0], 0
        if any(each.denied for matches in self.matches.values() for each in matches):
            return 0, 0
        return 0, sum(self.nearness[word] for word in self.claimed if word in denied) / max(1, len(self.claimed))

    def _match_words(self) -> None:
        heard: dict[str, list[Word]] = {}
        for each in self.words:
            heard.setdefault(stem(RELATIVES.get(each.text, each.text)), []).append(each)
        for word in self.claimed:
            self.matches[word] = heard.get(stem(RELATIVES.get(word, word)), [])
            self.nearness[word] = float(bool(self.matches[word]))
        unmatched, groups = [word for word in self.claimed if not self.matches[word]], [*heard.values()][:_MOST_WORDS]
        if unmatched and groups and self.models.tier != "none":
            vectors = self.models.embed([*unmatched, *(group[0].text for group in groups)])
            for word, cosines in zip(unmatched, vectors[: len(unmatched)] @ vectors[len(unmatched) :].T, strict=True):
                self.nearness[word] = min(0.99, max(0, float(cosines.max()) - _UNRELATED) / (_SYNONYM - _UNRELATED))
                self.matches[word] = groups[cosines.argmax()]

    def _is_person(self, word: str) -> bool:
        """A word with a capital may be a name."""
        return is_a_person(word, self.models) or (word[:1].isupper() and is_a_name(word, self.models))

    def _mentions(self, who: str) -> bool:
        """Does the claim name this other person, in any words?"""
        last, claim = who.split()[-1], self.claim.passage
        if self.claim.is_of_another or (self.claim.is_detail and not self.claim.is_personal):
            return True
        # "I work as a nurse" names nobody else.
        people = [word for word in self.claimed if not re.search(rf"\b(?:am|as|was) an? (?:\w+ )?{word}", claim.folded)]
        if last in FUNCTION_WORDS:
            return bool(names(claim) or leading_name(claim.text)) or any(map(self._is_person, people))
        return any(
            any(each.text == last for each in self.matches[word])
            and (self.nearness[word] >= 0.75 or self._is_person(word))
            for word in people
        ) or (last in RELATIONS and not RELATIONS.isdisjoint(people))

    def _of_words(self) -> Features:
        claim, nearness = self.claim, list(self.nearness.values()) or [1.0]
        is_affirmed = claim.passage.vocabulary.isdisjoint(("not", "no", "never"))
        is_plain = (
            is_affirmed
            and "i may" not in claim.passage.folded
            and _HEDGES().isdisjoint(map(stem, claim.passage.vocabulary))
        )
        other, who = self.scope("other")
        mine, theirs = (
            {RELATIVES[w] for w in each if w in RELATIVES} for each in (self.claimed, read(self.passage).words)
        )
        named = [word for word in names(claim.passage) if self.nearness.get(word, 1) < 1]
        near = sum(nearness) / len(nearness)
        return {
            "bias": 1,
            "shared": nearness.count(1) / len(nearness),
            "near": near,
            "all_shared": min(nearness) == 1,
            "farthest": min(nearness),
            "nearest": max(nearness),
            "none_near": max(nearness) < 0.5,
            "found": math.log1p(sum(nearness)),
            "lacking": math.log1p(len(nearness) - sum(nearness)),
            "long_claim": (is_long := len(nearness) >= 5 and not claim.is_detail),
            "long_and_near": is_long * near,
            "turn_length": math.log1p(len(self.words)) / 2,
            "detail": claim.is_detail,
            "label": not claim.is_personal,
            "swap": near * bool(self.swap),
            "name_lacking": near * bool(named),
            "other_name": near * bool(named and set(names(read(self.passage))) - claim.passage.vocabulary),
            "name_swapped": bool(self.swap and self.swap[0] in named and self.swap[1] in names(read(self.passage))),
            "other_relative": near * bool(mine - theirs and theirs - mine),
            "of_another": other * claim.is_personal * (who != "you"),
            "all_of_another": (other > 0.7) * near**2 * (who != "you"),
            "of_the_listener": other * (who == "you"),
            "supposed": (supposed := self.scope("supposed")[0] * is_plain),
            "staged": (staged := self.scope("staged")[0] * ("ask" not in claim.passage.stems) * is_affirmed),
            "asked": (asked := self.scope("asked")[0] * is_plain),
            "none_asserted": (max(supposed, staged, asked) > 0.7) * near**2,
            "ended": (self.scope("ended")[0] > 0.7) * is_plain * (not past_verb(claim.passage)),
            "denial_lost": self.denial[0],
            "plain_denial_lost": (self.denial[0] > 0.6) * (min(nearness) >= 0.75),
            "denial_added": self.denial[1],
            "hedged": not is_plain,
        }

    def _of_entailment(self, cosine: float, is_in_a_scope: bool) -> Features:
        claim, words = self.claim.passage.text, read(self.said.words).text
        start = max(0, min(words.find(self.passage) - _LONGEST_PREMISE // 3, len(words) - _LONGEST_PREMISE))
        whole = words[start : start + _LONGEST_PREMISE]
        if any(each[0].sentence < 0 for word, each in self.matches.items() if each and self.nearness[word] >= 0.5):
            question = _ADDRESS.sub(lambda match: _TO_THE_USER[match[0].lower()], question_of(self.said))
            whole = f"{question} {whole}"
        premises = list(dict.fromkeys([whole, self.passage[:_LONGEST_PREMISE]]))
        answers = self.models.entail([(whole, claim)])
        if answers[0, 1] < 0.9 and len(premises) > 1:
            answers = np.concatenate([answers, self.models.entail([(premises[1], claim)])])
        odds = np.clip(np.log(answers + 1e-6) - np.log(1 + 1e-6 - answers), -8, 8) / 4
        against = float(answers[:, 0].min())
        return {
            # The model often takes a supposed or reported fact for the speaker's own.
            "entailed": 0 if is_in_a_scope else float(odds[:, 1].max()),
            "surely_entailed": 0 if is_in_a_scope else float(answers[:, 1].max()),
            "entailed_in_a_scope": is_in_a_scope * float(odds[:, 1].max()),
            "contradicted": float(odds[:, 0].min()),
            "surely_contradicted": against,
            # The model finds a contradiction in any two unrelated statements.
            "contradicted_nearby": against * cosine,
        }
