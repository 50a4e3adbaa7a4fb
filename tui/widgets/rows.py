"""Rows as text: a value, the fields with their provenance, and JSON.

What is missing is shown as missing.
"""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from pygments.token import Token, is_token_subtype
from textual.content import Content

from rules.engine.listed import labels_of
from store.base.jsontext import as_text, dump
from store.base.visible import visible
from store.model.extracted import extraction_details
from store.model.provenance import Label
from store.model.rows import Row
from store.model.tables import TIME_COLUMNS
from tui.widgets.pane import Block
from tui.widgets.text import (
    DISPUTED,
    GOOD,
    LONGEST_SHOWN,
    MUTED,
    WARNING,
    fit,
    highlighted,
    label,
    lens,
    muted,
    shown,
    shown_line,
)

_WIDEST_NAME = 12
# Short, to leave the room to the values. The form and the stored record have the columns' own names.
_CAPTIONS = {"starts_at": "starts", "start_ts": "starts", "ends_at": "ends", "end_ts": "ends"}
_CAPTIONS |= {"timezone": "zone", "evidence": "cites"}
_SHORT_LABELS = {Label.RAW: "RAW", Label.ML_INFERRED: "ML", Label.DERIVED: "DER", Label.HUMAN_LABELED: "HUMAN"}
_MOST_ENTRIES = 20
_ISO_TIME = re.compile(r"([\d-]{10})T(\d\d:\d\d)(?::00)?(Z|[+-][\d:]+)?")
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


def field_blocks(row: Row, words: Sequence[str] = (), marks: Sequence[str] = ()) -> list[Block]:
    """What the row says comes first, and its key last. `marks` are the words that a finding disputes."""
    origin, prose = row.origin, (row.table.title_column, "summary")
    columns = [column for column in {**dict.fromkeys(row.table.columns), **row.values} if column in row.values]
    if origin.is_foreign:
        # Another tool's format has no such fields, so they are not missing either.
        columns = [name for name in columns if name == prose[0] or row.values[name] not in (None, [])]
    columns.sort(key=lambda column: (column not in prose, column == "key"))
    known = {"owner": origin.owner, "its id": origin.original_id, "scope": str(row.scope)}
    around, known = dict(row.context.details), known | dict(extraction_details(row)) | {"from": origin.source}
    unnamed = [name for name in prose if isinstance(row.values.get(name), str) and row.text(name).strip()]
    details_shown = [name for name, value in (around | known).items() if value]
    width = field_width(_CAPTIONS.get(name, name) for name in (*columns, *details_shown) if name not in unnamed)

    def field(column: str) -> Iterator[Block]:
        value, note = lens().cell(row.values, column), label(row.provenance(column))
        if column in row.overwritten_fields:
            note = Content.styled("overwritten: ", WARNING) + note
        texts = evidence_texts(row) if column == "evidence" and row.evidence else [value_text(value)]
        if column in TIME_COLUMNS and isinstance(value, str) and (time := _ISO_TIME.fullmatch(value)):
            texts = [shown(" ".join(filter(None, time.groups())))]
        is_prose = column in unnamed
        for text in texts:
            lead = field_lead(_CAPTIONS.get(column, column) if text is texts[0] else "", width)
            is_labelled = text is texts[-1] and (value is not None or column in row.labels)
            if is_prose:
                text = highlighted(text.stylize("bold" if column == prose[0] else ""), marks, DISPUTED, words=True)
            yield Block((highlighted(text, words),), Content() if is_prose else lead, note if is_labelled else None)

    def details(texts: Mapping[str, Any]) -> Iterator[Block]:
        for name, value in texts.items():
            if value not in (None, ""):
                note = None if name == "from" else muted("RAW")
                yield Block((value_text(value).stylize(MUTED),), field_lead(name, width), note, wraps=name != "from")

    said, rest = ([b for name in columns if (name in prose) is first for b in field(name)] for first in (True, False))
    return [*said, *details(around), *rest, *details(known)]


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
