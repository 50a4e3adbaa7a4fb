"""One pass of the rules over the rows, a stage at a time. Rows may change between any two batches."""

import math
from collections.abc import Sequence

from rules.base.context import Context
from rules.base.finding import Flag
from rules.base.rule import Rule
from rules.engine.checker import Checker
from rules.engine.findings import Findings
from rules.engine.indexing import Indexing
from rules.engine.saved import Outcome, Saved
from rules.engine.state import State
from store.base.progress import Progress
from store.model.rows import Row

_ROWS_PER_BATCH = 32
# The slowest rule takes about 8 ms for this many.
_ROWS_PER_TURN = 16


class Sweep:
    def __init__(
        self, context: Context, state: State, indexing: Indexing, checker: Checker, into: Findings, progress: Progress
    ) -> None:
        self._context, self._state, self._indexing, self._checker = context, state, indexing, checker
        self._findings, self._progress = into, progress
        with state.in_turn():
            self._rows, self._changes_seen = context.rows.copy(), state.changes_seen
        self._began = context.clock.now().timestamp()
        self._saved = Saved(context, self._rows, progress)
        # By rule, what an earlier run found and what this one does.
        self._old: dict[str, Outcome] = {}
        self._new: dict[str, Outcome] = {}

    def run_stage(self, rules: Sequence[Rule]) -> None:
        state = self._state
        self._old = {rule.id: outcome for rule in rules if (outcome := self._saved.load(rule))}
        needs = (kind for rule in rules if not self._reusable(rule) for kind in rule.needs)
        self._indexing.build(needs, self._progress)
        with state.in_turn():
            state.started.update({rule.id: rule for rule in rules})
            state.behind.difference_update(rule.id for rule in rules)
            self._old = {rule.id: old for rule in rules if (old := self._reusable(rule))}
            ids, touched = sorted(self._context.rows), set(state.touched)
        self._new = {rule.id: Outcome({}, self._began) for rule in rules}
        self._new |= {rule_id: Outcome({}, old.since, old.until) for rule_id, old in self._old.items()}
        self._check_rows([rule for rule in rules if rule.check_row], ids, touched)
        for rule in rules:
            if rule.check_store:
                self._progress.step("Checking the whole store")
                with state.in_turn():
                    self._record(rule, [None])
        with state.in_turn():
            is_unchanged = state.changes_seen == self._changes_seen
            state.finished.update(rule.id for rule in rules if rule.id not in state.behind)
            self._findings.revision += 1
        for rule in rules if is_unchanged else ():
            if not (rule.id in self._checker.failures or (rule.id in self._old and self._old[rule.id].is_current)):
                self._saved.save(rule, self._new[rule.id])

    def _check_rows(self, rules: list[Rule], ids: list[int], touched: set[int]) -> None:
        """A rule with saved flags visits only the rows that have changed or have findings."""
        reusing = [rule for rule in rules if rule.id in self._old]
        changed = touched.union(*{self._old[rule.id].changed for rule in reusing})
        for rule in reusing:
            with self._state.in_turn():
                known = {*self._old[rule.id].flags, *self._findings.owners(rule.id)}
            self._in_batches([rule], sorted(each for each in known - changed if each is not None))
        self._in_batches(reusing, sorted(changed))
        self._in_batches([rule for rule in rules if rule.id not in self._old], ids)

    def _in_batches(self, rules: list[Rule], ids: list[int]) -> None:
        """Every rule takes a batch in turn, while its texts are still parsed."""
        current = self._context.rows
        for start in range(0, len(ids) if rules else 0, _ROWS_PER_BATCH):
            batch = ids[start : start + _ROWS_PER_BATCH]
            parts = [batch[first : first + _ROWS_PER_TURN] for first in range(0, len(batch), _ROWS_PER_TURN)]
            label = f"Checking {rules[0].stage} rules"
            for rule in rules:
                if rule.prepare:
                    self._progress.step(label, start, len(ids))
                    old = self._reusable(rule)
                    rows = (row for row in map(current.get, batch) if row and rule.applies_to(row))
                    rule.prepare([row for row in rows if not (old and self._is_covered(row, old))], self._context)
                for part in parts:
                    self._progress.step(label, start, len(ids))
                    with self._state.in_turn():
                        self._record(rule, [row for row in map(current.get, part) if row and row.table in rule.tables])

    def _record(self, rule: Rule, rows: Sequence[Row | None]) -> None:
        old, new = self._reusable(rule), self._new[rule.id]
        if not (old or self._indexing.is_ready(rule)):
            self._state.behind.add(rule.id)
            return
        clock, findings, checker = self._context.clock, self._findings, self._checker
        known = findings.owners(rule.id)
        clock.start_watching()
        flags: tuple[Flag, ...]
        for row in rows:
            row_id = row.id if row else None
            flags = old.flags.get(row_id, ()) if old and self._is_covered(row, old) else checker.flags(rule, row)
            if flags:
                new.flags[row_id] = flags
            if flags or row_id in known:
                findings.put(rule.id, row_id, checker.place(rule, row, flags))
        if clock.answers_hold_until < math.inf:
            new.since, new.until = self._began, min(new.until, clock.answers_hold_until)

    def _reusable(self, rule: Rule) -> Outcome | None:
        sees_other_rows = rule.needs or rule.check_store
        return None if sees_other_rows and self._state.changes_seen != self._changes_seen else self._old.get(rule.id)

    def _is_covered(self, row: Row | None, old: Outcome) -> bool:
        return row is None or (row is self._rows.get(row.id) and row.id not in old.changed)
