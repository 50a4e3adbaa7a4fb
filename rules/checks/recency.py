"""Whether the model is still being fed."""

from bisect import bisect_left, bisect_right, insort
from collections.abc import Collection, Iterator
from datetime import datetime

from rules.base.context import Context, Index
from rules.base.finding import Flag, Severity
from rules.base.rule import store_rule
from rules.base.thresholds import threshold
from rules.checks.shared.ordered import OrderedGroups
from rules.checks.shared.reading import DAY, HOUR, times_of
from rules.evidence.dates import entry_said_at
from store.base.progress import Progress
from store.base.times import parse_time
from store.model.rows import Row
from store.model.tables import Table

STALE_AFTER = threshold("recency_days", 90, "10.3: how old the newest evidence may be")


def _own_dates(row: Row, context: Context) -> list[float]:
    """When the row says that it was extracted, or that it happened."""
    moments = [parse_time(entry.get("extracted_at"), context.zone) for entry in row.evidence if isinstance(entry, dict)]
    if row.table is Table.HISTORY:
        moments.append(times_of(row, context)[0])
    return [moment.timestamp() for moment in moments if moment]


def _cited_logs(row: Row) -> dict[str, object]:
    """The row's last entry for each log that it cites."""
    entries = (entry for entry in row.evidence if isinstance(entry, dict) and isinstance(entry.get("source"), str))
    return {entry["source"].partition("#")[0]: entry for entry in entries}


class Dates(Index):
    """A log is dated by the last row that cites it, and is opened only while nothing recent has been found."""

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._own: list[float] = []
        self._citing: OrderedGroups[str] = OrderedGroups()
        self._rows: dict[int, Row] = {}
        self._log_dates: dict[str, datetime | None] = {}

    def build(self, rows: Collection[Row], progress: Progress) -> None:
        super().build(rows, progress)
        self.newest(progress)

    def add(self, row: Row) -> None:
        self._rows[row.id] = row
        for moment in _own_dates(row, self.context):
            insort(self._own, moment)
        for log in _cited_logs(row):
            self._citing.add(log, row.id)
            self._log_dates.pop(log, None)

    def remove(self, row: Row) -> None:
        del self._rows[row.id]
        for moment in _own_dates(row, self.context):
            del self._own[bisect_left(self._own, moment)]
        for log in _cited_logs(row):
            self._citing.remove(log, row.id)
            self._log_dates.pop(log, None)

    def newest(self, progress: Progress | None = None) -> float | None:
        """The newest date, or any that is recent enough."""
        now = self.context.now.timestamp()
        recent = now - self.context.settings.threshold(STALE_AFTER) * DAY
        passed = bisect_right(self._own, now + HOUR)
        newest = self._own[passed - 1] if passed else None
        if newest is not None and newest >= recent:
            return newest
        for log in (progress or Progress()).track(self._citing.names()[::-1], "Dating evidence"):
            if log not in self._log_dates:
                entry = _cited_logs(self._rows[self._citing[log][-1]])[log]
                self._log_dates[log] = entry_said_at(entry, self.context)
            if said := self._log_dates[log]:
                newest = said.timestamp() if newest is None else max(newest, said.timestamp())
                if newest >= recent:
                    break
        return newest


def _nothing_is_dated(context: Context) -> str | None:
    if not context.logs.why_unavailable():
        return None
    # History comes last in an import, and its first row settles it.
    if any(_own_dates(row, context) for row in reversed(list(context.rows.values()))):
        return None
    return "nothing is dated: there are no conversation logs, history rows or extracted_at fields"


@store_rule(
    "10.3",
    "Recency",
    Severity.LOW,
    needs=(Dates,),
    reads_logs=True,
    unavailable=_nothing_is_dated,
    fix="Check that the assistant still writes to this store, or pull again.",
)
def recency(context: Context) -> Iterator[Flag]:
    """For information: something in the store dates from the last 90 days, be it a cited message, an extracted_at
    field or a history row.

    Bad: every cited conversation is from last year.
    Good: a row that cites last week's.
    """
    newest = context.index(Dates).newest()
    now = context.now.timestamp()
    if newest is not None and now - newest > context.settings.threshold(STALE_AFTER) * DAY:
        yield Flag(
            f"The newest evidence or history row is from {datetime.fromtimestamp(newest, context.zone):%Y-%m-%d}."
        )
