"""Where a rule stands, and what a change would do to the findings."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from rules.base.finding import Finding
from rules.base.rule import Rule

# "pending" is a rule that is still being worked out; a finished audit has none.
Status = Literal["passed", "failed", "not_checked", "pending"]
# A rule, and a row or None for the whole store.
Place = tuple[str, int | None]


@dataclass(frozen=True, slots=True)
class RuleResult:
    rule: Rule
    status: Status
    findings: list[Finding]
    dismissed: list[Finding]
    # Why the rule was not checked, or not for every row.
    reason: str | None = None


@dataclass(frozen=True, slots=True)
class Effect:
    cleared: list[Finding] = field(default_factory=list)
    caused: list[Finding] = field(default_factory=list)
    # The ids of rules that could not say, because the audit has not reached them.
    pending: list[str] = field(default_factory=list)


def only_in(these: Mapping[Place, Sequence[Finding]], those: Mapping[Place, Sequence[Finding]]) -> list[Finding]:
    """Open findings are matched by rule and row, so that a reworded one is neither cleared nor caused."""
    only = []
    for place, findings in these.items():
        own, other = ([each for each in group if not each.dismissal] for group in (findings, those[place]))
        if len(own) > len(other):
            known = {(each.flag.field, each.flag.subject) for each in other}
            only += sorted(own, key=lambda each: (each.flag.field, each.flag.subject) in known)[: len(own) - len(other)]
    return sorted(only, key=lambda finding: finding.severity.rank)
