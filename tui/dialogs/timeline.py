"""A conversation as a timeline, with tool noise folded away and the turns that memories cite marked."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.content import Content

from rules.evidence.replay import Fold, Replay, Step
from store.base.wording import counted
from tui.dialogs.dialog import Dialog
from tui.views.evidence import spoken, turn_lead, verdict_text
from tui.widgets.keys import bind, hidden, writes
from tui.widgets.pane import Block, Pane, heading, paragraph
from tui.widgets.text import KEY, LONGEST_SHOWN, MUTED, WARNING, label, muted, shown, shown_line

_MOST_CITATIONS = 6
_INDENT = 11


class Timeline(Dialog):
    BINDINGS: ClassVar[list[BindingType]] = [
        *map(bind, ("next_cited", "open_citing", "unfold", "scope", "extract")),
        bind("back", "close"),
        *hidden("quit"),
    ]

    def __init__(self, replay: Replay, line: int | None) -> None:
        copy = replay.conversation
        began = f", {copy.started:%Y-%m-%d %H:%M %Z}" if copy.started else ""
        super().__init__(
            f"{copy.id if len(copy.id) <= 36 else copy.id[:35] + '…'}{began}, {copy.status}: RAW", classes="tall"
        )
        self._replay = replay
        self._line = line
        self._is_folded = True
        self._summary, self._turns = Pane(id="summary"), Pane(id="turns")
        self._summary.can_focus = False

    def body(self) -> ComposeResult:
        yield self._summary
        yield self._turns

    def on_mount(self) -> None:
        replay = self._replay
        blocks = [heading("Summary", label(replay.summary_provenance))]
        blocks += [Block((shown(each.text),), muted(f" L{each.line:<4}")) for each in replay.summary]
        notes = [*replay.conversation.problems]
        notes += [f"{counted(replay.withheld, 'turn')} outside the scope withheld."] if replay.withheld else []
        self._summary.show(blocks + [paragraph(shown(note, WARNING)) for note in notes])
        self._draw()

    def _draw(self) -> None:
        blocks = []
        for each in self._replay.timeline(fold=self._is_folded):
            if isinstance(each, Fold):
                blocks.append(paragraph(shown(f"▸ {each.caption}", f"italic {MUTED}"), indent=1))
            else:
                blocks += self._step_blocks(each)
        self._turns.show(blocks, keep_place=True)
        if self._line is not None:
            self._turns.reveal(self._line, centred=True)

    def _step_blocks(self, step: Step) -> list[Block]:
        turn, spans = step.turn, [span for each in step.citations for span in each.spans]
        text = spoken(step.text, spans, "" if turn.actor == "user" else MUTED, around=LONGEST_SHOWN)
        when = muted(f"{turn.time:%H:%M}") if turn.time else None
        blocks = [Block((text,), turn_lead(turn, is_marked=turn.line == self._line), when, turn.line)]
        lead = Content.styled("◆ ".rjust(_INDENT), KEY)
        for each in step.citations[:_MOST_CITATIONS]:
            cited = muted("cited by ") + shown_line(each.row.name, KEY) + "  " + verdict_text(each.verdict)
            blocks.append(Block((cited,), lead, item=turn.line))
        if (more := len(step.citations) - _MOST_CITATIONS) > 0:
            blocks.append(Block((muted(f"and by {more:,} more"),), lead, item=turn.line))
        return blocks

    def on_pane_picked(self, event: Pane.Picked) -> None:
        self._line = event.item
        self._draw()

    def action_unfold(self) -> None:
        self._is_folded = not self._is_folded
        self._draw()

    def action_next_cited(self) -> None:
        if cited := [step.turn.line for step in self._replay.steps if step.citations]:
            self._line = next((line for line in cited if line > (self._line or 0)), cited[0])
            self._draw()
        else:
            self.tell("No memory cites this conversation.", MUTED)

    async def action_open_citing(self) -> None:
        rows = [each.row for step in self._replay.steps if step.turn.line == self._line for each in step.citations]
        if rows:
            self.close()
            await self.app.tab.show_row(rows[0].id)

    @writes
    async def action_scope(self) -> None:
        from tui.flows.scoping import scope_conversation

        await scope_conversation(self.app, self._replay.conversation, self.close)

    @writes
    async def action_extract(self) -> None:
        from tui.flows.judging import extract_from

        await extract_from(self.app, self._replay.conversation.id)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "extract" or bool(self.app.settings.llm)

    def action_quit(self) -> None:
        self.close()
