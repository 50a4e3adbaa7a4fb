"""A push's steps as a whole, and how its preview and its report describe them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import tzinfo
from typing import Any

from store.base.jsontext import as_text
from store.base.wording import counted, excerpt, listed
from store.ledger.log.entries import Entry
from store.merge.clashes import Clash
from store.merge.unpushed import Unpushed
from store.model.lens import Lens
from store.model.tables import LIST_COLUMNS, Table
from store.postgres.address import Address
from store.postgres.steps import RowPush, Status, UpstreamRow

_COUNTED_AS = {"add": "added", "delete": "removed", "purge": "purged"}


@dataclass(frozen=True)
class PushPlan:
    address: Address
    lens: Lens
    zone: tzinfo
    steps: list[RowPush]
    clashes: list[Clash]
    # Unpushed changes that this push leaves alone: those outside the scope, and another tool's memories.
    left_out: list[Unpushed]
    notes: list[str] = field(default_factory=list)
    # The state of the store that the plan was made from.
    rests_on: tuple[str | None, ...] = ()
    # Keys that a step takes and that another upstream row had at the preview.
    occupied: set[tuple[Table, str]] = field(default_factory=set)
    # The tables in which row-level security may hide rows from this role.
    filtered: Sequence[Table] = ()
    # Set on what `push` returns: whether upstream was written to, and the log's entry if there is one.
    pushed: bool = False
    entry: Entry | None = None

    def with_status(self, status: Status) -> list[RowPush]:
        return [step for step in self.steps if step.status == status]

    @property
    def writes(self) -> list[RowPush]:
        return self.with_status("write")

    @property
    def refused(self) -> list[RowPush]:
        return self.with_status("refused")

    @property
    def has_problems(self) -> bool:
        return any(step.status in ("clash", "refused", "held") for step in self.steps)

    @property
    def counts(self) -> dict[str, int]:
        counts = dict.fromkeys(("added", "changed", "removed", "purged"), 0)
        for step in self.writes:
            counts[_COUNTED_AS.get(kind_of(step), "changed")] += 1
        return counts

    @property
    def summary(self) -> str:
        counts = ", ".join(f"{count:,} {name}" for name, count in self.counts.items() if count or name != "purged")
        others = {
            "already upstream": len(self.with_status("there")),
            "clashing": len(self.with_status("clash")),
            "refused": len(self.refused),
            "held back": len(self.with_status("held")),
        }
        rest = "".join(f"; {count:,} {name}" for name, count in others.items() if count)
        if not self.writes:
            return f"Nothing to push to {self.address}{rest}."
        return f"{'Pushed' if self.pushed else 'Ready to push'} to {self.address}: {counts}{rest}."

    def write_lines(self) -> Iterator[str]:
        """The preview: each row that is written, with its old and new values upstream."""
        for step in self.writes:
            erased = "the whole row" if step.target is None else f"in {listed(step.columns)}"
            yield f"{kind_of(step):<7}{name_of(step, self.lens)}{f': {erased}' if kind_of(step) == 'purge' else ''}"
            for column, (old, new) in differences(step, self.lens).items():
                yield f"         {column}: {self._difference(column, old, new)}"

    def problem_lines(self) -> Iterator[str]:
        for clash in self.clashes:
            yield f"Clash: {clash.row.name}: {clash.description}"
        for heading, status in (("Refused", self.refused), ("Held back", self.with_status("held"))):
            for step in status:
                yield f"{heading}: {name_of(step, self.lens)}: {step.reason}"

    def lines(self) -> Iterator[str]:
        yield from self.write_lines()
        yield from self.problem_lines()
        yield self.summary

    def _difference(self, column: str, old: Any, new: Any) -> str:
        if column in LIST_COLUMNS and isinstance(old, list | None) and isinstance(new, list):
            signed = [f"- {self._shown(item)}" for item in old or () if item not in new]
            signed += [f"+ {self._shown(item)}" for item in new if item not in (old or ())]
            return ", ".join(signed) or counted(len(new), "item")
        return self._shown(new) if old is None else f"{self._shown(old)} → {self._shown(new)}"

    def _shown(self, value: Any) -> str:
        if value is None:
            return "(null)"
        return f"“{as_text(value)}”" if self.lens.unmask else excerpt(as_text(value), 200)

    def to_json(self) -> dict[str, Any]:
        return {
            "to": str(self.address),
            "pushed": self.pushed,
            **self.counts,
            "changes": [_step_to_json(step, self.lens) for step in self.writes],
            "clashes": [clash.to_json() for clash in self.clashes],
            "refused": [_step_to_json(step, self.lens) for step in self.refused],
            "held": [_step_to_json(step, self.lens) for step in self.with_status("held")],
            "already_upstream": len(self.with_status("there")),
            "left_out": len(self.left_out),
            "notes": self.notes,
            "entry": self.entry and self.entry.id,
        }


def kind_of(step: RowPush) -> str:
    return "purge" if step.change is None else step.change.kind


def upstream_name(found: UpstreamRow, lens: Lens) -> str:
    key = _upstream_key(found, lens)
    if key is None:
        return f"{found.row.table}/(a row outside the scope)"
    return f"{found.row.table}/{key.strip() or '(a row without a key)'}"


def _upstream_key(found: UpstreamRow, lens: Lens) -> str | None:
    return as_text((found.if_unrelated or found.stored).key) if lens.sees(found.row.owner) else None


def name_of(step: RowPush, lens: Lens) -> str:
    change = step.change
    if change is None:
        assert step.found is not None
        return upstream_name(step.found, lens)
    if not (change.row.values and lens.sees(change.row.scope)):
        # A purged row goes by its id, since its key went with it.
        return f"{change.row.table}/@{change.row.id}"
    if change.base and change.ours and change.base.name != change.ours.name:
        return f"{change.base.name} → {change.ours.name}"
    return change.row.name


def differences(step: RowPush, lens: Lens) -> dict[str, tuple[Any, Any]]:
    """By column, upstream's value before and after, masked. Purged text is in neither."""
    if step.change is None or step.target is None:
        return {}
    found = step.found and step.found.admitted
    old = found.values if found and found.table is step.target.table else {}
    new = step.target.values
    changed = (column for column in step.columns if old.get(column) != new.get(column) and (old or new.get(column)))
    erased = step.found.cleaned(step.base) if step.found else None
    edited = (column for column in changed if not (erased and old) or erased.values.get(column) != new.get(column))
    return {column: (lens.cell(old, column), lens.cell(new, column)) for column in edited}


def _step_to_json(step: RowPush, lens: Lens) -> dict[str, Any]:
    if step.change:
        row = step.change.row.reference()
        row["key"] = row["key"] if lens.sees(step.change.row.scope) else None
    else:
        assert step.found is not None
        row = {"table": step.found.row.table.value, "key": _upstream_key(step.found, lens), "id": None}
    changed = differences(step, lens)
    sides = {side: {name: pair[at] for name, pair in changed.items()} for at, side in enumerate(("before", "after"))}
    return row | {"kind": kind_of(step)} | sides | ({"reason": step.reason} if step.reason else {})
