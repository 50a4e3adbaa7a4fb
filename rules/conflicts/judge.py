"""Whether one sentence rules another out: evidence from words, grammar and models, weighed by fitted heads.

The tuned model knows most, but it is slow. So it is asked last, and only about the few pairs that the cheaper
evidence leaves open.
"""

import math
import re
import unicodedata
from collections.abc import Iterator
from functools import cached_property
from itertools import dropwhile, pairwise, takewhile
from typing import NamedTuple

import numpy as np

from rules.base.thresholds import threshold
from rules.conflicts.sentence import (
    HEADS,
    PARTICLES,
    SOLE,
    Cue,
    Sentence,
    is_telling,
    names_a_day_or_time,
    root,
    topic_of,
)
from rules.models.models import Models
from rules.support.judgement import Said
from rules.support.personhood import is_a_name, is_a_person
from rules.support.scopes import scoped_words
from rules.text.amounts import amounts
from rules.text.dates import weekdays
from rules.text.lists import word_list, word_set
from rules.text.people import RELATIONS, names
from rules.text.phrases import Phrases
from rules.text.words import Stems

SURE = threshold("conflict_chance", 0.6, "X7, X8: the chance from which one statement is taken to rule out another")
DOUBT = threshold("doubtful_conflict_chance", 0.4, "X7, X8: the chance from which the two are listed as doubtful")
Features = dict[str, float]
# Below these chances, the next stage is not worth its time.
_WORTH = {"change words": 0.04, "change topic": 0.12, "states topic": 0.08}
_SHORT_ROW = 3
_PASSING, _NARROWING = (Phrases(word_list(f"changes.{name}")) for name in ("passing", "narrowing"))
_SAYS_LITTLE = word_set(word_list("changes.says_little"))
_EXCEPTING = Phrases(word_list("denials.excepts"))
_ACCENTS = re.compile("[\u0300-\u036f]")
_FEELINGS = Stems(word_list("denials.attitudes"))
# Cosines between single words: unrelated up to the first, and interchangeable from the second.
_UNRELATED, _SYNONYM = 0.3, 0.65
_ALIKE = 0.5
# Beside a name from the row, so small a chance of a change is enough to look closer.
_HINT = 0.2


class Answer(NamedTuple):
    chance: float
    model: str | None = None


class Comparison:
    """A row's sentence against a later one. With `are_states`, both say how things stand, and either may be older."""

    def __init__(
        self, row: Sentence, later: Sentence, models: Models, *, are_states: bool = False, is_event: bool = False
    ) -> None:
        self.row, self.later, self.models, self.are_states, self.is_event = row, later, models, are_states, is_event
        self.kind = "states" if are_states else "change"

    @classmethod
    def of_rows(cls, one: Sentence, other: Sentence, models: Models) -> "Comparison":
        """The one that tells of a change is taken for the later."""
        if bool(one.subject) != bool(other.subject):
            one, other = (each.implied or each for each in (one, other))
        row, later = sorted((one, other), key=lambda each: (each.is_news, each.negativity, each.text))
        return cls(row, later, models, are_states=not later.is_news)

    def weigh(self) -> Answer:
        if self.is_beside_the_point:
            return Answer(0)
        # A long row costs the model more, and has words in common with much that leaves it standing.
        cost = min(3, max(1, len(self.row.words) / _SHORT_ROW))
        for stage, found in self.stages():
            if (chance := self.chance(stage, found)) < cost * _WORTH.get(f"{self.kind} {stage}", 0):
                break
        else:
            if self.row.models and self.models.can_judge_support:
                return Answer(round(self.chance("tuned", self.of_tuned_model(chance)), 2), self.models.support_name)
        return Answer(round(chance, 2), self.models.embedding_name if self.row.models else None)

    def chance(self, stage: str, found: Features) -> float:
        weights = HEADS.fitted["heads"][f"{self.kind} {stage}"]
        return 1 / (1 + math.exp(-sum(weights[name] * value for name, value in found.items())))

    def stages(self) -> Iterator[tuple[str, Features]]:
        found = self._of_words() | (self._of_states() if self.are_states else self._of_change())
        yield "words" if self.row.models else "none", found
        if self.row.models:
            yield "topic", found | self._of_topic(found)

    def of_tuned_model(self, so_far: float) -> Features:
        return {"bias": 1, "so_far": _log_odds(so_far), "tuned": _log_odds(self.models.rules_out(*self.pair))}

    @property
    def is_beside_the_point(self) -> bool:
        """What the grammar settles: the later sentence is about somebody else, or asserts no change."""
        row, later, cue = self.row, self.later, self.cue
        if not (row.words and later.words):
            return True
        if self.are_states:
            if any(each.denials and _EXCEPTING.search(each.passage) for each in (row, later)):
                return True
            is_one_person = row.subject <= later.subject or later.subject <= row.subject
            return not is_one_person or bool(row.subject) != bool(later.subject)
        if row.subject and self._roots(later).isdisjoint(map(root, row.subject)):
            return True
        if cue and any(0 < cue.place - place < 4 for place in later.denials) and not later.is_lasting:
            return True
        if self._has_arrived or self._is_another_appointment or not self._bears_on_it:
            return True
        words = scoped_words(Said(later.text), self._is_person)
        focus = [each for each in words if cue and each.text == later.tokens[cue.place]] or words
        # "The GP put my dose up" is about the user.
        others = {each.other for each in focus if each.other.startswith(("my ", "our ")) or each.other in RELATIONS}
        are_new = (max(map(self._near, each.split())) < 0.8 for each in others)
        is_anothers = not self._is_done_to_the_user and any(are_new)
        return is_anothers or all(each.hypothetical or each.staged or each.asked for each in focus)

    @property
    def _bears_on_it(self) -> bool:
        """It changes or denies something like the row's words, or gives another answer in the row's matter."""
        row, later = self.row, self.later
        places = [*later.denials, *(each.place for each in later.cues)]
        shared = max(map(self._near, later.words))
        if not row.models:
            # With no model to ask, a word in common is too little, unless it is all of what changed.
            is_its = any(self._aim(at)[2] and not _SAYS_LITTLE.issuperset(later.object_of(at)) for at in places)
            return is_its or (self._covered >= 0.5 and bool(places or later.is_lasting or amounts(later.passage)))
        if any(self._aim(place)[1] >= _ALIKE for place in places) or (
            shared == 1 and (later.change >= _ALIKE or later.denials)
        ):
            return True
        if shared >= _ALIKE and (
            later.is_lasting or (amounts(later.passage) and amounts(row.passage) and not self.is_event)
        ):
            return True
        topics = set(map(topic_of, later.matters))
        is_one_matter = not self.is_event and topics and not topics.isdisjoint(map(topic_of, row.matters))
        least = _HINT if self._shares_a_name else _ALIKE
        return bool(is_one_matter) or (shared >= _ALIKE and later.tells_of_a_change >= least)

    @property
    def _shares_a_name(self) -> bool:
        return not self.later.spoken_of.isdisjoint(names(self.row.passage))

    @property
    def _is_another_appointment(self) -> bool:
        """ "Ida's swimming" is not "Ida's checkup", and a book club is no journal club."""
        if not self.is_event:
            return False
        row, later = self.row, self.later
        named = {*names(row.passage), *names(later.passage)}
        owners = {x for x, y in pairwise(row.tokens[:-1]) if x in named and y == "s"}
        if all(self._near(word) < _ALIKE for word in later.words if word not in owners):
            return True
        *_, sort, thing = ["", "", *(later.object_of(self.cue.place) if self.cue else [])]
        has_a_sort = any(y == thing and is_telling(x) for x, y in pairwise(row.tokens))
        return has_a_sort and (sort, thing) in pairwise(later.tokens) and self._near(sort) < _ALIKE

    @property
    def _has_arrived(self) -> bool:
        """ "We moved to Lisbon" is how "Lives in Lisbon" came about."""
        tokens, cue = self.later.tokens, self.cue
        if not cue or cue.moving < cue.ending or "to" not in tokens[cue.place :]:
            return False
        after = tokens[tokens.index("to", cue.place) + 1 :]
        goal = list(takewhile(is_telling, dropwhile(("a", "an", "the").__contains__, after)))
        return "".join(goal).isalpha() and self._roots(self.row).issuperset(map(root, goal))

    @property
    def _is_done_to_the_user(self) -> bool:
        return bool(self.cue and not {"me", "my", "our", "us"}.isdisjoint(self.later.tokens[self.cue.place :]))

    @staticmethod
    def _roots(sentence: Sentence) -> set[str]:
        return set(map(root, sentence.tokens))

    def _is_person(self, word: str) -> bool:
        return is_a_person(word, self.models) or (word[:1].isupper() and is_a_name(word, self.models))

    @cached_property
    def _nearness(self) -> dict[str, list[float]]:
        """For each later word, how near it is to each of the row's, from 0 to 1."""
        own, later = self.row.words, self.later.words
        near = np.array([[float(root(x) == root(y)) for x in own] for y in later])
        if self.row.models:
            vectors = self.models.embed([*later, *own])
            cosines = vectors[: len(later)] @ vectors[len(later) :].T
            # To the embeddings, all numbers are alike.
            cosines *= np.array([word.isalpha() for word in later])[:, None]
            near = np.maximum(near, np.clip((cosines - _UNRELATED) / (_SYNONYM - _UNRELATED), 0, 0.9))
        return dict(zip(later, near.tolist(), strict=True))

    @property
    def _covered(self) -> float:
        """The share of the row's words that the later sentence has."""
        return float(np.array(list(self._nearness.values())).max(axis=0).mean())

    def _near(self, word: str) -> float:
        return max(self._nearness.get(word) or [0])

    def _aim(self, place: int) -> tuple[float, float, float]:
        """How near the row the object's last, nearest and farthest word are: "the scooter key" is not the scooter."""
        near = [self._near(word) for word in self.later.object_of(place)] or [0]
        return near[-1], max(near), min(near)

    @cached_property
    def cue(self) -> Cue | None:
        """The likeliest to be about the row."""
        own = self._roots(self.row)
        cues = [each for each in self.later.cues if root(self.later.tokens[each.place]) not in own]
        return max(cues, key=lambda each: sum(each[1:]) * (0.5 + sum(self._aim(each.place))), default=None)

    def _of_words(self) -> Features:
        row, later = self.row, self.later
        cued = {later.tokens[each.place] for each in later.cues}
        rest = [self._near(word) for word in later.words if word not in cued and word.isalpha()] or [0]
        mine, theirs = ({each.value for each in amounts(side.passage)} for side in (row, later))
        named, other_names = set(names(row.passage)), set(names(later.passage))
        return {
            "bias": 1,
            "nearest": max(rest),
            "covered": self._covered,
            "shares_a_name": self._shares_a_name,
            "row_length": math.log(len(row.words)),
            "left_over": math.log1p(len(rest) - sum(rest)),
            "opposed": abs(row.negativity - later.negativity),
            "both_negative": min(row.negativity, later.negativity),
            "denies_it": max((self._aim(place)[1] for place in later.denials), default=0) * (1 - row.negativity),
            "narrowed": any(each.negativity > 0.5 and _NARROWING.search(each.passage) for each in (row, later)),
            "other_amount": bool(mine - theirs and theirs - mine) * max(rest),
            "other_name": bool(named - other_names and other_names - named),
        }

    def _of_change(self) -> Features:
        row, later, cue = self.row, self.later, self.cue
        _, ending, moving, disliking = cue or Cue(0, 0, 0, 0)
        head, part, whole = self._aim(cue.place) if cue else (0, 0, 0)
        nearest, days = max(map(self._near, later.words)), weekdays(row.passage)
        return {
            "ending": ending + disliking,
            "moving": moving,
            "ends_it": (ending + disliking) * head,
            "ends_part": (ending + disliking) * part,
            "moves_it": moving * head,
            "moves_part": moving * part,
            "changes_all_of_it": (ending + moving) * whole,
            "changes_event": (ending + moving) * part * self.is_event,
            "lasting": later.is_lasting * nearest,
            "passing": bool(_PASSING.search(later.passage)) and not later.is_lasting,
            "row_is_past": row.is_past * (not self.is_event),
            "no_sign": not (cue or later.denials or later.is_lasting),
            "event_gets_a_time": self.is_event
            * moving
            * whole
            * ("new" not in later.tokens)
            * names_a_day_or_time(later.passage),
            "row_is_feeling": not _FEELINGS().isdisjoint(row.passage.stems),
            "row_is_news": row.is_news,
            "other_day": bool(days and weekdays(later.passage) - days) * nearest,
            "of_another": any(self._near(each) < 0.8 for each in later.subject) * (not self._is_done_to_the_user),
        }

    def _of_states(self) -> Features:
        row, later = self.row, self.later
        denied = [self._near(word) for word in later.words if later.negativity > 0.5] or [0]
        sole = [SOLE.search(each.passage) for each in (row, later)]
        things = [each.string[each.end() :].split()[:1] for each in sole if each]
        return {
            "denies_all_of_it": min(denied) * (1 - row.negativity),
            "denies_last_word": denied[-1] * (1 - row.negativity),
            "one_is_sole": any(sole),
            "same_sole_thing": len(things) == 2 and things[0] == things[1],
            "one_is_named": bool(names(row.passage)) != bool(names(later.passage)),
            "same_verb": root(row.words[0]) == root(later.words[0]),
            "one_is_past": row.is_past != later.is_past,
        }

    def _of_topic(self, found: Features) -> Features:
        mine, theirs = self.row.matters, self.later.matters
        pairs = [(x, y, min(mine[x], theirs[y])) for x in mine for y in theirs]
        same = max((each for x, y, each in pairs if x == y and ":" not in x), default=0)
        cosine = float(self.row.vector @ self.later.vector)
        features = {
            "cosine": 2 * cosine,
            "opposed_on_topic": found["opposed"] * cosine,
            "one_matter": same,
            "one_side": max((each for x, y, each in pairs if x == y and ":" in x), default=0),
            "two_sides": max((each for x, y, each in pairs if _are_two_sides(x, y)), default=0),
        }
        if self.are_states:
            return features
        topic = max((each for x, y, each in pairs if topic_of(x) == topic_of(y)), default=0)
        change = min(1, found["ending"] + found["moving"] + self.later.is_lasting)
        return features | {"news": self.later.tells_of_a_change, "matter_changes": topic * change}

    @property
    def claim(self) -> str:
        """The row as a sentence that can be true or false."""
        return f"{self.row.written.rstrip('.')} is going ahead as planned." if self.is_event else self.row.text

    @property
    def pair(self) -> tuple[str, str]:
        """What the tuned model reads. It takes any two names with accents for the same, so they are left out."""
        later, claim = (_ACCENTS.sub("", unicodedata.normalize("NFD", each)) for each in (self.later.text, self.claim))
        return self._without_idiom(later), claim

    def _without_idiom(self, text: str) -> str:
        """The embeddings know that "I packed in" tells of an end, and the tuned model often does not."""
        tokens, cue = self.later.tokens, self.cue
        if self.are_states or not cue or cue.ending < 0.3 or cue.ending + cue.moving < 0.6:
            return text
        word, before = tokens[cue.place], tokens[max(0, cue.place - 3) : cue.place]
        if not word.endswith("ed") or (before and {"i", "we"}.isdisjoint(before)):
            return text
        return re.sub(rf"(?i)\b{word} (?:{'|'.join(sorted(PARTICLES))})\b", "gave up", text, count=1)


def _log_odds(chance: float) -> float:
    return math.log((chance + 0.01) / (1.01 - chance))


def _are_two_sides(one: str, other: str) -> bool:
    is_idle = "idle" in (one, other) and not {"occupation", "employer"}.isdisjoint((one, other))
    return is_idle or (one != other and one.partition(":")[0] == other.partition(":")[0])
