"""The conversations that a store's evidence can cite: logs where they lie, and imported turns."""

import os
import threading
import time
from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterator
from dataclasses import replace
from functools import cached_property, lru_cache
from pathlib import Path

from store.base.jsontext import digest
from store.base.progress import Progress
from store.conversations import imported
from store.conversations.entries import TURN_OVERHEAD, DamagedLineError, read_log, read_turn
from store.conversations.log_files import LogCopy
from store.conversations.log_folder import DATABASE_NAME, LogFolder, openclaw_folder
from store.conversations.pointers import Pointer, parse_pointer
from store.conversations.turns import Conversation, Turn
from store.db.store import Store
from store.model.rows import Row
from store.model.scope import Scope

# How much of the conversations read whole stays in memory.
_KEPT_CHARACTERS = 48_000_000
_KEPT_LINES = 4096
_LONGEST_KEPT_LINE = 16_000


def row_pointers(row: Row) -> Iterator[Pointer]:
    for entry in row.evidence:
        if isinstance(entry, dict) and (pointer := parse_pointer(entry.get("source"))):
            yield pointer


class Logs:
    """Safe to call from any thread. No lock is held while reading, so two threads may at worst read a log twice.

    It applies no scope and no masking: what is shown goes through `rules.evidence`.
    """

    def __init__(self, store: Store, folder: Path | None, watch: Callable[[str], None] = lambda _: None) -> None:
        """`watch` is told the name of each conversation that is asked for."""
        self._store = store
        self._watch = watch
        self._asked = folder
        self._listing: LogFolder | None = None
        self._stored: tuple[str, dict[str, None], dict[str, Scope]] = ("", {}, {})
        self._kept: OrderedDict[Hashable, tuple[Conversation, int]] = OrderedDict()
        self._kept_size = 0
        self._lock = threading.Lock()
        self._line = lru_cache(_KEPT_LINES)(_short_line)

    @cached_property
    def folder(self) -> Path | None:
        """The one asked for, else the one recorded at import, else OpenClaw's own if it holds cited logs."""
        if self._asked is not None:
            return self._asked if os.access(self._asked, os.R_OK) else None
        recorded = self._store.memory.meta.get("sessions", "").replace("\0", "")
        if recorded and os.access(recorded, os.R_OK):
            return Path(recorded)
        own = openclaw_folder()
        if os.access(own, os.R_OK):
            listing = LogFolder(own)
            if self._is_cited(lambda name: bool(listing.of(name))):
                self._listing = listing
                return own
        return None

    def why_unavailable(self) -> str | None:
        """Why no evidence can be checked, or None if some can."""
        if self.folder or (self._imported() and self._is_cited(self._imported().__contains__)):
            return None
        if self._asked is not None:
            return f"the log folder {self._asked} does not exist or cannot be read"
        return "no log folder was given; name one with --sessions"

    def problems(self) -> list[str]:
        """What was left out of the log folder, and why."""
        listing = self._listed()
        if listing is None or self.folder is None:
            return []
        beside = self.folder.parent / "agent" / DATABASE_NAME
        advice = f"newer logs lie in {beside}, outside the log folder; to read them use --sessions {self.folder.parent}"
        return [*listing.problems, *([advice] if self.folder.name == "sessions" and os.path.lexists(beside) else [])]

    def signature(self, *, afresh: bool = True) -> str:
        """Changes whenever an evidence verdict could: with a log's content, or with the imported turns.

        Without `afresh` it may be a few seconds behind the folder, and costs next to nothing.
        """
        listing = self._listed(afresh=afresh)
        return digest([str(self.folder), listing and listing.signature, imported.revision(self._store)])

    def versions(self) -> dict[str, str]:
        """By conversation, something that changes with it and with no other."""
        listing, stored = self._listed(), imported.versions(self._store)
        rewrites, on_disk = imported.rewrites(self._store), listing.copies if listing else {}
        return {
            name: digest([rewrites, stored.get(name), [(each.name, each.version()) for each in on_disk.get(name, ())]])
            for name in sorted({*on_disk, *stored})
        }

    def ids(self) -> list[str]:
        listing = self._listed()
        return sorted({*(listing.copies if listing else ()), *self._imported()})

    def has(self, conversation: str) -> bool:
        return bool(self._on_disk(conversation)) or conversation in self._imported()

    def conversation(self, id: str, progress: Progress | None = None) -> Conversation | None:
        """Its foremost copy that has any turns."""
        empty = None
        for copy in self.copies(id, progress):
            if copy.turns:
                return copy
            empty = empty or copy
        return empty

    def conversations(self, progress: Progress | None = None) -> Iterator[Conversation]:
        """One at a time, so that memory stays bounded."""
        names = self.ids()
        for done, name in enumerate(names):
            if progress:
                progress.step("Reading conversations", done, len(names))
            if conversation := self.conversation(name, progress):
                yield conversation

    def copies(self, id: str, progress: Progress | None = None) -> Iterator[Conversation]:
        """The live log, its archives and backups, and last the imported turns."""
        for copy in self._on_disk(id):
            yield self._read(copy, progress)
        if stored := self._read_imported(id):
            yield stored

    def cited(self, source: object) -> Turn | None:
        """The turn that an evidence source names."""
        pointer = parse_pointer(source)
        return next(self.cited_turns(pointer), None) if pointer else None

    def cited_turns(self, pointer: Pointer) -> Iterator[Turn]:
        """The cited turn in each copy. Where it can, it reads that line alone."""
        name, line = pointer.conversation, pointer.line
        if line is None:
            if pointer.message:
                yield from (turn for copy in self.copies(name) for turn in copy.turns if turn.id == pointer.message)
            return
        for copy in self._on_disk(name):
            turns = self._line(copy, line)
            if turns is None:
                turns = _one_line(copy, line, None)
            if turns is None:
                yield from self._read(copy, None).at(line)
            else:
                scope = self._scopes().get(copy.conversation)
                yield from (replace(turn, scope=scope) if scope else turn for turn in turns)
        if stored := self._read_imported(name):
            yield from stored.at(line)

    def paths_holding(self, holds: Callable[[str], bool], progress: Progress | None = None) -> list[Path]:
        """The files in the log folder with a turn whose text `holds` accepts, backups and archives included."""
        listing = self._listed(afresh=True)
        copies = [copy for each in listing.copies.values() for copy in each] if listing else []
        tracked = (progress or Progress()).track(copies, "Reading conversations")
        return sorted({copy.path for copy in tracked if any(holds(t.text) for t in self._read(copy, progress).turns)})

    def _is_cited(self, known: Callable[[str], bool]) -> bool:
        rows = self._store.memory.stream()
        return any(known(pointer.conversation) for row in rows for pointer in row_pointers(row))

    def _listed(self, *, afresh: bool = False) -> LogFolder | None:
        if self.folder is None:
            return None
        listing = self._listing
        if listing is None or afresh or time.monotonic() > listing.fresh_until:
            listing = self._listing = LogFolder(self.folder, listing)
        return listing

    def _on_disk(self, conversation: str) -> list[LogCopy]:
        self._watch(conversation)
        listing = self._listed()
        return listing.of(conversation) if listing else []

    def _imported(self) -> dict[str, None]:
        revision = imported.revision(self._store)
        if self._stored[0] != revision:
            names = dict.fromkeys(imported.imported_ids(self._store))
            self._stored = (revision, names, imported.assigned_scopes(self._store))
        return self._stored[1]

    def _scopes(self) -> dict[str, Scope]:
        self._imported()
        return self._stored[2]

    def _read(self, copy: LogCopy, progress: Progress | None) -> Conversation:
        scope = self._scopes().get(copy.conversation)
        if kept := self._recall((copy, scope)):
            return kept
        read = read_log(copy.conversation, copy.lines(), copy.name, copy.closed, progress)
        if scope:
            read = replace(read, turns=tuple(replace(turn, scope=scope) for turn in read.turns))
        return self._keep((copy, scope), read)

    def _read_imported(self, name: str) -> Conversation | None:
        if name not in self._imported():
            return None
        key = (name, self._stored[0])
        if kept := self._recall(key):
            return kept
        read = imported.imported_conversation(self._store, name, self._scopes().get(name))
        return read and self._keep(key, read)

    def _recall(self, key: Hashable) -> Conversation | None:
        with self._lock:
            if key not in self._kept:
                return None
            self._kept.move_to_end(key)
            return self._kept[key][0]

    def _keep(self, key: Hashable, conversation: Conversation) -> Conversation:
        size = TURN_OVERHEAD + sum(len(turn.text) + TURN_OVERHEAD for turn in conversation.turns)
        with self._lock:
            if key not in self._kept:
                self._kept[key] = conversation, size
                self._kept_size += size
            while self._kept_size > _KEPT_CHARACTERS and len(self._kept) > 1:
                self._kept_size -= self._kept.popitem(last=False)[1][1]
        return conversation


def _short_line(copy: LogCopy, line: int) -> tuple[Turn, ...] | None:
    return _one_line(copy, line, _LONGEST_KEPT_LINE)


def _one_line(copy: LogCopy, line: int, longest: int | None) -> tuple[Turn, ...] | None:
    """The turn on a line, if any; None where the line cannot be read by itself, or is longer than `longest`."""
    raw = copy.line(line)
    if raw is None or (longest and len(raw) > longest):
        return None
    try:
        turn = read_turn(copy.conversation, line, raw)
    except DamagedLineError:
        return ()
    return (turn,) if turn else ()
