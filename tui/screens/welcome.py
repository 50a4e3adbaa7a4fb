"""Without a store: what to do next."""

from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.content import Content
from textual.screen import Screen

from store.base.progress import Progress
from tui.dialogs.prompt import Finished, Prompt
from tui.dialogs.viewer import Viewer
from tui.dialogs.working import work_on
from tui.flows.files import IMPORT_QUESTION, import_request, path_question, typed_path
from tui.widgets.bars import KeyBar
from tui.widgets.keys import bind, hint, writes
from tui.widgets.pane import BLANK, Block, Pane, heading, paragraph, text_blocks
from tui.widgets.text import muted

if TYPE_CHECKING:
    from rules.workspace import Workspace
    from tui.app import UdmApp

_COMMANDS = {
    "udm-tui import memory.db FOLDER": "tables, mem0, MCP or Markdown",
    "udm-tui pull memory.db --from DSN": "Postgres or Supabase",
    "udm-tui memory.db": "open a store",
    "udm-tui --help": "everything else",
}


class WelcomeScreen(Screen[None], inherit_bindings=False):
    BINDINGS: ClassVar[list[BindingType]] = [bind("demo"), bind("import"), bind("open"), bind("quit")]
    app: "UdmApp"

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
        from tui.demo.scratch import open_demo

        def adopt(workspace: "Workspace") -> None:
            self.app.is_demo = True
            self.app.call_next(self.app.adopt, workspace)

        await work_on(self.app, "Making the demo", lambda _: open_demo(self.app.options, self.app.cleanup), adopt)

    async def action_open(self) -> None:
        async def go(answers: list[str], finished: Finished) -> None:
            def adopt(workspace: "Workspace") -> None:
                finished()
                self.app.call_next(self.app.adopt, workspace)

            path = typed_path(answers[0])
            await work_on(self.app, "Opening", lambda progress: self.app.open_store(path, progress), adopt)

        found = next(iter(sorted(Path().glob("*.db"))), "")
        await self.app.push_screen(Prompt("Open a store", [path_question("The SQLite file", str(found))], go))

    @writes
    async def action_import(self) -> None:
        from store.formats.importing import read_paths, write_batch

        async def go(answers: list[str], finished: Finished) -> None:
            (paths, options), path = import_request(answers[0]), typed_path(answers[1])

            def work(progress: Progress) -> tuple["Workspace", list[str]]:
                batch = read_paths(paths, options, progress, store_path=path)
                workspace = self.app.open_store(path, progress, create=True)
                summary = write_batch(workspace.store, batch, self.app.actor).through(workspace.lens)
                return workspace, [*(f"Warning: {each}" for each in summary.warnings), *summary.lines()]

            async def adopt(workspace: "Workspace", lines: list[str]) -> None:
                await self.app.adopt(workspace)
                await self.app.push_screen(Viewer("Import: done", text_blocks(lines)))

            def done(result: tuple["Workspace", list[str]]) -> None:
                finished()
                self.app.call_next(adopt, *result)

            await work_on(self.app, "Import", work, done)

        await self.app.push_screen(Prompt("Import", [IMPORT_QUESTION, path_question("The store", "memory.db")], go))

    async def action_quit(self) -> None:
        await self.app.action_quit()
