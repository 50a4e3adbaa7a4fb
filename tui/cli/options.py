"""The options that every command takes, and the decorator that makes a command of a function."""

from collections.abc import Callable, Sequence
from functools import wraps
from pathlib import Path
from typing import Any

import click

from tui.cli.invocation import Invocation

PATH = click.Path(path_type=Path, readable=False)

COMMON = [
    click.Option(["--readonly"], is_flag=True, default=None, help="Refuse every write to the store."),
    click.Option(["--sessions"], type=PATH, metavar="PATH", help="The folder of conversation logs."),
    click.Option(["--now"], metavar="ISO", help="The time by which rules judge."),
    click.Option(["--timezone"], metavar="ZONE", help="The user's home zone."),
    click.Option(["--benchmark"], type=click.Choice(["1.0", "1.1"]), help="The rule set (1.1)."),
    click.Option(["--models"], type=click.Choice(["none", "small", "full"]), help="Local models to use (small)."),
    click.Option(["--llm"], metavar="URL", help="An OpenAI-compatible server; its key goes in UDM_LLM_KEY."),
    click.Option(["--llm-model"], metavar="NAME", help="The model to ask there."),
    click.Option(["--nickname"], metavar="NAME", help="The name that factoids start with."),
    click.Option(["--categories"], metavar="A,B", help="The categories that factoids may have."),
    click.Option(["--by"], metavar="NAME", help="Who decides, for the audit log."),
    click.Option(["--scope"], type=click.Choice(["private", "team", "org"]), help="Show only this visibility."),
    click.Option(["--tenant"], metavar="NAME", help="Show only this tenant's items."),
    click.Option(["--user"], metavar="NAME", help="Show only this user's items."),
    click.Option(["--unmask"], is_flag=True, default=None, help="Show secrets."),
]


class _Command(click.Command):
    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for heading, common in (("Options", False), ("Options of every command", True)):
            options = (each for each in self.get_params(ctx) if isinstance(each, click.Option))
            records = (each.get_help_record(ctx) for each in options if (each in COMMON) == common)
            with formatter.section(heading):
                formatter.write_dl([record for record in records if record])


def command(
    name: str, *, formats: Sequence[str] = ("text", "json"), default_format: str | None = "text"
) -> Callable[[Callable[..., int | None]], click.Command]:
    """The function gets an Invocation and its own parameters, and returns its exit code or None.

    A parameter named `store` goes to the Invocation instead; see `store_argument`.
    """

    def build(function: Callable[..., int | None]) -> click.Command:
        @wraps(function)
        def run(format: str | None, store: Path | None = None, **parameters: Any) -> int:
            options = {str(option.name): parameters.pop(str(option.name)) for option in COMMON}
            invocation = Invocation(store, options, format)
            failed = True
            try:
                code = function(invocation, **parameters) or 0
                failed = False
            finally:
                invocation.close(failed=failed)
            return code

        built = click.command(name, cls=_Command)(run)
        format = click.Option(["--format"], type=click.Choice(formats), default=default_format, help="What to write.")
        built.params += [format, *COMMON]
        return built

    return build


store_argument = click.argument("store", type=PATH)
