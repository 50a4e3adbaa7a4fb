"""Claude Code: projects/<project>/memory/, where one file is one memory and MEMORY.md is their index.

Its description is the title, its body the summary, its type the tag, and the session that wrote it the evidence.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import quote

from store.base.errors import UdmError
from store.base.text_files import parse_data
from store.base.wording import listed
from store.formats.assistants import markdown
from store.formats.assistants.markdown import Items, front_matter, split_lines
from store.formats.assistants.memories import memory_row
from store.formats.batch import Batch, Format
from store.formats.source import Source
from store.model.documents import Budget
from store.model.provenance import Origin

NAME = "claude-code"
INDEX = "MEMORY.md"
_INDEX_LINES = 200
_LINK = re.compile(r"\**\[(?:[^\][]|\[[^\][]*+\])*+\]\((?:\./)?([^()/]++)(?<=\.md)\)")
_FIELD = re.compile(r"^[ \t]*+(\w++):[ \t]*+(\S.*+)", re.MULTILINE)


def _finds(root: Path) -> Iterator[tuple[str, Path]]:
    patterns = ("projects/*/memory/*.md", *(["*/memory/*.md"] if root.resolve().name == "projects" else []))
    for path in (path for pattern in patterns for path in sorted(root.glob(pattern))):
        yield path.relative_to(root).as_posix(), path


def _fields(source: Source) -> dict[str, str]:
    """The front matter, with `metadata` laid flat. A model writes it, so it is not always valid YAML."""
    written = front_matter(source.text)[0]
    fields: Any = None
    with suppress(UdmError):
        fields = parse_data(written, source.name, is_json=False)
    as_written = {name: value.strip() for name, value in _FIELD.findall(written)}
    if not isinstance(fields, dict):
        fields = as_written
    # YAML would end "Blocked by bug #12" at the hash.
    fields |= {name: text for name, text in as_written.items() if text.startswith(f"{fields.get(name)} #")}
    fields |= fields["metadata"] if isinstance(fields.get("metadata"), dict) else {}
    return {name: value for name, value in fields.items() if isinstance(value, str) and value.strip()}


def _is_memory(source: Source) -> bool:
    fields = _fields(source).keys() if source.is_markdown and source.file_name != INDEX else set()
    in_place = source.folders[-1:] == ("memory",) and {"name", "description"} <= fields
    return in_place or ("type" in fields and bool({"name", "description"} & fields)) or "originSessionId" in fields


def _is_index(source: Source) -> bool:
    if source.file_name != INDEX:
        return False
    items = [item for item in Items(source.text, source.name).found if not item.is_label]
    links = sum(bool(_LINK.match(item.text)) for item in items)
    # An OpenClaw workspace may keep a file of this name in its memory folder too.
    in_place = source.folders[-1:] == ("memory",) and (links > 0 or source.folders[-3:-2] == ("projects",))
    return in_place or 2 * links > len(items)


def _is_transcript(source: Source) -> bool:
    """Beside a memory folder it is read where it lies, and not copied."""
    beside = source.found and source.path and (source.path.parent / "memory" / INDEX).is_file()
    return bool(beside) and source.suffix == ".jsonl" and b'"sessionId"' in source.head


def _read(batch: Batch, source: Source) -> None:
    if source.path and source.suffix == ".jsonl":
        batch.logs_lie_in(source.path.parent)
        return
    # Every project has a folder of this name, so the project is part of a memory's name.
    in_project = source.folders[-3:-2] == ("projects",) and source.folders[-1] == "memory"
    if source.folders[-1:] == ("memory",):
        source.short_name = "/".join([*source.folders[-2 if in_project else -1 :], source.file_name])
    project = source.path.resolve().parent.parent if source.path else None
    if source.file_name == INDEX:
        _read_index(batch, source)
    else:
        _read_memory(batch, source)
    if project and (in_project or any(project.glob("*-*-*-*-*.jsonl"))):
        is_second = in_project and batch.sessions and batch.sessions.parent == project.parent
        if is_second and batch.sessions != project and not source.options.sessions:
            batch.sessions = project.parent
        batch.logs_lie_in(project)


def _read_memory(batch: Batch, source: Source) -> None:
    fields, body = _fields(source), front_matter(source.text)[1].replace("\r\n", "\n").strip()
    origin = Origin(
        source=source.short_name,
        timestamp=fields.get("modified"),
        format=NAME,
        original_id=source.short_name,
        record={**fields, "markdown": body},
    )
    session = fields.get("originSessionId")
    row = memory_row(
        fields.get("description") or fields.get("name") or source.file_name,
        origin,
        key_text=Path(source.file_name).stem,
        summary=body or None,
        tags=[fields["type"]] if "type" in fields else [],
        evidence=[{"source": f"convo:{quote(session, safe='', errors='replace')}"}] if session else [],
    )
    batch.add_memories(source, NAME, [row])


def _read_index(batch: Batch, source: Source) -> None:
    """Its links are no memories. Whatever else it says is: earlier versions kept their notes there."""
    items, size = Items(source.text, source.name), len(split_lines(source.text.rstrip()))
    unread = (_INDEX_LINES + 1, size) if size > _INDEX_LINES else (None, None)
    budget = Budget("Claude Code", size, _INDEX_LINES, "lines", *unread)
    origin = Origin(source=source.short_name, format=markdown.NAME)
    markdown.add_file(batch, source, items, origin, lambda item: not _LINK.match(item.text), budget)
    linked = [link[1] for item in items.found if (link := _LINK.match(item.text))]
    if linked and not source.found:
        batch.note(f"{source.name} is only an index. To read the memories that it lists, import its folder.")
    elif missing := [name for name in linked if name not in source.neighbours]:
        batch.warn(f"{source.name} lists files that are not there: {listed(name[:80] for name in missing)}.")


FORMAT = Format(
    "Claude Code",
    lambda source: _is_memory(source) or _is_index(source) or _is_transcript(source),
    _read,
    NAME,
    finds=_finds,
)
