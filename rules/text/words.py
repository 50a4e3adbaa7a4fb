"""Folding, splitting and stemming, and the passage: a text that is read once for everything that asks about it."""

import re
import unicodedata
from collections.abc import Callable
from functools import cached_property, lru_cache, wraps
from typing import Any, TypeVar

from rules.text.lists import word_list
from rules.text.lists import word_set as word_set
from rules.text.number_words import NUMBER_WORDS, SPELLED, figure, in_figures
from store.model.prose import UNSPACED

# Judging the opening of a very long text is as good, and bounds the time that a rule can take.
LONGEST_READ = 4000

FUNCTION_WORDS = word_set(word_list("grammar.empty")) | word_set(word_list("grammar.telling"))


def _bases(name: str) -> dict[str, str]:
    return {form: forms[0] for forms in (each.split("/") for each in word_list(name).split()) for form in forms[1:]}


IRREGULAR_PASTS = _bases("verbs.irregular")
_BASES = IRREGULAR_PASTS | _bases("grammar.irregular_plurals")

# Python's \w leaves out combining marks: the vowels of Indic scripts, accents, and Hebrew and Arabic vowel points.
_OPTIONAL_MARKS = "\u0300-\u036f\u0591-\u05bd\u05bf\u05c1\u05c2\u05c7\u064b-\u065f\u0670"
_SPACED_WORD = rf"(?:[^\W_{UNSPACED}]|[{_OPTIONAL_MARKS}\u0900-\u0963\u0966-\u0dff])+"
# A word. Where a script has no spaces, the whole run.
WORD = re.compile(f"{_SPACED_WORD}|[{UNSPACED}]+")
# For comparing and searching: a word, with the signs of C++ or A+; one character of a script without spaces; an emoji.
TOKEN = re.compile(rf"[A-Za-z][+#]{{1,2}}(?![\w+#])|{_SPACED_WORD}|[{UNSPACED}\u2600-\u27bf\U0001f300-\U0001faff]")

_ASCII_BREAKS = bytes(code if chr(code).isalnum() else ord(" ") for code in range(256))
# In short runs, since normalising a long run of combining marks takes quadratic time.
_NOT_ASCII = re.compile(r"[^\x00-\x7f]{1,64}")
_TYPOGRAPHY = str.maketrans(
    dict.fromkeys("’‘‚‛´ʼ′", "'") | dict.fromkeys("“”„‟″", '"') | dict.fromkeys("‐‑‒–―−", "-") | {"—": " - "}
)
_PLAIN_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe", "ð": "d"})
_DROPPED = re.compile(f"[{_OPTIONAL_MARKS}\u00ad\u200b-\u200f\u2060\ufeff]")

_EXPANDED = {"can't": "can not", "won't": "will not", "n't": " not"}
_EXPANDED |= {"'m": " am", "'re": " are", "'ve": " have", "'ll": " will", "'d": " would"}
_UNPUNCTUATED = {f"{verb}nt": f"{verb} not" for verb in word_set("do does did is was are have has would could")}
_UNPUNCTUATED |= {"cant": "can not", "wont": "will not", "im": "i am", "ive": "i have", "cannot": "can not"}
_CONTRACTION = re.compile(rf"(?:{'|'.join(_EXPANDED)})\b|(?<![^\W_])(?:{'|'.join(_UNPUNCTUATED)})(?![^\W_])")
_SENTENCE_BREAK = re.compile(r"(?<!\bDr)[.!?]\s++(?=\D)|(?<=[a-z]{4})\.\s+|[;\n]")
_CLAUSE_BREAK = re.compile(r"[.!?](?:\s+|$)|[;\n()]|[,:]\s|\s-\s|\s(?=(?:but|so|because|although|though|whereas)\s)")


def fold(text: str) -> str:
    """Without case or accents, and with plain punctuation: "Straße Café" becomes "strasse cafe"."""
    return (text if text.isascii() else _NOT_ASCII.sub(lambda match: _folded_run(match[0]), text)).lower()


@lru_cache(maxsize=50_000)
def _folded_run(run: str) -> str:
    bare = _DROPPED.sub("", unicodedata.normalize("NFKD", run.translate(_TYPOGRAPHY)).casefold())
    return unicodedata.normalize("NFC", bare).translate(_PLAIN_LETTERS)


def split_words(text: str) -> list[str]:
    """What WORD finds. Plain ASCII, which most text is, splits several times faster as bytes."""
    return text.encode().translate(_ASCII_BREAKS).decode().split() if text.isascii() else WORD.findall(text)


@lru_cache(maxsize=200_000)
def stem(word: str) -> str:
    """The stem of a folded word, in English or Russian."""
    from snowballstemmer.english_stemmer import EnglishStemmer
    from snowballstemmer.russian_stemmer import RussianStemmer

    if len(word) >= 40 or not word.isalpha():
        return word
    # A stemmer keeps state, and checks run on several threads, so each word gets its own.
    if "а" <= word[0] <= "я":
        # The endings are spelled with й, which folding has made и.
        return fold(RussianStemmer().stemWord(re.sub("(?<=[аеиоуыя])и$", "й", word))) or word
    return str(EnglishStemmer().stemWord(_BASES.get(word, word)))


def _expanded(contraction: str) -> str:
    return _EXPANDED.get(contraction) or _UNPUNCTUATED[contraction]


class Passage:
    """Get one from `read`. `folded` has its contractions spelled out, so that “not” is always a word."""

    def __init__(self, text: str, longest: int = LONGEST_READ) -> None:
        self.text = text[:longest]
        self.folded = fold(self.text)
        self.words = split_words(self.folded)
        if "'" in self.folded or not _UNPUNCTUATED.keys().isdisjoint(self.words):
            self.folded = _CONTRACTION.sub(lambda match: _expanded(match[0]), self.folded)
            self.words = split_words(self.folded)
        self.vocabulary = frozenset(self.words)
        # What each reader has found in it; see `once`.
        self.found: dict[object, Any] = {}

    @cached_property
    def stems(self) -> frozenset[str]:
        """Of the words that carry meaning, numbers included."""
        return frozenset(map(stem, self.vocabulary - FUNCTION_WORDS))

    @cached_property
    def figures(self) -> str:
        """`folded` with its numbers in figures. The `start` and `end` of a date, time or amount refer to this."""
        return self.folded if NUMBER_WORDS.isdisjoint(self.vocabulary) else in_figures(self.folded)

    def span(self, start: int, end: int) -> tuple[int, int]:
        """Where a stretch of `figures` stands in `text`."""
        if self.figures == self.folded and self.text.isascii() and len(self.folded) == len(self.text):
            return start, end
        return self._origins[start][0], self._origins[end - 1][1]

    def written(self, start: int, end: int) -> str:
        """A stretch of `figures`, as the text has it."""
        return self.text[slice(*self.span(start, end))]

    @cached_property
    def _origins(self) -> list[tuple[int, int]]:
        """For each character of `figures`, the stretch of `text` that it came from."""
        text, origins = self.text, [(place, place + 1) for place in range(len(self.text))]
        for pattern, rewrite in ((_NOT_ASCII, _folded_run), (_CONTRACTION, _expanded), (SPELLED, figure)):
            pieces, moved, done = [], [], 0
            for match in pattern.finditer(text):
                start, end = match.span()
                pieces += [text[done:start], new := rewrite(match[0])]
                whole = [(origins[start][0], origins[end - 1][1])] * len(new)
                moved += origins[done:start] + (origins[start:end] if len(new) == end - start else whole)
                done = end
            text, origins = "".join([*pieces, text[done:]]).lower(), moved + origins[done:]
        return origins

    def clauses(self) -> list["Passage"]:
        return [read(part.strip()) for part in _CLAUSE_BREAK.split(self.text) if part.strip()]

    def sentences(self) -> list["Passage"]:
        return [read(part.strip()) for part in _SENTENCE_BREAK.split(self.text) if part.strip()]

    def words_for(self, stems: frozenset[str] | set[str]) -> list[str]:
        """The words, in order, that have these stems."""
        return list(dict.fromkeys(word for word in self.words if word not in FUNCTION_WORDS and stem(word) in stems))


# Rules take rows in small batches, so this many texts cover the ones in hand.
read = lru_cache(maxsize=2048)(Passage)

Found = TypeVar("Found")


def once(reader: Callable[[Passage], Found]) -> Callable[[Passage], Found]:
    """Keeps a reader's answer with the passage, for the next rule that asks."""

    @wraps(reader)
    def remembered(passage: Passage) -> Found:
        if reader not in passage.found:
            passage.found[reader] = reader(passage)
        found: Found = passage.found[reader]
        return found

    return remembered


class Stems:
    """A vocabulary that matches every form of its words. Stemming waits for the first use, to keep start-up short."""

    def __init__(self, words: str) -> None:
        self.words = word_set(words)
        self._stems: frozenset[str] | None = None

    def __call__(self) -> frozenset[str]:
        if self._stems is None:
            self._stems = frozenset(map(stem, self.words))
        return self._stems
