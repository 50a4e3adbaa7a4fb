"""The commands that read and write files: `import` and `export`."""

import sys
from pathlib import Path
from typing import Any, cast

import click

from rules.replay.remembering import remember_verified
from store.base.errors import UdmError
from store.formats.exporting import ExportFormat, export, write_output
from store.formats.importing import write_batch
from store.formats.reading import read_paths
from tui.cli.invocation import FOUND, Invocation
from tui.cli.options import PATH, command, store_argument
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


@command("export", formats=("json", "csv", "sql", "changes", "extraction", "memory"), default_format=None)
@store_argument
@click.option("--to", "folder", type=PATH, required=True, metavar="DIR", help="The folder to write into.")
@click.option("--summary", type=click.Choice(["text", "json"]), help="How to print what was written.")
@click.option("--budget", type=click.IntRange(1), metavar="CHARACTERS", help="The most that MEMORY.md takes (20,000).")
def export_store(invocation: Invocation, folder: Path, summary: str | None, budget: int | None) -> int:
    """Write the rows, or the approved changes, into a folder.

    \b
      json, csv   the three tables, with provenance.json (json is the default)
      sql         patch.sql: the approved changes for Postgres, checking old values
      changes     changes.json by original id, and curated copies of MCP and Markdown files
      extraction  extraction.json: the approved profile fields and factoids
      memory      MEMORY.md for a prompt: trusted rows first, by topic, within --budget

    Only MEMORY.md is masked. Exit 1 means that an approved change was left out.
    """
    if budget and invocation.format != "memory":
        raise UdmError("--budget is for --format memory.")
    workspace, progress = invocation.open(), invocation.progress
    if invocation.format == "memory":
        # It needs numpy and the audit, which the other exports and `import` do without.
        from rules.assistant.memory_file import DEFAULT_BUDGET, memory_file

        output = memory_file(workspace, folder, budget or DEFAULT_BUDGET, progress)
        done = write_output(workspace.store, folder, "memory", output)
    else:
        format = cast("ExportFormat", invocation.format or "json")
        done = export(workspace.store, folder, format, workspace.lens, progress, zone=workspace.context.zone)
    # Here --format chose the files. A script that gives every command --format json still gets JSON back.
    invocation.format = summary or ("json" if invocation.format == "json" and not sys.stdout.isatty() else "text")
    invocation.report(done.to_json(), done.lines)
    return FOUND if done.left_out else 0
