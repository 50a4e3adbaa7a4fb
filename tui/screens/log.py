"""Log: who changed what and when, newest first."""

from collections.abc import Sequence
from typing import ClassVar

from textual.binding import BindingType
from textual.content import Content

from rules.review.history import decision_words
from store.base.errors import UdmError
from store.base.progress import Progress
from store.ledger.log import reading
from store.ledger.log.entries import Entry
from store.ledger.log.scoped import changes_in_scope
from tui.dialogs.choice import Option, choose
from tui.dialogs.viewer import Viewer
from tui.dialogs.working import work_on
from tui.flows.undoing import preview_undo
from tui.screens.listed import Listed
from tui.views.entries import entry_blocks, entry_line
from tui.widgets.keys import bind, hidden, writes
from tui.widgets.pane import Block, text_blocks
from tui.widgets.text import muted, shown_line

_MOST_ROWS_OFFERED = 500


class LogScreen(Listed[Entry]):
    BINDINGS: ClassVar[list[BindingType]] = [bind("undo", "undo this"), bind("verify"), *hidden("purge")]
    NOTHING_SELECTED = "The log is empty."

    def __init__(self) -> None:
        super().__init__("Audit log (times in UTC)")
        self._undone: dict[int, int] = {}
        self._subjects: dict[int, str] = {}

    def read(self, progress: Progress) -> Sequence[Entry]:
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

    def describe(self, item: Entry, progress: Progress) -> tuple[str, list[Block]]:
        return f"Entry {item.id}", entry_blocks(self.workspace, item)

    def nothing(self) -> Content:
        return muted("Nothing has been decided yet. Each approval will stand here, with who made it and when.")

    @writes
    async def action_undo(self) -> None:
        await self.caught_up()
        await preview_undo(self.app, self.selected.id)

    async def action_verify(self) -> None:
        from store.ledger.log.verify import Verification, verify

        def show(result: Verification) -> None:
            title = "✓ The log verifies" if result.ok else "✖ The log does not verify"
            self.app.push_screen(Viewer(title, text_blocks(result.lines(self.app.lens))))

        await work_on(self.app, "Verifying the log", lambda job: verify(self.workspace.store, None, job), show)

    @writes
    async def action_purge(self) -> None:
        """The way to purge a row that has already been deleted."""
        from tui.flows.purging import ask_purge

        changes, _ = changes_in_scope(
            self.workspace.store, self.workspace.lens, self.selected.id, limit=_MOST_ROWS_OFFERED
        )
        options = [Option(change.row.id, shown_line(change.row.name)) for change in changes.rows]
        if not options:
            raise UdmError("This entry holds no row's values.")
        await choose(self.app, "Purge which row?", options, lambda row_id: ask_purge(self.app, row_id))
