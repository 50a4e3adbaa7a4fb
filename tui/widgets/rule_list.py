"""The rules with their counts: the failing ones worst first, then those not checked, then those that pass."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from textual.content import Content

from rules.base.finding import Severity
from rules.engine.registry import order
from rules.review.listing import Query
from tui.widgets.picker import Picker
from tui.widgets.text import GOOD, MUTED, count_so_far, fit, mark, spread

if TYPE_CHECKING:
    from rules.workspace import Workspace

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
    def __init__(self, workspace: "Workspace") -> None:
        super().__init__(self._draw_view, "Rules", id="rules")
        self._workspace = workspace
        self._row_count = 0

    def update(self, query: Query, row_count: int) -> None:
        audit, current = self._workspace.audit, View.of(query)
        self._row_count = row_count
        statuses = {rule_id: self._status(rule_id) for rule_id in audit.rules}
        rules = sorted(audit.rules.values(), key=lambda rule: (rule.severity.rank, order(rule.id)))
        by_status = [[View(rule.id) for rule in rules if statuses[rule.id] == status] for status in _STATUS_ORDER]
        dismissed = [DISMISSED] if current.dismissed or any(audit.findings.dismissed_counts.values()) else []
        views = [ALL, URGENT, *by_status[0], *dismissed, *(view for group in by_status[1:] for view in group)]
        if current not in views:
            views.insert(2, current)
        self.show(views, views.index(current))
        self.set_title("Rules", Content.styled("counts: DERIVED", MUTED))

    def next_failing(self) -> View | None:
        counts = self._workspace.audit.findings.open_counts
        return next((view for view in self.items if view.rule and counts[view.rule]), None)

    def _status(self, rule_id: str) -> str:
        audit = self._workspace.audit
        return "failed" if audit.findings.open_counts[rule_id] else audit.standing(rule_id)[0]

    def _draw_view(self, view: View, width: int) -> Content:
        audit = self._workspace.audit
        if view.rule in audit.rules:
            return self._draw_rule(view.rule, width)
        if view == ALL:
            return spread(Content("All rows"), Content(f"{self._row_count:,}"), width)
        wanted = [rule.id for rule in audit.rules.values() if view.applied_to(Query()).wants(rule.id, rule.severity)]
        counts = audit.findings.dismissed_counts if view.dismissed else audit.findings.open_counts
        count = count_so_far(sum(counts[each] for each in wanted), is_final=all(map(audit.is_settled, wanted)))
        name = "Dismissed" if view.dismissed else "Critical and high" if view == URGENT else f"{view.severity} or worse"
        return spread(Content(name.capitalize()), Content(count), width)

    def _draw_rule(self, rule_id: str, width: int) -> Content:
        audit = self._workspace.audit
        rule, status = audit.rules[rule_id], self._status(rule_id)
        if status == "failed":
            count = count_so_far(audit.findings.open_counts[rule_id], is_final=audit.is_settled(rule_id))
            return spread(fit(mark(rule.severity, rule.id), 7) + rule.title, Content(count), width)
        sign, end = {"pending": (" ", "…"), "not_checked": ("–", "not checked"), "passed": ("✓", "")}[status]
        name = Content.assemble((sign, GOOD if status == "passed" else MUTED), (f" {rule.id:<4} {rule.title}", MUTED))
        return spread(name, Content.styled(end, MUTED), width)
