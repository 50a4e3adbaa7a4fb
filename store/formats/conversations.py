"""Files that hold only conversations: session logs and OpenClaw's database, activity events and evaluation cases."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from store.base.errors import UdmError
from store.base.progress import QUIET, Progress
from store.base.text_files import parse_data
from store.conversations.cases import HISTORIES, case_conversations
from store.conversations.entries import UnreadableLogError, read_log
from store.conversations.events import ENVELOPE, read_events
from store.conversations.log_database import LogDatabase
from store.conversations.log_files import LogCopy, is_log, log_file
from store.conversations.turns import Conversation
from store.formats.batch import Batch, Format
from store.formats.source import Source

_EVENTS = re.compile(rf'\s*+[\[{{].{{0,2000}}?(?<!\\)"{ENVELOPE}"\s*+:', re.DOTALL)
_CASE = re.compile(rf'^{HISTORIES}\s*+:|(?<!\\)"{HISTORIES}"\s*+:\s*+\[', re.MULTILINE)


def read_conversations(path: Path, progress: Progress = QUIET) -> list[Conversation] | None:
    """None if the file holds no conversations."""
    read = _reader(Source.on_disk(path, progress=progress)) if path.is_file() else None
    return read() if read else None


def _reader(source: Source) -> Callable[[], list[Conversation]] | None:
    if copies := _logs_in(source):
        return lambda: [
            read_log(log.conversation, log.lines(), log.name, log.closed, source.progress) for log in copies
        ]
    if source.is_json and _EVENTS.match(source.text):
        return lambda: read_events(_event_records(source), source.file_name)
    if source.suffix in (".yaml", ".yml", ".json") and _CASE.search(source.text):
        case = parse_data(source.text, source.name, is_json=source.suffix == ".json")
        return (lambda: case_conversations(case, source.name, source.file_name)) if isinstance(case, dict) else None
    return None


def _logs_in(source: Source) -> list[LogCopy]:
    """Logs are read only from the disk."""
    if source.path is None or source.is_markdown:
        return []
    try:
        if source.is_sqlite:
            return LogDatabase(source.path).copies()
        return [log] if is_log(log := log_file(source.path.resolve(), source.path.name)) else []
    except UnreadableLogError as error:
        if ".jsonl" in source.file_name and source.suffix == ".zst":
            raise UdmError(f"Cannot read {source.name}: {error}.") from error
        return []


def _event_records(source: Source) -> Iterator[tuple[Any, str, str]]:
    """One event, an array of them (bare or in an object), or one a line; each with its place and JSON pointer."""
    values, in_array = source.values, source.text.lstrip().startswith("[")
    if len(values) == 1 and not in_array and ENVELOPE not in source.first:
        for name, items in source.first.items():
            if isinstance(items, list) and items:
                yield from ((item, source.name, f"/{name}/{n}") for n, item in enumerate(source.track(items)))
                return
    for n, each in enumerate(source.track(values)):
        is_line = len(values) > 1 and not in_array
        yield each.value, source.at(each.line if is_line else None), f"/{n}" if in_array else ""


def _read(batch: Batch, source: Source) -> None:
    if read := _reader(source):
        batch.add_conversations(source, read())


FORMAT = Format("a conversation log", lambda source: _reader(source) is not None, _read)
