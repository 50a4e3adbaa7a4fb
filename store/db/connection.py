"""Opening a SQLite file safely, and turning SQLite's errors into messages."""

import os
import re
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from store.base.errors import ReadOnlyError, UdmError
from store.base.private_files import scratch_folder
from store.db.cells import text_of
from store.model.tables import Table

FORMAT_VERSION = 2
LOCK_WAIT_SECONDS = 3.0
_COPY_ATTEMPTS = 5


class DamagedError(UdmError):
    """The file is a store, but it cannot be read whole."""


class LockedError(UdmError):
    """Another program's long write keeps the file from being read or written just now."""


@contextmanager
def explained(path: Path) -> Iterator[None]:
    """Re-raise what SQLite or the disk refuses as one message about `path`."""
    try:
        yield
    except sqlite3.Error as error:
        raise explain(path, error) from error
    except UnicodeDecodeError as error:
        # SQLite's own message quotes the damaged schema, and Python cannot decode it.
        raise _damaged(path, "its schema cannot be read") from error
    except OSError as error:
        raise UdmError(f"Cannot use {error.filename or path}: {error.strerror}.") from error


def _damaged(path: Path, how: str) -> DamagedError:
    return DamagedError(f"{path} is damaged: {how}. Restore it from a backup or import again.")


def explain(path: Path, error: BaseException) -> UdmError:
    name = getattr(error, "sqlite_errorname", "")
    if name.startswith("SQLITE_READONLY"):
        return ReadOnlyError(f"{path} or its folder cannot be written. Nothing was changed.")
    if name.startswith("SQLITE_CORRUPT") or re.match("no such (table|column)", str(error)):
        return _damaged(path, str(error)[:80])
    if name.startswith("SQLITE_BUSY"):
        return LockedError(f"{path} is locked by another program. Nothing was changed; try again in a moment.")
    for prefix, message in (
        ("SQLITE_NOTADB", f"{path} is not a SQLite database. To read an export, run: udm-tui import STORE {path}"),
        ("SQLITE_FULL", f"The disk that holds {path} is full. Nothing was changed; free some space and try again."),
        ("SQLITE_IOERR", f"The disk refused to read or write {path}; it may be full. Nothing was changed."),
        ("SQLITE_CONSTRAINT", f"{path} has a constraint of its own that refuses this: {error}. Nothing was changed."),
    ):
        if name.startswith(prefix):
            return UdmError(message)
    return UdmError(f"Cannot use {path}: {error}.")


def sidecar(path: Path, suffix: str) -> Path:
    real = path.resolve()
    return real.with_name(real.name + suffix)


def file_signature(path: Path) -> tuple[object, ...]:
    """Differs whenever a SQLite file or its write-ahead log has been written."""
    stats = (file.stat() for file in (path, sidecar(path, "-wal")) if file.exists())
    return tuple((stat.st_ino, stat.st_size, stat.st_mtime_ns) for stat in stats)


class Connection:
    """An open SQLite file. Read-only means that its bytes stay the same and no file appears beside it."""

    def __init__(self, path: Path, *, readonly: bool, wait: float = LOCK_WAIT_SECONDS) -> None:
        if not path.exists():
            raise UdmError(f"{path} does not exist. To create a store, run: udm-tui import {path} FILE_OR_FOLDER")
        if not path.is_file():
            raise UdmError(f"{path} is not a file. To open it, run udm-tui {path}, or udm-tui import STORE {path}")
        self.path = path
        self._wait = wait
        # True where this connection will never see another program's write.
        self.is_frozen = False
        with explained(path):
            self._signature = file_signature(path)
            self._inode = path.stat().st_ino
            self.sqlite = self._open_to_read() if readonly else _connect(path, "mode=rw", wait)

    def _open_to_read(self) -> sqlite3.Connection:
        # SQLite reads a write-ahead log, or undoes a crashed write, only by writing beside the file.
        if sidecar(self.path, "-wal").exists():
            return self._open_copy()
        if _uses_wal(self.path):
            self.is_frozen = True
            return _connect(self.path, "mode=ro&immutable=1")
        try:
            return _connect(self.path, "mode=ro", self._wait)
        except sqlite3.OperationalError as error:
            if error.sqlite_errorname.startswith("SQLITE_BUSY") or not sidecar(self.path, "-journal").exists():
                raise
            return self._open_copy()

    def _open_copy(self) -> sqlite3.Connection:
        """The copy is deleted as soon as it is open, so only this connection can reach it, and no exit leaves it."""
        self.is_frozen = True
        for _ in range(_COPY_ATTEMPTS):
            with scratch_folder() as folder:
                copy = folder / "copy.db"
                self._signature = file_signature(self.path)
                with suppress(FileNotFoundError):
                    for suffix in ("", "-wal", "-journal"):
                        if sidecar(self.path, suffix).exists():
                            shutil.copyfile(sidecar(self.path, suffix), sidecar(copy, suffix))
                    if file_signature(self.path) == self._signature:
                        # Opening and closing it folds the log or journal into the one file.
                        _connect(copy, "mode=rw").close()
                        return _connect(copy, "mode=ro&immutable=1")
        raise UdmError(f"{self.path} is being written too fast to be read whole. Try again in a moment.")

    def file_state(self) -> tuple[object, ...]:
        """The signature of the file that this connection sees."""
        return self._signature if self.is_frozen else file_signature(self.path)

    @property
    def outdated(self) -> bool:
        """True when only a new connection can see the file as it is now."""
        if self.is_frozen:
            return file_signature(self.path) != self._signature
        return self.path.stat().st_ino != self._inode

    def close(self) -> None:
        self.sqlite.close()


def _connect(path: Path, mode: str, wait: float = 0) -> sqlite3.Connection:
    sqlite = sqlite3.connect(
        f"{path.resolve().as_uri()}?{mode}",
        uri=True,
        timeout=wait,
        isolation_level=None,
        check_same_thread=False,
    )
    sqlite.text_factory = text_of
    try:
        sqlite.execute("PRAGMA secure_delete = ON")
        # A write keeps readers out from the moment that it outgrows this many pages.
        sqlite.execute("PRAGMA main.cache_spill = 12000")
        sqlite.execute("SELECT count(*) FROM sqlite_master")
    except sqlite3.Error:
        sqlite.close()
        raise
    return sqlite


def _uses_wal(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(20)[18:] == b"\x02\x02"


def table_names(sqlite: sqlite3.Connection) -> set[str]:
    return {name.lower() for (name,) in sqlite.execute("SELECT name FROM main.sqlite_master WHERE type = 'table'")}


def format_version(sqlite: sqlite3.Connection, path: Path) -> int:
    """0 for a file that has the three tables and none of ours. Refuses what is no store, or a newer one."""
    names = table_names(sqlite)
    version = 0
    if "udm_meta" in names:
        stated = sqlite.execute("SELECT value FROM main.udm_meta WHERE name = 'format_version'").fetchone()
        if stated is None or not str(stated[0]).isdecimal():
            raise DamagedError(f"{path} is damaged: its format version is missing.")
        version = int(stated[0])
    if version > FORMAT_VERSION:
        raise UdmError(
            f"{path} has format version {version}, and this udm-tui reads up to {FORMAT_VERSION}. "
            "Upgrade udm-tui; the file was not touched."
        )
    if missing := [table.full_name for table in Table if table.full_name not in names]:
        raise UdmError(
            f"{path} is not a user model: it has no table {', '.join(missing)}. "
            f"To copy what it does hold into a store, run: udm-tui import STORE {path}"
        )
    return version


def is_writable(path: Path) -> bool:
    return os.access(path, os.W_OK) and os.access(path.resolve().parent, os.W_OK)
