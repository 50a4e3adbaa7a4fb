"""What a format needs in order to write back: it is given `Edits`, and puts the new texts there. It writes nothing."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from store.base.errors import UdmError
from store.formats.source import Source
from store.merge.merging import IncomingRow
from store.model.rows import Row


class RefusedError(UdmError):
    """The source has no way to hold this row as it is worded. The other changes go without it."""

    def __init__(self, row: Row, reason: str) -> None:
        super().__init__(reason)
        self.row_id = row.id


@dataclass
class Rewritten:
    """One file's text before and after. None means that there is no such file."""

    source: Source
    before: str | None
    after: str | None
    # The text as a person should see it in a diff.
    outline: Callable[[str], list[str]] = str.splitlines
    # For a database, whose memories the texts only list: it makes the changes there.
    send: Callable[[], None] | None = None


@dataclass
class Edits:
    # What the source holds now.
    memories: Sequence[IncomingRow]
    # By position in `memories`: what it should say, or None to remove it.
    changed: Mapping[int, Row | None]
    additions: Sequence[Row]
    # Takes purged text out of what is no memory, such as a heading or a name.
    scrub: Callable[[Any], Any]
    # Shared by all sources, and replaced in this order.
    files: dict[Path, Rewritten] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    # By the id of an addition, the position of the memory that it was split off.
    split_from: Mapping[int, int] = field(default_factory=dict)

    def __iter__(self) -> Iterator[tuple[IncomingRow, Row | None]]:
        return ((self.memories[position], row) for position, row in sorted(self.changed.items()))

    def file(self, source: Source) -> Rewritten:
        """The caller puts the new text in its `after`."""
        assert source.path is not None
        if source.path not in self.files:
            text = source.text if source.path.exists() else None
            self.files[source.path] = Rewritten(source, text, text)
        return self.files[source.path]


class Writer(NamedTuple):
    write: Callable[[Source, Edits], None]
    # Raises, with the reason, for a file that is not the program's own memory.
    check: Callable[[Source], None]
    # The program keeps a file for each memory, so their folder is one source.
    by_folder: bool = False
    # The file only says how to reach the memories.
    connects: bool = False
    # The file that the program locks while it changes this one.
    lock: Callable[[Path], Path] | None = None
    holds_tag: Callable[[str], bool] = lambda _: False
    # The other files in which the program keeps what this one says or once said.
    copies: Callable[[Path], Iterable[Path]] = lambda _: ()
    # A file from rows and additions alone, for a copy of one that is gone or not wholly in scope.
    rebuild: Callable[[Sequence[Row], Sequence[Row]], str] | None = None


def ending_of(text: str) -> str:
    """The line ending that new lines get: the commonest."""
    both = text.count("\r\n")
    counts = {"\n": text.count("\n") - both, "\r\n": both, "\r": text.count("\r") - both}
    return max(counts, key=counts.__getitem__)


def ended_like(text: str, original: str) -> str:
    """A file without a final line break stays so."""
    return text.removesuffix("\n").removesuffix("\r") if original[-1:] not in "\r\n" else text
