"""Putting a merge together: which rows take part, which survives, and whose value each field takes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.content import Content

from store.base.errors import UdmError
from store.base.wording import counted
from store.ledger.changes import Merge
from store.ledger.reshaping import losses, merged_values, moved_values
from store.model.rows import Row
from store.model.tables import LIST_COLUMNS
from tui.dialogs.dialog import Dialog
from tui.dialogs.form import Form, form_for
from tui.dialogs.preview import preview
from tui.widgets.keys import bind
from tui.widgets.lists import Picker
from tui.widgets.pane import Block, Pane, paragraph
from tui.widgets.plans import lost_blocks
from tui.widgets.rows import field_lead, value_text
from tui.widgets.text import GOOD, KEY, MUTED, derived, fit, label, lens, muted, shown_line, spread

_MOST_OFFERS = 6
_NAME_WIDTH = 11
_NOTES = ("summary", "description")


@dataclass(frozen=True)
class FieldOption:
    """A value for one of the survivor's fields."""

    column: str
    value: Any
    source: Row
    is_first: bool
    # It joins what all the rows say, as a merge does by default.
    joins: bool = False

    @property
    def text(self) -> Content:
        return value_text(lens().cell({**self.source.values, self.column: self.value}, self.column))


class Merging(Dialog[bool]):
    BINDINGS: ClassVar[list[BindingType]] = [
        bind("accept", "preview"),
        bind("tick", "choose"),
        bind("survivor"),
        bind("edit", "type values"),
    ]

    def __init__(self, rows: Sequence[Row]) -> None:
        super().__init__(f"Merge {len(rows):,} rows", classes="tall")
        self._rows = rows
        self._survivor = rows[0]
        self._left_out: set[int] = set()
        self._chosen: dict[str, FieldOption] = {}
        self._values: dict[str, Any] = {}
        self._list: Picker[Row | FieldOption] = Picker(self._draw, id="choices")
        self._result = Pane()

    def body(self) -> ComposeResult:
        yield self._list
        yield self._result

    def on_mount(self) -> None:
        self._update()

    @property
    def _absorbed(self) -> list[Row]:
        return [row for row in self._rows if row is not self._survivor and row.id not in self._left_out]

    @property
    def _merge(self) -> Merge:
        if not self._absorbed:
            raise UdmError("Tick at least one row besides the survivor.")
        chosen = {column: offer.value for column, offer in self._chosen.items()}
        return Merge(self._survivor.id, tuple(row.id for row in self._absorbed), chosen)

    def _update(self) -> None:
        members, table = [self._survivor, *self._absorbed], self._survivor.table
        self._chosen = {
            name: each for name, each in self._chosen.items() if each.source in members and name in table.columns
        }
        chosen = {column: offer.value for column, offer in self._chosen.items()}
        self._values = merged_values(self._survivor, self._absorbed, chosen)
        others = {name: value for name, value in chosen.items() if name not in _NOTES}
        joined = merged_values(self._survivor, self._absorbed, others)
        columns = [column for column in table.columns if column not in LIST_COLUMNS]
        offers = [offer for column in columns for offer in _offers(column, members, joined.get(column))]
        self._list.show([*self._rows, *offers])
        self._show_result()

    @on(Picker.Moved)
    def _show_result(self) -> None:
        blocks, line = [], self._list.current
        if isinstance(line, FieldOption):
            note = derived("all ticked rows") if line.joins else label(line.source.provenance(line.column))
            blocks.append(Block((line.text,), field_lead(line.column, _NAME_WIDTH), note))
        united = {"tags": value_text(self._values.get("tags"))} if "tags" in self._values else {}
        if isinstance(evidence := self._values.get("evidence"), list):
            united["evidence"] = Content(counted(len(evidence), "entry", "entries"))
        blocks += [
            Block((text,), field_lead(name, _NAME_WIDTH), derived("all ticked rows")) for name, text in united.items()
        ]
        lost = lost_blocks(losses([self._survivor, *self._absorbed], self._values, lens()))
        self._result.show(blocks + (lost or [paragraph(Content.styled("✓ No text is lost.", GOOD))]))

    def _draw(self, line: Row | FieldOption, width: int) -> Content:
        if isinstance(line, Row):
            box = Content.styled(*(("[ ] ", MUTED) if line.id in self._left_out else ("[x] ", GOOD)))
            lead = field_lead("rows" if line is self._rows[0] else "", _NAME_WIDTH)
            role = Content.styled("★ survives" if line is self._survivor else "", KEY)
            return spread(lead + box + shown_line(line.name, "bold") + "  " + shown_line(line.title), role, width)
        is_on = self._values.get(line.column) == line.value
        lead = field_lead(line.column if line.is_first else "", _NAME_WIDTH)
        radio = Content.styled(*(("(•) ", GOOD) if is_on else ("( ) ", MUTED)))
        source = (
            fit(muted("all joined" if line.joins else line.source.key), min(width // 5, 24)).rstrip()
            if line.column != "key"
            else Content()
        )
        return spread(lead + radio + shown_line(line.text.plain), source, width)

    @on(Picker.Clicked)
    def action_tick(self) -> None:
        if isinstance(line := self._list.current, FieldOption):
            self._chosen[line.column] = line
            if line.joins:
                del self._chosen[line.column]
        elif line is self._survivor:
            self.tell("The survivor takes part. Choose another survivor first.", MUTED)
            return
        elif line:
            self._left_out ^= {line.id}
        self.tell("")
        self._update()

    def action_survivor(self) -> None:
        if line := self._list.current:
            self._survivor = line.source if isinstance(line, FieldOption) else line
            self._left_out.discard(self._survivor.id)
            self.tell("")
            self._update()

    async def action_edit(self) -> None:
        spec, line = form_for(self.app, self._merge, self._title), self._list.current
        if await self.app.ask(Form(replace(spec, focus=line.column) if isinstance(line, FieldOption) else spec)):
            self.close(True)

    async def action_accept(self) -> None:
        if await preview(self.app, self._title, [self._merge]):
            self.close(True)

    @property
    def _title(self) -> str:
        return f"Merge into {self._survivor.name}"


def _offers(column: str, members: Sequence[Row], default: Any) -> list[FieldOption]:
    """The distinct values that the members hold, where there is a choice."""
    offers: list[FieldOption] = []
    for row in members:
        value = moved_values(row, members[0].table).get(column)
        if value not in (None, "") and all(value != each.value for each in offers) and len(offers) < _MOST_OFFERS:
            offers.append(FieldOption(column, value, row, not offers))
    if column in _NOTES and default and all(default != each.value for each in offers):
        if not offers:
            offers.append(FieldOption(column, None, members[0], is_first=True))
        offers.append(FieldOption(column, default, members[0], is_first=False, joins=True))
    return offers if len(offers) > 1 else []
