"""What was typed, as the terms to look for. There is no syntax to get wrong."""

from bisect import bisect_left
from dataclasses import dataclass, field
from itertools import islice, takewhile

from rapidfuzz import process
from rapidfuzz.distance import OSA

from rules.search.corpus import Corpus, Floats
from rules.search.filters import Filters, typed_filters
from rules.search.index import SearchIndex
from rules.search.terms import is_unspaced, term_of, words_of
from rules.text.words import FUNCTION_WORDS, word_set
from store.base.progress import Progress
from store.conversations.imported import storable

_LONGEST_QUERY = 2000
# The start of a word has no meaning to compare.
_SHORTEST_EMBEDDED = 3
_MOST_WORDS = 48
_MOST_CORRECTED = 6
_MOST_COMPLETIONS = 12
_MOST_CORRECTIONS = 3
_COMPLETION_WEIGHT = 0.7
_CORRECTION_WEIGHT = 0.7
# A single Han character or kana says less than a pair.
_CHARACTER_WEIGHT = 0.3
_CONTRACTED = word_set("t m d ll ve re don doesn didn isn aren wasn weren hasn hadn couldn wouldn shouldn")
# May is also a month.
_IGNORED = (FUNCTION_WORDS | _CONTRACTED) - {"may"}


@dataclass(frozen=True)
class Query:
    text: str
    filters: Filters
    vector: Floats | None

    @classmethod
    def of(cls, typed: str, filters: Filters, index: SearchIndex, progress: Progress) -> "Query":
        text, more = typed_filters(storable(typed[:_LONGEST_QUERY]))
        has_meaning = len("".join(words_of(text))) >= _SHORTEST_EMBEDDED
        vectors = index.vectors([text.strip()], progress) if has_meaning else None
        return cls(text, filters.joined(more), None if vectors is None else vectors[0])


@dataclass
class Wanted:
    """One word of the query, and the weight of each term that may stand for it."""

    word: str
    terms: dict[str, float] = field(default_factory=dict)
    # The word that it was taken to be a misspelling of.
    corrected: str | None = None


def wanted_words(text: str, corpus: Corpus) -> list[Wanted]:
    """The last word may be unfinished, unless something follows it."""
    words = words_of(text)
    unfinished = words[-1] if words and text[-1].isalnum() else None
    telling = [word for word in words if word not in _IGNORED] or words
    wanted, corrections = [], 0
    for term, word in islice({term_of(word): word for word in telling}.items(), _MOST_WORDS):
        each = Wanted(word)
        if _occurs(term, corpus):
            each.terms[term] = _CHARACTER_WEIGHT if len(word) == 1 and is_unspaced(word) else 1.0
        if not is_unspaced(word):
            if word == unfinished or (not each.terms and len(word) > 3):
                each.terms = _completions(word, corpus) | each.terms
            if not each.terms and corrections < _MOST_CORRECTED:
                corrections += 1
                _correct(each, corpus, is_unfinished=word == unfinished)
        wanted.append(each)
    return wanted


def _occurs(term: str, corpus: Corpus) -> bool:
    return len(corpus.postings(term)[0]) > 0


def _completions(start: str, corpus: Corpus) -> dict[str, float]:
    words = corpus.words()
    first = bisect_left(words, start)
    longer = takewhile(lambda word: word.startswith(start), words[first : first + 2000])
    terms = dict.fromkeys(term_of(word) for word in sorted(longer, key=len)[:200] if word not in _IGNORED)
    found = islice((term for term in terms if _occurs(term, corpus)), _MOST_COMPLETIONS)
    return dict.fromkeys(found, _COMPLETION_WEIGHT)


def _correct(wanted: Wanted, corpus: Corpus, *, is_unfinished: bool) -> None:
    """A number or code that is one digit off is another one, so only words are corrected."""
    word = wanted.word
    if not 4 <= len(word) <= 40 or any(map(str.isdigit, word)):
        return
    words, slips = corpus.words(), 1 if len(word) < 8 else 2
    near = process.extract(word, words, scorer=OSA.distance, score_cutoff=slips, limit=20)
    if not near and is_unfinished and len(word) > 4:
        alike = words[bisect_left(words, word[0]) : bisect_left(words, chr(ord(word[0]) + 1))]
        near = process.extract(word, alike, scorer=OSA.distance, processor=lambda w: w[: len(word)], score_cutoff=1)
    known = [(distance, other) for other, distance, _ in near if _is_likely_slip(word, other, distance)]
    known = [(distance, other) for distance, other in known if _occurs(term_of(other), corpus)]
    best = [other for distance, other in known if distance == known[0][0]][:_MOST_CORRECTIONS]
    wanted.terms = {term_of(other): _CORRECTION_WEIGHT for other in best}
    wanted.corrected = best[0] if best else None


def _is_likely_slip(typed: str, meant: str, distance: int) -> bool:
    """People seldom get the first letter wrong: “song” is another word, and no slip for “long”."""
    starts_alike = typed[0] == meant[0] or typed[:2] == meant[1::-1]
    return meant not in _IGNORED and (starts_alike or (distance == 1 and len(typed) > 5))
