"""Telling whether a text is in another language, so that rules that read English leave it alone."""

import re

from rules.text.words import FUNCTION_WORDS, Passage, word_set

# Common words of other languages in Latin script, without accents, that are not also English words.
_FOREIGN = (
    word_set("""
    de da das dos em um uma nao que para com por mais muito meu minha seu sua ela ele eu os na nas nos ao aos foi tem
    sao esta estou gosta gosto todos todas tambem quando mas e o ou ate desde sempre
    el la los las del y en un una es muy mi su sus pero yo ella tiene tengo cada al se lo le les hace fue soy
    je elle il nous vous est et du des au aux une avec dans sur pas ne qui ses mes chez tous chaque suis aime
    der dem den das und ist nicht ein eine einen einem mit ich sie er zu zum zur von vom fur auf bei beim jeden jede
    auch nach mein meine ihr ihre sich wird habe aus
    di che non gli della delle dei nel nella sono ogni mio mia sua alle alla ho ha
    het een niet ik zij hij voor naar elke mijn heeft ook bij op
    och att jag inte ar og ikke jeg har til av hver varje
    nie sie jest na w z ze oraz sie jsem je ve bir ile icin cok her bu yang dan tidak saya dengan untuk setiap
    ja ei olen joka si cu este nu az egy nem toi khong cua kwa ya wa
""")
    - FUNCTION_WORDS
)
_ENGLISH = FUNCTION_WORDS - word_set("a as do am an in on no me so was will also her i is of have had for at to per s")
_LATIN = re.compile(r"[a-z]")
_OTHER_SCRIPT = re.compile(r"[^\W\d_\x00-\u024f\u1e00-\u1eff]")
_LOWER_CASE_WORD = re.compile(r"\b[^\W\d_A-Z][^\W\d_]*")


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
