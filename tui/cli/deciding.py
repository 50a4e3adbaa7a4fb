"""The commands that change rows: `propose`, `inbox`, `approve`, `reject` and `undo`."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import click

from rules.inbox.extracted import not_checked
from rules.inbox.review import pending, review, review_alone
from rules.inbox.reviewed import Reviewed
from rules.recall.breaking import broken_checks
from rules.review.history import undoable
from rules.workspace import Workspace
from store.base.errors import UdmError
from store.base.jsontext import dump
from store.base.limits import parse_json
from store.base.visible import one_line
from store.base.wording import counted, excerpt, listed
from store.formats.source import Source
from store.ledger import approval, proposals
from store.ledger import undo as undoing
from store.ledger.changes import Change
from store.ledger.script import read_changes
from store.ledger.tombstones import Tombstones
from store.model.provenance import Label, Origin
from tui.cli.invocation import Invocation
from tui.cli.options import PATH, command, store_argument
from tui.cli.printing import change_lines

_ids = click.argument("ids", metavar="ID…", type=click.IntRange(0, 2**62), nargs=-1)
_INDENT = " " * 7


@command("propose")
@store_argument
@click.argument("file", type=PATH)
def propose(invocation: Invocation, file: Path) -> None:
    """Put a JSON file's changes in the inbox; no row changes."""
    workspace = invocation.open(writes=True)

    def checked(change: Change) -> Change:
        return workspace.plan([change]).changes[0]

    written = Tombstones.of(workspace.store).scrub(parse_json(Source.on_disk(file).text, str(file)))
    changes = read_changes(written, file, workspace.find, checked)
    origin = Origin(Label.DERIVED, source=file.name)
    ids = proposals.propose(workspace.store, [proposals.Draft(each, origin) for each in changes]) if changes else []
    invocation.print_json({"ids": ids}, indent=None)


@command("approve")
@store_argument
@_ids
@click.option("--all", "everything", is_flag=True, help="All the clean ones.")
def approve(invocation: Invocation, ids: Sequence[int], everything: bool) -> None:
    """Apply proposals, as one log entry."""
    workspace = invocation.open(writes=True)
    actor = invocation.actor()
    chosen, progress = _chosen(workspace, ids, everything), invocation.progress
    reviewed = (
        review(workspace, progress) if everything else review_alone(workspace, pending(workspace, chosen), progress)
    )
    if not everything and (stale := next((each for each in reviewed if each.stale), None)):
        raise UdmError(
            f"Proposal {stale.id} is stale: {stale.stale}. Nothing was changed; reject it, or propose again."
        )
    taken = [each for each in reviewed if each.is_clean or not everything]
    left = [{"id": each.id, "reason": each.why_left} for each in reviewed if everything and not each.is_clean]
    plan = workspace.plan([change for each in taken for change in each.changes])
    for check in broken_checks(workspace, plan.rows, invocation.progress):
        invocation.warn(f"Warning: {check}")
    entry = approval.approve(workspace.store, plan, actor, [each.id for each in taken]) if taken else None
    for step in plan.steps:
        for row, column, text in step.losses(workspace.lens):
            invocation.warn(one_line(f"Warning: text is lost from {row.name} ({column}), and stays in the log: {text}"))
        if step.scope_note:
            invocation.warn(one_line(step.scope_note))
    for each in left:
        invocation.warn(f"Left proposal {each['id']} ({each['reason']}).")

    def lines() -> Iterator[str]:
        for change in plan.rows:
            if workspace.sees(change.row):
                yield from change_lines(change, workspace.lens)
        done = f"Approved {counted(len(taken), 'proposal')} as entry {entry.id}." if entry else "Approved nothing."
        yield done + (f" Left {len(left):,} in the inbox." if left else "")

    invocation.report({"entry": entry and entry.id, "approved": [each.id for each in taken], "left": left}, lines)


@command("reject")
@store_argument
@_ids
@click.option("--all", "everything", is_flag=True, help="Every pending proposal.")
def reject(invocation: Invocation, ids: Sequence[int], everything: bool) -> None:
    """Turn proposals down, as one log entry."""
    workspace = invocation.open(writes=True)
    actor = invocation.actor()
    chosen = _chosen(workspace, ids, everything)
    entry = proposals.reject(workspace.store, chosen, actor) if chosen else None
    done = f"Rejected {counted(len(chosen), 'proposal')} as entry {entry.id}." if entry else "The inbox is empty."
    invocation.report({"entry": entry and entry.id, "rejected": chosen}, lambda: [done])


def _chosen(workspace: Workspace, ids: Sequence[int], everything: bool) -> list[int]:
    if bool(ids) == everything:
        raise UdmError("Name proposals by their ids, or give --all. To list them, run: udm-tui inbox STORE")
    waiting = dict.fromkeys(proposal.id for proposal in pending(workspace, ids or None))
    for missing in (each for each in ids if each not in waiting):
        if (status := proposals.status_of(workspace.store, missing)) in (None, "pending"):
            raise UdmError(f"There is no proposal {missing}.")
        raise UdmError(f"Proposal {missing} was already {status}.")
    return list(dict.fromkeys(ids) or waiting)


@command("undo")
@store_argument
@click.argument("entry", type=click.IntRange(0, 2**62), required=False)
def undo(invocation: Invocation, entry: int | None) -> None:
    """Reverse a log entry, by default the latest decision."""
    workspace = invocation.open(writes=True)
    actor = invocation.actor()
    reversal = undoable(workspace, entry)
    new = undoing.undo(workspace.store, actor, reversal.entry.id)

    def lines() -> Iterator[str]:
        for change in reversal.rows:
            yield from change_lines(change, workspace.lens)
        yield f"Entry {new.undoes} is undone, as entry {new.id}."

    invocation.report({"entry": new.id, "undoes": new.undoes}, lines)


@command("inbox")
@store_argument
def inbox(invocation: Invocation) -> None:
    """List what awaits a decision."""
    workspace = invocation.open()
    reviewed = review(workspace, invocation.progress)
    skipped = not_checked(workspace)
    data = {
        "proposals": [each.to_json(workspace.lens) for each in reviewed],
        "not_checked": [{"rule": rule, "reason": reason} for rule, reason in skipped.items()],
    }
    invocation.report(data, lambda: _lines(reviewed, skipped))


def _lines(reviewed: Sequence[Reviewed], skipped: Mapping[str, str]) -> Iterator[str]:
    if not reviewed:
        yield "Nothing awaits a decision."
        return
    for each in reviewed:
        yield f"{each.id:>5}  {each.headline or '(no text)'}  [{each.provenance}]"
        yield from (_INDENT + line for line in _details(each))
    clean = sum(each.is_clean for each in reviewed)
    yield ""
    yield f"{counted(len(reviewed), 'proposal')}: {clean:,} clean, {len(reviewed) - clean:,} to look at."
    if any(each.item for each in reviewed):
        for reason in dict.fromkeys(skipped.values()):
            yield f"{listed((rule for rule in skipped if skipped[rule] == reason), 11)} not checked: {reason}."


def _details(each: Reviewed) -> Iterator[str]:
    if update := each.update:
        old, new = ("not set" if value is None else dump(value) for value in (update.old, update.new))
        yield f"{update.field}: {old} → {new}"
    if reason := each.changes[0].reason:
        yield f"reason: {reason}"
    if turn := each.source:
        yield f"source: {turn.conversation} L{turn.line} {excerpt(turn.words or turn.text, 90)}"
    if each.stale:
        yield f"stale: {each.stale}"
    for finding in each.findings:
        doubt = " (likely)" if finding.flag.certainty == "likely" else ""
        yield f"{finding.rule}{doubt}: {finding.message} Fix: {finding.fix}"
    for resemblance in each.resembling:
        kind = "may repeat" if resemblance.is_doubtful else resemblance.kind
        yield f"{kind} {resemblance.row.name}: {excerpt(resemblance.row.title)}"
    for caused in each.causes:
        yield f"would break {caused.rule}: {caused.message}"
    yield from (f"held: {reason}" for reason in each.holds)
