"""The `purge` command."""

import click

from store.base.errors import UdmError
from store.ledger.tombstones import is_unfinished
from store.purge.erase import erase_remnants, purge
from store.purge.plan import find_to_purge, plan_purge, secrets_of
from tui.cli.invocation import FOUND, Invocation
from tui.cli.options import command, store_argument


@command("purge")
@store_argument
@click.argument("row", required=False)
@click.option("--yes", is_flag=True, help="Erase it. Without this, only says what would be erased.")
@click.option("--secrets-only", is_flag=True, help="Keep the row, and erase its secrets wherever they stand.")
@click.option("--finish", is_flag=True, help="Only finish a purge that was cut short.")
def purge_command(invocation: Invocation, row: str | None, yes: bool, secrets_only: bool, finish: bool) -> int:
    """Erase a row, also a deleted one, and every stored copy of its text."""

    if finish == (row is not None):
        raise UdmError("Name one row to purge, as TABLE/KEY or TABLE/@ID, or give --finish alone.")
    workspace = invocation.open(writes=True)
    store, lens, context = workspace.store, workspace.lens, workspace.context
    unfinished = is_unfinished(store)
    if unfinished and (yes or finish):
        erase_remnants(store, context.cache)
        invocation.warn("Finished an earlier purge that was cut short.")
    if row is None:
        invocation.report({"finished": unfinished}, lambda: ["No purge is left unfinished."])
        return 0

    row_id = find_to_purge(store, row, lens).id
    secrets = [text for _, text in secrets_of(store, row_id)] if secrets_only else None
    plan = plan_purge(store, row_id, secrets=secrets, progress=invocation.progress)
    if not yes:
        raise UdmError(" ".join([*plan.lines(lens), "To go ahead, add --yes."]))
    actor = invocation.actor()
    report = purge(store, plan, actor, cache=context.cache, logs=context.logs, progress=invocation.progress)
    invocation.report(report.to_json(lens), lambda: report.lines(lens))
    return FOUND if report.unfinished else 0
