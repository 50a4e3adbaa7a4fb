"""Telling which row of ours each of their rows is, through renames, moves and blank or repeated keys."""

from collections import defaultdict, deque
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import NamedTuple

from store.base.jsontext import as_text, digest
from store.base.progress import Progress
from store.base.times import parse_time
from store.merge.bases import Bases, Fingerprint
from store.merge.merging import IncomingRow, Version, identity_of, is_empty, owner_of
from store.model.rows import values_digest
from store.model.tables import TIME_COLUMNS, Table

Likeness = Callable[[Version], object]


class Match(NamedTuple):
    row_id: int
    # The row is exactly as it was remembered, so its values need not be compared.
    unchanged: bool = False
    # It was recognised by what an earlier file said, and not by the base.
    as_imported: bool = False


def _content(version: Version) -> object:
    """What a row says apart from its key, however its times and blanks are spelled."""
    said = {}
    for column in version.table.columns[1:]:
        value = version.values.get(column)
        if not is_empty(value):
            moment = parse_time(value) if column in TIME_COLUMNS else None
            said[column] = moment.timestamp() if moment else value
    return digest([version.table, said]) if said else None


def _says_the_same(one: Version | None, other: Version | None) -> bool:
    return one is not None and other is not None and _content(one) == _content(other)


def _title(version: Version) -> object:
    return as_text(version.values.get(version.table.title_column)) or None


def _evidence(version: Version) -> object:
    return digest(evidence) if (evidence := version.values.get("evidence")) else None


def _owner(version: Version) -> object:
    return owner_of(version) or "nobody"


def _owners_differ(one: str | None, other: str | None) -> bool:
    """Two people's rows are never one row, whatever key and words they share."""
    return bool(one and other and one != other)


def _owned(likeness: Likeness) -> Likeness:
    return lambda version: (_owner(version), found) if (found := likeness(version)) else None


class Matcher:
    """`matches` maps a position in `rows` to our row. Each step takes only what the earlier ones left."""

    def __init__(self, bases: Bases, rows: Sequence[IncomingRow], progress: Progress) -> None:
        self._bases = bases
        self._rows = rows
        self._progress = progress
        self.matches: dict[int, Match] = {}
        self.taken: set[int] = set()

    def by_passed_key(self, marks: Sequence[Fingerprint]) -> None:
        """A key that passed from one row to another here has passed there too, as after a SQL patch."""
        owners = {mark.identity: mark.row_id for mark in marks}
        own = {row.identity: row.version for row in self._rows if not row.origin.is_foreign}
        # Only a decision gives a row another's key.
        decided = self._bases.memory.get_many(self._bases.decided()).values()
        passed = owners.keys() & {identity_of(Version(row.table, row.values)) for row in decided}
        for position, theirs in enumerate(self._progress.track(self._rows, "Matching rows")):
            if theirs.origin.is_foreign or position in self.matches or theirs.identity not in passed:
                continue
            version, earlier = theirs.version, owners[theirs.identity]
            holders = self._bases.memory.with_key(as_text(version.key), version.table)
            if len(holders) != 1 or (row := holders[0]).id == earlier or row.id in self.taken:
                continue
            base = self._bases.base(row.id)
            # Where a row still says what it did under its old key, it is their row that has not moved.
            stayed = _says_the_same(version, self._bases.base(earlier).version) or _says_the_same(
                own.get(base.identity), base.version
            )
            if base.version and not (stayed or base.is_foreign) and _says_the_same(version, self._bases.ours(row.id)):
                self._take(position, Match(row.id))

    def by_identity(self, marks: Iterable[Fingerprint], *, as_imported: bool = False) -> None:
        remembered: dict[str, list[Fingerprint]] = defaultdict(list)
        for mark in marks:
            if mark.row_id not in self.taken:
                remembered[mark.identity].append(mark)
        if not remembered:
            return
        groups: dict[str, list[int]] = defaultdict(list)
        for position in self._open():
            if self._rows[position].identity in remembered:
                groups[self._rows[position].identity].append(position)
        for identity, positions in self._progress.track(groups.items(), "Matching rows"):
            self._match_group(positions, remembered[identity], as_imported)

    def _match_group(self, positions: list[int], marks: list[Fingerprint], as_imported: bool) -> None:
        first = self._rows[positions[0]]
        named = first.origin.is_foreign or bool(as_text(first.version.key).strip())
        read = self._bases.imported if as_imported else lambda row_id: self._bases.base(row_id).version
        if named and len(positions) == len(marks) == 1:
            unchanged = marks[0].digest == values_digest(first.version.values)
            if unchanged or not self._is_someone_elses(first.version, marks[0], read):
                self._take(positions[0], Match(marks[0].row_id, unchanged, as_imported))
            return
        by_digest: dict[str | None, deque[int]] = defaultdict(deque)
        for mark in marks:
            by_digest[mark.digest].append(mark.row_id)
        for position in self._progress.track(positions, "Matching rows"):
            if twins := by_digest.get(values_digest(self._rows[position].version.values)):
                self._take(position, Match(twins.popleft(), True, as_imported))
        left = self._versions([mark.row_id for mark in marks], read)
        # Rows that share a real key are paired in the end by order; blank keys say nothing, so those are not.
        likenesses = [_owned(_content), _owned(_title), _owned(_evidence), *([_owner] if named else [])]
        for likeness in likenesses:
            self._pair(positions, left, likeness, as_imported)
        # All that is left of a purged row is its key and its owner.
        purged = {mark.digest: mark.row_id for mark in marks if named and mark.digest and mark.row_id not in self.taken}
        for position in positions:
            if position not in self.matches and (row_id := purged.pop(owner_of(self._rows[position].version) or "", 0)):
                self._take(position, Match(row_id))

    def _is_someone_elses(self, theirs: Version, mark: Fingerprint, read: Callable[[int], Version | None]) -> bool:
        if (owner := owner_of(theirs)) is None:
            return False
        known = read(mark.row_id)
        return _owners_differ(owner, owner_of(known) if known else mark.digest)

    def by_present_key(self) -> None:
        """Both sides added the row, or gave it the same new key, as after a push whose answer was lost."""
        memory = self._bases.memory
        groups: dict[str, list[int]] = defaultdict(list)
        for position in self._progress.track(self._open() if memory.rows else [], "Matching rows"):
            theirs = self._rows[position]
            if not theirs.origin.is_foreign and as_text(theirs.version.key).strip():
                groups[theirs.identity].append(position)
        for positions in self._progress.track(groups.values(), "Matching rows"):
            version = self._rows[positions[0]].version
            holders = memory.with_key(as_text(version.key), version.table)
            free = [row.id for row in holders if row.id not in self.taken and not self._bases.base(row.id).is_foreign]
            left = self._versions(free, self._bases.ours)
            for likeness in (_owned(_content), _content, _owner):
                self._pair(positions, left, likeness)
            if len(positions) == len(left) == 1 and not owner_of(next(iter(left.values()))):
                self._pair(positions, left, lambda _: True)

    def by_content(self, marks: Iterable[Fingerprint]) -> None:
        """They renamed a row: its key is gone, and a new key says the same. Only a complete copy can show that."""
        if positions := self._open():
            gone = self._versions([mark.row_id for mark in marks], lambda row_id: self._bases.base(row_id).version)
            self._pair(positions, gone, _owned(_content))

    def _open(self) -> list[int]:
        return [position for position in range(len(self._rows)) if position not in self.matches]

    def _versions(self, row_ids: list[int], read: Callable[[int], Version | None]) -> dict[int, Version]:
        free = self._progress.track([row_id for row_id in row_ids if row_id not in self.taken], "Matching rows")
        return {row_id: version for row_id in free if (version := read(row_id))}

    def _pair(
        self, positions: list[int], ours: dict[int, Version], likeness: Likeness, as_imported: bool = False
    ) -> None:
        waiting: dict[object, deque[int]] = defaultdict(deque)
        for row_id, version in self._progress.track(ours.items(), "Matching rows"):
            if row_id not in self.taken and (mark := likeness(version)) is not None:
                waiting[mark].append(row_id)
        for position in self._progress.track(positions if waiting else [], "Matching rows"):
            theirs = self._rows[position].version
            found = None if position in self.matches else waiting.get(likeness(theirs))
            if found and not _owners_differ(owner_of(theirs), owner_of(ours[found[0]])):
                self._take(position, Match(found.popleft(), as_imported=as_imported))

    def _take(self, position: int, match: Match) -> None:
        self.matches[position] = match
        self.taken.add(match.row_id)


def match_complete(
    bases: Bases, rows: Sequence[IncomingRow], filtered: Collection[Table], progress: Progress
) -> tuple[dict[int, Match], list[int]]:
    """For all that upstream shows: the matches, and the ids of the absent rows. It may hide rows of `filtered`."""
    matcher, marks = Matcher(bases, rows, progress), bases.fingerprints(progress, own_only=True)
    matcher.by_passed_key(marks)
    matcher.by_identity(marks)
    matcher.by_present_key()
    absent = [mark for mark in marks if mark.row_id not in matcher.taken]
    matcher.by_content([mark for mark in absent if not filtered or bases.table_of(mark.row_id) not in filtered])
    return matcher.matches, [mark.row_id for mark in absent if mark.row_id not in matcher.taken]


def match_file(bases: Bases, rows: Sequence[IncomingRow], progress: Progress) -> tuple[dict[int, Match], list[int]]:
    """The matches, and the ids of the rows that some source holds and these files do not."""
    matcher = Matcher(bases, rows, progress)
    imported, marks = bases.imported_fingerprints(), bases.fingerprints(progress)
    # A key that has passed to another row means that row, unless the file is exactly as it was.
    in_use = {mark.identity: mark.row_id for mark in marks}
    watched = {mark.identity for mark in imported}
    stated = {(row.identity, values_digest(row.version.values)) for row in rows if row.identity in watched}
    still_meant = [
        mark
        for mark in imported
        if in_use.get(mark.identity, mark.row_id) == mark.row_id or (mark.identity, mark.digest) in stated
    ]
    matcher.by_identity(still_meant, as_imported=True)
    matcher.by_passed_key(marks)
    matcher.by_identity(marks)
    matcher.by_present_key()
    return matcher.matches, [mark.row_id for mark in marks if mark.row_id not in matcher.taken]
