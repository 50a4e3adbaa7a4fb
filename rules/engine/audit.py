"""The audit of one store. It works off the cache's queue, with helpers on the other cores once that is worth it."""

import threading
import time
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace
from typing import TypeVar

from rules.base.context import ROW, Context, Decisions
from rules.base.finding import Finding
from rules.base.index import Index, Step
from rules.engine.checker import Checker
from rules.engine.findings import Band, Findings, RuleState
from rules.engine.helpers import Batch, Helpers, cores
from rules.engine.queue import Queue
from rules.engine.result import Effect, RuleResult, only_in
from rules.engine.steps import step_of
from rules.evidence.answers import heard_until
from store.base.errors import UdmError
from store.base.progress import Progress
from store.db.audit_cache import BACKLOG, NEIGHBOUR, STORE, DamagedCacheError, Results
from store.ledger.changes import Ask
from store.model.decisions import DecisionChange
from store.model.rows import Row, RowChange

T = TypeVar("T")
# A preview, or an assistant's call, waits for the batch in hand.
_SECONDS_PER_BATCH, _SECONDS_IN_THE_BACKGROUND = 0.5, 0.1
_FIRST_BATCH, _LARGEST_BATCH = 16, 1000
# About what starting a helper costs.
_SECONDS_FOR_A_HELPER = 1.5
# From here a survey is long, so a helper makes it while changes are still followed.
_ROWS_FOR_A_LONG_SURVEY = 20_000
# They call models for every row, and no other row's findings rest on them.
_SLOW_STEPS = (Step.EVIDENCE, Step.RECENCY, Step.JUDGEMENT, Step.LATER)
_LABELS = {
    Step.LIST: "Listing rows",
    Step.ROWS: "Checking rows",
    Step.ACROSS: "Comparing rows",
    Step.KEYS: "Checking keys",
    Step.STORE: "Checking the whole store",
    Step.EVIDENCE: "Checking evidence",
    Step.RECENCY: "Checking the whole store",
    Step.JUDGEMENT: "Judging rows",
    Step.TURNS: "Reading what was said later",
    Step.CONFLICTS: "Finding conflicts",
    Step.LATER: "Reading what was said later",
    Step.LINKS: "Linking rows",
}


class Audit:
    """Safe to use from several threads, which take turns by the batch."""

    def __init__(self, context: Context) -> None:
        self.context = context
        self.findings = Findings(context)
        self._checker = Checker(context)
        self.rules = self._checker.rules
        self._steps, self._cache = self._checker.steps, context.audit_cache
        self._queue, self._helpers = Queue(self._checker), Helpers(self._checker)
        self._turn = threading.RLock()
        self._runs = 0
        self._batch_seconds = _SECONDS_PER_BATCH
        # By step: the seconds that a row takes, and the rows that wait.
        self._pace: dict[Step, float] = {}
        self._left: dict[Step, int] = {}

    def run(self, progress: Progress | None = None, *, only: Collection[str] | None = None) -> None:
        """Bring the findings up to date. After a cancellation, or a kill, it goes on from where it was."""
        rules = [rule for rule in self.rules.values() if rule.id in (only or self.rules)]
        self._run({step_of(rule, self.context.settings) for rule in rules} | {Step.ROWS}, progress)

    def run_in_the_background(self, progress: Progress, *, for_screens: bool) -> None:
        """In short batches. `for_screens` adds what they list, count and link."""
        self._batch_seconds = _SECONDS_IN_THE_BACKGROUND
        self._run(self._steps, progress) if for_screens else self.run(progress)

    def reading(self, read: Callable[[], T], *indexes: Index, progress: Progress | None = None) -> T:
        """Bring these indexes up to date, and `read` them outside a rule."""
        steps = {index.step for index in indexes}

        def work() -> T:
            while True:
                self._run(steps, progress)
                with self._cache.reading(), self.context.batch((STORE,), progress or Progress()):
                    # Another process may have purged the cache, or begun a step again.
                    if all(map(self.has, indexes)):
                        return read()

        return self._repaired(work)

    def has(self, index: Index) -> bool:
        """It has seen every row, so `reading` it is quick."""
        begun, steps = self._queue.steps(), (index.step, *self._steps[index.step].after)
        return all(self._queue.has_begun(each, begun) and BACKLOG not in self._cache.ranks(each) for each in steps)

    def get_ready(self, progress: Progress | None = None) -> None:
        """Do what previews and `check_row` need. It loads the models, and does not ask them about every row."""
        slow = [step for step in _SLOW_STEPS if step in self._steps and not step.is_store_wide]
        quick = {step for step, work in self._steps.items() if work.rules and step not in _SLOW_STEPS}
        self._run(quick.union(*(self._steps[step].after for step in slow)), progress)
        for step in slow:
            self._checker.load_models(step, progress or Progress())
            with self._turn:
                self._queue.begin(step)

    def _repaired(self, work: Callable[[], T]) -> T:
        try:
            return work()
        except DamagedCacheError:
            return work()

    def _run(self, wanted: Iterable[Step], progress: Progress | None, worst_rank: int = BACKLOG) -> None:
        steps = sorted({each for step in wanted if step in self._steps for each in (step, *self._steps[step].after)})
        self._runs += 1
        try:
            self._repaired(lambda: self._work_off(steps, progress or Progress(), worst_rank))
        finally:
            with self._turn:
                self._runs -= 1
                if not self._runs:
                    self._left.clear()
                    self._helpers.close()

    def _work_off(self, steps: list[Step], progress: Progress, worst_rank: int) -> None:
        while True:
            with self._turn:
                self._queue.follow(progress)
                for batch, results in self._helpers.finished():
                    self._save(batch, results)
                if (step := self._next(steps, worst_rank)) is None:
                    return
                has_begun = self._queue.has_begun(step, self._queue.steps())
                has_worked = has_begun and self._take_a_batch(step, progress, worst_rank)
            if not has_begun:
                # A download must not hold up previews.
                self._checker.load_models(step, progress)
                with self._turn:
                    self._queue.begin(step)
                    if self._is_long_survey(step):
                        # It needs the memory in which the helpers hold the entailment models.
                        self._helpers.close()
                continue
            progress.step(*self._progress(step))
            if not has_worked:
                self._helpers.wait()

    def _next(self, steps: list[Step], worst_rank: int) -> Step | None:
        """Of the steps whose earlier ones are complete, the one with the most pressing row."""
        begun, waiting = self._queue.steps(), {}
        for step in steps:
            if not self._queue.has_begun(step, begun):
                # Confirming one that the cache has is quick.
                waiting[step] = NEIGHBOUR if step in begun and begun[step].stamp else BACKLOG
            elif front := self._cache.front(step, 1):
                waiting[step] = front[0][0]
        free = (step for step in waiting if waiting[step] <= worst_rank and self._steps[step].after.isdisjoint(waiting))
        return min(free, key=waiting.__getitem__, default=None)

    def _progress(self, step: Step) -> tuple[str, int, int]:
        total = max(self._cache.highest_id(), left := self._left.get(step, 0))
        return _LABELS.get(step, "Finding duplicates"), 0 if step.is_store_wide else total - left, total

    def _is_long_survey(self, step: Step) -> bool:
        return step is Step.SURVEY and self._cache.highest_id() > _ROWS_FOR_A_LONG_SURVEY

    def _take_a_batch(self, step: Step, progress: Progress, worst_rank: int) -> bool:
        """False if the helpers have all that is left."""
        pace = self._pace.get(step)
        size = max(1, min(_LARGEST_BATCH, int(self._batch_seconds / pace))) if pace else _FIRST_BATCH
        if self._left.get(step, 0) <= 0:
            self._left[step] = self._cache.waiting(step)
        # Towards the end of a step, so that no process waits long for another.
        size = min(size, max(_FIRST_BATCH, self._left[step] // (3 * len(self._helpers) + 1)))
        is_long_survey = self._is_long_survey(step)
        worth = int(self._left[step] * (pace or 0) / _SECONDS_FOR_A_HELPER)
        self._helpers.start(1 if is_long_survey else min(cores() - 1, worth))
        busy, generation = self._helpers.busy_with(step), self._queue.generation(step)

        def take() -> Batch | None:
            front = [each for each in self._cache.front(step, len(busy) + size) if each[1] not in busy]
            # Changed rows do not wait for the rest of a batch.
            ids = list(dict.fromkeys(row for rank, row in front[:size] if rank == front[0][0] <= worst_rank))
            busy.update(ids)
            return Batch(step, ids, generation) if ids else None

        own = None if is_long_survey and self._helpers else take()
        self._helpers.offer(take)
        if own:
            self._checker.load_models(step, progress)
            began = time.perf_counter()
            results = self._checker.check(step, own.ids, progress)
            # The first batch also pays for imports.
            self._pace[step] = (time.perf_counter() - began) / len(own.ids) / (1 if pace else 4)
            self._save(own, results)
        return bool(own)

    def _save(self, batch: Batch, results: Results) -> None:
        self._left[batch.step] = max(0, self._left.get(batch.step, 0) - len(batch.ids))
        self._queue.save(results, batch.generation, progress=self._progress(batch.step))

    def catch_up(self, progress: Progress | None = None) -> None:
        """Follow the latest changes, and leave the first audit where it is."""
        self._run(self._steps, progress, NEIGHBOUR)

    def _is_ready(self, step: Step) -> bool:
        """Its indexes hold every row."""
        begun = self._queue.steps()
        return all(
            self._queue.has_begun(each, begun) and not self._cache.front(each, 1) for each in self._steps[step].after
        )

    def check_first(self, row_ids: Collection[int], progress: Progress) -> None:
        """Take these rows through each step now, with the rules that can already say."""
        with self._turn:
            self._queue.follow(progress)
            for step, work in self._steps.items():
                if step.is_store_wide or not work.rules or step is Step.GROUPS:
                    continue
                is_ready, has_models = self._is_ready(step), self._checker.has_models(step)
                if not has_models or not (is_ready or step in _SLOW_STEPS):
                    continue
                self._queue.begin(step)
                generation = self._queue.generation(step)
                if ids := sorted(self._cache.queued(step, row_ids)):
                    results = self._checker.check(step, ids, progress, alone=not is_ready)
                    (self._queue.save if is_ready else self._queue.show)(results, generation)

    def check_row(self, row: Row, progress: Progress | None = None) -> list[Finding]:
        """A row's findings, dismissed ones too, without a whole run."""

        def work() -> list[Finding]:
            self.get_ready(progress)
            self.check_first([row.id], progress or Progress())
            bands = (self._cache.findings_on(row.id, band) for band in (Band.OPEN, Band.DISMISSED))
            return self.findings.loaded(data for band in bands for data in band)

        return sorted(self._repaired(work), key=lambda finding: finding.severity.rank)

    def what_was_read(self, rule_id: str, row: Row | None) -> str:
        """The digest for a dismissal of this rule on this row."""
        rule, found = self.rules[rule_id], []
        if rule.needs or rule.check_store:
            if row is None or not self._cache.has_finding(row.id, rule_id):
                self.run(only=[rule_id])
            self.catch_up()
            bands = (self._cache.findings_on(row.id if row else STORE, band) for band in list(Band)[:-1])
            found = self.findings.loaded(data for band in bands for data in band)
        flags = [each.flag for each in found if each.rule == rule_id and (each.row and each.row.id) == (row and row.id)]
        return self._checker.what_was_read(rule, row, flags)

    def asked(self, change: Ask, row: Row) -> Ask:
        """With what the question rests on. One about a pair of rows goes on the row that has the finding."""

        def found(row_id: int) -> list[Finding]:
            bands = (self._cache.findings_on(row_id, band) for band in list(Band)[:-1])
            return [each for band in bands for each in self.findings.loaded(band) if each.rule == change.rule]

        self.catch_up()
        if not found(row.id):
            self.run(only=[change.rule])
        if not (owners := [each.row for each in found(row.id) if each.row]):
            raise UdmError(f"{row.name} has no finding of rule {change.rule} to ask about.")
        own = row if row in owners else owners[0]
        flags = [each.flag for each in found(own.id) if each.row == own]
        reads = self._checker.what_was_read(self.rules[change.rule], own, flags, whole=True)
        return replace(change, row=own.id, reads=reads, heard=heard_until(self.context))

    def effect(self, rows: Sequence[RowChange], decisions: Sequence[DecisionChange] = ()) -> Effect:
        """The findings that the changes would clear and cause. Nothing is kept."""
        self.catch_up()
        with self._turn:
            return self._repaired(lambda: self._effect(rows, decisions))

    def _effect(self, rows: Sequence[RowChange], decisions: Sequence[DecisionChange]) -> Effect:
        context, checking, cache = self.context, self.context.checking, self._cache
        begun = self._queue.steps()
        steps = [
            step
            for step in self._steps
            if step not in (Step.LIST, Step.NAMES, Step.SURVEY, Step.LINKS) and self._queue.has_begun(step, begun)
        ]
        ready = [step for step in steps if self._is_ready(step)]
        steps = [step for step in steps if step in ready or (step in _SLOW_STEPS and not step.is_store_wide)]
        changed = {change.row.id for change in rows}.union(*(each.decision.rows for each in decisions))
        context.reread_decisions()
        decided = {**context.decisions.by_subject, **{each.decision.subject: each.after for each in decisions}}
        checked, new, old = {}, [], []
        try:
            with cache.trying():
                checking.changed = {change.row.id: change.after for change in rows}
                checking.decisions = Decisions({subject: each for subject, each in decided.items() if each})
                touched = cache.readers((ROW, row, row) for row in changed)
                for step in steps:
                    ids = changed.union(row for each, row in touched if each == step)
                    checked[step] = [STORE] if step.is_store_wide else sorted(ids)
                    results = self._checker.check(step, checked[step], Progress(), alone=step not in ready)
                    touched |= self._queue.put_entries(results)
                    new += self._open_findings(results)
        finally:
            checking.changed, checking.decisions = {}, None
        for step in steps:
            queued = cache.queued(step, checked[step]) if step in ready else set(checked[step])
            old += self.findings.loaded(cache.findings_from(step, set(checked[step]) - queued, Band.OPEN))
            if queued:
                old += self._open_findings(
                    self._checker.check(step, sorted(queued), Progress(), alone=step not in ready)
                )
        pending = [
            rule.id
            for step, work in self._steps.items()
            for rule in work.rules
            if step not in steps or (rule.needs and step not in ready) or (rule.mutual and cache.front(step, 1))
        ]
        caused = only_in(new, old)
        disputes = [each for each in new if each.disputes_row and each.row and each.row.id in changed]
        left = only_in(disputes, caused)
        return Effect(only_in(old, new), caused, [each for each in self.rules if each in pending], left)

    def _open_findings(self, results: Results) -> list[Finding]:
        return self.findings.loaded(data for *_, band, _, data in results.findings if data and band == Band.OPEN)

    def results(self, progress: Progress | None = None) -> list[RuleResult]:
        """Of a whole run."""

        def work() -> list[RuleResult]:
            while True:
                self.run(progress)
                # As one batch, so that findings of different rules share their rows.
                with self._cache.reading(), self.context.batch((STORE,), progress or Progress()):
                    states = self.findings.summarise().rules
                    # Another process may have purged the cache, or begun a step again.
                    if states and all(state.is_final for state in states.values()):
                        return [result(name, states[name]) for name in self.rules]

        def result(name: str, state: RuleState) -> RuleResult:
            found, dismissed, doubtful = (
                self.findings.loaded(self._cache.findings_of(name, b)) for b in list(Band)[:3]
            )
            return RuleResult(self.rules[name], state.status, found, dismissed, state.reason, doubtful)

        return self._repaired(work)
