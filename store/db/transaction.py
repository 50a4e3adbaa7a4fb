"""One write to the store. Rows change only through `record`, so never without a log entry."""

import sqlite3
from collections.abc import Collection, Sequence
from typing import Any

from sqlmodel import Session

from store.base.progress import Progress
from store.db.memory import Memory
from store.db.schema.core import MetaRecord, ProposalRecord
from store.db.writing import RowWriter
from store.ledger.log import chain
from store.ledger.log.entries import INTAKE_ACTIONS, Actor, Entry, EntryChanges, ProposalChange
from store.model.decisions import DecisionChange
from store.model.rows import RowChange


class Transaction:
    """`memory` is the file as the transaction found it; it shows the changes only after the commit."""

    def __init__(self, sqlite: sqlite3.Connection, session: Session, memory: Memory, moment: str) -> None:
        self.sqlite = sqlite
        self.session = session
        self.memory = memory
        self.timestamp = moment
        self._writer = RowWriter(sqlite, memory)
        self._highest_id = memory.highest_id
        self._decisions: list[DecisionChange] = []
        self._meta: dict[str, str] = {}
        self._ids_recorded = False
        self._forgotten: list[int] = []

    def new_id(self) -> int:
        self._highest_id += 1
        return self._highest_id

    def set_meta(self, name: str, value: str) -> None:
        if self._meta.get(name, self.memory.meta.get(name)) != value:
            self.session.merge(MetaRecord(name=name, value=value))
            self._meta[name] = value

    def record_ids(self, *, adopt: bool = False) -> None:
        """Make provisional row ids permanent. Call it before storing a row id anywhere."""
        if not self._ids_recorded:
            self._writer.record_ids(adopt=adopt)
            self._ids_recorded = True
        self.set_meta("highest_id", str(self._highest_id))

    def record(
        self,
        action: str,
        actor: Actor,
        *,
        rows: Sequence[RowChange] = (),
        decisions: Sequence[DecisionChange] = (),
        proposals: Sequence[ProposalChange] = (),
        detail: dict[str, Any] | None = None,
        undoes: int | None = None,
        log_values: bool = True,
        concerns: Sequence[int] = (),
        progress: Progress | None = None,
    ) -> Entry:
        """Write the changes and their log entry. Rows that an import or pull adds are counted, not copied.

        Without `log_values` the entry keeps only the ids of the rows, and of those that it `concerns` besides.
        """
        self._highest_id = max([self._highest_id, *(change.row.id for change in rows)])
        self.record_ids()
        last = chain.last_record(self.session)
        # A log whose end was cut off must not hand out the lost numbers again.
        entry_id = max(last.id if last else 0, int(self.memory.meta.get("last_entry", 0))) + 1
        self.set_meta("last_entry", str(entry_id))

        # Removals go first, so that someone else's unique index lets a survivor take a freed key.
        # For the same reason an undo goes backwards.
        ordered = sorted(
            rows[::-1] if undoes else rows, key=lambda change: (change.after is not None, change.before is None)
        )
        tracked = (progress or Progress()).track(ordered, "Writing rows")
        done = {change.row.id: self._writer.write(change, entry_id) for change in tracked}
        self._writer.write_decisions(decisions)
        self._decisions += decisions
        for change in proposals:
            self.session.get_one(ProposalRecord, change.proposal).status = change.after

        # A human label that comes with an import is logged, so that `verify` can tell it from a forged one.
        logged = [done[each.row.id] for each in rows if each.before or each.row.labels or action not in INTAKE_ACTIONS]
        changes = EntryChanges(logged, list(decisions), list(proposals))
        if not log_values:
            changes = EntryChanges(purged=list(dict.fromkeys([*done, *concerns])))
        counts = {
            "added": sum(change.before is None for change in rows),
            "changed": sum(bool(change.before and change.after) for change in rows),
            "removed": sum(change.after is None for change in rows),
        }
        detail = {name: count for name, count in counts.items() if count} | (detail or {})
        if counts["removed"]:
            # It tells a row that another program wrote before the removal from one written after it.
            detail["highest_id"] = self._highest_id
        return chain.append(self.session, entry_id, self.timestamp, action, actor, changes, detail, undoes)

    def forget_rows(self, row_ids: Collection[int]) -> None:
        """For a purge: drop the record that a row still has if another program deleted it."""
        self.sqlite.executemany("DELETE FROM udm_rows WHERE id = ?", [(row_id,) for row_id in row_ids])
        self._forgotten += row_ids

    def update_memory(self) -> set[int]:
        """After the commit: bring `memory` up to date, and return the ids of the rows concerned."""
        memory = self.memory
        for row_id, written in self._writer.written.items():
            if written:
                memory.put(*written)
            elif row_id in memory.rows:
                memory.drop(row_id)
        for change in self._decisions:
            memory.decisions.pop(change.decision.subject, None)
            if change.after:
                memory.decisions[change.after.subject] = change.after
        for row_id in self._forgotten:
            memory.vanished.pop(row_id, None)
        if self._ids_recorded:
            memory.unrecorded.clear()
            memory.highest_id = self._highest_id
        memory.meta.update(self._meta)
        return {*self._writer.written, *(row for change in self._decisions for row in change.decision.rows)}
