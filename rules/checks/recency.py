"""Whether the model is still being fed."""

from collections.abc import Iterator
from datetime import datetime

from rules.base.context import Context
from rules.base.finding import Flag, Severity
from rules.base.index import Key, Step, index
from rules.base.rule import store_rule
from rules.base.thresholds import threshold
from rules.checks.shared.reading import DAY, HOUR, times_of
from rules.evidence.when_said import said_at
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


@index(Step.EVIDENCE)
def dates(row: Row, context: Context) -> Iterator[Key]:
    yield from (Key("own", at=moment) for moment in _own_dates(row, context))
    if said := said_at(row, context):
        yield Key("said", at=said.timestamp())


def _nothing_is_dated(context: Context) -> str | None:
    if not context.logs.why_unavailable() or dates.find("own", context, first=1):
        return None
    return "nothing is dated: there are no conversation logs, history rows or extracted_at fields"


@store_rule(
    "10.3",
    "Recency",
    Severity.LOW,
    needs=(dates,),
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
    now = context.now.timestamp()
    latest = dates.find("own", context, high=now + HOUR, last=1) + dates.find("said", context, last=1)
    newest = max((each.at for each in latest), default=None)
    if newest is not None and now - newest > context.settings.threshold(STALE_AFTER) * DAY:
        yield Flag(
            f"The newest evidence or history row is from {datetime.fromtimestamp(newest, context.zone):%Y-%m-%d}."
        )
