"""Review: the rules, the rows, the selected row beside its violations, and what a person can decide about them."""

from collections.abc import Sequence
from typing import ClassVar

from textual.binding import BindingType

from rules.base.finding import Finding
from rules.review.listing import Item, Listing, Query, findings_of, is_wanted
from store.base.errors import UdmError
from store.base.progress import Progress
from store.base.wording import counted
from store.ledger.changes import Confirm, Delete, Merge
from store.model.rows import Row
from tui.dialogs import preview as previews
from tui.dialogs.viewer import Viewer
from tui.flows import editing, fixing
from tui.screens.browsing import Browsing
from tui.views.raw import json_blocks
from tui.widgets.keys import bind, hidden, key_of, writes
from tui.widgets.violations import SECRETS_RULE


class ReviewScreen(Browsing):
    BINDINGS: ClassVar[list[BindingType]] = [
        *map(bind, ("fix", "fix_all", "edit", "dismiss_finding", "confirm", "delete", "undo", "find", "filter")),
        *map(bind, ("raw", "replay", "history", "links")),
        *hidden("editor", "add", "rename", "move", "merge_marked", "pack", "scope", "judge", "purge", "other_row"),
    ]

    @property
    def row(self) -> Row:
        if row := self.rows.row:
            return row
        raise UdmError("No row is selected.")

    @property
    def chosen(self) -> list[Row]:
        """The marked rows, or else the selected one."""
        stored = self.workspace.store.memory.rows
        return [stored[each] for each in sorted(self.rows.marked) if each in stored] or [self.row]

    def _open_findings(self, items: Sequence[Item]) -> list[Finding]:
        found = (each for item in items for each in findings_of(self.workspace, item, self.view))
        return list({id(each): each for each in found if is_wanted(each, self.view) and not each.dismissal}.values())

    def _selected_finding(self) -> Finding:
        self.inspect()
        if (finding := self.violations.finding) is None:
            raise UdmError("This row has no finding." if self.rows.row else "No row is selected.")
        return finding

    def _unmark(self) -> None:
        self.rows.marked.clear()
        self.rows.redraw()
        self.inspect()

    async def open_item(self) -> None:
        await self.app.run_action("raw" if self.app.is_readonly else "edit", self)

    @writes
    async def action_fix(self) -> None:
        if self.rows.marked:
            await self.action_fix_all()
            return
        finding = self._selected_finding()
        changes = finding.changes
        if finding.rule == SECRETS_RULE:
            await self.action_purge()
        elif len(changes) == 1 and isinstance(merge := changes[0], Merge):
            await self._merge([merge.keep, *merge.absorb])
        else:
            await fixing.fix(self.app, finding)

    @writes
    async def action_fix_all(self) -> None:
        marked, workspace, query = sorted(self.rows.marked), self.workspace, self.view

        def gather(progress: Progress) -> list[Finding]:
            return self._open_findings(marked or Listing(workspace, query, progress).items)

        await fixing.fix_together(self.app, gather, self._unmark)

    @writes
    async def action_dismiss_finding(self) -> None:
        if not self.rows.marked:
            finding = self._selected_finding()
            if finding.dismissal:
                raise UdmError(f"It is already dismissed. To take that back, undo it in the log ({key_of('log')}).")
            await editing.dismiss(self.app, [finding])
            return
        rule = self.view.rule or self._selected_finding().rule
        if not (findings := [each for each in self._open_findings(sorted(self.rows.marked)) if each.rule == rule]):
            raise UdmError(f"No marked row has a finding of rule {rule}.")
        await editing.dismiss(self.app, findings, self._unmark)

    @writes
    async def action_confirm(self) -> None:
        rows, current = self.chosen, self.rows.current

        def go_on() -> None:
            if not self.rows.marked and self.rows.current == current:
                self.rows.place(self.rows.cursor + 1)
            self._unmark()

        await previews.preview(self.app, f"Confirm {_named(rows)}", [Confirm(row.id) for row in rows], go_on)

    @writes
    async def action_delete(self) -> None:
        rows = self.chosen
        await previews.preview(self.app, f"Delete {_named(rows)}", [Delete(row.id) for row in rows], self._unmark)

    @writes
    async def action_edit(self) -> None:
        await editing.edit(self.app, self.row)

    @writes
    async def action_editor(self) -> None:
        from tui.flows.editor import edit_in_editor

        await edit_in_editor(self.app, self.row)

    @writes
    async def action_add(self) -> None:
        await editing.add(self.app, self.view.table)

    @writes
    async def action_rename(self) -> None:
        await editing.rename(self.app, self.row)

    @writes
    async def action_move(self) -> None:
        await editing.move(self.app, self.row)

    @writes
    async def action_scope(self) -> None:
        from tui.flows.scoping import scope_rows

        await scope_rows(self.app, self.chosen)

    @writes
    async def action_merge_marked(self) -> None:
        if len(self.rows.marked) < 2:
            raise UdmError(f"Mark two or more rows with {key_of('mark')} first.")
        await self._merge(sorted(self.rows.marked))

    async def _merge(self, row_ids: Sequence[int]) -> None:
        from tui.dialogs.merging import Merging

        await self.app.push_screen(Merging([self.workspace.store.memory.rows[each] for each in row_ids], self._unmark))

    @writes
    async def action_purge(self) -> None:
        from tui.flows.purging import ask_purge

        await ask_purge(self.app, self.row.id)

    async def action_other_row(self) -> None:
        finding = self._selected_finding()
        involved = [row.id for row in (finding.row, *finding.related) if row]
        if len(involved) < 2 or self.row.id not in involved:
            raise UdmError("This finding names no other row.")
        other = involved[(involved.index(self.row.id) + 1) % len(involved)]
        is_listed = self.rows.listing is not None and other in self.rows.listing.members
        await self.look_at(self.view if is_listed else Query(sort=self.view.sort), other)

    async def action_raw(self) -> None:
        row = self.row
        record = dict(row.values) if row.origin.record is None else {"row": row.values, "original": row.origin.record}
        await self.app.push_screen(Viewer(f"{row.name}, as stored: RAW", json_blocks(record, self.app.lens)))

    async def action_history(self) -> None:
        from tui.flows.undoing import show_history

        await show_history(self.app, self.row)

    async def action_replay(self) -> None:
        from tui.flows.replaying import open_evidence

        self.inspect()
        finding = self.violations.finding
        await open_evidence(self.app, self.row, finding.flag.entry if finding else None)

    async def action_links(self) -> None:
        from tui.dialogs.links import Links

        await self.app.push_screen(Links(self.row))

    async def action_pack(self) -> None:
        from tui.flows.files import ask_pack

        await ask_pack(self.app, self.chosen)

    async def action_judge(self) -> None:
        from tui.flows.judging import judge_row

        await judge_row(self.app, self.row)


def _named(rows: Sequence[Row]) -> str:
    return rows[0].name if len(rows) == 1 else counted(len(rows), "row")
