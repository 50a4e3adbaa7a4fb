"""What an import or pull took in."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any, Self

from store.base.wording import counted, excerpt, listed
from store.ledger.log.entries import Entry
from store.merge.clashes import Clash
from store.model.lens import Lens
from store.model.rows import Row, RowChange
from store.model.tables import Table


@dataclass
class IntakeReport:
    added: list[Row] = field(default_factory=list)
    changed: list[RowChange] = field(default_factory=list)
    removed: list[Row] = field(default_factory=list)
    # Rows that their file held before and holds no more. An import keeps them.
    vanished: list[Row] = field(default_factory=list)
    clashes: list[Clash] = field(default_factory=list)
    unchanged: int = 0
    # Rows that the source still holds and that stay out, because they were deleted or purged here.
    still_deleted: int = 0
    purged: int = 0
    # Rows that the role cannot see. Row-level security may hide them, so they do not count as deleted.
    hidden: Counter[Table] = field(default_factory=Counter)
    # What happened to rows outside the scope is only counted; see `through`.
    withheld: int = 0
    withheld_clashes: int = 0
    # Warnings about the source.
    notes: list[str] = field(default_factory=list)
    # None when nothing changed.
    entry: Entry | None = None

    @property
    def has_clashes(self) -> bool:
        return bool(self.clashes or self.withheld_clashes)

    def through(self, lens: Lens) -> Self:
        """The report without the rows that are outside the lens's scope."""
        if not lens.restricted:
            return self
        seen = replace(
            self,
            added=[row for row in self.added if lens.sees(row.scope)],
            changed=[change for change in self.changed if lens.sees(change.row.scope)],
            removed=[row for row in self.removed if lens.sees(row.scope)],
            vanished=[row for row in self.vanished if lens.sees(row.scope)],
            clashes=[clash for clash in self.clashes if clash.is_seen(lens)],
        )
        seen.withheld = sum(self.counts.values()) - sum(seen.counts.values())
        seen.withheld += len(self.vanished) - len(seen.vanished)
        seen.withheld_clashes = len(self.clashes) - len(seen.clashes)
        return seen

    @property
    def counts(self) -> dict[str, int]:
        return {"added": len(self.added), "changed": len(self.changed), "removed": len(self.removed)}

    @property
    def summary(self) -> str:
        counts = ", ".join(f"{count:,} {name}" for name, count in (self.counts | {"unchanged": self.unchanged}).items())
        counts += f", {len(self.vanished):,} vanished" if self.vanished else ""
        return f"{counts}, {counted(len(self.clashes), 'clash', 'clashes')}." if self.clashes else f"{counts}."

    def lines(self) -> Iterator[str]:
        for heading, names in (
            ("Added", [row.name for row in self.added]),
            ("Changed", [f"{change.row.name} ({', '.join(change.fields) or 'labels'})" for change in self.changed]),
            ("Removed", [row.name for row in self.removed]),
        ):
            if names:
                yield f"{heading}: {listed(names)}"
        if self.vanished:
            gone = listed(f"{row.name} {excerpt(row.title)}" for row in self.vanished)
            yield f"Vanished from the source, and kept here: {gone}"
        if self.still_deleted:
            yield f"Left out: {counted(self.still_deleted, 'row')} deleted here and unchanged at the source."
        if self.purged:
            yield f"Left out: the purged text of {counted(self.purged, 'row')}, which the source still holds."
        if self.hidden:
            yield (
                f"Kept: {counted(self.hidden.total(), 'row')} that this role cannot see, as row-level security may "
                "hide them. If they were deleted upstream, pull with --force."
            )
        if self.withheld or self.withheld_clashes:
            clashing = counted(self.withheld_clashes, "clash", "clashes")
            yield f"Outside the scope, and not shown: {counted(self.withheld, 'change')} taken in and {clashing}."
        for clash in self.clashes:
            yield f"Clash: {clash.row.name}: {clash.description}"
        if self.clashes:
            yield "A row that clashes is left as it is. To compare and decide, run: udm-tui resolve STORE"
        yield self.summary

    def to_json(self) -> dict[str, Any]:
        return self.counts | {
            "unchanged": self.unchanged,
            "vanished": len(self.vanished),
            "still_deleted": self.still_deleted,
            "purged": self.purged,
            "not_visible": self.hidden.total(),
            "withheld": self.withheld + self.withheld_clashes,
            "clashes": [clash.to_json() for clash in self.clashes],
            "rows": {
                "added": [row.reference() for row in self.added],
                "changed": [change.row.reference() | {"fields": change.fields} for change in self.changed],
                "removed": [row.reference() for row in self.removed],
                "vanished": [row.reference() for row in self.vanished],
            },
            "entry": self.entry and self.entry.id,
        }
