"""One write to the store. Rows change only through `record`, so never without a log entry."""

from collections.abc import Collection, Sequence
from typing import Any

from sqlmodel import Session

from store.base.progress import QUIET, Progress
from store.db.memory import Memory
from store.db.schema import MetaRecord, ProposalRecord
from store.db.tracking import BLOCK, Tracker
from store.db.writing import RowWriter
from store.ledger.log import chain
from store.ledger.log.entries import INTAKE_ACTIONS, Actor, Entry, EntryChanges, ProposalChange
from store.model.decisions import DecisionChange
from store.model.rows import RowChange


def _changes_a_count(change: RowChange) -> bool:
    return not (change.before and change.after and change.before.table is change.after.table)


class Transaction:
    """`memory` shows each change as soon as it is recorded."""

    def __init__(self, tracker: Tracker, session: Session, memory: Memory, moment: str) -> None:
        self.sqlite = tracker.sqlite
        self.session = session
        self.memory = memory
        self.timestamp = moment
        self.writer = RowWriter(tracker.sqlite)
        # The ids of the rows that were written, or that a decision concerns.
        self.changed: set[int] = set()
        self._tracker = tracker
        self._highest_id = self._highest_before = tracker.highest_id
        self._intake: int | None = None

    def new_id(self) -> int:
        self._highest_id += 1
        return self._highest_id

    def set_meta(self, name: str, value: str) -> None:
        if self.memory.meta.get(name) != value:
            self.session.merge(MetaRecord(name=name, value=value))
            self.session.flush()
            self._tracker.answers = {}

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
        progress: Progress = QUIET,
    ) -> Entry:
        """Write the changes and their log entry. Rows that an import or pull adds are counted, not copied.

        Without `log_values` the entry keeps only the ids of the rows, and of those that it `concerns` besides.
        """
        self._highest_id = max([self._highest_id, *(change.row.id for change in rows)])
        self.set_meta("highest_id", str(self._highest_id))
        last = chain.last_record(self.session)
        # A log whose end was cut off must not hand out the lost numbers again.
        entry_id = max(last.id if last else 0, int(self.memory.meta.get("last_entry", 0))) + 1
        self.set_meta("last_entry", str(entry_id))

        # Removals go first, so that someone else's unique index lets a survivor take a freed key.
        # For the same reason an undo goes backwards.
        ordered = sorted(
            rows[::-1] if undoes else rows, key=lambda change: (change.after is not None, change.before is None)
        )
        tracked = progress.track(ordered, "Writing rows")
        done = {change.row.id: self.writer.write(change, entry_id) for change in tracked}
        self.writer.write_decisions(decisions)
        self._tracker.recount({each.row.id // BLOCK for each in rows if _changes_a_count(each)})
        self.changed.update(done, *(change.decision.rows for change in decisions))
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
        if action in INTAKE_ACTIONS:
            # Rows with a higher id are new. An import may take two entries.
            detail |= {"after_id": self._highest_before} | ({"continues": self._intake} if self._intake else {})
            self._intake = self._intake or entry_id
        return chain.append(self.session, entry_id, self.timestamp, action, actor, changes, detail, undoes)

    def forget_rows(self, row_ids: Collection[int]) -> None:
        """For a purge: drop the record that a row still has if another program deleted it."""
        self.sqlite.executemany("DELETE FROM udm_rows WHERE id = ?", [(row_id,) for row_id in row_ids])
