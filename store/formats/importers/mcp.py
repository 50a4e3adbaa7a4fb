"""The MCP reference memory server's knowledge graph.

Transformed: each observation is a row whose owner is its entity, and each relation a row titled with its three parts.
Not invented: no time, source, tag or evidence, since the file has none. Labels: ML-INFERRED.
"""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from store.base.errors import UdmError
from store.base.wording import counted
from store.formats.importers.batch import Batch
from store.formats.importers.json_values import Placed
from store.formats.importers.memories import TextIds, memory_row
from store.formats.importers.source import Source
from store.model.provenance import Label, Origin

FORMAT = "mcp"
RELATION_PARTS = ("from", "relationType", "to")


class Statement(NamedTuple):
    id: str
    text: str
    # The entity's name, or where a relation starts.
    subject: str


class Node(NamedTuple):
    """An entity with its observations, or a relation."""

    record: dict[str, Any]
    statements: list[Statement]

    @property
    def is_entity(self) -> bool:
        return bool(self.record["type"] == "entity")


def _is_whole_graph(value: Any) -> bool:
    """What the server's `read_graph` tool answers."""
    return isinstance(value, dict) and all(isinstance(value.get(name), list) for name in ("entities", "relations"))


def is_graph(first: Any) -> bool:
    if not isinstance(first, dict) or "key" in first:
        return False
    is_line = first.get("type") in ("entity", "relation") or "entityType" in first or "relationType" in first
    return is_line or _is_whole_graph(first)


def nodes(source: Source, placed: Sequence[Placed]) -> Iterator[Node]:
    ids = TextIds()
    for record, line in _records(placed):
        if not is_whole(record):
            raise UdmError(
                f"{source.at(line)}: neither an entity with type, name and a list of observations, "
                "nor a relation with type, from, to and relationType."
            )
        if record["type"] == "entity":
            subject, texts = record["name"], record.get("observations") or []
        else:
            subject, texts = record["from"], [" ".join(record[part] for part in RELATION_PARTS)]
        for text in (subject, *texts):
            source.check_fields({record["type"]: text}, line)
        yield Node(record, [Statement(ids.next(record["type"], f"{subject}\n{text}"), text, subject) for text in texts])


def _records(placed: Sequence[Placed]) -> Iterator[tuple[Any, int]]:
    for each in placed:
        if not _is_whole_graph(each.value):
            yield each.value, each.line
            continue
        for kind, name in (("entity", "entities"), ("relation", "relations")):
            for record in each.value[name]:
                yield {"type": kind, **record} if isinstance(record, dict) else record, each.line


def is_whole(record: Any) -> bool:
    if not isinstance(record, dict):
        return False
    if record.get("type") == "relation":
        return all(isinstance(record.get(part), str) for part in RELATION_PARTS)
    observations = record.get("observations") or []
    texts = [record.get("name"), *observations] if isinstance(observations, list) else [None]
    return record.get("type") == "entity" and all(isinstance(text, str) for text in texts)


def read_graph(batch: Batch, source: Source, placed: Sequence[Placed]) -> None:
    rows, silent = [], 0
    for node in nodes(source, placed):
        silent += not node.statements
        for statement in batch.progress.track(node.statements, f"Reading {source.file_name}"):
            record = node.record | {"observations": [statement.text]} if node.is_entity else node.record
            origin = Origin(
                Label.ML_INFERRED,
                source.short_name,
                format=FORMAT,
                original_id=statement.id,
                owner=statement.subject,
                record=record,
            )
            names_subject = statement.text.startswith(statement.subject)
            key_text = None if names_subject else f"{statement.subject} {statement.text}"
            rows.append(memory_row(statement.text, origin, key_text=key_text))
    batch.add_memories(source, FORMAT, rows)
    batch.add_document(source, FORMAT)
    if silent:
        batch.note(f"{source.name}: no row for {counted(silent, 'entity', 'entities')} without observations.")
