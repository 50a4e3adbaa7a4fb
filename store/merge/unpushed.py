"""The approved changes that the source does not have yet: each row against its base."""

import json
from dataclasses import dataclass, replace
from typing import Any, Literal
from weakref import WeakKeyDictionary

from store.base.jsontext import is_encodable
from store.base.progress import QUIET, Progress
from store.db.store import Store
from store.merge.bases import GENERATION, Bases
from store.merge.merging import Version, differing, same
from store.model.lens import ALL_SCOPES, Lens
from store.model.rows import Row
from store.model.scope import Scope
from store.model.tables import LIST_COLUMNS

Kind = Literal["add", "edit", "rename", "move", "delete", "purge"]
# The log's reason for a row that a person kept in a clash. It approves the row as it stood.
KEPT_OURS = "kept ours in a clash"


@dataclass(frozen=True)
class Unpushed:
    """No `base` is an addition and no `ours` a deletion. `ours` leaves out what nobody approved."""

    base: Row | None
    ours: Row | None
    # The source still holds text that is erased from `base`. Of a row purged whole, `base` has no values.
    purged: bool = False
    # The scopes that the row had while text of `base` was edited out of it. That text has never had another.
    earlier_scopes: frozenset[Scope] = frozenset()

    @property
    def row(self) -> Row:
        row = self.ours or self.base
        assert row is not None
        return row

    @property
    def is_foreign(self) -> bool:
        return self.base is not None and self.base.origin.is_foreign

    @property
    def fields(self) -> list[str]:
        changed = differing(self.base.values if self.base else {}, self.ours.values if self.ours else {})
        return [column for column in self.row.table.columns if column in changed]

    @property
    def kind(self) -> Kind:
        if self.base is None:
            return "add"
        if self.purged and not self.fields:
            return "purge"
        if self.ours is None:
            return "delete"
        if self.ours.table is not self.base.table:
            return "move"
        return "edit" if self.ours.key == self.base.key else "rename"

    def is_seen(self, lens: Lens) -> bool:
        """A purge is in every scope: it shows nothing, and must not be left behind."""
        return self.kind == "purge" or all(map(lens.sees, (self.row.scope, *self.earlier_scopes)))


def unpushed_for_file(store: Store, lens: Lens, progress: Progress) -> tuple[list[Unpushed], list[str]]:
    """The changes in scope, and a line for each row in scope whose change would show text from outside it."""
    changes = [
        change for change in unpushed(store, progress=progress) if change.is_seen(lens) or lens.sees(change.row.scope)
    ]
    names = (
        change.ours.name if change.ours else f"{change.row.table}/@{change.row.id}"
        for change in changes
        if not change.is_seen(lens)
    )
    left_out = [f"{name}: its earlier text is outside the scope" for name in names]
    return [change for change in changes if change.is_seen(lens)], left_out


def unpushed(store: Store, lens: Lens = ALL_SCOPES, progress: Progress = QUIET) -> list[Unpushed]:
    """In the order in which the rows came; with `lens`, only those in its scope. It works on a read-only store."""
    with Bases.of(store) as bases:
        return [change for change in all_unpushed(bases, progress) if change.is_seen(lens)]


def all_unpushed(bases: Bases, progress: Progress) -> list[Unpushed]:
    candidates = progress.track(sorted(bases.decided()), "Finding unpushed changes")
    return [change for row_id in candidates if (change := change_of(bases, row_id))]


def change_of(bases: Bases, row_id: int) -> Unpushed | None:
    base, row = bases.base(row_id), bases.memory.rows.get(row_id)
    if base.version is None:
        if row is not None:
            return Unpushed(None, row)
        return Unpushed(bases.purged_row(row_id), None, purged=True) if base.purged else None
    before = base.version.as_row(row_id, row or bases.last_logged(row_id))
    if row is not None:
        change = Unpushed(before, _approved(bases, row, base.version), base.purged)
    elif row_id in bases.memory.vanished:
        # Another program deleted it from the store, which is nobody's decision.
        change = Unpushed(before, before, base.purged)
    else:
        change = Unpushed(before, None, base.purged)
    if change.purged or change.kind != "edit" or change.fields:
        return replace(change, earlier_scopes=bases.earlier_scopes(row_id, base.version))
    return None


def _approved(bases: Bases, row: Row, base: Version) -> Row:
    """The row, with the base's value in extra columns and wherever another program wrote into the store."""
    if row.table is not base.table:
        return row
    unapproved = {
        column: base.values.get(column)
        for column in differing(base.values, row.values)
        if column not in row.table.columns or not _was_decided(bases, row, column)
    }
    return replace(row, values={**row.values, **unapproved}) if unapproved else row


def _was_decided(bases: Bases, row: Row, column: str) -> bool:
    if row.is_human_labeled(column) or (column in LIST_COLUMNS and column in row.labels):
        return True
    # An undo brings back a value without a label, so the log has to vouch for it.
    for change in bases.history(row.id):
        if change.after and (column in change.fields or change.reason == KEPT_OURS):
            return same(column, change.after.values.get(column), row.values.get(column))
    return False


# For each open store: its mark and sync generation when last counted, and its unpushed changes then.
_counted: WeakKeyDictionary[Store, tuple[str, str | None, dict[int, Unpushed]]] = WeakKeyDictionary()


def unpushed_count(store: Store, lens: Lens = ALL_SCOPES) -> int:
    """It looks only at rows that someone decided on, and after the first call only at those that changed since."""
    with Bases.of(store) as bases:
        mark, generation, changes = _counted.get(store, ("", None, {}))
        changed, mark = store.changed_since(mark)
        if changed is None or generation != bases.memory.meta.get(GENERATION):
            changed, changes = bases.decided(), {}
        elif changed:
            changed &= bases.decided() | changes.keys()
        for row_id in changed:
            changes.pop(row_id, None)
            if change := change_of(bases, row_id):
                changes[row_id] = change
        _counted[store] = mark, bases.memory.meta.get(GENERATION), changes
        return sum(change.is_seen(lens) for change in changes.values()) if lens.restricted else len(changes)


def unwritable(column: str, value: Any) -> str | None:
    """Why no Postgres column of the usual type can hold the value as it is."""
    if column in LIST_COLUMNS and not isinstance(value, list | None):
        return "is not a list"
    if column == "tags" and not all(isinstance(tag, str | None) for tag in value or ()):
        return "holds something that is not text"
    text = json.dumps(value, ensure_ascii=False)
    if "\\u0000" in text.replace("\\\\", ""):
        return "holds a NUL character"
    return None if is_encodable(text) else "is not valid Unicode"
