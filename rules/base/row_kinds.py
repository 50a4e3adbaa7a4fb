"""Kinds of row that some rules cannot judge. The audit says how many it passed over, and why."""

from enum import StrEnum

from store.model.rows import Row

# The formats whose assistant reads only so much of a file.
_WITH_A_BUDGET = ("markdown", "hermes", "claude-code")


class RowKind(StrEnum):
    """Each value completes "not checked for 12 rows …"."""

    OTHER_TOOL = "from another tool, whose format cannot meet it"
    OTHER_PURPOSE = "from another tool, whose memory need not be a model of a whole life"
    UNCITED = "from another tool, which kept no evidence for them"
    UNLIMITED = "from a source without a size limit"
    NOTE = "of daily notes, which are history"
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
            case RowKind.IN_A_FILE:
                return bool(row.context.path) or row.origin.format in (*_WITH_A_BUDGET, "letta", "mcp")
        # The app reads findings without loading the word lists.
        from rules.text.english import is_english
        from rules.text.words import read

        return not is_english(read(row.prose))
