"""What the app and the commands ask for. Each function may take long the first time, so call it from a worker."""

from dataclasses import dataclass
from typing import Any

from rules.base.index import Entry
from rules.conflicts.rivals import Conflict, conflicts_under, reworded_rivals, rivals
from rules.duplicates.candidates.survey import people_of, survey
from rules.duplicates.group import Group
from rules.duplicates.grouping import groups, rows_with
from rules.duplicates.judging.verdict import IDENTICAL, Verdict
from rules.duplicates.links import Wording
from rules.models.choice import Tier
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

    def read() -> tuple[list[Entry], list[Conflict]]:
        return groups.find("group", context), conflicts_under("all", context)

    grouped, conflicts = workspace.audit.reading(read, groups, rivals, progress=progress)
    best_first = sorted(
        (each.data for each in grouped),
        key=lambda each: (each.is_doubtful, -each.score, -len(each.rows), each.survivor.id),
    )
    return Suggestions(context.models.tier, best_first, conflicts)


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
        near = list(filter(None, (Wording.stored(each, context) for each in own.near())))
        verdicts = {wording: IDENTICAL} | {other.wording: own.verdict(other) for other in near}
        for each in reworded_rivals(own, near, context):
            known = verdicts.get(each.other)
            if each.verdict.is_borne_out and (not known or (known.kind != "conflict" and known.is_doubtful)):
                verdicts[each.other] = each.verdict
        linked = (each for each in verdicts if different_too or verdicts[each].kind != "different")
        return [Match(other, verdicts[each]) for each in linked for other in rows_with(each, context)]

    context.models.load_if_downloaded(progress)
    matches = workspace.audit.reading(read, survey, progress=progress)
    matches = [match for match in matches if match.row.id != row.id and workspace.sees(match.row)]
    return sorted(matches, key=lambda match: (-match.verdict.score, match.row.id))
