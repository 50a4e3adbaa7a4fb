"""How a person names a row: TABLE/KEY, or TABLE/@ID."""


def ids_in(address: str) -> list[int]:
    """The id that it names, if it has the form TABLE/@ID. More than 18 digits would not fit SQLite's integers."""
    key = address.partition("/")[2]
    return [int(key[1:])] if key.startswith("@") and key[1:].isdecimal() and len(key) < 20 else []
