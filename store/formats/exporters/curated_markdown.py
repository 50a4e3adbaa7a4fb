"""The curated copy of a Markdown memory file. Every line that no decision touches stays as it is."""

import re
from collections.abc import Sequence

from store.base.progress import Progress
from store.formats.exporters.outcomes import Outcomes
from store.formats.importers import markdown
from store.formats.importers.echoes import memory_text, words_of
from store.formats.importers.source import Source
from store.model.rows import Row

_ADDITIONS = "## Added in udm-tui"


def edited(source: Source, outcomes: Outcomes, additions: Sequence[Row], progress: Progress) -> str:
    lines = markdown.split_lines(source.text)
    ending = "\r\n" if "\r\n" in source.text else "\n"
    items = list(markdown.items(lines, source.short_name))
    texts = outcomes.decide([(None, item.text) for item in items])
    pieces, reached = [], 0
    for item, text in zip(progress.track(items, f"Writing {source.file_name}"), texts, strict=True):
        if text == item.text:
            continue
        pieces += lines[reached : item.comments_from if text is None else item.start]
        if text is not None:
            pieces.append(" ".join([_line(item.marker, text), *item.trailing]) + ending)
        reached = item.end
    kept: str = outcomes.tombstones.scrub("".join([*pieces, *lines[reached:]]))
    there = {words_of(text) for text in texts if text}
    added = [text for text in map(memory_text, additions) if words_of(text) not in there]
    return _with_section(kept, _ADDITIONS, added, ending)


def rebuilt(rows: Sequence[Row], additions: Sequence[Row]) -> str:
    sections: dict[str, list[str]] = {"": []}
    for row in rows:
        heading = row.origin.record.get("heading") if isinstance(row.origin.record, dict) else None
        sections.setdefault(f"## {words_of(heading)}" if heading else "", []).append(memory_text(row))
    sections.setdefault(_ADDITIONS, []).extend(map(memory_text, additions))
    return "\n".join(_with_section("", heading, texts, "\n") for heading, texts in sections.items() if texts)


def _with_section(text: str, heading: str, texts: Sequence[str], ending: str) -> str:
    if not texts:
        return text
    before = [text.rstrip("\r\n"), ""] if text.strip() else []
    return ending.join([*before, *([heading] if heading else []), *(_line("- ", each) for each in texts), ""])


def _line(marker: str, text: str) -> str:
    """One item on one line. Its text cannot open a comment, heading, list or code block of its own."""
    text = words_of(text).replace("<!--", "<\\!--")
    if re.match(r"#{1,6}(?: |$)|[-*+](?: |$)|>|```|~~~|[-*_= ]+$", text):
        text = f"\\{text}"
    return marker + re.sub(r"^(\d{1,3})([.)] )", r"\1\\\2", text)
