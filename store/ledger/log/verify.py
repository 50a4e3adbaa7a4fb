"""Checking the log's chain, and the rows, labels and dismissals against the log."""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

from store.base.errors import WRONG_SHAPE, UdmError
from store.base.progress import QUIET, Progress
from store.base.wording import counted
from store.db.row_tables import quoted
from store.db.store import Store
from store.ledger.log import chain
from store.ledger.log.replaying import Discrepancy, LogReplay
from store.model.lens import ALL_SCOPES, Lens
from store.model.tables import Table

_PAGE = 500


class _Link(NamedTuple):
    """A line of udm_audit_log, read without trusting its types."""

    id: int
    timestamp: str
    by: str
    channel: str
    action: str
    undoes: int | None
    detail: str
    items_digest: str
    previous: str
    hash: str


class _Item(NamedTuple):
    entry_id: int
    position: int
    kind: str
    row_id: int | None
    digest: str
    salt: str
    payload: str


@dataclass(frozen=True, slots=True)
class Break:
    entry: int | None
    # "altered", "removed", "reordered", "values_changed" or "head_not_found".
    how: str
    message: str


@dataclass(frozen=True)
class Verification:
    entries: int
    head: str
    broken: Break | None = None
    # The entry whose hash was given as the head.
    head_entry: int | None = None
    # Rows that another program added, changed or deleted. It is entitled to, so they leave `ok` true.
    outside: list[Discrepancy] = field(default_factory=list)
    # Human labels and dismissals that no entry accounts for.
    forged: list[Discrepancy] = field(default_factory=list)

    @property
    def ok(self) -> bool:
        return self.broken is None and not self.forged

    def lines(self, lens: Lens = ALL_SCOPES) -> list[str]:
        intact = f"The log's chain is intact: {counted(self.entries, 'entry', 'entries')}."
        lines = [self.broken.message] if self.broken else [intact, f"Head: {self.head}"]
        if self.head_entry and not self.broken:
            later = " Later entries follow from it." if self.head_entry < self.entries else ""
            lines.append(f"The given head is that of entry {self.head_entry}.{later}")
        for found, heading in (
            (self.forged, f"{counted(len(self.forged), 'decision')} that the log does not account for:"),
            (self.outside, f"{counted(len(self.outside), 'row')} changed outside udm-tui:"),
        ):
            if found:
                shown = _shown(found, lens)
                lines += [heading, *(f"  {each.name}: {each.how}" for each in shown)]
                lines += [f"  {len(found) - len(shown):,} outside the scope, withheld"] * (len(shown) < len(found))
        return lines

    def to_json(self, lens: Lens = ALL_SCOPES) -> dict[str, Any]:
        outside, forged = _shown(self.outside, lens), _shown(self.forged, lens)
        broken = self.broken
        return {
            "ok": self.ok,
            "entries": self.entries,
            "head": self.head,
            "head_entry": self.head_entry,
            "broken": broken and {"entry": broken.entry, "how": broken.how, "message": broken.message},
            "changed_outside": [each.to_json() for each in outside],
            "forged": [each.to_json() for each in forged],
            "withheld": len(self.outside) + len(self.forged) - len(outside) - len(forged),
        }


def _shown(found: list[Discrepancy], lens: Lens) -> list[Discrepancy]:
    return [each for each in found if not lens.restricted or (each.scope and lens.sees(each.scope))]


def verify(store: Store, head: str | None = None, progress: Progress = QUIET) -> Verification:
    """`head` is a hash noted earlier, or at least its first 12 characters. It must still be in the chain."""
    if head is not None and not re.fullmatch("[0-9a-f]{12,64}", head := head.strip().lower()):
        raise UdmError("A head is a hash of 12 to 64 hexadecimal characters, as `udm-tui log STORE` prints it.")
    # Short reads let other programs write meanwhile. Only if one does are they kept waiting for a second pass.
    mark = store.mark()
    checked, rows_read = _verify(store, head, progress)
    with store.snapshot() as sqlite:
        stored = sum(sqlite.execute(f"SELECT count(*) FROM {table.full_name}").fetchone()[0] for table in Table)
        unchanged = store.mark() == mark
        missed = unchanged and not stored == rows_read == store.memory.count()
    if missed:
        store.rescan(progress)
    if unchanged and not missed:
        return checked
    with store.snapshot():
        return _verify(store, head, progress)[0]


def _verify(store: Store, head: str | None, progress: Progress) -> tuple[Verification, int]:
    """The result, and the number of rows that were read."""
    memory, replay = store.memory, LogReplay()
    with store.snapshot() as sqlite:
        meta = memory.meta
        links = list(map(_Link._make, sqlite.execute(f"{_select(_Link._fields)} udm_audit_log ORDER BY id")))
        query = "SELECT max(entry_id) FROM udm_audit_values WHERE typeof(entry_id) = 'integer'"
        issued = meta.get("last_entry", "")
        last = max(sqlite.execute(query).fetchone()[0] or 0, int(issued) if issued.isdecimal() else 0)
    broken = next(_breaks(links, partial(_items, store, progress), last, progress), None)
    head_entry = next((link.id for link in links if head and str(link.hash).startswith(head)), None)
    if head and not head_entry and not broken and not chain.GENESIS.startswith(head):
        message = "No entry has the given head: the log was cut off or rewritten since, or it is another store's."
        broken = Break(None, "head_not_found", message)
    for link in () if broken else links:
        for item in _items(store, progress, link.id):
            replay.take(link.action, link.by, link.timestamp, item.kind, item.row_id, item.payload)
    outside: list[Discrepancy] = []
    forged: list[Discrepancy] = []
    done, total = 0, memory.count()
    for done, (row, placement) in enumerate(memory.stream_placed(), 1):
        progress.step("Comparing rows with the log", done, total)
        # A file that we have never written to has no known state to differ from.
        outside += replay.changed_outside(row, placement.digest) if meta else ()
        forged += replay.forged_labels(row)
    outside += replay.deleted_outside(memory.vanished)
    forged += replay.forged_decisions(memory.rows, memory.decisions)
    last_hash = str(links[-1].hash) if links else chain.GENESIS
    return Verification(len(links), last_hash, broken, head_entry, outside, [] if broken else forged), done


def _select(columns: tuple[str, ...]) -> str:
    """Plain SQL, since a long log takes two queries for each of its entries."""
    return f"SELECT {', '.join(map(quoted, columns))} FROM"


def _items(store: Store, progress: Progress, entry_id: int) -> Iterator[_Item]:
    query = f"{_select(_Item._fields)} udm_audit_values WHERE entry_id = ? AND position > ? ORDER BY position LIMIT ?"
    after = float("-inf")
    while True:
        progress.step("Verifying the log")
        with store.exclusive() as sqlite:
            page = list(map(_Item._make, sqlite.execute(query, (entry_id, after, _PAGE))))
        yield from page
        if len(page) < _PAGE:
            return
        after = page[-1].position


def _breaks(
    links: list[_Link], items: Callable[[int], Iterator[_Item]], last: int, progress: Progress
) -> Iterator[Break]:
    erased = _erased(links)
    hashes = {chain.GENESIS, *(link.hash for link in links)}
    previous = chain.GENESIS
    for number, link in enumerate(progress.track(links, "Verifying the log"), 1):
        if chain.entry_hash(link) != link.hash:
            yield _misfit(number, link, links, hashes)
        elif link.id != number:
            moved = any(chain.entry_hash(other._replace(id=number)) == other.hash for other in links)
            yield _reordered(number) if moved else _removed(number)
        elif link.previous != previous:
            # Its own hash fits, so the entry before it was altered and given a new one.
            culprit = max(number - 1, 1)
            yield Break(culprit, "altered", f"Entry {culprit} was altered: the chain does not go on from it.")
        elif not _values_fit(link, items(link.id), erased):
            yield Break(number, "values_changed", f"Entry {number} was altered: its stored values were changed.")
        previous = link.hash
    if last > len(links):
        yield Break(len(links) + 1, "removed", f"Entry {len(links) + 1} was removed: the log's end was cut off.")


def _misfit(number: int, link: _Link, links: list[_Link], hashes: set[str]) -> Break:
    """An entry that fits its hash under another number was moved, or renumbered to close a gap."""
    numbers = range(1, 2 * len(links) + 100)
    if any(chain.entry_hash(link._replace(id=other)) == link.hash for other in numbers):
        return _reordered(number) if link.previous in hashes else _removed(number)
    return Break(number, "altered", f"Entry {number} was altered.") if link.id == number else _removed(number)


def _removed(number: int) -> Break:
    return Break(number, "removed", f"Entry {number} was removed.")


def _reordered(number: int) -> Break:
    return Break(number, "reordered", f"Entry {number} was reordered.")


def _erased(links: list[_Link]) -> set[tuple[int, int]]:
    """The items whose values a purge says that it erased. A purge entry that was tampered with breaks by itself."""
    erased: set[tuple[int, int]] = set()
    for link in links:
        try:
            named = json.loads(link.detail)["erased"] if link.action == "purge" else {}
            erased.update((int(entry), position) for entry, positions in named.items() for position in positions)
        except WRONG_SHAPE:
            continue
    return erased


def _values_fit(link: _Link, items: Iterator[_Item], erased: set[tuple[int, int]]) -> bool:
    listed = []
    for item in items:
        listed.append((item.position, item.kind, item.row_id, item.digest))
        if (link.id, item.position) in erased:
            if item.payload != chain.PURGED:
                return False
        elif chain.payload_digest(item.salt, item.payload) != item.digest:
            return False
    return chain.items_digest(listed) == link.items_digest
