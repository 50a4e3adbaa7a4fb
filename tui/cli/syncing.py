"""pull, push and resolve."""

import re
from collections.abc import Iterator

import click

from store.base.errors import UdmError
from store.base.wording import counted
from store.merge.clashes import clashes, find_clash, resolve
from store.merge.merging import Side
from store.postgres import pulling, pushing
from store.postgres.address import Address
from store.postgres.plan import PushPlan
from tui.cli.invocation import FOUND, Invocation
from tui.cli.options import command, store_argument


@command("pull")
@store_argument
@click.option("--from", "dsn", metavar="DSN", help="The Postgres address; by default UDM_DSN.")
@click.option("--force", is_flag=True, help="Go on even if upstream holds none of the store's rows.")
def pull_command(invocation: Invocation, dsn: str | None, force: bool) -> int:
    """Copy the three tables from Postgres, keeping your edits."""
    address = _address(invocation, dsn)
    workspace = invocation.open(writes=True, create=True)
    actor = invocation.actor(decision=False)
    report = pulling.pull(workspace.store, address, actor, invocation.progress, force=force).through(workspace.lens)
    for note in report.notes:
        invocation.warn(note)
    invocation.report({"from": str(address)} | report.to_json() if invocation.format == "json" else None, report.lines)
    return FOUND if report.has_clashes else 0


@command("push")
@store_argument
@click.option("--to", "dsn", metavar="DSN", help="The Postgres address; by default UDM_DSN.")
@click.option("--dry-run", is_flag=True, help="Show the preview and write nothing.")
@click.option("--skip-refused", is_flag=True, help="Push the rest even if upstream refuses some rows.")
@click.option("--yes", is_flag=True, help="On a terminal, do not ask after the preview.")
def push_command(invocation: Invocation, dsn: str | None, dry_run: bool, skip_refused: bool, yes: bool) -> int:
    """Preview the approved changes, then write them to Postgres in one transaction."""
    address = _address(invocation, dsn)
    workspace = invocation.open(writes=not dry_run)
    store, progress = workspace.store, invocation.progress
    actor = None if dry_run else invocation.actor(decision=False)
    plan = pushing.plan_push(store, address, progress, lens=workspace.lens, zone=workspace.context.zone)
    for note in plan.notes:
        invocation.warn(note)
    if invocation.format != "json":
        for line in plan.write_lines():
            invocation.print(line)
    if actor is not None:
        goes = plan.writes and (skip_refused or not plan.refused)
        if goes and _is_attended(invocation) and not yes:
            for line in (*plan.problem_lines(), plan.summary):
                invocation.print(line)
            click.confirm("Push?", abort=True, err=True)
        plan = pushing.push(store, plan, actor, progress, skip_refused=skip_refused)
    invocation.report(plan.to_json() | {"dry_run": dry_run}, lambda: _outcome(plan, dry_run, skip_refused))
    return FOUND if plan.has_problems else 0


def _address(invocation: Invocation, dsn: str | None) -> Address:
    # A message about that "file" would show the password, and a pull would make a file name of it.
    if re.match(r"postgres(ql)?:|.*\bpassword\s*=", str(invocation.store_path)):
        raise UdmError("STORE is the SQLite file. The Postgres address goes after --from or --to, or in UDM_DSN.")
    return Address.parse(dsn)


def _is_attended(invocation: Invocation) -> bool:
    """A script names its decider with --by, and may well run on a terminal."""
    return invocation.on_terminal and invocation.format != "json" and not invocation.options["by"]


def _outcome(plan: PushPlan, dry_run: bool, skip_refused: bool) -> Iterator[str]:
    yield from plan.problem_lines()
    if plan.with_status("clash") and not dry_run:
        yield "A row that clashes is left as it is on both sides. To compare and decide, run: udm-tui resolve STORE"
    yield plan.summary
    if plan.refused and plan.writes and not skip_refused:
        yield "Nothing is written while upstream refuses a row. Mend it, or push the rest with --skip-refused."
    elif dry_run:
        yield "Dry run: nothing was written."


@command("resolve")
@store_argument
@click.argument("rows", metavar="[ROW]...", nargs=-1)
@click.option("--ours", is_flag=True, help="Keep the store's side; the next push or write-back sends it.")
@click.option("--theirs", is_flag=True, help="Take the source's side.")
@click.option("--all", "every", is_flag=True, help="Settle every clash the same way.")
def resolve_command(invocation: Invocation, rows: tuple[str, ...], ours: bool, theirs: bool, every: bool) -> int:
    """List the clashes that a pull, push, import or write-back found, or settle them."""
    if ours and theirs:
        raise UdmError("Choose one of --ours and --theirs.")
    if (ours or theirs) and bool(rows) == every:
        raise UdmError("Name the rows to settle, or give --all.")
    workspace = invocation.open(writes=ours or theirs)
    chosen = clashes(workspace.store, workspace.lens)
    if rows:
        chosen = list({clash.row.id: clash for clash in (find_clash(row, chosen) for row in rows)}.values())
    if not (ours or theirs):
        advice = f"{counted(len(chosen), 'clash', 'clashes')}. To settle one: udm-tui resolve STORE ROW --ours|--theirs"
        lines = [*(line for clash in chosen for line in clash.lines(workspace.lens)), advice]
        invocation.report(
            {"clashes": [each.to_json() for each in chosen]}, lambda: lines if chosen else ["No clashes."]
        )
        return FOUND if chosen else 0

    side: Side = "ours" if ours else "theirs"
    entry = resolve(workspace.store, chosen, side, invocation.actor())
    left = len(clashes(workspace.store, workspace.lens))
    settled = [f"{clash.row.name}: {'kept ours' if ours else 'took theirs'}" for clash in chosen]
    invocation.report(
        {"entry": entry.id, "side": side, "rows": [clash.row.reference() for clash in chosen], "left": left},
        lambda: [*settled, f"Logged as entry {entry.id}; {counted(left, 'clash', 'clashes')} left."],
    )
    return 0
