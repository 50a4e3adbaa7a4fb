"""Memory files that have outgrown what their assistant reads."""

from collections.abc import Iterator

from rules.base.context import Context
from rules.base.finding import Flag, Severity
from rules.base.row_kinds import RowKind
from rules.base.rule import store_rule
from store.base.wording import excerpt
from store.model.documents import documents_in


@store_rule(
    "X12",
    "Within the budget",
    Severity.MEDIUM,
    source="extension",
    not_for=[RowKind.UNLIMITED],
    fix="Shorten the file: merge or delete its rows, write back, and import it again.",
)
def within_budget(context: Context) -> Iterator[Flag]:
    """An assistant reads only so much of a memory file, and what lies past that is never remembered. OpenClaw cuts the
    middle out of MEMORY.md and USER.md, Claude Code stops at line 200 of its index, and Hermes takes no new entry.
    The size is that at the last import.

    Bad: A Claude Code index of 230 lines.
    Good: One of 180.
    """
    for name, document in documents_in(context.store.memory.meta).items():
        if (budget := document.budget) and budget.is_exceeded:
            first, last = budget.unread_from, budget.unread_to
            lines = f"line {first:,}" if first and first == last else first and f"lines {first:,} to {last:,}"
            loss = f"does not read {lines}" if lines else "can add nothing to it"
            size = f"{budget.size:,} {budget.unit}, and its limit is {budget.limit:,}"
            yield Flag(f"{excerpt(name, 120)} has {size}, so {budget.assistant} {loss}.", subject=name)
