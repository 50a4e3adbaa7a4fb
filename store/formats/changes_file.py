"""The approved changes by the ids that their source gave them, for whoever applies them to another tool."""

from collections.abc import Sequence
from typing import Any

from store.base.progress import Progress
from store.base.wording import counted
from store.db.store import Store
from store.formats.assistants.memories import memory_text
from store.formats.back.comparing import Comparison
from store.formats.back.copies import free_name
from store.formats.back.drafting import FileDraft
from store.formats.back.targets import Target
from store.formats.batch import Output, OutputFile
from store.formats.json_streaming import json_object
from store.formats.known import WITHOUT_IDS
from store.ledger.tombstones import Tombstones
from store.merge.bases import Bases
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
    _add_curated_copies(store, lens, in_scope, output, progress)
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


def _add_curated_copies(
    store: Store, lens: Lens, changes: Sequence[Unpushed], output: Output, progress: Progress
) -> None:
    """A copy of each imported file, as a write-back would leave it.

    One for a user has that user's changes, and keeps everyone else's memories.

    One for a visibility or a tenant is meant for other readers, so it is an extract of what they may see.
    """
    is_extract = bool(lens.scope.visibility or lens.scope.tenant)
    with Bases.of(store) as bases:
        comparison = Comparison(bases, Tombstones.of(store), {change.row.id for change in changes}, progress, copy=True)
        draft = FileDraft(comparison)
    taken = set[str]()
    for target in comparison.targets:
        name, rebuild = target.source.short_name, target.writer.rebuild
        rows = [known.ours for known in target.known if known.ours and lens.sees(known.ours.scope)]
        if rebuild is None or (lens.restricted and not (rows or target.steps)):
            continue
        if is_extract or (text := _curated(draft, target, output)) is None:
            text = rebuild(rows, [step.row for step in target.steps if step.change.base is None])
            output.notes.append(
                f"curated/{name} holds only what is in scope, so it must not replace the original. "
                "To make these changes in place and keep the rest, run: udm-tui write-back STORE"
                if lens.restricted
                else f"{name} is rebuilt from its rows alone, since the file can no longer be read."
            )
        elif lens.restricted:
            output.notes.append(f"curated/{name} can replace the original, so it holds everyone else's memories too.")
        holds = f"{'an extract' if is_extract else 'a curated copy'} with {counted(len(target.steps), 'change')}"
        output.files.append(OutputFile(f"curated/{free_name(name, taken)}", [text], holds))


def _curated(draft: FileDraft, target: Target, output: Output) -> str | None:
    if target.failure or not target.path.is_file():
        return None
    if clashing := sum(step.status == "clash" for step in target.steps):
        output.notes.append(f"{target.source.short_name} no longer holds the old text of {counted(clashing, 'edit')}.")
    output.left_out += [f"{step.row.name}: {step.reason}" for step in target.steps if step.reason]
    file = draft.files.get(target.path)
    return file.after if file else target.source.text
