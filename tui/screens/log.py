"""Log: who changed what and when, newest first."""

from collections.abc import Sequence
from functools import partial
from typing import ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.content import Content
from textual.widgets import Input

from rules.review.history import decision_words
from rules.review.log_search import entries_with
from store.base.errors import UdmError
from store.base.progress import Progress
from store.ledger.log import reading
from store.ledger.log.entries import Entry
from store.ledger.log.scoped import changes_in_scope
from store.ledger.log.verify import verify
from tui.dialogs.asking import Option, choose
from tui.dialogs.dialog import show_lines, work_on
from tui.dialogs.purging import ask_purge
from tui.screens import everywhere
from tui.screens.tab import FindBox, ListTab
from tui.widgets.keys import bind, hidden, hint
from tui.widgets.pane import Block
from tui.widgets.plans import entry_blocks, entry_line
from tui.widgets.text import muted, shown_line

_MOST_ROWS_OFFERED = 500
_HEADING = "Audit log (times in UTC)"


class LogScreen(ListTab[Entry]):
    BINDINGS: ClassVar[list[BindingType]] = [
        bind("undo", "undo this"),
        bind("find"),
        bind("verify"),
        *hidden("purge", "clear"),
    ]
    NOTHING_SELECTED = "No entry is selected."

    def __init__(self) -> None:
        super().__init__(_HEADING)
        self._words: list[str] = []
        self._find = FindBox(self.list, "find by name, action, date, rule, or any words of a row", self._keep)
        self._undone: dict[int, int] = {}
        self._subjects: dict[int, str] = {}

    def body(self) -> ComposeResult:
        yield from (*super().body(), self._find)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return self.focused is not self._find

    def action_find(self) -> None:
        self._find.open(" ".join(self._words))

    @on(Input.Changed)
    def _typed(self) -> None:
        if self.focused is self._find:
            self._look_for(self._find.value)

    def _look_for(self, text: str) -> None:
        if text.split() != self._words:
            self._words = text.split()
            self.reload()

    async def _keep(self, text: str) -> None:
        self.set_focus(self.list)
        self._look_for(text)

    async def action_clear(self) -> None:
        await self._keep("")

    async def read(self) -> Sequence[Entry]:
        words = self._words
        found = await self.app.in_worker(entries_with, words) if words else None
        self.heading = f"{_HEADING} · “{' '.join(words)}”" if words else _HEADING
        return await self.app.in_thread(partial(self._read_entries, found))

    def _read_entries(self, found: set[int] | None, progress: Progress) -> Sequence[Entry]:
        entries = reading.entries(self.workspace.store)
        self._undone = reading.undone(entries)
        entries = [entry for entry in entries if found is None or entry.id in found]
        self._subjects = {}
        for entry in progress.track(entries[-_MOST_ROWS_OFFERED:], "Reading the log"):
            changes, _ = changes_in_scope(self.workspace.store, self.workspace.lens, entry.id, limit=1)
            names = [change.row.name for change in changes.rows]
            names += [decision_words(each, self.workspace.store.memory.rows) for each in changes.decisions]
            self._subjects[entry.id] = "".join(names)
        return entries[::-1]

    def identity(self, item: Entry) -> object:
        """Until the cursor is moved, it stays on the newest entry."""
        return item.id if self.list.was_moved else None

    def draw(self, item: Entry, width: int) -> Content:
        return entry_line(item, self._subjects.get(item.id), self._undone.get(item.id), width)

    async def describe(self, item: Entry) -> tuple[str, list[Block]]:
        return f"Entry {item.id}", await self.app.in_thread(
            lambda _: entry_blocks(self.workspace, item, words=self._words)
        )

    def nothing(self) -> Content:
        if self._words:
            return "No entry matches. " + hint("clear", "shows them all")
        return muted("Nothing has been decided yet. Each approval will stand here, with who made it and when.")

    async def action_undo(self) -> None:
        await everywhere.action_undo(self, (await self.selected()).id)

    async def action_verify(self) -> None:
        result = await work_on(self.app, "Verifying the log", partial(verify, self.workspace.store, None))
        title = "✓ The log verifies" if result.ok else "✖ The log does not verify"
        await show_lines(self.app, title, result.lines(self.app.lens))

    async def action_purge(self) -> None:
        """The way to purge a row that has already been deleted."""
        changes, _ = changes_in_scope(
            self.workspace.store, self.workspace.lens, (await self.selected()).id, limit=_MOST_ROWS_OFFERED
        )
        options = [Option(change.row.id, shown_line(change.row.name)) for change in changes.rows]
        if not options:
            raise UdmError("This entry holds no row's values.")
        if row_id := await choose(self.app, "Purge which row?", options):
            await ask_purge(self.app, row_id)
