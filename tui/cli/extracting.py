"""The `extract` command."""

from pathlib import Path

import click

from rules.llm.extract import Extraction, extract, extraction_standard
from rules.llm.logs_to_read import named_conversations, remember_log_folder
from store.base.wording import counted
from tui.cli.invocation import FOUND, Invocation
from tui.cli.options import PATH, command, store_argument
from tui.common.lines import extraction_lines


@command("extract")
@store_argument
@click.argument("logs", type=PATH, nargs=-1, required=True, metavar="LOG…")
def extract_memories(invocation: Invocation, logs: tuple[Path, ...]) -> int:
    """Propose memories from conversations, through --llm.

    A LOG is a file, a folder of logs, or the id of a conversation that the store knows.
    """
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
