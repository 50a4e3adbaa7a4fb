"""Which rows the review shows, and in what order."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Literal, TypeVar, get_args

from rules.base.finding import Finding, Severity
from rules.engine.findings import Band, band_of, place_of
from rules.workspace import Workspace
from store.db.audit_cache import STORE
from store.db.audit_pages import Selection
from store.ledger.log.entries import INTAKE_ACTIONS
from store.model.provenance import Label
from store.model.tables import Table

Sort = Literal["worst first", "key", "title", "table", "time", "newest first"]
SORTS: tuple[Sort, ...] = get_args(Sort)
Visit = Literal["new or changed", "never reviewed"]
VISITS: tuple[Visit, ...] = get_args(Visit)
# A row's id, or the id of a store-wide rule, whose findings have no row.
Item = int | str
T = TypeVar("T")


@dataclass(frozen=True)
class Query:
    rule: str | None = None
    # This severity or worse.
    severity: Severity | None = None
    dismissed: bool = False
    doubtful: bool = False
    table: Table | None = None
    tag: str | None = None
    provenance: Label | None = None
    visit: Visit | None = None
    text: str = ""
    sort: Sort = "worst first"
    # The queue: only what awaits a decision. Any filter looks among all rows instead.
    to_decide: bool = False

    @property
    def is_queue(self) -> bool:
        return self == Query(sort=self.sort, to_decide=True)

    @property
    def asks_for_findings(self) -> bool:
        return bool(self.is_queue or self.rule or self.severity or self.dismissed or self.doubtful)

    @property
    def band(self) -> Band:
        return band_of(dismissed=self.dismissed, doubtful=self.doubtful)

    def wants(self, rule_id: str, severity: Severity) -> bool:
        return self.rule in (None, rule_id) and (self.severity is None or severity.rank <= self.severity.rank)


def findings_of(workspace: Workspace, item: Item, query: Query) -> list[Finding]:
    """An item's findings: those that the query asks for first, then the gravest, with dismissed ones last."""
    findings = workspace.findings
    read = partial(findings.of_rule, item) if isinstance(item, str) else partial(findings.of_row, item)
    found = read() + (read(doubtful=True) if query.doubtful else []) + read(dismissed=True)
    # That a row may be untrue is graver than any fault of form that is short of critical.
    found.sort(key=lambda each: (each.severity is not Severity.CRITICAL, not each.disputes_row))
    return sorted(found, key=lambda each: (not is_wanted(each, query), bool(each.dismissal)))


def is_wanted(finding: Finding, query: Query) -> bool:
    band = band_of(dismissed=bool(finding.dismissal), doubtful=finding.flag.certainty == "doubtful")
    return band is query.band and query.wants(finding.rule, finding.severity)


class Pages:
    """The items that match a query, a page at a time. Until the audit has listed every row, it has those so far."""

    def __init__(self, workspace: Workspace, query: Query) -> None:
        self._workspace, self.query = workspace, query
        self._memory, self._cache = workspace.store.memory, workspace.context.audit_cache
        self._selection = Selection(
            sort=query.sort,
            band=query.band.value if query.asks_for_findings else None,
            rule=query.rule,
            before_place=place_of(query.severity or Severity.LOW),
            in_scope=workspace.lens.restricted,
            table=list(Table).index(query.table) if query.table else None,
            tag=query.tag,
            label=query.provenance,
            since_entry=self._memory.last_entry(INTAKE_ACTIONS) if query.visit == "new or changed" else None,
            unreviewed=query.visit == "never reviewed",
            words=tuple(query.text.casefold().split()),
        )

    def count(self) -> int:
        return self._read(self._memory.count, lambda rules: len(rules) + self._selection.count(self._cache), 0)

    def page(self, start: int, size: int) -> list[Item]:
        def listed(rules: list[str]) -> list[Item]:
            shown = rules[start : start + size]
            return [*shown, *self._selection.page(self._cache, max(0, start - len(rules)), size - len(shown))]

        return self._read(lambda: list[Item](self._memory.ids(start, size)), listed, [])

    def position(self, item: Item) -> int | None:
        def stored() -> int | None:
            return self._memory.position(item) if isinstance(item, int) and item in self._memory.rows else None

        def listed(rules: list[str]) -> int | None:
            if isinstance(item, str):
                return rules.index(item) if item in rules else None
            position = self._selection.position(self._cache, item)
            return None if position is None else len(rules) + position

        return self._read(stored, listed, None)

    def _read(self, stored: Callable[[], T], listed: Callable[[list[str]], T], nothing: T) -> T:
        """With an empty cache, the store's own order stands in."""

        def read() -> T:
            if self._cache.fact("mark") is None:
                return stored() if self._selection.is_every_row else nothing
            return listed(self._store_wide_rules())

        return self._workspace.findings.read(read, nothing)

    def _store_wide_rules(self) -> list[str]:
        query = self.query
        if not query.asks_for_findings or query.text or query.table or query.tag or query.provenance or query.visit:
            return []
        found = self._workspace.findings.loaded(self._cache.findings_on(STORE, query.band))
        # The low ones are remarks on the store, which nobody needs to decide.
        found = [each for each in found if not (query.is_queue and each.severity is Severity.LOW)]
        rules = {finding.rule for finding in found if query.wants(finding.rule, finding.severity)}
        return [each.rule.id for each in self._cache.fact("rules") if each.rule.id in rules]
