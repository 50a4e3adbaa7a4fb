"""Review's panes, and the keys that change what is in view."""

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, ClassVar, cast

from textual import events, on
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.content import Content
from textual.widgets import Input

from rules.base.finding import Finding
from rules.review.listing import SORTS, VISITS, Item, Pages, Query, findings_of, is_wanted
from store.base.errors import UdmError
from store.base.progress import Progress
from store.model.rows import Row
from tui.dialogs.asking import Option, choose
from tui.screens.review.lists import (
    ALL,
    QUEUE,
    PagedLines,
    RowList,
    RuleList,
    View,
    has_seen_all,
)
from tui.screens.review.violations import Violations
from tui.screens.review.wording import about_rule, fix_verb, no_findings, no_rows, rows_title
from tui.screens.tab import FindBox, Tab
from tui.widgets.bars import KeyBar
from tui.widgets.keys import GROUPS, hidden, hint
from tui.widgets.lists import Picker
from tui.widgets.pane import Pane, said_once
from tui.widgets.rows import field_blocks
from tui.widgets.shell import WIDE
from tui.widgets.text import count_so_far, muted, shown_line

if TYPE_CHECKING:
    from rules.replay.viewing import EvidenceView

_MOST_EVIDENCE_SHOWN = 8
_LOOK_AHEAD = 4


class ReviewScreen(Tab):
    BINDINGS: ClassVar[list[BindingType]] = hidden(*GROUPS["Review"], "accept")
    FLOWS = (*(f"tui.screens.review.{each}" for each in ("deciding", "inspecting", "asking", "splitting")), *Tab.FLOWS)
    AUTO_FOCUS = "#rows"

    def __init__(self) -> None:
        super().__init__()
        self.place = self.app.place
        self.rule_list, self.rows = RuleList(), RowList()
        self.fields, self.violations = Pane(id="fields"), Violations()
        self._find = FindBox(self.rows, "find in keys, text, tags and quotes", self.find_text)
        self._inspected: Item | None = None
        # Whether the cursor follows its row when the order changes. Until then it stays on the worst one.
        self._is_anchored = False
        # From a step through the list of rules until the person turns to the rows.
        self._is_stepping = False
        # A store that has nothing to decide opens on all its rows.
        self._is_opening = True
        # While the audit starts over, the cursor waits at the top for the worst row.
        self._was_judged = self._is_starting_over = False
        # After a decision, the cursor goes to whichever of these rows is then listed first.
        self._candidates: list[Item] | None = None

    @property
    def view(self) -> Query:
        return self.place.query

    def body(self) -> ComposeResult:
        yield from (self.rule_list, self.rows, self.fields, self.violations, self._find)

    def on_resize(self) -> None:
        self._place_rules()

    @on(events.DescendantFocus)
    def _place_rules(self) -> None:
        """A narrow screen shows the rules only while the person is choosing among them."""
        is_choosing = self.focused is self.rule_list or self._is_stepping
        self.rule_list.display = is_choosing or self.app.size.width >= WIDE
        self.rows.set_class(not self.rule_list.display, "-alone")
        self._title_rows()

    def reload(self) -> None:
        rules = self.app.summary.rules
        if rules and self.view.rule not in rules:
            self.place.query = replace(self.view, rule=None)
        self.app.load(self, "rows", self._list_rows)

    def audit_changed(self) -> None:
        # Under a dialog the list keeps still, so that the decision moves on from the row that it was about.
        if self.is_active and not self.rule_list.is_settling:
            self.reload()

    def on_screen_resume(self) -> None:
        # Back from a dialog. A tab that is switched to is reloaded anyway.
        if self.rows.query_shown and not self.app.is_writing:
            self.reload()

    async def look_at(self, query: Query, item: Item | None = None, *, is_stepping: bool = False) -> None:
        self.place.query, self.place.wanted, self._is_stepping = query, item, is_stepping
        self.rows.marked.clear()
        self.rule_list.update(query)
        self.reload()
        await self.caught_up()

    async def _list_rows(self) -> None:
        workspace, query, rows = self.workspace, self.view, self.rows
        stays = rows.query_shown == query and (self._is_anchored or rows.was_moved)
        cursor, is_complete = rows.cursor, self.app.summary.is_complete
        wanted, candidates = self.place.wanted, self._candidates if rows.query_shown == query else None
        anchors = candidates if candidates is not None else [rows.item] if stays and rows.item is not None else []
        near = rows.around(0)

        def read(_: Progress) -> tuple[PagedLines, int | None, int, int, int]:
            lines, stored = PagedLines(workspace, query), workspace.store.memory.count()
            found = None if wanted is None else lines.pages.position(wanted)
            if found is None:
                # Past the end of the queue, what was passed over comes again, worst first.
                start = 0 if candidates is not None and query.is_queue else None
                found = min((at for at in map(lines.pages.position, anchors) if at is not None), default=start)
            at = min(cursor * stays if found is None else found, len(lines))
            lines.read(range(at + near.start, at + near.stop))
            in_scope = workspace.findings.rows_in_scope().total() if workspace.lens.restricted else stored
            return lines, found, stored, in_scope, Pages(workspace, Query(to_decide=True)).count()

        lines, at, stored, self.rule_list.row_count, self.rule_list.to_decide = await self.app.in_thread(read)
        if has_seen_all(self.app.summary) and not lines.is_judged:
            # A purge has just emptied the cache, and what is not yet found again must not read as done.
            self.app.summary = lines.summary
        self._is_starting_over |= self._was_judged and not lines.is_judged
        self._is_starting_over &= query.is_queue and not rows.was_moved
        if self._is_starting_over and at:
            at = 0
            await self.app.in_thread(lambda _: lines.read(near))
        self._was_judged, self._is_starting_over = lines.is_judged, self._is_starting_over and not lines.is_judged
        if lines.is_judged and self._is_opening:
            self._is_opening = False
            if query.is_queue and stored and (not lines or (rows.was_moved and at is None)):
                self.place.query, self.place.wanted = (
                    Query(sort=query.sort),
                    wanted or rows.item if rows.was_moved else wanted,
                )
                self.reload()
                return
        self._candidates = None
        if at is not None or is_complete:
            self.place.wanted = None
        # Keys pressed meanwhile count from where the row now stands.
        moved = rows.cursor - cursor if rows.query_shown == query else 0
        rows.was_moved, self._is_anchored = bool(moved), stays or at is not None or is_complete
        rows.take(lines, (cursor * stays if at is None else at) + moved, no_rows(self.app, self.view, stored))
        self.rule_list.update(query)
        self.set_class(query.is_queue and not lines, "-done")
        self.inspect()
        self._place_rules()

    async def decided(self, row_ids: set[int]) -> None:
        """Go on to the next row once this one no longer comes before it, and to the next rule once this one passes."""
        rows, rules, view, line = self.rows, self.app.summary.rules, self.view, self.rows.current
        self._is_anchored, self._is_stepping = True, False
        if line:
            now = await self.app.in_thread(lambda _: findings_of(self.workspace, line.item, view))
            is_done = any(is_wanted(each, view) for each in line.findings) and not any(is_wanted(e, view) for e in now)
            nearby = (rows.items[at] for at in range(rows.cursor, min(rows.cursor + _LOOK_AHEAD, len(rows.items))))
            self._candidates = [each.item for each in nearby if each and not (is_done and each is line)]
        if len(row_ids) == 1 and rows.item not in row_ids and not rows.marked and not (line and is_done):
            # It was added, or an undo has brought it back.
            (self.place.wanted,) = row_ids
        if view.rule in rules and line and rules[view.rule].is_final and not rules[view.rule].open:
            views = (each for each in self.rule_list.items if isinstance(each, View))
            failing = (each for each in views if each.rule in rules and rules[each.rule].open)
            self.place.query, self.place.wanted = next(failing, QUEUE).applied_to(view), None
        self.reload()

    @on(Picker.Moved, "#rows")
    def _row_moved(self) -> None:
        if self._is_stepping and self.rows.was_moved:
            self._is_stepping = False
            self._place_rules()
        self.inspect()

    def inspect(self) -> None:
        """Show the item under the cursor. Actions call it first, in case the panes have not caught up."""
        app, line, item, row = self.app, self.rows.current, self.rows.item, self.rows.row
        is_same, self._inspected, self.place.item = item == self._inspected, item, item
        if not is_same:
            self.violations.forget()
        nothing = [no_findings(app.summary)] if row else []
        findings = line.findings if line else []
        self.violations.take(row, findings, app.summary.rules, nothing, can_write=not app.is_readonly)
        self._show_fields(keep_place=is_same)
        self._title_rows()
        if row:
            if not (is_same or app.summary.is_complete):
                app.worker.first([row.id])
            app.load(self, "evidence", partial(self._show_evidence, row))

    @on(Violations.Selected)
    def _finding_selected(self) -> None:
        self._show_fields(keep_place=True)

    def _show_fields(self, *, keep_place: bool) -> None:
        line, item, finding = self.rows.current, self.rows.item, self.violations.finding
        if line and line.row:
            marks = finding.flag.marks if finding and not finding.dismissal else ()
            blocks, common = said_once(field_blocks(line.row, self.view.text.split(), marks))
            self.fields.set_title(shown_line(line.address), self.fields.fitted(common))
            self.fields.show(blocks, keep_place=keep_place)
        else:
            state = self.app.summary.rules.get((item if isinstance(item, str) else self.view.rule) or "")
            self.fields.set_title(f"{state.rule.id} {state.rule.title}" if state else "")
            self.fields.show(about_rule(state.rule) if state else [])
        self.query_one(KeyBar).update()

    def _title_rows(self) -> None:
        rows, view, summary = self.rows, self.view, self.app.summary
        left = count_so_far(self.rule_list.to_decide, is_final=has_seen_all(summary))
        title = Content(f"{left} to decide") if view.is_queue else rows_title(view) + muted(f" · {left} to decide")
        notes = [f"{len(rows.marked):,} marked"] if rows.marked else []
        if rows.items:
            notes += [f"{rows.cursor + 1:,} of {len(rows.items):,}", rows.label.caption]
            notes += [] if view.sort == SORTS[0] else [f"by {view.sort}"]
        rules = [] if self.rule_list.display else [hint("next_rule", f"rules {self.rule_list.in_a_line}".strip())]
        rows.set_title(title, muted(" · ").join([*rules, *map(muted, notes)]))

    async def _show_evidence(self, row: Row) -> None:
        first = replace(row, values={**row.values, "evidence": row.evidence[:_MOST_EVIDENCE_SHOWN]})
        views: list[EvidenceView] = (
            await self.app.in_worker("rules.replay.viewing:evidence_of", first) if row.evidence else []
        )
        if self._inspected == row.id:
            self.violations.take_evidence(views)
        if row.origin.format == "markdown" and not (row.is_note or views):
            notes: list[Row] = await self.app.in_worker("rules.replay.notes:notes_behind", row)
            if self._inspected == row.id:
                self.violations.take_evidence(views, notes)

    def counts_changed(self) -> None:
        if not self.rows.items:
            self.reload()

    def keys_that_matter(self) -> dict[str, str | None]:
        finding = self.violations.finding
        if self.focused is self._find:
            return {"accept": "keep", "clear": None}
        if self.rows.marked:
            names = ["fix", "edit", "retag", "move", "dismiss_finding", "confirm", "delete", "clear"]
        elif self.app.is_readonly:
            names = ["replay", "raw", "find", "filter", "quit"]
        elif not self.rows.items:
            names = ["write_back", "undo", "quit"] if self.app.counts["sync"] else ["import", "add", "quit"]
        elif finding and not finding.dismissal:
            names = ["fix", "delete", "dismiss_finding", "other_row" if finding.related else "replay", "fix_all"]
            names[1:1] = ["split"] if finding.rule == "X11" else []
            names[1:1] = ["ask_user"] if finding.related and not finding.is_fixable else []
        else:
            names = ["edit", "confirm", "delete", "add", "find", "quit"]
        keys = dict[str, str | None].fromkeys([*names, "help"])
        if finding and "fix" in keys and not self.rows.marked:
            keys["fix"] = fix_verb(finding)
            if "split" in keys:
                keys["split"] = "edit parts"
            if keys["fix"] == "delete" and finding.row == self.rows.row:
                del keys["delete"]
        return keys

    # What the flows act on

    async def caught_up(self) -> None:
        await self.app.settled()
        await self.app.loaded(self, "rows")
        await self.app.loaded(self.rows)

    async def row(self) -> Row:
        await self.caught_up()
        if row := self.rows.row:
            return row
        raise UdmError("No row is selected.")

    async def chosen(self) -> list[Row]:
        """The marked rows, or else the selected one."""
        rows = await self.app.in_thread(lambda _: self.workspace.store.memory.get_many(self.rows.marked))
        return [rows[each] for each in sorted(rows)] or [await self.row()]

    async def finding(self) -> Finding:
        await self.caught_up()
        self.inspect()
        if finding := self.violations.finding:
            return finding
        if not self.rows.row:
            raise UdmError("No row is selected.")
        raise UdmError(f"This row has no finding{'' if self.app.summary.is_complete else ' so far'}.")

    def unmark(self) -> None:
        self.rows.marked.clear()
        self.rows.redraw()
        self.inspect()

    # Keys

    @on(Picker.Moved, "#rules")
    def _rule_moved(self) -> None:
        self.app.start_flow(self._rule_chosen)

    async def _rule_chosen(self) -> None:
        if isinstance(view := self.rule_list.current, View) and view != View.of(self.view):
            await self.look_at(view.applied_to(self.view), is_stepping=view != QUEUE)

    @on(Picker.Clicked, "#rules")
    def _fold(self) -> None:
        if isinstance(status := self.rule_list.current, str):
            self.rule_list.unfolded ^= {status}
            self.rule_list.update(self.view)

    async def action_next_rule(self) -> None:
        self.rule_list.step(1)
        await self._rule_chosen()

    async def action_previous_rule(self) -> None:
        self.rule_list.step(-1)
        await self._rule_chosen()

    def action_next_pane(self) -> None:
        self.rule_list.display = True
        super().action_next_pane()

    def action_previous_pane(self) -> None:
        self.rule_list.display = True
        super().action_previous_pane()

    def action_next_finding(self) -> None:
        self.inspect()
        self.violations.select_next()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return self.focused is not self._find or action in ("next_pane", "previous_pane")

    def action_find(self) -> None:
        self.minimize()
        self._find.open(self.view.text)

    @on(Input.Changed)
    def _typed(self) -> None:
        if self._find.value != self.view.text and self.focused is self._find:
            self.place.query = replace(self.view, text=self._find.value)
            self.reload()

    async def action_accept(self) -> None:
        if self.focused is self.rule_list and isinstance(self.rule_list.current, str):
            self._fold()
        elif self.focused is self.rule_list:
            await self._rule_chosen()
            self.set_focus(self.rows)
        else:
            await self.app.run_action("raw" if self.app.is_readonly else "edit", self)

    async def find_text(self, text: str) -> None:
        self.set_focus(self.rows)
        await self.look_at(replace(self.view, text=text), self.rows.item if self.rows.was_moved or not text else None)

    async def action_clear(self) -> None:
        view = self.view
        if self.maximized:
            self.minimize()
        elif self.rows.marked:
            self.unmark()
        elif view.text:
            await self.find_text("")
        elif not view.is_queue:
            home = (QUEUE if self.rule_list.to_decide or self.app.counts["sync"] else ALL).applied_to(
                Query(sort=view.sort)
            )
            only_rule = replace(View.of(view).applied_to(Query(sort=view.sort)), to_decide=view.to_decide)
            await self.look_at(only_rule if only_rule != view else home, self.rows.item)

    def action_mark(self) -> None:
        if isinstance(item := self.rows.item, int):
            self.rows.marked ^= {item}
            self.rows.redraw()
            self.rows.move(1)
            self.inspect()

    async def action_mark_all(self) -> None:
        await self.caught_up()
        pages = cast(PagedLines, self.rows.items).pages
        items = [] if self.rows.marked else await self.app.in_thread(lambda _: pages.page(0, pages.count()))
        self.rows.marked = {item for item in items if isinstance(item, int)}
        self.rows.redraw()
        self.inspect()

    async def action_weekly(self) -> None:
        cycle = [None, *VISITS, None]
        await self.look_at(replace(self.view, visit=cycle[cycle.index(self.view.visit) + 1]))

    async def action_sort(self) -> None:
        options = [Option(sort, Content(sort)) for sort in SORTS]
        if sort := await choose(self.app, "Sort by", options, self.view.sort):
            await self.look_at(replace(self.view, sort=sort))
