"""A store's folder in the user's cache. Losing it costs only time, so nothing here ever fails the caller."""

import shutil
import sqlite3
import threading
import time
from collections.abc import Iterable, Mapping
from contextlib import ExitStack, suppress
from itertools import islice
from pathlib import Path

import platformdirs

from store.base.jsontext import digest
from store.base.private_files import scratch_folder

_UNUSED_DAYS = 60
_KEYS_PER_QUERY = 500


def cache_root() -> Path:
    return platformdirs.user_cache_path("udm-tui")


def files_stamp(files: Iterable[Path]) -> str:
    """Part of a cache key, for what rests on these files: it changes when any of them does."""
    return digest([(str(path), (status := path.stat()).st_size, status.st_mtime_ns) for path in files])


class Cache:
    """Bytes by kind and key. Keys are digests of content, so nothing ever needs invalidating."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._fallback = ExitStack()
        self._inode = 0
        self._sqlite: sqlite3.Connection | None = None
        self._lock = threading.RLock()

    @classmethod
    def of_store(cls, path: Path) -> "Cache":
        return cls(cache_root() / "stores" / digest(str(path.resolve())))

    def file(self, name: str) -> Path:
        """A place for a cache with a format of its own, readable by its owner alone."""
        try:
            for folder in (self.folder.parent.parent, self.folder.parent, self.folder):
                folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            _create(self.folder / name)
            self.folder.touch()
        except OSError:
            self.folder = self._fallback.enter_context(scratch_folder())
            _create(self.folder / name)
        return self.folder / name

    def get(self, kind: str, key: str) -> bytes | None:
        return self.get_many(kind, [key]).get(key)

    def get_many(self, kind: str, keys: Iterable[str]) -> dict[str, bytes]:
        found: dict[str, bytes] = {}
        remaining = iter(keys)
        with self._lock, suppress(sqlite3.Error, OSError):
            # A purge in another process deletes the file.
            if self._sqlite and _inode(self.folder / "cache.db") != self._inode:
                self.close()
            while batch := list(islice(remaining, _KEYS_PER_QUERY)):
                query = f"SELECT key, value FROM cached WHERE kind = ? AND key IN ({', '.join('?' * len(batch))})"
                found.update(self._open().execute(query, (kind, *batch)))
        return found

    def put(self, kind: str, key: str, value: bytes) -> None:
        self.put_many(kind, {key: value})

    def put_many(self, kind: str, values: Mapping[str, bytes]) -> None:
        with self._lock, suppress(sqlite3.Error, OSError), self._open() as sqlite:
            sqlite.executemany("REPLACE INTO cached VALUES (?, ?, ?)", ((kind, *item) for item in values.items()))

    def erase(self) -> None:
        with self._lock:
            self.close()
            shutil.rmtree(self.folder, ignore_errors=True)

    def close(self) -> None:
        with self._lock:
            if self._sqlite:
                self._sqlite.close()
            self._sqlite = None

    def _open(self) -> sqlite3.Connection:
        if self._sqlite is None:
            path = self.file("cache.db")
            try:
                self._sqlite = _connect(path)
            except sqlite3.OperationalError:
                raise
            except sqlite3.DatabaseError:
                path.write_bytes(b"")
                self._sqlite = _connect(path)
            self._inode = _inode(path)
            _drop_unused()
        return self._sqlite


def _create(path: Path) -> None:
    """It never opens a file that exists: closing it would drop this process's SQLite locks on it."""
    with suppress(FileExistsError):
        path.touch(mode=0o600, exist_ok=False)


def _inode(path: Path) -> int:
    return path.stat().st_ino if path.exists() else 0


def _connect(path: Path) -> sqlite3.Connection:
    sqlite = sqlite3.connect(path, timeout=1, check_same_thread=False)
    sqlite.execute("PRAGMA synchronous = OFF")
    sqlite.execute("PRAGMA journal_mode = WAL")
    sqlite.execute("CREATE TABLE IF NOT EXISTS cached (kind TEXT, key TEXT, value BLOB, PRIMARY KEY (kind, key))")
    return sqlite


def _drop_unused() -> None:
    """A store that was moved or deleted must not leave its text in the cache for ever."""
    oldest = time.time() - _UNUSED_DAYS * 86400
    for folder in (cache_root() / "stores").glob("*"):
        if folder.stat().st_mtime < oldest:
            shutil.rmtree(folder, ignore_errors=True)
