"""The approved changes as one Postgres statement, which changes nothing unless every old value is still there."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from datetime import tzinfo
from itertools import count

from store.base.jsontext import as_text, dump
from store.base.pgarray import format_array
from store.base.progress import Progress
from store.base.times import parse_time, parse_zone
from store.base.wording import counted
from store.db.store import Store
from store.formats.batch import Output, OutputFile
from store.merge.bases import Bases
from store.merge.merging import is_empty
from store.merge.unpushed import Unpushed, unpushed, unpushed_for_file, unwritable
from store.model.lens import Lens
from store.model.rows import Row
from store.model.tables import LIST_COLUMNS, TIME_COLUMNS, Table

FILE_NAME = "patch.sql"
_COUNTED_AS = {"add": "added", "delete": "removed"}
_HEADER = """\
-- Changes approved in udm-tui: {summary}.
-- Apply with: psql "$DSN" -v ON_ERROR_STOP=1 -f patch.sql
-- It is one statement. If a row no longer has the values that a change started from, it stops and changes nothing.
SET client_encoding = 'UTF8';
"""
# With row_security off, reading a table fails if a policy would filter it, also behind a view.
_OPENING = (
    "DECLARE filtered text[] := '{}'; relation text;\nBEGIN\n"
    f"  FOREACH relation IN ARRAY '{{{','.join(table.full_name for table in Table)}}}'::text[] LOOP\n"
    """\
    BEGIN
      SET LOCAL row_security = off;
      EXECUTE format('SELECT FROM %I LIMIT 0', relation);
      SET LOCAL row_security = on;
    EXCEPTION WHEN insufficient_privilege OR undefined_table THEN
      filtered := filtered || relation;
    END;
  END LOOP;
"""
)
# Rows of different people may agree in every standard column.
_OWNER_COLUMNS = ("tenant_id", "tenant", "user_id", "user")


def sql_patch(store: Store, lens: Lens, zone: tzinfo, progress: Progress) -> Output:
    everything = unpushed(store, progress=progress)
    seen, left_out = unpushed_for_file(store, lens, progress) if lens.restricted else (everything, [])
    own = [change for change in seen if not change.is_foreign]
    reasons = {change.row.id: reason for change in own if (reason := _why_not(change))}
    written = {change.row.id for change in own} - reasons.keys()
    with Bases.of(store) as bases:
        for change in (each for each in everything if each.row.id not in written):
            for row_id in written.intersection(bases.absorbed[change.row.id]):
                reasons[row_id] = "it was merged into a row whose change is not in the patch"
            if change.kind == "add" and (row_id := bases.split_from.get(change.row.id, 0)) in written:
                reasons[row_id] = "it was split, and one of its parts is not in the patch"
    changes = [change for change in own if change.row.id not in reasons]

    kinds = Counter(_COUNTED_AS.get(change.kind, "changed") for change in changes)
    counts = {kind: kinds[kind] for kind in ("added", "changed", "removed")}
    summary = ", ".join(f"{number:,} {kind}" for kind, number in counts.items())
    holders = _holders(store, everything)
    body = list(_PatchWriter(zone, holders).of(changes, progress))
    output = Output([OutputFile(FILE_NAME, [_HEADER.format(summary=summary), *_as_one(body)], summary)], counts)
    output.left_out = left_out + [f"{_name(each)}: {reasons[each.row.id]}" for each in own if each.row.id in reasons]
    if foreign := len(seen) - len(own):
        output.notes.append(f"For the {counted(foreign, 'change')} to another tool's memories, use --format changes.")
    return output


def _holders(store: Store, changes: Sequence[Unpushed]) -> Counter[tuple[Table, str]]:
    """How many rows upstream have each key that a change starts from."""
    changed = {change.row.id for change in changes}
    holders = Counter((change.base.table, change.base.key) for change in changes if change.base)
    for table, key in holders:
        holders[table, key] += sum(row.id not in changed for row in store.memory.with_key(key, table))
    return holders


def _name(change: Unpushed) -> str:
    return change.row.name if change.row.values else f"a purged {change.row.table} row"


def _why_not(change: Unpushed) -> str | None:
    if change.purged:
        return "purged text cannot be named in a patch; push removes it"
    if change.base and (problem := unwritable("key", change.base.values.get("key"))):
        return f"Postgres cannot hold its key, which {problem}"
    if change.ours is None:
        return None
    problems = _problems(change.ours, change.fields if change.kind in ("edit", "rename") else None)
    return f"Postgres would refuse it: {'; '.join(problems)}" if problems else None


def _problems(row: Row, columns: Collection[str] | None) -> list[str]:
    """Why the usual upstream schema would refuse the row, or these columns of it. A push asks the server instead."""
    written = [column for column in row.table.columns if columns is None or column in columns]
    problems = [f"{column} {problem}" for column in written if (problem := _problem(row, column))]
    if row.table is Table.HISTORY and not {"start_ts", "end_ts"}.isdisjoint(written):
        start, end = (parse_time(row.values.get(column)) for column in ("start_ts", "end_ts"))
        if start and end and end <= start:
            problems.append("end_ts is not after start_ts")
    return problems


def _problem(row: Row, column: str) -> str | None:
    value = row.values.get(column)
    if value is None:
        return "is null" if column in ("key", *row.table.required, *LIST_COLUMNS) else None
    if column in TIME_COLUMNS and parse_time(value) is None and value not in ("infinity", "-infinity"):
        return "is not a time"
    return unwritable(column, value)


def _as_one(body: list[str]) -> list[str]:
    if not body:
        return []
    quote = next(tag for tag in (f"$patch{n or ''}$" for n in count()) if not any(tag in each for each in body))
    return [f"DO {quote}\n", _OPENING, *body, f"END\n{quote};\n"]


def _text(text: str) -> str:
    """A literal that means the same whatever standard_conforming_strings is, and stands on one line."""
    quoted = text.replace("'", "''")
    escaped = quoted.replace("\\", "\\\\")
    if not escaped.isprintable():
        escaped = "".join(each if each.isprintable() else f"\\U{ord(each):08x}" for each in escaped)
    return f"'{quoted}'" if escaped == quoted else f"E'{escaped}'"


class _PatchWriter:
    def __init__(self, zone: tzinfo, holders: Counter[tuple[Table, str]]) -> None:
        self._zone = zone
        # How many rows upstream have each key, as the statements so far leave them.
        self._holders = holders

    def of(self, changes: Sequence[Unpushed], progress: Progress) -> Iterator[str]:
        """Deletions, updates and then insertions, so that a key is free before another row takes it."""
        renames = [(each.base, each.ours) for each in changes if each.kind == "rename" and each.base and each.ours]
        freed = {(base.table, base.key) for base, _ in renames}
        later = []
        for change in progress.track(changes, "Writing the patch"):
            if change.base and change.kind in ("delete", "move"):
                statement = f"DELETE FROM {change.base.table.full_name}"
                yield self._checked(statement, change.base, (), may_be_gone=change.kind == "delete")
                self._holders[change.base.table, change.base.key] -= 1
        for change in progress.track(changes, "Writing the patch"):
            base, ours = change.base, change.ours
            if not (base and ours and change.kind in ("edit", "rename")):
                continue
            values = {column: self._value(ours, column) for column in change.fields}
            if "key" in values and (ours.table, ours.key) in freed:
                # Its new key is still another row's, so it steps aside first.
                aside = _text(f"udm-tui renames {ours.id}")
                later.append(f"  UPDATE {ours.table.full_name} SET key = {values['key']} WHERE key = {aside};\n")
                values["key"] = aside
            settings = ", ".join(f"{column} = {value}" for column, value in values.items())
            checked = change.fields if change.kind == "edit" else ()
            yield self._checked(f"UPDATE {ours.table.full_name}\n    SET {settings}", base, checked)
            self._holders[base.table, base.key] -= change.kind == "rename"
        yield from later
        for change in progress.track(changes, "Writing the patch"):
            if change.ours and change.kind in ("add", "move"):
                yield self._insert(change.ours)

    def _insert(self, row: Row) -> str:
        values = ", ".join(self._value(row, column) for column in row.table.columns)
        return f"  INSERT INTO {row.table.full_name} ({', '.join(row.table.columns)})\n    VALUES ({values});\n"

    def _checked(self, statement: str, base: Row, columns: Sequence[str], *, may_be_gone: bool = False) -> str:
        """No `columns` means that the whole row must be as it was."""
        holders, table = self._holders[base.table, base.key], base.table.full_name
        names = ["key", *columns] if columns and holders == 1 else base.table.columns
        test = "\n      AND ".join(self._test(base, name) for name in names if name in base.values or name == "key")
        owned = "".join(
            f'\n      AND "{name}"::text = {_text(base.text(name))}' for name in _OWNER_COLUMNS if base.values.get(name)
        )
        test += owned
        with_key = f"(SELECT count(*) FROM {table} WHERE {self._test(base, 'key')})"
        if holders > 1:
            # One of several twins, and only while all are there: a second run must not take another.
            test = f"ctid = (SELECT ctid FROM {table} WHERE {test} LIMIT 1)\n      AND {with_key} >= {holders}"
        # No file shows that a row is gone, so a deletion that an earlier patch made can come round again.
        failed = f"NOT FOUND AND {with_key} >= {holders}" if may_be_gone else "NOT FOUND"
        gone = f"RAISE EXCEPTION '% is gone or has other values; nothing was changed', {_text(base.name)}"
        hidden = f"RAISE EXCEPTION '% may be hidden by row-level security; nothing was changed', {_text(base.name)}"
        return (
            f"  {statement}\n    WHERE {test};\n  IF NOT FOUND AND '{table}' = ANY (filtered) THEN\n    {hidden};\n"
            f"  ELSIF {failed} THEN\n    {gone};\n  END IF;\n"
        )

    def _test(self, base: Row, column: str) -> str:
        value = base.values.get(column)
        if is_empty(value):
            # Many exports cannot tell null from empty.
            empty = "IN ('', '{}', '[]')" if column in LIST_COLUMNS else "= ''"
            return f"coalesce({column}::text, '') {empty}"
        if unwritable(column, value) or (column in TIME_COLUMNS and parse_time(value) is None):
            # No column of the usual type holds this, so it is compared as text and cannot stop the patch by a cast.
            text = as_text(value).replace("\0", "\ufffd").encode(errors="replace").decode()
            return f"{column}::text = {_text(text)}"
        return f"{column} = {self._value(base, column)}"

    def _value(self, row: Row, column: str) -> str:
        """An untyped literal, which Postgres reads as the column's own type."""
        value = row.values.get(column)
        if value is None:
            return "NULL"
        if column in LIST_COLUMNS:
            return _text(format_array(value) if column == "tags" else dump(value))
        if column in TIME_COLUMNS and (
            moment := parse_time(value, parse_zone(row.values.get("timezone")) or self._zone)
        ):
            return _text(moment.isoformat())
        return _text(as_text(value))
