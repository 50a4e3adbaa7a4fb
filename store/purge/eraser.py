"""Finding and erasing the copies of a text, in a value or in every cell of a table."""

import json
import re
import sqlite3
from collections.abc import Collection
from typing import Any

from store.base.jsontext import dump
from store.base.progress import Progress
from store.db.cells import bytes_of, text_of
from store.db.row_tables import quoted
from store.ledger.folding import WORD, fold, is_distinctive, is_unmistakable, map_leaves, strings_in
from store.ledger.tombstones import Tombstones, is_peculiar
from store.model.scope import Scope
from store.model.tables import Table
from store.secrets import ERASED

_NOT_PLAIN = re.compile(r"[^\x00-\x7f]|\\u")


class Eraser(Tombstones):
    def __init__(self, salt: str) -> None:
        super().__init__(salt)
        # A word of each text. A cell with none of them needs no closer look.
        self._needles: set[str] = set()
        self._has_other_scripts = False
        self._secrets: set[str] = set()
        self._replacements: dict[str, str] = {}

    def erase_secret(self, secret: str) -> None:
        self.bury_secret(secret)
        self._secrets.add(secret)
        self._watch(secret)

    def erase_text(self, text: str, *, for_good: bool) -> None:
        """A key, or a text too common to be kept out for good, is erased only from what the store holds now."""
        if for_good and is_distinctive(text):
            self.bury_text(text, Scope())
            self._watch(text)
        else:
            self.replace(text, ERASED)

    def replace(self, text: str, replacement: str) -> None:
        """One word alone is left, since anything might use it."""
        if len(WORD.findall(text)) > 1 and text != replacement:
            self._replacements[text] = replacement
            self._watch(text)

    def _watch(self, text: str) -> None:
        plain = [word.lower() for word in WORD.findall(text) if word and word.isascii()]
        if fold(text).isdigit():
            # A number may be grouped in another way.
            self._needles.add(min(plain[0], fold(text)[:3], key=len) if plain else text)
        elif plain:
            self._needles.add(max(plain, key=len))
        else:
            self._needles.add(text.lower() if fold(text) else "")
            self._has_other_scripts = True

    def might_hold(self, text: str) -> bool:
        lowered = text.lower()
        if any(needle in lowered for needle in self._needles):
            return True
        return self._has_other_scripts and bool(_NOT_PLAIN.search(text))

    def holds(self, value: Any) -> bool:
        return self.scrub(value) is not value

    def scrub(self, value: Any) -> Any:
        if not self.might_hold(value if isinstance(value, str) else "\n".join(strings_in(value, everything=True))):
            return value
        return map_leaves(super().scrub(map_leaves(value, self._without_secrets)), self._replaced)

    def scrub_own(self, value: Any) -> Any:
        """For the row that the secrets came from, where even a short one goes wherever it stands."""
        short = {secret for secret in self._secrets if not is_unmistakable(secret)}
        return map_leaves(self.scrub(value), lambda leaf: self._scrub_leaf(leaf, short))

    def _without_secrets(self, leaf: Any) -> Any:
        for secret in sorted(self._secrets, key=len, reverse=True):
            if isinstance(leaf, str) and secret in leaf and (is_unmistakable(secret) or is_peculiar(secret)):
                leaf = leaf.replace(secret, ERASED)
        return leaf

    def _replaced(self, leaf: Any) -> Any:
        if not isinstance(leaf, str):
            return leaf
        text = leaf
        for old, new in self._replacements.items():
            if old in text:
                text = new.join(re.split(rf"(?<!\w){re.escape(old)}(?!\w)", text))
        return leaf if text == leaf else text


# The chain covers the first two, so they are erased item by item. The others hold names and digests, and no text.
_NOT_SWEPT = {"udm_audit_log", "udm_audit_values", "udm_labels", "udm_meta", "udm_tombstones"}
# These outlive a purged row, emptied, so that the next push removes it at the source.
_OUTLIVE_THE_ROW = "udm_sync_"


def _tables(sqlite: sqlite3.Connection) -> list[str]:
    """A virtual table's text lies in ordinary ones."""
    query = "SELECT name FROM main.sqlite_master WHERE type = 'table' AND rootpage > 0 AND name NOT LIKE 'sqlite%'"
    return [name for (name,) in sqlite.execute(query)]


def sweep_our_tables(sqlite: sqlite3.Connection, eraser: Eraser, removed: Collection[int], progress: Progress) -> None:
    """Scrub each text cell, and delete each record whose `row_id` is removed. Plain SQL, so that no table is missed."""
    for table in _tables(sqlite):
        if table.startswith("udm_") and table not in _NOT_SWEPT:
            _sweep(sqlite, table, eraser, removed, progress)


def _sweep(
    sqlite: sqlite3.Connection, table: str, eraser: Eraser, removed: Collection[int], progress: Progress
) -> None:
    name = f"main.{quoted(table)}"
    described = sqlite.execute(f"PRAGMA main.table_info({quoted(table)})").fetchall()
    columns = [column for _, column, *_ in described]
    primary = [quoted(about[1]) for about in described if about[5]] or ["_rowid_"]
    if "row_id" in columns and not table.startswith(_OUTLIVE_THE_ROW):
        sqlite.executemany(f"DELETE FROM {name} WHERE row_id = ?", [(each,) for each in removed])
    where = " AND ".join(f"{column} IS ?" for column in primary)
    lines = sqlite.execute(f"SELECT {', '.join(primary)}, * FROM {name}").fetchall()
    for line in progress.track(lines, "Erasing copies"):
        identity, cells = line[: len(primary)], line[len(primary) :]
        if not eraser.might_hold(_text_of(cells)):
            continue
        scrubbed = ((column, cell, _scrub_cell(cell, eraser)) for column, cell in zip(columns, cells, strict=True))
        if updates := {quoted(column): new for column, cell, new in scrubbed if new is not cell}:
            assignments = ", ".join(f"{column} = ?" for column in updates)
            sqlite.execute(f"UPDATE OR REPLACE {name} SET {assignments} WHERE {where}", (*updates.values(), *identity))


def _text_of(cells: tuple[Any, ...]) -> str:
    return "\n".join(text_of(cell) if isinstance(cell, bytes) else str(cell) for cell in cells)


def _scrub_cell(cell: Any, tombstones: Tombstones) -> Any:
    if isinstance(cell, bytes):
        text = text_of(cell)
        scrubbed = _scrub_cell(text, tombstones)
        return cell if scrubbed is text else bytes_of(scrubbed)
    if not isinstance(cell, str):
        return cell
    try:
        value = json.loads(cell) if cell.startswith(("{", "[", '"')) else cell
        scrubbed = tombstones.scrub(value)
    except (ValueError, RecursionError):
        return tombstones.scrub(cell)
    return cell if scrubbed is value else scrubbed if value is cell else dump(scrubbed)


def other_tables_holding(sqlite: sqlite3.Connection, tombstones: Tombstones) -> list[str]:
    """Another program's tables in the same file are not ours to change, so they are only named."""
    upstream = {table.full_name for table in Table}
    return [
        table
        for table in _tables(sqlite)
        if not table.startswith("udm_")
        and table.lower() not in upstream
        and any(
            _scrub_cell(cell, tombstones) is not cell
            for line in sqlite.execute(f"SELECT * FROM main.{quoted(table)}")
            for cell in line
        )
    ]
