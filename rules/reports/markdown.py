"""The audit as Markdown, grouped by rule."""

from collections.abc import Iterator

from rules.base.finding import Finding
from rules.engine.result import RuleResult
from rules.reports.inert import inert
from rules.reports.report import Report
from rules.reports.text import summary
from store.base.wording import counted


def markdown_lines(report: Report) -> Iterator[str]:
    def text(stored: str) -> str:
        return inert(report.lens.text(stored))

    rows = ", ".join(f"{count:,} {table}" for table, count in report.rows.items())
    yield from (f"# Audit of {text(report.store_name)}", "", summary(report), "")
    yield f"Rows: {rows}. Benchmark {report.benchmark}; models: {report.models}."
    if report.withheld:
        yield f"{counted(report.withheld, 'row')} outside the scope withheld."
    for result in report.failed:
        yield from ("", _heading(result), "", inert(result.rule.explanation), "")
        yield from ("| Row | Finding | Fix | Certainty | Provenance |", "|---|---|---|---|---|")
        for finding in result.findings:
            cells = (
                _where(finding),
                finding.message,
                finding.fix,
                _certainty(finding, report),
                str(finding.provenance),
            )
            yield f"| {' | '.join(map(text, cells))} |"
    if unchecked := [result for result in report.results if result.reason]:
        yield from ("", "## Not checked, or not for every row", "")
        yield from (f"- {each.rule.id} {each.rule.title}: {text(each.reason or '')}" for each in unchecked)
    if passed := [result.rule.id for result in report.results if result.status == "passed"]:
        yield from ("", "## Passed", "", f"Rules {', '.join(passed)}.")


def _heading(result: RuleResult) -> str:
    rule = result.rule
    ours = ", our extension" if rule.source == "extension" else ""
    return f"## {rule.id} {rule.title} ({rule.severity}{ours}): {counted(len(result.findings), 'finding')}"


def _where(finding: Finding) -> str:
    return finding.row.name if finding.row else "the whole store"


def _certainty(finding: Finding, report: Report) -> str:
    return finding.flag.certainty + (", in the baseline" if report.is_known(finding) else "")
