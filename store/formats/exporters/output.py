"""What an exporter hands back: files to write, and what to say about them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from store.base.jsontext import dump


@dataclass(frozen=True)
class OutputFile:
    # Within the export's folder.
    name: str
    # Produced while the file is written, so that a large export is never held whole.
    chunks: Iterable[str]
    # Such as "116 rows".
    holds: str


@dataclass
class Output:
    files: list[OutputFile] = field(default_factory=list)
    counts: dict[str, int] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    # Approved changes that the files do not carry, each with the reason.
    left_out: list[str] = field(default_factory=list)


def json_array(items: Iterable[Any], indent: str = "") -> Iterator[str]:
    """An item a line: quick to write, and a changed row is a changed line."""
    opening = "["
    for item in items:
        yield f"{opening}\n{indent}  {dump(item)}"
        opening = ","
    yield "[]" if opening == "[" else f"\n{indent}]"


def json_object(members: dict[str, Any], indent: str = "") -> Iterator[str]:
    """A member a line. One that is an iterator is written as an array, as it is produced."""
    opening, inner = "{", f"{indent}  "
    for name, value in members.items():
        yield f"{opening}\n{inner}{dump(name)}: "
        if isinstance(value, dict) and value:
            yield from json_object(value, inner)
        else:
            yield from json_array(value, inner) if isinstance(value, Iterator) else [dump(value)]
        opening = ","
    yield f"\n{indent}}}"
    if not indent:
        yield "\n"
