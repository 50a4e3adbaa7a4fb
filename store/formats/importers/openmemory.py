"""OpenMemory's backup: memories.json, or the lines of memories.jsonl.gz.

Transformed: `content` is the title, category names are the tags, and deleted memories are left out.
Not invented: no summary, evidence, model or confidence. Labels: ML-INFERRED.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

from store.base.errors import UdmError
from store.base.jsontext import as_text
from store.base.wording import counted
from store.formats.importers.batch import Batch
from store.formats.importers.json_values import Placed
from store.formats.importers.memories import first_text, recorded_memory
from store.formats.importers.source import Source

FORMAT = "openmemory"


def _is_backup(value: Any) -> bool:
    return (
        isinstance(value, dict)
        and isinstance(value.get("memories"), list)
        and ("export_meta" in value or any(map(_is_memory, value["memories"][:1])))
    )


def _is_memory(value: Any) -> bool:
    return isinstance(value, dict) and {"id", "content", "state"} <= value.keys() and "key" not in value


def is_export(first: Any) -> bool:
    return _is_backup(first) or _is_memory(first)


def read_export(batch: Batch, source: Source, placed: Sequence[Placed]) -> None:
    rows = []
    states: Counter[str] = Counter()
    for each in placed:
        backup: dict[str, Any] = each.value if _is_backup(each.value) else {"memories": [each.value]}
        categories = _categories(backup)
        user = first_text(backup["user"], "user_id", "id") if isinstance(backup.get("user"), dict) else None
        for record in batch.progress.track(backup["memories"], f"Reading {source.file_name}"):
            if not isinstance(record, dict) or "content" not in record:
                raise UdmError(f"{source.at(each.line)}: an OpenMemory memory is an object with `content`.")
            source.check_fields(record, each.line)
            state = as_text(record.get("state")).lower()
            states[state] += 1
            if state != "deleted":
                owner = user or first_text(record, "user_id")
                tags = record.get("categories") or categories.get(as_text(record.get("id")))
                rows.append(
                    recorded_memory(record, record["content"], FORMAT, source.short_name, owner=owner, tags=tags)
                )
    batch.add_memories(source, FORMAT, rows)
    if states["deleted"]:
        batch.note(f"{source.name}: left out {counted(states['deleted'], 'deleted memory', 'deleted memories')}.")
    if resting := states["paused"] + states["archived"]:
        batch.note(f"{source.name}: {resting:,} paused or archived, and imported with that state in the record.")


def _objects(value: Any) -> list[dict[str, Any]]:
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []


def _categories(backup: dict[str, Any]) -> dict[str, list[Any]]:
    """The category names of each memory, by its id."""
    names = {as_text(each.get("id")): each.get("name") for each in _objects(backup.get("categories"))}
    links = [(link.get("memory_id"), link.get("category_id")) for link in _objects(backup.get("memory_categories"))]
    for memory in _objects(backup["memories"]):
        if isinstance(ids := memory.get("category_ids"), list):
            links += [(memory.get("id"), category) for category in ids]
    found = defaultdict(list)
    for memory_id, category in links:
        found[as_text(memory_id)].append(names.get(as_text(category)))
    return found
