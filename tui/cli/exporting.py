"""The `export` command."""

import sys
from pathlib import Path
from typing import cast

import click

from store.formats.exporting import ExportFormat, export
from tui.cli.invocation import FOUND, Invocation
from tui.cli.options import PATH, command, store_argument


@command("export", formats=("json", "csv", "sql", "changes", "extraction"), default_format=None)
@store_argument
@click.option("--to", "folder", type=PATH, required=True, metavar="DIR", help="The folder to write into.")
@click.option("--summary", type=click.Choice(["text", "json"]), help="How to print what was written.")
def export_store(invocation: Invocation, folder: Path, summary: str | None) -> int:
    """Write the rows, or the approved changes, into a folder.

    \b
      json, csv   the three tables, with provenance.json (json is the default)
      sql         patch.sql: the approved changes for Postgres, checking old values
      changes     changes.json by original id, and curated copies of MCP and Markdown files
      extraction  extraction.json: the approved profile fields and factoids

    Nothing is masked. Exit 1 means that an approved change was left out.
    """
    workspace = invocation.open()
    format = cast("ExportFormat", invocation.format or "json")
    done = export(workspace.store, folder, format, workspace.lens, invocation.progress, zone=workspace.context.zone)
    # Here --format chose the files. A script that gives every command --format json still gets JSON back.
    invocation.format = summary or ("json" if invocation.format == "json" and not sys.stdout.isatty() else "text")
    invocation.report(done.to_json(), done.lines)
    return FOUND if done.left_out else 0
