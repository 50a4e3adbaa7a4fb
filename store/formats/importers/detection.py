"""Telling a file's format from its name and content, and handing it to its reader."""

import re

from store.base.errors import UdmError
from store.conversations.reading import conversations_in
from store.formats.importers import columns, markdown, mem0
from store.formats.importers.batch import Batch, FileRead, NotOursError
from store.formats.importers.csv_files import NoHeaderError, read_csv
from store.formats.importers.json_files import read_json
from store.formats.importers.source import Source
from store.formats.importers.sql_dumps import looks_like_sql, read_dump
from store.formats.importers.sqlite_files import is_sqlite, read_sqlite
from store.formats.importers.table_rows import Surroundings

_JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
_CSV_SUFFIXES = (".csv", ".tsv", ".tab")
# Of the files in a folder, only these are opened as text.
_TEXT_SUFFIXES = (*_JSON_SUFFIXES, *_CSV_SUFFIXES, *markdown.SUFFIXES, ".sql")
_JSON_OPENING = re.compile(r'\s*+(?:\{\s*+["}]|\[\s*+[{\[\]])')
_MEMORY_IN_NAME = re.compile(r"mem0|memor(y|ies)|extraction", re.IGNORECASE)
_MEMORY_IN_TEXT = re.compile(rb'"(?:memory|entityType|profileFields|factoids|activity_event)"\s*:|PostgreSQL database')
_FORMATS = (
    "JSON, JSON Lines, CSV, a plain pg_dump, SQLite, mem0, OpenMemory, MCP memory, Markdown or a conversation log"
)


class EmptyFileError(NotOursError):
    """Some jobs write an empty file for an empty table, so among other files it is only a warning."""


def read_file(batch: Batch, source: Source, around: Surroundings) -> None:
    """Raises NotOursError, with nothing added to `batch`, for a file that holds nothing that we import."""
    _read_by_kind(batch, source, around)
    if source.guessed_encoding:
        batch.warn(f"{source.name} is not UTF-8, so it was read as Windows-1252. If that is wrong, add --encoding.")


def _read_by_kind(batch: Batch, source: Source, around: Surroundings) -> None:
    is_table = columns.table_in_name(source.file_name) is not None
    if not is_table and _read_as_conversations(batch, source):
        return
    if is_sqlite(source):
        read_sqlite(batch, source, around)
        return
    if around.found and not is_table and source.suffix not in _TEXT_SUFFIXES:
        raise NotOursError(f"{source.name} is not {_FORMATS}.")
    if source.head.startswith(b"PGDMP"):
        raise UdmError(f"{source.name} is a custom-format dump. Make it plain: pg_restore -f dump.sql {source.name}")
    _read_text(batch, source, around)


def _read_as_conversations(batch: Batch, source: Source) -> bool:
    conversations = conversations_in(source, batch.progress)
    if conversations is not None:
        batch.conversations += conversations
        batch.files.append(FileRead(source.name, "conversations", len(conversations), "conversation"))
    return conversations is not None


def _read_text(batch: Batch, source: Source, around: Surroundings) -> None:
    suffix = source.suffix
    if suffix not in _TEXT_SUFFIXES and b"\0\0\0\0" in source.head:
        raise NotOursError(f"{source.name} is not {_FORMATS}.")
    if not source.text or source.text.isspace():
        raise EmptyFileError(f"{source.name} is empty.")
    if suffix in markdown.SUFFIXES:
        _read_markdown(batch, source, around)
    elif _JSON_OPENING.match(source.text):
        read_json(batch, source, around)
    elif suffix not in _JSON_SUFFIXES and looks_like_sql(source):
        read_dump(batch, source)
    else:
        try:
            read_csv(batch, source, around)
        except NoHeaderError as error:
            if suffix in _JSON_SUFFIXES:
                read_json(batch, source, around)
            elif suffix in _CSV_SUFFIXES or batch.options.table:
                raise
            else:
                raise NotOursError(f"{source.name} is not {_FORMATS}.") from error


def _read_markdown(batch: Batch, source: Source, around: Surroundings) -> None:
    if mem0.is_markdown_export(source):
        mem0.read_markdown_export(batch, source)
    elif around.found and not markdown.is_memory_file(source.short_name):
        raise NotOursError(f"{source.name} is not one of OpenClaw's memory files.")
    else:
        markdown.read_markdown(batch, source)


def is_surely_memory(source: Source) -> bool:
    """True when a file in a folder is one of ours by its name or first words, so that damage must stop the import."""
    if columns.table_in_name(source.file_name) or columns.table_in_short_name(source.file_name):
        return True
    if markdown.is_memory_file(source.short_name) or _MEMORY_IN_NAME.search(source.file_name):
        return True
    try:
        head = source.head.replace(b"\0", b"")
    except UdmError:
        return False
    return bool(_MEMORY_IN_TEXT.search(head)) or all(word in head.lower() for word in (b"key", b"evidence"))
