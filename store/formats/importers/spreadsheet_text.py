"""The apostrophe that keeps an exported CSV cell text in a spreadsheet, and that an import takes off again."""

import re

from store.formats.importers.dates import is_iso
from store.model.tables import LIST_COLUMNS, TIME_COLUMNS

GUARD = "'"
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}+"
_FORMULA = re.compile(r"['\t\r\n]|[\s\x00-\x1f]*+[-=+@＝＋－＠]")
_CONVERTED = re.compile(
    rf"\s*+(?:true|false|\#[a-z/0!?]++|(?=\D*+\d)(?:[-+\d\s.,:/%()$€£¥]|{_MONTH}|[ap]m|e(?=[-+\d]))++)\s*+",
    re.IGNORECASE,
)


def needs_guard(text: str, column: str | None = None) -> bool:
    """True when a spreadsheet would run or convert the text, or our own import would read it as something else."""
    if column in LIST_COLUMNS or (column in TIME_COLUMNS and not (is_iso(text) and text[10:11] == "T")):
        return True
    if column in (None, *TIME_COLUMNS) and (text != text.strip() or not text):
        return True
    return bool(_FORMULA.match(text) or _CONVERTED.fullmatch(text))


def guard(text: str, column: str | None = None) -> str:
    """`column` is None for a name in the header."""
    return GUARD + text if needs_guard(text, column) else text


def unguard(cell: str, column: str | None = None) -> str | None:
    """The text under a guard, or None when the cell has none."""
    return cell[1:] if cell.startswith(GUARD) and needs_guard(cell[1:], column) else None
