"""Review's two lists: the rules with their counts, and the rows that match the query."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from textual.content import Content

from rules.base.finding import Finding, Severity
from rules.engine.findings import RuleState, Summary
from rules.review.listing import Item, Pages, Query, findings_of, is_wanted
from rules.workspace import Workspace
from store.model.rows import Row
from tui.screens.tab import findings_count
from tui.widgets.lists import Picker
from tui.widgets.rows import row_line, violations_cell
from tui.widgets.shell import Shell
from tui.widgets.text import GOOD, KEY, MUTED, count_so_far, fit, mark, muted, shown_line, spread

NO_FINDING = len(Severity)
# Lines read at a time, and how far beyond those in view they are kept ready.
_PAGE, _AHEAD = 40, 15
_STATUS_ORDER = ("failed", "pending", "not_checked", "passed")


@dataclass(frozen=True)
class View:
    """The part of a query that a line of the list stands for."""

    rule: str | None = None
    severity: Severity | None = None
    dismissed: bool = False
    doubtful: bool = False

    @classmethod
    def of(cls, query: Query) -> "View":
        if query.dismissed or query.doubtful:
            return cls(dismissed=query.dismissed, doubtful=query.doubtful)
        return cls(query.rule) if query.rule else cls(severity=query.severity)

    def applied_to(self, query: Query) -> Query:
        return replace(query, rule=self.rule, severity=self.severity, dismissed=self.dismissed, doubtful=self.doubtful)


ALL, URGENT, DOUBTFUL, DISMISSED = View(), View(severity=Severity.HIGH), View(doubtful=True), View(dismissed=True)


class RuleList(Picker[View]):
    """The failing rules worst first, then those not checked, then those that pass."""

    app: Shell

    def __init__(self) -> None:
        super().__init__(self._draw_view, "Rules", id="rules")
        self.row_count: int | None = None

    def update(self, query: Query) -> None:
        current, states = View.of(query), self.app.summary.rules
        rules = sorted(states.values(), key=lambda each: each.rule.severity.rank)
        by_status = [[View(each.rule.id) for each in rules if _status(each) == status] for status in _STATUS_ORDER]
        dismissed = [DISMISSED] if current.dismissed or any(each.dismissed for each in rules) else []
        doubtful = [DOUBTFUL] if current.doubtful or any(each.doubtful for each in rules) else []
        views = [
            ALL,
            URGENT,
            *by_status[0],
            *doubtful,
            *dismissed,
            *(view for group in by_status[1:] for view in group),
        ]
        if current not in views:
            views.insert(2, current)
        self.show(views, views.index(current))
        self.set_title("Rules", Content.styled("counts: DERIVED", MUTED))

    def _draw_view(self, view: View, width: int) -> Content:
        summary = self.app.summary
        if view.rule:
            return _draw_rule(summary.rules[view.rule], width) if view.rule in summary.rules else muted(view.rule)
        if view == ALL:
            return spread(Content("All rows"), Content("…" if self.row_count is None else f"{self.row_count:,}"), width)
        count = findings_count(summary, wanted_rules(summary, view.applied_to(Query())), view.applied_to(Query()))
        names = {URGENT: "Critical and high", DOUBTFUL: "Doubtful", DISMISSED: "Dismissed"}
        name = names.get(view, f"{view.severity} or worse")
        return spread(Content(name.capitalize()), Content(count), width)


def wanted_rules(summary: Summary, query: Query) -> list[RuleState]:
    return [each for each in summary.rules.values() if query.wants(each.rule.id, each.rule.severity)]


def _status(state: RuleState) -> str:
    """A rule has failed as soon as it has a finding, even if it has not reached every row."""
    return "failed" if state.open else state.status


def _draw_rule(state: RuleState, width: int) -> Content:
    rule, status = state.rule, _status(state)
    if status == "failed":
        count = count_so_far(state.open, is_final=state.is_final)
        return spread(fit(mark(rule.severity, rule.id), 7) + rule.title, Content(count), width)
    sign, end = {"pending": (" ", "…"), "not_checked": ("–", "not checked"), "passed": ("✓", "")}[status]
    name = Content.assemble((sign, GOOD if status == "passed" else MUTED), (f" {rule.id:<4} {rule.title}", MUTED))
    return spread(name, Content.styled(end, MUTED), width)


@dataclass(frozen=True)
class Line:
    """All that Review shows of an item. It is read off the app's thread, since the store may be busy."""

    item: Item
    # None for a store-wide rule.
    row: Row | None
    address: str
    findings: list[Finding]


def urgency(findings: Iterable[Finding], query: Query) -> int:
    """The rank of the worst finding in view."""
    return min((each.severity.rank for each in findings if is_wanted(each, query)), default=NO_FINDING)


class PagedLines(Sequence[Line | None]):
    """The lines of a query. Only those near the view are held; any other is None until it has been read."""

    def __init__(self, workspace: Workspace, query: Query) -> None:
        self._workspace, self.query = workspace, query
        self.pages = Pages(workspace, query)
        self._count = self.pages.count()
        self._held: dict[int, list[Line]] = {}

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, index: int) -> Line | None:  # type: ignore[override]
        if not 0 <= index < self._count:
            raise IndexError(index)
        page = self._held.get(index // _PAGE, ())
        return page[index % _PAGE] if index % _PAGE < len(page) else None

    def _pages_of(self, spans: Iterable[range]) -> set[int]:
        return {index // _PAGE for span in spans for index in span if 0 <= index < self._count}

    def holds(self, *spans: range) -> bool:
        return self._pages_of(spans) <= self._held.keys()

    def read(self, *spans: range) -> None:
        held = self._held
        self._held = {number: held.get(number) or self._read_page(number) for number in self._pages_of(spans)}

    def _read_page(self, number: int) -> list[Line]:
        workspace, items = self._workspace, self.pages.page(number * _PAGE, _PAGE)
        memory = workspace.store.memory
        rows = memory.get_many(item for item in items if isinstance(item, int))
        found = ((item, rows.get(item) if isinstance(item, int) else None) for item in items)
        return [
            Line(item, row, memory.address(row) if row else "", findings_of(workspace, item, self.query))
            for item, row in found
        ]


class RowList(Picker[Line | None]):
    app: Shell

    def __init__(self) -> None:
        super().__init__(self._draw_line, "Rows", id="rows")
        self.marked: set[int] = set()

    @property
    def query_shown(self) -> Query | None:
        return self.items.query if isinstance(self.items, PagedLines) else None

    @property
    def item(self) -> Item | None:
        return self.current.item if self.current else None

    @property
    def row(self) -> Row | None:
        return self.current.row if self.current else None

    def around(self, index: int) -> range:
        """The lines to have ready while this one is in view."""
        return range(index - self.height - _AHEAD, index + self.height + _AHEAD)

    def take(self, lines: PagedLines, cursor: int, empty: Content) -> None:
        """The cursor stays on its line of the screen, however far its row has moved in the list."""
        line = self.cursor - self.scroll_offset.y if lines.query == self.query_shown else self.height // 2
        self.show(lines, cursor, empty=empty, top=cursor - line if cursor >= self.height else 0)

    def watch_scroll_y(self, old_value: float, new_value: float) -> None:
        super().watch_scroll_y(old_value, new_value)
        self.read_ahead()

    def on_resize(self) -> None:
        self.read_ahead()

    def read_ahead(self) -> None:
        lines, spans = self.items, (self.around(self.scroll_offset.y), self.around(self.cursor))

        async def read(lines: PagedLines) -> None:
            await self.app.in_thread(lambda _: lines.read(*spans))
            self.redraw()
            self.post_message(self.Moved(self))

        if isinstance(lines, PagedLines) and not lines.holds(*spans):
            self.app.load(self, "page", partial(read, lines))

    def _draw_line(self, line: Line | None, width: int) -> Content:
        if line is None or (query := self.query_shown) is None:
            return muted("  …")
        findings = [each for each in line.findings if query.dismissed or not each.dismissal]
        column = 16 if width >= 84 else 9
        lead = Content.styled("*" if line.item in self.marked else " ", KEY) + fit(
            violations_cell(findings, column), column
        )
        if line.row:
            return row_line(line.row, lead + " ", width, query.text.split())
        return lead + " " + muted("whole store  ") + shown_line(findings[0].message) if findings else Content()
