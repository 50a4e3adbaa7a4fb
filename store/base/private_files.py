"""Files that only their owner can read, and temporary ones that do not outlast the program.

A process keeps its temporary files in one folder, which it locks, with a link to each that has to lie elsewhere.
The folder goes when the process ends. A kill releases the lock, so the next run knows that it is abandoned.
"""

import atexit
import fcntl
import glob
import os
import shutil
import signal
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from store.base.errors import UdmError

_PREFIX = "udm-tui-scratch-"
# By process id, since a forked child must leave its parent's folder alone.
_own_folders: dict[int, Path] = {}
_making = threading.Lock()


def _own_folder() -> Path:
    with _making:
        # Another run's sweep may take a new folder before it is locked.
        while not ((folder := _own_folders.get(os.getpid())) and folder.exists()):
            folder = _own_folders[os.getpid()] = Path(tempfile.mkdtemp(prefix=_PREFIX))
            with suppress(FileNotFoundError):
                fcntl.flock(os.open(folder, os.O_RDONLY), fcntl.LOCK_EX)
        return folder


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """An empty folder, gone when the block or the program ends."""
    with tempfile.TemporaryDirectory(dir=_own_folder(), ignore_cleanup_errors=True) as folder:
        yield Path(folder)


@contextmanager
def temporary(path: Path) -> Iterator[Path]:
    """Remove this file or folder, wherever it lies, when the block or the program ends."""
    link = None
    # A full or read-only temporary folder must not stop a write elsewhere.
    with suppress(OSError):
        link = _own_folder() / os.urandom(8).hex()
        link.symlink_to(path.absolute())
    try:
        yield path
    finally:
        _remove(path)
        if link:
            _remove(link)


@atexit.register
def remove_scratch() -> None:
    """Remove this process's temporary files."""
    if folder := _own_folders.pop(os.getpid(), None):
        _clear(folder)


def remove_scratch_on_signals() -> None:
    def leave(number: int, _: object) -> None:
        remove_scratch()
        signal.signal(number, signal.SIG_DFL)
        signal.raise_signal(number)

    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, leave)


def sweep_scratch() -> None:
    """Remove what killed runs left."""
    with suppress(OSError):
        root = Path(tempfile.gettempdir())
        for folder in root.glob(f"{_PREFIX}*"):
            with suppress(OSError):
                _clear_if_abandoned(folder)
        # Earlier versions left its copies of a store here.
        for copy in list(root.glob("udm-tui-????????/copy.db*")):
            with suppress(OSError):
                if copy.parent.lstat().st_uid == os.getuid():
                    copy.unlink()
                    copy.parent.rmdir()


def remove_partials(path: Path) -> None:
    """Half-written versions of a file. A restart may have emptied the temporary folder, and so lost their links."""
    for partial in path.parent.glob(f".{glob.escape(path.name)}.????????.partial"):
        _remove(partial)


def _clear_if_abandoned(folder: Path) -> None:
    handle = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
    try:
        # Another user's links are not to be followed.
        if os.fstat(handle).st_uid == os.getuid():
            fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
            _clear(folder)
    finally:
        os.close(handle)


def _clear(folder: Path) -> None:
    with suppress(OSError):
        for link in filter(Path.is_symlink, folder.iterdir()):
            _remove(link.readlink())
    _remove(folder)


def _remove(path: Path) -> None:
    shutil.rmtree(path, ignore_errors=True)
    with suppress(OSError):
        path.unlink()


@contextmanager
def private_file(path: Path) -> Iterator[Path]:
    """Yield a scratch path to fill; it takes the name `path` when the block ends well."""
    try:
        remove_partials(path)
        with temporary(path.with_name(f".{path.name}.{os.urandom(4).hex()}.partial")) as scratch:
            scratch.touch(mode=0o600, exist_ok=False)
            yield scratch
            scratch.replace(path)
    except OSError as error:
        raise UdmError(f"Cannot write {path}: {error.strerror}.") from error


def write_private(path: Path, content: str | bytes) -> None:
    with private_file(path) as scratch:
        scratch.write_bytes(content.encode() if isinstance(content, str) else content)


def private_folder(path: Path) -> Path:
    try:
        path.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise UdmError(f"Cannot create the folder {path}: {error.strerror}.") from error
    return path
