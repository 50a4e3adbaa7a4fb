"""A second opinion from the maintainer's own language model. What it suggests only ever goes to the inbox."""

from collections.abc import Callable
from typing import ClassVar

from textual.binding import BindingType
from textual.content import Content

from rules.llm.opinions import Judgement, propose_opinions
from store.base.errors import UdmError
from store.base.progress import Progress
from store.base.wording import counted, listed
from tui.dialogs.dialog import Viewer, work_on
from tui.dialogs.preview import Confirmation
from tui.widgets.keys import bind, hint
from tui.widgets.pane import BLANK, Block, paragraph
from tui.widgets.plans import step_blocks
from tui.widgets.shell import Shell
from tui.widgets.text import BAD, GOOD, WARNING, label, muted, shown

_STYLES = {"pass": GOOD, "same": GOOD, "unsure": WARNING}


class _Suggestions(Confirmation):
    BINDINGS: ClassVar[list[BindingType]] = [bind("accept", "send the suggestions to the inbox")]


async def ask_model(app: Shell, subject: str, work: Callable[[Progress], Judgement]) -> None:
    if not app.settings.llm:
        raise UdmError("No language model is set. Start with --llm URL, or set llm in your udm-tui.toml.")
    judgement = await work_on(app, "Asking the model", work)

    def send(_: Progress) -> Content:
        ids = propose_opinions(app.workspace, judgement.opinions)
        return Content.styled(f"✓ {counted(len(ids), 'new proposal')}.  ", GOOD) + hint("inbox")

    title, blocks = f"The model on {subject}", _blocks(app, judgement)
    has_changes = any(each.change for each in judgement.opinions) and not app.is_readonly
    await app.ask(_Suggestions(title, blocks, send) if has_changes else Viewer(title, blocks))


def _blocks(app: Shell, judgement: Judgement) -> list[Block]:
    blocks = []
    for opinion in sorted(judgement.opinions, key=lambda each: each.verdict == "pass"):
        lead = Content.assemble(
            (f"{opinion.rule:<5}", "bold"), (f"{opinion.verdict:<10}", _STYLES.get(opinion.verdict, BAD))
        )
        blocks.append(Block((shown(opinion.reason),), lead, label(opinion.provenance)))
        if opinion.change:
            (step,) = app.workspace.plan([opinion.change], skip_problems=True).steps
            blocks += [*step_blocks(step, app.workspace), BLANK]
    for each in judgement.not_checked:
        blocks.append(paragraph(shown(f"Not checked: {listed(each.rules, 20)} ({each.reason})", WARNING)))
    return blocks or [paragraph(muted("No rule that the model judges applies here."))]
