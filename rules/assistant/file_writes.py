"""The memories that an assistant's tool call would put in a file. It loads no rule, since most calls have none."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from pydantic import AliasChoices, BaseModel, Field

from store.base.text_files import read_file
from store.formats.assistants.markdown import DATE, Items, front_matter
from store.model.provenance import RowContext

_PATCHED_FILE = re.compile(r"^\*\*\* (?:Add|Update|Delete) File: (.+)\n(?:\*\*\* Move to: (.+)\n)?", re.MULTILINE)


class _Replacement(BaseModel):
    old: str = Field("", validation_alias=AliasChoices("old_string", "oldText"))
    new: str = Field("", validation_alias=AliasChoices("new_string", "newText"))
    replace_all: bool = False


class _Write(_Replacement):
    """The arguments of Claude Code's Write and Edit, and of OpenClaw's write, edit and apply_patch."""

    path: str = Field("", validation_alias=AliasChoices("file_path", "path"))
    content: str | None = None
    edits: list[_Replacement] = []
    input: str = ""


class ToolCall(BaseModel):
    tool_input: _Write
    cwd: str = "."


class NewMemory(NamedTuple):
    text: str
    # The headings above it.
    place: RowContext | None
    # A dated note repeats what is known by nature, and so does a rewrite.
    may_repeat: bool


def new_memories(call: ToolCall) -> Iterator[NewMemory]:
    for write in (call.tool_input, *_patched(call.tool_input.input)):
        path = Path(call.cwd, Path(write.path).expanduser())
        is_memory = path.name.lower() in ("memory.md", "user.md") or "memory" in path.parts[-3:-1]
        if is_memory and path.suffix.lower() == ".md":
            before = read_file(path) if path.is_file() else ""
            old, new = _texts(before, path), _texts(_after(write, before), path)
            may_repeat = bool(DATE.match(path.name) or old.keys() - new.keys())
            yield from (NewMemory(text, place, may_repeat) for text, place in new.items() if text not in old)


def _patched(patch: str) -> Iterator[_Write]:
    def without(sign: str, hunk: str) -> str:
        return "\n".join(line[1:] for line in hunk.splitlines() if not line.startswith((sign, "***")))

    parts = _PATCHED_FILE.split(patch)[1:]
    for path, moved_to, body in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        hunks = re.split(r"^@@.*\n", body, flags=re.MULTILINE)
        edits = [{"oldText": without("+", hunk), "newText": without("-", hunk)} for hunk in hunks]
        yield _Write.model_validate({"path": (moved_to or path).strip(), "edits": edits})


def _after(write: _Write, before: str) -> str:
    text = before if write.content is None else write.content
    for each in (write, *write.edits):
        if each.old and each.old in text:
            text = text.replace(each.old, each.new, -1 if each.replace_all else 1)
        else:
            # A tool may match more loosely than this, so new text whose place is not found is still checked.
            text += f"\n\n{each.new}"
    return text


def _texts(markdown: str, path: Path) -> dict[str, RowContext | None]:
    fields = (line.partition(":") for line in front_matter(markdown)[0].splitlines())
    described = [value.strip(" \"'") for name, _, value in fields if name == "description"]
    items = {item.text: item.context for item in Items(markdown, path.name).found if not item.is_label}
    return dict.fromkeys(filter(None, described)) | items
