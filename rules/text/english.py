"""Telling whether a text is in another language, so that rules that read English leave it alone."""

import re

from rules.text.lists import word_list
from rules.text.verbs import PRESENT_VERBS
from rules.text.words import FUNCTION_WORDS, Passage, fold, once, word_set

_FOREIGN = word_set(word_list("languages.foreign")) - FUNCTION_WORDS
_SHARED = word_set(word_list("languages.shared"))
_ENDINGS = tuple(word_list("languages.endings").split())
_ENGLISH = FUNCTION_WORDS - _SHARED
_LATIN = re.compile(r"[a-z]")
_OTHER_SCRIPT = re.compile(r"[^\W\d_\x00-\u024f\u1e00-\u1eff]")
_PLAIN_WORD = re.compile(r"(?<![\w./-])[^\W\d_]++(?![\w/-]|\.\w)")
_LOWER_CASE_WORD = re.compile(r"\b[^\W\d_A-Z][^\W\d_]*")


def _foreign_words(passage: Passage) -> int:
    """Not the "Los" of a name, nor the "e" of "e-mail". Without a function word, a fragment's endings have to tell."""
    signs = passage.vocabulary & _FOREIGN
    if passage.vocabulary.isdisjoint(_ENGLISH):
        spelled = [word for word in passage.words if len(word) > 7 and word.endswith(_ENDINGS)]
        if spelled and not any(word in PRESENT_VERBS or word.endswith(("ing", "ed")) for word in passage.words):
            signs = signs.union(spelled)
    if not signs:
        return 0
    plain = (word for word in _PLAIN_WORD.findall(passage.text) if word.islower())
    return len(signs & {passage.words[0], *map(fold, plain)})


@once
def is_english(passage: Passage) -> bool:
    """True unless there is a sign of another language. Names, which have capitals, are no such sign."""
    text = passage.folded
    if not text.isascii() and 2 * len(_OTHER_SCRIPT.findall(text)) > len(_LATIN.findall(text)):
        return False
    foreign = _foreign_words(passage)
    if not foreign and passage.text.isascii():
        return True
    english = len(passage.vocabulary & _ENGLISH) + (passage.words[0] in PRESENT_VERBS if passage.words else 0)
    if english > foreign + 1:
        return True
    accented = sum(word.islower() and not word.isascii() for word in _LOWER_CASE_WORD.findall(passage.text))
    shared = len(passage.vocabulary & FUNCTION_WORDS) - english
    return foreign + accented <= english + shared / 2 + len(passage.words) // 8
