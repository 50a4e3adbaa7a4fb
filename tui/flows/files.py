"""Importing, exporting and saving evidence packs from within the app."""

import json
import shlex
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from textual.content import Content
from textual.suggester import Suggester

from store.base.errors import UdmError
from store.base.progress import Progress
from store.model.rows import Row
from store.model.tables import Table
from tui.dialogs.choice import Option, choose
from tui.dialogs.prompt import Finished, Prompt, Question
from tui.dialogs.viewer import Viewer
from tui.dialogs.working import work_on
from tui.widgets.pane import text_blocks
from tui.widgets.text import muted

if TYPE_CHECKING:
    from store.formats.exporting import ExportFormat
    from store.formats.importing import ImportOptions
    from tui.app import UdmApp

_EXPORTS: "dict[ExportFormat, str]" = {
    "json": "the three tables, with their provenance",
    "csv": "the same, for a spreadsheet",
    "sql": "the approved changes, as a patch for Postgres",
    "changes": "the approved changes by original id",
    "extraction": "the approved profile fields and factoids",
}


class PathSuggester(Suggester):
    """Completes a file's name; the right arrow accepts it."""

    def __init__(self) -> None:
        super().__init__(use_cache=False, case_sensitive=True)

    async def get_suggestion(self, value: str) -> str | None:
        folder, _, start = value.rpartition("/")
        try:
            entries = Path(f"{folder}/" if "/" in value else ".").expanduser().iterdir() if start else iter(())
            found = min(
                (each for each in entries if each.name.startswith(start) and each.name.isprintable()), default=None
            )
        except (OSError, RuntimeError, ValueError):
            return None
        return value + found.name.removeprefix(start) + "/" * found.is_dir() if found else None


def path_question(text: str, answer: str = "") -> Question:
    return Question(text, answer, suggester=PathSuggester())


def typed_path(text: str) -> Path:
    if not text:
        raise UdmError("Type a path.")
    try:
        return Path(text).expanduser()
    except RuntimeError as error:
        raise UdmError(f"{text}: there is no such user's folder.") from error


def import_request(text: str) -> "tuple[list[Path], ImportOptions]":
    """Paths, and the `import` command's own options, so that its messages hold here too."""
    import click

    from store.formats.importing import ImportOptions
    from tui.cli.importing import import_files

    if typed_path(text).exists():
        return [typed_path(text)], ImportOptions()
    try:
        given = import_files.make_context("import", ["STORE", *shlex.split(text)], help_option_names=[]).params
    except (click.ClickException, ValueError) as error:
        raise UdmError(error.format_message() if isinstance(error, click.ClickException) else f"{error}.") from error
    options = {name: given[name] for name in ("date_order", "time_numbers", "encoding", "sessions")}
    table = Table.parse(given["table"]) if given["table"] else None
    return [typed_path(str(path)) for path in given["paths"]], ImportOptions(table, **options)


IMPORT_QUESTION = path_question("Files or folders: JSON, CSV, pg_dump, SQLite, mem0, MCP, Markdown or logs")


async def run_and_report(
    app: "UdmApp", title: str, work: Callable[[Progress], Iterable[str]], finished: Finished
) -> None:
    def show(lines: list[str]) -> None:
        finished()
        app.push_screen(Viewer(f"{title}: done", text_blocks(lines)))

    await work_on(app, title, lambda progress: list(work(progress)), show)


async def ask_import(app: "UdmApp") -> None:
    from store.formats.importing import import_paths

    async def go(answers: list[str], finished: Finished) -> None:
        paths, options = import_request(answers[0])

        def work(progress: Progress) -> list[str]:
            summary = import_paths(app.workspace.store, paths, app.actor, options, progress).through(app.lens)
            if summary.entry:
                # New logs or turns can change any evidence verdict.
                app.workspace.restart()
            return [*(f"Warning: {each}" for each in summary.warnings), *summary.lines()]

        await run_and_report(app, "Import", work, finished)

    await app.push_screen(Prompt("Import", [IMPORT_QUESTION], go))


async def ask_export(app: "UdmApp") -> None:
    from store.formats.exporting import export

    workspace = app.workspace
    withheld = " Rows outside the scope are withheld." if app.lens.restricted else ""

    async def ask_folder(format: "ExportFormat") -> None:
        async def go(answers: list[str], finished: Finished) -> None:
            folder = typed_path(answers[0])

            def work(progress: Progress) -> Iterable[str]:
                return export(workspace.store, folder, format, app.lens, progress, zone=workspace.context.zone).lines()

            await run_and_report(app, "Export", work, finished)

        question = path_question(
            f"Into which folder? An export is never masked.{withheld}", f"{app.store_path.stem}-{format}"
        )
        await app.push_screen(Prompt(f"Export as {format}", [question], go))

    await choose(
        app, "Export as", [Option(name, Content(name), muted(text)) for name, text in _EXPORTS.items()], ask_folder
    )


async def ask_pack(app: "UdmApp", rows: Sequence[Row]) -> None:
    from rules.evidence.pack import build_pack, pack_markdown
    from store.base.private_files import write_private

    async def go(answers: list[str], finished: Finished) -> None:
        path = typed_path(answers[0])
        if path.exists():
            raise UdmError(f"{path} already exists. Choose another name.")

        def work(progress: Progress) -> None:
            pack = build_pack(app.workspace, rows, progress)
            write_private(path, json.dumps(pack, indent=2) + "\n" if path.suffix == ".json" else pack_markdown(pack))

        def done(_: None) -> None:
            finished()
            app.say(f"✓ Saved {path}.")

        await work_on(app, "Evidence pack", work, done)

    question = path_question("Save as Markdown, or as JSON if the name ends in .json", "evidence-pack.md")
    await app.push_screen(Prompt("Evidence pack", [question], go))
