"""Stored values as text. What is missing is shown as missing."""

from collections.abc import Iterable
from typing import Any

from textual.content import Content

from store.base.jsontext import as_text, dump
from tui.widgets.text import LONGEST_SHOWN, MUTED, fit, shown, shown_line

_WIDEST_NAME = 12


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
