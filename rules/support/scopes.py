"""For each word of a turn: whom it is said of, and whether it is asserted or denied."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from rules.support.claims import leading_name
from rules.support.judgement import Said
from rules.text.lists import word_list, word_set
from rules.text.negation import denied_parts
from rules.text.people import RELATIVES
from rules.text.phrases import Phrases
from rules.text.words import FUNCTION_WORDS, Passage, read, stem
from store.model.prose import SENTENCE_END

_SUPPOSING, _STAGING, _RETRACTING, _ENDING = (
    Phrases(word_list(f"support.{name}")) for name in ("supposing", "staging", "retracting", "ending")
)
_JOINING, _YES, _NO = (word_set(word_list(f"support.{name}")) for name in ("joining", "yes", "no"))
_TOKEN = re.compile(r"[^\W_]+|[,:;(]| - ")
_QUESTION = re.compile(
    r"(?:(?:what|how|why|where|which|who)(?: \w+)? )?(?:do|does|is|are|am|can|could|should|would) (?:i|you|it|the)\b"
)
_REQUEST = re.compile(r"\b(?:can|could|would|will) you\b")
_POLITE = re.compile(r"if you (?:can|could|would|please)\b")
_DETERMINERS = frozenset(["my", "our", "a", "an", "the", "his", "her", "their"])
_TURNING = re.compile(r"\b(?:but|otherwise|now)\b|;")
_MEANT = re.compile(r" (?:rather|sooner|prefer|never|not|always|every)\b")
_SARCASM = re.compile(r"(?<!\S)/s\b")
# The cue of a word that only the assistant said.
SUGGESTED = "assistant"
_LONGEST_SUBJECT = 3
# A turn of more words than this stands by itself.
_LONGEST_ANSWER = 14


class Word(NamedTuple):
    text: str
    stem: str
    # The word before it, and the number of its sentence. The assistant's turn is sentence -1.
    follows: str
    sentence: int
    # Each holds the words that show it, or nothing.
    other: str
    hypothetical: str
    staged: str
    asked: str
    ended: str
    denied: str

    @property
    def is_plain(self) -> bool:
        return not (self.other or self.hypothetical or self.staged or self.asked or self.ended or self.denied)


def sentences(text: str) -> list[str]:
    return [each.strip() for line in read(text).text.split("\n") for each in SENTENCE_END.split(line) if each.strip()]


def question_of(said: Said) -> str:
    """The end of the assistant's turn, if the user's turn may be an answer to it."""
    last = sentences(said.before[-400:])[-2:]
    asked = [each for each in last if each.endswith("?")]
    return " ".join(asked or (last if len(read(said.words).words) <= _LONGEST_ANSWER else ()))


def sets_a_scene(said: Said) -> str:
    """The words by which the turn before began a game or a story."""
    return _STAGING.find(read(said.before[-400:])) or ""


def scoped_words(said: Said, is_person: Callable[[str], bool]) -> list[Word]:
    """The words that carry meaning, those of the question that the turn answers included."""
    words: list[Word] = []
    parts = [read(each) for each in sentences(said.words)]
    staged = sets_a_scene(said) if "?" not in said.before[-400:] else None
    for number, sentence in enumerate(parts):
        staged = staged or _STAGING.find(sentence)
        words += _of_sentence(sentence, number, staged or _taken_back(parts[number + 1 : number + 2]), is_person)
    answer = read(said.words).words[:3]
    is_yes = not _YES.isdisjoint(answer) or answer[:2] in (["i", "do"], ["i", "am"])
    no = next((word for word in answer if word in _NO), "")
    question = read(question_of(said))
    suggested = "" if is_yes or said.goes_on or question.text.endswith("?") else SUGGESTED
    return words + [
        Word(word, stem(word), "", -1, "", suggested, "", "", "", no)
        for word in question.words
        if word not in FUNCTION_WORDS
    ]


def _taken_back(following: list[Passage]) -> str:
    """A sentence such as "Just kidding" is about the one before it."""
    for each in following:
        if match := _SARCASM.search(each.folded) or ((cue := _RETRACTING.search(each)) and cue.start() < 12 and cue):
            return match[0]
    return ""


def _of_sentence(sentence: Passage, number: int, staged: str, is_person: Callable[[str], bool]) -> Iterator[Word]:
    text = sentence.folded
    matches = list(_TOKEN.finditer(text))
    tokens = [match[0] for match in matches]
    supposing, ending = _SUPPOSING.search(sentence), _ENDING.search(sentence)
    retracting = _RETRACTING.search(sentence) or _SARCASM.search(text)
    denials = [(start := text.find(part), start + len(part), part.split()[0]) for part in denied_parts(sentence)]
    is_question = (text.endswith("?") or _QUESTION.match(text)) and not _REQUEST.search(text)
    asks_from = max(text.rfind(", "), text.rfind(": "), text.rfind('" '), 0) if is_question else len(text)
    names = {
        read(name).folded for clause in sentence.clauses() if (name := leading_name(clause.text)) and is_person(name)
    }
    if (speaker := re.match(r"([A-Z]\w+): (?:I|[Mm]y)\b", sentence.text)) and is_person(speaker[1]):
        names.add(read(speaker[1]).folded)
    other, is_quoting = "", False
    for place, (token, match) in enumerate(zip(tokens, matches, strict=True)):
        previous, at = tokens[place - 1] if place else "", match.start()
        is_quoting = is_quoting or bool(other and (previous == ":" or text[at - 1] == '"'))
        if (token in ("i", "we", "me") and not is_quoting) or (token, other) == ("my", "you"):
            other = ""
        elif token in ("he", "she", "you", "your"):
            other = other or ("" if _REQUEST.search(text) and "you" in token else token.removesuffix("r"))
        elif not previous.isalnum() or previous in _JOINING or tokens[place - 2 : place] == ["one", "of"]:
            other = token if token in names else _person_at(tokens[place:], is_person) or other
        elif token in ("my", "our", "us") and not is_quoting and previous not in ("is", "s", "of"):
            # "A nurse took my pulse" is about the user from here on.
            other = ""
        if token.isalnum() and token not in FUNCTION_WORDS:
            # "My piano" is taken for granted even in a question.
            is_given = not {"my", "our"}.isdisjoint(tokens[max(0, place - 2) : place]) and "own" not in (
                previous,
                token,
            )
            hypothetical, ended = "" if is_given else _reaching(supposing, text, at), _reaching(ending, text, at)
            if ending and not ending[0].endswith("to") and at < ending.start():
                ended = ending[0]
            unmeant = staged or (retracting[0] if retracting and at < retracting.start() else "")
            denied = next((word for start, end, word in denials if start < at < end), "")
            asked = "?" if at >= asks_from and not is_given else ""
            yield Word(token, stem(token), previous, number, other, hypothetical, unmeant, asked, ended, denied)


def _reaching(cue: re.Match[str] | None, text: str, place: int) -> str:
    """The cue's words, if its scope reaches this place."""
    if not cue or cue.start() > place or _TURNING.search(text, cue.end(), place) or _MEANT.match(text, cue.end()):
        return ""
    if _POLITE.match(text, cue.start()):
        return ""
    # "If it rains, I take the tram" does assert its second half.
    is_real = cue[0] == "if" and not re.search(r"\b(?:would|could)\b", text)
    return "" if is_real and re.match(r"\W*+\w.*(?:,| i )", text[cue.end() + 3 : place]) else cue[0]


def _person_at(tokens: list[str], is_person: Callable[[str], bool]) -> str | None:
    """A subject such as "my new lodger"."""
    if tokens[0] not in _DETERMINERS:
        return tokens[0] if tokens[0] in RELATIVES else None
    for length, word in enumerate(tokens[1 : _LONGEST_SUBJECT + 1], 2):
        if word in FUNCTION_WORDS or not word.isalpha():
            break
        if is_person(word):
            return " ".join(tokens[:length])
    return None
