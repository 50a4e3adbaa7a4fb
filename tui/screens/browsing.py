"""The review's four panes, and every way of looking that changes nothing. `review` adds the decisions."""

import time
from dataclasses import replace
from typing import ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.content import Content
from textual.widgets import Input

from rules.review.listing import SORTS, VISITS, Item, Listing, Query, findings_of
from store.base.progress import Progress
from store.base.wording import counted
from store.model.rows import Row
from tui.dialogs.approval import Approval
from tui.dialogs.choice import Option, choose
from tui.jobs import Job
from tui.screens.tab import Tab
from tui.views import review_notes
from tui.views.rows import field_blocks
from tui.widgets.keys import bind, hidden
from tui.widgets.list_box import ListBox, typed_keys
from tui.widgets.pane import Block, Pane
from tui.widgets.picker import Picker
from tui.widgets.row_list import RowList
from tui.widgets.rule_list import RuleList, View
from tui.widgets.text import MUTED, muted, shown_line
from tui.widgets.violations import Violations

# While the audit fills in, the list is sorted again no more often than this, times what a sort takes.
_RESORT_SECONDS, _RESORT_SHARE = 0.2, 10
# In place of the findings' revision: the list was sorted when the audit was complete.
_FINAL = -2
_TYPING_SECONDS, _STALE_SECONDS = 0.4, 1.5


class Browsing(Tab):
    BINDINGS: ClassVar[list[BindingType]] = [
        *hidden("next_rule", "previous_rule", "next_finding", "weekly", "sort", "clear", "mark", "mark_all", "accept"),
        bind("find"),
        bind("filter"),
    ]
    AUTO_FOCUS = "#rows"

    def __init__(self) -> None:
        super().__init__()
        self.place = self.app.background.place
        if self.view.rule not in self.workspace.audit.rules:
            self.place.query = replace(self.view, rule=None)
        self.rule_list, self.rows = RuleList(self.workspace), RowList(self.workspace)
        self.fields, self.violations = Pane(id="fields"), Violations()
        self._find = FindBox(self.rows, self.view.text, placeholder="find in keys, text, tags and quotes")
        self._find.display = False
        self._inspected: Item | None = None
        self._wanted = self.place.item
        self._revision = self._sorted_revision = -1
        self._next_resort = self._shown_at = 0.0
        self._urgency = 0
        self._rule_had_rows = False

    @property
    def view(self) -> Query:
        return self.place.query

    def body(self) -> ComposeResult:
        yield from (self.rule_list, self.rows, self.fields, self.violations, self._find)

    def reload(self) -> None:
        self._relist(keep_order=self.rows.query_shown == self.view and self._is_under_way)

    @property
    def _is_under_way(self) -> bool:
        """Once a person is working through a finished list, it is not sorted again under them."""
        return self.rows.listing is not None and self._sorted_revision == _FINAL

    def _relist(self, *, keep_order: bool = False) -> Job:
        workspace, query, earlier = self.workspace, self.view, list(self.rows.items) if keep_order else None
        audit, started = workspace.audit, time.monotonic()
        revision = _FINAL if audit.is_complete else audit.findings.revision

        def work(progress: Progress) -> Listing:
            listing = Listing(workspace, query, progress)
            if earlier:
                listing.keep_order_of(earlier, progress)
            return listing

        def show(listing: Listing) -> None:
            self._sorted_revision = revision
            self._next_resort = time.monotonic() + max(_RESORT_SECONDS, _RESORT_SHARE * (time.monotonic() - started))
            is_same_view = self.rows.query_shown == query
            stays = is_same_view and (keep_order or self.rows.was_moved)
            wanted = self._wanted if self._wanted is not None else self.rows.current if stays else None
            self.rows.was_moved = stays or wanted in listing.members
            if audit.is_complete or wanted in listing.members:
                self._wanted = None
            self.rows.take(listing, wanted, self._empty_note(), fallback=self.rows.cursor if stays else 0)
            self._show_all()
            if keep_order:
                self._leave_finished_rule()

        return self.app.jobs.start(work, show, name=(self, "listing"))

    async def look_at(self, query: Query, item: Item | None = None) -> None:
        self.place.query, self._wanted = query, item
        self._rule_had_rows = False
        self.rows.marked.clear()
        self.rule_list.update(query, self._row_count)
        await self._relist().briefly()

    @property
    def _row_count(self) -> int:
        return self.rows.listing.row_count if self.rows.listing else len(self.workspace.store.memory.rows)

    def _empty_note(self) -> Content:
        return review_notes.no_rows(self.workspace, self.view)

    def tick(self) -> None:
        super().tick()
        revision = self.workspace.audit.findings.revision
        # Redrawing every pane would be felt between two cursor keys, so it is done less often while they come.
        is_typing = time.monotonic() - self.app.jobs.last_input < _TYPING_SECONDS
        patience = _STALE_SECONDS if is_typing else 0 if self.workspace.audit.is_complete else _TYPING_SECONDS
        if time.monotonic() - self._shown_at < patience:
            return
        self._shown_at = time.monotonic()
        if revision != self._revision and not self.rule_list.is_settling:
            self.rows.redraw()
            self._show_all()
        is_due = time.monotonic() > self._next_resort and not self.app.jobs.named((self, "listing"))
        if is_due and self._sorted_revision not in (revision, _FINAL):
            self._relist()

    def store_changed(self, row_ids: set[int]) -> None:
        current = self.rows.current
        self.rows.follow(row_ids, self._empty_note())
        is_own_decision = isinstance(self.app.screen, Approval) and self.app.screen.is_writing
        is_settled = current in row_ids or self.workspace.audit.is_complete
        self.rows.was_moved |= is_own_decision
        if is_own_decision and is_settled and current == self.rows.current and self.rows.is_done_with(self._urgency):
            self.rows.place(self.rows.cursor + 1)
        self._show_all()
        if not self._leave_finished_rule():
            self.reload()

    def _leave_finished_rule(self) -> bool:
        """When a person has cleared the rule in view, the next failing one takes its place."""
        rule, audit = self.view.rule, self.workspace.audit
        if not (rule and self._rule_had_rows and audit.standing(rule)[0] in ("passed", "not_checked")):
            return False
        self._rule_had_rows = False
        self.place.query = (self.rule_list.next_failing() or View()).applied_to(self.view)
        self._relist()
        return True

    def _show_all(self) -> None:
        self._revision = self.workspace.audit.findings.revision
        self.rule_list.update(self.view, self._row_count)
        self.inspect()
        self.update_bars()

    @on(Picker.Moved, "#rows")
    def inspect(self) -> None:
        """Show the item under the cursor. Actions call it first, in case the panes have not caught up."""
        workspace, item, row = self.workspace, self.rows.current, self.rows.row
        is_same = item == self._inspected
        self._inspected = self.place.item = item
        self._urgency = self.rows.urgency(self.rows.cursor)
        if not is_same:
            self.violations.turn_to(row.id if row else None)
        self.rows.set_title(review_notes.rows_title(self.view), self._position())
        if row:
            source = shown_line(f"from {row.origin.source}" if row.origin.source else "", MUTED)
            self.fields.set_title(shown_line(workspace.store.memory.address(row)), source)
            self.fields.show(field_blocks(row, self.view.text.split()), keep_place=is_same)
            self._load_evidence(row)
        else:
            title, blocks = review_notes.about_rule(workspace, item if isinstance(item, str) else self.view.rule)
            self.fields.set_title(title)
            self.fields.show(blocks)
        findings = [] if item is None else findings_of(workspace, item, self.view)
        nothing = review_notes.no_findings(workspace) if row else []
        self.violations.take(findings, workspace.audit.rules, nothing, can_write=not self.app.is_readonly)
        self._rule_had_rows |= item is not None and self.rows.query_shown == self.view

    def _position(self) -> Content:
        rows, marked = self.rows, f"{len(self.rows.marked):,} marked · " if self.rows.marked else ""
        return muted(
            f"{marked}{rows.cursor + 1:,} of {counted(len(rows.items), 'row')} · {self.view.sort}" if rows.items else ""
        )

    def _load_evidence(self, row: Row) -> None:
        from tui.views.evidence import evidence_blocks

        def show(blocks: dict[int, list[Block]]) -> None:
            if self._inspected == row.id:
                self.violations.take_evidence(blocks)

        self.app.jobs.start(lambda job: evidence_blocks(self.workspace, row, job), show, name=(self, "evidence"))

    @on(Picker.Moved, "#rules")
    async def _rule_chosen(self) -> None:
        if (view := self.rule_list.current) and view != View.of(self.view):
            await self.look_at(view.applied_to(self.view))

    async def action_next_rule(self) -> None:
        self.rule_list.place(self.rule_list.cursor + 1)
        await self._rule_chosen()

    async def action_previous_rule(self) -> None:
        self.rule_list.place(self.rule_list.cursor - 1)
        await self._rule_chosen()

    def action_next_finding(self) -> None:
        self.inspect()
        self.violations.select_next()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return self.focused is not self._find or action in ("next_pane", "previous_pane")

    def action_find(self) -> None:
        self.minimize()
        self._find.value = self.view.text
        self._find.display = True
        self.set_focus(self._find)

    @on(Input.Changed)
    def _typed(self) -> None:
        if self._find.value != self.view.text and self.focused is self._find:
            self.place.query = replace(self.view, text=self._find.value)
            self._relist()

    @on(Input.Blurred)
    def _hide_find(self) -> None:
        self._find.display = self.focused is self._find

    async def action_accept(self) -> None:
        if self.focused is self.rule_list:
            await self._rule_chosen()
            self.set_focus(self.rows)
        else:
            await self.open_item()

    async def keep_finding(self, text: str) -> None:
        self.set_focus(self.rows)
        await self.look_at(
            replace(self.view, text=text), self.rows.current if self.rows.was_moved or not text else None
        )

    async def open_item(self) -> None:
        """What Enter does on a row."""

    async def action_clear(self) -> None:
        view = self.view
        if self.maximized:
            self.minimize()
        elif self.rows.marked:
            self.rows.marked.clear()
            self.rows.redraw()
            self.inspect()
        elif view.text:
            await self.keep_finding("")
        elif view != Query(sort=view.sort):
            only_rule = View.of(view).applied_to(Query(sort=view.sort))
            await self.look_at(only_rule if only_rule != view else Query(sort=view.sort), self.rows.current)

    def action_mark(self) -> None:
        if isinstance(item := self.rows.current, int):
            self.rows.marked ^= {item}
            self.rows.redraw()
            self.rows.move(1)
            self.inspect()

    def action_mark_all(self) -> None:
        self.rows.marked = set() if self.rows.marked else {item for item in self.rows.items if isinstance(item, int)}
        self.rows.redraw()
        self.inspect()

    async def action_weekly(self) -> None:
        cycle = [None, *VISITS, None]
        await self.look_at(replace(self.view, visit=cycle[cycle.index(self.view.visit) + 1]))

    async def action_sort(self) -> None:
        options = [Option(sort, Content(sort)) for sort in SORTS]
        await choose(
            self.app, "Sort by", options, lambda sort: self.look_at(replace(self.view, sort=sort)), self.view.sort
        )

    async def action_filter(self) -> None:
        from tui.flows.filtering import choose_filter

        await choose_filter(self.app, self.view, self.look_at)


class FindBox(ListBox):
    BINDINGS: ClassVar[list[BindingType]] = [bind("accept", "keep"), bind("clear")]

    async def action_accept(self) -> None:
        await typed_keys(self)
        await self.query_ancestor(Browsing).keep_finding(self.value.strip())

    async def action_clear(self) -> None:
        await self.query_ancestor(Browsing).keep_finding("")
