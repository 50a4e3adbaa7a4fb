"""Duplicates: rows that state one fact, and rows that cannot both be true, side by side."""

from collections.abc import Sequence
from typing import ClassVar

from textual.binding import BindingType
from textual.content import Content

from rules.conflicts.rivals import Conflict, Side
from rules.duplicates.differences import Differences
from rules.duplicates.group import Group
from rules.llm.judge import judge_group
from rules.review.answers import best_suggestions, merges_of_copies
from store.base.errors import UdmError
from store.base.wording import counted
from store.model.rows import Row
from store.model.tables import PROSE_COLUMNS, TIME_COLUMNS
from tui.dialogs.asking import Option, choose
from tui.dialogs.merging import Merging
from tui.dialogs.opinion import ask_model
from tui.dialogs.preview import PreviewItem, preview
from tui.screens.tab import ListTab
from tui.widgets.keys import bind, hidden, key_of
from tui.widgets.pane import BLANK, Block, paragraph
from tui.widgets.rows import evidence_texts, field_lead, value_text
from tui.widgets.text import BAD, GOOD, HIGHLIGHT, MUTED, WARNING, fit, label, lens, muted, shown, shown_line

Suggestion = Group | Conflict

# Of the groups, and of the conflicts. The next come into the list as these are decided.
_MOST_LISTED = 1000
_COMPARED = (*PROSE_COLUMNS, "tags", *TIME_COLUMNS, "timezone")
_MOST_ROWS = 12
_NAME_WIDTH = 9


class DuplicatesScreen(ListTab[Suggestion]):
    BINDINGS: ClassVar[list[BindingType]] = [
        *map(bind, ("merge", "quick_merge", "retire", "distinct", "clear_copies")),
        *hidden("accept", "judge"),
    ]
    NOTHING_SELECTED = "There is no suggestion."

    def __init__(self) -> None:
        super().__init__("Duplicates")
        self._has_copies = False

    async def read(self) -> Sequence[Suggestion]:
        found = await self.app.in_worker(best_suggestions, _MOST_LISTED)
        self._has_copies = found.has_copies
        method = "fuzzy matching and guards, no model" if found.models == "none" else f"models: {found.models}"
        counts = f"{counted(found.groups, 'group')}, {counted(found.conflicts, 'conflict')}"
        self.heading = f"Duplicates: {counts} · {method}"
        return found.items

    def identity(self, item: Suggestion) -> object:
        return {row.id for row in item.rows}

    def nothing(self) -> Content:
        return Content.styled("✓ No two rows seem to state one fact, or two versions of one.", GOOD)

    def draw(self, item: Suggestion, width: int) -> Content:
        if isinstance(item, Conflict):
            lead, sign = Content.styled(*(("doubtful", WARNING) if item.is_doubtful else ("conflict", BAD))), " ≠ "
        else:
            kind = "same" if item.is_identical else f"{item.score:.2f}"
            lead, sign = Content.assemble((kind, WARNING if item.is_doubtful else GOOD), f" ×{len(item.rows)}"), " ≈ "
        share = (width - 13) // 2
        first, second = (shown_line(row.title or row.name) for row in item.rows[:2])
        return fit(lead, 10) + fit(first, share) + Content.styled(sign, MUTED) + second

    async def describe(self, item: Suggestion) -> tuple[str, list[Block]]:
        blocks = [Block((shown("; ".join(item.reasons)),), note=label(item.provenance))]
        if item.note:
            blocks.append(paragraph(shown(f"! {item.note}.", WARNING)))
        if isinstance(item, Group):
            return f"One fact in {len(item.rows):,} rows?", [*blocks, BLANK, *_side_by_side(item.rows)]
        said = [_said(side, item) for side in item.sides]
        return "Can both be true?", [*blocks, BLANK, *_side_by_side(item.rows, said)]

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        is_conflict = isinstance(self.list.current, Conflict)
        if self.list.current is None:
            return action not in ("merge", "accept", "quick_merge", "retire", "distinct", "clear_copies", "judge")
        if action == "clear_copies":
            return self._has_copies
        return {
            "merge": not is_conflict,
            "accept": is_conflict,
            "quick_merge": not is_conflict,
            "retire": is_conflict,
        }.get(action, True)

    async def _group(self) -> Group:
        if isinstance(item := await self.selected(), Conflict):
            raise UdmError(
                f"A conflict is not merged: {key_of('retire')} retires one, {key_of('distinct')} keeps both."
            )
        return item

    async def action_merge(self) -> None:
        await self.app.ask(Merging((await self._group()).rows))

    async def action_quick_merge(self) -> None:
        group = await self._group()
        await preview(self.app, f"Merge into {group.survivor.name}", [group.merge])

    async def action_clear_copies(self) -> None:
        if merges := await self.app.in_worker(merges_of_copies):
            await preview(self.app, "Clear identical copies", merges)

    async def action_distinct(self) -> None:
        item = await self.selected()
        if isinstance(item, Group):
            await preview(self.app, "Not the same", [item.not_the_same])
        else:
            await preview(self.app, "Keep both", [item.keep_both])

    async def action_retire(self) -> None:
        if isinstance(item := await self.selected(), Conflict):
            options = [Option(side, shown_line(side.row.title), muted(side.row.key[:24])) for side in item.sides]
            if side := item.older or await choose(self.app, "Neither is known to be older. Retire which?", options):
                await preview(self.app, f"Retire {side.row.name}", [PreviewItem(side.retire)])

    async def action_accept(self) -> None:
        await self.app.run_action("retire", self)

    async def action_judge(self) -> None:
        group = await self._group()
        await ask_model(self.app, counted(len(group.rows), "row"), self.app.question(judge_group, group))


def _said(side: Side, conflict: Conflict) -> Content:
    if side.said_at is None:
        return Content.styled("no date", f"italic {MUTED}")
    age = "" if conflict.older is None else " older" if conflict.older is side else " newer"
    copies = f", with {counted(len(side.rows) - 1, 'copy', 'copies')}" if len(side.rows) > 1 else ""
    return Content.assemble(f"{side.said_at:%Y-%m-%d %H:%M}", (age, f"bold {WARNING}"), muted(f"{copies} RAW"))


def _side_by_side(rows: Sequence[Row], said: Sequence[Content] = ()) -> list[Block]:
    """Two at a time, so that each has room; further rows follow below."""
    listed = rows[:_MOST_ROWS]
    blocks: list[Block] = []
    for start in range(0, len(listed), 2):
        pair: list[Row | None] = [*listed[start : start + 2], None][:2]
        blocks += [BLANK] if start else []
        blocks.append(_line("", [_name(row) if row else Content() for row in pair]))
        blocks += [_line("said", said)] if said else []
        for column in ("title", "summary", "starts", "ends", "timezone", "tags", "evidence"):
            if any(_value(row, column) not in (None, "", []) for row in pair if row):
                blocks.append(_line(column, [_cell(row, column, listed) if row else Content() for row in pair]))
        if any(row.context.path for row in pair if row):
            blocks.append(_line("from", [_place(row) if row else Content() for row in pair]))
    if len(rows) > len(listed):
        blocks += [BLANK, paragraph(muted(f"… and {len(rows) - len(listed):,} more rows"))]
    return blocks


def _name(row: Row) -> Content:
    """The row's name, with the label that its values share. A value with another label shows its own."""
    return shown_line(row.name, "bold") + "  " + label(row.provenance(row.table.title_column))


def _place(row: Row) -> Content:
    """Of two copies in an assistant's files, this decides which should stay."""
    return shown_line(" › ".join(filter(None, (row.origin.source, *row.context.path[-1:]))))


def _line(name: str, cells: Sequence[Content]) -> Block:
    return Block(tuple(cells), field_lead(name, _NAME_WIDTH))


def _column(row: Row, name: str) -> str:
    """History rows call the same things by other names."""
    start, end = row.table.time_columns or ("", "")
    return {"title": row.table.title_column, "starts": start, "ends": end}.get(name, name)


def _value(row: Row, name: str) -> object:
    return row.values.get(_column(row, name))


def _cell(row: Row, name: str, rows: Sequence[Row]) -> Content:
    column = _column(row, name)
    if column not in row.values:
        return Content()
    if column == "evidence" and row.evidence:
        text = Content("\n").join(evidence_texts(row))
    else:
        text = value_text(lens().cell(row.values, column))
    if row.values[column] is None:
        return text
    if column in _COMPARED:
        for span in Differences([value_text(_value(each, name)).plain for each in rows]).spans(text.plain):
            text = text.stylize(HIGHLIGHT, *span)
    own = label(row.provenance(column))
    return text if own == label(row.provenance(row.table.title_column)) else text + "  " + own
