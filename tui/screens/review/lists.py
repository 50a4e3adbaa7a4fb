"""Review's two lists: the rules with their counts, and the rows that match the query."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from textual.content import Content

from rules.base.finding import Finding, Severity
from rules.engine.findings import RuleState, Summary
from rules.review.listing import Item, Pages, Query, findings_of, is_wanted
from store.model.rows import Row
from tui.screens.tab import findings_count
from tui.widgets.lists import Picker
from tui.widgets.rows import row_line, violations_cell
from tui.widgets.shell import Shell
from tui.widgets.text import GOOD, KEY, MUTED, count_so_far, fit, mark, muted, shown_line, spread

NO_FINDING = len(Severity)
_PAGE = 250
_STATUS_ORDER = ("failed", "pending", "not_checked", "passed")


@dataclass(frozen=True)
class View:
    """The part of a query that a line of the list stands for."""

    rule: str | None = None
    severity: Severity | None = None
    dismissed: bool = False

    @classmethod
    def of(cls, query: Query) -> "View":
        if query.dismissed:
            return cls(dismissed=True)
        return cls(query.rule) if query.rule else cls(severity=query.severity)

    def applied_to(self, query: Query) -> Query:
        return replace(query, rule=self.rule, severity=self.severity, dismissed=self.dismissed)


ALL, URGENT, DISMISSED = View(), View(severity=Severity.HIGH), View(dismissed=True)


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
        views = [ALL, URGENT, *by_status[0], *dismissed, *(view for group in by_status[1:] for view in group)]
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
        count = findings_count(summary, wanted_rules(summary, view.applied_to(Query())), dismissed=view.dismissed)
        name = "Dismissed" if view.dismissed else "Critical and high" if view == URGENT else f"{view.severity} or worse"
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


class PagedItems(Sequence[Item]):
    """The items of a query, of which only the pages that are looked at are read."""

    def __init__(self, pages: Pages) -> None:
        self.pages = pages
        self._count = pages.count()
        self._page = lru_cache(maxsize=16)(lambda number: pages.page(number * _PAGE, _PAGE))

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, index: int) -> Item:  # type: ignore[override]
        if not 0 <= index < self._count:
            raise IndexError(index)
        page = self._page(index // _PAGE)
        # If the list has shrunk since it was counted, a blank stands in until it is counted again.
        return page[index % _PAGE] if index % _PAGE < len(page) else ""


class RowList(Picker[Item]):
    app: Shell

    def __init__(self) -> None:
        super().__init__(self._draw_item, "Rows", id="rows")
        self.query_shown: Query | None = None
        self.marked: set[int] = set()

    @property
    def row(self) -> Row | None:
        return self.app.workspace.store.memory.rows.get(self.current) if isinstance(self.current, int) else None

    def take(self, items: PagedItems, cursor: int, empty: Content) -> None:
        """The cursor stays on its line of the screen, however far its row has moved in the list."""
        line = self.cursor - self.scroll_offset.y if items.pages.query == self.query_shown else self.height // 2
        self.query_shown = items.pages.query
        self.show(items, cursor, empty=empty, top=cursor - line if cursor >= self.height else 0)

    def findings(self, item: Item | None) -> list[Finding]:
        return findings_of(self.app.workspace, item, self.query_shown) if item and self.query_shown else []

    def urgency(self, item: Item | None) -> int:
        """The rank of an item's worst finding in view."""
        wanted = (each for each in self.findings(item) if is_wanted(each, self.query_shown or Query()))
        return min((each.severity.rank for each in wanted), default=NO_FINDING)

    def _draw_item(self, item: Item, width: int) -> Content:
        query = self.query_shown or Query()
        findings = [each for each in self.findings(item) if query.dismissed or not each.dismissal]
        column = 16 if width >= 84 else 9
        lead = Content.styled("*" if item in self.marked else " ", KEY) + fit(violations_cell(findings, column), column)
        if isinstance(item, str):
            return lead + " " + muted("whole store  ") + shown_line(findings[0].message) if findings else Content()
        row = self.app.workspace.store.memory.rows.get(item)
        return row_line(row, lead + " ", width, query.text.split()) if row else Content()
