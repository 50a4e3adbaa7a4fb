"""Running one rule on one row, and placing what it flags."""

from collections.abc import Sequence

from rules.base.context import Context
from rules.base.finding import Finding, Flag
from rules.base.rule import Rule
from store.base.errors import CancelledError
from store.base.jsontext import digest
from store.model.decisions import subject
from store.model.rows import Row


class Checker:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._lens = context.settings.lens
        # By rule, why it could not judge some row. A rule that broke down must never read as passed.
        self.failures: dict[str, str] = {}

    def flags(self, rule: Rule, row: Row | None) -> tuple[Flag, ...]:
        try:
            if row is None:
                return tuple(rule.check_store(self._context)) if rule.check_store else ()
            return tuple(rule.check_row(row, self._context)) if rule.check_row and rule.applies_to(row) else ()
        except CancelledError:
            raise
        except Exception as error:
            self.failures.setdefault(rule.id, f"it could not judge {row.name if row else 'the store'}: {error!r}")
            return ()

    def place(self, rule: Rule, row: Row | None, flags: Sequence[Flag]) -> tuple[Finding, ...]:
        """Flags as findings: with their dismissal, and without those that would reveal a row out of scope."""
        if not flags:
            return ()
        rows = self._context.rows
        dismissal = self._context.decisions.get(subject("dismiss", (row.id,) if row else (), rule.id))
        if dismissal and dismissal.digests != (self.what_was_read(rule, row, flags),):
            dismissal = None
        findings = []
        for flag in flags:
            related = tuple(rows[other] for other in flag.related if other in rows)
            if not self._lens.restricted or (row and all(self._lens.sees(each.scope) for each in (row, *related))):
                findings.append(Finding(rule.id, rule.severity, row, related, flag, flag.fix or rule.fix, dismissal))
        return tuple(findings)

    def check(self, rule: Rule, row: Row | None) -> tuple[Finding, ...]:
        return self.place(rule, row, self.flags(rule, row))

    def what_was_read(self, rule: Rule, row: Row | None, flags: Sequence[Flag]) -> str:
        """The digest on which a dismissal rests."""
        if row is None:
            return digest(sorted(flag.message for flag in flags))
        rows = self._context.rows
        others = {rows[other].content_digest for flag in flags for other in flag.related if other in rows}
        return digest([row.table, [row.values.get(column) for column in rule.reads], sorted(others)])
