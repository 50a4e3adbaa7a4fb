"""A rule is metadata and a plain function. Its docstring, with a bad and a good example, is its documentation."""

import inspect
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any, Literal, TypedDict, Unpack

from rules.base.context import Context
from rules.base.finding import Flag, Severity
from rules.base.index import Index
from rules.base.row_kinds import RowKind
from store.model.rows import Row
from store.model.tables import Table

RuleSource = Literal["1.0", "1.1", "extension", "house", "factoid"]
SOURCES: dict[RuleSource, str] = {
    "1.0": "benchmark 1.0",
    "1.1": "benchmark 1.1",
    "extension": "our extension",
    "house": "house rule",
    "factoid": "for the inbox",
}
RowCheck = Callable[[Row, Context], Iterable[Flag]]
StoreCheck = Callable[[Context], Iterable[Flag]]


class Stage(StrEnum):
    """The kind of a rule, cheapest first."""

    MECHANICAL = "mechanical"
    STORE_WIDE = "store-wide"
    EVIDENCE = "evidence"
    JUDGEMENT = "judgement"
    DUPLICATES = "duplicates"

    @property
    def uses_models(self) -> bool:
        return self not in (Stage.MECHANICAL, Stage.STORE_WIDE)


@dataclass(frozen=True, kw_only=True)
class Description:
    id: str
    title: str
    severity: Severity
    source: RuleSource
    fix: str
    explanation: str
    bad: str
    good: str
    # Its findings are about whether a row can be believed, and not about its form.
    about_truth: bool = False
    tables: Sequence[Table] = tuple(Table)
    # It is not checked for these rows, and the audit says so.
    not_for: Sequence[RowKind] = ()
    # It compares one table with another.
    across_tables: bool = False
    # It judges what a row means, which it can do only in English.
    reads_meaning: bool = False

    @property
    def is_benchmark(self) -> bool:
        return self.source in ("1.0", "1.1")


class Documentation(TypedDict):
    explanation: str
    bad: str
    good: str


def documentation(check: Callable[..., Any]) -> Documentation:
    """Reads a docstring of the form: explanation, "Bad: …", "Good: …"."""
    parts = re.split(r"^(?:Bad|Good): ", inspect.getdoc(check) or "", flags=re.MULTILINE)
    explanation, bad, good = (" ".join(part.split()) for part in parts)
    return Documentation(explanation=explanation, bad=bad, good=good)


class Options(TypedDict, total=False):
    source: RuleSource
    about_truth: bool
    yields_to: Sequence["Rule"]
    tables: Sequence[Table]
    needs: Sequence[Index]
    uses_models: bool
    without_models: str
    reads_logs: bool
    not_for: Sequence[RowKind]
    across_tables: bool
    mutual: bool
    unavailable: Callable[[Context], str | None]
    prepare: Callable[[Sequence[Row], Context], None]


def _no_flags(*_: object) -> Iterable[Flag]:
    return ()


@dataclass(frozen=True, kw_only=True)
class Rule(Description):
    source: RuleSource = "1.0"
    stage: Stage
    check_row: RowCheck | None = None
    check_store: StoreCheck | None = None
    # A factoid rule's check of an extracted item. The inbox runs it, and the audit does not.
    check_item: Callable[..., Iterable[Flag]] = _no_flags
    # The columns that it reads. A dismissal lasts until one of them changes.
    reads: Sequence[str] = ()
    # The indexes through which it sees other rows.
    needs: Sequence[Index] = ()
    # False for a judgement rule that asks no model, and so need not wait for one.
    uses_models: bool = True
    # What it leaves unchecked when the models are not loaded, if it still checks the rest.
    without_models: str = ""
    # It reads conversation logs, as every rule of the evidence stage does.
    reads_logs: bool = False
    # A finding is reported once, and shown on its related rows too.
    mutual: bool = False
    # One fault gives one finding: it is silent on a row that one of these finds fault with. They need no index.
    yields_to: Sequence["Rule"] = ()
    # Returns why it cannot run, or None.
    unavailable: Callable[[Context], str | None] | None = None
    # Called with each batch of rows before they are checked, so that a model can work in bulk.
    prepare: Callable[[Sequence[Row], Context], None] | None = None

    def applies_to(self, row: Row) -> bool:
        return row.table in self.tables and not (self.not_for and any(kind.includes(row) for kind in self.not_for))

    def finds(self, row: Row, context: Context) -> bool:
        """Whether the rule has a finding on this row. Only for a rule that needs no index."""
        if not (self.check_row and self.applies_to(row)) or self.id in context.settings.rules.disabled:
            return False
        return any(flag.certainty != "doubtful" for flag in self.check_row(row, context))


def row_rule(
    id: str, title: str, severity: Severity, stage: Stage, *, reads: Sequence[str], fix: str, **options: Unpack[Options]
) -> Callable[[RowCheck], Rule]:
    def build(check: RowCheck) -> Rule:
        def check_row(row: Row, context: Context) -> Iterable[Flag]:
            flags = list(check(row, context))
            if not flags or any(rule.finds(row, context) for rule in options.get("yields_to", ())):
                return ()
            if options.get("about_truth"):
                return [replace(flag, about_truth=flag.about_truth is not False) for flag in flags]
            return flags

        return Rule(
            id=id,
            title=title,
            severity=severity,
            stage=stage,
            fix=fix,
            reads=reads,
            check_row=check_row,
            reads_meaning=stage in (Stage.JUDGEMENT, Stage.DUPLICATES),
            **documentation(check),
            **options,
        )

    return build


def store_rule(
    id: str, title: str, severity: Severity, *, fix: str, **options: Unpack[Options]
) -> Callable[[StoreCheck], Rule]:
    """It runs again after every change, so it must read an index and never walk the rows."""

    def build(check: StoreCheck) -> Rule:
        stage = Stage.STORE_WIDE
        return Rule(
            id=id,
            title=title,
            severity=severity,
            stage=stage,
            fix=fix,
            check_store=check,
            **documentation(check),
            **options,
        )

    return build
