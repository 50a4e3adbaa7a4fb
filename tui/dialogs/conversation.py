"""A conversation as a timeline, with tool noise folded away and the turns that memories cite marked."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.content import Content

from rules.llm.extract import extract
from rules.replay.timeline import Fold, Replay, ShownTurn, find_conversation, replay, replay_entry
from store.base.errors import UdmError
from store.base.progress import Progress
from store.base.wording import counted
from store.conversations.imported import set_conversation_scope
from store.conversations.turns import Turn
from store.model.rows import Row
from store.model.scope import Scope
from tui.common.lines import extraction_lines
from tui.dialogs.asking import Option, ask_scope, choose
from tui.dialogs.dialog import Dialog, show_lines, work_on
from tui.dialogs.preview import Confirmation
from tui.widgets.diff import field_diff
from tui.widgets.evidence import spoken, turn_lead, verdict_text
from tui.widgets.keys import bind, hidden
from tui.widgets.pane import Block, Pane, heading, paragraph
from tui.widgets.rows import entry_text
from tui.widgets.shell import Shell
from tui.widgets.text import KEY, LONGEST_SHOWN, MUTED, WARNING, label, muted, shown, shown_line

_MOST_CITATIONS = 6
_INDENT = 11


class Timeline(Dialog[Row]):
    """Its answer is a row to open in Review."""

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

    def _step_blocks(self, step: ShownTurn) -> list[Block]:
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

    def action_open_citing(self) -> None:
        rows = [each.row for step in self._replay.steps if step.turn.line == self._line for each in step.citations]
        if rows:
            self.close(rows[0])

    async def action_scope(self) -> None:
        app, conversation = self.app, self._replay.conversation
        title, now = (
            f"Set the scope of {conversation.id}",
            conversation.turns[0].scope if conversation.turns else Scope(),
        )

        async def confirm(scope: Scope) -> bool:
            def write(_: Progress) -> str:
                set_conversation_scope(app.workspace.store, conversation.id, scope if str(scope) else None, app.actor)
                app.worker.restart()
                return "✓ The conversation's scope is set."

            blocks = field_diff("scope", 5, str(now) or None, str(scope) or "as its source gives it")
            return bool(await app.ask(Confirmation(title, blocks, write)))

        if await ask_scope(app, title, now, confirm):
            self.close()

    async def action_extract(self) -> None:
        workspace, title = self.app.workspace, "Extracting memories"
        conversations = [find_conversation(workspace, self._replay.conversation.id)]
        found = await work_on(self.app, title, self.app.question(extract, conversations))
        await self.app.written()
        await show_lines(self.app, f"{title}: done", extraction_lines(found))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "extract" or bool(self.app.settings.llm)

    def action_quit(self) -> None:
        self.close()


async def open_evidence(app: Shell, row: Row, entry: int | None) -> None:
    if not row.evidence:
        raise UdmError("This row cites no conversation.")
    options = [Option(at, shown_line(entry_text(each))) for at, each in enumerate(row.evidence)]
    at = await choose(app, "Open which entry's conversation?", options, entry) if len(options) > 1 else 0
    if at is not None:
        await _show(app, await app.in_worker(replay_entry, row, at))


async def open_turn(app: Shell, turn: Turn) -> None:
    found = await app.in_worker(replay, turn.conversation)
    await _show(app, found, turn.line)


async def _show(app: Shell, found: Replay, line: int | None = None) -> None:
    if row := await app.ask(Timeline(found, line or found.focus)):
        await app.show_row(row.id)
