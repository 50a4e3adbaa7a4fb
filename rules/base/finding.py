"""What a rule saw."""

import dataclasses
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, Literal

from store.base.jsontext import digest
from store.ledger.changes import Change
from store.model.decisions import Decision
from store.model.extracted import Item
from store.model.provenance import Label, Provenance
from store.model.rows import Row

# A doubtful flag can be browsed, and counts as no finding.
Certainty = Literal["certain", "likely", "doubtful"]


class Severity(StrEnum):
    CRITICAL = "critical"
    HIGH = "high"
    MEDIUM = "medium"
    LOW = "low"

    @property
    def rank(self) -> int:
        """0 is the worst."""
        return _RANKS[self]


_RANKS = {severity: rank for rank, severity in enumerate(Severity)}


@dataclass(frozen=True, slots=True)
class Flag:
    """What a check yields. Quote stored text in it only through `store.base.wording.excerpt`."""

    message: str
    # The column to mend; without ready changes, the fix opens the form there.
    field: str | None = None
    # Tells apart several flags of one rule on one field, such as a tag. It must not vary between runs.
    subject: str = ""
    certainty: Certainty = "certain"
    # The ids of the other rows involved.
    related: tuple[int, ...] = ()
    # The id of the row on which it is reported, where that is not the row being checked.
    row: int | None = dataclasses.field(default=None, kw_only=True)
    # What to change, in words, where it can be more exact than the rule's own advice.
    fix: str | None = None
    # The ready fix. A store-wide rule may give a function instead, so that only a wanted fix is worked out.
    changes: Sequence[Change] | Callable[[], Sequence[Change]] = ()
    # Set both where the flag rests on a model.
    model: str | None = None
    score: float | None = None
    # The position of the evidence entry concerned.
    entry: int | None = None
    # When it falls due, in Unix seconds. Such findings are listed soonest first.
    due: float | None = None
    # A factoid rule's ready fix: the items to approve instead.
    instead: tuple[Item, ...] = ()
    # Which of a rule's kinds of fault it is.
    kind: str | None = None
    # The words to highlight.
    marks: tuple[str, ...] = ()
    # Left out, it is as its rule's `about_truth` says.
    about_truth: bool | None = None


@dataclass(frozen=True, slots=True)
class Finding:
    """A flag, placed: under its rule, on its row. A store-wide finding has no row."""

    rule: str
    severity: Severity
    row: Row | None
    related: tuple[Row, ...]
    flag: Flag
    fix: str
    dismissal: Decision | None = None

    @property
    def message(self) -> str:
        return self.flag.message

    @property
    def is_parked(self) -> bool:
        """It waits as a question for the user."""
        return self.dismissal is not None and self.dismissal.kind == "ask"

    @property
    def disputes_row(self) -> bool:
        """It is open or parked, and says that the row may not be true of the user."""
        return (
            bool(self.flag.about_truth) and self.flag.certainty != "doubtful" and (self.is_parked or not self.dismissal)
        )

    @property
    def is_fixable(self) -> bool:
        return bool(self.flag.changes)

    @property
    def changes(self) -> list[Change]:
        changes = self.flag.changes
        return list(changes() if callable(changes) else changes)

    @property
    def provenance(self) -> Provenance:
        if self.flag.model:
            return Provenance(Label.ML_INFERRED, model=self.flag.model, confidence=self.flag.score)
        return Provenance(Label.DERIVED, derived_from=f"rule {self.rule}")

    @property
    def fingerprint(self) -> str:
        """Free of row ids and wording, so that it is the same in a fresh import of the same data."""
        place = [self.row.table, self.row.key if self.row.key.strip() else self.row.digest] if self.row else None
        return digest([self.rule, place, self.flag.field, self.flag.subject])

    def to_json(self) -> dict[str, Any]:
        place = self.row.reference() if self.row else {"table": None, "key": None, "id": None}
        data: dict[str, Any] = place | {
            "rule": self.rule,
            "severity": self.severity.value,
            "related": [row.reference() for row in self.related],
            "field": self.flag.field,
            "message": self.message,
            "fix": self.fix,
            "fixable": self.is_fixable,
            "certainty": self.flag.certainty,
            "provenance": self.provenance.to_json(),
            "fingerprint": self.fingerprint,
        }
        if self.flag.kind:
            data["kind"] = self.flag.kind
        if self.flag.marks:
            data["marks"] = list(self.flag.marks)
        if dismissal := self.dismissal:
            data["dismissal"] = {"reason": dismissal.reason, "by": dismissal.by, "timestamp": dismissal.timestamp}
            data["dismissal"] |= {"asked": True} if self.is_parked else {}
        return data
