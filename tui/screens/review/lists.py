"""Review's two lists: the rules with their counts, and the rows that match the query."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial

from textual.content import Content

from rules.base.finding import Finding, Severity
from rules.engine.findings import RuleState, Summary
from rules.engine.listed import labels_of
from rules.review.listing import Item, Pages, Query, findings_of
from rules.workspace import Workspace
from store.base.wording import counted
from store.model.provenance import Label
from store.model.rows import Row
from tui.screens.tab import findings_count
from tui.widgets.faults import fault, signed
from tui.widgets.lists import Picker
from tui.widgets.rows import short_label
from tui.widgets.shell import Shell
from tui.widgets.text import GOOD, KEY, MUTED, count_so_far, fit, highlighted, mark, muted, shown_line, spread

# Lines read at a time, and how far beyond those in view they are kept ready.
_PAGE, _AHEAD = 40, 15
_FOLDED = {"pending": "being checked", "not_checked": "not checked", "passed": "pass"}
_SIGNS = {"pending": muted("…"), "not_checked": muted("–"), "passed": Content.styled("✓", GOOD)}
# The columns of a row's line. What comes second appears as the list gets wider.
_FAULT, _RULES, _ROOM_FOR_FAULTS, _ROOM_FOR_KEYS, _ROOM_FOR_TABLES = 25, 7, 60, 90, 130


@dataclass(frozen=True)
class View:
    """The part of a query that a line of the list stands for."""

    rule: str | None = None
    severity: Severity | None = None
    dismissed: bool = False
    doubtful: bool = False
    to_decide: bool = False

    @classmethod
    def of(cls, query: Query) -> "View":
        if query.dismissed or query.doubtful:
            return cls(dismissed=query.dismissed, doubtful=query.doubtful)
        return cls(query.rule) if query.rule else cls(severity=query.severity, to_decide=query.is_queue)

    def applied_to(self, query: Query) -> Query:
        return Query(sort=query.sort, to_decide=True) if self.to_decide else replace(query, **asdict(self))


QUEUE, ALL, URGENT = View(to_decide=True), View(), View(severity=Severity.HIGH)
DOUBTFUL, DISMISSED = View(doubtful=True), View(dismissed=True)
VIEW_NAMES = {QUEUE: "To decide", ALL: "All rows", URGENT: "Critical and high"}
VIEW_NAMES |= {DOUBTFUL: "Doubtful", DISMISSED: "Dismissed"}


class RuleList(Picker[View | str]):
    """The failing rules, worst first. The others are folded into a line for each status, which is then the item."""

    app: Shell

    def __init__(self) -> None:
        super().__init__(self._draw_view, "Rules", id="rules")
        self.row_count: int | None = None
        self.to_decide = 0
        self.unfolded: set[str] = set()

    def _with(self, status: str) -> list[View]:
        rules = sorted(self.app.summary.rules.values(), key=lambda each: each.rule.severity.rank)
        return [View(each.rule.id) for each in rules if _status(each) == status]

    def update(self, query: Query) -> None:
        current, rules = View.of(query), self.app.summary.rules.values()
        views: list[View | str] = [QUEUE, ALL, URGENT]
        views += [DOUBTFUL] if any(each.doubtful for each in rules) else []
        views += [DISMISSED] if any(each.dismissed for each in rules) else []
        views += self._with("failed")
        for status in _FOLDED:
            if folded := self._with(status):
                views += [status, *(each for each in folded if status in self.unfolded or each == current)]
        if current not in views:
            views.insert(3, current)
        stays = self.has_focus and isinstance(self.current, str) and self.current in views
        self.show(views, views.index(self.current if stays and self.current else current))
        self.set_title("Rules", muted("DERIVED"))

    def step(self, by: int) -> None:
        """To the next line that has rows to show."""
        places = range(self.cursor + by, len(self.items) if by > 0 else -1, by)
        self.place(next((at for at in places if isinstance(self.items[at], View)), self.cursor))

    @property
    def in_a_line(self) -> str:
        """For a screen too narrow for the list."""
        counts = {"fail": len(self._with("failed"))} | {
            _FOLDED[s]: len(self._with(s)) for s in ("passed", "not_checked")
        }
        return ", ".join(f"{count} {words}" for words, count in counts.items() if count)

    def _draw_view(self, view: View | str, width: int) -> Content:
        summary = self.app.summary
        if isinstance(view, str):
            line = f" {counted(len(self._with(view)), 'rule')} {_FOLDED[view]}".replace("rule pass", "rule passes")
            return spread(_SIGNS[view] + muted(line), muted("▾" if view in self.unfolded else "▸"), width)
        if view.rule:
            return _draw_rule(summary.rules[view.rule], width) if view.rule in summary.rules else muted(view.rule)
        if view == ALL:
            count = "…" if self.row_count is None else f"{self.row_count:,}"
        elif view == QUEUE:
            count = count_so_far(self.to_decide, is_final=has_seen_all(summary))
        else:
            count = findings_count(summary, wanted_rules(summary, view.applied_to(Query())), view.applied_to(Query()))
        return spread(Content(VIEW_NAMES.get(view, f"{view.severity} or worse".capitalize())), Content(count), width)


def has_seen_all(summary: Summary) -> bool:
    """Whether the first audit is over, though a change may be being checked."""
    return bool(summary.rules) and all(each.is_final for each in summary.rules.values())


def wanted_rules(summary: Summary, query: Query) -> list[RuleState]:
    return [each for each in summary.rules.values() if query.wants(each.rule.id, each.rule.severity)]


def _status(state: RuleState) -> str:
    """A rule has failed as soon as it has a finding, even if it has not reached every row."""
    return "failed" if state.open else state.status


def _draw_rule(state: RuleState, width: int) -> Content:
    rule, status = state.rule, _status(state)
    if status == "failed":
        count = count_so_far(state.open, is_final=state.is_final)
        return spread(fit(mark(rule.severity, rule.id), 7) + shown_line(rule.title), Content(count), width)
    return _SIGNS[status] + shown_line(f" {rule.id:<4} {rule.title}", MUTED)


@dataclass(frozen=True)
class Line:
    """All that Review shows of an item. It is read off the app's thread, since the store may be busy."""

    item: Item
    # None for a store-wide rule.
    row: Row | None
    address: str
    findings: list[Finding]


class PagedLines(Sequence[Line | None]):
    """The lines of a query. Only those near the view are held; any other is None until it has been read."""

    def __init__(self, workspace: Workspace, query: Query) -> None:
        self._workspace, self.query = workspace, query
        # Until every row has been judged, none has left the queue.
        self.summary = workspace.findings.summary()
        self.is_judged = has_seen_all(self.summary)
        self.pages = Pages(workspace, query if self.is_judged else replace(query, to_decide=False))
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
        # The label that most rows have, which the frame states.
        self.label = Label.ML_INFERRED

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
        near = (lines[at] for at in self.around(cursor) if 0 <= at < len(lines))
        labels = Counter(label for each in near if each and each.row for label in labels_of(each.row))
        self.label = max(labels, key=labels.__getitem__, default=self.label)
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
        """The title and the worst fault in words, then the rules and the key. A label stands where it is unusual."""
        if line is None or (query := self.query_shown) is None:
            return muted(" …")
        row, rules = line.row, self.app.summary.rules
        findings = [each for each in line.findings if each.rule in rules and (query.dismissed or not each.dismissal)]
        end = Content()
        if findings and width < _ROOM_FOR_FAULTS:
            end = fit(signed(findings[0], findings[0].rule), _RULES)
        elif findings:
            more = len({each.rule for each in findings}) - 1
            numbers = shown_line(findings[0].rule + (f" +{more}" if more else ""), MUTED)
            end = fit(fault(findings[0], rules[findings[0].rule].rule.title), _FAULT) + " " + fit(numbers, _RULES)
        if width >= _ROOM_FOR_KEYS:
            key = line.address.partition("/")[2] if width < _ROOM_FOR_TABLES else line.address
            end = fit(end, _FAULT + _RULES + 2) + fit(shown_line(key, MUTED), width // 5)
        title, notes = muted("The whole store"), []
        if row:
            title = shown_line(row.title) if row.title.strip() else shown_line(line.address, f"italic {MUTED}")
            heading = row.context.path[-1:] if width >= _ROOM_FOR_KEYS or not findings else ()
            title += shown_line(f"  {heading[0]}", MUTED) if heading else ""
            notes += [muted(row.context.date[5:10] if row.context.date else "note")] if row.is_note else []
            notes += [short_label(row)] if labels_of(row) != {self.label} else []
        lead = Content.styled("*" if line.item in self.marked else " ", KEY)
        end = Content(" ").join([*notes, end] if end else notes)
        return spread(lead + highlighted(title, query.text.split()), end, width)
