"""The form for a row. It stays open under its preview, so that nothing typed is lost if the write fails."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import VerticalScroll
from textual.content import Content
from textual.widgets import Input, Static, TextArea

from rules.base.finding import Finding
from store.base.errors import InvalidValueError, UdmError
from store.base.times import parse_time, parse_zone
from store.ledger.changes import Add, Change, Edit, Merge, Move
from store.ledger.reshaping import blank_values, merged_values, moved_values
from store.model.rows import Values
from store.model.tables import TIME_COLUMNS
from tui.dialogs.citing import Citing
from tui.dialogs.dialog import Dialog
from tui.dialogs.form_fields import Field
from tui.dialogs.preview import PreviewItem, preview
from tui.widgets.keys import bind, hint, key_of
from tui.widgets.lists import typed_keys
from tui.widgets.shell import Shell
from tui.widgets.text import WARNING, masked


@dataclass(frozen=True)
class FormSpec:
    title: str
    # What the boxes start with, in their order.
    values: Values
    # From the fields that were changed to what is previewed.
    changes: Callable[[dict[str, Any]], Sequence[Change]]
    focus: str | None = None
    entry: int | None = None
    # Shown on top, such as the finding that is being mended.
    advice: Content = field(default_factory=Content)
    proposal: int | None = None
    finding: Finding | None = None
    # Whether it opens as if Enter had been pressed: with its preview, or with what is wrong.
    is_submitted: bool = False


class Form(Dialog[bool]):
    BINDINGS: ClassVar[list[BindingType]] = [
        bind("accept", "preview"),
        bind("next_pane", "next field"),
        bind("clear_field"),
        bind("cite"),
        bind("reveal"),
        bind("new_line", show=False),
    ]

    def __init__(self, spec: FormSpec) -> None:
        super().__init__(spec.title)
        self._spec = spec
        self._warned_of_loss = False
        self.fields = {column: Field(column, spec.values, self._complete_time) for column in spec.values}

    def body(self) -> ComposeResult:
        with VerticalScroll(id="fields", can_focus=False):
            if self._spec.advice:
                yield Static(self._spec.advice, classes="advice")
            yield from self.fields.values()

    def on_mount(self) -> None:
        first = self.fields.get(self._spec.focus or "") or next(iter(self.fields.values()))
        for box in (box for each in self.fields.values() for box in each.boxes):
            if isinstance(box.widget, TextArea):
                box.widget.move_cursor(box.widget.document.end)
        self.set_focus(first.widget_for(self._spec.entry))
        if self._spec.is_submitted:
            self.app.start_flow(self.action_accept)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "reveal":
            return any(box.has_secret for each in self.fields.values() for box in each.boxes)
        return action != "cite" or "evidence" in self.fields

    def _complete_time(self, text: str) -> str:
        """A time is meant in the row's zone, and a bare hour on the day of the row's start or end."""
        typed = {column: each.boxes[0].typed for column, each in self.fields.items()}
        zone = parse_zone(typed.get("timezone")) or self.app.workspace.context.zone
        known = next(filter(None, (parse_time(typed.get(column), zone) for column in TIME_COLUMNS)), None)
        if known and re.fullmatch(r"\d{1,2}:\d\d", text):
            text = f"{known.astimezone(zone).date()} {text.zfill(5)}"
        return moment.isoformat() if (moment := parse_time(text, zone)) else text

    async def action_accept(self) -> None:
        await typed_keys(*(box.widget for each in self.fields.values() for box in each.boxes))
        self._warned_of_loss = False
        try:
            changes = self._spec.changes(self._entered())
            plan = await self.app.in_thread(lambda _: self.app.workspace.plan(changes))
        except InvalidValueError as error:
            self._show_problems(error.problems)
        else:
            self._show_problems({})
            if plan.is_empty:
                self.tell("Nothing has been changed yet.", WARNING)
            elif self.is_active:
                spec, is_bulk = self._spec, len(changes) > 1 and all(isinstance(each, Edit) for each in changes)
                items = changes if is_bulk else [PreviewItem(changes, spec.proposal, spec.finding)]
                if await preview(self.app, spec.title, items):
                    self.close(True)

    def _entered(self) -> dict[str, Any]:
        entered, problems = {}, {}
        for column, each in self.fields.items():
            try:
                if each.is_changed:
                    entered[column] = each.value
            except UdmError as error:
                problems[column] = str(error).replace("is, ", "has an error at ", 1)
        if problems:
            raise InvalidValueError(problems)
        return entered

    def _show_problems(self, problems: dict[str, str]) -> None:
        for column, each in self.fields.items():
            each.show_problem(problems.get(column))
        self.tell("; ".join(f"{name} {text}" for name, text in problems.items() if name not in self.fields))
        if first := next((each for column, each in self.fields.items() if column in problems), None):
            self.set_focus(first.widget_for())

    def warn_of_loss(self, key: str) -> bool:
        """True the first time that leaving would lose typed text."""
        if self._warned_of_loss or not any(each.is_changed for each in self.fields.values()):
            return False
        self._warned_of_loss = True
        if isinstance(top := self.app.screen, Dialog):
            top.tell(f"Press {key} again to discard what you typed.", WARNING)
        return True

    def action_back(self) -> None:
        if not self.warn_of_loss(key_of("back")):
            self.close()

    async def action_clear_field(self) -> None:
        if isinstance(box := self.focused, Input | TextArea):
            await typed_keys(box)
            box.clear()

    def action_new_line(self) -> None:
        if isinstance(self.focused, TextArea):
            self.focused.insert("\n")

    def action_reveal(self) -> None:
        boxes = [box for each in self.fields.values() for box in each.boxes]
        for box in boxes:
            _ = box.text  # Refuses, before anything is switched, if a mask can no longer be placed.
        self.app.switch_masking()
        for box in boxes:
            box.remask()

    async def action_cite(self) -> None:
        focused = self.focused
        entries = self._spec.values.get("evidence")
        mended = entries[self._spec.entry] if isinstance(entries, list) and self._spec.entry is not None else None
        quoted = mended.get("content") if isinstance(mended, dict) else mended
        cited = mended.get("source") if isinstance(mended, dict) else None
        about = next((self.fields[name].boxes[0].typed for name in ("title", "description") if name in self.fields), "")

        words = f"{masked(quoted)} {about}" if isinstance(quoted, str) else about
        if found := await self.app.ask(Citing(words, cited)):
            self.fields["evidence"].cite(found.source, masked(found.turn.user_words), focused, self._spec.entry)
            self.tell(hint("accept", "previews it"))


def form_for(app: Shell, change: Edit | Add | Move | Merge, title: str) -> FormSpec:
    """A form that starts from what the change would give, and adds to it what is typed."""
    rows = app.workspace.store.memory.rows
    match change:
        case Add():
            table, values = change.table, blank_values(change.table)
        case Move():
            table, values = change.to, moved_values(rows[change.row], change.to)
        case Merge():
            table = rows[change.keep].table
            values = merged_values(rows[change.keep], [rows[each] for each in change.absorb], change.set)
        case Edit():
            table, values = rows[change.row].table, dict(rows[change.row].values)
    start = dict.fromkeys(table.columns) | values | change.set
    # The key matters least, and a new row can do without one.
    start["key"] = start.pop("key")
    return FormSpec(title, start, lambda typed: [replace(change, set=change.set | typed)], focus=table.title_column)
