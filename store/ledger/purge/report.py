"""What a purge did, and where the text still stands."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from store.base.wording import counted, listed
from store.ledger.log.entries import Entry
from store.ledger.purge.planning import PurgePlan, named
from store.model.lens import Lens


@dataclass
class PurgeReport:
    plan: PurgePlan
    entry: Entry
    # None where no logs could be searched.
    logs: list[Path] | None = None
    other_tables: list[str] = field(default_factory=list)
    deleted_backups: list[Path] = field(default_factory=list)
    # Why remnants may be left in the file, its backups or its caches.
    unfinished: str | None = None

    def lines(self, lens: Lens) -> list[str]:
        plan = self.plan
        lines = [f"Purged {plan.subject} (log entry {self.entry.id})."]
        if plan.other_rows:
            lines.append(f"Copies were also erased within {named(plan.other_rows, lens)}.")
        lines += [f"Deleted the backup {path}, as the text could not be erased in it." for path in self.deleted_backups]
        if self.unfinished:
            lines.append(f"Remnants may be left. {self.unfinished} To finish, run: udm-tui purge STORE --finish")
        if plan.sharing:
            lines.append(f"Some of the same text stays in {named(plan.sharing, lens)}; purge each that should go too.")
        if self.other_tables:
            lines.append(f"Another program's tables in this file still hold the text: {listed(self.other_tables)}.")
        if self.logs is None:
            lines.append("No conversation logs were searched for the text; name their folder with --sessions.")
        elif self.logs:
            lines.append(
                f"udm-tui never changes conversation logs, and the text stands in {counted(len(self.logs), 'log')}:"
            )
            lines += [f"  {path}" for path in self.logs]
        else:
            lines.append("No conversation log holds the text.")
        return [*lines, "Imported files and earlier exports are not touched. The next push removes the text upstream."]

    def to_json(self, lens: Lens) -> dict[str, Any]:
        plan = self.plan
        return plan.row.reference() | {
            "entry": self.entry.id,
            "secrets_only": plan.chosen is not None,
            "secrets": plan.kinds_of_secret,
            "rows_removed": sorted(plan.removed),
            "erased_within": [row.reference() for row in plan.other_rows if lens.sees(row.scope)],
            "still_in_rows": [row.reference() for row in plan.sharing if lens.sees(row.scope)],
            "still_in_tables": self.other_tables,
            "still_in_logs": None if self.logs is None else [str(path) for path in self.logs],
            "deleted_backups": [str(path) for path in self.deleted_backups],
            "unfinished": self.unfinished,
        }
