"""Wordings, and the verdicts that link them.

A wording is what identical copies share. The graph only grows: a wording whose rows are gone keeps its links and is
merely absent, so taking a change back is exact and costs nothing.
"""

import json
import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import cache
from hashlib import blake2b
from pathlib import Path

from rules.base.context import Context
from rules.duplicates.finding.candidates import Candidates
from rules.duplicates.judging.crowd import Crowd
from rules.duplicates.judging.judge import Judge
from rules.duplicates.judging.pair import Pair
from rules.duplicates.judging.verdict import Verdict
from rules.duplicates.reading.rows import time_span
from store.base.jsontext import digest
from store.base.progress import Progress
from store.db.cache import files_stamp
from store.model.rows import Row
from store.model.tables import Table

Owner = tuple[str | None, str | None, str | None]
NOBODY: Owner = (None, None, None)
_OWNER_COLUMNS = frozenset(("tenant_id", "tenant", "user_id", "user"))
_SAYS_SOMETHING = re.compile(r"[\w\u2600-\U0001faff]")
_VERDICTS_PER_PIECE = 2000


def owner_of(row: Row) -> Owner:
    if not (row.assigned_scope or row.origin.owner) and _OWNER_COLUMNS.isdisjoint(row.values):
        return NOBODY
    scope = row.scope
    return scope.tenant, scope.user or row.origin.owner, row.origin.owner or scope.user


def wording_of(row: Row) -> str | None:
    """Equal for identical copies: case, spacing and a final full stop aside. None for a row that says nothing."""
    title, summary = row.title, row.summary
    if not (_SAYS_SOMETHING.search(title) or _SAYS_SOMETHING.search(summary)):
        return None
    texts = [" ".join(text.casefold().split()).rstrip(".。") for text in (title, summary)]
    times = [row.text(column) for column in row.table.time_columns or ()]
    return "\n".join([row.table, *texts, *times, row.text("timezone") if any(times) else ""])


@cache
def _code_version() -> str:
    here = Path(__file__).parent
    paths = [*here.rglob("*"), *here.with_name("text").iterdir()]
    files = sorted(path for path in paths if path.suffix in (".py", ".json"))
    return files_stamp(files)


class Graph:
    def __init__(self, context: Context, rows: Collection[Row], progress: Progress) -> None:
        self._context = context
        self.judge = Judge(context)
        named = {owner_of(row) for row in progress.track(rows, "Reading rows")} - {NOBODY}
        # In a store about one person, a row that names nobody is theirs too.
        self._owners: dict[Owner, int] = dict.fromkeys([NOBODY, *named] if len(named) == 1 else [NOBODY], 0)
        self._numbers: dict[bytes, int] = {}
        # By wording, the rows that have it now.
        self.rows: list[dict[int, Row]] = []
        self.wording: dict[int, int] = {}
        self.duplicates: defaultdict[int, dict[int, Verdict]] = defaultdict(dict)
        self.conflicts: dict[tuple[int, int], Verdict] = {}
        self._closeness: dict[tuple[int, int], float] = {}

        firsts = [row for row in progress.track(rows, "Reading rows") if self._place(row)]
        self.candidates = Candidates(context, firsts, [self._owner(row) for row in firsts], progress)
        self._stamp = self._stamped(firsts, progress)
        if not self._restore(progress):
            for one, other in progress.track(self.candidates.pairs(progress), "Comparing similar rows"):
                self._judge(one, other, progress)
            self._save(progress)

    def add(self, row: Row) -> None:
        if self._place(row):
            number = self.wording[row.id]
            near, _ = self.candidates.near(row, self._owner(row), self.is_present, keep=True)
            for other in near:
                self._judge(other, number, Progress())

    def remove(self, row: Row) -> None:
        if (number := self.wording.pop(row.id, None)) is not None:
            del self.rows[number][row.id]

    def is_present(self, number: int) -> bool:
        return bool(self.rows[number])

    def component(self, number: int) -> list[int]:
        """The present wordings that duplicate links lead to, with `number` itself."""
        found, seen = [number], {number}
        for each in found:
            fresh = [other for other in self.duplicates.get(each, ()) if other not in seen and self.rows[other]]
            seen.update(fresh)
            found += fresh
        return found

    def closeness(self, one: int, other: int, progress: Progress) -> float:
        """The score of any two wordings, linked or not; 0 where a guard objects."""
        if link := self.duplicates.get(one, {}).get(other):
            return link.score
        key = min(one, other), max(one, other)
        if key not in self._closeness:
            self._closeness[key] = self.judge.verdict(*self.candidates.pair(*key), progress, entail=False).score
        return self._closeness[key]

    def probe(self, row: Row) -> Iterator[tuple[int, Verdict | None]]:
        """The present wordings near a row that is not in the graph, with a verdict; None for its own wording."""
        if (key := self._key(row)) is None:
            return
        own = self._numbers.get(key)
        if own is not None and self.rows[own]:
            yield own, None
        near, crowd = self.candidates.near(row, self._owner(row), self.is_present, keep=False)
        statement = self.candidates.read(row)
        for other in near:
            if other != own:
                pair = Pair(statement, self.candidates.statement(other), self.candidates.weight)
                yield other, self.judge.verdict(pair, (crowd, self.candidates.crowd(other)), Progress())

    def _owner(self, row: Row) -> int:
        return self._owners.setdefault(owner_of(row), len(self._owners))

    def _key(self, row: Row) -> bytes | None:
        wording = wording_of(row)
        text = f"{self._owner(row)} {wording}".encode(errors="surrogatepass")
        return None if wording is None else blake2b(text, digest_size=12).digest()

    def _place(self, row: Row) -> bool:
        """True if the row's wording is new."""
        if (key := self._key(row)) is None:
            return False
        number = self.wording[row.id] = self._numbers.setdefault(key, len(self.rows))
        if is_new := number == len(self.rows):
            self.rows.append({})
        self.rows[number][row.id] = row
        return is_new

    def _judge(self, one: int, other: int, progress: Progress) -> None:
        if not self._are_separate_events(self.candidates.rows[one], self.candidates.rows[other]):
            self._link(one, other, self.judge.verdict(*self.candidates.pair(one, other), progress))

    def _are_separate_events(self, one: Row, other: Row) -> bool:
        """The commonest objection in a large store, and the only one that needs no reading."""
        if one.table is not Table.HISTORY or other.table is not Table.HISTORY:
            return False
        x, y = time_span(one, self._context.zone), time_span(other, self._context.zone)
        return bool(x and y and (x[1] <= y[0] or y[1] <= x[0]))

    def _link(self, one: int, other: int, verdict: Verdict) -> None:
        if verdict.kind == "duplicate":
            self.duplicates[one][other] = self.duplicates[other][one] = verdict
        elif verdict.kind == "conflict":
            self.conflicts[one, other] = verdict

    def _stamped(self, firsts: list[Row], progress: Progress) -> str:
        context = self._context
        content = blake2b(b"".join(self._numbers))
        for row in progress.track(firsts, "Reading rows"):
            content.update("".join(row.quotes).encode(errors="surrogatepass"))
        settings = [context.settings.nickname, str(context.zone), self.judge.least_score]
        return digest([_code_version(), context.models.signature, settings, content.hexdigest()])

    def _save(self, progress: Progress) -> None:
        links = [
            (one, other, each) for one, row in self.duplicates.items() for other, each in row.items() if one < other
        ]
        links += [(*pair, verdict) for pair, verdict in self.conflicts.items()]
        neighbours = self.candidates.neighbours
        lines = [json.dumps([self._stamp, neighbours.crowds if neighbours else []])]
        for start in range(0, len(links), _VERDICTS_PER_PIECE):
            progress.step("Saving verdicts")
            lines.append(json.dumps(links[start : start + _VERDICTS_PER_PIECE]))
        self._context.cache.put("duplicates", self.judge.tier, "\n".join(lines).encode())

    def _restore(self, progress: Progress) -> bool:
        head, *pieces = (self._context.cache.get("duplicates", self.judge.tier) or b"").split(b"\n")
        with suppress(ValueError, TypeError):
            stamp, crowds = json.loads(head)
            if stamp != self._stamp:
                return False
            for piece in pieces:
                progress.step("Reading saved verdicts")
                for one, other, (kind, score, reasons, *rest) in json.loads(piece):
                    self._link(one, other, Verdict(kind, score, tuple(reasons), *rest))
            if self.candidates.neighbours:
                self.candidates.neighbours.crowds = [
                    Crowd(*each) for each in progress.track(crowds, "Reading saved verdicts")
                ]
            return True
        return False
