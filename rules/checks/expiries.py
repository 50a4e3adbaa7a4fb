"""Papers and cover that run out before an event that needs them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime, time
from itertools import islice

from rules.base.context import Context
from rules.base.finding import Flag, Severity
from rules.base.index import Key, index
from rules.base.rule import Stage, row_rule
from rules.base.thresholds import Threshold, threshold
from rules.checks.shared.reading import DAY, duration, is_recurring, named, prose_of, shown, times_of, title_of
from rules.text.dates import dates
from rules.text.lists import word_list, word_table
from rules.text.people import owner
from rules.text.phrases import Phrases
from rules.text.words import LONGEST_READ, Passage, read
from store.model.rows import Row
from store.model.tables import Table

PASSPORT_MARGIN = threshold("passport_margin_days", 180, "X4: how long a passport should stay valid after a trip")
MARGIN = threshold("expiry_margin_days", 0, "X4: how long anything else should stay valid after the event")
_MOST_NAMED = 3
_MOST_TRIED = 50
# Something that ran out this long before an event has surely been replaced.
_FORGOTTEN = 730 * DAY


@dataclass(frozen=True, eq=False)
class Need:
    thing: str
    named: Phrases
    needed_for: Phrases
    margin: Threshold = MARGIN


# The first that a row names is the one that it is about.
_NEEDS = tuple(
    Need(thing, Phrases(named), Phrases(needed_for), PASSPORT_MARGIN if thing == "passport" else MARGIN)
    for thing, lists in word_table("expiries.needs").items()
    for named, needed_for in [lists.split("|")]
)
_RUNS_OUT = Phrases(word_list("expiries.runs_out"))
# Most rows are passed over on this, without being split into words.
_MAY_RUN_OUT = re.compile(r"xpir|apse|nds\b|erminat| out\b|alid|ood |overed")
_AT_HOME = Phrases(word_list("expiries.at_home"))
_EVERYONE = Phrases(word_list("expiries.everyone"))


@dataclass(frozen=True, slots=True, order=True)
class Dated:
    end: float
    row: int
    start: float
    # Whose it is; empty for the user's own.
    owner: str


def _stated_day(passage: Passage, zone_day: date | None) -> date | None:
    """The first date that has a year, or else the row's own day."""
    stated = next((each for each in dates(passage) if each.year and each.month), None)
    return stated.on_or_after(date.min) if stated else zone_day


def _expiry(row: Row, context: Context) -> tuple[Need, Dated] | None:
    if not _MAY_RUN_OUT.search(row.prose[:LONGEST_READ]) or not (cue := _RUNS_OUT.search(prose := prose_of(row))):
        return None
    need = next((each for text in (title_of(row), prose) for each in _NEEDS if each.named.search(text)), None)
    start, end = times_of(row, context)
    own = (end if end and "until" in cue[0] else start) if _RUNS_OUT.search(title_of(row)) else None
    day = _stated_day(read(prose.folded[cue.start() :]), own and own.date())
    if not (need and day and 1 < day.year < 9999):
        return None
    moment = datetime.combine(day, time.min, context.zone_of(row)).timestamp()
    return need, Dated(moment, row.id, moment, owner(title_of(row)) or "")


def _event(row: Row, context: Context) -> list[tuple[Need, Dated]]:
    if not _ANY_EVENT.search(title := title_of(row)):
        return []
    start, end = times_of(row, context)
    if start is None and (day := _stated_day(prose_of(row), None)):
        start = datetime.combine(day, time.min, context.zone)
    if start is None or _RUNS_OUT.search(title) or is_recurring(row) or _AT_HOME.search(prose_of(row)):
        return []
    dated = Dated(max(start, end or start).timestamp(), row.id, start.timestamp(), owner(title) or "")
    return [(need, dated) for need in _NEEDS if need.needed_for.search(title)]


_ANY_EVENT = Phrases.any_of(need.needed_for for need in _NEEDS)


@index()
def expiring(row: Row, context: Context) -> Iterator[Key]:
    if row.table is not Table.HISTORY and (found := _expiry(row, context)):
        need, expiry = found
        yield Key((need.thing, expiry.owner), (_NEEDS.index(need), expiry), expiry.end)


@index()
def needing(row: Row, context: Context) -> Iterator[Key]:
    if row.table is not Table.HISTORY:
        yield from (Key(need.thing, event, event.end) for need, event in _event(row, context))


@row_rule(
    "X4",
    "Expires too soon",
    Severity.HIGH,
    Stage.JUDGEMENT,
    source="extension",
    reads=("title", "summary", "starts_at", "ends_at"),
    tables=(Table.PROFILE, Table.SCHEDULE),
    needs=(expiring, needing),
    uses_models=False,
    mutual=True,
    fix="Warn the user to renew it in time. If they have, correct the date.",
)
def expires_too_soon(row: Row, context: Context) -> Iterator[Flag]:
    """A passport, permit, licence, prescription, referral, warranty, card or insurance outlasts each coming event that
    needs it. Many countries want a passport to be valid for six months after the trip.

    Bad: "Passport expires on 18 August 2027", and a flight to Tokyo on 20 July.
    Good: the same flight, with a passport that is valid until 2031.
    """
    if not (own := expiring.of(row, context)):
        return
    need, expiry = _NEEDS[own[0].data[0]], own[0].data[1]
    if expiring.find((need.thing, expiry.owner), context, expiry.end + 31 * DAY + 1, first=1):
        return  # It has been renewed.
    earliest = max(
        context.now.timestamp(),
        expiry.end - context.settings.threshold(need.margin) * DAY + (0 if need.margin is PASSPORT_MARGIN else DAY),
    )
    events = needing.find(need.thing, context, earliest, expiry.end + _FORGOTTEN - 1, first=_MOST_TRIED)
    at_risk = (each.data for each in events if _is_for(expiry, context.rows[each.row], each.data))
    zone = context.zone_of(row)
    for event in islice(at_risk, _MOST_NAMED):
        other = context.rows[event.row]
        gap = event.start - expiry.end
        when = (
            f"{duration(gap)} before"
            if gap > 0
            else "during"
            if expiry.end <= event.end
            else f"only {duration(expiry.end - event.end)} after"
        )
        runs_out, begins = (shown(datetime.fromtimestamp(each, zone)) for each in (expiry.end, event.start))
        is_dated = other.text("starts_at").strip()
        name = named(other, context) if is_dated else f"{named(other, context)} on {begins}"
        message = f"The {need.thing} runs out on {runs_out}, {when} {name}."
        yield Flag(message, "summary", other.key, "likely", (other.id,) if other.id != row.id else (), due=event.start)


def _is_for(expiry: Dated, other: Row, event: Dated) -> bool:
    prose = prose_of(other)
    return (
        expiry.owner == event.owner
        or expiry.owner in prose.vocabulary
        or bool(expiry.owner and _EVERYONE.search(prose))
    )
