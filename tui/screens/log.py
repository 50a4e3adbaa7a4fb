"""Log: who changed what and when, newest first."""

from collections.abc import Sequence
from functools import partial
from typing import ClassVar

from textual.binding import BindingType
from textual.content import Content

from rules.review.history import decision_words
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
from tui.screens.tab import ListTab
from tui.widgets.keys import bind, hidden
from tui.widgets.pane import Block
from tui.widgets.plans import entry_blocks, entry_line
from tui.widgets.text import muted, shown_line

_MOST_ROWS_OFFERED = 500


class LogScreen(ListTab[Entry]):
    BINDINGS: ClassVar[list[BindingType]] = [bind("undo", "undo this"), bind("verify"), *hidden("purge")]
    NOTHING_SELECTED = "The log is empty."

    def __init__(self) -> None:
        super().__init__("Audit log (times in UTC)")
        self._undone: dict[int, int] = {}
        self._subjects: dict[int, str] = {}

    async def read(self) -> Sequence[Entry]:
        return await self.app.in_thread(self._read_entries)

    def _read_entries(self, progress: Progress) -> Sequence[Entry]:
        entries = reading.entries(self.workspace.store)
        self._undone = reading.undone(entries)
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
        return f"Entry {item.id}", await self.app.in_thread(lambda _: entry_blocks(self.workspace, item))

    def nothing(self) -> Content:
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
