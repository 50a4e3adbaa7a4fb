"""Search: ranked hits among rows or turns, as you type."""

from collections.abc import Sequence
from typing import ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.content import Content
from textual.widgets import Input, Static

from rules.engine.listed import labels_of
from rules.recall.checks import pin_check, suggested_fact
from rules.search.index import Within
from rules.search.results import Hit, Results
from rules.search.searching import prepare_search, search
from store.base.errors import UdmError
from store.base.wording import counted
from store.model.lens import Lens
from store.model.provenance import Label
from tui.dialogs.asking import Option, TextRequest, choose, prompt
from tui.dialogs.conversation import open_evidence, open_turn
from tui.screens.tab import ListTab
from tui.widgets.evidence import spoken, turn_lead
from tui.widgets.keys import bind, hidden, hint
from tui.widgets.lists import ListBox, typed_keys
from tui.widgets.pane import Block
from tui.widgets.rows import field_blocks, short_label
from tui.widgets.text import (
    GOOD,
    MUTED,
    WARNING,
    fit,
    highlighted,
    label,
    label_under_rule,
    mark,
    muted,
    shown,
    shown_line,
    spread,
)

_HITS = 50
_AROUND = 1000
_REFRESH_SECONDS = 2
_MOST_FACETS_SHOWN = 4


class SearchScreen(ListTab[Hit]):
    BINDINGS: ClassVar[list[BindingType]] = [
        bind("accept", "open"),
        *map(bind, ("search_in", "narrow", "pin")),
        bind("find", "type"),
        bind("clear", "leave box"),
        *hidden("replay"),
    ]
    AUTO_FOCUS = "Input"
    SAYS_LABEL_ONCE = True
    NOTHING_SELECTED = "There is no hit."

    def __init__(self) -> None:
        super().__init__("Rows")
        self._within: Within = "rows"
        self._box = ListBox(self.list, placeholder="Ask the memory, as in: allergies tag:health since:2026")
        self._facets = Static(id="facets")
        self._results: Results | None = None
        self._asked = ""
        self._disputes: list[int] = []
        self._prepared_for: tuple[Lens, str] | None = None

    def body(self) -> ComposeResult:
        yield from (self._box, self._facets, *super().body())

    async def _prepare(self) -> None:
        """Index the store, and meanwhile search again now and then, as more is found."""
        timer = self.set_interval(_REFRESH_SECONDS, self._search_again)
        try:
            await self.app.in_worker(prepare_search)
        finally:
            timer.stop()
        self._search_again()

    def _search_again(self) -> None:
        if self._asked.strip():
            self.reload()

    def audit_changed(self) -> None:
        """A hit may have got a warning, or lost one."""
        disputes = [each.open for each in self.app.summary.rules.values() if each.rule.about_truth]
        if disputes != self._disputes:
            self._disputes = disputes
            self._search_again()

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
        super().reload()

    async def read(self) -> Sequence[Hit]:
        state = self.app.lens, await self.app.in_thread(lambda _: self.workspace.store.mark())
        if state != self._prepared_for:
            self._prepared_for = state
            # It belongs to the app, so that opening a hit does not wait for it.
            self.app.load(self.app, "indexing", self._prepare)
        query, results = self._asked, None
        if query.strip():
            results = await self.app.in_worker(search, query, within=self._within, limit=_HITS)
        self._results, self.heading = results, self._within.capitalize()
        self.list_label = (Label.ML_INFERRED if self._within == "rows" else Label.RAW).caption
        if results:
            self.heading += f": {counted(results.total, 'match', 'matches')}{' so far' if results.is_partial else ''}"
        self._facets.update(_facet_line(results))
        return results.hits if results else ()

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
        if item.disputes:
            text = Content.styled("! may be untrue ", WARNING) + text
        if item.row:
            unusual = Content() if labels_of(item.row) == {Label.ML_INFERRED} else short_label(item.row) + " "
            return spread(text, unusual + fit(shown_line(item.row.key, MUTED), min(width // 5, 30)), width)
        speaker = fit(shown_line(item.turn.actor if item.turn else "", "bold"), 10)
        return muted(f"{item.date} " if item.date else "") + speaker + text

    async def describe(self, item: Hit) -> tuple[str, list[Block]]:
        score = Block((muted(f"score {item.score:.2f}"),), note=label(item.ranked_by))
        if item.row:
            warnings = [
                Block((shown(each.message),), mark(each.severity, each.rule) + " ", label_under_rule(each.provenance))
                for each in item.disputes
            ]
            return item.row.name, [*warnings, *field_blocks(item.row, item.words), score]
        assert item.turn is not None
        said = Block((spoken(item.text, item.spans, around=_AROUND),), turn_lead(item.turn), label(item.provenance))
        return item.turn.conversation, [said, score]

    async def _hit(self) -> Hit:
        await typed_keys(self._box)
        self._typed()
        return await self.selected()

    async def action_accept(self) -> None:
        hit = await self._hit()
        if hit.row:
            await self.app.show_row(hit.row.id)
        else:
            await self.action_replay()

    async def action_replay(self) -> None:
        if (hit := await self._hit()).turn:
            await open_turn(self.app, hit.turn)
        elif hit.row:
            await open_evidence(self.app, hit.row, None)

    def entered(self) -> None:
        self.action_find()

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
        if typed := await choose(self.app, "Narrow the hits to", options):
            self._box.value = f"{self._box.value.rstrip()} {typed} "
            self._box.action_end()

    async def action_pin(self) -> None:
        app, hit = self.app, await self._hit()

        async def pin(asked: str, typed: str, layer: str) -> None:
            if layer not in ("1", "2", "3"):
                raise UdmError("The layer must be 1, 2 or 3.")
            facts, within = [fact.strip() for fact in typed.split("|") if fact.strip()], self._within
            await app.in_thread(
                lambda _: pin_check(app.workspace, asked, facts, app.actor, layer=int(layer), within=within)
            )
            app.say(Content.styled("✓ Pinned.  ", GOOD) + hint("recall"))

        questions = [
            TextRequest("Question", self._asked.strip()),
            TextRequest("The words that the top results must contain; separate facts with |", suggested_fact(hit)),
            TextRequest("Layer: 1 one fact, 2 all candidates, 3 joined across conversations", "1"),
        ]
        await prompt(app, "Pin a recall check", questions, pin)


def _facet_line(results: Results | None) -> Content:
    if results is None:
        return Content()
    groups = [
        ", ".join(f"{value} {count:,}" for value, count in list(counts.items())[:_MOST_FACETS_SHOWN])
        for counts in results.counts.values()
        if counts
    ]
    return shown("".join(f"{note} " for note in results.notes), WARNING) + shown_line(" · ".join(groups), MUTED)
