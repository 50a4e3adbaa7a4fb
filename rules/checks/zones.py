"""The time zone of a schedule row."""

from collections.abc import Iterator
from datetime import timedelta

from rules.base.context import Context
from rules.base.finding import Flag, Severity
from rules.base.rule import Stage, row_rule
from rules.checks.shared.fixes import edit
from rules.checks.shared.reading import prose_of, quotes_of, summary_of
from rules.text.clocks import names_a_time
from rules.text.lists import word_list
from rules.text.phrases import Phrases
from rules.text.zones import named_zone, zone_called
from store.base.times import parse_time, parse_zone
from store.base.wording import excerpt
from store.model.rows import Row
from store.model.tables import Table

_NOTE = Phrases(word_list("calendar.zone_is_unknown"))


@row_rule(
    "5.2",
    "Time zone",
    Severity.MEDIUM,
    Stage.MECHANICAL,
    reads=("timezone", "summary", "starts_at", "ends_at"),
    tables=(Table.SCHEDULE,),
    fix="Set the zone in which it takes place, or say in the summary why that is not known.",
)
def zone_present(row: Row, context: Context) -> Iterator[Flag]:
    """A schedule row with a date or a time of day names its zone, or its summary says why it cannot.

    Bad: a dentist's appointment round the corner, with no timezone.
    Good: "Europe/Lisbon", or no zone and "Time zone unknown" in the summary.
    """
    written = row.text("timezone")
    if parse_zone(row.values.get("timezone")):
        return
    if written.strip():
        # A short name such as BST can mean several zones, of which the user's own is the one that they would mean.
        start = parse_time(row.values.get("starts_at"), context.zone)
        is_home = start and start.astimezone(context.zone).tzname() == written.strip().upper()
        zone = zone_called(written) or (_home_zone(row, context) if is_home else None)
        changes = edit(row, timezone=zone) if zone else ()
        yield Flag(f"{excerpt(written)} is not the name of a zone.", "timezone", changes=changes)
        return
    is_dated = row.text("starts_at").strip() or row.text("ends_at").strip()
    if _NOTE.search(summary_of(row)) or not (is_dated or names_a_time(prose_of(row))):
        return
    named = next(filter(None, (named_zone(text.text) for text in (prose_of(row), *quotes_of(row)))), None)
    if named:
        message, zone = f"timezone is empty, though the row says {excerpt(named[0])}.", named[1]
    else:
        message, zone = "timezone is empty, and the summary does not say why.", _home_zone(row, context)
    changes = edit(row, timezone=zone) if zone else ()
    yield Flag(message, "timezone", fix=f"Set it to {zone}." if changes else None, changes=changes)


def _home_zone(row: Row, context: Context) -> str | None:
    """Unless the stored offset is that of somewhere else. UTC tells nothing, since Postgres writes all times so."""
    start = parse_time(row.values.get("starts_at"), context.zone)
    is_abroad = start and start.utcoffset() not in (timedelta(0), start.astimezone(context.zone).utcoffset())
    return None if is_abroad else str(context.zone)
