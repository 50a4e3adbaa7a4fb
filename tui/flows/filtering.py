"""Choosing a filter. One list holds them all, so that typing a few letters finds any."""

from collections import Counter
from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from textual.content import Content

from rules.base.finding import Severity
from rules.review.listing import VISITS, Query
from store.model.provenance import Label
from store.model.tables import Table
from tui.dialogs.choice import Option, choose
from tui.widgets.text import GOOD, fit, muted, shown_line

if TYPE_CHECKING:
    from tui.app import UdmApp


async def choose_filter(app: "UdmApp", query: Query, then: Callable[[Query], Awaitable[None]]) -> None:
    """Choosing a filter that is on turns it off."""
    workspace = app.workspace
    rows, audit = workspace.rows(), workspace.audit
    tables, tags = Counter(row.table for row in rows), Counter(tag for row in rows for tag in set(row.tags))
    counts = audit.findings.open_counts

    def option(field: str, value: Any, text: str, count: int | None = None) -> Option[Query]:
        is_on = getattr(query, field) == value
        note = Content.styled("✓ on  " if is_on else "", GOOD) + muted("" if count is None else f"{count:,}")
        start = replace(query, rule=None, severity=None, dismissed=False) if field in ("rule", "severity") else query
        setting: dict[str, Any] = {field: None if is_on else value}
        chosen = replace(start, **setting)
        return Option(chosen, fit(muted("rows" if field == "visit" else field), 11) + shown_line(text), note)

    plain = Query(sort=query.sort)
    options = [
        *([Option(plain, Content("Clear every filter"))] if query != plain else []),
        *(option("visit", each, each) for each in VISITS),
        *(option("table", each, each, tables[each]) for each in Table),
        *(option("severity", each, f"{each} or worse" if each.rank else each) for each in Severity),
        *(option("provenance", each, each.caption) for each in Label if each is not Label.DERIVED),
        *(
            option("rule", rule.id, f"{rule.id} {rule.title}", counts[rule.id])
            for rule in audit.rules.values()
            if counts[rule.id]
        ),
        *(option("tag", tag, tag, count) for tag, count in tags.most_common()),
    ]
    await choose(app, "Filter", options, then)
