"""mem0: the library's `get_all`, the hosted API's pages, CSV of the same fields, and the plugin's Markdown.

Transformed: `memory` is the title, `categories` are the tags, and the key is made from the text.
Not invented: no summary, evidence, model or confidence. Labels: ML-INFERRED.
"""

import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from typing import Any

from store.base.errors import UdmError
from store.base.limits import parse_json
from store.base.pgarray import parse_array
from store.base.wording import counted
from store.formats.importers.batch import Batch
from store.formats.importers.json_values import Placed
from store.formats.importers.memories import first_text, recorded_memory
from store.formats.importers.source import LineCounter, Source
from store.formats.importers.table_rows import Record

FORMAT = "mem0"
# What `get_all` returns unless it is asked for more: now, and in earlier versions.
_DEFAULT_LIMITS = (20, 100)
_LISTS = ("results", "memories")
_OWNERS = ("user_id", "userId", "agent_id", "agentId")
_BLOCK = re.compile(
    r"^---[ \t]*+\n(?=(?:(?!---).*+\n){0,50}?(?:id|created_at):)((?:\w++:.*+\n|[ \t]*+- .*+\n){1,200}+)---[ \t]*+$",
    re.MULTILINE,
)


def _is_memory(value: Any) -> bool:
    return (
        isinstance(value, dict)
        and "memory" in value
        and "key" not in value
        and (isinstance(value["memory"], str) or "id" in value)
    )


def _listed_in(value: Any) -> list[Any] | None:
    lists = (value.get(name) for name in _LISTS) if isinstance(value, dict) else ()
    return next((each for each in lists if isinstance(each, list)), None)


def is_export(first: Any) -> bool:
    listed = _listed_in(first)
    return _is_memory(first) or listed == [] or any(map(_is_memory, listed or ()))


def read_export(batch: Batch, source: Source, placed: Sequence[Placed]) -> None:
    records: list[tuple[Any, int | None]] = []
    page: dict[str, Any] = {}
    for each in placed:
        if (listed := _listed_in(each.value)) is None:
            records.append((each.value, each.line))
        else:
            page = each.value
            records += [(record, each.line) for record in listed]
    _add(batch, source, records)
    total = page.get("count")
    if page.get("next"):
        of = f" of {total:,}" if type(total) is int else ""
        batch.warn(f"{source.name} is partial: it holds {len(records):,}{of} memories, and `next` names another page.")
    elif "next" not in page and len(records) in _DEFAULT_LIMITS:
        batch.warn(
            f"{source.name} holds exactly {len(records)} memories, the default limit of mem0's get_all, "
            "so it may be capped. Export again with a higher top_k."
        )
    if isinstance(relations := page.get("relations"), list) and relations:
        batch.note(f"{source.name}: left out {counted(len(relations), 'graph relation')}.")


def is_header(names: Collection[str]) -> bool:
    folded = {name.strip().lower() for name in names}
    return {"id", "memory"} <= folded and "key" not in folded


def read_csv_records(batch: Batch, source: Source, records: Sequence[Record]) -> None:
    for record in records:
        if text := record.values.get("categories"):
            record.values["categories"] = _words(text)
        if text := record.values.get("metadata"):
            with suppress(UdmError):
                record.values["metadata"] = parse_json(text, source.name)
    _add(batch, source, [(record.values, record.line) for record in records])


def _with_newlines(source: Source) -> str:
    return source.text.replace("\r\n", "\n").replace("\r", "\n")


def is_markdown_export(source: Source) -> bool:
    first = _BLOCK.search(_with_newlines(source))
    named = source.file_name.lower().startswith("mem0")
    return first is not None and (named or {"id", "created_at"} <= _fields(first[1]).keys())


def read_markdown_export(batch: Batch, source: Source) -> None:
    text = _with_newlines(source)
    blocks, lines = list(_BLOCK.finditer(text)), LineCounter(text)
    ends = [*(block.start() for block in blocks[1:]), len(text)]
    records = [
        (_fields(block[1]) | {"memory": text[block.end() : end].strip()}, lines.at(block.start()))
        for block, end in zip(blocks, ends, strict=True)
    ]
    _add(batch, source, records)


def _fields(block: str) -> dict[str, Any]:
    """Read as plain text and not as YAML: an id such as 1e5 is no number, and a time keeps its spelling."""
    pairs = (line.partition(":") for line in re.sub(r"\n[ \t]*+- ", ", ", block).split("\n") if line)
    fields: dict[str, Any] = {name: value.strip().strip("\"'") or None for name, _, value in pairs}
    if fields.get("categories"):
        fields["categories"] = _words(fields["categories"])
    return fields


def _words(text: str) -> list[str | None]:
    if (elements := parse_array(text)) is not None:
        return elements
    return [word for part in text.strip().strip("[]").split(",") if (word := part.strip().strip("\"'"))]


def _add(batch: Batch, source: Source, records: Sequence[tuple[Any, int | None]]) -> None:
    rows = []
    for number, (record, line) in enumerate(batch.progress.track(records, f"Reading {source.file_name}"), 1):
        if not isinstance(record, dict) or "memory" not in record:
            raise UdmError(f"{source.at(line)}: item {number:,} is not a mem0 memory, an object with `memory`.")
        source.check_fields(record, line)
        owner, tags = first_text(record, *_OWNERS), record.get("categories")
        rows.append(recorded_memory(record, record["memory"], FORMAT, source.short_name, owner=owner, tags=tags))
    batch.add_memories(source, FORMAT, rows)
