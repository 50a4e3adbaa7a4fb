"""Flags kept in the cache folder, so that reopening a store checks only what has changed."""

import hashlib
import math
import pickle
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass
from functools import cache, cached_property
from itertools import islice
from pathlib import Path

import rules
import store
from rules.base.context import Context
from rules.base.finding import Flag
from rules.base.rule import Rule, Stage
from store.base.jsontext import digest
from store.base.progress import Progress
from store.db.cache import files_stamp
from store.model.rows import Row

_NOT_READ_BY_RULES = {"now", "readonly", "fail_on", "by", "scope", "tenant", "user", "unmask", "theme", "keys"}
# Pickling holds the interpreter's lock, so it is done in pieces small enough for keys to get through.
_ROWS_PER_PIECE = 200
_ID_BYTES, _MARK_BYTES = 8, 20
_DAMAGE = (pickle.PickleError, EOFError, TypeError, ValueError, AttributeError, ImportError, IndexError)


@dataclass
class Outcome:
    """One rule's flags by row, under None for the whole store, and the time for which they hold."""

    flags: dict[int | None, tuple[Flag, ...]]
    since: float
    until: float = math.inf
    # The rows that were added or changed after the flags were worked out.
    changed: frozenset[int] = frozenset()
    # It was saved for exactly these rows, so saving it again would change nothing.
    is_current: bool = False


@cache
def _code_version() -> str:
    files = sorted(path for package in (rules, store) for path in Path(package.__path__[0]).rglob("*.py"))
    return files_stamp(files)


def _mark(row: Row) -> bytes:
    """The row's id, and a digest of all else in it that a rule which is not volatile may read."""
    read = f"{row.digest} {row.table.value} {row.origin.format} {row.origin.owner!r} {row.assigned_scope}"
    hashed = hashlib.blake2b(read.encode(errors="replace"), digest_size=_MARK_BYTES - _ID_BYTES)
    return row.id.to_bytes(_ID_BYTES, signed=True) + hashed.digest()


class Saved:
    """Flags from earlier runs, held against these rows. Those that rest on other rows last until any row changes."""

    def __init__(self, context: Context, rows: Mapping[int, Row], progress: Progress) -> None:
        self._context = context
        self._progress = progress
        self._marks = bytearray()
        for row_id in progress.track(sorted(rows), "Comparing rows"):
            self._marks += _mark(rows[row_id])
        self._version = hashlib.sha256(self._marks).hexdigest()
        self._settings = context.settings.model_dump(mode="json", exclude=_NOT_READ_BY_RULES)
        self._distinct = digest([asdict(each) for each in context.decisions.values() if each.kind == "distinct"])
        self._changed_since: dict[str, frozenset[int]] = {self._version: frozenset()}
        self._marked: set[Stage] = set()

    @cached_property
    def _logs(self) -> str:
        return self._context.logs.signature()

    def _stamp(self, rule: Rule) -> str:
        context = self._context
        return digest(
            [
                _code_version(),
                self._settings,
                str(context.zone),
                context.models.signature if rule.stage.uses_models else None,
                self._logs if rule.reads_logs or rule.stage is Stage.EVIDENCE else None,
                [self._version, self._distinct] if rule.needs or rule.check_store else None,
            ]
        )

    def load(self, rule: Rule) -> Outcome | None:
        wanted = self._stamp(rule)
        # The cache is the user's own, and a damaged one only costs time.
        with suppress(*_DAMAGE):
            stamp, version, since, until, pieces = pickle.loads(self._context.cache.get("findings", rule.id) or b"")
            if stamp != wanted or rule.volatile or not self._context.clock.is_within(since, until):
                return None
            if (changed := self._changed(version, rule.stage)) is None:
                return None
            outcome = Outcome({}, since, until, changed, version == self._version)
            for piece in pieces:
                self._progress.step("Reading saved findings")
                outcome.flags.update(pickle.loads(piece))
            return outcome
        return None

    def _changed(self, version: str, stage: Stage) -> frozenset[int] | None:
        if version not in self._changed_since:
            marks = self._context.cache.get("marks", stage) or b""
            if hashlib.sha256(marks).hexdigest() != version:
                return None
            old, new = (self._split(each) for each in (marks, bytes(self._marks)))
            fresh = (mark for mark in self._progress.track(new, "Comparing rows") if mark not in old)
            self._changed_since[version] = frozenset(int.from_bytes(mark[:_ID_BYTES], signed=True) for mark in fresh)
        return self._changed_since[version]

    def _split(self, marks: bytes) -> set[bytes]:
        starts = self._progress.track(range(0, len(marks), _MARK_BYTES), "Comparing rows")
        return {marks[start : start + _MARK_BYTES] for start in starts}

    def save(self, rule: Rule, outcome: Outcome) -> None:
        """A fix that is worked out only when wanted reads an index, so flags with one are not kept."""
        if rule.volatile or any(callable(flag.changes) for flag in outcome.flags.get(None, ())):
            return
        items, pieces = iter(outcome.flags.items()), []
        while piece := list(islice(items, _ROWS_PER_PIECE)):
            self._progress.step("Saving findings")
            pieces.append(pickle.dumps(piece))
        if rule.stage not in self._marked:
            self._context.cache.put("marks", rule.stage, bytes(self._marks))
            self._marked.add(rule.stage)
        record = self._stamp(rule), self._version, outcome.since, outcome.until, pieces
        self._progress.step("Saving findings")
        self._context.cache.put("findings", rule.id, pickle.dumps(record))
