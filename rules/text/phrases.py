"""Lists of phrases that cost one set lookup on a text that holds none of them.

Phrases are separated by commas or lines. Within one, `a/b` is either word, `a?` is optional, `#` is a number,
`*` is up to three words, `^` is the start of a clause and `$` its end. A line that ends in `/` goes on in the next.
"""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cache

from rules.text.number_words import NUMBER
from rules.text.words import FUNCTION_WORDS, Passage, fold

_BREAK = r"[\s/'-]{1,3}"
_CLAUSE_START = r"(?:^\W{0,3}|(?<=[.!?;:,(\n-])\s{0,3})"
_CLAUSE_END = r"(?=\s{0,3}(?:[.!?;:,)\n-]|$))"


class Phrases:
    def __init__(self, phrases: str) -> None:
        self._phrases = phrases
        by_trigger = defaultdict(list)
        for phrase in filter(None, map(str.strip, re.split(r"[,\n]", re.sub(r"/\n\s*", "/", fold(phrases))))):
            for word in _trigger(phrase):
                by_trigger[word].append(phrase)
        self._by_trigger = {word: tuple(found) for word, found in by_trigger.items()}
        self._triggers = frozenset(by_trigger)

    @classmethod
    def any_of(cls, lists: Iterable["Phrases"]) -> "Phrases":
        return cls("\n".join(dict.fromkeys(each._phrases for each in lists)))

    def search(self, passage: Passage) -> re.Match[str] | None:
        """The earliest match in `passage.folded`, and of those the longest."""
        if self._triggers.isdisjoint(passage.vocabulary):
            return None
        if self not in passage.found:
            passage.found[self] = self._earliest(passage)
        found: re.Match[str] | None = passage.found[self]
        return found

    def _earliest(self, passage: Passage) -> re.Match[str] | None:
        best = None
        for word in self._triggers & passage.vocabulary:
            match = _compiled(self._by_trigger[word]).search(passage.folded)
            if match and (best is None or (match.start(), -match.end()) < (best.start(), -best.end())):
                best = match
        return best

    def find(self, *passages: Passage) -> str | None:
        """The words that matched, in the first passage that has any."""
        for passage in passages:
            if match := self.search(passage):
                return match[0].strip()
        return None


def _trigger(phrase: str) -> list[str]:
    """The alternatives of the required word that is least likely to stand in a text by chance."""
    required = [token.split("/") for token in phrase.split() if token.replace("/", "").isalnum()]
    return min(required, key=lambda words: (sum(word in FUNCTION_WORDS for word in words), len(words), -len(words[0])))


@cache
def _compiled(phrases: tuple[str, ...]) -> re.Pattern[str]:
    return re.compile("|".join(map(_pattern, sorted(phrases, key=len, reverse=True))))


def _pattern(phrase: str) -> str:
    tokens = phrase.split()
    start = _CLAUSE_START if tokens[0] == "^" else ""
    end = _CLAUSE_END if tokens[-1] == "$" else ""
    pattern, begun = "", False
    for token in tokens[bool(start) : len(tokens) - bool(end)]:
        words = "(?:" + "|".join(NUMBER if word == "#" else word for word in token.rstrip("?").split("/")) + ")"
        if token == "*":
            pattern += rf"(?:{_BREAK}\w+){{0,3}}?"
        elif token.endswith("?"):
            pattern += f"(?:{_BREAK}{words})?" if begun else f"(?:{words}{_BREAK})?"
        else:
            pattern += _BREAK + words if begun else words
            begun = True
    return rf"{start}\b{pattern}\b{end}"
