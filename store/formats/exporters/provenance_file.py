"""Writing provenance.json: all that we know about the exported rows and that is no column of theirs."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict
from typing import Any

from store.base.progress import Progress
from store.base.wording import counted
from store.formats.exporters.output import OutputFile, json_object
from store.formats.importers.provenance_file import FILE_NAME, MARKER, VERSION
from store.model.provenance import Label
from store.model.rows import Row
from store.model.tables import Table


def provenance_file(
    tables: Mapping[Table, Sequence[Row]],
    beside: Sequence[OutputFile],
    progress: Progress,
    cells: Callable[[Row], dict[str, Any] | None] = lambda _: None,
) -> OutputFile:
    """`cells` gives what a row's cells in the files `beside` it cannot say."""
    entries = {
        table.full_name: (_entry(row, cells(row)) for row in progress.track(rows, f"Writing {FILE_NAME}"))
        for table, rows in tables.items()
    }
    content = {MARKER: VERSION, "files": [file.name for file in beside], "tables": entries}
    labelled = sum(len(row.human_fields) for rows in tables.values() for row in rows if row.labels)
    return OutputFile(FILE_NAME, json_object(content), f"origins, and {counted(labelled, 'HUMAN-LABELED value')}")


def _entry(row: Row, cells: dict[str, Any] | None) -> dict[str, Any]:
    optional = {
        "labels": {name: {"label": Label.HUMAN_LABELED, **asdict(row.labels[name])} for name in row.human_fields},
        "scope": row.assigned_scope and asdict(row.assigned_scope),
        "cells": cells,
    }
    known = {name: value for name, value in optional.items() if value}
    return {"key": row.key, "digest": row.digest, "origin": row.origin.to_json(), **known}
