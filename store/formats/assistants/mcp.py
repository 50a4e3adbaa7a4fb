"""The MCP reference memory server's knowledge graph.

Each observation is a row whose owner is its entity, and each relation a row titled with its three parts.
"""

import json
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Literal

from pydantic import BaseModel, Field, ValidationError

from store.base.jsontext import is_encodable
from store.base.limits import parse_json
from store.base.wording import counted
from store.formats.assistants.memories import TextIds, memory_row, memory_text, text_in, words_of
from store.formats.batch import Batch, Edits, Format
from store.formats.source import Source
from store.merge.intake import IncomingRow
from store.model.provenance import Origin, RowContext
from store.model.rows import Row

NAME = "mcp"
_RELATION_PARTS = ("from", "relationType", "to")
# Holds the additions that name no entity. Guessing one would put words in the wrong person's record.
_UNATTRIBUTED = "Added in udm-tui"
_FAULT = "is neither an entity with a name and a list of observations, nor a relation"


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
    is_line = first.get("type") in ("entity", "relation") or "entityType" in first or "relationType" in first
    return "key" not in first and (is_line or _graph_in(first, source.name) is not None)


def _records(source: Source) -> Iterator[tuple[Any, int]]:
    for each in source.track(source.values):
        if (graph := _graph_in(each.value, source.name)) is None:
            yield each.value, each.line
            continue
        for kind, name in (("entity", "entities"), ("relation", "relations")):
            for record in graph[name]:
                yield {"type": kind, **record} if isinstance(record, dict) else record, each.line


def _nodes(source: Source) -> Iterator[tuple[dict[str, Any], list[IncomingRow]]]:
    """Each entity or relation, with its rows."""
    ids = TextIds()
    for record, line in _records(source):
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
    nodes = list(_nodes(source))
    batch.add_memories(source, NAME, [row for _, rows in nodes for row in rows])
    if silent := sum(not rows for _, rows in nodes):
        batch.note(f"{source.name}: no row for {counted(silent, 'entity', 'entities')} without observations.")


def _rewrite(source: Source, edits: Edits) -> str:
    nodes, graph = list(_nodes(source)), _Graph()
    texts = iter(edits.texts_for([row for _, rows in nodes for row in rows]))
    for record, rows in nodes:
        scrubbed = {name: edits.scrub(value) if isinstance(value, str) else value for name, value in record.items()}
        graph.add(scrubbed, [text for _ in rows if (text := next(texts)) is not None])
    return graph.text(edits.additions)


def _rebuild(rows: Sequence[Row], additions: Sequence[Row]) -> str:
    graph = _Graph()
    for row in rows:
        try:
            _shape(record := row.origin.record).model_validate(record)
        except ValidationError:
            record = _entity(row.origin.owner or _UNATTRIBUTED)
        graph.add(record, [memory_text(row)])
    return graph.text(additions)


def _entity(name: str) -> dict[str, Any]:
    return {"type": "entity", "name": name, "entityType": "note", "observations": []}


class _Graph:
    def __init__(self) -> None:
        self._entities: dict[str, dict[str, Any]] = {}
        self._relations: list[dict[str, Any]] = []
        # Relations that were reworded into something else, with the entity that each started from.
        self._reworded: list[tuple[str, str]] = []

    def add(self, record: dict[str, Any], texts: Iterable[str]) -> None:
        if record["type"] == "entity":
            self._entities.setdefault(record["name"], record | {"observations": []})["observations"] += texts
            return
        for text in texts:
            if relation := _as_relation(record, text):
                self._relations.append(relation)
            else:
                self._reworded.append((record["from"], text))

    def text(self, additions: Sequence[Row]) -> str:
        there = {words_of(text) for entity in self._entities.values() for text in entity["observations"]}
        added = [(self._subject(row), memory_text(row)) for row in additions if words_of(memory_text(row)) not in there]
        for name, text in (*self._reworded, *added):
            self.add(_entity(name), [text])
        return "\n".join(map(_line, (*self._entities.values(), *self._relations)))

    def _subject(self, row: Row) -> str:
        """The entity that the row's scope or first words name, or the only one that there is."""
        words = memory_text(row).split()[:6]
        openings = (" ".join(words[:length]).rstrip(":,") for length in range(len(words), 0, -1))
        named = next((name for name in (row.scope.user, *openings) if name in self._entities), None)
        return named or (next(iter(self._entities)) if len(self._entities) == 1 else _UNATTRIBUTED)


def _as_relation(record: dict[str, Any], text: str) -> dict[str, Any] | None:
    """The relation that `text` spells, if two of the three parts stand as they did."""
    start, kind, end = (record[part] for part in _RELATION_PARTS)
    for part, before, after in (
        ("relationType", f"{start} ", f" {end}"),
        ("to", f"{start} {kind} ", ""),
        ("from", "", f" {kind} {end}"),
    ):
        if text.startswith(before) and text.endswith(after) and len(text) >= len(before + after):
            return record | {part: text[len(before) : len(text) - len(after)]}
    return None


def _line(record: dict[str, Any]) -> str:
    text = json.dumps(record, ensure_ascii=False, separators=(",", ":"))
    return text if is_encodable(text) else json.dumps(record, separators=(",", ":"))


FORMAT = Format("MCP memory", _recognises, _read, NAME, known_by="text", rewrite=_rewrite, rebuild=_rebuild)
