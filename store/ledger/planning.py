"""Working out exactly what a list of changes would do, without writing anything."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from store.base.errors import InvalidValueError, UdmError
from store.db.memory import Memory
from store.ledger.changes import (
    Add,
    Ask,
    Change,
    Confirm,
    Delete,
    Dismiss,
    Distinct,
    Edit,
    Merge,
    Move,
    SetScope,
    Split,
    WaveAway,
    rows_of,
)
from store.ledger.reshaping import (
    ClashError,
    Loss,
    blank_values,
    combine,
    losses,
    merged_scope,
    merged_values,
    moved_values,
    part_of,
    reach,
    split_losses,
)
from store.ledger.validation import validate
from store.model.decisions import Decision, DecisionChange
from store.model.lens import Lens
from store.model.provenance import ADDED_HERE, Origin
from store.model.references import repointed, row_mentions
from store.model.rows import Row, RowChange, Values, default_label
from store.model.tables import PROSE_COLUMNS, Table


@dataclass
class PlanStep:
    """What one change does, given the steps before it. The first of `rows` is the row that it is about."""

    change: Change
    rows: list[RowChange] = field(default_factory=list)
    decisions: list[DecisionChange] = field(default_factory=list)
    # The fields that approval will mark HUMAN-LABELED, by row id.
    labelled: dict[int, list[str]] = field(default_factory=dict)
    # Why the change cannot be made; it then does nothing.
    problem: str | None = None

    def losses(self, lens: Lens | None = None) -> list[Loss]:
        """What a merge, a move or a split does not keep of its rows."""
        if isinstance(self.change, Split) and self.rows and (whole := self.rows[0].before):
            return split_losses(whole, [each.row for each in self.rows[: len(self.change.into)]], lens)
        if not (isinstance(self.change, Merge | Move) and self.rows):
            return []
        named = rows_of(self.change)
        sources = {each.before.id: each.before for each in self.rows[::-1] if each.before and each.before.id in named}
        return losses([sources[each] for each in dict.fromkeys(named)], self.rows[0].row.values, lens)

    @property
    def scope_note(self) -> str | None:
        """The scope that a new row gets, or that a merge of unlike scopes leaves."""
        if not self.rows:
            return None
        row = self.rows[0].row
        if isinstance(self.change, Add) and self.change.scope:
            return f"{row.name} is added in the scope {row.scope}."
        named = rows_of(self.change) if isinstance(self.change, Merge) else ()
        scopes = [each.before.scope for each in self.rows if each.before and each.before.id in named]
        if len({(reach(each), each.tenant, each.user) for each in scopes}) > 1:
            narrower = replace(row.scope, visibility=row.scope.visibility or "private")
            return f"The rows differ in scope, so {row.name} takes the narrower: {narrower}."
        return None


@dataclass(frozen=True)
class Plan:
    steps: list[PlanStep]

    @property
    def changes(self) -> list[Change]:
        return [step.change for step in self.steps]

    @property
    def rows(self) -> list[RowChange]:
        """The net change to each row."""
        net: dict[int, RowChange] = {}
        for change in (change for step in self.steps for change in step.rows):
            first = net.get(change.row.id, change)
            net[change.row.id] = RowChange(first.before, change.after, change.reason or first.reason)
        return list(net.values())

    @property
    def decisions(self) -> list[DecisionChange]:
        return list({each.decision.subject: each for step in self.steps for each in step.decisions}.values())

    @property
    def is_empty(self) -> bool:
        return not any(step.rows or step.decisions for step in self.steps)


def make_plan(memory: Memory, changes: Sequence[Change], *, skip_problems: bool = False) -> Plan:
    """Raises for the first change that cannot be made; with `skip_problems`, its step says why instead."""
    planner = _Planner(memory)
    steps = []
    for change in changes:
        try:
            steps.append(planner.take(change))
        except UdmError as error:
            if not skip_problems:
                raise
            steps.append(PlanStep(change, problem=str(error)))
    return Plan(steps)


class _Planner:
    def __init__(self, memory: Memory) -> None:
        self._memory = memory
        self._changed: dict[int, Row | None] = {}
        self._changed_keys: dict[str, set[int]] = defaultdict(set)
        self._next_id = memory.highest_id + 1
        # By key, the changed rows that mention it.
        self._new_mentions: dict[str, set[int]] = defaultdict(set)

    def take(self, change: Change) -> PlanStep:
        step = PlanStep(change)
        match change:
            case Edit():
                self._edit(step, change)
            case Add():
                self._add(step, change)
            case Delete():
                self._put(step, self._row(change.row), None)
            case Move():
                self._move(step, change)
            case Merge():
                self._merge(step, change)
            case Split():
                self._split(step, change)
            case Confirm():
                row = self._row(change.row)
                self._put(step, row, row)
                filled = (name for name, value in row.values.items() if value is not None)
                step.labelled[row.id] = list(change.fields or filled)
            case SetScope():
                row = self._row(change.row)
                self._put(step, row, replace(row, assigned_scope=change.scope))
            case Dismiss() | WaveAway() | Distinct():
                decision = self._decision(change)
                step.decisions.append(DecisionChange(self._memory.decisions.get(decision.subject), decision))
        return step

    def _edit(self, step: PlanStep, change: Edit) -> None:
        row = self._row(change.row)
        entered = self._entered(row, row.values, change.set)
        origin = change.origin or row.origin
        if entered or origin != row.origin:
            self._check(row.id, row.table, entered, row.values)
            self._put(step, row, replace(row, values={**row.values, **entered}, origin=origin))
            self._follow_references(step, [row], row.id)

    def _add(self, step: PlanStep, change: Add) -> None:
        table = change.table
        self._check(None, table, dict.fromkeys(("key", *table.required)) | change.set, {})
        origin = change.origin or Origin(default_label(table), source=ADDED_HERE)
        self._put(step, None, Row(self._next_id, table, blank_values(table) | change.set, origin, {}, change.scope))
        step.labelled[self._next_id] = [name for name, value in change.set.items() if value is not None]
        self._next_id += 1

    def _move(self, step: PlanStep, change: Move) -> None:
        row = self._row(change.row)
        if change.to is row.table:
            raise UdmError(f"{row.name} is already in {change.to}.")
        values = moved_values(row, change.to)
        needed = {column: values.get(column) for column in ("key", *change.to.required)}
        self._check(row.id, change.to, needed | change.set, values)
        self._put(step, row, replace(row, table=change.to, values=values | change.set))
        self._follow_references(step, [row], row.id)

    def _merge(self, step: PlanStep, change: Merge) -> None:
        keep, absorbed = self._row(change.keep), [self._row(row_id) for row_id in dict.fromkeys(change.absorb)]
        if not absorbed or change.keep in change.absorb:
            raise UdmError("A merge needs one row to keep and at least one other row to absorb.")
        scope, default = merged_scope([keep, *absorbed]), merged_values(keep, absorbed)
        offered = (default, keep.values)
        entered = {name: new for name, new in change.set.items() if all(new != old.get(name) for old in offered)}
        self._check(keep.id, keep.table, entered, default, freed=change.absorb)
        merged = replace(keep, values=merged_values(keep, absorbed, change.set))
        if merged.scope != scope:
            # A visibility column follows, since it is all that the row's source will know of the scope.
            stated = {"visibility": scope.visibility or "private"} if reach(merged.scope) > reach(scope) else {}
            values = {name: stated.get(name, value) for name, value in merged.values.items()}
            merged = replace(merged, values=values, assigned_scope=scope)
        self._put(step, keep, merged)
        for row in absorbed:
            self._put(step, row, None)
        self._follow_references(step, [keep, *absorbed], keep.id)

    def _split(self, step: PlanStep, change: Split) -> None:
        row = self._row(change.row)
        if len(change.into) < 2:
            raise UdmError("A split needs at least two parts.")
        keys: list[Any] = []
        for number, part in enumerate(change.into):
            entered = {"key": None if number else row.key, row.table.title_column: None, **part}
            try:
                self._check(row.id, row.table, entered, row.values)
                if entered["key"] in keys:
                    raise InvalidValueError({"key": "is also another part's"})
            except InvalidValueError as error:
                raise InvalidValueError({f"part {number + 1}": str(error)}) from error
            keys.append(entered["key"])
        emptied = {name: None for name in PROSE_COLUMNS if name in row.table.columns and row.values.get(name)}
        self._put(step, row, replace(row, values={**row.values, **emptied, **change.into[0]}))
        for part in change.into[1:]:
            self._put(step, None, part_of(row, self._next_id, part))
            step.labelled[self._next_id] = [name for name, value in part.items() if value is not None]
            self._next_id += 1
        self._follow_references(step, [row], row.id)

    def _decision(self, change: Dismiss | WaveAway | Distinct) -> Decision:
        if isinstance(change, WaveAway):
            return Decision("wave_away", (), (change.statement,), reason=change.reason)
        if isinstance(change, Dismiss):
            about = () if change.row is None else (self._row(change.row).id,)
            if isinstance(change, Ask):
                return Decision("ask", about, (change.reads, str(change.heard)), change.rule, change.reason or None)
            if not change.reason.strip():
                raise InvalidValueError({"reason": "must not be empty"})
            return Decision("dismiss", about, (change.reads,), change.rule, change.reason)
        rows = [self._row(row_id) for row_id in sorted(set(change.rows))]
        if len(rows) < 2:
            raise UdmError("Name at least two rows that are not the same.")
        ids, digests = zip(*((row.id, row.content_digest) for row in rows), strict=True)
        return Decision("distinct", ids, digests, reason=change.reason)

    def _current(self, row_id: int) -> Row | None:
        return self._changed[row_id] if row_id in self._changed else self._memory.rows.get(row_id)

    def _row(self, row_id: int) -> Row:
        if row := self._current(row_id):
            return row
        if stored := self._memory.rows.get(row_id):
            raise UdmError(f"{stored.name} is removed by an earlier change in this approval.")
        raise UdmError(f"Row @{row_id} no longer exists.")

    def _holders(self, key: str) -> list[Row]:
        ids = {row.id for row in self._memory.with_key(key)} | self._changed_keys[key]
        return [row for row in map(self._current, ids) if row and row.key == key]

    def _entered(self, row: Row, current: Values, wanted: Values) -> dict[str, Any]:
        """Each change was written against the stored row, so it is combined with earlier steps on the same field."""
        stored = self._memory.rows[row.id].values
        entered = {}
        for name, value in wanted.items():
            try:
                combined = _combine_edits(name, stored.get(name), current.get(name), value)
            except ClashError:
                raise UdmError(f"An earlier change in this approval also sets {name} of {row.name}.") from None
            if combined != current.get(name) or (name not in current and name not in row.table.columns):
                entered[name] = combined
        return entered

    def _check(
        self, row_id: int | None, table: Table, entered: Values, current: Values, freed: Sequence[int] = ()
    ) -> None:
        validate(table, entered, current)
        holders = self._holders(entered["key"]) if "key" in entered else []
        if any(row.table is table and row.id != row_id and row.id not in freed for row in holders):
            raise InvalidValueError({"key": f"{table} already has a row {entered['key']}"})

    def _put(self, step: PlanStep, before: Row | None, after: Row | None) -> None:
        change = RowChange(before, after, step.change.reason)
        if before and after and (outdated := after.labels.keys() & change.fields):
            # Approval labels them anew. Until then an old label would read as overwritten from outside.
            after = replace(after, labels={name: each for name, each in after.labels.items() if name not in outdated})
            change = replace(change, after=after)
        step.rows.append(change)
        self._changed[change.row.id] = after
        if after:
            self._changed_keys[after.key].add(after.id)
            for _, mention in row_mentions(after):
                self._new_mentions[mention.key].add(after.id)
            step.labelled[after.id] = [name for name in change.fields if name in after.values]
            if before and before.table is not after.table:
                step.labelled[after.id] = [name for name in step.labelled[after.id] if after.values[name]]

    def _follow_references(self, step: PlanStep, old_rows: Sequence[Row], successor: int) -> None:
        new_key = self._row(successor).key
        new_keys = {row.key: new_key for row in old_rows if row.key.strip() and not self._holders(row.key)}
        if not new_keys or not new_key.strip():
            return
        for row in self._mentioning(new_keys):
            texts = {name: text for name in PROSE_COLUMNS if isinstance(text := row.values.get(name), str)}
            values = {**row.values, **{name: repointed(text, new_keys) for name, text in texts.items()}}
            if values != row.values:
                labelled = step.labelled.get(row.id, [])
                self._put(step, row, replace(row, values=values))
                step.labelled[row.id] += labelled

    def _mentioning(self, keys: Iterable[str]) -> list[Row]:
        ids = {row_id for key in keys for row_id in self._memory.mentioning(key) | self._new_mentions[key]}
        return [row for row in map(self._current, sorted(ids)) if row]


def _combine_edits(column: str, stored: Any, earlier: Any, wanted: Any) -> Any:
    """Two fixes to one evidence entry must not become two entries, as they would if combined as sets."""
    lists = (stored, earlier, wanted)
    if column == "evidence" and all(isinstance(each, list) and len(each) == len(stored) for each in lists):
        return [combine("entry", *entries) for entries in zip(*lists, strict=True)]
    return combine(column, stored, earlier, wanted)
