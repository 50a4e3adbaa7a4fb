"""Telling a store from an assistant's memory, and where such a memory gets a store of its own."""

import re
from contextlib import closing, suppress
from pathlib import Path

import platformdirs

from store.base.errors import UdmError
from store.base.jsontext import digest
from store.db.connection import Connection, explained, table_names
from store.model.tables import Table

_STORE_SUFFIXES = (".db", ".sqlite", ".sqlite3")


def is_source(path: Path) -> bool:
    """True for a folder, and for a file that is neither a store nor what is left of a damaged one."""
    with suppress(OSError, UdmError), explained(path):
        if not path.is_file():
            return path.is_dir()
        with path.open("rb") as file:
            if not (head := file.read(16)).startswith(b"SQLite format 3"):
                return bool(head) and path.suffix.lower() not in _STORE_SUFFIXES
        with closing(Connection(path, readonly=True)) as connection:
            names = table_names(connection.sqlite)
        return bool(names) and not {"udm_meta", *(table.full_name for table in Table)} & {*names}
    return False


def own_store(source: Path) -> Path:
    """The same for every way of spelling the path. Its name is for the status bar, so it says which memory it is."""
    real = source.resolve()
    is_general = real.name.lower() in ("memory", "memories", "workspace", "memory.md", "user.md", "history.db")
    name = re.sub(r"\W+", "-", (real.parent.name if is_general else real.stem)[-40:]).strip("-") or "memory"
    return platformdirs.user_data_path("udm-tui") / "stores" / f"{name}-{digest(str(real))[:8]}.db"


def copy_store(path: Path, to: Path) -> Path:
    """As it stands at one moment. Where there is no store yet, there is no copy either."""
    if path.is_file():
        with explained(path), closing(Connection(path, readonly=True)) as connection:
            connection.sqlite.execute("VACUUM INTO ?", (str(to),))
    return to
