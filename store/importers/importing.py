"""Importing files into a store."""

from collections.abc import Sequence
from pathlib import Path

from store.limits import parse_json
from store.log.entries import Actor
from store.provenance import Origin
from store.rows import Row, RowChange, default_label
from store.store import Store
from store.tables import Table


def import_paths(store: Store, paths: Sequence[Path], actor: Actor) -> int:
    files = [file for path in paths for file in (sorted(path.glob("*.json")) if path.is_dir() else [path])]
    with store.writing() as transaction:
        changes = []
        for file in files:
            if (table := Table.named(file.stem)) is None:
                continue
            origin = Origin(default_label(table), file.name, transaction.timestamp)
            for values in parse_json(file.read_text(encoding="utf-8"), str(file)):
                changes.append(RowChange(None, Row(transaction.new_id(), table, values, origin)))
            if (file.parent / "sessions").is_dir():
                transaction.set_meta("sessions", str((file.parent / "sessions").resolve()))
        transaction.record("import", actor, rows=changes)
    return len(changes)
