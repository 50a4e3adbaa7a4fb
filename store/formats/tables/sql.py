"""Plain pg_dump files, with COPY or INSERT, and the Supabase dashboard's SQL export. Parsed and never executed.

Transformed: escapes, the spelling of lists and times, and extra columns by their declared type.
Not invented: nothing; other tables and statements are passed over. Labels: the table's.
"""

import re
from contextlib import suppress
from typing import Any

from store.base import limits
from store.base.errors import UdmError
from store.base.pgarray import parse_array
from store.formats.batch import Batch, Format
from store.formats.source import NotOursError, Source
from store.formats.tables.rows import Record, add_table, read_list
from store.formats.tables.sql_parser import SqlText, TokenCursor, unescape
from store.formats.tables.times import from_postgres
from store.model.tables import Table

_OPENING = re.compile(r"\s*+(?:--|/\*|\\restrict|(?:SET|BEGIN|INSERT\s+INTO|CREATE\s+TABLE|COPY)[\s;])", re.IGNORECASE)
_AS_JSON = ("json", "jsonb", "smallint", "integer", "bigint", "numeric", "real", "double")
_CHANGING = (("update",), ("delete", "from"))


def _recognises(source: Source) -> bool:
    if source.suffix == ".sql" or source.head.startswith(b"PGDMP"):
        return True
    return source.may_be_csv and source.suffix not in (".csv", ".tsv", ".json") and bool(_OPENING.match(source.text))


def _read(batch: Batch, source: Source) -> None:
    if source.head.startswith(b"PGDMP"):
        raise UdmError(f"{source.name} is a custom-format dump. Make it plain: pg_restore -f dump.sql {source.name}")
    dump = _Dump(batch, source)
    dump.read()
    if not dump.records:
        raise NotOursError(f"{source.name} holds no COPY or INSERT for {', '.join(each.full_name for each in Table)}.")
    text = source.text
    if "-- PostgreSQL database dump" in text[:200] and "database dump complete" not in text[-1000:]:
        batch.warn(f"{source.name} lacks the line with which pg_dump ends, so it may be cut short.")
    for table, records in dump.records.items():
        add_table(batch, source, "SQL dump", table, records, typed=False)


FORMAT = Format("a plain pg_dump", _recognises, _read)


class _Dump:
    def __init__(self, batch: Batch, source: Source) -> None:
        self._batch = batch
        self._source = source
        self._sql = SqlText(source)
        self._types: dict[Table, dict[str, str]] = {}
        self._names: dict[Table, str] = {}
        self._warned: set[str] = set()
        self.records: dict[Table, list[Record]] = {}

    def read(self) -> None:
        while (tokens := self._sql.statement()) is not None:
            if not tokens:
                continue
            statement = TokenCursor(self._source, tokens)
            if statement.accept("copy"):
                self._copy(statement, from_stdin=any(token.is_("stdin") for token in tokens))
            elif statement.accept("insert", "into"):
                self._insert(statement)
            elif statement.accept("create", "table") or statement.accept("create", "unlogged", "table"):
                statement.accept("if", "not", "exists")
                if table := _table(statement.table_name()):
                    self._types[table] = statement.column_types()
            elif any(statement.accept(*words) for words in _CHANGING) and _table(statement.table_name()):
                self._warn_once(tokens[0].line, "UPDATE and DELETE statements are not carried out")

    def _warn_once(self, line: int, problem: str) -> None:
        if problem not in self._warned:
            self._warned.add(problem)
            self._batch.warn(f"{self._source.at(line)}: {problem}.")

    def _target(self, statement: TokenCursor) -> tuple[Table, list[str]] | None:
        line, name = statement.next.line, statement.table_name()
        if (table := _table(name)) is None:
            return None
        self._source.holds_table = True
        if self._names.setdefault(table, name).removeprefix("public.") != name.removeprefix("public."):
            raise UdmError(
                f"{self._source.at(line)}: both {self._names[table]} and {name} hold rows. "
                "Dump one schema, with pg_dump --schema."
            )
        names = statement.column_names() or list(self._types.get(table, ()))
        if not names:
            self._warn_once(line, "the dump names no columns, so they are taken in the standard order")
        self.records.setdefault(table, [])
        return table, names or list(table.columns)

    def _copy(self, statement: TokenCursor, *, from_stdin: bool) -> None:
        first_line, target = statement.next.line, self._target(statement)
        if target and not (statement.accept("from", "stdin") and statement.next.kind == "end"):
            raise statement.unexpected("COPY … FROM stdin with no options")
        if not from_stdin:
            return
        self._sql.raw_line()
        while True:
            number, line = self._sql.line, self._sql.raw_line()
            if line is None or (self._sql.position > len(self._sql.text) and line.rstrip() != "\\."):
                raise UdmError(f"{self._source.at(first_line)}: the COPY never ends with \\. The file is cut short.")
            if line.rstrip() == "\\.":
                return
            self._sql.step()
            if target and line:
                cells = [None if cell == "\\N" else unescape(cell, in_string=False) for cell in line.split("\t")]
                self._add(*target, cells, number)

    def _insert(self, statement: TokenCursor) -> None:
        if (target := self._target(statement)) is None:
            return
        statement.accept("overriding", "system", "value")
        for cells, line in statement.tuples():
            self._sql.step()
            values = self._add(*target, cells, line)
            if isinstance(evidence := values.get("evidence"), str) and "\\\\" in evidence:
                self._check_dashboard_damage(evidence, line)

    def _check_dashboard_damage(self, evidence: str, line: int) -> None:
        """The dashboard's SQL export doubles the backslashes in jsonb."""
        where, advice = self._source.at(line, "evidence"), "Export the table as CSV or JSON instead"
        if '\\\\"' in evidence and isinstance(read_list(evidence, "evidence", where, typed=False), str):
            raise UdmError(f"{where}: the export is damaged: it doubled a backslash, which breaks the JSON. {advice}.")
        if "_rows" in self._source.file_name:
            self._warn_once(line, f"the dashboard's SQL export may have doubled backslashes in evidence. {advice}")

    def _add(self, table: Table, names: list[str], cells: list[Any], line: int) -> dict[str, Any]:
        if len(cells) != len(names):
            raise UdmError(f"{self._source.at(line)}: {len(cells)} values for the {len(names)} columns of {table}.")
        values = dict(zip(names, cells, strict=True))
        self._source.check_fields(values, line)
        for name, kind in self._types.get(table, {}).items():
            if name not in table.columns and isinstance(values.get(name), str):
                values[name] = _typed(values[name], kind)
        self.records[table].append(Record(values, line))
        return values


def _table(name: str) -> Table | None:
    return next((table for table in Table if name.rpartition(".")[2] == table.full_name), None)


def _typed(text: str, kind: str) -> Any:
    """An extra column's value, as Postgres would give it in JSON."""
    if kind == "boolean":
        return {"t": True, "f": False}.get(text, text)
    if kind == "array":
        return text if (elements := parse_array(text)) is None else elements
    if kind in _AS_JSON:
        with suppress(UdmError):
            return limits.parse_json(text, kind)
    return from_postgres(text) if kind.startswith("timestamp") else text
