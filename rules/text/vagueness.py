"""Words that could be said of anything, and what is left of a text without them."""

from functools import cache

from rules.text.dates import MONTHS, WEEKDAYS
from rules.text.lists import word_list, word_set
from rules.text.number_words import NUMBER_WORDS
from rules.text.words import Passage, Stems, stem

FILLER = Stems(word_list("vagueness.filler"))
_LABELS = Stems(word_list("vagueness.labels"))
_ACTIVITIES = Stems(word_list("vagueness.activities"))
PADDING = Stems(word_list("vagueness.padding"))
_PURSUITS = word_set(word_list("vagueness.pursuits"))
_WHEN = Stems(" ".join([*MONTHS, *WEEKDAYS, *NUMBER_WORDS, "tomorrow pm st nd rd th"]))


@cache
def _unspecific() -> frozenset[str]:
    return FILLER() | _LABELS() | _WHEN()


def specifics(passage: Passage) -> set[str]:
    """The stems that say what a label is about. A date says when, and not what."""
    left = {each for each in passage.stems - _unspecific() if not each[0].isdigit()}
    return left.union(map(stem, passage.vocabulary & _PURSUITS))


def activity_specifics(passage: Passage) -> set[str]:
    """The same for an account of time spent, where "work" and "meeting" say nothing either."""
    return specifics(passage) - _ACTIVITIES()
