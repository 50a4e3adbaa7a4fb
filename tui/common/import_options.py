"""The parameters of `import`, which can also be typed at the app's prompt."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from store.formats.source import ImportOptions
from store.model.tables import Table

Command = TypeVar("Command", bound=Callable[..., Any])


def import_parameters(function: Command) -> Command:
    for parameter in reversed(_PARAMETERS):
        function = parameter(function)
    return function


_PARAMETERS = [
    click.argument("paths", type=click.Path(path_type=Path, readable=False), nargs=-1, required=True, metavar="PATH…"),
    click.option("--table", metavar="TABLE", help="profile, schedule or history, for files whose name does not say."),
    click.option(
        "--date-order",
        type=click.Choice(["dmy", "mdy", "ymd", "keep"], case_sensitive=False),
        help="How to read a date such as 03/04/2026; keep leaves it as text.",
    ),
    click.option(
        "--time-numbers",
        type=click.Choice(["spreadsheet", "unix"]),
        help="Read a number in a time column as a spreadsheet's day or as Unix time.",
    ),
    click.option("--encoding", metavar="NAME", help="For text that is not UTF-8, UTF-16 or Windows-1252."),
]


def import_options(table: str | None, **given: Any) -> ImportOptions:
    return ImportOptions(Table.parse(table) if table else None, **given)
