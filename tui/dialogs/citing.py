"""Picking a turn of the user's as evidence."""

from collections.abc import Callable
from typing import ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.content import Content
from textual.widgets import Input

from rules.review.citing import Quotable, closest, quotable_turns
from tui.dialogs.dialog import Dialog
from tui.views.evidence import turn_lead
from tui.widgets.keys import bind
from tui.widgets.list_box import ListBox
from tui.widgets.pane import Block, Pane
from tui.widgets.picker import Picker
from tui.widgets.text import LONGEST_SHOWN, masked, muted, shown, shown_line


class Citing(Dialog):
    BINDINGS: ClassVar[list[BindingType]] = [bind("accept", "cite this")]

    def __init__(self, about: str, take: Callable[[str, str], None], cited: object) -> None:
        super().__init__("Where did the user say it?", classes="tall")
        self._take = take
        self._cited = cited
        self._turns: list[Quotable] | None = None
        self._list: Picker[Quotable] = Picker(_draw, id="choices")
        self._list.can_focus = False
        self._box = ListBox(self._list, about, placeholder="words to look for")
        self._whole = Pane()

    def body(self) -> ComposeResult:
        yield from (self._box, self._list, self._whole)

    def on_mount(self) -> None:
        def have(turns: list[Quotable]) -> None:
            self._turns = turns
            self._look()

        self.set_focus(self._box)
        self._list.show((), empty=muted("Reading the conversations…"))
        self.app.jobs.start(lambda job: quotable_turns(self.app.workspace, job), have, name=self)

    @on(Input.Changed)
    def _look(self) -> None:
        def show(found: list[Quotable]) -> None:
            no_logs = "There is no conversation to cite. Name the logs with --sessions."
            self._list.show(
                found, 0, empty=muted("No turn of the user's has these words. Try others." if turns else no_logs)
            )
            self._show_whole()

        turns, text = self._turns, self._box.value
        if turns is not None:
            self.app.jobs.start(lambda _: closest(turns, text, self._cited), show, name=self)

    @on(Picker.Moved)
    def _show_whole(self) -> None:
        self._whole.show(())
        if found := self._list.current:
            words = shown(found.turn.user_words, limit=LONGEST_SHOWN)
            self._whole.show([Block((words,), turn_lead(found.turn), muted("RAW"))])

    @on(Picker.Clicked)
    def action_accept(self) -> None:
        if found := self._list.current:
            self._take(found.source, masked(found.turn.user_words))
            self.close()

    def on_unmount(self) -> None:
        self.app.jobs.cancel(self)


def _draw(found: Quotable, width: int) -> Content:
    return muted(f"{found.turn.time:%Y-%m-%d} " if found.turn.time else "") + shown_line(found.turn.user_words)
