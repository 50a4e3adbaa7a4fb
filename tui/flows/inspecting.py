"""The store's health and its evidence addresses, in the words of `status` and `addresses`."""

from typing import TYPE_CHECKING, ClassVar

from textual.binding import BindingType

from rules.evidence.addresses import addresses_of
from rules.evidence.fetching import fetch, recall_fetched
from rules.models.models import models_found
from store.base.progress import Progress
from store.ledger.health import health
from tui.cli.addresses import address_lines
from tui.cli.status import status_lines
from tui.dialogs.viewer import Viewer
from tui.dialogs.working import work_on
from tui.widgets.keys import bind
from tui.widgets.pane import text_blocks

if TYPE_CHECKING:
    from tui.app import UdmApp


async def show_health(app: "UdmApp") -> None:
    workspace = app.workspace

    def work(progress: Progress) -> list[str]:
        found = health(workspace.store, workspace.lens, workspace.context.logs, progress)
        return list(status_lines(found, models_found(workspace.settings)))

    await work_on(app, "Checking the store", work, lambda lines: app.push_screen(Viewer("Health", text_blocks(lines))))


async def show_addresses(app: "UdmApp", *, fetching: bool = False) -> None:
    workspace = app.workspace

    def work(progress: Progress) -> list[str]:
        found = addresses_of(workspace, progress)
        if fetching:
            fetch(workspace, found, progress)
        else:
            recall_fetched(workspace, found)
        return list(address_lines(found, everything=False))

    def show(lines: list[str]) -> None:
        app.push_screen(_Addresses("Evidence addresses", text_blocks(lines)))

    await work_on(app, "Reading the addresses", work, show)


class _Addresses(Viewer):
    BINDINGS: ClassVar[list[BindingType]] = [bind("addresses", "fetch the allow-listed ones")]

    async def action_addresses(self) -> None:
        self.close()
        await show_addresses(self.app, fetching=True)
