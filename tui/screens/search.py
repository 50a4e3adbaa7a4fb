"""Search: ranked hits among rows or turns, as you type."""

import time
from collections.abc import Sequence
from typing import ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.content import Content
from textual.widgets import Input, Static

from rules.search.searching import Hit, Results, Within, prepare_search, search
from store.base.errors import UdmError
from store.base.progress import Progress
from store.base.wording import counted
from store.model.lens import Lens
from tui.dialogs.choice import Option, choose
from tui.screens.listed import Listed
from tui.views.evidence import spoken, turn_lead
from tui.views.rows import field_blocks, short_label
from tui.widgets.keys import bind, hidden, hint, writes
from tui.widgets.list_box import ListBox, typed_keys
from tui.widgets.pane import Block
from tui.widgets.text import MUTED, WARNING, fit, highlighted, label, muted, shown, shown_line, spread

_HITS = 50
_AROUND = 1000
_REFRESH_SECONDS = 2
_MOST_FACETS_SHOWN = 4


class SearchScreen(Listed[Hit]):
    BINDINGS: ClassVar[list[BindingType]] = [
        bind("accept", "open"),
        *map(bind, ("search_in", "narrow", "pin")),
        bind("find", "type"),
        bind("clear", "leave box"),
        *hidden("replay"),
    ]
    AUTO_FOCUS = "Input"
    NOTHING_SELECTED = "There is no hit."

    def __init__(self) -> None:
        super().__init__("Rows")
        self._within: Within = "rows"
        self._box = ListBox(self.list, placeholder="Ask the memory, as in: allergies tag:health since:2026")
        self._facets = Static(id="facets")
        self._results: Results | None = None
        self._asked = ""
        self._prepared_for: Lens | None = None
        self._answered_at = 0.0

    def body(self) -> ComposeResult:
        yield from (self._box, self._facets, *super().body())

    def _prepare(self) -> None:
        self._prepared_for = self.app.lens
        self.app.jobs.start(lambda job: prepare_search(self.workspace, job), lambda _: self.reload(), name="indexing")

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if self.focused is self._box:
            return action in ("accept", "clear", "search_in", "narrow", "pin", "next_pane", "previous_pane", "pause")
        return action != "clear"

    @on(Input.Changed)
    def _typed(self) -> None:
        if self._box.value != self._asked:
            self.list.was_moved = False
            self.list.place(0)
            self.reload()

    def reload(self) -> None:
        self._asked = self._box.value
        if self.app.lens != self._prepared_for:
            self._prepare()
        super().reload()

    def tick(self) -> None:
        super().tick()
        is_due = time.monotonic() > self._answered_at + _REFRESH_SECONDS and not self.app.jobs.named((self, "list"))
        if is_due and self._results and self._results.is_partial and not self.app.background.is_paused:
            if self.app.jobs.named("indexing") is None:
                self._prepare()
            self.reload()

    def read(self, progress: Progress) -> Sequence[Hit]:
        query = self._asked
        results = (
            search(self.workspace, query, within=self._within, limit=_HITS, progress=progress)
            if query.strip()
            else None
        )
        progress.step("")
        self._results = results
        return results.hits if results else ()

    def take(self, items: Sequence[Hit]) -> None:
        results, self._answered_at = self._results, time.monotonic()
        self.heading = self._within.capitalize()
        if results:
            self.heading += f": {counted(results.total, 'match', 'matches')}{' so far' if results.is_partial else ''}"
        self._facets.update(_facet_line(results))
        super().take(items)

    def identity(self, item: Hit) -> object:
        place = item.row.id if item.row else item.turn and (item.turn.conversation, item.turn.line)
        return place if self.list.was_moved else None

    def nothing(self) -> Content:
        other = hint("search_in", f"searches the {'conversations' if self._within == 'rows' else 'rows'} instead")
        if self._results is None:
            return muted("Type a question or a few words; typos are fine.\n") + other
        return Content("Nothing so far.\n" if self._results.is_partial else "Nothing matches.\n") + other

    def draw(self, item: Hit, width: int) -> Content:
        text = highlighted(shown_line(item.text), item.words, words=True)
        if item.row:
            return spread(
                fit(shown_line(item.row.key, "bold"), min(width // 4, 30)) + " " + text, short_label(item.row), width
            )
        speaker = fit(shown_line(item.turn.actor if item.turn else "", "bold"), 10)
        return spread(muted(f"{item.date} " if item.date else "") + speaker + text, muted("RAW"), width)

    def describe(self, item: Hit, progress: Progress) -> tuple[str, list[Block]]:
        score = Block((muted(f"score {item.score:.2f}"),), note=label(item.ranked_by))
        if item.row:
            return item.row.name, [*field_blocks(item.row, item.words), score]
        assert item.turn is not None
        said = Block((spoken(item.text, item.spans, around=_AROUND),), turn_lead(item.turn), label(item.provenance))
        return item.turn.conversation, [said, score]

    async def _hit(self) -> Hit:
        await typed_keys(self._box)
        self._typed()
        await self.caught_up()
        return self.selected

    async def action_accept(self) -> None:
        hit = await self._hit()
        if hit.row:
            await self.show_row(hit.row.id)
        else:
            await self.action_replay()

    async def action_replay(self) -> None:
        from tui.flows.replaying import open_evidence, open_turn

        if (hit := await self._hit()).turn:
            await open_turn(self.app, hit.turn.conversation, hit.turn.line)
        elif hit.row:
            await open_evidence(self.app, hit.row, None)

    def action_find(self) -> None:
        self.set_focus(self._box)

    def action_clear(self) -> None:
        self.set_focus(self.list)

    def action_search_in(self) -> None:
        self._within = "turns" if self._within == "rows" else "rows"
        self.list.place(0)
        self.reload()

    async def action_narrow(self) -> None:
        if self._results is None:
            raise UdmError("Type something first.")

        def add(typed: str) -> None:
            self._box.value = f"{self._box.value.rstrip()} {typed} "
            self._box.action_end()

        options = [
            Option(
                f'{name}:"{value}"' if " " in value else f"{name}:{value}",
                fit(muted(name), 11) + shown_line(value),
                muted(f"{count:,}"),
            )
            for name, counts in self._results.counts.items()
            for value, count in counts.items()
            if value.isprintable()
        ]
        await choose(self.app, "Narrow the hits to", options, add)

    @writes
    async def action_pin(self) -> None:
        from tui.flows.recalling import ask_pin

        hit = await self._hit()
        await ask_pin(self.app, self._asked.strip(), hit, self._within)


def _facet_line(results: Results | None) -> Content:
    if results is None:
        return Content()
    groups = [
        ", ".join(f"{value} {count:,}" for value, count in list(counts.items())[:_MOST_FACETS_SHOWN])
        for counts in results.counts.values()
        if counts
    ]
    return shown("".join(f"{note} " for note in results.notes), WARNING) + shown_line(" · ".join(groups), MUTED)
