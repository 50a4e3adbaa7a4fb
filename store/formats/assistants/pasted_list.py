"""A list of memories pasted into a text file: one a line, with or without bullets, numbers and dates."""

import re
from dataclasses import replace
from itertools import pairwise

from store.formats.assistants.markdown import Item, Items, rows_of
from store.formats.batch import Batch, Format
from store.formats.source import NotOursError, Source
from store.model.provenance import Origin

NAME = "list"
# An assistant that is asked for its memories answers in a code block.
_FENCE = re.compile(r"^```\w*+(?=\s*?$)", re.MULTILINE)
_DATED = re.compile(r"\[?(\d{4}-\d\d-\d\d)(?:\][\s.:–—-]*+|\s*+[:–—-]\s++)")
_CODE = re.compile(r"[{};=<>\\|\t]|\d\d:\d\d:\d\d")
_LONGEST_MEMORY = 1000


def _recognises(source: Source) -> bool:
    return source.suffix in (".txt", ".text") and (not source.found or "memor" in source.file_name.lower())


def _read(batch: Batch, source: Source) -> None:
    text = "\n".join("" if _FENCE.match(line) else line for line in source.text.splitlines())
    items = [item for item in Items(text, source.name, by_line=True).found if not item.is_label]
    if not _is_list(items):
        raise NotOursError(f"{source.name} is not a list of memories. Put one on each line, after a dash.")
    origin = Origin(source=source.short_name, format=NAME)
    batch.add_memories(source, NAME, rows_of(map(_without_date, items), origin, source.short_name))


def _is_list(items: list[Item]) -> bool:
    """Without bullets it may as well be a letter, a log or code."""
    if 2 * sum(item.is_listed for item in items) >= len(items):
        return bool(items)
    texts = [item.text for item in items]
    wrapped = sum(len(one) > 50 and one[-1] not in ".!?" and other[0].islower() for one, other in pairwise(texts))
    odd = sum(bool(_CODE.search(text)) or (text.isascii() and " " not in text) for text in texts)
    return len(texts) > 1 and max(map(len, texts)) <= _LONGEST_MEMORY and 4 * (wrapped + odd) <= len(texts)


def _without_date(item: Item) -> Item:
    if (dated := _DATED.match(item.text)) is None or dated.end() == len(item.text):
        return item
    return replace(item, text=item.text[dated.end() :], context=replace(item.context, date=dated[1]))


FORMAT = Format("a pasted list", _recognises, _read, NAME, known_by="text")
