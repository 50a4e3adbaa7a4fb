"""The connection to Postgres: reading the three tables and writing to them.

Nothing here outlives a transaction (no prepared statement, no session setting), so a transaction pooler will do.
"""

import json
import os
import uuid
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from itertools import groupby
from typing import Any, NamedTuple

import psycopg
from psycopg.sql import SQL, Composable, Composed, Identifier

from store.base.errors import UdmError
from store.base.jsontext import as_text, dump
from store.base.limits import MAX_FIELD_CHARACTERS, MAX_JSON_DEPTH, LimitError, parse_json
from store.base.progress import Progress
from store.base.times import timestamp
from store.db.cells import decode
from store.merge.merging import IncomingRow, Version
from store.model.provenance import Origin
from store.model.rows import default_label
from store.model.tables import LIST_COLUMNS, Table
from store.postgres.address import Address
from store.postgres.steps import RowPush, UpstreamRow

LOCK_WAIT = "10s"
_ROWS_PER_FETCH = 500
# Too few characters to break any limit, Python's on the digits of a number included.
_SMALL_ROW = 4000
# A dead peer is noticed within about a minute. The address can override each of these.
_DEFAULTS = {
    "connect_timeout": os.environ.get("PGCONNECT_TIMEOUT", "10"),
    "keepalives_idle": "20",
    "keepalives_interval": "10",
    "keepalives_count": "4",
    "tcp_user_timeout": "60000",
    "application_name": "udm-tui",
}
# Derived or binary, large, and of no use to a reader.
_UNREAD_TYPES = ("vector", "halfvec", "sparsevec", "tsvector", "bytea")
_DESCRIBE = """
SELECT a.attname::text, format_type(a.atttypid, a.atttypmod), t.typname::text,
       a.attgenerated <> '' OR a.attidentity <> '', c.relkind IN ('r', 'p')
FROM pg_class c JOIN pg_attribute a ON a.attrelid = c.oid JOIN pg_type t ON t.oid = a.atttypid
WHERE c.oid = to_regclass(%s) AND a.attnum > 0 AND NOT a.attisdropped ORDER BY a.attnum
"""


class UpstreamError(UdmError):
    """Postgres could not be reached, or refused."""


class Shape(NamedTuple):
    """One upstream table."""

    # The SQL type of each column that we read.
    types: dict[str, str]
    # Columns that the server fills itself.
    generated: frozenset[str]
    has_places: bool
    is_filtered: bool


def server_message(error: psycopg.Error) -> str:
    """Without the details, which quote whole rows."""
    return " ".join((error.diag.message_primary or str(error)).split()).rstrip(".")


@contextmanager
def connect(address: Address, *, snapshot: bool = False) -> Iterator["Upstream"]:
    """One transaction, which is rolled back unless `commit` is called. With `snapshot` it is read-only."""
    options: dict[str, Any] = _DEFAULTS | address.options | {"client_encoding": "UTF8"}
    try:
        connection = psycopg.connect(autocommit=True, prepare_threshold=None, **options)
    except (psycopg.Error, ValueError) as error:
        reason = " ".join(str(error).partition("\n")[0].rpartition("failed: ")[2].split()).rstrip(".")
        raise UpstreamError(f"Cannot connect to {address}: {address.without_secrets(reason)}.") from None
    with closing(connection):
        upstream = Upstream(connection, address)
        try:
            upstream.begin(snapshot)
            yield upstream
            if not upstream.committing:
                # A pooler drops a server connection that a client leaves in the middle of a transaction.
                connection.execute("ROLLBACK")
        except psycopg.Error as error:
            raise UpstreamError(upstream.explain(error)) from None


class Upstream:
    def __init__(self, connection: psycopg.Connection[Any], address: Address) -> None:
        self.connection = connection
        self.address = address
        self.shapes: dict[Table, Shape] = {}
        self.committing = False
        self._origins = {table: Origin(default_label(table), str(address), timestamp()) for table in Table}

    def begin(self, snapshot: bool) -> None:
        mode = SQL("REPEATABLE READ READ ONLY" if snapshot else "READ COMMITTED")
        self.connection.execute(
            SQL(
                "BEGIN ISOLATION LEVEL {}; SET LOCAL TimeZone = 'UTC'; SET LOCAL lock_timeout = {}; "
                "SET LOCAL cursor_tuple_fraction = 1"
            ).format(mode, LOCK_WAIT)
        )
        self.shapes = {table: self._describe(table) for table in Table}

    def commit(self) -> None:
        self.committing = True
        self.connection.execute("COMMIT")

    def explain(self, error: psycopg.Error) -> str:
        if self.connection.closed and self.committing:
            return (
                f"The connection to {self.address} was lost while committing, so upstream has either all of the "
                "changes or none. Push again: that is safe, and it finds out which."
            )
        if self.connection.closed:
            return f"The connection to {self.address} was lost. Nothing was changed; it is safe to run this again."
        if isinstance(error, psycopg.errors.LockNotAvailable | psycopg.errors.DeadlockDetected):
            return f"Another program holds a lock in {self.address}. Nothing was changed; try again in a moment."
        return f"{self.address} refused: {self.address.without_secrets(server_message(error))}. Nothing was changed."

    @property
    def filtered(self) -> list[Table]:
        return [table for table, shape in self.shapes.items() if shape.is_filtered]

    @property
    def notes(self) -> list[str]:
        if not (filtered := self.filtered):
            return []
        return [
            f"Row-level security applies to this role on {', '.join(filtered)}: "
            "rows that it hides are not pulled, changed or purged."
        ]

    def _describe(self, table: Table) -> Shape:
        columns = self.connection.execute(_DESCRIBE, [table.full_name]).fetchall()
        if not columns:
            raise UpstreamError(f"{self.address} has no table {table.full_name} on its search path.")
        types = {name: spelled for name, spelled, kind, *_ in columns if kind not in _UNREAD_TYPES}
        if missing := [column for column in table.columns if column not in types]:
            raise UpstreamError(f"{table.full_name} in {self.address} has no column {', '.join(missing)}.")
        return Shape(
            types, frozenset(column[0] for column in columns if column[3]), columns[0][4], self._is_filtered(table)
        )

    def _is_filtered(self, table: Table) -> bool:
        """With row_security off, reading fails if a policy would filter the rows, also behind a view."""
        self.connection.execute("SAVEPOINT probe; SET LOCAL row_security = off")
        try:
            self.connection.execute(SQL("SELECT FROM {} LIMIT 0").format(Identifier(table.full_name)))
            is_filtered = False
        except psycopg.errors.InsufficientPrivilege:
            is_filtered = True
        self.connection.execute("ROLLBACK TO probe; RELEASE probe")
        return is_filtered

    def read_all(self, progress: Progress) -> list[IncomingRow]:
        rows: list[IncomingRow] = []
        for table in Table:
            [(total,)] = self.connection.execute(SQL("SELECT count(*) FROM {}").format(Identifier(table.full_name)))
            self.connection.execute(SQL("DECLARE udm_rows NO SCROLL CURSOR FOR {}").format(self._select(table)))
            first = len(rows)
            while lines := self.connection.execute(SQL("FETCH {} FROM udm_rows").format(_ROWS_PER_FETCH)).fetchall():
                progress.step(f"Reading {table} rows from Postgres", len(rows) - first, total)
                rows += (self._row(table, *line) for line in lines)
            self.connection.execute("CLOSE udm_rows")
        return rows

    def lock(self, table: Table, keys: Sequence[Any], progress: Progress) -> list[IncomingRow]:
        """The rows with these keys as they are now, kept from other writers until the transaction ends."""
        rows: list[IncomingRow] = []
        named = sorted({as_text(key) for key in keys if key is not None})
        batches = [named[start : start + _ROWS_PER_FETCH] for start in range(0, len(named), _ROWS_PER_FETCH)]
        tests = [SQL("t.key = ANY({})").format(batch) for batch in batches]
        for done, test in enumerate([*tests, SQL("t.key IS NULL")] if None in keys else tests):
            progress.step("Locking rows in Postgres", done, len(batches))
            query = SQL("{} WHERE {} FOR UPDATE OF t").format(self._select(table), test)
            rows += (self._row(table, *line) for line in self.connection.execute(query))
        return rows

    def _select(self, table: Table) -> Composable:
        shape = self.shapes[table]
        return SQL("SELECT (SELECT row_to_json(r)::text FROM (SELECT {}) r), {} FROM {} t").format(
            SQL(", ").join(Identifier("t", column) for column in shape.types),
            SQL("t.ctid::text" if shape.has_places else "NULL"),
            Identifier(table.full_name),
        )

    def _row(self, table: Table, text: str, place: str | None) -> IncomingRow:
        is_small = len(text) < _SMALL_ROW and text.count("[") + text.count("{") < MAX_JSON_DEPTH
        values = json.loads(text) if is_small else _within_limits(table, text)
        for column in LIST_COLUMNS:
            if isinstance(values.get(column), str) and self.shapes[table].types[column] == "text":
                values[column] = decode(column, values[column])
        return IncomingRow(table, values, self._origins[table], place=place)


def _within_limits(table: Table, text: str) -> dict[str, Any]:
    values: dict[str, Any] = parse_json(text, f"A row of {table.full_name} upstream")
    for column, value in values.items():
        if len(as_text(value)) > MAX_FIELD_CHARACTERS:
            name = f"{table}/{as_text(values.get('key'))[:200]}"
            raise LimitError(f"{name} upstream: {column} is past the limit of {MAX_FIELD_CHARACTERS:,} characters.")
    return values


_STATEMENTS_PER_BATCH = 200
_CHECK_NOW = "SET CONSTRAINTS ALL IMMEDIATE"
# Data, constraints, a view's check option, a trigger's exception, and a missing privilege or policy.
_ABOUT_THE_ROW = ("22", "23", "27", "44", "54", "P0", "42501", "428C9")


class _IgnoredError(Exception):
    """A statement succeeded and wrote no row."""


class RowWrite(NamedTuple):
    """Statements of one `form` (verb, table, columns, test) have the same SQL."""

    form: tuple[str, Table, tuple[str, ...], str]
    parameters: tuple[Any, ...]
    step: int


def write(upstream: Upstream, steps: Sequence[RowPush], progress: Progress) -> dict[int, str]:
    """Run the steps in the open transaction. Returns why the server refuses some, by position; then none is written."""
    connection, statements = upstream.connection, list(_statements(upstream, steps))
    connection.execute("SAVEPOINT everything")
    try:
        _run(upstream, statements, progress)
        connection.execute(_CHECK_NOW)
    except (psycopg.Error, _IgnoredError) as error:
        _reason(error)
        connection.execute("ROLLBACK TO everything")
        if refused := _one_by_one(upstream, statements, progress):
            connection.execute("ROLLBACK TO everything")
            return refused
    return {}


def _one_by_one(upstream: Upstream, statements: Sequence[RowWrite], progress: Progress) -> dict[int, str]:
    connection, refused = upstream.connection, {}
    connection.execute(_CHECK_NOW)
    for statement in progress.track(statements, "Finding what Postgres refuses"):
        if statement.step in refused:
            continue
        connection.execute("SAVEPOINT one")
        try:
            _run(upstream, [statement], Progress())
        except (psycopg.Error, _IgnoredError) as error:
            refused[statement.step] = upstream.address.without_secrets(_reason(error))
            connection.execute("ROLLBACK TO one")
        connection.execute("RELEASE one")
    return refused


def _reason(error: Exception) -> str:
    """Raises the error again where it is about the connection or the server, and not about a row."""
    if not isinstance(error, psycopg.Error):
        return "a trigger, rule or policy ignores the write"
    if not (error.sqlstate or "").startswith(_ABOUT_THE_ROW):
        raise error
    return server_message(error)


def _run(upstream: Upstream, statements: Sequence[RowWrite], progress: Progress) -> None:
    for start in range(0, len(statements), _STATEMENTS_PER_BATCH):
        progress.step("Writing to Postgres", start, len(statements))
        for form, group in groupby(statements[start : start + _STATEMENTS_PER_BATCH], key=lambda each: each.form):
            batch = [statement.parameters for statement in group]
            with psycopg.RawCursor(upstream.connection) as cursor:
                cursor.executemany(_sql(upstream, *form), batch)
                if cursor.rowcount != len(batch):
                    raise _IgnoredError


def _sql(upstream: Upstream, verb: str, table: Table, columns: tuple[str, ...], test: str) -> Composed:
    """Values travel as one JSON object, which the server converts to each column's own type."""
    name, types = Identifier(table.full_name), upstream.shapes[table].types
    if verb == "delete":
        return SQL("DELETE FROM {} t WHERE {}").format(name, SQL(test))
    names = SQL(", ").join(map(Identifier, columns))
    typed = SQL(", ").join(SQL("{} {}").format(Identifier(column), SQL(types[column])) for column in columns)
    if verb == "insert":
        return SQL("INSERT INTO {} ({}) SELECT * FROM jsonb_to_record($1::jsonb) r({})").format(name, names, typed)
    values = SQL("SELECT * FROM jsonb_to_record($3::jsonb) r({})").format(typed)
    return SQL("UPDATE {} t SET ({}) = ({}) WHERE {}").format(name, names, values, SQL(test))


def _statements(upstream: Upstream, steps: Sequence[RowPush]) -> Iterator[RowWrite]:
    """Deletions, updates and then insertions, so that a key is free before another row takes it."""
    updates: dict[int, tuple[UpstreamRow, Version]] = {}
    inserts = []
    for at, step in enumerate(steps):
        found, target = step.found, step.target
        if found and target and found.stored.table is target.table:
            updates[at] = (found, target)
            continue
        if found:
            test, parameters = _test(found)
            yield RowWrite(("delete", found.stored.table, (), test), parameters, at)
        if target:
            shape = upstream.shapes[target.table]
            columns = tuple(each for each in step.columns if each in shape.types and each not in shape.generated)
            inserts.append(RowWrite(("insert", target.table, columns, ""), (_values(target, columns),), at))
    yield from _updates(steps, updates)
    yield from inserts


def _updates(steps: Sequence[RowPush], updates: dict[int, tuple[UpstreamRow, Version]]) -> Iterator[RowWrite]:
    freeing = {steps[at].frees: at for at in updates if steps[at].frees}
    for first in list(updates):
        # A rename waits for the one that frees its key.
        chain: dict[int, tuple[UpstreamRow, Version]] = {}
        at: int | None = first
        while at is not None and at in updates:
            chain[at] = updates.pop(at)
            at = freeing.get(steps[at].takes)
        if at is not None and at in chain:
            # Rows that swap keys: one steps aside first.
            found, target = chain[at]
            aside = Version(target.table, {"key": f"udm_{uuid.uuid4().hex}"})
            yield _update(found, aside, ("key",), at)
            chain[at] = (replace(found, row=replace(found.row, values=aside.values), shares_key=False), target)
        for at, (found, target) in reversed(chain.items()):
            yield _update(found, target, tuple(steps[at].columns), at)


def _update(found: UpstreamRow, target: Version, columns: tuple[str, ...], step: int) -> RowWrite:
    test, parameters = _test(found)
    return RowWrite(("update", target.table, columns, test), (*parameters, _values(target, columns)), step)


def _test(found: UpstreamRow) -> tuple[str, tuple[Any, Any]]:
    """The condition that names the row, on the parameters $1 and $2."""
    if (found.shares_key or found.stored.key is None) and found.row.place:
        return "t.key IS NOT DISTINCT FROM $1 AND t.ctid = $2::tid", (found.stored.key, found.row.place)
    return "t.key = $1 AND $2::text IS NULL", (found.stored.key, None)


def _values(target: Version, columns: Sequence[str]) -> str:
    return dump({column: target.values.get(column) for column in columns})
