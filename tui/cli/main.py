"""The `udm-tui` program: finds the command, runs it, and turns every failure into one message."""

import gc
import importlib
import io
import os
import sys
from collections.abc import Sequence
from pathlib import Path

import click
from click.shell_completion import CompletionItem

from store.base.errors import UdmError, os_message
from store.base.limits import OBJECTS_PER_COLLECTION
from store.base.private_files import remove_scratch_on_signals, sweep_scratch
from store.base.visible import visible
from store.secrets import mask
from tui.cli.options import COMMON
from tui.common.settings_file import suggestion

COULD_NOT_RUN = 2
INTERRUPTED = 130
DEFAULT_COMMAND = "open"

# The modules of this package and their commands. A module is imported only when one of its commands is wanted.
_MODULES = {
    "opening": ["open"],
    "files": ["import", "export"],
    "duplicates": ["duplicates"],
    "deciding": ["propose", "inbox", "approve", "reject", "undo"],
    "history": ["log", "purge"],
    "syncing": ["pull", "push", "resolve"],
    "memories": ["sources", "write-back"],
    "status": ["status"],
    "reporting": ["report"],
    "searching": ["search"],
    "checking": ["check", "hook"],
    "serving": ["serve"],
    "evidence": ["show", "replay", "pack", "addresses"],
    "recall": ["recall"],
    "extracting": ["extract"],
    "issues": ["issues"],
    "about": ["rules", "completion"],
}
COMMANDS = {name: module for module, names in _MODULES.items() for name in names}
_FLAGS = {name for option in COMMON if option.is_flag for name in option.opts}
_TAKE_A_VALUE = {name for option in COMMON if not option.is_flag for name in option.opts} | {
    "--format",
    "--fail-on",
    "--baseline",
}


class _Program(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        members = vars(importlib.import_module(f"tui.cli.{COMMANDS[cmd_name]}")).values()
        return next(each for each in members if isinstance(each, click.Command) and each.name == cmd_name)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        completing_a_command = ctx.resilient_parsing and not args
        if not ctx.resilient_parsing:
            _catch_misspelt_command(_command_first(args))
        return super().parse_args(ctx, args if completing_a_command else _command_first(args))

    def shell_complete(self, ctx: click.Context, incomplete: str) -> list[CompletionItem]:
        """The first word may be a command, an option of the default command, or a store."""
        default = self.get_command(ctx, DEFAULT_COMMAND)
        assert default is not None
        if incomplete.startswith("-"):
            return default.shell_complete(click.Context(default, ctx, resilient_parsing=True), incomplete)
        commands = [CompletionItem(name) for name in COMMANDS if name.startswith(incomplete)]
        return commands or [CompletionItem(incomplete, type="file")]

    def format_usage(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        formatter.write_usage(ctx.command_path, "[OPTIONS] [STORE or PATH]")
        formatter.write_usage(ctx.command_path, "COMMAND [OPTIONS] ARGUMENTS", prefix="       ")

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        self.format_commands(ctx, formatter)
        default = self.get_command(ctx, DEFAULT_COMMAND)
        assert default is not None
        default.format_options(ctx, formatter)


def _command_first(args: list[str]) -> list[str]:
    """Options may stand before the command, and the default command need not be named."""
    for position, word in enumerate(args):
        before = args[position - 1] if position else ""
        if word in COMMANDS and before not in _TAKE_A_VALUE:
            return [word, *args[:position], *args[position + 1 :]]
        # After another command's option may stand its value; any other word is the store.
        if word == "--" or not (word.startswith("-") or (before.startswith("--") and before not in _FLAGS)):
            break
    if "--version" in args:
        return ["--version"]
    return ["--help"] if {"--help", "-h"} & {*args} else [DEFAULT_COMMAND, *args]


def _catch_misspelt_command(args: list[str]) -> None:
    word = args[1] if len(args) > 1 and args[0] == DEFAULT_COMMAND else ""
    if word.isalpha() and not Path(word).exists() and (meant := suggestion(word, COMMANDS)):
        raise UdmError(f"There is no file or command {word}.{meant}")


@click.group(cls=_Program, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="udm-tui", message="udm-tui %(version)s")
def program() -> None:
    """Audit and curate what an AI assistant remembers about its user.

    \b
      udm-tui                        list the assistants' memories on this machine
      udm-tui PATH                   open a memory folder or file
      udm-tui --demo                 try the app on invented data
      udm-tui import STORE PATH…     make a store from exported files
      udm-tui STORE                  open it
      udm-tui --readonly STORE       audit it without writing

    Exit codes: 0 done, 1 found something, 2 could not run. --version prints the version.
    """


def main(args: Sequence[str]) -> int:
    gc.set_threshold(OBJECTS_PER_COLLECTION)
    try:
        code = program.main(list(args), prog_name="udm-tui", standalone_mode=False)
        sys.stdout.flush()
    except click.ClickException as error:
        context = getattr(error, "ctx", None)
        path = context.command_path.removesuffix(f" {DEFAULT_COMMAND}") if context else "udm-tui"
        return _fail(f"{' '.join(error.format_message().split())} See: {path} --help")
    except UdmError as error:
        return _fail(str(error))
    except MemoryError:
        return _fail("There is not enough free memory for this. Work that was not finished has changed nothing.")
    except (click.Abort, KeyboardInterrupt):
        sys.stderr.write("udm-tui: Cancelled.\n")
        return INTERRUPTED
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except OSError as error:
        return _fail(os_message(error))
    return int(code or 0)


def _fail(message: str) -> int:
    sys.stderr.write(f"udm-tui: {visible(mask(message))}\n")
    return COULD_NOT_RUN


def run() -> None:
    # The audit has a process on each core. NumPy's own threads would only spin while they wait for one.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # A pipe gets UTF-8 whatever the locale, so that JSON stays JSON.
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="backslashreplace")
    remove_scratch_on_signals()
    sweep_scratch()
    sys.exit(main(sys.argv[1:]))
