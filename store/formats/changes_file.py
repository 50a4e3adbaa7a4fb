"""The approved changes by the ids that their source gave them, for whoever applies them to another tool."""

from typing import Any

from store.base.progress import Progress
from store.base.wording import counted
from store.db.store import Store
from store.formats.assistants.memories import memory_text
from store.formats.back.curated import curated_copies
from store.formats.batch import Output, OutputFile
from store.formats.json_text import json_object
from store.formats.known import WITHOUT_IDS
from store.merge.unpushed import Unpushed, unpushed_for_file
from store.model.lens import Lens
from store.model.rows import Row

FILE_NAME = "changes.json"


def changes_file(store: Store, lens: Lens, progress: Progress) -> Output:
    in_scope, left_out = unpushed_for_file(store, lens, progress)
    changes = [change for change in in_scope if _shows_at_source(change)]
    lists: dict[str, list[dict[str, Any]]] = {"updates": [], "deletions": [], "additions": []}
    for change in progress.track(changes, f"Writing {FILE_NAME}"):
        base, ours = change.base, change.ours
        if base is None:
            lists["additions"].append(_named(change.row, None) | _now(change.row))
        elif _original_id(base) is None:
            if base.origin.format not in WITHOUT_IDS:
                left_out.append(f"{base.name if base.values else 'a purged row'}: its id at the source is not known")
        elif ours is None:
            lists["deletions"].append(_named(base, base) | _before(base))
        else:
            lists["updates"].append(_named(ours, base) | {"fields": change.fields} | _before(base) | _now(ours))
    counts = {name: len(items) for name, items in lists.items()}
    holds = ", ".join(counted(number, name.removesuffix("s")) for name, number in counts.items())
    content = {"schema": 1} | {name: iter(items) for name, items in lists.items()}
    output = Output([OutputFile(FILE_NAME, json_object(content), holds)], counts, left_out=left_out)
    curated_copies(store, lens, in_scope, output, progress)
    return output


def _shows_at_source(change: Unpushed) -> bool:
    """Another tool has no keys, tables or evidence, so a change to those alone is none there."""
    base, ours = change.base, change.ours
    if not (change.is_foreign and base and ours) or change.purged:
        return True
    return (memory_text(base), base.tags) != (memory_text(ours), ours.tags)


def _original_id(base: Row) -> str | None:
    """A row of the three tables goes by the key that it had."""
    return base.origin.original_id if base.origin.is_foreign else base.key or None


def _named(row: Row, base: Row | None) -> dict[str, Any]:
    source = {"id": _original_id(base), "format": base.origin.format, "source": base.origin.source} if base else {}
    return source | {"owner": row.origin.owner or row.scope.user, "row": row.name if row.values else None}


def _before(base: Row) -> dict[str, Any]:
    return {"old_text": memory_text(base) or None, "old_values": dict(base.values)}


def _now(row: Row) -> dict[str, Any]:
    return {"text": memory_text(row), "tags": row.tags, "values": dict(row.values)}
