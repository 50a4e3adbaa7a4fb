"""Taking a batch of rows through one step. It writes nothing, so any process can do it."""

import math
import pickle
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from dataclasses import astuple
from typing import Any

from rules.base.context import TIME, Context, number_of
from rules.base.finding import Flag
from rules.base.index import Index, Step
from rules.base.rule import Rule
from rules.engine.findings import Band, place_of
from rules.engine.listed import columns_of
from rules.engine.registry import configured_rules
from rules.engine.steps import DUPLICATE_STEPS, steps_for
from rules.evidence.answers import answer_to
from store.base.errors import CancelledError
from store.base.jsontext import digest
from store.base.progress import Progress
from store.db.audit_cache import STORE, CacheWriteError, DamagedCacheError, Results, size_of
from store.model.decisions import Decision, subject
from store.model.rows import Row
from store.model.tables import Table

# One finding in the cache: a line for each row that shows it.
Lines = list[tuple[Any, ...]]
_NOT_THE_RULES_FAULT = (CancelledError, DamagedCacheError, CacheWriteError)


class Checker:
    def __init__(self, context: Context) -> None:
        self.context = context
        self.rules = configured_rules(context.settings)
        self.steps = steps_for(self.rules.values(), context.settings)
        truth_first = sorted(self.rules.values(), key=lambda rule: not rule.about_truth)
        self._places = {rule.id: place_of(rule.severity, order) for order, rule in enumerate(truth_first)}
        self._lens = context.settings.lens
        self._generation = None

    def uses_models(self, step: Step) -> bool:
        steps = (Step.EVIDENCE, Step.JUDGEMENT, *DUPLICATE_STEPS, Step.TURNS, Step.CONFLICTS, Step.LATER)
        return step in steps and self.context.settings.models != "none"

    def has_models(self, step: Step) -> bool:
        """`load_models` would not have to wait for a download."""
        models = self.context.models
        return not self.uses_models(step) or models.can_entail or (models.is_loaded and models.tier == "none")

    def load_models(self, step: Step, progress: Progress) -> None:
        if self.uses_models(step):
            self.context.models.load(progress, entailment=step not in DUPLICATE_STEPS)

    def models_stamp(self, step: Step) -> str | None:
        """Call `load_models` first."""
        if not self.uses_models(step):
            return None
        models = self.context.models
        is_embedding_only = step in DUPLICATE_STEPS and models.tier != "full"
        return models.signature.partition("entailment")[0] if is_embedding_only else models.signature

    def mark_of(self, row: Row) -> int:
        """Stands for all that the audit reads of a row, for when the store cannot say what has changed."""
        decided = sorted(map(repr, map(astuple, self.context.decisions.by_row.get(row.id, ()))))
        labels = sorted(row.labels.items())
        return number_of.__wrapped__((row.digest, row.table.value, row.origin, labels, row.assigned_scope, *decided))

    def check(self, step: Step, ids: Sequence[int], progress: Progress, *, alone: bool = False) -> Results:
        """With `alone`, only the rules that need no index."""
        context, cache = self.context, self.context.audit_cache
        self.load_models(step, progress)
        if self._generation != (generation := cache.fact("generation")):
            self._generation, context.zone = generation, cache.fact("zone") or context.zone
            context.reread_decisions()
        begun = cache.fact("steps", {}).get(step)
        work, unavailable = self.steps[step], begun.unavailable if begun else ()
        rules = [rule for rule in work.rules if rule.id not in unavailable and not (alone and rule.needs)]
        results = Results(step, ids, [], [], [], [], [] if step is Step.LIST else None)
        # A survey is long, and the journal would grow for as long as it read.
        with nullcontext() if step.is_store_wide else cache.reading(), context.batch(ids, progress):
            rows = {STORE: None} if step.is_store_wide else context.rows.many(ids)
            self._check_rows(rows, rules, [] if alone else work.indexes, results)
        return results

    def _check_rows(self, rows: dict[int, Any], rules: list[Rule], indexes: list[Index], results: Results) -> None:
        context, checking, clock = self.context, self.context.checking, self.context.clock
        for rule in rules:
            if rule.prepare:
                rule.prepare([row for row in rows.values() if rule.applies_to(row)], context)
        for index in indexes:
            if index.prepare:
                index.prepare(list(rows.values()), context)
        by_table = {table: [rule for rule in rules if table in rule.tables] for table in Table}
        for row_id, row in rows.items():
            if checking.progress.cancelled:
                raise CancelledError
            reads = checking.reads = set()
            clock.start_watching()
            found = [
                *self._index(indexes, row_id, row, results),
                *self._judge(by_table[row.table] if row else rules, row),
            ]
            if found:
                results.findings.extend((row_id, n, *line) for n, lines in enumerate(found) for line in lines)
            self._finish(row_id, row, reads, results)

    def _index(self, indexes: list[Index], row_id: int, row: Row | None, results: Results) -> Iterator[Lines]:
        for index in indexes:
            try:
                results.entries.extend(self._entries(index, row_id, row))
            except _NOT_THE_RULES_FAULT:
                raise
            except Exception as error:
                if row is None:
                    raise
                yield from (self._failure(rule, row, error) for rule in self.rules.values() if _rests_on(rule, index))

    def _judge(self, rules: list[Rule], row: Row | None) -> Iterator[Lines]:
        for rule in rules:
            try:
                if flags := self._flags(rule, row):
                    yield from self._findings(rule, row, flags)
            except _NOT_THE_RULES_FAULT:
                raise
            except Exception as error:
                yield self._failure(rule, row, error)

    def _finish(self, row_id: int, row: Row, reads: set[tuple[int, float, float]], results: Results) -> None:
        context = self.context
        if results.step == Step.ROWS:
            results.marks.append((row_id, self.mark_of(row)))
        if results.listed is not None and self._lens.sees(row.scope):
            results.listed.append(columns_of(row, context))
        if row_id == STORE:
            # It is checked again after every change anyway.
            reads.clear()
        if context.clock.answers_hold_until < math.inf and context.settings.now is None:
            reads.add((TIME, context.clock.answers_hold_until, math.inf))
        results.reads.extend((row_id, key, size_of(low, high), low, high) for key, low, high in reads)

    def _entries(self, index: Index, row_id: int, row: Row | None) -> list[tuple[Any, ...]]:
        entries = []
        for n, (key, data, at, end) in enumerate(index.keys_of(row, self.context)):
            at = row_id if at is None else at
            end = at if end is None else end
            kept = pickle.dumps(key) if index.counted else None if data is None else pickle.dumps(data)
            entries.append((row_id, index.name, n, index.number(key), size_of(at, end), at, end, kept))
        return entries

    def _flags(self, rule: Rule, row: Row | None) -> tuple[Flag, ...]:
        if row is None:
            return tuple(rule.check_store(self.context)) if rule.check_store and not self._lens.restricted else ()
        return tuple(rule.check_row(row, self.context)) if rule.check_row and rule.applies_to(row) else ()

    def _failure(self, rule: Rule, row: Row | None, error: Exception) -> Lines:
        """A rule that broke down must never read as passed."""
        what = "the store" if row is None else row.name if self._lens.sees(row.scope) else "a row outside the scope"
        reason = pickle.dumps(f"it could not judge {what}: {error!r}")
        return [(row.id if row else STORE, True, rule.id, 0, Band.FAILURE.value, 0, reason)]

    def _findings(self, rule: Rule, checked: Row | None, flags: Sequence[Flag]) -> Iterator[Lines]:
        """With their dismissal, and without those that would reveal a row out of scope."""
        context, by_row = self.context, defaultdict(list)
        for flag in flags:
            by_row[flag.row].append(flag)
        for other, own_flags in by_row.items():
            row = checked if other is None else context.rows[other]
            row_id = row.id if row else STORE
            dismissal = context.decisions.by_subject.get(subject("dismiss", (row.id,) if row else (), rule.id))
            if dismissal and not self._holds(dismissal, rule, row, own_flags):
                dismissal = None
            for flag in own_flags:
                related = context.rows.many(flag.related)
                if self._lens.restricted and not all(self._lens.sees(r.scope) for r in (row, *related.values()) if r):
                    continue
                band = Band.DISMISSED if dismissal else Band.DOUBTFUL if flag.certainty == "doubtful" else Band.OPEN
                about = rule.id, self._places[rule.id], band.value, flag.due or 0
                data = pickle.dumps((rule.id, rule.severity, row_id, flag, flag.fix or rule.fix, dismissal))
                also = related.keys() - {row_id} if rule.mutual else ()
                yield [(row_id, True, *about, data), *((each, False, *about, None) for each in also)]

    def _holds(self, decision: Decision, rule: Rule, row: Row | None, flags: Sequence[Flag]) -> bool:
        is_question = decision.kind == "ask"
        if decision.digests[:1] != (self.what_was_read(rule, row, flags, whole=is_question),):
            return False
        related = self.context.rows.many(other for flag in flags for other in flag.related).values()
        return not (is_question and row and answer_to(decision, [row, *related], self.context))

    def what_was_read(self, rule: Rule, row: Row | None, flags: Sequence[Flag], *, whole: bool = False) -> str:
        """The digest on which a dismissal rests. A question rests on the `whole` of its rows, evidence included."""
        if row is None:
            return digest(sorted(flag.message for flag in flags))
        related = self.context.rows.many(other for flag in flags for other in flag.related)
        if whole:
            return digest(sorted({each.digest for each in (row, *related.values())}))
        others = {other.content_digest for other in related.values()}
        return digest([row.table, [row.values.get(column) for column in rule.reads], sorted(others)])


def _rests_on(reader: Rule | Index, index: Index) -> bool:
    return any(each is index or _rests_on(each, index) for each in reader.needs)
