"""Hermes Agent: memories/MEMORY.md and USER.md, whose entries stand between section signs, and state.db."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from pydantic import AliasPath, BaseModel, Field, ValidationError

from store.base.errors import UdmError
from store.base.limits import parse_json
from store.base.text_files import read_data, with_newlines
from store.base.times import from_unix
from store.formats.assistants.markdown import WRITER, Items
from store.formats.assistants.memories import (
    Message,
    TextIds,
    by_conversation,
    home_of,
    memory_row,
    memory_text,
    text_in,
    words_of,
)
from store.formats.batch import Batch, Format
from store.formats.edits import Edits, RefusedError, ending_of
from store.formats.source import Source
from store.merge.merging import IncomingRow
from store.model.documents import Budget
from store.model.provenance import Origin
from store.model.rows import Row

NAME = "hermes"
_FILES = ("MEMORY.md", "USER.md")
_SEPARATOR = "\n§\n"
# Hermes itself does not split where an editor has left spaces after the sign.
_WRITTEN_SEPARATOR = re.compile(r"\n§[ \t]*+\n")
_SEPARATOR_AS_WRITTEN = re.compile(r"((?:\r\n?|\n)§[ \t]*+(?:\r\n?|\n))")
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


def _recognises(source: Source) -> bool:
    if source.is_sqlite:
        return source.has_table("sessions") and source.has_table("messages", "session_id", "role", "timestamp")
    if not source.is_markdown or (source.found and source.file_name not in _FILES):
        return False
    if _WRITTEN_SEPARATOR.search(with_newlines(source.text)):
        return True
    # One entry has no separator, but other programs keep Markdown lists in a folder of the same name.
    in_place = source.folders[-1:] == ("memories",) and source.file_name in _FILES
    return in_place and not any(item.marker or item.context.headings for item in Items(source.text, source.name).found)


def _entries(source: Source) -> list[IncomingRow]:
    rows, ids, line = [], TextIds(), 1
    for piece in source.track(_WRITTEN_SEPARATOR.split(with_newlines(source.text))):
        if entry := piece.strip():
            record = {"line": line, "markdown": entry}
            id = ids.next(source.short_name, entry)
            rows.append(memory_row(entry, Origin(source=source.short_name, format=NAME, original_id=id, record=record)))
        line += piece.count("\n") + 2
    return rows


def _limit(source: Source) -> int:
    settings = _Settings.model_validate({})
    if source.path and source.folders[-1:] == ("memories",):
        with suppress(UdmError, ValidationError):
            settings = _Settings.model_validate(read_data(source.path.resolve().parent.parent / "config.yaml"))
    return settings.user if source.file_name == "USER.md" else settings.memory


def _read(batch: Batch, source: Source) -> None:
    if source.is_sqlite:
        batch.add_conversations(source, by_conversation(NAME, source.file_name, _messages(source)))
        return
    if source.folders[-1:] == ("memories",):
        source.short_name = f"memories/{source.file_name}"
    rows, limit = _entries(source), _limit(source)
    size = len(_SEPARATOR.join(row.values["title"] for row in rows))
    batch.add_memories(source, NAME, rows, Budget("Hermes", size, limit, "characters"))
    if any(separator != _SEPARATOR for separator in _WRITTEN_SEPARATOR.findall(with_newlines(source.text))):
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


def _write(source: Source, edits: Edits) -> None:
    file = edits.file(source)
    text = file.before or ""
    ending, limit = ending_of(text), _limit(source)
    # Entries and separators alternate.
    pieces = _SEPARATOR_AS_WRITTEN.split(text)
    places = [at for at in range(0, len(pieces), 2) if pieces[at].strip()]
    for row in (*edits.changed.values(), *edits.additions):
        if row and len(memory_text(row)) > limit:
            raise RefusedError(row, f"Hermes would refuse to change a file with an entry of over {limit:,} characters")
    for position, row in sorted(edits.changed.items(), reverse=True):
        at = places[position]
        if row:
            pieces[at] = pieces[at].replace(pieces[at].strip(), _joined([memory_text(row)]).replace("\n", ending), 1)
        else:
            del pieces[max(at - 1, 0) : max(at + 1, 2)]
    # Hermes keeps one of two equal entries.
    there = {*map(words_of, pieces)}
    added = _joined(dict.fromkeys(each for each in map(memory_text, edits.additions) if words_of(each) not in there))
    kept = "".join(pieces).rstrip()
    whole = _SEPARATOR.replace("\n", ending).join(filter(None, (kept, added.replace("\n", ending))))
    if whole != text.rstrip():
        file.after = whole and whole + text[len(text.rstrip()) :]
        if len(whole.replace(ending, "\n")) > limit:
            edits.notes.append(f"{source.name} will be over its {limit:,} characters, so Hermes can add no entry.")


def _rebuild(rows: Sequence[Row], additions: Sequence[Row]) -> str:
    return _joined(map(memory_text, (*rows, *additions)))


def _joined(texts: Iterable[str]) -> str:
    """A line of an entry that is only a section sign would split it, so it gets a space."""
    return _SEPARATOR.join(re.sub(r"(?m)(?<=\n)§(?=[ \t\r]*+$)", " §", text.strip()) for text in texts if text.strip())


def _copies(path: Path) -> Iterator[Path]:
    """Hermes sets a file aside when it finds it changed in a way that it cannot read."""
    yield from (*path.parent.glob(f"{path.name}.bak.*"), *path.parent.parent.glob("state.db*"))


def _places() -> Iterator[tuple[Path, list[Path]]]:
    home = home_of("HERMES_HOME", "~/.hermes")
    for each in (home, *sorted(home.glob("profiles/*"))):
        yield each, [path for _, path in _finds(each) if path.suffix == ".md"]


_WRITER = WRITER._replace(
    write=_write, lock=lambda path: path.with_name(f"{path.name}.lock"), copies=_copies, rebuild=_rebuild
)
FORMAT = Format("Hermes", _recognises, _read, NAME, known_by="file", finds=_finds, writer=_WRITER, places=_places)
