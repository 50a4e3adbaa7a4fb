"""Kinds of row that some rules cannot judge. The audit says how many it passed over, and why."""

from enum import StrEnum
from functools import lru_cache

from store.model.rows import Row

# The formats whose assistant reads only so much of a file.
_WITH_A_BUDGET = ("markdown", "hermes", "claude-code")
_OF_PEOPLE = {
    *("memory", "memories", "long", "term", "facts", "about", "me", "user", "users", "owner", "personal"),
    *("profile", "preferences", "people", "contacts"),
}
_WORDS_IN_A_FACT = 16
# Of labels, code, tables, emphasis and boxes.
_MARKS_OF_A_DOCUMENT = frozenset(":：`|*[")


class RowKind(StrEnum):
    """Each value completes "not checked for 12 rows …"."""

    OTHER_TOOL = "from another tool, whose format cannot meet it"
    OTHER_PURPOSE = "from another tool, whose memory need not be a model of a whole life"
    UNCITED = "from another tool, which kept no evidence for them"
    UNLIMITED = "from a source without a size limit"
    NOTE = "of daily notes, which are history"
    DOCUMENT = "of documents under memory/, such as reports, plans and logs"
    IN_A_FILE = "of an assistant's files, where a line is no title"
    OTHER_LANGUAGE = "in a language that the models cannot read, beyond their form"

    def includes(self, row: Row) -> bool:
        match self:
            case RowKind.OTHER_TOOL | RowKind.OTHER_PURPOSE:
                return row.origin.is_foreign
            case RowKind.UNCITED:
                return row.origin.is_foreign and not row.evidence
            case RowKind.UNLIMITED:
                return row.origin.format not in _WITH_A_BUDGET
            case RowKind.NOTE:
                return row.is_note
            case RowKind.DOCUMENT:
                return _is_in_a_document(row)
            case RowKind.IN_A_FILE:
                return bool(row.context.path) or row.origin.format in (*_WITH_A_BUDGET, "letta", "mcp")
        # The app reads findings without loading the word lists.
        from rules.text.english import is_english
        from rules.text.words import read

        return not is_english(read(row.prose))


# They record what happened or was thought, and are no standing facts. Only the grave rules judge them.
RECORDS = (RowKind.NOTE, RowKind.DOCUMENT)


def is_a_record(row: Row) -> bool:
    return row.is_note or _is_in_a_document(row)


def _is_in_a_document(row: Row) -> bool:
    """Any file may hold a standing fact, so a short line counts as one if it is a statement or in a plain list."""
    if row.origin.format != "markdown" or row.is_note or not _names_a_document(row.origin.source or ""):
        return False
    from rules.text.verbs import opening
    from rules.text.words import read

    if len(row.title.split()) > _WORDS_IN_A_FACT or not _MARKS_OF_A_DOCUMENT.isdisjoint(row.title):
        return True
    start, context = opening(read(row.title)), row.context
    is_a_statement = start.present and not (start.subject and start.present == "is")
    return bool(context.parents) or not (is_a_statement or len(context.headings) <= 1)


@lru_cache(maxsize=1024)
def _names_a_document(source: str) -> bool:
    """It lies under memory/, and neither it nor its folder is named for people or for a part of life."""
    _, in_memory, name = source.lower().removesuffix(".md").rpartition("memory/")
    if not in_memory:
        return False
    from rules.text.topics import topic_of_tag
    from rules.text.words import split_words

    parts = (split_words(part.replace("_", " ")) for part in name.split("/"))
    return not any(words and all(word in _OF_PEOPLE or topic_of_tag(word) for word in words) for words in parts)
