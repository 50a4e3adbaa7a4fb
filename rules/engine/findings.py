"""Reading the findings, and where each rule stands, from the cache. It loads no rule and no model."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, field
from enum import IntEnum
from itertools import chain, islice
from typing import Any, Literal, NamedTuple, TypeVar

from rules.base.context import Context
from rules.base.finding import Finding, Severity
from rules.base.index import Key, Step, index
from rules.base.row_kinds import RowKind
from rules.base.rule import Description
from store.base.wording import counted
from store.db.audit_cache import BACKLOG, STORE, DamagedCacheError
from store.model.rows import Row
from store.model.tables import Table

T = TypeVar("T")
# "pending" is a rule that is still being worked out; a finished audit has none.
Status = Literal["passed", "failed", "not_checked", "pending"]
_RULES_PER_SEVERITY = 1000


class Band(IntEnum):
    OPEN = 0
    DISMISSED = 1
    DOUBTFUL = 2
    # Why a rule could not judge a row.
    FAILURE = 3


def band_of(*, dismissed: bool, doubtful: bool) -> Band:
    return Band.DISMISSED if dismissed else Band.DOUBTFUL if doubtful else Band.OPEN


def place_of(severity: Severity, order: int = _RULES_PER_SEVERITY) -> int:
    """Sorts rules worst first. Without `order`, it lies after all rules of that severity."""
    return severity.rank * _RULES_PER_SEVERITY + order


class Begun(NamedTuple):
    """A step for which every row has been queued."""

    # All that its results rest on, besides rows. None once they no longer hold.
    stamp: str | None
    # By rule, why it cannot run.
    unavailable: dict[str, str]
    after: Collection[Step]
    # By rule, what it leaves unchecked.
    partly: dict[str, str]


class Planned(NamedTuple):
    """What the cache knows of a rule."""

    rule: Description
    step: Step


@dataclass(frozen=True, slots=True)
class RuleState:
    rule: Description
    is_store_wide: bool
    status: Status
    # Why it was not checked, or not for every row.
    reason: str | None
    open: int
    dismissed: int
    doubtful: int
    # False until it has seen every row once.
    is_final: bool


@dataclass(frozen=True, slots=True)
class Summary:
    # Differs after every change, so that a view can tell whether it is out of date.
    revision: int = 0
    # Every finding is fresh.
    is_complete: bool = False
    # What the audit is doing, and how far it is.
    label: str = "Starting the audit"
    done: int = 0
    total: int = 0
    models: str = "none"
    rules: dict[str, RuleState] = field(default_factory=dict)


@index(counted=True)
def origins(row: Row, context: Context) -> Iterator[Key]:
    kinds = tuple(kind.name for kind in RowKind if kind.includes(row))
    yield Key((row.table.value, kinds, context.settings.lens.sees(row.scope)))


class Findings:
    """Safe to use from any thread. A damaged cache reads as an empty one, which the audit then fills again."""

    def __init__(self, context: Context) -> None:
        self._context = context

    def read(self, work: Callable[[], T], otherwise: T) -> T:
        try:
            with self._context.audit_cache.reading():
                return work()
        except DamagedCacheError:
            return otherwise

    def of_row(self, row_id: int, *, dismissed: bool = False, doubtful: bool = False) -> list[Finding]:
        """Worst first. It includes a pair or group that is reported on another of its rows."""
        band = band_of(dismissed=dismissed, doubtful=doubtful)
        return self.read(lambda: self.loaded(self._context.audit_cache.findings_on(row_id, band)), [])

    def of_rows(self, row_ids: Iterable[int]) -> dict[int, list[Finding]]:
        """The open findings of those that have any, as `of_row` gives them, in one reading of the store."""

        def work() -> dict[int, list[Finding]]:
            cache = self._context.audit_cache
            kept = {row_id: cache.findings_on(row_id, Band.OPEN) for row_id in cache.worst(row_ids)}
            found = self._each_loaded(chain.from_iterable(kept.values()))
            return {row_id: list(filter(None, islice(found, len(own)))) for row_id, own in kept.items()}

        return self.read(work, {})

    def of_rule(self, rule_id: str, *, dismissed: bool = False, doubtful: bool = False) -> list[Finding]:
        """In the order of the rows, or of the times at which they fall due."""
        band = band_of(dismissed=dismissed, doubtful=doubtful)
        return self.read(lambda: self.loaded(self._context.audit_cache.findings_of(rule_id, band)), [])

    def worst(self, row_ids: Iterable[int]) -> dict[int, Severity]:
        """Of the rows that have an open finding."""
        places = self.read(lambda: self._context.audit_cache.worst(row_ids), dict[int, int]())
        return {row_id: list(Severity)[place // _RULES_PER_SEVERITY] for row_id, place in places.items()}

    def summary(self) -> Summary:
        return self.read(self.summarise, Summary())

    def rows_in_scope(self) -> Counter[Table]:
        """Of those that have been checked."""
        counts = Counter[Table]()
        for (table, _, is_seen), count in self.read(lambda: origins.totals(self._context), dict[Any, int]()).items():
            counts[Table(table)] += count * is_seen
        return counts

    def rows_of_kind(self, kind: RowKind) -> int:
        """In scope, of those that have been checked."""
        totals = self.read(lambda: origins.totals(self._context), dict[Any, int]())
        return sum(count for (_, kinds, is_seen), count in totals.items() if is_seen and kind.name in kinds)

    def loaded(self, kept: Iterable[bytes]) -> list[Finding]:
        return list(filter(None, self._each_loaded(kept)))

    def _each_loaded(self, kept: Iterable[bytes]) -> Iterator[Finding | None]:
        """None for a finding whose row has gone."""
        context = self._context
        found = [context.loads(data, context.audit_cache.loads) for data in kept]
        rows = context.rows.many({each for _, _, row_id, flag, _, _ in found for each in (row_id, *flag.related)})
        for rule, severity, own, flag, *rest in found:
            related = tuple(rows[each] for each in flag.related if each in rows)
            yield Finding(rule, severity, rows.get(own), related, flag, *rest) if own == STORE or own in rows else None

    def summarise(self) -> Summary:
        context, cache = self._context, self._context.audit_cache
        planned: list[Planned] = cache.fact("rules", [])
        steps: dict[Step, Begun] = cache.fact("steps", {})
        ranks = {step: cache.ranks(step) for step, begun in steps.items() if begun.stamp}
        seen_all = {step for step in ranks if BACKLOG not in ranks[step]}
        final = {step for step in seen_all if seen_all.issuperset(steps[step].after)}
        counts, kinds, rules = cache.counts(), origins.totals(context), {}
        for each in planned:
            name, begun = each.rule.id, steps.get(each.step)
            reason = begun.unavailable.get(name) if begun else None
            reason = "disabled in the settings" if name in context.settings.rules.disabled else reason
            status: Status = "not_checked" if reason else "pending"
            if not reason and each.step in final:
                status, reason = self._status(each, counts[name, Band.OPEN], counts[name, Band.FAILURE], kinds)
                reasons = (reason, None if status == "not_checked" else steps[each.step].partly.get(name))
                reason = "; ".join(filter(None, reasons)) or None
            found, dismissed, doubtful = (counts[name, band] for band in (Band.OPEN, Band.DISMISSED, Band.DOUBTFUL))
            is_wide, is_final = each.step.is_store_wide, status != "pending"
            rules[name] = RuleState(each.rule, is_wide, status, reason, found, dismissed, doubtful, is_final)
        is_complete = (
            bool(rules)
            and all(state.is_final for state in rules.values())
            and not any(waiting for step, waiting in ranks.items() if step is not Step.LINKS)
            and cache.fact("mark") == context.store.mark()
        )
        label, done, total = cache.fact("loading") or cache.fact("progress", (Summary().label, 0, 0))
        return Summary(cache.fact("revision", 0), is_complete, label, done, total, cache.fact("models", "none"), rules)

    def _status(self, planned: Planned, found: int, failures: int, kinds: dict[Any, int]) -> tuple[Status, str | None]:
        context, cache = self._context, self._context.audit_cache
        if planned.step.is_store_wide and context.settings.lens.restricted:
            return "not_checked", "it reads the whole store, and a scope is set"
        is_checked, reason = _passed_over(planned.rule, kinds)
        if failures:
            is_checked, reason = False, cache.loads(cache.findings_of(planned.rule.id, Band.FAILURE, 1)[0])
        return "failed" if found else "passed" if is_checked else "not_checked", reason


def _passed_over(rule: Description, totals: dict[Any, int]) -> tuple[bool, str | None]:
    """Whether any row was the rule's to judge, and which were not. `totals` are those of `origins`."""
    seen = [(table, kinds, count) for (table, kinds, is_seen), count in totals.items() if is_seen]
    unfit = [*rule.not_for, *[RowKind.OTHER_LANGUAGE] * rule.reads_meaning]
    rows = Counter[RowKind | None]()
    for table, kinds, count in seen:
        if table in rule.tables:
            rows[next((kind for kind in unfit if kind.name in kinds), None)] += count
    is_all_foreign = seen and all(RowKind.OTHER_TOOL.name in kinds for _, kinds, _ in seen)
    if is_all_foreign and (not rows or rule.across_tables):
        return False, "another tool's memory has no schedule or history table"
    if not (parts := [f"{counted(rows[kind], 'row')} {kind}" for kind in unfit if rows[kind]]):
        return True, None
    return bool(rows[None]), f"not checked for {', nor for '.join(parts)}"
