"""The file that `propose` reads: changes that name their rows as TABLE/KEY."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, ConfigDict, Field, ValidationError, create_model

from store.base.errors import UdmError
from store.base.wording import listed
from store.ledger.changes import Change, change_from_json
from store.model.rows import Row
from store.model.scope import Visibility
from store.model.tables import Table

Find = Callable[[str], Row]
_Row = Annotated[str, AfterValidator(lambda address, info: info.context(address).id)]
_Table = Annotated[str, AfterValidator(Table.parse)]
_Values = dict[str, Any]
# The fields of each op besides `reason`: a type, or a type with its default.
_FIELDS: dict[str, dict[str, Any]] = {
    "edit": {"row": _Row, "set": Annotated[_Values, Field(min_length=1)]},
    "merge": {"keep": _Row, "absorb": list[_Row], "set": (_Values, {})},
    "move": {"row": _Row, "to": _Table, "set": (_Values, {})},
    "split": {"row": _Row, "into": list[_Values]},
    "add": {"table": _Table, "set": _Values},
    "delete": {"row": _Row},
    "confirm": {"row": _Row},
    "dismiss": {"row": (_Row | None, None), "rule": str},
    "ask": {"row": _Row, "rule": str, "question": (str | None, None)},
    "wave_away": {"statement": Annotated[str, Field(pattern="^[0-9a-f]{24}$")]},
    "distinct": {"rows": list[_Row]},
    "scope": {
        "row": _Row,
        "visibility": (Visibility | None, None),
        "tenant": (str | None, None),
        "user": (str | None, None),
    },
}
_STRICT = ConfigDict(extra="forbid", strict=True)
_FORMS = {
    op: create_model(op, __config__=_STRICT, op=(str, ...), reason=(str | None, None), **fields)
    for op, fields in _FIELDS.items()
}


def read_changes(written: Any, path: Path, find: Find, checked: Callable[[Change], Change]) -> list[Change]:
    """All of the file's changes, each passed through `checked`, or an error that names the first bad one."""
    if not isinstance(written, list):
        raise UdmError(f'{path} must hold a JSON array of changes, such as [{{"op": "delete", "row": "profile/a"}}].')
    changes = []
    for number, item in enumerate(written, 1):
        try:
            changes.append(checked(_change(item, find)))
        except UdmError as error:
            raise UdmError(f"{path}, change {number}: {error}") from error
    return changes


def _change(item: Any, find: Find) -> Change:
    op = item.get("op") if isinstance(item, dict) else None
    if not isinstance(op, str) or op not in _FORMS:
        raise UdmError(f'it must be an object whose "op" is one of {listed(_FORMS, len(_FORMS))}.')
    try:
        fields = dict(_FORMS[op].model_validate(item, context=find))
    except ValidationError as error:
        detail = error.errors()[0]
        known = {"missing": "is missing", "extra_forbidden": f"is not a field of {op}", "too_short": "is empty"}
        problem = known.get(detail["type"], detail["msg"].replace("Input should", "must"))
        raise UdmError(f'"{".".join(map(str, detail["loc"]))}" {problem}.') from error
    if op == "scope":
        fields["scope"] = {part: fields.pop(part) for part in ("visibility", "tenant", "user")}
    elif op in ("dismiss", "ask"):
        fields["reason"] = fields.pop("question", None) or fields["reason"] or ""
    return change_from_json(fields)
