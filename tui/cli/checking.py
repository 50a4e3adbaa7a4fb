"""The `check` and `hook` commands."""

import sys
from collections.abc import Iterator

import click
from pydantic import ValidationError

from rules.assistant.file_writes import ToolCall, new_memories
from store.base.errors import UdmError
from store.base.text_files import read_text
from store.base.visible import one_line
from tui.cli.invocation import FOUND, Invocation
from tui.cli.options import command, store_argument


@command("check")
@store_argument
@click.argument("text")
@click.option("--quote", metavar="TEXT", help="The user's words on which it rests.")
def check_text(run: Invocation, text: str, quote: str | None) -> int:
    """Say whether a new memory should be kept. It writes nothing.

    The verdict is ok, duplicate, conflict, refused or review. Exit 0 means ok. With - for TEXT, it reads stdin.
    """
    from rules.assistant.checking import check

    text = read_text(sys.stdin.buffer, "stdin") if text == "-" else text
    checked = check(run.open_for_an_assistant(), text, quote, progress=run.progress)

    def lines() -> Iterator[str]:
        yield checked.verdict
        yield from (one_line(f"  {each}") for each in (*(reason.words for reason in checked.reasons), *checked.notes))

    run.report(checked.to_json(), lines)
    return 0 if checked.verdict == "ok" else FOUND


@command("hook")
@store_argument
def hook(run: Invocation) -> None:
    """Check what an assistant is about to write into a memory file.

    It reads a tool call from stdin, as Claude Code's PreToolUse hook gives it. If the write must be stopped it prints
    that hook's denial, and otherwise nothing.
    """
    try:
        call = ToolCall.model_validate_json(read_text(sys.stdin.buffer, "stdin"))
    except ValidationError as error:
        raise UdmError("stdin must hold a tool call: a JSON object with the tool's arguments as tool_input.") from error
    if not (new := list(new_memories(call))):
        return
    # It loads numpy and every rule, and most of an assistant's writes are to other files.
    from rules.assistant.checking import objections

    if reasons := objections(run.open_for_an_assistant(), new, run.progress):
        denial = {"hookEventName": "PreToolUse", "permissionDecision": "deny"}
        why = "\n".join(["Nothing was written. Write it again without these memories.", *reasons])
        run.print_json({"hookSpecificOutput": denial | {"permissionDecisionReason": why}}, indent=None)
