"""Building ready fixes, and putting several findings' fixes into one approval."""

from collections.abc import Iterable
from typing import Any

from rules.base.finding import Finding
from store.base.errors import InvalidValueError
from store.ledger.changes import Change, Delete, Edit, Merge, Move, Split
from store.ledger.validation import validate
from store.model.rows import Row
from store.secrets import mask

_LONGEST_QUOTED = 240
OWN_WORDS = "The user said: “"


def edit(row: Row, **values: Any) -> tuple[Change, ...]:
    """The edit, or nothing if the store would refuse it; the fix then opens the form."""
    try:
        validate(row.table, values, row.values)
    except InvalidValueError:
        return ()
    return (Edit(row.id, values),)


def together(findings: Iterable[Finding]) -> list[Change]:
    """The findings' ready fixes, in an order that plans: edits first, then one way out of its table for each row.

    A deletion wins over a row's other fixes. Between moves, the worst finding's wins.
    """
    edits: list[Change] = []
    leaving: dict[int, Change] = {}
    for finding in sorted(findings, key=lambda each: each.severity.rank):
        for change in finding.changes:
            if isinstance(change, Delete):
                leaving[change.row] = change
            elif isinstance(change, Move | Merge | Split):
                leaving.setdefault(change.absorb[0] if isinstance(change, Merge) else change.row, change)
            else:
                edits.append(change)
    deleted = {row for row, change in leaving.items() if isinstance(change, Delete)}
    edits = [change for change in edits if not (isinstance(change, Edit) and change.row in deleted)]
    exits = [change for change in leaving.values() if not (isinstance(change, Merge) and change.keep in leaving)]
    return [*edits, *exits]


def own_words(text: str) -> str | None:
    """A sentence for a summary that quotes the user, unless the words are long or hold a secret."""
    words = " ".join(text.split()).strip(" ,;:.")
    return f"{OWN_WORDS}{words}”." if 0 < len(words) <= _LONGEST_QUOTED and mask(words) == words else None


def noting(row: Row, note: str | None) -> tuple[Change, ...]:
    """The edit that adds a sentence to the summary, if there is one to add."""
    return edit(row, summary=with_note(row.summary, note)) if note else ()


def with_note(summary: str, note: str) -> str:
    """The summary with one more sentence."""
    summary = summary.rstrip()
    return f"{summary}{'' if summary[-1] in '.!?…' else '.'} {note}" if summary else note
