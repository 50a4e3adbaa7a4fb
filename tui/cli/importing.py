"""The `import` command."""

from pathlib import Path

import click

from tui.cli.invocation import Invocation
from tui.cli.options import PATH, command, store_argument


@command("import")
@store_argument
@click.argument("paths", type=PATH, nargs=-1, required=True, metavar="PATH…")
def import_files(invocation: Invocation, paths: tuple[Path, ...]) -> None:
    """Create or update the store from files or folders."""
    from store.importers.importing import import_paths

    count = import_paths(invocation.open(create=True).store, paths, invocation.actor(decision=False))
    invocation.report({"added": count}, lambda: [f"{count} rows added."])
