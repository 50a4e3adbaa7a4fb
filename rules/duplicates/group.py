"""What is suggested to a maintainer."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from rules.duplicates.judging.verdict import DOUBTFUL_BELOW
from store.ledger.changes import Delete, Distinct, Merge
from store.model.decisions import Decision
from store.model.provenance import Label, Provenance
from store.model.rows import Row

__all__ = ["DOUBTFUL_BELOW", "Conflict", "Group", "Side"]


def _note(earlier: Decision | None) -> str | None:
    if earlier is None:
        return None
    why = f" ({earlier.reason})" if earlier.reason else ""
    return f"{earlier.by} kept these apart on {earlier.timestamp[:10]}{why}; the content has changed since"


def _provenance(model: str | None, score: float | None) -> Provenance:
    if model:
        return Provenance(Label.ML_INFERRED, model=model, confidence=score)
    return Provenance(Label.DERIVED, derived_from="fuzzy matching and guards")


@dataclass(frozen=True, slots=True)
class Group:
    """Rows that state one fact. The first is the suggested survivor."""

    rows: tuple[Row, ...]
    # That of its weakest link.
    score: float
    reasons: tuple[str, ...]
    model: str | None = None
    is_identical: bool = False
    # A "not the same" about some of these rows, made before their content changed.
    earlier: Decision | None = None
    # As for a verdict, and true only if it is of every link.
    is_borne_out: bool = True
    # The groups within a doubtful one that are not doubtful themselves, such as copies of one of its rows.
    sure_parts: tuple["Group", ...] = ()

    @property
    def survivor(self) -> Row:
        return self.rows[0]

    @property
    def ids(self) -> tuple[int, ...]:
        return tuple(row.id for row in self.rows)

    @property
    def is_doubtful(self) -> bool:
        return self.score < DOUBTFUL_BELOW or not self.is_borne_out

    @property
    def spans_tables(self) -> bool:
        return any(row.table is not self.survivor.table for row in self.rows)

    @property
    def note(self) -> str | None:
        return _note(self.earlier)

    @property
    def provenance(self) -> Provenance:
        return _provenance(self.model, self.score)

    @property
    def merge(self) -> Merge:
        return Merge(self.survivor.id, self.ids[1:], reason="identical copies" if self.is_identical else "duplicates")

    @property
    def not_the_same(self) -> Distinct:
        return Distinct(self.ids)

    def to_json(self) -> dict[str, Any]:
        return {
            "rows": [row.reference() | {"title": row.title} for row in self.rows],
            "score": self.score,
            "reasons": [*self.reasons, *filter(None, [self.note])],
            "keep": self.survivor.reference(),
            "identical": self.is_identical,
            "doubtful": self.is_doubtful,
            "note": self.note,
            "provenance": self.provenance.to_json(),
        }


@dataclass(frozen=True, slots=True)
class Side:
    """One statement in a conflict: a row with its identical copies, and when it was last said, if that is known."""

    rows: tuple[Row, ...]
    said_at: datetime | None

    @property
    def row(self) -> Row:
        return self.rows[0]

    @property
    def retire(self) -> list[Delete]:
        return [Delete(row.id, reason="retired: it conflicts with another row") for row in self.rows]


@dataclass(frozen=True, slots=True)
class Conflict:
    """Two statements that cannot both be true, the older first where that is known."""

    sides: tuple[Side, Side]
    reasons: tuple[str, ...]
    earlier: Decision | None = None

    @property
    def rows(self) -> tuple[Row, ...]:
        return tuple(side.row for side in self.sides)

    @property
    def older(self) -> Side | None:
        first, second = (side.said_at for side in self.sides)
        return self.sides[0] if first and second and first < second else None

    @property
    def note(self) -> str | None:
        return _note(self.earlier)

    @property
    def provenance(self) -> Provenance:
        return _provenance(None, None)

    @property
    def keep_both(self) -> Distinct:
        return Distinct(tuple(row.id for row in self.rows), reason="keep both")

    def to_json(self) -> dict[str, Any]:
        return {
            "rows": [
                side.row.reference()
                | {
                    "title": side.row.title,
                    "said_at": side.said_at and side.said_at.isoformat(),
                    "copies": len(side.rows),
                }
                for side in self.sides
            ],
            "reasons": [*self.reasons, *filter(None, [self.note])],
            "older": self.older and self.older.row.reference(),
            "note": self.note,
            "provenance": self.provenance.to_json(),
        }
