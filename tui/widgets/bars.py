"""The one-line bars around every screen: tabs above, status and keys below."""

from collections.abc import Iterable
from typing import Any

from textual import events
from textual.binding import ActiveBinding, Binding
from textual.content import Content
from textual.screen import Screen
from textual.strip import Strip
from textual.widget import Widget

from tui.widgets.keys import ACTIONS, hint, key_of
from tui.widgets.text import MUTED, spread

TABS = ("review", "duplicates", "inbox", "log", "overview", "search", "recall", "sync")
_SHORT_NAMES = {"duplicates": "Dupes"}


class Bar(Widget):
    """Pieces side by side. Clicking a piece runs its action."""

    ALLOW_SELECT = False

    def __init__(self) -> None:
        super().__init__()
        self._pieces: list[tuple[Content, str | None]] = []
        self._end = Content()

    def set(self, pieces: list[tuple[Content, str | None]], end: Content) -> None:
        old = Content.assemble(*(piece for piece, _ in self._pieces), self._end)
        self._pieces, self._end = pieces, end
        if not old.is_same(Content.assemble(*(piece for piece, _ in pieces), end)):
            self.refresh()

    def render_line(self, y: int) -> Strip:
        start, width = Content.assemble(*(piece for piece, _ in self._pieces)), self.size.width
        line = spread(start, self._end, width) if self._end else start.truncate(width, pad=True)
        return Strip(line.render_segments(self.visual_style))

    async def on_click(self, event: events.Click) -> None:
        edge = 0
        for piece, action in self._pieces:
            edge += piece.cell_length
            if event.x < edge:
                if action:
                    await run_bound(self.screen, action)
                return


class Tabs(Bar):
    def update(self, current: str, counts: dict[str, str]) -> None:
        """Where the screen is narrow, the padding goes first, and then the other tabs' long names."""
        for padding, names in ((" ", {}), ("", {}), ("", _SHORT_NAMES)):
            pieces = [(_tab(name, current, counts.get(name), names, padding), name) for name in TABS]
            if sum(piece.cell_length for piece, _ in pieces) <= self.app.size.width + 1:
                break
        self.set([*pieces], Content())


def _tab(name: str, current: str, count: str | None, names: dict[str, str], padding: str) -> Content:
    caption = ACTIONS[name].caption if name == current else names.get(name, ACTIONS[name].caption)
    key, rest = f"{padding}{key_of(name)}:", f"{caption}{f'({count})' if count else ''}{padding}"
    if name == current:
        return Content.styled(key + rest, "bold reverse $text-primary") + " "
    return Content.assemble((key, MUTED), rest, " ")


class StatusBar(Bar):
    def update(self, message: Content, totals: Content) -> None:
        self.set([(" " + message, None)], totals + " ")


class KeyBar(Bar):
    """Made from the live bindings, so it offers only what works now. A screen's `keys_that_matter` narrows it."""

    def on_mount(self) -> None:
        self.screen.bindings_updated_signal.subscribe(self, lambda _: self.update())

    def on_resize(self) -> None:
        self.update()

    def update(self) -> None:
        live = {each.binding.action: each.binding for each in live_bindings(self.screen)}
        shown = [binding for binding in live.values() if binding.show]
        declared = (each for kind in type(self.screen).__mro__ for each in vars(kind).get("BINDINGS", ()))
        order = [each.id for each in declared if isinstance(each, Binding)]
        shown.sort(key=lambda binding: order.index(binding.id) if binding.id in order else -1)
        captions = getattr(self.screen, "keys_that_matter", dict)() or {each.action: each.description for each in shown}
        pieces = [(" " + hint(name, caption) + " ", name) for name, caption in captions.items() if name in live]
        last = [piece for piece in pieces if piece[1] in ("back", "help")]
        room = self.size.width - sum(piece.cell_length for piece, _ in last)
        fitting: list[tuple[Content, str | None]] = []
        for piece in pieces:
            if piece not in last and (room := room - piece[0].cell_length) >= 0:
                fitting.append(piece)
        self.set([*fitting, *last], Content())


def live_bindings(screen: Screen[Any]) -> Iterable[ActiveBinding]:
    """Our actions that a key would run now, once each."""
    ours = (each for each in screen.active_bindings.values() if each.binding.id in ACTIONS and each.enabled)
    is_readonly = getattr(screen.app, "is_readonly", False)
    allowed = (each for each in ours if not (is_readonly and ACTIONS[each.binding.action].writes))
    return {each.binding.action: each for each in allowed}.values()


async def run_bound(screen: Screen[Any], action: str) -> None:
    """Run an action where its key would, and otherwise on the screen."""
    node = next((each.node for each in live_bindings(screen) if each.binding.action == action), screen)
    await screen.app.run_action(action, node)
