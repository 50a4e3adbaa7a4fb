"""A profile field update against the store as it is now."""

import re
from typing import Any

from rules.inbox.reviewed import FieldUpdate
from rules.workspace import Workspace
from store.base.jsontext import as_text, digest, dump
from store.base.wording import excerpt
from store.formats.extraction.items import Item, same_value
from store.formats.extraction.rows import field_name, item_of, snake_case
from store.model.rows import Row
from store.model.tables import Table


def _own_key(item: Item) -> str:
    """For a store of several people, where someone else's row already has the field's name."""
    owner = item.word("ownerId")
    return f"{item.field}_{snake_case(owner)[:40] or digest(owner)[:8]}"


def field_key(workspace: Workspace, item: Item) -> str:
    taken = workspace.store.memory.with_key(item.field, Table.PROFILE)
    return _own_key(item) if taken else item.field


def resolve(workspace: Workspace, item: Item) -> FieldUpdate:
    """The row is found under the field's name, also where a person has since put that in snake case."""
    owner, memory = item.word("ownerId"), workspace.store.memory
    keys = (_own_key(item), item.field, snake_case(item.field))
    rows = (row for key in keys if key for row in memory.with_key(key, Table.PROFILE) if workspace.sees(row))
    row = next((row for row in rows if not owner or row.scope.user in (None, owner)), None)
    old = item.values.get("currentValue") if row is None else stored_value(row)
    return FieldUpdate(item.field, old, item.values.get("newValue"), row)


def _has_typed_value(row: Row) -> bool:
    item = item_of(row)
    return item is not None and "newValue" in item.values


def stored_value(row: Row) -> Any:
    """A row that came some other way has no typed value, so its words stand for one."""
    return row.origin.record["newValue"] if _has_typed_value(row) else row.prose


def current_profile(workspace: Workspace, owner: str | None) -> dict[str, Any]:
    """The typed value of each of this person's fields that is in scope."""
    rows = (row for row in workspace.rows() if _has_typed_value(row) and row.scope.user in (None, owner))
    return {name: stored_value(row) for row in rows if (name := field_name(row))}


def staleness(item: Item, update: FieldUpdate) -> str | None:
    """Where the store has no such field, nothing says that `currentValue` is untrue."""
    row, assumed = update.row, item.values.get("currentValue")
    if row is None or same_value(assumed, update.old):
        return None
    if not _has_typed_value(row) and assumed not in (None, ""):
        parts = assumed if isinstance(assumed, list) else [assumed]
        if all(re.search(rf"(?i)(?<!\w){re.escape(as_text(part))}(?!\w)", row.prose) for part in parts):
            return None
    return f"it assumes that {update.field} is {_shown(assumed)}, but {row.name} now has {_shown(update.old)}"


def _shown(value: Any) -> str:
    return "not set" if value is None else excerpt(value if isinstance(value, str) else dump(value))
