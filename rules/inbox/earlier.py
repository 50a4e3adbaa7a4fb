"""The proposals that wait or were rejected, for telling whether a new one says the same."""

import threading

from rules.base.context import Context
from rules.checks.shared.rewordings import EarlierRows
from store.ledger.changes import Add, Edit
from store.ledger.proposals import Proposal, Status, proposal_ids, proposals
from store.ledger.tombstones import Tombstones
from store.model.lens import Lens
from store.model.rows import Row
from store.model.tables import PROSE_COLUMNS


class EarlierProposals:
    """Get it with `context.kept`. It reads each proposal once."""

    def __init__(self, context: Context) -> None:
        self._context, self._lock = context, threading.Lock()
        self._mark, self._purged = "", -1
        self._ids: dict[Status, set[int]] = {}
        self._texts: dict[Status, EarlierRows] = {}
        self._read: dict[Status, set[int]] = {}

    def said_by(self, row: Row, status: Status, lens: Lens) -> int | None:
        """The id of a proposal in scope that `row` says again."""
        with self._lock:
            texts = self._caught_up(status)
            found = texts.said_again(row, lambda each: each in self._ids[status] and lens.sees(texts.rows[each].scope))
            return next((number for number, _ in found), None)

    def _caught_up(self, status: Status) -> EarlierRows:
        store = self._context.store
        if self._mark != (mark := store.mark()):
            self._mark, self._ids = mark, {}
            if self._purged != (purged := len(Tombstones.of(store).stones)):
                self._purged, self._texts, self._read = purged, {}, {}
        texts, read = self._texts.setdefault(status, EarlierRows(self._context)), self._read.setdefault(status, set())
        if status not in self._ids:
            ids = set(proposal_ids(store, status))
            for proposal in proposals(store, status, only=ids - read):
                if row := self._row(proposal):
                    texts.add(proposal.id, row)
            read |= ids
            self._ids[status] = ids
        return texts

    def _row(self, proposal: Proposal) -> Row | None:
        """What it would have a row say."""
        change = proposal.change
        if isinstance(change, Add):
            return Row(0, change.table, change.set, change.origin or proposal.origin, {}, change.scope)
        if isinstance(change, Edit) and (row := self._context.store.memory.rows.get(change.row)):
            words = {column: change.set[column] for column in PROSE_COLUMNS if change.set.get(column)}
            return Row(0, row.table, words, assigned_scope=row.scope) if words else None
        return None
