"""The `replay` and `pack` commands."""

import click

from rules.evidence.pack import build_pack, pack_markdown
from rules.evidence.replay import find_conversation, list_conversations, replay
from rules.evidence.replay_text import clock, replay_lines, replay_markdown
from rules.reports.inert import inert
from store.base.errors import UdmError
from store.base.visible import one_line
from store.base.wording import counted
from store.conversations.imported import set_conversation_scope
from store.model.scope import VISIBILITIES, Scope
from tui.cli.invocation import Invocation
from tui.cli.options import command, store_argument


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
