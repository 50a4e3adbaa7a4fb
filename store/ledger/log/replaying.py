"""What the log says the store should hold, set against what it does hold."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from store.ledger.log.chain import PURGED
from store.ledger.log.entries import INTAKE_ACTIONS
from store.model.decisions import Decision
from store.model.provenance import HumanLabel
from store.model.rows import Row
from store.model.scope import Scope


@dataclass(frozen=True, slots=True)
class Discrepancy:
    id: int | None
    name: str
    how: str
    # None where it cannot be known, as for a row that is gone.
    scope: Scope | None = None

    def to_json(self) -> dict[str, Any]:
        return {"row": self.name, "id": self.id, "how": self.how}


class _Logged(NamedTuple):
    """How the log last left a row."""

    name: str
    digest: str
    scope: Scope


class LogReplay:
    """Give it the items of a verified log, oldest first."""

    def __init__(self) -> None:
        self._last: dict[int, _Logged] = {}
        self._labels: set[tuple[int, str, HumanLabel]] = set()
        self._decisions: set[Decision] = set()
        # Where values were purged, all that is left to check is who signed and when.
        self._signed: set[tuple[int | None, str, str]] = set()
        self._imported: set[int | None] = set()

    def take(self, action: str, by: str, timestamp: str, kind: str, row_id: int | None, payload: str) -> None:
        if kind not in ("decision", "proposal"):
            self._last.pop(row_id or 0, None)
        if payload == PURGED:
            self._signed.add((row_id, by, timestamp))
            if action in INTAKE_ACTIONS:
                self._imported.add(row_id)
        elif kind == "decision" and action != "undo":
            self._decisions.update(map(Decision.from_json, filter(None, [json.loads(payload)["after"]])))
        elif kind == "row":
            content = json.loads(payload)
            row = Row.from_json(content["after"])
            self._last[row_id or 0] = _Logged(row.name, row.digest, row.scope)
            # A label counts where it first appears. A later entry carries along whatever the row had.
            carried = Row.from_json(content["before"]).labels if content["before"] else {}
            if action != "undo":
                self._labels.update((row.id, name, new) for name, new in row.labels.items() if new != carried.get(name))

    def changed_outside(self, row: Row, known_digest: str | None) -> Iterator[Discrepancy]:
        """Call it for every row, before `deleted_outside`."""
        logged = self._last.pop(row.id, None)
        if known_digest is None:
            yield Discrepancy(row.id, row.name, "added", row.scope)
        elif known_digest != row.digest or (logged and logged.digest != row.digest):
            yield Discrepancy(row.id, row.name, "changed", row.scope)

    def deleted_outside(self, vanished: dict[int, str]) -> Iterator[Discrepancy]:
        for row_id, name in (vanished | {row_id: last.name for row_id, last in self._last.items()}).items():
            yield Discrepancy(row_id, name, "deleted", self._last[row_id].scope if row_id in self._last else None)

    def forged_labels(self, row: Row) -> Iterator[Discrepancy]:
        for name, label in row.labels.items():
            signed = (row.id, label.by, label.timestamp) in self._signed or row.id in self._imported
            if not signed and (row.id, name, label) not in self._labels:
                yield Discrepancy(row.id, row.name, f"{name} is labelled as approved by {label.by}", row.scope)

    def forged_decisions(self, rows: Mapping[int, Row], decisions: Mapping[str, Decision]) -> Iterator[Discrepancy]:
        for decision in decisions.values():
            first = next(iter(decision.rows), None)
            if decision not in self._decisions and (first, decision.by, decision.timestamp) not in self._signed:
                kinds = {"ask": f"rule {decision.rule} is parked", "distinct": "is marked as distinct"}
                kinds |= {"wave_away": "a statement is waved away"}
                what = kinds.get(decision.kind, f"rule {decision.rule} is dismissed")
                about = rows.get(first or 0)
                name = about.name if about else "the store" if first is None else f"@{first}"
                yield Discrepancy(first, name, f"{what} by {decision.by}", about.scope if about else None)
