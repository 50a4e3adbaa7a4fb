"""The `import` command."""

from pathlib import Path
from typing import Any

from rules.evidence.remembering import remember_verified
from store.formats.importing import write_batch
from store.formats.reading import read_paths
from tui.cli.invocation import FOUND, Invocation
from tui.cli.options import command, store_argument
from tui.common.import_options import import_options, import_parameters


@command("import")
@store_argument
@import_parameters
def import_files(invocation: Invocation, paths: tuple[Path, ...], **given: Any) -> int:
    """Create or update the store from files or folders.

    The format is detected: the three tables as JSON, JSON Lines, CSV, a plain pg_dump or SQLite; mem0, OpenMemory,
    MCP and OpenClaw memory; conversation logs; extraction results. Importing again keeps your edits and deletes
    nothing. Exit 1 means that a row clashes with an edit of yours.
    """
    if invocation.settings.readonly:
        # Refused at once, and not after a long read.
        invocation.open(writes=True)
    sessions = invocation.options["sessions"] and invocation.settings.sessions
    options = import_options(sessions=sessions, **given)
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
