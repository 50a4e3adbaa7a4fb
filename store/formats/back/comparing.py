"""Holding the approved changes against what their sources say now, and drafting the new texts. It writes nothing."""

import os
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from store.base.errors import CancelledError, UdmError, os_message
from store.base.progress import Progress
from store.formats.assistants import markdown
from store.formats.assistants.memories import memory_text, wording_of
from store.formats.back.copies import holds
from store.formats.batch import Batch, Format
from store.formats.edits import Edits, RefusedError, Rewritten, Writer
from store.formats.known import BY_NAME, FORMATS
from store.formats.matching import KnownMemory, Pairs, as_stated, known_memories, may_be
from store.formats.source import ImportOptions, Source
from store.ledger.tombstones import Tombstones
from store.merge.bases import Base, Bases
from store.merge.merging import IncomingRow, Version, merge, version_of, with_news
from store.merge.unpushed import Unpushed, all_unpushed
from store.model.documents import Document, documents_in
from store.model.provenance import Origin
from store.model.rows import Row
from store.model.scope import Scope

Status = Literal["write", "there", "clash", "left out"]


@dataclass(eq=False)
class Target:
    """A file that rows came from, a folder of them, or a database."""

    format: Format
    writer: Writer
    source: Source
    # Other files that were imported under its name.
    earlier: list[Path]
    known: list[KnownMemory] = field(default_factory=list)
    steps: list["RowWriteBack"] = field(default_factory=list)
    # Once it has been read.
    batch: Batch | None = None
    # The files, such as exports of it, of which it still holds some row.
    exports: set[str | None] = field(default_factory=set)
    split_from: dict[int, int] = field(default_factory=dict)
    # By position: the memories that hold purged text, without it, or None where all of it was purged.
    erasures: dict[int, Row | None] = field(default_factory=dict)

    @property
    def path(self) -> Path:
        assert self.source.path is not None
        return self.source.path

    @cached_property
    def failure(self) -> str | None:
        """Why it cannot be changed."""
        if self.source.path is None:
            return f"{self.source.name} lay in an archive; unpack it and import that"
        try:
            if not self.path.parent.is_dir():
                return f"the folder {self.path.parent} is not there"
            self.writer.check(self.source)
        except (UdmError, OSError) as error:
            return _reason(error)
        return None


@dataclass(eq=False)
class RowWriteBack:
    """One row's change, and what becomes of it."""

    change: Unpushed
    base: Base
    status: Status = "write"
    reason: str | None = None
    target: Target | None = None
    # The memory that is this row there: its position, itself, and its values as an import would take them.
    position: int | None = None
    found: IncomingRow | None = None
    stated: Version | None = None
    # Their side, and what both sides' changes add up to.
    theirs: Version | None = None
    wanted: Version | None = None

    @property
    def row(self) -> Row:
        return self.change.row

    def leave_out(self, reason: str) -> None:
        self.status, self.reason = "left out", reason


def _reason(error: UdmError | OSError) -> str:
    if isinstance(error, CancelledError):
        raise error
    return (os_message(error) if isinstance(error, OSError) else str(error)).removesuffix(".")


class Comparison:
    """Of the unpushed changes with these ids. Use it within one transaction of the store.

    For a `copy`, only the files count that can be copied, and they need not be writable.
    """

    def __init__(
        self, bases: Bases, tombstones: Tombstones, row_ids: Collection[int], progress: Progress, *, copy: bool = False
    ) -> None:
        self._is_copy = copy
        self._bases, self._tombstones, self._progress = bases, tombstones, progress
        changes = all_unpushed(bases, progress)
        self.steps = [RowWriteBack(each, bases.base(each.row.id)) for each in changes if each.row.id in row_ids]
        targets = _targets(documents_in(bases.memory.meta), progress)
        self._by_name = {name: each for name, each in targets.items() if each.writer.rebuild or not copy}
        self.targets = sorted(dict.fromkeys(self._by_name.values()), key=_rank)
        # The ids of rows that their source no longer holds.
        self._missing: set[int] = set()
        self.files: dict[Path, Rewritten] = {}
        self.notes: list[str] = []

        homes: dict[int, Target] = {}
        rows = progress.track(bases.memory.rows.values() if targets else (), "Finding the rows' sources")
        for known in known_memories(rows, changes):
            if (target := self._home(known.base)) and bases.base(known.base.id).version:
                homes[known.base.id] = target
                target.known.append(known)
        self._purged = [step for step in self.steps if step.change.base and not step.change.base.values]
        for step in (step for step in self.steps if step not in self._purged):
            self._assign(step, homes.get(step.row.id) if step.change.base else self._place_for(step.row))
        survivors = {homes.get(keep) for keep, absorbed in bases.absorbed.items() if absorbed.intersection(row_ids)}
        for target in self.targets:
            if target.steps or tombstones or self._purged or target in survivors:
                self._compare(target)

    def _home(self, row: Row) -> Target | None:
        """A row of an export can also be reached in the database that it was exported from."""
        own = self._by_name.get(row.origin.source or "")
        if own and not own.failure:
            return own
        live = (each for each in self.targets if each.writer.connects and each.format.name == row.origin.format)
        return next((each for each in live if not each.failure), own)

    def _place_for(self, row: Row) -> Target | None:
        """An addition goes back where it came from, else to its owner's file, else to the main one."""
        if row.origin.is_foreign:
            return self._home(row)
        usable = [each for each in self.targets if not each.failure]
        owners = {each: {known.base.origin.owner for known in each.known} - {None} for each in usable}
        own = (each for each in usable if row.scope.user in owners[each])
        shared = (each for each in usable if not (owners[each] and each.format.known_by == "file"))
        return next(own, None) or next(shared, None) or next((each for each in self.targets if each.failure), None)

    def _assign(self, step: RowWriteBack, target: Target | None) -> None:
        origin = step.row.origin
        if target:
            step.target = target
            target.steps.append(step)
        elif not origin.is_foreign:
            step.leave_out("no file that the store came from can take an addition")
        elif (format := BY_NAME.get(origin.format)) and format.writer:
            step.leave_out(f"it is not known where {origin.source} lies; import it again")
        else:
            step.leave_out(f"{origin.source} can only be read; make the change in the assistant itself")

    def _compare(self, target: Target) -> None:
        if target.failure:
            return
        try:
            target.batch = _read(target)
        except (UdmError, OSError) as error:
            target.failure = _reason(error)
            return
        raw = target.batch.memories
        clean = [replace(each, values=self._tombstones.of_owner(each.owner).scrub(each.values)) for each in raw]
        pairs = _paired(target, clean)
        self._note_erasures(target, raw, clean, pairs)
        if target.format.known_by != "id":
            self._pair_across_owners(pairs)
            pairs.by_likeness()
        self._missing |= {known.base.id for known in pairs.known}
        target.exports = {known.base.origin.source for known, _ in pairs.matches.values()}
        matches = {known.base.id: (position, said) for position, (known, said) in pairs.matches.items()}
        for step in target.steps:
            step.position, said = matches.get(step.row.id, (None, None))
            if step.change.base is None:
                if whole := matches.get(self._bases.split_from.get(step.row.id, 0)):
                    target.split_from[step.row.id] = whole[0]
                step.position, said = self._added_already(step.row, pairs), step.row
            if step.position is not None:
                step.found = clean[step.position]
                step.stated = Version(step.found.table, as_stated(step.found, said) | {"key": step.row.key})
            self._decide(step, target, None if step.position is None else raw[step.position])

    def _note_erasures(
        self, target: Target, raw: Sequence[IncomingRow], clean: Sequence[IncomingRow], pairs: Pairs
    ) -> None:
        identities = {step.base.identity for step in self._purged}
        # Of two memories with the same words, the one that is left over is the purged one.
        purged = {_words_or_id(target, each) for each in raw if each.identity in identities}
        for position, (memory, scrubbed) in enumerate(zip(raw, clean, strict=True)):
            tombstones, values = self._tombstones.of_owner(memory.owner), memory.values
            is_unscrubbed = target.format.known_by != "id" and scrubbed.values == values
            if position in pairs.found and (
                _words_or_id(target, memory) in purged
                or tombstones.admit(values) is None
                or (self._purged and tombstones.was_at_source(memory_text(memory.as_row)))
            ):
                target.erasures[position] = None
                del pairs.found[position]
            elif (match := pairs.matches.get(position)) and match[0].purged and match[1] is None and is_unscrubbed:
                # A short secret leaves no tombstone by which it could be found.
                pairs.matches[position] = match[0], match[0].base
                target.erasures[position] = match[0].base
            if scrubbed.values != values:
                target.erasures.setdefault(position, scrubbed.as_row)

    def _pair_across_owners(self, pairs: Pairs) -> None:
        """An edit can give a memory another owner, as when a relation is turned round."""
        for known in [each for each in pairs.known if each.is_changed]:
            if known.ours and (position := _position_of(known.ours, pairs.found)) is not None:
                pairs.take(position, known, known.ours)

    def _added_already(self, row: Row, pairs: Pairs) -> int | None:
        if (position := _position_of(row, pairs.found)) is not None:
            del pairs.found[position]
        return position

    def _decide(self, step: RowWriteBack, target: Target, raw: IncomingRow | None) -> None:
        base, ours = step.base.version, version_of(step.change.ours)
        if base is None:
            step.wanted, step.status = ours, "there" if raw else "write"
            return
        if raw is None and (reason := self._why_not_gone(step.row.origin, base.as_row(0).title, target)):
            step.leave_out(reason)
            return
        if step.stated:
            step.stated = step.stated.with_key(base.key)
            step.theirs = with_news(base, self._bases.imported(step.row.id) or base, step.stated)
        step.wanted, clashing = merge(base, ours, step.theirs, keyed=False)
        is_there = _as_held(step.wanted, target) == _as_held(step.theirs, target)
        step.status = "clash" if clashing else "there" if is_there and step.position not in target.erasures else "write"

    def _why_not_gone(self, origin: Origin, text: str, target: Target) -> str | None:
        """That a row was not found in the target does not always show that the assistant deleted it."""
        name = origin.source or ""
        own = target.path.with_name(Path(name).name) if target.writer.by_folder else target.path
        if (origin.context is None or origin.format != target.format.name) and holds(own, [text]):
            return "an earlier version cut it from its file in another way; undo the decision and import again"
        if other := next((path for path in target.earlier if holds(path, [text])), None):
            return f"it stands in {other}, and another file of that name was imported later; import this one again"
        if self._by_name.get(name) is not target and name not in target.exports:
            return f"it came from {name}, and the memory that {target.path} sets up does not hold it"
        return None

    def draft(self) -> None:
        """Fills `files` and `notes`."""
        while not self._drafted():
            pass

    def _drafted(self) -> bool:
        """False when something had to be left out, which may hold back more."""
        self._hold_back()
        self.files, self.notes = {}, []
        # Files are edited by their lines as they were read, so a folder's changes to its index come after.
        for target in sorted(self._readable(), key=lambda each: each.writer.by_folder):
            steps = [step for step in target.steps if step.status == "write"]
            wanted = {step: step.wanted and step.wanted.as_row(step.row.id, step.row) for step in steps}
            changed = {step.position: row for step, row in wanted.items() if step.position is not None}
            additions = [row for step, row in wanted.items() if row and step.position is None]
            try:
                self._write(target, target.erasures | changed, additions, self.files, self.notes)
                for file in () if self._is_copy else self.files.values():
                    _check_writable(file)
            except RefusedError as error:
                refused = [step for step in steps if step.row.id == error.row_id]
                for step in refused:
                    step.leave_out(_reason(error))
                target.failure = None if refused else _reason(error)
                return False
            except (UdmError, OSError) as error:
                target.failure = _reason(error)
                return False
        self.files = {path: file for path, file in self.files.items() if file.before != file.after}
        return True

    def without_purged(self) -> dict[Path, str | None]:
        """The text that each of `files` has now, less what was purged: all that may be shown or kept of it."""
        erased: dict[Path, Rewritten] = {}
        for target in sorted(self._readable(), key=lambda each: each.writer.by_folder):
            if self._tombstones or target.erasures:
                self._write(target, target.erasures, [], erased, [])
        return {path: erased[path].after if path in erased else file.before for path, file in self.files.items()}

    def _readable(self) -> Iterable[Target]:
        return (each for each in self.targets if each.batch and not each.failure)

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
        tombstones = self._tombstones
        tombstones = tombstones.of_owner(Scope(user=owners.pop())) if len(owners) == 1 else tombstones.of_secrets()
        if changed or additions or tombstones:
            edits = Edits(memories, changed, additions, tombstones.scrub, files, notes, target.split_from)
            target.writer.write(target.source, edits)

    def _hold_back(self) -> None:
        for step in self.steps:
            if step.target and step.target.failure:
                step.leave_out(step.target.failure)
        for step in self._purged:
            ours = [each for each in self.targets if each.format.name == step.base.format]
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
        absorbed, split_from = self._bases.absorbed, self._bases.split_from
        waiting = {step.row.id for step in self.steps if step.status in ("clash", "left out")}
        gone = self._bases.memory.get_many(self._missing & absorbed.keys())
        merged = {row_id for keep in (*waiting, *gone) for row_id in absorbed.get(keep, ())}
        split = waiting | {
            split_from.get(step.row.id) for step in self.steps if step.row.id in waiting and not step.change.base
        }
        for step in (step for step in self.steps if step.status == "write" and step.target):
            if step.wanted is None and step.row.id in merged:
                step.leave_out("the row that it was merged into is not at the source as it stands here")
            elif step.row.id in split or (not step.change.base and split_from.get(step.row.id, 0) in split):
                step.leave_out("another part of its split has to wait")


def _targets(documents: Mapping[str, Document], progress: Progress) -> dict[str, Target]:
    """By each name that rows know it by."""
    names: dict[object, list[str]] = defaultdict(list)
    for name, document in documents.items():
        if (format := BY_NAME.get(document.format)) and format.writer:
            path = document.path and Path(document.path)
            names[document.format, path.parent if path and format.writer.by_folder else path or name].append(name)
    targets: dict[str, Target] = {}
    for each in names.values():
        document, format = documents[each[-1]], BY_NAME[documents[each[-1]].format]
        options = ImportOptions(encoding=document.encoding)
        source = Source(
            document.path or each[-1], each[-1], options, progress, Path(document.path) if document.path else None
        )
        assert format.writer is not None
        targets |= dict.fromkeys(each, Target(format, format.writer, source, [*map(Path, document.earlier)]))
    return targets


def _rank(target: Target) -> tuple[Any, ...]:
    """Additions go into the first: a main file rather than an index or a day's notes."""
    name = target.source.short_name
    is_minor = name.endswith(".md") and not name.lower().endswith(("memory.md", "user.md"))
    return not target.writer.by_folder, is_minor, name.count("/"), name


def _read(target: Target) -> Batch:
    """As an import would. A file that is gone holds nothing."""
    batch, format, main = Batch(target.source.progress), target.format, target.source
    if target.writer.by_folder:
        known = {each.base.origin.original_id for each in target.known}
        for path in filter(Path.is_file, sorted(target.path.parent.glob(f"[!.]*{main.suffix}"))):
            if (source := main.beside(path.name)).short_name in known or format.recognises(source):
                format.read(batch, source)
        batch.memories = [each for each in batch.memories if each.origin.format == format.name]
    elif target.path.exists():
        if format.name == markdown.NAME:
            # Any text passes for Markdown, and another program's file would not survive being edited as such.
            format = next(each for each in FORMATS if each.recognises(main))
        format.read(batch, main)
        if any(document.format != target.format.name for document in batch.documents.values()):
            raise UdmError("its file is no longer read as plain Markdown; import that again first")
    return batch


def _paired(target: Target, memories: Sequence[IncomingRow]) -> Pairs:
    def paired(ours_first: bool) -> Pairs:
        pairs = Pairs(target.known, memories)
        if target.format.known_by == "id":
            pairs.by_id()
        else:
            pairs.by_words(ours_first=ours_first)
            pairs.by_purged_id()
        return pairs

    # One row may have taken on another's words. Whether the file has that change shows in what is left over.
    return min(map(paired, (False, True)), key=lambda pairs: sum(known.ours is not None for known in pairs.known))


def _words_or_id(target: Target, memory: IncomingRow) -> object:
    return memory.identity if target.format.known_by == "id" else (memory.origin.owner, memory.values["title"])


def _position_of(row: Row, found: Mapping[int, IncomingRow]) -> int | None:
    wording = wording_of(memory_text(row))
    for position, memory in found.items():
        if may_be(row, memory) and wording_of(memory_text(memory.as_row)) == wording:
            return position
    return None


def _as_held(version: Version | None, target: Target) -> object:
    """An assistant has no keys, tables or evidence, so a change to those alone is none there."""
    row = version and version.as_row(0)
    return row and (memory_text(row), [*filter(target.writer.holds_tag, row.tags)])


def _check_writable(file: Rewritten) -> None:
    path = file.source.path
    if file.send or file.before == file.after or path is None:
        return
    if not os.access(path.parent, os.W_OK) or (path.exists() and not os.access(path, os.W_OK)):
        raise UdmError(f"{path} or its folder is read-only.")
    if file.after is not None:
        file.source.encoded(file.after)
