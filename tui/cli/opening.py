"""The default command: the app on a terminal, and otherwise the audit."""

import sys
from contextlib import ExitStack
from pathlib import Path

import click

from store.base.errors import UdmError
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
def open_store(invocation: Invocation, demo: bool, fail_on: str | None, baseline: Path | None, judge: bool) -> int:
    """Open the app; piped or with --format, print the audit (the default command)."""
    if demo and invocation.store_path:
        raise UdmError("--demo opens invented data, and takes no STORE.")
    _catch_misspelt_command(invocation.store_path)
    on_terminal = sys.stdin is not None and sys.stdin.isatty() and sys.stdout.isatty()
    if on_terminal and not (invocation.format or judge):
        from tui.launch import launch

        launch(invocation, is_demo=demo)
    if not (demo or invocation.store_path):
        raise UdmError("Name a store to audit, or give --demo. See: udm-tui --help")

    from tui.cli.auditing import print_audit, read_baseline

    known = read_baseline(baseline) if baseline else None
    with ExitStack() as cleanup:
        if demo:
            from tui.demo.scratch import open_demo

            invocation.warn("This is the demo: the data is invented.")
            workspace = cleanup.enter_context(open_demo(invocation.options, cleanup))
        else:
            workspace = invocation.open()
        return print_audit(invocation, workspace, fail_on or invocation.settings.fail_on, known, judge=judge)


def _catch_misspelt_command(store: Path | None) -> None:
    if store and not store.exists() and str(store).isalpha():
        from rules.base.settings_file import suggestion
        from tui.cli.main import COMMANDS

        if meant := suggestion(str(store), COMMANDS):
            raise UdmError(f"There is no file or command {store}.{meant}")
