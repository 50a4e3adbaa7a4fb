"""Rows as text: a value, a line in a list, the fields with their provenance, and JSON.

What is missing is shown as missing.
"""

import json
from collections.abc import Iterable, Sequence
from typing import Any

from pygments.token import Token, is_token_subtype
from textual.content import Content

from rules.base.finding import Finding
from rules.engine.listed import labels_of
from store.base.jsontext import as_text, dump
from store.base.visible import visible
from store.model.extracted import extraction_details
from store.model.provenance import Label
from store.model.rows import Row
from tui.widgets.pane import Block
from tui.widgets.text import (
    GOOD,
    LONGEST_SHOWN,
    MUTED,
    WARNING,
    fit,
    highlighted,
    label,
    lens,
    mark,
    muted,
    shown,
    shown_line,
)

_WIDEST_NAME = 12
_SHORT_LABELS = {Label.RAW: "RAW", Label.ML_INFERRED: "ML", Label.DERIVED: "DER", Label.HUMAN_LABELED: "HUMAN"}
_MOST_ENTRIES = 20
_JSON_STYLES = {
    Token.Name: "bold $text-primary",
    Token.String: GOOD,
    Token.Number: WARNING,
    Token.Keyword: "italic $text-accent",
    Token.Punctuation: MUTED,
}


def value_text(value: Any, *, limit: int | None = LONGEST_SHOWN) -> Content:
    if value is None or value == [] or (isinstance(value, str) and not value.strip()):
        return shown(dump(value), f"italic {MUTED}")
    if is_plain_list(value):
        return shown(", ".join(value), limit=limit)
    if isinstance(value, list) and all(isinstance(entry, dict) for entry in value):
        return shown("\n".join(map(entry_text, value)), limit=limit)
    return shown(as_text(value), limit=limit)


def is_plain_list(value: Any) -> bool:
    """Whether commas can separate its items without losing anything."""
    return isinstance(value, list) and all(
        isinstance(item, str) and item and item == item.strip() and "," not in item for item in value
    )


def entry_text(entry: Any) -> str:
    """An evidence entry: its quote, its source, then whatever else it holds."""
    if not isinstance(entry, dict) or not entry:
        return dump(entry)
    quote = f"“{entry['content']}”" if isinstance(entry.get("content"), str) else ""
    source = entry["source"] if isinstance(entry.get("source"), str) else ""
    taken = {"content": quote, "source": source}
    rest = [f"{name}: {dump(value)}" for name, value in entry.items() if not taken.get(name)]
    return " ".join(filter(None, (quote, source, *rest)))


def field_width(names: Iterable[str]) -> int:
    return min(max(map(len, names), default=0), _WIDEST_NAME)


def field_lead(name: str, width: int) -> Content:
    return fit(shown_line(name, MUTED), width) + " "


def short_label(row: Row) -> Content:
    labels = labels_of(row)
    if len(labels) > 1:
        return Content.assemble((_SHORT_LABELS[row.origin.label], MUTED), ("+H", GOOD))
    only = next(iter(labels), row.origin.label)
    return Content.styled(_SHORT_LABELS[only], GOOD if only is Label.HUMAN_LABELED else MUTED)


def violations_cell(findings: Sequence[Finding], width: int) -> Content:
    """The first finding's mark and as many rule ids as fit."""
    if not findings:
        return Content()
    rules = list(dict.fromkeys(finding.rule for finding in findings))
    for count in range(len(rules), 0, -1):
        text = " ".join(rules[:count]) + (f" +{len(rules) - count}" if count < len(rules) else "")
        if len(text) + 2 <= width:
            break
    return mark(findings[0].severity, text)


def row_line(row: Row, lead: Content, width: int, words: Iterable[str] = ()) -> Content:
    """`lead` is already as wide as its column."""
    end = (Content.styled(f"{row.table:<9}", MUTED) if width >= 84 else Content()) + fit(short_label(row), 5)
    room = width - lead.cell_length - end.cell_length - 2
    key_width = min(room // 3, 34)
    key = shown_line(row.key, "bold") if row.key.strip() else muted(f"@{row.id}")
    cells = fit(key, key_width) + " " + fit(shown_line(row.title), room - key_width)
    return lead + highlighted(cells, words) + " " + end


def field_blocks(row: Row, words: Sequence[str] = ()) -> list[Block]:
    extra = [*row.context.details, *extraction_details(row)]
    columns = [column for column in {**dict.fromkeys(row.table.columns), **row.values} if column in row.values]
    scope = str(row.scope)
    width = field_width([*columns, *(name for name, _ in extra)])
    blocks = []
    for column in columns:
        value, note = lens().cell(row.values, column), label(row.provenance(column))
        if column in row.overwritten_fields:
            note = Content.styled("overwritten: ", WARNING) + note
        texts = evidence_texts(row) if column == "evidence" and row.evidence else [value_text(value)]
        for text in texts:
            lead = field_lead(column if text is texts[0] else "", width)
            is_labelled = text is texts[-1] and (value is not None or column in row.labels)
            blocks.append(Block((highlighted(text, words),), lead, note if is_labelled else None))
    origin = row.origin
    known = [("owner", origin.owner), ("its id", origin.original_id), ("scope", scope), *extra]
    for name, value in dict(known).items():
        if value not in (None, ""):
            blocks.append(Block((value_text(value).stylize(MUTED),), field_lead(name, width), muted("RAW")))
    return blocks


def evidence_texts(row: Row) -> list[Content]:
    texts = [_entry(entry) for entry in row.evidence[:_MOST_ENTRIES]]
    more = len(row.evidence) - _MOST_ENTRIES
    return [*texts, muted(f"… and {more:,} more entries")] if more > 0 else texts


def _entry(entry: Any) -> Content:
    """The quote, and its source without the folders, which the stored record shows."""
    if not (isinstance(entry, dict) and isinstance(source := entry.get("source"), str)):
        return value_text([entry] if isinstance(entry, dict) else entry)
    rest = {name: value for name, value in entry.items() if name != "source"}
    short = "…/" + source.rpartition("/")[2] if source.startswith("file:") and "/" in source else source
    return (value_text([rest]) + " " if rest else Content()) + shown(short, MUTED, limit=300)


def json_blocks(value: Any) -> list[Block]:
    """Highlighted by Pygments, in the theme's colours."""
    from pygments.lexers.data import JsonLexer

    lexer = JsonLexer(ensurenl=False)
    text = visible(json.dumps(lens().value(value), ensure_ascii=False, indent=2))
    tokens = (
        (piece, next((style for kind, style in _JSON_STYLES.items() if is_token_subtype(token, kind)), ""))
        for token, piece in lexer.get_tokens(text)
    )
    blocks = []
    for line in Content.assemble(*tokens).split("\n"):
        indent = len(line) - len(line.plain.lstrip(" "))
        blocks.append(Block((line[indent:],), Content(" " * min(indent, 20))))
    return blocks
