"""Importing another tool's memories into a store that already has some, where the source may have no stable ids.

It recognises a reworded item, our own edits and additions once the source holds them, and the rows that an earlier
version of udm-tui made of a file which is now read in another way.
"""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path

from store.base.wording import counted
from store.db.transaction import Transaction
from store.formats.assistants import markdown
from store.formats.assistants.memories import memory_text, wording_of, words_of
from store.formats.batch import Batch
from store.formats.known import BY_NAME, WITHOUT_IDS
from store.formats.pairing import KnownMemory, Pairs, as_stated, known_memories, may_be, path_of, recorded
from store.ledger.log.intakes import READ_ANEW
from store.ledger.tombstones import Tombstones
from store.merge.bases import NOT_UPSTREAM, Bases, base_of
from store.merge.merging import IncomingRow, Version, identity_of
from store.merge.unpushed import all_unpushed
from store.model.documents import Document, documents_in
from store.model.provenance import Origin
from store.model.rows import Row, RowChange


@dataclass
class Matched:
    # To take in, under the ids that we know.
    memories: list[IncomingRow] = field(default_factory=list)
    # To record first: rows with the origin that they now have, and rows that go.
    changes: list[RowChange] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    # The ids of rows whose lines the file still has, though it is now cut into other rows.
    kept: set[int] = field(default_factory=set)


def match_memories(transaction: Transaction, batch: Batch) -> Matched:
    """It may add to the batch's documents the names that their files had before."""
    memories = [row for row in batch.memories if (row.origin.format, row.origin.original_id) not in batch.deleted]
    if not (batch.documents and transaction.memory.meta.get("last_entry")):
        return Matched(memories)
    return _Matcher(transaction, batch).match(memories)


class _Matcher:
    def __init__(self, transaction: Transaction, batch: Batch) -> None:
        self._transaction, self._batch, memory = transaction, batch, transaction.memory
        self._bases = Bases.within(transaction)
        self._tombstones = Tombstones.within(transaction)
        changes = all_unpushed(self._bases, batch.progress)
        self._known = known_memories(batch.progress.track(memory.rows.values(), "Matching memories"), changes)
        self._ids = {(each.base.origin.format, each.base.origin.original_id) for each in self._known}
        self._judged = {id for decision in memory.decisions.values() for id in decision.rows}
        self._additions: dict[str, list[Row]] = defaultdict(list)
        for row in (change.row for change in changes if change.kind == "add"):
            if row.origin.record is None:
                self._additions[wording_of(memory_text(row))].append(row)
        self._earlier = documents_in(memory.meta)
        self._renamed = _renamed(self._earlier, batch.documents)
        batch.documents = {old: batch.documents[new] for old, new in self._renamed.items()} | batch.documents
        self._result = Matched()
        self._counts: dict[str, int] = defaultdict(int)

    def match(self, memories: list[IncomingRow]) -> Matched:
        groups: dict[str, tuple[list[KnownMemory], list[IncomingRow]]] = defaultdict(lambda: ([], []))
        for known in self._known:
            if (known.base.origin.format, known.base.origin.original_id) in self._batch.deleted:
                self._deleted_there(known)
            else:
                groups[self._group(known.base.origin)][0].append(known)
        for memory in memories:
            for each in self._as_earlier(memory, groups[f"file {memory.origin.source}"][0]):
                groups[self._group(each.origin)][1].append(each)
        taken: dict[int, IncomingRow] = {}
        for name, (rows, found) in self._batch.progress.track(groups.items(), "Matching memories"):
            if found or name.removeprefix("file ") in self._batch.documents:
                taken |= self._match_group(name, Pairs(rows, found))
        # In the order of the files, with the paragraphs of `_as_earlier` last.
        in_order = [taken.pop(id(memory)) for memory in memories if id(memory) in taken]
        self._result.memories = [*in_order, *taken.values()]
        self._result.notes = [note.format(counted(number, "row")) for note, number in self._counts.items() if number]
        return self._result

    def _group(self, origin: Origin) -> str:
        format = BY_NAME.get(origin.format)
        source = self._renamed.get(origin.source or "", origin.source)
        return f"file {source}" if format and format.known_by == "file" else origin.format

    def _is_decided(self, known: KnownMemory) -> bool:
        ours = known.ours
        return ours is None or known.is_changed or bool(ours.labels or ours.assigned_scope) or ours.id in self._judged

    def _as_earlier(self, memory: IncomingRow, paragraphs: list[KnownMemory]) -> list[IncomingRow]:
        """A file that is now one memory was read as plain Markdown before. Decisions on those rows keep it so."""
        if memory.origin.format in WITHOUT_IDS or not (text := recorded(memory.origin, "markdown")):
            return [memory]
        if any(map(self._is_decided, paragraphs)):
            source = memory.origin.source or ""
            return markdown.rows_in(text, Origin(source=source, format=markdown.NAME), source)
        while paragraphs:
            self._replace(paragraphs.pop(0))
        return [memory]

    def _match_group(self, name: str, pairs: Pairs) -> dict[int, IncomingRow]:
        """What to take in for each memory, by the `id` of the object."""
        found = list(pairs.found.values())
        if name.startswith("file ") or name in WITHOUT_IDS:
            self._by_text(name.removeprefix("file "), pairs)
        else:
            pairs.by_id()
        taken = {
            id(found[position]): self._as_known(found[position], *match) for position, match in pairs.matches.items()
        }
        for memory in pairs.found.values():
            new = self._with_free_id(memory)
            waiting = self._additions.get(wording_of(memory_text(memory.as_row)), [])
            if row := next((each for each in waiting if may_be(each, memory)), None):
                waiting.remove(row)
                self._bases.put(row.id, base_of(Version(row.table, row.values), new.origin, from_file=True))
                self._result.changes.append(RowChange(row, replace(row, origin=self._scrubbed(new))))
                self._counts["Linked {} added here to the same text at the source."] += 1
            else:
                taken[id(memory)] = new
        return taken

    def _by_text(self, name: str, pairs: Pairs) -> None:
        fewer = min(len(pairs.known), len(pairs.found))
        sources = {row.origin.source or "" for row in pairs.found.values()}
        pairs.by_words()
        pairs.by_purged_id()
        for known in list(pairs.known):
            if (name, words_of(known.base.title)) in self._batch.passed_over and not self._is_decided(known):
                self._replace(known)
                del pairs.known[known]
        self._by_lines(pairs)
        # Another assistant's file may have the same name, and its rows are no earlier wordings of these.
        paths = {self._batch.documents[source].path for source in sources} - {None}
        earlier = {self._earlier.get(known.base.origin.source or "") for known in pairs.known}
        if 2 * len(pairs.matches) >= fewer or any(document and document.path in paths for document in earlier):
            pairs.by_likeness()

    def _by_lines(self, pairs: Pairs) -> None:
        """An earlier version cut the same lines into other rows. Those give way, unless one carries a decision."""
        old = {known: _lines(known.base.origin) for known in pairs.known if known.base.origin.context is None}
        holders: dict[str, list[KnownMemory]] = defaultdict(list)
        for known, lines in old.items():
            for line in lines:
                holders[line].append(known)
        overlaps: dict[int, set[KnownMemory]] = {}
        for position, memory in pairs.found.items() if holders else ():
            lines, is_other = _lines(memory.origin), memory.origin.format != markdown.NAME
            sharing = {known for line in lines for known in holders.get(line, ())}
            overlaps[position] = {known for known in sharing if is_other or lines <= old[known] or old[known] <= lines}
        involved = {known for each in overlaps.values() for known in each}
        kept = {known for known in involved if self._is_decided(known)}
        while held := [position for position, each in overlaps.items() if each & kept]:
            for position in held:
                kept |= overlaps.pop(position)
                del pairs.found[position]
        for known in sorted(involved, key=lambda each: each.base.id):
            del pairs.known[known]
            if known not in kept:
                self._replace(known)
        self._result.kept.update(known.base.id for known in kept)
        note = "Kept {} as an earlier version cut them from their files, since they carry decisions."
        self._counts[note] += len(kept)

    def _replace(self, known: KnownMemory) -> None:
        self._bases.put(known.base.id, NOT_UPSTREAM)
        self._result.changes.append(RowChange(known.ours, None, READ_ANEW))
        self._counts["Removed {} that an earlier version made of files that are now read better."] += 1

    def _deleted_there(self, known: KnownMemory) -> None:
        if known.ours and self._is_decided(known):
            self._counts["Kept {} that the source has deleted, since they carry decisions."] += 1
            return
        self._bases.advance(known.base.id, self._bases.base(known.base.id), None)
        if known.ours:
            self._result.changes.append(RowChange(known.ours, None))
            self._counts["Removed {} that the source has deleted."] += 1

    def _with_free_id(self, memory: IncomingRow) -> IncomingRow:
        """A row keeps its id when it is reworded, so the id of a text may be taken."""
        origin = memory.origin
        if origin.format not in WITHOUT_IDS:
            return memory
        ids = (f"{origin.original_id}~{number}" if number else origin.original_id for number in count())
        free = next(each for each in ids if (origin.format, each) not in self._ids)
        self._ids.add((origin.format, free))
        return replace(memory, origin=replace(origin, original_id=free))

    def _as_known(self, memory: IncomingRow, known: KnownMemory, said: Row | None) -> IncomingRow:
        was, values = known.base.origin, as_stated(memory, said)
        origin = replace(memory.origin, original_id=was.original_id)
        # A copy that names no owner says less. And what only we read differently must not undo a decision.
        says_less = origin.owner is None and was.owner is not None
        if says_less or (origin.record == was.record and self._is_decided(known)):
            values["tags"] = known.base.values.get("tags")
        if says_less or known.ours is None:
            origin = replace(was, timestamp=origin.timestamp)
        elif _place(origin) != _place(was):
            # A change of words brings its origin along. A change of place alone is ours to record.
            is_same_source = (origin.format, origin.owner) == (was.format, was.owner)
            if not is_same_source:
                base = self._bases.base(known.base.id)
                self._bases.put(
                    known.base.id, base._replace(format=origin.format, identity=identity_of(memory.version, origin))
                )
            if (said or not is_same_source) and (moved := self._scrubbed(replace(memory, origin=origin))) != was:
                self._result.changes.append(RowChange(known.ours, replace(known.ours, origin=moved)))
                self._counts["Recorded where {} now stand in their files."] += bool(was.context or path_of(origin))
        return replace(memory, values=values, origin=origin)

    def _scrubbed(self, memory: IncomingRow) -> Origin:
        return memory.origin.scrubbed(self._tombstones.of_owner(memory.owner).scrub)


def _place(origin: Origin) -> tuple[object, ...]:
    return origin.format, origin.owner, origin.source if origin.format == markdown.NAME else None, origin.context


def _lines(origin: Origin) -> set[str]:
    lines = (line.strip() for line in recorded(origin, "markdown").split("\n"))
    return {line for line in lines if any(map(str.isalnum, line)) and not line.startswith("<!--")}


def _renamed(earlier: Mapping[str, Document], now: Mapping[str, Document]) -> dict[str, str]:
    """The new name of each file that was imported under another: from another folder, or by an earlier version."""
    by_path = {document.path: name for name, document in now.items() if document.path}
    # An earlier version left out the folder that tells Hermes's and Claude Code's files from OpenClaw's.
    longer = {name.partition("/")[2]: name for name in now if name.startswith("memories/") or "/memory/" in name}
    renamed = {}
    for name, document in earlier.items():
        is_gone = document.format == markdown.NAME and not (document.path and Path(document.path).exists())
        if name not in now and (new := by_path.get(document.path or "") or (is_gone and longer.get(name))):
            renamed[name] = new
    return renamed
