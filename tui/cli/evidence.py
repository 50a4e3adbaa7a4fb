"""The commands that trace a row to what was said: `show`, `replay`, `pack` and `addresses`."""

from collections import Counter
from collections.abc import Iterator

import click

from rules.replay.fetching import checked_addresses
from rules.replay.notes import notes_behind
from rules.replay.pack import build_pack, pack_markdown
from rules.replay.remembering import remember_verified
from rules.replay.timeline import find_conversation, list_conversations, replay
from rules.replay.timeline_text import clock, replay_lines, replay_markdown
from rules.replay.viewing import evidence_of
from rules.text.inert import inert
from store.base.errors import UdmError
from store.base.visible import one_line
from store.base.wording import counted
from store.conversations.imported import set_conversation_scope
from store.model.extracted import extraction_details
from store.model.scope import VISIBILITIES, Scope
from tui.cli.invocation import FOUND, Invocation
from tui.cli.options import command, store_argument
from tui.cli.printing import value_line
from tui.common.lines import address_lines


@command("show")
@store_argument
@click.argument("address", metavar="ROW")
def show(invocation: Invocation, address: str) -> None:
    """Show a row with its provenance, findings and evidence verdicts."""
    workspace = invocation.open()
    row, lens = workspace.find(address), workspace.lens
    found = workspace.audit.check_row(row, invocation.progress)
    evidence = evidence_of(workspace, row, progress=invocation.progress)
    notes = notes_behind(workspace, row, invocation.progress)
    remember_verified(workspace, invocation.progress, [row])

    def lines() -> Iterator[str]:
        yield one_line(f"{row.name} (id {row.id})")
        width = max(map(len, row.values), default=0)
        for column in row.values:
            yield f"  {one_line(column):<{width}}  {value_line(row, column, lens)}  [{row.provenance(column)}]"
        about = [("from", row.origin.source), ("owner", row.origin.owner), ("original id", row.origin.original_id)]
        for name, text in dict(
            [*about, ("scope", str(row.scope)), *row.context.details, *extraction_details(row)]
        ).items():
            yield from [one_line(f"  {name}: {text}")] if text else []
        yield "" if found else "\nNo findings."
        for finding in found:
            state = f"dismissed: {finding.dismissal.reason}" if finding.dismissal else finding.flag.certainty
            state = "parked as a question for the user" if finding.is_parked else state
            yield one_line(f"{finding.rule} {finding.severity}, {state}: {finding.message}  [{finding.provenance}]")
            yield one_line(f"    Fix: {finding.fix}")
        for view in evidence:
            yield "\n" + one_line(f"Evidence {view.entry + 1}: {view.verdict.caption}. {view.reason}")
            for each in view.turns:
                yield one_line(
                    f"  {'›' if each.is_cited else ' '} L{each.turn.line} {each.turn.actor}: {each.text[:300]}"
                )
        yield from ["\nDaily notes with the same words:"] if notes else []
        for note in notes:
            yield one_line(f"  {note.context.date or note.origin.source}  {note.name}: {lens.text(note.title)[:300]}")

    fields = {
        column: {"value": lens.cell(row.values, column), "provenance": row.provenance(column).to_json()}
        for column in row.values
    }
    data = row.reference() | {
        "fields": fields,
        "origin": row.origin.to_json(),
        "scope": {"visibility": row.scope.visibility, "tenant": row.scope.tenant, "user": row.scope.user},
        "findings": [finding.to_json() for finding in found if not finding.dismissal],
        "dismissed": [finding.to_json() for finding in found if finding.dismissal],
        "evidence": [view.to_json() for view in evidence],
        "daily_notes": [note.reference() | {"date": note.context.date, "title": note.title} for note in notes],
    }
    invocation.report(data, lines)


@command("replay", formats=("text", "markdown", "json"))
@store_argument
@click.argument("conversation", required=False)
@click.option("--unfold", is_flag=True, help="Show tool calls, tool output and wrapping too.")
@click.option(
    "--set-scope",
    metavar="VISIBILITY[,TENANT[,USER]]",
    help="Give the conversation a scope instead of showing it; “source” goes back to its source's.",
)
def replay_conversation(invocation: Invocation, conversation: str | None, unfold: bool, set_scope: str | None) -> None:
    """Show a conversation as a timeline, or list the conversations.

    CONVERSATION is an id, the start of one, or an evidence source.
    """
    if set_scope is not None:
        return _set_scope(invocation, conversation, set_scope)
    if conversation is None:
        return _list(invocation)
    workspace = invocation.open()
    shown = replay(workspace, conversation, progress=invocation.progress)
    zone = workspace.context.zone
    if invocation.format == "markdown":
        return invocation.print_document(replay_markdown(shown, zone, workspace.lens, fold=not unfold))
    return invocation.report(shown.to_json(), lambda: replay_lines(shown, zone, fold=not unfold))


def _list(invocation: Invocation) -> None:
    workspace = invocation.open()
    found, withheld = list_conversations(workspace, invocation.progress)
    if withheld:
        invocation.warn(f"{counted(withheld, 'conversation')} outside the scope ({workspace.lens.scope}) withheld.")
    elif not found:
        reason = workspace.context.logs.why_unavailable() or "the log folder holds no logs"
        invocation.warn(f"No conversation was imported, and {reason}.")

    lines = (
        f"{clock(each.started, workspace.context.zone):<16}  {counted(each.turn_count, 'turn'):>11}  "
        f"{each.status:<6}  {each.id}  {'; '.join(each.scopes)}".rstrip()
        for each in found
    )
    if invocation.format == "markdown":
        for line in lines:
            invocation.print_document(f"- {inert(workspace.lens.text(line))}")
    else:
        data = {"conversations": [each.to_json() for each in found], "withheld": withheld}
        invocation.report(data, lambda: map(one_line, lines))


def _set_scope(invocation: Invocation, conversation: str | None, wanted: str) -> None:
    stated, tenant, user, *rest = [*(part.strip() for part in wanted.split(",")), "", ""]
    visibility = next((each for each in VISIBILITIES if each == stated), None)
    if conversation is None or any(rest) or not (visibility or wanted == "source"):
        raise UdmError(
            "--set-scope needs a CONVERSATION, and private, team, org or source, as in --set-scope team,acme."
        )
    scope = Scope(visibility, tenant or None, user or None) if visibility else None
    actor, workspace = invocation.actor(), invocation.open(writes=True)
    name = find_conversation(workspace, conversation, invocation.progress).id
    set_conversation_scope(workspace.store, name, scope, actor)
    outcome = f"Conversation {name} now has {f'the scope ({scope})' if scope else 'the scope that its source gives'}."
    invocation.report({"conversation": name, "scope": scope and str(scope)}, lambda: [outcome])


@command("pack", formats=("markdown", "json"), default_format="markdown")
@store_argument
@click.argument("rows", nargs=-1, required=True, metavar="ROW…")
def pack(invocation: Invocation, rows: tuple[str, ...]) -> None:
    """Write an evidence pack: quotes, verdicts, provenance and history."""
    workspace = invocation.open()
    packed = build_pack(workspace, [workspace.find(address) for address in rows], invocation.progress)
    if invocation.format == "markdown":
        invocation.print_document(pack_markdown(packed))
    else:
        invocation.print_json(packed)


@command("addresses")
@store_argument
@click.option("--fetch", "fetching", is_flag=True, help="Fetch the allow-listed web addresses.")
@click.option("--all", "everything", is_flag=True, help="Also list the allowed pointers into conversations.")
def addresses(invocation: Invocation, fetching: bool, everything: bool) -> int:
    """Hold evidence addresses against the allow-list.

    Nothing is fetched without --fetch. Exits 1 if an address is refused or its fetch failed.
    """
    workspace = invocation.open()
    found = checked_addresses(workspace, fetching, invocation.progress)
    counts = Counter(address.status for address in found)
    data = {"counts": dict(counts), "addresses": [address.to_json() for address in found]}
    invocation.report(data, lambda: address_lines(found, everything=everything))
    return FOUND if counts["refused"] or counts["failed"] else 0
