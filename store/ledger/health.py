"""A store's integrity and state. A damaged store is a result here, and no error."""

import sqlite3
import stat
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from store.base.errors import WRONG_SHAPE, CancelledError, UdmError
from store.base.progress import QUIET, Progress
from store.base.wording import counted
from store.conversations import imported
from store.conversations.logs import Logs
from store.db.connection import FORMAT_VERSION, Connection, DamagedError, explained
from store.db.migrations import backups_of, our_tables
from store.db.store import Store
from store.ledger.log.verify import verify
from store.ledger.proposals import pending_count, proposals
from store.ledger.tombstones import is_unfinished
from store.merge.clashes import clashes
from store.merge.unpushed import unpushed_count
from store.model.lens import Lens
from store.model.tables import Table


@dataclass
class Health:
    """None stands for what could not be read, or what cannot be told within a scope."""

    path: str
    bytes: int
    # "ok", or what SQLite's own check found.
    integrity: str = "ok"
    format_version: int | None = None
    rows: dict[str, int] | None = None
    withheld: int = 0
    log: dict[str, Any] | None = None
    pending: int | None = None
    unpushed: int | None = None
    clashes: int | None = None
    imported_turns: int | None = None
    logs: dict[str, Any] | None = None
    backups: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def ok(self) -> bool:
        return not self.problems

    def to_json(self) -> dict[str, Any]:
        return {"ok": self.ok, **asdict(self)}

    def facts(self) -> Iterator[tuple[str, str]]:
        """A heading and a line for each thing that is known."""
        yield "Store", f"{self.path}, {self.bytes / 1e6:,.1f} MB"
        yield "Integrity", self.integrity
        if self.format_version is not None:
            older = "; the first write backs it up and migrates it" if self.format_version < FORMAT_VERSION else ""
            yield "Format", f"version {self.format_version}{older}"
        if self.rows is not None:
            yield "Rows", ", ".join(f"{count:,} {table}" for table, count in self.rows.items())
        if log := self.log:
            state = "verified" if log["ok"] else "does not verify"
            yield "Audit log", f"{counted(log['entries'], 'entry', 'entries')}, {state}; head {log['head']}"
        for heading, count, noun in (
            ("Pending", self.pending, ("proposal",)),
            ("Unpushed", self.unpushed, ("change",)),
            ("Clashes", self.clashes, ("clash", "clashes")),
            ("Imported", self.imported_turns, ("turn",)),
        ):
            if count is not None:
                yield heading, counted(count, *noun)
        if logs := self.logs:
            found = "" if logs["conversations"] is None else f", {counted(logs['conversations'], 'conversation')}"
            yield "Logs", f"{logs['folder']}{found}" if logs["folder"] else "no folder found; name one with --sessions"
        yield from (("Backup", backup) for backup in self.backups)


def health_of_file(path: Path, lens: Lens, sessions: Path | None, progress: Progress = QUIET) -> Health:
    """Opens the store for reading. If it is too damaged to open, says what can still be told."""
    try:
        store = Store(path, readonly=True, progress=progress)
    except DamagedError as error:
        found = Health(str(path), path.stat().st_size, "damaged", problems=[str(error)])
        with suppress(UdmError), closing(Connection(path, readonly=True)) as connection, explained(path):
            found.integrity = _integrity(connection.sqlite)
        found.backups = [str(backup) for backup in backups_of(path)]
        return found
    with store:
        return health(store, lens, Logs(store, sessions), progress)


def health(store: Store, lens: Lens, logs: Logs, progress: Progress = QUIET) -> Health:
    """It reads the whole file and the whole log, so call it from a worker."""
    path = store.path
    found = Health(str(path), path.stat().st_size, format_version=store.format_version)
    progress.step("Checking the file")
    found.integrity = "damaged"
    with _tolerating(found), store.reading():
        found.integrity = _integrity(store.sqlite)
    if found.integrity != "ok":
        found.problems.append(f"{path} is damaged. Restore it from a backup, or import again.")

    with _tolerating(found):
        _read_our_tables(store)

    with _tolerating(found):
        _count_rows(found, store, lens)
    with _tolerating(found):
        _check_log(found, store, lens, progress)
    with _tolerating(found):
        found.unpushed, found.clashes = unpushed_count(store, lens), len(clashes(store, lens))
    with _tolerating(found):
        if not lens.restricted:
            found.pending, found.imported_turns = pending_count(store), imported.count_turns(store)
        found.logs = {"folder": logs.folder and str(logs.folder), "conversations": None}
        if logs.folder and not lens.restricted:
            found.logs["conversations"] = len(logs.ids())
            found.notes += logs.problems()

    found.backups = [str(backup) for backup in backups_of(path)]
    if is_unfinished(store):
        found.problems.append(f"A purge was cut short, so remnants may be left. Run: udm-tui purge {path} --finish")
    if stat.S_IMODE(path.stat().st_mode) & 0o044:
        found.notes.append(f"Other users of this machine may read the store. To stop that, run: chmod 600 {path}")
    return found


def _count_rows(found: Health, store: Store, lens: Lens) -> None:
    if lens.restricted:
        seen = Counter(row.table for row in store.memory.stream() if lens.sees(row.scope))
        found.withheld = store.memory.count() - seen.total()
    found.rows = {table.value: seen[table] if lens.restricted else store.memory.count(table) for table in Table}


def _check_log(found: Health, store: Store, lens: Lens, progress: Progress) -> None:
    checked = verify(store, progress=progress)
    outside = len(checked.to_json(lens)["changed_outside"])
    found.log = {"ok": checked.ok, "entries": checked.entries, "head": checked.head, "changed_outside": outside}
    advice = f"For more, run: udm-tui log {store.path} --verify"
    if not checked.ok:
        what = checked.broken.message if checked.broken else "The store holds decisions that the log does not."
        found.problems.append(f"{what} {advice}")
    elif outside:
        found.notes.append(f"{counted(outside, 'row')} changed outside udm-tui. {advice}")


def _read_our_tables(store: Store) -> None:
    """SQLite finds nothing wrong with a file that has lost a table, or whose JSON is broken."""
    with store.reading():
        for table in our_tables(store.format_version):
            store.sqlite.execute(f"SELECT 1 FROM {table.name} LIMIT 1").fetchall()
    proposals(store)


def _integrity(sqlite: sqlite3.Connection) -> str:
    lines = [str(line) for (line,) in sqlite.execute("PRAGMA main.integrity_check(3)")]
    return "; ".join(" ".join(line.replace("*** in database main ***", "").split()) for line in lines)


@contextmanager
def _tolerating(found: Health) -> Iterator[None]:
    """One damaged part must not hide the state of the others."""
    try:
        yield
    except CancelledError:
        raise
    except UdmError as error:
        found.problems += [str(error)] * (str(error) not in found.problems)
    except WRONG_SHAPE as error:
        found.problems.append(f"One of the store's udm_ tables cannot be read ({error!r}).")
