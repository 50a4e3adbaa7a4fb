"""OpenClaw: a state folder or a workspace, with MEMORY.md, USER.md, users/*/USER.md and all of memory/.

Any other Markdown list that a person names is read the same way. Templates and transcripts are no memories.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path, PurePosixPath
from typing import Any

from pydantic import AliasPath, BaseModel, Field, ValidationError

from store.base.errors import UdmError
from store.base.jsontext import digest
from store.base.text_files import read_data
from store.base.wording import counted
from store.formats.assistants import markdown
from store.formats.assistants.markdown import DATE, Item, Items
from store.formats.assistants.memories import home_of
from store.formats.batch import Batch, Format
from store.formats.source import NotOursError, Source
from store.model.documents import Budget
from store.model.provenance import Origin, RowContext

_USER_BUDGET = 4_000
# Of a file over its budget, the prompt gets the start and the end, in these shares, and a notice between them.
_HEAD_SHARE = 0.75
_NOTICE_CHARACTERS = 110
_PATTERNS = ("MEMORY.md", "USER.md", "users/*/USER.md", "memory/**/*.md")
_SESSION_TEXT = re.compile(r"\*\*(?:Session Key|Session ID|Source)\*\*:|(user|assistant):")
_PLACEHOLDER = re.compile(r"observed:\s*+YYYY")
_DOCS_LINK = re.compile(r"\[[^\][]*+\]\(/[^()]*+\)")
# The digests of the sentences in the USER.md of a new workspace, from 2026.1.30 to 2026.9.6.
_TEMPLATE = {
    *("19366e38", "3a859d3b", "5092fd32", "8310c850", "882253a3", "a63d0354"),
    *("c1bbccdb", "d7524a66", "d7c8fcfe", "e1a81cc3"),
}


class _Settings(BaseModel):
    """What we need of openclaw.json."""

    workspace: str | None = Field(None, validation_alias=AliasPath("agents", "defaults", "workspace"))
    budget: int = Field(20_000, gt=0, validation_alias=AliasPath("agents", "defaults", "bootstrapMaxChars"))
    agents: list[dict[str, Any]] = Field([], validation_alias=AliasPath("agents", "list"))


def _settings(state: Path) -> _Settings:
    with suppress(UdmError, ValidationError):
        return _Settings.model_validate(read_data(state / "openclaw.json"))
    return _Settings.model_validate({})


def _finds(root: Path) -> Iterator[tuple[str, Path]]:
    settings = _settings(root)
    stated = [settings.workspace, *(agent.get("workspace") for agent in settings.agents)]
    folders = [path for path in (root / "workspace", *sorted(root.glob("workspace-*"))) if path.is_dir()]
    # A copy of a state folder still names the original's workspace, so one that lies inside comes first.
    inside = {folder.name for folder in folders}
    with suppress(RuntimeError, ValueError):
        paths = [root / Path(each).expanduser() for each in stated if isinstance(each, str)]
        folders += [path for path in paths if path.name not in inside and path.is_dir()]
    if root.resolve().name == "memory":
        yield from ((f"memory/{path.relative_to(root).as_posix()}", path) for path in sorted(root.rglob("*.md")))
    for workspace in (root, *folders):
        prefix = "" if workspace in (root, *folders[:1]) else f"{workspace.name}/"
        for path in (path for pattern in _PATTERNS for path in sorted(workspace.glob(pattern))):
            yield prefix + path.relative_to(workspace).as_posix(), path


def _is_memory_file(source: Source) -> bool:
    path = PurePosixPath(source.short_name.lower())
    return path.name in ("memory.md", "user.md") or "memory" in path.parts[:-1] or bool(DATE.match(path.name))


def _read(batch: Batch, source: Source) -> None:
    if source.file_name.lower() == "dreams.md":
        raise NotOursError(f"{source.name} is OpenClaw's review diary, which holds no memories.")
    items = Items(source.text, source.name)
    if not _is_memory_file(source) and not any(item.is_listed for item in items.found):
        raise NotOursError(f"{source.name} is not named as OpenClaw's memory is, and holds no list of memories.")
    template = _template_lines(items.found) if source.file_name.lower() == "user.md" else set()
    transcript = _transcript_lines(items.found) if source.text.lstrip().startswith("# Session:") else set()
    date = next(iter(DATE.findall(source.file_name) or DATE.findall(source.short_name)), None)
    context = RowContext(date=date, is_note=bool(date) or "memory/dreaming/" in source.short_name)
    owner = source.folders[-1] if source.folders[-2:-1] == ("users",) and source.file_name == "USER.md" else None
    origin = Origin(source=source.short_name, timestamp=date, format=markdown.NAME, owner=owner, context=context)
    state = _state_folder(source)
    left_out = template | transcript
    budget = _budget(source, state)
    markdown.add_file(batch, source, items, origin, lambda item: item.start not in left_out, budget)
    if state:
        batch.logs_lie_in(state / "agents")
    if template:
        batch.note(f"{source.name}: left out {counted(len(template), 'line')} of OpenClaw's template.")
    if transcript:
        batch.note(f"{source.name}: left out its transcript, which is conversation and not memory.")


def _template_lines(items: list[Item]) -> set[int]:
    known = {item.start for item in items if _sentence(item.text) in _TEMPLATE}
    placeholders = {item.start for item in items if _PLACEHOLDER.search(item.comments)}
    if placeholders and not known and not any(item.context.date for item in items):
        # A template of another version: what stands above its example explains how to fill it in.
        known = {item.start for item in items if item.start < min(placeholders)}
    return known | placeholders | {item.start for item in items if _DOCS_LINK.fullmatch(item.text)}


def _sentence(text: str) -> str:
    return digest(re.findall(r"[a-z]++", text.lower()))[:8]


def _transcript_lines(items: list[Item]) -> set[int]:
    """A session note's own header, and everything from the first turn on."""
    lines, in_turns = set(), False
    for item in items:
        match = _SESSION_TEXT.match(item.text)
        in_turns = in_turns or bool(match and match[1])
        if match or in_turns:
            lines.add(item.start)
    return lines


def _state_folder(source: Source) -> Path | None:
    above = source.path.resolve().parents[:5] if source.path else ()
    for folder in above:
        agents = chain(folder.glob("agents/*/sessions"), folder.glob("agents/*/agent"))
        if (folder / "openclaw.json").is_file() or any(agents):
            return folder
    return None


def _budget(source: Source, state: Path | None) -> Budget | None:
    """Only these two go into the prompt. The others are searched."""
    is_searched = {"memory", "memories"} & {*PurePosixPath(source.short_name).parts}
    if source.file_name not in ("MEMORY.md", "USER.md") or is_searched:
        return None
    limit = (_settings(state) if state else _Settings.model_validate({})).budget
    limit, text = min(limit, _USER_BUDGET) if source.file_name == "USER.md" else limit, source.text.rstrip()
    if len(text) <= limit:
        return Budget("OpenClaw", len(text), limit, "characters")
    room = max(limit - _NOTICE_CHARACTERS, 0)
    head = int(room * _HEAD_SHARE)
    first, last = (text.count("\n", 0, end) + 1 for end in (head, len(text) - (room - head) - 1))
    return Budget("OpenClaw", len(text), limit, "characters", first, last)


def _indexes(path: Path) -> Iterator[Path]:
    """OpenClaw's search index holds its own copy of the text, until the file is indexed again."""
    if state := _state_folder(Source.on_disk(path)):
        yield from (*state.glob("memory/*.sqlite*"), *state.glob("agents/*/agent/*.sqlite*"))


def _places() -> Iterator[tuple[Path, list[Path]]]:
    for state in (home_of("OPENCLAW_STATE_DIR", "~/.openclaw"), *sorted(Path.home().glob(".openclaw*"))):
        yield state, [path for _, path in _finds(state)]


FORMAT = Format(
    "OpenClaw or other Markdown",
    lambda source: source.is_markdown and (not source.found or _is_memory_file(source)),
    _read,
    markdown.NAME,
    known_by="file",
    finds=_finds,
    writer=markdown.WRITER._replace(copies=_indexes),
    places=_places,
)
