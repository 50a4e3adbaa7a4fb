"""Who decides, and the decisions that change no row, such as that a finding is dismissed."""

import operator
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any, Literal, Self

from store.base.jsontext import require_texts

DecisionKind = Literal["dismiss", "ask", "distinct", "wave_away"]


@dataclass(frozen=True, slots=True)
class Actor:
    """Who decides, and through what: "app", "terminal" or "script"."""

    by: str
    channel: str


@dataclass(frozen=True, slots=True)
class Decision:
    """It holds while `digests` still match: one for what a dismissed rule read, or one per distinct row.

    A question's second is the time of the user's latest turn. A statement that is waved away has one, of its words.
    """

    kind: DecisionKind
    rows: tuple[int, ...]
    digests: tuple[str, ...]
    rule: str | None = None
    reason: str | None = None
    by: str = ""
    timestamp: str = ""

    @property
    def subject(self) -> str:
        if self.kind == "wave_away":
            return subject(self.kind, (), self.digests[0])
        return subject("dismiss" if self.kind == "ask" else self.kind, self.rows, self.rule)

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        fields = dict(data)
        rows, digests = tuple(map(operator.index, fields.pop("rows"))), tuple(fields.pop("digests"))
        require_texts(*fields.values(), *digests)
        return cls(rows=rows, digests=digests, **fields)


def subject(kind: DecisionKind, rows: Sequence[int], rule: str | None = None) -> str:
    """A later decision on the same subject replaces an earlier one."""
    return f"{kind}:{rule or ''}:{','.join(map(str, rows))}"


@dataclass(frozen=True, slots=True)
class DecisionChange:
    before: Decision | None
    after: Decision | None

    @property
    def decision(self) -> Decision:
        decision = self.after or self.before
        assert decision is not None
        return decision
