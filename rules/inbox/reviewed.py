"""A pending proposal with everything that bears on the decision."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

from rules.base.finding import Certainty, Finding, Severity
from store.formats.extraction.items import Item
from store.ledger.changes import Add, Change, Edit, Merge, Move, change_to_json
from store.ledger.proposals import Proposal
from store.model.lens import Lens
from store.model.provenance import Label, Provenance
from store.model.rows import Row

if TYPE_CHECKING:
    from store.conversations.turns import Turn

_IDS = ("ownerId", "convoId", "messageId")


@dataclass(frozen=True, slots=True)
class ProposalFinding:
    rule: str
    severity: Severity
    message: str
    certainty: Certainty
    # What to change, in words.
    fix: str
    # The key of `Reviewed.editable` to mend.
    field: str | None = None
    # What to approve instead of the proposal's own changes, where the data determines it.
    changes: tuple[Change, ...] = ()

    @property
    def provenance(self) -> Provenance:
        return Provenance(Label.DERIVED, derived_from=f"rule {self.rule}")

    def to_json(self) -> dict[str, Any]:
        return {
            "rule": self.rule,
            "severity": self.severity.value,
            "message": self.message,
            "certainty": self.certainty,
            "field": self.field,
            "fix": self.fix,
            "changes": [change_json(change) for change in self.changes],
            "provenance": self.provenance.to_json(),
        }


@dataclass(frozen=True, slots=True)
class Resemblance:
    """A stored row that the proposal repeats or contradicts."""

    kind: Literal["repeats", "contradicts"]
    row: Row
    reasons: tuple[str, ...]
    provenance: Provenance
    # A weak likeness is shown, and holds nothing back.
    is_doubtful: bool = False

    def to_json(self) -> dict[str, Any]:
        about = {
            "kind": self.kind,
            "title": self.row.title,
            "reasons": list(self.reasons),
            "doubtful": self.is_doubtful,
        }
        return self.row.reference() | about | {"provenance": self.provenance.to_json()}


@dataclass(frozen=True, slots=True)
class FieldUpdate:
    field: str
    # The store's value where it has one, and otherwise the proposal's `currentValue`.
    old: Any
    new: Any
    # The row that holds the field now.
    row: Row | None

    def to_json(self) -> dict[str, Any]:
        return {"field": self.field, "old": self.old, "new": self.new, "row": self.row and self.row.reference()}


@dataclass
class Reviewed:
    """Nothing here is masked: show it through the lens."""

    proposal: Proposal
    # What approval would apply now.
    changes: list[Change]
    # One line that says what is proposed.
    headline: str
    # The factoid or profile update, with any edits; None for other proposals.
    item: Item | None = None
    # The stored rows that it names.
    rows: list[Row] = field(default_factory=list)
    findings: list[ProposalFinding] = field(default_factory=list)
    # Why it no longer fits the store.
    stale: str | None = None
    # Why it is left out of approving all, though a person may approve it alone.
    held: str | None = None
    source: "Turn | None" = None
    resembling: list[Resemblance] = field(default_factory=list)
    update: FieldUpdate | None = None
    # The audit findings that approval would cause, where `review` was asked for them. They hold nothing back.
    causes: list[Finding] = field(default_factory=list)

    @property
    def id(self) -> int:
        return self.proposal.id

    @property
    def op(self) -> str:
        return self.changes[0].op

    @property
    def provenance(self) -> Provenance:
        origin = self.proposal.origin
        return Provenance(origin.label, origin.source, self.proposal.created_at, None, origin.model, origin.confidence)

    @property
    def is_clean(self) -> bool:
        return self.why_left is None

    @property
    def why_left(self) -> str | None:
        """Why approving all leaves it, in a few words."""
        if self.stale:
            return f"stale: {self.stale}"
        if self.findings:
            return f"findings: {', '.join(dict.fromkeys(finding.rule for finding in self.findings))}"
        if like := next((each for each in self.resembling if not each.is_doubtful), None):
            return f"{like.kind} {like.row.name}"
        return self.held

    @property
    def editable(self) -> dict[str, Any]:
        """The fields that `revise` takes, with their present values. Empty where there is nothing to edit."""
        if (item := self.item) is None:
            change = self.changes[0]
            return dict(change.set) if isinstance(change, Add | Edit | Merge | Move) else {}
        own = ("text", "profileField", "newValue") if item.is_field else ("text", "category", "domain", "date")
        return {key: item.values.get(key) for key in (*own, *_IDS)}

    def to_json(self, lens: Lens | None = None) -> dict[str, Any]:
        """`lens` masks the new values that only their row shows to be secrets."""
        changes = [change_json(change) for change in self.changes]
        if lens and isinstance(first := self.changes[0], Edit | Merge | Move):
            changes[0]["set"] = {name: lens.cell(values_after(first, self.rows), name) for name in first.set}
        turn = self.source
        data = {
            "id": self.id,
            "op": self.op,
            "headline": self.headline,
            "provenance": self.provenance.to_json(),
            "rows": [row.reference() for row in self.rows],
            "changes": changes,
            "findings": [finding.to_json() for finding in self.findings],
            "causes": [finding.to_json() for finding in self.causes],
            "resembling": [each.to_json() for each in self.resembling],
            "update": self.update and self.update.to_json(),
            "source": turn and turn.to_json(),
            "stale": self.stale,
            "held": self.held,
            "clean": self.is_clean,
        }
        record = self.proposal.origin.record
        return data if record is None and self.item is None else data | {"original": record}


def values_after(change: Change, rows: Sequence[Row]) -> dict[str, Any]:
    """The values of the first row that the change names, with those that it sets."""
    return {**(rows[0].values if rows else {}), **getattr(change, "set", {})}


def change_json(change: Change) -> dict[str, Any]:
    return {name: value for name, value in change_to_json(change).items() if name != "origin" and value is not None}
