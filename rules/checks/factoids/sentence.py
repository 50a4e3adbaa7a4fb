"""A shallow reading of one English sentence: its words, its subject and its main verb."""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache

from rules.text import verbs
from rules.text.english import is_english
from rules.text.lists import word_list
from rules.text.words import WORD, fold, word_set
from rules.text.words import read as read_passage

# A factoid is a short sentence. Reading no further keeps every pattern quick on any input.
LONGEST = 2000
DETERMINERS = word_set(word_list("factoids.determiners"))
PREPOSITIONS = word_set(word_list("factoids.prepositions"))
SUBORDINATORS = word_set(word_list("factoids.subordinators"))
_ADVERBS = word_set(word_list("factoids.adverbs"))
_FUNCTION_WORDS = DETERMINERS | PREPOSITIONS | SUBORDINATORS | {"and", "or", "as"}
_NOT_ADVERBS = word_set(word_list("factoids.not_adverbs"))
# Here "mother-in-law" and "Noor's" are each one word, and so is a punctuation mark.
_WORD = re.compile(rf"(?:{WORD.pattern})(?:['’.:/_-](?:{WORD.pattern}))*+|[^\w\s]")


@dataclass(frozen=True, slots=True)
class Word:
    text: str
    plain: str
    start: int
    end: int

    @property
    def is_name(self) -> bool:
        return self.text[0].isupper()

    @property
    def is_adverb(self) -> bool:
        regular = self.plain.endswith("ly") and self.plain not in _NOT_ADVERBS
        return not self.is_name and (regular or self.plain in _ADVERBS)


class Sentence:
    def __init__(self, text: str, nickname: str | None) -> None:
        self.text = unicodedata.normalize("NFC", text[:LONGEST])
        self.nickname = nickname and unicodedata.normalize("NFC", nickname)
        self.words = [
            Word(match[0], fold(match[0]).strip() or match[0], *match.span()) for match in _WORD.finditer(self.text)
        ]
        opening = self.nickname and re.match(name_pattern(self.nickname), self.text, re.IGNORECASE)
        self.starts_with_nickname = bool(opening)
        # The position of the first word after the name that opens the sentence.
        self.after_name = sum(word.start < opening.end() for word in self.words) if opening else self._leading_names()
        self.verb = self._main_verb()

    def plain(self, position: int | None) -> str:
        return self.words[position].plain if position is not None and 0 <= position < len(self.words) else ""

    def skip_adverbs(self, position: int) -> int:
        while position < len(self.words) and self.words[position].is_adverb:
            position += 1
        return position

    def between(self, first: int, last: int | None = None) -> str:
        """The text of the words from `first` up to, and without, `last`."""
        chosen = self.words[first:last]
        return self.text[chosen[0].start : chosen[-1].end] if chosen else ""

    @property
    def is_english(self) -> bool:
        return is_english(read_passage(self.between(self.after_name)))

    @property
    def is_possessive(self) -> bool:
        """It is about someone or something of the named person's."""
        return self.plain(self.after_name - 1).endswith("'s") or self.plain(self.after_name) in ("'", "’")

    @property
    def subject(self) -> str:
        end = self.verb or 0
        while end > self.after_name and self.words[end - 1].is_adverb:
            end -= 1
        return self.between(0, end)

    @property
    def main_clause(self) -> range:
        """The positions from the main verb to the first subordinate clause."""
        start = self.verb or 0
        ends = (n for n in range(start + 1, len(self.words)) if self.plain(n) in SUBORDINATORS)
        return range(start, next(ends, len(self.words)))

    def _leading_names(self) -> int:
        if self.plain(0) in DETERMINERS:
            return 2
        names = next((n for n, word in enumerate(self.words) if not word.is_name), len(self.words))
        return max(names, 1)

    def _main_verb(self) -> int | None:
        position = self.after_name
        if self.plain(position - 1).endswith(("'d", "'ll")):
            return position - 1
        if self.is_possessive or self.plain(position) in ("and", "&"):
            return self.verb_after_phrase(position + 1, len(self.words), surely=False)
        if closer := {",": ",", "(": ")", "—": "—"}.get(self.plain(position)):
            position = next((n + 1 for n in range(position + 1, len(self.words)) if self.plain(n) == closer), position)
        while position < len(self.words) and self.words[position].is_name and not self.text.isupper():
            position += 1
        position = self.skip_adverbs(position)
        plural = self.plain(0) in ("they", "i", "we", "you") and self.plain(position) in verbs.BASES
        return position if plural or verbs.could_be_finite(self.plain(position)) else None

    def verb_after_phrase(self, first: int, last: int, *, surely: bool) -> int | None:
        """The verb that ends a noun phrase such as "her older sister Ana"; `first` is past the phrase's first noun."""
        likely = None
        in_aside = False
        for position in range(first, min(last, len(self.words))):
            word, before, after = self.words[position], self.plain(position - 1), self.plain(position + 1)
            if word.plain in ("and", "but") and likely is not None:
                break
            if word.plain == ",":
                in_aside = after in SUBORDINATORS
            if surely and (word.plain in SUBORDINATORS or word.plain in PREPOSITIONS or not word.plain[0].isalnum()):
                break
            if in_aside or word.is_name or before in DETERMINERS or before in PREPOSITIONS:
                continue
            if word.plain in verbs.AUXILIARIES or word.plain in verbs.PRESENT_VERBS:
                return likely if likely is not None and before in SUBORDINATORS else position
            goes_on = after[:1].isalnum() and after not in verbs.AUXILIARIES
            if goes_on and (word.plain in verbs.PRESENT_VERBS_OR_NOUNS or verbs.base_of_past(word.plain)):
                return position
            if likely is None and not surely and (verbs.could_be_finite(word.plain) or self._is_plural_verb(position)):
                follows_noun = position == first and word.plain not in verbs.PRESENT_VERBS_OR_NOUNS
                likely = position if goes_on or follows_noun or verbs.is_past(word.plain) else None
        return likely

    def _is_plural_verb(self, position: int) -> bool:
        before = [word.plain for word in self.words[self.after_name : position] if not word.is_adverb]
        plural = bool(before) and ("and" in before or before[-1].endswith(("s", "children", "people")))
        word = self.plain(position)
        return plural and word[0].isalpha() and word not in _FUNCTION_WORDS


def name_pattern(nickname: str) -> str:
    """The nickname as whole words. Scripts without spaces have no word boundary to ask for."""
    spelled = r"\s+".join(re.escape(part).replace("'", "['’]") for part in nickname.replace("’", "'").split())
    return spelled + (r"(?![\w-])" if nickname[-1].lower() != nickname[-1].upper() else "")


@lru_cache(maxsize=64)
def read(text: str, nickname: str | None) -> Sentence:
    return Sentence(text, nickname)


def as_sentence(text: str) -> str:
    text = text.strip(" ,;—–-")
    return text[:1].upper() + text[1:] + ("" if text.endswith((".", "!", "?")) else ".")
