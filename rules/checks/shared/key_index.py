"""Who holds each key, and which new key each badly keyed row may have."""

from collections.abc import Iterator

from rules.base.context import Context
from rules.base.index import Key, Step, index
from rules.checks.shared.key_faults import format_fault, length_fault, passing_part, shares_a_word
from rules.checks.shared.reading import is_recurring, times_of, title_of
from rules.text.keys import joined, key_words, make_key
from rules.text.vagueness import specifics
from rules.text.words import read
from store.model.rows import Row
from store.model.tables import Table
from store.secrets import mask


@index()
def keys(row: Row, context: Context) -> Iterator[Key]:
    """An entry's data is set if the key is at fault whatever other rows there are."""
    is_sound = isinstance(row.values.get("key"), str) and _is_sound(row.key, row, context)
    yield Key((row.table.value, row.key), None if is_sound else True)


def is_faulty(row: Row, context: Context) -> bool:
    return any(each.data for each in keys.of(row, context))


def first_holder(row: Row, context: Context) -> int:
    return next((each.row for each in keys.find((row.table.value, row.key), context, first=1)), row.id)


def is_taken(key: str, context: Context) -> bool:
    return any(keys.find((table.value, key), context, first=1) for table in Table)


@index(Step.ACROSS, needs=(keys,))
def wanted_keys(row: Row, context: Context) -> Iterator[Key]:
    if is_faulty(row, context) or first_holder(row, context) != row.id:
        yield from (Key(key, key) for key in _candidates(row, context))


def new_key(row: Row, context: Context) -> str | None:
    """Two rows never get the same new key, so any number of renames can share one approval."""
    for key in (each.data for each in wanted_keys.of(row, context)):
        if wanted_keys.find(key, context, first=1)[0].row == row.id and not is_taken(key, context):
            return str(key)
    return None


def _is_sound(key: str, row: Row, context: Context) -> bool:
    return not (length_fault(key, context) or format_fault(key, row) or passing_part(key, row))


def _candidates(row: Row, context: Context) -> list[str]:
    """Best first: the old key tidied, words of the title, and those with the row's date."""
    text = mask((row.title if specifics(title_of(row)) else row.summary)[:1000])
    names = [make_key(text), make_key(text, 8)]
    if len(row.key) <= 60:
        passing = passing_part(row.key, row)
        tidied = read(row.key.lower().replace(passing[0], " ") if passing else row.key).words
        if len(tidied) > 1 and shares_a_word(joined(tidied), row):
            names.insert(0, joined(tidied))
    start = times_of(row, context)[0]
    if start and names[-2] and (row.table is Table.HISTORY or not is_recurring(row)):
        dated = f"{joined(key_words(text)[:4])}_{start:%Y_%m_%d}"
        names.insert(-2 if row.table is Table.HISTORY else len(names), dated)
    return [key for key in dict.fromkeys(names) if key and _is_sound(key, row, context)]
