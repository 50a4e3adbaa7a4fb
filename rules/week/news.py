"""What came in and what was decided, as the log has it. Everything here is in scope, and nothing is masked yet."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from itertools import islice
from typing import Literal

from rules.base.finding import Finding
from rules.week.questions import Question, questions
from rules.week.trend import Point, trend
from rules.week.unheld import Statement
from rules.workspace import Workspace
from store.base.progress import Progress
from store.base.times import parse_time
from store.base.wording import counted, listed
from store.ledger.log import reading
from store.ledger.log.entries import INTAKE_ACTIONS, TRANSFER_ACTIONS, Entry
from store.ledger.log.intakes import READ_ANEW, Intake, intakes, last_id_before, new_row_ids, vanished_ids
from store.ledger.log.scoped import changes_in_scope
from store.merge.clashes import Clash, clashes
from store.model.decisions import DecisionChange
from store.model.rows import Row, RowChange

Kind = Literal["clashes", "vanished", "changed", "questions", "new", "missing", "decisions"]
# What needs the person most comes first.
HEADINGS: dict[Kind, str] = {
    "clashes": "Clashed",
    "vanished": "Vanished upstream",
    "changed": "Changed",
    "questions": "Questions for the user",
    "new": "New",
    "missing": "Said, and in no row",
    "decisions": "Decided",
}
_PAGE, _MOST_READ = 500, 5000


@dataclass
class NewsItem:
    kind: Kind
    # As it is now, or as it last was.
    row: Row | None
    # What happened, in a few words.
    what: str = ""
    entry: Entry | None = None
    change: RowChange | None = None
    clash: Clash | None = None
    question: Question | None = None
    statement: Statement | None = None
    # Whether the store still has the row, its open findings, and what people have decided on it since.
    is_there: bool = False
    findings: list[Finding] = field(default_factory=list)
    decided: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Week:
    # None where nothing was ever imported, and no time was asked for.
    since: str | None
    intakes: list[Intake]
    items: dict[Kind, list[NewsItem]]
    # Larger than the lists where those were cut short.
    counts: dict[Kind, int]
    trend: list[Point]


def week(
    workspace: Workspace, since: datetime | None, most: int | None, progress: Progress, *, has_run: bool = False
) -> Week:
    """By default since before the latest import or pull. Each list stops after `most` items."""
    store, log, arrivals = workspace.store, reading.entries(workspace.store), intakes(workspace.store)
    if since:
        later = (each.id for each in log if (parse_time(each.timestamp) or since) >= since)
        first = next(later, log[-1].id + 1 if log else 1)
    else:
        first = arrivals[-1].entry if arrivals else 1
    arrivals = [each for each in arrivals if each.entry >= first]
    reader = _Reader(workspace, [each for each in log if each.id >= first], reading.undone(log), most, progress)
    reader.read_new(first)
    reader.read_vanished(first)
    reader.add(NewsItem("clashes", each.row, each.description, clash=each) for each in clashes(store, workspace.lens))
    asked = sorted(questions(workspace), key=lambda each: not each.has_returned)
    reader.add(NewsItem("questions", each.finding.row, each.text, question=each) for each in asked)
    reader.annotate()
    began = since.isoformat() if since else arrivals[0].timestamp if arrivals else None
    counts = {kind: len(reader.items[kind]) + reader.more[kind] for kind in reader.items}
    return Week(began, arrivals, reader.items, counts, trend(workspace, has_run=has_run))


class _Reader:
    def __init__(
        self, workspace: Workspace, log: list[Entry], undone: dict[int, int], most: int | None, progress: Progress
    ) -> None:
        self._workspace, self._store, self._most, self._progress = workspace, workspace.store, most, progress
        self._log = {each.id: each for each in log}
        self.items: dict[Kind, list[NewsItem]] = {kind: [] for kind in HEADINGS if kind != "missing"}
        self.more = Counter[Kind]()
        self._decided: dict[int, list[str]] = defaultdict(list)
        self._removed: dict[int, Row] = {}
        self._added_here: set[int] = set()
        for entry in progress.track(log, "Reading the log"):
            if entry.action in INTAKE_ACTIONS:
                self._read_intake(entry)
            elif entry.action not in TRANSFER_ACTIONS and entry.id not in undone and entry.undoes not in self._log:
                self.add(self._decisions(entry))

    def add(self, items: Iterable[NewsItem]) -> None:
        for item in items:
            if self._most is None or len(self.items[item.kind]) < self._most:
                self.items[item.kind].append(item)
            else:
                self.more[item.kind] += 1

    def _read_intake(self, entry: Entry) -> None:
        """Where the lists are cut short anyway, the rest of a very large entry is counted and not read."""
        limit = None if self._most is None or self._workspace.lens.restricted else _MOST_READ
        changes, _ = changes_in_scope(self._store, self._workspace.lens, entry.id, limit=limit)
        if len(changes.rows) == limit and not entry.detail.get("relinked"):
            self.more["vanished"] += entry.detail.get("removed", 0) - sum(not each.after for each in changes.rows)
            updated = sum(bool(each.before and each.after) for each in changes.rows)
            self.more["changed"] += entry.detail.get("changed", 0) - updated
        for change in changes.rows:
            if change.after is None and change.reason != READ_ANEW:
                self._removed[change.row.id] = change.row
                self.add([NewsItem("vanished", change.row, "deleted at the source, and so here", entry)])
            elif change.before and change.after and (change.fields or change.before.table is not change.after.table):
                self.add([NewsItem("changed", change.row, _done(change, "changed"), entry, change)])

    def _decisions(self, entry: Entry) -> Iterator[NewsItem]:
        changes, _ = changes_in_scope(self._store, self._workspace.lens, entry.id)
        survivors = {each: kept for kept, *gone in entry.detail.get("merged", ()) for each in gone}
        stored, undoing = self._store.memory.rows, f"undid entry {entry.undoes}: " * bool(entry.undoes)
        found: list[tuple[Row | None, str, RowChange | None]] = []
        for change in changes.rows:
            what = change.reason if entry.action == "resolve" else _done(change, "edited")
            if (kept := stored.get(survivors.get(change.row.id, 0))) and self._workspace.sees(kept):
                what = f"merged into {kept.name}"
            if change.after is None:
                self._removed[change.row.id] = change.row
            elif change.before is None and not entry.undoes:
                self._added_here.add(change.row.id)
            reason = f" ({change.reason})" if change.reason not in (None, what) else ""
            found.append((change.row, f"{what}{reason}", change if change.before and change.after else None))
        for each in changes.decisions:
            rows = [row for row in map(stored.get, each.decision.rows) if row]
            found.append((next(iter(rows), None), _decided(each, rows), None))
        if not (found or self._workspace.lens.restricted):
            rejected = sum(each.after == "rejected" for each in changes.proposals)
            words = f"rejected {counted(rejected, 'proposal')}" if rejected else entry.action
            found.append((None, "purged a row or its secrets" if entry.action == "purge" else words, None))
        for row, what, change_shown in found:
            if row:
                self._decided[row.id].append(f"{entry.by}: {undoing}{what}")
            yield NewsItem("decisions", row, undoing + what, entry, change_shown)

    def read_new(self, first: int) -> None:
        workspace, ids = self._workspace, new_row_ids(self._store, first)
        while page := list(islice(ids, _PAGE)):
            self._progress.step("Reading the new rows")
            if self._most is not None and len(self.items["new"]) >= self._most and not workspace.lens.restricted:
                self.more["new"] += len(page)
            else:
                rows = self._store.memory.get_many(page).values()
                self.add(NewsItem("new", row) for row in rows if workspace.sees(row))
        if self._removed:
            bound, stored = last_id_before(self._store, first), self._store.memory.rows
            gone = (row for row in self._removed.values() if row.id > bound and row.id not in stored)
            self.add(NewsItem("new", row) for row in gone if row.id not in self._added_here)

    def read_vanished(self, first: int) -> None:
        with self._store.snapshot() as sqlite:
            seen_by = vanished_ids(sqlite, first)
        rows = self._removed | self._store.memory.get_many(seen_by)
        for row_id, entry in seen_by.items():
            if (row := rows.get(row_id)) and self._workspace.sees(row):
                what = f"no longer in {row.origin.source or 'its file'}"
                self.add([NewsItem("vanished", row, what, self._log.get(entry))])

    def annotate(self) -> None:
        items = [(item, item.row.id) for each in self.items.values() for item in each if item.row]
        there = self._store.memory.get_many({row_id for _, row_id in items})
        faulty = self._workspace.findings.worst(there)
        for item, row_id in self._progress.track(items, "Reading the findings"):
            item.is_there, item.decided = row_id in there, self._decided.get(row_id, [])
            item.findings = self._workspace.findings.of_row(row_id) if row_id in faulty else []


def _done(change: RowChange, edited: str) -> str:
    before, after = change.before, change.after
    if not (before and after):
        return "added" if after else "deleted"
    if before.table is not after.table:
        return f"moved to {after.table}"
    if change.fields:
        is_overwritten = not set(change.fields).isdisjoint(after.overwritten_fields)
        return f"{edited} {listed(change.fields)}" + ", over a person's value" * is_overwritten
    return "confirmed" if before.assigned_scope == after.assigned_scope else f"set the scope to {after.scope}"


def _decided(change: DecisionChange, rows: list[Row]) -> str:
    decision = change.decision
    what = {
        "dismiss": f"dismissed {decision.rule}",
        "ask": f"parked {decision.rule} as a question",
        "distinct": f"not the same as {listed(row.name for row in rows[1:])}",
        "wave_away": "waved away",
    }[decision.kind]
    return f"{what} ({decision.reason})" if decision.reason else what
