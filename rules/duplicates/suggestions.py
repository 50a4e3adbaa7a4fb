"""What the app and the commands ask for. Each function may take long the first time, so call it from a worker."""

from dataclasses import dataclass, replace
from typing import Any

from rules.base.context import Context
from rules.base.settings import Tier
from rules.duplicates.group import Conflict, Group, Side
from rules.duplicates.index import Duplicates
from rules.duplicates.judging.verdict import IDENTICAL, Verdict
from rules.workspace import Workspace
from store.base.progress import Progress
from store.model.rows import Row

_PER_TURN = 100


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
    progress = progress or Progress()
    audit = workspace.audit
    index = audit.index(Duplicates, progress)
    while True:
        revision = index.revision
        groups, conflicts = _groups(workspace, index, progress), _conflicts(workspace, index, progress)
        if revision == index.revision:
            return Suggestions(index.graph.judge.tier, groups, conflicts)


def _groups(workspace: Workspace, index: Duplicates, progress: Progress) -> list[Group]:
    audit = workspace.audit
    with audit.held():
        numbers = list(index.involved)
    found: dict[int, Group] = {}
    for start in range(0, len(numbers), _PER_TURN):
        progress.step("Grouping duplicates", start, len(numbers))
        with audit.held():
            for number in numbers[start : start + _PER_TURN]:
                groups = index.groups_with(number) if index.graph.is_present(number) else {}
                for row_id in groups.keys() & index.graph.rows[number].keys():
                    found[groups[row_id].survivor.id] = groups[row_id]
    shown = list(found.values())
    if workspace.lens.restricted:
        shown = [replace(group, rows=tuple(filter(workspace.sees, group.rows))) for group in shown]
    shown = [group for group in shown if len(group.rows) > 1]
    return sorted(shown, key=lambda group: (group.is_doubtful, -group.score, -len(group.rows), group.survivor.id))


def _conflicts(workspace: Workspace, index: Duplicates, progress: Progress) -> list[Conflict]:
    audit = workspace.audit
    with audit.held():
        links = list(index.graph.conflicts.items())
    found = []
    for numbers, verdict in progress.track(links, "Dating conflicts"):
        with audit.held():
            one, other = (list(filter(workspace.sees, index.graph.rows[each].values())) for each in numbers)
            apart = index.apart
        if one and other and not apart.standing(one) & apart.standing(other):
            first, second = _side(one, index.context), _side(other, index.context)
            if first.said_at and second.said_at and second.said_at < first.said_at:
                first, second = second, first
            found.append(Conflict((first, second), verdict.reasons, apart.earlier(one + other)))
    # Those that can be settled by date come first.
    return sorted(found, key=lambda conflict: (conflict.older is None, [row.id for row in conflict.rows]))


def _side(rows: list[Row], context: Context) -> Side:
    from rules.evidence.dates import said_at

    times = filter(None, (said_at(row, context) for row in rows))
    return Side(tuple(sorted(rows, key=lambda row: row.id)), max(times, default=None))


def resembling(workspace: Workspace, row: Row, progress: Progress | None = None) -> list[Match]:
    """The rows in scope that `row`, which need not be in the store, repeats or contradicts. Best first."""
    audit = workspace.audit
    graph = audit.index(Duplicates, progress).graph
    matches = []
    with audit.held():
        for number, verdict in graph.probe(row):
            if verdict is None or verdict.kind != "different":
                others = (each for each in graph.rows[number].values() if each.id != row.id and workspace.sees(each))
                matches += [Match(each, verdict or IDENTICAL) for each in others]
    return sorted(matches, key=lambda match: (-match.verdict.score, match.row.id))
