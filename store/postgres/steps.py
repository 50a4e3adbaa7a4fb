"""Working out what a push writes: each unpushed change against the row as upstream holds it now."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import tzinfo
from typing import Literal

from store.base.jsontext import as_text
from store.base.progress import Progress
from store.base.times import parse_time, parse_zone
from store.ledger.tombstones import Tombstones
from store.merge.bases import NOT_UPSTREAM, Base, Bases, identity_of
from store.merge.forgetting import admit
from store.merge.matching import Theirs, match_complete
from store.merge.merging import Version, differing, merge, version_of
from store.merge.removals import absorbed_by
from store.merge.unpushed import Unpushed
from store.model.rows import Row
from store.model.tables import Table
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
