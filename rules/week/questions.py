"""The findings that are parked as questions for the user, and those that have returned."""

from collections.abc import Iterator
from typing import NamedTuple

from rules.base.finding import Finding
from rules.evidence.answers import answer_to
from rules.workspace import Workspace
from store.base.wording import excerpt, listed
from store.conversations.turns import Turn
from store.ledger.tombstones import Tombstones
from store.model.decisions import Decision


class Question(NamedTuple):
    decision: Decision
    finding: Finding
    # The newer turn that brought it back, if it is in scope.
    answer: Turn | None

    @property
    def text(self) -> str:
        return self.decision.reason or wording(self.finding)

    @property
    def has_returned(self) -> bool:
        return not self.finding.dismissal


def wording(finding: Finding) -> str:
    """The question to ask where the person typed none."""
    titles = [excerpt(row.title, 80) for row in (finding.row, *finding.related) if row]
    if finding.rule == "X4":
        return f"{titles[0]}: has it been renewed, or will it be in time?"
    if finding.rule == "X5":
        return f"{listed(titles, 3)} take up the same time. Which one moves?"
    return f"Which is right: {' or '.join(titles[:3])}?" if titles[1:] else f"Is {titles[0]} right?"


def questions(workspace: Workspace) -> Iterator[Question]:
    """One whose finding is gone needs no answer any more, and is left out."""
    findings, lens = workspace.findings, workspace.lens
    for decision in workspace.store.memory.decisions.values():
        if decision.kind != "ask" or not workspace.sees_all(decision.rows):
            continue
        row_id = decision.rows[0]
        found = (
            *findings.of_row(row_id, dismissed=True),
            *findings.of_row(row_id),
            *findings.of_row(row_id, doubtful=True),
        )
        for finding in found:
            if finding.rule == decision.rule and finding.row and finding.row.id == row_id:
                rows = [finding.row, *finding.related]
                turn = None if finding.dismissal else answer_to(decision, rows, workspace.context)
                is_shown = (
                    turn and lens.sees(turn.scope) and Tombstones.of(workspace.store).scrub(turn.words) == turn.words
                )
                yield Question(decision, finding, turn if is_shown else None)
                break
