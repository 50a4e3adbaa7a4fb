"""mem0: exports as JSON, CSV or the plugin's Markdown; history.db; and its vector store, through its own settings.

`memory` is the title and the categories are the tags. No summary, evidence, model or confidence is made up.
"""

import json
import logging
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from pydantic import AliasPath, BaseModel, Field

from store.base.errors import UdmError
from store.base.jsontext import as_text, dump
from store.base.limits import parse_json
from store.base.pgarray import parse_array
from store.base.text_files import parse_data, with_newlines
from store.base.times import parse_time
from store.base.wording import counted, excerpt
from store.formats.assistants.memories import Message, by_conversation, home_of, memory_row, memory_text
from store.formats.batch import Batch, Format
from store.formats.edits import Edits, RefusedError, Rewritten, Writer
from store.formats.json_streaming import LineCounter
from store.formats.source import Source
from store.formats.tables.csv_cells import Cells, Header, find_header
from store.merge.merging import IncomingRow
from store.model.provenance import Origin, RowContext
from store.model.rows import Row
from store.model.scope import Scope

NAME = "mem0"
# What `get_all` returns unless it is asked for more: now, and in earlier versions.
_DEFAULT_LIMITS = (20, 100)
_LISTS = ("results", "memories")
_OWNERS = ("user_id", "userId", "agent_id", "agentId")
_IDS = ("user_id", "agent_id", "run_id")
_TIMES = ("created_at", "updated_at", "expiration_date")
_BLOCK = re.compile(
    r"^---[ \t]*+\n(?=(?:(?!---).*+\n){0,50}?(?:id|created_at):)((?:\w++:.*+\n|[ \t]*+- .*+\n){1,200}+)---[ \t]*+$",
    re.MULTILINE,
)
# The parts of a stored payload that `get_all` gives beside `metadata`.
_OWN_FIELDS = {*_OWNERS, *_IDS, *_TIMES, "hash", "actor_id", "role", "attributed_to"}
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
        first = _BLOCK.search(with_newlines(source.text)) if b"---" in source.head.replace(b"\0", b"") else None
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


def _markdown_records(source: Source) -> _Records:
    text = with_newlines(source.text)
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
    owned = {row.origin.original_id for row in batch.memories if row.origin.format == NAME and row.origin.owner}

    def is_bare_copy(origin: Origin) -> bool:
        return origin.format == NAME and not origin.owner and origin.original_id in owned

    owned.discard(None)
    batch.memories = [row for row in batch.memories if not is_bare_copy(row.origin)]


class _Settings(BaseModel):
    """What we need of the dictionary that `Memory.from_config` takes."""

    provider: str = Field("qdrant", validation_alias=AliasPath("vector_store", "provider"))
    config: dict[str, Any] = Field({}, validation_alias=AliasPath("vector_store", "config"))
    embedder: str = Field("openai", validation_alias=AliasPath("embedder", "provider"))


def _settings(source: Source) -> tuple[_Settings, dict[str, Any]]:
    data = parse_data(source.text, source.name, is_json=source.is_json)
    return source.checked(_Settings, data, "is not mem0's settings"), data


@contextmanager
def _library(source: Source, doing: str) -> Iterator[ExitStack]:
    """mem0, with its telemetry off, its warnings off the screen, and its errors as messages."""
    os.environ["MEM0_TELEMETRY"] = "False"
    logging.getLogger("mem0").addHandler(logging.NullHandler())
    if find_spec("mem0") is None:
        raise UdmError(f"To {doing} the mem0 that {source.name} sets up, install the extra mem0: pip install mem0ai")
    try:
        with ExitStack() as closing:
            yield closing
    except Exception as error:
        # Each of mem0's twenty stores and embedders raises errors of its own.
        advice = " A store in a folder admits one program at a time, so the assistant has to be stopped."
        raise UdmError(
            f"Cannot {doing} the mem0 that {source.name} sets up: {excerpt(str(error), 200)}"
            + (advice if "already accessed" in str(error) else "")
        ) from error


def _close(vectors: Any) -> None:
    getattr(getattr(vectors, "client", None), "close", lambda: None)()


def _stored_records(source: Source) -> _Records:
    """Straight from the vector store: that needs no model and no key, and gives every owner's memories."""
    settings, _ = _settings(source)
    with _library(source, "read") as closing:
        configs, factory = import_module("mem0.vector_stores.configs"), import_module("mem0.utils.factory")
        config = configs.VectorStoreConfig(provider=settings.provider, config=dict(settings.config)).config
        # Opening a store that is not there would create it.
        if settings.provider == "qdrant" and not (config.url or config.host):
            (Path(config.path) / "collection" / config.collection_name).stat()
        closing.callback(_close, vectors := factory.VectorStoreFactory.create(settings.provider, config))
        listed = vectors.list(top_k=_MOST_MEMORIES)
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


def _check(source: Source) -> None:
    if not (source.read_bytes(1) and source.may_be_data and _is_settings(source)):
        raise UdmError(
            f"{source.name} is only a record of mem0's memories. To change mem0 itself, import a JSON file "
            'with its settings, such as {"vector_store": {"provider": "qdrant", "config": {"path": "…"}}}'
        )


def _write(source: Source, edits: Edits) -> None:
    """The texts are exports from before and after, so the backup can be imported."""
    old = [memory.origin.record for memory in edits.memories]
    new = {at: _changed(old[at], edits.memories[at], row) if row else None for at, row in edits.changed.items()}
    kept = [record for at, each in enumerate(old) if (record := new.get(at, each))]
    added: list[dict[str, Any]] = []
    for row in edits.additions:
        record = {"memory": memory_text(row), **_owner_for(row, old)}
        if not any(record.items() <= each.items() for each in (*kept, *added)):
            added.append(record | {"metadata": {"categories": row.tags} if row.tags else None})
    before, after = ("".join(dump(each) + "\n" for each in records) for records in (old, [*kept, *added]))
    send = partial(_send, source, [(old[at], record) for at, record in new.items() if record != old[at]], added)
    assert source.path is not None
    edits.files[source.path] = Rewritten(source, before, after, _outline, send)
    if new:
        edits.notes.append("mem0 keeps the old text of what is changed or deleted in its history.db.")
    if added or any(new.values()):
        edits.notes.append(f"New text goes to mem0's embedder, {_settings(source)[0].embedder}.")


def _changed(record: dict[str, Any], memory: IncomingRow, row: Row) -> dict[str, Any]:
    tags = {"metadata": (record["metadata"] or {}) | {"categories": row.tags}}
    return record | {"memory": memory_text(row)} | (tags if row.tags != memory.values["tags"] else {})


def _owner_for(row: Row, records: Sequence[dict[str, Any]]) -> dict[str, Any]:
    """An owner that mem0 knows as an agent goes back as one."""
    was = row.origin.record if row.origin.format == NAME and isinstance(row.origin.record, dict) else {}
    if ids := {name: was[name] for name in _IDS if was.get(name)}:
        return ids
    owners = {next(((name, each[name]) for name in _IDS if each.get(name)), None) for each in records} - {None}
    if user := row.scope.user:
        return {"agent_id" if ("agent_id", user) in owners and ("user_id", user) not in owners else "user_id": user}
    if len(owners) != 1:
        raise RefusedError(row, "mem0 has to know whose memory it is; set the row's user")
    return dict(filter(None, owners))


def _outline(text: str) -> list[str]:
    records = map(json.loads, text.split("\n")[:-1])
    tags = ((record, as_text((record["metadata"] or {}).get("categories"))) for record in records)
    return [f"{first_text(record, *_IDS)}: {record['memory']}  {each}".rstrip() for record, each in tags]


def _send(source: Source, changes: Sequence[tuple[Any, Any]], additions: Sequence[dict[str, Any]]) -> None:
    # No language model is asked anything, but mem0 sets one up and wants a key for it.
    settings = _settings(source)[1] | {"llm": {"provider": "openai", "config": {"api_key": "unused"}}, "reranker": None}
    with _library(source, "change") as closing:
        memory = import_module("mem0").Memory.from_config(settings)
        closing.callback(_close, memory.vector_store)
        closing.callback(memory.close)
        for old, new in changes:
            # mem0 cannot compare and set in one step, so the old value is checked as late as it can be.
            if (memory.get(old["id"]) or {}).get("memory") != old["memory"]:
                raise UdmError(f"the assistant changed {old['id']} at the same moment")
            if new is None:
                memory.delete(old["id"])
            else:
                tags = None if new["metadata"] == old["metadata"] else {"categories": new["metadata"]["categories"]}
                memory.update(old["id"], new["memory"], metadata=tags)
        for record in additions:
            memory.add(record["memory"], infer=False, **{name: record.get(name) for name in (*_IDS, "metadata")})


def _copies(path: Path) -> Iterator[Path]:
    """Its history, and the unused pages of a store in a folder."""
    source = Source.on_disk(path)
    if not source.is_sqlite and _is_settings(source):
        settings, data = _settings(source)
        yield Path(data.get("history_db_path") or _history())
        yield from Path(settings.config.get("path") or "/tmp/qdrant").glob("collection/*/storage.sqlite")
    else:
        yield _history()


def _history() -> Path:
    return home_of("MEM0_DIR", "~/.mem0") / "history.db"


_WRITER = Writer(_write, _check, connects=True, holds_tag=bool, copies=_copies)
FORMAT = Format(
    "mem0", _recognises, _read, NAME, finish=_finish, writer=_WRITER, places=lambda: [(_history(), [_history()])]
)
