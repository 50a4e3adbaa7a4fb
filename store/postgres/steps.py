"""What a push writes: each unpushed change against the row as upstream holds it now."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import tzinfo
from typing import Literal

from store.base.jsontext import as_text
from store.base.progress import Progress
from store.base.times import parse_time, parse_zone
from store.ledger.tombstones import Tombstones
from store.merge.bases import NOT_UPSTREAM, Base, Bases, admit
from store.merge.matching import match_complete
from store.merge.merging import IncomingRow, Version, differing, merge, version_of
from store.merge.unpushed import Unpushed, unwritable
from store.model.rows import Row
from store.model.tables import Table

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
    bases: Bases,
    changes: Sequence[Unpushed],
    upstream: Sequence[UpstreamRow],
    filtered: Sequence[Table],
    zone: tzinfo,
    progress: Progress,
) -> tuple[list[RowPush], list[UpstreamRow]]:
    """The steps, and the unrelated rows that repeat purged text and are left as they are."""
    live = [each for each in upstream if each.admitted]
    rows = [replace(each.row, values=each.admitted.values) for each in live if each.admitted]
    matches, _ = match_complete(bases, rows, filtered, progress)
    theirs = {match.row_id: live[position] for position, match in matches.items()}
    buried = {each.row.identity: each for each in upstream if each.admitted is None}
    steps = []
    for change in progress.track(changes, "Comparing rows"):
        base, found = bases.base(change.row.id), theirs.get(change.row.id)
        if change.ours is None and (found is None or base.version is None) and base.identity in buried:
            found = buried.pop(base.identity)
            theirs.pop(change.row.id, None)
        steps.append(decided(RowPush(change, base, found), zone))
    covered, ours = {id(step.found) for step in steps}, {id(found): row_id for row_id, found in theirs.items()}
    repeating = []
    for found in (each for each in upstream if each.admitted != each.stored and id(each) not in covered):
        base = bases.base(ours[id(found)]) if id(found) in ours else NOT_UPSTREAM
        if found.cleaned(base) != found.stored:
            steps.append(decided(RowPush(None, base, found), zone))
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
