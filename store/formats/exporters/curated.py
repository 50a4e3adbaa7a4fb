"""A copy of each imported MCP or Markdown file with the approved changes made in it.

The copy starts from the file as it is now, so what the assistant has written since the import is kept.
"""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

from store.base.errors import CancelledError, UdmError
from store.base.progress import Progress
from store.base.wording import counted
from store.db.store import Store
from store.formats.exporters import curated_markdown, curated_mcp
from store.formats.exporters.outcomes import Outcomes
from store.formats.exporters.output import Output, OutputFile
from store.formats.importers import markdown, mcp
from store.formats.importers.documents import Document, documents_of
from store.formats.importers.echoes import WITHOUT_IDS
from store.formats.importers.source import Source
from store.ledger.tombstones import Tombstones
from store.merge.unpushed import Unpushed
from store.model.lens import Lens
from store.model.rows import Row

FOLDER = "curated"
_WRITERS = {mcp.FORMAT: curated_mcp, markdown.FORMAT: curated_markdown}
_Name = tuple[str, str]


def curated_copies(store: Store, lens: Lens, changes: Sequence[Unpushed], output: Output, progress: Progress) -> None:
    """Adds the copies to `output`."""
    documents = {} if lens.restricted else documents_of(store.memory)
    rows: dict[_Name, list[Row]] = {(each.format, name): [] for name, each in documents.items()}
    for row in progress.track(store.memory.all_rows(), "Writing curated copies"):
        if row.origin.format in WITHOUT_IDS and lens.sees(row.scope):
            rows.setdefault(_document_of(row), []).append(row)
    changed: dict[_Name, list[Unpushed]] = defaultdict(list)
    for change in changes:
        if change.base and change.base.origin.format in WITHOUT_IDS and change.base.values:
            changed[_document_of(change.base)].append(change)
            rows.setdefault(_document_of(change.base), [])
    names = sorted((name for name in rows if name[0] in _WRITERS), key=_rank)
    tombstones, taken = Tombstones.of(store), set[str]()
    for name in names:
        additions = [change.row for change in changes if change.base is None] if name == names[0] else []
        outcomes = Outcomes(rows[name], changed[name], tombstones)
        text = _from_file(name, documents.get(name[1]), outcomes, additions, progress)
        if text is None:
            text = _WRITERS[name[0]].rebuilt(rows[name], additions)
            why = "a scope applies" if lens.restricted else "the file can no longer be read"
            output.notes.append(f"{name[1]} is rebuilt from its rows alone, since {why}.")
        elif outcomes.unused:
            output.notes.append(f"{name[1]} no longer holds the old text of {counted(outcomes.unused, 'edit')}.")
        holds = counted(len(changed[name]) + len(additions), "change")
        output.files.append(OutputFile(_free_name(name[1], taken), [text], f"a curated copy with {holds}"))


def _document_of(row: Row) -> _Name:
    return row.origin.format, row.origin.source or "memory"


def _rank(name: _Name) -> tuple[object, ...]:
    """Additions go into the first: a main file rather than a day's notes."""
    return name[0] == markdown.FORMAT and name[1].lower() not in markdown.MAIN_FILES, name[1]


def _free_name(name: str, taken: set[str]) -> str:
    """The name came from a file, so it must not lead out of the export's folder."""
    parts = [part for part in PurePosixPath(name.replace("\0", "")).parts if part.strip("./")]
    free = "/".join([FOLDER, *(parts or ["memory"])])
    while free in taken:
        free += "~"
    taken.add(free)
    return free


def _from_file(
    name: _Name, document: Document | None, outcomes: Outcomes, additions: Sequence[Row], progress: Progress
) -> str | None:
    if document is None or document.format != name[0]:
        return None
    path = Path(document.path)
    # Any text passes for Markdown, and the store may come from someone else.
    if document.format == markdown.FORMAT and path.suffix.lower() not in markdown.SUFFIXES:
        return None
    try:
        source = Source.on_disk(path, name[1], document.encoding)
        text: str | None = _WRITERS[name[0]].edited(source, outcomes, additions, progress) if path.is_file() else None
    except CancelledError:
        raise
    except (UdmError, OSError):
        return None
    return text
