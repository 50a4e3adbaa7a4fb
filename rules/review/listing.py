"""Which rows the review shows, and in what order."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, get_args

from rules.base.finding import Finding, Severity
from rules.engine.registry import order as rule_order
from rules.workspace import Workspace
from store.base.progress import Progress
from store.base.times import parse_time
from store.ledger.log.reading import last_intake
from store.model.provenance import Label
from store.model.rows import Row
from store.model.tables import Table

Sort = Literal["worst first", "key", "title", "table", "time", "newest first"]
SORTS: tuple[Sort, ...] = get_args(Sort)
Visit = Literal["new or changed", "never reviewed"]
VISITS: tuple[Visit, ...] = get_args(Visit)
# A row's id, or the id of a store-wide rule, whose findings have no row.
Item = int | str


@dataclass(frozen=True)
class Query:
    rule: str | None = None
    # This severity or worse.
    severity: Severity | None = None
    dismissed: bool = False
    table: Table | None = None
    tag: str | None = None
    provenance: Label | None = None
    visit: Visit | None = None
    text: str = ""
    sort: Sort = "worst first"

    @property
    def asks_for_findings(self) -> bool:
        return bool(self.rule or self.severity or self.dismissed)

    def wants(self, rule_id: str, severity: Severity) -> bool:
        return self.rule in (None, rule_id) and (self.severity is None or severity.rank <= self.severity.rank)


def findings_of(workspace: Workspace, item: Item, query: Query) -> list[Finding]:
    """An item's findings: those that the query asks for first, then the worst, with dismissed ones last."""
    findings = workspace.audit.findings
    if isinstance(item, str):
        return list(findings.get(item, None))
    found = findings.of_row(item) + findings.of_row(item, dismissed=True)
    return sorted(found, key=lambda each: (not is_wanted(each, query), bool(each.dismissal)))


def is_wanted(finding: Finding, query: Query) -> bool:
    return bool(finding.dismissal) == query.dismissed and query.wants(finding.rule, finding.severity)


class Listing:
    """The items that match a query, and a test for whether one still does after a change."""

    def __init__(self, workspace: Workspace, query: Query, progress: Progress) -> None:
        self._workspace = workspace
        self.query = query
        self._tests = self._row_tests()
        self._worst: dict[int, int] = {}
        self.store_wide = self._store_wide_rules()
        self.items: list[Item] = [*filter(self.matches, self.store_wide), *self._rows(progress)]
        self.members = set(self.items)
        self.row_count = len(workspace.store.memory.rows) - workspace.withheld()

    def keep_order_of(self, earlier: Sequence[Item], progress: Progress) -> None:
        kept = [item for item in progress.track(earlier, "") if item in self.members]
        known = set(kept)
        self.items = kept + [item for item in progress.track(self.items, "") if item not in known]

    def matches(self, item: Item) -> bool:
        if isinstance(item, int):
            row = self._workspace.store.memory.rows.get(item)
            if row is None or not all(test(row) for test in self._tests):
                return False
        found = findings_of(self._workspace, item, self.query)
        return any(is_wanted(each, self.query) for each in found) or not self.query.asks_for_findings

    def _store_wide_rules(self) -> list[str]:
        query = self.query
        if not query.asks_for_findings or query.text or query.table or query.tag or query.provenance or query.visit:
            return []
        return [rule.id for rule in self._workspace.audit.rules.values() if rule.check_store]

    def _rows(self, progress: Progress) -> list[int]:
        audit, query, stored = self._workspace.audit, self.query, self._workspace.store.memory.rows.copy()
        rules = sorted(audit.rules.values(), key=lambda rule: (rule.severity.rank, rule_order(rule.id)))
        flagged: set[int] = set()
        for place, rule in reversed(list(enumerate(rules))):
            progress.step("")
            ids = audit.findings.row_ids(rule.id, dismissed=query.dismissed)
            self._worst.update(dict.fromkeys(ids, place))
            if query.wants(rule.id, rule.severity):
                flagged |= ids
        ids_in_order = sorted(flagged & stored.keys() if query.asks_for_findings else stored)
        if self._tests:
            passing = (each for each in progress.track(ids_in_order, "") if all(t(stored[each]) for t in self._tests))
            ids_in_order = list(passing)
        if query.rule and query.sort == "worst first":
            found = audit.findings.of_rule(query.rule)
            if due := {each.row.id: each.flag.due for each in reversed(found) if each.row and each.flag.due}:
                return sorted(ids_in_order, key=lambda each: due.get(each, 0))
        key = self._sort_key(len(rules))
        keys = {each: key(stored[each]) for each in progress.track(ids_in_order, "")}
        return sorted(ids_in_order, key=keys.__getitem__)

    def _sort_key(self, no_finding: int) -> Callable[[Row], Any]:
        placements = self._workspace.store.memory.placements
        keys: dict[Sort, Callable[[Row], Any]] = {
            "worst first": lambda row: self._worst.get(row.id, no_finding),
            "key": lambda row: row.key.casefold(),
            "title": lambda row: row.title.casefold(),
            "table": lambda row: (list(Table).index(row.table), row.key.casefold()),
            "time": self._time,
            "newest first": lambda row: (-(((at := placements.get(row.id)) and at.entry_id) or 0), -row.id),
        }
        return keys[self.query.sort]

    def _time(self, row: Row) -> float:
        columns = row.table.time_columns
        start = parse_time(row.values.get(columns[0]), self._workspace.context.zone_of(row)) if columns else None
        return start.timestamp() if start else float("inf")

    def _row_tests(self) -> list[Callable[[Row], bool]]:
        workspace, query = self._workspace, self.query
        words = query.text.casefold().split()
        tests: list[tuple[object, Callable[[Row], bool]]] = [
            (workspace.lens.restricted, workspace.sees),
            (query.table, lambda row: row.table is query.table),
            (query.tag, lambda row: query.tag in row.tags),
            (query.provenance, lambda row: query.provenance in labels_of(row)),
            (words, lambda row: _holds(row, words)),
        ]
        if query.visit:
            tests.append((True, self._is_new() if query.visit == "new or changed" else self._is_unreviewed()))
        return [test for wanted, test in tests if wanted]

    def _is_new(self) -> Callable[[Row], bool]:
        """Added or changed by the last import or pull, or by anyone after it."""
        store, since = self._workspace.store, last_intake(self._workspace.store)

        def is_new(row: Row) -> bool:
            placement = store.memory.placements.get(row.id)
            return placement is not None and ((placement.entry_id or 0) >= since or store.memory.changed_outside(row))

        return is_new

    def _is_unreviewed(self) -> Callable[[Row], bool]:
        store = self._workspace.store
        decided: set[int] = set()
        counted = -1

        def is_unreviewed(row: Row) -> bool:
            nonlocal decided, counted
            if counted != len(store.memory.decisions):
                counted = len(store.memory.decisions)
                decided = {each for decision in list(store.memory.decisions.values()) for each in decision.rows}
            return row.id not in decided and not row.human_fields

        return is_unreviewed


class Pages:
    """The items that match a query, a page at a time."""

    def __init__(self, workspace: Workspace, query: Query) -> None:
        self._workspace, self.query = workspace, query

    def _items(self) -> list[Item]:
        return Listing(self._workspace, self.query, Progress()).items

    def count(self) -> int:
        return len(self._items())

    def page(self, start: int, size: int) -> list[Item]:
        return self._items()[start : start + size]

    def position(self, item: Item) -> int | None:
        items = self._items()
        return items.index(item) if item in items else None


def labels_of(row: Row) -> set[Label]:
    """The labels of the fields that hold something."""
    if not row.labels:
        return {row.origin.label}
    return {row.provenance(name).label for name, value in row.values.items() if value is not None or name in row.labels}


def _holds(row: Row, words: Iterable[str]) -> bool:
    texts = [value for value in row.values.values() if isinstance(value, str)]
    text = "\n".join([*texts, *row.tags, *row.quotes]).casefold()
    return all(word in text for word in words)
