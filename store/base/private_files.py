"""Files that only their owner can read, and that appear whole or not at all."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from store.base.errors import UdmError


@contextmanager
def private_file(path: Path) -> Iterator[Path]:
    """Yield a scratch path to fill; it takes the name `path` when the block ends well."""
    try:
        handle, name = tempfile.mkstemp(prefix=f".{path.name}.", suffix=".partial", dir=path.parent)
        os.close(handle)
        scratch = Path(name)
        try:
            yield scratch
            scratch.replace(path)
        finally:
            scratch.unlink(missing_ok=True)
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
