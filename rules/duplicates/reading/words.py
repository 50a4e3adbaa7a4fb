"""Words in any script, reduced to stems."""

import re
import threading
import unicodedata
from functools import cache
from typing import Any

from rapidfuzz.distance import OSA

from rules.duplicates.reading.vocabulary import GRAMMAR, RELATIVES, SYNONYMS
from rules.text.words import IRREGULAR_PASTS

# What a row says beyond this is not read, except to tell whether two rows are identical.
MOST_CHARACTERS = 20_000
_BY_CHARACTER = "\u3040-\u30ff\u3400-\u9fff"
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"
# Python's \w leaves out combining marks, on which Indic scripts depend.
_LETTER = rf"(?:[^\W_{_BY_CHARACTER}{_UNSPACED}]|[\u0300-\u036f\u0900-\u0963\u0966-\u0dff])"
_SYMBOL = "\u2600-\u27bf\U0001f300-\U0001faff"
WORD = re.compile(rf"{_LETTER}+(?:[+#]+(?!\w))?|[{_BY_CHARACTER}{_UNSPACED}{_SYMBOL}]")
_PLAIN_WORD = re.compile(r"[A-Za-z0-9]+(?:[+#]+(?!\w))?")
_ACCENT = re.compile("[\u0300-\u036f]")
DOUBLED = re.compile(r"(.)\1")
_MOST_REMEMBERED = 200_000
_stemming = threading.Lock()


def fold(word: str) -> str:
    """Without case or accents."""
    if word.isascii():
        return word.lower()
    return unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFKD", word.casefold())))


@cache
def _stemmer(language: str) -> Any:
    import snowballstemmer

    return snowballstemmer.stemmer(language)


class _Stems(dict[str, str]):
    def __missing__(self, word: str) -> str:
        if len(self) > _MOST_REMEMBERED:
            self.clear()
        folded = fold(word)
        folded = IRREGULAR_PASTS.get(folded, folded)
        folded = SYNONYMS.get(folded) or RELATIVES.get(folded, folded)
        if folded in GRAMMAR:
            folded = ""
        elif 3 < len(folded) < 40 and folded.isalpha():
            with _stemming:
                folded = _stemmer("russian" if "а" <= folded[0] <= "я" else "english").stemWord(folded)
        self[word] = folded
        return folded


# The stem of a word as written; empty for a word of grammar.
stem = _Stems().__getitem__


def stems(text: str) -> list[str]:
    text = text[:MOST_CHARACTERS]
    return list(filter(None, map(stem, (_PLAIN_WORD if text.isascii() else WORD).findall(text))))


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
