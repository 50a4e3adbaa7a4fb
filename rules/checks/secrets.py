"""X1: secrets that stand in a row."""

from collections.abc import Iterator

from rules.base.context import Context
from rules.base.finding import Flag, Severity
from rules.base.rule import Stage, row_rule
from store.base.wording import listed
from store.model.rows import Row
from store.model.tables import PROSE_COLUMNS, TIME_COLUMNS
from store.secrets import name_of, secrets_in

_NAMES = {"key": "an API key or token", "bank account": "a bank account number"}
_REVOCABLE = {"key", "private key", "password", "PIN"}
_PURGE = "Purge the secret, since an edit would leave it in the log."


@row_rule(
    "X1",
    "No stored secrets",
    Severity.CRITICAL,
    Stage.MECHANICAL,
    reads=("key", *PROSE_COLUMNS, "tags", "evidence"),
    fix=_PURGE,
    source="extension",
)
def no_secrets(row: Row, context: Context) -> Iterator[Flag]:
    """A key, password, PIN, card number, bank account or national id must not stand in a row or in its quotes.
    Whatever the memory holds is handed to every model that the assistant talks to.

    Bad: A quote in which the user pasted a shop's API key.
    Good: "Keeps API keys in a password manager".
    """
    for column, value in row.values.items():
        if column == "evidence" and isinstance(value, list):
            for position, entry in enumerate(value):
                yield from _flags(secrets_in(entry), column, f"Evidence entry {position + 1}", position)
        elif value and column not in TIME_COLUMNS:
            yield from _flags(secrets_in(value, name_of(column, row.values)), column, f"The {column} field")


def _flags(secrets: Iterator[tuple[str, str]], column: str, place: str, entry: int | None = None) -> Iterator[Flag]:
    if kinds := list(dict.fromkeys(kind for kind, _ in secrets)):
        yield Flag(
            f"{place} holds {listed(_NAMES.get(kind, f'a {kind}') for kind in kinds)}.",
            field=column,
            subject="" if entry is None else str(entry),
            fix=None if _REVOCABLE.isdisjoint(kinds) else f"{_PURGE} Then change it, as it has been exposed.",
            entry=entry,
        )
