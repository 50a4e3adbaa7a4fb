"""Writing a push's steps to Postgres, and finding out which of them it refuses."""

import uuid
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any, NamedTuple

import psycopg
from psycopg.sql import SQL, Composed, Identifier

from store.base.jsontext import dump
from store.base.progress import Progress
from store.merge.merging import Version
from store.model.tables import Table
from store.postgres.steps import Found, Step
from store.postgres.upstream import Upstream, server_message

_STATEMENTS_PER_BATCH = 200
_CHECK_NOW = "SET CONSTRAINTS ALL IMMEDIATE"
# Data, constraints, a view's check option, a trigger's exception, and a missing privilege or policy.
_ABOUT_THE_ROW = ("22", "23", "27", "44", "54", "P0", "42501", "428C9")


class _IgnoredError(Exception):
    """A statement succeeded and wrote no row."""


class Statement(NamedTuple):
    """Statements of one `form` (verb, table, columns, test) have the same SQL."""

    form: tuple[str, Table, tuple[str, ...], str]
    parameters: tuple[Any, ...]
    step: int


def write(upstream: Upstream, steps: Sequence[Step], progress: Progress) -> dict[int, str]:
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


def _one_by_one(upstream: Upstream, statements: Sequence[Statement], progress: Progress) -> dict[int, str]:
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


def _run(upstream: Upstream, statements: Sequence[Statement], progress: Progress) -> None:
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


def _statements(upstream: Upstream, steps: Sequence[Step]) -> Iterator[Statement]:
    """Deletions, updates and then insertions, so that a key is free before another row takes it."""
    updates: dict[int, tuple[Found, Version]] = {}
    inserts = []
    for at, step in enumerate(steps):
        found, target = step.found, step.target
        if found and target and found.stored.table is target.table:
            updates[at] = (found, target)
            continue
        if found:
            test, parameters = _test(found)
            yield Statement(("delete", found.stored.table, (), test), parameters, at)
        if target:
            shape = upstream.shapes[target.table]
            columns = tuple(each for each in step.columns if each in shape.types and each not in shape.generated)
            inserts.append(Statement(("insert", target.table, columns, ""), (_values(target, columns),), at))
    yield from _updates(steps, updates)
    yield from inserts


def _updates(steps: Sequence[Step], updates: dict[int, tuple[Found, Version]]) -> Iterator[Statement]:
    freeing = {steps[at].frees: at for at in updates if steps[at].frees}
    for first in list(updates):
        # A rename waits for the one that frees its key.
        chain: dict[int, tuple[Found, Version]] = {}
        at: int | None = first
        while at is not None and at in updates:
            chain[at] = updates.pop(at)
            at = freeing.get(steps[at].takes)
        if at is not None and at in chain:
            # Rows that swap keys: one steps aside first.
            found, target = chain[at]
            aside = Version(target.table, {"key": f"udm_{uuid.uuid4().hex}"})
            yield _update(found, aside, ("key",), at)
            chain[at] = (replace(found, stored=aside, shares_key=False), target)
        for at, (found, target) in reversed(chain.items()):
            yield _update(found, target, tuple(steps[at].columns), at)


def _update(found: Found, target: Version, columns: tuple[str, ...], step: int) -> Statement:
    test, parameters = _test(found)
    return Statement(("update", target.table, columns, test), (*parameters, _values(target, columns)), step)


def _test(found: Found) -> tuple[str, tuple[Any, Any]]:
    """The condition that names the row, on the parameters $1 and $2."""
    if (found.shares_key or found.stored.key is None) and found.place:
        return "t.key IS NOT DISTINCT FROM $1 AND t.ctid = $2::tid", (found.stored.key, found.place)
    return "t.key = $1 AND $2::text IS NULL", (found.stored.key, None)


def _values(target: Version, columns: Sequence[str]) -> str:
    return dump({column: target.values.get(column) for column in columns})
