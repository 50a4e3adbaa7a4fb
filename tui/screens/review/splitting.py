"""Splitting a row, starting from the suggested parts."""

from typing import Any

from rules.checks.mixed import split_of
from rules.review.splitting import parts_of
from store.ledger.changes import Change
from tui.dialogs.form import Form, FormSpec
from tui.screens.review.screen import ReviewScreen
from tui.widgets.text import muted, shown_line


async def action_split(screen: ReviewScreen) -> None:
    app, row = screen.app, await screen.row()
    suggested = await app.in_worker(parts_of, row)
    boxes = {f"part {number}": text for number, text in enumerate([*suggested, ""], 1)}

    def changes(typed: dict[str, Any]) -> list[Change]:
        return split_of(row, [text for text in (boxes | typed).values() if text], app.workspace.context)

    advice = shown_line(row.prose) + muted("\nEach part keeps the tags and evidence. An empty one is left out.")
    await app.ask(Form(FormSpec(f"Split {row.name}", boxes, changes, advice=advice)))
