"""The flows of the keys that work on every tab: undo, import, pull, export, health and addresses."""

import os
import shlex
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import ClassVar, TypeVar

import click
from pydantic import TypeAdapter, ValidationError
from textual.binding import BindingType
from textual.content import Content

from rules.review.answers import export_lines, store_health
from rules.review.consequences import consequences
from rules.review.history import undoable
from store.base.errors import UdmError
from store.base.progress import Progress
from store.base.wording import counted
from store.formats.back.writing import can_write_back
from store.formats.exporting import ExportFormat
from store.formats.importing import ImportSummary, import_paths
from store.formats.source import ImportOptions
from store.ledger.undo import undo
from store.merge.repeating import last_source
from store.merge.report import IntakeReport
from store.postgres.address import VARIABLE, Address, last_address
from store.postgres.pulling import NothingInCommonError, pull
from tui.common.import_options import import_options, import_parameters
from tui.common.lines import address_report, status_lines
from tui.dialogs.asking import Option, TextRequest, choose, prompt, typed_path
from tui.dialogs.dialog import Viewer, show_lines, work_on
from tui.dialogs.preview import Confirmation
from tui.dialogs.writing_back import ask_write_back
from tui.widgets.diff import decision_line
from tui.widgets.keys import bind
from tui.widgets.pane import BLANK, paragraph, text_blocks
from tui.widgets.plans import changes_blocks, effect_blocks, entry_heading, warning_blocks
from tui.widgets.shell import Page, Shell
from tui.widgets.text import GOOD, muted, shown_line

T = TypeVar("T")
_EXPORTS: dict[ExportFormat, str] = {
    "json": "the three tables, with their provenance",
    "csv": "the same, for a spreadsheet",
    "sql": "the approved changes, as a patch for Postgres",
    "changes": "the approved changes by original id",
    "extraction": "the approved profile fields and factoids",
}
IMPORT_QUESTION = TextRequest("Files or folders: JSON, CSV, pg_dump, SQLite, mem0, MCP, Markdown or logs", is_path=True)


async def action_undo(page: Page, entry_id: int | None = None) -> None:
    app, workspace = page.app, page.app.workspace
    reversal = await app.in_thread(lambda _: undoable(workspace, entry_id))
    known, target = await app.in_worker(consequences, reversal.rows, reversal.decisions), reversal.entry.id
    blocks = [*warning_blocks(known), paragraph(entry_heading(reversal.entry)), BLANK]
    blocks += changes_blocks(reversal.rows, workspace)
    blocks += [paragraph(decision_line(each, workspace.store.memory.rows)) for each in reversal.decisions]
    if reversal.proposals:
        what = f"{counted(len(reversal.proposals), 'proposal')} will be {reversal.proposals[0].after} again."
        blocks.append(paragraph(muted(what)))

    def write(_: Progress) -> Content:
        entry = undo(workspace.store, app.actor, target)
        return Content.styled(f"✓ Entry {target} is undone, as entry {entry.id}.", GOOD)

    await app.ask(Confirmation(f"Undo entry {target}", [*blocks, BLANK, *effect_blocks(known, workspace)], write))


def import_request(text: str) -> tuple[list[Path], ImportOptions]:
    """Paths, and the `import` command's own options, so that its messages hold here too."""
    if typed_path(text).exists():
        return [typed_path(text)], ImportOptions()
    parser = import_parameters(click.Command("import", params=[click.Option(["--sessions"], type=Path)]))
    try:
        given = parser.make_context("import", shlex.split(text), help_option_names=[]).params
    except (click.ClickException, ValueError) as error:
        raise UdmError(error.format_message() if isinstance(error, click.ClickException) else f"{error}.") from error
    return [typed_path(str(path)) for path in given.pop("paths")], import_options(**given)


async def show_imported(app: Shell, summary: ImportSummary) -> None:
    seen = summary.through(app.lens)
    await show_lines(app, "Import: done", [*(f"Warning: {each}" for each in seen.warnings), *seen.lines()])


async def _import(app: Shell, paths: Sequence[Path], options: ImportOptions) -> ImportSummary:
    summary = await app.in_background(
        "Importing", partial(import_paths, app.workspace.store, paths, app.actor, options)
    )
    # New logs or turns can change any evidence verdict.
    await app.in_thread(lambda _: app.worker.restart())
    await app.show_week()
    return summary


async def action_import(page: Page) -> None:
    app = page.app
    if summary := await prompt(app, "Import", [IMPORT_QUESTION], lambda typed: _import(app, *import_request(typed))):
        await show_imported(app, summary)


async def with_address(app: Shell, title: str, label: str, work: Callable[[Address, Progress], T]) -> T | None:
    async def run(address: str, password: str) -> T:
        return await app.in_background(label, partial(work, Address.parse(address or None, password or None)))

    is_set = bool(os.environ.get(VARIABLE))
    where = f"Leave it empty to use {VARIABLE}" if is_set else "Such as postgresql://user@host:5432/postgres"
    questions = [
        TextRequest(
            f"Address, without the password. {where}", "" if is_set else last_address(app.workspace.store) or ""
        ),
        TextRequest("Password, if one is needed. It is never stored.", is_secret=True),
    ]
    return await prompt(app, title, questions, run)


def _pull(app: Shell, address: Address, progress: Progress) -> IntakeReport:
    try:
        return pull(app.workspace.store, address, app.actor, progress).through(app.lens)
    except NothingInCommonError as error:
        raise UdmError(f"{error} That is done on the command line: udm-tui pull STORE --force") from error


async def action_pull(page: Page) -> None:
    app = page.app
    if report := await with_address(app, "Pull from Postgres", "Pulling", partial(_pull, app)):
        await app.show_week()
        await show_lines(app, "Pull: done", [*report.notes, *report.lines()])


async def action_again(page: Page) -> None:
    """Release 0.1.0 did not record what was imported, so then it asks."""
    app, store = page.app, page.app.workspace.store
    last = last_source(store)
    if last and last.paths:
        try:
            options = TypeAdapter(ImportOptions).validate_python(last.options)
        except ValidationError as error:
            raise UdmError("The record of the last import cannot be read. Import the files anew.") from error
        summary = (await _import(app, [Path(each) for each in last.paths], options)).through(app.lens)
        app.say(shown_line(summary.rows.summary if summary.entry else "No row is new or changed.", GOOD))
        if summary.warnings:
            await show_imported(app, summary)
    elif address := (last and last.address) or last_address(store):
        await _pull_again(app, address)
    else:
        await action_import(page)


async def _pull_again(app: Shell, last: str) -> None:
    """The password comes from UDM_DSN if that names the same database, or from libpq's own places, or is asked for."""

    async def run(password: str | None) -> IntakeReport:
        return await app.in_background("Pulling", partial(_pull, app, Address.parse(last, password or None)))

    known = None
    with suppress(UdmError):
        if str(given := Address.parse(None)) == str(Address.parse(last)):
            known, last = given.options.get("password"), given.without_password
    try:
        report: IntakeReport | None = await run(known)
    except UdmError as error:
        if "password" not in str(error).lower():
            raise
        question = TextRequest(f"The password for {Address.parse(last)}. It is never stored.", is_secret=True)
        report = await prompt(app, "Pull again", [question], run)
    if report:
        await app.show_week()
        app.say(shown_line(report.summary, GOOD))
        if report.notes:
            await show_lines(app, "Pull: done", [*report.notes, *report.lines()])


async def action_export(page: Page) -> None:
    app, workspace = page.app, page.app.workspace
    format = await choose(
        app, "Export as", [Option(name, Content(name), muted(text)) for name, text in _EXPORTS.items()]
    )
    if format is None:
        return

    async def run(folder: str) -> None:
        lines = await work_on(app, "Export", app.question(export_lines, typed_path(folder), format))
        await show_lines(app, "Export: done", lines)

    withheld = " Rows outside the scope are withheld." if app.lens.restricted else ""
    text = f"Into which folder? An export is never masked.{withheld}"
    await prompt(
        app, f"Export as {format}", [TextRequest(text, f"{workspace.store.path.stem}-{format}", is_path=True)], run
    )


async def action_write_back(page: Page) -> None:
    """To wherever the rows came from: an assistant's files, or Postgres. Of an export, only the person can say."""
    app, store = page.app, page.app.workspace.store
    if can_write_back(store):
        await ask_write_back(app)
        return
    ways = [Option("push", Content("Postgres"), muted("after a preview")), Option("export", Content("New files"))]
    way = "push" if last_address(store) else await choose(app, "Write the changes to", ways)
    if way == "push":
        await app.go_to("sync")
        await app.run_action("push", app.page)
    elif way:
        await action_export(page)


async def action_health(page: Page) -> None:
    app = page.app
    await show_lines(app, "Health", status_lines(*await work_on(app, "Checking the store", app.question(store_health))))


class _Addresses(Viewer):
    """Its answer is whether to fetch."""

    BINDINGS: ClassVar[list[BindingType]] = [bind("addresses", "fetch the allow-listed ones")]

    def action_addresses(self) -> None:
        self.close(True)


async def action_addresses(page: Page, *, fetching: bool = False) -> None:
    lines = await work_on(page.app, "Reading the addresses", page.app.question(address_report, fetching))
    if await page.app.ask(_Addresses("Evidence addresses", text_blocks(lines))):
        await action_addresses(page, fetching=True)
