"""The `report` command."""

import click

from rules.reports.week import week_report
from store.base.errors import UdmError
from store.base.times import parse_time
from tui.cli.invocation import Invocation
from tui.cli.options import command, store_argument


@command("report", formats=("text", "markdown", "json"))
@store_argument
@click.option("--since", metavar="ISO", help="A date or time; by default just before the latest import or pull.")
@click.option("--missing", is_flag=True, help="Also list what the user said that no row holds.")
def report(invocation: Invocation, since: str | None, missing: bool) -> None:
    """Report what came in and what was decided. It writes nothing."""
    workspace = invocation.open()
    start = None if since is None else parse_time(since, workspace.context.zone)
    if since is not None and start is None:
        raise UdmError(f"--since {since} is no date or time. Write it as 2027-05-01 or 2027-05-01T09:00:00+01:00.")
    found = week_report(
        workspace, start, missing=missing, whole=invocation.format == "json", progress=invocation.progress
    )
    if invocation.format == "json":
        invocation.print_json(found.to_json())
    else:
        invocation.print_document(found.markdown() if invocation.format == "markdown" else "\n".join(found.lines()))
