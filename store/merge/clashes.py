"""Rows that both sides changed in ways that do not combine, and settling them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from store.base.errors import UdmError
from store.base.jsontext import as_text
from store.base.wording import excerpt, listed
from store.db.store import Store
from store.ledger.log.entries import Actor, Entry
from store.merge.bases import Base, Bases, TheirSide
from store.merge.merging import WHOLE_ROW, Side, Version, differing, merge, version_of
from store.merge.unpushed import KEPT_OURS
from store.model.addresses import find_row
from store.model.lens import ALL_SCOPES, Lens
from store.model.rows import Row, RowChange
from store.model.scope import Scope
from store.model.tables import Table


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
    # See `Unpushed.earlier_scopes`.
    earlier_scopes: frozenset[Scope] = frozenset()

    @property
    def row(self) -> Row:
        row = self.ours or self.base or self.theirs
        assert row is not None
        return row

    @property
    def sides(self) -> dict[str, Row | None]:
        return {"base": self.base, "ours": self.ours, "theirs": self.theirs}

    def is_seen(self, lens: Lens) -> bool:
        return all(map(lens.sees, [*(row.scope for row in (self.row, self.theirs) if row), *self.earlier_scopes]))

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


def clash_of(bases: Bases, row_id: int, base: Base, waiting: TheirSide) -> Clash | None:
    """None once it is no clash any more, as when the row was edited to agree with theirs."""
    clashing = merge(base.version, bases.ours(row_id), waiting.theirs, keyed=not base.is_foreign).clashing
    if not clashing:
        return None
    ours = bases.memory.rows.get(row_id)
    like = ours or bases.last_logged(row_id)

    def as_row(version: Version | None) -> Row | None:
        return version and version.as_row(row_id, like)

    fields = tuple(column for column in clashing if column != WHOLE_ROW)
    earlier = bases.earlier_scopes(row_id, base.version) if base.version else frozenset()
    return Clash(as_row(base.version), ours, as_row(waiting.theirs), fields, waiting.action, waiting.timestamp, earlier)


def clashes(store: Store, lens: Lens = ALL_SCOPES) -> list[Clash]:
    """The clashes that wait for a decision; with `lens`, only those in its scope."""
    with Bases.of(store) as bases:
        found = [clash_of(bases, row_id, bases.base(row_id), each) for row_id, each in bases.open_clashes().items()]
    return [clash for clash in found if clash and clash.is_seen(lens)]


_REASONS = {"ours": KEPT_OURS, "theirs": "took theirs in a clash"}


def find_clash(address: str, waiting: Sequence[Clash]) -> Clash:
    """The clash that TABLE/KEY or TABLE/@ID names, by the key that the row has on any side."""
    table_name, slash, wanted = address.partition("/")
    table = Table.parse(table_name) if slash else None
    sides = (row for clash in waiting for row in clash.sides.values() if row and row.table is table)
    named = {row.id: row for row in sides if wanted in (row.key, f"@{row.id}")}
    if slash and not named:
        raise UdmError(f"No clash waits for {address}. To list those that do, run: udm-tui resolve STORE")
    row_id = find_row(address, named.values()).id
    return next(clash for clash in waiting if clash.row.id == row_id)


def outcome(clash: Clash, side: Side) -> RowChange | None:
    """What choosing `side` does to our row; None when the row is gone and stays so."""
    sides = map(version_of, (clash.base, clash.ours, clash.theirs))
    version = merge(*sides, prefer=side, keyed=not clash.row.origin.is_foreign).version
    if version is None:
        return RowChange(clash.ours, None, _REASONS[side]) if clash.ours else None
    after = replace(clash.row, table=version.table, values=version.values)
    if side == "theirs":
        # A person gave these values up, so they are not overwritten ones.
        given_up = [column for column in after.overwritten_fields if column in clash.fields or not clash.fields]
        after = replace(after, labels={name: label for name, label in after.labels.items() if name not in given_up})
    return RowChange(clash.ours, after, _REASONS[side])


def resolve(store: Store, chosen: Sequence[Clash], side: Side, actor: Actor) -> Entry:
    """Settle the clashes as one log entry. Choosing ours leaves a change for the next push."""
    if not chosen:
        raise UdmError("No clash waits for a decision.")
    with store.writing() as transaction:
        bases = Bases.within(transaction)
        waiting, changes = bases.open_clashes(), []
        for clash in chosen:
            row_id = clash.row.id
            base = bases.base(row_id)
            if row_id not in waiting or clash_of(bases, row_id, base, waiting[row_id]) != clash:
                raise UdmError(f"The clash of {clash.row.name} has changed since it was shown. Nothing was written.")
            bases.advance(row_id, base, waiting.pop(row_id).theirs)
            bases.drop_clash(row_id)
            if change := outcome(clash, side):
                changes.append(change)
        detail = {"side": side, "rows": [clash.row.id for clash in chosen]}
        return transaction.record("resolve", actor, rows=changes, detail=detail)
