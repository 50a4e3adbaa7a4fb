"""What a push writes: each unpushed change against the row as upstream holds it now."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import tzinfo
from typing import Any, Literal

from store.base.jsontext import as_text
from store.base.progress import Progress
from store.base.times import parse_time, parse_zone
from store.base.wording import counted, excerpt
from store.ledger.log.entries import Entry
from store.ledger.tombstones import Tombstones
from store.merge.bases import NOT_UPSTREAM, Base, Bases, admit, identity_of
from store.merge.clashes import Clash
from store.merge.matching import Theirs, match_complete
from store.merge.merging import Version, differing, merge, version_of
from store.merge.removals import absorbed_by
from store.merge.unpushed import Unpushed
from store.model.lens import Lens
from store.model.rows import Row
from store.model.tables import LIST_COLUMNS, Table
from store.postgres.address import Address
from store.postgres.constraints import unwritable

# "there": upstream already has the change. "held": it depends on a change that is not being written.
Status = Literal["write", "there", "clash", "refused", "held"]


@dataclass(frozen=True)
class Found:
    """An upstream row as it is, and without purged text; `admitted` is None for a row that was purged whole."""

    stored: Version
    admitted: Version | None
    place: str | None = None
    shares_key: bool = False

    @property
    def holds_purged_text(self) -> bool:
        return self.admitted is None or self.admitted.values is not self.stored.values


@dataclass(frozen=True)
class Step:
    """One row of a push. A step without `change` only takes purged text out of an upstream row."""

    change: Unpushed | None
    base: Base
    found: Found | None
    # What upstream holds once the step is written.
    target: Version | None = None
    status: Status = "write"
    reason: str | None = None

    @property
    def subject(self) -> Version:
        """The upstream row that a write is about: the one that was found, or else the new one."""
        version = self.found.stored if self.found else self.target
        assert version is not None
        return version

    @property
    def columns(self) -> list[str]:
        """The columns to write. An extra column is written only to restore a row or to take purged text out."""
        if self.target is None:
            return []
        own = self.target.table.columns
        if self.found is None or self.found.stored.table is not self.target.table:
            return [column for column, value in self.target.values.items() if value is not None or column in own]
        stored, admitted = self.found.stored.values, (self.found.admitted or self.found.stored).values
        changed = differing(stored, self.target.values)
        return [column for column in changed if column in own or stored.get(column) != admitted.get(column)]

    @property
    def frees(self) -> tuple[Table, str] | None:
        old = slot_of(self.found.stored) if self.found else None
        return old if old != (self.target and slot_of(self.target)) else None

    @property
    def takes(self) -> tuple[Table, str] | None:
        new = self.target and slot_of(self.target)
        return new if new != (self.found and slot_of(self.found.stored)) else None


def slot_of(version: Version) -> tuple[Table, str]:
    return version.table, as_text(version.key)


def screened(
    tombstones: Tombstones, bases: Bases, rows: Sequence[tuple[Version, str | None]], progress: Progress
) -> list[Found]:
    """Upstream's rows, each with its place, passed through the tombstones."""
    sharing: dict[tuple[Table, str], int] = defaultdict(int)
    for version, _ in progress.track(rows, "Comparing rows"):
        sharing[slot_of(version)] += 1
    found = []
    for version, place in progress.track(rows, "Comparing rows"):
        values = admit(tombstones, bases, version) if tombstones else version.values
        admitted = None if values is None else version if values is version.values else Version(version.table, values)
        found.append(Found(version, admitted, place, sharing[slot_of(version)] > 1))
    return found


def make_steps(
    bases: Bases, changes: Sequence[Unpushed], upstream: Sequence[Found], zone: tzinfo, progress: Progress
) -> list[Step]:
    live = [each for each in upstream if each.admitted]
    versions = progress.track([each.admitted or each.stored for each in live], "Matching rows")
    matches, _ = match_complete(bases, [Theirs(version, identity_of(version)) for version in versions], progress)
    theirs = {match.row_id: live[position] for position, match in matches.items()}
    buried = {identity_of(each.stored): each for each in upstream if each.admitted is None}
    steps = []
    for change in progress.track(changes, "Comparing rows"):
        base, found = bases.base(change.row.id), theirs.get(change.row.id)
        if found is None and change.ours is None:
            found = buried.pop(base.identity, None)
        steps.append(decided(Step(change, base, found), zone))
    covered = {id(step.found) for step in steps}
    others = (each for each in upstream if each.holds_purged_text and id(each) not in covered)
    return [*steps, *(decided(Step(None, NOT_UPSTREAM, each), zone) for each in others)]


def decided(step: Step, zone: tzinfo) -> Step:
    """The step with its target and status, given what was found upstream."""
    change, found = step.change, step.found
    theirs = found.admitted if found else None
    if change is None:
        target = theirs
    elif change.ours is None and step.base.version is None:
        target = None
    else:
        merged = merge(step.base.version, version_of(change.ours), theirs and _in_our_spelling(theirs, change, zone))
        if merged.clashing:
            return replace(step, target=theirs, status="clash")
        target = merged.version and _with_offsets(merged.version, zone)
    step = replace(step, target=target, status="write")
    if not (step.columns or step.frees):
        return replace(step, status="there")
    values = target.values if target else {}
    problems = [f"{column} {problem}" for column in step.columns if (problem := unwritable(column, values.get(column)))]
    return replace(step, status="refused", reason="; ".join(problems)) if problems else step


def _with_offsets(version: Version, zone: tzinfo) -> Version:
    """A time without an offset means the row's zone, as it does in the audit, and not the server's."""
    zone = parse_zone(version.values.get("timezone")) or zone
    moments = {column: parse_time(version.values.get(column), zone) for column in version.table.time_columns or ()}
    spelled = {column: moment.isoformat() for column, moment in moments.items() if moment and moment.tzinfo is zone}
    return Version(version.table, {**version.values, **spelled})


def _in_our_spelling(theirs: Version, change: Unpushed, zone: tzinfo) -> Version:
    """Postgres gives back with an offset what we hold without one, and that is no change of theirs."""
    values = dict(theirs.values)
    sides: list[Row] = [row for row in (change.base, change.ours) if row and row.table is theirs.table]
    for row in sides:
        exact = _with_offsets(Version(row.table, row.values), zone).values
        changed = differing(exact, theirs.values)
        values |= {name: row.values.get(name) for name in row.table.time_columns or () if name not in changed}
    return Version(theirs.table, values)


def held_back(bases: Bases, steps: Sequence[Step], left_out: Sequence[Unpushed]) -> list[Step]:
    """Hold what must not go alone: deleting a row whose survivor stays behind, or taking a key that is not freed."""
    steps = list(steps)
    writes = [at for at, step in enumerate(steps) if step.status == "write" and step.change]
    taking = {steps[at].takes: at for at in writes if steps[at].takes}
    deleting = {change.row.id: at for at in writes if (change := steps[at].change) and change.kind == "delete"}
    stuck = [(step.change, step.found) for step in steps if step.status in ("clash", "refused", "held")]
    stuck += [(change, None) for change in left_out]
    while stuck and (taking or deleting):
        change, found = stuck.pop()
        if change is None:
            continue
        dependents = [(taking.pop(slot_of(found.stored), None), "needs the key of")] if found else []
        dependents += [(deleting.pop(row_id, None), "was merged into") for row_id in absorbed_by(bases, change.row.id)]
        for at, relation in dependents:
            if at is not None:
                name = (change.base or change.row).name if found else "a row"
                steps[at] = replace(steps[at], status="held", reason=f"it {relation} {name}, which is not pushed yet")
                stuck.append((steps[at].change, steps[at].found))
    return steps


def with_purges(steps: Sequence[Step], zone: tzinfo) -> list[Step]:
    """Purged text leaves upstream even where the row's own change has to wait."""
    purging = {slot_of(step.found.stored) for step in steps if step.found and step.change is None}
    waiting = [step.found for step in steps if step.found and step.status in ("clash", "refused", "held")]
    wanted = [found for found in waiting if found.holds_purged_text and slot_of(found.stored) not in purging]
    return [*steps, *(decided(Step(None, NOT_UPSTREAM, found), zone) for found in wanted)]


_COUNTED_AS = {"add": "added", "delete": "removed", "purge": "purged"}


@dataclass(frozen=True)
class PushPlan:
    address: Address
    lens: Lens
    zone: tzinfo
    steps: list[Step]
    clashes: list[Clash]
    # Unpushed changes that this push leaves alone: those outside the scope, and another tool's memories.
    left_out: list[Unpushed]
    notes: list[str] = field(default_factory=list)
    # The state of the store that the plan was made from.
    rests_on: tuple[str | None, ...] = ()
    # Keys that a step takes and that another upstream row had at the preview.
    occupied: set[tuple[Table, str]] = field(default_factory=set)
    # Set on what `push` returns: whether upstream was written to, and the log's entry if there is one.
    pushed: bool = False
    entry: Entry | None = None

    def with_status(self, status: Status) -> list[Step]:
        return [step for step in self.steps if step.status == status]

    @property
    def writes(self) -> list[Step]:
        return self.with_status("write")

    @property
    def refused(self) -> list[Step]:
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
            yield f"{kind_of(step):<7}{name_of(step)}"
            for column, (old, new) in differences(step, self.lens).items():
                yield f"         {column}: {self._difference(column, old, new)}"

    def problem_lines(self) -> Iterator[str]:
        for clash in self.clashes:
            yield f"Clash: {clash.row.name}: {clash.description}"
        for heading, status in (("Refused", self.refused), ("Held back", self.with_status("held"))):
            for step in status:
                yield f"{heading}: {name_of(step)}: {step.reason}"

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


def kind_of(step: Step) -> str:
    return "purge" if step.change is None else step.change.kind


def name_of(step: Step) -> str:
    """A purged row goes unnamed, since its key may be what was purged."""
    change = step.change
    if change is None or not change.row.values:
        table = step.found.stored.table if step.found else change and change.row.table
        return f"{table}/({'a purged row' if step.target is None else 'a row that holds purged text'})"
    if change.base and change.ours and change.base.name != change.ours.name:
        return f"{change.base.name} → {change.ours.name}"
    return change.row.name


def differences(step: Step, lens: Lens) -> dict[str, tuple[Any, Any]]:
    """By column, upstream's value before and after, masked. Purged text is in neither."""
    if step.change is None or step.target is None:
        return {}
    found = step.found and step.found.admitted
    old = found.values if found and found.table is step.target.table else {}
    new = step.target.values
    changed = (column for column in step.columns if old.get(column) != new.get(column) and (old or new.get(column)))
    return {column: (lens.cell(old, column), lens.cell(new, column)) for column in changed}


def _step_to_json(step: Step, lens: Lens) -> dict[str, Any]:
    if step.change:
        row = step.change.row.reference()
    else:
        row = {"table": step.found and step.found.stored.table.value, "key": None, "id": None}
    changed = differences(step, lens)
    sides = {side: {name: pair[at] for name, pair in changed.items()} for at, side in enumerate(("before", "after"))}
    return row | {"kind": kind_of(step)} | sides | ({"reason": step.reason} if step.reason else {})
