"""A line of the week, and what the pane below it says."""

from itertools import takewhile

from textual.content import Content

from rules.reports.week import title_of, value_words
from rules.week.news import Kind, NewsItem
from rules.week.statements import as_title
from tui.widgets.diff import field_diff, word_diff
from tui.widgets.faults import fault
from tui.widgets.keys import hint
from tui.widgets.pane import Block, paragraph
from tui.widgets.rows import field_lead
from tui.widgets.text import (
    BAD,
    GOOD,
    MUTED,
    WARNING,
    fit,
    highlighted,
    label,
    label_under_rule,
    lens,
    mark,
    masked,
    minute,
    muted,
    shown,
    shown_line,
    spread,
)

# Each kind's sign, its word and its colour.
KINDS: dict[Kind, tuple[str, str, str]] = {
    "clashes": ("✖", "clashed", f"bold {BAD}"),
    "vanished": ("−", "vanished", BAD),
    "changed": ("~", "changed", WARNING),
    "new": ("+", "new", GOOD),
    "questions": ("?", "to ask", "$text-accent"),
    "missing": ("»", "in no row", "$text-primary"),
    "decisions": ("✓", "decided", MUTED),
}
_LEAD, _CAPTION = 13, 8
_ARROW_AND_END = 14
# An unchanged opening of up to this many characters is not worth leaving out.
_CONTEXT = 6


def item_line(item: NewsItem, width: int) -> Content:
    sign, word, colour = KINDS[item.kind]
    has_returned = item.question and item.question.has_returned
    lead = fit(Content.styled(f"{sign} {'returned' if has_returned else word}", colour), _LEAD)
    text, end = shown_line(title_of(item, lens())), Content()
    if item.question:
        text = shown_line(item.what)
    elif item.kind == "changed":
        text = _old_to_new(item, text, width - _LEAD)
    elif item.statement:
        text, end = shown_line(f"“{item.statement.words}”"), muted(item.statement.day or "")
    elif item.row and item.kind in ("clashes", "decisions"):
        end = shown_line(item.what, MUTED).truncate(
            max(width * 2 // 5, width - _LEAD - text.cell_length - 2), ellipsis=True
        )
    if item.kind in ("new", "changed", "vanished"):
        if not item.is_there:
            end = muted("deleted")
        elif item.findings:
            first = item.findings[0]
            has_room = text.cell_length + (words := fault(first, first.rule)).cell_length < width - _LEAD
            end = words if has_room else mark(first.severity, first.rule)
        else:
            end = Content.styled("✓", GOOD) if item.decided else muted("kept" * (item.kind == "vanished"))
    return spread(lead + text, end, width)


def _old_to_new(item: NewsItem, title: Content, width: int) -> Content:
    change = item.change
    if not (change and change.fields):
        return title + muted(f"  {item.what}")
    own = change.row.table.title_column
    column = own if own in change.fields else min(change.fields, key=lambda each: each == "evidence")
    old, new = word_diff(*(value_words(side, column, lens()) for side in (change.before, change.after)))
    start = (
        Content() if column == own else title.truncate(width // 3, ellipsis=True) + shown_line(f"  {column} ", MUTED)
    )
    room = width - start.cell_length - _ARROW_AND_END
    if old.cell_length + new.cell_length > room:
        # Of the words that both share, the new side keeps only the last.
        same = "".join(
            a for a, _ in takewhile(lambda pair: pair[0] == pair[1], zip(old.plain, new.plain, strict=False))
        )
        if (cut := same.rfind(" ", 0, max(len(same) - 1, 0))) > _CONTEXT:
            new = muted("…") + new[cut:]
        if (over := old.cell_length - (left := max(room - new.cell_length, room // 2, 8))) > 0:
            cut = min(cut, same.find(" ", over + 1) % (len(same) + 1))
            old = (muted("…") + old[cut:] if cut > 0 else old).truncate(left, ellipsis=True)
    return start + old + muted(" → ") + new


def _fact(caption: str, text: Content, note: Content | None = None) -> Block:
    return Block((text,), field_lead(caption, _CAPTION), note)


def item_blocks(item: NewsItem) -> list[Block]:
    if said := item.statement:
        asked = [_fact("before", shown(masked(said.before)[-300:], MUTED), muted("RAW"))] if said.before else []
        return [
            _fact("said", highlighted(shown(said.turn.words), [said.words]), muted("RAW")),
            _fact("as a row", shown(as_title(said.words), "bold"), label(said.provenance)),
            *asked,
        ]
    blocks, row = _what_happened(item), item.row
    changed = item.change.fields if item.change else item.clash.shown_fields if item.clash else []
    for column in (row.table.title_column, "summary", *(row.table.time_columns or ())[:1], "evidence") if row else ():
        if row and row.values.get(column) and column not in changed:
            caption = {"evidence": "quote", "description": "title"}.get(column, column.partition("_")[0])
            blocks.append(_fact(caption, shown(value_words(row, column, lens())), label(row.provenance(column))))
    for each in () if item.question else item.findings:
        lead = fit(mark(each.severity, each.rule), _CAPTION + 1)
        blocks.append(Block((shown(each.message),), lead, label_under_rule(each.provenance)))
    return blocks + [_fact("decided", shown(each, GOOD)) for each in item.decided if item.kind != "decisions"]


def _what_happened(item: NewsItem) -> list[Block]:
    entry, blocks = item.entry, []
    if question := item.question:
        finding, decision = question.finding, question.decision
        if question.has_returned:
            why = (
                f"The user has since said “{masked(question.answer.words)[:600]}”"
                if question.answer
                else "There is new evidence."
            )
            blocks.append(_fact("returned", shown(why, WARNING)))
        blocks.append(
            _fact("ask", shown(question.text, "bold"), shown_line(f"{decision.by}, {decision.timestamp[:10]}", MUTED))
        )
        blocks.append(_fact("why", shown(finding.message), label(finding.provenance)))
    elif item.kind == "vanished":
        kept = ". It is kept here until you delete it." if item.is_there else "."
        blocks.append(paragraph(shown(f"{item.what[0].upper()}{item.what[1:]}{kept}", WARNING)))
    elif item.kind == "decisions" and entry:
        blocks.append(
            paragraph(shown(f"{entry.by} {item.what}"), muted(f"  entry {entry.id}, {minute(entry.timestamp)} UTC"))
        )
    if clash := item.clash:
        blocks.append(paragraph(shown(f"{clash.description}.", WARNING), "  ", hint("accept", "settles it")))
        for column in clash.shown_fields:
            for side, each in clash.sides.items():
                blocks.append(
                    _fact(
                        side,
                        muted(f"{column} ") + shown(value_words(each, column, lens())),
                        label(each.provenance(column)) if each else None,
                    )
                )
    if (change := item.change) and change.before and change.after:
        sides = change.before, change.after
        for column in change.fields:
            values, notes = (
                [lens().cell(each.values, column) for each in sides],
                [label(each.provenance(column)) for each in sides],
            )
            blocks += field_diff(column, _CAPTION, *values, *notes)
    return blocks
