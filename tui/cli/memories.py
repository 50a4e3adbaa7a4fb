"""The commands for an assistant's own memory: `sources` and `write-back`."""

from collections.abc import Iterator

import click

from store.base.errors import UdmError
from store.base.visible import one_line
from store.formats.back.writing import WriteBack, plan_write_back, write_back
from store.formats.discovery import find_sources
from tui.cli.invocation import FOUND, Invocation
from tui.cli.options import command, store_argument


@command("sources")
def sources_command(invocation: Invocation) -> None:
    """List the assistants' memories that lie in their usual places on this machine."""
    found = find_sources(invocation.progress)
    width = max((len(each.amount) for each in found), default=0)
    lines = [f"{each.assistant:<13}{each.amount:<{width}}  {one_line(str(each.path))}" for each in found]
    invocation.report({"sources": [each.to_json() for each in found]}, lambda: lines)
    if not found:
        invocation.warn("No assistant's memory was found in its usual place. To open one elsewhere: udm-tui PATH")


@command("write-back")
@store_argument
@click.option("--dry-run", is_flag=True, help="Show the preview and write nothing.")
@click.option("--yes", is_flag=True, help="Do not ask after the preview. A script has to give it.")
def write_back_command(invocation: Invocation, dry_run: bool, yes: bool) -> int:
    """Preview the approved changes, then make them in the assistant's own memory.

    STORE may also be the folder or file that was opened. Exit 1 means a clash, or a change that was left out.
    """
    workspace = invocation.open(writes=not dry_run)
    plan = plan_write_back(workspace.store, workspace.lens, invocation.progress)
    for note in plan.notes:
        invocation.warn(note)
    for line in plan.diff_lines() if invocation.format != "json" else ():
        invocation.print_document(line)
    if plan.diffs and not (dry_run or yes):
        if not invocation.on_terminal or invocation.format == "json":
            raise UdmError(f"{plan.summary} Nothing was written. To go ahead, add --yes.")
        for line in (*plan.problem_lines(), plan.summary):
            invocation.print(line)
        click.confirm("Write back?", abort=True, err=True)
    if not dry_run:
        plan = write_back(workspace.store, plan, invocation.actor(decision=False), invocation.progress)
    invocation.report(plan.to_json() | {"dry_run": dry_run}, lambda: _outcome(plan))
    return FOUND if plan.has_problems else 0


def _outcome(plan: WriteBack) -> Iterator[str]:
    yield from plan.problem_lines()
    if plan.count("clash") and plan.is_done:
        yield "A row that clashes is left as it is on both sides. To compare and decide, run: udm-tui resolve STORE"
    if plan.backup:
        yield f"The files as they were: {plan.backup}"
    yield plan.summary
    if not plan.is_done:
        yield "Dry run: nothing was written."
