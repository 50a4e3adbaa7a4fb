"""A little grammar: the forms of verbs, and a sentence's main verb and tense."""

from dataclasses import dataclass

from rules.text.dates import DAY_WORDS
from rules.text.lists import word_list
from rules.text.words import FUNCTION_WORDS, IRREGULAR_PASTS, Passage, once, word_set

STATE_VERBS = word_set(word_list("verbs.state_verbs"))
ACTION_VERBS = word_set(word_list("verbs.action_verbs"))
_ADVERBS = word_set(word_list("verbs.adverbs"))
_PRONOUNS = word_set(word_list("verbs.pronouns"))
_OBJECTS = word_set(word_list("verbs.objects"))
_BEFORE_A_PARTICIPLE = word_set(word_list("verbs.before_a_participle"))
_NOT_NARRATING = word_set(word_list("verbs.not_narrating"))
AUXILIARIES = word_set(word_list("verbs.auxiliaries"))
_SAME_IN_THE_PAST = word_set(word_list("verbs.same_in_the_past"))
_NEVER_NOUNS, _ALSO_NOUNS = word_set(word_list("verbs.never_nouns")), word_set(word_list("verbs.also_nouns"))
BASES = _NEVER_NOUNS | _ALSO_NOUNS | STATE_VERBS | ACTION_VERBS
_PASTS = {forms[1]: forms[0] for forms in (each.split("/") for each in word_list("verbs.irregular").split())}
_PAST_AUXILIARIES = {"was": "is", "were": "are", "had": "has", "did": "does"}
_PAST_AUXILIARIES |= {f"{past}n't": f"{present}n't" for past, present in _PAST_AUXILIARIES.items()}
_NOT_VERBS = FUNCTION_WORDS | DAY_WORDS


def third_person(base: str) -> str:
    if base.endswith("y") and base[-2:-1] not in "aeiou":
        return base[:-1] + "ies"
    return base + ("es" if base.endswith(("s", "sh", "ch", "x", "z", "o")) else "s")


PRESENT_VERBS = frozenset(map(third_person, _NEVER_NOUNS))
PRESENT_VERBS_OR_NOUNS = frozenset(map(third_person, _ALSO_NOUNS))
_BASE_OF_PRESENT = {third_person(base): base for base in STATE_VERBS | ACTION_VERBS} | {"is": "is", "has": "has"}


def ends_like_present(word: str) -> bool:
    return len(word) > 3 and word.endswith("s") and not word.endswith(("ss", "us", "is", "'s"))


def is_past(word: str) -> bool:
    regular = len(word) > 3 and word.endswith("ed") and (not word.endswith("eed") or word[:-1] in BASES)
    return regular or word in _PASTS or word in _PAST_AUXILIARIES


def base_of_past(word: str) -> str | None:
    """None for a verb that is not listed."""
    if word in _PASTS or not word.endswith("ed"):
        return _PASTS.get(word)
    stems = (word[:-1], word[:-2], word[:-3] + "y", word[:-3] if word[-3:-2] == word[-4:-3] else "")
    return next((stem for stem in stems if stem in BASES), None)


def present_of(past: str) -> str | None:
    base = base_of_past(past)
    return third_person(base) if base else _PAST_AUXILIARIES.get(past)


def could_be_finite(word: str) -> bool:
    """For the word right after a singular subject, where little else can stand."""
    return word in AUXILIARIES or word in _SAME_IN_THE_PAST or ends_like_present(word) or is_past(word)


def narrates(word: str) -> bool:
    """A past form that tells what happened, and not how things stand."""
    return word not in _NOT_NARRATING and (is_past(word) or word in IRREGULAR_PASTS or word == "quit")


@once
def past_verb(passage: Passage) -> str | None:
    """The first verb that tells of something that happened. "Is being repaired" does not."""
    words = passage.words
    for place, word in enumerate(words):
        if narrates(word) or (word == "left" and place == 0 and words[1:2] != ["handed"]):
            before = words[max(0, place - 2) : place]
            if _BEFORE_A_PARTICIPLE.isdisjoint(before) and before[-1:] not in (["a"], ["an"], ["the"], ["s"]):
                return word
    return None


@dataclass(frozen=True, slots=True)
class Opening:
    """How a statement such as "Noor usually walks to work" begins."""

    # Empty where it is left out or is a pronoun; else the word that may be a name.
    subject: str
    adverb: str
    # As written. It may turn out to be no verb.
    verb: str
    # A word such as "his" follows it, as one follows a verb and seldom a plural.
    has_object: bool = False

    @property
    def present(self) -> str | None:
        """The verb's base, if it is in the third person of the present."""
        is_a_verb = self.has_object and self.verb not in _NOT_VERBS and ends_like_present(self.verb)
        return _BASE_OF_PRESENT.get(self.verb) or (self.verb[:-1] if is_a_verb else None)


@once
def opening(passage: Passage) -> Opening:
    words = [*passage.words[:6], "", "", "", ""]
    place, subject, adverb = 0, "", ""
    while words[place] in _PRONOUNS:
        place += 1
    if words[place] in ("double", "triple", "batch", "meal", "re"):
        place += 1
    first, second = words[place : place + 2]
    is_verb = first in _ADVERBS or narrates(first) or first in _BASE_OF_PRESENT
    if not is_verb and (second in _ADVERBS or narrates(second) or second in _BASE_OF_PRESENT):
        subject, place = first, place + 1
    while words[place] in _ADVERBS:
        adverb, place = adverb or words[place], place + 1
    return Opening(subject, adverb, words[place], words[place + 1] in _OBJECTS)
