"""The `status` command."""

from rules.models.models import models_found
from store.base.wording import counted
from store.ledger.health import health_of_file
from tui.cli.invocation import FOUND, Invocation
from tui.cli.options import command, store_argument
from tui.common.lines import status_lines


@command("status")
@store_argument
def status(invocation: Invocation) -> int:
    """Report the store's integrity and state. It never writes or downloads."""
    settings, path = invocation.settings, invocation.store_path
    assert path is not None
    found = health_of_file(path, settings.lens, settings.sessions, invocation.progress)
    models = models_found(settings)
    if found.withheld:
        invocation.warn(f"{counted(found.withheld, 'row')} outside the scope ({settings.lens.scope}) withheld.")

    invocation.report(found.to_json() | {"models": models}, lambda: status_lines(found, models))
    return 0 if found.ok else FOUND
