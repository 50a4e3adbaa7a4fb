"""Words that could be said of anything, and what is left of a text without them."""

from collections.abc import Iterable
from functools import cache

from rules.text.dates import MONTHS, WEEKDAYS
from rules.text.english import is_english
from rules.text.lists import word_list, word_set
from rules.text.number_words import NUMBER_WORDS
from rules.text.people import names
from rules.text.phrases import Phrases
from rules.text.words import Passage, Stems, stem

FILLER = Stems(word_list("vagueness.filler"))
_LABELS = Stems(word_list("vagueness.labels"))
_ACTIVITIES = Stems(word_list("vagueness.activities"))
PADDING = Stems(word_list("vagueness.padding"))
_PURSUITS = word_set(word_list("vagueness.pursuits"))
_LEANS_ON_CONTEXT = Phrases(word_list("vagueness.leans_on_context"))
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


def is_vague_account(account: Passage, quotes: Iterable[Passage]) -> bool:
    """It does not say what happened."""
    left = activity_specifics(account)
    if len(left) > 3 or not account.text.strip() or not is_english(account):
        return False
    if account.stems & FILLER() or _LEANS_ON_CONTEXT.search(account):
        said = frozenset().union(*(quote.stems for quote in quotes))
        is_mostly_padding = 4 * len(left) <= len(account.stems) + 2 and left.isdisjoint(said)
        return len(left) <= 1 or (is_mostly_padding and not names(account))
    has_figures = any(word[0].isdigit() for word in account.words)
    is_named = has_figures or names(account) or account.words[1:] in (["change"], ["check"])
    return not left or (len(left) == 1 and len(account.words) <= 2 and not is_named)
