"""mem0: exports as JSON, CSV or the plugin's Markdown; history.db; and its vector store, through its own settings.

`memory` is the title and the categories are the tags. No summary, evidence, model or confidence is made up.
"""

import os
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import Any

from pydantic import AliasPath, BaseModel, Field

from store.base.errors import UdmError
from store.base.jsontext import as_text
from store.base.limits import parse_json
from store.base.pgarray import parse_array
from store.base.text_files import parse_data
from store.base.times import parse_time
from store.base.wording import counted, excerpt
from store.formats.assistants.memories import Message, by_conversation, memory_row
from store.formats.batch import Batch, Format
from store.formats.json_text import LineCounter
from store.formats.source import Source
from store.formats.tables.csv_cells import Cells, Header, find_header
from store.merge.intake import IncomingRow
from store.model.provenance import Origin, RowContext
from store.model.scope import Scope

NAME = "mem0"
# What `get_all` returns unless it is asked for more: now, and in earlier versions.
_DEFAULT_LIMITS = (20, 100)
_LISTS = ("results", "memories")
_OWNERS = ("user_id", "userId", "agent_id", "agentId")
_BLOCK = re.compile(
    r"^---[ \t]*+\n(?=(?:(?!---).*+\n){0,50}?(?:id|created_at):)((?:\w++:.*+\n|[ \t]*+- .*+\n){1,200}+)---[ \t]*+$",
    re.MULTILINE,
)
# The parts of a stored payload that `get_all` gives beside `metadata`.
_OWN_FIELDS = {
    *_OWNERS,
    "hash",
    "created_at",
    "updated_at",
    "run_id",
    "actor_id",
    "role",
    "attributed_to",
    "expiration_date",
}
_MOST_MEMORIES = 1_000_000

_Records = Sequence[tuple[Any, int | None]]


def first_text(record: Mapping[str, Any], *names: str) -> str | None:
    return next((text for name in names if (text := as_text(record.get(name)))), None)


def record_row(record: Mapping[str, Any], text: Any, origin: Origin, tags: Any = None) -> IncomingRow:
    """A record or its `metadata` may state categories, scope, model, confidence and expiry."""
    metadata = record.get("metadata")
    stated = {
        **(metadata if isinstance(metadata, dict) else {}),
        **{n: v for n, v in record.items() if v not in (None, [])},
    }
    origin = replace(
        origin,
        timestamp=first_text(record, "updated_at", "updatedAt", "created_at", "createdAt"),
        model=first_text(stated, "model"),
        confidence=_confidence(stated.get("confidence")),
        original_id=first_text(record, "id", "memory_id"),
        record=record,
        context=RowContext(expires=first_text(stated, "expiration_date", "expirationDate")),
    )
    tags = tags or stated.get("categories")
    tags = _words(tags) if isinstance(tags, str) else tags if isinstance(tags, list) else []
    row = memory_row(
        text, origin, tags=list(dict.fromkeys(tag for tag in tags if isinstance(tag, str) and tag.strip()))
    )
    scope = Scope.from_record({name: stated.get(name) for name in ("visibility", "tenant_id", "tenant")}, origin.owner)
    return replace(row, scope=scope) if scope.visibility or scope.tenant else row


def _confidence(value: Any) -> float | None:
    try:
        number = float(value)
    except (TypeError, ValueError, OverflowError):
        return None
    return number if 0 <= number <= 1 and not isinstance(value, bool) else None


def _words(text: str) -> list[str | None]:
    if (elements := parse_array(text)) is not None:
        return elements
    return [word for part in text.strip().strip("[]").split(",") if (word := part.strip().strip("\"'"))]


def _is_memory(value: Any) -> bool:
    is_record = isinstance(value, dict) and "memory" in value and "key" not in value
    return is_record and (isinstance(value["memory"], str) or "id" in value)


def _listed_in(value: Any) -> list[Any] | None:
    lists = (value.get(name) for name in _LISTS) if isinstance(value, dict) else ()
    return next((each for each in lists if isinstance(each, list)), None)


def _header(source: Source) -> Header | None:
    def known(names: list[str]) -> int:
        folded = {name.strip().lower() for name in names}
        return 0 if "key" in folded else len({"id", "memory"} & folded)

    return find_header(source, known) if source.may_be_csv and source.suffix != ".sql" else None


def _is_settings(source: Source) -> bool:
    """Only when named, since reading it connects to whatever it names."""
    is_yaml = source.suffix in (".yaml", ".yml")
    return not source.found and ("vector_store" in source.first or (is_yaml and "vector_store:" in source.text))


def _recognises(source: Source) -> bool:
    if source.is_markdown:
        first = _BLOCK.search(_text(source)) if b"---" in source.head.replace(b"\0", b"") else None
        named = source.file_name.lower().startswith("mem0")
        return first is not None and (named or {"id", "created_at"} <= _fields(first[1]).keys())
    listed = _listed_in(source.first)
    is_export = _is_memory(source.first) or listed == [] or any(map(_is_memory, listed or ()))
    return bool(
        is_export or source.has_table("history", "memory_id", "event") or _is_settings(source) or _header(source)
    )


def _read(batch: Batch, source: Source) -> None:
    if source.is_sqlite:
        _read_history(batch, source)
    elif source.is_markdown:
        _add(batch, source, _markdown_records(source))
    elif _is_settings(source):
        _add(batch, source, _stored_records(source))
    elif header := _header(source):
        _add(batch, source, _csv_records(batch, source, header))
    else:
        _read_json(batch, source)


def _add(batch: Batch, source: Source, records: _Records) -> None:
    rows = []
    for number, (record, line) in enumerate(source.track(records), 1):
        if not isinstance(record, dict) or "memory" not in record:
            raise UdmError(f"{source.at(line)}: item {number:,} is not a mem0 memory, an object with `memory`.")
        source.check_fields(record, line)
        origin = Origin(source=source.short_name, format=NAME, owner=first_text(record, *_OWNERS))
        rows.append(record_row(record, record["memory"], origin))
    batch.add_memories(source, NAME, rows)


def _read_json(batch: Batch, source: Source) -> None:
    records: list[tuple[Any, int | None]] = []
    page: dict[str, Any] = {}
    for each in source.values:
        if (listed := _listed_in(each.value)) is not None:
            page = each.value
        records += [(record, each.line) for record in ([each.value] if listed is None else listed)]
    _add(batch, source, records)
    if page.get("next"):
        of = f" of {page['count']:,}" if type(page.get("count")) is int else ""
        batch.warn(f"{source.name} is partial: it holds {len(records):,}{of} memories, and `next` names another page.")
    elif "next" not in page and len(records) in _DEFAULT_LIMITS:
        batch.warn(
            f"{source.name} holds exactly {len(records)} memories, the default limit of mem0's get_all, "
            "so it may be capped. Export again with a higher top_k."
        )
    if isinstance(relations := page.get("relations"), list) and relations:
        batch.note(f"{source.name}: left out {counted(len(relations), 'graph relation')}.")


def _csv_records(batch: Batch, source: Source, header: Header) -> _Records:
    records = Cells(batch, source, header, [name.lower().replace(" ", "_") or None for name in header.names]).records()
    for record in records:
        if text := record.values.get("categories"):
            record.values["categories"] = _words(text)
        if text := record.values.get("metadata"):
            with suppress(UdmError):
                record.values["metadata"] = parse_json(text, source.name)
    return [(record.values, record.line) for record in records]


def _text(source: Source) -> str:
    return source.text.replace("\r\n", "\n").replace("\r", "\n")


def _markdown_records(source: Source) -> _Records:
    text = _text(source)
    blocks, lines = list(_BLOCK.finditer(text)), LineCounter(text)
    ends = [*(block.start() for block in blocks[1:]), len(text)]
    return [
        (_fields(block[1]) | {"memory": text[block.end() : end].strip()}, lines.at(block.start()))
        for block, end in zip(blocks, ends, strict=True)
    ]


def _fields(block: str) -> dict[str, Any]:
    """Read as plain text and not as YAML: an id such as 1e5 is no number, and a time keeps its spelling."""
    pairs = (line.partition(":") for line in re.sub(r"\n[ \t]*+- ", ", ", block).split("\n") if line)
    fields: dict[str, Any] = {name: value.strip().strip("\"'") or None for name, _, value in pairs}
    return fields | {"categories": _words(fields["categories"])} if fields.get("categories") else fields


def _read_history(batch: Batch, source: Source) -> None:
    """It names no owner and no category, but it alone shows what was deleted."""
    columns = ", ".join(
        f"CAST({name} AS TEXT)" for name in ("memory_id", "new_memory", "event", "created_at", "updated_at")
    )
    latest = {
        id: None if event == "DELETE" else {"id": id, "memory": text, "created_at": created, "updated_at": updated}
        for id, text, event, created, updated in source.database.execute(
            f"SELECT {columns} FROM history ORDER BY rowid"
        )
    }
    said = []
    if source.has_table("messages", "session_scope", "role", "content"):
        query = "SELECT session_scope, role, content, created_at, id FROM messages ORDER BY rowid"
        for scope, role, text, time, id in source.database.execute(query):
            said.append((scope, Message(role, text if isinstance(text, str) else "", parse_time(time), str(id))))
    _add(batch, source, [(record, None) for record in latest.values() if record])
    if deleted := {(NAME, id) for id, record in latest.items() if record is None}:
        batch.deleted |= deleted
        batch.note(
            f"{source.name} still holds the text of {counted(len(deleted), 'deleted memory', 'deleted memories')}."
        )
    if said:
        batch.add_conversations(source, by_conversation(NAME, source.file_name, said))


def _finish(batch: Batch) -> None:
    """An export says more about a memory than history.db does."""
    owned = {row.origin.original_id for row in batch.memories if row.origin.format == NAME and row.origin.owner} - {
        None
    }
    batch.memories = [
        row
        for row in batch.memories
        if row.origin.format != NAME or row.origin.owner or row.origin.original_id not in owned
    ]


class _Settings(BaseModel):
    """What we need of the dictionary that `Memory.from_config` takes."""

    provider: str = Field("qdrant", validation_alias=AliasPath("vector_store", "provider"))
    config: dict[str, Any] = Field({}, validation_alias=AliasPath("vector_store", "config"))


def _stored_records(source: Source) -> _Records:
    """Straight from the vector store: that needs no model and no key, and gives every owner's memories."""
    data = parse_data(source.text, source.name, is_json=source.is_json)
    settings = source.checked(_Settings, data, "is not mem0's settings")
    os.environ["MEM0_TELEMETRY"] = "False"
    try:
        configs, factory = import_module("mem0.vector_stores.configs"), import_module("mem0.utils.factory")
    except ImportError as error:
        raise UdmError(
            f"To read the mem0 that {source.name} sets up, install the extra mem0: pip install mem0ai"
        ) from error
    try:
        config = configs.VectorStoreConfig(provider=settings.provider, config=dict(settings.config)).config
        # Opening a store that is not there would create it.
        if settings.provider == "qdrant" and not (config.url or config.host):
            (Path(config.path) / "collection" / config.collection_name).stat()
        vectors = factory.VectorStoreFactory.create(settings.provider, config)
        listed = vectors.list(top_k=_MOST_MEMORIES)
        getattr(getattr(vectors, "client", None), "close", lambda: None)()
    except Exception as error:
        # Each of mem0's twenty stores raises errors of its own.
        raise UdmError(
            f"Cannot read the mem0 that {source.name} sets up: {excerpt(str(error), 200)} "
            "A store in a folder admits one program at a time, so the assistant has to be stopped."
        ) from error
    points = listed[0] if listed and isinstance(listed[0], list | tuple) else listed
    return [(_as_exported(str(point.id), dict(point.payload)), None) for point in points]


def _as_exported(id: str, payload: dict[str, Any]) -> dict[str, Any]:
    payload.pop("text_lemmatized", None)
    record = {
        "id": id,
        "memory": payload.pop("data", ""),
        **{name: payload.pop(name) for name in sorted(_OWN_FIELDS & {*payload})},
    }
    return record | {"metadata": payload or None}


FORMAT = Format("mem0", _recognises, _read, NAME, finish=_finish)
