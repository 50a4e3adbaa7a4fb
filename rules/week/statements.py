"""Picking the lasting statements about themselves out of what a user said."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from rules.models.models import Models
from rules.support.judgement import Said
from rules.support.scopes import scoped_words, sentences
from rules.text.english import is_english
from rules.text.lists import word_list, word_set
from rules.text.phrases import Phrases
from rules.text.verbs import AUXILIARIES, BASES, could_be_finite, is_past, third_person
from rules.text.words import read
from store.base.progress import Progress

_FLEETING, _LASTING = (Phrases(word_list(f"statements.{name}")) for name in ("fleeting", "lasting_words"))
_TALKING, _ADVERBS = word_set(word_list("statements.talking")), word_set(word_list("verbs.adverbs"))
_SUBJECTS = frozenset(["i", "my", "we", "our"])
_POINTING = word_set(word_list("statements.pointing"))
_ASKING = word_set(word_list("statements.asking"))
_FIRST_PERSON = re.compile(r"\b(?:i|my|we|our|im|ive)\b", re.IGNORECASE)
_NAME_OR_YEAR = re.compile(r" (?:[A-Z]\w|(?:19|20)\d\d\b)")
# Where a fact ends and a request or a remark begins, or the other way round.
_BREAK = re.compile(
    r"[;:]\s|\s?[–—]\s*|\s?-\s|,? (?:so|but|because|and) (?=(?:i|we|my|our|it|please|can|could|do|don't|need|want)\b)"
    r"|, (?:so|but|which) |, (?!my [\w-]+,)(?=(?:i|we|my|our|it|please|can|could|would|what|how|any)\b)"
    r"|\b(?:remember|note) that ",
    re.IGNORECASE,
)
_OPENING = re.compile(
    r"^(?:(?:\w+ ){0,2}\w+, )*(?:(?:and|but|so|also|oh|ok|well|plus|btw|fyi) )*"
    r"(?!my [\w-]+,)(?=(?:i|we|my|our)\b)",
    re.I,
)
# A longer turn is mostly something pasted.
_LONGEST_TURN, _MOST_WORDS, _LATEST_SUBJECT = 2000, 40, 4
_MOST_IN_A_TITLE = 10
LASTS_FROM, _FOR_LASTING_WORDS, _FOR_A_NAME = 0.2, 0.2, 0.1


def first_person(said: Said) -> Iterator[str]:
    """The stretches of a turn, word for word, that assert something of the speaker and can stand alone."""
    text = said.words
    if len(text) > _LONGEST_TURN or "```" in text or not _FIRST_PERSON.search(text) or not is_english(read(text)):
        return
    words = scoped_words(said, lambda _: False)
    for number, sentence in enumerate(sentences(text)):
        unmeant = {each.text for each in words if each.sentence == number and (each.hypothetical or each.staged)}
        for part in _BREAK.split(sentence):
            stretch = _OPENING.sub("", part.strip()).rstrip(" .!,")
            if (
                _stands_alone(stretch)
                and unmeant.isdisjoint(read(stretch.partition(", ")[0]).words)
                and not _is_quoted(stretch, text)
            ):
                yield stretch


def _is_quoted(stretch: str, text: str) -> bool:
    before = text.partition(stretch)[0]
    return before.count('"') % 2 == 1 or before.count("“") > before.count("”") or before.rpartition("\n")[2][:1] == ">"


def _stands_alone(stretch: str) -> bool:
    passage = read(stretch)
    words = passage.words
    at = next((place for place, word in enumerate(words[: _LATEST_SUBJECT + 1]) if word in _SUBJECTS), None)
    if at is None or not 2 < len(words) <= _MOST_WORDS or "?" in stretch or _FLEETING.search(passage):
        return False
    # "Every Tuesday I swim" has its subject late, and "Cancel my order" has none.
    if at and (words[0] in BASES | AUXILIARIES | _ASKING or is_past(words[0])):
        return False
    if words[at] in ("my", "our"):
        # "My coat" says nothing, and "Pip is my dog" has its verb first.
        has_verb = any(word == "s" or could_be_finite(word) for word in words[at + 2 : -1])
        if not (has_verb or (at > 1 and words[at - 1] in ("is", "are"))):
            return False
    elif at and words[at - 1] in AUXILIARIES:
        return False
    verb = next((word for word in words[at + 1 :] if word not in _ADVERBS and word not in ("do", "not")), "")
    is_talk = words[at] in ("i", "we") and verb in _TALKING
    return (
        not is_talk
        and _POINTING.isdisjoint([*words[: at + 5], *words[:8][-1:]])
        and passage.vocabulary.isdisjoint(("you", "your"))
    )


def lasting(stretches: Sequence[str], models: Models, progress: Progress) -> list[float]:
    """Above `LASTS_FROM` for what is worth remembering."""
    worded = np.array([bool(_LASTING.search(read(each))) for each in stretches], dtype=float)
    if models.tier == "none" or not stretches:
        return list(worded)
    named = np.array([bool(_NAME_OR_YEAR.search(each)) for each in stretches])
    return list(
        models.embed(stretches, progress) @ _direction(models) + _FOR_LASTING_WORDS * worded + _FOR_A_NAME * named
    )


@lru_cache(maxsize=4)
def _direction(models: Models) -> NDArray[np.float64]:
    """Ridge regression on the examples."""
    good, bad = (word_list(f"statements.{name}").strip().split("\n") for name in ("lasting", "passing"))
    vectors, wanted = models.embed([*good, *bad]), np.repeat([1, -1], [len(good), len(bad)])
    return np.asarray(vectors.T @ np.linalg.solve(vectors @ vectors.T + 0.5 * np.eye(len(vectors)), wanted))


_VERBS = {
    "am": "is",
    "are": "is",
    "'re": "is",
    "have": "has",
    "don't": "doesn't",
    "haven't": "hasn't",
    "'m": "is",
    "'ve": "has",
}
_OPENS_WITH_I = re.compile(
    rf"(?:i|we)(?: |(?='))((?:(?:{'|'.join(sorted(_ADVERBS))}|\w{{3,}}ly) )*)([\w']+)(.*)", re.I | re.S
)
_OWN_WORDS = {
    "my": "their",
    "our": "their",
    "me": "them",
    "us": "them",
    "myself": "themselves",
    "i": "they",
    "we": "they",
}
_OWN_WORDS |= {"i'm": "they're", "i am": "they are", "i was": "they were", "mine": "theirs"}
_OWN_WORD = re.compile(rf"\b(?!US\b)(?i:{'|'.join(sorted(_OWN_WORDS, key=len, reverse=True))})\b")


def as_title(stretch: str) -> str:
    """ "I keep bees on my roof" becomes "Keeps bees on their roof"."""
    text = stretch.replace("’", "'")
    if len(text.split()) > _MOST_IN_A_TITLE and len((first := text.partition(", ")[0]).split()) > 1:
        # What follows a whole statement is detail, which the quote keeps.
        text = first if _stands_alone(first) else text
    if opened := _OPENS_WITH_I.fullmatch(text):
        adverbs, verb, rest = opened[1], opened[2].lower(), opened[3]
        is_kept = verb != "do" and (verb in AUXILIARIES or is_past(verb) or verb == "quit")
        text = adverbs + (_VERBS.get(verb) or (verb if is_kept else third_person(verb))) + rest
    text = _OWN_WORD.sub(lambda match: _OWN_WORDS[match[0].lower()], re.sub(r"(?i)^(?:my|our) ", "", text))
    return text[:1].upper() + text[1:]
