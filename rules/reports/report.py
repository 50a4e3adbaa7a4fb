"""A finished audit, ready to be written in any format."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from rules.base.finding import Finding, Severity
from rules.engine.result import RuleResult
from rules.workspace import Workspace
from store.model.lens import Lens
from store.model.tables import Table


@dataclass(frozen=True)
class Report:
    # Relative to the working folder, so that a code host can place it; elsewhere, its name alone.
    store_path: str
    lens: Lens
    benchmark: str
    models: str
    rows: dict[str, int]
    withheld: int
    results: list[RuleResult]
    # The fingerprints of an earlier audit. Its findings are still reported, and no longer fail the run.
    baseline: frozenset[str] | None = None

    @classmethod
    def of(cls, workspace: Workspace, baseline: frozenset[str] | None = None) -> Self:
        path = workspace.store.path.resolve()
        results, counts = workspace.audit.results(), workspace.findings.rows_in_scope()
        return cls(
            (path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else Path(path.name)).as_posix(),
            workspace.lens,
            workspace.settings.benchmark,
            workspace.context.models.tier,
            {table.value: counts[table] for table in Table},
            workspace.store.memory.count() - counts.total() if workspace.lens.restricted else 0,
            results,
            baseline,
        )

    @property
    def store_name(self) -> str:
        return self.store_path.rpartition("/")[2]

    @property
    def failed(self) -> list[RuleResult]:
        """The worst first."""
        return sorted((each for each in self.results if each.findings), key=lambda each: each.rule.severity.rank)

    def is_known(self, finding: Finding) -> bool:
        return self.baseline is not None and finding.fingerprint in self.baseline

    @property
    def new_findings(self) -> list[Finding]:
        return [finding for result in self.results for finding in result.findings if not self.is_known(finding)]

    def fails(self, at: Severity) -> bool:
        return any(finding.severity.rank <= at.rank for finding in self.new_findings)

    def _finding_json(self, finding: Finding) -> dict[str, Any]:
        return finding.to_json() | ({} if self.baseline is None else {"new": not self.is_known(finding)})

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
                    "extension": not result.rule.is_benchmark,
                    **({"house": True} if result.rule.source == "house" else {}),
                    "status": result.status,
                    **({"reason": result.reason} if result.reason else {}),
                    "findings": [self._finding_json(finding) for finding in result.findings],
                    "dismissed": [finding.to_json() for finding in result.dismissed],
                    **({"doubtful": [finding.to_json() for finding in result.doubtful]} if result.doubtful else {}),
                }
                for result in self.results
            ],
        }
