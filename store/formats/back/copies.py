"""The copies that a purge has to know of: our backups of an assistant's files, and what the assistant itself keeps."""

import json
import mmap
import os
import re
import shutil
import tempfile
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from store.base.errors import UdmError
from store.base.private_files import private_file, private_folder
from store.base.progress import Progress
from store.base.times import timestamp
from store.db.connection import sidecar
from store.db.store import Store
from store.formats.edits import Rewritten
from store.formats.known import BY_NAME
from store.formats.source import ImportOptions, Source
from store.ledger.folding import folded_words
from store.model.documents import documents_in


def backup_folder(store_path: Path) -> Path:
    """Beside the store, since an assistant would read a backup among its own files as more memory."""
    return sidecar(store_path, ".backups")


def back_up(store_path: Path, files: Mapping[Path, Rewritten], texts: Mapping[Path, str | None]) -> Path | None:
    """Keep `texts` in a new folder, each in its file's encoding."""
    if not (kept := {path: text for path, text in texts.items() if text is not None}):
        return None
    for partial in backup_folder(store_path).rglob(".*.partial"):
        partial.unlink(missing_ok=True)
    moment = timestamp()[:19].replace(":", "")
    folder = Path(tempfile.mkdtemp(prefix=f"{moment}-", dir=private_folder(backup_folder(store_path))))
    taken = set[str]()
    for path, text in kept.items():
        file = files[path]
        backup = folder / free_name("mem0-export.jsonl" if file.send else file.source.short_name, taken)
        private_folder(backup.parent)
        write_durably(backup, text.encode(errors="backslashreplace") if file.send else file.source.encoded(text))
    return folder


def write_durably(path: Path, content: bytes, at_last: Callable[[Path], None] = lambda _: None) -> None:
    """`at_last` is given the new file just before it takes the name."""
    with private_file(path) as scratch:
        with scratch.open("wb") as stream:
            stream.write(content)
            stream.flush()
            os.fsync(stream.fileno())
        at_last(scratch)


def free_name(name: str, taken: set[str]) -> str:
    """The name came from a file, so it must not lead out of a folder."""
    parts = [part for part in PurePosixPath(name.replace("\0", "")).parts if part.strip("./")]
    free = "/".join(parts or ["memory"])
    while free in taken:
        free += "~"
    taken.add(free)
    return free


def erase_backups(store: Store, texts: Collection[str] | None) -> list[Path]:
    """Delete the backed-up files that hold one of the texts, or all of them where the texts are no longer known."""
    root = backup_folder(store.path)
    files = sorted(path for path in root.rglob("*") if path.is_file())
    encodings = {document.encoding for document in documents_in(store.memory.meta).values()} | {None}
    deleted = [path for path in files if texts is None or holds(path, texts, encodings) is not False]
    for path in deleted:
        path.unlink()
    if deleted == files:
        shutil.rmtree(root, ignore_errors=True)
    return deleted


@dataclass
class Remaining:
    """Where a purged text still stands, outside the store."""

    # The files that rows were imported from.
    sources: list[Path] = field(default_factory=list)
    # Their assistants' databases, indexes and backups.
    others: list[Path] = field(default_factory=list)
    # The git repositories that such a file lies in, or the one that the row came from.
    repositories: list[Path] = field(default_factory=list)

    def lines(self) -> Iterator[str]:
        for heading, paths in (
            ("The text still stands in these imported files:", self.sources),
            ("The assistant keeps the text in these files too, which udm-tui never changes:", self.others),
            ("The history of this git repository may hold the text, and so may its clones:", self.repositories),
        ):
            yield from (heading, *(f"  {path}" for path in paths)) if paths else ()


def copies_outside(store: Store, texts: Collection[str], source: str | None, progress: Progress) -> Remaining:
    """`source` names the file that the row came from."""
    documents = {name: (Path(each.path), each) for name, each in documents_in(store.memory.meta).items() if each.path}
    holding, others = set[Path](), set[Path]()
    for path, document in progress.track(documents.values(), "Looking for copies"):
        writer = BY_NAME[document.format].writer if document.format in BY_NAME else None
        with suppress(UdmError, OSError):
            files = (path, *map(Path, document.earlier))
            holding.update(each for each in files if holds(each, texts, {document.encoding}))
            others.update(writer.copies(path) if writer else ())
    own = [documents[source][0]] if source in documents else []
    return Remaining(
        sorted(holding),
        [path for path in sorted(others - holding) if _bytes_hold(path, texts)],
        sorted({root for path in (*holding, *own) if (root := _repository(path))}),
    )


def holds(path: Path, texts: Collection[str], encodings: Collection[str | None] = (None,)) -> bool | None:
    """However it is wrapped or escaped. None for a file that cannot be read."""
    answers = []
    for encoding in encodings:
        source = Source.on_disk(path, options=ImportOptions(encoding=encoding))
        with suppress(UdmError):
            if not path.is_file():
                return None
            if source.is_sqlite:
                return _bytes_hold(path, texts)
            words = _spaced(re.sub(r"(?:\\u[0-9a-fA-F]{4})++", lambda match: json.loads(f'"{match[0]}"'), source.text))
            answers.append(any(_spaced(text) in words for text in texts))
    return any(answers) if answers else None


def _spaced(text: str) -> str:
    return f" {' '.join(filter(None, folded_words(text)))} "


def _bytes_hold(path: Path, texts: Collection[str]) -> bool:
    """A database can be large, and its unused pages count too."""
    with (
        suppress(OSError, ValueError),
        path.open("rb") as file,
        mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content,
    ):
        spellings = (each for text in texts for each in (text, json.dumps(text)[1:-1]))
        return any(content.find(each.encode(errors="replace")) >= 0 for each in spellings)
    return False


def _repository(path: Path) -> Path | None:
    return next((folder for folder in path.parents if (folder / ".git").exists()), None)
