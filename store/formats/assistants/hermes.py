"""Hermes Agent: memories/MEMORY.md and USER.md, whose entries stand between section signs, and state.db."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from pydantic import AliasPath, BaseModel, Field, ValidationError

from store.base.errors import UdmError
from store.base.limits import parse_json
from store.base.text_files import read_data
from store.base.times import from_unix
from store.formats.assistants.markdown import Items
from store.formats.assistants.memories import (
    Message,
    TextIds,
    by_conversation,
    memory_row,
    memory_text,
    text_in,
    words_of,
)
from store.formats.batch import Batch, Edits, Format
from store.formats.source import Source
from store.merge.intake import IncomingRow
from store.model.documents import Budget
from store.model.provenance import Origin
from store.model.rows import Row

NAME = "hermes"
_FILES = ("MEMORY.md", "USER.md")
_SEPARATOR = "\n§\n"
# Hermes itself does not split where an editor has left spaces after the sign.
_WRITTEN_SEPARATOR = re.compile(r"\n§[ \t]*+\n")
_STRUCTURED = "\0json:"
# Hermes files its own summary of earlier turns under the user's name.
_SUMMARIES = ("[CONTEXT COMPACTION", "[CONTEXT SUMMARY]")


class _Settings(BaseModel):
    """What we need of config.yaml."""

    memory: int = Field(2_200, validation_alias=AliasPath("memory", "memory_char_limit"))
    user: int = Field(1_375, validation_alias=AliasPath("memory", "user_char_limit"))


def _finds(root: Path) -> Iterator[tuple[str, Path]]:
    folder = root if root.resolve().name == "memories" else root / "memories"
    if present := [name for name in _FILES if (folder / name).is_file()]:
        yield from ((f"memories/{name}", folder / name) for name in present)
        yield "state.db", folder.resolve().parent / "state.db"


def _text(source: Source) -> str:
    return source.text.replace("\r\n", "\n").replace("\r", "\n")


def _recognises(source: Source) -> bool:
    if source.is_sqlite:
        return source.has_table("sessions") and source.has_table("messages", "session_id", "role", "timestamp")
    if not source.is_markdown or (source.found and source.file_name not in _FILES):
        return False
    if _WRITTEN_SEPARATOR.search(_text(source)):
        return True
    # One entry has no separator, but other programs keep Markdown lists in a folder of the same name.
    in_place = source.folders[-1:] == ("memories",) and source.file_name in _FILES
    return in_place and not any(item.marker or item.context.headings for item in Items(source.text, source.name).found)


def _entries(source: Source) -> list[IncomingRow]:
    rows, ids, line = [], TextIds(), 1
    for piece in source.track(_WRITTEN_SEPARATOR.split(_text(source))):
        if entry := piece.strip():
            record = {"line": line, "markdown": entry}
            id = ids.next(source.short_name, entry)
            rows.append(memory_row(entry, Origin(source=source.short_name, format=NAME, original_id=id, record=record)))
        line += piece.count("\n") + 2
    return rows


def _read(batch: Batch, source: Source) -> None:
    if source.is_sqlite:
        batch.add_conversations(source, by_conversation(NAME, source.file_name, _messages(source)))
        return
    settings = _Settings.model_validate({})
    if source.folders[-1:] == ("memories",):
        source.short_name = f"memories/{source.file_name}"
        with suppress(UdmError, ValidationError):
            config = read_data(source.path.resolve().parent.parent / "config.yaml") if source.path else {}
            settings = _Settings.model_validate(config)
    rows = _entries(source)
    size = len(_SEPARATOR.join(row.values["title"] for row in rows))
    limit = settings.user if source.file_name == "USER.md" else settings.memory
    batch.add_memories(source, NAME, rows, Budget("Hermes", size, limit, "characters"))
    if any(separator != _SEPARATOR for separator in _WRITTEN_SEPARATOR.findall(_text(source))):
        batch.warn(f"{source.name}: a section sign has spaces after it, so Hermes reads two entries as one.")


def _messages(source: Source) -> Iterator[tuple[str, Message]]:
    # A turn that is neither active nor compacted was taken back by the user.
    stands = "active OR compacted" if source.has_table("messages", "active", "compacted") else "1"
    query = f"SELECT id, session_id, role, CAST(content AS BLOB), timestamp, {stands} FROM messages ORDER BY id"
    seen = set()
    for id, session, role, content, time, is_kept in source.track(source.database.execute(query).fetchall()):
        text = (content or b"").decode(errors="replace")
        if text.startswith(_STRUCTURED):
            text = text_in(parse_json(text.removeprefix(_STRUCTURED), f"{source.name}, message {id}"))
        # Compaction writes the last turns a second time.
        is_new = (session, role, text, time) not in seen
        seen.add((session, role, text, time))
        role = "system" if text.startswith(_SUMMARIES) else role
        yield session, Message(role, text if is_kept and is_new else "", from_unix(time), str(id))


def _rewrite(source: Source, edits: Edits) -> str:
    texts = [text for text in edits.texts_for(_entries(source)) if text is not None]
    there = {*map(words_of, texts)}
    text = _joined([*texts, *(text for text in map(memory_text, edits.additions) if words_of(text) not in there)])
    return text.replace("\n", "\r\n") if "\r\n" in source.text else text


def _rebuild(rows: Sequence[Row], additions: Sequence[Row]) -> str:
    return _joined(map(memory_text, (*rows, *additions)))


def _joined(texts: Iterable[str]) -> str:
    """A line of an entry that is only a section sign would split it, so it gets a space."""
    return _SEPARATOR.join(re.sub(r"(?m)(?<=\n)§(?=[ \t\r]*+$)", " §", text.strip()) for text in texts if text.strip())


FORMAT = Format("Hermes", _recognises, _read, NAME, known_by="file", finds=_finds, rewrite=_rewrite, rebuild=_rebuild)
