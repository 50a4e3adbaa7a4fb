"""Drafting the new text of each file, from a comparison. It writes nothing."""

import os
from pathlib import Path

from store.base.errors import UdmError
from store.formats.back.comparing import Comparison
from store.formats.back.targets import Target, reason_for
from store.formats.edits import Edits, RefusedError, Rewritten
from store.model.rows import Row
from store.model.scope import Scope


class FileDraft:
    """The new text of each file. Making it marks the comparison's steps that have to be left out."""

    def __init__(self, comparison: Comparison) -> None:
        self.comparison = comparison
        self.files: dict[Path, Rewritten] = {}
        self.notes: list[str] = []
        while not self._drafted():
            pass

    def _drafted(self) -> bool:
        """False when something had to be left out, which may hold back more."""
        self._hold_back()
        self.files, self.notes = {}, []
        for target in self._readable():
            steps = [step for step in target.steps if step.status == "write"]
            wanted = {step: step.wanted and step.wanted.as_row(step.row.id, step.row) for step in steps}
            changed = {step.position: row for step, row in wanted.items() if step.position is not None}
            additions = [row for step, row in wanted.items() if row and step.position is None]
            try:
                self._write(target, target.erasures | changed, additions, self.files, self.notes)
                for file in () if self.comparison.is_copy else self.files.values():
                    _check_writable(file)
            except RefusedError as error:
                refused = [step for step in steps if step.row.id == error.row_id]
                for step in refused:
                    step.leave_out(reason_for(error))
                target.failure = None if refused else reason_for(error)
                return False
            except (UdmError, OSError) as error:
                target.failure = reason_for(error)
                return False
        self.files = {path: file for path, file in self.files.items() if file.before != file.after}
        return True

    def without_purged(self) -> dict[Path, str | None]:
        """The text that each of `files` has now, less what was purged: all that may be shown or kept of it."""
        erased: dict[Path, Rewritten] = {}
        for target in self._readable():
            if self.comparison.tombstones or target.erasures:
                self._write(target, target.erasures, [], erased, [])
        return {path: erased[path].after if path in erased else file.before for path, file in self.files.items()}

    def _readable(self) -> list[Target]:
        """Files are edited by their lines as they were read, so a folder's changes to its index come after."""
        readable = (each for each in self.comparison.targets if each.batch and not each.failure)
        return sorted(readable, key=lambda each: each.writer.by_folder)

    def _write(
        self,
        target: Target,
        changed: dict[int, Row | None],
        additions: list[Row],
        files: dict[Path, Rewritten],
        notes: list[str],
    ) -> None:
        assert target.batch is not None
        memories = target.batch.memories
        # Where several people share a source, only a secret is everyone's.
        owners = {each.origin.owner for each in memories} or {None}
        tombstones = self.comparison.tombstones
        tombstones = tombstones.of_owner(Scope(user=owners.pop())) if len(owners) == 1 else tombstones.of_secrets()
        if changed or additions or tombstones:
            edits = Edits(memories, changed, additions, tombstones.scrub, files, notes, target.split_from)
            target.writer.write(target.source, edits)

    def _hold_back(self) -> None:
        for step in self.comparison.steps:
            if step.target and step.target.failure:
                step.leave_out(step.target.failure)
        for step in self.comparison.purged:
            ours = [each for each in self.comparison.targets if each.format.name == step.base.format]
            live = [each for each in ours if each.writer.connects and not each.failure]
            if not ours:
                step.leave_out("its source can only be read; erase the text in the assistant itself")
            elif failed := next((each.failure for each in live or ours if each.failure), None):
                step.leave_out(failed)
            elif step.status != "left out":
                step.status = "write" if any(None in each.erasures.values() for each in ours) else "there"
        self._keep_together()

    def _keep_together(self) -> None:
        """Half of a merge or split would lose a fact, or say it twice."""
        absorbed, split_from = self.comparison.bases.absorbed, self.comparison.bases.split_from
        waiting = {step.row.id for step in self.comparison.steps if step.status in ("clash", "left out")}
        gone = self.comparison.bases.memory.get_many(self.comparison.missing & absorbed.keys())
        merged = {row_id for keep in (*waiting, *gone) for row_id in absorbed.get(keep, ())}
        split = waiting | {
            split_from.get(step.row.id)
            for step in self.comparison.steps
            if step.row.id in waiting and not step.change.base
        }
        for step in (step for step in self.comparison.steps if step.status == "write" and step.target):
            if step.wanted is None and step.row.id in merged:
                step.leave_out("the row that it was merged into is not at the source as it stands here")
            elif step.row.id in split or (not step.change.base and split_from.get(step.row.id, 0) in split):
                step.leave_out("another part of its split has to wait")


def _check_writable(file: Rewritten) -> None:
    path = file.source.path
    if file.send or file.before == file.after or path is None:
        return
    if not os.access(path.parent, os.W_OK) or (path.exists() and not os.access(path, os.W_OK)):
        raise UdmError(f"{path} or its folder is read-only.")
    if file.after is not None:
        file.source.encoded(file.after)
