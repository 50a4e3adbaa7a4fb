"""Recognising a file of conversations by its content, and reading it."""

import codecs
import json
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from store.conversations.cases import HISTORIES, case_conversations, load_yaml
from store.conversations.log_database import LogDatabase
from store.conversations.log_files import LogCopy
from store.conversations.log_folder import log_file
from store.conversations.openclaw import UnreadableLogError, read_log
from store.conversations.pointers import log_name
from store.conversations.turns import Conversation
from store.errors import UdmError
from store.limits import MAX_UNPACKED_BYTES, parse_json
from store.progress import Progress

_SNIFFED_BYTES = 2**20
_SNIFFED_LINES = 50
_EVENTS = re.compile(r'\s*[\[{].{0,2000}?(?<!\\)"activity_event"\s*:', re.DOTALL)
_CASE = re.compile(rf'^{HISTORIES}\s*:|(?<!\\)"{HISTORIES}"\s*:\s*\[', re.MULTILINE)


def read_conversations(path: Path, progress: Progress | None = None) -> list[Conversation] | None:
    """An OpenClaw log, archive or database, activity events, or an evaluation case. None: not such a file."""
    if not path.is_file():
        return None
    try:
        with path.open("rb") as file:
            start = file.read(_SNIFFED_BYTES)
        if start.startswith(b"SQLite format 3\0"):
            return _read_database(path, progress)
        encoding = "utf-16" if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig"
        beginning = start.decode(encoding, errors="replace")
        log = log_file(path.resolve(), path.name)
        if _is_log(log):
            return [_whole(log, progress)]
        if _EVENTS.match(beginning):
            from store.conversations.events import read_events

            return read_events(_event_records(_text(path, encoding), str(path), progress), path.name)
        if path.suffix.lower() in (".yaml", ".yml", ".json") and _CASE.search(beginning):
            text = _text(path, encoding)
            case = parse_json(text, str(path)) if path.suffix.lower() == ".json" else load_yaml(text, str(path))
            return case_conversations(case, str(path), path.name) if isinstance(case, dict) else None
    except OSError as error:
        raise UdmError(f"Cannot read {path}: {error.strerror}.") from error
    return None


def _text(path: Path, encoding: str) -> str:
    if path.stat().st_size > MAX_UNPACKED_BYTES:
        raise UdmError(f"{path} is larger than the limit of {MAX_UNPACKED_BYTES // 2**20:,} MiB.")
    try:
        return path.read_bytes().decode(encoding)
    except UnicodeDecodeError as error:
        raise UdmError(f"{path} is not UTF-8 text: byte {error.start:,} cannot be read.") from error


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
