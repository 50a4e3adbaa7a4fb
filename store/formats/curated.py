"""A copy of each imported file with the approved changes made in it, for the formats that we can write.

The copy starts from the file as it is now, so what the assistant has written since the import is kept.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from store.base.errors import CancelledError, UdmError
from store.base.progress import Progress
from store.base.wording import counted
from store.db.store import Store
from store.formats.assistants.memories import memory_row, memory_text, words_of
from store.formats.batch import Format, Output, OutputFile
from store.formats.known import BY_NAME
from store.formats.matching import Known, Pairs, known_memories
from store.formats.source import ImportOptions, Source
from store.ledger.tombstones import Tombstones
from store.merge.intake import IncomingRow
from store.merge.unpushed import Unpushed
from store.model.documents import Document, documents_in
from store.model.lens import Lens
from store.model.rows import Row
from store.model.tables import Table

FOLDER = "curated"


@dataclass
class FileEdits:
    """What a format's `rewrite` is given. A row is found by its words and its context, wherever it stands now."""

    known: Sequence[Known]
    additions: Sequence[Row]
    tombstones: Tombstones
    # The edited rows whose old text the file no longer holds.
    unplaced: Sequence[Known] = ()

    def texts_for(self, memories: Sequence[IncomingRow]) -> list[str | None]:
        pairs = Pairs(self.known, memories)
        pairs.by_words()
        pairs.by_purged_id()
        self.unplaced = [known for known in pairs.known if known.ours and known.is_changed]
        texts: list[str | None] = []
        for position, memory in enumerate(memories):
            purged = self.tombstones.of_owner(memory.owner)
            text = purged.scrub(memory.values["title"])
            if match := pairs.matches.get(position):
                now = memory_text(ours) if (ours := match[0].ours) else None
                texts.append(text if now is not None and words_of(now) == words_of(text) else now)
            else:
                alone = memory_row(memory.values["title"], memory.origin).values
                texts.append(None if purged and purged.admit(Table.PROFILE, alone) is None else text)
        return texts

    def scrub(self, text: str) -> str:
        return str(self.tombstones.scrub(text))


def curated_copies(store: Store, lens: Lens, changes: Sequence[Unpushed], output: Output, progress: Progress) -> None:
    """Adds the copies to `output`."""
    documents = documents_in(store.memory.meta)
    latest = {document.path: name for name, document in documents.items() if document.path}
    files: dict[str, list[Known]] = defaultdict(list, {} if lens.restricted else {name: [] for name in latest.values()})
    rows = progress.track(store.memory.rows.values(), "Writing curated copies")
    for known in known_memories((row for row in rows if lens.sees(row.scope)), changes):
        name = known.base.origin.source or "memory"
        document = documents.setdefault(name, Document(known.base.origin.format, None, None))
        files[latest.get(document.path or "", name)].append(known)
    additions = [change.row for change in changes if change.base is None]
    tombstones, taken = Tombstones.of(store), set[str]()
    # Additions go into the first: a main file rather than a day's notes.
    for name in sorted(
        files,
        key=lambda name: (
            name.count("/"),
            not name.lower().endswith(("memory.md", "user.md")) and name.endswith(".md"),
            name,
        ),
    ):
        format = BY_NAME.get(documents[name].format)
        if format is None or format.rebuild is None:
            continue
        edits = FileEdits(files[name], additions, tombstones)
        text = None if lens.restricted else _rewritten(format, name, documents[name], edits, progress)
        if text is None:
            text = format.rebuild([known.ours for known in edits.known if known.ours], additions)
            why = "a scope applies" if lens.restricted else "the file can no longer be read"
            output.notes.append(f"{name} is rebuilt from its rows alone, since {why}.")
        elif edits.unplaced:
            output.notes.append(f"{name} no longer holds the old text of {counted(len(edits.unplaced), 'edit')}.")
        holds = counted(sum(known.is_changed for known in edits.known) + len(additions), "change")
        output.files.append(OutputFile(_free_name(name, taken), [text], f"a curated copy with {holds}"))
        additions = []


def _rewritten(format: Format, name: str, document: Document, edits: FileEdits, progress: Progress) -> str | None:
    if format.rewrite is None or document.path is None:
        return None
    path = Path(document.path)
    source = Source.on_disk(path, name, options=ImportOptions(encoding=document.encoding), progress=progress)
    # Any text passes for Markdown, and the store may come from someone else.
    if format.known_by == "file" and not Source.on_disk(path).is_markdown:
        return None
    try:
        return format.rewrite(source, edits) if path.is_file() else None
    except CancelledError:
        raise
    except (UdmError, OSError):
        return None


def _free_name(name: str, taken: set[str]) -> str:
    """The name came from a file, so it must not lead out of the export's folder."""
    parts = [part for part in PurePosixPath(name.replace("\0", "")).parts if part.strip("./")]
    free = "/".join([FOLDER, *(parts or ["memory"])])
    while free in taken:
        free += "~"
    taken.add(free)
    return free
