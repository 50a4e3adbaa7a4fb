"""The week's page: counts and charts above, the list with its pane below, and the totals where there is room."""

from collections.abc import Sequence
from dataclasses import replace
from typing import ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Horizontal, Vertical
from textual.content import Content

from rules.reports.week import period, save_report
from rules.review.listing import Query
from rules.review.tally import RowTotals, row_totals
from rules.week.news import HEADINGS, Kind, NewsItem, Week, week
from rules.week.unheld import Statement, as_row, unheld
from store.base.errors import UdmError
from store.base.times import parse_time
from store.ledger.changes import Add, Delete
from tui.dialogs.asking import TextRequest, prompt, typed_path
from tui.dialogs.dialog import Viewer, work_on
from tui.dialogs.form import Form, form_for
from tui.dialogs.preview import preview
from tui.screens.overview.charts import Chart
from tui.screens.overview.items import KINDS, item_blocks, item_line
from tui.screens.overview.totals import total_blocks
from tui.screens.tab import ListTab
from tui.widgets.keys import hidden, hint
from tui.widgets.lists import Picker
from tui.widgets.pane import BLANK, Block, Pane, paragraph
from tui.widgets.text import GOOD, MUTED, count_so_far, fit, muted, shown_line

_MOST_OF_A_KIND = 200
# In a larger store the search index takes long to build, so that waits for its key.
_ROWS_SEARCHED_UNASKED = 3000


class OverviewScreen(ListTab[NewsItem]):
    BINDINGS: ClassVar[list[BindingType]] = [
        *hidden("accept", "keep", "edit", "wave_away", "delete", "report", "missing", "totals"),
        *hidden("next_kind", "previous_kind"),
    ]
    SAYS_LABEL_ONCE = True

    def __init__(self) -> None:
        super().__init__("The week")
        self._tally, self._totals = Pane("The week", id="counts"), Pane("Totals", id="totals")
        self._tally.can_focus = False
        self._charts = Chart("Findings", "findings", "$warning"), Chart("Trusted", "trusted", "$success")
        self._week: Week | None = None
        self._row_totals: RowTotals | None = None
        # None until they have been looked for.
        self._missing: list[Statement] | None = None
        self._wants_missing = False

    def body(self) -> ComposeResult:
        yield Vertical(
            Horizontal(self._tally, *self._charts, id="top"),
            Horizontal(Vertical(self.list, self.detail), self._totals),
        )

    def reload(self) -> None:
        super().reload()
        self.app.load(self, "totals", self._count_rows)
        self._wants_missing |= self.workspace.store.memory.count() <= _ROWS_SEARCHED_UNASKED
        self.refresh_bindings()
        if self._wants_missing and self.app.summary.is_complete:
            self.app.load(self, "missing", self._look_for_missing)

    def audit_changed(self) -> None:
        self._show_counts()
        if self.app.summary.is_complete:
            self.reload()

    def on_resize(self) -> None:
        self.call_after_refresh(self._show_counts)

    async def read(self) -> Sequence[NewsItem]:
        self._week = await self.app.in_worker(week, None, _MOST_OF_A_KIND)
        self.heading = period(self._week)
        for chart in self._charts:
            chart.plot(self._week.trend)
        self._show_counts()
        return self._items()

    def _items(self) -> list[NewsItem]:
        found, items = self._week, list[NewsItem]()
        for kind in HEADINGS if found else ():
            if kind == "missing":
                items += (NewsItem(kind, None, statement=each) for each in self._missing or ())
            elif found:
                items += found.items[kind]
                if more := found.counts[kind] - len(found.items[kind]):
                    items.append(NewsItem(kind, None, f"… and {more:,} more"))
        return items

    async def _look_for_missing(self) -> None:
        self._missing = await self.app.in_worker(unheld)
        await self.app.loaded(self, "list")
        self.show_items(self._items())
        self._show_counts()

    async def _count_rows(self) -> None:
        self._row_totals = await self.app.in_worker(row_totals)
        self._show_counts()

    def _show_counts(self) -> None:
        self._totals.set_title("Totals", muted("DERIVED (from: rules and rows)"))
        self._totals.show(total_blocks(self.app.summary, self._row_totals, self._totals.width), keep_place=True)
        if self._week is None:
            return
        counts = {kind: f"{count:,}" for kind, count in self._week.counts.items()}
        counts["questions"] = count_so_far(
            self._week.counts["questions"], is_final=self._week.trend[-1].measured is not None
        )
        counts["missing"] = "…" if self._wants_missing else "–"
        counts |= {} if self._missing is None else {"missing": f"{len(self._missing):,}"}

        def cell(kind: Kind, words: str) -> Content:
            sign, _, colour = KINDS[kind]
            is_none = counts[kind] in ("0", "–")
            count = counts[kind].rjust(max(map(len, counts.values())) if is_tall else 0)
            return Content.styled(f"{sign} {count} ", MUTED if is_none else f"bold {colour}") + Content.styled(
                words, MUTED * is_none
            )

        if is_tall := self._tally.height >= len(KINDS):
            lines = [cell(kind, words.lower()) for kind, words in HEADINGS.items()]
        else:
            cells = [cell(kind, word) for kind, (_, word, _) in KINDS.items()]
            lines = [fit(cells[at], 14) + fit(cells[at + 1], 14) for at in (0, 2, 4)]
        self._tally.set_title(
            "The week", muted("DERIVED") if is_tall else cell("decisions", "decided") + muted(" · DERIVED")
        )
        self._tally.show(paragraph(each.rstrip()) for each in lines)

    def identity(self, item: NewsItem) -> object:
        return item.kind, item.row and item.row.id, item.entry and item.entry.id, item.statement and item.statement.id

    def draw(self, item: NewsItem, width: int) -> Content:
        return item_line(item, width)

    def nothing(self) -> Content:
        return muted("Nothing has come in or been decided.  ") + hint("import", "imports files")

    async def describe(self, item: NewsItem) -> tuple[str, list[Block]]:
        blocks = item_blocks(item)
        if item.statement:
            return f"Said, and in no row · {item.statement.turn.conversation[:8]} L{item.statement.turn.line}", blocks
        return item.row.name if item.row else HEADINGS[item.kind], blocks or [
            paragraph(hint("accept", "shows them all")),
            BLANK,
        ]

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        item = self.list.current
        is_said, has_vanished = bool(item and item.statement), bool(item and item.row and item.kind == "vanished")
        is_there = bool(item and item.is_there)
        offered = {
            "accept": item is not None and not is_said,
            "keep": is_said or (has_vanished and not is_there),
            "edit": is_said,
            "wave_away": is_said,
            "delete": has_vanished and is_there,
            "missing": not self._wants_missing,
            "totals": not self.has_class("-wide"),
        }
        return offered.get(action, True)

    def keys_that_matter(self) -> dict[str, str | None]:
        item = self.list.current
        others = ["next_kind"] if item and item.statement else ["again", "report", "next_kind", "missing", "totals"]
        keys = dict[str, str | None].fromkeys(["accept", "keep", "edit", "wave_away", "delete", *others, "help"])
        return keys | {"accept": "settle" if item and item.clash else "open"}

    @on(Picker.Clicked)
    def _clicked(self) -> None:
        self.app.start_flow(self.action_accept)

    async def action_accept(self) -> None:
        app, item = self.app, await self.selected()
        if item.clash:
            await app.go_to("sync")
        elif item.row and item.is_there:
            await app.show_row(item.row.id)
        elif item.row or item.statement:
            await app.ask(Viewer("No longer in the store" if item.row else HEADINGS[item.kind], item_blocks(item)))
        elif item.kind == "decisions":
            await app.go_to("log")
        else:
            app.place.query = Query(visit="new or changed")
            await app.go_to("review")

    async def _addition(self) -> Add:
        item = await self.selected()
        if item.statement:
            return await self.app.in_worker(as_row, item.statement)
        if item.row is None or item.is_there:
            raise UdmError("There is nothing to add here.")
        return Add(item.row.table, dict(item.row.values), "It had vanished upstream", scope=item.row.assigned_scope)

    async def action_keep(self) -> None:
        if await preview(self.app, "Add it as a row", [await self._addition()]):
            self._drop_current()

    async def action_edit(self) -> None:
        spec = form_for(self.app, await self._addition(), "Add it as a row")
        if await self.app.ask(Form(replace(spec, focus="title"))):
            self._drop_current()

    async def action_wave_away(self) -> None:
        if (said := (await self.selected()).statement) and await preview(
            self.app, "Wave it away for good", [said.waved_away()]
        ):
            self._drop_current()

    def _drop_current(self) -> None:
        """Looking again takes a moment, in which the next key must not act on the same statement."""
        if (item := self.list.current) and item.statement and self._missing:
            self._missing = [each for each in self._missing if each != item.statement]
            self.show_items(self._items())

    async def action_delete(self) -> None:
        if row := (await self.selected()).row:
            await preview(self.app, f"Delete {row.name}", [Delete(row.id, "It vanished upstream")])

    def action_missing(self) -> None:
        self._wants_missing = True
        self._show_counts()
        self.app.load(self, "missing", self._look_for_missing)

    def action_next_kind(self, step: int = 1) -> None:
        items = self.list.items
        starts = [at for at, item in enumerate(items) if at == 0 or item.kind != items[at - 1].kind]
        ahead = [at for at in starts[::step] if (at - self.list.cursor) * step > 0]
        self.list.move(next(iter(ahead or starts[::step]), 0) - self.list.cursor)

    def action_previous_kind(self) -> None:
        self.action_next_kind(-1)

    async def action_totals(self) -> None:
        blocks = total_blocks(self.app.summary, self._row_totals, min(self.app.size.width, 100) - 4)
        await self.app.ask(Viewer("Totals, DERIVED (from: the rules and the rows)", blocks))

    async def action_report(self) -> None:
        app = self.app

        async def run(file: str, since: str) -> None:
            start = parse_time(since, self.workspace.context.zone)
            if since and start is None:
                raise UdmError("Write the start as 2027-05-01 or 2027-05-01T09:00, or leave it empty.")
            work = app.question(save_report, typed_path(file), start, self._missing is not None)
            app.say(shown_line(f"✓ Saved {await work_on(app, 'Writing the report', work)}.", GOOD))

        day = f"-{self._week.since[:10]}" if self._week and self._week.since else ""
        questions = [
            TextRequest(
                "Into which file? Its name may end in .md, .txt or .json.",
                f"{self.workspace.store.path.stem}-week{day}.md",
                is_path=True,
            ),
            TextRequest("Since when? Leave it empty for the latest import or pull."),
        ]
        await prompt(app, "Report for a colleague", questions, run)
