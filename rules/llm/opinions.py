"""What the model thinks of rows. An opinion changes nothing: at most it becomes a proposal."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

from rules.inbox.reviewed import change_json
from rules.workspace import Workspace
from store.base.jsontext import digest
from store.base.wording import counted
from store.ledger.changes import Change
from store.ledger.proposals import Draft, propose
from store.model.provenance import Label, Origin, Provenance
from store.model.rows import Row

Verdict = Literal["pass", "fail", "unsure", "same", "conflict", "different"]


@dataclass(frozen=True, slots=True)
class Opinion:
    rule: str
    row: Row
    # pass, fail or unsure for a rule; same, conflict, different or unsure for a group.
    verdict: Verdict
    reason: str
    model: str | None
    # The suggested rewrite, merge or "not the same", where it can be applied.
    change: Change | None = None
    # The rest of a duplicate group.
    related: tuple[Row, ...] = ()

    @property
    def provenance(self) -> Provenance:
        return Provenance(Label.ML_INFERRED, model=self.model)

    def to_json(self) -> dict[str, Any]:
        return self.row.reference() | {
            "rule": self.rule,
            "related": [row.reference() for row in self.related],
            "verdict": self.verdict,
            "reason": self.reason,
            "change": self.change and change_json(self.change),
            "provenance": self.provenance.to_json(),
        }


@dataclass(frozen=True, slots=True)
class Unjudged:
    row: Row
    rules: tuple[str, ...]
    reason: str

    def to_json(self) -> dict[str, Any]:
        return self.row.reference() | {"rules": list(self.rules), "reason": self.reason}


@dataclass
class Judgement:
    """It fills as the run goes on, so that it is still of use after a cancellation. Show it through the lens."""

    opinions: list[Opinion] = field(default_factory=list)
    not_checked: list[Unjudged] = field(default_factory=list)
    gave_up: str | None = None

    def to_json(self) -> dict[str, Any]:
        return {
            "opinions": [each.to_json() for each in self.opinions],
            "not_checked": [each.to_json() for each in self.not_checked],
            "gave_up": self.gave_up,
        }

    def lines(self) -> Iterator[str]:
        """For a text report: every opinion but the passes, and what was left."""
        for each in self.opinions:
            if each.verdict != "pass":
                rows = ", ".join(row.name for row in (each.row, *each.related))
                yield f"{each.rule} {each.verdict}  {rows}: {each.reason}  [{each.provenance}]"
                for name, text in getattr(each.change, "set", {}).items():
                    yield f"    suggested {name}: {text}"
        passes = sum(each.verdict == "pass" for each in self.opinions)
        yield f"The model gave {counted(len(self.opinions), 'opinion')}; {passes:,} found nothing wrong."
        left = dict.fromkeys((each.reason, each.row.id) for each in self.not_checked)
        for reason, count in Counter(reason for reason, _ in left).items():
            yield f"{counted(count, 'row')} not checked by the model: {reason}."


def propose_opinions(workspace: Workspace, opinions: Iterable[Opinion]) -> list[int]:
    """Put the suggested changes in the inbox, and return the new ids. One that was decided on does not return."""
    stored = workspace.store.memory.rows
    drafts = []
    for each in opinions:
        rows = (each.row, *each.related)
        # A rewrite of words that have since changed would undo that change.
        if each.change and all(row.id in stored and stored[row.id].digest == row.digest for row in rows):
            origin = Origin(Label.ML_INFERRED, f"opinion on rule {each.rule}", model=each.model)
            proposed = {name: value for name, value in change_json(each.change).items() if name != "reason"}
            drafts.append(Draft(each.change, origin, digest([proposed, [row.content_digest for row in rows]])))
    return propose(workspace.store, drafts) if drafts else []
