"""Questions that the app's screens put to the worker. Each answer is small, however large the store is."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

from rules.base.finding import Finding
from rules.checks.routing import schedule_values
from rules.conflicts.rivals import Conflict
from rules.duplicates.group import Group
from rules.evidence.when_said import said_at
from rules.inbox.extracted import not_checked
from rules.inbox.suggestions import suggestions
from rules.models.models import models_found
from rules.review.citing import Quotable, closest, quotable_turns
from rules.review.listing import Item, Pages, Query, findings_of, is_wanted
from rules.workspace import Workspace
from store.base.progress import Progress
from store.formats.exporting import ExportFormat, export
from store.ledger.changes import Merge, Move
from store.ledger.health import Health, health
from store.merge.clashes import Clash, clashes
from store.merge.unpushed import Unpushed, unpushed
from store.model.rows import Row
from store.model.tables import Table

_QUOTABLE: WeakKeyDictionary[object, list[Quotable]] = WeakKeyDictionary()


@dataclass(frozen=True)
class BestSuggestions:
    items: list[Group | Conflict]
    # Of all that there are.
    groups: int
    conflicts: int
    has_copies: bool
    models: str


def best_suggestions(workspace: Workspace, most: int, progress: Progress) -> BestSuggestions:
    found = suggestions(workspace, progress)
    items: list[Group | Conflict] = [*found.groups[:most], *found.conflicts[:most]]
    has_copies = any(group.is_identical for group in found.groups)
    return BestSuggestions(items, len(found.groups), len(found.conflicts), has_copies, found.models)


def merges_of_copies(workspace: Workspace, progress: Progress) -> list[Merge]:
    return [group.merge for group in suggestions(workspace, progress).groups if group.is_identical]


def open_findings(workspace: Workspace, query: Query, marked: Sequence[int], progress: Progress) -> list[Finding]:
    """What the query asks for, on the marked rows or else on all that it lists."""
    pages = Pages(workspace, query)
    items: Sequence[Item] = marked or pages.page(0, pages.count())
    found = (
        each for item in progress.track(items, "Reading the findings") for each in findings_of(workspace, item, query)
    )
    wanted = (each for each in found if is_wanted(each, query) and not each.dismissal)
    # A finding about several rows is listed on each of them.
    return list({(each.fingerprint, each.row and each.row.id, each.message): each for each in wanted}.values())


def closest_turns(workspace: Workspace, text: str, cited: object, progress: Progress) -> list[Quotable] | None:
    """None if there is no conversation to cite."""
    if (logs := workspace.context.logs) not in _QUOTABLE:
        _QUOTABLE[logs] = quotable_turns(workspace, progress)
    return closest(_QUOTABLE[logs], text, cited) if _QUOTABLE[logs] else None


def when_said(workspace: Workspace, rows: Sequence[Row], progress: Progress) -> list[datetime | None]:
    """In each row's own zone."""
    context = workspace.context
    return [(at := said_at(row, context)) and at.astimezone(context.zone_of(row)) for row in rows]


def waiting_to_sync(workspace: Workspace, progress: Progress) -> tuple[list[Clash], list[Unpushed]]:
    return clashes(workspace.store, workspace.lens), unpushed(workspace.store, workspace.lens, progress)


def unchecked_inbox_rules(workspace: Workspace, progress: Progress) -> list[str]:
    return list(not_checked(workspace))


def export_lines(workspace: Workspace, folder: Path, format: ExportFormat, progress: Progress) -> list[str]:
    return list(export(workspace.store, folder, format, workspace.lens, progress, zone=workspace.context.zone).lines())


def store_health(workspace: Workspace, progress: Progress) -> tuple[Health, Mapping[str, Any]]:
    return health(workspace.store, workspace.lens, workspace.context.logs, progress), models_found(workspace.settings)


def moves_of(workspace: Workspace, rows: Sequence[Row], to: Table, progress: Progress) -> list[Move]:
    """A profile row that becomes a schedule row takes along the times that it states."""

    def times(row: Row) -> dict[str, Any]:
        return schedule_values(row, workspace.context) if (row.table, to) == (Table.PROFILE, Table.SCHEDULE) else {}

    return [Move(row.id, to, times(row)) for row in progress.track(rows, "Reading the rows")]


def finish_audit(workspace: Workspace, progress: Progress) -> None:
    workspace.audit.run(progress)
