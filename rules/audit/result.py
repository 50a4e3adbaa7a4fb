"""Where a rule stands, and what a change would do to the findings."""

from dataclasses import dataclass, field
from typing import Literal

from rules.finding import Finding
from rules.rule import Rule

# "pending" is a rule that is still being worked out; a finished audit has none.
Status = Literal["passed", "failed", "not_checked", "pending"]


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
