"""The default command: the app on a terminal, and otherwise the audit."""

from contextlib import ExitStack
from pathlib import Path
from pkgutil import resolve_name

import click

from store.base.errors import UdmError
from store.db.places import is_source
from tui.cli.invocation import Invocation
from tui.cli.options import PATH, command


@command("open", formats=("text", "json", "markdown", "sarif", "junit"), default_format=None)
@click.argument("store", type=PATH, required=False)
@click.option("--demo", is_flag=True, help="Use a scratch copy of invented data.")
@click.option(
    "--fail-on",
    type=click.Choice(["critical", "high", "medium", "low", "never"]),
    help="The audit exits 1 on a finding this severe or worse (critical).",
)
@click.option("--baseline", type=PATH, metavar="FILE", help="Count only findings absent from this earlier JSON audit.")
@click.option("--judge", is_flag=True, help="Add the verdicts of the model at --llm to the audit.")
@click.option("--doubtful", is_flag=True, help="Also list the doubtful cases, which count as no finding.")
def open_store(
    invocation: Invocation, demo: bool, fail_on: str | None, baseline: Path | None, judge: bool, doubtful: bool
) -> int:
    """Open the app; piped or with --format, print the audit (the default command)."""
    if demo and invocation.store_path:
        raise UdmError("--demo opens invented data, and takes no STORE.")
    is_app = invocation.on_terminal and not (invocation.format or judge or doubtful)
    if not (is_app or demo or invocation.store_path):
        raise UdmError("Name a store or a memory folder to audit, or give --demo. To find one, run: udm-tui sources")
    # The app, the audit and the demo are each loaded by name, so that none waits for the others' imports.
    known = resolve_name("tui.cli.auditing:read_baseline")(baseline) if baseline and not is_app else None
    warnings: list[str] = []
    with ExitStack() as cleanup:
        if demo:
            workspace = cleanup.enter_context(resolve_name("tui.demo.scratch:open_demo")(invocation.options, cleanup))
        elif invocation.store_path and is_source(invocation.store_path):
            workspace, warnings = resolve_name("tui.common.own_stores:open_source")(
                invocation.store_path, invocation.options, cleanup, invocation.channel, invocation.progress
            )
            workspace = invocation.adopt(cleanup.enter_context(workspace), quiet=is_app)
            for warning in () if is_app else warnings:
                invocation.warn(f"Warning: {warning}")
        else:
            workspace = invocation.open(quiet=is_app) if invocation.store_path else None
        if is_app:
            invocation.progress.clear()
            run_app = resolve_name("tui.app:run_app")
            return int(run_app(invocation.settings, invocation.options, cleanup, workspace, warnings, is_demo=demo))
        if demo:
            invocation.warn("This is the demo: the data is invented.")
        print_audit = resolve_name("tui.cli.auditing:print_audit")
        fail_on = fail_on or invocation.settings.fail_on
        return int(print_audit(invocation, workspace, fail_on, known, judge=judge, doubtful=doubtful))
