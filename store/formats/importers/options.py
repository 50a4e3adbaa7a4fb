"""What a person can say about files that do not say it themselves."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from store.model.tables import Table

DateOrder = Literal["dmy", "mdy", "ymd", "keep"]
TimeNumbers = Literal["spreadsheet", "unix"]


@dataclass(frozen=True, slots=True)
class ImportOptions:
    # The table of CSV and JSON files whose name gives none.
    table: Table | None = None
    date_order: DateOrder | None = None
    time_numbers: TimeNumbers | None = None
    encoding: str | None = None
    # Recorded as the store's folder of conversation logs, in place of a `sessions` folder beside the files.
    sessions: Path | None = None
