"""The log's imports and pulls, and the rows that they brought. Plain SQL, since the first screen asks for them."""

import json
import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass, replace

from store.base.errors import if_damaged
from store.db.row_tables import quoted
from store.db.store import Store
from store.ledger.log.entries import DAMAGED_LOG, INTAKE_ACTIONS, Entry

# The reason for removing a row that has not vanished from its file.
READ_ANEW = "its file is now read in another way"
_NEWS = ("added", "removed", "clashes", "vanished", "proposals", "turns")


@dataclass(frozen=True, slots=True)
class Intake:
    """One import or pull that brought something. An import may take two log entries, of which `entry` is the first."""

    entry: int
    action: str
    timestamp: str
    # The entry's, which no other store shares.
    hash: str
    added: int
    changed: int


def intakes(store: Store) -> list[Intake]:
    """Oldest first. One that only recorded where rows now stand in their files is left out."""
    found: list[Intake] = []
    with store.snapshot() as sqlite:
        entries = _entries(sqlite)
    for entry in entries:
        detail = entry.detail
        changed = detail.get("changed", 0) - detail.get("relinked", 0)
        if not (changed or any(map(detail.get, _NEWS))):
            continue
        first = detail.get("continues", entry.id)
        intake = Intake(first, entry.action, entry.timestamp, entry.hash, detail.get("added", 0), changed)
        if found and found[-1].entry == intake.entry:
            intake = replace(intake, changed=changed + found.pop().changed)
        found.append(intake)
    return found


def last_id_before(store: Store, entry: int) -> int:
    """The highest id that a row had before the first import or pull from this entry on. Ids only grow."""
    with store.snapshot() as sqlite:
        later = {each.id: each.detail for each in _entries(sqlite) if each.id >= entry}
    if not later:
        return store.memory.highest_id
    if "after_id" in later[first := min(later)]:
        return int(later[first]["after_id"])
    # Release 0.1.0 did not record it, so it is counted back. Other programs' rows have taken ids too.
    added = sum(each.get("added", 0) for each in later.values())
    counted_back = store.memory.highest_id - added - len(added_here(store, first))
    logged = "SELECT ifnull(row_id, 0) FROM udm_audit_values"
    untouched = f"SELECT min(id) FROM udm_rows WHERE entry_id >= ? AND id NOT IN ({logged})"
    with store.snapshot() as sqlite:
        [(lowest,)] = sqlite.execute(untouched, (first,))
    return int(max(0, min(counted_back, lowest - 1 if lowest else counted_back)))


def added_here(store: Store, entry: int) -> set[int]:
    """The ids of the rows that people have added from this entry on. An undo only brings one back."""
    query = (
        "SELECT row_id FROM udm_audit_log e CROSS JOIN udm_audit_values v ON v.entry_id = e.id WHERE e.id >= ? "
        "AND action NOT IN ('import', 'pull', 'undo', 'resolve') AND +kind = 'row' "
        "AND CASE WHEN json_valid(payload) THEN json_type(payload, '$.before') = 'null' END"
    )
    with store.snapshot() as sqlite:
        return {row_id for (row_id,) in sqlite.execute(query, (entry,))}


def new_row_ids(store: Store, entry: int) -> Iterator[int]:
    """Of the rows that have come in from this entry on, and are still there."""
    memory, own = store.memory, added_here(store, entry)
    start = memory.position(last_id_before(store, entry) + 1)
    while page := memory.ids(start, 5000):
        yield from (each for each in page if each not in own)
        start += len(page)


def vanished_ids(sqlite: sqlite3.Connection, entry: int = 0) -> dict[int, int]:
    """The rows that their files have dropped from this entry on and not had since, each with the entry that saw it."""
    vanished: dict[int, int] = {}
    for each in _entries(sqlite):
        vanished |= dict.fromkeys(each.detail.get("vanished", ()) if each.id >= entry else (), each.id)
        for row_id in each.detail.get("back", ()):
            vanished.pop(row_id, None)
    return vanished


def _entries(sqlite: sqlite3.Connection) -> list[Entry]:
    columns = ("id", "timestamp", "by", "channel", "action", "undoes", "hash")
    query = f"SELECT detail, {', '.join(map(quoted, columns))} FROM udm_audit_log WHERE action IN (?, ?) ORDER BY id"
    lines = sqlite.execute(query, INTAKE_ACTIONS).fetchall()
    with if_damaged(DAMAGED_LOG):
        return [Entry(detail=dict(json.loads(text)), **dict(zip(columns, rest, strict=True))) for text, *rest in lines]
