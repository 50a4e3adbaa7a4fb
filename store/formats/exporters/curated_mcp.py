"""The curated copy of an MCP memory file, written as the server writes it."""

import json
from collections.abc import Iterable, Sequence
from typing import Any

from store.base.jsontext import is_encodable
from store.base.progress import Progress
from store.formats.exporters.outcomes import Outcomes
from store.formats.importers import mcp
from store.formats.importers.echoes import memory_text, words_of
from store.formats.importers.json_values import JsonValues
from store.formats.importers.source import Source
from store.model.rows import Row

# Holds the additions that name no entity. Guessing one would put words in the wrong person's record.
_UNATTRIBUTED = "Added in udm-tui"


def edited(source: Source, outcomes: Outcomes, additions: Sequence[Row], progress: Progress) -> str:
    nodes = list(mcp.nodes(source, list(JsonValues(source, progress))))
    texts = iter(outcomes.decide([(each.subject, each.text) for node in nodes for each in node.statements]))
    graph = _Graph()
    for node in nodes:
        kept = [text for _ in node.statements if (text := next(texts)) is not None]
        graph.add(outcomes.tombstones.scrub(node.record), kept)
    return graph.text(additions)


def rebuilt(rows: Sequence[Row], additions: Sequence[Row]) -> str:
    graph = _Graph()
    for row in rows:
        record = row.origin.record
        graph.add(record if mcp.is_whole(record) else _entity(row.origin.owner or _UNATTRIBUTED), [memory_text(row)])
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
    start, kind, end = (record[part] for part in mcp.RELATION_PARTS)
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
