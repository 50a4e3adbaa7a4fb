"""The form for a row. It stays open under its preview, so that nothing typed is lost if the write fails."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from datetime import tzinfo
from typing import Any, ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import VerticalScroll
from textual.content import Content
from textual.widgets import Static, TextArea

from store.editing.changes import Change
from store.errors import InvalidValueError, UdmError
from store.rows import Values
from store.times import parse_zone
from tui.dialogs.dialog import Dialog, OnDone
from tui.dialogs.form_fields import Field
from tui.dialogs.preview import Item, preview
from tui.keys import bind, hint, key_of
from tui.text import WARNING
from tui.widgets.list_box import typed_keys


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


class Form(Dialog):
    BINDINGS: ClassVar[list[BindingType]] = [
        bind("accept", "preview"),
        bind("next_pane", "next field"),
        bind("cite"),
        bind("reveal"),
        bind("new_line", show=False),
    ]

    def __init__(self, spec: FormSpec, on_done: OnDone = None) -> None:
        super().__init__(spec.title, on_done=on_done)
        self._spec = spec
        self._warned_of_loss = False
        self.fields = {column: Field(column, value, self._zone) for column, value in spec.values.items()}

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

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "cite" or "evidence" in self.fields

    def _zone(self) -> tzinfo:
        named = self.fields["timezone"].boxes[0].typed if "timezone" in self.fields else None
        return parse_zone(named) or self.app.workspace.context.zone

    async def action_accept(self) -> None:
        await typed_keys(*(box.widget for each in self.fields.values() for box in each.boxes))
        self._warned_of_loss = False
        try:
            changes = self._spec.changes(self._entered())
            plan = self.app.workspace.plan(changes)
        except InvalidValueError as error:
            self.complain(error.problems)
        except UdmError as error:
            self.tell(str(error))
        else:
            self.complain({})
            if plan.is_empty:
                self.tell("Nothing has been changed yet.", WARNING)
            else:
                await preview(self.app, self._spec.title, [Item(changes, self._spec.proposal)], self.finish)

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

    def complain(self, problems: dict[str, str]) -> None:
        for column, each in self.fields.items():
            each.complain(problems.get(column))
        self.tell("; ".join(f"{name} {text}" for name, text in problems.items() if name not in self.fields))
        if first := next((each for column, each in self.fields.items() if column in problems), None):
            self.set_focus(first.widget_for())

    def action_back(self) -> None:
        if self._warned_of_loss or not any(each.is_changed for each in self.fields.values()):
            self.close()
        else:
            self._warned_of_loss = True
            self.tell(f"Press {key_of('back')} again to discard what you typed.", WARNING)

    def action_new_line(self) -> None:
        if isinstance(self.focused, TextArea):
            self.focused.insert("\n")

    def action_reveal(self) -> None:
        app = self.app
        boxes = [box for each in self.fields.values() for box in each.boxes]
        for box in boxes:
            _ = box.text  # Refuses, before anything is switched, if a mask can no longer be placed.
        app.lens = app.workspace.lens = replace(app.lens, unmask=not app.lens.unmask)
        for box in boxes:
            box.remask()
        app.tab.reload()

    async def action_cite(self) -> None:
        from tui.dialogs.citing import Citing

        focused = self.focused
        about = next((self.fields[name].boxes[0].typed for name in ("title", "description") if name in self.fields), "")

        def take(source: str, quote: str) -> None:
            self.fields["evidence"].cite(source, quote, focused)
            self.tell(hint("accept", "previews it"))

        await self.app.push_screen(Citing(about, take))
