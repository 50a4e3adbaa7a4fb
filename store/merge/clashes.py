"""Rows that both sides changed in ways that do not combine. They wait until a person settles them."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from store.base.jsontext import as_text
from store.base.wording import excerpt, listed
from store.db.store import Store
from store.merge.bases import Base, Bases, Waiting
from store.merge.merging import WHOLE_ROW, Version, differing, merge
from store.model.lens import Lens
from store.model.rows import Row


@dataclass(frozen=True)
class Clash:
    """A side that does not hold the row is None."""

    base: Row | None
    ours: Row | None
    theirs: Row | None
    # The columns that the choice decides; empty when it is about the whole row.
    fields: tuple[str, ...]
    # The import, pull or push that found it, and when.
    action: str
    timestamp: str

    @property
    def row(self) -> Row:
        row = self.ours or self.base or self.theirs
        assert row is not None
        return row

    @property
    def sides(self) -> dict[str, Row | None]:
        return {"base": self.base, "ours": self.ours, "theirs": self.theirs}

    def is_seen(self, lens: Lens) -> bool:
        return all(lens.sees(row.scope) for row in (self.row, self.theirs) if row)

    @property
    def description(self) -> str:
        if self.base is None:
            return f"added on both sides, with a different {listed(self.fields)}"
        ours, theirs = _what_happened(self.base, self.ours), _what_happened(self.base, self.theirs)
        if ours == theirs == "edited":
            return f"{listed(self.fields)} changed on both sides"
        return f"{ours} here and {theirs} at the source"

    @property
    def shown_fields(self) -> list[str]:
        """The columns on which the sides that hold the row do not all agree."""
        held = [row.values for row in self.sides.values() if row]
        return list(dict.fromkeys([*self.fields, *(name for each in held[1:] for name in differing(held[0], each))]))

    def lines(self, lens: Lens | None = None) -> Iterator[str]:
        yield f"{self.row.name}: {self.description}"
        for column in self.shown_fields:
            yield f"  {column}{'' if column in self.fields or not self.fields else ' (combines)'}"
            for side, row in self.sides.items():
                yield f"    {side:<7}{_shown(row, column, lens)}"

    def to_json(self) -> dict[str, Any]:
        sides = {side: row and dict(row.values) for side, row in self.sides.items()}
        about = {"description": self.description, "fields": list(self.fields)}
        return self.row.reference() | about | sides | {"found_by": self.action, "timestamp": self.timestamp}


def _shown(row: Row | None, column: str, lens: Lens | None) -> str:
    if row is None:
        return "(no such row)"
    if row.values.get(column) is None:
        return "(null)"
    text = as_text((lens or Lens()).cell(row.values, column))
    return text if lens else excerpt(text, 200)


def _what_happened(base: Row, now: Row | None) -> str:
    if now is None:
        return "deleted"
    if now.table is not base.table:
        return f"moved to {now.table}"
    return "edited" if now.key == base.key else f"renamed to {now.key}"


def clash_of(bases: Bases, row_id: int, base: Base, waiting: Waiting) -> Clash | None:
    """None once it is no clash any more, as when the row was edited to agree with theirs."""
    clashing = merge(base.version, bases.ours(row_id), waiting.theirs, keyed=not base.is_foreign).clashing
    if not clashing:
        return None
    ours = bases.memory.rows.get(row_id)
    like = ours or bases.last_logged(row_id)

    def as_row(version: Version | None) -> Row | None:
        return version and version.as_row(row_id, like)

    fields = tuple(column for column in clashing if column != WHOLE_ROW)
    return Clash(as_row(base.version), ours, as_row(waiting.theirs), fields, waiting.action, waiting.timestamp)


def clashes(store: Store, lens: Lens | None = None) -> list[Clash]:
    """The clashes that wait for a decision; with `lens`, only those in its scope."""
    with store.reading():
        bases = Bases(store.sqlite, store.memory)
        found = [clash_of(bases, row_id, bases.base(row_id), each) for row_id, each in bases.waiting().items()]
    return [clash for clash in found if clash and (lens is None or clash.is_seen(lens))]
