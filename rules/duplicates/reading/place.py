"""What a row's headings, parent items and form add to its meaning."""

import re
from functools import lru_cache
from pathlib import PurePosixPath
from typing import NamedTuple

from rules.base.row_kinds import RowKind
from rules.text.lists import word_list, word_set
from rules.text.people import RELATIVES
from rules.text.phrases import Phrases
from rules.text.topics import topic_of_tag
from rules.text.vagueness import specifics
from rules.text.verbs import opening
from rules.text.words import Stems, read, stem
from store.model.rows import Row

_SECTIONS = Stems(word_list("comparing.sections"))
TASK_LISTS = word_set(word_list("lasting.task_lists"))
NOTHING_KNOWN = Phrases(word_list("placeholders.nothing_known"))
_WORDS_IN_A_LISTS_NAME = 3
_PERSONS = frozenset(["user", "i", "he", "she", "his", "her", "my"])
_FORM = [read(label).vocabulary for label in ("Name", "What to call them", "Pronouns", "Timezone")]
_MAIN_FILES = ("memory", "user")
_NUMBERED = re.compile(r"(?<=[^\W\d] )\d{1,3}\b")
_LABEL = re.compile(
    r"\W{0,4}?(?:\*\*([^*]{1,60})\*\*|`([^`]{1,60})`|([^\s:]{1,40}(?: [^\s:]{1,20}){0,5}?)(?:[:：]| -)\s)"
)
# A code span, a quoted command, a ticket's number, or a word with a slash, dot, colon or underscore inside it.
_CODE = re.compile(
    r"`[^`]{1,200}`|(?<!\w)'[^']{1,80}'(?!\w)|#\d{2,9}\b|\b[\w-]{1,80}(?:(?:://|[/._:])[A-Za-z][\w-]{0,80}){1,20}"
)
# Longer than this, an item of a file tells a story, and makes no single claim.
_WORDS_IN_A_CLAIM = 16
_WORDS_IN_A_FIELD = 2


class Place(NamedTuple):
    # The stems that say whom or what the row is about, such as Ana under "## Ana". "## Preferences" has none.
    subject: frozenset[str]
    # Every stem in the row, its headings and its parent items.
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
    # "About me" is about the assistant.
    others = {*_NUMBERED.findall(text.folded), *filter(str.isdigit, path), *["assistant"] * ("about me" in text.folded)}
    return Place(frozenset((specifics(text) | others) - _SECTIONS() - topics), text.stems)


def own_subjects(one: Row, other: Row, names: frozenset[str]) -> tuple[frozenset[str], frozenset[str]]:
    """For each row, what its place says it is about and the other row does not. `names` are the user's."""
    a, b, user = place_of(one), place_of(other), set(map(stem, names))
    return a.subject - b.stems - user, b.subject - a.stems - user


def why_no_conflict(one: Row, other: Row, names: frozenset[str] = frozenset()) -> str | None:
    """Why the places of two rows keep them from contradicting each other."""
    if not (is_a_claim(one) and is_a_claim(other)):
        return "one is no plain statement"
    if is_listed_to_do(one) != is_listed_to_do(other):
        return "one is only planned"
    if any(label_of(row) and NOTHING_KNOWN.search(read(_LABEL.sub("", row.title, 1))) for row in (one, other)):
        return "one is a field without a value"
    if one.context.table_header and one.title.split("|")[:2] != other.title.split("|")[:2]:
        return "they are different lines of a table"
    x, y = label_of(one), label_of(other)
    # "Work address" is not "Address". A name belongs to whomever its section is about, often the assistant.
    if x and y and one.context.path and (x != y or (x == {"name"} and one.context.path != other.context.path)):
        return "they are different fields"
    return "they stand under different headings" if any(own_subjects(one, other, names)) else None


def is_a_field_of_the_form(row: Row) -> bool:
    """OpenClaw's USER.md comes with these few fields. They stay, whichever other file repeats them."""
    return (row.origin.source or "").endswith("USER.md") and label_of(row) in _FORM


def is_listed_to_do(row: Row) -> bool:
    """An open box, or an item without a box under a heading such as "Next steps"."""
    if row.context.ticked is not None or not row.context.path:
        return row.context.ticked is False
    above = read(row.context.path[-1]).words
    return row.origin.format == "markdown" and len(above) <= _WORDS_IN_A_LISTS_NAME and not TASK_LISTS.isdisjoint(above)


def are_notes_on_work(one: Row, other: Row, names: frozenset[str]) -> bool:
    """Both are items of a file, and neither is a field or speaks of a person."""
    return all(
        RowKind.IN_A_FILE.includes(row) and not is_about_a_person(row, names) and len(label_of(row)) != 1
        for row in (one, other)
    )


def is_about_a_person(row: Row, names: frozenset[str]) -> bool:
    """A sentence that names a person or leaves its subject out. A field or a fragment may be about anything."""
    title = read(row.title)
    start = opening(title)
    has_no_subject = not start.subject and (start.present or start.verb in ("does", "was", "can"))
    is_named = not (names | RELATIVES.keys() | _PERSONS).isdisjoint(title.words[:2])
    return bool(has_no_subject or is_named)


def may_overturn(row: Row, note: Row, names: frozenset[str]) -> bool:
    """Notes tell of the same projects day after day, so one that ends a memory has to name most of it."""
    own = specifics(read(row.title)) - set(map(stem, names | label_of(row)))
    return is_a_claim(row) and not code_in(note) and 0 < len(own) <= 3 * len(own & read(note.prose).stems)


def is_a_claim(row: Row) -> bool:
    """The models were fitted to statements about a person, and misread code, accounts of work and titled remarks."""
    if not RowKind.IN_A_FILE.includes(row):
        return True
    words = read(row.title).words
    is_short = len(words) <= _WORDS_IN_A_CLAIM and len(label_of(row)) <= _WORDS_IN_A_FIELD
    return is_short and not (code_in(row) or " > " in row.title or words[:1] == ["if"])


def label_of(row: Row) -> frozenset[str]:
    """The words of a leading label, as in "**Address:** …"."""
    match = _LABEL.match(row.title)
    return read(match[match.lastindex or 0]).vocabulary if match else frozenset()


def code_in(row: Row) -> set[str]:
    return {each.strip("`'").casefold() for each in _CODE.findall(row.title[:2000])}
