"""Claude Code: projects/<project>/memory/, where one file is one memory and MEMORY.md is their index.

Its description is the title, its body the summary, its type the tag, and the session that wrote it the evidence.
"""

import json
import math
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import count
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import quote

import yaml

from store.base.errors import UdmError
from store.base.text_files import parse_data, with_newlines
from store.base.wording import listed
from store.formats.assistants import markdown
from store.formats.assistants.markdown import Items, ended_lines, front_matter, split_lines
from store.formats.assistants.memories import home_of, key_from, memory_row, words_of
from store.formats.batch import Batch, Format
from store.formats.edits import Edits, Writer, ended_like, ending_of
from store.formats.source import Source
from store.ledger.folding import folded_words
from store.model.documents import Budget
from store.model.provenance import Origin
from store.model.rows import Row

NAME = "claude-code"
INDEX = "MEMORY.md"
_INDEX_LINES = 200
_TYPES = ("user", "feedback", "project", "reference")
_LINK = re.compile(r"\*{0,3}\[(?:[^\][]|\[[^\][]*+\])*+\]\((?:\./)?([^()/]++)(?<=\.md)\)")
_FIELD = re.compile(r"^[ \t]*+(\w++):[ \t]*+(\S.*+)", re.MULTILINE)
# A line's indent and the space after its field's name. YAML takes a no-break space there for text.
_LAYOUT = re.compile(r"^[^\S\r\n]*+(?:\w++:[^\S\r\n]*+)?", re.MULTILINE)


def _finds(root: Path) -> Iterator[tuple[str, Path]]:
    patterns = ("projects/*/memory/*.md", *(["*/memory/*.md"] if root.resolve().name == "projects" else []))
    for path in (path for pattern in patterns for path in sorted(root.glob(pattern))):
        yield path.relative_to(root).as_posix(), path


def _fields(source: Source) -> dict[str, str]:
    """The front matter, with `metadata` laid flat. A model writes it, so it is not always valid YAML."""
    written = _LAYOUT.sub(lambda match: re.sub(r"\s", " ", match[0]), front_matter(source.text)[0])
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
    if not source.is_markdown or source.file_name == INDEX:
        return False
    fields = _fields(source).keys()
    in_place = source.folders[-1:] == ("memory",) and ({"name", "description"} <= fields or _is_a_topic(source))
    return in_place or ("type" in fields and bool({"name", "description"} & fields)) or "originSessionId" in fields


def _is_a_topic(source: Source) -> bool:
    """A file without front matter is one memory too, where its place or the index shows that it is Claude Code's."""
    if source.folders[-3:-2] == ("projects",) and (
        source.folders[-4:-3] == (".claude",) or source.folders[-2].startswith("-")
    ):
        return True
    with suppress(UdmError):
        index = source.neighbour(INDEX)
        return bool(index and f"{source.file_name})" in index.text and not markdown.DATE.match(source.file_name))
    return False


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
    fields, body = _fields(source), with_newlines(front_matter(source.text)[1]).strip()
    heading = re.match(r"#++[ \t]++(.++)", body)
    origin = Origin(
        source=source.short_name,
        timestamp=fields.get("modified"),
        format=NAME,
        original_id=source.short_name,
        record={**fields, "markdown": body},
    )
    session = fields.get("originSessionId")
    row = memory_row(
        fields.get("description") or fields.get("name") or (heading[1].strip() if heading else source.file_name),
        origin,
        key_text=Path(source.file_name).stem,
        summary=body if body and words_of(body) != fields.get("description") else None,
        tags=[fields["type"]] if "type" in fields else [],
        evidence=[{"source": f"convo:{quote(session, safe='', errors='replace')}"}] if session else [],
    )
    batch.add_memories(source, NAME, [row] if fields or body else [])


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


def _write(source: Source, edits: Edits) -> None:
    """The index is replaced first. Until a memory's file follows, it still counts as unwritten."""
    index = edits.file(source.beside(INDEX))
    text = index.after or ""
    ending = ending_of(text)
    lines = ended_lines(text)
    for memory, row in edits:
        file = edits.file(source.beside(name := PurePosixPath(memory.origin.source or "").name))
        was = memory.as_row
        file.after = edits.scrub(_edited(file.before or "", was, row)) if row else None
        lines = [_index_line(line, was, row) if _linked(line) == name else line for line in lines]
    for row in edits.additions:
        is_restored = row.origin.format == NAME and row.origin.record is not None
        stem = Path(row.origin.source or "").stem if is_restored else key_from(row.key or row.title)
        names = (f"{stem}_{number}.md" if number > 1 else f"{stem}.md" for number in count(1))
        # On some disks, memory.md is the index.
        files = (edits.file(source.beside(name)) for name in names if name.lower() != INDEX.lower())
        file = next(each for each in files if each.after is None and each.before is None)
        kind = next(filter(_TYPES.__contains__, row.tags), "user")
        name = file.source.file_name
        fields = f"name: {_scalar(name[:-3])}\ndescription: {_scalar(row.title)}\nmetadata:\n  type: {kind}"
        file.after = f"---\n{fields}\n---\n\n{row.summary.strip() or row.title.strip()}\n"
        if name not in map(_linked, lines):
            lines.append(f"- [{name[:-3].replace('_', ' ').capitalize()}]({name}) — {words_of(row.title)}{ending}")
    if index.after is not None or lines:
        index.after = ended_like(edits.scrub("".join(lines)), text)
    if edits.additions and len(lines) > _INDEX_LINES:
        edits.notes.append(f"Claude Code loads only the first {_INDEX_LINES} lines of {index.source.name}.")


def _edited(text: str, was: Row, row: Row) -> str:
    ending, body = ending_of(text), front_matter(text)[1]
    if not (head := text[: len(text) - len(body)]):
        # Without front matter, the file's first heading is its title.
        text = body.replace(body.strip(), row.summary.strip().replace("\n", ending) or row.title, 1)
        heading = re.compile(rf"^(#++[ \t]++){re.escape(was.title)}(?=\s*?$)", re.MULTILINE)
        text, found = heading.subn(lambda match: match[1] + words_of(row.title), text, 1)
        return text if found or row.title == was.title else f"# {words_of(row.title)}{ending * 2}{text}"
    if row.title != was.title:
        head = _with_field(head, "description", row.title, ending)
    if (kind := next(filter(_TYPES.__contains__, row.tags), None)) and kind not in was.tags:
        head = _with_field(head, "type", kind, ending)
    if row.summary != was.summary or (body.strip() and not was.summary):
        new = (row.summary.strip() or row.title.strip()).replace("\r\n", "\n").replace("\n", ending)
        body = body.replace(body.strip(), new, 1) if body.strip() else f"{ending * 2}{new}{ending}"
    return head + body


def _with_field(head: str, name: str, value: str, ending: str) -> str:
    """A value may run on over lines that are indented further."""
    field = re.compile(rf"(?<=[\r\n])(([^\S\r\n]*+){name}:)[^\r\n]*+(?:[\r\n]++\2[^\S\r\n][^\r\n]*+)*+")
    head, found = field.subn(lambda match: f"{match[1]} {_scalar(value)}", head, 1)
    return head if found else f"{head.rstrip().removesuffix('---')}{name}: {_scalar(value)}{ending}---"


def _scalar(text: str) -> str:
    written = yaml.safe_dump([words_of(text)], allow_unicode=True, width=math.inf)[2:].strip()
    return written if written == words_of(text) else json.dumps(words_of(text), ensure_ascii=False)


def _linked(line: str) -> str | None:
    link = _LINK.match(line.lstrip(" \t-*+.0123456789"))
    return link and link[1]


def _index_line(line: str, was: Row, row: Row | None) -> str:
    """The hint follows the description. It and the caption also give way if they have words that the memory lost."""
    if row is None:
        return ""
    link, title = _LINK.search(line), words_of(row.title)
    assert link is not None
    start, rest = line[: link.end()], line[link.end() :]
    lost = {*folded_words(was.prose)} - {*folded_words(row.prose)}
    caption = link[0][link[0].index("[") + 1 : link[0].rindex("](")]
    if lost & {*folded_words(caption)} or caption == was.title:
        start = start.replace(f"[{caption}]", f"[{re.sub(r'[][]', '', title)}]", 1)
    if row.title == was.title and not lost & {*folded_words(rest)}:
        return start + rest
    dash = re.match(r"\**+\s*+[-–—:]++[ \t]*+", rest)
    return start + (dash[0] if dash else f"{'*' * rest.count('*', 0, 2)} — ") + title + rest[len(rest.rstrip()) :]


def _places() -> Iterator[tuple[Path, list[Path]]]:
    for folder in sorted(home_of("CLAUDE_CONFIG_DIR", "~/.claude").glob("projects/*/memory")):
        yield folder, sorted(folder.glob("*.md"))


FORMAT = Format(
    "Claude Code",
    lambda source: _is_memory(source) or _is_index(source) or _is_transcript(source),
    _read,
    NAME,
    finds=_finds,
    writer=Writer(_write, markdown.WRITER.check, by_folder=True, holds_tag=_TYPES.__contains__),
    places=_places,
)
