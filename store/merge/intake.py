"""Taking in rows from outside: the one three-way merge behind import and pull."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import replace
from itertools import count
from typing import Any

from store.base.jsontext import as_text, digest
from store.base.progress import QUIET, Progress
from store.db.transaction import Transaction
from store.ledger.log.entries import Actor
from store.ledger.log.intakes import vanished_ids
from store.ledger.tombstones import Tombstones
from store.merge.bases import Base, Bases, TheirSide, admit, format_of
from store.merge.clashes import clash_of
from store.merge.matching import Match, match_complete, match_file
from store.merge.merging import IncomingRow, Version, has_news, identity_of, merge, same, same_version, with_news
from store.merge.report import IntakeReport
from store.model.rows import Row, RowChange, Values
from store.model.tables import Table


def take_in(
    transaction: Transaction,
    rows: Iterable[IncomingRow],
    actor: Actor,
    *,
    action: str = "import",
    complete: bool = False,
    filtered: Collection[Table] = (),
    vanished: Callable[[set[int], set[int]], list[int]] = lambda found, absent: [],
    progress: Progress = QUIET,
    detail: dict[str, Any] | None = None,
) -> IntakeReport:
    """Merge `rows` into the store. Call it once per transaction, with the rows of all files together.

    Purged text is left out. With `complete`, `rows` are all that upstream holds, so an absent row was deleted,
    except from the tables whose rows a policy has `filtered`.
    Otherwise `vanished` picks, given the ids that were found and those that were not, the ones that the source dropped.
    The log gets an entry, with `detail`, only if a row changed, vanished or came back, or a new clash was found.
    """
    intake = _Intake(transaction, action)
    admitted = intake.admit(rows, progress)
    if complete:
        matches, absent = match_complete(intake.bases, admitted, filtered, progress)
    else:
        matches, absent = match_file(intake.bases, admitted, progress)
    found, gone_before = {match.row_id for match in matches.values()}, vanished_ids(transaction.sqlite)
    gone = [] if complete else vanished(found, set(absent) - gone_before.keys())
    news = {name: ids for name, ids in (("vanished", gone), ("back", sorted(found & gone_before.keys()))) if ids}
    intake.report.vanished = list(transaction.memory.get_many(gone).values())
    for position, row in enumerate(progress.track(admitted, "Comparing rows")):
        if (match := matches.get(position)) is None:
            intake.add(row, from_file=not complete)
        elif complete:
            intake.take_upstream(match, row)
        else:
            intake.take_from_file(match, row)
    for row_id in progress.track(absent if complete else [], "Comparing rows"):
        if filtered and (table := intake.bases.table_of(row_id)) in filtered:
            intake.report.hidden[table] += 1
        else:
            intake.take_upstream(Match(row_id), None)

    intake.note_clean(matches)
    report = intake.report
    if intake.changes or intake.new_clashes or news:
        detail = ({"clashes": len(report.clashes)} if report.clashes else {}) | news | (detail or {})
        report.entry = transaction.record(action, actor, rows=intake.changes, detail=detail, progress=progress)
    return report


class _Intake:
    def __init__(self, transaction: Transaction, action: str) -> None:
        self._transaction = transaction
        self._memory = transaction.memory
        self._action = action
        self.bases = Bases.within(transaction)
        self._waiting = self.bases.open_clashes()
        self._new_keys: set[str] = set()
        # The identities of purged rows that the source still holds, and the positions of rows with purged text.
        self._kept_out: set[str] = set()
        self._scrubbed: set[int] = set()
        self.report = IntakeReport()
        self.changes: list[RowChange] = []
        self.new_clashes = False

    def admit(self, rows: Iterable[IncomingRow], progress: Progress) -> list[IncomingRow]:
        if not (everyones := Tombstones.within(self._transaction)):
            return list(rows)
        admitted: list[IncomingRow] = []
        for row in progress.track(list(rows), "Leaving out purged text"):
            tombstones = everyones.of_owner(row.owner)
            values = admit(tombstones, self.bases, row.version)
            self.report.purged += values is not row.values
            if values is None:
                self._kept_out.add(row.identity)
            else:
                if values is not row.values:
                    self._scrubbed.add(len(admitted))
                admitted.append(replace(row, values=values, origin=row.origin.scrubbed(tombstones.scrub)))
        return admitted

    def note_clean(self, matches: Mapping[int, Match]) -> None:
        """Where the source no longer holds a row's purged text, there is nothing left to push."""
        purged = self.bases.purged()
        for position, match in matches.items() if purged else ():
            if match.row_id in purged and position not in self._scrubbed:
                base = self.bases.base(match.row_id)
                if base.version is not None:
                    self.bases.put(match.row_id, base._replace(purged=False))

    def add(self, incoming: IncomingRow, *, from_file: bool) -> None:
        values = self._with_free_key(incoming) if incoming.origin.is_foreign else incoming.values
        row = Row(self._transaction.new_id(), incoming.table, values, incoming.origin, incoming.labels, incoming.scope)
        self.bases.put(row.id, Base(Version(row.table, values), format_of(row.origin), incoming.identity, from_file))
        self.changes.append(RowChange(None, row))
        self.report.added.append(row)

    def _with_free_key(self, incoming: IncomingRow) -> Values:
        """Another tool's keys are made from its text, so an earlier import may have used the same one."""
        key = as_text(incoming.values.get("key"))
        if key.strip() and self._memory.with_key(key, incoming.table):
            numbered = (f"{key}_{number}" for number in count(2))
            key = next(each for each in numbered if each not in self._new_keys and not self._memory.with_key(each))
            self._new_keys.add(key)
            return {**incoming.values, "key": key}
        self._new_keys.add(key)
        return incoming.values

    def take_upstream(self, match: Match, incoming: IncomingRow | None) -> None:
        row_id = match.row_id
        if match.unchanged:
            self._no_clash(row_id)
            self._count_unchanged(row_id)
            return
        base, theirs = self.bases.base(row_id), incoming.version if incoming else None
        if base.purged and base.version is None and (theirs or base.identity in self._kept_out):
            self.report.purged += theirs is not None
        elif self._combine(row_id, base, theirs, incoming) and not (same_version(base.version, theirs) and theirs):
            self.bases.advance(row_id, base, theirs)

    def take_from_file(self, match: Match, incoming: IncomingRow) -> None:
        row_id, stated = match.row_id, incoming.version
        if match.unchanged and row_id not in self._waiting and not incoming.labels:
            self._count_unchanged(row_id)
            return
        base = self.bases.base(row_id)
        earlier = self.bases.imported(row_id) if match.as_imported else base.version
        known = self._waiting[row_id].theirs if row_id in self._waiting else base.version
        if base.version is None and row_id not in self._memory.rows:
            self._take_gone(row_id, base, earlier, incoming)
            return
        if earlier is not None and base.is_foreign:
            stated = stated.with_key(earlier.key)
        if earlier is None or known is None:
            theirs = stated if earlier is None or has_news(earlier, stated) else known
        else:
            theirs = with_news(known, earlier, stated)
        combined = self._combine(row_id, base, theirs, incoming)
        self._remember(
            row_id, base, _unlabelled(base.version, theirs, incoming) if combined else base.version, incoming
        )

    def _take_gone(self, row_id: int, base: Base, earlier: Version | None, incoming: IncomingRow) -> None:
        """The row is gone here and upstream. An old file does not bring it back; a new version of it does."""
        if earlier is None and base.is_foreign:
            self.report.purged += 1
        elif earlier and not has_news(earlier, incoming.version):
            self.report.still_deleted += 1
        else:
            self.bases.drop_imported(row_id)
            self.add(incoming, from_file=True)

    def _remember(self, row_id: int, old: Base, version: Version | None, incoming: IncomingRow) -> None:
        """Record the new base, and beside it what the file said where that is something else."""
        stated, identity = incoming.version, incoming.identity
        if version is not None and old.is_foreign:
            stated = stated.with_key(version.key)
        agrees = version is not None and not has_news(version, stated)
        new = old._replace(version=version, from_file=agrees)
        if version is not None and not old.is_foreign:
            new = new._replace(identity=identity_of(version))
        if new != old:
            self.bases.put(row_id, new)
        if agrees:
            self.bases.drop_imported(row_id)
        elif self.bases.imported(row_id) != stated:
            self.bases.put_imported(row_id, identity, stated)

    def _combine(self, row_id: int, base: Base, theirs: Version | None, incoming: IncomingRow | None) -> bool:
        """Merge their version into our row. Returns False for a clash, which leaves the row as it is."""
        row = self._memory.rows.get(row_id)
        merged = merge(base.version, self.bases.ours(row_id), theirs, keyed=not base.is_foreign)
        if merged.clashing:
            self._wait(row_id, base, theirs)
            return False
        self._no_clash(row_id)
        if row is None:
            self.report.still_deleted += theirs is not None
        elif merged.version is None:
            self.changes.append(RowChange(row, None))
            self.report.removed.append(row)
        elif (after := _updated(row, merged.version, incoming)) != row:
            self.changes.append(RowChange(row, after))
            self.report.changed.append(self.changes[-1])
        else:
            self.report.unchanged += 1
        return True

    def _wait(self, row_id: int, base: Base, theirs: Version | None) -> None:
        waiting = self._waiting.get(row_id)
        if waiting is None or not same_version(waiting.theirs, theirs):
            waiting = TheirSide(theirs, self._action, self._transaction.timestamp)
            self.bases.put_clash(row_id, waiting)
            self.new_clashes = True
        if clash := clash_of(self.bases, row_id, base, waiting):
            self.report.clashes.append(clash)

    def _no_clash(self, row_id: int) -> None:
        if row_id in self._waiting:
            self.bases.drop_clash(row_id)

    def _count_unchanged(self, row_id: int) -> None:
        if row_id in self._memory.rows:
            self.report.unchanged += 1
        else:
            self.report.still_deleted += 1


def _unlabelled(base: Version | None, theirs: Version | None, incoming: IncomingRow) -> Version | None:
    """A value that the file marks as a person's comes from one of our exports, and says nothing about upstream."""
    labelled = [column for column in incoming.labels if incoming.is_human_labeled(column)]
    if theirs is None or not labelled:
        return theirs
    if base is None or base.table is not theirs.table:
        return base
    return Version(theirs.table, {**theirs.values, **{column: base.values.get(column) for column in labelled}})


def _updated(row: Row, merged: Version, incoming: IncomingRow | None) -> Row:
    """A label that no longer fits its value stays on the row: that is how an overwritten value is noticed."""
    after = replace(row, table=merged.table, values=merged.values)
    if incoming is None:
        return after
    if after != row and incoming.origin.format == row.origin.format:
        after = replace(after, origin=incoming.origin)
    brought = {
        column: replace(label, digest=digest(after.values.get(column)))
        for column, label in incoming.labels.items()
        if incoming.is_human_labeled(column)
        and same(column, incoming.values.get(column), after.values.get(column))
        and not after.is_human_labeled(column)
    }
    return replace(after, labels={**row.labels, **brought})
