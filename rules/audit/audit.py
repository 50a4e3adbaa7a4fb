"""The audit of one store. It runs once, in the background if need be, and then follows every change."""

import threading
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from rules.audit.checker import Checker
from rules.audit.findings import Findings
from rules.audit.result import Effect, RuleResult, Status
from rules.audit.saved import FlagsByRow, SavedStage, row_marks
from rules.context import AnIndex, Context, Index
from rules.finding import Finding
from rules.registry import configured_rules
from rules.rule import Rule, Stage
from store.decisions import Decision, DecisionChange
from store.progress import Progress
from store.rows import Row, RowChange
from store.wording import counted

_ROWS_PER_BATCH = 32
Place = tuple[str, int | None]


@dataclass(frozen=True)
class _Pass:
    """One pass over the rows, which it saw as they stood after so many changes."""

    rows: dict[int, Row]
    changes_seen: int
    saved: SavedStage
    progress: Progress


class Audit:
    def __init__(self, context: Context) -> None:
        self.context = context
        self.rules = configured_rules(context.settings)
        self.findings = Findings({rule.id for rule in self.rules.values() if rule.mutual})
        self._checker = Checker(context)
        self._unavailable = dict.fromkeys(context.settings.rules.disabled, "disabled in the settings")
        # Started rules follow changes, once their indexes are built. Finished ones have seen every row.
        self._started: dict[str, Rule] = {}
        self._finished: set[str] = set()
        # Rules that stood on saved findings, without their indexes, when a row changed. They must run again.
        self._behind: set[str] = set()
        self._changes_seen = 0
        # The changes that the index being built has not seen.
        self._missed: list[Sequence[RowChange]] | None = None
        self._kinds = Counter((row.table, row.origin.is_foreign) for row in list(context.rows.values()))
        self._lock = threading.RLock()
        self._turnstile = threading.RLock()
        self._building = threading.RLock()

    @contextmanager
    def held(self) -> Iterator[None]:
        """Keeps rows, indexes and findings still. It goes ahead of a background run."""
        with self._turnstile, self._lock:
            yield

    @contextmanager
    def _in_turn(self) -> Iterator[None]:
        with self._turnstile:
            self._lock.acquire()
        try:
            yield
        finally:
            self._lock.release()

    @property
    def is_complete(self) -> bool:
        return all(self.is_settled(rule_id) for rule_id in self.rules)

    def is_settled(self, rule_id: str) -> bool:
        return rule_id in self._finished or rule_id in self._unavailable

    def run(self, progress: Progress | None = None, *, only: Collection[str] | None = None) -> None:
        """Check every row against the rules not yet finished. After a cancellation it can be called again."""
        progress = progress or Progress()
        wanted = [rule for rule in self.rules.values() if rule.id in (only or self.rules)]
        while not all(self.is_settled(rule.id) for rule in wanted):
            with self._in_turn():
                rows, changes_seen = dict(self.context.rows), self._changes_seen
            marks = row_marks(rows.values(), progress)
            for stage in Stage:
                if rules := self._runnable([rule for rule in wanted if rule.stage is stage], progress):
                    saved = SavedStage(self.context, stage, marks, progress)
                    self._run_stage(rules, _Pass(rows, changes_seen, saved, progress))

    def get_ready(self, progress: Progress | None = None) -> None:
        """Do what previews need and no more: load the models and build the indexes."""
        progress = progress or Progress()
        for rule in self._runnable(list(self.rules.values()), progress, finished_too=True):
            for kind in rule.needs:
                self.index(kind, progress)
            with self._in_turn():
                self._started[rule.id] = rule

    def index(self, kind: type[AnIndex], progress: Progress | None = None) -> AnIndex:
        """The index, built if need be. Read it inside `held`, and do not call this from there."""
        with self._building:
            if kind not in self.context.indexes:
                self._build(kind, progress or Progress())
        return self.context.index(kind)

    def _build(self, kind: type[Index], progress: Progress) -> None:
        with self._in_turn():
            rows, self._missed = list(self.context.rows.values()), []
        try:
            index = kind(self.context)
            index.build(sorted(rows, key=lambda row: row.id), progress)
            with self._in_turn():
                for changes in self._missed:
                    _take_out(index, changes)
                    _put_in(index, changes)
                self.context.indexes[kind] = index
        finally:
            self._missed = None

    def _runnable(self, rules: Sequence[Rule], progress: Progress, *, finished_too: bool = False) -> list[Rule]:
        rules = [rule for rule in rules if rule.id not in self._unavailable]
        rules = [rule for rule in rules if finished_too or rule.id not in self._finished]
        if any(rule.stage.uses_models for rule in rules):
            self.context.models.load(progress)
        for rule in rules:
            if rule.unavailable and (reason := rule.unavailable(self.context)):
                self._unavailable[rule.id] = reason
        return [rule for rule in rules if rule.id not in self._unavailable]

    def _run_stage(self, rules: list[Rule], run: _Pass) -> None:
        for rule in rules:
            if not self._may_reuse(rule, run):
                for kind in rule.needs:
                    self.index(kind, run.progress)
        with self._in_turn():
            self._started.update({rule.id: rule for rule in rules})
            self._behind.difference_update(rule.id for rule in rules)
            ids = sorted(self.context.rows)
        flags: dict[str, FlagsByRow] = {rule.id: {} for rule in rules if rule.check_row}
        for start in range(0, len(ids) if flags else 0, _ROWS_PER_BATCH):
            for rule_id, found in flags.items():
                run.progress.step(f"Checking {rules[0].stage} rules", start, len(ids))
                self._check_batch(self.rules[rule_id], ids[start : start + _ROWS_PER_BATCH], run, found)
        with self._in_turn():
            for rule in rules:
                if rule.check_store:
                    self.findings.put(rule.id, None, self._checker.check(rule, None))
            is_unchanged = self._changes_seen == run.changes_seen
            self._finished.update(rule.id for rule in rules if rule.id not in self._behind)
            self.findings.revision += 1
        if is_unchanged:
            keep = [each for each in flags if not (self.rules[each].volatile or each in self._checker.failures)]
            run.saved.save({each: flags[each] for each in keep}, run.progress)

    def _may_reuse(self, rule: Rule, run: _Pass) -> bool:
        return run.saved.covers(rule) and not (rule.needs and self._changes_seen != run.changes_seen)

    def _check_batch(self, rule: Rule, ids: list[int], run: _Pass, found: FlagsByRow) -> None:
        def is_saved(row: Row) -> bool:
            return may_reuse and row is run.rows.get(row.id) and run.saved.is_unchanged(row.id)

        def batch() -> list[Row]:
            return [row for row in map(self.context.rows.get, ids) if row and row.table in rule.tables]

        may_reuse = self._may_reuse(rule, run)
        if rule.prepare:
            rule.prepare([row for row in batch() if rule.applies_to(row) and not is_saved(row)], self.context)
        with self._in_turn():
            may_reuse = self._may_reuse(rule, run)
            if not (may_reuse or self._is_ready(rule)):
                self._behind.add(rule.id)
                return
            for row in batch():
                flags = run.saved.flags(rule).get(row.id, ()) if is_saved(row) else self._checker.flags(rule, row)
                if flags:
                    found[row.id] = flags
                self.findings.put(rule.id, row.id, self._checker.place(rule, row, flags))

    def _is_ready(self, rule: Rule) -> bool:
        return all(kind in self.context.indexes for kind in rule.needs)

    def follow(self, row_ids: Collection[int]) -> None:
        """Take in the store's changes to these rows, and recheck only what they affect."""
        with self.held():
            memory = self.context.store.memory
            pairs = ((self.context.rows.get(row_id), memory.rows.get(row_id)) for row_id in row_ids)
            changes = [RowChange(before, after) for before, after in pairs if before or after]
            if not changes and memory.decisions == self.context.decisions:
                return
            self._changes_seen += 1
            if self._missed is not None:
                self._missed.append(changes)
            for rule in self._started.values():
                if not self._is_ready(rule):
                    self._behind.add(rule.id)
                    self._finished.discard(rule.id)
                    for change in changes:
                        self.findings.put(rule.id, change.row.id, ())
            for change in changes:
                for row, step in ((change.before, -1), (change.after, 1)):
                    if row:
                        self._kinds[row.table, row.origin.is_foreign] += step
            for (rule_id, row_id), found in self._check(self._apply(changes, dict(memory.decisions))).items():
                self.findings.put(rule_id, row_id, found)
            self.findings.revision += 1

    def effect(self, rows: Sequence[RowChange], decisions: Sequence[DecisionChange] = ()) -> Effect:
        """The findings that the changes would clear and cause. Nothing is kept."""
        with self.held():
            current, standing = self.context.rows, self.context.decisions
            after = {row: current.get(row) for each in decisions for row in each.decision.rows}
            after |= {change.row.id: change.after for change in rows}
            forward = [RowChange(current.get(row_id), row) for row_id, row in after.items() if row or row_id in current]
            decided = {**standing, **{each.decision.subject: each.after for each in decisions}}
            places = self._apply(forward, {subject: each for subject, each in decided.items() if each})
            try:
                new = self._check(places)
            finally:
                self._apply([RowChange(change.after, change.before) for change in forward], standing)
            old = self._check(places)
            ready = [rule.id for rule in self._started.values() if self._is_ready(rule)]
            pending = [rule_id for rule_id in self.rules if rule_id not in ready and rule_id not in self._unavailable]
            return Effect(_only_in(old, new), _only_in(new, old), pending)

    def check_row(self, row: Row) -> list[Finding]:
        """A row's own findings, dismissed ones too, without a whole run. Call `get_ready` first."""
        with self.held():
            rules = [rule for rule in self._started.values() if rule.check_row and self._is_ready(rule)]
            places: list[Place] = [(rule.id, row.id) for rule in rules]
            for rule in (rule for rule in rules if rule.mutual):
                places += [(rule.id, other) for kind in rule.needs for other in self.context.index(kind).affected(row)]
            found = [finding for group in self._check(places).values() for finding in group]
        shown = [finding for finding in found if finding.row == row or row in finding.related]
        return sorted(shown, key=lambda finding: finding.severity.rank)

    def what_was_read(self, rule_id: str, row: Row | None) -> str:
        """The digest for a dismissal of this rule on this row."""
        rule = self.rules[rule_id]
        with self.held():
            if self._is_ready(rule) and rule.needs:
                flags = self._checker.flags(rule, row)
            else:
                flags = tuple(finding.flag for finding in self.findings.get(rule_id, row.id if row else None))
            return self._checker.what_was_read(rule, row, flags)

    def _apply(self, changes: Sequence[RowChange], decisions: Mapping[str, Decision]) -> list[Place]:
        """Move rows and indexes on, and return the places whose findings may differ for it."""
        context = self.context
        affected = {kind: _take_out(index, changes) for kind, index in context.indexes.items()}
        context.decisions = decisions
        for change in changes:
            if change.after:
                context.rows[change.row.id] = change.after
            else:
                del context.rows[change.row.id]
        for kind, index in context.indexes.items():
            affected[kind] |= _put_in(index, changes)
        changed = {change.row.id for change in changes}
        places: list[Place] = []
        for rule in filter(self._is_ready, self._started.values()):
            ids = sorted(changed.union(*(affected[kind] for kind in rule.needs)))
            places += [(rule.id, row_id) for row_id in ids] if rule.check_row else [(rule.id, None)]
        return places

    def _check(self, places: Sequence[Place]) -> dict[Place, Sequence[Finding]]:
        rows = self.context.rows
        for rule in self._started.values():
            if rule.prepare:
                batch = [rows[row_id] for rule_id, row_id in places if rule_id == rule.id and row_id in rows]
                rule.prepare([row for row in batch if rule.applies_to(row)], self.context)
        found: dict[Place, Sequence[Finding]] = {}
        for rule_id, row_id in places:
            row = None if row_id is None else rows.get(row_id)
            found[rule_id, row_id] = self._checker.check(self.rules[rule_id], row) if row or row_id is None else ()
        return found

    def standing(self, rule_id: str) -> tuple[Status, str | None]:
        """A rule's status, and why it was not checked, or not for every row."""
        rule = self.rules[rule_id]
        if rule_id in self._unavailable:
            return "not_checked", self._unavailable[rule_id]
        if rule_id not in self._finished:
            return "pending", None
        if rule.check_store and self.context.settings.lens.restricted:
            return "not_checked", "it reads the whole store, and a scope is set"
        foreign, native = (sum(self._kinds[table, kind] for table in rule.tables) for kind in (True, False))
        skipped = foreign if rule.native_only else 0
        reason = self._checker.failures.get(rule_id)
        unchecked = reason or (skipped and not native)
        if skipped and not reason:
            reason = f"not checked for {counted(skipped, 'row')} from another tool, whose format cannot meet it"
        return "failed" if self.findings.open_counts[rule_id] else "not_checked" if unchecked else "passed", reason

    def results(self) -> list[RuleResult]:
        results = []
        for rule in self.rules.values():
            status, reason = self.standing(rule.id)
            found, dismissed = (self.findings.of_rule(rule.id, dismissed=each) for each in (False, True))
            results.append(RuleResult(rule, status, found, dismissed, reason))
        return results


def _take_out(index: Index, changes: Sequence[RowChange]) -> set[int]:
    old = [change.before for change in changes if change.before]
    affected = {other for row in old for other in index.affected(row)}
    for row in old:
        index.remove(row)
    return affected


def _put_in(index: Index, changes: Sequence[RowChange]) -> set[int]:
    new = [change.after for change in changes if change.after]
    for row in new:
        index.add(row)
    return {other for row in new for other in index.affected(row)}


def _only_in(these: Mapping[Place, Sequence[Finding]], those: Mapping[Place, Sequence[Finding]]) -> list[Finding]:
    """Open findings are matched by rule and row, so that a reworded one is neither cleared nor caused."""
    only = []
    for place, findings in these.items():
        own, other = ([each for each in group if not each.dismissal] for group in (findings, those[place]))
        if len(own) > len(other):
            known = {(each.flag.field, each.flag.subject) for each in other}
            only += sorted(own, key=lambda each: (each.flag.field, each.flag.subject) in known)[: len(own) - len(other)]
    return sorted(only, key=lambda finding: finding.severity.rank)
