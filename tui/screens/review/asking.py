"""Parking a finding as a question for the user."""

from textual.content import Content

from rules.review.answers import open_findings
from rules.week.questions import wording
from rules.workspace import plan
from store.base.errors import UdmError
from store.base.wording import counted
from store.ledger.approval import approve
from store.ledger.changes import Ask
from tui.dialogs.asking import TextRequest, prompt
from tui.screens.review.screen import ReviewScreen
from tui.widgets.keys import hint, key_of
from tui.widgets.text import GOOD


async def action_ask_user(screen: ReviewScreen) -> None:
    """It changes no row, so the prompt is its own preview."""
    app, findings = screen.app, [await screen.finding()]
    if marked := sorted(screen.rows.marked):
        rule = screen.view.rule or findings[0].rule
        findings = [each for each in await app.in_worker(open_findings, screen.view, marked) if each.rule == rule]
    places = list(dict.fromkeys((each.row.id, each.rule) for each in findings if each.row))
    if not places:
        raise UdmError("There is no finding on a row here to ask about.")
    if findings[0].is_parked:
        raise UdmError(f"It is already a question. To take that back, undo it in the log ({key_of('log')}).")

    async def park(question: str) -> bool:
        planned = await app.in_worker(plan, [Ask(row, rule, question) for row, rule in places])
        async with app.writing():
            await app.in_thread(lambda _: approve(app.workspace.store, planned, app.actor))
            app.say(Content.styled("✓ Parked as a question.  ", GOOD) + hint("undo"))
        return True

    asked = wording(findings[0]) if len(places) == 1 else f"{counted(len(places), 'question')}, one for each row."
    advice = "It waits in the report, and returns with new evidence. Type your own question, or just go on."
    if await prompt(app, "Ask the user", [TextRequest(f"{asked}\n\n{advice}")], park):
        screen.unmark()
