"""The file that `propose` reads: changes that name their rows as TABLE/KEY."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError

from store.base.errors import UdmError
from store.ledger.changes import Add, Change, Confirm, Delete, Dismiss, Distinct, Edit, Merge, Move, SetScope
from store.model.rows import Row
from store.model.scope import Scope, Visibility
from store.model.tables import Table

Find = Callable[[str], Row]
_OPS = "edit, merge, move, add, delete, confirm, dismiss, distinct and scope"


class _Written(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    reason: str | None = None


class _Edit(_Written):
    op: Literal["edit"]
    row: str
    set: Annotated[dict[str, Any], Field(min_length=1)]

    def change(self, find: Find) -> Change:
        return Edit(find(self.row).id, self.set, self.reason)


class _Merge(_Written):
    op: Literal["merge"]
    keep: str
    absorb: list[str]
    set: dict[str, Any] = {}

    def change(self, find: Find) -> Change:
        return Merge(find(self.keep).id, tuple(find(each).id for each in self.absorb), self.set, self.reason)


class _Move(_Written):
    op: Literal["move"]
    row: str
    to: str
    set: dict[str, Any] = {}

    def change(self, find: Find) -> Change:
        return Move(find(self.row).id, Table.parse(self.to), self.set, self.reason)


class _Add(_Written):
    op: Literal["add"]
    table: str
    set: dict[str, Any]

    def change(self, find: Find) -> Change:
        return Add(Table.parse(self.table), self.set, self.reason)


class _OnRow(_Written):
    op: Literal["delete", "confirm"]
    row: str

    def change(self, find: Find) -> Change:
        return (
            Delete(find(self.row).id, self.reason) if self.op == "delete" else Confirm(find(self.row).id, self.reason)
        )


class _Dismiss(_Written):
    op: Literal["dismiss"]
    row: str | None = None
    rule: str

    def change(self, find: Find) -> Change:
        return Dismiss(None if self.row is None else find(self.row).id, self.rule, self.reason or "")


class _Distinct(_Written):
    op: Literal["distinct"]
    rows: list[str]

    def change(self, find: Find) -> Change:
        return Distinct(tuple(find(each).id for each in self.rows), self.reason)


class _Scope(_Written):
    op: Literal["scope"]
    row: str
    visibility: Visibility | None = None
    tenant: str | None = None
    user: str | None = None

    def change(self, find: Find) -> Change:
        return SetScope(find(self.row).id, Scope(self.visibility, self.tenant, self.user), self.reason)


_AnyChange = _Edit | _Merge | _Move | _Add | _OnRow | _Dismiss | _Distinct | _Scope
_READER: TypeAdapter[_AnyChange] = TypeAdapter(Annotated[_AnyChange, Field(discriminator="op")])


def read_changes(written: Any, path: Path, find: Find, checked: Callable[[Change], Change]) -> list[Change]:
    """All of the file's changes, each passed through `checked`, or an error that names the first bad one."""
    if not isinstance(written, list):
        raise UdmError(f'{path} must hold a JSON array of changes, such as [{{"op": "delete", "row": "profile/a"}}].')
    changes = []
    for number, item in enumerate(written, 1):
        try:
            changes.append(checked(_READER.validate_python(item).change(find)))
        except ValidationError as error:
            raise UdmError(f"{path}, change {number}: {_problem(error)}.") from error
        except UdmError as error:
            raise UdmError(f"{path}, change {number}: {error}") from error
    return changes


def _problem(error: ValidationError) -> str:
    detail = error.errors()[0]
    name = ".".join(map(str, detail["loc"][1:]))
    if not name:
        return f'it must be an object whose "op" is one of {_OPS}'
    known = {
        "missing": "is missing",
        "extra_forbidden": f"is not a field of {detail['loc'][0]}",
        "too_short": "is empty",
    }
    return f'"{name}" {known.get(detail["type"], detail["msg"].replace("Input should", "must"))}'
