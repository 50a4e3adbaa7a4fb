"""Reading and checking everything that the given paths hold. It needs no store, and writes nothing."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath

from store.base.errors import CancelledError, UdmError
from store.base.limits import LimitError
from store.base.progress import Progress
from store.base.wording import listed
from store.formats.importers import archives, columns, provenance_file
from store.formats.importers.batch import Batch, NotOursError
from store.formats.importers.detection import EmptyFileError, is_surely_memory, read_file
from store.formats.importers.options import ImportOptions
from store.formats.importers.provenance_file import ProvenanceFile
from store.formats.importers.repeats import fold_repeats
from store.formats.importers.source import Source
from store.formats.importers.table_rows import Surroundings

SESSIONS = "sessions"
# Where OpenClaw keeps daily notes and a snapshot job its tables. No other subfolder is entered.
_SUBFOLDERS = ("memory", "snapshots", "society/snapshots")
_MOST_NESTED_ARCHIVES = 4


def read_paths(
    paths: Sequence[Path],
    options: ImportOptions | None = None,
    progress: Progress | None = None,
    *,
    store_path: Path | None = None,
) -> Batch:
    """Give the result to `write_batch`. `store_path` keeps the store from being imported into itself."""
    batch = Batch(options or ImportOptions(), progress or Progress())
    reader = _Reader(batch, store_path)
    if sessions := batch.options.sessions:
        if not os.path.exists(sessions):  # noqa: PTH110 - Path.exists raises for a name that is too long
            raise UdmError(f"--sessions {sessions} does not exist.")
        batch.sessions = sessions.resolve()
    try:
        for path in paths:
            reader.read_path(path)
    except OSError as error:
        raise UdmError(f"Cannot read {error.filename}: {error.strerror}.") from error
    if not batch.files:
        raise UdmError(reader.why_nothing(paths))
    fold_repeats(batch)
    return batch


class _Reader:
    def __init__(self, batch: Batch, store_path: Path | None) -> None:
        self._batch = batch
        self._store = store_path.resolve() if store_path else None
        self._unpacker = archives.Unpacker(batch.progress)
        self._seen: set[Path] = set()
        self._provenance: dict[Path, ProvenanceFile | None] = {}

    def why_nothing(self, paths: Sequence[Path]) -> str:
        ignored = f" Ignored: {listed(self._batch.ignored)}." if self._batch.ignored else ""
        return " ".join([f"Nothing to import in {listed(map(str, paths))}.{ignored}", *self._batch.warnings[:1]])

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
            self._note_sessions(path.parent)
            in_notes = path.suffix.lower() == ".md" and path.resolve().parent.name == "memory"
            source = self._source(path, f"memory/{path.name}" if in_notes else path.name)
            self._read(source, Surroundings(self._provenance_in(path.parent)), 0)

    def _source(self, path: Path, short_name: str) -> Source:
        self._seen.add(path.resolve())
        return Source.on_disk(path, short_name, self._batch.options.encoding)

    def _note_sessions(self, folder: Path) -> None:
        if self._batch.sessions is None and (folder / SESSIONS).is_dir():
            self._batch.sessions = (folder / SESSIONS).resolve()

    def _provenance_in(self, folder: Path) -> ProvenanceFile | None:
        path = (folder / provenance_file.FILE_NAME).resolve()
        if path not in self._provenance:
            source = Source.on_disk(folder / provenance_file.FILE_NAME)
            self._provenance[path] = ProvenanceFile.read(source) if path.is_file() else None
        return self._provenance[path]

    def _read_folder(self, root: Path) -> None:
        self._note_sessions(root)
        if root.resolve().name == SESSIONS:
            self._note_sessions(root.resolve().parent)
        for folder in (root, *(root / name for name in _SUBFOLDERS if (root / name).is_dir())):
            self._read_found(list(self._files_in(folder, root)), self._provenance_in(folder), 0)

    def _files_in(self, folder: Path, root: Path) -> Iterator[Source]:
        for path in sorted(folder.iterdir()):
            name = path.relative_to(root).as_posix()
            if path.name.startswith(".") or path.resolve() in (self._store, self._batch.sessions):
                continue
            if path.is_file() and path.resolve() not in self._seen:
                is_note = path.suffix.lower() == ".md" and folder.resolve().name == "memory"
                yield self._source(path, f"memory/{path.name}" if is_note else name)
            elif not path.is_file() and not any(f"{each}/".startswith(f"{name}/") for each in _SUBFOLDERS):
                self._batch.ignored.append(f"{name}/" if path.is_dir() else name)

    def _read_found(self, sources: list[Source], provenance: ProvenanceFile | None, depth: int) -> None:
        """The files of one folder, on the disk or in an archive. Those that are not memory are passed over."""
        names = [source.file_name for source in sources]
        exact = {columns.table_in_name(name) for name in names if columns.is_exactly_named(name)}
        around = Surroundings(provenance, found=True, among_tables=bool(exact))
        # Of two exports into one folder, the one that provenance.json describes comes first and so counts.
        for source in sorted(sources, key=lambda each: not (provenance and provenance.lists(each))):
            if columns.table_in_name(source.file_name) in exact and not columns.is_exactly_named(source.file_name):
                self._batch.ignored.append(source.short_name)
                continue
            try:
                self._read(source, around, depth)
            except NotOursError:
                if columns.is_exactly_named(source.file_name):
                    raise
                self._batch.ignored.append(source.short_name)
            except CancelledError:
                raise
            except UdmError as error:
                if source.is_recognised or is_surely_memory(source):
                    raise
                self._batch.warn(f"Ignored, since it does not look like memory: {error}")

    def _read(self, source: Source, around: Surroundings, depth: int) -> None:
        self._batch.progress.step(f"Reading {source.file_name}")
        if around.provenance and source.file_name == provenance_file.FILE_NAME:
            return
        if archives.is_gzip(source) or archives.is_zip(source):
            self._read_archive(source, around, depth + 1)
            return
        try:
            read_file(self._batch, source, around)
        except EmptyFileError as error:
            if not columns.table_in_name(source.file_name):
                raise
            self._batch.warn(str(error))
        finally:
            source.release()

    def _read_archive(self, source: Source, around: Surroundings, depth: int) -> None:
        if depth > _MOST_NESTED_ARCHIVES:
            raise LimitError(f"{source.name}: archives are nested deeper than the limit of {_MOST_NESTED_ARCHIVES}.")
        # An archive that merely lies in a folder is more often an old backup than the thing that was meant.
        if around.found and not is_surely_memory(source) and not source.short_name.lower().endswith(".sql.gz"):
            raise NotOursError(f"{source.name} is an archive.")
        source.is_recognised = True
        if archives.is_gzip(source):
            self._read(self._unpacker.gunzip(source), around, depth)
            return
        folders: dict[PurePosixPath, list[Source]] = defaultdict(list)
        for member in self._unpacker.unzip(source):
            folders[PurePosixPath(member.short_name).parent].append(member)
        for members in folders.values():
            beside = (ProvenanceFile.read(each) for each in members if each.file_name == provenance_file.FILE_NAME)
            self._read_found(members, next(beside, None), depth)
