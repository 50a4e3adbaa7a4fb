"""Without a store: what to do next."""

from pathlib import Path
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.content import Content

from rules.workspace import Workspace
from store.base.progress import Progress
from store.formats.importing import ImportSummary, write_batch
from store.formats.reading import read_paths
from tui.common.opening import open_workspace
from tui.demo.scratch import open_demo
from tui.dialogs.asking import Question, prompt, typed_path
from tui.dialogs.dialog import work_on
from tui.screens.everywhere import IMPORT_QUESTION, import_request, show_imported
from tui.widgets.bars import KeyBar
from tui.widgets.keys import bind, hint
from tui.widgets.pane import BLANK, Block, Pane, heading, paragraph
from tui.widgets.shell import Page
from tui.widgets.text import muted

_COMMANDS = {
    "udm-tui import memory.db FOLDER": "tables, mem0, MCP or Markdown",
    "udm-tui pull memory.db --from DSN": "Postgres or Supabase",
    "udm-tui memory.db": "open a store",
    "udm-tui --help": "everything else",
}


class WelcomeScreen(Page):
    BINDINGS: ClassVar[list[BindingType]] = [bind("demo"), bind("import"), bind("open"), bind("quit")]

    def compose(self) -> ComposeResult:
        yield Pane("udm-tui")
        yield KeyBar()

    def on_mount(self) -> None:
        self.query_one(Pane).show(
            [
                heading("Put right what an assistant remembers about its user."),
                paragraph(muted("No store is open. A store is a local SQLite copy of that memory.")),
                BLANK,
                paragraph(hint("demo", "Try it on invented data")),
                paragraph(hint("import", "Make a store from exported files")),
                paragraph(hint("open", "Open a store")),
                BLANK,
                heading("From the command line"),
                *(Block((muted(meaning),), Content(command.ljust(35))) for command, meaning in _COMMANDS.items()),
            ]
        )

    async def action_demo(self) -> None:
        app = self.app
        workspace = await work_on(app, "Making the demo", lambda _: open_demo(app.options, app.cleanup))
        app.is_demo = True
        await app.adopt(workspace)

    async def action_open(self) -> None:
        async def run(typed: str) -> Workspace:
            return await self.app.in_thread(lambda _: open_workspace(typed_path(typed), self.app.options))

        question = Question("The SQLite file", str(min(Path().glob("*.db"), default="")), is_path=True)
        if workspace := await prompt(self.app, "Open a store", [question], run):
            await self.app.adopt(workspace)

    async def action_import(self) -> None:
        app = self.app

        async def run(files: str, store: str) -> tuple[Workspace, ImportSummary]:
            (paths, options), path = import_request(files), typed_path(store)

            def work(progress: Progress) -> tuple[Workspace, ImportSummary]:
                batch = read_paths(paths, options, progress, store_path=path)
                workspace = open_workspace(path, app.options, create=True)
                return workspace, write_batch(workspace.store, batch, app.actor)

            return await work_on(app, "Import", work)

        if done := await prompt(
            app, "Import", [IMPORT_QUESTION, Question("The store", "memory.db", is_path=True)], run
        ):
            await app.adopt(done[0])
            await show_imported(app, done[1])
