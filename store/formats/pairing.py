"""Telling which stored row each of another tool's memories is, by its id, its words or its likeness.

Import and write-back share this. Rows of the three tables go by their keys instead; see `store.merge.matching`.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from rapidfuzz import fuzz

from store.formats.assistants import markdown
from store.formats.assistants.memories import memory_text, wording_of, words_of
from store.merge.merging import IncomingRow
from store.merge.unpushed import Unpushed
from store.model.provenance import NO_CONTEXT, Origin
from store.model.rows import Row

# How alike two wordings must be: as the only change under their heading, under one heading, or anywhere in a file.
_ALONE, _NEAR, _FAR = 0.5, 0.6, 0.75
# Of the other pairs that either text is in, none may come this close.
_MARGIN = 0.1
# Past this many pairs a file has been rewritten, not reworded.
_MOST_PAIRS = 250_000


@dataclass(frozen=True, eq=False)
class KnownMemory:
    """A memory as its source last had it, and as it stands here. No `ours` means that it was deleted."""

    base: Row
    ours: Row | None
    purged: bool = False

    @property
    def is_changed(self) -> bool:
        return self.ours is None or self.ours.values != self.base.values


def known_memories(rows: Iterator[Row], changes: Sequence[Unpushed]) -> list[KnownMemory]:
    known = {row.id: KnownMemory(row, row) for row in rows if row.origin.is_foreign}
    for change in changes:
        if change.base and change.base.values and change.is_foreign:
            stored = known.get(change.base.id)
            known[change.base.id] = KnownMemory(change.base, stored.ours if stored else None, change.purged)
    return [known[id] for id in sorted(known)]


def path_of(origin: Origin) -> tuple[str, ...]:
    return (origin.context or NO_CONTEXT).path


def recorded(origin: Origin, name: str) -> str:
    return str(origin.record.get(name) or "") if isinstance(origin.record, dict) else ""


class Pairs:
    """The known rows of one file against what it holds now. Each step takes only what the earlier ones left."""

    def __init__(self, known: Sequence[KnownMemory], found: Sequence[IncomingRow]) -> None:
        self.known, self.found = dict.fromkeys(known), dict(enumerate(found))
        # By position in `found`: the row, and its version with those very words, if there is one.
        self.matches: dict[int, tuple[KnownMemory, Row | None]] = {}

    def take(self, position: int, known: KnownMemory, said: Row | None) -> None:
        self.matches[position] = known, said
        del self.known[known], self.found[position]

    def by_id(self) -> None:
        """An id is its owner's, except where one side names no owner."""
        by_id: dict[str | None, list[KnownMemory]] = defaultdict(list)
        for known in self.known:
            by_id[known.base.origin.original_id].append(known)
        by_id.pop(None, None)
        for is_exact in (True, False):
            for position, memory in list(self.found.items()):
                for known in by_id.get(memory.origin.original_id, ()):
                    owners = (memory.origin.owner, known.base.origin.owner)
                    if known in self.known and (owners[0] == owners[1] if is_exact else None in owners):
                        text, versions = words_of(memory_text(memory.as_row)), filter(None, (known.base, known.ours))
                        self.take(
                            position, known, next((v for v in versions if words_of(memory_text(v)) == text), None)
                        )
                        break

    def by_words(self, *, ours_first: bool = False) -> None:
        paths = {path_of(row.origin) for row in self.found.values()}
        sides: list[Callable[[KnownMemory], Row | None]] = [lambda each: each.base, lambda each: each.ours]
        for side in reversed(sides) if ours_first else sides:
            self._by(side, lambda origin: (origin.owner, path_of(origin)))
            # An earlier version kept only the nearest heading.
            self._by(side, lambda origin: (origin.owner, recorded(origin, "heading")), paths)
            self._by(side, lambda origin: origin.owner if origin.format != markdown.NAME else None, paths)

    def _by(
        self,
        side: Callable[[KnownMemory], Row | None],
        place: Callable[[Origin], Hashable],
        paths: set[tuple[str, ...]] | None = None,
    ) -> None:
        """With `paths`, a deleted row whose heading is still there does not keep out the same words elsewhere."""
        groups: dict[Hashable, tuple[list[tuple[KnownMemory, Row]], list[int]]] = defaultdict(lambda: ([], []))
        for known in self.known:
            origin = known.base.origin
            if (row := side(known)) and not (paths and not known.ours and origin.context and path_of(origin) in paths):
                groups[place(origin), wording_of(memory_text(row))][0].append((known, row))
        for position, memory in self.found.items():
            groups[place(memory.origin), wording_of(memory.values["title"])][1].append(position)
        for rows, positions in groups.values():
            if len(positions) < len(rows):
                # Where the file has fewer copies than it had, those that went are the ones that we changed.
                rows.sort(key=lambda each: (each[0].ours is None, each[0].is_changed))
            for position, (known, row) in zip(positions, rows, strict=False):
                self.take(position, known, row)

    def by_purged_id(self) -> None:
        """A purge took words out of the row that the file still has. The id was made of the whole text."""
        purged = {known.base.origin.original_id: known for known in self.known if known.purged}
        for position, memory in list(self.found.items()):
            if known := purged.pop(memory.origin.original_id, None):
                self.take(position, known, None)

    def by_likeness(self) -> None:
        for place, least in ((path_of, _NEAR), (lambda _: (), _FAR)):
            groups: dict[Hashable, tuple[list[KnownMemory], list[int]]] = defaultdict(lambda: ([], []))
            # Under another heading, a deleted row's words may well be about someone else.
            for known in (each for each in self.known if each.ours or least == _NEAR):
                groups[known.base.origin.owner, place(known.base.origin)][0].append(known)
            for position, memory in self.found.items():
                groups[memory.origin.owner, place(memory.origin)][1].append(position)
            for rows, positions in groups.values():
                if 0 < (size := len(rows) * len(positions)) <= _MOST_PAIRS:
                    self._take_likest(rows, positions, _ALONE if size == 1 and least == _NEAR else least)

    def _take_likest(self, rows: list[KnownMemory], positions: list[int], least: float) -> None:
        old = [_Wording(memory_text(known.base)) for known in rows]
        new = [_Wording(self.found[position].values["title"]) for position in positions]
        scores = [(one.likeness(other), i, j) for i, one in enumerate(old) for j, other in enumerate(new)]
        ranked: dict[tuple[str, int], list[float]] = defaultdict(list)
        close = sorted((each for each in scores if each[0] >= least - _MARGIN), reverse=True)
        for score, i, j in close:
            ranked["old", i].append(score)
            ranked["new", j].append(score)
        for score, i, j in close:
            # The second best of its row and of its column. A pair that is not the best is itself no better than that.
            rivals = (*ranked["old", i][1:2], *ranked["new", j][1:2])
            if score >= least and all(rival <= score - _MARGIN for rival in rivals):
                self.take(positions[j], rows[i], None)


class _Wording:
    def __init__(self, text: str) -> None:
        self._text = text.casefold()[:2000]
        self._words = {word for word in re.findall(r"\w++", self._text) if len(word) > 2 or word.isdigit()}

    def likeness(self, other: "_Wording") -> float:
        """The share of words in common. Nearly the same letters count too, for a typo or a script without spaces."""
        shared = 2 * len(self._words & other._words) / max(len(self._words) + len(other._words), 1)
        return max(shared, fuzz.ratio(self._text, other._text, score_cutoff=85) / 100)


def as_stated(memory: IncomingRow, said: Row | None) -> dict[str, Any]:
    """Its values. A title and summary that we sent come back as one text, and `said` has them apart."""
    apart = {"title": said.values.get(said.table.title_column), "summary": said.values.get("summary")} if said else {}
    return {**memory.values, **apart}


def may_be(row: Row, memory: IncomingRow) -> bool:
    """The same words about someone else are another memory, unless they name that person."""
    owner = memory.origin.owner
    return owner is None or row.scope.user in (None, owner) or memory_text(row).startswith(owner)
