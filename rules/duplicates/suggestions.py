"""What the app and the commands ask for. Each function may take long the first time, so call it from a worker."""

from dataclasses import dataclass
from typing import Any

from rules.base.context import Context
from rules.base.index import Entry
from rules.base.settings import Tier
from rules.duplicates.finding.survey import people_of, survey
from rules.duplicates.group import Conflict, Group, Side
from rules.duplicates.grouping import Contradiction, groups, rows_with
from rules.duplicates.judging.verdict import IDENTICAL, Verdict
from rules.duplicates.links import Wording
from rules.evidence.dates import said_at
from rules.workspace import Workspace
from store.base.progress import Progress
from store.model.rows import Row


@dataclass(frozen=True, slots=True)
class Suggestions:
    models: Tier
    groups: list[Group]
    conflicts: list[Conflict]

    @property
    def identical(self) -> list[Group]:
        """The groups whose merges lose no text, and so can share one approval."""
        return [group for group in self.groups if group.is_identical]

    def to_json(self) -> dict[str, Any]:
        groups, conflicts = [each.to_json() for each in self.groups], [each.to_json() for each in self.conflicts]
        return {"models": self.models, "groups": groups, "conflicts": conflicts}


@dataclass(frozen=True, slots=True)
class Match:
    """A stored row, and whether another repeats it ("duplicate") or contradicts it ("conflict")."""

    row: Row
    verdict: Verdict


def suggestions(workspace: Workspace, progress: Progress | None = None) -> Suggestions:
    """The groups and conflicts in scope, best first."""
    context = workspace.context

    def read() -> tuple[list[Entry], list[Entry]]:
        return groups.find("group", context), groups.find("conflict", context)

    grouped, contradicting = workspace.audit.reading(read, groups, progress=progress)
    best_first = sorted(
        (each.data for each in grouped),
        key=lambda each: (each.is_doubtful, -each.score, -len(each.rows), each.survivor.id),
    )
    conflicts = [
        _conflict(each.data, context) for each in (progress or Progress()).track(contradicting, "Dating conflicts")
    ]
    # Those that can be settled by date come first.
    conflicts.sort(key=lambda conflict: (conflict.older is None, [row.id for row in conflict.rows]))
    return Suggestions(context.models.tier, best_first, conflicts)


def _conflict(found: Contradiction, context: Context) -> Conflict:
    first, second = _side(found.own, context), _side(found.other, context)
    if first.said_at and second.said_at and second.said_at < first.said_at:
        first, second = second, first
    return Conflict((first, second), found.verdict.reasons, found.earlier)


def _side(rows: list[Row], context: Context) -> Side:
    times = filter(None, (said_at(row, context) for row in rows))
    return Side(tuple(sorted(rows, key=lambda row: row.id)), max(times, default=None))


def resembling(
    workspace: Workspace, row: Row, progress: Progress | None = None, *, different_too: bool = False
) -> list[Match]:
    """The rows in scope that `row`, which need not be in the store, repeats or contradicts. Best first.

    With `different_too`, also those that were near enough to be judged.
    """
    context = workspace.context

    def read() -> list[Match]:
        if (wording := people_of(context).wording(row)) is None:
            return []
        own = Wording(row, wording, context)
        near = filter(None, (Wording.stored(each, context) for each in own.near()))
        verdicts = {wording: IDENTICAL} | {other.wording: own.verdict(other) for other in near}
        linked = (each for each in verdicts if different_too or verdicts[each].kind != "different")
        return [Match(other, verdicts[each]) for each in linked for other in rows_with(each, context)]

    matches = workspace.audit.reading(read, survey, progress=progress)
    matches = [match for match in matches if match.row.id != row.id and workspace.sees(match.row)]
    return sorted(matches, key=lambda match: (-match.verdict.score, match.row.id))
