"""What a row's headings, parent items and checkbox add to its meaning."""

import re
from functools import lru_cache
from pathlib import PurePosixPath
from typing import NamedTuple

from rules.text.lists import word_list
from rules.text.topics import topic_of_tag
from rules.text.vagueness import specifics
from rules.text.words import Stems, read, stem
from store.model.rows import Row

_SECTIONS = Stems(word_list("comparing.sections"))
_MAIN_FILES = ("memory", "user")
_NUMBERED = re.compile(r"(?<=[^\W\d] )\d{1,3}\b")


class Place(NamedTuple):
    # The stems that say whom or what the row is about, such as Ana under "## Ana". "## Preferences" has none.
    subject: frozenset[str]
    # Every stem in the row and round it.
    stems: frozenset[str]


def place_of(row: Row) -> Place:
    above = row.context.path
    if row.origin.format == "markdown":
        name = PurePosixPath(row.origin.source or "").stem
        # The title of MEMORY.md or USER.md is about the file. Any other file is named for its subject.
        if name.lower() not in _MAIN_FILES:
            above = (*above, name)
        elif row.context.headings and not read(above[0]).vocabulary.isdisjoint(_MAIN_FILES):
            above = above[1:]
    own, around = read(row.prose).stems, _place_under(above)
    return Place(around.subject - own, around.stems | own)


@lru_cache(maxsize=1024)
def _place_under(path: tuple[str, ...]) -> Place:
    text = read("\n".join(path))
    topics = {stem(word) for word in text.vocabulary if topic_of_tag(word)}
    return Place(frozenset(specifics(text).union(_NUMBERED.findall(text.folded)) - _SECTIONS() - topics), text.stems)


def own_subjects(one: Row, other: Row, names: frozenset[str]) -> tuple[frozenset[str], frozenset[str]]:
    """For each row, what its place says it is about and the other row does not. `names` are the user's."""
    a, b, user = place_of(one), place_of(other), set(map(stem, names))
    return a.subject - b.stems - user, b.subject - a.stems - user


def objection(one: Row, other: Row, names: frozenset[str] = frozenset()) -> str | None:
    """Why the places of two rows keep them from contradicting each other."""
    if one.is_note or other.is_note:
        return "daily notes are history"
    return "they stand under different headings" if any(own_subjects(one, other, names)) else None
