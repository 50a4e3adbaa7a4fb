"""A text, folded and split once, for every rule that reads it."""

import re
import unicodedata
from functools import cache, lru_cache

# Judging the opening of a very long text is as good, and bounds the time that any pattern can take.
LONGEST_READ = 4000


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


FUNCTION_WORDS = word_set("""
    a about above across after again against ago all almost along already also although always am among an and
    another any are around as at away back be because been before behind being below besides between both but by can
    could did do does doing done down during each either else even ever every for from had has have having he her
    here hers herself him himself his how however i if in into is it its itself just least less may me might mine
    more most much must my myself neither never no none nor not of off on once one only onto or other others our
    ours ourselves out over own per quite rather really s same shall she should since so some still such than that
    the their theirs them themselves then there these they this those though through throughout till to too toward
    towards under unless until up upon us very via was we were what whatever when whenever where whether which while
    whilst who whom whose why will with within without would yet you your yours
""")

# Each irregular verb as its base, its past and, where that differs, its participle.
_IRREGULAR = """
    become/became begin/began/begun bite/bit/bitten blow/blew/blown break/broke/broken bring/brought build/built
    burn/burnt buy/bought catch/caught choose/chose/chosen come/came deal/dealt dig/dug draw/drew/drawn
    drink/drank/drunk drive/drove/driven eat/ate/eaten fall/fell/fallen feed/fed feel/felt fight/fought find/found
    flee/fled fly/flew/flown forget/forgot/forgotten freeze/froze/frozen get/got/gotten give/gave/given go/went/gone
    grow/grew/grown hang/hung hear/heard hide/hid/hidden hold/held keep/kept know/knew/known lay/laid lead/led
    learn/learnt leave/left lend/lent lose/lost make/made mean/meant meet/met pay/paid rebuild/rebuilt redo/redid
    rewrite/rewrote/rewritten ride/rode/ridden ring/rang/rung run/ran say/said see/saw/seen sell/sold send/sent
    shake/shook shoot/shot sing/sang/sung sink/sank sit/sat sleep/slept speak/spoke/spoken spend/spent stand/stood
    steal/stole/stolen sting/stung strike/struck sweep/swept swim/swam/swum take/took/taken teach/taught tear/tore
    tell/told think/thought throw/threw/thrown undergo/underwent wake/woke wear/wore/worn win/won
    withdraw/withdrew write/wrote/written
"""
IRREGULAR_PASTS = {form: forms[0] for forms in (each.split("/") for each in _IRREGULAR.split()) for form in forms[1:]}
_BASES = IRREGULAR_PASTS | {"children": "child", "teeth": "tooth", "feet": "foot", "people": "person", "mice": "mouse"}

_WORD = re.compile(r"[^\W_]+")
_ASCII_BREAKS = bytes(code if chr(code).isalnum() else ord(" ") for code in range(256))
_TYPOGRAPHY = {"’": "'", "‘": "'", "–": "-", "—": " - ", "“": '"', "”": '"'}
_ACCENTED = re.compile(r"[\u00e0-\u024f\u1e00-\u1eff\u0300-\u036f]")
_CONTRACTION = re.compile(r"can't\b|won't\b|n't\b|'(?:m|re|ve|ll|d)\b")
_EXPANDED = {"can't": "can not", "won't": "will not", "n't": " not"}
_EXPANDED |= {"'m": " am", "'re": " are", "'ve": " have", "'ll": " will", "'d": " would"}
_UNPUNCTUATED = {f"{verb}nt": f"{verb} not" for verb in word_set("do does did is was are have has would could")}
_UNPUNCTUATED |= {"cant": "can not", "wont": "will not", "im": "i am", "ive": "i have", "cannot": "can not"}
_UNPUNCTUATED_WORDS = frozenset(_UNPUNCTUATED)
_SENTENCE_BREAK = re.compile(r"(?<!\bDr)[.!?]\s+(?=\D)|(?<=[a-z]{4})\.\s+|[;\n]")
_CLAUSE_BREAK = re.compile(r"[.!?](?:\s+|$)|[;\n()]|[,:]\s|\s-\s|\s(?=(?:but|so|because|although|though|whereas)\s)")


def fold(text: str) -> str:
    """In lower case, with plain punctuation and without the accents of Latin letters."""
    text = text.lower()
    if text.isascii():
        return text
    for fancy, plain in _TYPOGRAPHY.items():
        text = text.replace(fancy, plain)
    if text.isascii():
        return text
    return _ACCENTED.sub(_unaccented, text)


def _unaccented(match: re.Match[str]) -> str:
    return _plain_letter(match[0])


@cache
def _plain_letter(letter: str) -> str:
    return "".join(each for each in unicodedata.normalize("NFD", letter) if not unicodedata.combining(each))


def split_words(folded: str) -> list[str]:
    if folded.isascii():
        return folded.encode().translate(_ASCII_BREAKS).decode().split()
    return _WORD.findall(folded)


@lru_cache(maxsize=100_000)
def stem(word: str) -> str:
    from snowballstemmer.english_stemmer import EnglishStemmer

    # A stemmer keeps state, and checks run on several threads.
    return str(EnglishStemmer().stemWord(_BASES.get(word, word))) if len(word) < 40 else word


class Passage:
    """Get one from `read`. `folded` has its contractions spelled out, so that “not” is always a word."""

    __slots__ = ("_stems", "folded", "text", "vocabulary", "words")

    def __init__(self, text: str) -> None:
        self.text = text = text[:LONGEST_READ]
        folded = fold(text)
        if "'" in folded:
            folded = _CONTRACTION.sub(lambda match: _EXPANDED[match[0]], folded)
        words = split_words(folded)
        vocabulary = frozenset(words)
        if not vocabulary.isdisjoint(_UNPUNCTUATED_WORDS):
            folded = _WORD.sub(lambda match: _UNPUNCTUATED.get(match[0], match[0]), folded)
            words = split_words(folded)
            vocabulary = frozenset(words)
        self.folded, self.words, self.vocabulary = folded, words, vocabulary
        self._stems: frozenset[str] | None = None

    @property
    def stems(self) -> frozenset[str]:
        """Of the words that carry meaning, numbers included."""
        if self._stems is None:
            self._stems = frozenset(map(stem, self.vocabulary - FUNCTION_WORDS))
        return self._stems

    def clauses(self) -> list["Passage"]:
        return [read(part.strip()) for part in _CLAUSE_BREAK.split(self.text) if part.strip()]

    def sentences(self) -> list["Passage"]:
        return [read(part.strip()) for part in _SENTENCE_BREAK.split(self.text) if part.strip()]

    def words_for(self, stems: frozenset[str] | set[str]) -> list[str]:
        """The words, as written and in order, that have these stems."""
        return list(dict.fromkeys(word for word in self.words if word not in FUNCTION_WORDS and stem(word) in stems))


# Rules take rows in small batches, so a few hundred texts cover the ones in hand.
read = lru_cache(maxsize=512)(Passage)


class Stems:
    """A vocabulary that matches every form of its words. Stemming waits for the first use, to keep start-up short."""

    def __init__(self, words: str) -> None:
        self.words = word_set(words)
        self._stems: frozenset[str] | None = None

    def __call__(self) -> frozenset[str]:
        if self._stems is None:
            self._stems = frozenset(map(stem, self.words))
        return self._stems
