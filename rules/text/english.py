"""Telling whether a text is in another language, so that rules that read English leave it alone."""

import re

from rules.text.lists import word_list
from rules.text.words import FUNCTION_WORDS, Passage, once, word_set

_FOREIGN = word_set(word_list("languages.foreign")) - FUNCTION_WORDS
_SHARED = word_set(word_list("languages.shared"))
_ENGLISH = FUNCTION_WORDS - _SHARED
_LATIN = re.compile(r"[a-z]")
_OTHER_SCRIPT = re.compile(r"[^\W\d_\x00-\u024f\u1e00-\u1eff]")
_LOWER_CASE_WORD = re.compile(r"\b[^\W\d_A-Z][^\W\d_]*")


@once
def is_english(passage: Passage) -> bool:
    """True unless there is a sign of another language. Names, which have capitals, are no such sign."""
    text = passage.folded
    if not text.isascii() and 2 * len(_OTHER_SCRIPT.findall(text)) > len(_LATIN.findall(text)):
        return False
    foreign = len(passage.vocabulary & _FOREIGN)
    if not foreign and passage.text.isascii():
        return True
    english = len(passage.vocabulary & _ENGLISH)
    if english > foreign + 1:
        return True
    accented = sum(word.islower() and not word.isascii() for word in _LOWER_CASE_WORD.findall(passage.text))
    shared = len(passage.vocabulary & FUNCTION_WORDS) - english
    return foreign + accented <= english + shared / 2 + len(passage.words) // 8
