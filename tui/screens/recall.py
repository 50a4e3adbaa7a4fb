"""Recall: the questions that the memory must go on answering, by layer."""

from collections.abc import Sequence
from typing import ClassVar

from textual.binding import BindingType
from textual.content import Content

from rules.recall.checks import LAYERS, CheckResult, load_checks, remove_checks, run_checks
from store.base.progress import Progress
from store.base.wording import counted
from tui.dialogs.asking import TextRequest, prompt, typed_path
from tui.dialogs.dialog import work_on
from tui.dialogs.preview import Confirmation
from tui.screens.tab import ListTab
from tui.widgets.keys import bind, hint, key_of
from tui.widgets.pane import BLANK, Block, heading, paragraph
from tui.widgets.text import BAD, GOOD, WARNING, derived, highlighted, label, muted, shown, shown_line, spread

_LONGEST_HIT = 300


class RecallScreen(ListTab[CheckResult]):
    BINDINGS: ClassVar[list[BindingType]] = [*map(bind, ("load_checks", "unpin"))]
    NOTHING_SELECTED = "There is no recall check."

    def __init__(self) -> None:
        super().__init__("Recall checks")

    async def read(self) -> Sequence[CheckResult]:
        by_layer = await self.app.in_worker(run_checks)
        scores = [
            f"layer {layer}: {sum(each.passed for each in results)} of {len(results)}"
            for layer, results in by_layer.items()
            if results
        ]
        self.heading = " · ".join(["Recall checks that pass", *scores]) if scores else "Recall checks"
        return [each for results in by_layer.values() for each in sorted(results, key=lambda each: each.passed)]

    def identity(self, item: CheckResult) -> object:
        return item.check.id

    def nothing(self) -> Content:
        what = muted(
            "A check is a question and the facts that its top results must contain. "
            "A preview warns before a change breaks one.\n"
        )
        return (
            what + hint("search", f"search, then {key_of('pin')} pins one") + "\n" + hint("load_checks", "loads a file")
        )

    def draw(self, item: CheckResult, width: int) -> Content:
        sign = Content.styled(*(("✓ ", GOOD) if item.passed else ("✖ ", BAD)))
        found = f"{len(item.check.facts) - len(item.missing)} of {len(item.check.facts)} facts"
        return spread(
            muted(f"layer {item.check.layer}  ") + sign + shown_line(item.check.question), muted(found), width
        )

    async def describe(self, item: CheckResult) -> tuple[str, list[Block]]:
        check = item.check
        blocks = [Block((shown(check.question, "bold"),), note=derived("search"))]
        for fact in check.facts:
            sign = Content.styled(*(("✖ missing  ", BAD) if fact in item.missing else ("✓ found    ", GOOD)))
            blocks.append(Block((shown(fact),), sign))
        if item.is_partial:
            blocks.append(paragraph(Content.styled("The store is not fully indexed yet, so this may change.", WARNING)))
        blocks += [BLANK, heading(f"The top {check.top} {check.within}")]
        for rank, hit in enumerate(item.hits, 1):
            text = highlighted(shown(hit.text, limit=_LONGEST_HIT), check.facts)
            blocks.append(Block((text,), muted(f"{rank:>2} "), label(hit.provenance)))
        return f"Layer {check.layer}: {LAYERS[check.layer]}", blocks

    async def action_load_checks(self) -> None:
        app = self.app

        async def load(typed: str) -> None:
            checks = await work_on(app, "Loading", lambda _: load_checks(app.workspace, [typed_path(typed)], app.actor))
            app.say(Content.styled(f"✓ Loaded {counted(len(checks), 'check')}.", GOOD))
            await app.written()

        await prompt(app, "Load recall checks", [TextRequest("A YAML or JSON file of checks", is_path=True)], load)

    async def action_unpin(self) -> None:
        check = (await self.selected()).check

        def remove(_: Progress) -> str:
            remove_checks(self.workspace, [check.id or 0], self.app.actor)
            return "The check is removed."

        blocks = [paragraph(shown(check.question, "bold")), *(paragraph(shown(fact), indent=2) for fact in check.facts)]
        await self.app.ask(Confirmation("Remove this recall check", blocks, remove))
