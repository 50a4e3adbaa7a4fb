"""Recognising a file of conversations by its content, and reading it."""

import json
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from store.base.errors import UdmError
from store.base.limits import parse_json
from store.base.progress import Progress
from store.base.text_files import parse_data
from store.conversations.cases import HISTORIES, case_conversations
from store.conversations.log_database import LogDatabase
from store.conversations.log_files import LogCopy
from store.conversations.log_folder import log_file
from store.conversations.openclaw import UnreadableLogError, read_log
from store.conversations.pointers import log_name
from store.conversations.turns import Conversation
from store.formats.importers.decoding import glimpse
from store.formats.importers.source import Source

_SNIFFED_BYTES = 2**20
_SNIFFED_LINES = 50
_EVENTS = re.compile(r'\s*[\[{].{0,2000}?(?<!\\)"activity_event"\s*:', re.DOTALL)
_CASE = re.compile(rf'^{HISTORIES}\s*:|(?<!\\)"{HISTORIES}"\s*:\s*\[', re.MULTILINE)


def read_conversations(path: Path, progress: Progress | None = None) -> list[Conversation] | None:
    """An OpenClaw log, archive or database, activity events, or an evaluation case. None: not such a file."""
    return conversations_in(Source.on_disk(path), progress) if path.is_file() else None


def conversations_in(source: Source, progress: Progress | None = None) -> list[Conversation] | None:
    """The same for any file of an import. OpenClaw's own are read only from the disk."""
    start = source.read_bytes(_SNIFFED_BYTES)
    if path := source.path:
        try:
            if start.startswith(b"SQLite format 3\0"):
                return _read_database(path, progress)
            if _is_log(log := log_file(path.resolve(), path.name)):
                return [_whole(log, progress)]
        except OSError as error:
            raise UdmError(f"Cannot read {path}: {error.strerror}.") from error
    beginning = glimpse(start)
    if _EVENTS.match(beginning):
        from store.conversations.events import read_events

        return read_events(_event_records(source.text, source.name, progress), source.file_name)
    if source.suffix in (".yaml", ".yml", ".json") and _CASE.search(beginning):
        case = parse_data(source.text, source.name, is_json=source.suffix == ".json")
        return case_conversations(case, source.name, source.file_name) if isinstance(case, dict) else None
    return None


def _event_records(text: str, where: str, progress: Progress | None) -> Iterator[tuple[Any, str, str]]:
    """One event, an array of them (bare or in an object), or one a line."""
    lines = [(number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip()]
    records: Iterator[tuple[Any, str, str]]
    if len(lines) > 1 and lines[0][1].lstrip().startswith("{") and _parsed(lines[0][1]) is not None:
        records = ((parse_json(line, where, number), f"{where}, line {number}", "") for number, line in lines)
    else:
        data, pointer = parse_json(text, where), ""
        if isinstance(data, dict) and "activity_event" not in data:
            lists = ((items, f"/{name}") for name, items in data.items() if isinstance(items, list) and items)
            data, pointer = next(lists, (data, ""))
        listed = enumerate(data) if isinstance(data, list) else None
        records = ((item, where, f"{pointer}/{n}") for n, item in listed) if listed else iter([(data, where, pointer)])
    for done, record in enumerate(records):
        if progress and done % 64 == 0:
            progress.step("Reading activity events")
        yield record


def _parsed(line: str | bytes) -> Any:
    try:
        return json.loads(line)
    except (ValueError, RecursionError):
        return None


def _is_log(log: LogCopy) -> bool:
    """The header can be lost and lines can be damaged, so any of the first lines may tell."""
    try:
        for _, raw in islice(log.lines(), _SNIFFED_LINES if log_name(log.name) else 1):
            entry = _parsed(raw) if b'"type"' in raw and raw.lstrip(b"\xef\xbb\xbf \t").startswith(b"{") else None
            entry = entry if isinstance(entry, dict) else {}
            kind = entry.get("type")
            if (kind == "session" and "id" in entry) or (kind == "message" and isinstance(entry.get("message"), dict)):
                return True
    except UnreadableLogError as error:
        if log.name.endswith(".zst") and log_name(log.name):
            raise UdmError(f"Cannot read {log.path}: {error}.") from error
    return False


def _whole(log: LogCopy, progress: Progress | None) -> Conversation:
    return read_log(log.conversation, log.lines(), log.name, log.closed, progress)


def _read_database(path: Path, progress: Progress | None) -> list[Conversation] | None:
    try:
        database = LogDatabase(path)
        return [_whole(copy, progress) for copy in database.copies()] if database.holds_transcripts else None
    except UnreadableLogError:
        return None
