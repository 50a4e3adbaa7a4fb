"""Reading and checking everything that the given paths hold. It needs no store, and writes nothing."""

import os
import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path, PurePosixPath

from store.base.errors import CancelledError, UdmError
from store.base.limits import LimitError
from store.base.progress import QUIET, Progress
from store.base.wording import listed
from store.db.connection import explained
from store.formats import archives
from store.formats.batch import Batch
from store.formats.known import FORMATS, TABLE_FORMATS
from store.formats.repeats import fold_repeats
from store.formats.source import ImportOptions, NotOursError, Source
from store.formats.tables import provenance
from store.formats.tables.rows import is_exactly_named, table_in_name, table_in_short_name

SESSIONS = "sessions"
# Where a snapshot job and an assistant's workspace keep files of any format. Each format finds its own elsewhere.
_SUBFOLDERS = ("memory", "snapshots", "society/snapshots")
_MOST_NESTED_ARCHIVES = 4
_WANTED_ARCHIVE = re.compile(r"mem0|memor(y|ies)|extraction|\.sql\.gz$", re.IGNORECASE)


def read_paths(
    paths: Sequence[Path],
    options: ImportOptions | None = None,
    progress: Progress = QUIET,
    *,
    store_path: Path | None = None,
) -> Batch:
    """Give the result to `write_batch`. `store_path` keeps the store from being imported into itself."""
    options = options or ImportOptions()
    batch = Batch(progress, paths, options)
    reader = _Reader(batch, options, store_path)
    if sessions := options.sessions:
        if not os.path.exists(sessions):  # noqa: PTH110 - Path.exists raises for a name that is too long
            raise UdmError(f"--sessions {sessions} does not exist.")
        batch.sessions = sessions.resolve()
    try:
        for path in paths:
            reader.read_path(path)
    except OSError as error:
        raise UdmError(f"Cannot read {error.filename}: {error.strerror}.") from error
    if not batch.files:
        ignored = f" Ignored: {listed(batch.ignored)}." if batch.ignored else ""
        raise UdmError(" ".join([f"Nothing to import in {listed(map(str, paths))}.{ignored}", *batch.warnings[:1]]))
    for format in FORMATS:
        format.finish(batch)
    fold_repeats(batch)
    return batch


class _Reader:
    def __init__(self, batch: Batch, options: ImportOptions, store_path: Path | None) -> None:
        self._batch = batch
        self._options = options
        self._store = store_path.resolve() if store_path else None
        self._unpacker = archives.Unpacker(batch.progress)
        self._seen: set[Path] = set()
        self._neighbours: dict[Path, dict[str, Source]] = defaultdict(dict)

    def read_path(self, path: Path) -> None:
        if not path.exists():
            raise UdmError(f"{path} does not exist.")
        if path.resolve() == self._store:
            raise UdmError(f"{path} is the store itself. The store comes first: udm-tui import STORE PATH…")
        if path.is_dir():
            self._read_folder(path)
        elif not path.is_file():
            raise UdmError(f"{path} is not a file or a folder. Save its content to a file first.")
        elif path.resolve() not in self._seen:
            in_notes = path.suffix.lower() == ".md" and path.resolve().parent.name == "memory"
            self._batch.logs_lie_in(path.parent / SESSIONS)
            self._read(self._source(path, f"memory/{path.name}" if in_notes else path.name, found=False), 0)

    def _source(self, path: Path, short_name: str, *, found: bool) -> Source:
        self._seen.add(path.resolve())
        beside = self._neighbours[path.parent.resolve()]
        shared = {"options": self._options, "progress": self._batch.progress, "neighbours": beside}
        return beside.setdefault(path.name, Source.on_disk(path, short_name, found=found, **shared))

    def _read_folder(self, root: Path) -> None:
        self._batch.logs_lie_in(root if root.resolve().name == SESSIONS else root / SESSIONS)
        named: dict[Path, str] = {}
        for name, path in (each for format in FORMATS for each in format.finds(root)):
            named.setdefault(path, name)
        folders = [root, *(root / name for name in _SUBFOLDERS if (root / name).is_dir())]
        others = [path for folder in folders for path in sorted(folder.iterdir()) if path not in named]
        entered = {parent for path in (*named, *(folder / "*" for folder in folders)) for parent in path.parents}
        sources = []
        for path, name in (named | {path: path.relative_to(root).as_posix() for path in others}).items():
            is_hidden = any(part.startswith(".") for part in name.split("/"))
            if is_hidden or path in entered or os.path.realpath(path) in map(str, (self._store, self._batch.sessions)):
                continue
            if not path.is_file():
                self._batch.ignored += [f"{name}/" if path.is_dir() else name] if os.path.lexists(path) else []
            elif path.resolve() not in self._seen:
                sources.append(self._source(path, name, found=True))
        self._read_found(sources, 0)
        if self._batch.sessions and self._batch.sessions.parent == root.resolve():
            self._batch.ignored = [name for name in self._batch.ignored if name != f"{self._batch.sessions.name}/"]

    def _read_found(self, sources: list[Source], depth: int) -> None:
        """What is not memory is passed over, and one odd file does not stop the rest, unless it holds a table."""
        exact = {table_in_name(source.file_name) for source in sources if is_exactly_named(source.file_name)}
        # Of two exports into one folder, the one that provenance.json describes comes first and so counts.
        for source in sorted(
            sources, key=lambda each: not (table_in_name(each.file_name) and provenance.is_our_export(each))
        ):
            is_exact = is_exactly_named(source.file_name)
            try:
                if table_in_name(source.file_name) in exact and not is_exact:
                    raise NotOursError(f"{source.name} holds another table.")
                self._read(source, depth)
            except NotOursError:
                if is_exact:
                    raise
                self._batch.ignored.append(source.short_name)
            except CancelledError:
                raise
            except UdmError as error:
                if source.holds_table or _is_named_as_table(source):
                    raise
                self._batch.warn(f"Ignored: {error}")

    def _read(self, source: Source, depth: int) -> None:
        self._batch.progress.step(f"Reading {source.file_name}")
        try:
            with closing(source), explained(Path(source.name)):
                if archives.is_gzip(source) or archives.is_zip(source):
                    self._read_archive(source, depth + 1)
                else:
                    self._read_file(source)
                return
        except MemoryError:
            # Raised below, once the traceback has let go of what was read.
            pass
        raise LimitError(f"{source.name} is too large for the memory that is free. Split it, and import the parts.")

    def _read_file(self, source: Source) -> None:
        is_table = table_in_name(source.file_name) is not None
        if source.file_name == provenance.FILE_NAME and provenance.MARKER in source.text:
            return
        if (
            len(source.head) < 100
            and not source.head.strip(b" \t\r\n\0\xef\xbb\xbf\xff\xfe")
            and not source.is_markdown
        ):
            if not is_table:
                raise NotOursError(f"{source.name} is empty.")
            # Some jobs write an empty file for an empty table.
            self._batch.warn(f"{source.name} is empty.")
            return
        format = next((each for each in (TABLE_FORMATS if is_table else FORMATS) if each.recognises(source)), None)
        if format is None:
            captions = [each.caption for each in reversed(FORMATS[:-1])]
            raise NotOursError(f"{source.name} is not {', '.join(captions)} or {FORMATS[-1].caption}.")
        format.read(self._batch, source)
        if source.encoding == "cp1252" and not self._options.encoding:
            self._batch.warn(
                f"{source.name} is not UTF-8, so it was read as Windows-1252. If that is wrong, add --encoding."
            )
        elif source.encoding and source.encoding.startswith(("utf-16", "utf-32")):
            self._batch.note(f"{source.name}: read as {source.encoding.upper()}.")

    def _read_archive(self, source: Source, depth: int) -> None:
        if depth > _MOST_NESTED_ARCHIVES:
            raise LimitError(f"{source.name}: archives are nested deeper than the limit of {_MOST_NESTED_ARCHIVES}.")
        # An archive that merely lies in a folder is more often an old backup than the thing that was meant.
        if source.found and not (_is_named_as_table(source) or _WANTED_ARCHIVE.search(source.file_name)):
            raise NotOursError(f"{source.name} is an archive.")
        if archives.is_gzip(source):
            self._read(self._unpacker.gunzip(source), depth)
            return
        folders: dict[PurePosixPath, dict[str, Source]] = defaultdict(dict)
        members = self._unpacker.unzip(source)
        for member in members:
            member.found, member.neighbours = True, folders[PurePosixPath(member.short_name).parent]
            member.neighbours[member.file_name] = member
        self._read_found(members, depth)


def _is_named_as_table(source: Source) -> bool:
    """Other programs have a history.jsonl or a profile.json too."""

    def is_likely() -> bool:
        return (
            archives.is_gzip(source)
            or archives.is_zip(source)
            or (source.may_be_data and b"key" in source.head.lower())
        )

    return bool(table_in_name(source.file_name) or (table_in_short_name(source.file_name) and is_likely()))
