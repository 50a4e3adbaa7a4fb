"""Making the approved changes in the assistant's own memory, after a look at the diff."""

from collections.abc import Iterator
from functools import partial
from itertools import groupby
from typing import ClassVar

from textual.binding import BindingType
from textual.content import Content

from store.formats.back.writing import Diff, WriteBack, plan_write_back, write_back
from store.formats.discovery import place_of
from tui.dialogs.dialog import Viewer, show_lines
from tui.widgets.diff import word_diff
from tui.widgets.keys import bind, key_of
from tui.widgets.pane import BLANK, Block, paragraph
from tui.widgets.shell import Shell
from tui.widgets.text import BAD, GOOD, HEADING, MUTED, WARNING, muted, shown, shown_line

_STYLES = {"-": BAD, "+": GOOD, "!": WARNING, " ": MUTED}


class WriteBackPreview(Viewer):
    """Its answer is whether to go ahead."""

    BINDINGS: ClassVar[list[BindingType]] = [bind("accept", "approve"), bind("back")]

    def action_accept(self) -> None:
        self.close(True)


async def ask_write_back(app: Shell) -> None:
    store = app.workspace.store
    plan = await app.in_background("Comparing with the assistant's memory", partial(plan_write_back, store, app.lens))
    if plan.diffs and not await app.ask(WriteBackPreview("Write back", _blocks(plan))):
        return
    done = await app.in_background("Writing back", partial(write_back, store, plan, app.actor))
    await app.written()
    app.say(shown_line(done.summary, WARNING) if done.has_problems else shown_line(f"✓ {done.summary}", GOOD))
    if done.has_problems:
        advice = [f"A clash is left as it is on both sides, and waits in Sync ({key_of('sync')})."]
        await show_lines(app, "Write back", [done.summary, *done.problem_lines(), *advice * bool(done.clashes)])


def _blocks(plan: WriteBack) -> Iterator[Block]:
    yield paragraph(shown(plan.summary, "bold"), muted(" A backup is kept beside the store."))
    yield from (paragraph(shown(line, WARNING)) for line in plan.problem_lines())
    yield from (paragraph(muted(note)) for note in plan.notes)
    for diff in plan.diffs:
        yield BLANK
        yield paragraph(shown(place_of(diff.path), HEADING), muted("" if diff.how == "changed" else f"  {diff.how}"))
        yield from _diff_blocks(diff)


def _diff_blocks(diff: Diff) -> Iterator[Block]:
    lines = diff.lines[1:] if diff.lines and diff.lines[0][0] == "@" else diff.lines
    for _, group in groupby(lines, lambda line: line[0] in "-+"):
        run = list(group)
        texts = [muted("⋯") if line[0] == "@" else shown(line[1:], _STYLES[line[0]]) for line in run]
        if [line[0] for line in run] == ["-", "+"]:
            texts = list(word_diff(run[0][1:], run[1][1:]))
        for line, text in zip(run, texts, strict=True):
            yield Block((text,), Content.styled(f"{line[0].replace('@', ' ')} ", _STYLES.get(line[0], "")))
