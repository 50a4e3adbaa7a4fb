"""Free Markdown as memories: each list item, paragraph or table row is one, with what stands round it."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from store.base.errors import UdmError
from store.base.limits import MAX_JSON_DEPTH, LimitError
from store.base.text_files import with_newlines
from store.base.wording import counted
from store.formats.assistants.memories import TextIds, memory_row, memory_text, words_of
from store.formats.batch import Batch
from store.formats.edits import Edits, Writer, ended_like, ending_of
from store.formats.source import Source
from store.merge.merging import IncomingRow
from store.model.documents import Budget
from store.model.provenance import Origin, RowContext
from store.model.rows import Row

NAME = "markdown"
DATE = re.compile(r"\d{4}-\d\d-\d\d")
# Only the blocks matter. People indent lists too deeply more often than they indent code.
_PARSER = MarkdownIt("commonmark", {"html": False, "maxNesting": MAX_JSON_DEPTH}).enable("table")
_PARSER.disable(["code", "reference", "inline", "text_join"])
_LINE = re.compile(r"[^\r\n]*+(?:\r\n?|\n)|[^\r\n]++")
_FRONT_MATTER = re.compile(r"---[ \t\xa0]*+(?:\r\n?|\n)(?=\w++:)(.*?)(?<=[\r\n])---[ \t\xa0]*+(?=[\r\n]|\Z)", re.DOTALL)
_COMMENT = re.compile(r"<!--(?:(?!-->|<!--).)*+-->", re.DOTALL)
_SCORES = re.compile(r"\[score=[^\][]*+\]")
_MARKER = re.compile(r"(?:[ \t>]++|(?:[-*+•]|\d{1,9}[.)])(?=\s))*+")
# Text copied from a web page has a no-break space after its marks.
_PASTED_MARK = re.compile(r"^([ \t]*+(?:#{1,6}+|[-*+]|\d{1,9}+[.)]))\xa0", re.MULTILINE)
_CHECKBOX = re.compile(r"\[([ xX])\](?=\s|$)")
_OBSERVED = re.compile(r"observed:\s*+(\d[\d:T+Z-]*+)")
_SUPERSEDED = re.compile(r"status:\s*+superseded")
_EMPHASISED = re.compile(r"\*\*[^*]++\*\*|\*[^*]++\*|__[^_]++__|_[^_]++_")
_UNFILLED = re.compile(r"\*\*[^*]++\*\*:?\s*+[_*]\([^()]*+\)[_*]")
_FIELD = re.compile(r"[|•]|\W{0,4}\w[^:：.]{0,40}[:：]\**(?:\s|$)")
_HTML_TAGS = re.compile(r"(?:</?\w[^<>]*+>\s*+)++")
_ADDITIONS = "## Added in udm-tui"
# A label says nothing without what follows it. A longer lead-in is a memory as well.
_LABEL_WORDS = 6
# A line this long may have been wrapped.
_WRAPPED_FROM = 60
# Every item below it repeats a heading or parent, so a whole essay is none.
_LONGEST_CONTEXT = 1000


@dataclass
class Item:
    """Lines `start` to `end` of the text, counted from 0. The comments just above it begin at `comments_from`."""

    start: int
    end: int
    comments_from: int
    # The indent and list marker, or nothing for a paragraph.
    marker: str
    text: str
    # As it stands, with its comments and scores.
    markdown: str
    context: RowContext
    is_label: bool

    @property
    def is_listed(self) -> bool:
        return bool(self.marker.strip("> \t"))

    @property
    def comments(self) -> str:
        return " ".join(_COMMENT.findall(self.markdown))


def split_lines(text: str) -> list[str]:
    return _LINE.findall(text)


def ended_lines(text: str) -> list[str]:
    """For editing: the last line gets a line ending too, which `ended_like` takes off again."""
    return split_lines(text if text.endswith(("\n", "\r")) or not text else text + ending_of(text))


def front_matter(text: str) -> tuple[str, str]:
    """The YAML between the dashes, if any, and the rest."""
    match = _FRONT_MATTER.match(text)
    return (match[1], text[match.end() :]) if match else ("", text)


@dataclass
class Items:
    text: str
    # For messages.
    name: str
    # Take every line of a paragraph as an item, whether or not it looks wrapped.
    by_line: bool = False
    found: list[Item] = field(default_factory=list)
    # The line of a code block that swallows the rest of the text.
    unclosed: int | None = None

    def __post_init__(self) -> None:
        self._lines = split_lines(self.text)
        text = with_newlines(self.text)
        body = front_matter(text)[1]
        body = "\n" * text.count("\n", 0, len(text) - len(body)) + body
        body = _COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), body)
        body = _PASTED_MARK.sub(r"\1 ", body)
        self._visible = body.split("\n")
        self._headings: list[tuple[int, str]] = []
        tokens = _PARSER.parse(body)
        if deep := next((token.map for token in tokens if token.map and token.level >= MAX_JSON_DEPTH - 2), None):
            raise LimitError(
                f"{self.name}, line {deep[0] + 1}: nested deeper than the limit of {MAX_JSON_DEPTH} levels."
            )
        self._walk(SyntaxTreeNode(tokens), ())

    def _walk(self, holder: SyntaxTreeNode, parents: tuple[str, ...]) -> None:
        lead: tuple[str, ...] = ()
        for position, node in enumerate(holder.children):
            start, end = node.map or (0, 0)
            inside, lead = (*parents, *lead), ()
            if node.type == "heading":
                self._head(int(node.tag[1]), node.children[0].content)
            elif node.type == "paragraph":
                is_item = holder.type == "list_item" and position == 0
                text = self._paragraph(node, parents, is_item=is_item, is_top=holder.is_root)
                kept = (text,) if 0 < len(text) <= _LONGEST_CONTEXT else ()
                if is_item:
                    parents = (*parents, *kept)
                elif _introduces(text):
                    lead = kept
            elif node.type == "table":
                header = self._visible[start].strip()[:_LONGEST_CONTEXT]
                for line in range(start + 2, end):
                    self._add(line, line + 1, self._visible[line].strip(), inside, header)
            elif node.type == "fence":
                if end >= len(self._lines) and len(node.content.splitlines()) == end - start - 1:
                    self.unclosed = start + 1
            else:
                self._walk(node, inside)

    def _head(self, level: int, text: str) -> None:
        kept = [(level, words_of(text))] if 0 < len(text) <= _LONGEST_CONTEXT else []
        self._headings = [each for each in self._headings if each[0] < level] + kept

    def _paragraph(self, node: SyntaxTreeNode, parents: tuple[str, ...], *, is_item: bool, is_top: bool) -> str:
        """Returns the text of its last item."""
        start, end = node.map or (0, 0)
        lines = [line.strip() for line in _SCORES.sub("", node.children[0].content).split("\n")]
        apart = len(lines) == end - start and not is_item and (self.by_line or all(map(_stand_apart, pairwise(lines))))
        spans = [(start + n, start + n + 1, line) for n, line in enumerate(lines)] if apart else []
        text = ""
        for first, last, words in spans or [(start, end, " ".join(filter(None, lines)))]:
            text = words.removeprefix("•").strip()
            is_short = len(text.split()) <= _LABEL_WORDS and len(text.encode(errors="replace")) <= 8 * _LABEL_WORDS
            is_title = is_top and is_short and bool(_EMPHASISED.fullmatch(text)) and _is_title(text.strip("*_"))
            self._add(first, last, text, parents, is_label=is_title or (is_short and _introduces(text)))
            if is_title:
                # Emphasis on a line of its own stands for a heading below all real ones.
                self._head(7 if text[0] == text[1] else 8, text.strip("*_"))
        return text

    def _add(
        self,
        start: int,
        end: int,
        text: str,
        parents: tuple[str, ...],
        header: str | None = None,
        *,
        is_label: bool = False,
    ) -> None:
        if not text:
            return
        above = start
        while above and not self._visible[above - 1].strip():
            above -= 1
        # A comment belongs to the item right below it, and one that dates an entry also across a blank line.
        is_dated = "observed:" in "".join(self._lines[above:start])
        first = start
        for line in range(start - 1, above - 1, -1):
            if self._lines[line].strip():
                first = line
            elif not is_dated:
                break
        markdown = "".join(self._lines[first:end]).replace("\r\n", "\n").rstrip()
        headings = tuple(heading for _, heading in self._headings)
        observed = _OBSERVED.findall(" ".join(_COMMENT.findall(markdown)))
        date = next(iter(observed or DATE.findall(" ".join(reversed(headings)))), None)
        box = _CHECKBOX.match(text)
        context = RowContext(headings, parents, header, box[1] != " " if box else None, date)
        marker = _MARKER.match(self._lines[start])
        says_nothing = bool(_UNFILLED.fullmatch(text) or _HTML_TAGS.fullmatch(text)) or not text.strip("|-: ")
        self.found.append(
            Item(start, end, first, marker[0] if marker else "", text, markdown, context, is_label or says_nothing)
        )


def _introduces(text: str) -> bool:
    return text.rstrip("*_ ").endswith((":", "："))


def _is_title(words: str) -> bool:
    """Not a sentence, a remark in brackets, or a field such as "Status: done"."""
    return len(words.split()) <= 4 and not re.search(r"[:：.!?。]|^\(", words)


def _stand_apart(lines: tuple[str, str]) -> bool:
    """Markdown joins the lines of a paragraph, but assistants also write a fact a line."""
    before, line = lines
    is_finished = len(before) < _WRAPPED_FROM or before.endswith((".", "!", "?", ":", "。"))
    return bool(_FIELD.match(line)) or (is_finished and not line[:1].islower())


def rows_of(items: Iterable[Item], origin: Origin, place: str) -> list[IncomingRow]:
    """`origin` has what the items share, and `place` starts their ids."""
    ids, shared, rows = TextIds(), origin.context or RowContext(), []
    # Some files in memory/ are logs, with a heading for each day.
    is_searched = "memory/" in place and not place.endswith(("MEMORY.md", "USER.md"))
    for item in items:
        own = item.context
        observed = own.date if _OBSERVED.search(item.comments) else None
        date = observed or shared.date or own.date
        is_note = shared.is_note or (is_searched and any(DATE.match(each.lstrip("[*")) for each in own.headings))
        context = replace(own, headings=shared.headings + own.headings, date=date, is_note=is_note)
        record = {"line": item.start + 1, "heading": own.headings[-1] if own.headings else None}
        each = replace(
            origin,
            timestamp=observed or origin.timestamp,
            original_id=ids.next(place, item.text),
            record={**(origin.record or {}), **record, "markdown": item.markdown},
            context=context,
        )
        rows.append(memory_row(item.text, each))
    return rows


def rows_in(text: str, origin: Origin, place: str) -> list[IncomingRow]:
    """For Markdown that another format holds as one of its values."""
    return rows_of((item for item in Items(text, place).found if not item.is_label), origin, place)


def add_file(
    batch: Batch, source: Source, items: Items, origin: Origin, is_memory: Callable[[Item], bool], budget: Budget | None
) -> None:
    kept, others, superseded = [], set(), 0
    for item in source.track(items.found):
        if _SUPERSEDED.search(item.comments):
            superseded += 1
        elif is_memory(item) and not item.is_label:
            kept.append(item)
        else:
            others.add((source.short_name, words_of(item.text)))
    batch.add_memories(source, NAME, rows_of(kept, origin, source.short_name), budget)
    batch.passed_over |= others
    if items.unclosed:
        batch.warn(f"{source.at(items.unclosed)}: a code block is never closed, so nothing after it was read.")
    if superseded:
        batch.note(f"{source.name}: left out {counted(superseded, 'item')} marked superseded.")


def _check(source: Source) -> None:
    if not source.is_markdown:
        raise UdmError(f"{source.name} is not Markdown.")


def _write(source: Source, edits: Edits) -> None:
    """Every line that no decision touches stays as it is."""
    file = edits.file(source)
    text = file.before or ""
    ending, items = ending_of(text), {item.start: item for item in Items(text, source.name).found}
    lines = ended_lines(text)
    held = [items[memory.origin.record["line"] - 1] for memory in edits.memories]
    # From the end, so that each item finds its lines as they were read.
    for position in sorted(edits.changed, reverse=True):
        item, row = held[position], edits.changed[position]
        if row is None:
            _lift_children(lines, item)
        first = item.start if row else item.comments_from
        body = _reworded("".join(lines[item.start : item.end]), item, memory_text(row)) if row else ""
        if row is None and _opens_numbers(lines, item):
            body = ending
        lines[first : item.end] = [body, *[""] * (item.end - first - 1)]
    rest = []
    for row in edits.additions:
        if sibling := held[edits.split_from[row.id]] if row.id in edits.split_from else _sibling(row, held):
            gap = "" if sibling.marker.strip() or sibling.context.table_header else ending
            lines[_end_of(lines, sibling) - 1] += gap + item_line(sibling.marker, memory_text(row)) + ending
        else:
            rest.append(memory_text(row))
    if file.before is not None or rest:
        file.after = ended_like(edits.scrub(_with_additions("".join(lines), rest, ending)), text)


def _reworded(body: str, item: Item, text: str) -> str:
    rest = body[len(item.marker) :]
    if rest.startswith(item.text):
        return item_line(item.marker, text) + rest[len(item.text) :]
    trailing = _SCORES.findall(_COMMENT.sub("", body)) + _COMMENT.findall(body)
    return " ".join([item_line(item.marker, text), *trailing]) + body[len(body.rstrip()) :]


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip(" \t"))


def _end_of(lines: Sequence[str], item: Item) -> int:
    """Where a list item ends, with all that is nested in it."""
    end = item.end
    for at in range(item.end, len(lines) if item.is_listed else 0):
        if lines[at].strip():
            if _indent(lines[at]) <= _indent(item.marker):
                break
            end = at + 1
    return end


def _opens_numbers(lines: Sequence[str], item: Item) -> bool:
    """Right below a line of text, only a list that starts at 1 is a list. Any other needs a blank line."""
    above, below = (
        lines[item.comments_from - 1] if item.comments_from else "",
        next(filter(None, lines[item.end :]), ""),
    )
    follows_text = bool(above.strip()) and not above.startswith("#")
    return follows_text and item.marker.strip() in ("1.", "1)") and bool(re.match(r"\s*+\d++[.)]\s", below))


def _lift_children(lines: list[str], item: Item) -> None:
    """Left where they are, they would pass to the item above, and be said of something else."""
    nested = [at for at in range(item.end, _end_of(lines, item)) if lines[at].strip()]
    depth = min((_indent(lines[at]) for at in nested), default=0) - _indent(item.marker)
    for at in nested:
        lines[at] = lines[at][depth:]


def _sibling(row: Row, items: Sequence[Item]) -> Item | None:
    """A row that stood in the file before goes back among the same list items."""
    if row.origin.format != NAME:
        return None
    alike = [item for item in items if item.is_listed and item.context.path == row.context.path]
    record = row.origin.record if isinstance(row.origin.record, dict) else {}
    above = [item for item in alike if item.start + 1 < record.get("line", 0)]
    return next(iter(above[-1:] or alike), None)


def _with_additions(text: str, texts: Sequence[str], ending: str) -> str:
    """At the end, under a heading of their own, so that they are not taken for part of the last topic."""
    _, heading, section = text.rpartition(_ADDITIONS)
    is_open = bool(heading) and not re.search(r"[\r\n]#", section)
    there = section.splitlines() if is_open else []
    lines = [line for each in texts if (line := item_line("- ", each)) not in there]
    if not lines:
        return text
    gap = [""] if text.strip() and not text.endswith(ending * 2) else []
    return text + ending.join([*([] if is_open else [*gap, _ADDITIONS]), *lines, ""])


def _rebuild(rows: Sequence[Row], additions: Sequence[Row]) -> str:
    sections: dict[str, list[str]] = {"": []}
    for row in rows:
        heading = row.origin.record.get("heading") if isinstance(row.origin.record, dict) else None
        sections.setdefault(f"## {words_of(heading)}" if heading else "", []).append(memory_text(row))
    sections.setdefault(_ADDITIONS, []).extend(map(memory_text, additions))
    filled = ([heading, *(item_line("- ", each) for each in texts)] for heading, texts in sections.items() if texts)
    return "\n".join("\n".join(filter(None, lines)) + "\n" for lines in filled)


def item_line(marker: str, text: str) -> str:
    """One item on one line. Its text cannot open a comment, heading, list or code block of its own."""
    text = " ".join(text.split()).replace("<!--", "<\\!--")
    if re.match(r"#{1,6}(?: |$)|[-*+](?: |$)|>|```|~~~|[-*_= ]++$", text):
        text = f"\\{text}"
    return marker + re.sub(r"^(\d{1,9})([.)] )", r"\1\\\2", text)


WRITER = Writer(_write, _check, rebuild=_rebuild)
