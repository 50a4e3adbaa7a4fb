"""Erasing a row, or a secret within it, for good."""

from typing import TYPE_CHECKING, ClassVar

from textual.binding import BindingType
from textual.content import Content

from rules.review.consequences import consequences
from store.base.progress import Progress
from store.purge.erase import PurgeReport, purge
from store.purge.plan import PurgePlan, plan_purge, secrets_of
from tui.dialogs.approval import Confirmation
from tui.dialogs.choice import Option, choose
from tui.dialogs.viewer import Viewer
from tui.dialogs.working import work_on
from tui.views.plans import warning_blocks
from tui.widgets.keys import bind
from tui.widgets.pane import Block, text_blocks
from tui.widgets.text import BAD, GOOD, shown_line

if TYPE_CHECKING:
    from tui.app import UdmApp


async def ask_purge(app: "UdmApp", row_id: int) -> None:
    secrets = secrets_of(app.workspace.store, row_id)
    options: list[Option[list[str] | None]] = [
        Option([text], shown_line(f"Only secret {number} ({kind}) {text if app.lens.unmask else ''}"))
        for number, (kind, text) in enumerate(secrets, 1)
        if len(secrets) > 1
    ]
    if secrets:
        everything = "Only the secret" if len(secrets) == 1 else f"Only its {len(secrets)} secrets"
        options.insert(0, Option([text for _, text in secrets], Content(f"{everything}, and keep the row")))
    options.append(Option(None, Content("The whole row")))
    await choose(app, "Erase what, for good?", options, lambda chosen: _preview(app, row_id, chosen))


async def _preview(app: "UdmApp", row_id: int, secrets: list[str] | None) -> None:
    workspace = app.workspace
    reports: list[PurgeReport] = []

    def work_out(progress: Progress) -> tuple[PurgePlan, list[Block]]:
        plan = plan_purge(workspace.store, row_id, secrets=secrets, progress=progress)
        return plan, warning_blocks(consequences(workspace, plan.changes, (), progress))

    def ask(result: tuple[PurgePlan, list[Block]]) -> None:
        plan, warnings = result

        def write(progress: Progress) -> Content:
            context = workspace.context
            reports.append(
                purge(workspace.store, plan, app.actor, cache=context.cache, logs=context.logs, progress=progress)
            )
            workspace.restart()
            return Content.styled(f"✓ Purged, as entry {reports[0].entry.id}.", BAD if reports[0].unfinished else GOOD)

        def tell() -> None:
            app.background.forget_text()
            app.push_screen(Viewer("Purged", text_blocks(reports[0].lines(app.lens))))

        blocks = [*warnings, *text_blocks(plan.lines(app.lens))]
        app.push_screen(Irreversible("Purge: this cannot be undone", blocks, write, tell))

    await work_on(app, "Looking for every copy", work_out, ask)


class Irreversible(Confirmation):
    """Enter approves everything else, and habit must not approve this."""

    BINDINGS: ClassVar[list[BindingType]] = [bind("purge", "erase for good")]

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "accept"

    async def action_purge(self) -> None:
        # Work under way could write what it has read into the cache again.
        self.app.background.hold()
        await self.action_accept()

    def on_unmount(self) -> None:
        self.app.background.release()
