"""Words as two rows are compared by them: synonyms and words for one relative count as the same."""

import re
from functools import lru_cache

from rapidfuzz.distance import OSA

from rules.duplicates.reading.vocabulary import GRAMMAR, SYNONYMS
from rules.text import words
from rules.text.people import RELATIVES
from rules.text.words import IRREGULAR_PASTS, TOKEN, fold

# What a row says beyond this is not read, except to tell whether two rows are identical.
MOST_CHARACTERS = 20_000
DOUBLED = re.compile(r"(.)\1")


@lru_cache(maxsize=200_000)
def stem(word: str) -> str:
    """Of a word as written; empty for a word of grammar."""
    folded = fold(word)
    folded = IRREGULAR_PASTS.get(folded, folded)
    folded = SYNONYMS.get(folded) or RELATIVES.get(folded, folded)
    return "" if folded in GRAMMAR else words.stem(folded)


def stems(text: str) -> list[str]:
    text = text[:MOST_CHARACTERS]
    is_plain = text.isascii() and "+" not in text and "#" not in text
    return list(filter(None, map(stem, words.split_words(text) if is_plain else TOKEN.findall(text))))


def is_misspelling(one: str, other: str) -> bool:
    """Strict, since one letter also parts Maria from Mario and house from horse."""
    shorter = min(len(one), len(other))
    if shorter < 4 or one[0] != other[0] or not (one.isalpha() and other.isalpha()):
        return False
    if DOUBLED.sub(r"\1", one) == DOUBLED.sub(r"\1", other):
        return shorter > 4
    if OSA.distance(one, other, score_cutoff=1) > 1:
        return False
    if sorted(one) == sorted(other):
        return True
    return shorter > 4 and one[-1] == other[-1] and (len(one) != len(other) or shorter > 6)
