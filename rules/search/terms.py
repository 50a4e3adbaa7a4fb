"""Text in any script as the words and terms that the index holds. A term is a word's stem."""

import re
import unicodedata
from collections.abc import Collection, Iterator
from functools import lru_cache

from rules.text.words import split_words, stem
from store.model.prose import UNSPACED

# Accents, and the vowel points of Hebrew and Arabic, which people leave out when they type.
_OPTIONAL_MARKS = "\u0300-\u036f\u0591-\u05bd\u05bf\u05c1\u05c2\u05c7\u064b-\u065f\u0670"
_INDIC = "\u0900-\u0963\u0966-\u0dff"
_PICTURES = "\u2600-\u27bf\U0001f300-\U0001faff"
_TOKEN = re.compile(f"([{UNSPACED}]+)|(?:[^\\W_{UNSPACED}]|[{_OPTIONAL_MARKS}{_INDIC}])+|[{_PICTURES}]")
_IS_UNSPACED = re.compile(f"[{UNSPACED}]").match
_IS_CYRILLIC = re.compile("[а-я]").match
_LEFT_OUT = re.compile(f"[{_OPTIONAL_MARKS}\\x00-/:-`{{-\\x7f]")
_PLAIN_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe", "ð": "d"})
_LONGEST_WORD = 80


def words_of(text: str) -> list[str]:
    """In lower case and without accents. An unspaced script gives each character, and each pair of them."""
    if text.isascii():
        return split_words(text.lower())
    return [word for _, _, word in _placed_words(text)]


@lru_cache(maxsize=200_000)
def term_of(word: str) -> str:
    word = word[:_LONGEST_WORD]
    if word.isascii():
        return stem(word) if word.isalpha() else word
    if _IS_CYRILLIC(word):
        from snowballstemmer.russian_stemmer import RussianStemmer

        # Its endings are spelled with й, which folding has made и.
        return _folded(RussianStemmer().stemWord(re.sub("(?<=[аеиоуыя])и$", "й", word))) or word
    return word


def is_unspaced(word: str) -> bool:
    return bool(_IS_UNSPACED(word))


def matching_spans(text: str, terms: Collection[str]) -> list[tuple[int, int]]:
    """Where the words with these terms stand in `text`, in order and without overlap."""
    spans: list[tuple[int, int]] = []
    for start, end, word in _placed_words(text):
        if term_of(word) in terms:
            if spans and start <= spans[-1][1]:
                spans[-1] = spans[-1][0], max(end, spans[-1][1])
            else:
                spans.append((start, end))
    return spans


def _placed_words(text: str) -> Iterator[tuple[int, int, str]]:
    for match in _TOKEN.finditer(text):
        if match[1]:
            for start in range(*match.span()):
                for end in range(start + 1, min(start + 2, match.end()) + 1):
                    yield start, end, unicodedata.normalize("NFKC", text[start:end])
        elif word := _folded(match[0]):
            yield match.start(), match.end(), word


@lru_cache(maxsize=50_000)
def _folded(word: str) -> str:
    bare = _LEFT_OUT.sub("", unicodedata.normalize("NFKD", word).casefold())
    return unicodedata.normalize("NFC", bare).translate(_PLAIN_LETTERS)
