"""Printing the audit."""

from pathlib import Path

from rules.base.finding import Severity
from rules.llm.opinions import Judgement, propose_opinions
from rules.reports.junit import to_junit
from rules.reports.markdown import to_markdown
from rules.reports.report import Report
from rules.reports.sarif import to_sarif
from rules.reports.text import text_lines
from rules.week.trend import measure
from rules.workspace import Workspace
from store.base.errors import UdmError
from store.base.limits import parse_json
from store.base.wording import counted
from store.formats.source import Source
from tui.cli.invocation import FOUND, Invocation


def read_baseline(path: Path) -> frozenset[str]:
    audit = parse_json(Source.on_disk(path).text, str(path))
    try:
        return frozenset(finding["fingerprint"] for rule in audit["rules"] for finding in rule["findings"])
    except (KeyError, TypeError) as error:
        raise UdmError(f"{path} is no baseline. To make one, run: udm-tui --readonly STORE --format json") from error


def print_audit(
    invocation: Invocation,
    workspace: Workspace,
    fail_on: str,
    baseline: frozenset[str] | None,
    *,
    judge: bool,
    doubtful: bool,
) -> int:
    if judge and not workspace.settings.llm:
        raise UdmError("--judge needs a language model: give --llm URL.")
    if judge and invocation.format not in (None, "text", "json"):
        raise UdmError("--judge goes with --format text or json.")
    workspace.audit.run(invocation.progress)
    measure(workspace, has_run=True)
    report = Report.of(workspace, baseline)
    if judge:
        _print_judged(invocation, workspace, report)
    elif invocation.format == "json":
        invocation.print_json(report.to_json())
    elif invocation.format == "sarif":
        invocation.print_json(to_sarif(report))
    elif invocation.format == "junit":
        invocation.print_document(to_junit(report))
    elif invocation.format == "markdown":
        invocation.print_document(to_markdown(report))
    else:
        for line in text_lines(report, doubtful=doubtful):
            invocation.print(line)
    return FOUND if fail_on != "never" and report.fails(Severity(fail_on)) else 0


def _print_judged(invocation: Invocation, workspace: Workspace, report: Report) -> None:
    # It loads the HTTP libraries.
    from rules.llm.judge import judge_audit

    judgement = Judgement()
    try:
        judge_audit(workspace, invocation.progress, into=judgement)
    except KeyboardInterrupt:
        invocation.warn("Cancelled. The verdicts so far are cached, so running again goes on from here.")
    if judgement.gave_up:
        invocation.warn(judgement.gave_up)
    has_changes = any(each.change for each in judgement.opinions)
    ids = propose_opinions(workspace, judgement.opinions) if has_changes and not workspace.store.readonly else []
    sent = [f"{counted(len(ids), 'suggestion')} put in the inbox."] if ids else []
    invocation.report(
        report.to_json() | {"judgement": judgement.to_json() | {"proposals": ids}},
        lambda: [*text_lines(report), "", *judgement.lines(), *sent],
    )
