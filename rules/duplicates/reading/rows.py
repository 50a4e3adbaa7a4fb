"""One row, taken apart for the guards and the score."""

import re
from datetime import datetime, timedelta, tzinfo
from typing import NamedTuple

from rules.duplicates.reading import vocabulary as known
from rules.duplicates.reading.quantities import CLOCK, DAY, YEAR, Quantity, quantities
from rules.duplicates.reading.words import MOST_CHARACTERS, stem
from rules.text import english
from rules.text.lists import word_list, word_set
from rules.text.number_words import CARDINALS
from rules.text.people import RELATIVES, UNSPECIFIED_RELATIVES
from rules.text.words import TOKEN, fold, read
from store.base.times import parse_time
from store.model.rows import Row
from store.model.tables import Table

_CLAUSE_END = re.compile(
    r"[.;!?]\s+|[。；！？，\n]|,? (?:but|so|because|although|though|whereas) |, (?:and )?(?=not\b)"
)
_CONTRACTION = re.compile(r"\b(?:(?:ca|wo)n['’]t|cannot|(\w+)n['’]t)\b", re.IGNORECASE)
_IN_LAW = re.compile(r"[- ]in[- ]law\b")
_CALENDAR = known.CLASSES["weekday"].keys() | known.CLASSES["month"].keys()
_CLASS_OF = {word: (kind, member) for kind, members in known.CLASSES.items() for word, member in members.items()}
_NEGATING = known.NEGATORS | known.REFUSALS
_PHRASE_STARTS = {first for first, _ in known.REFUSING_PHRASES}
_POSSESSIVES = word_set(word_list("comparing.possessives"))
_DESCRIBING_KIN = word_set(word_list("comparing.describing_kin"))


class Word(NamedTuple):
    written: str
    folded: str
    # Empty for a word of grammar.
    stem: str


class Clause(NamedTuple):
    stems: frozenset[str]
    # The stems that a negation covers, and the negation itself.
    denied: frozenset[str]
    negation: str
    in_title: bool


class Reading:
    """`names` holds the user's own names, which say nothing about a row and are left out."""

    def __init__(self, row: Row, zone: tzinfo, names: frozenset[str]) -> None:
        self.table = row.table
        self.title = " ".join((row.title.strip() or row.summary)[:MOST_CHARACTERS].split())
        self.summary = " ".join(row.summary[:MOST_CHARACTERS].split()) if row.title.strip() else ""
        self.prose = text_for_model(row, names)
        self.quotes = frozenset(quotes(row))
        self.span = time_span(row, zone)

        title = [_words(part, names) for part in _CLAUSE_END.split(self.title)]
        summary = [_words(part, names) for part in _CLAUSE_END.split(self.summary)] if self.summary else []
        self.title_words = [word for clause in title for word in clause]
        self.words = self.title_words + [word for clause in summary for word in clause]
        self.folded = frozenset(word.folded for word in self.words)
        self.clauses = [_clause(words, True) for words in title] + [_clause(words, False) for words in summary]
        self.title_stems = frozenset().union(*(clause.stems for clause in self.clauses[: len(title)]))
        self.stems = frozenset().union(*(clause.stems for clause in self.clauses))
        self.is_negative = any(clause.negation for clause in self.clauses[: len(title)])

        self.title_quantities = quantities(self.title) + _members(self.title_words)
        self.quantities = self.title_quantities + quantities(self.summary)
        self.quantities += [each for each in _members(self.words[len(self.title_words) :]) if each.kind in _ANYWHERE]
        self.names = {
            word.stem: word.written for clause in title + summary for word in _names(clause) if word.stem in self.stems
        }
        self.relatives = {RELATIVES[each] for each in self.folded & RELATIVES.keys()}
        self.title_relatives = {RELATIVES[w.folded] for w in self.title_words if w.folded in RELATIVES}
        self.subject = _subject(self.title_words)
        self.is_english = is_english(f"{self.title} {self.summary}")

    @property
    def recurs(self) -> bool:
        return self.table is Table.SCHEDULE and not self.folded.isdisjoint(known.RECURRENCE)

    @property
    def names_a_day_or_time(self) -> bool:
        return any(each.kind in (CLOCK, DAY, "weekday") for each in self.quantities)

    @property
    def names_a_date(self) -> bool:
        return any(each.kind in (DAY, YEAR, "month") for each in self.quantities)


# Members of the other classes count only in a title, where they say what the row is about.
_ANYWHERE = ("weekday", "month", "ordinal")


def text_for_model(row: Row, names: frozenset[str]) -> str:
    """What a model reads. The user's name at the start of every row would make them all look alike."""
    text = " ".join(row.prose[:2000].split())
    first, _, rest = text.removeprefix("The ").partition(" ")
    return rest if rest and fold(re.sub("['’]s$", "", first)) in {"user", *names} else text


def quotes(row: Row) -> list[str]:
    """A quote of a word or two, such as "yes", ties nothing together."""
    return [" ".join(fold(quote[:2000]).split()) for quote in row.quotes[:20] if len(quote) > 11]


def time_span(row: Row, zone: tzinfo) -> tuple[datetime, datetime] | None:
    """A start at midnight with no later end stands for the whole day."""
    if not (columns := row.table.time_columns) or not (start := parse_time(row.values.get(columns[0]), zone)):
        return None
    end = parse_time(row.values.get(columns[1]), zone) or start
    if end <= start:
        end = start + (timedelta(minutes=1) if start.hour or start.minute else timedelta(days=1))
    return start, end


def is_english(text: str) -> bool:
    """False where the English models would see only that both texts are foreign."""
    return english.is_english(read(text)) and any(map(str.isalpha, text))


def _words(text: str, names: frozenset[str]) -> list[Word]:
    text = _CONTRACTION.sub(lambda match: f"{match[1] or 'can'} not", text)
    words = [Word(each, fold(each), stem(each)) for each in TOKEN.findall(_IN_LAW.sub("inlaw", text))]
    for position, word in enumerate(words):
        # The A of "vitamin A" is no article.
        if position and len(word.written) == 1 and word.written.isupper() and word.written != "I":
            words[position] = word._replace(stem=word.folded)
    return [word for word in words if word.folded not in names]


def _clause(words: list[Word], in_title: bool) -> Clause:
    said: list[str] = []
    negations: list[str] = []
    start, skip = 0, False
    for position, word in enumerate(words):
        following = words[position + 1].folded if word.folded in _PHRASE_STARTS and position + 1 < len(words) else ""
        if skip or word.folded in known.NEGATION_FILLERS:
            skip = False
        elif (
            word.folded in _NEGATING
            or word.folded in known.ENDINGS
            or (word.folded, following) in known.REFUSING_PHRASES
        ):
            if not negations and word.folded not in known.ENDINGS:
                start = len(said)
            negations.append(f"{word.written} {following}".strip())
            skip = bool(following)
        elif word.stem and not word.folded[0].isdigit() and word.folded not in CARDINALS:
            said.append(word.stem)
    if [word.folded for word in words[-2:]] in (["is", "off"], ["is", "over"]):
        negations.append(f"is {words[-1].folded}")
        said = said[:-1]
    denied = (said[start:] or said) if negations else ()
    return Clause(frozenset(said), frozenset(denied), " ".join(negations[:2]), in_title)


def _members(words: list[Word]) -> list[Quantity]:
    """The weekdays, months, colours and other members of `known.CLASSES`."""
    found = [(word, *_CLASS_OF[word.folded]) for word in words if word.folded in _CLASS_OF]
    return [
        Quantity(kind, member, word.written) for word, kind, member in found if word.written not in ("may", "march")
    ]


def _names(clause: list[Word]) -> list[Word]:
    """Capitalised words. The first of a clause counts only where what follows shows it to be a name."""
    capitalised = [word for word in clause if word.stem and word.written[0].isupper()]
    if len(capitalised) > 2 and not any(word.stem and word.written.islower() for word in clause):
        return []
    if capitalised and capitalised[0] is clause[0] and not _leads_with_a_name(clause):
        del capitalised[0]
    return [word for word in capitalised if word.folded not in _CALENDAR and word.folded not in RELATIVES]


def _leads_with_a_name(words: list[Word]) -> bool:
    return len(words) > 1 and words[1].folded == "s"


def _subject(words: list[Word]) -> Word | None:
    """Someone other than the user whom the title is about: "Her mother …", "Tiago's …", "Tiago is …"."""
    lead = next((word for word in words[:4] if word.folded not in _POSSESSIVES | _DESCRIBING_KIN), None)
    if lead is None:
        return None
    if lead.folded in RELATIVES or lead.folded in UNSPECIFIED_RELATIVES:
        return lead
    return lead if lead is words[0] and lead.stem and _leads_with_a_name(words) else None
