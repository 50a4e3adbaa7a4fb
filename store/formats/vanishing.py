"""Telling the rows that their file has dropped from those that an import simply did not read."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping
from pathlib import Path

from store.db.transaction import Transaction
from store.formats.batch import Batch
from store.formats.known import WITHOUT_IDS
from store.model.documents import Document, documents_in
from store.model.provenance import OWN_FORMAT
from store.model.tables import Table

# Plain SQL: it covers every row, and reads none of their values.
_ORIGINS = (
    "SELECT id, table_name, json_extract(origin, '$.format'), json_extract(origin, '$.source') FROM udm_rows "
    "WHERE locator != '' AND (origin IS NULL OR json_valid(origin))"
)


def vanished(transaction: Transaction, batch: Batch, found: Collection[int], absent: Collection[int]) -> list[int]:
    """Those of the `absent` rows whose file was read again, or is gone from a folder that was."""
    if not absent:
        return []
    groups: dict[tuple[str, str, str], tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
    for row_id, table, format, source in transaction.sqlite.execute(_ORIGINS):
        if row_id in found or row_id in absent:
            groups[table, format or OWN_FORMAT, source or ""][row_id in absent].append(row_id)
    sources = _Sources(batch, documents_in(transaction.memory.meta), bool(found))
    gone = [
        row_id
        for (table, format, source), (there, missing) in groups.items()
        # With half of its rows there, it is the same file under any name and in any format.
        if missing and (len(there) >= len(missing) or sources.was_read(Table.parse(table), format, source))
        for row_id in missing
    ]
    # One person's export says nothing about another's rows.
    owners = {(row.owner.tenant, row.owner.user) for row in (*batch.rows, *batch.memories)}
    rows = transaction.memory.get_many(gone).values()
    return [row.id for row in rows if not owners or (row.scope.tenant, row.scope.user) in {*owners, (None, None)}]


class _Sources:
    def __init__(self, batch: Batch, earlier: Mapping[str, Document], overlaps: bool) -> None:
        """Only if the batch `overlaps` with the store does a name say anything: many files are called MEMORY.md."""
        self._batch, self._earlier, self._overlaps = batch, earlier, overlaps
        self._tables = {(file.table, _undated(Path(file.name).name)) for file in batch.files if file.table}
        self._exports = {(each.format, _undated(name)) for name, each in batch.documents.items()}
        self._folders = [path.resolve() for path in batch.paths if path.is_dir()]
        self._earlier_folders = {_folder(name, earlier[name]) for name in batch.documents if name in earlier} - {None}

    def was_read(self, table: Table, format: str, source: str) -> bool:
        if format == OWN_FORMAT:
            return (table, _undated(Path(source).name)) in self._tables and (self._overlaps or not self._batch.rows)
        before, now = self._earlier.get(source), self._batch.documents.get(source)
        if now:
            return self._overlaps or bool(before and before.path and before.path == now.path)
        if format not in WITHOUT_IDS and self._overlaps and (format, _undated(source)) in self._exports:
            return True
        if not (before and before.path and self._folders):
            return False
        if any(map(Path(before.path).is_relative_to, self._folders)):
            return not Path(before.path).exists()
        # A later copy of the folder, in another place.
        is_copied = self._overlaps and _folder(source, before) in self._earlier_folders
        return is_copied and not any((folder / source).exists() for folder in self._folders)


def _undated(name: str) -> str:
    """Weekly exports differ in a date or a number."""
    return re.sub(r"[\d\W_]+", "", name)


def _folder(name: str, document: Document) -> str | None:
    return document.path and document.path.removesuffix(name)
