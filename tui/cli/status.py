"""The `status` command."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

from tui.cli.invocation import FOUND, Invocation
from tui.cli.options import command, store_argument

if TYPE_CHECKING:
    from store.ledger.health import Health


@command("status")
@store_argument
def status(invocation: Invocation) -> int:
    """Report the store's integrity and state. It never writes or downloads."""
    from rules.models.models import models_found
    from store.base.wording import counted
    from store.ledger.health import health_of_file

    settings, path = invocation.settings, invocation.store_path
    assert path is not None
    found = health_of_file(path, settings.lens, settings.sessions, invocation.progress)
    models = models_found(settings)
    if found.withheld:
        invocation.warn(f"{counted(found.withheld, 'row')} outside the scope ({settings.lens.scope}) withheld.")

    invocation.report(found.to_json() | {"models": models}, lambda: status_lines(found, models))
    return 0 if found.ok else FOUND


def status_lines(found: "Health", models: Mapping[str, Mapping[str, Any]]) -> Iterator[str]:
    yield from (f"{heading:<11}{fact}" for heading, fact in found.facts())
    for task, model in models.items():
        yield f"{task.capitalize():<11}{model['name']}, {'found' if model['found'] else 'not on this machine'}"
    yield from (f"{'Note':<11}{note}" for note in found.notes)
    yield from (f"{'Problem':<11}{problem}" for problem in found.problems)
