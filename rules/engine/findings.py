"""The current findings, by rule and by row, with counts that cost nothing to read."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass

from rules.base.finding import Finding, Severity
from rules.base.rule import Description
from rules.engine.result import Status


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
    # False while its counts may still grow.
    is_final: bool


@dataclass(frozen=True, slots=True)
class Summary:
    revision: int
    is_complete: bool
    # What the audit is doing, and how far it is.
    label: str
    done: int
    total: int
    models: str
    rules: dict[str, RuleState]


class Findings:
    """The audit writes under its lock. Readers on other threads take no lock, so each read copies in one step."""

    def __init__(self, mutual: Collection[str], summary: Callable[[], Summary]) -> None:
        self.summary = summary
        self._mutual = mutual
        self._by_rule: defaultdict[str, dict[int | None, Sequence[Finding]]] = defaultdict(dict)
        # For each row, the rules and owning rows of the findings shown on it.
        self._shown_on: dict[int, set[tuple[str, int | None]]] = {}
        self.open_counts: Counter[str] = Counter()
        self.dismissed_counts: Counter[str] = Counter()
        # Rises with every change, so that a view can tell whether it is out of date.
        self.revision = 0

    def get(self, rule_id: str, row_id: int | None) -> Sequence[Finding]:
        return self._by_rule[rule_id].get(row_id, ())

    def owners(self, rule_id: str) -> Collection[int | None]:
        """The rows on which a rule's findings are reported. A live view: read it under the audit's lock."""
        return self._by_rule[rule_id].keys()

    def put(self, rule_id: str, row_id: int | None, findings: Sequence[Finding]) -> None:
        old = self.get(rule_id, row_id)
        if not (old or findings):
            return
        for finding in old:
            self._counts(finding)[rule_id] -= 1
            for shown in self._rows_showing(finding):
                self._shown_on[shown].discard((rule_id, row_id))
        for finding in findings:
            self._counts(finding)[rule_id] += 1
            for shown in self._rows_showing(finding):
                self._shown_on.setdefault(shown, set()).add((rule_id, row_id))
        if findings:
            self._by_rule[rule_id][row_id] = findings
        else:
            del self._by_rule[rule_id][row_id]
        self.revision += 1

    def of_rule(self, rule_id: str, *, dismissed: bool = False) -> list[Finding]:
        """In the order of the rows, or of the times at which they fall due."""
        groups = self._by_rule[rule_id].copy()
        found = (finding for row_id in sorted(groups, key=lambda each: each or 0) for finding in groups[row_id])
        return sorted(
            (each for each in found if bool(each.dismissal) == dismissed), key=lambda each: each.flag.due or 0
        )

    def of_row(self, row_id: int, *, dismissed: bool = False) -> list[Finding]:
        """Worst first. It includes a pair or group that is reported on another of its rows."""
        found = [
            finding
            for rule_id, owner in sorted(self._shown_on.get(row_id, set()).copy())
            for finding in self.get(rule_id, owner)
            if bool(finding.dismissal) == dismissed and (owner == row_id or row_id in self._rows_showing(finding))
        ]
        return sorted(found, key=lambda finding: finding.severity.rank)

    def worst(self, row_ids: Iterable[int]) -> dict[int, Severity]:
        return {row_id: found[0].severity for row_id in row_ids if (found := self.of_row(row_id))}

    def row_ids(self, rule_id: str, *, dismissed: bool = False) -> set[int]:
        """The rows on which a rule's findings are shown."""
        groups = self._by_rule[rule_id].copy()
        if rule_id not in self._mutual and not (dismissed or self.dismissed_counts[rule_id]):
            groups.pop(None, None)
            return set(groups)  # type: ignore[arg-type]
        found = (finding for group in groups.values() for finding in group if bool(finding.dismissal) == dismissed)
        return {row_id for finding in found for row_id in self._rows_showing(finding)}

    def _counts(self, finding: Finding) -> Counter[str]:
        return self.dismissed_counts if finding.dismissal else self.open_counts

    def _rows_showing(self, finding: Finding) -> list[int]:
        if finding.row is None:
            return []
        return [finding.row.id, *(row.id for row in finding.related if finding.rule in self._mutual)]
