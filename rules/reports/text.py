"""The audit for a terminal: the worst rule first."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from rules.base.finding import Finding, Severity
from rules.base.rule import SOURCES, Rule
from rules.reports.report import Report
from store.base.visible import one_line
from store.base.wording import counted


def text_lines(report: Report, *, doubtful: bool = False) -> Iterator[str]:
    rows = ", ".join(f"{count:,} {table}" for table, count in report.rows.items())
    yield f"{one_line(report.store_name)}: {rows} rows; benchmark {report.benchmark}; models: {report.models}"
    for result in report.failed:
        rule = result.rule
        ours = "" if rule.is_benchmark else f", {SOURCES[rule.source]}"
        yield ""
        yield f"{rule.id} {rule.title} ({rule.severity}{ours}): {counted(len(result.findings), 'finding')}"
        shared_fix = len({finding.fix for finding in result.findings}) == 1
        for finding in result.findings:
            yield f"  {_finding_line(finding, report)}"
            if not shared_fix:
                yield f"      Fix: {one_line(finding.fix)}"
        if shared_fix:
            yield f"  Fix: {one_line(result.findings[0].fix)}"
    doubting = [result for result in report.results if result.doubtful]
    for result in doubting if doubtful else ():
        yield from ("", f"{result.rule.id} {result.rule.title}: {len(result.doubtful):,} doubtful, and no finding")
        yield from (f"  {_finding_line(finding, report)}" for finding in result.doubtful)
    yield ""
    if doubting and not doubtful:
        count = sum(len(result.doubtful) for result in doubting)
        yield f"Doubtful, and no finding: {count:,}. To list them, add --doubtful."
    yield from _unchecked_lines(report)
    yield summary(report)


def _unchecked_lines(report: Report) -> Iterator[str]:
    """Rules that went unchecked for one reason share a line."""
    groups: defaultdict[tuple[str, str], list[Rule]] = defaultdict(list)
    for result in report.results:
        if result.reason:
            partly = "Not checked" if result.status == "not_checked" else "Partly checked"
            groups[partly, result.reason].append(result.rule)
    for (partly, reason), rules in groups.items():
        names = f"{rules[0].id} {rules[0].title}" if len(rules) == 1 else ", ".join(rule.id for rule in rules)
        yield f"{partly}: {names}: {one_line(reason.removeprefix('not checked '))}"


def _finding_line(finding: Finding, report: Report) -> str:
    notes = [
        "likely" if finding.flag.certainty == "likely" else "",
        str(finding.provenance) if finding.flag.model else "",
    ]
    notes.append("in the baseline" if report.is_known(finding) else "")
    where = f"{finding.row.name}: " if finding.row else ""
    return one_line(f"{where}{finding.message}" + "".join(f" [{note}]" for note in notes if note))


def summary(report: Report) -> str:
    found = Counter(finding.severity for result in report.results for finding in result.findings)
    statuses = Counter(result.status for result in report.results)
    findings = counted(found.total(), "finding")
    if found:
        findings += f" ({', '.join(f'{found[each]:,} {each}' for each in Severity if found[each])})"
    if report.baseline is not None:
        findings += f", {len(report.new_findings):,} not in the baseline"
    if dismissed := sum(len(result.dismissed) for result in report.results):
        findings += f", {dismissed:,} dismissed"
    rules = ", ".join(f"{statuses[each]} {each.replace('_', ' ')}" for each in ("failed", "passed", "not_checked"))
    return f"{findings}. Rules: {rules}."
