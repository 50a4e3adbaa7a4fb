"""Walking from a row to those that it is tied to."""

from dataclasses import dataclass
from typing import ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.content import Content

from rules.replay.links import links_of
from store.model.rows import Row
from tui.dialogs.dialog import Dialog
from tui.widgets.keys import bind
from tui.widgets.lists import Picker
from tui.widgets.pane import Pane
from tui.widgets.rows import field_blocks
from tui.widgets.text import BAD, derived, fit, muted, shown_line


@dataclass(frozen=True)
class Link:
    kind: str
    text: Content
    row: Row | None = None


class LinkWalk(Dialog[Row]):
    """Its answer is a row to open in Review."""

    BINDINGS: ClassVar[list[BindingType]] = [bind("accept", "walk on"), bind("open_citing", "open in Review")]

    def __init__(self, row: Row) -> None:
        super().__init__("Links", classes="tall")
        self._trail = [row]
        self._list: Picker[Link] = Picker(lambda link, _: fit(muted(link.kind), 17) + link.text, id="choices")
        self._fields = Pane()

    def body(self) -> ComposeResult:
        yield self._list
        yield self._fields

    def on_mount(self) -> None:
        self._list.show((), empty=muted("Looking…"))
        self.app.load(self, "links", self._look)

    async def _look(self) -> None:
        row = self._trail[-1]
        trail = shown_line(" › ".join(each.key or each.name for each in self._trail[-3:]), "bold")
        self.query_one("#box").border_title = "Links of " + trail + "  " + derived("rows")
        ties = await self.app.in_worker(links_of, row)
        groups = {
            "refers to": ties.refers_to,
            "referred to by": ties.referred_by,
            "shares evidence": ties.shares_evidence,
        }
        links = [_to(kind, row) for kind, rows in groups.items() for row in rows]
        links += [Link("refers to", shown_line(f"{key}, which does not exist", BAD)) for key in ties.missing]
        for mentioned in ties.mentions:
            links.append(Link(mentioned.artefact.kind, shown_line(mentioned.artefact.name, "bold")))
            links += [_to("  also in", row) for row in mentioned.rows]
        links += [Link("", muted(f"… and {ties.more:,} more"))] if ties.more else []
        self._list.show(
            links, 0, empty=muted("It refers to no row, shares no evidence, and names no commit, ticket or path.")
        )
        self._show_fields()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "accept" or self._row is not self._trail[-1]

    @property
    def _row(self) -> Row:
        return (self._list.current and self._list.current.row) or self._trail[-1]

    @on(Picker.Moved)
    def _show_fields(self) -> None:
        self._fields.show(field_blocks(self._row))
        self.refresh_bindings()

    @on(Picker.Clicked)
    def action_accept(self) -> None:
        if self._row is not self._trail[-1]:
            self._trail.append(self._row)
            self.app.load(self, "links", self._look)

    def action_back(self) -> None:
        if len(self._trail) == 1:
            self.close()
        else:
            self._trail.pop()
            self.app.load(self, "links", self._look)

    async def action_open_citing(self) -> None:
        await self.app.loaded(self)
        self.close(self._row)


def _to(kind: str, row: Row) -> Link:
    return Link(kind, shown_line(row.name, "bold") + "  " + shown_line(row.title), row)
