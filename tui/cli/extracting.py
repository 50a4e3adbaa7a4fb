"""The `extract` command."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from store.base.wording import counted, excerpt
from tui.cli.invocation import FOUND, Invocation
from tui.cli.options import PATH, command, store_argument

if TYPE_CHECKING:
    from rules.llm.extract import Extraction

_MOST_LISTED = 10


@command("extract")
@store_argument
@click.argument("logs", type=PATH, nargs=-1, required=True, metavar="LOG…")
def extract_memories(invocation: Invocation, logs: tuple[Path, ...]) -> int:
    """Propose memories from conversations, through --llm.

    A LOG is a file, a folder of logs, or the id of a conversation that the store knows.
    """
    from rules.llm.extract import Extraction, extract, extraction_standard
    from rules.llm.logs_to_read import named_conversations, remember_log_folder

    workspace = invocation.open(create=True, writes=True)
    standard = extraction_standard(workspace)
    conversations, folders = named_conversations(workspace, logs, invocation.progress)
    for conversation in conversations:
        for problem in conversation.problems:
            invocation.warn(f"{conversation.source}: {problem}.")
    if invocation.settings.llm and not standard.nickname:
        invocation.warn("No --nickname is set, so factoids will start with “The user”.")
    remember_log_folder(workspace, folders)
    result = Extraction()
    try:
        extract(workspace, conversations, invocation.progress, standard=standard, into=result)
    except KeyboardInterrupt:
        invocation.warn(f"{counted(len(result.proposed), 'proposal')} kept. Run the same command to resume.")
        raise
    finally:
        # A new store that holds proposals is worth keeping, however the run ended.
        invocation.created = invocation.created and not result.proposed
    invocation.report(result.to_json(), lambda: extraction_lines(result))
    return FOUND if result.not_checked else 0


def extraction_lines(result: "Extraction") -> Iterator[str]:
    read = result.pieces - len(result.not_checked)
    known = len(result.drafts) - len(result.proposed)
    yield f"{counted(len(result.proposed), 'new proposal')} from {counted(read, 'piece')} of conversation."
    if known:
        yield f"{known:,} had been proposed before."
    if result.unverified:
        yield f"{result.unverified:,} flagged for want of a verified quote."
    if result.withheld:
        yield f"{counted(result.withheld, 'message')} outside the scope not sent."
    for dropped in result.dropped:
        yield f"Left out {excerpt(dropped.text)}: {dropped.reason}."
    if result.not_checked:
        yield f"{counted(len(result.not_checked), 'piece')} not checked. Run the same command to resume."
    for piece in result.not_checked[:_MOST_LISTED]:
        first, last = piece["lines"]
        yield f"  {piece['conversation']} L{first}–L{last}: {piece['reason']}"
