"""What a push writes: each unpushed change against the row as upstream holds it now."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import tzinfo
from typing import Any, Literal

from store.base.jsontext import as_text
from store.base.progress import Progress
from store.base.times import parse_time, parse_zone
from store.base.wording import counted, excerpt, listed
from store.ledger.log.entries import Entry
from store.ledger.tombstones import Tombstones
from store.merge.bases import NOT_UPSTREAM, Base, Bases, admit
from store.merge.clashes import Clash
from store.merge.matching import match_complete
from store.merge.merging import IncomingRow, Version, differing, merge, version_of
from store.merge.unpushed import Unpushed, unwritable
from store.model.lens import Lens
from store.model.rows import Row
from store.model.tables import LIST_COLUMNS, Table
from store.postgres.address import Address

# "there": upstream already has the change. "held": it depends on a change that is not being written.
Status = Literal["write", "there", "clash", "refused", "held"]


@dataclass(frozen=True)
class UpstreamRow:
    """An upstream row, and what the tombstones make of it."""

    row: IncomingRow
    shares_key: bool
    # What a pull would take in; None for a row that was purged whole.
    admitted: Version | None
    # What a push leaves of it if no purge here was about it: all but the secrets, or None if it is a purged row again.
    if_unrelated: Version | None

    @property
    def stored(self) -> Version:
        return self.row.version

    def cleaned(self, base: Base) -> Version | None:
        """The row once the purges have reached it."""
        return self.admitted if base.purged else self.if_unrelated


@dataclass(frozen=True)
class RowPush:
    """One row of a push. A step without `change` only takes purged text out of an upstream row."""

    change: Unpushed | None
    base: Base
    found: UpstreamRow | None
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


def checked_for_purges(
    tombstones: Tombstones, bases: Bases, rows: Sequence[IncomingRow], progress: Progress
) -> list[UpstreamRow]:
    sharing = Counter(slot_of(row.version) for row in progress.track(rows, "Comparing rows"))
    secrets, found = tombstones.of_secrets(), []
    for row in progress.track(rows, "Comparing rows"):
        values = if_unrelated = admit(tombstones.of_owner(row.owner), bases, row.version) if tombstones else row.values
        if values is not row.values:
            is_purged = admit(tombstones.of_owner(row.owner, surely=True), bases, row.version) is None
            if_unrelated = None if is_purged else secrets.scrub(row.values)
        versions = (None if each is None else Version(row.table, each) for each in (values, if_unrelated))
        found.append(UpstreamRow(row, sharing[slot_of(row.version)] > 1, *versions))
    return found


def make_steps(
    bases: Bases, changes: Sequence[Unpushed], upstream: Sequence[UpstreamRow], plan: "PushPlan", progress: Progress
) -> tuple[list[RowPush], list[UpstreamRow]]:
    """The steps, and the unrelated rows that repeat purged text and are left as they are."""
    live = [each for each in upstream if each.admitted]
    rows = [replace(each.row, values=each.admitted.values) for each in live if each.admitted]
    matches, _ = match_complete(bases, rows, plan.filtered, progress)
    theirs = {match.row_id: live[position] for position, match in matches.items()}
    buried = {each.row.identity: each for each in upstream if each.admitted is None}
    steps = []
    for change in progress.track(changes, "Comparing rows"):
        base, found = bases.base(change.row.id), theirs.get(change.row.id)
        if change.ours is None and (found is None or base.version is None) and base.identity in buried:
            found = buried.pop(base.identity)
            theirs.pop(change.row.id, None)
        steps.append(decided(RowPush(change, base, found), plan.zone))
    covered, ours = {id(step.found) for step in steps}, {id(found): row_id for row_id, found in theirs.items()}
    repeating = []
    for found in (each for each in upstream if each.admitted != each.stored and id(each) not in covered):
        base = bases.base(ours[id(found)]) if id(found) in ours else NOT_UPSTREAM
        if found.cleaned(base) != found.stored:
            steps.append(decided(RowPush(None, base, found), plan.zone))
        if found.cleaned(base) not in (None, found.admitted):
            repeating.append(found)
    return steps, repeating


def decided(step: RowPush, zone: tzinfo) -> RowPush:
    """The step with its target and status, given what was found upstream."""
    change, found = step.change, step.found
    theirs = found.admitted if found else None
    cleaned = found.cleaned(step.base) if found else None
    if change is None:
        target = cleaned
    elif change.ours is None and step.base.version is None:
        target = None
    else:
        merged = merge(step.base.version, version_of(change.ours), theirs and _in_our_spelling(theirs, change, zone))
        if merged.clashing:
            return replace(step, target=theirs, status="clash")
        target = merged.version and _with_offsets(merged.version, zone)
        if target and theirs and cleaned and target.table is theirs.table:
            # Purged text that a pull left out of the row is no edit of ours.
            edits = differing(theirs.values, target.values)
            target = Version(target.table, {**cleaned.values, **{name: target.values.get(name) for name in edits}})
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


def held_back(bases: Bases, steps: Sequence[RowPush], left_out: Sequence[Unpushed]) -> list[RowPush]:
    """Hold what must not go alone: a row whose text is now in one that stays behind, or a key that is not freed."""
    steps = list(steps)
    writes = [at for at, step in enumerate(steps) if step.status == "write" and step.change]
    taking = {steps[at].takes: at for at in writes if steps[at].takes}
    deleting = {change.row.id: at for at in writes if (change := steps[at].change) and change.kind == "delete"}
    editing = {change.row.id: at for at in writes if (change := steps[at].change) and change.base and change.ours}
    stuck = [(step.change, step.found) for step in steps if step.status in ("clash", "refused", "held")]
    stuck += [(change, None) for change in left_out]
    while stuck and (taking or deleting or editing):
        change, found = stuck.pop()
        if change is None:
            continue
        dependents = [(taking.pop(slot_of(found.stored), None), "needs the key of")] if found else []
        dependents += [(deleting.pop(row_id, None), "was merged into") for row_id in bases.absorbed[change.row.id]]
        if change.kind == "add":
            dependents.append((editing.pop(bases.split_from.get(change.row.id, 0), None), "was split into"))
        for at, relation in dependents:
            if at is not None:
                name = (change.base or change.row).name if found else "a row"
                steps[at] = replace(steps[at], status="held", reason=f"it {relation} {name}, which is not pushed yet")
                stuck.append((steps[at].change, steps[at].found))
    return steps


def with_purges(steps: Sequence[RowPush], zone: tzinfo) -> list[RowPush]:
    """Purged text leaves upstream even where the row's own change has to wait."""
    purging = {slot_of(step.found.stored) for step in steps if step.found and step.change is None}
    waiting = [(step.base, step.found) for step in steps if step.found and step.status in ("clash", "refused", "held")]
    wanted = [(base, each) for base, each in waiting if each.cleaned(base) != each.stored]
    return [
        *steps,
        *(decided(RowPush(None, base, each), zone) for base, each in wanted if slot_of(each.stored) not in purging),
    ]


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
