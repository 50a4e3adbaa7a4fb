"""Holding the approved changes against what their sources say now. It writes nothing."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from store.base.errors import UdmError
from store.base.progress import Progress
from store.formats.assistants.memories import memory_text, wording_of
from store.formats.back.copies import holds
from store.formats.back.targets import RowWriteBack, Target, rank, read_target, reason_for, targets_of
from store.formats.known import BY_NAME
from store.formats.pairing import Pairs, as_stated, known_memories, may_be
from store.ledger.tombstones import Tombstones
from store.merge.bases import Bases
from store.merge.merging import IncomingRow, Version, merge, version_of, with_news
from store.merge.unpushed import all_unpushed
from store.model.documents import documents_in
from store.model.provenance import Origin
from store.model.rows import Row


class Comparison:
    """The unpushed changes with these ids, against their sources. Use it within one transaction of the store.

    For a `copy`, only the files count that can be copied, and they need not be writable.
    """

    def __init__(
        self, bases: Bases, tombstones: Tombstones, row_ids: Collection[int], progress: Progress, *, copy: bool = False
    ) -> None:
        self.is_copy = copy
        self.bases, self.tombstones = bases, tombstones
        changes = all_unpushed(bases, progress)
        self.steps = [RowWriteBack(each, bases.base(each.row.id)) for each in changes if each.row.id in row_ids]
        targets = targets_of(documents_in(bases.memory.meta), progress)
        self._by_name = {name: each for name, each in targets.items() if each.writer.rebuild or not copy}
        self.targets = sorted(dict.fromkeys(self._by_name.values()), key=rank)
        # The ids of rows that their source no longer holds.
        self.missing: set[int] = set()

        homes: dict[int, Target] = {}
        rows = progress.track(bases.memory.rows.values() if targets else (), "Finding the rows' sources")
        for known in known_memories(rows, changes):
            if (target := self._home(known.base)) and bases.base(known.base.id).version:
                homes[known.base.id] = target
                target.known.append(known)
        self.purged = [step for step in self.steps if step.change.base and not step.change.base.values]
        for step in (step for step in self.steps if step not in self.purged):
            self._assign(step, homes.get(step.row.id) if step.change.base else self._place_for(step.row))
        survivors = {homes.get(keep) for keep, absorbed in bases.absorbed.items() if absorbed.intersection(row_ids)}
        for target in self.targets:
            if target.steps or tombstones or self.purged or target in survivors:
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
            target.batch = read_target(target)
        except (UdmError, OSError) as error:
            target.failure = reason_for(error)
            return
        raw = target.batch.memories
        clean = [replace(each, values=self.tombstones.of_owner(each.owner).scrub(each.values)) for each in raw]
        pairs = _paired(target, clean)
        self._note_erasures(target, raw, clean, pairs)
        if target.format.known_by != "id":
            self._pair_across_owners(pairs)
            pairs.by_likeness()
        self.missing |= {known.base.id for known in pairs.known}
        target.exports = {known.base.origin.source for known, _ in pairs.matches.values()}
        matches = {known.base.id: (position, said) for position, (known, said) in pairs.matches.items()}
        for step in target.steps:
            step.position, said = matches.get(step.row.id, (None, None))
            if step.change.base is None:
                if whole := matches.get(self.bases.split_from.get(step.row.id, 0)):
                    target.split_from[step.row.id] = whole[0]
                step.position, said = self._added_already(step.row, pairs), step.row
            if step.position is not None:
                step.found = clean[step.position]
                step.stated = Version(step.found.table, as_stated(step.found, said) | {"key": step.row.key})
            self._decide(step, target, None if step.position is None else raw[step.position])

    def _note_erasures(
        self, target: Target, raw: Sequence[IncomingRow], clean: Sequence[IncomingRow], pairs: Pairs
    ) -> None:
        identities = {step.base.identity for step in self.purged}
        # Of two memories with the same words, the one that is left over is the purged one.
        purged = {_words_or_id(target, each) for each in raw if each.identity in identities}
        for position, (memory, scrubbed) in enumerate(zip(raw, clean, strict=True)):
            tombstones, values = self.tombstones.of_owner(memory.owner), memory.values
            is_unscrubbed = target.format.known_by != "id" and scrubbed.values == values
            if position in pairs.found and (
                _words_or_id(target, memory) in purged
                or tombstones.admit(values) is None
                or (self.purged and tombstones.was_at_source(memory_text(memory.as_row)))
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
            step.theirs = with_news(base, self.bases.imported(step.row.id) or base, step.stated)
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
