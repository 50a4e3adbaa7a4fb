"""What waits to be checked: taking in the store's changes, beginning a step, and saving what a batch found."""

import math
import secrets
import time
from collections.abc import Collection, Iterator
from dataclasses import fields
from datetime import tzinfo
from itertools import islice

from rules.base.context import ANY_LOG, ROW, TIME, Context, log_key
from rules.base.index import Step
from rules.base.rule import Description
from rules.engine.checker import Checker
from rules.engine.findings import Band, Begun, Planned
from rules.engine.steps import step_of
from store.base.jsontext import digest
from store.base.progress import Progress
from store.conversations import imported
from store.db.audit_cache import BACKLOG, CHANGED, NEIGHBOUR, STORE, Results

# The duplicate search rests on a survey of the whole store, such as how rare each word is. It is made again when
# this share of the rows has changed, and in a small store whenever it is opened after any change.
_SURVEY_SHARE, _FEWEST_FOR_A_SURVEY, _SMALL_STORE = 0.05, 20, 2000
_ROWS_PER_COMPARISON = 5000
_READING_LOGS = (Step.EVIDENCE, Step.RECENCY, Step.TURNS, Step.LATER)
FOLLOWING = "Looking for changes"


class Queue:
    """All its state is in the cache, so that other processes share it and the next run resumes from it."""

    def __init__(self, checker: Checker) -> None:
        self._checker, self._context, self._cache = checker, checker.context, checker.context.audit_cache
        self._counted = {index.name for work in checker.steps.values() for index in work.indexes if index.counted}
        # Logs, models and the zone are looked at once by each process, since two may see them differently.
        self._confirmed: set[Step] = set()
        self._time_seen = -math.inf
        self._turns_seen = imported.revision(self._context.store)

    def steps(self) -> dict[Step, Begun]:
        steps: dict[Step, Begun] = self._cache.fact("steps", {})
        return steps

    def generation(self, step: Step) -> object:
        """Changes when results in hand may be out of date. A survey is never exact, so it outlives changes to rows."""
        return self._cache.fact("beginning" if step is Step.SURVEY else "generation")

    def _moved_on(self, **facts: object) -> None:
        self._cache.note(generation=secrets.token_hex(8), revision=time.time_ns(), **facts)

    def follow(self, progress: Progress) -> None:
        """Queue the rows that have changed, those that read them, and those for which time has run out."""
        cache, store = self._cache, self._context.store
        cache.reopen_if_gone()
        self._follow_new_turns()
        while (mark := cache.fact("mark")) is None or mark != store.mark():
            if mark is None:
                new_mark, changed, present = store.mark(), set[int](), store.memory.ids()
            else:
                told, new_mark = store.changed_since(mark)
                changed = set(self._differing(progress)) if told is None else told
                present = list(store.memory.get_many(changed))
            with cache.writing():
                if cache.fact("mark") == mark:
                    cache.drop_rows(changed.difference(present))
                    cache.add_rows(present)
                    self._queue_changed(changed)
                    self._moved_on(mark=new_mark, **({} if mark else {"rules": list(self._planned())}))
                    break
        if time.monotonic() > self._time_seen + 1:
            self._time_seen = time.monotonic()
            self._follow_the_logs()
            if self._context.settings.now is None:
                self._follow_the_clock()

    def _follow_new_turns(self) -> None:
        """An assistant writes to its logs all the time, so a large store follows only imports, and looks at the
        folder when it is next opened."""
        context, seen = self._context, self._turns_seen
        self._turns_seen = imported.revision(context.store)
        is_watched = Step.LATER in self._confirmed and self._cache.highest_id() <= _SMALL_STORE
        if seen != self._turns_seen or (is_watched and context.kept(_logs) != context.logs.signature(afresh=False)):
            context.forget()
            self._confirmed.difference_update(_READING_LOGS)

    def _differing(self, progress: Progress) -> Iterator[int]:
        self._context.reread_decisions()
        memory, after, done = self._context.store.memory, 0, 0
        rows, total = memory.stream(), memory.count()
        while part := list(islice(rows, _ROWS_PER_COMPARISON)):
            progress.step(FOLLOWING, done, total)
            marks = self._cache.marks(after, part[-1].id)
            yield from (row.id for row in part if marks.pop(row.id, None) != self._checker.mark_of(row))
            yield from marks
            after, done = part[-1].id, done + len(part)
        yield from self._cache.marks(after, math.inf)

    def _queue_changed(self, changed: Collection[int]) -> None:
        cache, steps = self._cache, self.steps()
        for step in steps:
            rows = () if step in (Step.NAMES, Step.SURVEY) else [STORE] if step.is_store_wide else changed
            cache.enqueue(((step, row) for row in rows), CHANGED)
        cache.enqueue(cache.readers((ROW, row, row) for row in changed), NEIGHBOUR)
        since_survey = cache.fact("changed", 0) + len(changed)
        cache.note(changed=since_survey)
        if since_survey > _FEWEST_FOR_A_SURVEY and since_survey > _SURVEY_SHARE * cache.highest_id():
            self._void(Step.NAMES, steps)
        if len(changed) > max(_FEWEST_FOR_A_SURVEY, _SURVEY_SHARE * cache.highest_id()):
            # An import may bring another zone and other logs.
            self._context.forget()
            self._confirmed.clear()

    def _follow_conversations(self) -> None:
        """Queue the rows that read a conversation which has since come, gone or changed."""
        cache, signature = self._cache, self._context.kept(_logs)
        if cache.fact("logs") == signature:
            return
        versions = self._context.logs.versions()
        with cache.writing():
            if changed := versions.items() ^ cache.fact("conversations", versions).items():
                keys = {ANY_LOG, *(log_key(name) for name, _ in changed)}
                cache.enqueue(cache.readers((key, 0, 0) for key in keys), BACKLOG)
                cache.enqueue([(Step.RECENCY, STORE)], BACKLOG)
                self._moved_on()
            cache.note(logs=signature, conversations=versions)

    def _follow_the_logs(self) -> None:
        """A newer turn may answer a parked question, whatever its rule reads."""
        cache, context = self._cache, self._context
        asked = {row for each in context.store.memory.decisions.values() if each.kind == "ask" for row in each.rows}
        if asked and cache.fact("heard") != (logs := context.logs.signature(afresh=False)):
            with cache.writing():
                self._queue_changed(context.store.memory.get_many(asked))
                self._moved_on(heard=logs)

    def _follow_the_clock(self) -> None:
        cache, now = self._cache, self._context.clock.now().timestamp()
        has_gone_back = now < cache.fact("time", now) - 60
        if due := cache.readers([(TIME, now, math.inf if has_gone_back else now)]):
            with cache.writing():
                cache.enqueue(due, NEIGHBOUR)
                cache.note(time=now)

    def _planned(self) -> Iterator[Planned]:
        for rule in self._checker.rules.values():
            description = Description(**{each.name: getattr(rule, each.name) for each in fields(Description)})
            yield Planned(description, step_of(rule, self._context.settings))

    def _void(self, step: Step, steps: dict[Step, Begun]) -> None:
        """This step and those that read it must begin again."""
        void = {each: begun._replace(stamp=None) for each, begun in steps.items() if step in (each, *begun.after)}
        steps.update(void)
        self._cache.note(steps=steps, beginning=secrets.token_hex(8))

    def has_begun(self, step: Step, steps: dict[Step, Begun]) -> bool:
        return step in self._confirmed and step in steps and steps[step].stamp is not None

    def begin(self, step: Step) -> None:
        """Queue every row, unless the cache has this step under the same conditions. Load its models first."""
        if self.has_begun(step, self.steps()):
            return
        context, cache, work = self._context, self._cache, self._checker.steps[step]
        reasons = {rule.id: rule.unavailable(context) for rule in work.rules if rule.unavailable}
        unavailable = {rule_id: reason for rule_id, reason in reasons.items() if reason}
        zone = context.kept(_zone)
        folder = None
        if step in _READING_LOGS:
            folder = context.logs.folder
            self._follow_conversations()
        stamp = digest([str(zone), str(folder), self._checker.models_stamp(step), unavailable])
        with cache.writing():
            steps = self.steps()
            is_stale = step is Step.NAMES and cache.fact("changed") and cache.highest_id() <= _SMALL_STORE
            if step not in steps or steps[step].stamp != stamp or is_stale:
                if step in steps:
                    self._void(step, steps)
                partly = {each.id: each.without_models for each in work.rules if each.without_models}
                steps[step] = Begun(stamp, unavailable, work.after, {} if context.models.can_judge_support else partly)
                cache.enqueue([(step, STORE)], BACKLOG) if step.is_store_wide else cache.enqueue_all(step)
                self._moved_on(steps=steps, zone=zone, **({"changed": 0} if step is Step.NAMES else {}))
            # A failure may have been the machine's, so it gets another try.
            cache.enqueue([each for each in cache.checks_with(Band.FAILURE) if each[0] == step], NEIGHBOUR)
            if self._checker.uses_models(step):
                cache.note(models=context.models.tier)
        self._confirmed.add(step)

    def put_entries(self, results: Results) -> set[tuple[int, int]]:
        """Returns the steps and rows that must be checked again for it."""
        changed, readers = self._cache.put_entries(results, self._counted)
        begun = (each for each in self.steps().items() if each[1].stamp and not each[0].is_store_wide)
        later = [step for step, about in begun if results.step in about.after]
        changed.discard(STORE)
        return readers | {(step, row) for step in later for row in changed - self._cache.queued(step, changed)}

    def save(self, results: Results, generation: object, **facts: object) -> None:
        cache, step = self._cache, Step(results.step)
        with cache.writing():
            if generation == self.generation(step) and cache.queued(step, results.ids):
                cache.enqueue(self.put_entries(results), NEIGHBOUR)
                cache.put_reads(results)
                cache.put_findings(results)
                cache.dequeue(step, results.ids)
                if step is Step.ROWS and not cache.front(step, 1):
                    cache.index_entries()
                cache.note(revision=time.time_ns(), time=self._context.clock.now().timestamp(), **facts)

    def show(self, results: Results, generation: object) -> None:
        """Findings for the time being. The rows stay in the queue."""
        cache = self._cache
        with cache.writing():
            if generation == self.generation(Step(results.step)):
                cache.put_findings(results)
                cache.note(revision=time.time_ns())


def _zone(context: Context) -> tzinfo:
    return context.zone


def _logs(context: Context) -> str:
    return context.logs.signature()
