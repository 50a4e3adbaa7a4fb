"""The commands for a store's past: `log` and `purge`."""

from collections.abc import Iterator

import click

from rules.review.history import decision_words, entry_to_json, totals
from rules.workspace import Workspace
from store.base.errors import UdmError
from store.base.visible import one_line
from store.ledger.log import reading
from store.ledger.log.events import events
from store.ledger.log.scoped import changes_in_scope, find_logged
from store.ledger.log.verify import verify as verify_log
from store.ledger.tombstones import is_unfinished
from store.purge.erase import erase_remnants, purge
from store.purge.plan import find_to_purge, plan_purge, secrets_of
from tui.cli.invocation import FOUND, Invocation
from tui.cli.options import command, store_argument
from tui.cli.printing import change_lines


@command("log", formats=("text", "json", "events"))
@store_argument
@click.option("--row", metavar="ROW", help="Only the history of this row, which may be gone.")
@click.option("--verify", is_flag=True, help="Check the chain, and list rows changed from outside.")
@click.option("--head", metavar="HASH", help="With --verify: a head noted earlier, which must be in the chain.")
def log(invocation: Invocation, row: str | None, verify: bool, head: str | None) -> int:
    """Show who changed what, oldest first; or verify the log."""
    if head is not None and not verify:
        raise UdmError("--head goes with --verify.")
    if row is not None and (verify or invocation.format == "events"):
        raise UdmError("--row goes with neither --verify nor --format events, which take the whole log.")
    if verify:
        return _verify(invocation, head)
    if invocation.format == "events":
        workspace = invocation.open()
        for event in events(workspace.store, workspace.lens, invocation.progress):
            invocation.print_json(event, indent=None)
    else:
        _list(invocation, row)
    return 0


def _verify(invocation: Invocation, head: str | None) -> int:
    workspace = invocation.open()
    verification = verify_log(workspace.store, head, invocation.progress)
    invocation.report(verification.to_json(workspace.lens), lambda: verification.lines(workspace.lens))
    return 0 if verification.ok else FOUND


def _named(workspace: Workspace, address: str) -> list[int]:
    try:
        return [workspace.find(address).id]
    except UdmError as error:
        if not str(error).startswith("There is no row"):
            raise
    return find_logged(workspace.store, workspace.lens, address)


def _list(invocation: Invocation, address: str | None) -> None:
    workspace = invocation.open()
    store = workspace.store
    undone, head = reading.undone(reading.entries(store)), reading.head(store)
    row_ids = [None] if address is None else _named(workspace, address)
    log = [
        (entry, *changes_in_scope(store, workspace.lens, entry.id, row_id=row_id))
        for row_id in row_ids
        for entry in reading.entries(store, row_id)
    ]
    log.sort(key=lambda each: each[0].id)

    def lines() -> Iterator[str]:
        for entry, changes, withheld in log:
            notes = [totals(entry), f"undone by entry {undone[entry.id]}" if entry.id in undone else ""]
            notes += ["values purged" if changes.purged else "", f"{withheld:,} withheld" if withheld else ""]
            who = one_line(f"{entry.action} by {entry.by} ({entry.channel})")
            yield f"{entry.id}  {entry.timestamp}  {who}  {'; '.join(filter(None, notes))}".rstrip()
            for change in changes.rows:
                yield from change_lines(change, workspace.lens)
            for each in changes.decisions:
                yield one_line(f"  {decision_words(each, store.memory.rows)}")
        yield f"Head: {head}" if log else "The log has no entry about this row." if address else "The log is empty."

    entries = [entry_to_json(entry, changes, withheld, undone.get(entry.id)) for entry, changes, withheld in log]
    invocation.report({"head": head, "entries": entries}, lines)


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
