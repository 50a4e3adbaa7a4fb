"""A finished audit, ready to be written in any format."""

from collections import Counter
from dataclasses import dataclass
from typing import Any, Self

from rules.audit.result import RuleResult
from rules.finding import Severity
from rules.workspace import Workspace
from store.tables import Table


@dataclass(frozen=True)
class Report:
    store_name: str
    benchmark: str
    models: str
    rows: dict[str, int]
    withheld: int
    results: list[RuleResult]

    @classmethod
    def of(cls, workspace: Workspace) -> Self:
        counts = Counter(row.table for row in workspace.rows())
        return cls(
            workspace.store.path.name,
            workspace.settings.benchmark,
            workspace.context.models.tier,
            {table.value: counts[table] for table in Table},
            workspace.withheld(),
            workspace.audit.results(),
        )

    def fails(self, at: Severity) -> bool:
        return any(result.findings for result in self.results if result.rule.severity.rank <= at.rank)

    def to_json(self) -> dict[str, Any]:
        return {
            "schema": 1,
            "benchmark": self.benchmark,
            "models": self.models,
            "rows": self.rows,
            "withheld": self.withheld,
            "rules": [
                {
                    "id": result.rule.id,
                    "title": result.rule.title,
                    "severity": result.rule.severity.value,
                    "extension": result.rule.source == "extension",
                    "status": result.status,
                    **({"reason": result.reason} if result.reason else {}),
                    "findings": [finding.to_json() for finding in result.findings],
                    "dismissed": [finding.to_json() for finding in result.dismissed],
                }
                for result in self.results
            ],
        }
