"""The MCP reference memory server's knowledge graph.

Each observation is a row whose owner is its entity, and each relation a row titled with its three parts.
"""

import json
import os
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, Field

from store.base.errors import UdmError
from store.base.jsontext import is_encodable
from store.base.limits import parse_json
from store.base.text_files import read_file
from store.base.wording import counted
from store.formats.assistants.memories import TextIds, memory_row, memory_text, text_in
from store.formats.batch import Batch, Format
from store.formats.edits import Edits, RefusedError, Writer, ended_like, ending_of
from store.formats.source import Source
from store.merge.merging import IncomingRow
from store.model.provenance import Origin, RowContext
from store.model.rows import Row

NAME = "mcp"
_KINDS = ("entity", "relation")
_RELATION_PARTS = ("from", "relationType", "to")
# Holds the additions that name no entity. Guessing one would put words in the wrong person's record.
_UNATTRIBUTED = "Added in udm-tui"
_OTHER = "other"
_FAULT = "is neither an entity with a name and a list of observations, nor a relation"
# A line that holds something: what stands before it, itself, and the rest with the line break.
_RECORD = re.compile(r"^([ \t]*+)(\S(?:.*\S)?)([^\S\n]*+\n?)", re.MULTILINE)
_NEW_NAME = re.compile(r"[^\s.,;]\S*(?<![.,;])(?: \S+(?<![.,;])){0,2}")
_NAMED_FILE = re.compile(r'"MEMORY_FILE_PATH"\s*+:\s*+("(?:[^"\\]|\\.)*+")')
_APP_SETTINGS = (
    ".claude.json",
    ".config/Claude/claude_desktop_config.json",
    "Library/Application Support/Claude/claude_desktop_config.json",
    ".cursor/mcp.json",
    ".codeium/windsurf/mcp_config.json",
    ".config/Code/User/mcp.json",
    "Library/Application Support/Code/User/mcp.json",
)

# An entity or a relation. One that has been removed is empty.
_Record = dict[str, Any]


class _Entity(BaseModel, strict=True):
    type: Literal["entity"]
    name: str
    observations: list[str] | None = None


class _Relation(BaseModel, strict=True):
    type: Literal["relation"]
    start: str = Field(alias="from")
    kind: str = Field(alias="relationType")
    to: str


def _shape(record: Any) -> type[_Entity] | type[_Relation]:
    return _Relation if isinstance(record, dict) and record.get("type") == "relation" else _Entity


def _graph_in(value: Any, where: str) -> dict[str, Any] | None:
    """What the server's `read_graph` tool answers, bare or as a whole tool result."""
    if not isinstance(value, dict):
        return None
    text = text_in(value.get("content"))
    value = value.get("structuredContent") or (parse_json(text, where) if '"entities":' in text[:40] else value)
    is_graph = isinstance(value, dict) and all(isinstance(value.get(name), list) for name in ("entities", "relations"))
    return value if is_graph else None


def _recognises(source: Source) -> bool:
    first = source.first
    is_line = first.get("type") in _KINDS or "entityType" in first or "relationType" in first
    # Other programs use the server's file name too. Theirs is taken only to be refused with the reason.
    is_named = first and source.file_name == "memory.jsonl" and not source.options.table
    return "key" not in first and bool(is_line or is_named or _graph_in(first, source.name) is not None)


def _records(source: Source) -> Iterator[tuple[Any, int]]:
    for each in source.track(source.values):
        if (graph := _graph_in(each.value, source.name)) is None:
            yield each.value, each.line
            continue
        for kind, name in (("entity", "entities"), ("relation", "relations")):
            for record in graph[name]:
                yield {"type": kind, **record} if isinstance(record, dict) else record, each.line


def _is_passed_over(record: Any) -> bool:
    """The server loads a file in spite of lines of other types, and of relations that lack a part."""
    kind = record.get("type") if isinstance(record, dict) else None
    is_relation = kind == "relation" and all(isinstance(record.get(part), str) for part in _RELATION_PARTS)
    return isinstance(kind, str) and kind != "entity" and not is_relation


def _nodes(source: Source) -> Iterator[tuple[dict[str, Any], list[IncomingRow]]]:
    """Each entity or relation, with its rows."""
    ids = TextIds()
    for record, line in _records(source):
        if _is_passed_over(record):
            yield {"type": _OTHER, "line": line}, []
            continue
        node = source.checked(_shape(record), record, _FAULT, line)
        if isinstance(node, _Entity):
            subject, texts, context = node.name, node.observations or [], RowContext(headings=(node.name,))
        else:
            subject, texts, context = record["from"], [" ".join(record[part] for part in _RELATION_PARTS)], None
        rows = []
        for text in source.track(texts):
            source.check_fields({record["type"]: text, "name": subject}, line)
            origin = Origin(
                source=source.short_name,
                format=NAME,
                original_id=ids.next(record["type"], f"{subject}\n{text}"),
                owner=subject,
                record=record | {"observations": [text]} if context else record,
                context=context,
            )
            rows.append(memory_row(text, origin, key_text=None if text.startswith(subject) else f"{subject} {text}"))
        yield record, rows


def _read(batch: Batch, source: Source) -> None:
    kinds = (record.get("type") for record, _ in _records(source) if isinstance(record, dict))
    if not (any(kind in _KINDS for kind in kinds) or _graph_in(source.first, source.name)):
        raise UdmError(
            f'{source.name} has no line whose "type" is "entity" or "relation", so the MCP memory server would read '
            "nothing from it either. Another program may have written it."
        )
    nodes = list(_nodes(source))
    batch.add_memories(source, NAME, [row for _, rows in nodes for row in rows])
    if others := [record["line"] for record, _ in nodes if record["type"] == _OTHER]:
        batch.warn(f"{source.at(others[0])}: left out {counted(len(others), 'line')} with neither entity nor relation.")
    if silent := sum(not rows for _, rows in nodes) - len(others):
        batch.note(f"{source.name}: no row for {counted(silent, 'entity', 'entities')} without observations.")


def _check(source: Source) -> None:
    are_records = all(isinstance(each.value, dict) and "type" in each.value for each in source.values)
    if not are_records or source.text.lstrip()[:1] == "[" or len(source.values) != len(_RECORD.findall(source.text)):
        raise UdmError(f"{source.name} is not the server's own file, which has one object a line; import that")


def _write(source: Source, edits: Edits) -> None:
    """A line is written again only if its entity or relation changes, and then spelled as it was."""
    file, nodes = edits.file(source), list(_nodes(source))
    old = [record for record, _ in nodes]
    names, positions = _names_in(old, "entity", "relation"), count()
    records: list[_Record] = []
    for record, rows in nodes:
        now = [edits.changed.get(next(positions), each.as_row) for each in rows]
        if record["type"] == "relation":
            record = _as_relation(record, now[0], names) if now[0] else {}
        elif rows:
            record = record | {"observations": [memory_text(row) for row in now if row]}
        records.append({name: edits.scrub(each) if isinstance(each, str) else each for name, each in record.items()})
    _add(records, edits.additions)
    _drop_emptied(old, records, edits.notes)

    text, pairs = file.before or "", zip(old, records, strict=False)
    ending = ending_of(text)

    def rewritten(line: re.Match[str]) -> str:
        was, now = next(pairs)
        if was["type"] == _OTHER:
            now = edits.scrub(was := json.loads(line[2]))
        return line[0] if was == now else _spelled(now, was, line[2]).join(line.group(1, 3)) if now else ""

    kept = _RECORD.sub(rewritten, text if text.endswith("\n") or not text else text + ending)
    added = "".join(_spelled(record) + ending for record in records[len(old) :])
    file.after, file.outline = ended_like(kept + added, text or "}"), _outline


def _names_in(records: Iterable[_Record], *kinds: str) -> set[str]:
    parts = {"entity": ("name",), "relation": ("from", "to")}
    return {record[part] for record in records if record.get("type") in kinds for part in parts[record["type"]]}


def _add(records: list[_Record], rows: Iterable[Row]) -> None:
    """Each goes to the entity that its scope or first words name, or to the only one that there is."""
    entities = {record["name"]: at for at, record in enumerate(records) if record.get("type") == "entity"}
    for row in rows:
        text, was = memory_text(row), row.origin.record if row.origin.format == NAME else None
        if isinstance(was, dict) and was.get("type") == "relation":
            relation = _as_relation(was, row, _names_in([*records, was], "entity", "relation"))
            records += [] if relation in records else [relation]
            continue
        opening = max((name for name in entities if re.match(rf"{re.escape(name)}\b", text)), key=len, default=None)
        name = row.scope.user or opening or (next(iter(entities)) if len(entities) == 1 else _UNATTRIBUTED)
        if entities.setdefault(name, len(records)) == len(records):
            kind = was.get("entityType", "note") if isinstance(was, dict) else "note"
            records.append({"type": "entity", "name": name, "entityType": kind, "observations": []})
        texts = records[entities[name]].get("observations") or []
        if text not in texts:
            records[entities[name]] = records[entities[name]] | {"observations": [*texts, text]}


def _drop_emptied(old: Sequence[_Record], records: list[_Record], notes: list[str]) -> None:
    """An entity goes with the last thing that is said of it, or its name would outlast a purge."""
    related, was_related = _names_in(records, "relation"), _names_in(old, "relation")
    for at, was in enumerate(old):
        if was["type"] == "entity" and not records[at].get("observations"):
            if records[at]["name"] not in related and (was.get("observations") or was["name"] in was_related):
                records[at] = {}
            elif was.get("observations"):
                notes.append("An entity without observations stays, with its name, while a relation names it.")


def _as_relation(record: _Record, row: Row, names: Collection[str]) -> _Record:
    """The relation that the row spells: between two known names, or the old one with a new name at one end."""
    text, (start, kind, end) = memory_text(row), (record[part] for part in _RELATION_PARTS)
    if text == f"{start} {kind} {end}":
        return record
    for spelled in (text, text.removesuffix(".")):
        first = max((name for name in names if spelled.startswith(f"{name} ")), key=len, default="")
        last = max((name for name in names if spelled.endswith(f" {name}")), key=len, default="")
        if first and last and (between := spelled[len(first) : -len(last)].strip()):
            return record | {"from": first, "relationType": between, "to": last}
    for part, name in (("to", text.removeprefix(f"{start} {kind} ")), ("from", text.removesuffix(f" {kind} {end}"))):
        if name != text and _NEW_NAME.fullmatch(name):
            return record | {part: name}
    raise RefusedError(row, "a relation has to begin and end with an entity's name, as in “Noor sister_of Ines”")


def _spelled(record: _Record, was: _Record | None = None, line: str = "") -> str:
    """The server writes compactly. Its ports to other languages leave spaces, or escape all but ASCII."""
    styles = [
        partial(json.dumps, ensure_ascii=escapes, separators=separators)
        for separators in ((",", ":"), (", ", ": "))
        for escapes in (False, True)
    ]
    text = next((style for style in styles if style(was) == line), styles[0])(record)
    return text if is_encodable(text) else styles[1](record)


def _outline(text: str) -> list[str]:
    lines = []
    for record in (json.loads(line) for _, line, _ in _RECORD.findall(text)):
        if _is_passed_over(record):
            continue
        if record["type"] == "relation":
            lines.append(" → ".join(record[part] for part in _RELATION_PARTS))
        else:
            lines.append(f"{record['name']} ({record.get('entityType')})")
            lines += [f"  {record['name']}: {each}" for each in record.get("observations") or ()]
    return lines


def _rebuild(rows: Sequence[Row], additions: Sequence[Row]) -> str:
    records: list[_Record] = []
    for row in (*rows, *additions):
        with suppress(RefusedError):
            _add(records, [row])
    return "\n".join(map(_spelled, records))


def _places() -> Iterator[tuple[Path, list[Path]]]:
    """Those that an app's settings name, and the server's own, which lies where npx unpacked it."""
    home, named = Path.home(), [os.environ.get("MEMORY_FILE_PATH", "")]
    for settings in _APP_SETTINGS:
        with suppress(UdmError, ValueError):
            named += map(json.loads, _NAMED_FILE.findall(read_file(home / settings)))
    unpacked = home.glob(".npm/_npx/*/node_modules/@modelcontextprotocol/server-memory/dist/memory.json*")
    for path in (*filter(Path.is_absolute, map(Path, named)), *sorted(unpacked)):
        yield path, [path]


_WRITER = Writer(_write, _check, rebuild=_rebuild)
FORMAT = Format("MCP memory", _recognises, _read, NAME, known_by="text", writer=_WRITER, places=_places)
