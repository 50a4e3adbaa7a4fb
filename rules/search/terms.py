"""Text in any script as the words and terms that the index holds. A term is a word's stem."""

import re
from collections.abc import Collection, Iterator

from rules.text.words import TOKEN, fold, split_words, stem
from store.model.prose import UNSPACED

_UNSPACED = re.compile(f"[{UNSPACED}]")
# The index splits at ASCII punctuation, which folding can bring out of a sign such as ⑴.
_PUNCTUATION = re.compile(r"[\x00-/:-`{-\x7f]")
_LONGEST_WORD = 80


def words_of(text: str) -> list[str]:
    """Folded. An unspaced script gives each character, and each pair of them."""
    return split_words(fold(text)) if text.isascii() else [word for _, _, word in _placed_words(text)]


def term_of(word: str) -> str:
    return stem(word[:_LONGEST_WORD])


def is_unspaced(word: str) -> bool:
    return bool(_UNSPACED.match(word))


def matching_spans(text: str, terms: Collection[str]) -> list[tuple[int, int]]:
    """Where the words with these terms stand in `text`, in order and without overlap."""
    spans: list[tuple[int, int]] = []
    for start, end, word in _placed_words(text) if terms else ():
        if term_of(word) in terms:
            if spans and start <= spans[-1][1]:
                spans[-1] = spans[-1][0], max(end, spans[-1][1])
            else:
                spans.append((start, end))
    return spans


def _placed_words(text: str) -> Iterator[tuple[int, int, str]]:
    for match in TOKEN.finditer(text):
        start, end = match.span()
        if word := _PUNCTUATION.sub("", fold(match[0])):
            yield start, end, word
        if is_unspaced(match[0]) and _UNSPACED.match(text, end):
            yield start, end + 1, fold(text[start : end + 1])
