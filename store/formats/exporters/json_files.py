"""The three tables as JSON: each row with the columns that it came with, and none of ours."""

from collections.abc import Iterator, Mapping, Sequence

from store.base.progress import Progress
from store.base.wording import counted
from store.formats.exporters.output import Output, OutputFile, json_array
from store.formats.exporters.provenance_file import provenance_file
from store.model.rows import Row
from store.model.tables import Table


def json_tables(tables: Mapping[Table, Sequence[Row]], progress: Progress) -> Output:
    files = [
        OutputFile(f"{table.full_name}.json", _text(table, rows, progress), counted(len(rows), "row"))
        for table, rows in tables.items()
    ]
    counts = {table.value: len(rows) for table, rows in tables.items()}
    return Output([*files, provenance_file(tables, files, progress)], counts)


def _text(table: Table, rows: Sequence[Row], progress: Progress) -> Iterator[str]:
    yield from json_array(dict(row.values) for row in progress.track(rows, f"Writing {table} rows"))
    yield "\n"
