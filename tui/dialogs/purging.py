"""Erasing a row, or a secret within it, for good."""

from dataclasses import replace
from typing import ClassVar

from textual.binding import BindingType
from textual.content import Content

from rules.review.consequences import Consequences, consequences
from store.base.progress import Progress
from store.purge.erase import PurgeReport, purge
from store.purge.plan import PurgePlan, plan_purge, secrets_of
from tui.dialogs.asking import Option, choose
from tui.dialogs.dialog import show_lines, work_on
from tui.dialogs.preview import Confirmation
from tui.widgets.keys import bind
from tui.widgets.pane import text_blocks
from tui.widgets.plans import warning_blocks
from tui.widgets.shell import Shell
from tui.widgets.text import BAD, GOOD, shown_line


async def ask_purge(app: Shell, row_id: int, *, secrets_only: bool = False) -> None:
    workspace = app.workspace
    secrets = await app.in_thread(lambda _: secrets_of(workspace.store, row_id))
    options = [
        Option([text], shown_line(f"Only secret {number} ({kind}) {text if app.lens.unmask else ''}"))
        for number, (kind, text) in enumerate(secrets, 1)
        if len(secrets) > 1
    ]
    if secrets:
        everything = "Only the secret" if len(secrets) == 1 else f"Only its {len(secrets)} secrets"
        options.insert(0, Option([text for _, text in secrets], Content(f"{everything}, and keep the row")))
    options.append(Option([], Content("The whole row")))
    chosen = options[0].value if secrets_only and secrets else await choose(app, "Erase what, for good?", options)
    if chosen is None:
        return

    def work_out(progress: Progress) -> tuple[PurgePlan, Consequences]:
        plan = plan_purge(workspace.store, row_id, secrets=chosen or None, progress=progress)
        return plan, app.worker.ask(consequences, plan.changes, (), progress=progress)

    plan, known = await work_on(app, "Looking for every copy", work_out)
    reports: list[PurgeReport] = []

    def write(progress: Progress) -> Content:
        context = workspace.context
        with app.worker.stopped():
            report = purge(workspace.store, plan, app.actor, cache=context.cache, logs=context.logs, progress=progress)
            reports.append(report)
        return Content.styled(f"✓ Purged, as entry {reports[0].entry.id}.", BAD if reports[0].unfinished else GOOD)

    blocks = [*warning_blocks(known), *text_blocks(plan.lines(app.lens))]
    if await app.ask(Irreversible("Purge: this cannot be undone", blocks, write)):
        # What was typed to find the text must not be saved either.
        app.place.query = replace(app.place.query, text="", tag=None)
        app.page.reload()
        await show_lines(app, "Purged", reports[0].lines(app.lens))


class Irreversible(Confirmation):
    """Enter does not approve here, since a person may press it out of habit."""

    BINDINGS: ClassVar[list[BindingType]] = [bind("purge", "erase for good")]

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "accept"

    async def action_purge(self) -> None:
        await self.action_accept()
