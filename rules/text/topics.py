"""What a text or a tag is about, by broad vocabularies."""

from collections import Counter
from functools import cache, lru_cache

from rules.text.lists import word_list, word_table
from rules.text.words import Passage, fold, split_words, stem

TOPIC_WORDS, TOPIC_TAGS, _NEIGHBOURS = (word_table(f"topics.{name}") for name in ("words", "tags", "neighbours"))


def _inflections(word: str) -> set[str]:
    plural = f"{word}es" if word.endswith(("s", "x", "ch", "sh", "o")) else f"{word}s"
    forms = {word, plural, f"{word[:-1]}ies" if word.endswith("y") else plural}
    # Short words make other words this way: car and caring, bee and being.
    root = word.removesuffix("e")
    return forms | {f"{root}ing", f"{root}ed"} if len(word) > 3 else forms


@cache
def _topics_by_word() -> dict[str, list[str]]:
    """By plain inflection and not by stem, which would make "university" of "universe"."""
    found: dict[str, list[str]] = {}
    for topic, words in TOPIC_WORDS.items():
        for word in words.split():
            for form in _inflections(word):
                found.setdefault(form, []).append(topic)
    return found


@cache
def _vocabulary() -> frozenset[str]:
    return frozenset(_topics_by_word())


def topics(passage: Passage) -> Counter[str]:
    """How many different words of each topic the text has."""
    return Counter(topic for word in passage.vocabulary & _vocabulary() for topic in _topics_by_word()[word])


def topic_names(passage: Passage) -> set[str]:
    by_word = _topics_by_word()
    return {topic for word in passage.vocabulary & _vocabulary() for topic in by_word[word]}


def with_neighbours(topic: str) -> set[str]:
    return {topic, *_NEIGHBOURS.get(topic, "").split()}


@lru_cache(maxsize=4096)
def topic_of_tag(tag: str) -> str | None:
    """The topic that a tag names outright."""
    name = "_".join(split_words(fold(tag)))
    return next((topic for topic in TOPIC_WORDS if name == topic or name in TOPIC_TAGS.get(topic, "").split()), None)


@lru_cache(maxsize=4096)
def tag_spelling(tag: str) -> str:
    """The same for tags that differ only in case, separators or number."""
    name = "".join(split_words(fold(tag))) or tag
    if name.endswith("ies"):
        return f"{name[:-3]}y"
    return name[:-1] if len(name) > 3 and name.endswith("s") and not name.endswith(("ss", "news")) else name


@lru_cache(maxsize=4096)
def tag_meaning(tag: str) -> str:
    """The same for tags that are spellings or synonyms of one another."""
    spelling = tag_spelling(tag)
    return _synonyms().get(spelling) or stem(spelling)


@cache
def _synonyms() -> dict[str, str]:
    groups = (group.split("/") for group in word_list("topics.synonyms").split())
    return {tag_spelling(tag): stem(group[0]) for group in groups for tag in group}
