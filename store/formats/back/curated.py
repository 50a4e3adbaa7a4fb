"""A copy of each imported file with the approved changes made in it: what a write-back would leave in its place."""

from collections.abc import Sequence

from store.base.progress import Progress
from store.base.wording import counted
from store.db.store import Store
from store.formats.back.comparing import Comparison, Target
from store.formats.back.copies import free_name
from store.formats.batch import Output, OutputFile
from store.ledger.tombstones import Tombstones
from store.merge.bases import Bases
from store.merge.unpushed import Unpushed
from store.model.lens import Lens


def curated_copies(store: Store, lens: Lens, changes: Sequence[Unpushed], output: Output, progress: Progress) -> None:
    """Adds the copies to `output`. One for a user has that user's changes, and keeps everyone else's memories.

    One for a visibility or a tenant is meant for other readers, so it is an extract of what they may see.
    """
    is_extract = bool(lens.scope.visibility or lens.scope.tenant)
    with Bases.of(store) as bases:
        comparison = Comparison(bases, Tombstones.of(store), {change.row.id for change in changes}, progress, copy=True)
        comparison.draft()
    taken = set[str]()
    for target in comparison.targets:
        name, rebuild = target.source.short_name, target.writer.rebuild
        rows = [known.ours for known in target.known if known.ours and lens.sees(known.ours.scope)]
        if rebuild is None or (lens.restricted and not (rows or target.steps)):
            continue
        if is_extract or (text := _curated(comparison, target, output)) is None:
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


def _curated(comparison: Comparison, target: Target, output: Output) -> str | None:
    if target.failure or not target.path.is_file():
        return None
    if clashing := sum(step.status == "clash" for step in target.steps):
        output.notes.append(f"{target.source.short_name} no longer holds the old text of {counted(clashing, 'edit')}.")
    output.left_out += [f"{step.row.name}: {step.reason}" for step in target.steps if step.reason]
    file = comparison.files.get(target.path)
    return file.after if file else target.source.text
