"""An open store with its settings, its audit and its lens: what every command and screen works on."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import chain, count
from types import TracebackType
from typing import TYPE_CHECKING, Self

from rules.base.context import Context
from rules.base.settings import Settings
from rules.engine.findings import Findings
from store.base.errors import UdmError
from store.base.jsontext import as_text
from store.base.progress import Progress
from store.db.store import Store
from store.ledger.changes import Add, Ask, Change, Dismiss
from store.ledger.planning import Plan, make_plan
from store.model.rows import Row
from store.model.scope import Scope
from store.secrets import mask

if TYPE_CHECKING:
    from rules.engine.audit import Audit

_OUTLIVE_A_RESTART = ("cache", "audit_cache", "models")


class Workspace:
    def __init__(self, store: Store, settings: Settings, notify: Callable[[str], None] = lambda _: None) -> None:
        self.store = store
        self.settings = settings
        self.lens = settings.lens
        self.context = Context(store, settings, notify)
        self._audit: Audit | None = None
        self._lock = threading.RLock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        self.close()

    def close(self) -> None:
        self.context.close()
        self.store.close()

    @property
    def findings(self) -> Findings:
        """As far as the audit has come, in this process or another."""
        return Findings(self.context)

    @property
    def audit(self) -> "Audit":
        """It loads every rule, so the app leaves it to its `Worker`."""
        with self._lock:
            if self._audit is None:
                from rules.engine.audit import Audit

                self._audit = Audit(self.context)
            return self._audit

    def restart(self) -> None:
        """Forget the logs and all else that was read once. The models stay loaded."""
        with self._lock:
            old, self._audit = self.context, None
            self.context = Context(self.store, self.settings, old.notify)
            vars(self.context).update({name: vars(old)[name] for name in _OUTLIVE_A_RESTART if name in vars(old)})

    def sees(self, row: Row) -> bool:
        return not self.lens.restricted or self.lens.sees(row.scope)

    def sees_all(self, row_ids: Sequence[int]) -> bool:
        """Under a scope, what names no row or a row that is gone is withheld too."""
        stored = self.store.memory.rows
        return not self.lens.restricted or (
            bool(row_ids) and all(each in stored and self.sees(stored[each]) for each in row_ids)
        )

    def rows(self) -> list[Row]:
        """The rows in scope, in the order in which they came. It reads them all, so only the `Worker` may ask."""
        return list(filter(self.sees, self.store.memory.stream()))

    def withheld(self) -> int:
        """How many rows are out of scope."""
        return sum(not self.sees(row) for row in self.store.memory.stream()) if self.lens.restricted else 0

    def find(self, address: str) -> Row:
        """The row that TABLE/KEY or TABLE/@ID names. One that is out of scope does not exist."""
        return self.store.memory.find(address, self.sees)

    def plan(self, changes: Sequence[Change], *, skip_problems: bool = False) -> Plan:
        """What the changes would do. Give it to `store.ledger.approval.approve` once a person has seen it."""
        return make_plan(self.store.memory, [self._completed(each) for each in changes], skip_problems=skip_problems)

    def _key_for(self, change: Add) -> str | None:
        """Made from the title, and free in its table."""
        # It loads the word lists, which the app's first screen must not wait for.
        from rules.text.keys import make_key

        if not (title := mask(as_text(change.set.get(change.table.title_column))).strip()):
            return None
        names = [make_key(title) or change.table.value, make_key(title, 8)]
        keys = chain(filter(None, names), (f"{names[0]}_{number}" for number in count(2)))
        return next(key for key in keys if not self.store.memory.with_key(key, change.table))

    def _completed(self, change: Change) -> Change:
        if isinstance(change, Add) and change.set.get("key") is None and (key := self._key_for(change)):
            change = replace(change, set={**change.set, "key": key})
        if isinstance(change, Add) and change.scope is None:
            stated = Scope.from_record(change.set, change.origin.owner if change.origin else None)
            return change if self.lens.sees(stated) else replace(change, scope=self.lens.scope)
        if not isinstance(change, Dismiss) or change.reads:
            return change
        rule = self.audit.rules.get(change.rule)
        if rule is None:
            raise UdmError(f"There is no rule {change.rule}. To list the rules, run: udm-tui rules")
        if (change.row is None) != (rule.check_store is not None):
            needs = "is store-wide, so its dismissal names no row" if rule.check_store else "is dismissed for one row"
            raise UdmError(f"Rule {rule.id} {needs}.")
        if change.row is None and self.lens.restricted:
            raise UdmError(f"Rule {rule.id} reads the whole store. Run without a scope to dismiss it.")
        row = None if change.row is None else self.store.memory.rows.get(change.row)
        if isinstance(change, Ask) and row:
            return self.audit.asked(change, row)
        return replace(change, reads=self.audit.what_was_read(rule.id, row))


def plan(workspace: Workspace, changes: Sequence[Change], progress: Progress, *, skip_problems: bool = False) -> Plan:
    """For `Worker.ask`, since a dismissal needs the rules."""
    return workspace.plan(changes, skip_problems=skip_problems)
