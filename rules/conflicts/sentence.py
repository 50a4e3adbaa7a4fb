"""One sentence, read for what it changes and which matter it settles. No list could hold every way to say "sold",
so directions among the embeddings place each word and sentence. `tests/tools/fit_conflicts.py` fits them."""

import re
from functools import cache, cached_property, lru_cache
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rules.duplicates.reading.vocabulary import ENDINGS, REFUSALS, REFUSING_PHRASES
from rules.models.heads import Heads
from rules.models.models import Models
from rules.support.claims import claims, leading_name
from rules.support.personhood import is_a_name
from rules.text.clocks import clocks
from rules.text.dates import DAY_WORDS, MONTHS, dates, weekdays
from rules.text.lists import word_list, word_set
from rules.text.people import RELATIONS, RELATIVES, names
from rules.text.phrases import Phrases
from rules.text.verbs import is_past, past_verb
from rules.text.words import FUNCTION_WORDS, IRREGULAR_PASTS, LONGEST_READ, Passage, read, split_words, stem
from store.secrets import mask

HEADS = Heads(Path(__file__).with_name("weights.json"))
PARTICLES = word_set(word_list("changes.particles"))
TIMES = word_set(word_list("changes.times")) | DAY_WORDS | MONTHS.keys()
_TOKEN = re.compile(r"[^\W_]+|[,.:;!?(]| - ")
_STATES, _BEFORE_A_VERB, _PASSIVE = (
    word_set(word_list(f"changes.{name}")) for name in ("states", "before_a_verb", "passive")
)
_LEADING_IN = PARTICLES | word_set(word_list("changes.leading_in"))
_OBJECTS = word_set("the my our it them that this all today tomorrow off out")
_DENYING = word_set(word_list("grammar.negators"))
_LASTING = Phrases(word_list("changes.lasting"))
SOLE = Phrases(word_list("changes.sole"))
_ADDRESSED = re.compile(r"(?:^|, |Thanks |Hey |Hi )([A-Z]\w+)(?=[,.!?]|$)")
_CHECKBOX = re.compile(r"^\[[ xX]\] ")
_LISTED = ENDINGS | REFUSALS | {verb for verb, _ in REFUSING_PHRASES} | {"longer", "anymore", "more", "instead"}
_LONGEST = 300
_LEAST_CUE, _LEAST_MATTER = 0.25, 0.2
_ONE_TOPIC = dict.fromkeys(("occupation", "employer", "idle"), "work")
Vector = NDArray[np.float32]


@cache
def _directions(name: str) -> Vector:
    return np.array(list(HEADS.fitted[name].values()), dtype=np.float32) / np.float32(10)


def _chances(name: str, vector: Vector) -> Vector:
    """Of each class. What is left of 1 is the chance of none."""
    odds = np.exp(_directions(name) @ np.append(vector, 1))
    return np.asarray(odds / (1 + odds.sum()))


def matters_of(vector: Vector) -> dict[str, float]:
    """How surely a text settles each matter that has one answer at a time, such as "home" or "partner:without"."""
    chances = zip(HEADS.fitted["matters"], _chances("matters", vector).tolist(), strict=True)
    return {name: chance for name, chance in chances if chance >= _LEAST_MATTER}


def topics_of(vector: Vector) -> set[str]:
    """Two texts that may answer one question share one of these."""
    return set(map(topic_of, matters_of(vector)))


def topic_of(matter: str) -> str:
    return _ONE_TOPIC.get(matter, matter.partition(":")[0])


class Cue(NamedTuple):
    """Words that may tell of a change, and how surely they tell of each kind."""

    place: int
    ending: float
    moving: float
    disliking: float


@lru_cache(maxsize=50_000)
def _scores(words: str, models: Models | None) -> tuple[float, ...]:
    is_listed = words in ENDINGS or words in REFUSALS or tuple(words.split()) in REFUSING_PHRASES
    scores = _chances("words", models.embed([words])[0]).tolist() if models else [0, 0, 0]
    return (1, 0, 0) if is_listed and sum(scores) < 0.5 else tuple(scores)


def may_tell_of_a_change(text: str, models: Models) -> bool:
    """Without the models only the listed words can, and that is quick to see."""
    return models.tier != "none" or not _LISTED.isdisjoint(split_words(text[:LONGEST_READ].lower()))


class Sentence:
    """`text` is in the first person, as the user would say it, and `written` as its row has it."""

    def __init__(self, text: str, models: Models, written: str = "") -> None:
        self.text = mask(text[: 2 * _LONGEST])[:_LONGEST]
        self.written = mask(written)[:_LONGEST] if written else self.text
        self.passage = read(self.text)
        self.models = models if HEADS.suit(models) else None
        self.tokens: list[str] = _TOKEN.findall(self.passage.folded)

    @classmethod
    def of_row(cls, title: str, user: str | None, models: Models) -> list["Sentence"]:
        title = _CHECKBOX.sub("", title)
        found = claims(title[: 2 * _LONGEST], user, read(title[:20]), lambda word: is_a_name(word, models))
        return [cls(each.passage.text, models, each.written) for each in found] or [cls(title, models)]

    @cached_property
    def words(self) -> list[str]:
        """Those that say what it is about."""
        return list(dict.fromkeys(filter(is_telling, self.tokens)))

    @cached_property
    def cues(self) -> list[Cue]:
        found = []
        for place, word in enumerate(self.tokens):
            if self._may_tell(place):
                # A particle may stand beyond the object, as in "gave it up".
                after = takewhile(str.isalnum, self.tokens[place + 1 : place + 5])
                particles = [each for n, each in enumerate(after) if each in PARTICLES and (each != "in" or not n)]
                forms = [word, *(f"{word} {each}" for each in particles[:1])]
                # "Gone up" is not "gone".
                scores = max((_scores(each, self.models) for each in forms[::-1]), key=lambda each: min(0.6, sum(each)))
                found += [Cue(place, *scores)] if sum(scores) >= _LEAST_CUE else []
        return found

    def _may_tell(self, place: int) -> bool:
        """It may be a verb, or a state as in "the trip is off". Any noun has some likeness to a verb."""
        word, before = self.tokens[place], self.tokens[place - 1] if place else ""
        if word in _STATES:
            return word not in PARTICLES or before in ("is", "s", "am", "are", "")
        if not word.isalpha() or word in TIMES or before in ("the", "a", "an", "my", "our"):
            return False
        is_verb = is_past(word) or word in IRREGULAR_PASTS or word.endswith("ing") or word in REFUSALS
        after = "".join(self.tokens[place + 1 : place + 2])
        is_an_order = not before.isalnum() and (after in _OBJECTS or after.endswith("ing"))
        return is_verb or (word not in FUNCTION_WORDS and (is_an_order or before in _BEFORE_A_VERB))

    def object_of(self, place: int) -> list[str]:
        """What the word at `place` changes or denies: the words after it, or else its subject."""
        tokens = self.tokens
        start = place + 1 + len(list(takewhile(_LEADING_IN.__contains__, tokens[place + 1 :])))
        run = [each for each in takewhile(lambda each: each == "s" or is_telling(each), tokens[start:]) if each != "s"]
        before = list(filter(is_telling, tokens[:place]))
        if tokens[start : start + 1] in (["it"], ["them"]):
            return before[-1:]
        is_passive = tokens[place] not in _DENYING and not _PASSIVE.isdisjoint(tokens[max(0, place - 2) : place])
        is_indirect = not {"to", "on", "at", "with"}.isdisjoint(tokens[place + 1 : start])
        if before and (not run or run[0].isdigit() or is_passive or is_indirect):
            return before[-3:]
        return run

    @cached_property
    def denials(self) -> list[int]:
        return [place for place, word in enumerate(self.tokens) if word in _DENYING]

    @cached_property
    def is_lasting(self) -> bool:
        return bool(_LASTING.search(self.passage))

    @cached_property
    def changed(self) -> set[str]:
        """The stems of what it may change or deny."""
        if not (self.models or self.is_lasting):
            return {root(word) for each in self.cues for word in self.object_of(each.place)[-1:]}
        places = [*self.denials, *(each.place for each in self.cues)]
        words = self.words if self.is_lasting else (word for place in places for word in self.object_of(place))
        return set(
            map(root, [*words, *(self.spoken_of.intersection(names(self.passage)) if past_verb(self.passage) else ())])
        )

    @cached_property
    def spoken_of(self) -> set[str]:
        """Its words, which may be names however they are typed, but for somebody addressed as in "Thanks, Gina"."""
        return set(self.words) - {read(each).folded for each in _ADDRESSED.findall(self.text)}

    @property
    def change(self) -> float:
        return max((each.ending + each.moving for each in self.cues), default=0)

    @cached_property
    def is_news(self) -> bool:
        """It tells of a change, as "Sold the scooter" and "No longer drives" do."""
        told = (each for each in self.cues if not self.tokens[each.place].endswith(("s", "ing")) and each.place < 5)
        is_done = any(each.ending + each.moving >= 0.5 and "am" not in self.tokens[: each.place] for each in told)
        return is_done or self.is_lasting

    @property
    def is_choice(self) -> bool:
        """It names a favourite or a preference, of which there may be only one."""
        return bool(SOLE.search(self.passage))

    @cached_property
    def negativity(self) -> float:
        return max([float(bool(self.denials)), *(each.ending + each.disliking for each in self.cues)])

    @cached_property
    def subject(self) -> set[str]:
        """The words for somebody other than the user, if it opens with them."""
        words = self.passage.words
        start = words[1:3] if words[:1] == ["my"] else words[:1]
        if kin := {RELATIVES.get(word, word) for word in start if word in RELATIONS}:
            return kin | set(names(self.passage)).intersection(words[:3])
        name = leading_name(self.text)
        return {read(name).folded} if name and self.models and is_a_name(name, self.models) else set()

    @cached_property
    def implied(self) -> "Sentence | None":
        """ "Husband teaches woodwork" also says that the user has a husband. Everybody has parents."""
        kin = sorted(each for each in self.subject & RELATIVES.keys() if not re.search("mother|father", each))
        is_current = not (self.is_past or self.change >= 0.5 or "late" in self.tokens[:3])
        return Sentence(f"I have a {kin[0]}.", self.models) if kin and is_current and self.models else None

    @cached_property
    def is_past(self) -> bool:
        """It tells of what happened, and not of how things stand."""
        words, verb = self.passage.words[:4], past_verb(self.passage)
        return "never" not in words and (verb in words or "was" in words or "used" in words)

    @cached_property
    def vector(self) -> Vector:
        assert self.models
        return np.asarray(self.models.embed([self.text])[0])

    @cached_property
    def matters(self) -> dict[str, float]:
        """A denial turns a side round: "has no husband" is "partner:without"."""
        found = matters_of(self.vector)
        if not self.denials and self.change < 0.5:
            return found
        return {re.sub(":with$", ":without", name): chance for name, chance in found.items()}

    @property
    def tells_of_a_change(self) -> float:
        return float(_chances("sentences", self.vector)[0])


def is_telling(token: str) -> bool:
    return token.isalnum() and token not in FUNCTION_WORDS and token not in TIMES and token not in _DENYING


def names_a_day_or_time(passage: Passage) -> bool:
    has_day = any(each.day for each in dates(passage)) or weekdays(passage)
    return bool(has_day or any(each.is_sure for each in clocks(passage)))


def root(word: str) -> str:
    return stem(RELATIVES.get(word, word))
