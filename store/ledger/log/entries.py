"""What the audit log holds."""

from dataclasses import dataclass, field
from typing import Any

from store.model.decisions import Actor as Actor
from store.model.decisions import DecisionChange
from store.model.rows import RowChange

# Entries that record what came from or went to the outside, as opposed to a person's decisions.
INTAKE_ACTIONS = ("import", "pull")
WRITE_BACK = "write-back"
TRANSFER_ACTIONS = (*INTAKE_ACTIONS, "push", WRITE_BACK)

DAMAGED_LOG = "The audit log is damaged. To find where, run: udm-tui log STORE --verify"


@dataclass(frozen=True, slots=True)
class ProposalChange:
    proposal: int
    before: str
    after: str


@dataclass(frozen=True, slots=True)
class Entry:
    id: int
    timestamp: str
    by: str
    channel: str
    action: str
    undoes: int | None
    # Counts and ids only. The chain covers it directly, so no purge could remove text from it.
    detail: dict[str, Any]
    hash: str


@dataclass(frozen=True)
class EntryChanges:
    rows: list[RowChange] = field(default_factory=list)
    decisions: list[DecisionChange] = field(default_factory=list)
    proposals: list[ProposalChange] = field(default_factory=list)
    # The ids of rows whose values a purge has erased from this entry.
    purged: list[int] = field(default_factory=list)
