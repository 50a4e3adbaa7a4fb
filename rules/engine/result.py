"""What a finished audit reports, and what a change would do to the findings."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from rules.base.finding import Finding
from rules.base.rule import Rule
from rules.engine.findings import Status


@dataclass(frozen=True, slots=True)
class RuleResult:
    rule: Rule
    status: Status
    findings: list[Finding]
    dismissed: list[Finding]
    # Why the rule was not checked, or not for every row.
    reason: str | None = None
    doubtful: list[Finding] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Effect:
    cleared: list[Finding] = field(default_factory=list)
    caused: list[Finding] = field(default_factory=list)
    # The ids of rules that could not say, because the audit has not reached them.
    pending: list[str] = field(default_factory=list)
    # Findings about the truth of a changed row that it neither clears nor causes, as they will read afterwards.
    left: list[Finding] = field(default_factory=list)


def only_in(these: Iterable[Finding], those: Iterable[Finding]) -> list[Finding]:
    """Findings are matched by rule and row, so that a reworded one is neither cleared nor caused."""
    places: dict[tuple[str, int | None], tuple[list[Finding], list[Finding]]] = defaultdict(lambda: ([], []))
    for side, findings in enumerate((these, those)):
        for finding in findings:
            places[finding.rule, finding.row.id if finding.row else None][side].append(finding)
    only = []
    for own, other in places.values():
        if len(own) > len(other):
            known = {(each.flag.field, each.flag.subject) for each in other}
            only += sorted(own, key=lambda each: (each.flag.field, each.flag.subject) in known)[: len(own) - len(other)]
    return sorted(only, key=lambda finding: finding.severity.rank)
