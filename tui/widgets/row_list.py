"""The rows that match the query. After a decision it keeps its order, so that the next item is where it was."""

from collections.abc import Collection
from typing import TYPE_CHECKING

from textual.content import Content

from rules.review.listing import Item, Listing, Query, findings_of, is_wanted
from store.model.rows import Row
from tui.views.rows import row_line, violations_cell
from tui.widgets.picker import Picker
from tui.widgets.text import KEY, fit, muted, shown_line

if TYPE_CHECKING:
    from rules.workspace import Workspace

# Past this many changed rows, the list waits for its reload instead of testing each.
_MOST_TO_FOLLOW = 300
_NO_FINDING = 9


class RowList(Picker[Item]):
    def __init__(self, workspace: "Workspace") -> None:
        super().__init__(self._draw_item, "Rows", id="rows")
        self._workspace = workspace
        self.listing: Listing | None = None
        self.marked: set[int] = set()

    @property
    def query_shown(self) -> Query:
        return self.listing.query if self.listing else Query()

    @property
    def row(self) -> Row | None:
        return self._workspace.store.memory.rows.get(self.current) if isinstance(self.current, int) else None

    def take(self, listing: Listing, wanted: Item | None, empty: Content, *, fallback: int = 0) -> None:
        self.listing = listing
        cursor = listing.items.index(wanted) if wanted is not None and wanted in listing.members else fallback
        self.show(listing.items, cursor, empty=empty)

    def follow(self, row_ids: Collection[int], empty: Content) -> None:
        """Drop the changed rows that no longer match, and put those that now do under the cursor."""
        if (listing := self.listing) is None or len(row_ids) > _MOST_TO_FOLLOW:
            return
        cursor, items = self.cursor, listing.items
        candidates: list[Item] = [*sorted(row_ids, reverse=True), *listing.store_wide]
        for item in candidates:
            if item in listing.members and not listing.matches(item):
                at = items.index(item)
                del items[at]
                listing.members.discard(item)
                cursor -= at < cursor
        for item in candidates:
            if item not in listing.members and listing.matches(item):
                items.insert(cursor, item)
                listing.members.add(item)
        self.marked -= {each for each in row_ids if each not in self._workspace.store.memory.rows}
        self.show(items, cursor, empty=empty)

    def urgency(self, index: int) -> int:
        """The rank of an item's worst finding in view."""
        if not 0 <= index < len(self.items):
            return _NO_FINDING
        found = findings_of(self._workspace, self.items[index], self.query_shown)
        return min((each.severity.rank for each in found if is_wanted(each, self.query_shown)), default=_NO_FINDING)

    def is_done_with(self, urgency_before: int) -> bool:
        """Whether the row under the cursor has lost its claim to come before the next."""
        now = self.urgency(self.cursor)
        return now > urgency_before and (now == _NO_FINDING or now > self.urgency(self.cursor + 1))

    def _draw_item(self, item: Item, width: int) -> Content:
        query = self.query_shown
        findings = [each for each in findings_of(self._workspace, item, query) if query.dismissed or not each.dismissal]
        column = 16 if width >= 84 else 9
        lead = Content.styled("*" if item in self.marked else " ", KEY) + fit(violations_cell(findings, column), column)
        if isinstance(item, str):
            return lead + " " + muted("whole store  ") + shown_line(findings[0].message if findings else "")
        row = self._workspace.store.memory.rows.get(item)
        return row_line(row, lead + " ", width, query.text.split()) if row else Content()
