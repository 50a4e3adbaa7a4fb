"""Exporting a store into a folder. Files are in scope, never masked, and readable by their owner alone."""

from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from datetime import UTC, tzinfo
from pathlib import Path
from typing import Any, Literal

from store.base.errors import UdmError
from store.base.private_files import private_file, private_folder
from store.base.progress import QUIET, Progress
from store.base.wording import counted
from store.db.store import Store
from store.formats.batch import Output, OutputFile
from store.formats.changes_file import changes_file
from store.formats.extraction import approved_extraction
from store.formats.json_streaming import json_object
from store.formats.sql_patch import sql_patch
from store.formats.tables.csv import csv_tables
from store.formats.tables.json import json_tables
from store.model.lens import ALL_SCOPES, Lens
from store.model.tables import Table

ExportFormat = Literal["json", "csv", "sql", "changes", "extraction"]


@dataclass(frozen=True)
class ExportSummary:
    format: str
    # Each file that was written, with what it holds.
    files: dict[Path, str]
    counts: dict[str, int]
    notes: list[str]
    # Approved changes that the files do not carry, each with the reason.
    left_out: list[str]

    def lines(self) -> Iterator[str]:
        yield from (f"Wrote {path}: {holds}" for path, holds in self.files.items())
        yield from self.notes
        yield from (f"Left out {reason}." for reason in self.left_out)

    def to_json(self) -> dict[str, Any]:
        files = [str(path) for path in self.files]
        return {"format": self.format, "files": files, **self.counts, "notes": self.notes, "left_out": self.left_out}


def export(
    store: Store,
    folder: Path,
    format: ExportFormat,
    lens: Lens = ALL_SCOPES,
    progress: Progress = QUIET,
    *,
    zone: tzinfo = UTC,
) -> ExportSummary:
    """It never writes to the store. A SQL patch takes a time without an offset or a zone of its own to be in `zone`."""
    return write_output(store, folder, format, _output(store, format, lens, zone, progress))


def write_output(store: Store, folder: Path, format: str, output: Output) -> ExportSummary:
    files = {folder / file.name: file for file in output.files}
    _check_targets(store, list(files))
    # No file takes its name until all are written, so a failure leaves an earlier export whole.
    with ExitStack() as stack:
        for path, file in files.items():
            for parent in reversed(path.relative_to(folder).parents):
                private_folder(folder / parent)
            scratch = stack.enter_context(private_file(path))
            with scratch.open("w", encoding="utf-8", errors="backslashreplace", newline="") as stream:
                stream.writelines(file.chunks)
    holds = {path: file.holds for path, file in files.items()}
    return ExportSummary(format, holds, output.counts, output.notes, output.left_out)


def _output(store: Store, format: ExportFormat, lens: Lens, zone: tzinfo, progress: Progress) -> Output:
    if format == "sql":
        return sql_patch(store, lens, zone, progress)
    if format == "changes":
        return changes_file(store, lens, progress)
    if format == "extraction":
        lists = approved_extraction(store, lens)
        holds = f"{counted(len(lists['profileFields']), 'profile field')}, {counted(len(lists['factoids']), 'factoid')}"
        file = OutputFile("extraction.json", json_object({name: iter(items) for name, items in lists.items()}), holds)
        return Output([file], {name: len(items) for name, items in lists.items()})
    chosen = progress.track(store.memory.rows.values(), "Choosing rows")
    rows = [row for row in chosen if not lens.restricted or lens.sees(row.scope)]
    tables = {table: [row for row in rows if row.table is table] for table in Table}
    return (json_tables if format == "json" else csv_tables)(tables, progress, not lens.restricted)


def _check_targets(store: Store, paths: list[Path]) -> None:
    for path in paths:
        if path.is_dir():
            raise UdmError(f"Cannot write {path}: a folder has that name.")
        if path.resolve() == store.path.resolve():
            raise UdmError(f"{path} is the store itself. Export to another folder.")
