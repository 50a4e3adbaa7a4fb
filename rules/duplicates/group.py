"""A group of duplicates, as the Duplicates screen and the `duplicates` command offer it."""

from dataclasses import dataclass
from typing import Any

from rules.duplicates.judging.verdict import DOUBTFUL_BELOW
from store.ledger.changes import Distinct, Merge
from store.model.decisions import Decision
from store.model.provenance import Label, Provenance
from store.model.rows import Row


def note_of(earlier: Decision | None) -> str | None:
    if earlier is None:
        return None
    why = f" ({earlier.reason})" if earlier.reason else ""
    return f"{earlier.by} kept these apart on {earlier.timestamp[:10]}{why}; the content has changed since"


def provenance_of(model: str | None, score: float | None) -> Provenance:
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
    # Every link's verdict is borne out; see `Verdict`.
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
        return note_of(self.earlier)

    @property
    def provenance(self) -> Provenance:
        return provenance_of(self.model, self.score)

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
