"""Changes as a word-level diff. The - and + and the underlining carry it without colour."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from typing import Any

from textual.content import Content

from rules.review.history import decision_words
from store.base.jsontext import as_text, dump
from store.base.visible import visible
from store.model.decisions import DecisionChange
from store.model.rows import Row, RowChange
from tui.widgets.pane import Block, paragraph, said_once
from tui.widgets.rows import entry_text, field_lead, field_width, value_text
from tui.widgets.text import BAD, GOOD, LONGEST_SHOWN, MUTED, label, lens, masked, muted, shown, shown_line

_WORDS = re.compile(r"\s+|[0-9]+|[^\W\d_぀-鿿]+|.", re.DOTALL)
# Unchanged text longer than this is folded, so that a small change in a long field stays in view.
_CONTEXT = 160
_LONGEST_COMPARED = 4000
_MOST_ENTRIES = 30


def word_diff(old: str, new: str) -> tuple[Content, Content]:
    before, after = (_WORDS.findall(visible(masked(text))) for text in (old, new))
    sides = [Content(), Content()]
    for same, gone, come in _runs(before, after):
        for side, (words, colour) in enumerate(((gone, BAD), (come, GOOD))):
            text = "".join(words)
            sides[side] += _folded(text) if same else Content.styled(text, f"bold underline {colour}")
    return sides[0], sides[1]


def _runs(before: list[str], after: list[str]) -> Iterator[tuple[bool, list[str], list[str]]]:
    shortest = min(len(before), len(after))
    head = next((at for at in range(shortest) if before[at] != after[at]), shortest)
    tail = next((at for at in range(shortest - head) if before[-at - 1] != after[-at - 1]), shortest - head)
    old, new = before[head : len(before) - tail], after[head : len(after) - tail]
    yield True, before[:head], after[:head]
    if max(len(old), len(new)) > _LONGEST_COMPARED:
        yield False, old, new
    else:
        for kind, start, end, new_start, new_end in SequenceMatcher(str.isspace, old, new).get_opcodes():
            yield kind == "equal", old[start:end], new[new_start:new_end]
    yield True, before[len(before) - tail :], after[len(after) - tail :]


def _folded(text: str) -> Content:
    if len(text) <= 3 * _CONTEXT:
        return Content(text)
    gap = f" … {len(text) - 2 * _CONTEXT:,} characters unchanged … "
    return Content.assemble(text[:_CONTEXT], (gap, MUTED), text[-_CONTEXT:])


def headline(change: RowChange) -> Content:
    before, after = change.before, change.after
    name = shown_line(change.row.name, "bold")
    if before is None:
        return Content.styled("add ", GOOD) + name
    if after is None:
        return Content.styled("delete ", BAD) + name
    if before.name != after.name:
        return ("rename " if before.table is after.table else "move ") + shown_line(before.name, "bold") + " → " + name
    if change.fields:
        return "edit " + name
    return ("set the scope of " if before.assigned_scope != after.assigned_scope else "relabel ") + name


def change_blocks(change: RowChange, labelled: Sequence[str] = (), *, title: Content | None = None) -> list[Block]:
    """`labelled` names the fields that an approval would mark."""
    before, after = change.before, change.after
    blocks = [paragraph(title or headline(change))]
    width = field_width([*change.fields, *labelled, "scope"])
    for column in change.fields:
        old, new = (lens().cell(row.values, column) if row else None for row in (before, after))
        notes = [label(row.provenance(column)) if row else None for row in (before, None if labelled else after)]
        blocks += field_diff(column, width, old, new, *notes)
        if old == new:
            blocks.append(paragraph(muted("The change lies within a masked secret."), indent=width + 3))
    if before and after:
        if before.assigned_scope != after.assigned_scope:
            blocks += field_diff("scope", width, str(before.scope) or None, str(after.scope) or None)
        relabelled = [name for name in after.values if before.provenance(name) != after.provenance(name)]
        for column in (name for name in (*labelled, *relabelled) if name not in change.fields):
            note = label((before if labelled else after).provenance(column))
            blocks.append(
                Block((value_text(lens().cell(after.values, column)),), field_lead(column, width) + "  ", note)
            )
    labels = [block.note.plain for block in blocks if block.note]
    if len(labels) > 1 and len(set(labels)) == 1:
        (first, *rest), common = said_once(blocks)
        blocks = [replace(first, note=muted("was " if before and (labelled or not after) else "") + common), *rest]
    if labelled:
        blocks.append(paragraph(muted(f"{', '.join(labelled)} → "), Content.styled("HUMAN-LABELED", GOOD), indent=2))
    return blocks


def field_diff(
    column: str, width: int, old: Any, new: Any, old_note: Content | None = None, new_note: Content | None = None
) -> list[Block]:
    if column == "evidence" and all(isinstance(each, list | None) for each in (old, new)) and (old or new):
        removed, added = _entry_diff(old or [], new or [])
    elif old is None or new is None:
        removed, added = ([] if each is None else [value_text(lens().value(each, column))] for each in (old, new))
    else:
        texts = [value_text(lens().value(each, column), limit=None).plain for each in (old, new)]
        if texts[0] == texts[1] and old != new:
            texts = [dump(old), dump(new)]
        removed, added = ([side] for side in word_diff(*texts))
    blocks: list[Block] = []
    for sign, colour, lines, note in (("-", BAD, removed, old_note), ("+", GOOD, added, new_note)):
        for line in lines:
            lead = field_lead("" if blocks else column, width) + Content.styled(f"{sign} ", f"bold {colour}")
            blocks.append(Block((line,), lead, note if line is lines[-1] else None))
    return blocks


def _entry_diff(old: list[Any], new: list[Any]) -> tuple[list[Content], list[Content]]:
    old_texts, new_texts = ([entry_text(entry) for entry in entries] for entries in (old, new))
    gone = [text for text in old_texts if text not in set(new_texts)]
    come = [text for text in new_texts if text not in set(old_texts)]
    if not (gone or come):
        gone, come = [as_text(old)], [as_text(new)]
    if len(gone) == len(come) <= _MOST_ENTRIES:
        pairs = [word_diff(*pair) for pair in zip(gone, come, strict=True)]
        return [pair[0] for pair in pairs], [pair[1] for pair in pairs]
    return _entries(gone), _entries(come)


def _entries(texts: list[str]) -> list[Content]:
    more = [muted(f"… and {len(texts) - _MOST_ENTRIES:,} more entries")] if len(texts) > _MOST_ENTRIES else []
    return [shown(text, limit=LONGEST_SHOWN) for text in texts[:_MOST_ENTRIES]] + more


def decision_line(change: DecisionChange, rows: Mapping[int, Row]) -> Content:
    return shown(decision_words(change, rows))
