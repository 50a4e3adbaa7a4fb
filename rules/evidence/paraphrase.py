"""Whether a turn says in other words what a quote says."""

import re
from dataclasses import dataclass
from difflib import SequenceMatcher
from enum import IntEnum

from rapidfuzz import fuzz

from rules.base.context import Context
from rules.base.thresholds import threshold
from rules.text.dates import MONTH_NAMES, WEEKDAY_NAMES
from rules.text.lists import word_list
from rules.text.number_words import in_figures
from rules.text.words import FUNCTION_WORDS, Passage, read, stem, word_set
from store.model.prose import SENTENCE_END, THOUSANDS_COMMA, UNSPACED

CLOSE = threshold("close_paraphrase", 0.75, "The share of a quote's words that a close paraphrase has from the turn")
LOOSE = threshold("paraphrase_words", 0.5, "The share of a quote's words from which the cited turn supports it")
SIMILAR = threshold("paraphrase_similarity", 0.5, "The embedding similarity from which a turn supports a quote")
_RELATED_SIMILARITY = 0.25
_SYNONYM_SIMILARITY = 0.6
_SURE = 0.8

_NEGATIONS = word_set(word_list("evidence.negations"))
_CALENDAR = frozenset(name.lower() for name in (*MONTH_NAMES, *WEEKDAY_NAMES)) - {"may"}
_LIGHT = word_set(word_list("evidence.light"))
_NUMBER = re.compile(r"\d+(?:[.,]\d(?!\d))?")
_ONE = re.compile(r"(?<!ty[ -])\bone\b")
_NAME = re.compile(r"(?<=[^\s.!?:\"“'‘(]) ([^\W\d_a-z][^\W\d_]{2,})")
_UNSPACED = re.compile(f"[{UNSPACED}]{{2,}}")
SHORT_TURN = 300
_MOST_SENTENCES = 400
_LONGEST_RUN = 4


class Closeness(IntEnum):
    NONE = 0
    # The turn is on the same subject, and does not bear the quote out.
    RELATED = 1
    LOOSE = 2
    CLOSE = 3


@dataclass(frozen=True, slots=True)
class Paraphrase:
    support: Closeness
    # The sentences of the turn that come nearest to the quote.
    passage: str
    # What the quote claims and the passage does not, in words that hold no stored text.
    difference: str | None = None
    model: str | None = None
    score: float | None = None


def compare(quote: str, words: str, context: Context) -> Paraphrase:
    claim, passage = read(quote), nearest_passage(quote, words)
    said, setting = read(passage), context.settings.threshold
    share = _share_found(_terms(claim), _terms(said))
    swapped = _swapped(claim, said)
    if difference := _difference(claim, said, read(words), share):
        related = share > 0
        return Paraphrase(Closeness.RELATED if related else Closeness.NONE, passage, difference if related else None)
    if share >= setting(CLOSE) and not swapped and not _names_missing(claim, read(words)):
        return Paraphrase(Closeness.CLOSE, passage)
    # Other words may be spread over a whole short turn.
    passage = words if len(words) <= SHORT_TURN else passage
    if context.models.tier != "none":
        return _by_models(quote, passage, share, swapped, context)
    if share >= setting(LOOSE):
        return Paraphrase(Closeness.LOOSE, passage)
    return Paraphrase(Closeness.RELATED if share else Closeness.NONE, passage)


def shares_a_subject(text: str, words: str) -> bool:
    """True when two texts have enough in common to be about one thing."""
    terms, others = _terms(read(text)), _terms(read(words))
    return len(terms & others) >= min(2, max(1, len(terms) // 2))


def nearest_passage(text: str, words: str) -> str:
    """The shortest run of sentences in `words` that has the most in common with `text`; all of a short turn."""
    ends = [0, *(match.end() for match in SENTENCE_END.finditer(words)), len(words)][: _MOST_SENTENCES + 1]
    if len(ends) <= 2:
        return words
    wanted = _terms(read(text))
    found = [wanted & _terms(read(words[ends[number] : ends[number + 1]])) for number in range(len(ends) - 1)]
    runs = (
        (len(frozenset().union(*found[first:last])), first - last, -first)
        for first in range(len(found))
        if found[first]
        for last in range(first + 1, min(first + _LONGEST_RUN, len(found)) + 1)
    )
    best = max(runs, default=None)
    if best is None or (2 * best[0] < len(wanted) and len(found) <= _LONGEST_RUN):
        return words
    first, last = -best[2], -best[2] - best[1]
    # “Swim? I can't.” is one statement.
    last += last < len(found) and _is_negated(read(words[ends[last] : ends[last + 1]]), frozenset())
    return words[ends[first] : ends[last]].strip()


def _terms(passage: Passage) -> frozenset[str]:
    """Stems, and pairs of characters where a script has no spaces."""
    words = {in_figures(word) for word in passage.vocabulary - FUNCTION_WORDS - _LIGHT}
    runs = [] if passage.folded.isascii() else _UNSPACED.findall(passage.folded)
    pairs = {run[place : place + 2] for run in runs for place in range(len(run) - 1)}
    return frozenset(stem(word) for word in words if not (runs and _UNSPACED.search(word))) | pairs


def _is_among(term: str, others: frozenset[str]) -> bool:
    """A quote may mend the user's typing."""
    return term in others or (
        len(term) > 4 and any(fuzz.ratio(term, other, score_cutoff=83) for other in others if other[:2] == term[:2])
    )


def _share_found(terms: frozenset[str], others: frozenset[str]) -> float:
    return sum(_is_among(term, others) for term in terms) / len(terms) if terms else 0.0


def _numbers(passage: Passage) -> set[str]:
    """“One” is seldom a number, and 10.30 may be a time, so only a single decimal place is kept with its number."""
    figures = in_figures(_ONE.sub("", THOUSANDS_COMMA.sub("", passage.folded)))
    return {number.replace(",", ".").lstrip("0") for number in _NUMBER.findall(figures)} - {""}


def _difference(claim: Passage, said: Passage, turn: Passage, share: float) -> str | None:
    known = _numbers(turn) | _numbers(said) | ({"1"} if "one" in turn.vocabulary else set())
    # Seven in the evening may be retold as 19:00.
    known |= {str(hour) for hour in range(1, 25) if str((hour + 11) % 24 + 1) in known}
    if _numbers(claim) - known:
        return "a number"
    starts = {word[:3] for word in turn.vocabulary | said.vocabulary}
    if any(word[:3] not in starts for word in claim.vocabulary if word.removesuffix("s") in _CALENDAR):
        return "a day or month"
    # A retelling may add a name from elsewhere in the conversation, but not put one in another's place.
    if share >= 0.5 and _names_missing(claim, turn) and _names_missing(said, claim):
        return "a name"
    if share >= 0.5 and _is_negated(claim, _terms(said)) != _is_negated(said, _terms(claim)):
        return "a negation"
    return None


def _names_missing(passage: Passage, other: Passage) -> bool:
    names = (term for name in _NAME.findall(passage.text) if name.istitle() for term in _terms(read(name)))
    return not all(_is_among(name, _terms(other)) for name in names)


def _is_negated(passage: Passage, shared: frozenset[str]) -> bool:
    """Only clauses about what both texts speak of count, and bare ones such as “I can't”."""
    negated = (clause for clause in passage.clauses() if not _NEGATIONS.isdisjoint(clause.vocabulary))
    return any(_terms(clause) & shared or ("not" in clause.vocabulary and not _terms(clause)) for clause in negated)


def _swapped(claim: Passage, said: Passage) -> list[tuple[str, str]]:
    """Words exchanged in a sentence that is otherwise copied: “allergic to nuts” for “allergic to eggs”."""
    matcher = SequenceMatcher(None, claim.words[:200], said.words[:400], autojunk=False)
    if 2 * sum(block.size for block in matcher.get_matching_blocks()) < len(claim.words[:200]):
        return []
    claimed, spoken, swaps = _terms(claim), _terms(said), []
    for step, start, end, other_start, other_end in matcher.get_opcodes():
        if step == "replace":
            new, old = " ".join(claim.words[start:end]), " ".join(said.words[other_start:other_end])
            if _share_found(_terms(read(new)) or spoken, spoken) < 1 and _terms(read(old)) - claimed:
                swaps.append((new, old))
    return swaps


def _by_models(quote: str, passage: str, share: float, swapped: list[tuple[str, str]], context: Context) -> Paraphrase:
    models, setting = context.models, context.settings.threshold
    # One exchanged word, in a sentence that differs in nothing else, is either a synonym or another fact.
    unfound = _terms(read(quote)) - _terms(read(passage))
    alone = [pair for pair in swapped if len(unfound) == 1 and unfound <= _terms(read(pair[0])) and " " not in pair[1]]
    vectors = models.embed([quote, passage, *(words for pair in alone for words in pair)])
    similarity, *swaps = (float(one @ other) for one, other in zip(vectors[::2], vectors[1::2], strict=True))
    if models.tier == "full":
        contradiction, entailment, _ = map(float, models.entail([(passage, quote)])[0])
        if entailment >= _SURE:
            return Paraphrase(Closeness.LOOSE, passage, None, models.entailment_name, entailment)
        if contradiction >= _SURE and (share or similarity >= _RELATED_SIMILARITY):
            return Paraphrase(Closeness.RELATED, passage, "its meaning", models.entailment_name, contradiction)
    if min(swaps, default=1) < _SYNONYM_SIMILARITY:
        return Paraphrase(Closeness.RELATED, passage, "a word that matters", models.embedding_name, min(swaps))
    if share >= setting(LOOSE):
        return Paraphrase(Closeness.LOOSE, passage)
    if similarity >= setting(SIMILAR):
        return Paraphrase(Closeness.LOOSE, passage, None, models.embedding_name, similarity)
    related = share > 0 or similarity >= _RELATED_SIMILARITY
    return Paraphrase(Closeness.RELATED if related else Closeness.NONE, passage)
