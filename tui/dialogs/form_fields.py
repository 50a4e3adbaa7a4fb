"""The boxes of the form: how each stored value is offered as text, and how the text is read back."""

from collections.abc import Callable
from typing import Any

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.widget import Widget
from textual.widgets import Input, Static, TextArea

from store.base.errors import UdmError
from store.base.jsontext import as_text, dump
from store.base.limits import parse_json
from store.base.visible import ACTIVE, one_line, visible
from store.model.rows import Values
from store.model.tables import LIST_COLUMNS, TIME_COLUMNS
from store.secrets import restore_masked
from tui.widgets.rows import is_plain_list
from tui.widgets.text import BAD, MUTED, lens, masked, shown, shown_line

_LONG_COLUMNS = ("title", "summary", "description", "text")
_PLACEHOLDERS = {"tags": "separated by commas", "timezone": "such as Europe/Lisbon"}
_PLACEHOLDERS |= dict.fromkeys(TIME_COLUMNS, "such as 2026-03-05 08:00") | {"key": "for a new row, made from its title"}
_MOST_ENTRY_BOXES = 12


class Box:
    """A text box that shows stored text safely, and gives back the secrets and control characters that it hid."""

    def __init__(
        self, text: str, *, is_long: bool = False, placeholder: str = "", hide: Callable[[str], str] = masked
    ) -> None:
        self._hide = hide
        self._stored = text
        self._show = visible if is_long else one_line
        self._offered = self._show(hide(text))
        self.widget: Input | TextArea = (
            TextArea(self._offered, compact=True, highlight_cursor_line=False, placeholder=placeholder)
            if is_long
            else Input(self._offered, compact=True, placeholder=placeholder, select_on_focus=False)
        )

    @property
    def typed(self) -> str:
        return self.widget.value if isinstance(self.widget, Input) else self.widget.text

    @property
    def has_secret(self) -> bool:
        return lens().unmask or self._hide(self._stored) != self._stored

    @property
    def is_changed(self) -> bool:
        return self.typed != self._offered

    @property
    def text(self) -> str:
        if not self.is_changed:
            return self._stored
        text = self.typed
        for character in {*ACTIVE.findall(self._stored), *("\n" if "\n" in self._stored else "")}:
            if self._show(character) not in self._stored:
                text = text.replace(self._show(character), character)
        return restore_masked(text, self._stored)

    def set(self, text: str) -> None:
        """Put in other text, as if typed."""
        if isinstance(self.widget, Input):
            self.widget.value = self._show(text)
        else:
            self.widget.text = self._show(text)

    def remask(self) -> None:
        """Follow a switch between showing and masking secrets."""
        text = self.text
        self._offered = self._show(self._hide(self._stored))
        # A secret typed just now has no stored text to be restored from, so it stays as typed.
        self.set(self._hide(text) if text == self._stored else text)


class Field(Vertical):
    """One column of the row, with the place for what is wrong with it."""

    def __init__(self, column: str, values: Values, complete_time: Callable[[str], str]) -> None:
        super().__init__()
        self.column = column
        self._values = values
        self._stored = stored = values[column]
        self._complete_time = complete_time
        self._problem = Static(classes="problem")
        self._problem.display = False
        self._has_entry_boxes = column == "evidence" and _fits_entry_boxes(stored)
        self.boxes = self._entry_boxes() if self._has_entry_boxes else [self._box()]

    def _box(self) -> Box:
        if self.column == "tags" and is_plain_list(self._stored):
            return Box(", ".join(self._stored), placeholder=_PLACEHOLDERS["tags"])
        is_long = self.column in (*_LONG_COLUMNS, "evidence") or isinstance(self._stored, dict)
        is_long = is_long or self.column.startswith("part ")
        return Box(
            as_text(self._stored), is_long=is_long, placeholder=_PLACEHOLDERS.get(self.column, ""), hide=self._hidden
        )

    def _hidden(self, text: str) -> str:
        """What is a secret can depend on the column's name, and on the row's title."""
        return str(lens().cell({**self._values, self.column: text}, self.column))

    @property
    def _stored_entries(self) -> list[dict[str, str]]:
        """The row's entries, and a blank one in which to add another."""
        return [*(self._stored or []), {}]

    def _entry_boxes(self) -> list[Box]:
        boxes = []
        for entry in self._stored_entries:
            boxes.append(
                Box(entry.get("source") or "", is_long=True, placeholder="" if entry else "where a new quote stands")
            )
            boxes.append(Box(entry.get("content") or "", is_long=True, placeholder="the user's own words"))
        return boxes

    def compose(self) -> ComposeResult:
        for number, box in enumerate(self.boxes):
            name = f"{('source', 'quote')[number % 2]} {number // 2 + 1}" if self._has_entry_boxes else self.column
            with Horizontal(classes="line"):
                yield Static(shown_line(name, MUTED), classes="name")
                yield box.widget
        yield self._problem

    def widget_for(self, entry: int | None = None) -> Widget:
        if self._has_entry_boxes and entry is not None:
            return self.boxes[min(2 * entry + 1, len(self.boxes) - 1)].widget
        return self.boxes[0].widget

    def cite(self, source: str, quote: str, focused: Widget | None, entry: int | None) -> None:
        """Fill the entry that has the focus or is being mended, or else a new one."""
        if not self._has_entry_boxes:
            self.boxes[0].set(
                dump(_with_citation(parse_json(self.boxes[0].typed or "[]", "evidence"), source, quote, entry))
            )
            return
        at = next((at - at % 2 for at, box in enumerate(self.boxes) if box.widget is focused), len(self.boxes) - 2)
        self.boxes[at].set(source)
        self.boxes[at + 1].set(quote)

    def show_problem(self, problem: str | None) -> None:
        self._problem.update(shown(f"✖ {problem}", BAD) if problem else Content())
        self._problem.display = bool(problem)

    @property
    def is_changed(self) -> bool:
        return any(box.is_changed for box in self.boxes)

    @property
    def value(self) -> Any:
        if self._has_entry_boxes:
            return self._entries()
        text = self.boxes[0].text
        if self.column in LIST_COLUMNS:
            if self.column == "evidence" or text.lstrip().startswith("["):
                return parse_json(text.strip() or "[]", "is")
            return list(dict.fromkeys(filter(None, map(str.strip, text.split(",")))))
        if not text.strip():
            return None
        if self.column in TIME_COLUMNS:
            return self._complete_time(text.strip())
        if isinstance(self._stored, str | None) or self.column in ("key", "timezone", *_LONG_COLUMNS):
            return text.strip()
        return _typed_like(self._stored, text)

    def _entries(self) -> list[dict[str, Any]]:
        entries = []
        for stored, source, quote in zip(self._stored_entries, self.boxes[::2], self.boxes[1::2], strict=True):
            typed = {name: box.text.strip() for name, box in (("source", source), ("content", quote)) if box.is_changed}
            if source.text.strip() or quote.text.strip() or (stored and not typed):
                entries.append({name: value for name, value in (stored | typed).items() if typed.get(name) != ""})
        return entries


def _fits_entry_boxes(evidence: Any) -> bool:
    """Other fields of an entry, such as `legacy_source`, could be neither seen nor removed in two boxes."""
    return evidence is None or (
        isinstance(evidence, list)
        and len(evidence) <= _MOST_ENTRY_BOXES
        and all(isinstance(entry, dict) and entry and entry.keys() <= {"source", "content"} for entry in evidence)
        and all(isinstance(value, str) for entry in evidence for value in entry.values())
    )


def _with_citation(evidence: Any, source: str, quote: str, entry: int | None) -> list[Any]:
    entries = evidence if isinstance(evidence, list) else [evidence]
    at = entry if entry is not None and entry < len(entries) else len(entries)
    kept = entries[at] if at < len(entries) and isinstance(entries[at], dict) else {}
    return [*entries[:at], kept | {"source": source, "content": quote}, *entries[at + 1 :]]


def _typed_like(stored: Any, text: str) -> Any:
    try:
        return parse_json(text, "is")
    except UdmError:
        if isinstance(stored, dict | list):
            raise UdmError(f"must be JSON, such as {dump(type(stored)())}") from None
        return text
