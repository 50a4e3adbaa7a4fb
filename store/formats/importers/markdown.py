"""OpenClaw's Markdown memory: MEMORY.md, USER.md and the daily notes in memory/.

Transformed: each list item, paragraph or table row is a row, without its comments and promotion scores.
Not invented: no summary, tag, evidence or confidence. Labels: ML-INFERRED.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from store.base.wording import counted
from store.formats.importers.batch import Batch, NotOursError
from store.formats.importers.memories import TextIds, memory_row
from store.formats.importers.source import Source
from store.model.provenance import Label, Origin

FORMAT = "markdown"
SUFFIXES = (".md", ".markdown")
MAIN_FILES = ("memory.md", "user.md")

_LINE = re.compile(r"[^\r\n]*+(?:\r\n?|\n)|[^\r\n]++")
_BULLET = re.compile(r"[ \t]*+(?:[-*+]|\d{1,3}[.)])(?:[ \t]++|(?=\s)|$)")
_HEADING = re.compile(r" {0,3}#{1,6}(?:\s|$)")
_UNDERLINE = re.compile(r" {0,3}(?:=++|-{2,}+)\s*+$")
_RULE = re.compile(r"\s*+(?:[-*_][ \t]*+){3,}+\s*+$")
_TABLE_RULE = re.compile(r"\s*+(?=.*-)[|][-|: \t]*+\s*+$")
_FENCE = re.compile(r"\s*+(`{3,}+|~{3,}+)")
_COMMENT = re.compile(r"<!--(?:(?!-->).)*+(?:-->)?", re.DOTALL)
_SCORES = re.compile(r"\[score=[^\][]*+\]")
_OBSERVED = re.compile(r"observed:\s*+(\d[\d:T+Z-]*+)")
_SUPERSEDED = re.compile(r"status:\s*+superseded")
# A session note's own header, a turn of its transcript, and a template's field that nobody filled in.
_NO_MEMORY = re.compile(r"\*\*[^*]++\*\*:?(?:\s*+[_*]\([^()]*+\)[_*])?$")
_SESSION_TEXT = re.compile(r"\*\*(?:Session Key|Session ID|Source)\*\*:|(?:user|assistant):")
_DATED = re.compile(r"\d{4}-\d\d-\d\d")


@dataclass
class Item:
    """Lines `start` to `end` of the file. The comments that stand just above it begin at `comments_from`."""

    start: int
    end: int
    comments_from: int
    # The indent and list marker, or nothing for a paragraph.
    marker: str
    heading: str | None
    id: str = ""
    text: str = ""
    # Its comments and scores, as they stand after the text.
    trailing: list[str] = field(default_factory=list)


def is_memory_file(short_name: str) -> bool:
    path = PurePosixPath(short_name.lower())
    is_note = path.suffix == ".md" and (path.parent.name == "memory" or bool(_DATED.match(path.name)))
    return path.name in MAIN_FILES or (is_note and path.name != "dreams.md")


def split_lines(text: str) -> list[str]:
    return _LINE.findall(text)


def items(lines: list[str], name: str, unclosed: list[int] | None = None) -> Iterator[Item]:
    """`unclosed` gets the line of a comment or code block that swallows the rest of the file."""
    ids = TextIds()
    for item in _Blocks(lines, [] if unclosed is None else unclosed).read():
        body = "".join(lines[item.start : item.end])[len(item.marker) :]
        item.trailing = _SCORES.findall(_COMMENT.sub("", body)) + _COMMENT.findall(body)
        parts = (line.strip() for line in split_lines(_SCORES.sub("", _COMMENT.sub("", body))))
        item.text = " ".join(filter(None, parts))
        if item.text:
            item.id = ids.next(name, item.text)
            yield item


class _Blocks:
    def __init__(self, lines: list[str], unclosed: list[int]) -> None:
        self._lines = lines
        self._unclosed = unclosed
        self._found: list[Item] = []
        self._open: Item | None = None
        self._heading: str | None = None
        self._comments_from: int | None = None

    def read(self) -> list[Item]:
        at = self._after_front_matter()
        while at < len(self._lines):
            at = self._take(at)
        return self._found

    def _after_front_matter(self) -> int:
        lines = self._lines
        if len(lines) > 1 and lines[0].strip() == "---" and re.match(r"\w+:", lines[1]):
            return next((at + 1 for at in range(1, len(lines)) if lines[at].strip() == "---"), 0)
        return 0

    def _take(self, at: int) -> int:
        """Returns the next line to look at."""
        line, was_open = self._lines[at], self._open
        comments_from, self._comments_from, self._open = self._comments_from, None, None
        if (fence := _FENCE.match(line)) and "`" not in line[fence.end() :]:
            return self._after(at, fence[1], at + 1)
        if line.lstrip().startswith("<!--") and not _COMMENT.sub("", line).strip():
            self._comments_from = at if comments_from is None else comments_from
            return self._after(at, "-->", at)
        if _HEADING.match(line):
            self._heading = line.strip().strip("#").strip()
        elif was_open and not was_open.marker and _UNDERLINE.match(line):
            self._heading = self._lines[self._found.pop().start].strip()
        elif _TABLE_RULE.match(line):
            if self._found and self._found[-1].end == at:
                self._found.pop()
        elif line.strip() and not _RULE.match(line):
            bullet, in_table = _BULLET.match(line), line.lstrip().startswith("|")
            if was_open and not (bullet or in_table):
                was_open.end, self._open = at + 1, was_open
            else:
                first = at if comments_from is None else comments_from
                self._found.append(Item(at, at + 1, first, bullet[0] if bullet else "", self._heading))
                self._open = None if in_table else self._found[-1]
        return at + 1

    def _after(self, opening: int, closing: str, start: int) -> int:
        end = next((at + 1 for at in range(start, len(self._lines)) if closing in self._lines[at]), None)
        if end is None:
            self._unclosed.append(opening + 1)
        return end or len(self._lines)


def read_markdown(batch: Batch, source: Source) -> None:
    if source.file_name.lower() == "dreams.md":
        raise NotOursError(f"{source.name} is OpenClaw's review diary, which holds no memories.")
    lines = split_lines(source.text)
    unclosed: list[int] = []
    found = list(items(lines, source.short_name, unclosed))
    if not is_memory_file(source.short_name) and not any(item.marker for item in found):
        raise NotOursError(f"{source.name} is not named as OpenClaw's memory is, and holds no list of memories.")
    is_session = source.text.lstrip().startswith("# Session:")
    rows, superseded, in_transcript = [], 0, False
    for item in batch.progress.track(found, f"Reading {source.file_name}"):
        source.check_fields({"text": item.text}, item.start + 1)
        raw = "".join(lines[item.comments_from : item.end]).replace("\r\n", "\n").rstrip()
        comments = " ".join(_COMMENT.findall(raw))
        if is_session and _SESSION_TEXT.match(item.text):
            in_transcript = not item.marker
        elif _SUPERSEDED.search(comments):
            superseded += 1
        elif not (in_transcript or _NO_MEMORY.match(item.text)):
            dated = (_OBSERVED.findall(comments) or _DATED.findall(source.file_name) or [None])[0]
            record = {"line": item.start + 1, "heading": item.heading, "markdown": raw}
            origin = Origin(
                Label.ML_INFERRED, source.short_name, dated, format=FORMAT, original_id=item.id, record=record
            )
            rows.append(memory_row(item.text, origin))
    batch.add_memories(source, FORMAT, rows)
    batch.add_document(source, FORMAT)
    for line in unclosed:
        batch.warn(f"{source.at(line)}: a comment or code block is never closed, so nothing after it was read.")
    if superseded:
        batch.note(f"{source.name}: left out {counted(superseded, 'item')} marked superseded.")
    if in_transcript:
        batch.note(f"{source.name}: left out its transcript, which is conversation and not memory.")
