"""How a person names a row: TABLE/KEY, or TABLE/@ID."""

from collections.abc import Iterable

from store.base.errors import UdmError
from store.model.rows import Row
from store.model.tables import Table


def ids_in(address: str) -> list[int]:
    """The id that it names, if it has the form TABLE/@ID. More than 18 digits would not fit SQLite's integers."""
    key = address.partition("/")[2]
    return [int(key[1:])] if key.startswith("@") and key[1:].isdecimal() and len(key) < 20 else []


def find_row(address: str, rows: Iterable[Row]) -> Row:
    """The one row among `rows` that TABLE/KEY or TABLE/@ID names."""
    table_name, slash, key = address.partition("/")
    if not slash:
        raise UdmError(f"{address!r} does not name a row. Write TABLE/KEY or TABLE/@ID, such as profile/{address}.")
    table = Table.parse(table_name)
    in_table = [row for row in rows if row.table is table]
    matches = [row for row in in_table if f"@{row.id}" == key] or [row for row in in_table if row.key == key]
    if not matches:
        raise UdmError(f"There is no row {address}.")
    if len(matches) > 1:
        choices = ", ".join(f"{table}/@{row.id}" for row in matches)
        raise UdmError(f"{len(matches)} rows share the key {address}. Name one by its id: {choices}.")
    return matches[0]
