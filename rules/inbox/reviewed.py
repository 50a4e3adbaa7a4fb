"""A pending proposal with everything that bears on the decision."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from rules.base.finding import Finding
from store.conversations.turns import Turn
from store.ledger.changes import Add, Change, Edit, Merge, Move, Split, change_to_json
from store.ledger.proposals import Proposal
from store.model.extracted import Item
from store.model.lens import Lens
from store.model.provenance import Provenance
from store.model.rows import Row

_IDS = ("ownerId", "convoId", "messageId")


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
    # Its own faults. Their `changes` are to be approved instead of its own, and their field is one of `editable`.
    findings: list[Finding] = field(default_factory=list)
    # Why it no longer fits the store.
    stale: str | None = None
    # Further reasons to leave it out of approving all, though a person may approve it alone.
    holds: list[str] = field(default_factory=list)
    source: Turn | None = None
    resembling: list[Resemblance] = field(default_factory=list)
    update: FieldUpdate | None = None
    # The audit findings that approval would cause.
    causes: list[Finding] = field(default_factory=list)
    # It has been held against the store, without which `is_clean` says nothing.
    is_compared: bool = False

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
    def held(self) -> str | None:
        return "; ".join(self.holds) or None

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
        if self.causes and not self.holds:
            return f"would break {', '.join(dict.fromkeys(finding.rule for finding in self.causes))}"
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
        elif lens and isinstance(first, Split):
            changes[0]["into"] = [{name: lens.cell(part, name) for name in part} for part in first.into]
        turn = self.source
        data = {
            "id": self.id,
            "op": self.op,
            "headline": self.headline,
            "provenance": self.provenance.to_json(),
            "rows": [row.reference() for row in self.rows],
            "changes": changes,
            "findings": [_own_finding_json(finding) for finding in self.findings],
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


def _own_finding_json(finding: Finding) -> dict[str, Any]:
    data = finding.to_json()
    names = ("rule", "severity", "message", "certainty", "field", "fix", "provenance")
    return {name: data[name] for name in names} | {"changes": [change_json(change) for change in finding.changes]}


def values_after(change: Change, rows: Sequence[Row]) -> dict[str, Any]:
    """The values of the first row that the change names, with those that it sets."""
    return {**(rows[0].values if rows else {}), **getattr(change, "set", {})}


def change_json(change: Change) -> dict[str, Any]:
    return {name: value for name, value in change_to_json(change).items() if name != "origin" and value is not None}
