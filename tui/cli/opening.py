"""The default command: the app on a terminal, and otherwise the audit."""

import click

from tui.cli.invocation import FOUND, Invocation
from tui.cli.options import PATH, command


@command("open", formats=("text", "json", "markdown", "sarif", "junit"), default_format=None)
@click.argument("store", type=PATH, required=False)
@click.option("--fail-on", type=click.Choice(["critical", "high", "medium", "low", "never"]), default="critical")
def open_store(invocation: Invocation, fail_on: str) -> int:
    """Open the app; piped or with --format, print the audit."""
    from rules.finding import Severity
    from rules.reports.report import Report

    workspace = invocation.open()
    workspace.audit.run(invocation.progress)
    report = Report.of(workspace)
    invocation.print_json(report.to_json())
    return FOUND if fail_on != "never" and report.fails(Severity(fail_on)) else 0
