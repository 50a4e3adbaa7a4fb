"""OpenMemory's backup: memories.json, or the lines of memories.jsonl.gz.

`content` is the title, category names are the tags, and deleted memories are left out.
"""

from collections import Counter, defaultdict
from typing import Any

from pydantic import BaseModel

from store.base.jsontext import as_text
from store.base.wording import counted
from store.formats.assistants.mem0 import first_text, record_row
from store.formats.batch import Batch, Format
from store.formats.source import Source
from store.model.provenance import Origin

NAME = "openmemory"


class _Memory(BaseModel):
    id: Any = None
    content: Any
    state: str | None = None
    category_ids: list[Any] | None = None


class _Backup(BaseModel):
    user: dict[str, Any] | None = None
    categories: list[dict[str, Any]] | None = None
    memory_categories: list[dict[str, Any]] | None = None
    memories: list[_Memory]


def _is_backup(value: Any) -> bool:
    listed = value.get("memories") if isinstance(value, dict) else None
    return isinstance(listed, list) and ("export_meta" in value or any(map(_is_memory, listed[:1])))


def _is_memory(value: Any) -> bool:
    return isinstance(value, dict) and {"id", "content", "state"} <= value.keys() and "key" not in value


def _read(batch: Batch, source: Source) -> None:
    rows, states = [], Counter[str]()
    for each in source.values:
        data = each.value if _is_backup(each.value) else {"memories": [each.value]}
        backup = source.checked(_Backup, data, "is not OpenMemory's", each.line)
        categories, user = _categories(backup), first_text(backup.user or {}, "user_id", "id")
        for memory, record in zip(backup.memories, source.track(data["memories"]), strict=True):
            source.check_fields(record, each.line)
            states[state := (memory.state or "").lower()] += 1
            if state != "deleted":
                origin = Origin(source=source.short_name, format=NAME, owner=user or first_text(record, "user_id"))
                tags = record.get("categories") or categories.get(as_text(memory.id))
                rows.append(record_row(record, memory.content, origin, tags))
    batch.add_memories(source, NAME, rows)
    if states["deleted"]:
        batch.note(f"{source.name}: left out {counted(states['deleted'], 'deleted memory', 'deleted memories')}.")
    if resting := states["paused"] + states["archived"]:
        batch.note(f"{source.name}: {resting:,} paused or archived, and imported with that state in the record.")


def _categories(backup: _Backup) -> dict[str, list[Any]]:
    """The category names of each memory, by its id."""
    names = {as_text(each.get("id")): each.get("name") for each in backup.categories or ()}
    links = [(link.get("memory_id"), link.get("category_id")) for link in backup.memory_categories or ()]
    links += [(memory.id, category) for memory in backup.memories for category in memory.category_ids or ()]
    found = defaultdict(list)
    for memory_id, category in links:
        found[as_text(memory_id)].append(names.get(as_text(category)))
    return found


FORMAT = Format("OpenMemory", lambda source: _is_backup(source.first) or _is_memory(source.first), _read, NAME)
