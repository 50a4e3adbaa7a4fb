"""Duplicates: rows that state one fact, and rows that cannot both be true, side by side."""

from collections.abc import Sequence
from typing import ClassVar

from textual.binding import BindingType
from textual.content import Content

from rules.duplicates.group import Conflict, Group, Side
from rules.duplicates.suggestions import suggestions
from store.base.errors import UdmError
from store.base.progress import Progress
from store.base.wording import counted
from tui.dialogs.choice import Option, choose
from tui.dialogs.merging import Merging
from tui.dialogs.preview import Item, preview
from tui.screens.listed import Listed
from tui.views.comparison import side_by_side
from tui.widgets.keys import bind, key_of, writes
from tui.widgets.pane import BLANK, Block, paragraph
from tui.widgets.text import BAD, GOOD, MUTED, WARNING, fit, label, muted, shown, shown_line

Suggestion = Group | Conflict


class DuplicatesScreen(Listed[Suggestion]):
    BINDINGS: ClassVar[list[BindingType]] = [
        *map(bind, ("merge", "quick_merge", "retire", "distinct", "clear_copies", "undo", "judge")),
        bind("accept", show=False),
    ]
    NOTHING_SELECTED = "There is no suggestion."

    def __init__(self) -> None:
        super().__init__("Duplicates")

    def read(self, progress: Progress) -> Sequence[Suggestion]:
        found = suggestions(self.workspace, progress)
        method = "fuzzy matching and guards, no model" if found.models == "none" else f"models: {found.models}"
        counts = f"{counted(len(found.groups), 'group')}, {counted(len(found.conflicts), 'conflict')}"
        self.heading = f"Duplicates: {counts} · {method}"
        return [*found.groups, *found.conflicts]

    def identity(self, item: Suggestion) -> object:
        return {row.id for row in item.rows}

    def nothing(self) -> Content:
        return Content.styled("✓ No two rows seem to state one fact, or two versions of one.", GOOD)

    def draw(self, item: Suggestion, width: int) -> Content:
        if isinstance(item, Conflict):
            lead, sign = Content.styled("conflict", BAD), " ≠ "
        else:
            kind = "same" if item.is_identical else f"{item.score:.2f}"
            lead, sign = Content.assemble((kind, WARNING if item.is_doubtful else GOOD), f" ×{len(item.rows)}"), " ≈ "
        share = (width - 13) // 2
        first, second = (shown_line(row.title or row.name) for row in item.rows[:2])
        return fit(lead, 10) + fit(first, share) + Content.styled(sign, MUTED) + second

    def describe(self, item: Suggestion, progress: Progress) -> tuple[str, list[Block]]:
        blocks = [Block((shown("; ".join(item.reasons)),), note=label(item.provenance))]
        if item.note:
            blocks.append(paragraph(shown(f"! {item.note}.", WARNING)))
        if isinstance(item, Group):
            return f"One fact in {len(item.rows):,} rows?", [*blocks, BLANK, *side_by_side(item.rows)]
        said = [_said(side, item) for side in item.sides]
        return "Can both be true?", [*blocks, BLANK, *side_by_side(item.rows, said)]

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        is_conflict = isinstance(self.list.current, Conflict)
        if self.list.current is None:
            return action not in ("merge", "accept", "quick_merge", "retire", "distinct", "clear_copies", "judge")
        if action == "clear_copies":
            return any(isinstance(each, Group) and each.is_identical for each in self.list.items)
        return {
            "merge": not is_conflict,
            "accept": is_conflict,
            "quick_merge": not is_conflict,
            "retire": is_conflict,
        }.get(action, True)

    async def _group(self) -> Group:
        await self.caught_up()
        if isinstance(item := self.selected, Conflict):
            raise UdmError(
                f"A conflict is not merged: {key_of('retire')} retires one, {key_of('distinct')} keeps both."
            )
        return item

    @writes
    async def action_merge(self) -> None:
        await self.app.push_screen(Merging((await self._group()).rows))

    @writes
    async def action_quick_merge(self) -> None:
        group = await self._group()
        await preview(self.app, f"Merge into {group.survivor.name}", [group.merge])

    @writes
    async def action_clear_copies(self) -> None:
        await self.caught_up()
        merges = [each.merge for each in self.list.items if isinstance(each, Group) and each.is_identical]
        if merges:
            await preview(self.app, "Clear identical copies", merges)

    @writes
    async def action_distinct(self) -> None:
        await self.caught_up()
        item = self.selected
        if isinstance(item, Group):
            await preview(self.app, "Not the same", [item.not_the_same])
        else:
            await preview(self.app, "Keep both", [item.keep_both])

    @writes
    async def action_retire(self) -> None:
        async def retire(side: Side) -> None:
            await preview(self.app, f"Retire {side.row.name}", [Item(side.retire)])

        await self.caught_up()
        if isinstance(item := self.selected, Conflict):
            if item.older:
                await retire(item.older)
            else:
                options = [Option(side, shown_line(side.row.title), muted(side.row.key[:24])) for side in item.sides]
                await choose(self.app, "Neither is known to be older. Retire which?", options, retire)

    @writes
    async def action_accept(self) -> None:
        await self.action_retire()

    async def action_judge(self) -> None:
        from tui.flows.judging import judge_group

        await judge_group(self.app, await self._group())


def _said(side: Side, conflict: Conflict) -> Content:
    if side.said_at is None:
        return Content.styled("no dated message", f"italic {MUTED}")
    age = "" if conflict.older is None else " older" if conflict.older is side else " newer"
    copies = f", with {counted(len(side.rows) - 1, 'copy', 'copies')}" if len(side.rows) > 1 else ""
    return Content.assemble(f"{side.said_at:%Y-%m-%d %H:%M}", (age, f"bold {WARNING}"), muted(f"{copies} RAW"))
