"""The tags of one row."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache

from rules.base.context import Context
from rules.base.finding import Flag, Severity
from rules.base.row_kinds import RowKind
from rules.base.rule import Stage, row_rule
from rules.base.thresholds import threshold
from rules.checks.placeholders import placeholder_sign
from rules.checks.shared.fixes import edit
from rules.checks.shared.likeness import likeness
from rules.checks.shared.reading import prose_of, quotes_of, title_of
from rules.text.english import is_english
from rules.text.gibberish import is_gibberish
from rules.text.lists import word_list
from rules.text.topics import tag_meaning, topic_names, topic_of_tag, topics, with_neighbours
from rules.text.words import read, word_set
from store.base.jsontext import digest
from store.base.wording import excerpt, listed
from store.model.extracted import item_of, tags_for
from store.model.rows import Row
from store.model.tables import Table

TAG_LIKENESS = threshold("tag_likeness", 0.2, "7.1: tags that no word of the row supports need this likeness to it")

_MEANINGLESS = word_set(word_list("tags.meaningless"))
_ALSO_REAL = word_set(word_list("tags.also_real"))
_COUNTER = re.compile(r"(?<!\d)\d+$")
_DATED = re.compile(r"(?:^|_)(?:19|20)\d\d(?:_|$)")
_SEPARATORS = re.compile(r"[\s!-/:-@\[-`{-~]+")
_MOST_TAGS = 50
_LONGEST_TAG = 60
_SETTINGS = word_set(word_list("tags.settings"))


@lru_cache(maxsize=4096)
def _tidied(tag: str) -> str:
    return _SEPARATORS.sub("_", re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z])", "_", tag).lower()).strip("_")


@lru_cache(maxsize=4096)
def _judged(tag: str, accepted: tuple[str, ...]) -> tuple[str | None, str | None]:
    """What is wrong with a tag, and what it should become. Becoming "" is being dropped, and None is not known."""
    if tag in accepted:
        return None, tag
    if len(tag) > _LONGEST_TAG:
        return "fits this one row only", None
    tidy = _tidied(tag)
    words = [_COUNTER.sub("", word) for word in tidy.split("_")]
    if tidy not in _ALSO_REAL and all(not word or word in _MEANINGLESS for word in words):
        return "says nothing about the row", ""
    if accepted:
        return "is not in the list of tags", next(
            (each for each in accepted if tag_meaning(each) == tag_meaning(tag)), None
        )
    if _DATED.search(tidy) or len(words) > 3:
        return "fits this one row only", None
    if len(tidy) > 4 and tidy not in _ABBREVIATIONS and all(map(is_gibberish, words)):
        return "is not a word", None
    return (None, tag) if tidy == tag else ("is not in lower-case snake_case", tidy)


_ABBREVIATIONS = word_set("lgbtq lgbtqia")


def _row_topics(row: Row) -> Counter[str]:
    """A word of the title counts twice, unless the title is a whole sentence."""
    title = title_of(row)
    return topics(prose_of(row)) + (topics(title) if row.summary or len(title.words) <= 5 else Counter())


def _fitting_tag(row: Row, context: Context) -> tuple[str | None, bool]:
    """The tag for the row's main topic, and whether that topic is beyond doubt."""
    ranked = sorted(_row_topics(row).items(), key=lambda each: (-each[1], each[0]))
    if not ranked or ranked[0][1] < 2:
        return None, False
    topic, accepted = ranked[0][0], context.settings.tags
    tag = next((each for each in accepted if topic_of_tag(each) == topic), None) if accepted else topic
    return tag, bool(tag) and (len(ranked) == 1 or ranked[0][1] >= 2 * ranked[1][1])


def _stray_tags(row: Row) -> tuple[str, ...]:
    """The row's text and its tags, if each tag names a topic of which the row has no word."""
    named = [topic_of_tag(tag) for tag in row.tags[:_MOST_TAGS]]
    if None in named or _SETTINGS.issuperset(named):
        return ()
    fitting = {each for topic in named if topic for each in with_neighbours(topic)}
    prose = prose_of(row)
    if not fitting.isdisjoint(topic_names(prose)) or not is_english(prose):
        return ()
    texts = [read(row.key), *quotes_of(row)]
    if any(not fitting.isdisjoint(topic_names(text)) for text in texts) or read(" ".join(row.tags)).stems & prose.stems:
        return ()
    return row.prose, *(tag.replace("_", " ") for tag in row.tags[:_MOST_TAGS])


@row_rule(
    "7.1",
    "Meaningful tags",
    Severity.MEDIUM,
    Stage.JUDGEMENT,
    reads=("tags", "title", "summary"),
    tables=(Table.PROFILE, Table.SCHEDULE),
    not_for=[RowKind.OTHER_TOOL],
    fix="Use a few broad, lower-case tags that say what the row is about.",
)
def meaningful_tags(row: Row, context: Context) -> Iterator[Flag]:
    """Tags are lower-case words or snake_case, and say what the row is about. A row with a plain topic has some. If
    the setting tags lists any, only those are accepted.

    Bad: {misc}, {"Pet Care"}, or none on a row about the dog.
    Good: {pets, health}.
    """
    tags = row.tags
    if not tags:
        if row.values.get("tags") == [] and not placeholder_sign(row):
            yield from _untagged(row, context)
        return
    # An extracted fact's category and domain come from the extraction standard's own lists.
    given = tags_for(item) if (item := item_of(row)) else []
    verdicts = {tag: (None, tag) if tag in given else _judged(tag, context.settings.tags) for tag in tags}
    faults = [(tag, fault, new) for tag, (fault, new) in verdicts.items() if fault]
    if not faults:
        yield from _unrelated(row, context)
        return
    # One list for all of the row's fixes, so that they agree.
    mended = list(dict.fromkeys(filter(None, (tag if new is None else new for tag, (_, new) in verdicts.items()))))
    fitting, is_sure = (None, False) if mended else _fitting_tag(row, context)
    changes = edit(row, tags=mended or [fitting]) if mended or is_sure else ()
    for tag, fault, new in faults[:_MOST_TAGS]:
        fix = f"Rename it to {excerpt(new, 30)}." if new else None
        yield Flag(
            f"The tag {excerpt(tag, 30)} {fault}.", "tags", digest(tag), fix=fix, changes=() if new is None else changes
        )


def _untagged(row: Row, context: Context) -> Iterator[Flag]:
    tag, is_sure = _fitting_tag(row, context)
    if tag and (is_sure or row.summary) and is_english(prose_of(row)):
        changes = edit(row, tags=[tag]) if is_sure else ()
        fix = f"Tag it {tag}." if is_sure else f"Tag it, perhaps with {tag}."
        yield Flag(f"It has no tags, though it is about {tag}.", "tags", certainty="likely", fix=fix, changes=changes)


def _unrelated(row: Row, context: Context) -> Iterator[Flag]:
    if not (texts := _stray_tags(row)):
        return
    prose, *tags = texts
    topic, weight = max(_row_topics(row).items(), key=lambda each: (each[1], each[0]), default=("", 0))
    about = f", which is about {topic}" if weight > 1 else ""
    flag = Flag(
        f"Nothing fits {listed(excerpt(tag, 30) for tag in tags)} in the row{about}.", "tags", certainty="likely"
    )
    opinions = list(filter(None, (likeness(context, prose, tag) for tag in tags)))
    if opinions:
        best = max(opinions, key=lambda each: each.score)
        is_loose = any(topic_of_tag(tag) in _SETTINGS for tag in row.tags)
        least = context.settings.threshold(TAG_LIKENESS) / (3 if is_loose else 1)
        own = likeness(context, prose, topic) if topic and best.score < least / 2 else None
        is_plainly_other = own and (weight > 1 or own.score - best.score > least / 2)
        if best.score < least and (weight > 2 or len(tags) > 1 or is_plainly_other):
            yield best.supporting(flag)
    elif weight > 2 and len(tags) > 1:
        yield flag
