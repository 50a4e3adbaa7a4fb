"""LangGraph's store: its SQLite file, or its items as JSON. An item is known by its namespace and key.

The application decides what a value holds. A text under a usual name is the memory; otherwise each field is one.
"""

from collections.abc import Iterator
from typing import Any

from pydantic import BaseModel

from store.base.jsontext import as_text
from store.base.limits import parse_json
from store.base.text_files import decode
from store.formats.assistants.memories import memory_row
from store.formats.batch import Batch, Format
from store.formats.source import Source
from store.model.provenance import Origin, RowContext

NAME = "langgraph"
_TEXT_NAMES = ("content", "memory", "text", "fact", "data")


class _Item(BaseModel):
    namespace: list[str]
    key: str
    value: Any
    created_at: str | None = None
    updated_at: str | None = None


def _is_item(value: Any) -> bool:
    return isinstance(value, dict) and {"namespace", "key", "value"} <= value.keys()


def _recognises(source: Source) -> bool:
    listed = source.first.get("items")
    is_page = isinstance(listed, list) and any(map(_is_item, listed[:1]))
    return is_page or _is_item(source.first) or source.has_table("store", "prefix", "key", "value", "updated_at")


def _records(source: Source) -> Iterator[tuple[Any, int | None]]:
    if source.is_sqlite:
        query = "SELECT prefix, key, CAST(value AS BLOB), created_at, updated_at FROM store ORDER BY rowid"
        for prefix, key, value, created, updated in source.database.execute(query):
            where = f"{source.name}, item {key}"
            record = {"namespace": str(prefix).split("."), "key": key, "created_at": created, "updated_at": updated}
            yield record | {"value": parse_json(decode(value or b"null", where, "utf-8")[0], where)}, None
        return
    for each in source.values:
        listed = each.value.get("items") if isinstance(each.value, dict) else None
        yield from ((record, each.line) for record in (listed if isinstance(listed, list) else [each.value]))


def _texts(value: Any, path: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], str]]:
    """Each memory in a value, with the names of the fields that lead to it."""
    if not isinstance(value, dict):
        text = ", ".join(map(as_text, value)) if isinstance(value, list) else as_text(value)
        yield from [(path, f"{path[-1]}: {text}" if path else text)] if text.strip() else []
    elif name := next((name for name in _TEXT_NAMES if value.get(name) and isinstance(value[name], str | dict)), None):
        yield from [(path, value[name])] if isinstance(value[name], str) else _texts(value[name], path)
    else:
        for name, each in value.items():
            yield from _texts(each, (*path, name))


def _read(batch: Batch, source: Source) -> None:
    rows = []
    for record, line in source.track(list(_records(source))):
        item = source.checked(_Item, record, "is not an item of LangGraph's store", line)
        texts = list(_texts(item.value))
        for path, text in texts:
            origin = Origin(
                source=source.short_name,
                timestamp=item.updated_at or item.created_at,
                format=NAME,
                original_id="/".join([".".join(item.namespace), item.key, *path]),
                record=record if len(texts) == 1 else {"namespace": item.namespace, "key": item.key, "field": [*path]},
                context=RowContext((".".join(item.namespace),), (item.key, *path[:-1]) if path else ()),
            )
            rows.append(memory_row(text, origin))
    batch.add_memories(source, NAME, rows)


FORMAT = Format("LangGraph", _recognises, _read, NAME)
