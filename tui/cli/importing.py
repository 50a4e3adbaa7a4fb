"""The `import` command."""

from pathlib import Path

import click

from store.formats.importing import DateOrder, ImportOptions, TimeNumbers
from store.model.tables import Table
from tui.cli.invocation import FOUND, Invocation
from tui.cli.options import PATH, command, store_argument


@command("import")
@store_argument
@click.argument("paths", type=PATH, nargs=-1, required=True, metavar="PATH…")
@click.option("--table", metavar="TABLE", help="profile, schedule or history, for files whose name does not say.")
@click.option(
    "--date-order",
    type=click.Choice(["dmy", "mdy", "ymd", "keep"], case_sensitive=False),
    help="How to read a date such as 03/04/2026; keep leaves it as text.",
)
@click.option(
    "--time-numbers",
    type=click.Choice(["spreadsheet", "unix"]),
    help="Read a number in a time column as a spreadsheet's day or as Unix time.",
)
@click.option("--encoding", metavar="NAME", help="For text that is not UTF-8, UTF-16 or Windows-1252.")
def import_files(
    invocation: Invocation,
    paths: tuple[Path, ...],
    table: str | None,
    date_order: DateOrder | None,
    time_numbers: TimeNumbers | None,
    encoding: str | None,
) -> int:
    """Create or update the store from files or folders.

    The format is detected: the three tables as JSON, JSON Lines, CSV, a plain pg_dump or SQLite; mem0, OpenMemory,
    MCP and OpenClaw memory; conversation logs; extraction results. Importing again keeps your edits and deletes
    nothing. Exit 1 means that a row clashes with an edit of yours.
    """
    from rules.evidence.remembering import remember_verified
    from store.formats.importing import read_paths, write_batch

    if invocation.settings.readonly:
        # Refused at once, and not after a long read.
        invocation.open(writes=True)
    sessions = invocation.options["sessions"] and invocation.settings.sessions
    options = ImportOptions(Table.parse(table) if table else None, date_order, time_numbers, encoding, sessions)
    batch = read_paths(paths, options, invocation.progress, store_path=invocation.store_path)
    actor = invocation.actor(decision=False)
    workspace = invocation.open(writes=True, create=True)
    summary = write_batch(workspace.store, batch, actor).through(workspace.lens)
    del batch
    remember_verified(workspace, invocation.progress)
    for warning in summary.warnings:
        invocation.warn(f"Warning: {warning}")
    invocation.report(summary.to_json(), summary.lines)
    return FOUND if summary.has_clashes else 0
