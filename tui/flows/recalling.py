"""Pinning and loading recall checks."""

from typing import TYPE_CHECKING

from textual.content import Content

from rules.recall.checks import load_checks, pin_check, suggested_fact
from rules.search.searching import Hit, Within
from store.base.errors import UdmError
from store.base.wording import counted
from tui.dialogs.prompt import Finished, Prompt, Question
from tui.dialogs.working import work_on
from tui.flows.files import path_question, typed_path
from tui.widgets.keys import hint
from tui.widgets.text import GOOD

if TYPE_CHECKING:
    from tui.app import UdmApp


async def ask_pin(app: "UdmApp", question: str, hit: Hit, within: Within) -> None:
    async def go(answers: list[str], finished: Finished) -> None:
        asked, facts, layer = answers[0], [fact.strip() for fact in answers[1].split("|") if fact.strip()], answers[2]
        if layer not in ("1", "2", "3"):
            raise UdmError("The layer must be 1, 2 or 3.")

        def done(_: object) -> None:
            finished()
            app.say(Content.styled("✓ Pinned.  ", GOOD) + hint("recall"))

        await work_on(
            app,
            "Pinning",
            lambda _: pin_check(app.workspace, asked, facts, app.actor, layer=int(layer), within=within),
            done,
        )

    questions = [
        Question("The words that the top results must contain; separate facts with |", suggested_fact(hit)),
        Question("Layer: 1 one fact, 2 all candidates, 3 joined across conversations", "1"),
    ]
    await app.push_screen(Prompt("Pin a recall check", [Question("Question", question), *questions], go))


async def ask_checks_file(app: "UdmApp") -> None:
    async def go(answers: list[str], finished: Finished) -> None:
        path = typed_path(answers[0])

        def done(count: int) -> None:
            finished()
            app.say(Content.styled(f"✓ Loaded {counted(count, 'check')}.", GOOD))

        await work_on(app, "Loading", lambda _: len(load_checks(app.workspace, [path], app.actor)), done)

    await app.push_screen(Prompt("Load recall checks", [path_question("A YAML or JSON file of checks")], go))
