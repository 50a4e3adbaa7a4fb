"""Flags kept in the cache folder, so that reopening a store checks only what has changed."""

import pickle
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import asdict
from functools import cache
from pathlib import Path

import rules
import store
from rules.context import Context
from rules.finding import Flag
from rules.rule import Rule, Stage
from store.jsontext import digest
from store.progress import Progress
from store.rows import Row

FlagsByRow = dict[int, tuple[Flag, ...]]
_NOT_READ_BY_RULES = {"now", "readonly", "fail_on", "by", "scope", "tenant", "user", "unmask", "theme", "keys"}
_ROWS_PER_PIECE = 1000


@cache
def _code_version() -> str:
    files = sorted(path for package in (rules, store) for path in Path(package.__path__[0]).rglob("*.py"))
    return digest([(path.name, path.stat().st_size, path.stat().st_mtime_ns) for path in files])


def row_marks(rows: Collection[Row], progress: Progress) -> dict[int, str]:
    """All of a row that a rule which is not volatile may read."""
    return {
        row.id: f"{row.digest} {row.table} {row.origin.format} {row.origin.owner or ''} {row.scope}"
        for row in progress.track(rows, "Comparing rows")
    }


class SavedStage:
    """One stage's flags from the last run. A rule that sees other rows is reused only if no row has changed."""

    def __init__(self, context: Context, stage: Stage, marks: Mapping[int, str], progress: Progress) -> None:
        self._cache = context.cache
        self._stage = stage
        self._marks = marks
        self._stamp = digest(
            [
                _code_version(),
                context.settings.model_dump(mode="json", exclude=_NOT_READ_BY_RULES),
                str(context.zone),
                [context.models.signature, context.logs.signature()] if stage.uses_models else None,
            ]
        )
        self._distinct = digest([asdict(each) for each in context.decisions.values() if each.kind == "distinct"])
        self._old_marks: Mapping[int, str] = {}
        self._flags: dict[str, FlagsByRow] = {}
        self.is_current = False
        saved = self._cache.get("findings", stage)
        # The cache is the user's own, and a damaged one only costs time.
        with suppress(pickle.PickleError, EOFError, TypeError, ValueError, AttributeError, ImportError, IndexError):
            stamp, distinct, old_marks, pieces = pickle.loads(saved or b"")
            if stamp == self._stamp:
                self._flags = {rule_id: _joined(parts, progress) for rule_id, parts in pieces.items()}
                self._old_marks = old_marks
                self.is_current = old_marks == marks and distinct == self._distinct

    def covers(self, rule: Rule) -> bool:
        return rule.id in self._flags and (self.is_current or not rule.needs)

    def flags(self, rule: Rule) -> FlagsByRow:
        return self._flags[rule.id]

    def is_unchanged(self, row_id: int) -> bool:
        return self.is_current or self._old_marks.get(row_id) == self._marks.get(row_id)

    def save(self, flags: Mapping[str, FlagsByRow], progress: Progress) -> None:
        if not (self.is_current and flags.keys() <= self._flags.keys()):
            pieces = {rule_id: _pieces(by_row, progress) for rule_id, by_row in flags.items()}
            self._cache.put("findings", self._stage, pickle.dumps((self._stamp, self._distinct, self._marks, pieces)))


def _pieces(by_row: FlagsByRow, progress: Progress) -> list[bytes]:
    """Pickling holds the interpreter's lock, so it is done in pieces small enough for keys to get through."""
    items = list(by_row.items())
    pieces = []
    for start in range(0, len(items), _ROWS_PER_PIECE):
        progress.step("Saving findings")
        pieces.append(pickle.dumps(items[start : start + _ROWS_PER_PIECE]))
    return pieces


def _joined(pieces: list[bytes], progress: Progress) -> FlagsByRow:
    by_row: FlagsByRow = {}
    for piece in pieces:
        progress.step("Reading saved findings")
        by_row.update(pickle.loads(piece))
    return by_row
