"""A second opinion from the maintainer's own language model. What it suggests only ever goes to the inbox."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, ClassVar

from textual.binding import BindingType
from textual.content import Content

from rules.duplicates.group import Group
from rules.llm import judge
from rules.llm.opinions import Judgement, propose_opinions
from store.base.errors import UdmError
from store.base.progress import Progress
from store.base.wording import counted, listed
from store.model.rows import Row
from tui.dialogs.approval import Confirmation
from tui.dialogs.viewer import Viewer
from tui.dialogs.working import work_on
from tui.flows.files import run_and_report
from tui.views.plans import step_blocks
from tui.widgets.keys import bind, hint
from tui.widgets.pane import BLANK, Block, paragraph
from tui.widgets.text import BAD, GOOD, WARNING, label, muted, shown

if TYPE_CHECKING:
    from tui.app import UdmApp

_STYLES = {"pass": GOOD, "same": GOOD, "unsure": WARNING}


class _Suggestions(Confirmation):
    BINDINGS: ClassVar[list[BindingType]] = [bind("accept", "send the suggestions to the inbox")]


async def judge_row(app: "UdmApp", row: Row) -> None:
    await _ask(app, row.name, lambda progress: judge.judge_row(app.workspace, row, progress))


async def judge_group(app: "UdmApp", group: Group) -> None:
    await _ask(app, counted(len(group.rows), "row"), lambda progress: judge.judge_group(app.workspace, group, progress))


async def extract_from(app: "UdmApp", conversation: str) -> None:
    from rules.evidence.replay import find_conversation
    from rules.llm.extract import extract
    from tui.cli.extracting import extraction_lines

    def work(progress: Progress) -> Iterable[str]:
        return extraction_lines(extract(app.workspace, [find_conversation(app.workspace, conversation)], progress))

    await run_and_report(app, "Extracting memories", work, lambda: None)


async def _ask(app: "UdmApp", subject: str, work: Callable[[Progress], Judgement]) -> None:
    if not app.settings.llm:
        raise UdmError("No language model is set. Start with --llm URL, or set llm in your udm-tui.toml.")

    def show(judgement: Judgement) -> None:
        def send(_: Progress) -> Content:
            ids = propose_opinions(app.workspace, judgement.opinions)
            return Content.styled(f"✓ {counted(len(ids), 'new proposal')}.  ", GOOD) + hint("inbox")

        title, blocks = f"The model on {subject}", _blocks(app, judgement)
        has_changes = any(each.change for each in judgement.opinions) and not app.is_readonly
        app.push_screen(_Suggestions(title, blocks, send) if has_changes else Viewer(title, blocks))

    await work_on(app, "Asking the model", work, show)


def _blocks(app: "UdmApp", judgement: Judgement) -> list[Block]:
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
