"""The audit as Markdown, grouped by rule."""

from bisect import bisect_right
from collections.abc import Callable, Iterator
from functools import cache

from rules.base.finding import Finding
from rules.base.rule import SOURCES
from rules.engine.result import RuleResult
from rules.reports.report import Report
from rules.reports.text import summary
from rules.text.inert import inert
from store.base.wording import counted

# GitHub drops a step summary of over 1,024 KiB whole.
_MOST_BYTES = 1_000_000


def to_markdown(report: Report) -> str:
    """Each rule lists as many findings as lets the page fit."""
    text = cache(lambda stored: inert(report.lens.text(stored)))

    def page(most: int) -> str:
        return "\n".join(_lines(report, most, text))

    # No table row is shorter than 50 bytes.
    longest = min(max((len(result.findings) for result in report.results), default=0), _MOST_BYTES // 50)
    too_many = bisect_right(range(longest + 1), _MOST_BYTES, key=lambda most: len(page(most).encode(errors="replace")))
    return page(max(too_many - 1, 0))


def _lines(report: Report, most: int, text: Callable[[str], str]) -> Iterator[str]:
    rows = ", ".join(f"{count:,} {table}" for table, count in report.rows.items())
    yield from (f"# Audit of {text(report.store_name)}", "", summary(report), "")
    yield f"Rows: {rows}. Benchmark {report.benchmark}; models: {report.models}."
    if report.withheld:
        yield f"{counted(report.withheld, 'row')} outside the scope withheld."
    for result in report.failed:
        yield from ("", _heading(result), "", inert(result.rule.explanation), "")
        yield from ("| Row | Finding | Fix | Certainty | Provenance |", "|---|---|---|---|---|")
        for finding in result.findings[:most]:
            cells = (
                _where(finding),
                finding.message,
                finding.fix,
                _certainty(finding, report),
                str(finding.provenance),
            )
            yield f"| {' | '.join(map(text, cells))} |"
        if (more := len(result.findings) - most) > 0:
            yield from ("", f"And {more:,} more, which `--format json` lists.")
    if unchecked := [result for result in report.results if result.reason]:
        yield from ("", "## Not checked, or not for every row", "")
        yield from (f"- {each.rule.id} {inert(each.rule.title)}: {text(each.reason or '')}" for each in unchecked)
    if passed := [result.rule.id for result in report.results if result.status == "passed"]:
        yield from ("", "## Passed", "", f"Rules {', '.join(passed)}.")


def _heading(result: RuleResult) -> str:
    rule = result.rule
    ours = "" if rule.is_benchmark else f", {SOURCES[rule.source]}"
    return f"## {inert(f'{rule.id} {rule.title}')} ({rule.severity}{ours}): {counted(len(result.findings), 'finding')}"


def _where(finding: Finding) -> str:
    return finding.row.name if finding.row else "the whole store"


def _certainty(finding: Finding, report: Report) -> str:
    return finding.flag.certainty + (", in the baseline" if report.is_known(finding) else "")
