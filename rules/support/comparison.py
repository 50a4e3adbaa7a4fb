"""One claim against one turn, word by word: what the turn lacks, and what it denies, supposes or says of another.

It gives the reason for the model's verdict, and without models it finds the plainest faults by itself.
"""

import re
from functools import cached_property
from itertools import pairwise

from rules.models.models import Models
from rules.support.claims import Claim, leading_name
from rules.support.judgement import Kind, Said
from rules.support.personhood import is_a_name, is_a_person
from rules.support.scopes import Word, scoped_words, sentences
from rules.text.dates import DAY_WORDS, MONTHS
from rules.text.lists import word_list, word_set
from rules.text.negation import denied_parts
from rules.text.people import RELATIONS, RELATIVES, names
from rules.text.verbs import past_verb
from rules.text.words import FUNCTION_WORDS, WORD, Stems, fold, read, stem

# The scopes in which a word may lie, and the fault that each makes.
SCOPES = {
    "other": Kind.OTHER_PERSON,
    "staged": Kind.NOT_ASSERTED,
    "hypothetical": Kind.NOT_ASSERTED,
    "asked": Kind.NOT_ASSERTED,
    "ended": Kind.CONTRADICTED,
    "denied": Kind.CONTRADICTED,
}
_HEDGES = Stems(word_list("support.hedges"))
_OTHERS = word_set("he she him his her they them their you your who someone somebody everyone")
_NO_PEOPLE = FUNCTION_WORDS | DAY_WORDS | MONTHS.keys()
# Cosines between single words: unrelated up to the first, and interchangeable from the second.
_UNRELATED, _SYNONYM = 0.3, 0.7
_MOST_WORDS, _MOST_BESIDE_A_SWAP = 200, 3
_PREPOSITIONS = word_set("to in on at with from of for by called named")


class Comparison:
    def __init__(self, claim: Claim, said: Said, models: Models) -> None:
        self.claim, self.said, self.models = claim, said, models
        self.words = scoped_words(said, self._is_person)
        self.claimed = list(dict.fromkeys(each for each in claim.passage.words if each not in FUNCTION_WORDS))
        # For each word of the claim, how near the turn comes to it, from 0 to 1, and the words that come so near.
        self.nearness: dict[str, float] = {}
        self.matches: dict[str, list[Word]] = {}
        self._match_words()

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
        """The farthest first."""
        return sorted((word for word in self.claimed if self.nearness[word] < 0.75), key=self.nearness.__getitem__)

    @cached_property
    def swap(self) -> tuple[str, str] | None:
        """A word of the claim that the turn lacks, and the word that the turn has in its place."""
        own, unsaid = self.claim.passage.stems, [word for word in self.claimed if self.nearness[word] < 1]
        for before, word in pairwise(self.claim.passage.words) if len(unsaid) <= _MOST_BESIDE_A_SWAP else ():
            for each in self.words if word in unsaid else ():
                is_in_its_place = stem(each.follows) == stem(before) and each.stem not in own
                if is_in_its_place and (
                    before in _PREPOSITIONS or (self.nearness[word] and each in self.matches[word])
                ):
                    return word, each.text
        akin = [word for word in unsaid if self.nearness[word] > 0.4 and self.matches[word][0].stem not in own]
        return (akin[0], self.matches[akin[0]][0].text) if len(akin) == len(unsaid) == 1 else None

    @cached_property
    def scopes(self) -> dict[str, tuple[float, str]]:
        """By scope: of what the claim has from the turn, the share that lies only there, and the word that shows it."""
        claim, found = self.claim.passage, {name: self._scope(name) for name in SCOPES}
        # "If I won, I would go" is not even a plan.
        is_unreal = {"if", "would"} <= read(self.passage).vocabulary
        hedges = _HEDGES() - {"plan", "intend"} if is_unreal else _HEDGES()
        is_hedged = "i may" in claim.folded or not hedges.isdisjoint(map(stem, claim.vocabulary))
        # The claim may keep the scope itself.
        kept = {"staged": "ask" in claim.stems, "ended": is_hedged or past_verb(claim), "denied": self._denied}
        kept |= dict.fromkeys(("hypothetical", "asked"), is_hedged or self._denied)
        kept["hypothetical"] = kept["hypothetical"] or (
            found["hypothetical"][1] == "if" and not is_unreal and "when" in claim.vocabulary
        )
        return {name: each for name, each in found.items() if each[0] and not kept.get(name)}

    @property
    def denial_added(self) -> float:
        """The share of the claim's words that it denies and the turn does not."""
        if any(each.denied for matches in self.matches.values() for each in matches):
            return 0
        return sum(self.nearness[word] for word in self.claimed if word in self._denied) / max(1, len(self.claimed))

    @property
    def has_another_person(self) -> bool:
        """The turn speaks of somebody besides the user, or passes on a text."""
        turn = read(self.said.words)
        if not _OTHERS.isdisjoint(turn.vocabulary) or re.search(r'["“]|: ', turn.text) or names(turn):
            return True
        words = (word for word in WORD.findall(turn.text)[:_MOST_WORDS] if fold(word) not in _NO_PEOPLE)
        return any(self._is_person(word) for word in words if word.isalpha())

    @cached_property
    def _denied(self) -> frozenset[str]:
        return read(" ".join(denied_parts(self.claim.passage))).vocabulary

    def _scope(self, name: str) -> tuple[float, str]:
        matched = {word: each for word, each in self.matches.items() if each and self.nearness[word] >= 0.5}
        inside = {word: getattr(each[0], name) for word, each in matched.items() if all(getattr(m, name) for m in each)}
        if name == "other":
            inside = {word: who for word, who in inside.items() if not self._mentions(who)}
        share = sum(self.nearness[word] for word in inside) / max(1, sum(self.nearness[word] for word in matched))
        return share, next(reversed(inside.values()), "")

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
