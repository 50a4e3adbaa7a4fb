"""The audit of one store. It runs once, in the background if need be, and then follows every change."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import AbstractContextManager

from rules.base.context import AnIndex, Context
from rules.base.finding import Finding
from rules.base.rule import Rule, Stage
from rules.engine.checker import Checker
from rules.engine.findings import Findings, RuleState, Summary
from rules.engine.indexing import Indexing, RowCounts
from rules.engine.pacing import paced
from rules.engine.registry import configured_rules
from rules.engine.result import Effect, Place, RuleResult, Status, only_in
from rules.engine.state import State
from rules.engine.sweep import Sweep
from store.base.progress import Progress
from store.base.wording import counted
from store.model.decisions import Decision, DecisionChange
from store.model.rows import Row, RowChange


class Audit:
    def __init__(self, context: Context) -> None:
        self.context = context
        self.rules = configured_rules(context.settings)
        self.findings = Findings({rule.id for rule in self.rules.values() if rule.mutual}, self._summary)
        self._checker = Checker(context)
        self._unavailable = dict.fromkeys(context.settings.rules.disabled, "disabled in the settings")
        self._state = State()
        self._indexing = Indexing(context, self._state)

    def _summary(self) -> Summary:
        found, states = self.findings, {}
        for name, rule in self.rules.items():
            counts = found.open_counts[name], found.dismissed_counts[name], 0
            states[name] = RuleState(rule, bool(rule.check_store), *self.standing(name), *counts, self.is_settled(name))
        done, tier = sum(map(self.is_settled, self.rules)), self.context.models.tier
        return Summary(found.revision, self.is_complete, "Checking rows", done, len(self.rules), tier, states)

    def held(self) -> AbstractContextManager[None]:
        """Keeps rows, indexes and findings still. It goes ahead of a background run."""
        return self._state.held()

    @property
    def is_complete(self) -> bool:
        return all(self.is_settled(rule_id) for rule_id in self.rules)

    def is_settled(self, rule_id: str) -> bool:
        return rule_id in self._state.finished or rule_id in self._unavailable

    def run(self, progress: Progress | None = None, *, only: Collection[str] | None = None) -> None:
        """Check every row against the rules not yet finished. After a cancellation it can be called again."""
        progress = progress or Progress()
        steps = paced(progress, len(self.context.rows))
        wanted = [rule for rule in self.rules.values() if rule.id in (only or self.rules)]
        self._indexing.build([RowCounts], progress)
        while not all(self.is_settled(rule.id) for rule in wanted):
            sweep = Sweep(self.context, self._state, self._indexing, self._checker, self.findings, steps)
            for stage in Stage:
                if rules := self._runnable([rule for rule in wanted if rule.stage is stage], progress):
                    sweep.run_stage(rules)

    def get_ready(self, progress: Progress | None = None) -> None:
        """Do what previews need and no more: load the models and build the indexes."""
        rules = self._runnable(list(self.rules.values()), progress or Progress(), finished_too=True)
        self._indexing.build((kind for rule in rules for kind in rule.needs), progress)
        with self._state.in_turn():
            self._state.started.update({rule.id: rule for rule in rules})

    def index(self, kind: type[AnIndex], progress: Progress | None = None) -> AnIndex:
        """The index, built if need be. Read it inside `held`, and do not call this from there."""
        self._indexing.build([kind], progress)
        return self.context.index(kind)

    def _runnable(self, rules: Sequence[Rule], progress: Progress, *, finished_too: bool = False) -> list[Rule]:
        rules = [rule for rule in rules if rule.id not in self._unavailable]
        rules = [rule for rule in rules if finished_too or rule.id not in self._state.finished]
        if any(rule.stage.uses_models for rule in rules):
            self.context.models.load(progress)
        for rule in rules:
            if rule.unavailable and (reason := rule.unavailable(self.context)):
                self._unavailable[rule.id] = reason
        return [rule for rule in rules if rule.id not in self._unavailable]

    def follow(self, row_ids: Collection[int]) -> None:
        """Take in the store's changes to these rows, and recheck only what they affect."""
        with self.held():
            memory = self.context.store.memory
            pairs = ((self.context.rows.get(row_id), memory.rows.get(row_id)) for row_id in row_ids)
            changes = [RowChange(before, after) for before, after in pairs if before or after]
            if not changes and memory.decisions == self.context.decisions:
                return
            self._state.changes_seen += 1
            self._state.touched.update(change.row.id for change in changes)
            self._indexing.note(changes)
            for rule in self._state.started.values():
                if not self._indexing.is_ready(rule):
                    self._state.behind.add(rule.id)
                    self._state.finished.discard(rule.id)
                    for change in changes:
                        self.findings.put(rule.id, change.row.id, ())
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
            ready = [rule.id for rule in self._state.started.values() if self._indexing.is_ready(rule)]
            pending = [rule_id for rule_id in self.rules if rule_id not in ready and rule_id not in self._unavailable]
            return Effect(only_in(old, new), only_in(new, old), pending)

    def check_row(self, row: Row) -> list[Finding]:
        """A row's own findings, dismissed ones too, without a whole run. Call `get_ready` first."""
        with self.held():
            rules = [rule for rule in self._state.started.values() if rule.check_row and self._indexing.is_ready(rule)]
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
            if self._indexing.is_ready(rule) and rule.needs:
                flags = self._checker.flags(rule, row)
            else:
                flags = tuple(finding.flag for finding in self.findings.get(rule_id, row.id if row else None))
            return self._checker.what_was_read(rule, row, flags)

    def _apply(self, changes: Sequence[RowChange], decisions: Mapping[str, Decision]) -> list[Place]:
        """Move rows and indexes on, and return the places whose findings may differ for it."""
        context = self.context
        affected = self._indexing.take_out(changes)
        context.decisions = decisions
        for change in changes:
            if change.after:
                context.rows[change.row.id] = change.after
            else:
                del context.rows[change.row.id]
        for kind, more in self._indexing.put_in(changes).items():
            affected[kind] |= more
        changed = {change.row.id for change in changes}
        places: list[Place] = []
        for rule in filter(self._indexing.is_ready, self._state.started.values()):
            ids = sorted(changed.union(*(affected[kind] for kind in rule.needs)))
            places += [(rule.id, row_id) for row_id in ids] if rule.check_row else [(rule.id, None)]
        return places

    def _check(self, places: Sequence[Place]) -> dict[Place, Sequence[Finding]]:
        rows = self.context.rows
        for rule in self._state.started.values():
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
        if rule_id not in self._state.finished:
            return "pending", None
        if rule.check_store and self.context.settings.lens.restricted:
            return "not_checked", "it reads the whole store, and a scope is set"
        counts = self.context.index(RowCounts).counts
        foreign, native = (sum(counts[table, kind] for table in rule.tables) for kind in (True, False))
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
