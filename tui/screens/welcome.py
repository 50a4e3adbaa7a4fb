"""Without a store: the memories on this machine, and what else to do."""

from functools import partial
from pathlib import Path
from typing import ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.content import Content

from rules.workspace import Workspace
from store.base.progress import Progress
from store.db.places import is_source
from store.formats.discovery import FoundSource, find_sources, place_of
from store.formats.importing import ImportSummary, write_batch
from store.formats.reading import read_paths
from tui.common.opening import open_workspace
from tui.common.own_stores import open_source
from tui.demo.scratch import open_demo
from tui.dialogs.asking import TextRequest, prompt, typed_path
from tui.dialogs.dialog import work_on
from tui.screens.everywhere import IMPORT_QUESTION, import_request, show_imported
from tui.widgets.bars import KeyBar
from tui.widgets.keys import bind, hint
from tui.widgets.lists import Picker
from tui.widgets.pane import BLANK, Block, Pane, heading, paragraph
from tui.widgets.shell import Page
from tui.widgets.text import MUTED, fit, muted, shown_line

_COMMANDS = {
    "udm-tui FOLDER": "open an assistant's memory",
    "udm-tui import memory.db FOLDER": "make a store from exports",
    "udm-tui pull memory.db --from DSN": "Postgres or Supabase",
    "udm-tui --help": "everything else",
}


class WelcomeScreen(Page):
    BINDINGS: ClassVar[list[BindingType]] = [
        bind("accept", "open"),
        bind("open", "other"),
        *map(bind, ("demo", "import", "quit")),
    ]
    AUTO_FOCUS = "Picker"

    def __init__(self) -> None:
        super().__init__()
        self.list: Picker[FoundSource] = Picker(_draw, "Memories on this machine")

    def compose(self) -> ComposeResult:
        yield self.list
        yield Pane("udm-tui")
        yield KeyBar()

    def on_mount(self) -> None:
        self.list.show((), empty=muted("Looking…"))
        self.app.load(self, "list", self._find)
        self.query_one(Pane).show(
            [
                heading("Put right what an assistant remembers about its user."),
                paragraph(muted("You work on a local copy. The memory itself changes only after a preview.")),
                BLANK,
                paragraph(hint("open", "Open another folder, file or store")),
                paragraph(hint("demo", "Try it on invented data")),
                paragraph(hint("import", "Make a store from exported files")),
                BLANK,
                heading("From the command line"),
                *(Block((muted(meaning),), Content(command.ljust(35))) for command, meaning in _COMMANDS.items()),
            ]
        )

    async def _find(self) -> None:
        none = muted("None was found where OpenClaw, Claude Code, Hermes, mem0 or the MCP server keep theirs.")
        self.list.show(await self.app.in_thread(find_sources), empty=none)
        self.refresh_bindings()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        is_looking = any(each.node is self and each.is_running for each in self.app.workers)
        return action != "accept" or bool(self.list.items) or is_looking

    async def action_accept(self) -> None:
        await self.app.loaded(self)
        if found := self.list.current:
            await self._show(*await self._open(found.path))

    @on(Picker.Clicked)
    def _clicked(self) -> None:
        self.app.start_flow(self.action_accept)

    async def _open(self, path: Path) -> tuple[Workspace, list[str]]:
        app = self.app
        if is_source(path):
            return await work_on(app, "Reading the memory", partial(open_source, path, app.options, app.cleanup, "app"))
        return await app.in_thread(lambda _: open_workspace(path, app.options)), []

    async def _show(self, workspace: Workspace, warnings: list[str]) -> None:
        await self.app.adopt(workspace)
        for warning in warnings[:3]:
            self.app.warn(warning)

    async def action_demo(self) -> None:
        app = self.app
        workspace = await work_on(app, "Making the demo", lambda _: open_demo(app.options, app.cleanup))
        app.is_demo = True
        await app.adopt(workspace)

    async def action_open(self) -> None:
        question = TextRequest(
            "A memory folder or file, or a store", str(min(Path().glob("*.db"), default="")), is_path=True
        )
        if opened := await prompt(self.app, "Open", [question], lambda typed: self._open(typed_path(typed))):
            await self._show(*opened)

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
            app, "Import", [IMPORT_QUESTION, TextRequest("The store", "memory.db", is_path=True)], run
        ):
            await app.adopt(done[0])
            await show_imported(app, done[1])


def _draw(found: FoundSource, width: int) -> Content:
    start, place = fit(shown_line(found.assistant, "bold"), 13) + fit(Content(found.amount), 25), place_of(found.path)
    # A project's name ends its path.
    room = max(width - start.cell_length, 10)
    return start + shown_line(place if len(place) <= room else f"…{place[1 - room :]}", MUTED)
