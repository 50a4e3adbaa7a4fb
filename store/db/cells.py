"""Between a row's values and SQLite cells, losing nothing in either direction."""

from functools import partial
from typing import Any

from pydantic_core import from_json

from store.base.errors import UdmError
from store.base.jsontext import dump, is_encodable
from store.base.limits import parse_json
from store.base.pgarray import parse_array
from store.model.tables import LIST_COLUMNS

Cell = str | int | float | bytes | None

# SQLite's text need not be UTF-8. These two lose no byte of it, and every connection reads with the first.
text_of = partial(bytes.decode, errors="surrogateescape")
bytes_of = partial(str.encode, errors="surrogateescape")


def decode(column: str, cell: Cell, *, holds_json: bool = False) -> Any:
    """The value in a cell. Broken JSON comes back as the text that it is."""
    if isinstance(cell, bytes):
        cell = text_of(cell)
    if not isinstance(cell, str) or not (holds_json or column in LIST_COLUMNS):
        return cell
    if column == "tags" and not holds_json and cell[:1] != "[" and (elements := parse_array(cell)) is not None:
        return elements
    try:
        return from_json(cell, allow_inf_nan=False)
    except (ValueError, TypeError):
        return _decode_leniently(cell)


def _decode_leniently(cell: str) -> Any:
    """The standard parser is slower, and also takes NaN and half a surrogate pair."""
    try:
        return parse_json(cell, "a cell")
    except UdmError:
        return cell


def encode(column: str, value: Any) -> tuple[Cell, bool]:
    """The cell for a value, and whether a reader has to be told that it holds JSON."""
    if value is None:
        return None, False
    if isinstance(value, str) and is_encodable(value) and decode(column, value) == value:
        return value, False
    # An empty object among the tags would otherwise be read back as Postgres's empty array.
    return dump(value), column not in LIST_COLUMNS or isinstance(value, dict)


def cell_to_json(cell: Cell) -> Any:
    if isinstance(cell, str) and not is_encodable(cell):
        cell = bytes_of(cell)
    return {"hex": cell.hex()} if isinstance(cell, bytes) else cell


def cell_from_json(data: Any) -> Cell:
    return bytes.fromhex(data["hex"]) if isinstance(data, dict) else data
