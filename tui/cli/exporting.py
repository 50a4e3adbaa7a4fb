"""The `export` command."""

from pathlib import Path
from typing import TYPE_CHECKING, cast

import click

from tui.cli.invocation import FOUND, Invocation
from tui.cli.options import PATH, command, store_argument

if TYPE_CHECKING:
    from store.exporters.exporting import ExportFormat


@command("export", formats=("json", "csv", "sql", "changes", "extraction"), default_format="json")
@store_argument
@click.option("--to", "folder", type=PATH, required=True, metavar="DIR", help="The folder to write into.")
@click.option("--summary", type=click.Choice(["text", "json"]), default="text", help="How to print what was written.")
def export_store(invocation: Invocation, folder: Path, summary: str) -> int:
    """Write the rows, or the approved changes, into a folder.

    \b
      json, csv   the three tables, with provenance.json
      sql         patch.sql: the approved changes for Postgres, checking old values
      changes     changes.json by original id, and curated copies of MCP and Markdown files
      extraction  extraction.json: the approved profile fields and factoids

    Nothing is masked. Exit 1 means that an approved change was left out.
    """
    from store.exporters.exporting import export

    workspace = invocation.open()
    format = cast("ExportFormat", invocation.format)
    done = export(workspace.store, folder, format, workspace.lens, invocation.progress, zone=workspace.context.zone)
    # Here --format chose the files, so the summary has an option of its own.
    invocation.format = summary
    invocation.report(done.to_json(), done.lines)
    return FOUND if done.left_out else 0
