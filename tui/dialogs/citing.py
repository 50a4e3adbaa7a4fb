"""Picking a turn of the user's as evidence."""

from typing import ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.content import Content
from textual.widgets import Input

from rules.review.answers import closest_turns
from rules.review.citing import Quotable
from tui.dialogs.dialog import Dialog
from tui.widgets.evidence import turn_lead
from tui.widgets.keys import bind
from tui.widgets.lists import ListBox, Picker, typed_keys
from tui.widgets.pane import Block, Pane
from tui.widgets.text import LONGEST_SHOWN, muted, shown, shown_line


class Citing(Dialog[Quotable]):
    BINDINGS: ClassVar[list[BindingType]] = [bind("accept", "cite this")]

    def __init__(self, about: str, cited: object) -> None:
        super().__init__("Where did the user say it?", classes="tall")
        self._cited = cited
        self._list: Picker[Quotable] = Picker(_draw, id="choices")
        self._list.can_focus = False
        self._box = ListBox(self._list, about, placeholder="words to look for")
        self._whole = Pane()

    def body(self) -> ComposeResult:
        yield from (self._box, self._list, self._whole)

    def on_mount(self) -> None:
        self.set_focus(self._box)
        self._list.show((), empty=muted("Reading the conversations…"))
        self._typed()

    @on(Input.Changed)
    def _typed(self) -> None:
        self.app.load(self, "turns", self._look)

    async def _look(self) -> None:
        found = await self.app.in_worker(closest_turns, self._box.value, self._cited)
        no_logs = "There is no conversation to cite. Name the logs with --sessions."
        empty = muted(no_logs if found is None else "No turn of the user's has these words. Try others.")
        self._list.show(found or (), 0, empty=empty)
        self._show_whole()

    @on(Picker.Moved)
    def _show_whole(self) -> None:
        self._whole.show(())
        if found := self._list.current:
            words = shown(found.turn.user_words, limit=LONGEST_SHOWN)
            self._whole.show([Block((words,), turn_lead(found.turn), muted("RAW"))])

    async def action_accept(self) -> None:
        await typed_keys(self._box)
        await self.app.loaded(self)
        self._take()

    @on(Picker.Clicked)
    def _take(self) -> None:
        if found := self._list.current:
            self.close(found)


def _draw(found: Quotable, width: int) -> Content:
    return muted(f"{found.turn.time:%Y-%m-%d} " if found.turn.time else "") + shown_line(found.turn.user_words)
