"""Titles, summaries and descriptions that tell a reader nothing."""

import re
from collections.abc import Iterator

from rules.base.context import Context
from rules.base.finding import Certainty, Flag, Severity
from rules.base.row_kinds import RowKind
from rules.base.rule import Stage, row_rule
from rules.base.thresholds import threshold
from rules.checks.placeholders import placeholder_sign
from rules.checks.shared.fixes import OWN_WORDS, edit
from rules.checks.shared.likeness import ModelScore, has_synonym, likeness
from rules.checks.shared.reading import quotes_of, summary_of, title_of
from rules.text.clocks import clocks
from rules.text.dates import MONTHS, dates
from rules.text.english import is_english
from rules.text.lists import word_list
from rules.text.negation import denied_parts
from rules.text.people import names, owner
from rules.text.phrases import Phrases
from rules.text.topics import topic_names, topic_of_tag
from rules.text.vagueness import FILLER, PADDING, activity_specifics, is_vague_account, specifics
from rules.text.verbs import opening
from rules.text.words import Passage, read, stem, word_set
from store.base.wording import excerpt
from store.model.provenance import OWN_FORMAT
from store.model.rows import Row
from store.model.tables import Table

LONGEST_TITLE = threshold("title_words", 22, "3.1: the most words in a title that has a summary; twice that without")
TITLE_LIKENESS = threshold("title_likeness", 0.14, "3.1: a title that shares no word with its row needs this likeness")
RESTATING = threshold("summary_likeness", 0.45, "3.2: a summary this like its title must add a detail")

_MODEL_TABLES = (Table.PROFILE, Table.SCHEDULE)
_STANDS_IN = Phrases(word_list("vagueness.stands_in"))
_ONLY_A_KIND = Phrases(word_list("vagueness.only_a_kind"))


def _stems_around_title(row: Row) -> frozenset[str]:
    return read(row.key).stems.union(*(quote.stems for quote in quotes_of(row)))


def _stray_title(row: Row) -> tuple[str, ...]:
    """The texts to compare, if a short title has no name, and no topic or word that the rest of its row has."""
    title, summary = title_of(row), summary_of(row)
    if not (summary.words and 0 < len(title.words) <= 8) or not specifics(title).isdisjoint(summary.stems):
        return ()
    is_on_topic = topic_names(title) & {*topic_names(summary), *map(topic_of_tag, row.tags)}
    if specifics(title) & _stems_around_title(row) or is_on_topic or names(title) or not is_english(title):
        return ()
    return title.text, f"{' '.join(read(row.key).words)}. {summary.text}"


@row_rule(
    "3.1",
    "Clear title",
    Severity.HIGH,
    Stage.JUDGEMENT,
    reads=("title",),
    tables=_MODEL_TABLES,
    not_for=[RowKind.IN_A_FILE],
    fix="Write a short title that says what the row is about.",
)
def title_clarity(row: Row, context: Context) -> Iterator[Flag]:
    """A title is short, and tells a reader what the row is about without the summary.

    Bad: "Reminder", "That work thing", or a whole paragraph.
    Good: "Keeps two beehives".
    """
    title = title_of(row)
    if not title.text.strip():
        return
    most = context.settings.threshold(LONGEST_TITLE) * (1 if row.summary.strip() else 2)
    # Other formats have one text for a memory, which has to go into the title.
    if len(title.words) > most and (length := len(row.title.split())) > most and row.origin.format == OWN_FORMAT:
        yield Flag(f"The title has {length:,} words: it is a summary, not a label.", "title", certainty="likely")
    elif problem := _vagueness(title, row):
        certainty: Certainty = "likely" if specifics(title) else "certain"
        yield Flag(f"The title {excerpt(title.text)} {problem}.", "title", certainty=certainty)
    elif context.models.tier != "none" and (texts := _stray_title(row)):
        like = likeness(context, *texts)
        if like and like.score < context.settings.threshold(TITLE_LIKENESS):
            yield like.supporting(Flag(f"The title {excerpt(title.text)} does not say what the row is about.", "title"))


def _vagueness(title: Passage, row: Row) -> str | None:
    if _IDENTIFIER.fullmatch(title.text.strip()):
        return "is an identifier, not words"
    left = specifics(title)
    if len(left) > 1 or not is_english(title):
        return None
    if not left:
        # In "Likes rowing", the activity only shares its stem with a word that says nothing.
        if opening(title).present and title.words[1:2] and title.words[1].endswith("ing"):
            return "names no subject" if _STANDS_IN.search(title) or title.stems & FILLER() else None
        # "Prefers quick updates" is all plain words, and they are the user's own.
        own = title.stems & _stems_around_title(row)
        is_the_subject = row.quotes and len(own) > 1 and 3 * len(own) >= 2 * len(title.stems)
        return None if is_the_subject and not _STANDS_IN.search(title) else "names no subject"
    if _STANDS_IN.search(title) and len(title.words) <= 7:
        return "only hints at its subject"
    word = title.words_for(left)[0]
    is_category = word in _CATEGORIES or (len(title.words) == 1 and _ONLY_A_KIND.search(title))
    is_bare = not opening(title).present and not any(each.isdigit() for each in title.words)
    is_bare = is_bare and (len(title.words) <= 3 or not title.stems.isdisjoint(FILLER()))
    return "names only a category" if is_category and is_bare and title.words[0] != "no" else None


_IDENTIFIER = re.compile(r"[a-z0-9]+(?:_[a-z0-9]+)+")
_CATEGORIES = word_set(word_list("vagueness.categories"))


def _added_words(row: Row) -> list[str] | None:
    """The summary's words that the title lacks; None if it plainly adds something."""
    title, summary = title_of(row), summary_of(row)
    if not (title.words and summary.words):
        return None
    denied = read(" ".join(denied_parts(summary))).stems
    if not denied_parts(title) and denied and denied < title.stems:
        # It limits the title, as "She is not Sikh herself" does.
        return None
    new = summary.stems - title.stems - PADDING()
    if len(new) > 6 or (not is_english(summary) and new):
        return None
    words = summary.words_for(new)
    if not _has_new_figures(summary, title):
        words = [
            word for word in words if not read(read(word).figures).words[0][0].isdigit() and word not in _TIME_MARKS
        ]
    elif words:
        return None
    # The user's own name, in front of the title's words, is no detail.
    subject = opening(summary).subject or owner(summary)
    if words[:1] == [subject] == summary.words[:1] and stem(words[0]) not in _stems_around_title(row):
        words = words[1:]
    starts = {word[:5] for word in title.words if len(word) > 4}
    return [
        word
        for word in words
        if word[:5] not in starts and MONTHS.get(word, 0) not in {each.month for each in dates(title)}
    ]


_TIME_MARKS = word_set("pm am clock o")


def _has_new_figures(summary: Passage, title: Passage) -> bool:
    known = {int(digits) for digits in _DIGITS.findall(title.figures)}
    for minutes in (each for clock in clocks(title) if clock.is_sure for each in clock.readings):
        known |= {minutes // 60, minutes // 60 % 12, minutes % 60}
    return any(int(digits) not in known for digits in _DIGITS.findall(summary.figures))


_DIGITS = re.compile(r"\d{1,9}")


def _synonym_texts(row: Row) -> tuple[str, ...]:
    words = _added_words(row)
    if not words or len(words) > 4 or set(names(summary_of(row))) & set(words):
        return ()
    return row.title, row.summary, *words, *title_of(row).words_for(title_of(row).stems)


def _restates_in_other_words(row: Row, words: list[str], context: Context) -> ModelScore | None:
    """A real detail comes from the evidence, and is no synonym of a word in the title."""
    if not _synonym_texts(row) or not (like := likeness(context, row.title, row.summary)):
        return None
    if like.score < context.settings.threshold(RESTATING):
        return None
    title = title_of(row)
    said = frozenset().union(*(quote.stems for quote in quotes_of(row)))
    apart = [word for word in words if not has_synonym(context, word, title.words_for(title.stems))]
    is_detail = any(stem(word) in said for word in apart) or len(apart) > (3 if said else 0)
    rest = _said_beyond_the_title(row)
    is_reworded_detail = rest and (other := likeness(context, rest, row.summary)) and other.score > like.score - 0.15
    return None if is_detail or is_reworded_detail or _QUALIFIES.search(summary_of(row)) else like


def _said_beyond_the_title(row: Row) -> str:
    return " ".join(word for quote in quotes_of(row) for word in quote.words_for(quote.stems - title_of(row).stems))


_QUALIFIES = Phrases(word_list("vagueness.qualifies"))


@row_rule(
    "3.2",
    "Informative summary",
    Severity.MEDIUM,
    Stage.JUDGEMENT,
    reads=("title", "summary"),
    tables=_MODEL_TABLES,
    fix="Add what the evidence says beyond the title, or clear the summary.",
)
def summary_adds_detail(row: Row, context: Context) -> Iterator[Flag]:
    """A summary adds something to its title: a date, an amount, a cause, a condition.

    Bad: "Keeps bees", summarised as "The user is someone who keeps bees".
    Good: "Two hives on the allotment since 2022".
    """
    words = _added_words(row)
    # The user's own words are what rule 3.5 offers as a summary.
    if words is None or placeholder_sign(row) or row.summary.startswith(OWN_WORDS):
        return
    like = _restates_in_other_words(row, words, context) if words and context.models.tier != "none" else None
    if words and not like:
        return
    is_copy = summary_of(row).words == title_of(row).words
    # A schedule row needs its summary, and clearing one that has words of its own could lose a nuance.
    changes = edit(row, summary=None) if row.table is Table.PROFILE and not words else ()
    flag = Flag(
        f"The summary {'repeats' if is_copy else 'only restates'} the title: {excerpt(row.summary)}",
        "summary",
        certainty="certain" if is_copy else "likely",
        changes=changes,
    )
    yield like.supporting(flag) if like else flag


@row_rule(
    "3.4",
    "Specific description",
    Severity.MEDIUM,
    Stage.JUDGEMENT,
    reads=("description",),
    tables=(Table.HISTORY,),
    fix="Say what was done, and with whom or about what. The evidence often has it.",
)
def description_specificity(row: Row, context: Context) -> Iterator[Flag]:
    """A history row says what happened, in enough detail for someone who reads it a year later.

    Bad: "Meeting", or "Got through various bits and pieces".
    Good: "Met the roofer and agreed a price for the gutters".
    """
    description = title_of(row)
    if is_vague_account(description, quotes_of(row)):
        certainty: Certainty = "likely" if activity_specifics(description) else "certain"
        yield Flag(f"{excerpt(description.text)} does not say what happened.", "description", certainty=certainty)
