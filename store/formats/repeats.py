"""What several files of one import say twice, and keys that two memories would share."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import count

from store.base.jsontext import as_text
from store.base.wording import counted, excerpt
from store.formats.batch import Batch
from store.merge.merging import IncomingRow, alike
from store.model.tables import Table


def fold_repeats(batch: Batch) -> None:
    tables = [file.table for file in batch.files if file.table]
    if len(tables) > len(set(tables)):
        _fold_rows(batch)
    _fold_memories(batch)


def _with_files(batch: Batch) -> Iterator[tuple[int, IncomingRow]]:
    rows = batch.progress.track(batch.rows, "Comparing files")
    for number, file in enumerate(batch.files):
        for _ in range(file.amount if file.table else 0):
            yield number, next(rows)


def _fold_rows(batch: Batch) -> None:
    """A folder may hold a table as both CSV and JSON. What one file repeats is bad data, and stays."""
    earlier: dict[tuple[Table, str], tuple[int, list[IncomingRow]]] = {}
    matched: dict[tuple[Table, str, int], int] = {}
    kept, differing = [], []
    for file, row in _with_files(batch):
        key = as_text(row.values.get("key"))
        first_file, firsts = earlier.setdefault((row.table, key), (file, []))
        if first_file == file:
            firsts.append(row)
        else:
            position = matched.get((row.table, key, file), 0)
            matched[row.table, key, file] = position + 1
            if position < len(firsts) and _say_the_same(firsts[position], row):
                continue
            if key.strip():
                differing.append((key, batch.files[first_file].name, batch.files[file].name))
        kept.append(row)
    if folded := len(batch.rows) - len(kept):
        batch.note(f"Took once: {counted(folded, 'row')} found in more than one file.")
    if differing:
        key, one, other = differing[0]
        batch.warn(
            f"The files disagree on {counted(len(differing), 'key')}, and each version became a row. "
            f"The first is {excerpt(key)}, in {one} and {other}."
        )
    batch.rows = kept


def _say_the_same(first: IncomingRow, later: IncomingRow) -> bool:
    """An extra column is text in CSV and may be a number in JSON."""
    pairs = ((name, first.values.get(name), later.values.get(name)) for name in {**first.values, **later.values})
    return all(alike(name, one, other) or as_text(one) == as_text(other) for name, one, other in pairs)


def _fold_memories(batch: Batch) -> None:
    """Pages of an export can overlap, and OpenMemory's backup lists each memory in both of its files."""
    places: dict[tuple[str, str], int] = {}
    keys: dict[str, Iterator[int]] = {}
    kept: list[IncomingRow] = []
    for row in batch.progress.track(batch.memories, "Comparing files"):
        origin, place = row.origin, len(kept)
        if origin.original_id is not None:
            place = places.setdefault((origin.format, origin.original_id), place)
        if place < len(kept):
            first = kept[place]
            owners_differ = None not in (origin.owner, first.origin.owner) and origin.owner != first.origin.owner
            if not owners_differ and first.values["title"] == row.values["title"]:
                continue
        kept.append(_with_own_key(row, keys))
    batch.memories = kept


def _with_own_key(row: IncomingRow, keys: dict[str, Iterator[int]]) -> IncomingRow:
    key = wanted = row.values["key"]
    while key in keys:
        key = f"{wanted}_{next(keys[wanted])}"
    keys[key] = count(2)
    return row if key == wanted else replace(row, values={**row.values, "key": key})
