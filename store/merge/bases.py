"""What each row's source held at the last import, pull or push."""

import json
import sqlite3
import uuid
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any, NamedTuple, Self

from sqlmodel import Session, col, delete, select, true, update
from sqlmodel.sql.expression import SelectOfScalar

from store.base.errors import if_damaged
from store.base.jsontext import as_text, dump
from store.base.progress import Progress
from store.db.memory import Memory
from store.db.schema import BaseRecord, ClashRecord, EntryRecord, ItemRecord, LabelRecord
from store.db.store import Store
from store.db.transaction import Transaction
from store.ledger.log.chain import PURGED, as_row_change
from store.ledger.log.entries import DAMAGED_LOG, INTAKE_ACTIONS
from store.ledger.tombstones import Tombstones
from store.merge.merging import Version, edited, identity_of, owner_of, version_of
from store.model.provenance import OWN_FORMAT, Origin
from store.model.rows import Row, RowChange, Values, values_digest
from store.model.scope import Scope
from store.model.tables import Table

# Bases can move without a log entry. This value in `meta` changes whenever they do.
GENERATION = "sync_generation"


class Fingerprint(NamedTuple):
    """Enough of a remembered version to recognise it without reading its values."""

    row_id: int
    identity: str
    # Of its values; for a row that was purged whole, of its owner.
    digest: str | None


class Base(NamedTuple):
    """A row as its source last had it, and what that source calls it. `BaseRecord` explains the fields."""

    version: Version | None
    format: str
    identity: str
    from_file: bool = False
    purged: bool = False

    @property
    def is_foreign(self) -> bool:
        return self.format != OWN_FORMAT


class TheirSide(NamedTuple):
    """Their side of a clash, and the import, pull or push that found it."""

    theirs: Version | None
    action: str
    timestamp: str


def format_of(origin: Origin) -> str:
    return origin.format if origin.is_foreign else OWN_FORMAT


def base_of(version: Version, origin: Origin, *, from_file: bool = False) -> Base:
    return Base(version, format_of(origin), identity_of(version, origin), from_file)


NOT_UPSTREAM = Base(None, OWN_FORMAT, "")


def _parsed(text: str) -> Any:
    with if_damaged("The store is damaged: its record of the last sync cannot be read."):
        return json.loads(text)


def _change(payload: str) -> RowChange:
    with if_damaged(DAMAGED_LOG):
        return as_row_change(json.loads(payload))


def _version(table_name: str, content: str | None) -> Version | None:
    return None if content is None else Version(Table.parse(table_name), _parsed(content))


def _cells(version: Version | None) -> tuple[str, str | None, str | None]:
    return (version.table.value, values_digest(version.values), dump(version.values)) if version else ("", None, None)


class Bases:
    """The sync tables, within one transaction.

    What runs once for each row is plain SQL: a lookup through SQLModel takes 14 times as long (323 µs against 23).
    """

    def __init__(self, session: Session, sqlite: sqlite3.Connection, memory: Memory) -> None:
        self._session = session
        self._sqlite = sqlite
        self.memory = memory
        # Set for writing, until the first write has changed GENERATION.
        self._unmarked: Transaction | None = None

    @classmethod
    @contextmanager
    def of(cls, store: Store) -> Iterator[Self]:
        with store.reading() as session:
            yield cls(session, store.sqlite, store.memory)

    @classmethod
    def within(cls, transaction: Transaction) -> Self:
        bases = cls(transaction.session, transaction.sqlite, transaction.memory)
        bases._unmarked = transaction
        return bases

    def base(self, row_id: int) -> Base:
        query = "SELECT table_name, content, format, identity, from_file, purged FROM udm_sync_base WHERE row_id = ?"
        if found := self._sqlite.execute(query, (row_id,)).fetchone():
            return Base(_version(found[0], found[1]), found[2], found[3], bool(found[4]), bool(found[5]))
        return self._implied(row_id)

    def _implied(self, row_id: int) -> Base:
        """A row of an adopted file was never imported. Its base is the row as it was before the log first names it."""
        first = self._sqlite.execute(
            "SELECT payload FROM udm_audit_values WHERE row_id = ? AND +kind IN ('row', 'removal') "
            "ORDER BY entry_id LIMIT 1",
            (row_id,),
        ).fetchone()
        row = self.memory.rows.get(row_id)
        if first and first[0] != PURGED:
            row = _change(first[0]).before
        elif row and self.memory.meta and self.memory.placements[row_id].digest is None:
            # Another program put it into the store later, so no source of ours has it.
            row = None
        return NOT_UPSTREAM if row is None else base_of(Version(row.table, row.values), row.origin)

    def write_down(self, row_id: int) -> None:
        """Write down a base that so far follows from the log."""
        if not self._sqlite.execute("SELECT 1 FROM udm_sync_base WHERE row_id = ?", (row_id,)).fetchone():
            self.put(row_id, self._implied(row_id))

    def fingerprints(self, progress: Progress, *, own_only: bool = False) -> list[Fingerprint]:
        """Of every row that its source is believed to hold."""
        marks, recorded = [], set()
        query = "SELECT row_id, identity, digest, format, digest IS NOT NULL OR purged FROM udm_sync_base"
        for count, (row_id, identity, content_digest, format, held) in enumerate(self._sqlite.execute(query)):
            if count % 1024 == 0:
                progress.step("Reading the last sync")
            recorded.add(row_id)
            if held and not (own_only and format != OWN_FORMAT):
                marks.append(Fingerprint(row_id, identity, content_digest))
        for row_id in progress.track(sorted((self.memory.rows.keys() | self.logged()) - recorded), "Comparing rows"):
            base = self._implied(row_id)
            if base.version and not (own_only and base.is_foreign):
                marks.append(Fingerprint(row_id, base.identity, values_digest(base.version.values)))
        return marks

    def logged(self) -> set[int]:
        """The ids of the rows that log entries changed."""
        return self._ids(select(ItemRecord.row_id).where(col(ItemRecord.kind).in_(("row", "removal"))))

    def decided(self) -> set[int]:
        """The ids of the rows that may differ from their base. What only came in from outside is not looked at."""
        # Naming the entries first keeps SQLite from going through the values that imports and pulls logged.
        decisions = select(EntryRecord.id).where(col(EntryRecord.action).not_in(INTAKE_ACTIONS))
        changed = select(ItemRecord.row_id).where(
            col(ItemRecord.entry_id).in_(decisions), col(ItemRecord.kind).concat("").in_(("row", "removal"))
        )
        # One of our own exports brings decisions in as labels.
        return self._ids(changed) | self._ids(select(LabelRecord.row_id)) | self.purged()

    @cached_property
    def absorbed(self) -> dict[int, set[int]]:
        """By survivor, the rows that were merged into it."""
        absorbed: dict[int, set[int]] = defaultdict(set)
        for detail in self._session.exec(select(EntryRecord.detail).where(col(EntryRecord.detail).contains("merged"))):
            for survivor, *others in _parsed(detail).get("merged", ()):
                absorbed[survivor].update(others)
        return absorbed

    @cached_property
    def split_from(self) -> dict[int, int]:
        """By part, the row that it was split off."""
        details = self._session.exec(select(EntryRecord.detail).where(col(EntryRecord.detail).contains("split")))
        return {part: row for each in details for row, *parts in _parsed(each).get("split", ()) for part in parts}

    def history(self, row_id: int) -> Iterator[RowChange]:
        """The row's logged changes, latest first."""
        query = (
            "SELECT payload FROM udm_audit_values WHERE row_id = ? AND +kind IN ('row', 'removal') "
            "ORDER BY entry_id DESC"
        )
        for (payload,) in self._sqlite.execute(query, (row_id,)).fetchall():
            if payload != PURGED:
                yield _change(payload)

    def earlier_scopes(self, row_id: int, base: Version) -> frozenset[Scope]:
        """The scopes that the row had whenever a value of `base` was edited out of it."""
        return frozenset(
            change.before.scope
            for change in self.history(row_id)
            if change.before
            and change.after
            and any(
                value and value == change.before.values.get(column)
                for column, value in base.values.items()
                if column in change.fields and column in base.table.columns
            )
        )

    def last_logged(self, row_id: int) -> Row | None:
        """How a row that is gone last stood."""
        return next((change.row for change in self.history(row_id)), None)

    def purged(self) -> set[int]:
        return self._ids(select(BaseRecord.row_id).where(col(BaseRecord.purged) == true()))

    def purged_row(self, row_id: int) -> Row:
        """All that is known of a row that was purged whole: its table, and its id in another tool."""
        record = self._session.get_one(BaseRecord, row_id, populate_existing=True)
        origin = Origin(format=record.format, original_id=record.original_id)
        return Row(row_id, Table.named(record.table_name) or Table.PROFILE, {}, origin)

    def table_of(self, row_id: int) -> Table:
        """Where the source holds the row."""
        return (self.base(row_id).version or self.purged_row(row_id)).table

    def erase(self, row_id: int, base: Base, original_id: str | None) -> None:
        """Keep only what recognises the row at its source."""
        self.put(row_id, Base(None, base.format, base.identity, purged=base.version is not None or base.purged))
        if base.version:
            kept = {
                "table_name": base.version.table.value,
                "original_id": original_id,
                "digest": owner_of(base.version),
            }
            self._session.exec(update(BaseRecord).filter_by(row_id=row_id).values(kept))

    def ours(self, row_id: int) -> Version | None:
        return version_of(self.memory.rows.get(row_id))

    def put(self, row_id: int, base: Base) -> None:
        self._write(
            "REPLACE INTO udm_sync_base (row_id, table_name, digest, content, format, identity, from_file, purged) "
            "VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            (row_id, *_cells(base.version), base.format, base.identity, base.from_file, base.purged),
        )

    def advance(self, row_id: int, old: Base, new: Version | None, *, purged: bool | None = None) -> None:
        """Move the base on after a pull, push or resolution, remembering what the last file said."""
        if old.from_file and old.version:
            self.put_imported(row_id, old.identity, old.version)
        identity = identity_of(new) if new and not old.is_foreign else old.identity
        still_purged = old.purged and new is not None if purged is None else purged
        self.put(row_id, Base(new, old.format, identity, purged=still_purged))

    def imported_fingerprints(self) -> list[Fingerprint]:
        return list(
            map(Fingerprint._make, self._sqlite.execute("SELECT row_id, identity, digest FROM udm_sync_imported"))
        )

    def imported(self, row_id: int) -> Version | None:
        query = "SELECT table_name, content FROM udm_sync_imported WHERE row_id = ?"
        found = self._sqlite.execute(query, (row_id,)).fetchone()
        return _version(*found) if found else None

    def put_imported(self, row_id: int, identity: str, version: Version) -> None:
        self._write(
            "REPLACE INTO udm_sync_imported (row_id, table_name, digest, content, identity) VALUES (?, ?, ?, ?, ?)",
            (row_id, *_cells(version), identity),
        )

    def drop_imported(self, row_id: int) -> None:
        self._write("DELETE FROM udm_sync_imported WHERE row_id = ?", (row_id,))

    def open_clashes(self) -> dict[int, TheirSide]:
        query = select(ClashRecord).order_by(col(ClashRecord.row_id)).execution_options(populate_existing=True)
        return {
            each.row_id: TheirSide(_version(each.table_name, each.content), each.action, each.timestamp)
            for each in self._session.exec(query)
        }

    def put_clash(self, row_id: int, waiting: TheirSide) -> None:
        table_name, _, content = _cells(waiting.theirs)
        found = {"action": waiting.action, "timestamp": waiting.timestamp}
        self._session.merge(ClashRecord(row_id=row_id, table_name=table_name, content=content, **found))
        self._session.flush()
        self._mark_written()

    def drop_clash(self, row_id: int) -> None:
        if self._session.exec(delete(ClashRecord).filter_by(row_id=row_id)).rowcount:
            self._mark_written()

    def _ids(self, query: SelectOfScalar[Any]) -> set[int]:
        return set(self._session.exec(query))

    def _write(self, statement: str, parameters: tuple[Any, ...]) -> None:
        if self._sqlite.execute(statement, parameters).rowcount:
            self._mark_written()

    def _mark_written(self) -> None:
        if self._unmarked:
            self._unmarked.set_meta(GENERATION, uuid.uuid4().hex)
            self._unmarked = None


def sync_state(memory: Memory) -> tuple[str | None, ...]:
    """Differs once a decision or a sync has made the preview of a push or write-back stale."""
    return memory.meta.get("last_entry"), memory.meta.get(GENERATION)


def admit(tombstones: Tombstones, bases: Bases, theirs: Version) -> Values | None:
    """`Tombstones.admit`, except that a twin of a purged row is let in while we still hold it just so."""
    values = tombstones.admit(theirs.values)
    if values is None:
        scrubbed = Version(theirs.table, tombstones.scrub(theirs.values))
        for row in bases.memory.with_key(as_text(scrubbed.key), theirs.table):
            if (base := bases.base(row.id).version) and not edited(base, scrubbed):
                return scrubbed.values
    return values
